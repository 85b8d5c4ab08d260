//! Taking a call's result apart, into the objects that later calls can use.

use morphcheck::__private::cli::messages::{Hold, MAX_PRODUCTS};

use super::call::{Arm, Call, Output};
use super::facts::Facts;
use super::is_of_a_crate;
use crate::auto::types::{Head, Life, Ty, joined};

/// A larger type is not kept, as each call that wraps one makes a larger one still.
const MAX_SIZE: usize = 16;

/// The item, if the type is an iterator.
pub fn item(facts: &Facts<'_>, ty: &Ty) -> Option<Ty> {
    match ty {
        Ty::Of(Head::Items { .. }, item) => Some(item[0].clone()),
        _ if ty.is_local() || ty.path().ends_with("Iter") || ty.path().ends_with("IterMut") => {
            facts.has(ty, "Iterator")?.ty("Item").cloned()
        }
        _ => None,
    }
}

/// The patterns for a value of this type that bind something.
fn patterns(ty: &Ty, outputs: &mut Vec<Output>) -> Vec<String> {
    let mut inside = |variant: &str, ty: &Ty| {
        patterns(ty, outputs).into_iter().map(|pattern| format!("{variant}({pattern})")).collect::<Vec<_>>()
    };
    let (kept, hold) = match (ty, ty.path(), ty.parts()) {
        (_, "Option", [some]) => return inside("Some", some),
        (_, "std::task::Poll", [ready]) => return inside("std::task::Poll::Ready", ready),
        (_, "Result", [ok, error]) => return [inside("Ok", ok), inside("Err", error)].concat(),
        (Ty::Of(Head::Tuple, parts), ..) => {
            return Vec::from_iter(
                first_patterns(parts, outputs)
                    .map(|parts| format!("({}{})", joined(&parts), if parts.len() == 1 { "," } else { "" })),
            );
        }
        (_, "String", _) => return vec!["@t".to_owned()],
        (_, "Vec", [byte]) if byte.path() == "u8" => return vec!["@b".to_owned()],
        (Ty::Of(Head::Ref { is_mut: true, .. }, to), ..) => (&to[0], Hold::Unique),
        (Ty::Of(Head::Ref { life: Life::Static, .. }, to), ..) if !to[0].can_borrow() => {
            (&to[0], Hold::Forever)
        }
        (Ty::Of(Head::Ref { .. }, to), ..) => (&to[0], Hold::Shared),
        _ => (ty, Hold::Owned),
    };
    let is_reference = matches!(kept, Ty::Of(Head::Ref { .. }, _));
    if is_reference
        || !(kept.is_public()
            && kept.any(&is_of_a_crate)
            && kept.size() <= MAX_SIZE
            && outputs.len() < MAX_PRODUCTS)
    {
        return Vec::new();
    }
    outputs.push(Output { ty: kept.clone(), hold });
    vec![format!("@{}", outputs.len() - 1)]
}

/// One pattern for each part. `None` if none of them binds an object.
pub fn first_patterns(parts: &[Ty], outputs: &mut Vec<Output>) -> Option<Vec<String>> {
    let before = outputs.len();
    let first = |part| {
        let start = outputs.len();
        let pattern =
            patterns(part, outputs).into_iter().next().filter(|first| first.contains(&format!("@{start}")));
        let bound = (start..outputs.len())
            .filter(|at| pattern.as_ref().is_some_and(|own| own.contains(&format!("@{at}"))));
        outputs.truncate(start + bound.count());
        pattern.unwrap_or("_".to_owned())
    };
    let patterns = parts.iter().map(first).collect();
    (outputs.len() > before).then_some(patterns)
}

/// Gives the call its arms and outputs.
pub fn take_apart(facts: &Facts<'_>, call: &mut Call) {
    let mut result = call.result.clone();
    if let Some(item) = item(facts, &result).filter(|_| !(result.is_local() && result.is_public())) {
        (call.suffix, result) = (".take(64).last()", Ty::of_std("Option", [item]));
    }
    let can_show_error = || {
        result
            .parts()
            .get(1)
            .is_some_and(|error| error.is_public() && facts.has(error, "std::fmt::Debug").is_some())
    };
    for pattern in patterns(&result, &mut call.outputs) {
        let is_flat = !pattern.trim_start_matches(char::is_alphabetic).contains(|c: char| c.is_uppercase());
        let can_unwrap = is_flat
            && (pattern.starts_with("Some(")
                || (pattern.starts_with("Ok(") && !pattern.contains("@t") && can_show_error()));
        call.arms.push(Arm {
            can_unwrap,
            is_refutable: pattern.contains(|c: char| c.is_uppercase()),
            pattern,
        });
    }
}
