//! The way between a type that a signature names and its stored form.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Deref;

use super::{Abilities, Conversion, Converted};
use crate::input::Input;

pub trait Route: 'static {
    type Value: 'static;
    type Stored: Input;
    /// A reference to the value, or the value itself if the stored form holds none.
    type Lent<'a>: Deref<Target = Self::Value>;

    fn make(stored: Self::Stored) -> Self::Value;

    fn lend(stored: &Self::Stored) -> Self::Lent<'_>;

    fn store(value: Self::Value) -> Self::Stored;
}

/// For a type that is its own stored form.
pub struct Itself<T>(PhantomData<T>);

impl<T: Input> Route for Itself<T> {
    type Value = T;
    type Stored = T;
    type Lent<'a> = &'a T;

    #[inline(always)]
    fn make(stored: T) -> T {
        stored
    }

    #[inline(always)]
    fn lend(stored: &T) -> &T {
        stored
    }

    #[inline(always)]
    fn store(value: T) -> T {
        value
    }
}

/// For a type that the conversion `C` makes.
pub struct By<C, A>(PhantomData<(C, A)>);

impl<C: Conversion, A: Abilities<C::Target>> Route for By<C, A> {
    type Value = C::Target;
    type Stored = Converted<C, A>;
    type Lent<'a> = &'a C::Target;

    fn make(stored: Self::Stored) -> C::Target {
        stored.into_value()
    }

    fn lend(stored: &Self::Stored) -> &C::Target {
        stored
    }

    fn store(value: C::Target) -> Self::Stored {
        Converted::assigned(value)
    }
}

/// For the container `T`, given a tuple `R` with the route of each of its type parameters.
pub struct Through<T, R>(PhantomData<(T, R)>);

/// A row has the routes, the container of values and of stored forms, and how to turn one into the other. There, the name of
/// a route is a function that converts one part.
macro_rules! containers {
    ($([$($route:ident $(: $($bound:ident)+)?),* $(; $length:ident)?] $value:ty, $stored:ty: |$x:ident| $rebuild:expr;)*) => {$(
        impl<$($route: Route $(<Value: $($bound +)+, Stored: $($bound +)+>)?),* $(, const $length: usize)?> Route
            for Through<$value, ($($route,)*)>
        {
            type Value = $value;
            type Stored = $stored;
            type Lent<'a> = Box<$value>;

            fn make($x: $stored) -> $value {
                $(#[allow(non_snake_case)] let $route = <$route as Route>::make;)*
                $rebuild
            }

            fn lend(stored: &$stored) -> Box<$value> {
                Box::new(Self::make(stored.clone()))
            }

            fn store($x: $value) -> $stored {
                $(#[allow(non_snake_case)] let $route = <$route as Route>::store;)*
                $rebuild
            }
        }
    )*};
}

containers! {
    [T] Vec<T::Value>, Vec<T::Stored>: |items| items.into_iter().map(T).collect();
    [T] VecDeque<T::Value>, VecDeque<T::Stored>: |items| items.into_iter().map(T).collect();
    [T] LinkedList<T::Value>, LinkedList<T::Stored>: |items| items.into_iter().map(T).collect();
    [T: Ord] BTreeSet<T::Value>, BTreeSet<T::Stored>: |items| items.into_iter().map(T).collect();
    [T: Ord] BinaryHeap<T::Value>, BinaryHeap<T::Stored>: |items| items.into_iter().map(T).collect();
    [T: Eq Hash] HashSet<T::Value>, HashSet<T::Stored>: |items| items.into_iter().map(T).collect();
    [K: Ord, V] BTreeMap<K::Value, V::Value>, BTreeMap<K::Stored, V::Stored>:
        |map| map.into_iter().map(|(key, value)| (K(key), V(value))).collect();
    [K: Eq Hash, V] HashMap<K::Value, V::Value>, HashMap<K::Stored, V::Stored>:
        |map| map.into_iter().map(|(key, value)| (K(key), V(value))).collect();
    [T; N] [T::Value; N], [T::Stored; N]: |items| items.map(T);
    [T] Option<T::Value>, Option<T::Stored>: |option| option.map(T);
    [T, E] Result<T::Value, E::Value>, Result<T::Stored, E::Stored>: |result| result.map(T).map_err(E);
    [A] (A::Value,), (A::Stored,): |t| (A(t.0),);
    [A, B] (A::Value, B::Value), (A::Stored, B::Stored): |t| (A(t.0), B(t.1));
    [A, B, C] (A::Value, B::Value, C::Value), (A::Stored, B::Stored, C::Stored): |t| (A(t.0), B(t.1), C(t.2));
    [A, B, C, D] (A::Value, B::Value, C::Value, D::Value), (A::Stored, B::Stored, C::Stored, D::Stored):
        |t| (A(t.0), B(t.1), C(t.2), D(t.3));
}
