//! Telling what a maintainer would fix from misuse. Most panics that random calls cause are misuse.

use morphcheck::__private::cli::messages::Hold;
use morphcheck::__private::cli::messages::{MadeCall, Mishap, Witness};

use crate::auto::api::{Api, Function, Syntax};
use crate::auto::plan::{Call, Input, Law, Strength, Supply, operator};
use crate::auto::types::{Head, Ty};

/// A law that is only a custom counts if it held in such a share of its checks.
const MOST: f64 = 0.8;
const USUAL_SHARE: f64 = 0.5;
const NEARLY_ALL: f64 = 0.95;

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
    if !function.is_counted {
        // A literal or an assignment goes around the type's constructors, if it has any.
        let sets_fields = !function.inputs.is_empty()
            && !matches!(function.syntax, Syntax::Pattern(_))
            && !matches!(function.output, Ty::Of(Head::Ref { .. }, _))
            && owner.ends_with(&format!("::{}", function.name));
        let constructs = |other: &Function| {
            other.is_counted
                && !other.has_receiver
                && !other.inputs.is_empty()
                && other.output.any(&|part| part.path() == owner)
        };
        return sets_fields
            && (api.functions.iter().any(constructs)
                || function.inputs.iter().any(|input| input.any(&Ty::is_number)));
    }
    let has_word = |words: &[&str]| function.name.split('_').any(|word| words.contains(&word));
    let is_raw = has_word(&["raw"])
        || owner.contains("::Raw")
        || (has_word(&["retain", "unsafe", "unsorted", "assume"]) && !function.has_receiver);
    is_raw || mentions(&prose(&function.source.docs), &DISCLAIMERS)
}

