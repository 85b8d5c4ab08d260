//! `cargo morphcheck locate`.

mod html;
mod json;
mod source;
mod text;

use std::path::PathBuf;

use anyhow::Result;

use super::spectra::SpectraArgs;
use crate::locate::{Located, Method, View, locate, operations};
use crate::project::Selection;
use crate::spectra::{LineLocation, Spectra};
use crate::terminal::{self, command_line, count, plain};
use source::SourceCache;

#[derive(Debug, clap::Args)]
pub struct Locate {
    /// How many lines to show of each ranking
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
    /// Write a page with the coloured source
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    method: Method,
    #[command(flatten)]
    source: SpectraArgs,
}

/// The data behind the text, JSON and HTML output.
struct Findings<'a> {
    spectra: &'a Spectra,
    labels: Vec<String>,
    located: Located,
    method: Method,
    selection: &'a Selection,
    files: SourceCache,
}

impl Locate {
    /// Returns whether a test failed.
    pub fn run(&self) -> Result<bool> {
        let (mut spectra, root) = self.source.load()?;
        self.source.filter(&mut spectra)?;
        let selection = &self.source.selection;
        let files = SourceCache::under(&root);
        let text = |name| files.line(LineLocation::of(name)).unwrap_or_default();
        let operations: Vec<usize> =
            spectra.entities.lines.iter().map(|name| operations(&text(name))).collect();
        if let Some(file) = self.source.spectra.as_ref().and_then(|path| files.changed_since(path)) {
            terminal::warn(&format!(
                "{} has changed since the spectra were written, so its lines may have moved",
                plain(&file)
            ));
        }
        let findings = Findings {
            spectra: &spectra,
            labels: spectra.labels(),
            located: locate(&spectra, &operations, self.method),
            method: self.method,
            selection,
            files,
        };
        let whole = &findings.located.whole;
        if whole.runs.failed == 0 {
            let hint = if self.source.spectra.is_some() { "; `--failing TEST` marks one" } else { "" };
            let message =
                format!("no failing test among {}, so there is nothing to locate{hint}", spectra.tests.len());
            if self.json { terminal::note(&message) } else { terminal::print(&(message + "\n"))? }
        } else if whole.suspects().next().is_none() {
            terminal::warn(
                "the failing tests ran no line of the workspace outside themselves; `cargo test` shows why they fail",
            );
        } else if whole.runs.passed == 0 {
            terminal::warn(
                "no passing test to compare with, so this only shows what the failing ones share; add one, or widen the selection",
            );
        }
        if self.json {
            terminal::print_json(&json::render(&findings))?;
        } else if whole.runs.failed > 0 {
            terminal::print(&text::render(&findings, self.top))?;
        }
        if let Some(path) = &self.html {
            crate::files::replace(path, &html::render(&findings))?;
            terminal::note(&format!("wrote {}", path.display()));
        }
        Ok(whole.runs.failed > 0)
    }
}

impl Findings<'_> {
    fn line_name(&self, line: u32) -> &str {
        self.spectra.entities.lines.name(line)
    }

    fn test_names(&self, view: &View) -> Vec<&str> {
        view.tests.iter().map(|&test| self.labels[test].as_str()).collect()
    }

    fn has_cases(&self) -> bool {
        self.spectra.tests.iter().any(|test| !test.cases.is_empty())
    }

    /// A summary such as `4 of 10 tests fail`, with the number of runs if there are generated cases.
    fn headline(&self) -> String {
        let (whole, all) = (&self.located.whole, self.spectra.tests.len());
        let tests = format!(
            "{} of {} {}",
            whole.tests.len(),
            count(all, "test"),
            if whole.tests.len() == 1 { "fails" } else { "fail" }
        );
        if !self.has_cases() {
            return tests;
        }
        format!(
            "{tests} ({} of {} runs, counting each generated case)",
            whole.runs.failed,
            whole.runs.failed + whole.runs.passed
        )
    }

    fn formula(&self) -> String {
        format!("{}{}", self.method.formula.name(), if self.method.flitsr { " with FLITSR" } else { "" })
    }

    /// The command that runs a cluster's failing tests together with all passing tests.
    fn command(&self, cluster: &View) -> String {
        let tests = &self.spectra.tests;
        let is_in = |test: &usize| tests[*test].passed || cluster.tests.contains(test);
        let (inside, outside): (Vec<usize>, Vec<usize>) = (0..tests.len()).partition(is_in);
        let name = |test: &usize| tests[*test].name.as_str();
        let mut names: Vec<&str> =
            Vec::from_iter(self.selection.include_ignored.then_some("--include-ignored"));
        if self.selection.has_filter() {
            names.extend(["--exact"].into_iter().chain(inside.iter().map(name)));
        } else {
            // `--skip` applies to every target, so do not skip a name that one of the cluster's tests also has.
            let skipped = outside
                .iter()
                .map(name)
                .filter(|skipped| cluster.tests.iter().all(|test| name(test) != *skipped));
            let skips: Vec<&str> = skipped.flat_map(|name| ["--skip", name]).collect();
            names.extend((!skips.is_empty()).then_some("--exact").into_iter().chain(skips));
        }
        let flags = [self.selection.package_flags(), self.selection.target_flags()].concat();
        let words = ["cargo", "test", "--no-fail-fast"].into_iter().chain(flags.iter().map(String::as_str));
        let line = command_line(words.chain((!names.is_empty()).then_some("--")).chain(names));
        self.spectra.seed.map_or(String::new(), |seed| format!("MORPHCHECK_SEED={seed} ")) + &line
    }
}
