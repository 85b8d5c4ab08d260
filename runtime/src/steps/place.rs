//! The part of an input that a step changes.

use std::fmt;

use super::Each;

type Visit<A, T> = dyn Fn(&mut A, &mut dyn FnMut(&mut T));

/// Any number of values of type `T` inside an input of type `A`.
///
/// ```
/// use morphcheck::relations::*;
///
/// // The macro's `points[_].0`:
/// let xs: Place<Vec<(f64, f64)>, f64> = whole::<Vec<(f64, f64)>>().each().field(|point| &mut point.0);
/// ```
#[must_use]
pub struct Place<A, T> {
    pub(super) visit: Box<Visit<A, T>>,
    /// Whether the values are collections that go together, element by element.
    pub(super) paired: bool,
}

/// The place of the values that `visit` passes to its callback.
pub fn visiting<A, T>(visit: impl Fn(&mut A, &mut dyn FnMut(&mut T)) + 'static) -> Place<A, T> {
    Place { visit: Box::new(visit), paired: false }
}

/// The part of the input that `get` returns.
///
/// ```
/// # use morphcheck::relations::*;
/// let start = Subject::new("start", |range: &std::ops::Range<u8>| range.start);
/// let end = place(|range: &mut std::ops::Range<u8>| &mut range.end);
/// start.relation(additive(end, 1)).check();
/// ```
pub fn place<A, T>(get: impl Fn(&mut A) -> &mut T + 'static) -> Place<A, T> {
    visiting(move |input, found| found(get(input)))
}

/// The whole input.
pub fn whole<A: 'static>() -> Place<A, A> {
    place(|input| input)
}

/// Tuples that have a part number `N`.
pub trait TuplePart<const N: usize> {
    type Type;

    fn part(&mut self) -> &mut Self::Type;
}

macro_rules! parts {
    ($($params:tt: $($i:tt $t:ident),*;)*) => {$($(parts!(@one $params $i $t);)*)*};
    (@one ($($param:ident)*) $i:tt $t:ident) => {
        impl<$($param),*> TuplePart<$i> for ($($param,)*) {
            type Type = $t;

            fn part(&mut self) -> &mut $t {
                &mut self.$i
            }
        }
    };
}

parts! {
    (A B): 0 A, 1 B;
    (A B C): 0 A, 1 B, 2 C;
    (A B C D): 0 A, 1 B, 2 C;
    (A B C D E): 0 A, 1 B, 2 C;
}

/// The first part of an input that is a tuple.
///
/// ```
/// # use morphcheck::relations::*;
/// let count = Subject::new("count", |(xs, x): &(Vec<u8>, u8)| xs.iter().filter(|y| *y == x).count());
/// count.relation(permutative(first())).check();
/// ```
pub fn first<A: TuplePart<0> + 'static>() -> Place<A, A::Type> {
    place(A::part)
}

/// The second part of an input that is a tuple.
pub fn second<A: TuplePart<1> + 'static>() -> Place<A, A::Type> {
    place(A::part)
}

/// The third part of an input that is a tuple.
pub fn third<A: TuplePart<2> + 'static>() -> Place<A, A::Type> {
    place(A::part)
}

impl<A: 'static, T: 'static> Place<A, T> {
    /// A field of each value here.
    pub fn field<U>(self, get: impl Fn(&mut T) -> &mut U + 'static) -> Place<A, U> {
        visiting(move |input, found| (self.visit)(input, &mut |value| found(get(value))))
    }

    /// Each element of the collections here, or each value of a map.
    pub fn each(self) -> Place<A, T::Element>
    where
        T: Each,
    {
        visiting(move |input, found| (self.visit)(input, &mut |value| value.each(found)))
    }

    /// The values here and those of `other`. Unlike a tuple of places, they share one inserted element.
    pub fn and(self, other: Self) -> Self {
        let visit = move |input: &mut A, found: &mut dyn FnMut(&mut T)| {
            (self.visit)(input, found);
            (other.visit)(input, found);
        };
        Self { visit: Box::new(visit), paired: true }
    }
}

impl<A, T: Clone> Place<A, T> {
    pub(super) fn copies(&self, input: &mut A) -> Vec<T> {
        let mut copies = Vec::new();
        (self.visit)(input, &mut |value| copies.push(value.clone()));
        copies
    }

    pub(super) fn fill(&self, input: &mut A, mut values: Vec<T>) {
        values.reverse();
        (self.visit)(input, &mut |value| {
            if let Some(new) = values.pop() {
                *value = new;
            }
        });
    }
}

impl<A, T> fmt::Debug for Place<A, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Place").finish_non_exhaustive()
    }
}
