//! How far a `Debug` text can be trusted to show an output's floats. A custom one may drop points, digits or whole parts.

use super::{Classifier, has_floats};
use crate::engine::Cause;
use crate::engine::tolerance::look_exact;
use crate::value::text::lexer::is_abbreviated;
use crate::value::{Case, Printed, Token, Tokens};

impl Classifier<'_> {
    /// The tokens of two outputs that differ.
    pub(super) fn tokens(&self, case: &Case, printed: &[Printed; 2]) -> [Tokens; 2] {
        let mut sides = printed.each_ref().map(Tokens::of);
        if may_be_custom(printed)
            && self.places(&sides).is_none()
            && sides[0].is_shaped_like(&sides[1])
            && has_floats(case)
        {
            self.find_whole_floats(case, &mut sides);
        }
        sides
    }
}

/// The floats of a derived `Debug` follow the precision that is asked for.
fn is_custom(printed: &Printed) -> bool {
    printed.exact.as_ref() == Some(&printed.text)
}

fn may_be_custom(printed: &[Printed; 2]) -> bool {
    printed.iter().all(|side| side.exact.is_none() || is_custom(side))
}

fn differing([expected, new]: &[Tokens; 2]) -> impl Iterator<Item = (&Token, &Token)> {
    expected.tokens.iter().zip(&new.tokens).filter(|(a, b)| a.text != b.text)
}

/// Why rounding in what the text shows may not be the whole difference, if there is a reason.
pub(super) fn doubt(
    case: &Case,
    printed: &[Printed; 2],
    sides: &[Tokens; 2],
    tolerance: Option<f64>,
) -> Option<Cause> {
    if printed.iter().any(|side| is_abbreviated(&side.text)) {
        return Some(Cause::HiddenOutput);
    }
    // Floats whose terms cancel have few digits too.
    let may_be_short = !has_floats(case) && may_be_custom(printed);
    let is_exact =
        |(a, b): (&Token, &Token)| (may_be_short || a.text.len() > 17) && look_exact(&a.text, &b.text);
    (tolerance.is_none() && differing(sides).any(is_exact)).then_some(Cause::ExactNumber)
}

/// Whether the outputs print alike, or alike but for the last of a fixed number of decimal places.
pub(super) fn prints_alike(printed: &[Printed; 2], sides: &[Tokens; 2]) -> bool {
    let places = |token: &Token| token.text.split_once('.').map(|(_, decimals)| decimals.len() as i32);
    let are_neighbours = |(a, b): (&Token, &Token)| match (places(a), a.number, b.number) {
        (Some(count), Some(x), Some(y)) => {
            a.is_float && places(b) == Some(count) && (x - y).abs() < 1.5 * 0.1_f64.powi(count)
        }
        _ => false,
    };
    sides[0].is_shaped_like(&sides[1])
        && differing(sides).all(|pair| is_custom(&printed[0]) && are_neighbours(pair))
}
