//! What a test tried, as data and as text.

use std::fmt::Write;

use super::message::Rows;
use super::{Report, Topic};
use crate::engine::{Cover, Statistics};
use crate::support::{CollectVec, sort_by};

/// How many cases had each of some names.
pub type NamedCounts = Vec<(String, u64)>;

#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "_tools", derive(crate::Input), input(crate = crate))]
pub struct Tried {
    /// The function or type, where it is, and the claim as the user wrote it.
    pub subject: String,
    pub file: String,
    pub line: u32,
    pub claim: String,
    /// How many checked cases were measured, and how many different sources they had.
    pub measured: u64,
    pub distinct: u64,
    /// The measured cases, by how many elements their sources held.
    pub sizes: NamedCounts,
    pub largest: u64,
    /// The checked cases, by how they were made.
    pub origins: NamedCounts,
    /// For each `label`, the checked cases by its value.
    pub labels: Vec<(String, NamedCounts)>,
    /// How many cases met each `cover`.
    pub covers: NamedCounts,
    pub samples: Vec<String>,
}

fn commonest_first(mut counts: NamedCounts) -> NamedCounts {
    sort_by(&mut counts, &|a, b| b.1.cmp(&a.1));
    counts
}

impl Tried {
    pub(crate) fn new(
        statistics: Statistics,
        Topic { spec, claim }: &Topic<'_>,
        covers: &[(Cover, u64)],
    ) -> Self {
        let size = |class: u32| match class {
            0 | 1 => class.to_string(),
            _ => format!("{}-{}", 1_u64 << (class - 1), (1_u64 << class) - 1),
        };
        let labels = spec.labels.iter().map(|&text| text.to_owned());
        Self {
            subject: spec.name.to_owned(),
            file: spec.file.to_owned(),
            line: spec.line,
            claim: claim.text.to_owned(),
            measured: statistics.measured,
            distinct: statistics.distinct.len() as u64,
            sizes: (0..).map(size).zip(statistics.sizes).collect_vec(),
            largest: statistics.largest as u64,
            origins: commonest_first(statistics.origins),
            labels: labels.zip(statistics.labels.into_iter().map(commonest_first)).collect_vec(),
            covers: covers.iter().map(|(cover, count)| (cover.text.to_owned(), *count)).collect_vec(),
            samples: statistics.samples,
        }
    }
}

/// A share, in a form that never shows a few cases as none.
pub fn percent(count: u64, all: u64) -> String {
    match count as f64 * 100.0 / all.max(1) as f64 {
        share if count > 0 && share < 0.1 => "<0.1%".to_owned(),
        share if count > 0 && (share < 10.0 || (share > 99.0 && count < all)) => {
            format!("{:.1}%", share.min(99.9))
        }
        share => format!("{share:.0}%"),
    }
}

/// One count a line.
fn table(counts: &[(String, u64)], all: u64) -> String {
    counts.iter().fold(String::new(), |mut lines, (name, count)| {
        let _ = writeln!(lines, "{:>5} {count:>7}  {name}", percent(*count, all));
        lines
    })
}

fn in_a_line(counts: &[(String, u64)]) -> String {
    let all = counts.iter().map(|count| count.1).sum();
    let shares = counts
        .iter()
        .filter(|count| count.1 > 0)
        .map(|(name, count)| format!("{name}: {}", percent(*count, all)));
    shares.collect_vec().join(", ")
}

impl Report {
    /// What the test tried, for people.
    #[doc(hidden)]
    #[must_use]
    pub fn tried_text(&self) -> Option<String> {
        let (details, tried, mut rows) = (&self.details, self.details.tried.as_ref()?, Rows::default());
        let attempts = self.cases + self.discarded;
        rows.add(
            "cases",
            &format!("{} checked in {:.2} s, {} discarded", self.cases, self.seconds, self.discarded),
        );
        if tried.measured > 0 {
            rows.add("distinct", &format!("{} of the sources", percent(tried.distinct, tried.measured)));
        }
        rows.add("made as", &in_a_line(&tried.origins));
        if tried.largest > 0 {
            let (small, large) = tried.sizes.split_at(tried.sizes.len().min(6));
            let sizes =
                [small, &[("32 or more".to_owned(), large.iter().map(|class| class.1).sum())]].concat();
            rows.add("sizes", &format!("{}; up to {}", in_a_line(&sizes), tried.largest));
        }
        rows.add("discarded", &table(&commonest_first(details.discards.clone()), attempts));
        rows.add("excused", &table(&details.excused, attempts));
        let calls = details.calls_by_method.iter().map(|method| method.1).sum();
        rows.add("calls", &table(&details.calls_by_method, calls));
        for (label, counts) in &tried.labels {
            rows.add("label", &format!("{label}\n{}", table(counts, self.cases)));
        }
        rows.add("covers", &table(&tried.covers, self.cases));
        rows.add("samples", &tried.samples.join("\n"));
        let name = if self.test.is_empty() { &tried.subject } else { &self.test };
        Some(format!("{name} tried `{}`:{}", tried.claim, rows.0))
    }
}
