//! Finding the strings, chars and numbers in Rust code and in its doc comments.
//!
//! It runs unoptimised over a whole package, so it looks at bytes. Prose in a doc comment is scanned as if it were code,
//! which gives what it quotes.

use crate::engine::Literal;
use crate::support::stable_hash;
use crate::value::mix;

/// A longer string is left out.
const MAX_TEXT: usize = 2000;

pub(super) struct Found {
    pub(super) literal: Literal,
    pub(super) line: u32,
    /// Equal for equal literals.
    pub(super) hash: u64,
}

pub(super) fn literals(code: &str) -> Vec<Found> {
    let mut scanner = Scanner { found: Vec::new(), line: 1 };
    scanner.scan(code, false);
    scanner.found
}

struct Scanner {
    found: Vec<Found>,
    line: u32,
}

/// The position of the next such byte, or the length.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, wanted: u8) -> usize {
    while at < bytes.len() && bytes[at] != wanted {
        at += 1;
    }
    at
}

impl Scanner {
    fn scan(&mut self, code: &str, is_doc: bool) {
        let (bytes, mut at) = (code.as_bytes(), 0);
        while at < bytes.len() {
            let start = at;
            at += 1;
            match bytes[start] {
                b'\n' => self.line += 1,
                b'a'..=b'z' | b'A'..=b'Z' | b'_' => {
                    while at < bytes.len()
                        && matches!(bytes[at], b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9')
                    {
                        at += 1;
                    }
                    if at < bytes.len()
                        && matches!(bytes[at], b'#' | b'"')
                        && matches!(&code[start..at], "r" | "br" | "cr")
                    {
                        at = self.raw_string(code, at);
                    }
                }
                b'"' => {
                    while at < bytes.len() && bytes[at] != b'"' {
                        at += 1 + (bytes[at] == b'\\') as usize;
                    }
                    self.add_text(code.get(start + 1..at).unwrap_or(""), true);
                    at += 1;
                }
                b'\'' => at = self.char(code, at),
                b'0'..=b'9' => at = self.number(code, start),
                b'/' => match bytes[at..] {
                    [b'/', b'/' | b'!', ..] if !is_doc => at = self.doc(code, start),
                    [b'/', ..] if !is_doc => at = find(bytes, at, b'\n'),
                    [b'*', ..] if !is_doc => {
                        let comment = code[at..].split("*/").next().unwrap_or("");
                        self.line += comment.matches('\n').count() as u32;
                        at += comment.len();
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// Scans the lines of a doc comment as one text, as a string in an example may span several. Returns where they end.
    fn doc(&mut self, code: &str, mut start: usize) -> usize {
        let (bytes, first_line, mut text, mut lines) = (code.as_bytes(), self.line, String::new(), 0);
        loop {
            let end = find(bytes, start, b'\n');
            text.push_str(&code[start + 3 + (start + 3 < end && bytes[start + 3] == b' ') as usize..end]);
            text.push('\n');
            start = end + 1;
            while start < bytes.len() && matches!(bytes[start], b' ' | b'\t') {
                start += 1;
            }
            if !matches!(bytes.get(start..), Some([b'/', b'/', b'/' | b'!', ..])) {
                self.scan(&text, true);
                self.line = first_line + lines;
                return end;
            }
            lines += 1;
        }
    }

    /// `at` is just after the `r`.
    fn raw_string(&mut self, code: &str, at: usize) -> usize {
        let rest = code[at..].trim_start_matches('#');
        let (Some(inside), hashes) = (rest.strip_prefix('"'), &code[at..code.len() - rest.len()]) else {
            return at;
        };
        let text = inside.split(&format!("\"{hashes}")).next().unwrap_or("");
        self.add_text(text, false);
        at + 2 * hashes.len() + text.len() + 2
    }

    /// `at` is just after a quote, which may also begin a lifetime.
    fn char(&mut self, code: &str, at: usize) -> usize {
        let bytes = code.as_bytes();
        let end = match bytes.get(at) {
            Some(b'\\') => find(bytes, at + 2, b'\'').min(at + 10),
            first => at + first.map_or(1, |byte| byte.leading_ones().max(1) as usize),
        };
        if bytes.get(end) != Some(&b'\'') {
            return at;
        }
        self.add_text(&code[at..end], true);
        end + 1
    }

    fn number(&mut self, code: &str, start: usize) -> usize {
        let (bytes, mut end) = (code.as_bytes(), start + 1);
        while end < bytes.len() {
            match bytes[end] {
                b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' => {}
                b'.' if matches!(bytes.get(end + 1), Some(b'0'..=b'9')) => {}
                b'-' if bytes[end - 1] == b'e' && bytes[start + 1] != b'x' => {}
                _ => break,
            }
            end += 1;
        }
        // Draws are full of the numbers of one digit.
        if end > start + 1
            && let Some((whole, value)) = number(&code[start..end].replace('_', ""))
        {
            let hash = mix(mix(whole as u64, 1), value.to_bits());
            self.found.push(Found { literal: Literal::Number(whole, value), line: self.line, hash });
        }
        end
    }

    fn add_text(&mut self, written: &str, has_escapes: bool) {
        let (line, mut is_plain, mut bytes) = (self.line, true, written.as_bytes());
        while let [byte, later @ ..] = bytes {
            self.line += (*byte == b'\n') as u32;
            (is_plain, bytes) = (is_plain && !matches!(*byte, b'\\' | b'\r'), later);
        }
        if written.is_empty() || written.len() > MAX_TEXT {
            return;
        }
        // The compiler too reads a line's end alike on every system.
        let text = match (is_plain, has_escapes) {
            (true, _) => Some(written.to_owned()),
            (false, true) => unescaped(&written.replace("\r\n", "\n")),
            (false, false) => Some(written.replace("\r\n", "\n")),
        };
        if let Some(text) = text {
            self.found.push(Found {
                hash: mix(stable_hash(0, &text), 0),
                literal: Literal::Text(text),
                line,
            });
        }
    }
}

fn number(written: &str) -> Option<(u128, f64)> {
    let radix =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find(|(prefix, _)| written.starts_with(prefix));
    let (digits, radix) = radix.map_or((written, 10), |(_, radix)| (&written[2..], radix));
    let digits = digits.split(|c| c == 'u' || c == 'i' || (c == 'f' && radix == 10)).next()?;
    match u128::from_str_radix(digits, radix) {
        Ok(whole) => Some((whole, whole as f64)),
        Err(_) => digits.parse().ok().map(|value: f64| (value as u128, value)),
    }
}

fn unescaped(mut written: &str) -> Option<String> {
    let mut text = String::new();
    while let Some((before, escape)) = written.split_once('\\') {
        text.push_str(before);
        let (kind, rest) = escape.split_at_checked(1)?;
        let code = |digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
        let c;
        (c, written) = match kind {
            "\n" => (None, rest.trim_start()),
            "n" => (Some('\n'), rest),
            "r" => (Some('\r'), rest),
            "t" => (Some('\t'), rest),
            "0" => (Some('\0'), rest),
            "x" => (Some(code(rest.get(..2)?)?), &rest[2..]),
            "u" => rest.strip_prefix('{')?.split_once('}').map(|(digits, rest)| (code(digits), rest))?,
            _ => (kind.chars().next(), rest),
        };
        text.extend(c);
    }
    Some(text + written)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(code: &str) -> Vec<String> {
        let show = |found: Found| match found.literal {
            Literal::Text(text) => format!("{}:{text}", found.line),
            Literal::Number(_, value) => format!("{}:{value}", found.line),
        };
        literals(code).into_iter().map(show).collect()
    }

    #[test]
    fn each_form_of_literal_is_read_with_its_line() {
        let code = r##"fn f<'a>(x86: &'a str) { // "no" 11
            /* "no"
            */ g(0xFF_u8, 1_000, 2.5e-1f32, 0..60, '"', b'\n', 'é', r#"a"b"#, b"\x41\u{e9}\
                z");
            /// It's like "this", or `h("two
            /// lines")`.
            "end""##;
        let expected = [
            "3:255",
            "3:1000",
            "3:0.25",
            "3:60",
            "3:\"",
            "3:\n",
            "3:é",
            "3:a\"b",
            "3:Aéz",
            "5:this",
            "5:two\nlines",
            "7:end",
        ];
        assert_eq!(shown(code), expected);
        assert_eq!(shown(&code.replace('\n', "\r\n")), expected);
    }

    #[crate::metamorphic(crate = crate, ensures(text.is_empty() || text.len() > 200 || out == [format!("1:{text}")]))]
    fn any_string_is_read_back(text: &str) -> Vec<String> {
        // Whatever the text, scanning it as code must not panic either.
        literals(text);
        shown(&format!("f({text:?})"))
    }
}
