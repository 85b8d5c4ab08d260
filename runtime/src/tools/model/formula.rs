//! The language of a model's properties. It reads like Rust, but is evaluated on values.

use std::fmt;

use crate::value::{Value, ValueReader};

/// The most parts in a formula, which limits the recursion in reading and evaluating it.
const MAX_PARTS: usize = 64;
/// The binary operators, by rising precedence. Of two that begin alike, the longer comes first.
const OPERATORS: [&[&str]; 3] = [&["==", "!=", "<=", ">=", "<", ">"], &["+", "-"], &["*"]];

/// A property, or a part of one.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Constant(Value),
    /// `self`, `out` or an argument.
    Name(String),
    /// `old(a)`
    Old(Box<Self>),
    /// `a.field` or `a.method()`. The name of a method ends in its brackets.
    Member(Box<Self>, String),
    /// `a.contains(b)`
    Contains(Box<[Self; 2]>),
    /// `!a`
    Not(Box<Self>),
    /// Arithmetic, or a comparison.
    Binary(&'static str, Box<[Self; 2]>),
    /// `1 <= a <= 9`
    Between(Box<[Self; 3]>),
}

impl Formula {
    /// The error says what was expected where.
    #[inline]
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut parser = Parser { reader: ValueReader::new(text), parts: 0 };
        let formula = parser.binary(0)?;
        let has_ended = parser.reader.is_done() || parser.reader.eat("#");
        if has_ended { Ok(formula) } else { Err(parser.reader.unexpected("an operator")) }
    }

    /// The bounds, if this is a range or an equation for that argument.
    #[inline]
    pub(super) fn range_of(&self, argument: &str) -> Option<[&Self; 2]> {
        let (name, low, high) = match self {
            Self::Between(parts) => (&parts[1], &parts[0], &parts[2]),
            Self::Binary("==", parts) => (&parts[0], &parts[1], &parts[1]),
            _ => return None,
        };
        matches!(name, Self::Name(name) if name == argument).then_some([low, high])
    }

    /// Collects the fields, observers and arguments that the formula reads. `objects` are the names that stand for objects.
    #[inline]
    pub(super) fn reads<'a>(&'a self, objects: &[&str], found: &mut Vec<&'a Self>) {
        match self {
            Self::Constant(_) => {}
            Self::Member(of, _) if !matches!(&**of, Self::Name(name) if objects.contains(&name.as_str())) => {
                of.reads(objects, found);
            }
            Self::Name(_) | Self::Member(..) | Self::Old(_) => {
                found.extend((!found.contains(&self)).then_some(self));
            }
            Self::Not(part) => part.reads(objects, found),
            Self::Contains(parts) | Self::Binary(_, parts) => {
                parts.iter().for_each(|part| part.reads(objects, found));
            }
            Self::Between(parts) => parts.iter().for_each(|part| part.reads(objects, found)),
        }
    }

    /// The distinct quantities that the formula relates, such as `self.count` and `self.items.len()`.
    #[inline]
    pub(super) fn quantities(&self) -> Vec<&Self> {
        let parts = match self {
            Self::Constant(_) => &[],
            Self::Name(_) | Self::Member(..) => return vec![self],
            Self::Old(part) | Self::Not(part) => std::slice::from_ref(&**part),
            Self::Contains(parts) | Self::Binary(_, parts) => &parts[..],
            Self::Between(parts) => &parts[..],
        };
        let mut found = Vec::new();
        for quantity in parts.iter().flat_map(Self::quantities) {
            found.extend((!found.contains(&quantity)).then_some(quantity));
        }
        found
    }

    /// Whether this is an argument of a call, or a part of one.
    #[inline]
    pub(super) fn is_argument(&self) -> bool {
        match self {
            Self::Name(name) => name != "self",
            Self::Member(of, _) => of.is_argument(),
            _ => false,
        }
    }

    #[inline]
    fn precedence(&self) -> usize {
        match self {
            Self::Binary(operator, _) => {
                OPERATORS.iter().position(|level| level.contains(operator)).unwrap_or(0)
            }
            Self::Between(_) => 0,
            // A point after a number would be read as a part of it.
            Self::Not(_) | Self::Constant(Value::Int(_) | Value::Float(_)) => OPERATORS.len(),
            _ => OPERATORS.len() + 1,
        }
    }

    /// The formula's text, in brackets unless it binds at least this tightly.
    #[inline]
    fn within(&self, precedence: usize) -> String {
        if self.precedence() < precedence { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Formula {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = self.precedence();
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Name(name) => f.write_str(name),
            Self::Old(part) => write!(f, "old({part})"),
            Self::Member(of, member) => write!(f, "{}.{member}", of.within(own)),
            Self::Contains(parts) => write!(f, "{}.contains({})", parts[0].within(own), parts[1]),
            Self::Not(part) => write!(f, "!{}", part.within(own)),
            Self::Binary(operator, parts) => {
                write!(f, "{} {operator} {}", parts[0].within(own.max(1)), parts[1].within(own + 1))
            }
            Self::Between(parts) => f.write_str(&parts.each_ref().map(|part| part.within(1)).join(" <= ")),
        }
    }
}

