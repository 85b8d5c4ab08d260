//! Finds, while compiling, which number types a type holds. That gives a numeric step's operand its type.
//!
//! A plain associated type would recurse for ever on a recursive type, so `Depth` counts derived types down.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};
use std::ffi::OsString;
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::convert::{Conversion, Converted};
use super::{Arithmetic, Reader, Writer};

/// The numbers in a type, down to `Depth` derived types.
#[diagnostic::on_unimplemented(
    message = "morphcheck cannot reach the numbers in `{Self}`",
    label = "this type does not implement `Input`",
    note = "add `#[derive(Clone, Debug, morphcheck::Input)]` to it, or name one of its fields as the target"
)]
pub trait NumbersIn<Depth> {
    /// A number type, [`NoNumbers`], [`OnlyBools`] or [`SeveralNumberTypes`].
    type Found;
}

/// No depth left.
#[derive(Debug)]
pub struct Bottom;
/// One level more than `D`.
#[derive(Debug)]
pub struct Deeper<D>(PhantomData<D>);
/// How deep steps look.
pub type Top = Deeper<Deeper<Deeper<Deeper<Deeper<Deeper<Deeper<Bottom>>>>>>>;

#[derive(Debug)]
pub struct NoNumbers;
#[derive(Debug)]
pub struct OnlyBools;
#[derive(Debug)]
pub struct SeveralNumberTypes;
// These stand for the numbers of other crates, so that their joins need no features.
#[derive(Debug)]
pub struct Decimals;
#[derive(Debug)]
pub struct BigInts;
#[derive(Debug)]
pub struct BigUints;

/// Combines the [`NumbersIn::Found`] of two parts.
pub trait Join<Other> {
    type Found;
}

/// Implemented if a target has numbers of exactly one type.
#[diagnostic::on_unimplemented(
    message = "this step needs a target whose numbers are all of one type",
    label = "this holds no numbers, or numbers of several types",
    note = "name a field that holds the numbers, as in `points[_].x`, or mark the other fields `#[input(fixed)]`"
)]
pub trait OneNumberType {
    type Number: Arithmetic;
}

/// Implemented if a target has something to negate or flip.
#[diagnostic::on_unimplemented(
    message = "`invertive` needs a target with numbers or bools",
    label = "there is nothing to negate here",
    note = "for elements in the opposite order, use `reversed`"
)]
pub trait Invertible {}

/// Implemented if all numbers of a target are floats of one type.
#[diagnostic::on_unimplemented(
    message = "`statistical` needs a target whose numbers are all `f64` or all `f32`",
    label = "these cannot be redrawn with the same mean and variance",
    note = "name a field that holds the floats, as in `points[_].x`"
)]
pub trait Floats {}

#[diagnostic::do_not_recommend]
impl Floats for f32 {}
#[diagnostic::do_not_recommend]
impl Floats for f64 {}
#[diagnostic::do_not_recommend]
impl Invertible for OnlyBools {}
#[diagnostic::do_not_recommend]
impl Invertible for SeveralNumberTypes {}

macro_rules! joins {
    ($($a:ty, $b:ty => $found:ty;)*) => {$(
        impl Join<$b> for $a {
            type Found = $found;
        }
    )*};
}

macro_rules! leaves {
    ($found:ty: $($t:ty),*) => {$(
        impl<D> $crate::input::number_types::NumbersIn<D> for $t {
            type Found = $found;
        }
    )*};
}
pub(super) use leaves;

/// Types that hold numbers of just their own type.
macro_rules! number_types {
    ($($found:ty: $t:ty),*) => {$(
        $crate::input::number_types::leaves!($found: $t);
        #[diagnostic::do_not_recommend]
        impl $crate::input::number_types::OneNumberType for $found {
            type Number = $t;
        }
    )*};
}
#[allow(unused_imports, reason = "only some features have numbers")]
pub(super) use number_types;

macro_rules! all_joins {
    () => {};
    ($first:ident $($rest:ident)*) => {
        #[diagnostic::do_not_recommend]
        impl Invertible for $first {}
        joins! {
            $first, $first => $first;
            $first, NoNumbers => $first;
            $first, OnlyBools => $first;
            OnlyBools, $first => $first;
            $first, SeveralNumberTypes => SeveralNumberTypes;
            $($first, $rest => SeveralNumberTypes; $rest, $first => SeveralNumberTypes;)*
        }
        all_joins!($($rest)*);
    };
}

