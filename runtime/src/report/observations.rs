//! `MORPHCHECK_OBSERVE`: a line for each case, in the `OpenPBTStats` format.

use std::fs::{self, File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::LazyLock;
use std::time::{SystemTime, UNIX_EPOCH};

use super::Report;
use super::json::{file_name, object, string};
use crate::engine::TriedCase;
use crate::support::CollectVec;

/// A viewer groups the lines of a run by this, and shows the latest run.
static RUN_START: LazyLock<f64> =
    LazyLock::new(|| SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64());

pub(crate) struct Observations {
    file: BufWriter<File>,
    test: String,
}

impl Observations {
    /// Each test of each run has a file of its own. Panics if that cannot be written.
    pub(crate) fn open(folder: &Path, test: &str) -> Self {
        let path =
            folder.join(file_name(test, &format!("{test} {} {}", std::process::id(), *RUN_START)) + "l");
        let file = fs::create_dir_all(folder)
            .and_then(|()| OpenOptions::new().create(true).append(true).open(&path));
        let file = file
            .unwrap_or_else(|error| panic!("MORPHCHECK_OBSERVE: cannot write {}: {error}", path.display()));
        Self { file: BufWriter::new(file), test: test.to_owned() }
    }

    fn write(&mut self, [status, reason, origin]: [&str; 3], arguments: &[(&str, &str)], features: String) {
        let shown: Vec<String> =
            arguments.iter().map(|(name, text)| format!("{name} = {text}")).collect_vec();
        let line = object([
            ("type", string("test_case")),
            ("run_start", RUN_START.to_string()),
            ("property", string(&self.test)),
            ("status", string(status)),
            ("status_reason", string(reason)),
            ("representation", string(&shown.join("\n"))),
            ("arguments", object(arguments.iter().map(|&(name, text)| (name, string(text))))),
            ("how_generated", string(origin)),
            ("features", features),
            ("coverage", "null".to_owned()),
            ("timing", "{}".to_owned()),
            ("metadata", "{}".to_owned()),
        ]);
        // One write a line, so that a crash leaves only whole lines.
        let written = self.file.write_all((line + "\n").as_bytes());
        written.unwrap_or_else(|error| panic!("MORPHCHECK_OBSERVE: cannot write: {error}"));
    }

    pub(crate) fn into_watcher(mut self) -> Box<dyn FnMut(&TriedCase<'_>)> {
        Box::new(move |case| {
            let (status, reason) =
                case.discard.as_deref().map_or(("passed", ""), |reason| ("gave_up", reason));
            let arguments = case.arguments.iter().map(|(name, text)| (*name, text.as_str())).collect_vec();
            // A viewer draws numbers as a histogram, and texts as categories.
            let labels = case.labels.iter().map(|&(label, value)| {
                (
                    label,
                    value
                        .parse::<f64>()
                        .ok()
                        .filter(|x| x.is_finite())
                        .map_or_else(|| string(value), |x| x.to_string()),
                )
            });
            let covers = case.covers.iter().map(|&(cover, is_met)| (cover, string(&is_met.to_string())));
            let features = object([("size", case.size.to_string())].into_iter().chain(labels).chain(covers));
            self.write([status, reason, case.origin], &arguments, features);
        })
    }

    pub(crate) fn add_failures(mut self, report: &Report) {
        for failure in &report.failures {
            let calls = failure.calls.join("\n");
            let source =
                failure.source.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect_vec();
            let arguments = if calls.is_empty() { source } else { vec![("calls", calls.as_str())] };
            let headline = failure.description.lines().next().unwrap_or("");
            self.write(["failed", headline, "shrunk"], &arguments, "{}".to_owned());
        }
    }
}
