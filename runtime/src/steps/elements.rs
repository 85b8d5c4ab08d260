//! The steps that move, add and remove elements.

use super::{Collection, IntoOperand, Operand, Place, Resizable, Step};
use crate::draw::Shuffle;
use crate::input::{Draws, Skip};

const UNEQUAL_LENGTHS: Skip = Skip("the collections of a tuple target had different lengths");
const ALREADY_PRESENT: Skip =
    Skip("the set or map already held what was to be added, or a row had another length");

/// A [`Place`] that holds collections, or a tuple of such places.
pub trait Elements<A>: 'static {
    /// Whether the collections must have equal lengths.
    #[doc(hidden)]
    fn is_paired(&self) -> bool;

    #[doc(hidden)]
    fn lengths(&self, input: &mut A, found: &mut dyn FnMut(usize));

    /// Element `i` becomes the old `order[i]`. A shorter collection ignores the positions beyond its end.
    #[doc(hidden)]
    fn reorder(&self, input: &mut A, order: &[usize]);

    /// Each collection must have the length that the shuffle was drawn for.
    #[doc(hidden)]
    fn shuffle(&self, input: &mut A, shuffle: Shuffle);

    #[doc(hidden)]
    fn reverse(&self, input: &mut A);
}

/// [`Elements`] whose collections can grow and shrink.
pub trait Growable<A>: Elements<A> {
    /// One element. For a tuple of places, a tuple with an element for each.
    type Item: Clone + 'static;
    /// One collection. For a tuple of places, a tuple with a collection for each.
    type Whole: Clone + 'static;

    #[doc(hidden)]
    fn get(&self, input: &mut A, at: usize) -> Option<Self::Item>;

    /// False if a set or map did not grow.
    #[doc(hidden)]
    fn insert(&self, input: &mut A, at: usize, item: &Self::Item) -> bool;

    #[doc(hidden)]
    fn remove(&self, input: &mut A, at: usize);

    /// False if a set or map did not grow by the length of `more`.
    #[doc(hidden)]
    fn append(&self, input: &mut A, more: &Self::Whole) -> bool;

    /// `None` if the parts of a tuple differ in length.
    #[doc(hidden)]
    fn length_of(whole: &Self::Whole) -> Option<usize>;
}

impl<A: 'static, C: Collection> Elements<A> for Place<A, C> {
    fn is_paired(&self) -> bool {
        self.paired
    }

    fn lengths(&self, input: &mut A, found: &mut dyn FnMut(usize)) {
        (self.visit)(input, &mut |collection| found(collection.count()));
    }

    fn reorder(&self, input: &mut A, order: &[usize]) {
        (self.visit)(input, &mut |collection| collection.reorder(order));
    }

    fn shuffle(&self, input: &mut A, shuffle: Shuffle) {
        (self.visit)(input, &mut |collection| collection.rearrange(shuffle));
    }

    fn reverse(&self, input: &mut A) {
        (self.visit)(input, &mut |collection| collection.reverse_all());
    }
}

impl<A: 'static, C: Resizable> Growable<A> for Place<A, C> {
    type Item = C::Item;
    type Whole = C;

    fn get(&self, input: &mut A, at: usize) -> Option<C::Item> {
        let mut item = None;
        (self.visit)(input, &mut |collection| {
            if item.is_none() {
                collection.edit(&mut |items| item = items.get(at).cloned());
            }
        });
        item
    }

    fn insert(&self, input: &mut A, at: usize, item: &C::Item) -> bool {
        grow(self, input, 1, &mut |items| items.insert(at.min(items.len()), item.clone()))
    }

    fn remove(&self, input: &mut A, at: usize) {
        (self.visit)(input, &mut |collection| collection.edit(&mut |items| drop(items.remove(at))));
    }

    fn append(&self, input: &mut A, more: &C) -> bool {
        let mut added = Vec::new();
        more.clone().edit(&mut |items| added = std::mem::take(items));
        grow(self, input, added.len(), &mut |items| items.extend_from_slice(&added))
    }

    fn length_of(whole: &C) -> Option<usize> {
        Some(whole.count())
    }
}

fn grow<A, C: Collection>(
    place: &Place<A, C>,
    input: &mut A,
    by: usize,
    edit: &mut dyn FnMut(&mut Vec<C::Item>),
) -> bool {
    let mut grew = true;
    (place.visit)(input, &mut |collection| {
        let before = collection.count();
        collection.edit(edit);
        grew &= collection.count() == before + by;
    });
    grew
}

