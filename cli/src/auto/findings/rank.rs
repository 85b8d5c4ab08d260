//! Telling what a maintainer would fix from misuse. Most panics that random calls cause are misuse.

use morphcheck::__private::cli::messages::Hold;
use morphcheck::__private::cli::messages::{MadeCall, Mishap, Witness};

use crate::auto::api::{Api, Function, Syntax};
use crate::auto::plan::{Call, Law, Strength, Supply, operator};
use crate::auto::types::{Head, Ty};

/// A law that is only a custom counts if it held in this share of its checks.
const USUAL_SHARE: f64 = 0.5;

/// How the standard library's own panics begin, where no programmer has written an assertion.
const OVERFLOWS: [&str; 3] = ["with overflow", "overflow when ", "overflow in "];
const ZEROES: [&str; 5] =
    ["divide by zero", "divisor of zero", "must be non-zero", "step != 0", "logarithm must be"];
#[rustfmt::skip]
const BOUNDS: [&str; 13] = [
    "index out of bounds", "out of range for slice", "slice index starts at", "is out of bounds of", "begin <= end",
    "begin > end", "slice length", "should be < len", "should be <= len", "mid > len", "range start", "range end",
    "out of bounds for",
];
const UNWRAPS: [&str; 3] = ["called `Option::unwrap()`", "called `Result::unwrap()`", "already"];

/// Words in documentation that leave it to the caller to pass something valid.
#[rustfmt::skip]
const DISCLAIMERS: [&str; 24] = [
    "logic error", "undefined", "unspecified", "does not check", "doesn't check", "not checked", "without checking",
    "no check", "not validate", "without validat", "no validation", "caller must", "caller is responsible", "up to the caller",
    "responsibility", "assumes", "is assumed", "are assumed", "must be sorted", "must ensure", "must already", "precondition",
    "invariant", "with care",
];

fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    words.iter().any(|word| text.contains(&word.to_lowercase()))
}

/// Documentation without its examples.
fn prose(docs: &str) -> String {
    docs.split("```").step_by(2).collect()
}

/// Whether a function may make an object that is not valid, as it believes what it is told.
pub fn is_trusting(api: &Api, function: &Function) -> bool {
    let owner = function.owner.as_ref().map_or("", Ty::path);
    if !function.is_function {
        // A literal or an assignment goes around the type's constructors, if it has any.
        let sets_fields = !function.inputs.is_empty()
            && !matches!(function.syntax, Syntax::Pattern(_))
            && !matches!(function.output, Ty::Of(Head::Ref { .. }, _))
            && owner.ends_with(&format!("::{}", function.name));
        let constructs = |other: &Function| {
            other.is_function
                && !other.has_receiver
                && !other.inputs.is_empty()
                && other.output.any(&|part| part.path() == owner)
        };
        return sets_fields
            && (api.functions.iter().any(constructs)
                || function.inputs.iter().any(|input| input.any(&Ty::is_number)));
    }
    let is_raw = function
        .name
        .split('_')
        .any(|word| ["raw", "retain", "unsafe", "unsorted", "assume"].contains(&word))
        && !function.has_receiver;
    is_raw || mentions(&prose(&function.source.docs), &DISCLAIMERS)
}

pub struct Verdict {
    pub is_high: bool,
    pub reason: &'static str,
}

fn high(reason: &'static str) -> Verdict {
    Verdict { is_high: true, reason }
}

fn low(reason: &'static str) -> Verdict {
    Verdict { is_high: false, reason }
}

/// A witness, and what is known about its calls.
pub struct Evidence<'a> {
    pub api: &'a Api,
    pub calls: &'a [Call],
    pub witness: &'a Witness,
    /// How often each call passed, and how often it failed.
    pub counts: &'a [(u64, u64)],
    /// Whether a panic is in the crate's own code, or blames its caller.
    pub is_own: bool,
}

