//! Finding out, in generated code, which traits a type has.
//!
//! A probe wraps a value or a type, and has an inherent method that exists only if the type has some trait. A fallback
//! trait gives every probe a method of the same name. The compiler prefers the inherent method wherever it applies, so
//! generated code makes one call and gets whichever fits. The probes in other modules work in the same way.
#![allow(clippy::unnecessary_wraps, reason = "a probe and its fallback have the same signature")]

use std::fmt::Debug;
use std::marker::PhantomData;

use super::{IoProbe, OperandProbe, OutcomeProbe, RegexProbe};
use crate::engine::Content;
use crate::frontend::real::Invariants;
use crate::input::convert::Made;
use crate::input::{AnyInput, ArgumentOps, Draws, Input, Skip, View};
use crate::steps::Place;

/// The operations on an argument whose type must implement `Input`.
pub fn input<T: Input>() -> ArgumentOps<T> {
    ArgumentOps {
        draw: Draws::any,
        copy: T::clone,
        view: |value| View::Input(value),
        is_constrained: T::CONSTRAINED,
        codec: Some((T::encode, T::decode)),
        survey: T::survey,
    }
}

/// Finds the operations on an argument that is drawn from a strategy.
pub struct StrategyProbe<T>(pub PhantomData<T>);

impl<T: Input> StrategyProbe<T> {
    pub fn ops(self) -> ArgumentOps<T> {
        input()
    }
}

/// What the values of a strategy or a `from` need, if their type does not implement `Input`.
#[diagnostic::on_unimplemented(
    message = "values of `{Self}` cannot be copied for a follow-up",
    label = "this type must be `Clone` and `Debug`",
    note = "derive both, or make it with a `from` that reads no other argument"
)]
pub trait Opaque: Clone + Debug {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Debug> Opaque for T {}

pub trait OpaqueFallback<T>: Sized {
    fn ops(self) -> ArgumentOps<T>
    where
        T: Opaque,
    {
        ArgumentOps {
            draw: |_| Err(Skip::EMPTY_DOMAIN),
            copy: T::clone,
            view: |value| View::Opaque(value),
            is_constrained: false,
            codec: None,
            survey: |_| {},
        }
    }
}

impl<T> OpaqueFallback<T> for StrategyProbe<T> {}

/// Finds the operations on an argument that may be undrawable. Its real calls then go unchecked, or its method is skipped.
pub struct InputProbe<T>(pub PhantomData<T>);

impl<T: Input> InputProbe<T> {
    pub fn ops(self) -> ArgumentOps<T> {
        input()
    }
}

pub trait AbsentFallback<T>: Sized {
    /// These operations never give a value, and so are never asked to copy or show one.
    fn ops(self) -> ArgumentOps<T> {
        ArgumentOps {
            draw: |_| Err(Skip::WRONG_TYPE),
            copy: |_| unreachable!(),
            view: |_| unreachable!(),
            is_constrained: false,
            codec: None,
            survey: |survey| survey.is_undrawable = true,
        }
    }
}

impl<T> AbsentFallback<T> for InputProbe<T> {}

/// Copies a part of a real argument, if it is an `Input`. Other types that are `Clone` may share state with their copies.
pub struct CopyProbe<'a, T>(pub &'a T);

impl<T: Input> CopyProbe<'_, T> {
    pub fn probed(self) -> Option<T> {
        Some(self.0.clone())
    }
}

/// Copies a slice at once, if its elements are `Input`s.
pub struct SliceProbe<'a, T>(pub &'a [T]);

impl<T: Input> SliceProbe<'_, T> {
    pub fn probed(self) -> Option<Vec<T>> {
        Some(self.0.to_vec())
    }
}

/// Passes on the copy of a real argument, if it is an `Input` and meets the conditions of its type.
pub struct LegalProbe<T>(pub T);

impl<T: Input> LegalProbe<T> {
    pub fn probed(self) -> Option<T> {
        self.0.is_legal().then_some(self.0)
    }
}

/// Finds out whether a value can be measured.
pub struct SizeProbe<'a, T>(pub &'a T);

impl<'a, T: Input> SizeProbe<'a, T> {
    pub fn probed(self) -> Option<&'a dyn AnyInput> {
        Some(self.0)
    }
}

