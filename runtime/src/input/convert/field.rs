//! A field of a derived type. It has to hold the value itself, whatever its route.

use std::fmt::Debug;

use super::{Abilities, By, Conversion, Itself, Route, Through, origins};
use crate::draw::Chooser;
use crate::input::{Drawable, Input, NumberMap, Size, Survey, placeholder};
use crate::value::Value;

/// The methods of [`Drawable`], for the values of a route. Unless the route is [`Itself`], they work on the stored form.
#[diagnostic::on_unimplemented(
    message = "the type of this field must be `Clone` and `Debug`",
    label = "derive both for it"
)]
pub trait FieldRoute: Route<Value: Clone + Debug> {
    fn draw(chooser: &mut Chooser) -> Self::Value {
        let stored = Self::Stored::draw(chooser);
        if chooser.keeps_origins() { remembered::<Self>(stored) } else { Self::make(stored) }
    }

    fn encode(value: &Self::Value) -> Value {
        origins::recall(0, value, None).unwrap_or_else(|| Value::holding(value))
    }

    fn decode(seed: &Value) -> Option<Self::Value> {
        seed.held().cloned().or_else(|| Self::Stored::decode(seed).map(remembered::<Self>))
    }

    fn code(value: &Self::Value) -> String {
        let stored = origins::recall(0, value, None).and_then(|seed| Self::Stored::decode(&seed));
        stored.map_or_else(|| placeholder(value), |stored| stored.code())
    }

    fn map_numbers(_: &mut Self::Value, _: &mut NumberMap<'_>) -> bool {
        true
    }

    fn is_legal(_: &Self::Value) -> bool {
        true
    }

    fn measure(_: &Self::Value, size: &mut Size) -> bool {
        size.sampled::<Self::Value>(None)
    }

    fn fits_in(depth: usize) -> bool {
        Self::Stored::fits_in(depth)
    }

    fn survey(survey: &mut Survey) {
        survey.is_new = true;
        Self::Stored::survey(survey);
    }
}

fn remembered<R: Route<Value: Clone + Debug> + ?Sized>(stored: R::Stored) -> R::Value {
    let (seed, value) = (stored.encode(), R::make(stored));
    origins::remember(0, &value, None, seed);
    value
}

#[diagnostic::do_not_recommend]
impl<C: Conversion<Target: Clone + Debug>, A: Abilities<C::Target>> FieldRoute for By<C, A> {}

#[diagnostic::do_not_recommend]
impl<T, R> FieldRoute for Through<T, R> where Self: Route<Value: Clone + Debug> {}

macro_rules! forward {
    ($($name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        #[inline(always)]
        fn $name($($argument: $ty),*) -> $result {
            <T as Drawable>::$name($($argument),*)
        }
    )*};
}

#[diagnostic::do_not_recommend]
impl<T: Input> FieldRoute for Itself<T> {
    forward! {
        draw(chooser: &mut Chooser) -> T;
        encode(value: &T) -> Value;
        decode(value: &Value) -> Option<T>;
        code(value: &T) -> String;
        map_numbers(value: &mut T, map: &mut NumberMap<'_>) -> bool;
        is_legal(value: &T) -> bool;
        measure(value: &T, size: &mut Size) -> bool;
        fits_in(depth: usize) -> bool;
        survey(survey: &mut Survey) -> ();
    }
}
