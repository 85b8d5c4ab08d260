//! Infers a method's postconditions, which are the `after` section of a model.

use morphcheck::__private::cli::{Bindings, RecordedCall, Section};

use super::infer::Properties;
use super::templates::{self, MIN_DISTINCT_VALUES, MIN_SAMPLES, are_equal};
use super::variables::{Kind, Origin, Variable, arguments, formula, gather, in_scenes, numbers};

/// Adds the properties that held after every call in `samples`, which all had the same outcome. `others` are the
/// method's calls with a different outcome.
pub(super) fn exit(
    section: &Section,
    samples: &[&RecordedCall],
    others: &[&RecordedCall],
    state: &[Variable],
    properties: &mut Properties,
) {
    let scenes: Vec<Bindings<'_>> = samples.iter().map(|sample| sample.exit()).collect();
    let (mutates, returns_object) = (samples[0].mutates, samples[0].returns_object);
    let (before, arguments) =
        (in_scenes(state, |text| format!("old({text})"), &scenes), arguments(samples[0], &scenes));
    // Skip string arguments: code often trims or normalises them, and tests rarely pass a string that would show it.
    let strings: Vec<Variable> = arguments
        .iter()
        .filter(|argument| argument.texts.iter().flatten().any(|text| text.starts_with('"')))
        .cloned()
        .collect();
    // A value computed from an argument that never varied would look like a constant.
    let is_varied =
        arguments.iter().all(|argument| argument.origin > Origin::Direct || argument.distinct_count() > 1);
    let is_enough = samples.len() >= MIN_SAMPLES && is_varied;
    let takes_nothing = arguments.is_empty();
    let is_clear = takes_nothing && matches!(section.method(), Some("clear" | "reset"));
    let arguments: Vec<Variable> = arguments
        .into_iter()
        .filter(|argument| !strings.iter().any(|string| argument.is_part_of(string)))
        .collect();
    let is_unchanged = mutates
        && samples.len() >= MIN_DISTINCT_VALUES
        && !others.is_empty()
        && properties.add(section, Some("self == old(self)".to_owned()), &scenes);
    let owner = if mutates { "self" } else { "out" };
    let after = if (mutates && !is_unchanged) || returns_object {
        in_scenes(state, |text| text.replacen("self", owner, 1), &scenes)
    } else {
        Vec::new()
    };
    let results = if returns_object { Vec::new() } else { gather("out", &scenes) };
    let amounts = numbers(arguments.iter().chain(&results), Origin::Sum);
    let olds = || before.iter().map(|(variable, _)| variable);
    // Once a property determines a variable's new value, properties of its parts would be redundant.
    let mut determined: Vec<&Variable> = Vec::new();
    for (variable, overall) in after.iter().filter(|(variable, _)| variable.origin <= Origin::Sum) {
        let old = before.iter().find(|(_, other)| other.text == overall.text).map(|(old, _)| old);
        let mut add = |text| properties.add(section, text, &scenes);
        let is_determined = match old {
            _ if determined.iter().any(|whole| variable.is_part_of(whole)) => continue,
            // A getter may summarise the state and so change only rarely. Only stored values are claimed to be
            // unchanged.
            Some(old) if are_equal(variable, old) => {
                let is_stored = variable.origin == Origin::Length || !variable.text.contains('(');
                // A method that empties its object shows nothing of a part that was always empty.
                let may_be_emptied = is_clear && variable.texts.iter().flatten().all(|value| is_blank(value));
                add((is_enough && is_stored && !may_be_emptied)
                    .then(|| format!("{} == {}", variable.text, old.text)))
            }
            _ if variable.distinct_count() == 1 => {
                // A call that only ever took 1 to 0 may subtract, unless its name says otherwise.
                let needed = if takes_nothing { 2 - usize::from(is_clear) } else { MIN_DISTINCT_VALUES };
                let is_reset =
                    old.map_or(takes_nothing || is_enough, |old| old.distinct_count() >= needed && is_varied);
                add(variable.texts[0]
                    .as_ref()
                    .filter(|value| is_blank(value))
                    .filter(|_| is_reset)
                    .map(|value| format!("{} == {value}", variable.text)))
            }
            _ => {
                let by_amount =
                    |old| amounts.iter().filter_map(move |amount| templates::sum(variable, old, amount));
                let changed = old.into_iter().flat_map(|old| {
                    templates::linear(variable, old, MIN_DISTINCT_VALUES + 2)
                        .filter(|_| is_varied && overall.is_always_present())
                        .into_iter()
                        .chain(by_amount(old))
                });
                let sources = arguments.iter().chain(olds()).filter(|source| source.origin <= Origin::Length);
                changed
                    .chain(sources.filter_map(|source| templates::equal(variable, source)))
                    .any(|text| add(Some(text)))
            }
        };
        determined.extend(is_determined.then_some(variable));
    }
    if !is_enough {
        return;
    }
    if mutates {
        membership(section, &scenes, &arguments, others, state, properties);
        for (variable, overall) in after.iter().filter(|(variable, _)| variable.kind == Kind::Number) {
            let Some((old, _)) = before.iter().find(|(_, other)| other.text == overall.text) else {
                continue;
            };
            for argument in numbers(&arguments, Origin::Direct) {
                properties.add(section, placement(variable, old, argument, &scenes), &scenes);
            }
        }
    }
    let sources: Vec<&Variable> = (olds().chain(after.iter().map(|(variable, _)| variable)))
        .filter(|source| takes_nothing || source.origin <= Origin::Length)
        .collect();
    let lists = || state.iter().filter(|list| takes_nothing && list.kind == Kind::List);
    // Explain each result: it equals a part of the state, or at least was an element of one of the state's lists.
    for result in results.iter().filter(|result| is_member(result)) {
        let equations = sources.iter().filter_map(|source| templates::equal(result, source));
        let memberships = lists().map(|list| contains(&format!("old({})", list.text), result));
        _ = equations.chain(memberships).any(|text| properties.add(section, Some(text), &scenes));
    }
}

