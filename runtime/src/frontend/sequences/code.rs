//! Rewriting the text of Rust code, so that it compiles in a printed test.

use std::fmt::Debug;

use super::Call;
use crate::input::placeholder;

/// The keywords that can be raw identifiers. `await` is left out, as it may follow a dot.
const KEYWORDS: &str = "abstract as async become box break const continue do dyn else enum extern false final fn for \
    gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type \
    typeof unsafe unsized use virtual where while yield";

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the word, literal or other char that begins `code`.
fn first_token(code: &str) -> usize {
    let word = |from: usize| code[from..].find(|c| !is_word(c)).map_or(code.len(), |end| from + end);
    let quoted = |quote: char| {
        let mut is_escaped = false;
        let closes = |c: char| {
            let is_end = !is_escaped && c == quote;
            is_escaped = !is_escaped && c == '\\';
            is_end
        };
        code[1..].find(closes).map_or(code.len(), |end| end + 2)
    };
    let after_hashes =
        code.strip_prefix('r').or(code.strip_prefix("br")).map(|rest| rest.trim_start_matches('#'));
    if let Some(text) = after_hashes.and_then(|rest| rest.strip_prefix('"')) {
        let start = code.len() - text.len();
        let close = format!("\"{}", code[..start - 1].trim_start_matches(['b', 'r']));
        return text.find(&close).map_or(code.len(), |end| start + end + close.len());
    }
    let mut chars = code.chars();
    match [chars.next(), chars.next(), chars.next()] {
        [Some('"'), ..] => quoted('"'),
        [Some('\''), Some('\\'), _] | [Some('\''), _, Some('\'')] => quoted('\''),
        [Some('\''), ..] => word(1),
        [Some('r'), Some('#'), _] => word(2),
        [Some(c), ..] if !is_word(c) => c.len_utf8(),
        _ => word(0),
    }
}

/// Replaces each token for which `by` gives a text. It may edit the code before the token, and sees the code after it.
fn rewritten(mut code: &str, by: &mut dyn FnMut(&mut String, &str, &str) -> Option<String>) -> String {
    let mut done = String::new();
    while !code.is_empty() {
        let (token, after) = code.split_at(first_token(code));
        let new = by(&mut done, token, after);
        done += new.as_deref().unwrap_or(token);
        code = after;
    }
    done
}

/// Whether a word after this code is a field, a method or a later part of a path.
fn is_member(before: &str) -> bool {
    before.ends_with("::") || (before.ends_with('.') && !before.ends_with(".."))
}

/// A string literal, in which `{name}` and `{name:?}` capture another variable.
fn recaptured(literal: &str, name: &str, variable: &str) -> Option<String> {
    let rename = |text: String, end| text.replace(&format!("{{{name}{end}"), &format!("{{{variable}{end}"));
    literal.starts_with('"').then(|| ['}', ':'].into_iter().fold(literal.to_owned(), rename))
}

/// How often the code uses a variable or a type.
pub(super) fn uses(code: &str, name: &str) -> usize {
    let mut count = 0;
    rewritten(code, &mut |before, token, _| {
        let is_captured = recaptured(token, name, "").is_some_and(|new| new != token);
        count += usize::from(is_captured || (token.trim_start_matches("r#") == name && !is_member(before)));
        None
    });
    count
}

/// Rewrites a clause for use outside its block. The clause sees each of `objects` as a reference, but the test owns them.
pub(super) fn outside(code: &str, objects: &[(&str, String)]) -> String {
    let rename = |code: String, (name, variable): &(&str, String)| {
        rewritten(&code, &mut |before, token, after| {
            if token.trim_start_matches("r#") != *name || is_member(before) || after.starts_with("::") {
                return recaptured(token, name, variable);
            }
            let is_whole = !after.starts_with(['.', '[']);
            if is_whole && before.ends_with('*') {
                before.pop();
            } else if is_whole && !before.ends_with('&') {
                before.push('&');
            }
            Some(variable.clone())
        })
    };
    objects.iter().fold(code.to_owned(), rename)
}

/// Puts the type's `path` for `Self`, and `r#` before each field, method or variant whose name is a keyword.
pub(super) fn with_full_names(code: &str, path: &str) -> String {
    rewritten(code, &mut |before, token, after| {
        let is_label = after.starts_with(':') && !after.starts_with("::");
        let is_keyword = || KEYWORDS.split(' ').any(|keyword| keyword == token);
        match token {
            "Self" => Some(path.to_owned()),
            _ => ((is_label || is_member(before)) && is_keyword()).then(|| format!("r#{token}")),
        }
    })
}

impl Call<'_> {
    /// An expression for a value. `code` writes it, or returns the placeholder that it is given if the type does not
    /// implement `Input`. `paths` are those by which the signature names its types.
    pub fn value_code(
        code: &dyn Fn(&dyn Debug) -> String,
        shown: Option<&dyn Debug>,
        paths: &[&str],
    ) -> String {
        // `Debug` text is seldom Rust.
        let code = code(&format_args!("{}", placeholder(shown.unwrap_or(&format_args!("a value")))));
        // `into` gives whichever float type is wanted.
        rewritten(&code, &mut |before, token, after| match token {
            _ if is_member(before) || after.starts_with(": ") => None,
            "NaN" => Some("f32::NAN.into()".to_owned()),
            "inf" if before.ends_with('-') => before.pop().map(|_| "f32::NEG_INFINITY.into()".to_owned()),
            "inf" => Some("f32::INFINITY.into()".to_owned()),
            _ => paths
                .iter()
                .find(|path| path.rsplit("::").next() == Some(token))
                .map(|path| (*path).to_owned()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clause_means_the_same_outside_its_block() {
        let objects = [("self", "a1".to_owned()), ("other", "a2".to_owned())];
        for (clause, expected) in [
            ("2*self.len() <= Self::MAX", "2*a1.len() <= A::MAX"),
            ("*self.boxed == self[0]", "*a1.boxed == a1[0]"),
            ("*self == *other", "a1 == a2"),
            ("self::is_heap(self) && fits(&other)", "self::is_heap(&a1) && fits(&a2)"),
            ("(0..other.other).contains(&others)", "(0..a2.other).contains(&others)"),
            (r#"format!("{self:?}é") != "self \" Self""#, r#"format!("{a1:?}é") != "self \" Self""#),
            (r##"f('"', '\'', self, r#"" self"#, self)"##, r##"f('"', '\'', &a1, r#"" self"#, &a1)"##),
            ("f::<'static>(self, '\\\\', self)", "f::<'static>(&a1, '\\\\', &a1)"),
            ("B { type: self.r#in, c: self.loop() }", "B { r#type: a1.r#in, c: a1.r#loop() }"),
        ] {
            assert_eq!(with_full_names(&outside(clause, &objects), "A"), expected);
        }
    }

    #[test]
    fn a_value_is_written_as_rust() {
        let code = |text: &str| Call::value_code(&|_| text.to_owned(), None, &["geo::Point"]);
        assert_eq!(
            code(r#"Point { inf: -inf, b: (NaN, "NaN", Kind::NaN) }"#),
            r#"geo::Point { inf: f32::NEG_INFINITY.into(), b: (f32::NAN.into(), "NaN", Kind::NaN) }"#
        );
    }
}
