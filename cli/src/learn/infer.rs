//! From the samples of one type to its properties.
//!
//! A property of entries only ever excuses a call, so those are learned eagerly. A property of exits accuses one, so
//! it needs evidence, and a bound that is merely the largest that the tests reached is never one.

use std::collections::{BTreeMap, BTreeSet};

use morphcheck::__private::Value;
use morphcheck::__private::cli::{Formula, Gap, Sample, Scene, Section};
use rustc_hash::FxHashSet;

use super::evidence::Changes;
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
        // An observer is a part of the state, and all is said of it there.
        if samples[0].changes || samples.iter().any(|sample| sample.makes) {
            entry(&Section::Before(method.to_owned()), &samples, &state, &mut found);
            let outcome =
                |sample: &Sample| sample.values[3].as_ref().and_then(Value::outcome).map(str::to_owned);
            for wanted in samples.iter().map(|sample| outcome(sample)).collect::<BTreeSet<_>>() {
                let (own, others): (Vec<&Sample>, Vec<&Sample>) =
                    samples.iter().partition(|sample| outcome(sample) == wanted);
                exit(&Section::After(method.to_owned(), wanted), &own, &others, &state, &mut found);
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

/// What the calls with one outcome did. `others` are the method's calls with another.
fn exit(section: &Section, samples: &[&Sample], others: &[&Sample], state: &[Variable], found: &mut Found) {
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
    let is_member = |member: &&Variable| {
        member.origin == Origin::Own
            && matches!(member.kind, Kind::Number | Kind::Other)
            && member.variety() >= VARIED
    };
    let lists: Vec<&Variable> = state.iter().filter(|list| list.kind == Kind::List).collect();
    let contains = |list: &str, member: &Variable| format!("{list}.contains({})", member.text);
    let is_never = |text: &str, samples: &[&Sample]| {
        samples.len() >= VARIED
            && formula(text).is_some_and(|formula| {
                samples.iter().all(|sample| formula.holds(&sample.exit()) == Ok(false))
            })
    };
    for (list, argument) in
        lists.iter().flat_map(|list| arguments.iter().filter(is_member).map(move |argument| (list, argument)))
    {
        let (now, then) =
            (contains(&list.text, argument), contains(&format!("old({})", list.text), argument));
        let is_put = changes
            && formula(&then).is_some_and(|then| {
                scenes.iter().filter(|scene| then.holds(scene) == Ok(false)).count() >= ENOUGH
            });
        found.add(section, is_put.then_some(now), &scenes);
        // Membership decides the outcome only if it goes the other way with the other.
        found.add(section, (changes && is_never(&then, others)).then_some(then), &scenes);
    }
    for result in results.iter().filter(is_member) {
        let sources = olds()
            .chain(after.iter().map(|(variable, _)| variable))
            .filter(|source| takes_nothing || source.origin <= Origin::Length);
        let memberships = lists
            .iter()
            .filter(|_| takes_nothing)
            .map(|list| contains(&format!("old({})", list.text), result));
        _ = sources
            .filter_map(|source| templates::equal(result, source))
            .chain(memberships)
            .any(|text| found.add(section, Some(text), &scenes));
    }
}
