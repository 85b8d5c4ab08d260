//! Finding out, in generated code, which traits a type has.
//!
//! Each probe has an inherent method that needs a trait, and the same method in [`Fallback`] or [`OpaqueKit`]
//! for types without it. The compiler prefers the inherent one wherever it applies.

use std::fmt::Debug;
use std::marker::PhantomData;

use crate::engine::Content;
use crate::frontend::real::Breaks;
use crate::input::{Draws, Input, Kit, Skip, View};
use crate::steps::Place;
use crate::value::Value;

/// The kit of a type that must be an `Input`.
pub fn input<T: Input>() -> Kit<T> {
    Kit {
        draw: Draws::any,
        copy: T::clone,
        view: |value| View::Input(value),
        codec: Some((T::encode, T::decode)),
    }
}

/// Asks whether a type is an `Input`.
#[derive(Debug)]
pub struct Probe<T>(pub PhantomData<T>);

impl<T: Input> Probe<T> {
    /// It is.
    pub fn kit(self) -> Kit<T> {
        input()
    }
}

/// What a strategy's values need.
#[diagnostic::on_unimplemented(
    message = "values of `{Self}` cannot be copied for a follow-up",
    label = "a type that is drawn from a strategy must be `Clone` and `Debug`",
    note = "derive both, or annotate a test-only wrapper that takes plain data"
)]
pub trait Opaque: Clone + Debug {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Debug> Opaque for T {}

/// For a type that only has a strategy.
pub trait OpaqueKit<T>: Sized {
    /// It is no `Input`.
    fn kit(self) -> Kit<T>
    where
        T: Opaque,
    {
        Kit {
            draw: |_| Err(Skip::EMPTY_DOMAIN),
            copy: T::clone,
            view: |value| View::Opaque(value),
            codec: None,
        }
    }
}

impl<T> OpaqueKit<T> for Probe<T> {}

/// Like [`Probe`] outside tests, where a type that is no `Input` only means that real calls go unchecked.
#[derive(Debug)]
pub struct MaybeInput<T>(pub PhantomData<T>);

impl<T: Input> MaybeInput<T> {
    /// It is one.
    pub fn kit(self) -> Kit<T> {
        input()
    }
}

/// For a type that is none.
pub trait AbsentKit<T>: Sized {
    /// A kit that never gives a value, and so is never asked to copy or show one.
    fn kit(self) -> Kit<T> {
        Kit { draw: |_| Err(Skip::MISFIT), copy: |_| unreachable!(), view: |_| unreachable!(), codec: None }
    }
}

impl<T> AbsentKit<T> for MaybeInput<T> {}

/// Asks whether a part of a real argument can be copied.
#[derive(Debug)]
pub struct Copies<'a, T>(pub &'a T);

impl<T: Input> Copies<'_, T> {
    /// It can. Other types that are `Clone` may share state with their copies.
    #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
    pub fn probed(self) -> Option<T> {
        Some(self.0.clone())
    }
}

impl<T> Fallback for Copies<'_, T> {
    type Answer = Option<T>;

    fn probed(self) -> Option<T> {
        None
    }
}

/// Asks for the value of a real argument's copy.
#[derive(Debug)]
pub struct Encodes<T>(pub T);

impl<T: Input> Encodes<T> {
    /// `None` if it breaks a condition of its type.
    pub fn probed(self) -> Option<Value> {
        self.0.is_legal().then(|| self.0.encode())
    }
}

impl<T> Fallback for Encodes<T> {
    type Answer = Option<Value>;

    fn probed(self) -> Option<Value> {
        None
    }
}

/// Asks whether a value is `Debug`.
#[derive(Debug)]
pub struct Shows<'a, T>(pub &'a T);

impl<'a, T: Debug> Shows<'a, T> {
    /// It is.
    #[inline(always)]
    #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
    pub fn probed(self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

/// Asks whether the places of a tuple target all have one type, so that one element can go into each.
#[derive(Debug)]
pub struct Targets<T>(pub T);

macro_rules! alike {
    ($(($($i:tt)*))*) => {$(
        impl<A: 'static, T: 'static> Targets<(Place<A, T>, $(alike!(@place $i)),*)> {
            /// They do.
            pub fn probed(self) -> Place<A, T> {
                self.0.0$(.and(self.0.$i))*
            }
        }
    )*};
    (@place $i:tt) => { Place<A, T> };
}

alike!((1) (1 2) (1 2 3) (1 2 3 4) (1 2 3 4 5));

/// The answer of a probe that found nothing.
pub trait Fallback {
    /// Its type.
    type Answer;

    /// That answer.
    fn probed(self) -> Self::Answer;
}

impl<'a, T> Fallback for Shows<'a, T> {
    type Answer = Option<&'a dyn Debug>;

    #[inline(always)]
    fn probed(self) -> Self::Answer {
        None
    }
}

impl<T> Fallback for Targets<T> {
    type Answer = T;

    fn probed(self) -> T {
        self.0
    }
}

/// Asks what the type of an output tells about its content.
#[derive(Debug)]
pub struct Contents<'a, T>(pub &'a T);

impl<T> Contents<'_, Option<T>> {
    #[inline(always)]
    pub fn probed(self) -> Content {
        if self.0.is_some() { Content::Value } else { Content::Absent }
    }
}

impl<T, E> Contents<'_, Result<T, E>> {
    #[inline(always)]
    pub fn probed(self) -> Content {
        if self.0.is_ok() { Content::Value } else { Content::Absent }
    }
}

impl Contents<'_, ()> {
    #[inline(always)]
    pub fn probed(self) -> Content {
        Content::Unit
    }
}

impl<T> Fallback for Contents<'_, T> {
    type Answer = Content;

    #[inline(always)]
    fn probed(self) -> Content {
        Content::Value
    }
}

impl<T> Fallback for Breaks<'_, T> {
    type Answer = Option<&'static str>;

    fn probed(self) -> Self::Answer {
        None
    }
}

/// Asks for a value as Rust code.
#[derive(Debug)]
pub struct Writes<'a, T>(pub &'a T);

impl<T: Input> Writes<'_, T> {
    /// It is an `Input`.
    pub fn code(self, _: Option<&dyn Debug>) -> String {
        self.0.code()
    }

    /// The code to follow a `&` or `&mut`.
    pub fn operand_code(self, _: Option<&dyn Debug>) -> String {
        if T::NEEDS_BRACKETS { format!("({})", self.0.code()) } else { self.0.code() }
    }
}

/// For a type that is none, whose `Debug` text is the best there is.
pub trait WritesDebug: Sized {
    /// That text.
    fn code(self, shown: Option<&dyn Debug>) -> String {
        shown.map_or("todo!()".to_owned(), |shown| format!("{shown:?}"))
    }

    fn operand_code(self, shown: Option<&dyn Debug>) -> String {
        self.code(shown)
    }
}

impl<T> WritesDebug for Writes<'_, T> {}
