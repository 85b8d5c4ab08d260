//! An output as a flat list of tokens, in which its numbers can be found.
//!
//! Outputs are only `PartialEq` and `Debug`, so their floats are read from the `Debug` text.

use std::fmt::Debug;

use super::lexer;
use crate::support::{CollectVec, sort_by_key};

/// The `Debug` text of an output.
#[derive(Clone, Debug)]
pub(crate) struct Printed {
    pub(crate) text: String,
    /// The text with every digit of its floats, which shows whether each is an `f32` or an `f64`.
    pub(crate) exact: Option<String>,
    /// Whether all its floats are known to be `f32`.
    pub(crate) single: bool,
}

impl Printed {
    /// `text` is that of `value`, with `{:#?}` if it `is_pretty`.
    pub(crate) fn exactly(value: &dyn Debug, text: String, is_pretty: bool, single: bool) -> Self {
        let exact = if is_pretty { format!("{value:#.80?}") } else { format!("{value:.80?}") };
        Self { text, exact: Some(exact), single }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) text: String,
    pub(crate) number: Option<f64>,
    pub(crate) is_float: bool,
    /// Whether it is known to be an `f32`.
    pub(crate) single: bool,
}

/// An output's text as tokens, with the entries of maps and sets in a fixed order.
#[derive(Clone, Debug)]
pub(crate) struct Tokens {
    pub(crate) tokens: Vec<Token>,
}

impl Tokens {
    pub(crate) fn of(shown: &Printed) -> Self {
        let mut tokens = split(&shown.text);
        for token in &mut tokens {
            token.single = shown.single;
        }
        // An `f32` prints as a short text that gives its exact digits only when it is read as an `f32`.
        if let Some(exact) = shown.exact.as_deref().map(split).filter(|exact| exact.len() == tokens.len()) {
            for (token, exact) in tokens.iter_mut().zip(exact) {
                if let (true, Some(short), Some(exact)) = (token.is_float, token.number, exact.number) {
                    token.single |= short != exact && exact != 0.0 && f64::from(short as f32) == exact;
                }
            }
        }
        Self { tokens: in_order(&mut tokens.into_iter(), None).concat() }
    }

    pub(crate) fn of_text(text: &str) -> Self {
        Self { tokens: in_order(&mut split(text).into_iter(), None).concat() }
    }

    /// The number at this token, or NaN if it is none.
    pub(crate) fn number(&self, at: usize) -> f64 {
        self.tokens.get(at).and_then(|token| token.number).unwrap_or(f64::NAN)
    }

    pub(crate) fn floats(&self) -> impl Iterator<Item = f64> {
        self.tokens.iter().filter(|token| token.is_float).filter_map(|token| token.number)
    }

    /// Whether both have numbers in the same places and the same text between them.
    pub(crate) fn is_shaped_like(&self, other: &Self) -> bool {
        let alike = |(a, b): (&Token, &Token)| a.text == b.text || (a.number.is_some() && b.number.is_some());
        self.tokens.len() == other.tokens.len() && self.tokens.iter().zip(&other.tokens).all(alike)
    }

    pub(crate) fn text(&self) -> String {
        self.tokens.iter().map(|token| token.text.as_str()).collect()
    }
}

/// Each number is one token, with its sign and without its unit, so that `0+0i` and `0-0.1i` have one shape.
fn split(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    for token in lexer::split(text) {
        let Some((digits, unit)) = lexer::number_and_unit(token) else {
            tokens.push(plain(token));
            continue;
        };
        let (sign_length, is_in_clock) = match tokens.as_slice() {
            [.., sign] if sign.text == "+" => (1, false),
            [.., sign, space] if matches!(&*sign.text, "+" | "-") && space.text == " " => (2, false),
            [.., minutes, colon] => (0, colon.text == ":" && minutes.number.is_some()),
            _ => (0, false),
        };
        let sign: String = tokens.drain(tokens.len() - sign_length..).map(|token| token.text).collect();
        // A time is a whole number of nanoseconds, and so gets no allowance.
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        let is_time =
            (is_in_clock || matches!(unit, "s" | "ms" | "µs" | "ns")) && (1..=9).contains(&decimals);
        let is_float = !is_time && (lexer::float(digits).is_some() || digits == "-0");
        let number = digits.parse().ok().map(|x: f64| if sign.starts_with('-') { -x } else { x });
        tokens.push(Token { text: sign + digits, number, is_float, single: false });
        tokens.extend((!unit.is_empty()).then(|| plain(unit)));
    }
    tokens
}

