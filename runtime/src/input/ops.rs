//! Handling an argument without knowing its type.

use std::fmt::Debug;
use std::rc::Rc;

use super::domain::Codec;
use super::{Draws, Input, NumberMap, Size, Skip, Survey};
use crate::value::{StrategyValue, Value};

/// The operations on one argument's stored form. Generated code asks for them once, so a type that does not implement
/// `Input` gives one compile error.
#[derive(Debug)]
pub struct ArgumentOps<T> {
    /// Draws a value for an argument without a domain.
    pub draw: fn(&mut Draws) -> Result<T, Skip>,
    pub copy: fn(&T) -> T,
    pub view: fn(&mut T) -> View<'_>,
    /// `None` if the type does not implement `Input`.
    pub codec: Option<Codec<T>>,
    pub survey: fn(&mut Survey),
    /// False if every value of the type is legal.
    pub is_constrained: bool,
}

impl<T: 'static> ArgumentOps<T> {
    /// A value that the user has stated. `is_sampled` says that its argument has a strategy, or a domain like one.
    pub fn example(&self, mut value: T, is_sampled: bool) -> Value {
        match self.codec.map(|(encode, _)| encode(&value)) {
            Some(plain) if !is_sampled => plain,
            plain => {
                let text = texts_of(&mut |found| found((self.view)(&mut value))).concat();
                Value::Sample(Box::new(StrategyValue {
                    origin: None,
                    plain,
                    held: Some(Rc::new(value)),
                    text,
                }))
            }
        }
    }
}

impl<T> ArgumentOps<T> {
    /// A copy that shares no `Rc` with the original, and so no `Cell` either.
    pub fn unshared(&self, value: &T) -> T {
        self.codec.and_then(|(encode, decode)| decode(&encode(value))).unwrap_or_else(|| (self.copy)(value))
    }
}

/// The methods of `Input` that work through a `dyn`.
pub trait AnyInput: Debug {
    fn encoded(&self) -> Value;
    fn mapped(&mut self, map: &mut NumberMap<'_>) -> bool;
    fn legal(&self) -> bool;
    fn measured(&self, size: &mut Size) -> bool;
}

impl<T: Input> AnyInput for T {
    fn encoded(&self) -> Value {
        self.encode()
    }

    fn mapped(&mut self, map: &mut NumberMap<'_>) -> bool {
        self.map_numbers(map)
    }

    fn legal(&self) -> bool {
        !T::CONSTRAINED || self.is_legal()
    }

    fn measured(&self, size: &mut Size) -> bool {
        self.measure(size)
    }
}

/// One argument, with its type erased.
#[derive(Debug)]
pub enum View<'a> {
    Input(&'a mut dyn AnyInput),
    /// A value from a strategy whose type does not implement `Input`. It can only be printed.
    Opaque(&'a dyn Debug),
}

/// Calls the given closure with each argument of one input.
pub(crate) type Views<'a> = dyn FnMut(&mut dyn FnMut(View<'_>)) + 'a;

/// The `Debug` text of each argument.
pub(crate) fn texts_of(views: &mut Views<'_>) -> Vec<String> {
    let mut texts = Vec::new();
    views(&mut |view| match view {
        View::Input(input) => texts.push(format!("{input:?}")),
        View::Opaque(value) => texts.push(format!("{value:?}")),
    });
    texts
}

pub(crate) fn values_of(views: &mut Views<'_>) -> Vec<Value> {
    let mut values = Vec::new();
    views(&mut |view| match view {
        View::Input(input) => values.push(input.encoded()),
        View::Opaque(value) => values.push(Value::opaque(format!("{value:?}"))),
    });
    values
}
