//! What the macro, or a `Subject`, says about a function and each claim on it.

use std::sync::OnceLock;

use super::ExampleList;
use crate::draw::Constants;
use crate::support::catch;

/// Whether the crate that compiled `increment`, which adds one, has overflow checks. `known` caches the answer.
pub fn checks_overflow(known: &OnceLock<bool>, increment: fn(u8) -> u8) -> bool {
    *known.get_or_init(|| catch(&mut || increment(std::hint::black_box(u8::MAX))).is_err())
}

/// A function under test.
#[derive(Debug)]
#[allow(clippy::struct_excessive_bools, reason = "generated code states each of these separate facts")]
pub struct Spec<'a> {
    pub name: &'a str,
    pub file: &'a str,
    pub line: u32,
    pub arguments: &'a [Argument],
    /// The literals in the function's source code.
    pub constants: &'static Constants,
    /// Whether any argument has a domain (`x in ...`).
    pub has_domains: bool,
    /// Whether a step needs collections of equal lengths.
    pub paired: bool,
    /// Whether `observe` turns the return value into the output.
    pub is_observed: bool,
    /// Whether real calls are checked only with a stated `runtime`, which the function lacks.
    pub lacks_consent: bool,
    pub options: Options,
    /// Makes the sources that the user has stated. It is called once a test, and only in tests.
    pub examples: fn(&mut ExampleList),
    /// The text of each `label`.
    pub labels: &'a [&'static str],
    pub covers: &'a [Cover],
    /// Whether the function's crate was built with overflow checks.
    pub checks_overflow: fn() -> bool,
}

impl Spec<'_> {
    pub const PLAIN: Spec<'static> = Spec {
        name: "",
        file: "",
        line: 0,
        arguments: &[],
        constants: &Constants::NONE,
        has_domains: false,
        paired: false,
        is_observed: false,
        lacks_consent: false,
        options: Options::DEFAULT,
        examples: |_| {},
        labels: &[],
        covers: &[],
        checks_overflow: || {
            static KNOWN: OnceLock<bool> = OnceLock::new();
            checks_overflow(&KNOWN, |n| n + 1)
        },
    };
}

/// An argument, as messages show it.
#[derive(Debug)]
pub struct Argument {
    pub name: &'static str,
    /// What goes before the value in a call: `&`, `&mut ` or nothing.
    pub prefix: &'static str,
    pub limit: Limit,
}

/// What an argument's domain allows a test to do with a value that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// It may be changed in any way that its type allows.
    None,
    /// A change may take it out of its range, and so may a change to an earlier argument.
    Range,
    /// It can only be drawn again.
    Redrawn,
}

/// `cover(condition, share)`
#[derive(Clone, Copy, Debug)]
pub struct Cover {
    pub text: &'static str,
    /// With 0, one case is enough.
    pub share: f64,
}

/// The clauses that are settings.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "each is a word that users may write")]
pub struct Options {
    pub cases: Option<u64>,
    pub tolerance: Option<f64>,
    pub samples: Option<usize>,
    /// In seconds.
    pub timeout: Option<f64>,
    pub isolate: bool,
    /// `generator = adaptive`
    pub adaptive: bool,
    /// `generator = examples`
    pub only_examples: bool,
    pub extremes: bool,
    pub overflow: Overflow,
}

impl Options {
    pub const DEFAULT: Self = Self {
        cases: None,
        tolerance: None,
        samples: None,
        timeout: None,
        isolate: false,
        adaptive: false,
        only_examples: false,
        extremes: false,
        overflow: Overflow::Auto,
    };
}

/// When integer overflow on a source input is excused. Overflow within a stated domain always fails.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overflow {
    /// A warning, if it needs a default draw of any type beyond the square root of that type's limit.
    Warn,
    /// The test fails.
    Fail,
    /// As `Warn`, but in silence.
    Ignore,
    /// A warning, if it needs something huge: a number of 32 bits or more beyond the square root of its type's limit, or
    /// over 300 elements. A subtraction needs a huge signed number. A function whose name promises not to overflow, as
    /// `checked_add` does, always fails.
    #[default]
    Auto,
}

/// A relation or the contract: what one test checks.
#[derive(Debug)]
pub struct Claim<'a> {
    /// The clause as the user wrote it.
    pub text: &'a str,
    /// Each step as the user wrote it.
    pub steps: &'a [&'a str],
    pub expectation: Expectation<'a>,
    /// Whether the expected output depends on no argument, operand or output.
    pub expects_constant: bool,
    /// Whether it has a guard, so that it sees only some of the function's inputs.
    pub is_guarded: bool,
}

impl<'a> Claim<'a> {
    /// A claim without steps.
    pub const fn new(text: &'a str, expectation: Expectation<'a>) -> Self {
        Self { text, steps: &[], expectation, expects_constant: false, is_guarded: false }
    }
}

/// The form of an expectation, with its text where there is one.
#[derive(Clone, Copy, Debug)]
pub enum Expectation<'a> {
    /// No panic, and every `ensures`.
    Contract,
    /// No failure in any sequence of at most this many calls.
    Sequences { steps: usize },
    /// No expectation: `discover` searches for relations.
    Discover,
    /// The output stays the same.
    Same,
    /// The output equals an expression.
    Equal(&'a str),
    /// The output is bounded by an expression.
    Bound(Comparison, &'a str),
    /// A closure judges the output.
    Closure(&'a str),
}

/// How the follow-up's output must compare with a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    AtLeast,
    AtMost,
}