fn plain(text: &str) -> Token {
    Token { text: text.to_owned(), number: None, is_float: false, single: false }
}

/// Reads up to `close`, and returns the comma-separated entries, each with its separator.
fn in_order(tokens: &mut dyn Iterator<Item = Token>, close: Option<&str>) -> Vec<Vec<Token>> {
    let mut entries = Vec::new();
    let mut entry: Vec<Token> = Vec::new();
    while let Some(token) = tokens.next() {
        let closer = match token.text.as_str() {
            text if Some(text) == close => break,
            "(" => ")",
            "[" => "]",
            "{" => "}",
            _ => {
                let ends_entry = token.text == " " && entry.last().is_some_and(|last| last.text == ",");
                entry.push(token);
                if ends_entry {
                    entries.push(std::mem::take(&mut entry));
                }
                continue;
            }
        };
        let mut inner = in_order(tokens, Some(closer));
        // A struct has a space after its brace, and a map or set has none.
        if closer == "}" && inner.len() > 1 && inner[0][0].text != " " {
            inner.last_mut().expect("there are entries").extend([plain(","), plain(" ")]);
            sort_by_key(&mut inner, &|entry| sort_key(entry));
            let last = inner.last_mut().expect("there are entries");
            last.truncate(last.len() - 2);
        }
        entry.push(token);
        entry.extend(inner.into_iter().flatten());
        entry.push(plain(closer));
    }
    entries.push(entry);
    entries
}

/// Floats only break ties, as they may differ a little between the outputs to compare.
fn sort_key(entry: &[Token]) -> (String, Vec<u64>) {
    let text = entry.iter().filter(|token| !token.is_float).map(|token| token.text.as_str());
    let floats = entry.iter().filter(|token| token.is_float).filter_map(|token| token.number);
    (text.collect(), floats.map(f64::to_bits).collect_vec())
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};
    use std::time::Duration;

    use super::*;

    #[crate::metamorphic(crate = crate, ensures(out == xs.iter().map(|x| x.1).collect::<Vec<_>>()))]
    fn floats_are_found_and_no_others(xs: &[(String, f64, char, i64, Duration)]) -> Vec<f64> {
        Tokens::of_text(&format!("{xs:?}")).floats().collect()
    }

    #[crate::metamorphic(crate = crate, ensures(out == Tokens::of_text(&format!("{map:?}")).text()))]
    fn the_order_of_a_map_does_not_matter(map: &BTreeMap<String, (f64, Vec<char>)>) -> String {
        Tokens::of_text(&format!("{:?}", map.iter().collect::<HashMap<_, _>>())).text()
    }

    #[crate::metamorphic(crate = crate, ensures(out.len() >= text.len()))]
    fn any_text_can_be_read(text: &str) -> String {
        Tokens::of_text(text).text()
    }

    #[test]
    fn floats_are_found_in_a_text_of_any_form() {
        let floats = |text| Tokens::of_text(text).floats().collect::<Vec<_>>();
        assert_eq!(
            floats("0+0.1i, 1.5 - 2e-3j, 2.5km, 20.5°C, -infi"),
            [0.1, 1.5, -2e-3, 2.5, 20.5, f64::NEG_INFINITY]
        );
        assert_eq!(
            floats("1.2.3, 550e8400-e29b, 0x1e5, 12:30:59.000000001Z, 1.5ms, info, \"0.1\""),
            [0.0; 0]
        );
        for (a, b) in [("0+0i", "0.5-0.1i"), ("1 + 2i", "1 - 0.0i"), ("0.3s", "0.30000000000000004s")] {
            assert!(Tokens::of_text(a).is_shaped_like(&Tokens::of_text(b)), "{a}");
        }
    }

    #[test]
    fn an_abbreviation_is_told_from_ranges_and_quoted_dots() {
        assert!(
            ["[1, 2, ..., 9]", "[1, …]", "A { x: 1, .. }", "A(1, ..)"].into_iter().all(lexer::is_abbreviated)
        );
        assert!(
            !["[0.5..1.5]", "(1.., ..2)", "\"so ...\"", "'…'", "€"].into_iter().any(lexer::is_abbreviated)
        );
    }

    #[test]
    fn the_exact_text_tells_the_widths_apart() {
        let value = (0.1_f32, 0.1_f64, 1e-30_f32);
        let shown =
            Printed { text: format!("{value:?}"), exact: Some(format!("{value:.80?}")), single: false };
        let singles: Vec<bool> =
            Tokens::of(&shown).tokens.iter().filter(|t| t.is_float).map(|t| t.single).collect();
        assert_eq!(singles, [true, false, true]);
    }
}
