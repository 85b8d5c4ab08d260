//! A sequence as Rust: a test that is ready to paste.

use super::session::CallRecord;
use super::{Access, Block, Method, Returns};
use crate::engine::CallLog;

/// One call.
#[derive(Default)]
pub(super) struct Line {
    pub(super) expression: String,
    /// The name of each argument, and a statement that binds it.
    pub(super) bindings: Vec<(&'static str, String)>,
    /// The text of each `old(...)` in the `ensures` that was tried last.
    pub(super) old: &'static [&'static str],
    /// The name of each parameter that takes an object, and that object's variable.
    pub(super) objects: Vec<(&'static str, String)>,
    pub(super) result: Option<usize>,
    pub(super) returns: Option<Returns>,
}

#[derive(Default)]
pub(crate) struct Script {
    path: &'static str,
    lines: Vec<Line>,
    /// The objects that some call changes.
    changed: Vec<usize>,
    /// The log so far. Its `calls` are only filled in at the end.
    pub(super) log: CallLog,
}

/// The code that takes the object out of what a call returns.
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

/// Replaces each use of a variable or type in `code`. `by` appends to the text before the use, and sees the text after it.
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

/// Rewrites a clause for use outside its block. The clause sees each of `objects` as a reference, but the test owns them.
pub(super) fn outside(code: &str, objects: &[(&str, String)], path: &str) -> String {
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
    pub(super) fn new(block: &Block) -> Self {
        let log = CallLog { variable: block.variable, ..CallLog::default() };
        Self { path: block.path, log, ..Self::default() }
    }

    pub(crate) fn variable(&self, object: usize) -> String {
        format!("{}{}", self.log.variable, object + 1)
    }

    pub(super) fn push(&mut self, line: Line, method: &Method, made: &CallRecord) {
        let taken = method.objects.iter().zip(made.objects);
        self.changed.extend(taken.filter(|taken| *taken.0 == Access::Unique).map(|taken| taken.1));
        self.lines.push(Line { result: made.result, returns: Some(method.returns), ..line });
        self.log.method = method.short_name();
    }

    /// One statement for each call.
    fn calls(&self) -> Vec<String> {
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
    pub(super) fn conclude(&mut self, finding: String, statements: Vec<String>) {
        self.rewrite(finding, [self.calls(), statements].concat());
    }

    pub(super) fn rewrite(&mut self, finding: String, body: Vec<String>) {
        (self.log.finding, self.log.test) = (finding, Some(body));
    }

    /// Ends the test with an `ensures` of its last call.
    pub(super) fn conclude_ensures(&mut self, condition: &str) {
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
        body.push(format!("let {name} = {};", last.expression));
        body.push(format!("assert!({});", outside(&condition)));
        self.rewrite(String::new(), body);
    }

    /// Ends the test by ruling out the values that broke a model, each an expression and its text. The model's own
    /// formulas are not Rust.
    pub(crate) fn conclude_model(&mut self, finding: String, values: &[(String, String)]) {
        let mut body = self.calls();
        if let (true, Some(last)) = (values.iter().any(|(name, _)| name == "out"), body.last_mut()) {
            *last = last.replacen("let _ =", "let out =", 1);
        }
        let (expressions, texts): (Vec<String>, Vec<String>) = values.iter().cloned().unzip();
        let (expressions, texts) = (expressions.join(", "), texts.join(", "));
        let holes = vec!["{:?}"; values.len()].join(", ");
        body.push(match values {
            [] => "todo!(\"assert what should hold\");".to_owned(),
            _ => format!("assert_ne!(format!({holes:?}, {expressions}), {texts:?});"),
        });
        self.rewrite(finding, body);
    }

    /// An expression for one of the objects: its only call, or the calls in a block.
    pub(super) fn expression(&self, object: usize) -> String {
        match &self.lines[..] {
            [only] if only.result == Some(object) => only.expression.clone() + unwrapping(only.returns),
            _ => format!("{{ {} {} }}", self.calls().join(" "), self.variable(object)),
        }
    }

    pub(super) fn into_log(self) -> CallLog {
        CallLog { calls: self.calls(), ..self.log }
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