number_types!(u8: u8, u16: u16, u32: u32, u64: u64, u128: u128, usize: usize, f32: f32, f64: f64);
number_types!(i8: i8, i16: i16, i32: i32, i64: i64, i128: i128, isize: isize);
all_joins!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 Decimals BigInts BigUints);

impl<Other> Join<Other> for NoNumbers {
    type Found = Other;
}

impl<Other> Join<Other> for SeveralNumberTypes {
    type Found = Self;
}

joins! {
    OnlyBools, NoNumbers => OnlyBools;
    OnlyBools, OnlyBools => OnlyBools;
    OnlyBools, SeveralNumberTypes => SeveralNumberTypes;
}

leaves!(OnlyBools: bool);
leaves!(NoNumbers: (), char, str, String, PathBuf, OsString, Duration, Ordering, Path, std::fmt::Error, Reader, Writer);

impl<D, C: Conversion, A> NumbersIn<D> for Converted<C, A> {
    type Found = NoNumbers;
}

impl<D, A: NumbersIn<D, Found: Join<B::Found>>, B: NumbersIn<D>> NumbersIn<D> for (A, B) {
    type Found = <A::Found as Join<B::Found>>::Found;
}

/// Types that hold the same numbers as another.
macro_rules! same_as {
    (@one [$($generics:tt)*] $inner:ty: $t:ty) => {
        impl<Depth, $($generics)*> NumbersIn<Depth> for $t where $inner: NumbersIn<Depth> {
            type Found = <$inner as NumbersIn<Depth>>::Found;
        }
    };
    ($($generics:tt $inner:ty: $($t:ty),*;)*) => {$($(same_as!(@one $generics $inner: $t);)*)*};
}
#[allow(unused_imports, reason = "only some features have containers")]
pub(super) use same_as;

same_as! {
    [T] T: (T,), [T], Vec<T>, VecDeque<T>, LinkedList<T>, BTreeSet<T>, BinaryHeap<T>, Option<T>, Bound<T>;
    [T] T: Reverse<T>, Wrapping<T>, Saturating<T>, Cell<T>, RefCell<T>, std::vec::IntoIter<T>, std::future::Ready<T>;
    [T] T: Range<T>, RangeInclusive<T>, RangeFrom<T>, RangeTo<T>, RangeToInclusive<T>;
    [T: ?Sized] T: Box<T>, Rc<T>, Arc<T>, &'static T;
    [T: ?Sized] (): PhantomData<T>;
    [T: ?Sized + ToOwned] T: Cow<'static, T>;
    [T, const N: usize] T: [T; N];
    [T, S] T: HashSet<T, S>;
    [K, V] (K, V): BTreeMap<K, V>, Result<K, V>;
    [K, V, S] (K, V): HashMap<K, V, S>;
    [A, B, C] (A, (B, C)): (A, B, C);
    [A, B, C, D] ((A, B), (C, D)): (A, B, C, D);
    [A, B, C, D, E] ((A, B), (C, D, E)): (A, B, C, D, E);
    [A, B, C, D, E, F] ((A, B, C), (D, E, F)): (A, B, C, D, E, F);
    [A, B, C, D, E, F, G] ((A, B, C), (D, E, F, G)): (A, B, C, D, E, F, G);
    [A, B, C, D, E, F, G, H] ((A, B, C, D), (E, F, G, H)): (A, B, C, D, E, F, G, H);
    [A, B, C, D, E, F, G, H, I] ((A, B, C, D), (E, F, G, H, I)): (A, B, C, D, E, F, G, H, I);
    [A, B, C, D, E, F, G, H, I, J] ((A, B, C, D, E), (F, G, H, I, J)): (A, B, C, D, E, F, G, H, I, J);
    [A, B, C, D, E, F, G, H, I, J, K] ((A, B, C, D, E), (F, G, H, I, J, K)): (A, B, C, D, E, F, G, H, I, J, K);
    [A, B, C, D, E, F, G, H, I, J, K, L] ((A, B, C, D, E, F), (G, H, I, J, K, L)): (A, B, C, D, E, F, G, H, I, J, K, L);
}
