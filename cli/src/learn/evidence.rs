//! Whether the code keeps something true, or the tests only never tried to make it false.

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Formula, Sample, Scene};

use super::variables::{Variable, formula};

/// The calls that may change their object.
pub(super) struct Changes<'a>(Vec<&'a Sample>);

fn number(formula: &Formula, scene: &Scene<'_>) -> Option<f64> {
    formula.value(scene).ok()?.number()
}

fn arguments(sample: &Sample) -> impl Iterator<Item = &Value> {
    sample.values[1].iter().flat_map(Value::members).map(|(_, argument)| argument)
}

impl<'a> Changes<'a> {
    pub(super) fn of(samples: &'a [Sample]) -> Self {
        Self(samples.iter().filter(|sample| sample.changes).collect())
    }

    /// Whether a method that elsewhere raises `low`, or lowers `high`, was called with the two equal and held back.
    pub(super) fn hold_back(&self, low: &str, high: &str) -> bool {
        let Some((low, high)) = formula(low).zip(formula(high)) else { return false };
        let ends = |sample: &Sample| {
            [sample.entry(), sample.exit()].map(|scene| number(&low, &scene).zip(number(&high, &scene)))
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
        calls.iter().any(|(method, old, new)| old.0 == old.1 && old == new && closing.contains(method))
    }

    pub(super) fn take_no_negative(&self) -> bool {
        self.0
            .iter()
            .flat_map(|sample| arguments(sample))
            .all(|argument| argument.number().is_none_or(|number| number >= 0.0))
    }

    /// Whether `wanted` accepts some call, with the list before and after it.
    fn any(&self, list: &Variable, wanted: impl Fn(&Sample, &[Value], &[Value]) -> bool) -> bool {
        let Some(list) = formula(&list.text) else { return false };
        self.0.iter().any(|sample| match [sample.entry(), sample.exit()].map(|scene| list.value(&scene)) {
            [Ok(old), Ok(new)] => {
                old.items().zip(new.items()).is_some_and(|(old, new)| wanted(sample, old, new))
            }
            _ => false,
        })
    }

    /// Whether an element was ever put between two others. One that is only added at an end needs no sorting.
    pub(super) fn place(&self, list: &Variable) -> bool {
        self.any(list, |_, old, new| new.len() > old.len() && !new.starts_with(old) && !new.ends_with(old))
    }

    /// Whether a method that elsewhere lengthens the list was offered an element that it had already.
    pub(super) fn refuse_duplicates(&self, list: &Variable) -> bool {
        self.any(list, |offered, old, _| {
            arguments(offered).next().is_some_and(|argument| old.contains(argument))
                && self.any(list, |other, old, new| other.method == offered.method && new.len() > old.len())
        })
    }
}
