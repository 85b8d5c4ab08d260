//! The report as JSON. Writing it takes a few lines, where a crate would cost every user's build.
//!
//! A field whose name begins with `_` is for the subcommand, and is no public interface.

use std::fmt::Write;

use super::{Failure, NearMiss, Report};
use crate::regressions::Whereabouts;

/// Raised only when a field changes its meaning. New fields may appear at any time.
const FORMAT: u32 = 1;

fn string(text: &str) -> String {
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

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let fields: Vec<String> =
        fields.into_iter().map(|(name, json)| format!("{}: {json}", string(name))).collect();
    format!("{{{}}}", fields.join(", "))
}

fn array(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

fn strings(texts: &[String]) -> String {
    array(texts.iter().map(|text| string(text)))
}

fn counts(counts: &[(String, u64)]) -> String {
    object(counts.iter().map(|(name, count)| (name.as_str(), count.to_string())))
}

fn failure(failure: &Failure) -> String {
    let values =
        |values: &[(String, String)]| object(values.iter().map(|(name, text)| (name.as_str(), string(text))));
    let regression = match failure.whereabouts {
        Whereabouts::Saved { .. } => string("saved"),
        Whereabouts::Replayed { .. } => string("replayed"),
        Whereabouts::Nowhere | Whereabouts::Refused(_) => "null".to_owned(),
    };
    object([
        ("kind", string(&failure.kind.to_string())),
        ("found_at", failure.found_at.to_string()),
        ("source", values(&failure.source)),
        ("follow_up", values(&failure.follow_up)),
        ("operands", values(&failure.operands)),
        ("calls", strings(&failure.calls)),
        ("message", string(&failure.message)),
        ("_regression", regression),
    ])
}

fn near_miss(NearMiss { clause, held, counterexample }: &NearMiss) -> String {
    object([
        ("clause", string(clause)),
        ("held", format!("{held:.6}")),
        ("counterexample", string(counterexample)),
    ])
}

impl Report {
    pub(super) fn to_json(&self) -> String {
        object([
            ("format", FORMAT.to_string()),
            ("test", string(&self.test)),
            ("seed", self.seed.to_string()),
            ("cases", self.cases.to_string()),
            ("discarded", self.discarded.to_string()),
            ("seconds", format!("{:.6}", self.seconds)),
            ("warnings", strings(&self.warnings)),
            ("calls_by_method", counts(&self.calls_by_method)),
            ("excused_panics", counts(&self.excused_panics)),
            ("skipped_methods", strings(&self.skipped_methods)),
            ("discovered", strings(&self.discovered)),
            ("near_misses", array(self.near_misses.iter().map(near_miss))),
            ("notes", strings(&self.notes)),
            ("_search", object(self.search.iter().map(|(name, figure)| (*name, figure.to_string())))),
            ("failures", array(self.failures.iter().map(failure))),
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
