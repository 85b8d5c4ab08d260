//! Counting what a test checked, so that it cannot pass having checked nothing.

use super::{Claim, Cover, Discard, Spec, Trial, Vacuity};
use crate::support::{CollectVec, sort_by};

/// How many different reasons for discarding are kept with the message of their panic.
const MAX_REASONS: usize = 16;
/// A test that discards more cases than this for each that it checks gets a warning.
const MAX_QUIET_DISCARDS: u64 = 200;

pub(crate) struct Tally {
    pub(crate) cases: u64,
    pub(crate) discarded: u64,
    pub(crate) vacuity: Vacuity,
    reasons: Vec<(Discard, u64)>,
    /// How many cases met each `cover`.
    covered: Vec<u64>,
    /// The message of a `label` or `cover` that panicked.
    pub(crate) clause_panic: Option<String>,
}

impl Tally {
    pub(super) fn new(claim: &Claim<'_>) -> Self {
        Self {
            cases: 0,
            discarded: 0,
            vacuity: Vacuity::start(claim),
            reasons: Vec::new(),
            covered: Vec::new(),
            clause_panic: None,
        }
    }

    #[inline(always)]
    pub(super) fn passed(&mut self, trial: &Trial, claim: &Claim<'_>) {
        self.cases += 1;
        if !self.vacuity.is_done() || self.vacuity.wants_outputs() {
            self.vacuity = trial.vacuity.after_pass(claim);
        }
        if trial.notes.has_clauses {
            if self.clause_panic.is_none() {
                self.clause_panic.clone_from(&trial.notes.panic);
            }
            for &(number, miss) in &trial.notes.covers {
                self.covered.resize(self.covered.len().max(number + 1), 0);
                self.covered[number] += u64::from(miss.is_met());
            }
        }
    }

    /// Each `cover`, with how many cases met it.
    pub(crate) fn covers(&self, spec: &Spec<'_>) -> Vec<(Cover, u64)> {
        spec.covers
            .iter()
            .copied()
            .zip(self.covered.iter().copied().chain(std::iter::repeat(0)))
            .collect_vec()
    }

    fn is_enough(&self, cover: &Cover, count: u64) -> bool {
        count > 0 && count as f64 >= cover.share * self.cases as f64
    }

    pub(super) fn has_unmet_cover(&self, spec: &Spec<'_>) -> bool {
        self.covers(spec).iter().any(|(cover, count)| !self.is_enough(cover, *count))
    }

    /// For each `cover` that too few cases met, how many did.
    pub(crate) fn unmet_covers(&self, spec: &Spec<'_>) -> Vec<String> {
        let cases = self.cases;
        let shortfall = |(cover @ Cover { text, share }, count): (Cover, u64)| match count {
            0 => Some(format!("none of {cases} cases met `cover({text})`")),
            _ if self.is_enough(&cover, count) => None,
            _ => {
                let needed = (share * cases as f64).ceil();
                Some(format!(
                    "only {count} of {cases} cases met `cover({text}, {share})`, which needs {needed}"
                ))
            }
        };
        self.covers(spec).into_iter().filter_map(shortfall).collect_vec()
    }

    pub(super) fn discard(&mut self, reason: Discard) {
        self.discarded += 1;
        // Panics may have any number of messages, which must not crowd out the reasons themselves.
        let is_known = |known: &(Discard, u64)| known.0 == reason;
        let has_room = self.reasons.len() < MAX_REASONS || self.reasons.iter().any(is_known);
        let reason = if has_room { reason } else { Discard::because(reason.reason) };
        if let Some(known) = self.reasons.iter_mut().find(|known| known.0 == reason) {
            known.1 += 1;
        } else {
            self.reasons.push((reason, 1));
        }
    }

    /// How many cases were discarded for each reason.
    pub(crate) fn discards(&self) -> Vec<(String, u64)> {
        self.reasons.iter().map(|(reason, count)| (reason.to_string(), *count)).collect_vec()
    }

    /// The commonest reasons, one a line.
    fn reasons(&self) -> String {
        let mut reasons = self.reasons.iter().collect_vec();
        sort_by(&mut reasons, &|a, b| b.1.cmp(&a.1));
        let line = |(reason, count): &(Discard, u64)| format!("\n{count:>8} because {reason}");
        reasons.into_iter().take(4).map(line).collect()
    }

    /// If the test checked nothing, the reason.
    pub(crate) fn vacuous(&self, claim: &Claim<'_>) -> Option<String> {
        let (cases, vacuity) = (self.cases, self.vacuity);
        if cases == 0 {
            return Some(format!("all {} cases were discarded:{}", self.discarded, self.reasons()));
        }
        let cause = if vacuity.idle_steps != 0 {
            let step = claim.steps[vacuity.idle_steps.trailing_zeros() as usize];
            format!("`{step}` never changed the input, in {cases} cases")
        } else if !vacuity.has_changed {
            format!("the steps undid each other in all {cases} cases")
        } else if !vacuity.has_compared {
            "every output was `None`, an `Err`, NaN, infinite or `()`; state a domain that the function accepts, or an \
             expectation that names it if that is meant"
                .to_owned()
        } else {
            return None;
        };
        let others = (self.discarded > 0).then(|| format!("\nother cases were discarded:{}", self.reasons()));
        Some(cause + &others.unwrap_or_default())
    }

    /// If the test checked little, the reason.
    pub(crate) fn thin(&self) -> Option<String> {
        let (cases, all) = (self.cases, self.cases + self.discarded);
        let hint = "an `example(...)` or a domain (`x in ...`) would help";
        if self.vacuity.has_ensured_a_value == Some(false) {
            Some(format!("all {cases} outputs were `None` or an `Err`, so `ensures` saw no value; {hint}"))
        } else if self.discarded > MAX_QUIET_DISCARDS * cases {
            Some(format!("only {cases} of {all} cases could be checked; {hint}:{}", self.reasons()))
        } else {
            None
        }
    }
}