macro_rules! tuples {
    ($(($($t:ident $i:tt)*))*) => {$(
        impl<A, $($t: Elements<A>),*> Elements<A> for ($($t,)*) {
            fn is_paired(&self) -> bool {
                true
            }

            fn lengths(&self, input: &mut A, found: &mut dyn FnMut(usize)) {
                $(self.$i.lengths(input, found);)*
            }

            fn reorder(&self, input: &mut A, order: &[usize]) {
                $(self.$i.reorder(input, order);)*
            }

            fn shuffle(&self, input: &mut A, shuffle: Shuffle) {
                $(self.$i.shuffle(input, shuffle);)*
            }

            fn reverse(&self, input: &mut A) {
                $(self.$i.reverse(input);)*
            }
        }

        impl<A, $($t: Growable<A>),*> Growable<A> for ($($t,)*) {
            type Item = ($($t::Item,)*);
            type Whole = ($($t::Whole,)*);

            fn get(&self, input: &mut A, at: usize) -> Option<Self::Item> {
                Some(($(self.$i.get(input, at)?,)*))
            }

            fn insert(&self, input: &mut A, at: usize, item: &Self::Item) -> bool {
                $(self.$i.insert(input, at, &item.$i))&&*
            }

            fn remove(&self, input: &mut A, at: usize) {
                $(self.$i.remove(input, at);)*
            }

            fn append(&self, input: &mut A, more: &Self::Whole) -> bool {
                $(self.$i.append(input, &more.$i))&&*
            }

            fn length_of(whole: &Self::Whole) -> Option<usize> {
                let lengths = [$($t::length_of(&whole.$i)?),*];
                lengths.iter().all(|&length| length == lengths[0]).then_some(lengths[0])
            }
        }
    )*};
}

tuples! {
    (P 0 Q 1)
    (P 0 Q 1 R 2)
    (P 0 Q 1 R 2 S 3)
    (P 0 Q 1 R 2 S 3 T 4)
    (P 0 Q 1 R 2 S 3 T 4 U 5)
}

/// The shortest and the longest length of a target's collections. Skips if it has none, or if paired ones differ.
fn extent<A>(target: &impl Elements<A>, input: &mut A) -> Result<(usize, usize), Skip> {
    let (mut shortest, mut longest) = (usize::MAX, 0);
    target.lengths(input, &mut |length| {
        shortest = if length < shortest { length } else { shortest };
        longest = if length > longest { length } else { longest };
    });
    if shortest > longest {
        Err(Skip("the target held no collection"))
    } else if shortest < longest && target.is_paired() {
        Err(UNEQUAL_LENGTHS)
    } else {
        Ok((shortest, longest))
    }
}

/// Whether the collections of a tuple target have equal lengths.
pub fn is_aligned<A>(target: &impl Elements<A>, input: &mut A) -> bool {
    extent(target, input) != Err(UNEQUAL_LENGTHS)
}

/// A step whose `apply` also gets the [`extent`] of its target.
fn on_elements<A, T: Elements<A>, P>(
    name: &'static str,
    target: T,
    apply: impl Fn(&T, (usize, usize), &mut A, &mut Draws) -> Result<P, Skip> + 'static,
) -> Step<A, P> {
    let paired = target.is_paired();
    let apply = move |input: &mut A, draws: &mut Draws| apply(&target, extent(&target, input)?, input, draws);
    Step { paired, ..Step::new(name, apply) }
}

const TOO_FEW: Skip = Skip("there were fewer than two elements to reorder");

/// Puts the target's elements in another order.
///
/// ```
/// # use morphcheck::relations::*;
/// let max = Subject::new("max", |xs: &Vec<u8>| xs.iter().copied().max());
/// max.relation(permutative(whole())).check();
/// ```
pub fn permutative<A, T: Elements<A>>(target: T) -> Step<A> {
    on_elements("permutative", target, |target, (shortest, longest), input, draws| {
        if longest < 2 {
            return Err(TOO_FEW);
        }
        let shuffle = if shortest == longest { draws.shuffle(longest) } else { None };
        match shuffle {
            Some(shuffle) => target.shuffle(input, shuffle),
            None => target.reorder(input, draws.permutation(longest)),
        }
        Ok(())
    })
}

/// Puts the target's elements in reverse order.
///
/// ```
/// # use morphcheck::relations::*;
/// let length = Subject::new("length", |text: &String| text.len());
/// length.relation(reversed(whole())).check();
/// ```
pub fn reversed<A, T: Elements<A>>(target: T) -> Step<A> {
    on_elements("reversed", target, |target, _, input, _| {
        target.reverse(input);
        Ok(())
    })
}

