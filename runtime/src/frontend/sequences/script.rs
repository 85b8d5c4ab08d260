//! A sequence as Rust: a test that is ready to paste.

use super::api::Aliases;
use super::code::{outside, uses, with_full_names};
use super::reference::{self, ReferenceLine};
use super::session::CallRecord;
use super::{Access, Block, Method, Returns};
use crate::engine::CallLog;
use crate::support::CollectVec;

/// The names that an argument binds, and a statement that binds them.
pub(super) type Binding = (&'static [&'static str], String);

/// One call.
#[derive(Default)]
pub(super) struct Line {
    pub(super) expression: String,
    pub(super) bindings: Vec<Binding>,
    /// Empty unless the method has generic parameters of its own.
    pub(super) aliases: Aliases,
    /// The text of each `old(...)` in the `ensures` that was tried last.
    pub(super) old: &'static [&'static str],
    /// The `Debug` text of `out` and of each `old(...)`.
    pub(super) values: Vec<(&'static str, String)>,
    /// The name of each parameter that takes an object, and that object's variable.
    pub(super) objects: Vec<(&'static str, String)>,
    pub(super) result: Option<usize>,
    pub(super) returns: Option<Returns>,
    pub(super) reference: Option<ReferenceLine>,
}

#[derive(Default)]
pub(crate) struct Script {
    path: &'static str,
    /// The type of the references, if the objects have any.
    reference: &'static str,
    aliases: Aliases,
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

/// The start of the statement that binds `out`. An iterator, for one, is only of use if it is mutable.
fn let_out(condition: &str) -> &'static str {
    const CHANGES: [&str; 9] = ["next", "nth", "all", "any", "find", "position", "pop", "take", "by_ref"];
    let may_change = condition.contains("&mut out")
        || CHANGES.iter().any(|name| condition.contains(&format!("out.{name}")));
    if may_change { "#[allow(unused_mut)]\n    let mut out" } else { "let out" }
}

impl Script {
    pub(super) fn new(block: &Block) -> Self {
        let log = CallLog { variable: block.variable, ..CallLog::default() };
        let reference = block.reference.map_or("", |reference| &reference.path[1..reference.path.len() - 1]);
        Self { path: block.path, reference, aliases: block.aliases, log, ..Self::default() }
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

    pub(super) fn last_call(&self) -> Option<&str> {
        self.lines.last().map(|line| line.expression.as_str())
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
        self.lines.iter().map(statement).collect_vec()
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
        let mut body = self.calls();
        body.pop();
        // Each expression gets its own arguments, as it may move them.
        let bind = |code: &str, body: &mut Vec<String>| {
            let used =
                last.bindings.iter().filter(|(names, _)| names.iter().any(|name| uses(code, name) > 0));
            body.extend(used.map(|(_, statement)| statement.clone()));
        };
        let mut condition = condition.replace("old (", "old(");
        let mut values: Vec<String> = Vec::new();
        for (label, text) in &last.values {
            let is_read =
                if *label == "out" { uses(&condition, label) > 0 } else { condition.contains(label) };
            let row = format!("{label} = {text}");
            if is_read && !values.contains(&row) {
                values.push(row);
            }
        }
        for (number, old) in (1..).zip(last.old) {
            bind(old, &mut body);
            let object = last.objects.iter().find(|(name, _)| name == old);
            let value =
                object.map_or_else(|| outside(old, &last.objects), |object| format!("{}.clone()", object.1));
            body.push(format!("let old{number} = {value};"));
            condition = condition.replacen(&format!("old({old})"), &format!("old{number}"), 1);
        }
        let is_argument = last.bindings.iter().any(|(names, _)| names.contains(&"out"));
        let condition = outside(&condition, &last.objects);
        let start = if uses(&condition, "out") > 0 && !is_argument { let_out(&condition) } else { "let _" };
        body.push(format!("{start} = {};", last.expression));
        bind(&condition, &mut body);
        body.push(format!("assert!({condition});"));
        self.rewrite(values.join("\n"), body);
    }

    /// Makes each call on the reference too, and ends the test by comparing the last results.
    pub(super) fn conclude_reference(&mut self) {
        let (mut body, mut finding) = (Vec::new(), String::new());
        for (line, own) in self.lines.iter().zip(self.calls()) {
            let Some(ReferenceLine { expression, is_wrapped, suffixes, difference }) = &line.reference else {
                body.push(own);
                continue;
            };
            let [own_call, call] =
                [format!("{}{}", line.expression, suffixes[0]), format!("{expression}{}", suffixes[1])];
            match (difference, line.result) {
                (Some([own, expected]), _) => {
                    body.push(format!("let own = format!(\"{{:?}}\", {own_call});"));
                    body.push(format!("assert_eq!(own, format!(\"{{:?}}\", {call}));"));
                    finding = format!("{own}, and for the reference {expected}");
                }
                (None, Some(object)) => {
                    let unwrap = unwrapping(line.returns.filter(|_| *is_wrapped));
                    let variable = reference::variable(&self.variable(object));
                    body.extend([
                        own,
                        format!(
                            "#[allow(unused)]\n    let mut {variable}: {} = {expression}{unwrap};",
                            self.reference
                        ),
                    ]);
                }
                (None, None) if suffixes[0].is_empty() => body.extend([own, format!("let _ = {call};")]),
                (None, None) => body.push(format!("let _ = ({own_call}, {call});")),
            }
        }
        self.rewrite(finding, body);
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
            // A model writes a set or a map as a list.
            _ if texts.contains('[') => {
                let marks = ['[', ']', '{', '}', '(', ')', ',', ':'];
                let plain = texts.replace(marks, "");
                format!("assert_ne!(format!({holes:?}, {expressions}).replace({marks:?}, \"\"), {plain:?});")
            }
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
        let complete =
            |body: &[String]| body.iter().map(|line| with_full_names(line, self.path)).collect_vec();
        let calls: Vec<String> = complete(&self.calls());
        let mut test: Vec<String> = self.log.test.as_deref().map_or_else(|| calls.clone(), complete);
        let whole = test.join("\n");
        let variables = self.lines.iter().filter_map(|line| Some(self.variable(line.result?)));
        for unused in variables.filter(|variable| uses(&whole, variable) == 1) {
            let (old, new) = (format!("let {unused} ="), format!("let _{unused} ="));
            test.iter_mut().for_each(|line| *line = line.replacen(&old, &new, 1));
        }
        let own = self.lines.last().map(|line| line.aliases).filter(|aliases| !aliases.is_empty());
        let needed = own.unwrap_or(self.aliases).iter().filter(|(name, _)| uses(&whole, name) > 0);
        test.splice(..0, needed.map(|(_, item)| (*item).to_owned()));
        CallLog { calls, test: Some(test), ..self.log }
    }
}
