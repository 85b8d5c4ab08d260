//! The findings for other programs.

use serde::Serialize;

use super::Findings;
use crate::locate::{Formula, Ranked, View};
use crate::spectra::Place;

#[derive(Serialize)]
pub(super) struct Located<'a> {
    formula: Formula,
    flitsr: bool,
    seed: Option<u64>,
    #[serde(flatten)]
    whole: Ranking<'a>,
    clusters: Vec<Cluster<'a>>,
}

#[derive(Serialize)]
struct Cluster<'a> {
    command: String,
    #[serde(flatten)]
    ranking: Ranking<'a>,
}

#[derive(Serialize)]
struct Ranking<'a> {
    /// The failing ones.
    tests: Vec<&'a str>,
    failed: u64,
    passed: u64,
    #[serde(rename = "ranking")]
    lines: Vec<Line<'a>>,
}

#[derive(Serialize)]
struct Line<'a> {
    file: Option<&'a str>,
    #[serde(rename = "line")]
    number: Option<u64>,
    /// As in the spectra, where it need not be a line at all.
    name: &'a str,
    score: f64,
    failed: u64,
    passed: u64,
    picked: bool,
}

pub(super) fn of<'a>(findings: &'a Findings<'_>) -> Located<'a> {
    let line = |&Ranked { line, score, covering, is_picked, .. }: &Ranked| {
        let name = findings.line_name(line);
        let Place { file, line: number } = Place::of(name);
        Line {
            file,
            number,
            name,
            score,
            failed: covering.failed,
            passed: covering.passed,
            picked: is_picked,
        }
    };
    let ranking = |view: &View| Ranking {
        tests: findings.test_names(view),
        failed: view.runs.failed,
        passed: view.runs.passed,
        lines: view.ranking.iter().map(line).collect(),
    };
    let cluster = |view| Cluster { command: findings.command(view), ranking: ranking(view) };
    Located {
        formula: findings.method.formula,
        flitsr: findings.method.flitsr,
        seed: findings.spectra.seed,
        whole: ranking(&findings.located.whole),
        clusters: findings.located.clusters.iter().map(cluster).collect(),
    }
}
