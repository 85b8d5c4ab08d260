//! The cargo package that calls the crate under test. It lies in a cache, so that the crate's own folder stays as it is.

mod library;
mod source;
mod subject;

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use rustc_hash::FxBuildHasher;
pub use source::Source;
pub use subject::{Subject, Wanted};

use super::api::rustdoc::Crate;
use super::oracle::Oracle;
use crate::coverage::{AUTO_PROBE, can_instrument};
use crate::project::{CargoOutput, Instrumentation, Project, Selection, SpecialBuild, run_cargo};

/// The lints that deny by default are about code that panics, which is the point here.
const HEADER: &str =
    "#![allow(warnings, arithmetic_overflow, unconditional_panic, invalid_from_utf8, let_underscore_lock)]\n";

/// Generated code, and which item each of its lines belongs to.
#[derive(Default)]
pub struct Listing {
    text: String,
    owners: Vec<Option<usize>>,
}

impl Listing {
    pub fn add(&mut self, owner: Option<usize>, code: &str) {
        for line in code.lines() {
            self.text.extend([line, "\n"]);
            self.owners.push(owner);
        }
    }

    /// The item that an error is about. It may have been found in a macro, or in a function that the item instantiates.
    fn blame(&self, error: &Diagnostic, file: &str) -> Option<usize> {
        let in_file = |span: &DiagnosticSpan| {
            let mut callers = std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
            let line = callers.find(|span| span.file_name == file)?.line_start;
            *self.owners.get(line.checked_sub(1 + HEADER.lines().count())?)?
        };
        let primary = error.spans.iter().filter(|span| span.is_primary);
        primary
            .chain(&error.spans)
            .find_map(in_file)
            .or_else(|| error.children.iter().find_map(|note| self.blame(note, file)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Main,
    Tests,
}

/// The path of a program, or else the items that rustc refuses, each with its first error.
pub type Built = Result<PathBuf, HashMap<usize, String>>;

pub struct Harness {
    pub subject: Subject,
    pub folder: PathBuf,
    pub is_instrumented: bool,
    name: String,
    project: Project,
    build: SpecialBuild,
    /// Another run on the same crate waits for this one.
    _lock: File,
}

fn cache(selection: &Selection) -> Result<PathBuf> {
    let stated = selection.target_dir.clone().or(std::env::var_os("CARGO_TARGET_DIR").map(PathBuf::from));
    let parent = stated.or(dirs::cache_dir()).context("there is no cache folder; pass `--target-dir`")?;
    Ok(std::path::absolute(parent)?)
}

impl Harness {
    pub fn create(wanted: Wanted, selection: &Selection) -> Result<Self> {
        let target_dir = cache(selection)?;
        let cache = target_dir.join("morphcheck").join("auto");
        let name = format!(
            "auto-{}-{:08x}",
            wanted.name,
            FxBuildHasher.hash_one((wanted.key(), selection.package_flags())) as u32
        );
        let folder = cache.join(&name);
        let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
        let lock = lock.with_context(|| format!("cannot write to {}", folder.display()))?;
        lock.lock().context("cannot lock the harness")?;

        let subject = wanted.resolve(&folder, &name, selection)?;
        let (manifest_path, offline) = (Some(folder.join("Cargo.toml")), selection.offline);
        let mut own = Selection::default();
        (own.manifest_path, own.target_dir, own.offline) = (manifest_path, Some(target_dir), offline);
        let project = Project::open(&own)?;
        let is_instrumented = can_instrument(&project.tools.triple);
        let mut build = if is_instrumented {
            AUTO_PROBE.prepare(&project, &[])?
        } else {
            project.tools_build("auto-plain", None)?
        };
        build.instrumentation.packages.push(subject.folder.clone());
        build.instrumentation.test_flags.push("-Copt-level=0".to_owned());
        Ok(Self { subject, folder, is_instrumented, name, project, build, _lock: lock })
    }

    fn does_not_build(&self, messages: &str) -> anyhow::Error {
        eprintln!("{}", messages.trim_end());
        anyhow::anyhow!("`{}` does not build; cargo's messages are above", self.subject.name)
    }

    pub fn document(&self) -> Result<Crate> {
        // `RUSTC_BOOTSTRAP` makes build scripts run again, so this build has its own folder.
        let (folder, instrumentation) = (self.folder.join("docs"), Instrumentation::default());
        let json = folder
            .join(&self.project.tools.triple)
            .join("doc")
            .join(format!("{}.json", self.subject.crate_name));
        let mut cargo = self.project.cargo(
            "rustdoc",
            "human",
            Some(&SpecialBuild { folder, instrumentation, switch: None }),
        )?;
        cargo.args([
            "--lib",
            "--package",
            &self.subject.id,
            "--",
            "-Zunstable-options",
            "--output-format=json",
        ]);
        cargo.args(self.subject.is_local.then_some("--cap-lints=allow")).env("RUSTC_BOOTSTRAP", "1");
        let CargoOutput { has_succeeded, messages, .. } = run_cargo(&mut cargo)?;
        if !has_succeeded {
            return Err(self.does_not_build(&messages));
        }
        Crate::parse(
            &fs::read_to_string(&json)
                .with_context(|| format!("rustdoc has not written {}", json.display()))?,
        )
    }

    /// Adds morphcheck to the manifest, and the crates whose items the API may mention.
    pub fn complete(&mut self, docs: &Crate) -> Result<()> {
        let library = library::unpack(self.folder.parent().expect("the harness is in the cache"))?;
        let linked = docs.external_crates.values().map(|other| other.name.as_str()).collect::<Vec<_>>();
        self.subject.complete_manifest(&self.folder, &self.name, &library, &linked)
    }

    pub fn build(&self, program: Program, listing: &Listing) -> Result<Built> {
        let (file, target) = match program {
            Program::Main => ("main.rs", format!("--bin={}", self.name)),
            Program::Tests => ("tests.rs", format!("--test={}-tests", self.name)),
        };
        if program == Program::Tests {
            // Cargo builds the binary for a test too.
            fs::write(self.folder.join("main.rs"), "fn main() {}")?;
        }
        fs::write(self.folder.join(file), [HEADER, &listing.text].concat())?;
        let mut cargo = self.project.cargo("build", "json", Some(&self.build))?;
        let CargoOutput { has_succeeded, printed, messages } = run_cargo(cargo.arg(target))?;
        let (mut executable, mut refused, mut others) = (None, HashMap::new(), String::new());
        let mut is_own = true;
        for message in printed.iter().filter_map(|line| serde_json::from_str(line).ok()) {
            match message {
                Message::CompilerArtifact(built) if built.target.src_path.ends_with(file) => {
                    executable = built.executable.or(executable);
                }
                Message::CompilerMessage(said) if said.message.level == DiagnosticLevel::Error => {
                    is_own &= said.target.name.starts_with(&self.name);
                    match listing.blame(&said.message, file).filter(|_| is_own) {
                        Some(item) => _ = refused.entry(item).or_insert(said.message.message),
                        None => others.extend(said.message.rendered),
                    }
                }
                _ => {}
            }
        }
        match executable.filter(|_| has_succeeded) {
            Some(executable) => Ok(Ok(executable.into())),
            None if !refused.is_empty() => Ok(Err(refused)),
            None if !is_own || others.is_empty() => Err(self.does_not_build(&(others + &messages))),
            None => {
                eprintln!("{others}");
                bail!("the harness in {} does not build; cargo's messages are above", self.folder.display())
            }
        }
    }

    /// Builds as many of the items as rustc accepts, with `rest` after them. Returns the program, and which items it has.
    pub fn build_some(&self, program: Program, items: &[String], rest: &str) -> Result<(PathBuf, Vec<bool>)> {
        let mut is_kept = vec![true; items.len()];
        loop {
            let mut listing = Listing::default();
            items
                .iter()
                .enumerate()
                .filter(|(at, _)| is_kept[*at])
                .for_each(|(at, item)| listing.add(Some(at), item));
            listing.add(None, rest);
            match self.build(program, &listing)? {
                Ok(executable) => return Ok((executable, is_kept)),
                Err(refused) => refused.keys().for_each(|&at| is_kept[at] = false),
            }
        }
    }

    /// Has rustc answer the oracle's open questions. Returns whether it had assumed something that is not so.
    pub fn settle(&self, oracle: &mut Oracle) -> Result<bool> {
        let questions = oracle.take_questions();
        if questions.is_empty() {
            return Ok(false);
        }
        let (_, answers) = self.build_some(Program::Main, &questions, "fn main() {}")?;
        let was_wrong = answers.contains(&false);
        oracle.learn(questions, answers);
        Ok(was_wrong)
    }

    /// A place in the sources as users know it: in the crate, in another package, or in the standard library.
    pub fn shorten(&self, place: &str) -> String {
        if let Ok(own) = Path::new(place).strip_prefix(&self.subject.folder) {
            return own.display().to_string();
        }
        let package = place.rfind("/src/").and_then(|src| place[..src].rfind('/'));
        package.map_or(place, |before| &place[before + 1..]).to_owned()
    }
}
