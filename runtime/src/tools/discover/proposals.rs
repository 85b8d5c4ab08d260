//! Choosing which transformations to try.

use super::types::{STRING, is_collection, sequence_element};
use super::{
    Execution, FixedOperand, FunctionInfo, NumberType, Parameter, Passed, StepKind, Transformation,
    ValuePlace,
};
use crate::draw::Constants;
use crate::engine::Spec;
use crate::input::Drawable;
use crate::support::{CollectVec, sort_by_key};
use crate::value::{ListKind, Value};

/// How many literals of one kind from the function's source code are tried as operands.
const MAX_LITERALS: usize = 6;
/// A fixed factor is meant to be the base of a number. A larger one, or adding more to a size, could exhaust the memory.
const MAX_FACTOR: u128 = 16;
const MAX_ADDED_SIZE: u128 = 8192;
/// The most places in a tuple target.
const MAX_GROUP_SIZE: usize = 6;
const MAX_GROUPS: usize = 100;

const ARITHMETIC: [StepKind; 3] = [StepKind::Additive, StepKind::Multiplicative, StepKind::Invertive];
const ON_ELEMENTS: [StepKind; 3] = [StepKind::Permutative, StepKind::Reversed, StepKind::Exclusive];

/// The arguments that a clause can name and set, and their fields.
#[inline]
pub(super) fn places(info: &FunctionInfo, samples: &[Execution]) -> Vec<ValuePlace> {
    let mut places = Vec::new();
    for &argument in info.settable.iter().filter(|&&argument| info.parameters[argument].is_named()) {
        let values: Vec<&Value> = samples.iter().map(|sample| &sample.source[argument]).collect_vec();
        places.push(info.whole(argument));
        places.extend(info.whole(argument).fields(&values, info.module));
    }
    places
}

/// The typed transformations, and then those that depend on fields, literals and other arguments.
#[inline]
pub(super) fn transformations(
    info: &FunctionInfo,
    spec: &Spec<'_>,
    places: &[ValuePlace],
    samples: &[Execution],
) -> Vec<Transformation> {
    let mut all = info.typed.iter().filter(|typed| can_be_written(info, spec, typed)).cloned().collect_vec();
    let groups = number_groups(places).into_iter().filter(|group| !has_typed_step(info, group, samples));
    for group in groups.take(MAX_GROUPS) {
        all.extend(ARITHMETIC.map(|kind| Transformation::new(kind, group.clone())));
    }
    all.extend(swap_of_axes(places));
    let single = || places.iter().filter(|place| place.is_single());
    for field in single().filter(|place| !place.is_whole() && sequence_element(place.type_name).is_some()) {
        all.extend(ON_ELEMENTS.map(|kind| on(field, kind, None)));
    }
    all.extend(single().flat_map(|place| with_fixed_operands(info, place, spec.constants)));
    all.extend(single().flat_map(|place| base_cases(info, place)));
    all
}

#[inline]
fn on(place: &ValuePlace, kind: StepKind, fixed: Option<FixedOperand>) -> Transformation {
    Transformation { fixed, ..Transformation::new(kind, vec![place.clone()]) }
}

/// Whether a typed transformation can be written as a clause that means what is tried here.
#[inline]
fn can_be_written(info: &FunctionInfo, spec: &Spec<'_>, typed: &Transformation) -> bool {
    let can_pass_output =
        typed.operand_type == info.output_type.get() && !spec.has_domains && !info.has_parameter("out");
    let is_changed = |argument| {
        typed.kind == StepKind::Swap || info.typed_step(typed.kind, &[info.whole(argument)]).is_some()
    };
    typed.places.iter().all(|place| info.parameters[place.argument].is_named() && is_changed(place.argument))
        && (typed.kind.is_arithmetic() || !info.has_range(typed))
        && (typed.kind != StepKind::OutputAsInput || can_pass_output)
}

/// The places with numbers: each alone, with those of other arguments that may match it, and with all of its type.
#[inline]
fn number_groups(places: &[ValuePlace]) -> Vec<Vec<ValuePlace>> {
    let numeric: Vec<ValuePlace> =
        places.iter().filter(|place| place.numbers().is_some()).cloned().collect_vec();
    let mut groups: Vec<Vec<ValuePlace>> = numeric.iter().map(|place| vec![place.clone()]).collect_vec();
    let mut pairs = Vec::new();
    for (at, a) in numeric.iter().enumerate() {
        let same_type: Vec<ValuePlace> =
            numeric.iter().filter(|b| b.numbers() == a.numbers()).cloned().collect_vec();
        let mut same_name = same_type.clone();
        same_name.retain(|b| {
            !a.is_whole() && !b.is_whole() && b.text.rsplit('.').next() == a.text.rsplit('.').next()
        });
        // Where names do not say which fields match, any two may.
        if same_name.len() < 2 {
            let partners =
                numeric[at..].iter().filter(|b| b.argument != a.argument && b.numbers() == a.numbers());
            pairs.extend(partners.map(|b| vec![a.clone(), b.clone()]));
        }
        for group in [same_name, same_type] {
            if (2..=MAX_GROUP_SIZE).contains(&group.len()) && !groups.contains(&group) {
                groups.push(group);
            }
        }
    }
    pairs.retain(|pair| !groups.contains(pair));
    [groups, pairs].concat()
}

