//! The report that a generated test writes for `MORPHCHECK_REPORT`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Begins the line of a failure that says how to see it again.
const AGAIN: &str = "\n  again: ";

/// The report in a folder that one test was given. `None` if it left none.
pub fn read_report<T: DeserializeOwned>(folder: &Path) -> Result<Option<T>> {
    let mut files = fs::read_dir(folder)?.flatten().map(|file| file.path());
    // A test that was killed may have left a draft.
    let file = files.find(|file| file.extension().is_some_and(|extension| extension == "json"));
    let read = |file| {
        serde_json::from_slice(&fs::read(file)?)
            .context("cannot read a test's report; use the same release of morphcheck and `cargo morphcheck`")
    };
    file.map(read).transpose()
}

/// The fields that a search reads.
#[derive(Debug, Default, Deserialize)]
pub struct Report {
    pub cases: u64,
    pub seconds: f64,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
    pub failures: Vec<Failure>,
    #[serde(rename = "_search")]
    pub search: Progress,
}

/// How far a guided search got. One that died has no figures.
#[derive(Debug, Default, Deserialize)]
pub struct Progress {
    /// How many cases it keeps, and how many blocks those run.
    pub corpus: Option<u64>,
    pub blocks: Option<u64>,
    /// For `reach`: the least distance to the line, and the block that has it.
    pub distance: Option<u32>,
    pub block: Option<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub kind: String,
    pub message: String,
    /// `None` unless a regression file has its input.
    #[serde(rename = "_regression", skip_serializing)]
    pub regression: Option<Regression>,
    /// The fields that are only passed on.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

/// The message of the later one tells more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Regression {
    Replayed,
    Saved,
}

impl Failure {
    /// Of a test that could not say what it was running.
    pub(super) fn crash(message: String) -> Self {
        let blank = json!({"found_at": 0, "source": {}, "follow_up": {}, "operands": {}, "calls": []});
        let rest = blank.as_object().cloned().unwrap_or_default();
        Self { kind: "crash".to_owned(), message, regression: None, rest }
    }

    /// Whether it ended its process, and with that the task.
    pub fn is_fatal(&self) -> bool {
        self.kind == "hang" || self.kind == "crash"
    }

    pub fn is_vacuous(&self) -> bool {
        self.kind == "vacuous"
    }

    /// The test suggests its seed, but in a plain build that draws other cases. `command` is the one that found it.
    pub(super) fn say_how_to_repeat(&mut self, command: &str, selection: &str) {
        let command =
            if self.regression.is_some() { "test".to_owned() } else { format!("morphcheck {command}") };
        if let Some((before, after)) = self.message.split_once(AGAIN) {
            let rest = &after[after.find('\n').unwrap_or(after.len())..];
            self.message = format!("{before}{AGAIN}cargo {command} {selection}{rest}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_saved_failure_is_repeated_by_plain_tests() {
        for (regression, command) in
            [(Some("saved"), "cargo test"), (Some("replayed"), "cargo test"), (None, "cargo morphcheck fuzz")]
        {
            let text = |again: &str| format!("`f` panics\n\n  found at case 3\n  again: {again} f\n  more");
            let message = text("MORPHCHECK_SEED=1 cargo test");
            let written =
                json!({"kind": "panic", "message": message, "_regression": regression, "found_at": 3});
            let mut failure: Failure = serde_json::from_value(written).unwrap();
            failure.say_how_to_repeat("fuzz", "f");
            assert_eq!(json!(failure), json!({"kind": "panic", "message": text(command), "found_at": 3}));
        }
    }
}
