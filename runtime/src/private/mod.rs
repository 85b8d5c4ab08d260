//! What generated code calls. None of it is public interface: it may change in any release.

mod conversions;
mod lists;
mod probes;
mod routes;
mod strategies;

pub use std::borrow::ToOwned;
pub use std::boxed::Box;
pub use std::string::String;
pub use std::sync::OnceLock;
pub use std::vec::Vec;
pub use std::{format, thread_local, vec};

pub use conversions::{FromRoute, IoProbe, MadeFallback, MadeProbe, OutcomeProbe, call_code};
pub use lists::{ItemsFallback, ItemsProbe, OneOfFallback, OneOfProbe, one_of};
pub use probes::{
    AbsentFallback, CodeFallback, CodeProbe, ConstantProbe, ContentProbe, CopyProbe, DebugProbe, Fallback,
    InputProbe, InvariantProbe, LegalProbe, Missing, OpaqueFallback, SizeProbe, SliceProbe, StrategyProbe,
    TargetsProbe, input,
};
pub use routes::{
    ElementFallback, ElementProbe, Gate, Named, NoRoute, OperandProbe, PlaceFallback, PlaceProbe, Routes,
    Select, Selected, first_route,
};
pub use strategies::{RegexProbe, probe_values, sampled, texts};

pub use crate::draw::{Chooser, Constants, comparable_text};
pub use crate::engine::{
    Argument, Claim, Comparison, Content, Cover, ExampleList, Expectation, Limit, Miss, Options, Phase, Spec,
    StatedTolerance, Stop, bounded, checks_overflow, same,
};
pub use crate::frontend::function::{Function, holds_early, relation_body};
pub use crate::frontend::real::{
    CallGuard, Claims, Invariants, Runtime, Site, ThreadState, copies, guard_statics,
};
pub use crate::frontend::sequences::{
    Access, Block, Call, CheckedFallback, CheckedProbe, CloneFallback, CloneProbe, Compared, DebugResult,
    EqualFallback, EqualProbe, ItemsLaws, ItemsLawsFallback, IteratorFallback, IteratorProbe, LawFallback,
    Laws, LoopFallback, LoopProbe, Method, OptionalLaw, Part, Reference, ResultFallback, ResultProbe,
    Returns, SameEffect, Sequences, SkipReason, TraitFallback, TraitProbe, borrowed, consumed, iterator_laws,
    submit, typed,
};
pub use crate::frontend::{Checks, TestId};
pub use crate::input::domain::Domain;
pub use crate::input::{
    DomainRef, Drawable, NumberMap, Size, Survey, closures, convert, derived, listed, number_types,
};
pub use crate::steps::{exclusive_of, is_aligned, visiting};
pub use crate::support::{block_on, stable_hash};
pub use crate::tools::discover::{
    Discovery, OutputFallback, OutputProbe, Parameter, Passed, StepFallback, feeding, fits, setter, swapping,
};
#[cfg(feature = "_tools")]
pub use crate::tools::model::record::{InstanceFallback, InstanceProbe, Recorder, state_as};
pub use crate::tools::model::{
    HasState, ModelFile, Observation, State, ValueFallback, ValueFromDebug, ValueProbe, serve_sequences,
    with_field,
};
pub use crate::value::{Field, Value};

/// What `cargo morphcheck` shares with the library, at exactly the same version.
#[cfg(feature = "_tools")]
pub mod cli {
    pub use crate::report::protocol;
    pub use crate::support::stable_hash;
    pub use crate::tools::auto::{DrawnType, Harness, Passing, messages, serve};
    pub use crate::tools::model::record::RecordedCall;
    pub use crate::tools::model::{
        Bindings, EvalError, FORMAT as MODEL_FORMAT, Formula, ModelLine, Section, read_lines,
    };

    /// The path and text of each source file of the library and of its macros. `auto` builds its harness from these, as
    /// the folder that the subcommand was installed from may be gone.
    pub const SOURCES: [&[(&str, &str)]; 2] = morphcheck_macros::__sources!();
}

use crate::steps::{Each, IntoOperand, Operand};

