//! Values as text: Rust literals, so that a person can read and edit them.

use std::fmt::Write;
use std::rc::Rc;

use super::{Float, Int, ListKind, Origin, Record, Sample, Value, Wide};

/// How deep a text may nest. Reading is recursive.
const DEEPEST: usize = 128;
const KEYWORDS: [&str; 4] = ["true", "false", "NaN", "inf"];

/// What to write for a strategy's value that could be written either way.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Samples {
    /// The value itself, which outlasts a change of the strategy.
    AsValues,
    /// Its seed and moves, through which it can shrink further.
    AsOrigins,
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.to_text(Samples::AsValues).as_deref().unwrap_or("_"))
    }
}

impl Value {
    /// `None` if it holds a strategy's value that is no `Input` and has no known origin.
    pub(crate) fn to_text(&self, samples: Samples) -> Option<String> {
        let mut text = String::new();
        self.write(samples, &mut text)?;
        Some(text)
    }

    fn write(&self, samples: Samples, text: &mut String) -> Option<()> {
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
            Self::Float(x) => {
                // An `f32` is read by way of an `f64`, which for a very few rounds the short text differently.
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
                let name =
                    format!("{}{}", if KEYWORDS.contains(&&*record.name) { "r#" } else { "" }, record.name);
                match (&record.fields[..], &record.labels[..]) {
                    ([], _) => list(&name, &[], ""),
                    (_, []) => list(&(name + "("), &[], ")"),
                    (_, labels) => list(&(name + " { "), labels, " }"),
                }
            }
            Self::Sample(sample) => match (&sample.plain, &sample.origin) {
                (Some(plain), origin) if origin.is_none() || samples == Samples::AsValues => {
                    plain.write(samples, text)
                }
                (_, origin) => {
                    let Origin { seed, moves, .. } = origin.as_ref()?;
                    let moves: String =
                        moves.iter().map(|&simpler| if simpler { 's' } else { 'c' }).collect();
                    write!(text, "@{seed}{moves}").ok()
                }
            },
        }
    }
}

/// Reads values. Types are not known here: a value gets its bounds by being decoded and encoded again.
pub(crate) struct Reader<'a> {
    rest: &'a str,
}

type Read<T> = Result<T, String>;

