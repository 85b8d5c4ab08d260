//! The work behind `#[derive(Input)]`. The derive only takes a type apart and puts it together.

use std::any::{Any, TypeId, type_name};
use std::borrow::Cow;

use super::domain::Domain;
use super::{Input, listed};
use crate::draw::Chooser;
use crate::value::{Field, Record, RecordType, Value};

/// How often a value is drawn to meet its type's `requires`.
const TRIES: usize = 200;

/// A variant of an enum, or the one shape of a struct.
#[derive(Debug)]
pub struct Variant {
    /// Its name.
    pub name: &'static str,
    /// The names of its fields, if they have any.
    pub labels: &'static [&'static str],
    /// The number of its fields.
    pub fields: usize,
}

/// A struct or enum, taken apart.
pub trait Derived: Input {
    /// Its variants, in order.
    const VARIANTS: &[Variant];
    /// What to report if the type's `requires` could not be met.
    const UNMET: &str = "";

    /// Draws the fields of one variant.
    fn draw_variant(variant: usize, chooser: &mut Chooser) -> Self;

    /// Whether all fields of the variant fit in the depth.
    fn variant_fits_in(_variant: usize, _depth: usize) -> bool {
        true
    }

    /// The variant and its fields.
    fn encode_fields(&self) -> (usize, Vec<Value>);

    /// An expression for the value.
    fn code_of(&self) -> String;

    /// Builds a variant from the right number of fields.
    fn decode_fields(variant: usize, fields: &[&Value]) -> Option<Self>;

    /// The fields of a struct on which `discover` may try a step.
    fn fields() -> Vec<Field> {
        Vec::new()
    }

    /// The type's own `requires`.
    fn requires(&self) -> bool {
        true
    }
}

/// The methods of `Drawable` that follow from `Derived`.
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

/// `Drawable::draw` for a derived type.
pub fn draw<T: Derived>(chooser: &mut Chooser) -> T {
    let outer = chooser.enter_record(TypeId::of::<T>());
    let mut value = T::draw_variant(choose::<T>(chooser), chooser);
    if const { !T::UNMET.is_empty() } {
        let (theme, fuel) = (chooser.theme, chooser.fuel);
        let mut tries = 1;
        while chooser.rejected.is_none() && !holds(&value) {
            if tries == chooser.attempts(TRIES) || chooser.is_simplest() {
                chooser.rejected = Some(T::UNMET);
                break;
            }
            chooser.loosen(tries, &outer);
            chooser.fuel = fuel.max(16);
            value = T::draw_variant(choose::<T>(chooser), chooser);
            tries += 1;
        }
        chooser.theme = theme;
    }
    chooser.leave_record(&outer);
    value
}

/// A `requires` that panics, as by overflow, does not hold.
#[inline(always)]
pub fn holds<T: Derived>(value: &T) -> bool {
    (const { T::UNMET.is_empty() }) || crate::support::catch(&mut || value.requires()).unwrap_or(false)
}

#[inline(always)]
fn choose<T: Derived>(chooser: &mut Chooser) -> usize {
    chooser.variant(const { T::VARIANTS.len() }, T::variant_fits_in, type_name::<T>)
}

/// `Drawable::fits_in` for a derived type.
pub fn fits_in<T: Derived>(depth: usize) -> bool {
    depth > 0 && (0..T::VARIANTS.len()).any(|variant| T::variant_fits_in(variant, depth - 1))
}

/// Draws a field that has a domain.
///
/// # Panics
/// If the domain is empty.
pub fn draw_field<T>(domain: &impl Domain<T>, chooser: &mut Chooser, field: &str) -> T {
    domain.draw(chooser).unwrap_or_else(|| panic!("the domain of the field `{field}` is empty"))
}

/// Decodes a field that has a domain.
pub fn decode_field<T>(domain: &impl Domain<T>, value: &Value) -> Option<T> {
    domain.decode(value).filter(|value| domain.contains(value))
}

/// `Drawable::encode` for a derived type.
pub fn encode<T: Derived>(value: &T) -> Value {
    let (rank, fields) = value.encode_fields();
    let draw_variant = |variant, chooser: &mut dyn Any| {
        T::draw_variant(variant, chooser.downcast_mut().expect("only a `Chooser` calls this")).encode()
    };
    let ty = RecordType {
        type_name: type_name::<T>(),
        rank,
        variants: T::VARIANTS.len(),
        draw_variant,
        fields: T::fields,
    };
    record(&T::VARIANTS[rank], fields, ty)
}

fn record(variant: &Variant, fields: Vec<Value>, ty: RecordType) -> Value {
    let labels = variant.labels.iter().map(|&label| Cow::Borrowed(label)).collect();
    Value::Record(Box::new(Record { name: Cow::Borrowed(variant.name), labels, fields, ty: Some(ty) }))
}

/// An expression for a variant, given those for its fields. `path` goes before its name.
pub fn code(path: &str, variant: &Variant, fields: Vec<String>) -> String {
    let name = format!("{path}{}", variant.name);
    match variant.labels {
        _ if fields.is_empty() => name,
        [] => listed(&(name + "("), fields, ")"),
        labels => listed(
            &(name + " { "),
            labels.iter().zip(fields).map(|(label, field)| format!("{label}: {field}")),
            " }",
        ),
    }
}

/// `Drawable::decode` for a derived type.
pub fn decode<T: Derived>(value: &Value) -> Option<T> {
    let (variant, fields) = match_variant(T::VARIANTS, value)?;
    T::decode_fields(variant, &fields).filter(holds)
}

/// Finds variant and fields by name, so that reordering either leaves a stored value as it was.
fn match_variant<'a>(variants: &[Variant], value: &'a Value) -> Option<(usize, Vec<&'a Value>)> {
    let Value::Record(record) = value else { return None };
    let rank = variants.iter().position(|variant| variant.name == record.name)?;
    let variant = &variants[rank];
    if record.fields.len() != variant.fields {
        return None;
    }
    if variant.labels.is_empty() {
        return Some((rank, record.fields.iter().collect()));
    }
    let field = |label: &&str| record.fields.get(record.labels.iter().position(|known| known == label)?);
    Some((rank, variant.labels.iter().map(field).collect::<Option<_>>()?))
}
