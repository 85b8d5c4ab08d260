//! The file of `--write`. It only grows, because the tests of bugs that are now fixed are worth keeping.

use std::fmt::Write;

use super::{lines, needs};
use crate::auto::{Annotation, Finding, Results};

pub struct TestFile {
    pub text: String,
    pub added: usize,
}

/// The code without what `cargo fmt` may change.
fn unformatted(code: &str) -> String {
    code.replace(|c: char| c.is_whitespace() || c == ',', "")
}

impl TestFile {
    /// Adds the tests that `text` lacks. The features of a published crate are not those of the file's package.
    pub fn new<'r>(
        text: String,
        results: &Results,
        findings: impl Iterator<Item = &'r Finding>,
        is_published: bool,
    ) -> Self {
        let (is_new, mut file) = (text.trim().is_empty(), Self { text, added: 0 });
        if is_new {
            file.text =
                format!("//! What `cargo morphcheck auto` found in {} {}.\n", results.name, results.version);
        }
        let conditions: Vec<String> =
            results.features.iter().map(|name| format!("feature = {name:?}")).collect();
        let features = match &conditions[..] {
            [] => String::new(),
            _ if is_published => format!("// It needs the features {}.\n", results.features.join(", ")),
            [only] => format!("#[cfg({only})]\n"),
            all => format!("#[cfg(all({}))]\n", all.join(", ")),
        };
        for finding in findings {
            let about = format!("{}: {}{}", finding.function, finding.message, needs(finding));
            file.add(&(lines(&about, "// ") + &features), &finding.test);
        }
        if is_new && !results.annotations.is_empty() {
            file.text +=
                "\n// Annotations to start from. A relation describes the code as it is, bugs included.\n";
            for Annotation { item, attribute } in &results.annotations {
                _ = write!(file.text, "//\n{}", lines(&format!("{attribute}\n{item}"), "// "));
            }
        }
        file
    }

    fn add(&mut self, heading: &str, test: &str) {
        let (start, body) = test.split_once("()").expect("a test is a function");
        if unformatted(&self.text).contains(&unformatted(body)) {
            return;
        }
        let (attribute, name) = start.split_once("fn ").expect("a test is a function");
        let mut name = name.to_owned();
        while self.text.contains(&format!("fn {name}(")) {
            name += "_again";
        }
        _ = write!(self.text, "\n{heading}{attribute}fn {name}(){body}\n");
        self.added += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_added_once_under_a_free_name() {
        let edited = "// Mine.\r\n#[test]\r\nfn f_panics() {\r\n    f(\r\n        1,\r\n    );\r\n}";
        let mut file = TestFile { text: edited.to_owned(), added: 0 };
        for argument in [1, 2, 2] {
            file.add("// Why.\n", &format!("#[test]\nfn f_panics() {{\n    f({argument});\n}}"));
        }
        let added = "\n// Why.\n#[test]\nfn f_panics_again() {\n    f(2);\n}\n";
        assert_eq!((file.text, file.added), ([edited, added].concat(), 1));
    }
}