/// Calls a user's closure where the type of its parameter is already known.
#[inline(always)]
pub fn apply<T, U>(value: T, closure: impl FnOnce(T) -> U) -> U {
    closure(value)
}

/// Runs the body of a method.
#[inline(always)]
pub fn once<T>(body: impl FnOnce() -> T) -> T {
    body()
}

/// Calls a user's closure that judges both outputs, where their type is already known.
#[inline(always)]
pub fn judge_both<T>(out: T, new: T, closure: impl FnOnce(T, T) -> bool) -> bool {
    closure(out, new)
}

/// Gives an expectation the type of the output.
#[inline(always)]
pub fn expected_like<T>(_output: &T, expected: T) -> T {
    expected
}

/// An operand that is not drawn.
pub fn given<T>(value: T) -> Operand<T> {
    IntoOperand::<T>::into_operand(value)
}

/// `[_]` in a target.
pub fn each<C: Each>(collection: &mut C, mut found: impl FnMut(&mut C::Element)) {
    collection.each(&mut found);
}

/// `[3]` in a target. A collection that is too short has nothing there.
pub fn nth<C: Each>(collection: &mut C, index: usize, mut found: impl FnMut(&mut C::Element)) {
    let mut at = 0;
    collection.each(&mut |element| {
        if at == index {
            found(element);
        }
        at += 1;
    });
}

/// Lends an argument that is declared `&'static`.
pub fn leak<T: Clone>(value: &T) -> &'static T {
    Box::leak(Box::new(value.clone()))
}

#[diagnostic::do_not_recommend]
impl IntoOwned<String> for std::borrow::Cow<'_, str> {
    fn into_owned(self) -> String {
        self.into()
    }
}

/// Lets a borrowed argument or a string literal stand where its owned form is wanted.
#[diagnostic::on_unimplemented(
    message = "expected `{T}` here, but found `{Self}`",
    label = "this has another type"
)]
pub trait IntoOwned<T> {
    fn into_owned(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> IntoOwned<T> for T {
    fn into_owned(self) -> T {
        self
    }
}

macro_rules! into_owned {
    ($([$($generics:tt)*] $borrowed:ty => $owned:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoOwned<$owned> for &$borrowed {
            fn into_owned(self) -> $owned {
                <$borrowed as ToOwned>::to_owned(self)
            }
        }
    )*};
}

into_owned! {
    [T: Clone] T => T;
    [T: Clone] [T] => Vec<T>;
    [] str => String;
    [] std::path::Path => std::path::PathBuf;
    [] std::ffi::OsStr => std::ffi::OsString;
    [] std::ffi::CStr => std::ffi::CString;
}

/// Lets an example be written as a literal.
macro_rules! from_literal {
    ($([$($generics:tt)*] $literal:ty => $owned:ty, |$x:ident| $convert:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoOwned<$owned> for $literal {
            fn into_owned(self) -> $owned {
                let $x = self;
                $convert
            }
        }
    )*};
}

from_literal! {
    [T, const N: usize] [T; N] => Vec<T>, |items| items.into();
    [T: Clone, const N: usize] &[T; N] => Vec<T>, |items| items.into();
    [const N: usize] [&str; N] => Vec<String>, |texts| texts.map(String::from).into();
    [const N: usize] &[&str; N] => Vec<String>, |texts| texts.map(String::from).into();
    [] &str => Vec<u8>, |text| text.into();
    [] &str => std::path::PathBuf, |text| text.into();
}

/// What a test finds in place of its function's checks, if the function is not at module level.
pub struct Nested;

/// The generated function that holds all checks of an annotated one.
#[diagnostic::on_unimplemented(
    message = "`#[metamorphic]` cannot make tests inside another function",
    label = "`cargo test` would never run the tests of this function",
    note = "move it to module level, or check it in place with `morphcheck::relations::Subject`"
)]
pub trait Testable {
    fn test(self, id: TestId);
}

#[diagnostic::do_not_recommend]
impl Testable for Checks {
    fn test(self, id: TestId) {
        // The label is never read here, and must not be optimised out of the binary.
        std::hint::black_box(id.label);
        crate::tools::run_test(id, self);
    }
}
