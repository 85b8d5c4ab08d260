//! Changing the arguments of a case as a tree of typed values, so that the result is nearly always of its type.
//!
//! `parts` changes one scalar or list, `trees` moves whole records about, and `text` edits numbers, tokens and lines.
//! `repair` then tries to meet a precondition, and `limits` keeps the result to what default draws would allow.

mod limits;
mod literals;
mod parts;
mod repair;
#[cfg(test)]
mod tests;
mod text;
mod trees;

pub(crate) use limits::{make_harmless, names_a_real_host, tame};
pub(crate) use literals::{Literal, Literals};
#[cfg(feature = "_tools")]
pub(crate) use parts::MAX_LENGTH;
pub(super) use repair::Repair;
#[cfg(all(test, feature = "_tools"))]
pub(crate) use tests::mutants;

use crate::draw::Chooser;
use crate::value::{Outline, Value};

pub(crate) struct Mutator<'a> {
    pub(crate) chooser: &'a mut Chooser,
    pub(crate) literals: &'a Literals,
}

type NodeFilter<'a> = &'a dyn Fn(&Value) -> bool;

/// Changes the first value, and may copy from the second. `None` if it does not apply.
type Edit = fn(&mut Mutator<'_>, &mut Value, &Value) -> Option<()>;

impl Mutator<'_> {
    /// Makes one change of a kind that suits the `outline` of the value. It may copy from `donor`, which has its type.
    pub(crate) fn edit(&mut self, root: &mut Value, outline: &Outline, donor: &Value) {
        let (variants, texts) = (usize::from(outline.variants > 0), usize::from(outline.texts > 0));
        let (numbers, trees) = (usize::from(outline.numbers > 0), variants * usize::from(outline.depth > 1));
        let menu: [(usize, Edit); 10] = [
            (12 * texts, |this, root, donor| this.edit_text(root, donor)),
            (2 * usize::from(outline.texts > 1), |this, root, donor| this.nearly_copy_text(root, donor)),
            (variants + 3 * trees, |this, root, _| this.redraw(root)),
            (variants + 3 * trees, |this, root, donor| this.splice(root, donor)),
            (variants + 3 * trees, |this, root, donor| this.wrap(root, donor)),
            (trees, |this, root, _| this.lift(root)),
            (2 * trees, |this, root, _| this.mirror(root)),
            (2 * numbers - trees * numbers, |this, root, _| this.copy_number(root, None)),
            (numbers - trees * numbers, |this, root, _| this.use_literal(root)),
            (if outline.lists > 0 { 7 } else { 2 }, |_, _, _| None),
        ];
        let (mut total, mut at) = (0, 0);
        while at < menu.len() {
            (total, at) = (total + menu[at].0, at + 1);
        }
        let (mut roll, mut at) = (self.chooser.below(total), 0);
        while roll >= menu[at].0 {
            (roll, at) = (roll - menu[at].0, at + 1);
        }
        if menu[at].1(self, root, donor).is_none() {
            self.change_part(root, donor);
        }
    }

    /// A random one of the nodes that `wanted` accepts.
    fn pick<'v>(&mut self, root: &'v Value, wanted: NodeFilter<'_>) -> Option<&'v Value> {
        root.nth(&mut self.one_of(root.count(wanted))?, wanted)
    }

    fn pick_mut<'v>(&mut self, root: &'v mut Value, wanted: NodeFilter<'_>) -> Option<&'v mut Value> {
        root.nth_mut(&mut self.one_of(root.count(wanted))?, wanted)
    }

    #[inline(always)]
    fn one_of(&mut self, count: usize) -> Option<usize> {
        if count == 0 { None } else { Some(self.chooser.below(count)) }
    }
}
