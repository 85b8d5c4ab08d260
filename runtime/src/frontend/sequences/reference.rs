//! A reference implementation: each object has one beside it, which gets the same calls and must give the same results.

use std::any::Any;
use std::fmt::Debug;

use super::session::{MAX_OBJECTS, Session};
use super::{Access, Call, Object};
use crate::draw::comparable_text;
use crate::engine::{Phase, Stop, differ};
use crate::support::CollectVec;
use crate::value::{Printed, Tokens};

/// An iterator may be endless, so only its first items are compared.
const MAX_ITEMS: usize = 1000;
pub(super) const ITEMS: &str = ".take(1000).collect::<Vec<_>>()";

/// The type that a block names with `reference = ...`.
#[derive(Clone, Copy)]
pub struct Reference {
    /// The type, in angle brackets.
    pub path: &'static str,
    pub default: Option<fn() -> Object>,
    pub clone: Option<fn(&dyn Any) -> Object>,
}

/// What a method does with the reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compared {
    Yes,
    /// `reference = skip`
    Skipped,
    /// Its block names no reference.
    Unaware,
}

/// What a call returned, as it is compared.
#[derive(Default)]
pub struct Returned {
    /// `None` if it is not `Debug`.
    text: Option<String>,
    is_iterator: bool,
}

/// Reads a result: the items of an iterator, or else its `Debug` text.
pub struct ResultProbe<T>(pub T);

impl<T: Iterator<Item: Debug>> ResultProbe<&mut T> {
    pub fn result(self) -> Returned {
        let items: Vec<T::Item> = self.0.take(MAX_ITEMS).collect_vec();
        Returned { text: Some(comparable_text(&items)), is_iterator: true }
    }
}

/// An iterator that an `ensures` needs cannot be run.
impl<T: Iterator> ResultProbe<&T> {
    #[allow(clippy::unused_self, reason = "the fallbacks have the same signature")]
    pub fn result(self) -> Returned {
        Returned::default()
    }
}

pub trait DebugResult {
    fn result(self) -> Returned;
}

impl<T: Debug> DebugResult for ResultProbe<T> {
    fn result(self) -> Returned {
        Returned { text: Some(comparable_text(&self.0)), is_iterator: false }
    }
}

pub trait ResultFallback {
    fn result(&self) -> Returned {
        Returned::default()
    }
}

impl<T> ResultFallback for ResultProbe<T> {}

/// Compares two results of one type with `==`, as equal sets and maps may print in different orders.
pub struct EqualProbe<'a, T, U>(pub &'a T, pub &'a U);

impl<V: PartialEq> EqualProbe<'_, V, V> {
    pub fn are_equal(self) -> bool {
        self.0 == self.1
    }
}

pub trait EqualFallback: Sized {
    fn are_equal(self) -> bool {
        false
    }
}

impl<T, U> EqualFallback for EqualProbe<'_, T, U> {}

/// The references of one call.
#[derive(Default)]
pub(super) struct CallReferences {
    pub(super) ty: Option<Reference>,
    /// Those of the objects that it takes.
    pub(super) taken: [Object; MAX_OBJECTS],
    /// That of the object that it returned.
    pub(super) made: Object,
    /// Whether the call was made on the references too, and whether its results could then be compared.
    pub(super) has_followed: bool,
    pub(super) has_compared: Option<bool>,
}

/// The same call on the reference, in a printed test.
#[derive(Default)]
pub(super) struct ReferenceLine {
    pub(super) expression: String,
    /// Whether it gives an `Option` or a `Result` wherever the method does.
    pub(super) is_wrapped: bool,
    /// What follows the method's call and the reference's, to give what is compared.
    pub(super) suffixes: [&'static str; 2],
    /// The two results, if they differ.
    pub(super) difference: Option<[String; 2]>,
}

impl Call<'_> {
    /// The references of the first `count` objects, unless one of them has none. They are to be handed back.
    pub fn references(&mut self, count: usize, method: &'static str) -> Option<[Object; MAX_OBJECTS]> {
        self.references.ty.filter(|_| self.references.taken[..count].iter().all(Option::is_some))?;
        self.trial.phase = Phase::Reference(method);
        self.references.has_followed = true;
        Some(std::mem::take(&mut self.references.taken))
    }

