//! Comparing the outputs of a random function as distributions.
//!
//! The number of samples that the user asks for only raises a suspicion. A larger, fresh batch must then confirm it at a level
//! of 1e-13 or less, so even ten million suspicions give a false alarm in under one run in a million.

use crate::engine::{Comparison, Expectation, Mode, Runner, Stop, Tolerance, Trial};
use crate::support::{CollectVec, sort_by};
use crate::value::{Case, Tokens};

/// How many numbers of an output are compared, each on its own.
const MAX_NUMBERS: usize = 8;
/// Kolmogorov-Smirnov: with n samples a side, P(n D² > t) < e^(1 - t), for each of the `MAX_NUMBERS + 1` features.
const CERTAIN_DISTANCE: f64 = 34.0;
/// How many standard errors of a mean confirm a difference, with room for tails that are not yet normal.
const CERTAIN_ERRORS: f64 = 9.0;

/// The expected and the actual outputs.
type Batch = [Vec<Tokens>; 2];

/// How the two sides differ, if they do. The error is a trial that panicked or was skipped.
pub(super) fn compare(runner: &Runner<'_>, case: &Case, count: usize) -> Result<Option<String>, Box<Trial>> {
    let test = |count: usize, distance: f64, errors: f64| -> Result<_, Box<Trial>> {
        let (batch, scale) = sample(runner, case, count)?;
        // The discrete values of a distribution may differ by a rounding error between the two sides.
        let single = batch[1].iter().flat_map(|output| &output.tokens).any(|token| token.single);
        let default_slack = Tolerance::new(None, single).relative * scale;
        let slack = runner.spec.options.tolerance.map_or(default_slack, |chosen| chosen * scale.max(1.0));
        Ok(match runner.claim.expectation {
            Expectation::Bound(bound, _) => compare_means(&batch, bound, slack, errors),
            _ => compare_shapes(&batch, slack, distance),
        })
    };
    if test(count, (count as f64 / 4.0).min(5.0), 2.5)?.is_none() {
        return Ok(None);
    }
    test((count * 8).max(400), CERTAIN_DISTANCE, CERTAIN_ERRORS)
}

/// Runs the case `count` times. Returns the outputs, and the largest float in the first few runs.
fn sample(runner: &Runner<'_>, case: &Case, count: usize) -> Result<(Batch, f64), Box<Trial>> {
    let (mut batch, mut scale) = ([Vec::new(), Vec::new()], 0.0_f64);
    for done in 0..count {
        let mut trial = runner.replay(case, Mode::OUTPUTS);
        if !matches!(trial.stop, None | Some(Stop::Mismatch)) {
            return Err(Box::new(trial));
        }
        let evidence = trial.evidence();
        for (side, printed) in batch.iter_mut().zip(evidence.sides.iter().flatten()) {
            side.push(Tokens::of(printed));
        }
        if done < 8 {
            let out = Tokens::of_text(evidence.out.as_deref().unwrap_or(""));
            let seen = batch.iter().filter_map(|side| side.last()).chain([&out]).flat_map(Tokens::floats);
            scale = seen.filter(|x| x.is_finite()).fold(scale, |scale, x| scale.max(x.abs()));
        }
    }
    Ok((batch, scale))
}

/// The `nth` number or bool of each output that has one.
fn numbers(side: &[Tokens], nth: usize) -> Vec<f64> {
    let truth = |text: &str| text.parse::<bool>().ok().map(f64::from);
    let nth_of = |output: &Tokens| output.tokens.iter().filter_map(|t| t.number.or(truth(&t.text))).nth(nth);
    side.iter().filter_map(nth_of).filter(|x| !x.is_nan()).collect_vec()
}

fn mean_and_variance(xs: &[f64]) -> (f64, f64) {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    (mean, xs.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / (xs.len() as f64 - 1.0).max(1.0))
}

