//! The properties of a method's exits: `after`.

use morphcheck::__private::cli::{Sample, Scene, Section};

use super::infer::Found;
use super::templates::{self, ENOUGH, VARIED, are_equal};
use super::variables::{Kind, Origin, Variable, arguments, formula, gather, in_scenes, numbers};

/// What the calls with one outcome did. `others` are the method's calls with another.
pub(super) fn exit(
    section: &Section,
    samples: &[&Sample],
    others: &[&Sample],
    state: &[Variable],
    found: &mut Found,
) {
    let scenes: Vec<Scene<'_>> = samples.iter().map(|sample| sample.exit()).collect();
    let (changes, makes) = (samples[0].changes, samples[0].makes);
    let (before, arguments) =
        (in_scenes(state, |text| format!("old({text})"), &scenes), arguments(samples[0], &scenes));
    // Code often trims or normalises a string, and tests seldom pass one that needs it.
    let strings: Vec<Variable> = arguments
        .iter()
        .filter(|argument| argument.texts.iter().flatten().any(|text| text.starts_with('"')))
        .cloned()
        .collect();
    // What follows from an argument that never varied would pass for a constant.
    let is_varied = arguments.iter().all(|argument| argument.origin > Origin::Own || argument.variety() > 1);
    let is_enough = samples.len() >= ENOUGH && is_varied;
    let takes_nothing = arguments.is_empty();
    let arguments: Vec<Variable> = arguments
        .into_iter()
        .filter(|argument| !strings.iter().any(|string| argument.is_part_of(string)))
        .collect();
    let is_unchanged = changes
        && samples.len() >= VARIED
        && !others.is_empty()
        && found.add(section, Some("self == old(self)".to_owned()), &scenes);
    let owner = if changes { "self" } else { "out" };
    let after = if (changes && !is_unchanged) || makes {
        in_scenes(state, |text| text.replacen("self", owner, 1), &scenes)
    } else {
        Vec::new()
    };
    let results = if makes { Vec::new() } else { gather("out", &scenes) };
    let amounts = numbers(arguments.iter().chain(&results), Origin::Sum);
    let olds = || before.iter().map(|(variable, _)| variable);
    // Once a property gives a variable's new value, nothing is left to say of its parts.
    let mut settled: Vec<&Variable> = Vec::new();
    for (variable, overall) in after.iter().filter(|(variable, _)| variable.origin <= Origin::Sum) {
        let old = before.iter().find(|(_, other)| other.text == overall.text).map(|(old, _)| old);
        let mut add = |text| found.add(section, text, &scenes);
        let is_settled = match old {
            _ if settled.iter().any(|whole| variable.is_part_of(whole)) => continue,
            // An observer may sum up the state, and so change only now and then.
            Some(old) if are_equal(variable, old) => {
                let is_stored = variable.origin == Origin::Length || !variable.text.contains('(');
                add((is_enough && is_stored).then(|| format!("{} == {}", variable.text, old.text)))
            }
            _ if variable.variety() == 1 => {
                let is_reset = old.map_or(takes_nothing || is_enough, |old| {
                    old.variety() >= if takes_nothing { 2 } else { VARIED } && is_varied
                });
                let is_blank =
                    |value: &&String| ["0", "0.0", "[]", "\"\"", "false", "true"].contains(&value.as_str());
                add(variable.texts[0]
                    .as_ref()
                    .filter(is_blank)
                    .filter(|_| is_reset)
                    .map(|value| format!("{} == {value}", variable.text)))
            }
            _ => {
                let by_amount =
                    |old| amounts.iter().filter_map(move |amount| templates::sum(variable, old, amount));
                let changed = old.into_iter().flat_map(|old| {
                    templates::linear(variable, old, VARIED + 2)
                        .filter(|_| is_varied && overall.is_total())
                        .into_iter()
                        .chain(by_amount(old))
                });
                let sources = arguments.iter().chain(olds()).filter(|source| source.origin <= Origin::Length);
                changed
                    .chain(sources.filter_map(|source| templates::equal(variable, source)))
                    .any(|text| add(Some(text)))
            }
        };
        settled.extend(is_settled.then_some(variable));
    }
    if !is_enough {
        return;
    }
    if changes {
        membership(section, &scenes, &arguments, others, state, found);
    }
    let sources: Vec<&Variable> = (olds().chain(after.iter().map(|(variable, _)| variable)))
        .filter(|source| takes_nothing || source.origin <= Origin::Length)
        .collect();
    let lists = || state.iter().filter(|list| takes_nothing && list.kind == Kind::List);
    // Where a result comes from: it equals a part of the state, or at least was in one of its lists.
    for result in results.iter().filter(|result| is_member(result)) {
        let equations = sources.iter().filter_map(|source| templates::equal(result, source));
        let memberships = lists().map(|list| contains(&format!("old({})", list.text), result));
        _ = equations.chain(memberships).any(|text| found.add(section, Some(text), &scenes));
    }
}

fn is_member(variable: &Variable) -> bool {
    variable.origin == Origin::Own
        && matches!(variable.kind, Kind::Number | Kind::Other)
        && variable.variety() >= VARIED
}

fn contains(list: &str, member: &Variable) -> String {
    format!("{list}.contains({})", member.text)
}

/// Whether an argument is put in a list, or being there decides the outcome.
fn membership(
    section: &Section,
    scenes: &[Scene<'_>],
    arguments: &[Variable],
    others: &[&Sample],
    state: &[Variable],
    found: &mut Found,
) {
    for list in state.iter().filter(|list| list.kind == Kind::List) {
        for argument in arguments.iter().filter(|argument| is_member(argument)) {
            let (now, then) =
                (contains(&list.text, argument), contains(&format!("old({})", list.text), argument));
            let Some(was_there) = formula(&then) else { continue };
            let is_missing = |scene: &Scene<'_>| was_there.holds(scene) == Ok(false);
            found.add(
                section,
                (scenes.iter().filter(|scene| is_missing(scene)).count() >= ENOUGH).then_some(now),
                scenes,
            );
            // It decides the outcome only if it goes the other way with the other.
            let decides = others.len() >= VARIED && others.iter().all(|other| is_missing(&other.exit()));
            found.add(section, decides.then_some(then), scenes);
        }
    }
}
