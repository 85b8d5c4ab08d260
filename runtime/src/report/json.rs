//! The report as JSON. Writing it takes a few lines, where a crate would cost every user's build.

use std::fmt::Write;
use std::path::Path;

use super::{Failure, NearMiss, Report, Topic, Tried, storage};
use crate::input::listed;
use crate::support::stable_hash;

/// Raised only when a field changes its meaning. New fields may appear at any time.
const FORMAT: u32 = 1;

pub(super) fn string(text: &str) -> String {
    let mut json = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => json.extend(['\\', c]),
            '\n' => json.push_str("\\n"),
            '\0'..' ' => write!(json, "\\u{:04x}", c as u32).expect("a string takes any write"),
            _ => json.push(c),
        }
    }
    json + "\""
}

pub(super) fn object<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    listed("{", fields.into_iter().map(|(name, json)| format!("{}: {json}", string(name))), "}")
}

fn strings(texts: &[String]) -> String {
    listed("[", texts.iter().map(|text| string(text)), "]")
}

fn counts(counts: &[(String, u64)]) -> String {
    object(counts.iter().map(|(name, count)| (name.as_str(), count.to_string())))
}

/// A failure as a JSON object.
pub fn failure(failure: &Failure) -> String {
    let values =
        |values: &[(String, String)]| object(values.iter().map(|(name, text)| (name.as_str(), string(text))));
    object([
        ("kind", string(&failure.kind.to_string())),
        ("found_at", failure.found_at.to_string()),
        ("source", values(&failure.source)),
        ("follow_up", values(&failure.follow_up)),
        ("operands", values(&failure.operands)),
        ("calls", strings(&failure.calls)),
        ("message", string(&failure.to_string())),
    ])
}

/// What a test tried, as a JSON object.
fn tried(tried: &Tried) -> String {
    object([
        ("measured", tried.measured.to_string()),
        ("distinct", tried.distinct.to_string()),
        ("sizes", counts(&tried.sizes)),
        ("largest", tried.largest.to_string()),
        ("origins", counts(&tried.origins)),
        ("labels", object(tried.labels.iter().map(|(label, values)| (label.as_str(), counts(values))))),
        ("covers", counts(&tried.covers)),
        ("samples", strings(&tried.samples)),
    ])
}

/// A near miss as a JSON object.
pub fn near_miss(NearMiss { clause, held, counterexample, .. }: &NearMiss) -> String {
    let held = format!("{held:.6}");
    object([("clause", string(clause)), ("held", held), ("counterexample", string(counterexample))])
}

/// The name of a test's JSON file. A hash of `identity` tells apart tests with the same name.
pub fn file_name(test: &str, identity: &str) -> String {
    let name = test.replace("::", ".");
    let name: String = name.chars().filter(|c| c.is_alphanumeric() || "._".contains(*c)).take(60).collect();
    storage::portable(&format!("{name}-{:08x}.json", stable_hash(0, identity) as u32))
}

impl Report {
    /// Writes the JSON file. An error fails the test, unless that would hide a failure that the test found.
    pub(crate) fn write_json(&self, folder: &Path, Topic { spec, claim }: &Topic<'_>) {
        // Tests of several targets share the folder, and one test may check several subjects.
        let identity = format!("{} {} {}:{} {}", self.test, spec.name, spec.file, spec.line, claim.text);
        let path = folder.join(file_name(&self.test, &identity));
        // In one step, as another test may crash the process at any moment.
        if let Err(error) = storage::write_whole(&path, &self.to_json()) {
            let problem = format!("MORPHCHECK_REPORT: cannot write {}: {error}", path.display());
            assert!(!self.failures.is_empty(), "{problem}");
            eprintln!("{problem}");
        }
    }

    pub(super) fn to_json(&self) -> String {
        object([
            ("format", FORMAT.to_string()),
            ("test", string(&self.test)),
            ("seed", self.seed.to_string()),
            ("cases", self.cases.to_string()),
            ("discarded", self.discarded.to_string()),
            ("discards", counts(&self.details.discards)),
            ("excused", counts(&self.details.excused)),
            ("seconds", format!("{:.6}", self.seconds)),
            ("warnings", strings(&self.warnings)),
            ("calls_by_method", counts(&self.details.calls_by_method)),
            ("excused_panics", counts(&self.details.excused_panics)),
            ("skipped_methods", strings(&self.details.skipped_methods)),
            ("discovered", strings(&self.details.discovered)),
            ("near_misses", listed("[", self.details.near_misses.iter().map(near_miss), "]")),
            ("stats", self.details.tried.as_ref().map_or("null".to_owned(), tried)),
            ("notes", strings(&self.details.notes)),
            ("failures", listed("[", self.failures.iter().map(failure), "]")),
        ]) + "\n"
    }
}

#[cfg(test)]
mod tests {
    #[crate::metamorphic(crate = crate, ensures(out == text))]
    fn any_text_is_read_back(text: &str) -> String {
        serde_json::from_str(&super::string(text)).unwrap()
    }
}
