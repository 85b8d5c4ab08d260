//! What generated code calls. None of it is public interface: it may change in any release.

mod probes;
mod strategies;

pub use std::borrow::ToOwned;
pub use std::boxed::Box;
pub use std::string::String;
pub use std::sync::OnceLock;
pub use std::thread_local;
pub use std::vec;
pub use std::vec::Vec;

pub use crate::real::{Guard, Local, Site, guard_statics};
pub use probes::{
    AbsentKit, Copies, Encodes, Fallback, Kit, MaybeInput, OpaqueKit, Probe, Shows, Targets, input,
};
pub use strategies::{Regex, probe_values, sampled, texts};

pub use crate::block_on;
pub use crate::discover::{
    Discovery, Field, Misfits, Parameter, Passed, Reads, ReadsDebug, feeding, fits, setter, swapping,
};
pub use crate::domain::Domain;
pub use crate::generate::{Constants, Source};
pub use crate::input::{Drawable, NumberMap, census, derived};
pub use crate::model::{
    Home, Recorder, Sees, SeesAs, SeesDebug, SeesNothing, Sight, Stateful, state_as, with_field,
};
pub use crate::real::{Breaks, Invariants, broke};
pub use crate::relations::elements::{exclusive_of, is_aligned};
pub use crate::relations::place::visiting;
pub use crate::run::{
    Argument, Checks, Claim, Comparison, Expectation, Function, Options, Phase, Request, Spec, Stop, Test,
    bounded, checks_overflow, same,
};
pub use crate::sequences::submit;
pub use crate::sequences::{
    Access, Block, Call, Has, IsNoIterator, Iterates, Keep, Kept, Lacks, Laws, Method, Obstacle, Part,
    Returns, SameEffect, Sequences, Unbuilt, borrowed, consumed, serve as serve_sequences,
};
pub use crate::symbolic::comparable;
pub use crate::value::Value;
pub use probes::{IsBuilt, NotBuilt, Writes, WritesDebug, listed, referenced};
pub use std::format;

/// What `cargo morphcheck` shares with the library, at exactly the same version.
pub mod cli {
    pub use crate::model::{FORMAT as MODEL_FORMAT, Formula, Gap, Line, Sample, Scene, Section, read_lines};
    pub use crate::report::report_file;
    pub use crate::run::stable_hash;
    pub use crate::symbolic::{Ending, Inquiry, Wish};
}

use crate::relations::{Draws, Each, IntoOperand, Operand, Skip};
use crate::run::Job;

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

/// Like `apply`, for a closure that judges both outputs.
#[inline(always)]
pub fn judge_both<T>(out: T, new: T, closure: impl FnOnce(T, T) -> bool) -> bool {
    closure(out, new)
}

/// Gives an expectation the type of the output.
#[inline(always)]
pub fn expected_like<T>(_output: &T, expected: T) -> T {
    expected
}

/// The domain of an argument. Every use starts from `new`, so there is one error if it is none.
pub struct Stated<'a, T>(&'a dyn Domain<T>);

impl<'a, T> Stated<'a, T> {
    /// Wraps it.
    pub fn new(domain: &'a impl Domain<T>) -> Self {
        Self(domain)
    }

    /// Draws from it.
    ///
    /// # Errors
    /// If it is empty.
    pub fn draw(&self, draws: &mut Draws) -> Result<T, Skip> {
        draws.within(self.0)
    }

    /// Whether the value lies in it.
    pub fn contains(&self, value: &T) -> bool {
        self.0.contains(value)
    }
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

/// For an argument that is declared `&'static`.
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
    /// The owned form.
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
}

/// What a test finds in place of its function's checks, if the function is not at module level.
#[derive(Debug)]
pub struct Nested;

/// The generated function that holds all checks of an annotated one.
#[diagnostic::on_unimplemented(
    message = "`#[metamorphic]` cannot make tests inside another function",
    label = "`cargo test` would never run the tests of this function",
    note = "move it to module level, or check it in place with `morphcheck::relations::Subject`"
)]
pub trait Testable {
    /// Runs the test.
    fn test(self, test: Test);
}

#[diagnostic::do_not_recommend]
impl Testable for Checks {
    fn test(self, test: Test) {
        self(&mut Request(Job::Test(test, self)));
    }
}
