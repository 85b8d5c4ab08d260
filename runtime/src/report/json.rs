//! The report as JSON. Writing it takes a few lines, where a crate would cost every user's build.
//!
//! A field whose name begins with `_` is for the subcommand, and is no public interface.

use std::fmt::Write;

use super::{Failure, NearMiss, Report};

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

/// Whether its input was `saved` by this run, or `replayed` from an earlier one, as its footer says.
fn regression(message: &str) -> Option<&'static str> {
    let footer = message.split_once("\n  again: ")?.0.lines().last()?;
    footer.trim_start().split("; ").find_map(|part| match part {
        _ if part.starts_with("saved in ") => Some("saved"),
        _ if part.starts_with("replayed from ") => Some("replayed"),
        _ => None,
    })
}

fn failure(failure: &Failure) -> String {
    let values =
        |values: &[(String, String)]| object(values.iter().map(|(name, text)| (name.as_str(), string(text))));
    object([
        ("kind", string(&failure.kind.to_string())),
        ("found_at", failure.found_at.to_string()),
        ("source", values(&failure.source)),
        ("follow_up", values(&failure.follow_up)),
        ("operands", values(&failure.operands)),
        ("calls", strings(&failure.calls)),
        ("message", string(&failure.message)),
        ("_regression", regression(&failure.message).map_or("null".to_owned(), string)),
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

    #[test]
    fn only_the_footer_says_whether_a_failure_is_saved() {
        for (footer, regression) in [
            ("found at case 3; saved in f.txt", Some("saved")),
            ("replayed from f.txt:2", Some("replayed")),
            ("found at case 3; not saved in f.txt: read-only", None),
            ("found at case 3", None),
        ] {
            let message =
                format!("`f` panics\n\n  saved in vain\n\n  {footer}\n  again: cargo test f\n  more");
            assert_eq!(super::regression(&message), regression);
        }
    }
}
