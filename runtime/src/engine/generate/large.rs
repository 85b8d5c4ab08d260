//! A few cases at the sizes where buffers fill and fast paths begin. Each size is tried only if the last was cheap.

use std::time::{Duration, Instant};

use super::{Generator, Recipe};
use crate::draw::{Choices, LONG_INSIDE};
use crate::engine::{Mode, Spec, Trial, Verdict};
use crate::support::sort_by;

/// Default draws have the first two sizes too. Here they only show how fast the cost grows.
const SIZES: [usize; 7] = [32, 64, 256, 1024, 4096, 16_384, 65_536];
/// How many of them are tried without `extremes`.
const USUAL_SIZES: usize = 5;
/// For each style of case at a size: its length, less the size, plus one.
const LENGTHS: [usize; LONG_INSIDE as usize + 1] = [1, 0, 2, 1, 1];
/// How long a case at the next size may be expected to take: by default, and with `extremes`.
const CHEAP: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(500)];

pub(crate) struct Large {
    sizes: &'static [usize],
    /// `None` if the sizes are tried whatever they cost.
    cheap: Option<Duration>,
    /// The position in `sizes`, and how many cases have run at that size.
    at: usize,
    styles: usize,
    started: Instant,
    /// How long each passing case at this size took, and the middle one at the size before.
    times: Vec<Duration>,
    time_before: Duration,
}

impl Large {
    fn sizes(spec: &Spec<'_>, limit: Option<usize>) -> &'static [usize] {
        &SIZES[..match limit {
            Some(limit) => SIZES.partition_point(|&size| size <= limit),
            None if spec.options.extremes => SIZES.len(),
            None => USUAL_SIZES,
        }]
    }

    /// A low `limit` does not lessen it, so that a saved large case still has the stack that it was found with.
    pub(crate) fn longest(spec: &Spec<'_>, limit: Option<usize>) -> usize {
        SIZES[Self::sizes(spec, None).len().max(Self::sizes(spec, limit).len()) - 1] + 1
    }

    /// With a `limit`, it tries exactly the sizes up to that, and never looks at their cost.
    pub(crate) fn new(spec: &Spec<'_>, limit: Option<usize>) -> Self {
        Self {
            sizes: Self::sizes(spec, limit),
            cheap: limit.is_none().then_some(CHEAP[usize::from(spec.options.extremes)]),
            at: 0,
            styles: 0,
            started: Instant::now(),
            times: Vec::new(),
            time_before: Duration::MAX,
        }
    }

    /// The size of the last case.
    pub(crate) fn size(&self) -> usize {
        self.sizes.get(self.at).copied().unwrap_or(0)
    }

    /// Whether the size after this one is likely to be cheap. The middle time is used, as a busy machine delays a few cases.
    fn may_grow(&mut self, next: usize) -> bool {
        let mut times = std::mem::take(&mut self.times);
        sort_by(&mut times, &Ord::cmp);
        let Some(cheap) = self.cheap else { return true };
        let (Some(&middle), Some(&slowest)) = (times.get(times.len().saturating_sub(1) / 2), times.last())
        else {
            return false;
        };
        let before = std::mem::replace(&mut self.time_before, middle).max(Duration::from_micros(100));
        let steps = (next / self.size()).ilog2() as f64
            / (self.size() / self.sizes[self.at.saturating_sub(1)]).max(2).ilog2() as f64;
        let growth = middle.div_duration_f64(before).powf(steps).max((next / self.size()) as f64);
        middle.as_secs_f64() * growth <= cheap.as_secs_f64() && slowest <= 4 * cheap
    }
}

impl Generator for Large {
    fn next(&mut self, _: &mut Mode) -> Option<Recipe> {
        if self.styles == LENGTHS.len() {
            let next = *self.sizes.get(self.at + 1)?;
            self.may_grow(next).then_some(())?;
            (self.at, self.styles) = (self.at + 1, 0);
        }
        let (length, style) = (self.sizes.get(self.at)? + LENGTHS[self.styles] - 1, self.styles as u64);
        (self.styles, self.started) = (self.styles + 1, Instant::now());
        Some(Recipe { given: None, choices: Choices::Large { length, style } })
    }

    fn feedback(&mut self, _: Recipe, trial: &mut Trial, verdict: &Verdict) {
        // An overflow that needed this many elements would only be excused again, at a higher cost.
        if matches!(verdict, Verdict::Fail(_)) && self.size() > 256 {
            self.sizes = &self.sizes[..=self.at];
        }
        if verdict.has_passed() && trial.draws.chooser.drew_large() && self.styles <= LONG_INSIDE as usize {
            self.times.push(self.started.elapsed());
        }
    }

    fn origin(&self) -> &'static str {
        "large"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last size that is tried, if a case of each length takes this many microseconds.
    fn last_size(micros: fn(u64) -> u64) -> usize {
        let mut large = Large::new(&Spec::PLAIN, None);
        while let Some(Recipe { choices: Choices::Large { length, .. }, .. }) =
            large.next(&mut { Mode::FAST })
        {
            large.times.push(Duration::from_micros(micros(length as u64)));
        }
        large.size()
    }

    #[test]
    fn growth_ends_before_a_case_would_be_slow() {
        assert_eq!(last_size(|n| n), 4096);
        assert_eq!(last_size(|n| n * n / 10), 256);
        assert_eq!(last_size(|n| n * n * n / 100), 64);
        assert_eq!(last_size(|n| 1 << (n / 2)), 32);
    }
}
