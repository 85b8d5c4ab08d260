//! The text of failures and warnings.

use super::change::change;
use super::diff::{diff, largest_gap};
use super::{Failure, FailureKind};
use crate::engine::{
    Claim, Comparison, Counterexample, Evidence, Expectation, Phase, Runner, Spec, Stop, holds_value,
};
use crate::input::convert::BY_SERDE;
use crate::input::listed;
use crate::support::CollectVec;
use crate::value::Tokens;

/// Longer outputs are cut, and get a diff.
pub(super) const MAX_OUTPUT: usize = 100;
/// Longer calls get their output on the next line.
const MAX_CALL: usize = 60;
/// Longer arguments are cut. The JSON report has them whole.
const MAX_ARGUMENT: usize = 1000;
/// A step's change to a longer argument is spelt out.
const MAX_COMPARED: usize = 200;

/// What a message is about.
pub(crate) struct Topic<'a> {
    pub(crate) spec: &'a Spec<'a>,
    pub(crate) claim: &'a Claim<'a>,
}

/// Labelled lines below a headline.
#[derive(Default)]
pub(super) struct Rows(pub(super) String);

impl Rows {
    pub(super) fn add(&mut self, label: &str, text: &str) {
        for (i, line) in text.lines().enumerate() {
            self.0 += format!("\n  {:<12}{line}", if i == 0 { label } else { "" }).trim_end();
        }
    }

    pub(super) fn note(&mut self, text: &str) {
        self.add("note", text);
    }
}

pub(super) fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}… ({} more chars)", &text[..end], text[end..].chars().count()),
        None => text.to_owned(),
    }
}

/// A long argument keeps only its two ends.
fn abridged(text: &str, limit: usize) -> String {
    let count = text.chars().count();
    if count <= limit {
        return text.to_owned();
    }
    let offset = |chars| text.char_indices().nth(chars).map_or(text.len(), |(offset, _)| offset);
    let (start, end) = (&text[..offset(limit / 4)], &text[offset(count - limit / 8)..]);
    let (start, end) = (
        start.rsplit_once(", ").map_or(start, |parts| parts.0),
        end.split_once(", ").map_or(end, |parts| parts.1),
    );
    format!("{start} … ({} more chars) … {end}", count - start.chars().count() - end.chars().count())
}

fn equations(values: &[(&str, String)]) -> Vec<String> {
    values.iter().map(|(name, value)| format!("{name} = {}", cut(value, MAX_ARGUMENT))).collect_vec()
}

impl<'a> Topic<'a> {
    pub(crate) fn of(runner: &Runner<'a>) -> Self {
        Self { spec: runner.spec, claim: runner.claim }
    }

    pub(crate) fn function(&self) -> String {
        format!("`{}` ({}:{})", self.spec.name, self.spec.file, self.spec.line)
    }

    pub(crate) fn claim(&self) -> String {
        match self.claim.expectation {
            Expectation::Contract => "the contract".to_owned(),
            Expectation::Sequences { .. } | Expectation::Discover => format!("`{}`", self.claim.text),
            _ => format!("relation `{}`", self.claim.text),
        }
    }

    pub(crate) fn call(&self, values: &[String]) -> String {
        self.call_within(values, MAX_ARGUMENT)
    }

    fn call_within(&self, values: &[String], limit: usize) -> String {
        let pairs = self.spec.arguments.iter().zip(values);
        let arguments = pairs.map(|(argument, value)| argument.prefix.to_owned() + &abridged(value, limit));
        self.spec.name.to_owned() + &listed("(", arguments, ")")
    }

