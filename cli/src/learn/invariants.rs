//! Infers a type's invariants, which are the `always` and `seen` sections of a model.

use morphcheck::__private::cli::{Bindings, RecordedCall, Section};
use rustc_hash::FxHashSet;

use super::evidence::MutatingCalls;
use super::infer::Properties;
use super::templates::{self, MIN_DISTINCT_VALUES, MIN_SAMPLES};
use super::variables::{Kind, Origin, Variable, formula, gather, numbers, overlap, pairs};

/// A callback that adds a property to a section if it holds, and returns whether it holds.
type AddInvariant<'a> = dyn FnMut(Section, Option<String>) -> bool + 'a;

/// A property that may be a coincidence only describes the states that were seen.
fn section(has_evidence: bool) -> Section {
    if has_evidence { Section::Always } else { Section::Seen }
}

/// Adds the properties that hold in every state. Returns the independent variables, from which the others follow.
pub(super) fn invariants(
    states: &[Bindings<'_>],
    samples: &[RecordedCall],
    properties: &mut Properties,
) -> Vec<Variable> {
    let add = &mut |section: Section, text: Option<String>| {
        properties.add(&section, text.filter(|_| states.len() >= MIN_SAMPLES), states)
    };
    let mut independent = distinct_variables(states, add);
    drop_computed(&mut independent, &samples[0].literals, add);
    let mutates = MutatingCalls::of(samples);
    let mut seen: Vec<Option<String>> = independent
        .iter()
        .filter(|variable| variable.origin <= Origin::Length)
        .map(templates::values)
        .collect();
    // Without evidence that the code enforces an ordering, it only goes into `seen`.
    for (text, is_enforced) in orders(&independent, &mutates) {
        if !add(Section::Always, is_enforced.then(|| text.clone())) {
            seen.push(Some(text));
        }
    }
    limits(&independent, samples, &mutates, add);
    seen.into_iter().for_each(|text| _ = properties.add(&Section::Seen, text, states));
    independent
}

/// The state variables, except each one that always equals an earlier variable.
fn distinct_variables(states: &[Bindings<'_>], add: &mut AddInvariant<'_>) -> Vec<Variable> {
    let mut independent: Vec<Variable> = Vec::new();
    for variable in gather("self", states) {
        // If a list is determined by another variable, then so is everything derived from the list.
        if variable.origin > Origin::Direct && !independent.iter().any(|list| variable.is_part_of(list)) {
            continue;
        }
        // In a list that happens to be sorted, the minimum and maximum equal the ends, which is not worth a property.
        let is_in_order = |list: &str| {
            let holds = |order| {
                formula(&format!("{list}.{order}()"))
                    .is_some_and(|order| states.iter().all(|state| order.holds(state) != Ok(false)))
            };
            holds("is_sorted") || holds("is_descending")
        };
        if variable.extreme_of().is_some_and(is_in_order) {
            independent.push(variable);
            continue;
        }
        let same = independent.iter().find(|earlier| {
            earlier.is_always_present() == variable.is_always_present()
                && earlier.extreme_of().is_none()
                && templates::equal(earlier, &variable).is_some()
        });
        // An equality such as `first() == min()` is better expressed by `is_sorted`.
        let is_determined = same.is_some_and(|same| {
            (same.origin > Origin::Direct && variable.origin == Origin::Element)
                || add(Section::Always, templates::equal(same, &variable))
        });
        if !is_determined {
            independent.push(variable);
        }
    }
    independent
}

/// Whether each number in a property is 1 or a literal of the type. Any other may come from the tests, as a capacity does.
fn has_own_constants(text: &str, literals: &[u128]) -> bool {
    let mut numbers = text.split([' ', '-']).filter_map(|word| word.parse::<u128>().ok());
    numbers.all(|number| number == 1 || literals.contains(&number))
}

/// Drops each variable that an equation determines from the other variables.
fn drop_computed(independent: &mut Vec<Variable>, literals: &[u128], add: &mut AddInvariant<'_>) {
    for at in (0..independent.len()).rev() {
        let variable = &independent[at];
        let others = numbers(
            independent.iter().filter(|other| {
                other.text != variable.text && other.is_always_present() == variable.is_always_present()
            }),
            Origin::Sum,
        );
        let is_determined = match (variable.kind, variable.origin) {
            (Kind::Number, Origin::Direct) => {
                let mut lines = others
                    .iter()
                    .filter_map(|other| templates::linear(variable, other, MIN_DISTINCT_VALUES + 2));
                lines.any(|text| add(section(has_own_constants(&text, literals)), Some(text)))
                    || pairs(&others).any(|(a, b)| {
                        add(
                            Section::Always,
                            templates::sum(variable, a, b).or_else(|| templates::sum(variable, b, a)),
                        )
                    })
            }
            (Kind::Flag, _) => {
                // Anything may seem to decide a flag that was set in one state only. But there is often just one empty
                // state, and a getter that singles it out is most likely meant to.
                let count =
                    |value| variable.texts.iter().filter(|text| text.as_deref() == Some(value)).count();
                let is_varied = count("true").min(count("false")) >= MIN_DISTINCT_VALUES;
                let is_getter = variable.text.ends_with(')');
                others.iter().any(|other| {
                    add(section(is_varied || is_getter), templates::flag_of(variable, other, None))
                }) || pairs(&others)
                    .any(|(a, b)| add(section(is_varied), templates::flag_of(variable, a, Some(b))))
            }
            _ => false,
        };
        if is_determined {
            independent.remove(at);
        }
    }
}

/// Proposes orderings within a list and between two numbers, each with whether there is evidence that the code enforces
/// it.
fn orders(independent: &[Variable], mutates: &MutatingCalls<'_>) -> Vec<(String, bool)> {
    let mut orders = Vec::new();
    let mut claim = |text, is_enforced| orders.push((text, is_enforced));
    for list in independent
        .iter()
        .filter(|variable| variable.kind == Kind::List && !variable.text.ends_with("values()"))
    {
        if list.texts.iter().flatten().filter(|text| text.contains(',')).collect::<FxHashSet<_>>().len()
            >= MIN_DISTINCT_VALUES
        {
            for order in ["is_sorted", "is_descending"] {
                claim(format!("{}.{order}()", list.text), mutates.insert_in_middle(list));
            }
            claim(format!("{}.is_distinct()", list.text), mutates.receive_duplicate(list));
        }
    }
    let plain = numbers(independent, Origin::Length);
    for (a, b) in pairs(&plain).filter(|(a, b)| {
        overlap(a, b)
            && a.distinct_count() + b.distinct_count() > 2
            && a.is_always_present()
            && b.is_always_present()
    }) {
        match templates::order(a, b) {
            Some("<=") => claim(format!("{} <= {}", a.text, b.text), mutates.enforce_order(&a.text, &b.text)),
            Some(">=") => claim(format!("{} <= {}", b.text, a.text), mutates.enforce_order(&b.text, &a.text)),
            Some(order) => claim(format!("{} {order} {}", a.text, b.text), false),
            None => {}
        }
    }
    orders
}

/// Adds the bounds on numbers that the code evidently enforces.
fn limits(
    independent: &[Variable],
    samples: &[RecordedCall],
    mutates: &MutatingCalls<'_>,
    add: &mut AddInvariant<'_>,
) {
    let signed: FxHashSet<String> =
        samples.iter().flat_map(|sample| &sample.signed).map(|name| format!("self.{name}")).collect();
    for variable in numbers(independent, Origin::Length)
        .iter()
        .filter(|variable| variable.distinct_count() >= MIN_DISTINCT_VALUES)
    {
        let (text, [low, high]) = (&variable.text, variable.range().unwrap_or_default());
        let is_floor = low == 0.0
            && signed.contains(text)
            && (mutates.have_no_negative_argument() || mutates.enforce_order("0", text));
        // The tests may stop at any value, so a maximum only counts as a limit if it is also a literal in the code.
        let is_ceiling = samples[0].literals.iter().any(|&literal| literal as f64 == high)
            && mutates.enforce_order(text, &high.to_string());
        add(Section::Always, is_floor.then(|| format!("{text} >= 0")));
        add(Section::Always, is_ceiling.then(|| format!("{text} <= {high}")));
    }
}