impl Evidence<'_> {
    fn last(&self) -> (&MadeCall, &Call) {
        let last = self.witness.calls.last().expect("a witness has calls");
        (last, &self.calls[last.call])
    }

    fn function_of(&self, made: &MadeCall) -> Option<&Function> {
        self.calls[made.call].function.map(|at| &self.api.functions[at])
    }

    fn set_up(&self) -> &[MadeCall] {
        &self.witness.calls[..self.witness.calls.len() - 1]
    }

    /// Whether a call has a large number, or gives the largest or least value of a type.
    fn is_extreme(&self, made: &MadeCall) -> bool {
        let is_limit = |function: &Function| {
            function.inputs.is_empty() && mentions(&function.name, &["max", "min", "inf", "nan"])
        };
        made.is_large || self.function_of(made).is_some_and(is_limit)
    }

    pub fn has_extremes(&self) -> bool {
        self.witness.calls.iter().any(|made| self.is_extreme(made))
    }

    /// Whether an earlier call had to change an object. The same call would then pass on an object that is new.
    fn needs_a_change(&self) -> bool {
        let changes = |made: &MadeCall| {
            self.calls[made.call].objects().any(|input| input.hold == Hold::Unique && input.ty.is_local())
        };
        self.set_up().iter().any(changes)
    }

    pub fn verdict(&self) -> Verdict {
        let mut set_up = self.set_up().iter().filter(|made| self.calls[made.call].laws.is_empty());
        if set_up.any(|made| self.function_of(made).is_some_and(|function| is_trusting(self.api, function))) {
            return low("an earlier call may have made an object that is not valid");
        }
        let (made, call) = self.last();
        match (&self.witness.mishap, self.function_of(made)) {
            (Mishap::Law(law), _) => self.law(&call.laws[*law]),
            (_, None) => low("it is not in a function of the crate"),
            (Mishap::Panic(message, _), Some(function)) => self.panic(function, message),
            (_, Some(function)) => self.death(function),
        }
    }

    fn law(&self, law: &Law) -> Verdict {
        let (passed, failed) = self.counts[self.last().0.call];
        match law.strength {
            Strength::Arithmetic if self.has_extremes() => low("it needs a large number"),
            Strength::Custom if (passed as f64) < USUAL_SHARE * (passed + failed) as f64 => {
                low("the law fails for most values, so the type may not be meant to keep it")
            }
            _ => high("a law is broken"),
        }
    }

    fn death(&self, function: &Function) -> Verdict {
        let waits = [
            "block",
            "wait",
            "sleep",
            "forever",
            "infinite",
            "never return",
            "abort",
            "recv",
            "lock",
            "park",
            "join",
        ];
        let has_long_number =
            |code: &String| code.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit));
        let mut drawn =
            self.witness.calls.iter().flat_map(|made| self.calls[made.call].values().zip(&made.values));
        if mentions(&prose(&function.source.docs), &waits) || mentions(&function.name, &waits) {
            low("its name or its documentation says that it may")
        } else if self.has_extremes()
            || drawn.any(|(input, code)| {
                input.ty.path().contains("Duration") || (input.ty.is_number() && has_long_number(code))
            })
        {
            low("a number may ask for that much work")
        } else {
            high("it does not return, on a small input")
        }
    }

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
            && call.values().count() == 1
            && call.values().all(|input| is_text(&input.ty) && input.hold != Hold::Unique);
        TRAITS.iter().any(|own| path == *own || (own.ends_with("::") && path.starts_with(own)))
            || prefixes.iter().any(|prefix| function.name.starts_with(prefix))
            || parses
    }

    /// Whether a note on panics in the function's documentation may be about this one.
    fn is_documented(&self, function: &Function, message: &str) -> bool {
        let docs = prose(&function.source.docs);
        let of_type = function.trait_path().starts_with("std::ops")
            && mentions(&prose(&function.outer_docs), &["panic"]);
        let denies = mentions(
            &docs,
            &[
                "never panic",
                "not panic",
                "n't panic",
                "without panic",
                "instead of panic",
                "rather than panic",
            ],
        );
        let has_note = mentions(&docs, &["# panic"])
            || (mentions(&docs, &["panic"]) && !denies)
            || function.source.docs.contains("should_panic");
        let is_another = (message.contains("entered unreachable code")
            && !mentions(&docs, &["invalid", "valid"]))
            || (message.contains("char boundary")
                && !mentions(&docs, &["boundar", "utf", "char", "ascii", "valid"]));
        (has_note || of_type) && !is_another
    }

    fn panic(&self, function: &Function, message: &str) -> Verdict {
        let (made, call) = self.last();
        let is = |kinds: &[&str]| kinds.iter().any(|kind| message.contains(kind));
        let is_internal = is(&["entered unreachable code", "char boundary"]);
        let is_unwrap = is(&UNWRAPS[..2]) || is(&["already borrowed", "already mutably borrowed"]);
        let is_implicit = is_internal || is_unwrap || is(&OVERFLOWS) || is(&ZEROES) || is(&BOUNDS);
        let is_fallible = ["Option", "Result"].contains(&function.output.path());
        let takes = |wanted: &dyn Fn(&Ty) -> bool| {
            call.values().any(|input| input.supply != Supply::Text && input.ty.any(wanted))
        };
        let has_arguments = call.inputs.len() > usize::from(function.has_receiver);
        let is_arithmetic = operator(function.trait_path()).is_some()
            || ["std::ops::Neg", "std::iter::Sum", "std::iter::Product"].contains(&function.trait_path());
        if is(&["not implemented", "not yet implemented"]) {
            low("it is marked as not implemented")
        } else if self.is_documented(function, message) {
            low("its documentation says that it may panic")
        } else if is(&["capacity overflow"]) && made.is_large {
            low("it needs a large number")
        } else if is(&[
            "a formatting trait implementation returned an error",
            "a Display implementation returned an error",
        ]) {
            low("the formatting returned an error")
        } else if call.laws.is_empty() && self.promises(function) {
            high("such a function must not panic")
        } else if self.is_own && !is_implicit {
            low("the crate asserts a precondition")
        } else if is_fallible && is(&OVERFLOWS) && !self.set_up().iter().any(|made| self.is_extreme(made)) {
            high("it overflows, although it can return a failure")
        } else if self.has_extremes() {
            low("it needs a large number")
        } else if is_internal && !takes(&Ty::is_integer) || message.contains("entered unreachable code") {
            high("the crate did not expect to get there")
        } else if is_arithmetic || function.trait_path().starts_with("std::ops::Index") {
            low("such an operator panics for the standard library's types too")
        } else if is_trusting(self.api, function)
            || has_arguments
                && mentions(&prose(&function.source.docs), &["must", "should be", "require", "expect"])
        {
            low("its documentation states a precondition")
        } else if !has_arguments
            && is(&OVERFLOWS)
            && !self
                .witness
                .calls
                .iter()
                .any(|made| made.values.iter().any(|code| code.trim_start_matches('-').len() > 2))
            || !has_arguments && !is(&OVERFLOWS)
        {
            high("it panics, and takes no argument that could be wrong")
        } else if self.needs_a_change() && !is(&OVERFLOWS) && call.objects().count() == 1 {
            high("an earlier call has left the object in a state that it cannot handle")
        } else if is_fallible && is_implicit {
            high("it panics, although it can return a failure")
        } else if takes(&|_| true)
            || call.objects().count() > usize::from(function.has_receiver)
            || !has_arguments
        {
            low("an argument may be out of range")
        } else {
            high("it panics on a text, and states no precondition")
        }
    }
}
