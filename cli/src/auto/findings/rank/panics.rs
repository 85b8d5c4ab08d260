//! Ranking a panic. Four questions are asked in turn, and the guide lists their rules in the same order.

use morphcheck::__private::cli::messages::{CallPanic, Hold, MadeCall};

use super::docs::{is_documented, is_trusting, mentions, prose};
use super::{Evidence, Verdict, can_fail, has_number_of, high, is_text, low};
use crate::auto::api::Function;
use crate::auto::plan::{Supply, operator};
use crate::auto::types::Ty;

/// A panic that needs more calls than this has low confidence.
const MAX_CALLS: usize = 8;

const OPERATOR_LIKE: [&str; 5] =
    ["std::ops::Neg", "std::ops::Index", "std::ops::IndexMut", "std::iter::Sum", "std::iter::Product"];
/// Words in documentation that ask something of an argument.
const DEMANDS: [&str; 4] = ["must", "should be", "require", "expect"];

/// What went wrong, as far as the messages of the compiler and the standard library tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    /// `todo!` or `unimplemented!`
    Unfinished,
    Unreachable,
    /// A `str` was sliced inside a char.
    InsideChar,
    /// A collection was asked to grow beyond what can be addressed.
    Capacity,
    /// A `Display` returned an error.
    Formatting,
    Overflow,
    /// A division by zero, or the like.
    Zero,
    Unwrap,
    OutOfBounds,
    Other,
}

impl Fault {
    fn of(panic: &CallPanic) -> Self {
        let signs: [(Self, &[&str]); 8] = [
            (Self::Unfinished, &["not implemented", "not yet implemented"]),
            (Self::Unreachable, &["entered unreachable code"]),
            (Self::InsideChar, &["char boundary"]),
            (Self::Capacity, &["capacity overflow"]),
            (Self::Formatting, &["implementation returned an error"]),
            (Self::Unwrap, &["unwrap()`"]),
            (Self::Zero, &[" zero"]),
            (Self::OutOfBounds, &["out of bounds", "out of range for", "slice index", "mid > len"]),
        ];
        let known = signs.iter().find(|(_, signs)| signs.iter().any(|sign| panic.message.contains(sign)));
        known.map_or(if panic.is_overflow { Self::Overflow } else { Self::Other }, |(fault, _)| *fault)
    }
}

/// A panic in a function of the crate.
struct Panicked<'e> {
    evidence: &'e Evidence<'e>,
    function: &'e Function,
    message: &'e str,
    fault: Fault,
}

pub(super) fn verdict(evidence: &Evidence<'_>, function: &Function, panic: &CallPanic) -> Verdict {
    let panicked = Panicked { evidence, function, message: &panic.message, fault: Fault::of(panic) };
    (panicked.excuse())
        .or_else(|| panicked.breaks_a_promise().then(|| high("such a function must not panic")))
        .or_else(|| panicked.precondition())
        .unwrap_or_else(|| panicked.blame())
}

fn first<const N: usize>(rules: [(bool, Verdict); N]) -> Option<Verdict> {
    rules.into_iter().find(|(applies, _)| *applies).map(|(_, verdict)| verdict)
}

