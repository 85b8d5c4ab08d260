//! The properties of every object: `always` and `seen`.

use morphcheck::__private::cli::{Sample, Scene, Section};
use rustc_hash::FxHashSet;

use super::evidence::Changes;
use super::infer::Found;
use super::templates::{self, ENOUGH, VARIED};
use super::variables::{Kind, Origin, Variable, formula, gather, numbers, overlap, pairs};

/// What holds of every object. Returns the variables that the others follow from.
pub(super) fn invariants(states: &[Scene<'_>], samples: &[Sample], found: &mut Found) -> Vec<Variable> {
    let mut free: Vec<Variable> = Vec::new();
    let mut always =
        |text: Option<String>| found.add(&Section::Always, text.filter(|_| states.len() >= ENOUGH), states);
    for variable in gather("self", states) {
        // What follows from a list that is bound is bound too.
        if variable.origin > Origin::Own && !free.iter().any(|list| variable.is_part_of(list)) {
            continue;
        }
        // In a list that happens to be in order, the least and the greatest are only the ends again.
        let is_in_order = |list: &str| {
            let holds = |order| {
                formula(&format!("{list}.{order}()"))
                    .is_some_and(|order| states.iter().all(|state| order.holds(state) != Ok(false)))
            };
            holds("is_sorted") || holds("is_descending")
        };
        if variable.extreme_of().is_some_and(is_in_order) {
            free.push(variable);
            continue;
        }
        let same = free.iter().find(|earlier| {
            earlier.is_total() == variable.is_total()
                && earlier.extreme_of().is_none()
                && templates::equal(earlier, &variable).is_some()
        });
        // That a list's first is its least is for `is_sorted` to say.
        let is_bound = same.is_some_and(|same| {
            (same.origin > Origin::Own && variable.origin == Origin::Element)
                || always(templates::equal(same, &variable))
        });
        if !is_bound {
            free.push(variable);
        }
    }
    for at in (0..free.len()).rev() {
        let variable = &free[at];
        let others = numbers(
            free.iter()
                .filter(|other| other.text != variable.text && other.is_total() == variable.is_total()),
            Origin::Sum,
        );
        let is_bound = match (variable.kind, variable.origin) {
            (Kind::Number, Origin::Own) => {
                others.iter().any(|other| always(templates::linear(variable, other, VARIED + 2)))
                    || pairs(&others).any(|(a, b)| {
                        always(templates::sum(variable, a, b).or_else(|| templates::sum(variable, b, a)))
                    })
            }
            (Kind::Flag, _) => {
                others.iter().any(|other| always(templates::flag_of(variable, other, None)))
                    || pairs(&others).any(|(a, b)| always(templates::flag_of(variable, a, Some(b))))
            }
            _ => false,
        };
        if is_bound {
            free.remove(at);
        }
    }
    let changes = Changes::of(samples);
    let mut seen: Vec<Option<String>> =
        free.iter().filter(|variable| variable.origin <= Origin::Length).map(templates::values).collect();
    // What the code is not seen to keep true is only what the tests have met.
    let mut claim = |text: String, is_kept: bool| {
        if !always(is_kept.then(|| text.clone())) {
            seen.push(Some(text));
        }
    };
    for list in
        free.iter().filter(|variable| variable.kind == Kind::List && !variable.text.ends_with("values()"))
    {
        if list.texts.iter().flatten().filter(|text| text.contains(',')).collect::<FxHashSet<_>>().len()
            >= VARIED
        {
            for order in ["is_sorted", "is_descending"] {
                claim(format!("{}.{order}()", list.text), changes.place(list));
            }
            claim(format!("{}.is_distinct()", list.text), changes.refuse_duplicates(list));
        }
    }
    let plain = numbers(&free, Origin::Length);
    for (a, b) in pairs(&plain)
        .filter(|(a, b)| overlap(a, b) && a.variety() + b.variety() > 2 && a.is_total() && b.is_total())
    {
        match templates::order(a, b) {
            Some("<=") => claim(format!("{} <= {}", a.text, b.text), changes.hold_back(&a.text, &b.text)),
            Some(">=") => claim(format!("{} <= {}", b.text, a.text), changes.hold_back(&b.text, &a.text)),
            Some(order) => claim(format!("{} {order} {}", a.text, b.text), false),
            None => {}
        }
    }
    let signed: FxHashSet<String> =
        samples.iter().flat_map(|sample| &sample.signed).map(|name| format!("self.{name}")).collect();
    for variable in plain.iter().filter(|variable| variable.variety() >= VARIED) {
        let (text, [low, high]) = (&variable.text, variable.range().unwrap_or_default());
        let is_floor = low == 0.0
            && signed.contains(text)
            && (changes.take_no_negative() || changes.hold_back("0", text));
        // A test may stop at any size, but only the code can name it too.
        let is_ceiling = samples[0].literals.iter().any(|&literal| literal as f64 == high)
            && changes.hold_back(text, &high.to_string());
        always(is_floor.then(|| format!("{text} >= 0")));
        always(is_ceiling.then(|| format!("{text} <= {high}")));
    }
    seen.into_iter().for_each(|text| _ = found.add(&Section::Seen, text, states));
    free
}