fn is_blank(value: &str) -> bool {
    ["0", "0.0", "[]", "\"\"", "false", "true"].contains(&value)
}

/// Proposes where an argument ends up: at one end of a list, or within an extreme that the call stretches to cover it.
fn placement(new: &Variable, old: &Variable, argument: &Variable, scenes: &[Bindings<'_>]) -> Option<String> {
    let count = |text: String| {
        formula(&text)
            .map_or(0, |formula| scenes.iter().filter(|scene| formula.holds(scene) == Ok(true)).count())
    };
    match (new.text.strip_suffix(".first()").or(new.text.strip_suffix(".last()")), new.extreme_of()) {
        // An only element is at both ends.
        (Some(list), _) => {
            templates::equal(new, argument).filter(|_| count(format!("{list}.len() > 1")) >= MIN_SAMPLES)
        }
        (_, Some(list)) if count(contains(list, argument)) == scenes.len() => None,
        _ => templates::stretched(new, old, argument),
    }
}

fn is_member(variable: &Variable) -> bool {
    variable.origin == Origin::Direct
        && matches!(variable.kind, Kind::Number | Kind::Other)
        && variable.distinct_count() >= MIN_DISTINCT_VALUES
}

fn contains(list: &str, member: &Variable) -> String {
    format!("{list}.contains({})", member.text)
}

/// Adds properties which say that an argument ends up in a list, or that its presence there decides the outcome.
fn membership(
    section: &Section,
    scenes: &[Bindings<'_>],
    arguments: &[Variable],
    others: &[&RecordedCall],
    state: &[Variable],
    properties: &mut Properties,
) {
    for list in state.iter().filter(|list| list.kind == Kind::List) {
        for argument in arguments.iter().filter(|argument| is_member(argument)) {
            let (now, then) =
                (contains(&list.text, argument), contains(&format!("old({})", list.text), argument));
            let Some(was_there) = formula(&then) else { continue };
            let is_missing = |bindings: &Bindings<'_>| was_there.holds(bindings) == Ok(false);
            properties.add(
                section,
                (scenes.iter().filter(|bindings| is_missing(bindings)).count() >= MIN_SAMPLES).then_some(now),
                scenes,
            );
            // Presence only decides the outcome if the argument was absent in all calls with another outcome.
            let decides =
                others.len() >= MIN_DISTINCT_VALUES && others.iter().all(|other| is_missing(&other.exit()));
            properties.add(section, decides.then_some(then), scenes);
        }
    }
}
