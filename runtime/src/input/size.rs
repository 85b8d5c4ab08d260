//! Measuring the arguments of a real call before they are copied.
//!
//! Measuring stops at the first limit, so its own time and stack are bounded whatever the value.

use std::mem::needs_drop;

use super::Input;
use super::ops::AnyInput;

/// The most values that a real call may hold: numbers, bytes of text, and the structs around them.
const MAX_VALUES: usize = 1 << 17;
/// The stack that one level of nesting takes to copy, print, encode or shrink.
const LEVEL: usize = 4096;
/// Unoptimised code keeps about this many copies of a value on the stack while it moves it.
pub(crate) const STACK_COPIES: usize = 16;

/// Why a value is not to be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Obstacle {
    TooLarge,
    TooDeep,
    NotAnInput,
}

/// The size of some values so far. Each method adds to it, and returns false if there is now an obstacle.
#[derive(Debug)]
pub struct Size {
    pub(crate) values: usize,
    stack_left: usize,
    /// Whether a copy would share an `Rc` or an `Arc` with the original.
    pub(crate) is_shared: bool,
    pub(crate) obstacle: Option<Obstacle>,
}

impl Size {
    /// `stack` is how many bytes nested values may need.
    pub(crate) fn within(stack: usize) -> Self {
        Self { values: 0, stack_left: stack, is_shared: false, obstacle: None }
    }

    fn refuse(&mut self, obstacle: Obstacle) -> bool {
        self.obstacle = Some(obstacle);
        false
    }

    /// Values that hold no others.
    pub fn leaves(&mut self, count: usize) -> bool {
        self.values = self.values.saturating_add(count);
        self.values <= MAX_VALUES || self.refuse(Obstacle::TooLarge)
    }

    /// A value, or `None` for one whose type does not implement `Input`.
    pub fn part(&mut self, value: Option<&dyn AnyInput>) -> bool {
        match value {
            Some(value) => value.measured(self),
            None => self.refuse(Obstacle::NotAnInput),
        }
    }

    /// A field with a strategy. If it is no `Input` and owns something, a copy might share that with the original.
    pub fn sampled<T>(&mut self, value: Option<&dyn AnyInput>) -> bool {
        if value.is_none() && !needs_drop::<T>() { self.leaves(1) } else { self.part(value) }
    }

    /// A `T`, whose own parts `parts` measures.
    pub fn nested<T>(&mut self, parts: &mut dyn FnMut(&mut Self) -> bool) -> bool {
        let stack = size_of::<T>().saturating_mul(STACK_COPIES).saturating_add(LEVEL);
        if stack > self.stack_left {
            return self.refuse(Obstacle::TooDeep);
        }
        self.stack_left -= stack;
        let fits = self.leaves(1 + size_of::<T>() / 64) && parts(self);
        self.stack_left += stack;
        fits
    }

    /// The elements of a collection, whose copies are of the type `T`.
    pub fn each<T, I: ExactSizeIterator>(
        &mut self,
        mut items: I,
        measure: impl Fn(&mut Self, I::Item) -> bool,
    ) -> bool {
        let (count, before) = (items.len(), self.values);
        if count > MAX_VALUES {
            return self.refuse(Obstacle::TooLarge);
        }
        let Some(first) = items.next() else { return self.leaves(1) };
        // Elements that own nothing are all about as large as the first.
        measure(self, first)
            && if needs_drop::<T>() {
                items.all(|item| measure(self, item))
            } else {
                self.leaves((self.values - before).max(1) * (count - 1))
            }
    }

    pub(crate) fn elements<'a, T: Input>(&mut self, items: impl ExactSizeIterator<Item = &'a T>) -> bool {
        self.each::<T, _>(items, |size, item| item.measure(size))
    }

    pub(crate) fn entries<'a, K: Input, V: Input>(
        &mut self,
        entries: impl ExactSizeIterator<Item = (&'a K, &'a V)>,
    ) -> bool {
        self.each::<(K, V), _>(entries, |size, (key, value)| key.measure(size) && value.measure(size))
    }

    /// What a set or map of this length costs beyond its elements, as each step sorts and rebuilds it.
    pub fn rebuilt(&mut self, length: usize) -> bool {
        self.leaves(length.saturating_mul(8))
    }

    /// An `Rc` or an `Arc`.
    pub(crate) fn shared(&mut self) -> bool {
        self.is_shared = true;
        true
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;
    use std::rc::Rc;

    use super::*;

    fn measured(value: &impl Input) -> Result<usize, Obstacle> {
        let mut size = Size::within(1 << 20);
        assert_eq!(value.measure(&mut size), size.obstacle.is_none());
        size.obstacle.map_or(Ok(size.values), Err)
    }

    #[derive(Clone, Debug, crate::Input)]
    #[input(crate = crate)]
    enum Tree {
        Leaf,
        Node(Rc<Tree>, Rc<Tree>),
    }

    #[test]
    fn elements_are_counted_up_to_the_limit() {
        assert_eq!(measured(&(vec![(1, 2); 10], "abc".to_owned())), Ok(24));
        assert_eq!(measured(&vec![0_u8; MAX_VALUES]), Ok(MAX_VALUES));
        assert_eq!(measured(&vec![0_u8; MAX_VALUES + 1]), Err(Obstacle::TooLarge));
        assert_eq!(measured(&vec![vec![0_u8; 1000]; 1000]), Err(Obstacle::TooLarge));
        assert_eq!(measured(&vec![[0_u8; 1000]; 1000]), Err(Obstacle::TooLarge));
        assert_eq!(measured(&HashMap::from([(1, Some("x".repeat(MAX_VALUES)))])), Err(Obstacle::TooLarge));
    }

    #[test]
    fn shared_parts_count_each_time_that_they_occur() {
        let doubled =
            |times| (0..times).fold(Rc::new(Tree::Leaf), |tree, _| Tree::Node(tree.clone(), tree).into());
        assert_eq!(measured(&doubled(3)), Ok(15));
        assert_eq!(measured(&doubled(100)), Err(Obstacle::TooLarge));
        assert_eq!(measured(&doubled(300)), Err(Obstacle::TooDeep));
    }

    #[test]
    fn a_large_array_needs_too_much_stack() {
        assert_eq!(
            measured(&Box::<[u8; 70_000]>::try_from(vec![0; 70_000]).unwrap()),
            Err(Obstacle::TooDeep)
        );
    }
}
