//! The text of what `discover` found.

use super::Report;
use super::message::Topic;
use crate::classify::Fault;

/// A relation that `discover` found to hold nearly always. That may be a bug.
#[derive(Clone, Debug)]
pub(crate) struct NearMiss {
    /// The relation.
    pub(crate) clause: String,
    /// The share of the cases in which it held.
    pub(crate) held: f64,
    /// A small case in which it did not.
    pub(crate) counterexample: String,
}

impl Topic<'_> {
    pub(crate) fn counterexample(&self, fault: &Fault) -> String {
        self.calls(&fault.evidence, true, true).0.trim_start_matches('\n').to_owned()
    }

    pub(crate) fn discovery(&self, report: &Report) -> String {
        let mut parts = if report.discovered.is_empty() {
            vec![format!("no relation was discovered for {}", self.function())]
        } else {
            vec![
                format!("{} seems to have these relations:", self.function()),
                report.discovered.iter().map(|clause| format!("    {clause},")).collect::<Vec<_>>().join("\n"),
                "  They describe the code as it is, bugs included. Paste those that are meant in place of `discover`.".to_owned(),
            ]
        };
        for NearMiss { clause, held, counterexample } in &report.near_misses {
            let percent = (held * 1000.0).floor() / 10.0;
            parts.push(format!(
                "  `{clause}` holds in {percent}% of cases, so this may be a bug:\n  {}",
                counterexample.replace('\n', "\n  ")
            ));
        }
        parts.join("\n\n")
    }
}