    /// Whether the call returned an object.
    pub fn has_made(&self) -> bool {
        self.made.is_some()
    }

    pub fn hand_back(&mut self, references: [Object; MAX_OBJECTS]) {
        self.references.taken = references;
    }

    /// The variable of the reference of the `nth` object.
    pub fn reference_name(&self, nth: usize) -> String {
        variable(self.name(nth))
    }

    pub fn describe_reference(&mut self, expression: String, is_wrapped: bool) {
        if let Some(line) = &mut self.line {
            line.reference = Some(ReferenceLine { expression, is_wrapped, ..ReferenceLine::default() });
        }
    }

    /// Gives the returned object its reference. It is an error if only one of the two was made.
    pub fn adopt_reference<R: Any>(&mut self, reference: Option<R>, test: &'static str) -> Result<(), Stop> {
        let made = [self.made.is_some(), reference.is_some()];
        self.references.made = reference.filter(|_| made[0]).map(|reference| Box::new(reference) as _);
        if test.is_empty() {
            return Ok(());
        }
        self.judge_results(made.map(|is_made| Some(is_made.to_string())), [test; 2], false)
    }

    /// Gives the returned object a `Default` reference.
    pub fn default_reference(&mut self) {
        if let (Some(Reference { path, default: Some(default), .. }), Some(_)) =
            (self.references.ty, &self.made)
        {
            self.references.made = default();
            self.describe_reference(format!("{path}::default()"), false);
        }
    }

    pub(super) fn clone_reference(&mut self) {
        if let (Some(Reference { clone: Some(clone), .. }), Some(original)) =
            (self.references.ty, &self.references.taken[0])
        {
            self.references.made = clone(&**original);
            if self.describing {
                self.describe_reference(format!("{}.clone()", self.reference_name(0)), false);
            }
        }
    }

    /// It is an error if the method's result and the reference's differ.
    pub fn compare(&mut self, are_equal: bool, own: Returned, expected: Returned) -> Result<(), Stop> {
        let suffixes = [&own, &expected].map(|result| if result.is_iterator { ITEMS } else { "" });
        if own.is_iterator && self.output.wants_text {
            self.output.text.clone_from(&own.text);
        }
        self.output.value.take_if(|_| own.is_iterator);
        self.judge_results([own.text, expected.text], suffixes, are_equal)
    }

    fn judge_results(
        &mut self,
        texts: [Option<String>; 2],
        suffixes: [&'static str; 2],
        are_equal: bool,
    ) -> Result<(), Stop> {
        self.references.has_compared = Some(are_equal || texts.iter().all(Option::is_some));
        let [Some(own), Some(expected)] = texts else { return Ok(()) };
        let (trial, mut line) =
            (&mut *self.trial, self.line.as_mut().and_then(|line| line.reference.as_mut()));
        let differs = !are_equal
            && if trial.mode.exact { own != expected } else { differ(&own, &expected, trial.tolerance) };
        // The classifier measures the noise of the last floats that were compared.
        if differs || (trial.mode.outputs && Tokens::of_text(&own).floats().next().is_some()) {
            let printed = |text: &String| Printed { text: text.clone(), exact: None, single: false };
            trial.evidence().sides = Some([printed(&expected), printed(&own)]);
        }
        if let Some(line) = &mut line {
            (line.suffixes, line.difference) = (suffixes, differs.then_some([own, expected]));
        }
        if differs { Err(Stop::Mismatch) } else { Ok(()) }
    }
}

/// The variable of the reference of the object with this variable.
pub(super) fn variable(object: &str) -> String {
    format!("{object}_reference")
}

impl Session<'_> {
    /// Puts back the references of a call. An object that changed without its reference has none from then on.
    pub(super) fn keep_references(&mut self, method: usize, objects: &[usize]) {
        let mut call = std::mem::take(&mut self.call_references);
        for ((&object, access), reference) in
            objects.iter().zip(self.api.methods[method].objects).zip(&mut call.taken)
        {
            self.references[object] =
                reference.take().filter(|_| call.has_followed || *access == Access::Shared);
        }
        if self.references.len() < self.objects.len() {
            self.references.push(call.made);
        }
        self.comparisons.extend(call.has_compared.map(|could| (method, could)));
    }
}