/// What a constant's name stands for in a build that lacks the constant.
pub struct Missing;

/// Gives the value of a constant in the range of a `T`, unless it is [`Missing`].
pub struct ConstantProbe<C, T>(pub C, pub PhantomData<T>);

impl<T> ConstantProbe<Missing, T> {
    pub fn probed(self) -> Option<T> {
        None
    }
}

impl<C, T> Fallback for ConstantProbe<C, T> {
    type Answer = Option<C>;

    fn probed(self) -> Option<C> {
        Some(self.0)
    }
}

/// Finds the invariants of an object, as a `part` cannot know whether its type has any.
pub struct InvariantProbe<'a, T>(pub &'a T);

impl<'a, T: Invariants> InvariantProbe<'a, T> {
    pub fn probed(self) -> Option<&'a dyn Invariants> {
        Some(self.0)
    }
}

pub struct DebugProbe<'a, T>(pub &'a T);

impl<'a, T: Debug> DebugProbe<'a, T> {
    #[inline(always)]
    pub fn probed(self) -> Option<&'a dyn Debug> {
        Some(self.0)
    }
}

/// Joins the places of a tuple target if they all have one type, so that one element can go into each.
pub struct TargetsProbe<T>(pub T);

macro_rules! alike {
    ($(($($i:tt)*))*) => {$(
        impl<A: 'static, T: 'static> TargetsProbe<(Place<A, T>, $(alike!(@place $i)),*)> {
            pub fn probed(self) -> Place<A, T> {
                self.0.0$(.and(self.0.$i))*
            }
        }
    )*};
    (@place $i:tt) => { Place<A, T> };
}

alike!((1) (1 2) (1 2 3) (1 2 3 4) (1 2 3 4 5));

/// Finds out whether an output holds a value, as far as its type shows.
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

/// Writes a value as Rust code.
pub struct CodeProbe<'a, T>(pub &'a T);

impl<T: Input> CodeProbe<'_, T> {
    pub fn code(self, _: Option<&dyn Debug>) -> String {
        self.0.code()
    }

    /// The code to follow a `&` or `&mut`.
    pub fn operand_code(self, _: Option<&dyn Debug>) -> String {
        if T::NEEDS_BRACKETS { format!("({})", self.0.code()) } else { self.0.code() }
    }
}

/// For a type that does not implement `Input`, the `Debug` text is the best there is.
pub trait CodeFallback: Sized {
    fn code(self, shown: Option<&dyn Debug>) -> String {
        shown.map_or("todo!()".to_owned(), |shown| format!("{shown:?}"))
    }

    fn operand_code(self, shown: Option<&dyn Debug>) -> String {
        self.code(shown)
    }
}

impl<T> CodeFallback for CodeProbe<'_, T> {}

/// The fallback of every probe whose method is `probed`.
pub trait Fallback {
    type Answer;

    fn probed(self) -> Self::Answer;
}

macro_rules! fallbacks {
    ($($probe:ty: |$this:ident| -> $answer:ty $body:block)*) => {$(
        impl<'a, T> Fallback for $probe {
            type Answer = $answer;

            #[inline(always)]
            fn probed($this) -> $answer $body
        }
    )*};
}

fallbacks! {
    CopyProbe<'a, T>: |self| -> Option<T> { None }
    SliceProbe<'a, T>: |self| -> Option<Vec<T>> { None }
    LegalProbe<T>: |self| -> Option<()> { None }
    SizeProbe<'a, T>: |self| -> Option<&'a dyn AnyInput> { None }
    DebugProbe<'a, T>: |self| -> Option<&'a dyn Debug> { None }
    InvariantProbe<'a, T>: |self| -> Option<&'a dyn Invariants> { None }
    ContentProbe<'a, T>: |self| -> Content { Content::Value }
    TargetsProbe<T>: |self| -> T { self.0 }
    OperandProbe<T>: |self| -> T { self.0 }
    IoProbe<T>: |self| -> T { self.0 }
    OutcomeProbe<T>: |self| -> Made<T> { Made(Some(self.0), "") }
    RegexProbe<T>: |self| -> &'static str { self.0 }
}
