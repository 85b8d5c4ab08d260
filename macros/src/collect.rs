//! Collecting into a `Vec` with little code.

/// `collect` compiles a dozen functions for each type of iterator, to size the vector ahead. Every user builds this crate,
/// so it uses this wherever the speed does not matter.
pub(crate) trait CollectVec: Iterator + Sized {
    #[allow(clippy::while_let_on_iterator, reason = "`for` would compile one more function")]
    fn collect_vec(mut self) -> Vec<Self::Item> {
        let mut items = Vec::new();
        while let Some(item) = self.next() {
            items.push(item);
        }
        items
    }
}

impl<I: Iterator> CollectVec for I {}
