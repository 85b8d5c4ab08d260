//! Looks for evidence that the code enforces a property, as opposed to the tests never trying to break it.

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Bindings, Formula, RecordedCall};

use super::variables::{Variable, formula};

/// The recorded calls that may mutate their receiver.
pub(super) struct MutatingCalls<'a>(Vec<&'a RecordedCall>);

fn number(formula: &Formula, bindings: &Bindings<'_>) -> Option<f64> {
    formula.value(bindings).ok()?.number()
}

fn arguments(sample: &RecordedCall) -> impl Iterator<Item = &Value> {
    sample.values[1].iter().flat_map(Value::members).map(|(_, argument)| argument)
}

impl<'a> MutatingCalls<'a> {
    pub(super) fn of(samples: &'a [RecordedCall]) -> Self {
        Self(samples.iter().filter(|sample| sample.mutates).collect())
    }

    /// Whether a method that elsewhere narrows the gap between `low` and `high` left both unchanged when they were
    /// equal; or one that elsewhere lowers only `high` took `low` down with it, just far enough.
    pub(super) fn enforce_order(&self, low: &str, high: &str) -> bool {
        let Some((low, high)) = formula(low).zip(formula(high)) else { return false };
        let ends = |sample: &RecordedCall| {
            [sample.entry(), sample.exit()]
                .map(|bindings| number(&low, &bindings).zip(number(&high, &bindings)))
        };
        let calls: Vec<_> = self
            .0
            .iter()
            .filter_map(|sample| {
                if let [Some(old), Some(new)] = ends(sample) {
                    Some((&sample.method, old, new))
                } else {
                    None
                }
            })
            .collect();
        let closing: Vec<_> =
            calls.iter().filter(|(_, old, new)| new.1 - new.0 < old.1 - old.0).map(|call| call.0).collect();
        let lowering: Vec<_> =
            calls.iter().filter(|(_, old, new)| new.1 < old.1 && new.0 == old.0).map(|call| call.0).collect();
        calls.iter().any(|(method, old, new)| {
            (old.0 == old.1 && old == new && closing.contains(method))
                || (new.1 < old.0 && new.0 == new.1 && lowering.contains(method))
        })
    }

    pub(super) fn have_no_negative_argument(&self) -> bool {
        self.0
            .iter()
            .flat_map(|sample| arguments(sample))
            .all(|argument| argument.number().is_none_or(|number| number >= 0.0))
    }

    /// Whether `predicate` accepts some call, given the value of `list` before and after the call.
    fn any(&self, list: &Variable, predicate: impl Fn(&RecordedCall, &[Value], &[Value]) -> bool) -> bool {
        let Some(list) = formula(&list.text) else { return false };
        self.0.iter().any(|sample| {
            match [sample.entry(), sample.exit()].map(|bindings| list.value(&bindings)) {
                [Ok(old), Ok(new)] => {
                    old.items().zip(new.items()).is_some_and(|(old, new)| predicate(sample, old, new))
                }
                _ => false,
            }
        })
    }

    /// Whether an element was ever inserted in the middle. A list that only grows at its ends may be sorted by
    /// accident.
    pub(super) fn insert_in_middle(&self, list: &Variable) -> bool {
        self.any(list, |_, old, new| new.len() > old.len() && !new.starts_with(old) && !new.ends_with(old))
    }

    /// Whether a method that elsewhere grows `list` was called with an element that was already in the list.
    pub(super) fn receive_duplicate(&self, list: &Variable) -> bool {
        self.any(list, |offered, old, _| {
            arguments(offered).next().is_some_and(|argument| old.contains(argument))
                && self.any(list, |other, old, new| other.method == offered.method && new.len() > old.len())
        })
    }
}
