//! `cargo morphcheck auto`.

mod test_file;

use std::fmt::Write;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use test_file::TestFile;

use crate::auto::{self, Budget, Confidence, Finding, Obstacle, Results, Wanted};
use crate::files;
use crate::project::{Selection, seconds, variables};
use crate::terminal::{self, count, plain};

#[derive(Debug, clap::Args)]
#[allow(clippy::struct_excessive_bools, reason = "these are flags")]
pub struct Auto {
    /// A published crate, in place of the package here
    #[arg(long = "crate", value_name = "NAME[@VERSION]", conflicts_with_all = ["package", "manifest_path"])]
    published: Option<String>,
    /// How long to search, after the build
    #[arg(long, value_name = "SECS", default_value = "60", value_parser = seconds)]
    time: Duration,
    /// End the search sooner, after this many sequences on each core
    #[arg(long, value_name = "N")]
    cases: Option<NonZero<u64>>,
    /// How many cores to use [default: all]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Show the findings of low confidence too, and the functions that were not called
    #[arg(long)]
    all: bool,
    /// Add the tests that are shown to this file. A new file also gets annotations to start from
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Let the crate's functions change files, use the network and start programs
    #[arg(long)]
    no_sandbox: bool,
    /// This package of the workspace
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// Turn on these features
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    all_features: bool,
    /// Turn off the default features
    #[arg(long)]
    no_default_features: bool,
    /// The project's Cargo.toml
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// Where to build [default: `CARGO_TARGET_DIR`, or else your cache folder]
    #[arg(long, value_name = "DIR")]
    target_dir: Option<PathBuf>,
    /// Do not use the network
    #[arg(long)]
    offline: bool,
}

fn lines(text: &str, before: &str) -> String {
    text.lines().map(|line| [before, &plain(line), "\n"].concat()).collect()
}

fn needs(finding: &Finding) -> String {
    if finding.needs.is_empty() {
        String::new()
    } else {
        format!("\nThe test names other crates: `cargo add --dev {}`", finding.needs.join(" "))
    }
}

impl Auto {
    fn selection(&self) -> Selection {
        let mut selection = Selection::default();
        (selection.package, selection.features) =
            (Vec::from_iter(self.package.clone()), self.features.clone());
        (selection.all_features, selection.no_default_features) =
            (self.all_features, self.no_default_features);
        (selection.manifest_path, selection.target_dir) =
            (self.manifest_path.clone(), self.target_dir.clone());
        selection.offline = self.offline;
        selection
    }

    fn shown<'r>(&self, results: &'r Results) -> impl Iterator<Item = &'r Finding> {
        results.findings.iter().filter(|finding| self.all || finding.confidence == Confidence::High)
    }

    /// Returns whether there is a finding of high confidence.
    pub fn run(&self) -> Result<bool> {
        let selection = self.selection();
        self.write.iter().try_for_each(|path| files::ensure_writable(path))?;
        let wanted =
            self.published.as_deref().map_or_else(|| Wanted::local(&selection), Wanted::published)?;
        let jobs = self.jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get);
        let seed = variables::seed(None)?.unwrap_or_else(variables::fresh_seed);
        let budget = Budget { time: self.time, cases: self.cases.map_or(0, NonZero::get), jobs, seed };
        let results = auto::run(wanted, &selection, !self.no_sandbox, budget)?;
        if self.json { terminal::print_json(&results) } else { terminal::print(&self.text(&results)) }?;
        self.write.iter().try_for_each(|path| self.save(path, &results))?;
        Ok(results.findings.iter().any(|finding| finding.confidence == Confidence::High))
    }

    fn text(&self, results: &Results) -> String {
        let mut text = String::new();
        for finding in self.shown(results) {
            let confidence = if finding.confidence == Confidence::High {
                style("high").red()
            } else {
                style("low").yellow()
            };
            let about = format!("{}\n{}.{}", finding.message, capitalised(finding.reason), needs(finding));
            let title = style(plain(&finding.function)).bold();
            _ = write!(
                text,
                "\n{}: {title}\n{}\n{}",
                confidence.bold(),
                lines(&about, "  "),
                lines(&finding.test, "    ")
            );
        }
        if self.all && !results.skipped.is_empty() {
            text += "\nnot called, or not to the end:\n";
            results.skipped.iter().for_each(|Obstacle { function, reason }| {
                text += &lines(&format!("{function}: {reason}"), "  ");
            });
        }
        let Results { name, version, cases, functions, findings, skipped, .. } = results;
        let high = findings.iter().filter(|finding| finding.confidence == Confidence::High).count();
        let (public, low) = (count(functions.public, "public function"), findings.len() - high);
        _ = writeln!(
            text,
            "\n{name} {version}: {} of high confidence, and {low} of low",
            count(high, "finding")
        );
        _ = writeln!(text, "called {} of {public}, in {}", functions.called, count(*cases, "sequence"));
        let refused = skipped.iter().filter(|obstacle| obstacle.reason == auto::REFUSED).count();
        if refused > 0 {
            _ = writeln!(text, "the sandbox stopped {}", count(refused, "function"));
        }
        if !self.all && low + skipped.len() > 0 {
            text += "`--all` shows the findings of low confidence, and what was not called\n";
        }
        text
    }

    fn save(&self, path: &Path, results: &Results) -> Result<()> {
        let old = path.is_file().then(|| files::read(path)).transpose();
        let old = old.with_context(|| format!("cannot add to {}", path.display()))?.unwrap_or_default();
        let file = TestFile::new(old, results, self.shown(results), self.published.is_some());
        files::replace(path, &file.text)?;
        terminal::status("Saved", &format!("{} in {}", count(file.added, "new test"), path.display()));
        Ok(())
    }
}

fn capitalised(sentence: &str) -> String {
    sentence[..1].to_uppercase() + &sentence[1..]
}
