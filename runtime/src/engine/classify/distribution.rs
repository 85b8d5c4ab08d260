//! Comparing the outputs of a random function as distributions.
//!
//! The stated number of samples only raises a suspicion. A larger, fresh batch must then confirm it at a level
//! of 1e-13 or less, so even ten million suspicions give a false alarm in under one run in a million.

use crate::engine::{Comparison, Expectation, Mode, Runner, Stop, Tolerance, Trial};
use crate::support::sort_by;
use crate::value::{Case, Tokens};

/// How many numbers of an output are compared, each on its own.
const NUMBERS: usize = 8;
/// Kolmogorov-Smirnov: with n samples a side, P(n D² > t) < e^(1 - t), for each of the `NUMBERS + 1` features.
const CERTAIN_DISTANCE: f64 = 34.0;
/// The same in standard errors of a mean, with room for tails that are not yet normal.
const CERTAIN_ERRORS: f64 = 9.0;

/// The expected and the actual outputs.
type Batch = [Vec<Tokens>; 2];

/// How the two sides differ, if they do.
///
/// # Errors
/// A trial that panicked or was skipped.
pub(super) fn compare(
    runner: &Runner<'_>,
    case: &Case,
    samples: usize,
) -> Result<Option<String>, Box<Trial>> {
    let test = |count: usize, distance: f64, errors: f64| -> Result<_, Box<Trial>> {
        let (batch, scale) = sample(runner, case, count)?;
        // Atoms of a distribution may come out a rounding apart on the two sides.
        let single = batch[1].iter().flat_map(|reading| &reading.tokens).any(|token| token.single);
        let stated = runner.spec.options.tolerance;
        let slack =
            stated.map_or(Tolerance::new(None, single).relative * scale, |stated| stated * scale.max(1.0));
        Ok(match runner.claim.expectation {
            Expectation::Bound(bound, _) => means(&batch, bound, slack, errors),
            _ => shapes(&batch, slack, distance),
        })
    };
    if test(samples, (samples as f64 / 4.0).min(5.0), 2.5)?.is_none() {
        return Ok(None);
    }
    test((samples * 8).max(400), CERTAIN_DISTANCE, CERTAIN_ERRORS)
}

/// Also returns the largest float seen.
fn sample(runner: &Runner<'_>, case: &Case, count: usize) -> Result<(Batch, f64), Box<Trial>> {
    let (mut batch, mut scale) = ([Vec::new(), Vec::new()], 0.0_f64);
    for done in 0..count {
        let mut trial = runner.replay(case, Mode::OUTPUTS);
        if !matches!(trial.stop, None | Some(Stop::Mismatch)) {
            return Err(Box::new(trial));
        }
        let evidence = trial.evidence();
        for (side, shown) in batch.iter_mut().zip(evidence.sides.iter().flatten()) {
            side.push(Tokens::of(shown));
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
    let number = |reading: &Tokens| {
        let mut all = reading
            .tokens
            .iter()
            .filter_map(|token| token.number.or(token.text.parse::<bool>().ok().map(f64::from)));
        all.nth(nth).filter(|x| !x.is_nan())
    };
    side.iter().filter_map(number).collect()
}

fn mean_and_variance(xs: &[f64]) -> (f64, f64) {
    let mean = xs.iter().sum::<f64>() / xs.len() as f64;
    (mean, xs.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / (xs.len() as f64 - 1.0).max(1.0))
}

fn means(batch: &Batch, bound: Comparison, slack: f64, errors: f64) -> Option<String> {
    let sides = batch.each_ref().map(|side| numbers(side, 0));
    if sides.iter().all(Vec::is_empty) {
        return Some("the outputs hold no number to take the mean of".to_owned());
    }
    let [(expected, a), (new, b)] = sides.each_ref().map(|side| mean_and_variance(side));
    let shortfall = if bound == Comparison::AtLeast { expected - new } else { new - expected };
    let error = (a / sides[0].len() as f64 + b / sides[1].len() as f64).sqrt();
    (shortfall - slack > errors * error).then(|| {
        format!("over {} samples the mean is {new:.4}, and the bound's {expected:.4}", batch[0].len())
    })
}

fn shapes(batch: &Batch, slack: f64, limit: f64) -> Option<String> {
    let count = batch[0].len();
    let differs =
        |sides: &mut [Vec<f64>; 2], slack| count as f64 * distance(sides, count, slack).powi(2) > limit;
    for nth in 0..NUMBERS {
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
    let category = |reading: &Tokens| -> String {
        reading.tokens.iter().map(|token| if token.is_float { "_" } else { &token.text }).collect()
    };
    let texts = batch.each_ref().map(|side| side.iter().map(category).collect::<Vec<_>>());
    let mut known: Vec<&String> = texts.iter().flatten().collect();
    sort_by(&mut known, &Ord::cmp);
    known.dedup();
    let mut ranks = texts
        .each_ref()
        .map(|side| side.iter().map(|text| known.partition_point(|known| *known < text) as f64).collect());
    differs(&mut ranks, 0.0).then(|| {
        let share = |side: usize, text: &String| texts[side].iter().filter(|other| *other == text).count();
        let text = known
            .iter()
            .max_by_key(|text| share(0, text).abs_diff(share(1, text)))
            .expect("there are samples");
        format!(
            "over {count} samples `{text}` came {} times, where {} were expected",
            share(1, text),
            share(0, text)
        )
    })
}

/// The largest difference between the two empirical distributions, if each value may move by `slack`.
fn distance(sides: &mut [Vec<f64>; 2], count: usize, slack: f64) -> f64 {
    for side in &mut *sides {
        sort_by(side, &f64::total_cmp);
    }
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
