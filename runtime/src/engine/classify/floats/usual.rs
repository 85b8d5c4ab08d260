//! What a function's ordinary outputs are like: how large their floats are, and how precise.

use std::time::Instant;

use super::{Classifier, Gap, holds_value, numbers_at};
use crate::engine::nudge::Nudge;
use crate::engine::{Mode, Recipe, Trial};
use crate::support::{CollectVec, sort_by};
use crate::value::{Case, Tokens, Value};

/// How many ordinary cases show what is usual, and how many of them are tested for `f32` arithmetic.
const USUAL_CASES: usize = 48;
const PRECISION_CASES: usize = 16;
/// How many floats must look like results of `f32` arithmetic.
const MIN_VOTES: usize = 3;
/// Points on a line, in ulps of an `f32`. They are spaced unevenly, so that each rounds in another way.
const STEPS: [f64; 6] = [1.0, 2.37, 3.11, 4.73, 5.29, 6.94];

/// The outputs of some ordinary cases.
pub(in super::super) struct UsualOutputs {
    outputs: Vec<Tokens>,
    /// Some outputs, and for each token whether it looks like the result of `f32` arithmetic, if that shows.
    precision: Vec<(Tokens, Vec<Option<bool>>)>,
}

impl UsualOutputs {
    /// Whether `f32` arithmetic is behind the float at this place, whatever its type.
    /// `None` if too few of the usual floats show it, as round ones do not.
    fn is_single(&self, like: &Tokens, at: usize, min_votes: usize) -> Option<bool> {
        let alike = self.precision.iter().filter(|(output, _)| output.is_shaped_like(like));
        let votes: Vec<bool> = alike.filter_map(|(_, votes)| votes[at]).collect_vec();
        let votes = if votes.len() < min_votes { self.all_votes() } else { votes };
        (votes.len() >= min_votes || votes.contains(&false)).then(|| is_majority(&votes, min_votes))
    }

    fn all_votes(&self) -> Vec<bool> {
        self.precision.iter().flat_map(|(_, votes)| votes.iter().flatten().copied()).collect_vec()
    }
}

fn is_majority(votes: &[bool], min_votes: usize) -> bool {
    let yes = votes.iter().filter(|vote| **vote).count();
    yes >= min_votes && yes * 4 >= votes.len() * 3
}

impl Classifier<'_> {
    /// Whether `f32` arithmetic is behind most floats of the outputs, whatever their type.
    pub(crate) fn computes_in_single_precision(&self) -> bool {
        let usual = self.usual.get_or_init(|| self.usual_outputs(&Case::default()));
        is_majority(&usual.all_votes(), MIN_VOTES)
    }

    /// Marks as floats the whole numbers at places where usual outputs have floats, as `{}` prints those with no point.
    pub(super) fn find_whole_floats(&self, case: &Case, sides: &mut [Tokens; 2]) {
        let usual = self.usual.get_or_init(|| self.usual_outputs(case));
        for output in usual.outputs.iter().filter(|output| output.is_shaped_like(&sides[0])).collect_vec() {
            sides[0]
                .tokens
                .iter_mut()
                .zip(&output.tokens)
                .for_each(|(token, usual)| token.is_float |= usual.is_float);
        }
    }

    /// The gap between two outputs of `case` at one token.
    pub(super) fn gap(&self, case: &Case, [expected, new]: &[Tokens; 2], at: usize) -> Gap {
        let usual = self.usual.get_or_init(|| self.usual_outputs(case));
        let size = (expected.number(at) - new.number(at)).abs();
        let min_votes = if self.runner.is_real { 1 } else { MIN_VOTES };
        let by_own_digits = || {
            let both = [expected.number(at), new.number(at)];
            has_input(case, true)
                && both.into_iter().all(could_be_single)
                && both.iter().any(|x| x.fract() != 0.0)
        };
        let is_single = expected.tokens[at].single
            || new.tokens[at].single
            || usual.is_single(new, at, min_votes).unwrap_or_else(by_own_digits);
        let counts = |x: &f64| x.is_normal();
        let mut magnitudes: Vec<f64> =
            numbers_at(usual.outputs.iter(), new, at).into_iter().filter(counts).collect_vec();
        if magnitudes.len() < 8 {
            magnitudes =
                usual.outputs.iter().flat_map(|output| output.floats().filter(counts).take(8)).collect_vec();
        }
        sort_by(&mut magnitudes, &|a, b| a.abs().total_cmp(&b.abs()));
        let decile = |nth: usize| magnitudes.get(magnitudes.len() * nth / 10).map_or(0.0, |x| x.abs());
        Gap {
            at,
            size: if size.is_nan() { f64::INFINITY } else { size },
            epsilon: if is_single { f32::EPSILON.into() } else { f64::EPSILON },
            median: decile(5),
            high: Some(new.number(at).abs()).filter(counts).map_or(decile(8), |own| own.max(decile(8))),
        }
    }

    /// A real call has no domain to draw from, so only its own `case` is looked at.
    fn usual_outputs(&self, case: &Case) -> UsualOutputs {
        if self.runner.is_real {
            let output = output_of(&mut self.runner.replay(case, Mode::OUTPUTS));
            let precision = output.map(|output| self.precision(case, output));
            return UsualOutputs { outputs: Vec::new(), precision: precision.into_iter().collect_vec() };
        }
        let started = Instant::now();
        let has_time =
            |done: usize, least: usize| started.elapsed().as_millis() < if done < least { 1500 } else { 500 };
        let example = |n: usize| {
            let mut trial = self.runner.run(&Recipe::drawn(n as u64 * 3), Mode::FULL);
            Some((output_of(&mut trial)?, std::mem::take(&mut trial.evidence().case)))
        };
        let tries = (1..USUAL_CASES * 8).take_while(|&n| has_time(n, 16));
        let examples: Vec<(Tokens, Case)> = tries.filter_map(example).take(USUAL_CASES).collect_vec();
        // The last cases have the most digits.
        let with_floats = examples.iter().rev().filter(|(output, _)| output.floats().any(f64::is_normal));
        let tested = with_floats.take(PRECISION_CASES).enumerate().take_while(|(done, _)| has_time(*done, 6));
        let precision = tested.map(|(_, (output, case))| self.precision(case, output.clone())).collect_vec();
        UsualOutputs { outputs: examples.into_iter().map(|(output, _)| output).collect_vec(), precision }
    }

    /// For each token of an output, whether it looks like the result of `f32` arithmetic.
    fn precision(&self, case: &Case, output: Tokens) -> (Tokens, Vec<Option<bool>>) {
        let has_single = has_input(case, true);
        let output_at = |step: f64| {
            output_of(&mut self.nudged(case, Nudge::Floats { line: 1, step, rate: f32::EPSILON.into() }))
        };
        let mut line: Vec<Tokens> = STEPS
            .into_iter()
            .filter(|_| !has_single && has_input(case, false))
            .filter_map(output_at)
            .collect_vec();
        // State between calls makes a line rough too.
        if line
            .first()
            .is_some_and(|first| output_at(STEPS[0]).is_none_or(|again| again.text() != first.text()))
        {
            line.clear();
        }
        let vote = |at: usize| {
            let x = Some(output.number(at)).filter(|x| output.tokens[at].is_float && x.is_normal())?;
            is_rough(&numbers_at(line.iter(), &output, at)).or_else(|| has_single_digits(x, has_single))
        };
        // Each vote compares the shapes of whole outputs, so a long output gets only its first.
        let votes = (0..output.tokens.len()).map(|at| if at < 200 { vote(at) } else { None }).collect_vec();
        (output, votes)
    }
}

