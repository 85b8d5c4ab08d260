//! Finding out, in generated code, which traits a type has.
//!
//! Each probe has an inherent method that needs a trait, and the same method in [`Fallback`] or [`OpaqueFallback`]
//! for types without it. The compiler prefers the inherent one wherever it applies.

use std::fmt::Debug;
use std::marker::PhantomData;

use crate::engine::Content;
use crate::frontend::real::InvariantProbe;
use crate::input::{ArgumentOps, Draws, Input, Skip, View};
use crate::steps::Place;
use crate::value::Value;

/// The kit of a type that must be an `Input`.
pub fn input<T: Input>() -> ArgumentOps<T> {
    ArgumentOps {
        draw: Draws::any,
        copy: T::clone,
        view: |value| View::Input(value),
        codec: Some((T::encode, T::decode)),
    }
}

/// Asks whether a type is an `Input`.
#[derive(Debug)]
pub struct StrategyProbe<T>(pub PhantomData<T>);

impl<T: Input> StrategyProbe<T> {
    /// It is.
    pub fn ops(self) -> ArgumentOps<T> {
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
pub trait OpaqueFallback<T>: Sized {
    /// It is no `Input`.
    fn ops(self) -> ArgumentOps<T>
    where
        T: Opaque,
    {
        ArgumentOps {
            draw: |_| Err(Skip::EMPTY_DOMAIN),
            copy: T::clone,
            view: |value| View::Opaque(value),
            codec: None,
        }
    }
}

impl<T> OpaqueFallback<T> for StrategyProbe<T> {}

/// Like [`StrategyProbe`] outside tests, where a type that is no `Input` only means that real calls go unchecked.
#[derive(Debug)]
pub struct InputProbe<T>(pub PhantomData<T>);

impl<T: Input> InputProbe<T> {
    /// It is one.
    pub fn ops(self) -> ArgumentOps<T> {
        input()
    }
}

/// For a type that is none.
pub trait AbsentFallback<T>: Sized {
    /// A kit that never gives a value, and so is never asked to copy or show one.
    fn ops(self) -> ArgumentOps<T> {
        ArgumentOps {
            draw: |_| Err(Skip::WRONG_TYPE),
            copy: |_| unreachable!(),
            view: |_| unreachable!(),
            codec: None,
        }
    }
}

impl<T> AbsentFallback<T> for InputProbe<T> {}

/// Asks whether a part of a real argument can be copied.
#[derive(Debug)]
pub struct CopyProbe<'a, T>(pub &'a T);

impl<T: Input> CopyProbe<'_, T> {
    /// It can. Other types that are `Clone` may share state with their copies.
    #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
    pub fn probed(self) -> Option<T> {
        Some(self.0.clone())
    }
}

impl<T> Fallback for CopyProbe<'_, T> {
    type Answer = Option<T>;

    fn probed(self) -> Option<T> {
        None
    }
}

/// Asks for the value of a real argument's copy.
#[derive(Debug)]
pub struct EncodeProbe<T>(pub T);

impl<T: Input> EncodeProbe<T> {
    /// `None` if it breaks a condition of its type.
    pub fn probed(self) -> Option<Value> {
        self.0.is_legal().then(|| self.0.encode())
    }
}

impl<T> Fallback for EncodeProbe<T> {
    type Answer = Option<Value>;

    fn probed(self) -> Option<Value> {
        None
    }
}

/// Asks whether a value is `Debug`.
#[derive(Debug)]
pub struct DebugProbe<'a, T>(pub &'a T);

impl<'a, T: Debug> DebugProbe<'a, T> {
    /// It is.
    #[inline(always)]
    #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
    pub fn probed(self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

/// Asks whether the places of a tuple target all have one type, so that one element can go into each.
#[derive(Debug)]
pub struct TargetsProbe<T>(pub T);

macro_rules! alike {
    ($(($($i:tt)*))*) => {$(
        impl<A: 'static, T: 'static> TargetsProbe<(Place<A, T>, $(alike!(@place $i)),*)> {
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

impl<'a, T> Fallback for DebugProbe<'a, T> {
    type Answer = Option<&'a dyn Debug>;

    #[inline(always)]
    fn probed(self) -> Self::Answer {
        None
    }
}

impl<T> Fallback for TargetsProbe<T> {
    type Answer = T;

    fn probed(self) -> T {
        self.0
    }
}

/// Asks what the type of an output tells about its content.
#[derive(Debug)]
pub struct ContentProbe<'a, T>(pub &'a T);

impl<T> ContentProbe<'_, Option<T>> {
    #[inline(always)]
    pub fn probed(self) -> Content {
        if self.0.is_some() { Content::Value } else { Content::Absent }
    }
}

impl<T, E> ContentProbe<'_, Result<T, E>> {
    #[inline(always)]
    pub fn probed(self) -> Content {
        if self.0.is_ok() { Content::Value } else { Content::Absent }
    }
}

impl ContentProbe<'_, ()> {
    #[inline(always)]
    pub fn probed(self) -> Content {
        Content::Unit
    }
}

impl<T> Fallback for ContentProbe<'_, T> {
    type Answer = Content;

    #[inline(always)]
    fn probed(self) -> Content {
        Content::Value
    }
}

impl<T> Fallback for InvariantProbe<'_, T> {
    type Answer = Option<&'static str>;

    fn probed(self) -> Self::Answer {
        None
    }
}

/// Asks for a value as Rust code.
#[derive(Debug)]
pub struct CodeProbe<'a, T>(pub &'a T);

impl<T: Input> CodeProbe<'_, T> {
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
pub trait CodeFallback: Sized {
    /// That text.
    fn code(self, shown: Option<&dyn Debug>) -> String {
        shown.map_or("todo!()".to_owned(), |shown| format!("{shown:?}"))
    }

    fn operand_code(self, shown: Option<&dyn Debug>) -> String {
        self.code(shown)
    }
}

impl<T> CodeFallback for CodeProbe<'_, T> {}