/// The operand of a step on one element. Without a domain, it is sometimes one of the target's first `count` elements.
fn element<A, T: Growable<A>>(
    target: &T,
    count: usize,
    operand: &Operand<T::Item>,
    input: &mut A,
    draws: &mut Draws,
) -> Result<T::Item, Skip> {
    operand.get(draws, &mut |domain, chooser| {
        if count > 0 && chooser.sometimes(4) {
            return target.get(input, chooser.position(count));
        }
        chooser.nesting += 1;
        let item = domain.draw(chooser);
        chooser.nesting -= 1;
        item
    })
}

/// Inserts `x` somewhere in the target. A set or map must not hold it yet.
///
/// ```
/// # use morphcheck::relations::*;
/// let max = Subject::new("max", |xs: &Vec<u8>| xs.iter().copied().max());
/// max.relation(inclusive(whole(), drawn())).equals(|_xs, &x, out| out.max(Some(x))).check();
/// ```
pub fn inclusive<A, T: Growable<A>>(target: T, x: impl IntoOperand<T::Item>) -> Step<A, T::Item> {
    let x = x.into_operand();
    on_elements("inclusive", target, move |target, (shortest, longest), input, draws| {
        let x = element(target, shortest, &x, input, draws)?;
        if target.insert(input, draws.position(longest + 1)?, &x) { Ok(x) } else { Err(ALREADY_PRESENT) }
    })
}

/// Inserts `v`, which should not matter, one or more times.
///
/// ```
/// # use morphcheck::relations::*;
/// let letters = Subject::new("letters", |text: &String| text.replace(' ', ""));
/// letters.relation(noise(whole(), ' ')).check();
/// ```
pub fn noise<A, T: Growable<A>>(target: T, v: impl IntoOperand<T::Item>) -> Step<A, T::Item> {
    let v = v.into_operand();
    on_elements("noise", target, move |target, (shortest, longest), input, draws| {
        let v = element(target, shortest, &v, input, draws)?;
        let mut at = 0;
        for inserted in 0..=draws.position(4)? {
            // Half of the copies go next to the previous one, because runs of equal elements often expose bugs.
            if inserted == 0 || draws.position(2)? == 1 {
                at = draws.position(longest + inserted + 1)?;
            }
            if !target.insert(input, at, &v) && inserted == 0 {
                return Err(ALREADY_PRESENT);
            }
        }
        Ok(v)
    })
}

/// Removes one element of the target, which is the operand.
///
/// ```
/// # use morphcheck::relations::*;
/// let length = Subject::new("length", |text: &String| text.len());
/// length.relation(exclusive(whole())).equals(|_text, c, out| out - c.len_utf8()).check();
/// ```
pub fn exclusive<A, T: Growable<A>>(target: T) -> Step<A, T::Item> {
    const EMPTY: Skip = Skip("there was no element to remove");
    on_elements("exclusive", target, |target, (shortest, _), input, draws| {
        let at = draws.position(shortest).map_err(|_| EMPTY)?;
        let item = target.get(input, at).ok_or(EMPTY)?;
        target.remove(input, at);
        Ok(item)
    })
}

/// Like [`exclusive`], but removes an element that equals `x`.
pub fn exclusive_of<A, T: Growable<A, Item: PartialEq>>(
    target: T,
    x: impl IntoOperand<T::Item>,
) -> Step<A, T::Item> {
    let x = x.into_operand();
    on_elements("exclusive", target, move |target, (shortest, _), input, draws| {
        let x = element(target, shortest, &x, input, draws)?;
        let places: Vec<usize> =
            (0..shortest).filter(|&at| target.get(input, at).as_ref() == Some(&x)).collect();
        let chosen = draws.position(places.len()).map_err(|_| Skip("the element to remove was not there"))?;
        target.remove(input, places[chosen]);
        Ok(x)
    })
}

/// Appends `ys`, which is not empty, to the target. A set or map must not hold any of it yet.
///
/// ```
/// # use morphcheck::relations::*;
/// let length = Subject::new("length", |text: &String| text.len());
/// length.relation(compositional(whole(), drawn())).equals(|_text, more, out| out + more.len()).check();
/// ```
pub fn compositional<A, T: Growable<A>>(target: T, ys: impl IntoOperand<T::Whole>) -> Step<A, T::Whole> {
    let ys = ys.into_operand();
    on_elements("compositional", target, move |target, _, input, draws| {
        let ys = ys.get(draws, &mut |domain, chooser| domain.draw(chooser))?;
        match T::length_of(&ys) {
            None => Err(UNEQUAL_LENGTHS),
            Some(0) => Err(Skip("there was nothing to append")),
            Some(_) if target.append(input, &ys) => Ok(ys),
            Some(_) => Err(ALREADY_PRESENT),
        }
    })
}
