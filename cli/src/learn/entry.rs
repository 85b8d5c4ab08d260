//! The properties of a method's entries: `before`.

use morphcheck::__private::cli::{Sample, Scene, Section};

use super::infer::Found;
use super::templates::{self, VARIED};
use super::variables::{Kind, Origin, Variable, arguments, formula, in_scenes, numbers, overlap, pairs};

/// Whether an argument and a variable seem to be of one kind, so that comparing them says something.
fn are_related(argument: &Variable, variable: &Variable, exits: &[Scene<'_>]) -> bool {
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
    // An index or a limit comes close to it from below; an amount or a new value shows in it.
    let is_below =
        rows().all(|(amount, old, _)| amount <= old) && rows().any(|(amount, old, _)| old - amount <= 1.0);
    is_below
        || moves.count() >= 2
        || (variable.variety() < VARIED && rows().all(|(_, old, new)| new == Some(old)))
}

/// What the tests' calls of a method had in common.
pub(super) fn entry(section: &Section, samples: &[&Sample], state: &[Variable], found: &mut Found) {
    let scenes: Vec<Scene<'_>> = samples.iter().map(|sample| sample.entry()).collect();
    let exits: Vec<Scene<'_>> = samples.iter().map(|sample| sample.exit()).collect();
    let (arguments, before) = (arguments(samples[0], &scenes), in_scenes(state, str::to_owned, &scenes));
    let is_changed = |variable: &Variable| {
        samples[0].makes
            || Variable::of(variable.text.clone(), variable.origin, &exits)
                .is_none_or(|(after, _)| after.texts != variable.texts)
    };
    let mut texts: Vec<Option<String>> = Vec::new();
    for argument in
        arguments.iter().filter(|argument| argument.origin != Origin::Sum && !argument.text.ends_with("st()"))
    {
        texts.push(templates::values(argument));
        texts.push(
            argument
                .range()
                .filter(|[low, high]| *low < 0.0 && *high > 0.0)
                .map(|_| format!("{} != 0", argument.text)),
        );
        let lists = before.iter().filter(|(list, _)| {
            list.kind == Kind::List && argument.origin == Origin::Own && argument.kind != Kind::List
        });
        let lists = lists.filter(|(list, _)| {
            list.texts.iter().flatten().any(|text| !text.starts_with("[(") && text != "[]")
                && is_changed(list)
        });
        texts.extend(lists.flat_map(|(list, _)| {
            ["", "!"].map(|not| Some(format!("{not}{}.contains({})", list.text, argument.text)))
        }));
        texts.push((argument.kind == Kind::Other).then(|| format!("{}.is_ascii()", argument.text)));
        if argument.kind == Kind::List {
            texts
                .extend(["is_sorted", "is_distinct"].map(|what| Some(format!("{}.{what}()", argument.text))));
        }
    }
    let compared = |a: &Variable, b: &Variable| {
        templates::order(a, b).map(|order| format!("{} {order} {}", a.text, b.text))
    };
    let numeric = numbers(&arguments, Origin::Length);
    texts.extend(pairs(&numeric).filter(|(a, b)| overlap(a, b)).map(|(a, b)| compared(a, b)));
    // A loop that passes its counter ties the argument to the state, and many an equation follows from that alone.
    for argument in &numeric {
        let states = numbers(before.iter().map(|(variable, _)| variable), Origin::Length);
        let (totals, others): (Vec<_>, Vec<_>) = states.into_iter().partition(|variable| variable.is_total());
        texts.push(
            totals.iter().chain(&others).find_map(|variable| templates::linear(argument, variable, VARIED)),
        );
    }
    for (variable, overall) in &before {
        let is_end = variable.extreme_of().is_some();
        if variable.kind == Kind::Number && (variable.origin <= Origin::Length || is_end) {
            texts.extend(
                numeric
                    .iter()
                    .filter(|argument| overlap(argument, overall) && are_related(argument, variable, &exits))
                    .map(|argument| compared(argument, variable)),
            );
        }
        match (variable.kind, variable.range().zip(overall.range()), overall.range_texts()) {
            _ if variable.origin > Origin::Length || !overall.is_total() => {}
            // Code is special at its edges, so it matters if the method never met one.
            (Kind::Number, Some((own, all)), Some([low, high])) if is_changed(variable) => {
                texts.extend([
                    (own[0] > all[0]).then(|| format!("{} > {low}", variable.text)),
                    (own[1] < all[1]).then(|| format!("{} < {high}", variable.text)),
                ]);
            }
            (Kind::Flag | Kind::Other, ..) if variable.variety() < overall.variety() => {
                texts.push(templates::values(variable));
            }
            _ => {}
        }
    }
    let plain: Vec<_> = before
        .iter()
        .filter(|(variable, _)| variable.kind == Kind::Number && variable.origin <= Origin::Length)
        .filter(|(_, overall)| overall.is_total())
        .collect();
    for ((a, all_a), (b, all_b)) in pairs(&plain) {
        let is_new = templates::order(a, b) != templates::order(all_a, all_b)
            && templates::order(all_a, all_b).is_some();
        texts.push(compared(a, b).filter(|_| is_new && overlap(all_a, all_b)));
    }
    texts.into_iter().for_each(|text| _ = found.add(section, text, &scenes));
}
