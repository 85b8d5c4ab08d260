//! `cargo morphcheck learn`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use morphcheck::__private::cli::protocol::Task;
use morphcheck::__private::cli::{ModelLine, RecordedCall, read_lines};
use serde::Serialize;

use crate::learn::{infer, merge};
use crate::project::{Ending, Limits, Project, Selection, folder_of, in_parallel};
use crate::terminal::{self, count, plain};

#[derive(Debug, clap::Args)]
pub struct Learn {
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct LearnOutput {
    models: Vec<ModelUpdate>,
    /// The tests that failed, and so were not learned from.
    failed: Vec<String>,
}

#[derive(Serialize)]
struct ModelUpdate {
    #[serde(rename = "type")]
    owner: String,
    file: PathBuf,
    /// The number of distinct calls that were recorded.
    calls: usize,
    properties: usize,
    added: Vec<String>,
    dropped: Vec<String>,
    suppressed: usize,
}

impl Learn {
    /// Returns whether a test failed.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.selection)?;
        let (lines, failed) = self.record(&project)?;
        let mut by_file = BTreeMap::<PathBuf, Vec<RecordedCall>>::new();
        for call in lines.iter().filter_map(|line| RecordedCall::read(line)) {
            if project.members().iter().any(|package| folder_of(package) == Path::new(&call.package)) {
                by_file.entry(Path::new(&call.package).join(&call.model)).or_default().push(call);
            }
        }
        if !failed.is_empty() {
            terminal::warn(&format!(
                "nothing was learned from what failed: {}\nif it passes in `cargo test`, a `&self` method has effects; give that `#[sequences(skip)]`",
                plain(&failed.join(", "))
            ));
        }
        ensure!(
            !by_file.is_empty(),
            "no passing test calls a method of a type with `#[sequences]`; a model is learned from your own tests, and \
             not from generated ones"
        );
        let progress = terminal::progress("Learning", Some(by_file.len()));
        let update = |(file, calls): (&PathBuf, &Vec<RecordedCall>)| {
            self.update(file, file.strip_prefix(project.root()).unwrap_or(file), calls)
        };
        let models = progress.wrap_iter(by_file.iter()).map(update).collect::<Result<_>>()?;
        drop(progress);
        let output = LearnOutput { models, failed };
        if self.json {
            terminal::print_json(&output)
        } else {
            terminal::print(&output.models.iter().map(ModelUpdate::text).collect::<String>())
        }?;
        Ok(!output.failed.is_empty())
    }

    /// The distinct calls that the passing tests recorded, one a line, and the names of the tests that failed.
    fn record(&self, project: &Project) -> Result<(BTreeSet<String>, Vec<String>)> {
        let special = project.tools_build("learn", Some("MORPHCHECK_LEARNING"))?;
        let mut tests = project.tests(Some(&special), &self.limits)?;
        tests.retain(|test| test.generated.is_none());
        let progress = terminal::progress("Running", Some(tests.len()));
        let recorded = in_parallel(&tests, self.limits.jobs, |test| {
            progress.set_message(plain(&test.name));
            let folder = project.scratch()?;
            let (task, variables) =
                (Task::RecordCalls(folder.path().to_owned()), [("MORPHCHECK_SAVE", OsStr::new("0"))]);
            let passed = test.run_with(task, &variables, self.limits.timeout)?.ending == Ending::Passed;
            progress.inc(1);
            let texts = fs::read_dir(folder.path())?.map(|file| Ok(fs::read_to_string(file?.path())?));
            passed.then(|| texts.collect::<Result<String>>()).transpose()
        })?;
        let failed =
            tests.iter().zip(&recorded).filter(|(_, text)| text.is_none()).map(|(test, _)| test.name.clone());
        Ok((
            recorded.iter().flatten().flat_map(|text| text.lines().map(str::to_owned)).collect(),
            failed.collect(),
        ))
    }

    fn update(&self, file: &Path, shown: &Path, calls: &[RecordedCall]) -> Result<ModelUpdate> {
        let bytes = if file.exists() {
            fs::read(file).with_context(|| format!("cannot read {}", shown.display()))?
        } else {
            Vec::new()
        };
        let old = read_lines(&bytes).map_err(|(line, why)| anyhow!("{}:{line}: {why}", shown.display()))?;
        for (number, (_, parsed)) in (1..).zip(&old) {
            if let ModelLine::Unreadable(why) = parsed {
                terminal::warn(&format!("{}:{number}: {why}; the line is kept", shown.display()));
            }
        }
        let tested: BTreeSet<&str> = calls.iter().map(|call| call.method.as_str()).collect();
        let owner = &calls[0].owner;
        let merged = merge(&old, owner, &Vec::from_iter(tested), &infer(calls));
        let text = if bytes.contains(&b'\r') { merged.text.replace('\n', "\r\n") } else { merged.text };
        if !self.dry_run && text.as_bytes() != bytes {
            crate::files::replace(file, &text)?;
        }
        Ok(ModelUpdate {
            owner: owner.clone(),
            file: shown.to_owned(),
            calls: calls.len(),
            properties: merged.properties,
            added: merged.added,
            dropped: merged.dropped,
            suppressed: merged.suppressed,
        })
    }
}

impl ModelUpdate {
    fn text(&self) -> String {
        let properties = if self.properties == 1 {
            "1 property".to_owned()
        } else {
            format!("{} properties", self.properties)
        };
        let mut lines = vec![format!(
            "{}: {properties} from {}, in {}",
            console::style(&self.owner).bold(),
            count(self.calls, "different call"),
            self.file.display()
        )];
        lines.extend(
            self.dropped.iter().map(|line| console::style(format!("  - {}", plain(line))).red().to_string()),
        );
        lines.extend(
            self.added.iter().map(|line| console::style(format!("  + {}", plain(line))).green().to_string()),
        );
        lines.extend(
            (self.suppressed > 0)
                .then(|| format!("  {} that you deleted or rewrote stayed out", self.suppressed)),
        );
        lines.join("\n") + "\n"
    }
}
