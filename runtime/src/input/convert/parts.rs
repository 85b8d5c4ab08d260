//! A value that a function makes from a few drawn parts: a user's `from`, or another crate's type.

use std::any::TypeId;
use std::fmt::Debug;

use super::origins::{self, Equality};
use crate::draw::Chooser;
use crate::input::derived::{MAX_ATTEMPTS, Variant, match_variant};
use crate::input::domain::{Codec, Domain};
use crate::input::{Input, NumberMap, Size, Survey};
use crate::support::catch;
use crate::value::Value;

/// Parts that used up more fuel than this are not drawn again, as copies of copies would grow without bound.
const MAX_REPEATED_FUEL: usize = 32;
const REFUSED: &str = "a `from` gave no value, for any of many draws";

/// What a conversion returned, and the code that gets the value out of it.
pub struct Made<T>(pub Option<T>, pub &'static str);

/// What the closure of a `from` may return.
#[diagnostic::on_unimplemented(
    message = "this `from` returns `{Self}`, but has to make a `{T}`",
    label = "return `{T}`, or an `Option` or a `Result` of it"
)]
pub trait Outcome<T> {
    fn made(self) -> Made<T>;
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T> for T {
    fn made(self) -> Made<T> {
        Made(Some(self), "")
    }
}

#[diagnostic::do_not_recommend]
impl<T> Outcome<T> for Option<T> {
    fn made(self) -> Made<T> {
        Made(self, ".unwrap()")
    }
}

#[diagnostic::do_not_recommend]
impl<T, E> Outcome<T> for Result<T, E> {
    fn made(self) -> Made<T> {
        Made(self.ok(), ".ok().unwrap()")
    }
}

/// Makes a `T` from the tuple `P`.
pub struct FromParts<P, T, F = fn(P) -> Made<T>> {
    /// The names under which the parts are saved.
    shape: &'static Variant,
    /// Tells the conversions to one type apart.
    site: u64,
    make: F,
    /// The code for the call of `make`.
    code: fn(&P) -> String,
    pub draw: fn(&mut Chooser) -> P,
    /// The way back, if there is one. It gives `None` for a value that no parts make.
    pub parts: Option<fn(&T) -> Option<P>>,
    /// The conditions of the type.
    pub requires: fn(&T) -> bool,
    pub equal: Equality<T>,
    /// For a value that was not made here, if its type implements `Input` by other means.
    pub codec: Option<Codec<T>>,
}

impl<P: Input, T: 'static, F: Fn(P) -> Made<T>> FromParts<P, T, F> {
    pub fn new(shape: &'static Variant, site: u64, code: fn(&P) -> String, make: F) -> Self {
        Self {
            shape,
            site,
            make,
            code,
            draw: P::draw,
            parts: None,
            requires: |_| true,
            equal: None,
            codec: None,
        }
    }

    /// A panic counts as a refusal, as many constructors assert what they need.
    fn make(&self, parts: &P) -> Option<T> {
        catch(&mut || (self.make)(parts.clone()).0.filter(self.requires)).ok()?
    }

    fn seed(&self, parts: &P) -> Value {
        let Value::Tuple(fields) = parts.encode() else { unreachable!("the parts are a tuple") };
        Value::named(self.shape.name, self.shape.labels, fields)
    }

    fn parts_in(&self, seed: &Value) -> Option<P> {
        let (_, fields) = match_variant(std::slice::from_ref(self.shape), seed)?;
        P::decode(&Value::Tuple(fields.into_iter().cloned().collect()))
    }

    /// Draws parts until they make a value.
    fn draw_parts(&self, chooser: &mut Chooser) -> Option<(P, T)> {
        if let Some(parts) = chooser.repeated(self.site) {
            return self.make(&parts).map(|value| (parts, value));
        }
        let scope = chooser.enter_record(TypeId::of::<T>());
        let (theme, fuel, mut tries) = (chooser.theme, chooser.fuel, 0);
        let found = loop {
            let parts = (self.draw)(chooser);
            if chooser.rejected.is_some() {
                break None;
            }
            if let Some(value) = self.make(&parts) {
                if fuel.saturating_sub(chooser.fuel) <= MAX_REPEATED_FUEL {
                    chooser.keep(self.site, &parts);
                }
                break Some((parts, value));
            }
            tries += 1;
            if tries == chooser.attempts(MAX_ATTEMPTS) || chooser.is_simplest() {
                chooser.rejected = Some(REFUSED);
                break None;
            }
            chooser.vary_theme(tries, &scope);
            chooser.fuel = fuel.max(16);
        };
        chooser.theme = theme;
        chooser.leave_record(&scope);
        found
    }

