//! The rules for integer overflow: it is a failure unless it needs a huge input.

use super::{Classifier, Discard, Verdict, holds_value};
use crate::engine::shrink::is_simpler;
use crate::engine::{
    Cause, Counterexample, Excuse, Mode, Overflow, Phase, QUICK_SHRINK_TIME, SHRINK_TIME, Search, Spec, Stop,
    Trial, Warn, shrink,
};
use crate::support::{CollectVec, Panic};
use crate::value::{Case, Int, Value};

/// How many overflows at one place are shrunk in any case. After those, only one that is simpler than they were is.
const MAX_SHRINKS: usize = 3;
/// An input with more elements than this is huge.
const MAX_ELEMENTS: usize = 300;
/// A function whose name begins so promises not to overflow.
const SAFE_PREFIXES: [&str; 5] = ["checked_", "try_", "saturating_", "wrapping_", "overflowing_"];

/// What an input must hold to excuse an overflow. A large number is a default draw beyond the square root of its
/// type's limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Huge {
    /// A large number of any type.
    AnyNumber,
    /// A large number of 32 bits or more, or very many elements.
    WideNumberOrLength,
    /// A large signed number of 32 bits or more.
    WideSignedNumber,
}

impl Huge {
    /// What excuses this overflow in the function or method with this name. `None` if nothing does.
    pub(crate) fn that_excuses(panic: &Panic, spec: &Spec<'_>, name: &str) -> Option<Self> {
        let name = name.rsplit("::").next().unwrap_or(name);
        match spec.options.overflow {
            Overflow::Fail => None,
            Overflow::Warn | Overflow::Ignore => Some(Self::AnyNumber),
            _ if name == "from_str" || SAFE_PREFIXES.iter().any(|prefix| name.starts_with(prefix)) => None,
            _ if panic.is_subtraction() => Some(Self::WideSignedNumber),
            _ => Some(Self::WideNumberOrLength),
        }
    }

    /// Whether the arguments hold such a number, or one that is `1 / divisor` as large.
    fn has_number(self, case: &Case, divisor: u128) -> bool {
        let counts = |n: &Int| match self {
            Self::AnyNumber => true,
            Self::WideNumberOrLength => is_wide(n),
            Self::WideSignedNumber => is_wide(n) && n.min.negative,
        };
        let is_huge = |value: &Value| matches!(value, Value::Int(n) if counts(n) && n.exceeds_root(divisor));
        case.arguments.iter().any(|argument| argument.any(&is_huge))
    }

    fn is_in(self, case: &Case) -> bool {
        self.has_number(case, 1) || (self == Self::WideNumberOrLength && case.size() > MAX_ELEMENTS)
    }
}

fn is_wide(n: &Int) -> bool {
    n.max.magnitude >= i32::MAX as u128
}

pub(crate) fn is_source_overflow(panic: &Panic, phase: Phase) -> bool {
    matches!(phase, Phase::Source | Phase::Invariant(_) | Phase::Law(_)) && panic.is_overflow()
}

pub(crate) fn is_clause_overflow(panic: &Panic, phase: Phase) -> bool {
    matches!(phase, Phase::Expectation | Phase::Ensures(_)) && panic.is_overflow()
}

impl Counterexample {
    /// The panic, if the source overflowed.
    pub(in crate::engine) fn overflow(&self) -> Option<&Panic> {
        match &self.stop {
            Stop::Panic(panic) if is_source_overflow(panic, self.phase) => Some(panic),
            _ => None,
        }
    }
}

impl Classifier<'_> {
    /// The verdict on an expectation or an `ensures` that overflowed, or `None` if it is a failure.
    pub(super) fn excuse_clause_overflow(&self, trial: &mut Trial) -> Option<Verdict> {
        // A clause may overflow on any large number, also one from a domain, whose type is then not known.
        let is_huge = |value: &Value| match value {
            Value::Int(n) if n.bounded => n.value.magnitude > u128::from(i32::MAX.isqrt().unsigned_abs()),
            Value::Int(n) => is_wide(n) && n.is_large(),
            _ => false,
        };
        let case = &trial.evidence().case;
        if holds_value(case, &is_huge) || case.size() > MAX_ELEMENTS {
            return Some(Verdict::Discard(Discard::because(
                "the expectation or an `ensures` overflowed, on a very large input",
            )));
        }
        // No output can equal a difference that its type cannot hold.
        let warn =
            if self.runner.spec.options.overflow == Overflow::Ignore { Warn::Never } else { Warn::Always };
        (!trial.has_underflowed()).then(|| Verdict::excused(Cause::ClauseOverflow, warn, trial))
    }
}

/// An overflow that was shrunk, and then excused.
pub(in crate::engine) struct ExcusedOverflow {
    location: Option<String>,
    /// The case before it was shrunk.
    found: Case,
}

impl Search<'_> {
    /// The failure, or the excuse if it is an overflow that needs something huge.
    pub(crate) fn unless_huge_overflow(&mut self, failure: Counterexample) -> Result<Counterexample, Excuse> {
        let (classifier, spec) = (&self.classifier, self.runner.spec);
        let what_excuses = |failure: &Counterexample| {
            let method = failure.evidence.log.as_ref().filter(|_| failure.phase == Phase::Source);
            Huge::that_excuses(failure.overflow()?, spec, method.map_or(spec.name, |log| log.method))
        };
        let is_known_failure = self.failures.iter().any(|(old, _)| old.is_like(&failure));
        let Some(huge) = what_excuses(&failure).filter(|_| !is_known_failure) else { return Ok(failure) };
        let (location, found) =
            (failure.overflow().and_then(|panic| panic.location.clone()), &failure.evidence.case);

        // Large draws overflow often, so at a known place only small draws are looked into.
        let known: Vec<&Case> = self
            .overflows
            .iter()
            .filter(|known| known.location == location)
            .map(|known| &known.found)
            .collect_vec();
        let is_worth_shrinking = known.len() < MAX_SHRINKS
            || self.policy.shrinks_every_overflow
            || known.iter().all(|known| is_simpler(found, known) || huge.is_in(known));
        if !known.is_empty() && (huge.is_in(found) || !is_worth_shrinking) {
            return Err(Excuse { cause: Cause::Overflow, warn: Warn::Never, case: Box::new(failure) });
        }
        let found = found.clone();

        // A passing test should not take seconds. If this stops too early, small draws will meet the overflow too.
        let mut shrunk = classifier.shrink(failure, QUICK_SHRINK_TIME);
        let needs_its_length = found.size() > 3 * MAX_ELEMENTS && huge.is_in(&shrunk.evidence.case);
        if !needs_its_length && !huge.has_number(&shrunk.evidence.case, 1) {
            shrunk = classifier.shrink(shrunk, SHRINK_TIME);
        }
        let mut large = shrunk.clone();
        if !huge.is_in(&large.evidence.case) && huge.has_number(&large.evidence.case, 2) {
            // A sum of squares overflows in its `+` just short of where it would in its `*`, so any place will do.
            large = shrink(large, SHRINK_TIME, &mut |case| {
                classifier.replayed_failure(case, Mode::FULL).filter(|found| found.overflow().is_some())
            });
        }
        if !what_excuses(&large).is_some_and(|huge| huge.is_in(&large.evidence.case)) {
            return Ok(shrunk);
        }
        self.overflows.push(ExcusedOverflow { location, found });
        let warn = if spec.options.overflow == Overflow::Ignore { Warn::Never } else { Warn::Always };
        Err(Excuse { cause: Cause::Overflow, warn, case: Box::new(large) })
    }
}
