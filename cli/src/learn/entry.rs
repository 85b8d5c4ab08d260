//! Infers a method's preconditions, which are the `before` section of a model.

use morphcheck::__private::cli::{Bindings, RecordedCall, Section};

use super::infer::Properties;
use super::templates::{self, MIN_DISTINCT_VALUES};
use super::variables::{Kind, Origin, Variable, arguments, formula, in_scenes, numbers, overlap, pairs};

/// Whether an argument and a state variable seem to measure the same thing, so that comparing them is meaningful.
fn are_related(argument: &Variable, variable: &Variable, exits: &[Bindings<'_>]) -> bool {
    if let Some(list) = variable.extreme_of() {
        let contains = formula(&format!("{list}.contains({})", argument.text));
        return contains.is_some_and(|contains| {
            2 * exits.iter().filter(|exit| contains.holds(exit) == Ok(true)).count() > exits.len()
        });
    }
    let after = Variable::of(variable.text.clone(), variable.origin, exits).map(|(after, _)| after.numbers);
    let rows = || {
        (0..exits.len()).filter_map(|row| {
            Some((
                argument.numbers[row]?,
                variable.numbers[row]?,
                after.as_ref().and_then(|after| after[row]),
            ))
        })
    };
    let moves = rows().filter(|&(amount, old, new)| {
        amount.abs() > 1.0
            && new.is_some_and(|new| new != old && (new == amount || (new - old).abs() == amount.abs()))
    });
    // An index or a limit approaches the variable from below. An amount or a new value shows up in how the variable
    // changes.
    let is_below =
        rows().all(|(amount, old, _)| amount <= old) && rows().any(|(amount, old, _)| old - amount <= 1.0);
    is_below
        || moves.count() >= 2
        || (variable.distinct_count() < MIN_DISTINCT_VALUES && rows().all(|(_, old, new)| new == Some(old)))
}

/// Adds the properties that held before every recorded call of a method.
pub(super) fn entry(
    section: &Section,
    samples: &[&RecordedCall],
    state: &[Variable],
    properties: &mut Properties,
) {
    let scenes: Vec<Bindings<'_>> = samples.iter().map(|sample| sample.entry()).collect();
    let calls = Calls {
        arguments: arguments(samples[0], &scenes),
        before: in_scenes(state, str::to_owned, &scenes),
        exits: samples.iter().map(|sample| sample.exit()).collect(),
        returns_object: samples[0].returns_object,
    };
    let is_position =
        |argument: &Variable| argument.text.ends_with(".first()") || argument.text.ends_with(".last()");
    let informative =
        calls.arguments.iter().filter(|argument| argument.origin != Origin::Sum && !is_position(argument));
    let texts = (informative.flat_map(|argument| calls.of_argument(argument)))
        .chain(calls.equations_and_orders())
        .chain(calls.before.iter().flat_map(|(variable, overall)| calls.of_state(variable, overall)))
        .chain(calls.orders_in_state());
    texts.for_each(|text| _ = properties.add(section, text, &scenes));
}

/// The recorded calls of one method. The methods of this type only propose properties, and the caller verifies them.
struct Calls<'a> {
    arguments: Vec<Variable>,
    /// Each state variable with its values before these calls, paired with its values over all states.
    before: Vec<(Variable, &'a Variable)>,
    exits: Vec<Bindings<'a>>,
    returns_object: bool,
}

fn compared(a: &Variable, b: &Variable) -> Option<String> {
    templates::order(a, b).map(|order| format!("{} {order} {}", a.text, b.text))
}

impl Calls<'_> {
    fn may_change(&self, variable: &Variable) -> bool {
        self.returns_object
            || Variable::of(variable.text.clone(), variable.origin, &self.exits)
                .is_none_or(|(after, _)| after.texts != variable.texts)
    }

    fn of_argument(&self, argument: &Variable) -> Vec<Option<String>> {
        let text = &argument.text;
        let has_both_signs = argument.range().is_some_and(|[low, high]| low < 0.0 && high > 0.0);
        let mut texts = vec![templates::values(argument), has_both_signs.then(|| format!("{text} != 0"))];
        if argument.origin == Origin::Direct && argument.kind != Kind::List {
            for (list, _) in self.before.iter().filter(|(list, _)| list.kind == Kind::List) {
                // The elements of a map are pairs. Its keys and values are lists of their own.
                let has_elements =
                    list.texts.iter().flatten().any(|text| !text.starts_with("[(") && text != "[]");
                if has_elements && self.may_change(list) {
                    texts.extend(["", "!"].map(|not| Some(format!("{not}{}.contains({text})", list.text))));
                }
            }
        }
        texts.push((argument.kind == Kind::Other).then(|| format!("{text}.is_ascii()")));
        if argument.kind == Kind::List {
            texts.extend(["is_sorted", "is_distinct"].map(|what| Some(format!("{text}.{what}()"))));
        }
        texts
    }

    /// Proposes orderings between arguments, and equations between an argument and a state variable.
    fn equations_and_orders(&self) -> Vec<Option<String>> {
        let numeric = numbers(&self.arguments, Origin::Length);
        let orders = pairs(&numeric).filter(|(a, b)| overlap(a, b)).map(|(a, b)| compared(a, b));
        let mut states = numbers(self.before.iter().map(|(variable, _)| variable), Origin::Length);
        states.sort_by_key(|variable| !variable.is_always_present());
        // A test that passes its loop counter ties the argument to the state, which implies many equations. Keep only
        // the first.
        let equation = |argument: &&Variable| {
            states.iter().find_map(|variable| templates::linear(argument, variable, MIN_DISTINCT_VALUES))
        };
        orders.chain(numeric.iter().map(equation)).collect()
    }

    /// Proposes how a state variable compares with the arguments, and which of its values the method was never called
    /// with.
    fn of_state(&self, variable: &Variable, overall: &Variable) -> Vec<Option<String>> {
        let mut texts = Vec::new();
        if variable.kind == Kind::Number
            && (variable.origin <= Origin::Length || variable.extreme_of().is_some())
        {
            let related = (numbers(&self.arguments, Origin::Length).into_iter()).filter(|argument| {
                overlap(argument, overall) && are_related(argument, variable, &self.exits)
            });
            texts.extend(related.map(|argument| compared(argument, variable)));
        }
        match (variable.kind, variable.range().zip(overall.range()), overall.range_texts()) {
            _ if variable.origin > Origin::Length || !overall.is_always_present() => {}
            // Code often treats extreme values specially, so it matters if the method was never called with one.
            (Kind::Number, Some((own, all)), Some([low, high])) if self.may_change(variable) => {
                texts.push((own[0] > all[0]).then(|| format!("{} > {low}", variable.text)));
                texts.push((own[1] < all[1]).then(|| format!("{} < {high}", variable.text)));
            }
            (Kind::Flag | Kind::Other, ..) if variable.distinct_count() < overall.distinct_count() => {
                texts.push(templates::values(variable));
            }
            _ => {}
        }
        texts
    }

    /// Proposes the orderings between state variables that are stricter before these calls than over all states.
    fn orders_in_state(&self) -> Vec<Option<String>> {
        let plain: Vec<_> = (self.before.iter())
            .filter(|(variable, _)| variable.kind == Kind::Number && variable.origin <= Origin::Length)
            .filter(|(_, overall)| overall.is_always_present())
            .collect();
        let mut texts = Vec::new();
        for ((a, all_a), (b, all_b)) in pairs(&plain) {
            let overall = templates::order(all_a, all_b);
            let is_stricter = overall.is_some() && templates::order(a, b) != overall;
            texts.push(compared(a, b).filter(|_| is_stricter && overlap(all_a, all_b)));
        }
        texts
    }
}