    pub fn draw_seed(&self, chooser: &mut Chooser) -> Option<(Value, T)> {
        self.draw_parts(chooser).map(|(parts, value)| (self.seed(&parts), value))
    }

    pub fn convert(&self, seed: &Value) -> Option<(Value, T)> {
        let parts = self.parts_in(seed)?;
        Some((self.seed(&parts), self.make(&parts)?))
    }

    pub fn seed_code(&self, seed: &Value) -> String {
        self.parts_in(seed).map_or(String::new(), |parts| (self.code)(&parts) + (self.make)(parts).1)
    }

    pub fn survey(&self, survey: &mut Survey) {
        survey.is_new = true;
        if survey.enters::<(P, T)>() {
            P::survey(survey);
        }
    }

    pub fn fits_in(&self, depth: usize) -> bool {
        depth > 0 && P::fits_in(depth - 1)
    }
}

/// The methods of `Drawable`, for a value that is stored as itself.
impl<P: Input, T: Clone + Debug + 'static, F: Fn(P) -> Made<T>> FromParts<P, T, F> {
    fn parts_of(&self, value: &T) -> Option<P> {
        self.parts?(value)
    }

    fn seed_of(&self, value: &T) -> Option<Value> {
        match self.parts {
            Some(parts) => Some(self.seed(&parts(value)?)),
            None => origins::recall(self.site, value, self.equal),
        }
    }

    pub fn draw_value(&self, chooser: &mut Chooser) -> T {
        let Some((parts, value)) = self.draw_parts(chooser) else { chooser.give_up(REFUSED) };
        if self.parts.is_none() && chooser.keeps_origins() {
            origins::remember(self.site, &value, self.equal, self.seed(&parts));
        }
        value
    }

    pub fn encode_value(&self, value: &T) -> Value {
        self.seed_of(value).or_else(|| Some(self.codec?.0(value))).unwrap_or_else(|| Value::holding(value))
    }

    pub fn decode_value(&self, seed: &Value) -> Option<T> {
        if seed.variant() != Some(self.shape.name) {
            return seed.held().cloned().or_else(|| self.codec?.1(seed));
        }
        let (seed, value) = self.convert(seed)?;
        if self.parts.is_none() {
            origins::remember(self.site, &value, self.equal, seed);
        }
        Some(value)
    }

    pub fn value_code(&self, value: &T) -> String {
        self.seed_of(value).map_or_else(|| crate::input::placeholder(value), |seed| self.seed_code(&seed))
    }

    pub fn map_numbers(&self, value: &mut T, map: &mut NumberMap<'_>) -> bool {
        let Some(mut parts) = self.parts_of(value) else { return true };
        parts.map_numbers(map) && self.make(&parts).map(|new| *value = new).is_some()
    }

    /// False only if the value is known to be one that the conversion refuses.
    pub fn is_legal(&self, value: &T) -> bool {
        let can_be_made =
            || self.parts_of(value).is_none_or(|parts| parts.is_legal() && self.make(&parts).is_some());
        catch(&mut || (self.requires)(value) && can_be_made()).unwrap_or(false)
    }

    /// A value that cannot be taken apart may be of any size, and may share state with its copy.
    pub fn measure(&self, value: &T, size: &mut Size) -> bool {
        match self.parts_of(value) {
            Some(parts) => size.nested::<T>(&mut |size| parts.measure(size)),
            None => size.sampled::<T>(None),
        }
    }
}

#[diagnostic::do_not_recommend]
impl<P: Input, T: Clone + Debug + 'static, F: Fn(P) -> Made<T>> Domain<T> for FromParts<P, T, F> {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        Some(self.draw_value(chooser))
    }

    fn encode(&self, value: &T) -> Value {
        self.encode_value(value)
    }

    fn decode(&self, value: &Value) -> Option<T> {
        self.decode_value(value)
    }
}