    /// The source and the follow-up, with their outputs lined up.
    pub(super) fn calls(&self, evidence: &Evidence, with_follow_up: bool, with_outputs: bool) -> Rows {
        let follow_up = evidence.follow_up.as_ref().filter(|_| with_follow_up);
        let is_contract = follow_up.is_none() && matches!(self.claim.expectation, Expectation::Contract);
        let label = if is_contract { "call" } else { "source" };
        let mut calls = vec![(label, self.call(&evidence.source), evidence.out.as_deref())];
        calls
            .extend(follow_up.map(|values| {
                ("follow-up", self.call_within(values, MAX_COMPARED), evidence.new.as_deref())
            }));
        let width = |text: &str| text.chars().count();
        let call_width = calls.iter().map(|call| width(&call.1)).max().unwrap_or(0);
        let widest_output = calls.iter().filter_map(|call| call.2).map(width).max();
        let output_width = widest_output.filter(|&width| width <= 8).unwrap_or(0);
        let mut rows = Rows::default();
        for (label, call, output) in calls {
            let text = match output.filter(|_| with_outputs).map(|output| cut(output, MAX_OUTPUT)) {
                None => call,
                Some(output) if call_width > MAX_CALL => format!("{call}\n= {output}"),
                Some(output) => format!("{call:<call_width$}  = {output:>output_width$}"),
            };
            rows.add(label, &text);
        }
        let arguments = self.spec.arguments.iter().zip(&evidence.source).zip(follow_up.into_iter().flatten());
        let long =
            arguments.filter(|((_, old), new)| old != new && width(old).max(width(new)) > MAX_COMPARED);
        let changes: Vec<String> =
            long.map(|((argument, old), new)| change(argument.name, old, new)).collect_vec();
        rows.add("changed", &changes.join("\n"));
        if with_follow_up {
            rows.add("with", &equations(&evidence.operands).join(", "));
        }
        rows
    }

    pub(super) fn expected(&self, evidence: &Evidence, with_value: bool) -> String {
        let sides = evidence.sides.as_ref().filter(|_| with_value);
        let show = |text: &str| match sides.map(|[expected, _]| cut(&expected.text, MAX_OUTPUT)) {
            Some(value) if text.is_empty() || text == value => value,
            Some(value) => format!("{value}, from `{text}`"),
            None if text.is_empty() => "what the closure gives".to_owned(),
            None => format!("`{text}`"),
        };
        match self.claim.expectation {
            Expectation::Contract | Expectation::Sequences { .. } | Expectation::Discover => String::new(),
            Expectation::Same => "the same output".to_owned(),
            Expectation::Equal(text) => show(text),
            Expectation::Bound(Comparison::AtLeast, text) => format!("at least {}", show(text)),
            Expectation::Bound(Comparison::AtMost, text) => format!("at most {}", show(text)),
            Expectation::Closure("") => "the closure to hold".to_owned(),
            Expectation::Closure(text) => format!("`{text}` to hold"),
        }
    }

    /// The first line of a failure's message.
    pub(super) fn headline(&self, failure: &Counterexample) -> String {
        if let Some(log) = &failure.evidence.log {
            return self.sequence_headline(failure, log).0;
        }
        let (function, claim) = (self.function(), self.claim());
        let verb = if let Stop::Hang(_) = failure.stop { "hangs" } else { "crashes" };
        match (&failure.stop, failure.phase) {
            (Stop::Flaky(_), _) => format!("{function} is flaky: it gives two answers for one input"),
            (Stop::Panic(_), Phase::Domain) => {
                format!("a test of {function} cannot go on, as a lock is poisoned")
            }
            (Stop::Hang(_) | Stop::Crash(..), phase) => match phase {
                Phase::Source => format!("{function} {verb}"),
                Phase::FollowUp => format!("{function} {verb} on the follow-up of {claim}"),
                Phase::Domain => {
                    format!("a test of {function} {verb} where no input is known, as while drawing one")
                }
                _ => format!("a clause of {claim} {verb} for {function}"),
            },
            (_, Phase::Ensures(text)) => format!("`ensures({text})` does not hold for {function}"),
            (_, Phase::Expectation) => format!("{claim} does not hold for {function}"),
            (_, Phase::FollowUp) => format!("{function} panics on the follow-up of {claim}"),
            (_, Phase::Requires) => format!("a `requires` of {function} panics"),
            (_, Phase::Step) => format!("a step of {claim} panics for {function}"),
            (_, Phase::Guard) => format!("the guard of {claim} panics for {function}"),
            _ => format!("{function} panics"),
        }
    }

