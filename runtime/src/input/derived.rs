//! The work behind `#[derive(Input)]`. The derive only takes a type apart and puts it together.

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;

use super::domain::Domain;
use super::{Input, listed};
use crate::draw::Chooser;
use crate::value::{Field, Record, RecordType, Value};

/// How many times a value may be drawn to meet its type's `requires`.
pub(super) const MAX_ATTEMPTS: usize = 200;

/// A variant of an enum, or the one shape of a struct.
#[derive(Debug)]
pub struct Variant {
    pub name: &'static str,
    /// Empty if the fields have no names.
    pub labels: &'static [&'static str],
    /// The number of fields.
    pub fields: usize,
}

/// A struct or enum, as its variants and their fields.
pub trait Derived: Input {
    const VARIANTS: &[Variant];
    /// What to report if the type's `requires` could not be met. Empty if it has none.
    const UNMET: &str = "";

    fn draw_variant(variant: usize, chooser: &mut Chooser) -> Self;

    /// Whether [`Drawable::fits_in`](super::Drawable::fits_in) holds for all fields of the variant.
    fn variant_fits_in(_variant: usize, _depth: usize) -> bool {
        true
    }

    /// The index of the variant, and its fields.
    fn encode_fields(&self) -> (usize, Vec<Value>);

    /// An expression for the value.
    fn code_of(&self) -> String;

    /// Builds a variant from the right number of fields.
    fn decode_fields(variant: usize, fields: &[&Value]) -> Option<Self>;

    /// The fields of a struct on which `discover` may try a step.
    fn fields() -> Vec<Field> {
        Vec::new()
    }

    /// Whether the value meets the type's own `requires`.
    fn requires(&self) -> bool {
        true
    }
}

/// Implements the methods of `Drawable` with the functions of the same names in this module.
#[doc(hidden)]
#[macro_export]
macro_rules! __derived_input {
    () => {
        fn draw(chooser: &mut $crate::__private::Chooser) -> Self {
            $crate::__private::derived::draw(chooser)
        }

        fn encode(&self) -> $crate::__private::Value {
            $crate::__private::derived::encode(self)
        }

        fn decode(value: &$crate::__private::Value) -> ::core::option::Option<Self> {
            $crate::__private::derived::decode(value)
        }

        fn code(&self) -> $crate::__private::String {
            $crate::__private::derived::Derived::code_of(self)
        }

        fn fits_in(depth: ::core::primitive::usize) -> ::core::primitive::bool {
            $crate::__private::derived::fits_in::<Self>(depth)
        }
    };
}
pub use __derived_input as delegate;

pub fn draw<T: Derived>(chooser: &mut Chooser) -> T {
    let scope = chooser.enter_record(TypeId::of::<T>());
    let mut value = T::draw_variant(choose::<T>(chooser), chooser);
    if const { !T::UNMET.is_empty() } {
        let (theme, fuel) = (chooser.theme, chooser.fuel);
        let mut tries = 1;
        while chooser.rejected.is_none() && !holds(&value) {
            if tries == chooser.attempts(MAX_ATTEMPTS) || chooser.is_simplest() {
                chooser.rejected = Some(T::UNMET);
                break;
            }
            chooser.vary_theme(tries, &scope);
            chooser.fuel = fuel.max(16);
            value = T::draw_variant(choose::<T>(chooser), chooser);
            tries += 1;
        }
        chooser.theme = theme;
    }
    chooser.leave_record(&scope);
    value
}

/// Whether the value meets its type's `requires`. A panic there, such as an overflow, counts as false.
#[inline(always)]
pub fn holds<T: Derived>(value: &T) -> bool {
    (const { T::UNMET.is_empty() }) || crate::support::catch(&mut || value.requires()).unwrap_or(false)
}

#[inline(always)]
fn choose<T: Derived>(chooser: &mut Chooser) -> usize {
    chooser.variant(const { T::VARIANTS.len() }, T::variant_fits_in, type_name::<T>)
}

pub fn fits_in<T: Derived>(depth: usize) -> bool {
    depth > 0 && (0..T::VARIANTS.len()).any(|variant| T::variant_fits_in(variant, depth - 1))
}

/// Draws a field that has a domain, and panics if the domain is empty.
pub fn draw_field<T>(domain: &impl Domain<T>, chooser: &mut Chooser, field: &str) -> T {
    domain.draw(chooser).unwrap_or_else(|| panic!("the domain of the field `{field}` is empty"))
}

pub fn decode_field<T>(domain: &impl Domain<T>, value: &Value) -> Option<T> {
    domain.decode(value).filter(|value| domain.contains(value))
}

pub fn encode<T: Derived>(value: &T) -> Value {
    let (rank, fields) = value.encode_fields();
    let draw_variant = |variant, chooser: &mut dyn Any| {
        T::draw_variant(variant, chooser.downcast_mut().expect("only a `Chooser` calls this")).encode()
    };
    let (type_name, variants) = (type_name::<T>(), T::VARIANTS.len());
    let ty = RecordType { type_name, rank, variants, draw_variant, fields: T::fields };
    record(&T::VARIANTS[rank], fields, ty)
}

fn record(variant: &Variant, fields: Vec<Value>, ty: RecordType) -> Value {
    let labels = variant.labels.iter().map(|&label| Cow::Borrowed(label)).collect();
    Value::Record(Box::new(Record { name: Cow::Borrowed(variant.name), labels, fields, ty: Some(ty) }))
}

/// An expression for a variant, given the expressions for its fields. `path` goes before its name.
pub fn code(path: &str, variant: &Variant, fields: Vec<String>) -> String {
    let name = format!("{path}{}", variant.name);
    if fields.is_empty() {
        name
    } else if variant.labels.is_empty() {
        listed(&(name + "("), fields, ")")
    } else {
        let fields = variant.labels.iter().zip(fields).map(|(label, field)| format!("{label}: {field}"));
        listed(&(name + " { "), fields, " }")
    }
}

pub fn decode<T: Derived>(value: &Value) -> Option<T> {
    let (variant, fields) = match_variant(T::VARIANTS, value)?;
    T::decode_fields(variant, &fields).filter(holds)
}

/// Finds the variant and its fields by name, so that a saved value stays valid when either is reordered.
pub(super) fn match_variant<'a>(variants: &[Variant], value: &'a Value) -> Option<(usize, Vec<&'a Value>)> {
    let Value::Record(record) = value else { return None };
    // A value that was encoded, as every mutant was, knows its rank and has its fields in order.
    if let Some(ty) = &record.ty
        && ty.rank < variants.len()
        && matches!(record.name, Cow::Borrowed(name) if std::ptr::eq(name, variants[ty.rank].name))
        && let mut fields = record.fields.as_slice()
        && fields.len() == variants[ty.rank].fields
    {
        let mut found =
            if fields.is_empty() { const { Vec::new() } } else { Vec::with_capacity(fields.len()) };
        while let [field, later @ ..] = fields {
            found.push(field);
            fields = later;
        }
        return Some((ty.rank, found));
    }
    let rank = variants.iter().position(|variant| variant.name == record.name)?;
    let variant = &variants[rank];
    if record.fields.len() != variant.fields {
        return None;
    }
    if variant.labels.is_empty() {
        return Some((rank, record.fields.iter().collect()));
    }
    Some((rank, variant.labels.iter().map(|label| value.member(label)).collect::<Option<_>>()?))
}
