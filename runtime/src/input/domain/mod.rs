//! Where values are drawn from: a whole type, a range, a list, a regex or a proptest strategy.

mod one_of;
#[cfg(feature = "proptest")]
mod pattern;
mod range;
#[cfg(feature = "proptest")]
mod strategy;

pub(crate) use one_of::OneOf;
#[cfg(feature = "proptest")]
pub(crate) use pattern::{Matches, Text};
pub(super) use range::{Ends, Ranged};
#[cfg(feature = "proptest")]
pub use strategy::{Sampled, strategy};

use super::{Draws, Input, Skip};
use crate::draw::Chooser;
use crate::value::Value;

/// A set of values to draw from.
///
/// A range of numbers, chars, durations or dates is a domain. With the `proptest` feature, so is a `&'static str`,
/// which is read as a regex, and any strategy passed through `strategy`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a domain of `{T}`",
    label = "this does not give values of `{T}`",
    note = "a range needs ends of the argument's own type (`0.0..1.0` for a float), and a regex gives strings",
    note = "for a collection, use a proptest strategy such as `proptest::collection::vec(0..10, 1..5)`",
    note = "regexes and strategies need the `proptest` feature of morphcheck"
)]
pub trait Domain<T> {
    /// `None` if the domain is empty.
    #[doc(hidden)]
    fn draw(&self, chooser: &mut Chooser) -> Option<T>;

    /// The domain itself, if another thread may draw from it.
    #[doc(hidden)]
    fn as_sync(&self) -> Option<&(dyn Domain<T> + Sync)> {
        None
    }

    /// False only if the value is known to lie outside.
    #[doc(hidden)]
    fn contains(&self, _value: &T) -> bool {
        true
    }

    #[doc(hidden)]
    fn encode(&self, value: &T) -> Value;

    /// The result may lie outside the domain.
    #[doc(hidden)]
    fn decode(&self, value: &Value) -> Option<T>;
}

/// The `encode` and `decode` functions of a type that implements `Input`.
pub type Codec<T> = (fn(&T) -> Value, fn(&Value) -> Option<T>);

/// The default draws of a type.
#[derive(Debug)]
pub(crate) struct Whole;

#[diagnostic::do_not_recommend]
impl<T: Input> Domain<T> for Whole {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        Some(super::draw_argument(chooser))
    }

    fn as_sync(&self) -> Option<&(dyn Domain<T> + Sync)> {
        Some(self)
    }

    fn encode(&self, value: &T) -> Value {
        value.encode()
    }

    fn decode(&self, value: &Value) -> Option<T> {
        T::decode(value)
    }
}

/// The domain of an argument. Every use starts from `new`, so something that is not a domain gives only one error.
pub struct DomainRef<'a, T>(&'a dyn Domain<T>);

impl<'a, T> DomainRef<'a, T> {
    pub fn new(domain: &'a impl Domain<T>) -> Self {
        Self(domain)
    }

    pub fn draw(&self, draws: &mut Draws) -> Result<T, Skip> {
        draws.within(self.0)
    }

    pub fn contains(&self, value: &T) -> bool {
        self.0.contains(value)
    }
}
