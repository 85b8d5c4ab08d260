//! Splitting source text into words and brackets.
//!
//! The compiler's lexer will not do: it reports errors in what it is given, and its tokens last for only one expansion.

use crate::collect::CollectVec;

#[derive(Default)]
pub(super) struct Token<'a> {
    /// A word, a literal, one punctuation mark, or a group with its brackets.
    pub(super) text: &'a str,
    /// The tokens in a group.
    pub(super) inside: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    /// The identifier or keyword, if this is one.
    pub(super) fn word(&self) -> Option<&'a str> {
        let word = self.text.trim_start_matches("r#");
        word.bytes().all(is_in_word).then_some(word)
    }

    /// The text between a group's brackets.
    pub(super) fn content(&self) -> &'a str {
        self.text.get(1..self.text.len().saturating_sub(1)).unwrap_or("")
    }
}

/// The words at any depth.
pub(super) fn words<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    tokens.iter().flat_map(|token| token.word().into_iter().chain(words(&token.inside))).collect_vec()
}

pub(super) fn tokens(code: &str) -> Vec<Token<'_>> {
    let (bytes, mut at, mut tokens, mut open) = (code.as_bytes(), 0, Vec::new(), Vec::new());
    while at < bytes.len() {
        let (mut start, mut inside) = (at, Vec::new());
        at = bytes.len().min(at + length(&bytes[at..]));
        match bytes[start..at] {
            [..=b' ', ..] | [b'/', b'/' | b'*', ..] => continue,
            [b'(' | b'[' | b'{'] => {
                open.push((start, std::mem::take(&mut tokens)));
                continue;
            }
            [b')' | b']' | b'}'] => {
                let Some((opened, outer)) = open.pop() else { continue };
                (start, inside) = (opened, std::mem::replace(&mut tokens, outer));
            }
            _ => {}
        }
        tokens.push(Token { text: code.get(start..at).unwrap_or("?"), inside });
    }
    tokens
}

#[inline(always)]
fn is_in_word(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 128..)
}

/// The length of the token, comment or space at the start.
fn length(code: &[u8]) -> usize {
    // Macros are built unoptimised, where a loop costs a fraction of what an iterator does.
    macro_rules! skip {
        ($from:expr, $byte:ident => $goes_on:expr) => {{
            let mut at = $from;
            while at < code.len() && {
                let $byte = code[at];
                $goes_on
            } {
                at += 1;
            }
            at
        }};
    }
    match *code {
        [..=b' ', ..] => skip!(1, byte => byte <= b' '),
        [b'/', b'/', ..] => skip!(2, byte => byte != b'\n'),
        [b'/', b'*', ..] => {
            let mut at = 2;
            while at < code.len() && !code[at..].starts_with(b"*/") {
                at += if code[at..].starts_with(b"/*") { length(&code[at..]) } else { 1 };
            }
            at + 2
        }
        [quote @ b'"', ..] | [quote @ b'\'', b'\\', ..] | [quote @ b'\'', _, b'\'', ..] => {
            let mut is_escaped = false;
            1 + skip!(1, byte => {
                let goes_on = is_escaped || byte != quote;
                is_escaped = !is_escaped && byte == b'\\';
                goes_on
            })
        }
        // A lifetime, or a char of several bytes.
        [b'\'', ..] => {
            let end = skip!(1, byte => is_in_word(byte));
            end + usize::from(code.get(end) == Some(&b'\''))
        }
        [b'b' | b'c', b'r', b'"' | b'#', ..] => 1 + length(&code[1..]),
        [b'r', b'"' | b'#', ..] => {
            let quote = skip!(1, byte => byte == b'#');
            if code.get(quote) != Some(&b'"') {
                return skip!(quote, byte => is_in_word(byte));
            }
            let end = [b"\"", &code[1..quote]].concat();
            let text = code[quote + 1..].windows(end.len()).position(|window| window == end);
            text.map_or(code.len(), |text| quote + 1 + text + end.len())
        }
        [b':', b':', ..] | [b'-', b'>', ..] => 2,
        _ => skip!(0, byte => is_in_word(byte)).max(1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_and_literals_hide_their_brackets_and_words() {
        let code = r###"a /* ( /* x */ x */ "\\" "\"(x" ('(' b '\'' 'é' &'x c) br##""#x"## // x {
            r#d '"' {[e]} "unfinished"###;
        assert_eq!(words(&tokens(code)), ["a", "b", "c", "d", "e"]);
    }
}
