//! The work behind `#[derive(Input)]`. The derive only takes a type apart and puts it together.

use std::any::{TypeId, type_name};
use std::borrow::Cow;

use super::Input;
use crate::__private::listed;
use crate::discover::Field;
use crate::domain::Domain;
use crate::generate::{Source, Theme};
use crate::value::{Family, Record, Value};

/// How often a value is drawn to meet its type's `requires`.
const TRIES: usize = 200;
/// A type whose smallest value nests deeper than this is taken to have none.
const DEEPEST: usize = 24;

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
    fn draw_variant(variant: usize, source: &mut Source) -> Self;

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

/// The methods of `Input` that follow from `Derived`.
#[doc(hidden)]
#[macro_export]
macro_rules! __derived_input {
    () => {
        fn draw(source: &mut $crate::__private::Source) -> Self {
            $crate::__private::derived::draw(source)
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

/// `Input::draw` for a derived type.
pub fn draw<T: Derived>(source: &mut Source) -> T {
    let was_exhausted = source.exhausted;
    let slot = enter(source, TypeId::of::<T>());
    let mut value = T::draw_variant(choose::<T>(source), source);
    if const { !T::UNMET.is_empty() } {
        let (theme, fuel) = (source.theme, source.fuel);
        let mut tries = 1;
        while source.rejected.is_none() && !holds(&value) {
            if tries == TRIES || source.is_simplest() || source.is_symbolic {
                source.rejected = Some(T::UNMET);
                break;
            }
            if tries % 4 == 0 {
                // The case's theme may be what stands in the way.
                source.theme = if tries % 8 == 0 { Theme::draw(source, 32) } else { Theme::VARIED };
                source.exhausted = was_exhausted;
            }
            source.fuel = fuel.max(16);
            value = T::draw_variant(choose::<T>(source), source);
            tries += 1;
        }
        source.theme = theme;
    }
    source.enclosing -= 1;
    source.enclosing_by_type.as_mut_slice()[slot].1 -= 1;
    source.exhausted = was_exhausted;
    value
}

/// A `requires` that panics, as by overflow, does not hold.
#[inline(always)]
pub fn holds<T: Derived>(value: &T) -> bool {
    (const { T::UNMET.is_empty() }) || crate::run::catch(&mut || value.requires()).unwrap_or(false)
}

/// Notes that a value of this type is being drawn, and returns where the type is counted.
fn enter(source: &mut Source, id: TypeId) -> usize {
    let (mut slot, mut known) = (0, source.enclosing_by_type.as_mut_slice());
    let nested = loop {
        let [(other, count), rest @ ..] = known else {
            source.enclosing_by_type.push((id, 1));
            break 0;
        };
        if *other == id {
            *count += 1;
            break *count - 1;
        }
        (slot, known) = (slot + 1, rest);
    };
    source.enclosing += 1;
    if nested > 0 && source.is_symbolic {
        source.note("a recursive value has at most N levels");
        source.exhausted |= nested >= source.bound();
    } else if nested > 0 {
        source.fuel = source.fuel.saturating_sub(8);
        source.exhausted |= nested >= source.theme.depth || source.fuel == 0;
    }
    slot
}

#[inline(always)]
fn choose<T: Derived>(source: &mut Source) -> usize {
    match const { T::VARIANTS.len() } {
        count if source.exhausted || source.is_symbolic => {
            choose_by_depth(source, count, T::variant_fits_in, type_name::<T>())
        }
        1 => 0,
        count => source.below(count),
    }
}

fn choose_by_depth(
    source: &mut Source,
    count: usize,
    fits_in: fn(usize, usize) -> bool,
    name: &str,
) -> usize {
    if source.is_symbolic {
        let lowest = (0..DEEPEST).find_map(|depth| (0..count).find(|&variant| fits_in(variant, depth)));
        // What is exhausted lies beyond the bound, so one variant will do.
        if let Some(lowest) = lowest {
            return if source.exhausted { lowest } else { source.any_variant(count, lowest) };
        }
    }
    let first = source.below(count);
    let (mut variant, mut depth) = (first, 0);
    while depth < DEEPEST {
        if fits_in(variant, depth) {
            return variant;
        }
        variant = if variant + 1 < count { variant + 1 } else { 0 };
        depth += (variant == first) as usize;
    }
    panic!("`{name}` has no finite value: every variant holds the type itself")
}

/// `Input::fits_in` for a derived type.
pub fn fits_in<T: Derived>(depth: usize) -> bool {
    depth > 0 && (0..T::VARIANTS.len()).any(|variant| T::variant_fits_in(variant, depth - 1))
}

/// Draws a field that has a domain.
///
/// # Panics
/// If the domain is empty.
pub fn draw_field<T>(domain: &impl Domain<T>, source: &mut Source, field: &str) -> T {
    domain.draw(source).unwrap_or_else(|| panic!("the domain of the field `{field}` is empty"))
}

/// Decodes a field that has a domain.
pub fn decode_field<T>(domain: &impl Domain<T>, value: &Value) -> Option<T> {
    domain.decode(value).filter(|value| domain.contains(value))
}

/// `Input::encode` for a derived type.
pub fn encode<T: Derived>(value: &T) -> Value {
    let (rank, fields) = value.encode_fields();
    let draw_variant = |variant, source: &mut Source| T::draw_variant(variant, source).encode();
    let family = Family {
        type_name: type_name::<T>(),
        rank,
        variants: T::VARIANTS.len(),
        draw_variant,
        fields: T::fields,
    };
    record(&T::VARIANTS[rank], fields, family)
}

fn record(variant: &Variant, fields: Vec<Value>, family: Family) -> Value {
    let labels = variant.labels.iter().map(|&label| Cow::Borrowed(label)).collect();
    Value::Record(Box::new(Record {
        name: Cow::Borrowed(variant.name),
        labels,
        fields,
        family: Some(family),
    }))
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

/// `Input::decode` for a derived type.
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
