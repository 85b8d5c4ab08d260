//! Values as text: writing them as Rust literals, and reading those and any `Debug` text.
//!
//! The [`lexer`] splits a text into tokens. From them, [`ValueReader`] builds a [`Value`] if the text has the form that
//! `#[derive(Debug)]` writes, and [`Tokens`] keeps a flat list, which works for any text.

pub(crate) mod lexer;
mod reader;
mod tokens;

use std::fmt::Write;

pub(crate) use reader::ValueReader;
pub(crate) use tokens::{Printed, Token, Tokens};

use super::{Case, ListKind, StrategySeed, Value};

/// Words that are values. A variant with one of these names is written with `r#`.
const KEYWORDS: [&str; 4] = ["true", "false", "NaN", "inf"];

/// How to write a strategy's value when both the value and its origin are known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum StrategyText {
    /// The value itself, which stays valid if the strategy changes.
    AsValues,
    /// The seed and moves, which let the value shrink further.
    AsOrigins,
}

/// The first `limit` bytes of a `Debug` text, or a few more. The rest is never written, so it may be of any length.
pub(crate) fn beginning(value: &dyn std::fmt::Debug, limit: usize) -> String {
    struct Limited(String, usize);

    impl Write for Limited {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            let mut room = self.1.saturating_sub(self.0.len());
            if text.len() <= room {
                self.0.push_str(text);
                return Ok(());
            }
            while !text.is_char_boundary(room) {
                room += 1;
            }
            self.0.push_str(&text[..room]);
            Err(std::fmt::Error)
        }
    }

    let mut text = Limited(String::with_capacity(64), limit);
    // A `Debug` may panic, also by unwrapping the error that cuts it short.
    let _ = crate::support::catch(&mut || write!(text, "{value:?}"));
    text.0
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.to_text(StrategyText::AsValues).as_deref().unwrap_or("_"))
    }
}

impl Value {
    /// The value that a whole text stands for, if it is a literal or has the form of a derived `Debug`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut reader = ValueReader::new(text);
        reader.value().ok().filter(|_| reader.is_done())
    }

    /// `None` if it holds a strategy's value that does not implement `Input` and has no known origin.
    pub(crate) fn to_text(&self, samples: StrategyText) -> Option<String> {
        let mut text = String::new();
        self.write(samples, &mut text)?;
        Some(text)
    }

    fn write(&self, samples: StrategyText, text: &mut String) -> Option<()> {
        let mut list = |open: &str, labels: &[_], close: &str| {
            text.push_str(open);
            for (i, part) in self.children().iter().enumerate() {
                text.push_str(if i > 0 { ", " } else { "" });
                labels.get(i).map(|label| write!(text, "{label}: "));
                part.write(samples, text)?;
            }
            text.push_str(close);
            Some(())
        };
        match self {
            Self::Bool(flag) => write!(text, "{flag}").ok(),
            Self::Char(c) => write!(text, "{c:?}").ok(),
            Self::Int(n) => write!(text, "{}", n.value).ok(),
            Self::Float(x) if x.value.is_nan() && x.value.is_sign_negative() => write!(text, "-NaN").ok(),
            Self::Float(x) => {
                // An `f32` is read back through an `f64`, which rounds a few short texts to another `f32`.
                let short = format!("{:?}", x.value as f32);
                let is_enough =
                    x.single && short.parse::<f64>().is_ok_and(|read| read as f32 == x.value as f32);
                if is_enough { write!(text, "{short}") } else { write!(text, "{:?}", x.value) }.ok()
            }
            Self::List(ListKind::Text, chars) => {
                let chars = chars.iter().map(|c| if let Self::Char(c) = c { Some(*c) } else { None });
                write!(text, "{:?}", chars.collect::<Option<String>>()?).ok()
            }
            Self::List(..) => list("[", &[], "]"),
            Self::Tuple(parts) => list("(", &[], if parts.len() == 1 { ",)" } else { ")" }),
            Self::Record(record) => {
                let prefix = if KEYWORDS.contains(&&*record.name) { "r#" } else { "" };
                let name = format!("{prefix}{}", record.name);
                match (&record.fields[..], &record.labels[..]) {
                    ([], _) => list(&name, &[], ""),
                    (_, []) => list(&(name + "("), &[], ")"),
                    (_, labels) => list(&(name + " { "), labels, " }"),
                }
            }
            Self::Sample(sample) => match (&sample.plain, &sample.origin) {
                (Some(plain), origin) if origin.is_none() || samples == StrategyText::AsValues => {
                    plain.write(samples, text)
                }
                (_, origin) => {
                    let StrategySeed { seed, moves, .. } = origin.as_ref()?;
                    let moves: String =
                        moves.iter().map(|&simpler| if simpler { 's' } else { 'c' }).collect();
                    write!(text, "@{seed}{moves}").ok()
                }
            },
        }
    }
}

impl Case {
    /// The text of [`Case::to_root`]. It copies nothing, and so touches no reference count.
    pub(crate) fn to_text(&self) -> Option<String> {
        let mut text = String::from("(");
        for part in [&self.arguments, &self.operands] {
            text.push('(');
            for value in part {
                value.write(StrategyText::AsOrigins, &mut text)?;
                text.push(',');
            }
            text.push_str("),");
        }
        Some(text + ")")
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::time::Duration;

    use super::*;
    use crate::input::Drawable;

    #[derive(Clone, Debug, PartialEq, crate::Input)]
    #[input(crate = crate)]
    enum Shape {
        NaN,
        Pair(u128, (i128,), ()),
        Named { r#type: char, größe: BTreeMap<String, Option<bool>>, wait: Duration },
        Floats(#[input(in f32::MIN..=f32::MAX)] f32, #[input(in f64::MIN..=f64::MAX)] f64),
        Nested(Vec<Shape>, [Result<u8, String>; 2]),
    }

    #[crate::metamorphic(crate = crate, ensures(out.as_ref() == Some(shape)))]
    fn a_value_is_read_back(shape: &Shape) -> Option<Shape> {
        let text = shape.encode().to_text(StrategyText::AsValues)?;
        let mut reader = ValueReader::new(&text);
        Shape::decode(&reader.value().ok()?).filter(|_| reader.is_done() && !text.contains(['\n', '\r']))
    }

    #[test]
    fn unusual_floats_are_read_back() {
        for x in [f32::NAN, -f32::NAN, f32::NEG_INFINITY, -0.0, 1e-45, 7.038_531e-26] {
            let read = Value::parse(&x.encode().to_string()).unwrap();
            assert_eq!(f32::decode(&read).unwrap().to_bits(), x.to_bits());
        }
    }

    #[test]
    fn the_lexer_keeps_literals_whole_and_finds_floats() {
        let tokens: Vec<_> = lexer::split(r#"é_1("a\"",'\'','é',-1.5e-3,2..-inf,1.5ms)"#).collect();
        assert_eq!(tokens.join(" "), r#"é_1 ( "a\"" , '\'' , 'é' , -1.5e-3 , 2 . . -inf , 1.5ms )"#);
        assert!(tokens.into_iter().filter_map(lexer::float).eq([-1.5e-3, f64::NEG_INFINITY]));
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(ValueReader::new(&"[".repeat(100_000)).value().unwrap_err().contains("nests"));
    }
}
