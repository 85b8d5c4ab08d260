//! Renders the findings for a terminal.

use console::{style, truncate_str};

use super::Findings;
use crate::locate::{Ranked, View};
use crate::spectra::LineLocation;
use crate::terminal::{count, plain};

/// How many test names are printed. The JSON and HTML output list all of them.
const MAX_TEST_NAMES: usize = 6;
const MAX_CLUSTERS: usize = 8;
const SOURCE_WIDTH: usize = 90;

pub(super) fn render(findings: &Findings<'_>, top: usize) -> String {
    let (whole, clusters) = (&findings.located.whole, &findings.located.clusters);
    let mut parts = vec![format!("{}: {}", style(findings.headline()).bold(), tests(findings, whole))];
    if whole.suspects().next().is_some() {
        parts.extend([
            format!("The most suspicious lines, by {}:", findings.formula()),
            table(findings, whole, top),
        ]);
    }
    if clusters.len() > 1 {
        parts.push(style(format!("There seem to be {} faults.", clusters.len())).bold().to_string());
        for (number, cluster) in (1..).zip(clusters).take(MAX_CLUSTERS) {
            let runs =
                if findings.has_cases() { count(cluster.runs.failed, "run") + " of " } else { String::new() };
            parts.push(format!(
                "{} {runs}{}",
                style(format!("Fault {number}:")).bold(),
                tests(findings, cluster)
            ));
            parts.push(table(findings, cluster, top.div_ceil(2)));
            parts.push(format!("  its suite: {}", findings.command(cluster)));
        }
        parts.extend(
            (clusters.len() > MAX_CLUSTERS).then(|| "`--html` and `--json` have the others.".to_owned()),
        );
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n\n") + "\n"
}

fn tests(findings: &Findings<'_>, view: &View) -> String {
    let names = findings.test_names(view);
    let more = if names.len() > MAX_TEST_NAMES {
        format!(" and {} more", names.len() - MAX_TEST_NAMES)
    } else {
        String::new()
    };
    plain(&names[..names.len().min(MAX_TEST_NAMES)].join(", ")) + &more
}

fn table(findings: &Findings<'_>, view: &View, top: usize) -> String {
    let suspects: Vec<&Ranked> = view.suspects().collect();
    let (shown, hidden) = suspects.split_at(top.min(suspects.len()));
    let Some(last) = shown.last() else { return String::new() };
    let cells = |ranked: &&Ranked| {
        let name = findings.line_name(ranked.line);
        let source = findings.files.line(LineLocation::of(name)).unwrap_or_default();
        [
            format!("{}{:.2}", if ranked.is_picked { "* " } else { "" }, ranked.score),
            format!("{}/{}", ranked.covering.failed, view.runs.failed),
            format!("{}/{}", ranked.covering.passed, view.runs.passed),
            plain(name),
            truncate_str(&plain(source.trim()), SOURCE_WIDTH, "…").into_owned(),
        ]
    };
    let heads = ["score", "failing", "passing", "line", ""].map(str::to_owned);
    let rows: Vec<[String; 5]> = std::iter::once(heads).chain(shown.iter().map(cells)).collect();
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let row = |(number, [score, failing, passing, line, source]): (usize, &[String; 5])| {
        let text = format!("  {score:>a$}  {failing:>b$}  {passing:>c$}  {line:<d$}  {source}");
        match style(text.trim_end()) {
            head if number == 0 => head.dim(),
            best if shown[number - 1].score == shown[0].score || shown[number - 1].is_picked => best.red(),
            other => other,
        }
        .to_string()
    };
    let mut lines: Vec<String> = rows.iter().enumerate().map(row).collect();
    let tied = hidden.iter().filter(|ranked| ranked.score == last.score).count();
    if tied > 0 {
        lines.push(style(format!("  and {tied} more with that score; `--top` shows more")).dim().to_string());
    }
    lines.join("\n")
}
