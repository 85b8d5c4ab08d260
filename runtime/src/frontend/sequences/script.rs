//! A sequence as Rust: a test that is ready to paste.

use super::session::CallRecord;
use super::{Access, Block, Method, Returns};
use crate::engine::CallLog;

/// One call.
#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub(crate) expression: String,
    /// The name of each argument, and a statement that binds it.
    pub(crate) bindings: Vec<(&'static str, String)>,
    /// The text of each `old(...)` in the `ensures` that was tried last.
    pub(crate) old: &'static [&'static str],
    /// The name of each parameter that takes an object, and that object's variable.
    pub(crate) objects: Vec<(&'static str, String)>,
    pub(crate) result: Option<usize>,
    pub(crate) returns: Option<Returns>,
}

#[derive(Clone, Debug)]
pub(crate) struct Script {
    stem: &'static str,
    path: &'static str,
    lines: Vec<Line>,
    /// The objects that some call changes.
    changed: Vec<usize>,
    /// The method that was called last.
    pub(crate) method: &'static str,
    /// What was found to be false, where the phase does not say.
    pub(crate) finding: String,
    /// The whole test, or what follows the calls.
    body: Option<Vec<String>>,
}

/// What takes the object out of what a call returns.
fn unwrapping(returns: Option<Returns>) -> &'static str {
    match returns {
        Some(Returns::Option) => ".unwrap()",
        Some(Returns::Result) => ".ok().unwrap()",
        _ => "",
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The code with each use of a variable or a type replaced. `by` adds to the text before it, and sees that after it.
fn replaced(code: &str, name: &str, by: &dyn Fn(&mut String, &str)) -> String {
    let (mut done, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(is_word) {
        done += &rest[..start];
        let (word, after) =
            rest[start..].split_at(rest[start..].find(|c| !is_word(c)).unwrap_or(rest.len() - start));
        let is_member = done.ends_with("::") || (done.ends_with('.') && !done.ends_with(".."));
        if word == name && !is_member {
            by(&mut done, after);
        } else {
            done += word;
        }
        rest = after;
    }
    done + rest
}

fn mentions(code: &str, name: &str) -> bool {
    replaced(code, name, &|_, _| {}) != code
}

/// A clause for use outside the block. It sees each of `objects` as a reference, where the test has a variable.
pub(crate) fn outside(code: &str, objects: &[(&str, String)], path: &str) -> String {
    let rename = |code: String, (name, variable): &(&str, String)| {
        replaced(&code, name, &|before, after| {
            let is_whole = !after.starts_with(['.', '[']);
            if after.starts_with("::") {
                return *before += name;
            } else if is_whole && before.ends_with('*') {
                before.pop();
            } else if is_whole && !before.ends_with(['&', '{']) {
                before.push('&');
            }
            *before += variable;
        })
    };
    replaced(&objects.iter().fold(code.to_owned(), rename), "Self", &|before, _| *before += path)
}

impl Script {
    pub(crate) fn new(block: &Block) -> Self {
        Self {
            stem: block.variable,
            path: block.path,
            lines: Vec::new(),
            changed: Vec::new(),
            method: "",
            finding: String::new(),
            body: None,
        }
    }

    pub(crate) fn variable(&self, object: usize) -> String {
        format!("{}{}", self.stem, object + 1)
    }

    pub(crate) fn push(&mut self, line: Line, method: &Method, made: &CallRecord) {
        self.changed.extend(
            method
                .objects
                .iter()
                .zip(made.objects)
                .filter(|taken| *taken.0 == Access::Unique)
                .map(|taken| taken.1),
        );
        self.lines.push(Line { result: made.result, returns: Some(method.returns), ..line });
        self.method = method.short_name();
    }

    /// One statement a call.
    pub(crate) fn calls(&self) -> Vec<String> {
        let statement = |Line { expression, result, returns, .. }: &Line| match (result, returns) {
            (Some(object), _) => {
                let mutable = if self.changed.contains(object) { "mut " } else { "" };
                format!("let {mutable}{} = {expression}{};", self.variable(*object), unwrapping(*returns))
            }
            (None, Some(Returns::Nothing)) => format!("{expression};"),
            (None, _) => format!("let _ = {expression};"),
        };
        self.lines.iter().map(statement).collect()
    }

    /// Ends the test with these statements.
    pub(crate) fn conclude(&mut self, finding: String, statements: Vec<String>) {
        self.rewrite(finding, [self.calls(), statements].concat());
    }

    pub(crate) fn rewrite(&mut self, finding: String, body: Vec<String>) {
        (self.finding, self.body) = (finding, Some(body));
    }

    /// Ends the test with an `ensures` of its last call.
    pub(crate) fn conclude_ensures(&mut self, condition: &str) {
        let Some(last) = self.lines.last() else { return };
        let outside = |code: &str| outside(code, &last.objects, self.path);
        let mut body = self.calls();
        body.pop();
        let used = last.bindings.iter().filter(|(name, _)| mentions(condition, name));
        body.extend(used.map(|(_, statement)| statement.clone()));
        let mut condition = condition.to_owned();
        for (number, old) in (1..).zip(last.old) {
            body.push(format!("let old{number} = {};", outside(old)));
            condition = condition.replacen(&format!("old({old})"), &format!("old{number}"), 1);
        }
        let name = if mentions(&condition, "out") { "out" } else { "_" };
        body.extend([
            format!("let {name} = {};", last.expression),
            format!("assert!({});", outside(&condition)),
        ]);
        self.rewrite(String::new(), body);
    }

    /// Ends the test by ruling out the values that broke a model, each an expression and its text. The model's own
    /// formulas are not Rust.
    pub(crate) fn conclude_model(&mut self, finding: String, values: &[(String, String)]) {
        let mut body = self.calls();
        if let (true, Some(last)) = (values.iter().any(|(name, _)| name == "out"), body.last_mut()) {
            *last = last.replacen("let _ =", "let out =", 1);
        }
        let (expressions, texts): (Vec<&str>, Vec<&str>) =
            values.iter().map(|(code, text)| (&**code, &**text)).unzip();
        let holes = vec!["{:?}"; values.len()].join(", ");
        body.push(match values {
            [] => "todo!(\"assert what should hold\");".to_owned(),
            _ => {
                format!("assert_ne!(format!({holes:?}, {}), {:?});", expressions.join(", "), texts.join(", "))
            }
        });
        self.rewrite(finding, body);
    }

    /// An expression for one of the objects: its only call, or the calls in a block.
    pub(crate) fn expression(&self, object: usize) -> String {
        match &self.lines[..] {
            [only] if only.result == Some(object) => only.expression.clone() + unwrapping(only.returns),
            _ => format!("{{ {} {} }}", self.calls().join(" "), self.variable(object)),
        }
    }

    pub(crate) fn into_log(self) -> CallLog {
        CallLog {
            calls: self.calls(),
            test: self.body,
            variable: self.stem,
            method: self.method,
            finding: self.finding,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::outside;

    #[test]
    fn a_clause_means_the_same_outside_its_block() {
        let objects = [("self", "a1".to_owned()), ("other", "a2".to_owned())];
        for (clause, expected) in [
            ("2*self.len() <= Self::MAX", "2*a1.len() <= A::MAX"),
            ("*self.boxed == self[0]", "*a1.boxed == a1[0]"),
            ("*self == *other", "a1 == a2"),
            ("self::is_heap(self) && fits(&other)", "self::is_heap(&a1) && fits(&a2)"),
            ("(0..other.other).contains(&others)", "(0..a2.other).contains(&others)"),
            (r#"format!("{self:?}é")"#, r#"format!("{a1:?}é")"#),
        ] {
            assert_eq!(outside(clause, &objects, "A"), expected);
        }
    }
}