/// Whether a note on panics in the function's documentation may be about this one.
fn is_documented(function: &Function, message: &str) -> bool {
    let docs = prose(&function.source.docs);
    let of_type =
        function.trait_path().starts_with("std::ops") && mentions(&prose(&function.outer_docs), &["panic"]);
    let denies = mentions(
        &docs,
        &["never panic", "not panic", "n't panic", "without panic", "instead of panic", "rather than panic"],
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
    /// Whether a panic is one that the crate has written out, or one that blames its caller.
    pub is_asserted: bool,
    /// Whether the same function has panicked at the same place with no call that changed its object.
    pub fails_unchanged: bool,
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
            function.inputs.is_empty() && mentions(&function.name, &["max", "min", "inf", "nan", "full"])
        };
        made.is_large || self.function_of(made).is_some_and(is_limit)
    }

    pub fn has_extremes(&self) -> bool {
        self.witness.calls.iter().any(|made| self.is_extreme(made))
    }

    /// Whether an earlier call had to change an object. The same call would then pass on an object that is new.
    fn needs_a_change(&self) -> bool {
        self.witness.is_shrunk && !self.fails_unchanged && self.has_a_change()
    }

    pub fn has_a_change(&self) -> bool {
        let is_used = |object: &usize| self.witness.calls.iter().any(|later| later.objects.contains(object));
        // A call that only gives a view has changed nothing.
        let changes = |made: &MadeCall| {
            self.calls[made.call].objects().any(|input| input.hold == Hold::Unique && input.ty.is_local())
                && !made.products.iter().any(|(_, object)| is_used(object))
        };
        self.set_up().iter().any(changes)
    }

    /// Whether a call brings together things that must fit each other, such as a handle and a collection, or a diff and its
    /// texts. Nothing says which of those a caller may combine, and most wrong findings come from that.
    fn mixes_objects(&self) -> bool {
        let calls = &self.witness.calls;
        let is_constant = |object: &usize| {
            let gives = |made: &&MadeCall| made.products.iter().any(|(_, product)| product == object);
            calls.iter().find(gives).is_some_and(|made| {
                self.calls[made.call].inputs.is_empty()
                    && self.function_of(made).is_some_and(|maker| !maker.is_counted)
            })
        };
        calls.iter().any(|made| {
            let (call, Some(function)) = (&self.calls[made.call], self.function_of(made)) else {
                return false;
            };
            let own = function.owner.as_ref().map(|owner| owner.peeled().path());
            let objects = made
                .objects
                .iter()
                .zip(call.objects())
                .filter(|(object, input)| input.ty.any(&Ty::is_local) && !is_constant(object));
            let types: Vec<&str> = objects.map(|(_, input)| input.ty.path()).collect();
            let is_foreign =
                |ty: &&str| own.is_some_and(|own| own != *ty) && function.trait_path().is_empty();
            types.iter().any(|ty| *ty != types[0]) || (types.iter().any(is_foreign) && call.inputs.len() > 1)
        })
    }

    pub fn verdict(&self) -> Verdict {
        let mut set_up = self.set_up().iter().filter(|made| self.calls[made.call].laws.is_empty());
        if set_up.any(|made| self.function_of(made).is_some_and(|function| is_trusting(self.api, function))) {
            return low("an object that it uses may not be valid");
        }
        let (made, call) = self.last();
        match (&self.witness.mishap, self.function_of(made)) {
            (Mishap::Law(law), _) => self.law(&call.laws[*law]),
            (_, None) => low("it is not in a function of the crate"),
            _ if self.mixes_objects() => low("its objects may not belong together"),
            (Mishap::Panic(message, _), Some(function)) => self.panic(function, message),
            (_, Some(function)) => self.death(function),
        }
    }

    fn law(&self, law: &Law) -> Verdict {
        let (passed, failed) = self.counts[self.last().0.call];
        let share = passed as f64 / (passed + failed) as f64;
        let is_lossy = law.strength == Strength::RoundTrip && self.is_lossy();
        let has_fraction = self.drawn().any(|(input, code)| {
            input.ty.any(&|ty| ty.is_number() && !ty.is_integer())
                && code
                    .split(|c: char| !c.is_ascii_digit() && !".e-".contains(c))
                    .any(|number| number.parse::<f64>().is_ok_and(|x| x.fract() != 0.0 || x.abs() > 1e15))
        });
        match law.strength {
            Strength::Contract => high("the standard library's traits demand it"),
            Strength::Arithmetic if self.has_extremes() => low("it needs a large number"),
            _ if is_lossy => low("its text may not be meant to hold everything"),
            _ if has_fraction => low("it may be rounding"),
            Strength::RoundTrip if share < MOST => {
                low("the law fails for many values, so the type may not be meant to keep it")
            }
            Strength::Naming if share < USUAL_SHARE || !(self.needs_a_change() || share > NEARLY_ALL) => {
                low("`len` may count something else")
            }
            _ => high("the type keeps it otherwise"),
        }
    }

    /// Whether the value is made of bytes that are no text, or its `Display` says that it leaves something out.
    fn is_lossy(&self) -> bool {
        let is_binary = |(input, code): (&Input, &String)| {
            let mut bytes =
                code.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u8>().ok());
            input.ty.to_string() == "Vec<u8>" && bytes.any(|byte| !byte.is_ascii())
        };
        let ty = self.last().1.inputs[0].ty.path();
        let is_display = |function: &&Function| {
            function.trait_path() == "std::fmt::Display"
                && function.owner.as_ref().is_some_and(|owner| owner.path() == ty)
        };
        let admits = |function: &Function| {
            mentions(
                &prose(&[&*function.source.docs, &function.outer_docs].concat()),
                &["lossy", "lossily", "human", "approximat", "rounded", "redact"],
            )
        };
        self.drawn().any(is_binary) || self.api.functions.iter().filter(is_display).any(admits)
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
        let is_amount = |(input, code): (&Input, &String)| {
            input.ty.path().contains("Duration") || (input.ty.any(&Ty::is_number) && has_number_of(2, code))
        };
        // An object that can be multiplied is a number too, and may be a huge one.
        let is_number = |input: &Input| {
            self.api.rules.iter().any(|rule| {
                rule.head.name.path == "std::ops::Mul" && rule.head.ty.peeled().path() == input.ty.path()
            })
        };
        let is_crash = matches!(self.witness.mishap, Mishap::Crash(_));
        if mentions(&prose(&function.source.docs), &waits) || mentions(&function.name, &waits) {
            low("its name or its documentation says that it may")
        } else if !is_crash
            && (self.has_extremes() || self.drawn().any(is_amount) || self.last().1.objects().any(is_number))
        {
            low("a number may ask for that much work")
        } else if !is_crash && (self.drawn().next().is_none() || !self.witness.is_shrunk) {
            low("it may only be slow")
        } else if self.has_extremes() {
            low("it needs a large number")
        } else {
            high("it does not return, on a small input")
        }
    }

    /// Each drawn argument of the witness, with its code.
    fn drawn(&self) -> impl Iterator<Item = (&Input, &String)> {
        self.witness.calls.iter().flat_map(|made| self.calls[made.call].values().zip(&made.values))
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
    fn panic(&self, function: &Function, message: &str) -> Verdict {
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

/// Whether the code has this many digits in a row.
fn has_number_of(digits: usize, code: &str) -> bool {
    code.as_bytes().windows(digits).any(|run| run.iter().all(u8::is_ascii_digit))
}