    /// A failure's message, without the footer that says how to repeat it.
    pub(crate) fn describe(&self, failure: &Counterexample) -> String {
        let evidence = &failure.evidence;
        if let Some(log) = &evidence.log {
            return self.describe_sequence(failure, log);
        }
        let with_outputs = !matches!(failure.stop, Stop::Flaky(_) | Stop::Distribution(_));
        let mut rows = if failure.phase == Phase::Domain {
            Rows::default()
        } else {
            self.calls(evidence, failure.phase != Phase::Source, with_outputs)
        };
        if failure.phase == Phase::Expectation {
            rows.add("expected", &self.expected(evidence, with_outputs));
        }
        if let Phase::Ensures(_) = failure.phase {
            rows.add("where", &equations(&evidence.terms).join("\n"));
        }
        self.add_cause(&mut rows, failure);
        // Only the subcommand's searches record the code. `Debug` text leaves out paths, `vec!` and the like.
        if let Some(code) = evidence.code.as_ref().filter(|code| **code != self.call(&evidence.source)) {
            rows.add("as Rust", code);
        }
        if matches!(failure.stop, Stop::Hang(_) | Stop::Crash(..)) && !self.spec.options.isolate {
            rows.note("with `isolate`, the input is shrunk and other tests are undisturbed");
        }
        Self::note_serde(&mut rows, failure);
        if evidence.left_domain {
            rows.note("an input lies outside its domain, which only says where to draw; `requires` rules inputs out");
        }
        if failure.may_be_rounding {
            rows.note("rounding may be the cause; allow for it with `close` or `tolerance`, or keep inputs off the edge with `requires`");
        }
        format!("{}\n{}", self.headline(failure), rows.0)
    }

    /// Says so if serde made a part of the input, as the type's own constructors might refuse that value.
    pub(super) fn note_serde(rows: &mut Rows, failure: &Counterexample) {
        if holds_value(&failure.evidence.case, &|value| value.variant() == Some(BY_SERDE)) {
            rows.note(
                "a value was drawn through serde, which may bypass its constructor\n\
                 if it cannot occur, state `requires(...)`, or say how to make one with `from`",
            );
        }
    }

