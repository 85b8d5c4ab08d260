//! From the samples of one type to its properties.
//!
//! A property of entries only ever excuses a call, so those are learned eagerly. A property of exits accuses one, so
//! it needs evidence, and a bound that is merely the largest that the tests reached is never one.

use std::collections::BTreeMap;

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Formula, Gap, Sample, Scene, Section};
use rustc_hash::FxHashSet;

use super::templates::{self, ENOUGH, VARIED, are_equal};
use super::variables::{Kind, Origin, Variable, formula, gather};

/// The properties so far.
#[derive(Default)]
struct Found(Vec<(Section, Formula)>);

impl Found {
    /// Keeps the property if no sample contradicts it, by the very rules that will check it.
    fn add(&mut self, section: &Section, text: Option<String>, scenes: &[Scene<'_>]) -> bool {
        let Some(formula) = text.and_then(|text| formula(&text)) else { return false };
        let verdicts = || scenes.iter().map(|scene| formula.holds(scene));
        let holds = verdicts().all(|verdict| matches!(verdict, Ok(true) | Err(Gap::Absent)))
            && verdicts().any(|verdict| verdict.is_ok());
        let property = (section.clone(), formula);
        if holds && !self.0.contains(&property) {
            self.0.push(property);
        }
        holds
    }

    fn has(&self, section: &Section, text: &str) -> bool {
        self.0.iter().any(|(known, formula)| known == section && formula.to_string() == text)
    }
}

fn numbers<'a>(variables: impl IntoIterator<Item = &'a Variable>, widest: Origin) -> Vec<&'a Variable> {
    variables
        .into_iter()
        .filter(|variable| variable.kind == Kind::Number && variable.origin <= widest)
        .collect()
}

fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    (0..items.len()).flat_map(move |b| (0..b).map(move |a| (items[a], items[b])))
}

/// Whether the ranges alone do not settle which is the greater.
fn overlap(a: &Variable, b: &Variable) -> bool {
    a.range().zip(b.range()).is_some_and(|(a, b)| a[0] <= b[1] && b[0] <= a[1])
}

/// `samples` are distinct.
pub fn infer(samples: &[Sample]) -> Vec<(Section, Formula)> {
    let mut known = FxHashSet::default();
    let states = samples.iter().flat_map(|sample| {
        [&sample.values[0], &sample.values[2]].into_iter().chain(sample.makes.then_some(&sample.values[3]))
    });
    let states = states.flatten().filter(|state| known.insert(state.to_string()));
    let states: Vec<Scene<'_>> =
        states.map(|state| Scene { this: Some(state), ..Scene::default() }).collect();
    let mut found = Found::default();
    let state = invariants(&states, samples, &mut found);
    let mut methods = BTreeMap::<&str, Vec<&Sample>>::new();
    samples.iter().for_each(|sample| methods.entry(&sample.method).or_default().push(sample));
    for (method, samples) in methods {
        let has_arguments =
            samples[0].values[1].as_ref().is_some_and(|arguments| !arguments.members().is_empty());
        // An observer is a part of the state, and all is said of it there.
        if has_arguments || samples[0].changes || samples.iter().any(|sample| sample.makes) {
            entry(&Section::Before(method.to_owned()), &samples, &state, &mut found);
            let mut outcomes = BTreeMap::<Option<&str>, Vec<&Sample>>::new();
            for sample in samples {
                outcomes.entry(sample.values[3].as_ref().and_then(Value::outcome)).or_default().push(sample);
            }
            for (outcome, samples) in outcomes {
                exit(
                    &Section::After(method.to_owned(), outcome.map(str::to_owned)),
                    &samples,
                    &state,
                    &mut found,
                );
            }
        }
    }
    found.0
}