/// Implements the methods of `Drawable` that every type with this [`FromParts`] has.
#[doc(hidden)]
#[macro_export]
macro_rules! __input_from_parts {
    ($parts:expr) => {
        #[inline]
        fn draw(chooser: &mut $crate::__private::Chooser) -> Self {
            $parts.draw_value(chooser)
        }

        #[inline]
        fn encode(&self) -> $crate::__private::Value {
            $parts.encode_value(self)
        }

        #[inline]
        fn decode(value: &$crate::__private::Value) -> ::core::option::Option<Self> {
            $parts.decode_value(value)
        }

        #[inline]
        fn code(&self) -> $crate::__private::String {
            $parts.value_code(self)
        }

        #[inline]
        fn measure(&self, size: &mut $crate::__private::Size) -> ::core::primitive::bool {
            $parts.measure(self, size)
        }

        #[inline]
        fn fits_in(depth: ::core::primitive::usize) -> ::core::primitive::bool {
            $parts.fits_in(depth)
        }
    };
}
pub use __input_from_parts as input_from_parts;

/// Implements the methods of `Conversion` with this [`FromParts`].
#[doc(hidden)]
#[macro_export]
macro_rules! __conversion_from_parts {
    ($parts:expr) => {
        #[inline]
        fn draw(
            chooser: &mut $crate::__private::Chooser,
        ) -> ::core::option::Option<($crate::__private::Value, Self::Target)> {
            $parts.draw_seed(chooser)
        }

        #[inline]
        fn convert(
            seed: &$crate::__private::Value,
        ) -> ::core::option::Option<($crate::__private::Value, Self::Target)> {
            $parts.convert(seed)
        }

        #[inline]
        fn code(seed: &$crate::__private::Value) -> $crate::__private::String {
            $parts.seed_code(seed)
        }
    };
}
pub use __conversion_from_parts as conversion_from_parts;

/// Implements `Input` for a type that converts to and from its parts. A row names the type, the record under which it is
/// saved, and the parts. Then come:
///
/// - `make`: the value of the parts, as an `Option`.
/// - `parts`: the parts of a value, as a tuple. It may use `?`.
/// - `code`: a format string for the expression that makes the value, with `{part}` for the code of each part. Or
///   `written`: that expression, given the value.
/// - `draw`, if the default draws of the parts would miss the type's edges.
/// - `is_address`, if a method that takes one is likely to connect to it.
/// - `and`: further items of `Drawable`.
macro_rules! from_parts {
    (@code [$($part:ident)*] $code:literal) => {
        |($($part,)*): &Self::Parts| format!($code, $($part = $part.code()),*)
    };
    (@code [$($part:ident)*] |$value:ident| $writing:expr, $make:expr) => {
        |parts: &Self::Parts| {
            let make = |($($part,)*): Self::Parts| -> Option<Self> { $make };
            make(parts.clone()).map_or(String::new(), |$value| $writing)
        }
    };
    ($(
        $([$($generics:tt)*])? impl $t:ty as $name:ident($($part:ident: $part_type:ty),*) {
            make = $make:expr,
            parts = |$value:ident| $parts:expr,
            $(code = $code:literal,)?
            $(written = |$written:ident| $writing:expr,)?
            $(draw = $draw:expr,)?
            $(is_address = $is_address:literal,)?
            $(and = { $($items:tt)* },)?
        }
    )*) => {$(
        const _: () = {
            use $crate::input::convert::{FromParts, Made};
            use $crate::input::derived::Variant;
            use $crate::input::{Drawable, Survey};

            trait Convertible: Sized {
                type Parts;

                fn conversion() -> FromParts<Self::Parts, Self>;
            }

            impl<$($($generics)*)?> Convertible for $t {
                type Parts = ($($part_type,)*);

                #[inline]
                fn conversion() -> FromParts<Self::Parts, Self> {
                    const LABELS: &[&str] = &[$(stringify!($part)),*];
                    const SHAPE: Variant = Variant { name: stringify!($name), labels: LABELS, fields: LABELS.len() };
                    let code = from_parts!(@code [$($part)*] $($code)? $(|$written| $writing, $make)?);
                    let make: fn(Self::Parts) -> Made<Self> = |parts| {
                        let make = |($($part,)*): Self::Parts| -> Option<Self> { $make };
                        Made(make(parts), "")
                    };
                    let site = const { $crate::support::stable_hash(0, stringify!($t)) };
                    let mut conversion = FromParts::new(&SHAPE, site, code, make);
                    conversion.parts = Some(|$value| Some($parts));
                    $(conversion.draw = $draw;)?
                    conversion
                }
            }

            impl<$($($generics)*)?> Drawable for $t {
                $crate::__input_from_parts!(<Self as Convertible>::conversion());

                #[inline]
                fn survey(survey: &mut Survey) {
                    $(survey.has_address = $is_address;)?
                    <Self as Convertible>::conversion().survey(survey);
                }

                $($($items)*)?
            }
        };
    )*};
}