impl<'a> Reader<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.rest.trim().is_empty()
    }

    pub(crate) fn unexpected(&self, wanted: &str) -> String {
        match self.rest.trim_start().chars().take(12).collect::<String>() {
            found if found.is_empty() => format!("expected {wanted}, but the line ends"),
            found => format!("expected {wanted} at {found:?}"),
        }
    }

    /// Takes the mark if it comes next.
    pub(crate) fn eat(&mut self, mark: &str) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    pub(crate) fn expect(&mut self, mark: &str) -> Read<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.unexpected(&format!("`{mark}`"))) }
    }

    fn take(&mut self, wanted: fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let taken;
        (taken, self.rest) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
        taken
    }

    pub(crate) fn name(&mut self) -> Read<&'a str> {
        self.eat("r#");
        let name =
            self.take(|c| c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace()));
        if name.is_empty() { Err(self.unexpected("a name")) } else { Ok(name) }
    }

    /// Takes a name if one comes next that could be a variable's.
    pub(crate) fn variable(&mut self) -> Option<&'a str> {
        let mut ahead = Self { rest: self.rest };
        let name = ahead.name().ok().filter(|name| {
            name.starts_with(|c: char| c.is_lowercase() || c == '_') && !KEYWORDS.contains(name)
        })?;
        *self = ahead;
        Some(name)
    }

    pub(crate) fn value(&mut self) -> Read<Value> {
        self.nested(0)
    }

    fn nested(&mut self, depth: usize) -> Read<Value> {
        if depth > DEEPEST {
            return Err(format!("the value nests more than {DEEPEST} deep"));
        }
        // As failure messages and printed tests write them.
        let _ = self.eat("&mut ") || self.eat("&");
        if self.eat("[") || self.eat("vec![") {
            Ok(Value::List(ListKind::Items, self.parts("]", depth, None)?))
        } else if self.eat("{") {
            Ok(Value::List(ListKind::Items, self.parts("}", depth, None)?))
        } else if self.eat("(") {
            Ok(Value::Tuple(self.parts(")", depth, None)?))
        } else if self.eat("\"") {
            Ok(Value::text(&self.quoted('"')?))
        } else if self.eat("'") {
            self.quoted('\'')?
                .parse()
                .map(Value::Char)
                .map_err(|_| "expected one char between the single quotes".to_owned())
        } else if self.eat("@") {
            let seed =
                self.take(|c| c.is_ascii_digit()).parse().map_err(|_| self.unexpected("a seed after `@`"))?;
            let moves = self.take(|c| matches!(c, 's' | 'c')).chars().map(|c| c == 's').collect();
            Ok(Value::Sample(Box::new(Sample {
                origin: Some(Origin { seed, moves, refused: Rc::default() }),
                ..Sample::default()
            })))
        } else if self.rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            number(self.take(|c| c.is_ascii_alphanumeric() || "-+._".contains(c)))
        } else {
            self.named(depth)
        }
    }

    fn named(&mut self, depth: usize) -> Read<Value> {
        let is_raw = self.eat("r#");
        let name = self.name().map_err(|_| self.unexpected("a value"))?;
        if !is_raw && KEYWORDS.contains(&name) {
            return name.parse().map(Value::Bool).or_else(|_| number(name));
        }
        let mut labels = Vec::new();
        let fields = if self.eat("(") {
            self.parts(")", depth, None)?
        } else if self.eat("{") {
            self.parts("}", depth, Some(&mut labels))?
        } else {
            Vec::new()
        };
        let labels = labels.into_iter().map(|label| label.to_owned().into()).collect();
        Ok(Value::Record(Box::new(Record { name: name.to_owned().into(), labels, fields, family: None })))
    }

    fn parts(
        &mut self,
        close: &str,
        depth: usize,
        mut labels: Option<&mut Vec<&'a str>>,
    ) -> Read<Vec<Value>> {
        let mut parts = Vec::new();
        while !self.eat(close) {
            if let Some(labels) = &mut labels {
                labels.push(self.name()?);
                self.expect(":")?;
            }
            let part = self.nested(depth + 1)?;
            // A map is a list of pairs.
            let is_key = labels.is_none() && close == "}" && self.eat(":");
            parts.push(if is_key { Value::Tuple(vec![part, self.nested(depth + 1)?]) } else { part });
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(parts)
    }

    /// The rest of a string or char, whose opening quote has been taken.
    fn quoted(&mut self, quote: char) -> Read<String> {
        let (mut text, mut chars) = (String::new(), self.rest.chars());
        loop {
            match chars.next().ok_or("a quote is never closed")? {
                c if c == quote => break,
                '\\' => text.push(escaped(&mut chars).ok_or("a backslash starts no known escape")?),
                c => text.push(c),
            }
        }
        self.rest = chars.as_str();
        Ok(text)
    }
}

fn escaped(chars: &mut std::str::Chars<'_>) -> Option<char> {
    match chars.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        }
        c => matches!(c, '\\' | '"' | '\'').then_some(c),
    }
}

fn number(text: &str) -> Read<Value> {
    let plain = text.replace('_', "");
    let digits = plain.strip_prefix('-').unwrap_or(&plain);
    let read = if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let value = digits.parse().ok().map(|magnitude| Wide::new(digits.len() < plain.len(), magnitude));
        value.map(|value| Value::Int(Int { value, min: value, max: value, bounded: true }))
    } else {
        plain.parse().ok().map(|value| Value::Float(Float { value, single: false, min: value, max: value }))
    };
    read.ok_or_else(|| format!("`{}` is not a number of any type", text.chars().take(50).collect::<String>()))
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
        let text = shape.encode().to_text(Samples::AsValues)?;
        let mut reader = Reader::new(&text);
        Shape::decode(&reader.value().ok()?).filter(|_| reader.is_done() && !text.contains(['\n', '\r']))
    }

    #[test]
    fn unusual_floats_are_read_back() {
        for x in [f32::NAN, f32::NEG_INFINITY, -0.0, 1e-45, 7.038_531e-26] {
            let read = Reader::new(&x.encode().to_text(Samples::AsValues).unwrap()).value().unwrap();
            assert_eq!(f32::decode(&read).unwrap().to_bits(), x.to_bits());
        }
    }

    #[test]
    fn deep_nesting_is_refused() {
        assert!(Reader::new(&"[".repeat(100_000)).value().unwrap_err().contains("nests"));
    }
}
