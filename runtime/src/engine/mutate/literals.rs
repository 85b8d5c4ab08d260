//! The literals of a package, as material for inputs.

use crate::draw::Chooser;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Literal {
    /// A string or a char. In a byte string, each byte is the char with its number.
    Text(String),
    /// Its whole part, and its value.
    Number(u128, f64),
}

/// Those nearest to the function come first.
#[derive(Debug, Default)]
pub(crate) struct Literals {
    pub(crate) texts: Vec<&'static Literal>,
    pub(crate) numbers: Vec<&'static Literal>,
}

/// A random one, and more likely a near one.
fn near(literals: &[&'static Literal], chooser: &mut Chooser) -> Option<&'static Literal> {
    let among = [12, 48, 200, usize::MAX][chooser.below(4)].min(literals.len());
    literals.get(chooser.below(among.max(1))).copied()
}

impl Literals {
    pub(super) fn text(&self, chooser: &mut Chooser) -> Option<&'static str> {
        if let Literal::Text(text) = self.any_text(chooser)? { Some(text) } else { None }
    }

    pub(crate) fn any_text(&self, chooser: &mut Chooser) -> Option<&'static Literal> {
        near(&self.texts, chooser)
    }

    pub(super) fn number(&self, chooser: &mut Chooser) -> Option<(u128, f64)> {
        if let Literal::Number(whole, value) = *near(&self.numbers, chooser)? {
            Some((whole, value))
        } else {
            None
        }
    }
}
