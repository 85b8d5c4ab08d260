//! Whether to say of a failure that rounding may be its cause.

use super::{Classifier, has_floats};
use crate::engine::{Counterexample, Evidence, Phase, Stop};
use crate::support::CollectVec;
use crate::value::{Printed, Tokens};

const MAX_TIME: std::time::Duration = std::time::Duration::from_secs(1);

impl Classifier<'_> {
    /// Sets `may_be_rounding` on a failure that is about to be reported.
    pub(crate) fn note_rounding(&self, mut failure: Counterexample) -> Counterexample {
        let Evidence { case, out, new, terms, sides, .. } = &failure.evidence;
        // What a condition looked at: the sides of its comparison, or else the outputs.
        let mut judged: Vec<&String> = terms.iter().map(|(_, value)| value).collect_vec();
        if judged.is_empty() {
            judged.extend(out.iter().chain(new));
        }
        let has_float = |min_length: usize| {
            let mut tokens = judged.iter().flat_map(|text| Tokens::of_text(text).tokens);
            tokens.any(|token| token.is_float && token.text.len() >= min_length)
        };
        failure.may_be_rounding = match (&failure.stop, failure.phase) {
            _ if self.runner.spec.options.samples.is_some() => false,
            // Rounding may lead to a NaN, but that is then a bug and nothing to allow for.
            _ if sides
                .as_ref()
                .is_some_and(|sides| count_non_finite(&sides[0]) != count_non_finite(&sides[1])) =>
            {
                false
            }
            (Stop::Rejected, Phase::Ensures(_)) if !has_float(0) => false,
            // No float can be moved, but the condition may have compared inexact results exactly.
            (Stop::Rejected, _) if !has_floats(case) => has_float(17),
            (Stop::Mismatch | Stop::Rejected, _) => {
                self.within(MAX_TIME, &mut || self.depends_on_last_digits(case)).0
            }
            _ => false,
        };
        failure
    }
}

fn count_non_finite(output: &Printed) -> usize {
    Tokens::of(output).floats().filter(|x| !x.is_finite()).count()
}