/// Whether a typed step already changes this group, as the group has all the numbers of its arguments.
#[inline]
fn has_typed_step(info: &FunctionInfo, group: &[ValuePlace], samples: &[Execution]) -> bool {
    let mut wholes: Vec<ValuePlace> = group.iter().map(|place| info.whole(place.argument)).collect_vec();
    wholes.dedup();
    let numbers_in = |places: &[ValuePlace], sample: &Execution| {
        let (mut arguments, mut count) = (sample.source.clone(), 0);
        let mut add = |value: &mut Value| count += value.paths(&|part| part.number().is_some()).len();
        places.iter().for_each(|place| place.visit(&mut arguments, &mut add));
        count
    };
    info.typed_step(StepKind::Additive, &wholes).is_some()
        && samples.iter().all(|sample| numbers_in(group, sample) == numbers_in(&wholes, sample))
}

/// Exchanges, all at once, every two fields of a struct that are the only ones of their number type.
#[inline]
fn swap_of_axes(places: &[ValuePlace]) -> Option<Transformation> {
    let fields =
        || places.iter().filter(|place| !place.is_whole() && NumberType::of(place.type_name).is_some());
    let key =
        |field: &ValuePlace| (field.argument, field.path[..field.path.len() - 1].to_vec(), field.type_name);
    let is_paired = |field: &&ValuePlace| fields().filter(|other| key(other) == key(field)).count() == 2;
    let mut pairs: Vec<ValuePlace> = fields().filter(is_paired).cloned().collect_vec();
    sort_by_key(&mut pairs, &key);
    (!pairs.is_empty()).then(|| Transformation::new(StepKind::Swap, pairs))
}

/// The named arguments that `fits` accepts, other than the one that `place` is in.
#[inline]
fn other_arguments(info: &FunctionInfo, place: &ValuePlace, fits: &dyn Fn(&Parameter) -> bool) -> Vec<usize> {
    let is_usable =
        |at: usize| at != place.argument && info.parameters[at].is_named() && fits(&info.parameters[at]);
    (0..info.parameters.len()).filter(|&at| is_usable(at)).collect_vec()
}

/// The steps whose operand is a literal from the source code, another argument, or the target itself.
#[inline]
fn with_fixed_operands(
    info: &FunctionInfo,
    place: &ValuePlace,
    constants: &Constants,
) -> Vec<Transformation> {
    let mut all = Vec::new();
    let mut add = |kind, literals: Vec<Value>, arguments: Vec<usize>| {
        all.extend(literals.into_iter().map(|value| on(place, kind, Some(FixedOperand::Literal(value)))));
        all.extend(arguments.into_iter().map(|at| on(place, kind, Some(FixedOperand::Argument(at)))));
    };
    let owned = |fits: &dyn Fn(&'static str) -> bool| {
        other_arguments(info, place, &|other| other.passed == Passed::Owned && fits(other.type_name))
    };
    if let Some(ty) = NumberType::of(place.type_name) {
        let integers = |max: u128| -> Vec<Value> {
            let larger = constants.integers.iter().copied().filter(|&n| n > 2 && n <= max).take(MAX_LITERALS);
            [2].into_iter().chain(larger).filter_map(|n| ty.literal(n)).collect_vec()
        };
        let amounts = if ty.is_float() {
            constants.floats.iter().take(MAX_LITERALS).map(Drawable::encode).collect_vec()
        } else {
            integers(if ty.0.ends_with("size") { MAX_ADDED_SIZE } else { u128::MAX })
        };
        let narrower = owned(&|name| NumberType::of(name).is_some_and(|other| ty.contains(other)));
        add(StepKind::Additive, amounts, narrower);
        add(StepKind::Multiplicative, integers(MAX_FACTOR), Vec::new());
    }
    if let Some(element) = sequence_element(place.type_name) {
        add(StepKind::Inclusive, Vec::new(), owned(&|name| name == element));
        let chars = constants.texts.iter().filter_map(|text| text.parse().ok()).filter(|_| element == "char");
        add(StepKind::Inclusive, chars.take(MAX_LITERALS).map(Value::Char).collect_vec(), Vec::new());
        if place.is_whole() && info.parameters[place.argument].can_be_owned() {
            add(StepKind::Compositional, Vec::new(), vec![place.argument]);
            if place.type_name == STRING {
                let methods = ["to_ascii_uppercase", "trim"].map(StepKind::StrMethod);
                all.extend(methods.map(|kind| on(place, kind, None)));
            }
        }
    }
    all
}

/// Sets the target to 0, to 1, to nothing, to an earlier argument, or to one or two elements.
#[inline]
fn base_cases(info: &FunctionInfo, place: &ValuePlace) -> Vec<Transformation> {
    let numbers = NumberType::of(place.type_name).into_iter().flat_map(|ty| [0, 1].map(|n| ty.literal(n)));
    let empty = is_collection(place.type_name).then(|| Value::List(ListKind::Items, Vec::new()));
    let alike =
        other_arguments(info, place, &|other| other.can_be_owned() && other.type_name == place.type_name);
    let earlier = alike.into_iter().filter(|&at| place.is_whole() && at < place.argument);
    let values =
        numbers.flatten().chain(empty).map(FixedOperand::Literal).chain(earlier.map(FixedOperand::Argument));
    let mut all = values.map(|value| on(place, StepKind::Assignment, Some(value))).collect_vec();
    let step = info.typed_step(StepKind::Inclusive, std::slice::from_ref(place));
    if step.is_some() && sequence_element(place.type_name).is_some() {
        let drawn = |count| Transformation { step, ..on(place, StepKind::DrawnElements(count), None) };
        all.extend([drawn(1), drawn(2)]);
    }
    all
}
