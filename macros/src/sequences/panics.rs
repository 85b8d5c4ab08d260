//! Reading what a method says about its panics: its `# Panics` section, and the checks that it begins with.

use syn::{Expr, ExprLit, Lit, Macro, Meta, Stmt};

use super::Method;
use crate::collect::CollectVec;
use crate::location;

impl Method {
    /// How many causes of panics the documentation gives.
    pub(super) fn documented_causes(&self) -> usize {
        let mut text = String::new();
        for attribute in &self.item.attrs {
            if let Meta::NameValue(doc) = &attribute.meta
                && doc.path.is_ident("doc")
                && let Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) = &doc.value
            {
                text = text + &line.value() + "\n";
            }
        }
        causes(&text)
    }

    /// The line of each `assert!` or `if ... { panic!() }` that only `let`s and other such checks come before.
    pub(super) fn opening_checks(&self) -> impl Iterator<Item = u32> {
        let statements =
            self.item.block.stmts.iter().filter(|statement| !matches!(statement, Stmt::Local(_)));
        statements.map_while(check).map(|check| location::line(check.bang_token.span))
    }
}

/// The macro, if the statement does nothing but check a condition.
fn check(statement: &Stmt) -> Option<&Macro> {
    let call = match statement {
        Stmt::Macro(statement) => &statement.mac,
        Stmt::Expr(Expr::Macro(expr), _) => &expr.mac,
        Stmt::Expr(Expr::If(test), _) if test.else_branch.is_none() => {
            return check(test.then_branch.stmts.first()?);
        }
        _ => return None,
    };
    ["assert", "assert_eq", "assert_ne", "panic"].iter().any(|name| call.path.is_ident(name)).then_some(call)
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '\'' | '’' | '/'));
    words.filter(|word| !word.is_empty()).map(|word| word.to_lowercase().replace('’', "'")).collect_vec()
}

fn is_heading(line: &str) -> bool {
    line.trim_start().starts_with('#')
}

/// The rest of the line, if it is a heading on panics, or begins with the word `Panics` in any emphasis.
fn after_announcement(line: &str) -> Option<&str> {
    let text = line.trim_start_matches(|c: char| c.is_whitespace() || matches!(c, '#' | '*' | '_'));
    if is_heading(line) && text.starts_with("Panic") {
        let is_other_topic =
            words(text).iter().any(|word| ["safety", "free", "freedom"].contains(&word.as_str()));
        return (!is_other_topic).then(|| text.trim_start_matches(char::is_alphabetic));
    }
    text.strip_prefix("Panics")
        .filter(|rest| !rest.trim_start_matches('_').starts_with(char::is_alphanumeric))
}

/// The number of causes in all sections on panics. A section ends at a heading; a paragraph also at a blank line.
fn causes(documentation: &str) -> usize {
    let (mut lines, mut count) = (documentation.lines().peekable(), 0);
    while let Some(first) = lines.next() {
        let Some(rest) = after_announcement(first) else { continue };
        let mut section = rest.to_owned();
        let is_title = is_heading(first) || words(rest).is_empty();
        while let Some(line) =
            lines.next_if(|line| !is_heading(line) && (is_title || !line.trim().is_empty()))
        {
            section = section + "\n" + line;
        }
        count += if denies_panics(&section) { 0 } else { listed_causes(&section) };
    }
    count
}

/// Counts the items of a list, or else each "if" and "or".
fn listed_causes(section: &str) -> usize {
    let items =
        section.lines().filter(|line| ["- ", "* "].iter().any(|mark| line.trim_start().starts_with(mark)));
    let words = words(section);
    let begins_cause = |pair: &&[String]| match (pair[0].as_str(), pair[1].as_str()) {
        ("or", "if" | "when" | "equal" | "more" | "less") => false,
        (word, _) => matches!(word, "if" | "when" | "or"),
    };
    items.count().max(words.windows(2).filter(begins_cause).count()).max(1)
}

/// Whether a section opens with "Never", "Does not panic" or the like, and makes no exception. In doubt it does not, as
/// a legal panic must not fail a test.
fn denies_panics(section: &str) -> bool {
    let is_negation = |word: &str| matches!(word, "never" | "not" | "cannot" | "no") || word.ends_with("n't");
    let all = words(section);
    let is_panic = |at: &usize| all[*at].starts_with("panic");
    let is_negated = |at: usize| all[at.saturating_sub(2)..at].iter().any(|word| is_negation(word));
    let mut clauses = section.split(['.', ',', ';', ':', '(', '—']).map(words);
    let Some(first) = clauses.find(|words| !words.is_empty()) else { return false };
    let is_denial = matches!(
        first.join(" ").as_str(),
        "never" | "none" | "no" | "nothing" | "n/a" | "it doesn't" | "it does not"
    ) || (0..first.len()).any(|at| is_panic(&at));
    let has_condition = first
        .iter()
        .take_while(|word| *word != "even")
        .any(|word| matches!(word.as_str(), "if" | "when" | "while" | "in" | "for" | "with" | "on"))
        && !first.iter().any(|word| word == "any");
    let has_exception = all.iter().any(|word| {
        matches!(
            word.as_str(),
            "unless" | "except" | "but" | "otherwise" | "only" | "long" | "provided" | "assuming"
        )
    });
    is_denial && !has_condition && !has_exception && (0..all.len()).filter(is_panic).all(is_negated)
}

#[cfg(test)]
mod tests {
    use super::causes;

    #[test]
    fn a_section_or_a_line_that_begins_with_panics_gives_causes() {
        for (text, count) in [
            (" # Panics", 1),
            ("## Panic\nWhen full.", 1),
            (" **Panics** if **bit** is out of bounds.\n\nIf it is set, or not, nothing happens.", 1),
            (" ***Panics***", 1),
            (" __Panics__:\n\n- Too long\n- Too short", 2),
            (" Panics if `i` is greater than or equal to the length.", 1),
            ("# Panics\nIf it is empty, or if\n`i` or `j` is odd.\n# Errors\nIf it fails.", 3),
            ("# Panics\nIf `x` is `None`.", 1),
            ("# Panics\nIf it was never filled.", 1),
            ("# Panics\nNone of the weights may be zero.", 1),
            ("# Panics\nNever, unless the lock is poisoned.", 1),
            ("# Panics\nDoes not panic if `i` is in range.", 1),
            ("# Panics\nNever panics in release builds.", 1),
            ("# Panics\nDoes not panic. In debug builds it panics on an odd `i`.", 1),
            ("# Panics\nThis function panics.", 1),
        ] {
            assert_eq!(causes(text), count, "{text}");
        }
    }

    #[test]
    fn a_denial_or_another_topic_gives_none() {
        for text in [
            " Never panics.",
            " panics, unlike `get`.",
            " Panic-free.",
            " Panics_seen counts.",
            " # Errors",
            "# Panic safety\nIf `f` fails, the list is empty.",
            "",
            "# Panics\n\nNever.\n\n# Errors\nOnly if it is full.",
            "# Panics\nNone.",
            "# Panics\nN/A",
            "# Panics\nNo panics.",
            "# Panics\nThis method does not panic; it returns `None` if it is empty.",
            "# Panics\nDoesn't ever panic, even if it is empty.",
            "# Panics\nIt cannot panic for any input.",
            "**Panics**: never",
            "Panics never.",
        ] {
            assert_eq!(causes(text), 0, "{text}");
        }
    }
}
