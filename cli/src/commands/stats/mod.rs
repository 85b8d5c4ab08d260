//! `cargo morphcheck stats`.

mod html;
mod items;

use std::path::PathBuf;

use anyhow::Result;
use console::style;
use morphcheck::__private::cli::protocol::report_json;
use serde_json::{Value, json};

use crate::coverage;
use crate::project::{Limits, Project, Selection};
use crate::terminal::{self, count, plain};
use items::{Item, LineState};

#[derive(Debug, clap::Args)]
pub struct Stats {
    /// Write a page with charts and the source of each function
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    selection: Selection,
}

impl Stats {
    /// Returns whether a test failed.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.selection)?;
        let (reports, spectra) = coverage::survey(&project, &self.limits)?;
        let items = items::gather(reports, spectra.as_ref(), project.root());
        if self.json {
            terminal::print_json(&json!({"items": items.iter().map(to_json).collect::<Result<Vec<_>>>()?}))?;
        } else {
            terminal::print(
                &(items.iter().map(text).collect::<String>()
                    + &style(headline(&items)).bold().to_string()
                    + "\n"),
            )?;
        }
        if let Some(path) = &self.html {
            crate::files::replace(path, &html::render(&items))?;
        }
        Ok(items.iter().any(|item| item.failures() > 0))
    }
}

fn headline(items: &[Item]) -> String {
    let reports = || items.iter().flat_map(|item| &item.reports);
    let mut parts = vec![
        count(reports().count(), "test"),
        count(reports().map(|report| report.cases).sum::<u64>(), "case"),
    ];
    let failed: usize = items.iter().map(Item::failures).sum();
    parts.extend((failed > 0).then(|| format!("{failed} failed")));
    if items.iter().any(|item| item.count(LineState::Reached) + item.count(LineState::Unreached) > 0) {
        parts.push(match items.iter().map(|item| item.count(LineState::Unreached)).sum::<usize>() {
            0 => "every line of the annotated code reached (what it calls is not measured)".to_owned(),
            unreached => format!("{} never reached", count(unreached, "line")),
        });
    }
    parts.join(", ")
}

fn text(item: &Item) -> String {
    let mut lines = vec![style(plain(&item.title())).bold().to_string()];
    for report in &item.reports {
        let remarks = report.warnings.iter().map(|warning| format!("warning: {warning}"));
        let blocks = report
            .tried_text()
            .into_iter()
            .chain(remarks)
            .chain(report.failures.iter().map(ToString::to_string));
        for block in blocks {
            lines.extend(
                block
                    .lines()
                    .map(|line| format!("  {}", plain(line)).trim_end().to_owned())
                    .chain([String::new()]),
            );
        }
    }
    if item.count(LineState::Unreached) > 0 {
        lines.push(style("  never reached:").yellow().to_string());
        let unreached = item.source.iter().filter(|line| line.state == LineState::Unreached);
        lines.extend(unreached.map(|line| format!("  {:>6}  {}", line.number, plain(line.text.trim()))));
        lines.push(String::new());
    }
    lines.join("\n") + "\n"
}

fn to_json(item: &Item) -> Result<Value> {
    let lines = |state| {
        item.source.iter().filter(|line| line.state == state).map(|line| line.number).collect::<Vec<_>>()
    };
    let tests = item.reports.iter().map(|report| serde_json::from_str::<Value>(&report_json(report)));
    Ok(json!({
        "name": item.name,
        "file": item.file,
        "line": item.line,
        "reached": lines(LineState::Reached),
        "unreached": lines(LineState::Unreached),
        "tests": tests.collect::<Result<Vec<_>, _>>()?,
    }))
}
