//! Infers the properties of one type from its recorded calls.
//!
//! A precondition can only exempt a call from checking, so preconditions are learned eagerly. A postcondition can fail
//! a call, so it needs evidence. In particular, the largest value that the tests happened to reach is never a checked
//! bound.

use std::collections::{BTreeMap, BTreeSet};

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Bindings, EvalError, Formula, RecordedCall, Section};
use rustc_hash::FxHashSet;

use super::entry::entry;
use super::exit::exit;
use super::invariants::invariants;
use super::variables::formula;

/// The properties inferred so far.
#[derive(Default)]
pub(super) struct Properties(Vec<(Section, Formula)>);

impl Properties {
    /// Adds the property `text` if no scene contradicts it, using the evaluator that will later check it. Returns
    /// whether it holds.
    pub(super) fn add(&mut self, section: &Section, text: Option<String>, scenes: &[Bindings<'_>]) -> bool {
        let Some(formula) = text.and_then(|text| formula(&text)) else { return false };
        let verdicts = || scenes.iter().map(|bindings| formula.holds(bindings));
        let holds = verdicts().all(|verdict| matches!(verdict, Ok(true) | Err(EvalError::Absent)))
            && verdicts().any(|verdict| verdict.is_ok());
        let property = (section.clone(), formula);
        if holds && !self.0.contains(&property) {
            self.0.push(property);
        }
        holds
    }
}

/// Infers a type's properties. `samples` must not contain duplicates.
pub fn infer(samples: &[RecordedCall]) -> Vec<(Section, Formula)> {
    let mut known = FxHashSet::default();
    let states = samples.iter().flat_map(|sample| {
        [&sample.values[0], &sample.values[2]]
            .into_iter()
            .chain(sample.returns_object.then_some(&sample.values[3]))
    });
    let states = states.flatten().filter(|state| known.insert(state.to_string()));
    let states: Vec<Bindings<'_>> =
        states.map(|state| Bindings { this: Some(state), ..Bindings::default() }).collect();
    let mut properties = Properties::default();
    let state = invariants(&states, samples, &mut properties);
    let mut methods = BTreeMap::<&str, Vec<&RecordedCall>>::new();
    samples.iter().for_each(|sample| methods.entry(&sample.method).or_default().push(sample));
    for (method, samples) in methods {
        // Skip getters: they count as part of the state, so the invariants already describe them.
        if samples[0].mutates || samples.iter().any(|sample| sample.returns_object) {
            entry(&Section::Before(method.to_owned()), &samples, &state, &mut properties);
            let outcome =
                |sample: &RecordedCall| sample.values[3].as_ref().and_then(Value::outcome).map(str::to_owned);
            for wanted in samples.iter().map(|sample| outcome(sample)).collect::<BTreeSet<_>>() {
                let (own, others): (Vec<&RecordedCall>, Vec<&RecordedCall>) =
                    samples.iter().partition(|sample| outcome(sample) == wanted);
                exit(&Section::After(method.to_owned(), wanted), &own, &others, &state, &mut properties);
            }
        }
    }
    properties.0
}