impl Panicked<'_> {
    /// Why it may be meant, even in a function that promises not to panic.
    fn excuse(&self) -> Option<Verdict> {
        let Self { evidence, function, fault, .. } = *self;
        let sets_a_large_number = |made: &MadeCall| {
            let is_setter = evidence.function_of(made).is_some_and(|setter| setter.name.starts_with("set_"));
            made.is_large
                && (is_setter || evidence.calls[made.call].values().any(|input| input.ty.path() == "usize"))
        };
        first([
            (fault == Fault::Unfinished, low("it is marked as not implemented")),
            (is_documented(function, fault), low("its documentation says that it may panic")),
            (fault == Fault::Capacity && evidence.last().0.is_large, low("it needs a large number")),
            (fault == Fault::Formatting, low("the formatting returned an error")),
            (self.is_deliberate(), low("the crate asserts a precondition")),
            (evidence.witness.calls.len() > MAX_CALLS, low("it needs so many calls that one may be misuse")),
            (!evidence.witness.is_shrunk, low("it was not shrunk in time, so its cause is unclear")),
            (
                fault == Fault::Overflow && evidence.set_up().iter().any(sets_a_large_number),
                low("it needs a large number"),
            ),
        ])
    }

    /// Whether the function's name, trait or type says that it does not panic.
    fn breaks_a_promise(&self) -> bool {
        #[rustfmt::skip]
        const TRAITS: [&str; 12] = [
            "std::str::FromStr", "std::fmt::", "PartialEq", "PartialOrd", "Ord", "std::hash::Hash", "Clone", "Drop", "Default",
            "TryFrom", "serde::ser::Serialize", "serde::de::Deserialize",
        ];
        let prefixes = ["checked_", "try_", "saturating_", "wrapping_", "overflowing_"];
        let (function, call, path) = (self.function, self.evidence.last().1, self.function.trait_path());
        let parses = function.output.path() == "Result"
            && (call.objects().count() == 0 || call.values().all(|input| input.supply != Supply::Value))
            && call.values().count() == 1
            && call.values().all(|input| is_text(&input.ty) && input.hold != Hold::Unique)
            && path != "std::io::Write";
        let promises =
            TRAITS.iter().any(|own| path == *own || (own.ends_with("::") && path.starts_with(own)))
                || prefixes.iter().any(|prefix| function.name.starts_with(prefix))
                || parses;
        promises && call.laws.is_empty()
    }

    /// What the crate asks of its caller, in code or in words.
    fn precondition(&self) -> Option<Verdict> {
        let is_stated = is_trusting(self.evidence.api, self.function)
            || (self.has_arguments() && mentions(&prose(&self.function.source.docs), &DEMANDS));
        first([
            (self.evidence.is_asserted && !self.is_internal(), low("the crate asserts a precondition")),
            (self.holds_a_position(), low("a position in the object may be out of range")),
            (is_stated && self.fault != Fault::Unreachable, low("its documentation states a precondition")),
        ])
    }

    /// With no word from the crate: whether any argument could be to blame.
    fn blame(&self) -> Verdict {
        let Self { evidence, function, fault, .. } = *self;
        let ((made, call), path) = (evidence.last(), function.trait_path());
        let can_fail = can_fail(function);
        let overflows = fault == Fault::Overflow;
        // Arithmetic on several numbers overflows as the operators do.
        let converts = !path.ends_with("Iterator")
            && call.values().filter(|input| input.ty.any(&Ty::is_number)).count() <= 1
            && !evidence.set_up().iter().any(|made| evidence.is_extreme(made));
        let is_operator = operator(path).is_some()
            || OPERATOR_LIKE.contains(&path)
            || (path == "Iterator" && function.name == "count" && overflows);
        let is_negative = call
            .values()
            .zip(&made.values)
            .any(|(input, code)| input.ty.is_number() && code.starts_with('-'));
        // A zero or a negative number that went into the object is as good as an argument.
        let holds_a_number = matches!(fault, Fault::Zero | Fault::Unwrap)
            && (!can_fail || path == "Iterator")
            && evidence
                .set_up()
                .iter()
                .any(|made| evidence.calls[made.call].values().any(|input| input.ty.is_number()));
        let has_small_values = evidence.drawn().all(|(_, code)| !has_number_of(3, code));
        let is_of_state = evidence.needs_a_change()
            && call.objects().count() == 1
            && call.values().all(|input| input.hold != Hold::Unique);
        let has_position = self.takes(&|ty| ty.path() == "usize") || call.objects().count() > 1;
        let is_unasked = matches!(fault, Fault::Zero | Fault::Unwrap | Fault::OutOfBounds);
        let takes_only_text =
            call.values().count() > 0 && !self.takes(&|_| true) && call.objects().count() <= 1;
        let any_other = || low("an argument may be out of range");
        first([
            (overflows && can_fail && converts, high("it overflows, although it can return a failure")),
            (evidence.has_extremes(), low("it needs a large number")),
            (is_negative && !is_of_state, any_other()),
            (self.is_internal(), high("no caller can be blamed for such a panic")),
            (is_operator, low("such an operator panics for the standard library's types too")),
            (holds_a_number, low("a number in the object may be out of range")),
            (
                !self.has_arguments() && !self.may_be_too_early() && (has_small_values || !overflows),
                high("it panics, and takes no argument that could be wrong"),
            ),
            (
                is_of_state && !overflows,
                high("an earlier call has left the object in a state that it cannot handle"),
            ),
            (
                can_fail && is_unasked && (!has_position || function.name.starts_with("get")),
                high("it panics, although it can return a failure"),
            ),
            (fault == Fault::Unwrap && !can_fail, low("an `unwrap` may be how it refuses the call")),
            (takes_only_text, high("it panics on a text, and states no precondition")),
            (!self.has_arguments(), low("the object may not be ready for the call")),
        ])
        .unwrap_or_else(any_other)
    }

    /// Whether it is an assertion with a message, which its author has meant although the function promises not to panic.
    fn is_deliberate(&self) -> bool {
        let Self { evidence, function, message, .. } = *self;
        let last = evidence.last().0;
        let uses_same = |made: &MadeCall| made.objects.iter().any(|object| last.objects.contains(object));
        let is_noted = |made: &MadeCall| {
            evidence
                .function_of(made)
                .is_some_and(|earlier| mentions(&prose(&earlier.source.docs), &["panic"]))
        };
        let has_words = !message.starts_with("assertion") || message.contains("` failed: ");
        // A text that is parsed, or the operands of `checked_*`, can never be wrong.
        let takes_anything = function.name.starts_with("checked_")
            || (last.objects.is_empty() && !function.name.starts_with("try_"));
        let may_be_meant =
            !takes_anything || evidence.set_up().iter().any(|made| uses_same(made) || is_noted(made));
        evidence.is_asserted && has_words && may_be_meant && !self.is_internal()
    }

    /// Whether an object was made from a text or a list together with a position or a length, which must fit it.
    fn holds_a_position(&self) -> bool {
        let is_sequence = |ty: &Ty| ["str", "String", "Vec"].contains(&ty.path());
        self.evidence.set_up().iter().map(|made| &self.evidence.calls[made.call]).any(|call| {
            call.objects().count() == 0
                && call.values().any(|input| input.ty.path() == "usize")
                && call.values().any(|input| input.ty.any(&is_sequence))
        })
    }

    /// Whether a method may need its object to be filled or prepared first, as `first` or `finish` might. One that can
    /// return a failure could say so, the traits of `std` allow no such condition, and a parser gives finished objects.
    fn may_be_too_early(&self) -> bool {
        let Self { evidence, function, .. } = *self;
        let is_parsed = evidence
            .makers()
            .any(|(maker, call)| can_fail(maker) && call.values().any(|input| is_text(&input.ty)));
        let is_of_std =
            function.trait_path().starts_with("std::") || function.trait_path().ends_with("Iterator");
        function.has_receiver
            && !can_fail(function)
            && !is_of_std
            && !is_parsed
            && evidence.last().1.laws.is_empty()
    }

    fn is_internal(&self) -> bool {
        self.fault == Fault::Unreachable || (self.fault == Fault::InsideChar && !self.takes(&Ty::is_integer))
    }

    fn has_arguments(&self) -> bool {
        self.evidence.last().1.inputs.len() > usize::from(self.function.has_receiver)
    }

    /// Whether a drawn argument, other than a text, has such a type in it.
    fn takes(&self, wanted: &dyn Fn(&Ty) -> bool) -> bool {
        self.evidence.last().1.values().any(|input| input.supply != Supply::Text && input.ty.any(wanted))
    }
}
