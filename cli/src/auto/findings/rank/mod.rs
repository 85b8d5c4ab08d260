//! Telling what a maintainer would fix from misuse. Most panics that random calls cause are misuse.

mod docs;
mod laws;
mod panics;

pub use docs::is_trusting;
use docs::{is_variant_of, mentions, prose};
use morphcheck::__private::cli::messages::{Hold, MadeCall, Mishap, Witness};

use super::Confidence;
use crate::auto::api::{Api, Function};
use crate::auto::plan::{Call, Input, Strength, calling};
use crate::auto::types::Ty;

pub struct Verdict {
    pub confidence: Confidence,
    pub reason: &'static str,
}

fn high(reason: &'static str) -> Verdict {
    Verdict { confidence: Confidence::High, reason }
}

fn low(reason: &'static str) -> Verdict {
    Verdict { confidence: Confidence::Low, reason }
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

    /// The functions of the crate that were called before the last call, and how.
    fn makers(&self) -> impl Iterator<Item = (&Function, &Call)> {
        let calls = self.set_up().iter().filter(|made| self.calls[made.call].laws.is_empty());
        calls.filter_map(|made| Some((self.function_of(made)?, &self.calls[made.call])))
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
        let (made, call) = self.last();
        // The standard traits' laws hold for every value of an enum, whether or not it makes sense.
        let is_contract =
            matches!(self.witness.mishap, Mishap::Law(law) if call.laws[law].strength == Strength::Contract);
        let is_unchecked = |function: &Function| {
            is_trusting(self.api, function) || (!is_contract && is_variant_of(function, Ty::is_number))
        };
        if self.makers().any(|(maker, _)| is_unchecked(maker)) {
            return low("an object that it uses may not be valid");
        }
        match (&self.witness.mishap, self.function_of(made)) {
            (Mishap::Law(law), _) => laws::verdict(self, &call.laws[*law]),
            (_, None) => low("it is not in a function of the crate"),
            _ if self.mixes_objects() => low("its objects may not belong together"),
            (Mishap::Panic(panic), Some(function)) => panics::verdict(self, function, panic),
            (_, Some(function)) => self.death(function),
        }
    }

    fn death(&self, function: &Function) -> Verdict {
        #[rustfmt::skip]
        let waits = ["block", "wait", "sleep", "forever", "infinite", "never return", "abort", "recv", "lock", "park", "join"];
        let is_amount = |(input, code): (&Input, &String)| {
            input.ty.path().contains("Duration") || (input.ty.any(&Ty::is_number) && has_number_of(2, code))
        };
        // An object that can be multiplied is a number too, and may be a huge one.
        let is_number = |input: &Input| {
            self.api.rules.iter().any(|rule| {
                rule.head.name.path == "std::ops::Mul" && rule.head.ty.peeled().path() == input.ty.path()
            })
        };
        let is_crash = matches!(self.witness.mishap, Mishap::Crash { .. });
        let takes_a_closure = function.inputs.iter().any(Ty::has_closure)
            || function.scheme.goals.iter().any(|goal| calling(goal).is_some());
        if mentions(&prose(&function.source.docs), &waits) || mentions(&function.name, &waits) {
            low("its name or its documentation says that it may")
        } else if self.has_extremes() {
            low("it needs a large number")
        } else if self.drawn().any(is_amount) || (!is_crash && self.last().1.objects().any(is_number)) {
            low("a number may ask for that much work or memory")
        } else if !is_crash && takes_a_closure {
            low("its closure may ask it to go on")
        } else if !is_crash && (self.drawn().next().is_none() || !self.witness.is_shrunk) {
            low("it may only be slow")
        } else {
            high("a small input is enough")
        }
    }

    /// The first function that made an object from a number which it could not do without: one of several digits.
    pub fn odd_maker(&self) -> Option<&str> {
        let is_odd = |made: &&MadeCall| {
            let mut drawn = self.calls[made.call].values().zip(&made.values);
            let digits = |code: &str| has_number_of(2, code.split('_').next().unwrap_or(code));
            !made.products.is_empty() && drawn.any(|(input, code)| input.ty.is_integer() && digits(code))
        };
        let made = self.set_up().iter().find(is_odd).filter(|_| self.witness.is_shrunk)?;
        Some(&self.function_of(made)?.name)
    }

    /// Each drawn argument of the witness, with its code.
    fn drawn(&self) -> impl Iterator<Item = (&Input, &String)> {
        self.witness.calls.iter().flat_map(|made| self.calls[made.call].values().zip(&made.values))
    }
}

/// Whether the code has this many digits in a row.
fn has_number_of(digits: usize, code: &str) -> bool {
    code.as_bytes().windows(digits).any(|run| run.iter().all(u8::is_ascii_digit))
}

/// Whether the function can refuse its arguments. An `io::Error` is for what a reader or writer does.
fn can_fail(function: &Function) -> bool {
    ["Option", "Result"].contains(&function.output.path())
        && !function.output.any(&|part| part.path() == "std::io::Error")
}

fn is_text(ty: &Ty) -> bool {
    ty.path() == "String" || (ty.path() == "Vec" && ty.parts()[0].path() == "u8")
}
