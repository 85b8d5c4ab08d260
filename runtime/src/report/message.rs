//! The text of failures and warnings.

use super::diff::diff;
use crate::classify::{Cause, Fault, Reading};
use crate::run::{Claim, Comparison, Evidence, Expectation, Phase, Runner, Spec};

/// Longer outputs are cut, and get a diff.
const LONG_OUTPUT: usize = 100;
/// Longer calls get their output on the next line.
const LONG_CALL: usize = 60;
/// Longer arguments are cut. The JSON report has them whole.
const LONG_ARGUMENT: usize = 4000;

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
}

fn cut(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}… ({} more chars)", &text[..end], text[end..].chars().count()),
        None => text.to_owned(),
    }
}

impl<'a> Topic<'a> {
    pub(crate) fn of(runner: &Runner<'a>) -> Self {
        Self { spec: runner.spec, claim: runner.claim }
    }

    pub(super) fn function(&self) -> String {
        format!("`{}` ({}:{})", self.spec.name, self.spec.file, self.spec.line)
    }

    fn claim(&self) -> String {
        match self.claim.expectation {
            Expectation::Contract => "the contract".to_owned(),
            Expectation::Sequences | Expectation::Discover => format!("`{}`", self.claim.text),
            _ => format!("relation `{}`", self.claim.text),
        }
    }

    pub(crate) fn call(&self, values: &[String]) -> String {
        let arguments = self
            .spec
            .arguments
            .iter()
            .zip(values)
            .map(|(argument, value)| format!("{}{}", argument.prefix, cut(value, LONG_ARGUMENT)));
        format!("{}({})", self.spec.name, arguments.collect::<Vec<_>>().join(", "))
    }

    /// The source and the follow-up, with their outputs lined up.
    pub(super) fn calls(&self, evidence: &Evidence, with_follow_up: bool, with_outputs: bool) -> Rows {
        let mut calls = vec![("source", self.call(&evidence.source), &evidence.out)];
        match &evidence.follow_up {
            Some(follow_up) if with_follow_up => {
                calls.push(("follow-up", self.call(follow_up), &evidence.new));
            }
            _ if matches!(self.claim.expectation, Expectation::Contract) => calls[0].0 = "call",
            _ => {}
        }
        let width = |text: &str| text.chars().count();
        let call_width = calls.iter().map(|call| width(&call.1)).max().unwrap_or(0);
        let output_width = calls
            .iter()
            .filter_map(|call| call.2.as_deref())
            .map(width)
            .max()
            .filter(|&width| width <= 8)
            .unwrap_or(0);
        let mut rows = Rows::default();
        for (label, call, output) in calls {
            let text = match output.as_deref().filter(|_| with_outputs).map(|output| cut(output, LONG_OUTPUT))
            {
                None => call,
                Some(output) if call_width > LONG_CALL => format!("{call}\n= {output}"),
                Some(output) => format!("{call:<call_width$}  = {output:>output_width$}"),
            };
            rows.add(label, &text);
        }
        if with_follow_up {
            let operands: Vec<_> = evidence
                .operands
                .iter()
                .map(|(name, value)| format!("{name} = {}", cut(value, LONG_ARGUMENT)))
                .collect();
            rows.add("with", &operands.join(", "));
        }
        rows
    }

    fn expected(&self, evidence: &Evidence, with_value: bool) -> String {
        let value = evidence
            .sides
            .as_ref()
            .filter(|_| with_value)
            .map(|[expected, _]| cut(&expected.text, LONG_OUTPUT));
        let stated = |text: &str| match &value {
            Some(value) if text.is_empty() || text == value => value.clone(),
            Some(value) => format!("{value}, from `{text}`"),
            None if text.is_empty() => "what the closure gives".to_owned(),
            None => format!("`{text}`"),
        };
        match self.claim.expectation {
            Expectation::Contract | Expectation::Sequences | Expectation::Discover => String::new(),
            Expectation::Same => "the same output".to_owned(),
            Expectation::Equal(text) => stated(text),
            Expectation::Bound(Comparison::AtLeast, text) => format!("at least {}", stated(text)),
            Expectation::Bound(Comparison::AtMost, text) => format!("at most {}", stated(text)),
            Expectation::Closure("") => "the closure to hold".to_owned(),
            Expectation::Closure(text) => format!("`{text}` to hold"),
        }
    }