struct Parser<'a> {
    reader: ValueReader<'a>,
    parts: usize,
}

impl Parser<'_> {
    #[inline]
    fn count_part(&mut self) -> Result<(), String> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            return Err(format!("a property may have {MAX_PARTS} parts at most"));
        }
        Ok(())
    }

    #[inline]
    fn binary(&mut self, level: usize) -> Result<Formula, String> {
        let Some(operators) = OPERATORS.get(level) else { return self.operand() };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.reader.eat(operator)) {
            let right = self.binary(level + 1)?;
            left = if *operator == "<=" && self.reader.eat("<=") {
                Formula::Between(Box::new([left, right, self.binary(level + 1)?]))
            } else {
                Formula::Binary(operator, Box::new([left, right]))
            };
        }
        Ok(left)
    }

    #[inline]
    fn closed(&mut self) -> Result<Formula, String> {
        self.binary(0).and_then(|formula| self.reader.expect(")").map(|()| formula))
    }

    #[inline]
    fn operand(&mut self) -> Result<Formula, String> {
        self.count_part()?;
        let mut formula = if self.reader.eat("!") {
            return Ok(Formula::Not(Box::new(self.operand()?)));
        } else if self.reader.eat("old(") {
            Formula::Old(Box::new(self.closed()?))
        } else if self.reader.eat("(") {
            self.closed()?
        } else if let Some(name) = self.reader.variable() {
            Formula::Name(name.to_owned())
        } else {
            Formula::Constant(self.reader.value()?)
        };
        while self.reader.eat(".") {
            self.count_part()?;
            let name = self.reader.name()?;
            formula = if self.reader.eat("()") {
                Formula::Member(Box::new(formula), format!("{name}()"))
            } else if name == "contains" && self.reader.eat("(") {
                Formula::Contains(Box::new([formula, self.closed()?]))
            } else {
                Formula::Member(Box::new(formula), name.to_owned())
            };
        }
        Ok(formula)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pieces of random formulas, separated by `|`.
    const PIECES: &str =
        r##"self|x|old(|(|)|.a|.0|.len()|.contains(|!| == | <= | + | - | * |1 |-2.5 |[A, B]|true|"#""##;

    #[crate::metamorphic(crate = crate, cases = 20_000)]
    fn what_is_read_is_written_and_read_again(pieces: &[u8]) {
        let all: Vec<&str> = PIECES.split('|').collect();
        let text: String = pieces.iter().take(9).map(|&piece| all[usize::from(piece) % all.len()]).collect();
        if let Ok(formula) = Formula::parse(&text) {
            assert_eq!(Formula::parse(&formula.to_string()), Ok(formula), "{text}");
        }
    }

    #[test]
    fn spacing_and_needless_brackets_do_not_matter() {
        let text = "self.empty == (old(self.items).len() - (1 - x) * 2 == 0)";
        let formula = Formula::parse("(self . empty)==((old(self.items).len() - (1 - x)*2)==0) # why");
        assert_eq!(formula.unwrap().to_string(), text);
        assert!(Formula::parse(&"(".repeat(100_000)).unwrap_err().contains("parts at most"));
    }
}
