//! The properties of every object: `always` and `seen`.

use morphcheck::__private::cli::{Sample, Scene, Section};
use rustc_hash::FxHashSet;

use super::evidence::Changes;
use super::infer::Found;
use super::templates::{self, ENOUGH, VARIED};
use super::variables::{Kind, Origin, Variable, formula, gather, numbers, overlap, pairs};

/// Keeps a property as `always` if it holds, and says whether it does.
type Always<'a> = dyn FnMut(Option<String>) -> bool + 'a;

/// What holds of every object. Returns the variables that the others follow from.
pub(super) fn invariants(states: &[Scene<'_>], samples: &[Sample], found: &mut Found) -> Vec<Variable> {
    let always = &mut |text: Option<String>| {
        found.add(&Section::Always, text.filter(|_| states.len() >= ENOUGH), states)
    };
    let mut free = distinct_variables(states, always);
    drop_computed(&mut free, always);
    let changes = Changes::of(samples);
    let mut seen: Vec<Option<String>> =
        free.iter().filter(|variable| variable.origin <= Origin::Length).map(templates::values).collect();
    // What the code is not seen to keep true is only what the tests have met.
    for (text, is_kept) in orders(&free, &changes) {
        if !always(is_kept.then(|| text.clone())) {
            seen.push(Some(text));
        }
    }
    limits(&free, samples, &changes, always);
    seen.into_iter().for_each(|text| _ = found.add(&Section::Seen, text, states));
    free
}

/// The variables of the state, less each that always equals an earlier one.
fn distinct_variables(states: &[Scene<'_>], always: &mut Always<'_>) -> Vec<Variable> {
    let mut free: Vec<Variable> = Vec::new();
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
    free
}

/// Drops each variable that an equation gives from the others.
fn drop_computed(free: &mut Vec<Variable>, always: &mut Always<'_>) {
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
}

/// Orders within a list and between two numbers, each with whether the code is seen to keep it.
fn orders(free: &[Variable], changes: &Changes<'_>) -> Vec<(String, bool)> {
    let mut orders = Vec::new();
    let mut claim = |text, is_kept| orders.push((text, is_kept));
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
    let plain = numbers(free, Origin::Length);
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
    orders
}

/// The bounds on a number that the code is seen to keep.
fn limits(free: &[Variable], samples: &[Sample], changes: &Changes<'_>, always: &mut Always<'_>) {
    let signed: FxHashSet<String> =
        samples.iter().flat_map(|sample| &sample.signed).map(|name| format!("self.{name}")).collect();
    for variable in numbers(free, Origin::Length).iter().filter(|variable| variable.variety() >= VARIED) {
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
}
