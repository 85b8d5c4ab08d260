//! Ending a test: showing its warnings and failures.

use std::io::Write;
use std::sync::Mutex;

use super::{FailureKind, Report};
use crate::input::Drawable;
use crate::support::{CollectVec, lock};
use crate::value::Value;

/// What a test prints.
pub(crate) struct Summary {
    /// The warnings, and then the notes.
    remarks: Vec<String>,
    failures: Vec<String>,
}

impl Summary {
    pub(crate) fn of(report: &Report) -> Self {
        let are_denied = report.failures.iter().any(|failure| failure.kind == FailureKind::Warning);
        let warnings =
            report.warnings.iter().filter(|_| !are_denied).map(|warning| format!("warning: {warning}"));
        Self {
            remarks: warnings.chain(report.details.notes.clone()).collect_vec(),
            failures: report.failures.iter().map(ToString::to_string).collect_vec(),
        }
    }

    /// The text in which a worker process hands the summary to its test.
    pub(crate) fn into_text(self) -> String {
        (self.remarks, self.failures).encode().to_string()
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        Drawable::decode(&Value::parse(text)?).map(|(remarks, failures)| Self { remarks, failures })
    }

    /// Shows the remarks, and fails the test if there are failures.
    pub(crate) fn conclude(self) {
        self.remarks.iter().for_each(|remark| show_once(remark));
        if !self.failures.is_empty() {
            let message = self.failures.join("\n\n");
            eprintln!("\n{message}\n");
            // Not `panic!`: a backtrace through this crate would bury the message and say nothing.
            std::panic::resume_unwind(Box::new(message));
        }
    }
}

/// Shows a warning unless one with the same first line was shown, as each test of a function finds the same overflow.
fn show_once(warning: &str) {
    static SHOWN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let headline = warning.lines().next().unwrap_or("").to_owned();
    let mut shown = lock(&SHOWN);
    if !shown.contains(&headline) {
        shown.push(headline);
        // This bypasses libtest's capture, which hides the output of a passing test.
        let _ = std::io::stderr().write_all(format!("\n{warning}\n\n").as_bytes());
    }
}