fn compare_means(batch: &Batch, bound: Comparison, slack: f64, errors: f64) -> Option<String> {
    let sides = batch.each_ref().map(|side| numbers(side, 0));
    if sides.iter().all(Vec::is_empty) {
        return Some("the outputs hold no number to take the mean of".to_owned());
    }
    let [(expected, a), (new, b)] = sides.each_ref().map(|side| mean_and_variance(side));
    let shortfall = if bound == Comparison::AtLeast { expected - new } else { new - expected };
    let error = (a / sides[0].len() as f64 + b / sides[1].len() as f64).sqrt();
    let (differs, count) = (shortfall - slack > errors * error, batch[0].len());
    differs.then(|| format!("over {count} samples the mean is {new:.4}, and the bound's {expected:.4}"))
}

fn compare_shapes(batch: &Batch, slack: f64, limit: f64) -> Option<String> {
    let count = batch[0].len();
    let differs =
        |sides: &mut [Vec<f64>; 2], slack| count as f64 * distance(sides, count, slack).powi(2) > limit;
    for nth in 0..MAX_NUMBERS {
        let mut sides = batch.each_ref().map(|side| numbers(side, nth));
        if sides.iter().all(Vec::is_empty) {
            break;
        }
        if differs(&mut sides, slack) {
            let [(expected, a), (new, b)] = sides.each_ref().map(|side| mean_and_variance(side));
            let which = if nth == 0 { String::new() } else { format!(" of number {}", nth + 1) };
            let (a, b) = (a.sqrt(), b.sqrt());
            return Some(format!(
                "over {count} samples{which}: mean {new:.4} and deviation {b:.4}, where {expected:.4} and {a:.4} were expected"
            ));
        }
    }
    // What is left without the floats is compared as categories, in the order of their text.
    let category = |output: &Tokens| -> String {
        output.tokens.iter().map(|token| if token.is_float { "_" } else { &token.text }).collect()
    };
    let texts = batch.each_ref().map(|side| side.iter().map(category).collect_vec());
    let mut known: Vec<&String> = texts.iter().flatten().collect_vec();
    sort_by(&mut known, &Ord::cmp);
    known.dedup();
    let rank = |text: &String| known.partition_point(|known| *known < text) as f64;
    let mut ranks = texts.each_ref().map(|side| side.iter().map(rank).collect_vec());
    differs(&mut ranks, 0.0).then(|| {
        let times = |side: usize, text: &String| texts[side].iter().filter(|other| *other == text).count();
        let most_changed = known.iter().max_by_key(|text| times(0, text).abs_diff(times(1, text)));
        let text = most_changed.expect("there are samples");
        let (expected, new) = (times(0, text), times(1, text));
        format!("over {count} samples `{text}` came {new} times, where {expected} were expected")
    })
}

/// The largest difference between the two empirical distributions, if each value may move by `slack`.
fn distance(sides: &mut [Vec<f64>; 2], count: usize, slack: f64) -> f64 {
    sides.iter_mut().for_each(|side| sort_by(side, &f64::total_cmp));
    let lead = |a: &[f64], b: &[f64]| {
        let (mut j, mut lead) = (0, 0);
        for (i, x) in a.iter().enumerate() {
            while j < b.len() && b[j] <= x + slack {
                j += 1;
            }
            lead = lead.max((i + 1).saturating_sub(j));
        }
        lead
    };
    lead(&sides[0], &sides[1]).max(lead(&sides[1], &sides[0])) as f64 / count as f64
}

#[cfg(test)]
mod tests {
    use super::distance;

    #[crate::metamorphic(crate = crate, permutative((a, b)), swap(a, b), requires(a.len() == b.len() && !a.is_empty()), ensures(out == by_definition(&a, &b)))]
    fn statistic(a: Vec<f64>, b: Vec<f64>) -> f64 {
        let count = a.len();
        distance(&mut [a, b], count, 0.0)
    }

    fn by_definition(a: &[f64], b: &[f64]) -> f64 {
        let up_to = |side: &[f64], x: f64| side.iter().filter(|&&y| y <= x).count();
        a.iter().chain(b).map(|&x| up_to(a, x).abs_diff(up_to(b, x))).max().unwrap() as f64 / a.len() as f64
    }
}