/// Whether the case holds an `f32`, or else whether it holds an `f64`.
fn has_input(case: &Case, single: bool) -> bool {
    holds_value(case, &|value| matches!(value, Value::Float(x) if x.single == single))
}

/// The source's output, or what a sequence's first object showed.
fn output_of(trial: &mut Trial) -> Option<Tokens> {
    let evidence = trial.evidence();
    let first_side = || evidence.sides.as_ref().map(|[first, _]| &first.text);
    evidence.out.as_ref().or_else(first_side).map(|text| Tokens::of_text(text))
}

/// Whether the values at `STEPS` are uneven. At that scale, `f64` arithmetic is smooth.
fn is_rough(values: &[f64]) -> Option<bool> {
    let divided = |values: &[f64], order: usize| -> Vec<f64> {
        let spans = STEPS.windows(order + 1).map(|span| span[order] - span[0]);
        values.windows(2).zip(spans).map(|(pair, span)| (pair[1] - pair[0]) / span).collect_vec()
    };
    let size = |values: &[f64]| values.iter().map(|x| x.abs()).sum::<f64>();
    let first = divided(values, 1);
    let third = divided(&divided(&first, 2), 3);
    (values.len() == STEPS.len() && size(&first) > 1e-12 * size(values))
        .then(|| size(&third) > 1e-4 * size(&first))
}

/// Whether a number is an `f32`, or is how one prints.
fn could_be_single(x: f64) -> bool {
    f64::from(x as f32) == x || (x as f32).to_string().parse() == Ok(x)
}

/// Whether a number has just the digits of an `f32`. A short or a whole number could be of either width.
///
/// An `f32` that is printed as one has no more digits than a sum of money. So it must have more decimal places, unless an
/// input is an `f32`.
fn has_single_digits(x: f64, has_single_input: bool) -> Option<bool> {
    let (single, is_written_by) = (x as f32, |text: String| text.parse() == Ok(x));
    let is_single = could_be_single(x);
    let is_short = is_written_by(format!("{x:.5e}"))
        || (is_single && single.to_bits().trailing_zeros() >= 6)
        || (f64::from(single) != x && !has_single_input && is_written_by(format!("{x:.3}")));
    (!is_short && x.fract() != 0.0).then_some(is_single)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn single_precision_shows_in_a_line_and_in_digits() {
        let line = |f: fn(f64) -> f64| STEPS.map(|step| f(3.7 + 3.7 * 1.2e-7 * step));
        assert_eq!(is_rough(&line(f64::exp)), Some(false));
        assert_eq!(is_rough(&line(|x| f64::from(x as f32).exp())), Some(true));
        assert_eq!(is_rough(&line(f64::floor)), None);

        let third = 1.0_f32 / 3.0;
        assert_eq!(
            [f64::from(third), 1.0 / 3.0, 0.25, 12_345_677.0].map(|x| has_single_digits(x, false)),
            [Some(true), Some(false), None, None]
        );
        assert_eq!([0.333_333_34, 12_345.67].map(|x| has_single_digits(x, false)), [Some(true), None]);
        assert_eq!(has_single_digits(12_345.67, true), Some(true));
    }
}