    pub(super) fn add_cause(&self, rows: &mut Rows, failure: &Counterexample) {
        match &failure.stop {
            Stop::Mismatch => {
                let Some([expected, new]) = &failure.evidence.sides else { return };
                if expected.text == new.text {
                    rows.note(
                        "the outputs print alike, but `==` tells them apart\n\
                         floats that `Debug` leaves out get no allowance for rounding; `observe` can show them",
                    );
                } else if expected.text.len().max(new.text.len()) > MAX_OUTPUT {
                    let (expected, new) = (Tokens::of(expected), Tokens::of(new));
                    rows.add("largest gap", &largest_gap(&expected, &new).unwrap_or_default());
                    let lines = diff(&expected.text(), &new.text());
                    rows.add("diff", &format!("- expected, + follow-up\n{lines}"));
                }
            }
            Stop::Distribution(difference) => rows.add("but", difference),
            Stop::Rejected | Stop::Skip(_) => {}
            Stop::Hang(timeout) => {
                rows.add("hang", &format!("no answer in {timeout:?}"));
                rows.note("if it is only slow, state `timeout = SECS`, or a smaller domain with `x in ...`");
            }
            Stop::Crash(_, how) => rows.add("crash", how),
            Stop::Panic(panic) => {
                rows.add("panic", &cut(&panic.message, 4 * MAX_ARGUMENT));
                rows.add("at", panic.location.as_deref().unwrap_or(""));
                rows.note(match failure.phase {
                    Phase::Domain => {
                        "an earlier case or another test panicked while it held the lock; see its failure or warning\n\
                         with `isolate`, other tests cannot poison this one's locks"
                    }
                    _ if failure.evidence.has_poisoned => "the panic poisoned a lock, so the input could not be shrunk",
                    Phase::Source if panic.is_overflow() => {
                        "if this input is not meant to be legal, say so with `requires(...)` or a domain (`x in ...`)"
                    }
                    Phase::Expectation if failure.evidence.is_subtracting && panic.is_overflow() => {
                        "no output can equal that difference; if the case is not meant, a guard (`if ...`) can rule it out"
                    }
                    Phase::Source | Phase::FollowUp => {
                        "if this input is not meant to be legal, say so with `requires(...)`"
                    }
                    Phase::Expectation => {
                        "the panic is in the expectation; a guard (`if ...`) can rule such cases out"
                    }
                    Phase::Ensures(_) => "the panic is in the `ensures`",
                    _ => "",
                });
            }
            Stop::Flaky(answers) => {
                rows.add("first", &cut(&answers[0], MAX_OUTPUT));
                rows.add("then", &cut(&answers[1], MAX_OUTPUT));
                let is_follow_up = failure.phase == Phase::FollowUp;
                let which = if is_follow_up { "these are answers to the follow-up\n" } else { "" };
                let is_contract = matches!(self.claim.expectation, Expectation::Contract);
                let observe = if is_contract { "; " } else { ", which `observe` can leave out;\n" };
                let random = "if it is meant to be random, state `samples = N`";
                rows.note(&format!("{which}look for state, clocks or hash order{observe}{random}"));
            }
        }
    }

    /// The source and the follow-up of a case, with their outputs.
    pub(crate) fn both_calls(&self, evidence: &Evidence) -> String {
        self.calls(evidence, true, true).0.trim_start_matches('\n').to_owned()
    }

    pub(crate) fn vacuous(&self, cause: &str) -> Failure {
        let (claim, function, cause) = (self.claim(), self.function(), cause.replace('\n', "\n  "));
        let description = format!("{claim} of {function} is vacuous: it checked nothing\n\n  {cause}");
        Failure::without_input(FailureKind::Vacuous, description)
    }

    pub(crate) fn uncovered(&self, unmet: &str) -> Failure {
        let (claim, function, unmet) = (self.claim(), self.function(), unmet.replace('\n', "\n  "));
        let hint = "an `example(...)` that meets it gives the test a place to start, if any input can";
        let description =
            format!("{claim} of {function} is vacuous: it did not get where it must\n\n  {unmet}\n  {hint}");
        Failure::without_input(FailureKind::Vacuous, description)
    }

    pub(crate) fn no_examples(&self, cause: &str) -> Failure {
        let description = format!("the examples of {} cannot be made\n\n  {cause}", self.function());
        Failure::without_input(FailureKind::Vacuous, description)
    }

    /// The body of a test that makes the calls of a case. With `pins`, it asserts what a function returns.
    #[cfg(feature = "_tools")]
    pub(crate) fn statements(&self, evidence: &Evidence, pins: bool) -> String {
        let call = evidence.code.clone().unwrap_or_else(|| self.call(&evidence.source));
        let is_returned =
            !self.spec.is_observed && self.spec.arguments.iter().all(|argument| argument.prefix != "&mut ");
        match (&evidence.log, evidence.out.as_ref().filter(|_| pins)) {
            (Some(log), _) => log.calls.join("\n    "),
            (None, Some(out)) if is_returned => format!("assert_eq!(format!(\"{{:?}}\", {call}), {out:?});"),
            (None, Some(out)) => format!("let _ = {call}; // gives {}", out.replace(['\n', '\r'], " ")),
            (None, None) => format!("let _ = {call};"),
        }
    }

    pub(crate) fn warning(&self, text: &str) -> String {
        format!("{} of {}: {text}", self.claim(), self.function())
    }
}
