//! What the code of a `from` and of a drawn closure calls.

use std::marker::PhantomData;

use crate::input::Input;
use crate::input::convert::origins::Equality;
use crate::input::convert::{Abilities, By, Conversion, Converted, Itself, Made, Route};
use crate::input::domain::{Codec, Domain, Whole};

/// A probe for what a [`FromParts`](crate::input::convert::FromParts) can use of the type that it makes.
pub struct MadeProbe<T>(pub PhantomData<T>);

impl<T: PartialEq> MadeProbe<T> {
    pub fn equality(self) -> Equality<T> {
        Some(T::eq)
    }
}

impl<T: Input> MadeProbe<T> {
    pub fn codec(self) -> Option<Codec<T>> {
        Some((T::encode, T::decode))
    }
}

pub trait MadeFallback<T>: Sized {
    fn equality(self) -> Equality<T> {
        None
    }

    fn codec(self) -> Option<Codec<T>> {
        None
    }
}

impl<T> MadeFallback<T> for MadeProbe<T> {}

/// Takes the value out of what the `from` of an operand returned. The operand's type is not known, and so cannot decide.
pub struct OutcomeProbe<T>(pub T);

impl<T> OutcomeProbe<Option<T>> {
    pub fn probed(self) -> Made<T> {
        Made(self.0, ".unwrap()")
    }
}

impl<T, E> OutcomeProbe<Result<T, E>> {
    pub fn probed(self) -> Made<T> {
        Made(self.0.ok(), ".ok().unwrap()")
    }
}

/// The route of an argument with a `from`. It picks the domain of the stored form, given that of the value.
pub trait FromRoute<D>: Route {
    fn domain(of_values: D) -> impl Domain<Self::Stored>;
}

impl<T: Input, D: Domain<T>> FromRoute<D> for Itself<T> {
    fn domain(of_values: D) -> impl Domain<T> {
        of_values
    }
}

impl<C: Conversion, A: Abilities<C::Target>, D> FromRoute<D> for By<C, A> {
    fn domain(_: D) -> impl Domain<Converted<C, A>> {
        Whole
    }
}

/// Makes the `io::Error` of a function with a reader or a writer comparable.
pub struct IoProbe<T>(pub T);

impl<T> IoProbe<std::io::Result<T>> {
    pub fn probed(self) -> Result<T, std::io::ErrorKind> {
        self.0.map_err(|error| error.kind())
    }
}

/// The code for a call of the closure of a `from`.
pub fn call_code(closure: &str, parts: &impl Input) -> String {
    let arguments = parts.code();
    format!("{closure}{}", arguments.strip_suffix(",)").map_or(arguments.clone(), |only| format!("{only})")))
}
