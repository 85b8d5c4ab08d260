//! Telling what a maintainer would fix from misuse. Most panics that random calls cause are misuse.

mod docs;
mod panics;

pub use docs::is_trusting;
use docs::{is_variant_of, mentions, prose};
use morphcheck::__private::cli::messages::{Hold, MadeCall, Mishap, Witness};

use super::Confidence;
use crate::auto::api::{Api, Function};
use crate::auto::plan::{Call, Input, Law, Strength};
use crate::auto::types::Ty;

/// A law that is only a custom counts if it held in such a share of its checks.
const MOST: f64 = 0.8;
const USUAL_SHARE: f64 = 0.5;
const NEARLY_ALL: f64 = 0.95;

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
        let set_up = self.set_up().iter().filter(|made| self.calls[made.call].laws.is_empty());
        if set_up.filter_map(|made| self.function_of(made)).any(is_unchecked) {
            return low("an object that it uses may not be valid");
        }
        match (&self.witness.mishap, self.function_of(made)) {
            (Mishap::Law(law), _) => self.law(&call.laws[*law]),
            (_, None) => low("it is not in a function of the crate"),
            _ if self.mixes_objects() => low("its objects may not belong together"),
            (Mishap::Panic(panic), Some(function)) => panics::verdict(self, function, panic),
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
        let is_rare = law.strength == Strength::Naming && share > NEARLY_ALL;
        let is_slip = share >= USUAL_SHARE && (self.needs_a_change() || is_rare);
        match law.strength {
            Strength::Contract => high("the standard library's traits demand it"),
            Strength::Arithmetic if self.has_extremes() => low("it needs a large number"),
            _ if is_lossy => low("its text may not be meant to hold everything"),
            _ if has_fraction => low("it may be rounding"),
            Strength::RoundTrip if share < MOST => {
                low("the law fails for many values, so the type may not be meant to keep it")
            }
            Strength::Naming | Strength::Counting if !is_slip => low("`len` may count something else"),
            _ => high("the type keeps it otherwise"),
        }
    }

    /// Whether the value holds what a text need not, or its `Display` says that it leaves something out.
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
        let is_special = |maker: &Function| {
            let is_odd_constant =
                maker.inputs.is_empty() && mentions(&maker.name, &["nan", "inf", "epsilon", "min_positive"]);
            // Options and builders give a value settings that its parser cannot know.
            let is_of_another_type =
                maker.owner.as_ref().is_some_and(|owner| owner.is_local() && owner.path() != ty);
            is_odd_constant
                || is_of_another_type
                || is_variant_of(maker, |ty| ["str", "String"].contains(&ty.path()))
        };
        self.drawn().any(is_binary)
            || self.set_up().iter().filter_map(|made| self.function_of(made)).any(is_special)
            || self.api.functions.iter().filter(is_display).any(admits)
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
            || function.scheme.goals.iter().any(|goal| ["Fn", "FnMut", "FnOnce"].contains(&&*goal.name.path));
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
            high("it does not return, on a small input")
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