/// What holds of every object. Returns the variables that the others follow from.
fn invariants(states: &[Scene<'_>], samples: &[Sample], found: &mut Found) -> Vec<Variable> {
    let mut free: Vec<Variable> = Vec::new();
    let mut always =
        |text: Option<String>| found.add(&Section::Always, text.filter(|_| states.len() >= ENOUGH), states);
    for variable in gather("self", states) {
        let same = free.iter().find(|earlier| templates::equal(earlier, &variable).is_some());
        // That a list's first is its least is for `is_sorted` to say.
        let is_bound = same.is_some_and(|same| {
            (same.origin > Origin::Own && variable.origin == Origin::Element)
                || always(templates::equal(same, &variable))
        });
        // What follows from a list that is bound is bound too.
        if !is_bound && (variable.origin == Origin::Own || free.iter().any(|list| variable.is_part_of(list)))
        {
            free.push(variable);
        }
    }
    for at in (0..free.len()).rev() {
        let variable = &free[at];
        let others = numbers(free.iter().filter(|other| other.text != variable.text), Origin::Sum);
        let is_bound = match (variable.kind, variable.origin) {
            (Kind::Number, Origin::Own) => {
                others.iter().any(|other| always(templates::linear(variable, other)))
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
    for list in free.iter().filter(|variable| variable.kind == Kind::List) {
        if list.texts.iter().flatten().filter(|text| text.contains(',')).collect::<FxHashSet<_>>().len()
            >= ENOUGH
        {
            let mut is = |what: &str| always(Some(format!("{}.{what}()", list.text)));
            _ = (is("is_sorted") || is("is_descending"), is("is_distinct"));
        }
    }
    let plain = numbers(&free, Origin::Length);
    let (literals, signed) =
        (&samples[0].literals, samples.iter().flat_map(|sample| &sample.signed).collect::<FxHashSet<_>>());
    for variable in plain.iter().filter(|variable| variable.variety() >= VARIED) {
        let (text, [low, high]) = (&variable.text, variable.range().unwrap_or_default());
        always(
            (low == 0.0 && signed.iter().any(|name| *text == format!("self.{name}")))
                .then(|| format!("{text} >= 0")),
        );
        // A bound that the code itself names is no accident of the tests.
        always(literals.iter().any(|&literal| literal as f64 == high).then(|| format!("{text} <= {high}")));
    }
    let mut seen: Vec<Option<String>> =
        free.iter().filter(|variable| variable.origin <= Origin::Length).map(templates::values).collect();
    for (a, b) in pairs(&plain).filter(|(a, b)| overlap(a, b) && a.variety() + b.variety() > 2) {
        let Some(order) = templates::order(a, b) else { continue };
        // A limit is one that the tests have run into.
        let is_limit = order.len() == 2 && order != "==" && templates::meetings(a, b) >= 2;
        if !always(is_limit.then(|| format!("{} {order} {}", a.text, b.text))) {
            seen.push(Some(format!("{} {order} {}", a.text, b.text)));
        }
    }
    seen.into_iter().for_each(|text| _ = found.add(&Section::Seen, text, states));
    free
}

fn arguments(sample: &Sample, scenes: &[Scene<'_>]) -> Vec<Variable> {
    let names = sample.values[1].as_ref().map_or(Vec::new(), Value::members);
    names.iter().flat_map(|(name, _)| gather(name, scenes)).collect()
}

/// The variables of the state in these scenes, under another name, each beside itself over all states.
fn in_scenes<'a>(
    state: &'a [Variable],
    name: impl Fn(&str) -> String,
    scenes: &[Scene<'_>],
) -> Vec<(Variable, &'a Variable)> {
    state
        .iter()
        .filter_map(|overall| Some((Variable::of(name(&overall.text), overall.origin, scenes)?.0, overall)))
        .collect()
}

/// What the tests' calls of a method had in common.
fn entry(section: &Section, samples: &[&Sample], state: &[Variable], found: &mut Found) {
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
    for (variable, overall) in &before {
        let is_end = variable.text.ends_with("min()") || variable.text.ends_with("max()");
        if variable.kind == Kind::Number && (variable.origin <= Origin::Length || is_end) {
            texts.extend(
                numeric
                    .iter()
                    .filter(|argument| overlap(argument, overall))
                    .map(|argument| compared(argument, variable)),
            );
        }
        match (variable.kind, variable.range().zip(overall.range()), overall.range_texts()) {
            _ if variable.origin > Origin::Length => {}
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
        .collect();
    for ((a, all_a), (b, all_b)) in pairs(&plain) {
        let is_new = templates::order(a, b) != templates::order(all_a, all_b)
            && templates::order(all_a, all_b).is_some();
        texts.push(
            compared(a, b).filter(|_| is_new && overlap(all_a, all_b) && (is_changed(a) || is_changed(b))),
        );
    }
    texts.into_iter().for_each(|text| _ = found.add(section, text, &scenes));
}

/// What the calls with one outcome did.
fn exit(section: &Section, samples: &[&Sample], state: &[Variable], found: &mut Found) {
    let scenes: Vec<Scene<'_>> = samples.iter().map(|sample| sample.exit()).collect();
    let (changes, makes, is_enough) = (samples[0].changes, samples[0].makes, samples.len() >= ENOUGH);
    let is_unchanged =
        changes && is_enough && found.add(section, Some("self == old(self)".to_owned()), &scenes);
    let owner = if changes { "self" } else { "out" };
    let after = if (changes && !is_unchanged) || makes {
        in_scenes(state, |text| text.replacen("self", owner, 1), &scenes)
    } else {
        Vec::new()
    };
    let (before, arguments) =
        (in_scenes(state, |text| format!("old({text})"), &scenes), arguments(samples[0], &scenes));
    let sources: Vec<&Variable> =
        arguments.iter().chain(before.iter().map(|(variable, _)| variable)).collect();
    let amounts =
        numbers(arguments.iter().chain(gather("out", &scenes).iter().filter(|_| !makes)), Origin::Sum)
            .into_iter()
            .cloned()
            .collect::<Vec<_>>();
    let mut settled: Vec<&Variable> = Vec::new();
    for (variable, overall) in after.iter().filter(|(variable, _)| variable.origin <= Origin::Sum) {
        if settled.iter().any(|whole| variable.is_part_of(whole)) {
            continue;
        }
        let old = before.iter().find(|(_, other)| other.text == overall.text).map(|(old, _)| old);
        let mut add = |text| found.add(section, text, &scenes);
        let is_settled = match old {
            Some(old) if are_equal(variable, old) => {
                add(is_enough.then(|| format!("{} == {}", variable.text, old.text)))
            }
            _ if variable.variety() == 1 => {
                let is_reset = old.map_or(arguments.is_empty() || is_enough, |old| old.variety() >= VARIED);
                add(variable.texts[0]
                    .as_ref()
                    .filter(|_| is_reset)
                    .map(|value| format!("{} == {value}", variable.text)))
            }
            _ => {
                old.is_some_and(|old| {
                    add(templates::linear(variable, old))
                        || amounts.iter().any(|amount| add(templates::sum(variable, old, amount)))
                }) || sources
                    .iter()
                    .any(|source| source.origin <= Origin::Length && add(templates::equal(variable, source)))
            }
        };
        settled.extend(is_settled.then_some(variable));
    }
    let results = if makes { Vec::new() } else { gather("out", &scenes) };
    for result in results.iter().filter(|result| result.origin <= Origin::Length && result.kind != Kind::Flag)
    {
        let mut sources = sources.iter().copied().chain(after.iter().map(|(variable, _)| variable));
        _ = sources.any(|source| {
            found.add(section, templates::equal(result, source).filter(|_| samples.len() > VARIED), &scenes)
        });
    }
    if is_enough {
        membership(
            section,
            &scenes,
            arguments.iter().chain(&results),
            &before.iter().chain(&after).map(|(variable, _)| variable).collect::<Vec<_>>(),
            found,
        );
    }
}

fn membership<'a>(
    section: &Section,
    scenes: &[Scene<'_>],
    members: impl Iterator<Item = &'a Variable>,
    lists: &[&Variable],
    found: &mut Found,
) {
    let is_member = |member: &&Variable| {
        member.origin == Origin::Own && matches!(member.kind, Kind::Number | Kind::Other)
    };
    for member in members.filter(is_member).filter(|member| member.variety() >= VARIED) {
        for list in lists.iter().filter(|list| list.kind == Kind::List) {
            let text = format!("{}.contains({})", list.text, member.text);
            // That something is missing tells nothing, unless it was there before.
            let was_there = found.has(section, &format!("old({}).contains({})", list.text, member.text));
            _ = found.add(section, Some(text.clone()), scenes)
                || found.add(section, was_there.then(|| format!("!{text}")), scenes);
        }
    }
}
