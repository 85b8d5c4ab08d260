//! The variations that generated code cannot offer, as they depend on fields, literals and the types of arguments.

use super::moves::Kind;
use super::place::Place;
use super::shape::{Numeric, STRING, element, is_collection, is_sequence};
use super::variation::{Given, Variation};
use super::{Passed, Plan, Sighting};
use crate::draw::Constants;
use crate::input::Drawable;
use crate::support::sort_by_key;
use crate::value::{ListKind, Value};

/// How many of the source's literals of one kind serve as operands.
const LITERALS: usize = 6;
/// A factor is a number's base. A larger one, or a larger term for a size, could exhaust the memory.
const LARGEST_FACTOR: u128 = 16;
const LARGEST_SIZE: u128 = 8192;
/// The most places in a tuple target.
const TOGETHER: usize = 6;
const MOST_GROUPS: usize = 100;

const ARITHMETIC: [Kind; 3] = [Kind::Additive, Kind::Multiplicative, Kind::Invertive];

/// `places` are the arguments that can be set, and their fields.
pub(super) fn proposals(
    plan: &Plan,
    places: &[Place],
    samples: &[Sighting],
    constants: &Constants,
) -> Vec<Variation> {
    let mut all: Vec<Variation> = number_groups(places)
        .into_iter()
        .filter(|group| !is_typed(plan, group, samples))
        .take(MOST_GROUPS)
        .flat_map(|group| ARITHMETIC.map(|kind| Variation::new(kind, group.clone())))
        .chain(transposed(places))
        .collect();
    let single = || places.iter().filter(|place| place.is_single());
    for place in single().filter(|place| !place.is_whole() && is_sequence(place.type_name)) {
        let kinds = [Kind::Permutative, Kind::Reversed, Kind::Exclusive];
        all.extend(kinds.map(|kind| Variation::new(kind, vec![place.clone()])));
    }
    all.extend(single().flat_map(|place| given_operands(plan, place, constants)));
    all.extend(single().flat_map(|place| base_cases(plan, place)));
    all
}

/// Fields with numbers: each alone, with those of other arguments that may match it, and with all of its type.
fn number_groups(places: &[Place]) -> Vec<Vec<Place>> {
    let numeric: Vec<&Place> = places.iter().filter(|place| place.numbers().is_some()).collect();
    let such = |wanted: &dyn Fn(&Place) -> bool| -> Vec<Place> {
        numeric.iter().copied().filter(|place| wanted(place)).cloned().collect()
    };
    let mut groups: Vec<Vec<Place>> = numeric.iter().map(|&place| vec![place.clone()]).collect();
    let mut pairs = Vec::new();
    for (at, &a) in numeric.iter().enumerate() {
        let alike = |b: &Place| b.numbers() == a.numbers();
        let namesakes = such(&|b| {
            alike(b) && !b.is_whole() && b.suffix.rsplit('.').next() == a.suffix.rsplit('.').next()
        });
        // Where names do not say which fields match, any two may.
        if namesakes.len() < 2 {
            let partners = numeric[at..].iter().filter(|b| b.argument != a.argument && alike(b));
            pairs.extend(partners.map(|&b| vec![a.clone(), b.clone()]));
        }
        for group in [namesakes, such(&alike)] {
            if (2..=TOGETHER).contains(&group.len()) && !groups.contains(&group) {
                groups.push(group);
            }
        }
    }
    pairs.retain(|pair| !groups.contains(pair));
    [groups, pairs].concat()
}

/// Whether a typed step does the same, as the group has all the numbers of its arguments.
fn is_typed(plan: &Plan, group: &[Place], samples: &[Sighting]) -> bool {
    let mut wholes: Vec<Place> = group.iter().map(|place| plan.whole(place.argument)).collect();
    wholes.dedup();
    let count = |places: &[Place], sighting: &Sighting| {
        let (mut arguments, mut count) = (sighting.source.clone(), 0);
        for place in places {
            place.visit(&mut arguments, &mut |value| {
                count += value.paths(&|part| part.number().is_some()).len();
            });
        }
        count
    };
    plan.variations.iter().any(|typed| typed.kind == Kind::Additive && typed.places == wholes)
        && samples.iter().all(|sighting| count(group, sighting) == count(&wholes, sighting))
}

