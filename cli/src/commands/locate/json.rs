//! Renders the findings as JSON.

use serde::Serialize;

use super::Findings;
use crate::locate::{Formula, Ranked, View};
use crate::spectra::LineLocation;

#[derive(Serialize)]
pub(super) struct JsonReport<'a> {
    formula: Formula,
    flitsr: bool,
    seed: Option<u64>,
    #[serde(flatten)]
    whole: JsonRanking<'a>,
    clusters: Vec<JsonCluster<'a>>,
}

#[derive(Serialize)]
struct JsonCluster<'a> {
    command: String,
    #[serde(flatten)]
    ranking: JsonRanking<'a>,
}

#[derive(Serialize)]
struct JsonRanking<'a> {
    /// The names of the failing tests.
    tests: Vec<&'a str>,
    failed: u64,
    passed: u64,
    #[serde(rename = "ranking")]
    lines: Vec<JsonLine<'a>>,
}

#[derive(Serialize)]
struct JsonLine<'a> {
    file: Option<&'a str>,
    #[serde(rename = "line")]
    number: Option<u64>,
    /// The entity's name in the spectra, which may be any string if they were imported.
    name: &'a str,
    score: f64,
    failed: u64,
    passed: u64,
    picked: bool,
}

pub(super) fn render<'a>(findings: &'a Findings<'_>) -> JsonReport<'a> {
    let line = |&Ranked { line, score, covering, is_picked, .. }: &Ranked| {
        let name = findings.line_name(line);
        let LineLocation { file, line: number } = LineLocation::of(name);
        JsonLine {
            file,
            number,
            name,
            score,
            failed: covering.failed,
            passed: covering.passed,
            picked: is_picked,
        }
    };
    let ranking = |view: &View| JsonRanking {
        tests: findings.test_names(view),
        failed: view.runs.failed,
        passed: view.runs.passed,
        lines: view.ranking.iter().map(line).collect(),
    };
    let cluster = |view| JsonCluster { command: findings.command(view), ranking: ranking(view) };
    JsonReport {
        formula: findings.method.formula,
        flitsr: findings.method.flitsr,
        seed: findings.spectra.seed,
        whole: ranking(&findings.located.whole),
        clusters: findings.located.clusters.iter().map(cluster).collect(),
    }
}