    pub(crate) fn describe(&self, fault: &Fault) -> String {
        if let Some(script) = &fault.evidence.script {
            return self.describe_sequence(fault, script);
        }
        let (evidence, function, claim) = (&fault.evidence, self.function(), self.claim());
        let headline = match (&fault.cause, fault.phase) {
            (Cause::Flaky(_), _) => format!("{function} is flaky: it gives two answers for one input"),
            (Cause::Hang(_) | Cause::Crash(_), phase) => {
                let verb = if let Cause::Hang(_) = fault.cause { "hangs" } else { "crashes" };
                match phase {
                    Phase::Source => format!("{function} {verb}"),
                    Phase::FollowUp => format!("{function} {verb} on the follow-up of {claim}"),
                    Phase::Domain => {
                        format!("a test of {function} {verb} where no input is known, as while drawing one")
                    }
                    _ => format!("a clause of {claim} {verb} for {function}"),
                }
            }
            (_, Phase::Ensures(text)) => format!("`ensures({text})` does not hold for {function}"),
            (_, Phase::Expectation) => format!("{claim} does not hold for {function}"),
            (_, Phase::FollowUp) => format!("{function} panics on the follow-up of {claim}"),
            (_, Phase::Requires) => format!("a `requires` of {function} panics"),
            (_, Phase::Step) => format!("a step of {claim} panics for {function}"),
            (_, Phase::Guard) => format!("the guard of {claim} panics for {function}"),
            _ => format!("{function} panics"),
        };
        let with_outputs = !matches!(fault.cause, Cause::Flaky(_) | Cause::Distribution(_));
        let mut rows = if fault.phase == Phase::Domain {
            Rows::default()
        } else {
            self.calls(evidence, fault.phase != Phase::Source, with_outputs)
        };
        if fault.phase == Phase::Expectation {
            rows.add("expected", &self.expected(evidence, with_outputs));
        }
        let term = |(text, value): &(&str, String)| format!("{text} = {}\n", cut(value, LONG_ARGUMENT));
        if let Phase::Ensures(_) = fault.phase {
            rows.add("where", &evidence.terms.iter().map(term).collect::<String>());
        }
        self.add_cause(&mut rows, fault);
        // Only the subcommand's searches have it. `Debug` text leaves out paths, `vec!` and the like.
        if let Some(code) = evidence.code.as_ref().filter(|code| **code != self.call(&evidence.source)) {
            rows.add("as Rust", code);
        }
        if matches!(fault.cause, Cause::Hang(_) | Cause::Crash(_)) && !self.spec.options.isolate {
            rows.add("note", "with `isolate`, the input is shrunk and other tests are undisturbed");
        }
        if evidence.strayed {
            rows.add("note", "an input lies outside its domain, which only says where to draw; `requires` rules inputs out");
        }
        if fault.fragile {
            rows.add(
                "note",
                "rounding may be the cause; allow for it, or keep inputs off the edge with `requires`",
            );
        }
        format!("{headline}\n{}", rows.0)
    }

    pub(super) fn add_cause(&self, rows: &mut Rows, fault: &Fault) {
        match &fault.cause {
            Cause::Mismatch => {
                let Some([expected, new]) = &fault.evidence.sides else { return };
                if expected.text == new.text {
                    rows.add("note", "the outputs print alike, but `==` tells them apart");
                } else if expected.text.len().max(new.text.len()) > LONG_OUTPUT {
                    let lines = diff(&Reading::of(expected).text(), &Reading::of(new).text());
                    rows.add("diff", &format!("- expected, + follow-up\n{lines}"));
                }
            }
            Cause::Distribution(difference) => rows.add("but", difference),
            Cause::Rejected => {}
            Cause::Hang(timeout) => {
                rows.add("hang", &format!("no answer in {timeout:?}"));
                rows.add(
                    "note",
                    "if it is only slow, state `timeout = SECS`, or a smaller domain with `x in ...`",
                );
            }
            Cause::Crash(how) => rows.add("crash", how),
            Cause::Panic(panic) => {
                rows.add("panic", &cut(&panic.message, LONG_ARGUMENT));
                rows.add("at", panic.location.as_deref().unwrap_or(""));
                let hint = match fault.phase {
                    Phase::Source | Phase::FollowUp => {
                        "if this input is not meant to be legal, say so with `requires(...)`"
                    }
                    Phase::Expectation => {
                        "the panic is in the expectation; a guard (`if ...`) can rule such cases out"
                    }
                    Phase::Ensures(_) => "the panic is in the `ensures`",
                    _ => "",
                };
                rows.add("note", hint);
            }
            Cause::Flaky([first, second]) => {
                rows.add("first", &cut(first, LONG_OUTPUT));
                rows.add("then", &cut(second, LONG_OUTPUT));
                let which =
                    if fault.phase == Phase::FollowUp { "these are answers to the follow-up\n" } else { "" };
                let hint = if matches!(self.claim.expectation, Expectation::Contract) {
                    "look for state, clocks or hash order; if it is meant to be random, state `samples = N`"
                } else {
                    "look for state, clocks or hash order, which `observe` can leave out;\nif it is meant to be random, state `samples = N`"
                };
                rows.add("note", &format!("{which}{hint}"));
            }
        }
    }

    pub(super) fn vacuous(&self, cause: &str) -> String {
        format!(
            "{} of {} is vacuous: it checked nothing\n\n  {}",
            self.claim(),
            self.function(),
            cause.replace('\n', "\n  ")
        )
    }

    pub(crate) fn warning(&self, text: &str) -> String {
        format!("{} of {}: {text}", self.claim(), self.function())
    }

    pub(crate) fn overflow_warning(&self, fault: &Fault) -> String {
        let mut rows = Rows::default();
        match &fault.evidence.script {
            Some(script) => rows.add("calls", &script.calls().join("\n")),
            None => rows.add("call", &self.call(&fault.evidence.source)),
        }
        if let Cause::Panic(panic) = &fault.cause {
            rows.add("panic", &panic.message);
        }
        rows.add("note", "`overflow = fail` makes this a failure, and `overflow = ignore` hides it");
        format!("{} overflows on very large inputs{}", self.function(), rows.0)
    }

    pub(crate) fn rounding_warning(&self, fault: &Fault) -> String {
        let mut rows = self.calls(&fault.evidence, true, true);
        rows.add("expected", &self.expected(&fault.evidence, true));
        rows.add(
            "note",
            "the function is ill-conditioned or loses precision here; `tolerance = ...` makes this a failure",
        );
        self.warning(&format!("a large difference was excused as rounding noise{}", rows.0))
    }
}