/// Exchanges the axes: every two fields of a struct that are alone in their type of number, all at once.
fn transposed(places: &[Place]) -> Option<Variation> {
    let fields = || places.iter().filter(|place| !place.is_whole() && Numeric::of(place.type_name).is_some());
    let kin = |place: &Place| (place.argument, place.path[..place.path.len() - 1].to_vec(), place.type_name);
    let mut pairs: Vec<Place> = fields()
        .filter(|place| fields().filter(|other| kin(other) == kin(place)).count() == 2)
        .cloned()
        .collect();
    sort_by_key(&mut pairs, &kin);
    (!pairs.is_empty()).then(|| Variation::new(Kind::Swap, pairs))
}

/// Steps whose operand is a literal of the source, another argument, or the target itself.
fn given_operands(plan: &Plan, place: &Place, constants: &Constants) -> Vec<Variation> {
    let mut operands: Vec<(Kind, Given)> = Vec::new();
    let others = |fits: &dyn Fn(&'static str) -> bool| -> Vec<Given> {
        let is_other = |&number: &usize| number != place.argument && plan.is_named(number);
        let is_fit = |&number: &usize| {
            plan.parameters[number].passed == Passed::Owned && fits(plan.parameters[number].type_name)
        };
        (0..plan.parameters.len()).filter(is_other).filter(is_fit).map(Given::Argument).collect()
    };
    if let Some(own) = Numeric::of(place.type_name) {
        let integers = |most: u128| -> Vec<Given> {
            let larger = constants.integers.iter().copied().filter(|&n| n > 2 && n <= most).take(LITERALS);
            [2].into_iter().chain(larger).filter_map(|n| own.literal(n)).map(Given::Literal).collect()
        };
        let terms = if own.is_float() {
            constants.floats.iter().take(LITERALS).map(|x| Given::Literal(x.encode())).collect()
        } else {
            integers(if own.0.ends_with("size") { LARGEST_SIZE } else { u128::MAX })
        };
        let widened = others(&|name| Numeric::of(name).is_some_and(|other| own.holds(other)));
        operands.extend(terms.into_iter().chain(widened).map(|term| (Kind::Additive, term)));
        operands.extend(integers(LARGEST_FACTOR).into_iter().map(|factor| (Kind::Multiplicative, factor)));
    }
    if is_sequence(place.type_name) {
        let item = element(place.type_name).unwrap_or("char");
        let chars =
            constants.texts.iter().filter_map(|text| text.parse::<char>().ok()).filter(|_| item == "char");
        let chars = chars.take(LITERALS).map(|c| Given::Literal(Value::Char(c)));
        operands.extend(others(&|name| name == item).into_iter().chain(chars).map(|x| (Kind::Inclusive, x)));
    }
    let is_copied = place.is_whole() && plan.parameters[place.argument].passed.is_plain();
    if is_copied && is_sequence(place.type_name) {
        operands.push((Kind::Compositional, Given::Argument(place.argument)));
    }
    let on = |kind| Variation::new(kind, vec![place.clone()]);
    let methods =
        ["to_ascii_uppercase", "trim"].into_iter().filter(|_| is_copied && place.type_name == STRING);
    let rewritten = methods.map(|method| on(Kind::Rewritten(method)));
    operands.into_iter().map(|(kind, given)| on(kind).with(given)).chain(rewritten).collect()
}

/// The target is 0, 1, empty, of one or two elements, or an earlier argument.
fn base_cases(plan: &Plan, place: &Place) -> Vec<Variation> {
    let on = |kind| Variation::new(kind, vec![place.clone()]);
    let numbers = Numeric::of(place.type_name).into_iter().flat_map(|own| [0, 1].map(|n| own.literal(n)));
    let empty = is_collection(place.type_name).then(|| Value::List(ListKind::Items, Vec::new()));
    let earlier = (0..place.argument).filter(|&number| {
        let other = &plan.parameters[number];
        place.is_whole()
            && plan.is_named(number)
            && other.passed.is_plain()
            && other.type_name == place.type_name
    });
    let values = numbers.flatten().chain(empty).map(Given::Literal).chain(earlier.map(Given::Argument));
    let step = plan
        .step(Kind::Inclusive, place.argument)
        .filter(|_| place.is_whole() && is_sequence(place.type_name));
    let few =
        [1, 2].into_iter().filter(|_| step.is_some()).map(|count| Variation { step, ..on(Kind::Few(count)) });
    values.map(|value| on(Kind::Assignment).with(value)).chain(few).collect()
}
