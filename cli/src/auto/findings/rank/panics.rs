//! Ranking a panic.

use morphcheck::__private::cli::messages::{Hold, MadeCall};

use super::docs::{is_documented, is_trusting, mentions, prose};
use super::{Evidence, Verdict, has_number_of, high, low};
use crate::auto::api::Function;
use crate::auto::plan::{Supply, operator};
use crate::auto::types::Ty;

/// A panic that needs more calls than this has low confidence.
const MAX_CALLS: usize = 8;

/// What the standard library says on overflow.
const OVERFLOWS: [&str; 3] = ["with overflow", "overflow when ", "overflow in "];
/// What it says on other mistakes that nobody has written an assertion for.
const UNASKED: [&str; 6] =
    ["unwrap()`", " zero", "out of bounds", "out of range for", "slice index", "mid > len"];
const OPERATOR_LIKE: [&str; 5] =
    ["std::ops::Neg", "std::ops::Index", "std::ops::IndexMut", "std::iter::Sum", "std::iter::Product"];
/// Words in documentation that ask something of an argument.
const DEMANDS: [&str; 4] = ["must", "should be", "require", "expect"];

impl Evidence<'_> {
    /// Whether the function's name, trait or type says that it does not panic.
    fn promises(&self, function: &Function) -> bool {
        #[rustfmt::skip]
        const TRAITS: [&str; 12] = [
            "std::str::FromStr", "std::fmt::", "PartialEq", "PartialOrd", "Ord", "std::hash::Hash", "Clone", "Drop", "Default",
            "TryFrom", "serde::ser::Serialize", "serde::de::Deserialize",
        ];
        let prefixes = ["checked_", "try_", "saturating_", "wrapping_", "overflowing_"];
        let (call, path) = (self.last().1, function.trait_path());
        let is_text = |ty: &Ty| ty.path() == "String" || (ty.path() == "Vec" && ty.parts()[0].path() == "u8");
        let parses = function.output.path() == "Result"
            && (call.objects().count() == 0 || call.values().all(|input| input.supply != Supply::Value))
            && call.values().count() == 1
            && call.values().all(|input| is_text(&input.ty) && input.hold != Hold::Unique)
            && function.trait_path() != "std::io::Write";
        TRAITS.iter().any(|own| path == *own || (own.ends_with("::") && path.starts_with(own)))
            || prefixes.iter().any(|prefix| function.name.starts_with(prefix))
            || parses
    }

    /// Whether it is an assertion with a message, which its author has meant although the function promises not to panic.
    fn is_deliberate(&self, function: &Function, message: &str) -> bool {
        let last = self.last().0;
        let uses_same = |made: &MadeCall| made.objects.iter().any(|object| last.objects.contains(object));
        let is_noted = |made: &MadeCall| {
            self.function_of(made).is_some_and(|earlier| mentions(&prose(&earlier.source.docs), &["panic"]))
        };
        let has_words = !message.starts_with("assertion") || message.contains("` failed: ");
        // A text that is parsed, or the operands of `checked_*`, can never be wrong.
        let takes_anything = function.name.starts_with("checked_")
            || (last.objects.is_empty() && !function.name.starts_with("try_"));
        let may_be_meant =
            !takes_anything || self.set_up().iter().any(|made| uses_same(made) || is_noted(made));
        self.is_asserted && has_words && may_be_meant
    }

    /// The first rule that applies decides. The guide lists them in this order.
    pub(super) fn panic(&self, function: &Function, message: &str) -> Verdict {
        let (made, call) = self.last();
        let is = |kinds: &[&str]| kinds.iter().any(|kind| message.contains(kind));
        let takes = |wanted: &dyn Fn(&Ty) -> bool| {
            call.values().any(|input| input.supply != Supply::Text && input.ty.any(wanted))
        };
        let is_internal =
            is(&["entered unreachable code"]) || (is(&["char boundary"]) && !takes(&Ty::is_integer));
        // An `io::Error` is for what the reader or writer does.
        let is_fallible = ["Option", "Result"].contains(&function.output.path())
            && !function.output.any(&|part| part.path() == "std::io::Error");
        let has_arguments = call.inputs.len() > usize::from(function.has_receiver);
        let is_counting = function.trait_path() == "Iterator" && function.name == "count" && is(&OVERFLOWS);
        let is_operator = is_counting
            || operator(function.trait_path()).is_some()
            || OPERATOR_LIKE.contains(&function.trait_path());
        let has_position = takes(&|ty| ty.path() == "usize") || call.objects().count() > 1;
        let has_small_values =
            self.witness.calls.iter().flat_map(|made| &made.values).all(|code| !has_number_of(3, code));
        let states_precondition = is_trusting(self.api, function)
            || (has_arguments && mentions(&prose(&function.source.docs), &DEMANDS));
        // A zero or a negative number that went into the object is as good as an argument.
        let was_given_number =
            self.set_up().iter().any(|made| self.calls[made.call].values().any(|input| input.ty.is_number()));
        let is_about_value = is(&[" zero", "::unwrap()`"])
            && was_given_number
            && (!is_fallible || function.trait_path() == "Iterator");
        let takes_a_buffer = call.values().any(|input| input.hold == Hold::Unique);
        let sets_large_size = |made: &MadeCall| {
            made.is_large && self.calls[made.call].values().any(|input| input.ty.path() == "usize")
        };
        let rules = [
            (is(&["not implemented", "not yet implemented"]), low("it is marked as not implemented")),
            (is_documented(function, message), low("its documentation says that it may panic")),
            (is(&["capacity overflow"]) && made.is_large, low("it needs a large number")),
            (is(&["implementation returned an error"]), low("the formatting returned an error")),
            (!is_internal && self.is_deliberate(function, message), low("the crate asserts a precondition")),
            (
                !self.witness.is_shrunk || self.witness.calls.len() > MAX_CALLS,
                low("it needs so many calls that one may be misuse"),
            ),
            (is(&OVERFLOWS) && self.set_up().iter().any(sets_large_size), low("it needs a large number")),
            (call.laws.is_empty() && self.promises(function), high("such a function must not panic")),
            (self.is_asserted && !is_internal, low("the crate asserts a precondition")),
            (
                !is(&["entered unreachable code"]) && states_precondition,
                low("its documentation states a precondition"),
            ),
            (
                is_fallible
                    && !function.trait_path().ends_with("Iterator")
                    && is(&OVERFLOWS)
                    && !self.set_up().iter().any(|made| self.is_extreme(made)),
                high("it overflows, although it can return a failure"),
            ),
            (self.has_extremes(), low("it needs a large number")),
            (is_internal, high("no caller can be blamed for such a panic")),
            (is_operator, low("such an operator panics for the standard library's types too")),
            (is_about_value, low("a number in the object may be out of range")),
            (
                !has_arguments && (has_small_values || !is(&OVERFLOWS)),
                high("it panics, and takes no argument that could be wrong"),
            ),
            (
                self.needs_a_change() && !is(&OVERFLOWS) && call.objects().count() == 1 && !takes_a_buffer,
                high("an earlier call has left the object in a state that it cannot handle"),
            ),
            (
                is_fallible && is(&UNASKED) && (!has_position || function.name.starts_with("get")),
                high("it panics, although it can return a failure"),
            ),
            (
                call.values().count() > 0 && !takes(&|_| true) && call.objects().count() <= 1,
                high("it panics on a text, and states no precondition"),
            ),
        ];
        let first = rules.into_iter().find(|(applies, _)| *applies);
        first.map_or(low("an argument may be out of range"), |(_, verdict)| verdict)
    }
}
