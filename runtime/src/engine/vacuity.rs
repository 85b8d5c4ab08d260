//! Finding out whether the passing cases check anything.
//!
//! A relation checks nothing if a step never changes the input, or if the outputs hold no value. Looking for that is
//! slow, so cases look only until each thing has been seen once.

use std::fmt::Debug;

use super::{Claim, Expectation};
use crate::value::text::{beginning, lexer};

/// What an output holds, as far as its type tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    Value,
    /// `None` or an `Err`.
    Absent,
    /// `()`
    Unit,
}

impl Content {
    /// Reads the content from the `Debug` text, for an output whose type is not known.
    pub(crate) fn of_text(output: &dyn Debug) -> Self {
        match beginning(output, 8).as_str() {
            "()" => Self::Unit,
            text if text == "None" || text.starts_with("Err(") => Self::Absent,
            _ => Self::Value,
        }
    }
}

/// The evidence so far that a test is not vacuous. A trial gets a copy, which is kept only if the case passes.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub(crate) struct Vacuity {
    /// A bit for each step that has not yet changed an input.
    pub(super) idle_steps: u64,
    /// Whether a follow-up has differed from its source.
    pub(super) has_changed: bool,
    /// Whether a case whose follow-up differed has had an output worth comparing.
    pub(super) has_compared: bool,
    /// Whether an `ensures` has seen a value, and not only `None` or an `Err`. It is `None` before the first `ensures`.
    pub(super) has_ensured_a_value: Option<bool>,
    /// In this case: whether the follow-up differs from the source.
    is_changed: bool,
    /// In this case: whether an output was a value, and whether one was anything but NaN or infinity.
    saw_value: bool,
    saw_finite: bool,
    /// In this case: whether the last output was `None` or an `Err`.
    is_absent: bool,
}

impl Vacuity {
    /// Everything has been shown, so cases look for nothing.
    pub(crate) const DONE: Self = Self {
        idle_steps: 0,
        has_changed: true,
        has_compared: true,
        has_ensured_a_value: Some(true),
        is_changed: false,
        saw_value: false,
        saw_finite: false,
        is_absent: false,
    };

    pub(super) fn start(claim: &Claim<'_>) -> Self {
        match claim.expectation {
            Expectation::Contract => Self { has_ensured_a_value: None, ..Self::DONE },
            Expectation::Sequences { .. } | Expectation::Discover => Self::DONE,
            _ => {
                let idle_steps = u64::MAX >> (64 - claim.steps.len().clamp(1, 64));
                Self { idle_steps, has_changed: false, has_compared: false, ..Self::DONE }
            }
        }
    }

    /// Whether every step has changed an input, and outputs worth comparing have been seen.
    #[inline(always)]
    pub(crate) fn is_done(&self) -> bool {
        self.idle_steps == 0 && self.has_compared
    }

    #[inline(always)]
    pub(crate) fn wants_outputs(&self) -> bool {
        (self.is_changed && !self.has_compared) || !matches!(self.has_ensured_a_value, Some(true))
    }

    pub(super) fn stepped(&mut self, step: usize, has_changed_input: bool, differs_from_source: bool) {
        self.idle_steps &= !(u64::from(has_changed_input) << step.min(63));
        self.is_changed = differs_from_source;
    }

    /// Notes an output. Without `text`, it is taken to be finite.
    pub(super) fn returned(&mut self, text: Option<&dyn Debug>, content: Content) {
        let is_finite = self.has_compared || !text.is_some_and(is_only_non_finite);
        self.saw_finite |= is_finite;
        self.saw_value |= is_finite && content == Content::Value;
        self.is_absent = content == Content::Absent;
    }

    /// Notes what the follow-up's output was compared with.
    pub(super) fn expected(&mut self, expected: &dyn Debug) {
        self.saw_finite = self.saw_finite || !is_only_non_finite(expected);
    }

    #[inline(always)]
    pub(super) fn ensuring(&mut self, expects_absence: bool) {
        if !matches!(self.has_ensured_a_value, Some(true)) {
            self.has_ensured_a_value = Some(expects_absence || !self.is_absent);
        }
    }

    /// What has been shown once this case has passed.
    pub(crate) fn after_pass(&self, claim: &Claim<'_>) -> Self {
        let is_worth_comparing = match claim.expectation {
            Expectation::Same => self.saw_value,
            // An explicit expectation may well be about `None` or an `Err`, and a constant one about NaN.
            Expectation::Equal(_) | Expectation::Bound(..) => self.saw_finite || claim.expects_constant,
            // What a closure looks at cannot be seen, so any output counts.
            _ => true,
        };
        Self {
            idle_steps: self.idle_steps,
            has_changed: self.has_changed || self.is_changed,
            has_compared: self.has_compared || (self.is_changed && is_worth_comparing),
            has_ensured_a_value: self.has_ensured_a_value,
            ..Self::DONE
        }
    }
}

/// Whether an output holds NaN or infinity, and no other number, bool or text.
fn is_only_non_finite(output: &dyn Debug) -> bool {
    let text = format!("{output:?}");
    let is_data = |token: &str| {
        token.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit() || c == '"' || c == '\'')
            || matches!(token, "true" | "false")
    };
    let has_only = |text| {
        !lexer::split(text).any(is_data) && lexer::split(text).any(|token| lexer::float(token).is_some())
    };
    // An `ndarray` array follows its elements with numbers that are not data: `[NaN], shape=[1]`.
    has_only(&text) || text.split_once("], shape=[").is_some_and(|(elements, _)| has_only(elements))
}
