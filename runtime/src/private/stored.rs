//! Choosing an argument's stored form by its type, and getting the argument back from it.

use std::marker::PhantomData;

use crate::frontend::sequences::{ByCalls, Sequences};
use crate::input::Input;
use crate::input::stored::{Converted, Lend};

/// A probe for the routes by which a type can be drawn, usable in a constant. [`NoRoute`] is its fallback.
pub struct Routes<T>(PhantomData<T>);

impl<T: Input> Routes<T> {
    pub const INPUT: bool = true;
}

impl<T: Sequences> Routes<T> {
    pub const SEQUENCES: bool = true;
}

pub trait NoRoute {
    const INPUT: bool = false;
    const SEQUENCES: bool = false;
}

impl<T> NoRoute for Routes<T> {}

/// Takes the first route that a type has. A type with none is its own stored form, so that the error names it.
pub struct Select<const INPUT: bool, const SEQUENCES: bool>;

pub trait Selected<T> {
    type Stored;
}

impl<T, const SEQUENCES: bool> Selected<T> for Select<true, SEQUENCES> {
    type Stored = T;
}

impl<T: Sequences> Selected<T> for Select<false, true> {
    type Stored = Converted<ByCalls<T>>;
}

impl<T> Selected<T> for Select<false, false> {
    type Stored = T;
}

/// Gets the argument from its stored form, which for most types is the argument itself.
pub struct LendProbe<T>(pub T);

impl<T: Lend> LendProbe<T> {
    pub fn probed(self) -> T::Argument {
        self.0.lend()
    }
}
