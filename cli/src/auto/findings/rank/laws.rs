//! Ranking a broken law. Only the standard traits demand theirs, and a type may break any other on purpose.

use super::docs::{mentions, prose};
use super::{Evidence, Verdict, can_fail, high, is_text, low};
use crate::auto::api::Function;
use crate::auto::plan::{Call, Input, Law, Strength};

/// A law that is only a custom counts if it held in such a share of its checks.
const MOST: f64 = 0.8;
const USUAL_SHARE: f64 = 0.5;
const NEARLY_ALL: f64 = 0.95;

pub(super) fn verdict(evidence: &Evidence<'_>, law: &Law) -> Verdict {
    let (passed, failed) = evidence.counts[evidence.last().0.call];
    let share = passed as f64 / (passed + failed) as f64;
    let is_rare = law.strength == Strength::Naming && share > NEARLY_ALL;
    let is_slip = share >= USUAL_SHARE && (evidence.needs_a_change() || is_rare);
    match law.strength {
        Strength::Contract => high("the standard library's traits demand it"),
        Strength::Arithmetic if evidence.has_extremes() => low("it needs a large number"),
        Strength::RoundTrip if is_lossy(evidence) => low("its text may not be meant to hold everything"),
        Strength::RoundTrip if !is_readable(evidence) => low("the value may not be one that can be parsed"),
        Strength::RoundTrip if share < MOST => {
            low("the law fails for many values, so the type may not be meant to keep it")
        }
        Strength::Guess => low("`len` may count something else"),
        Strength::Naming | Strength::Counting if !is_slip => low("`len` may count something else"),
        _ if has_fraction(evidence) => low("it may be rounding"),
        _ => high("the type keeps it otherwise"),
    }
}

fn has_fraction(evidence: &Evidence<'_>) -> bool {
    evidence.drawn().any(|(input, code)| {
        input.ty.any(&|ty| ty.is_number() && !ty.is_integer())
            && code
                .split(|c: char| !c.is_ascii_digit() && !".e-".contains(c))
                .any(|number| number.parse::<f64>().is_ok_and(|x| x.fract() != 0.0 || x.abs() > 1e15))
    })
}

/// Whether the value holds bytes that are no text, or its `Display` says that it leaves something out.
fn is_lossy(evidence: &Evidence<'_>) -> bool {
    let is_binary = |(input, code): (&Input, &String)| {
        let mut bytes =
            code.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<u8>().ok());
        input.ty.to_string() == "Vec<u8>" && bytes.any(|byte| !byte.is_ascii())
    };
    let ty = evidence.last().1.inputs[0].ty.path();
    let is_display = |function: &&Function| {
        function.trait_path() == "std::fmt::Display"
            && function.owner.as_ref().is_some_and(|owner| owner.path() == ty)
    };
    let admits = |function: &Function| {
        mentions(
            &prose(&[&*function.source.docs, &function.outer_docs].concat()),
            &["lossy", "lossily", "human", "approximat", "rounded", "redact"],
        )
    };
    evidence.drawn().any(is_binary) || evidence.api.functions.iter().filter(is_display).any(admits)
}

/// Whether the type itself has accepted all that went into the value. A type can often hold more than its parser reads: a
/// placeholder, a text that nothing has checked, or the settings of a builder.
fn is_readable(evidence: &Evidence<'_>) -> bool {
    let ty = evidence.last().1.inputs[0].ty.path();
    let accepts = |(maker, call): (&Function, &Call)| {
        let is_placeholder = maker.inputs.is_empty()
            && (maker.name == "default" || mentions(&maker.name, &["nan", "inf", "epsilon", "min_positive"]));
        let takes_any_text = !can_fail(maker)
            && call.values().any(|input| input.ty.any(&|ty| is_text(ty) || ty.path() == "char"));
        let is_own = maker.owner.as_ref().is_none_or(|owner| !owner.is_local() || owner.path() == ty);
        is_own && !is_placeholder && !takes_any_text
    };
    evidence.makers().all(accepts)
}
