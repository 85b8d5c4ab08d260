//! Renders the findings as a self-contained HTML page.
//!
//! The user's text only reaches the page as JSON, which the script only turns into text nodes.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Findings;
use crate::locate::{Formula, Ranked, View};
use crate::spectra::LineLocation;

const PAGE: &str = include_str!("page.html");

pub(super) fn render(findings: &Findings<'_>) -> String {
    let names = &findings.spectra.entities.lines;
    let mut files = BTreeMap::<&str, Vec<Value>>::new();
    for (id, name) in names.iter().enumerate() {
        let LineLocation { file, line } = LineLocation::of(name);
        files.entry(file.unwrap_or("")).or_default().push(json!({"id": id, "number": line, "name": name}));
    }
    let file = |(name, lines)| json!({"name": name, "lines": lines, "source": findings.files.lines(name).as_deref()});
    let view = |view: &View, command: Option<String>| {
        // Tarantula and Ochiai scores range from 0 to 1. Other scores are coloured relative to the highest.
        let best = view.ranking.iter().map(|ranked| ranked.score).fold(f64::MIN_POSITIVE, f64::max);
        let scale =
            if matches!(findings.method.formula, Formula::Tarantula | Formula::Ochiai) { 1.0 } else { best };
        let line =
            |ranked: &Ranked| json!([ranked.line, ranked.score, ranked.covering.failed, ranked.is_picked]);
        json!({
            "tests": findings.test_names(view),
            "failed": view.runs.failed,
            "scale": scale,
            "command": command,
            "ranking": view.suspects().map(line).collect::<Vec<_>>(),
        })
    };
    let (whole, clusters) = (&findings.located.whole, &findings.located.clusters);
    let clusters = clusters
        .iter()
        .filter(|_| clusters.len() > 1)
        .map(|cluster| view(cluster, Some(findings.command(cluster))));
    let mut passing = vec![0; names.len()];
    whole.ranking.iter().for_each(|ranked| passing[ranked.line as usize] = ranked.covering.passed);
    let data = json!({
        "headline": findings.headline(),
        "formula": findings.formula(),
        "passed": whole.runs.passed,
        "passing": passing,
        "files": files.into_iter().map(file).collect::<Vec<_>>(),
        "views": std::iter::once(view(whole, None)).chain(clusters).collect::<Vec<_>>(),
    });
    // Escape `<`, so that the data cannot close the `<script>` element or open a comment.
    let data = data.to_string().replace('<', "\\u003c");
    PAGE.replace("/*STYLE*/", include_str!("page.css"))
        .replace("/*SCRIPT*/", include_str!("page.js"))
        .replacen("/*DATA*/", &data, 1)
}
