//! Arguments whose *stored form* is not their own type.
//!
//! A case owns a stored form of each argument. That is what is drawn, changed by steps, shrunk and saved, and each call
//! builds the argument from it again. There are three kinds:
//!
//! - Most types are their own stored form.
//! - A borrow that the signature spells out is stored as its owned type, and the macro lends it: `&[&str]` from a
//!   `Vec<String>`.
//! - Any other stored form implements [`Lend`]. [`Converted`] does so for every type that a [`Conversion`] can make,
//!   so the argument's type needs neither `Clone` nor `Debug`, nor a way back to its stored form.

use std::cell::OnceCell;
use std::fmt;
use std::ops::{Deref, DerefMut};

use super::Drawable;
use crate::draw::Chooser;
use crate::value::Value;

/// Gives the argument that a stored form stands for. It is implemented on a copy of the stored form for an argument that
/// is moved, and on a reference to it for an argument that borrows.
pub trait Lend {
    type Argument;

    fn lend(self) -> Self::Argument;
}

/// A one-way conversion that makes values of a type from a seed, which is plain data.
pub trait Conversion: 'static {
    type Target: 'static;

    /// Draws a seed, and makes its value. If that fails, it sets `chooser.rejected` to the reason.
    fn draw(chooser: &mut Chooser) -> Option<(Value, Self::Target)>;

    /// Makes the value of a seed, or of the nearest legal seed. Returns the seed that it used, and the value.
    fn convert(seed: &Value) -> Option<(Value, Self::Target)>;

    /// An expression that makes the value of a seed.
    fn code(seed: &Value) -> String;
}

/// A value that is stored as the seed from which `C` makes it.
pub struct Converted<C: Conversion> {
    seed: Value,
    /// Made when it is first needed, as many copies are never looked at.
    value: OnceCell<C::Target>,
    /// How to copy and print the value once a step has changed it, so that the seed no longer gives it.
    changed: Option<Changed<C::Target>>,
}

type Changed<T> = (fn(&T) -> T, fn(&T) -> String);

impl<C: Conversion> Converted<C> {
    fn new((seed, value): (Value, C::Target)) -> Self {
        Self { seed, value: value.into(), changed: None }
    }

    fn make(seed: &Value) -> C::Target {
        C::convert(seed).expect("what made a value once makes it again").1
    }
}

impl<C: Conversion> Lend for Converted<C> {
    type Argument = C::Target;

    fn lend(self) -> C::Target {
        self.value.into_inner().unwrap_or_else(|| Self::make(&self.seed))
    }
}

impl<'a, C: Conversion> Lend for &'a Converted<C> {
    type Argument = &'a C::Target;

    fn lend(self) -> &'a C::Target {
        self
    }
}

impl<C: Conversion> Deref for Converted<C> {
    type Target = C::Target;

    fn deref(&self) -> &C::Target {
        self.value.get_or_init(|| Self::make(&self.seed))
    }
}

impl<C: Conversion<Target: Clone + fmt::Debug>> DerefMut for Converted<C> {
    fn deref_mut(&mut self) -> &mut C::Target {
        self.value.get_or_init(|| Self::make(&self.seed));
        self.changed = Some((Clone::clone, |value| format!("{value:?}")));
        self.value.get_mut().expect("it has just been made")
    }
}

impl<C: Conversion> Clone for Converted<C> {
    fn clone(&self) -> Self {
        let value = self.changed.map_or_else(OnceCell::new, |(clone, _)| clone(self).into());
        Self { seed: self.seed.clone(), value, changed: self.changed }
    }
}

impl<C: Conversion> fmt::Debug for Converted<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.changed.map_or_else(|| C::code(&self.seed), |(_, print)| print(self)))
    }
}

impl<C: Conversion> Drawable for Converted<C> {
    fn draw(chooser: &mut Chooser) -> Self {
        // A rejected draw is never used, so it needs no real seed.
        let rejected = || Self { seed: Value::Tuple(Vec::new()), value: OnceCell::new(), changed: None };
        C::draw(chooser).map_or_else(rejected, Self::new)
    }

    fn encode(&self) -> Value {
        self.changed
            .map_or_else(|| self.seed.clone(), |(_, print)| Value::Tuple(vec![Value::text(&print(self))]))
    }

    fn decode(value: &Value) -> Option<Self> {
        C::convert(value).map(Self::new)
    }
}
