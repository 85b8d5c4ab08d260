//! Parsing text into a [`Value`].

use super::KEYWORDS;
use super::lexer::token_end;
use crate::support::CollectVec;
use crate::value::{Float, Int, ListKind, Record, StrategySeed, StrategyValue, Value, WideInt};

/// Reading is recursive, so deeper nesting could overflow the stack.
const MAX_DEPTH: usize = 128;

/// Reads values. Types are not known here: a value gets its bounds by being decoded and encoded again.
pub(crate) struct ValueReader<'a> {
    rest: &'a str,
}

type Read<T> = Result<T, String>;

impl<'a> ValueReader<'a> {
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

    /// Consumes `mark` if it comes next.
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

    /// Consumes the next name if it could be a variable's.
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
        if depth > MAX_DEPTH {
            return Err(format!("the value nests more than {MAX_DEPTH} deep"));
        }
        // Failure messages and printed tests put these before borrowed arguments.
        let _ = self.eat("&mut ") || self.eat("&");
        if self.eat("[") || self.eat("vec![") {
            Ok(Value::List(ListKind::Items, self.parts("]", depth, None)?))
        } else if self.eat("{") {
            Ok(Value::List(ListKind::Items, self.parts("}", depth, None)?))
        } else if self.eat("(") {
            Ok(Value::Tuple(self.parts(")", depth, None)?))
        } else if self.rest.trim_start().starts_with('"') {
            Ok(Value::text(&unquote(self.token())?))
        } else if self.rest.trim_start().starts_with('\'') {
            let c = unquote(self.token()).ok().and_then(|text| text.parse().ok());
            c.map(Value::Char).ok_or_else(|| "expected one char between the single quotes".to_owned())
        } else if self.eat("@") {
            let seed =
                self.take(|c| c.is_ascii_digit()).parse().map_err(|_| self.unexpected("a seed after `@`"))?;
            let moves = self.take(|c| matches!(c, 's' | 'c')).chars().map(|c| c == 's').collect_vec();
            let origin = Some(StrategySeed::new(seed, moves));
            Ok(Value::Sample(Box::new(StrategyValue { origin, ..StrategyValue::default() })))
        } else if self.rest.trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            // People write numbers that `Debug` does not, such as `1.` and `1e+3`, and those span several tokens.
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
        let labels = labels.into_iter().map(|label| label.to_owned().into()).collect_vec();
        Ok(Value::Record(Box::new(Record { name: name.to_owned().into(), labels, fields, ty: None })))
    }

    /// Reads comma-separated values up to `end`. With `labels`, each has a name before it.
    fn parts(&mut self, end: &str, depth: usize, mut labels: Option<&mut Vec<&'a str>>) -> Read<Vec<Value>> {
        let mut parts = Vec::new();
        while !self.eat(end) {
            if let Some(labels) = &mut labels {
                labels.push(self.name()?);
                self.expect(":")?;
            }
            let part = self.nested(depth + 1)?;
            // A map is a list of pairs.
            let is_key = labels.is_none() && end == "}" && self.eat(":");
            parts.push(if is_key { Value::Tuple(vec![part, self.nested(depth + 1)?]) } else { part });
            if !self.eat(",") {
                self.expect(end)?;
                break;
            }
        }
        Ok(parts)
    }

    /// Consumes the next token, which must exist.
    fn token(&mut self) -> &'a str {
        let rest = self.rest.trim_start();
        let token;
        (token, self.rest) = rest.split_at(token_end(rest.as_bytes(), 0));
        token
    }
}

/// The content of a string or char literal.
fn unquote(literal: &str) -> Read<String> {
    let (mut text, mut chars) = (String::new(), literal.chars());
    let quote = chars.next();
    loop {
        match chars.next().ok_or("a quote is never closed")? {
            c if Some(c) == quote => return Ok(text),
            '\\' => text.push(escaped(&mut chars).ok_or("a backslash starts no known escape")?),
            c => text.push(c),
        }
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
        let value = digits.parse().ok().map(|magnitude| WideInt::new(digits.len() < plain.len(), magnitude));
        value.map(|value| Value::Int(Int { value, min: value, max: value, bounded: true }))
    } else {
        plain.parse().ok().map(|value| Value::Float(Float { value, single: false, min: value, max: value }))
    };
    read.ok_or_else(|| format!("`{}` is not a number of any type", text.chars().take(50).collect::<String>()))
}
