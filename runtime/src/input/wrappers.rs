//! `Input` for the standard types that hold a fixed number of other values.

use std::cell::{Cell, RefCell};
use std::cmp::{Ordering, Reverse};
use std::fmt;
use std::future::{Ready, ready};
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::Arc;
use std::vec::IntoIter;

use super::derived::{self, Derived, Variant};
use super::{Drawable, Input, NumberMap, Size, Survey, draw_argument, listed};
use crate::draw::Chooser;
use crate::value::{Value, WideInt};

drawn_as! {
    [T: Input] Box<T> as T: |x| Box::new(x), x, "Box::new({})", in_place = x;
    [T: Input] Rc<T> as T: |x| Rc::new(x), x, "std::rc::Rc::new({})", in_place = Rc::make_mut(x),
        size = |size| size.shared() && T::measure(x, size);
    [T: Input] Arc<T> as T: |x| Arc::new(x), x, "std::sync::Arc::new({})", in_place = Arc::make_mut(x),
        size = |size| size.shared() && T::measure(x, size);
    [T: Input] Reverse<T> as T: |x| Reverse(x), &x.0, "std::cmp::Reverse({})", in_place = &mut x.0;
    [T: Input] Wrapping<T> as T: |x| Wrapping(x), &x.0, "std::num::Wrapping({})", in_place = &mut x.0;
    [T: Input] Saturating<T> as T: |x| Saturating(x), &x.0, "std::num::Saturating({})", in_place = &mut x.0;
    [T: Input] RangeFrom<T> as T: |x| x.., &x.start, "{}..", needs_brackets = true;
    [T: Input] RangeTo<T> as T: |x| ..x, &x.end, "..{}", needs_brackets = true;
    [T: Input] RangeToInclusive<T> as T: |x| ..=x, &x.end, "..={}", needs_brackets = true;
    [T: ?Sized + 'static] PhantomData<T> as (): |_unit| PhantomData, &(), "std::marker::PhantomData";
    [T: Input + Copy] Cell<T> as T: |x| Cell::new(x), &x.get(), "std::cell::Cell::new({})", in_place = x.get_mut(),
        survey = [is_new, has_cells];
    [T: Input] RefCell<T> as T: |x| RefCell::new(x), &x.borrow(), "std::cell::RefCell::new({})", in_place = x.get_mut(),
        size = |size| size.part(x.try_borrow().ok().as_deref().map(|x| x as _)),
        survey = [is_new, has_cells];
    [T: Input] Ready<T> as T: |x| ready(x), &x.clone().into_inner(), "std::future::ready({})", survey = [is_new];
    [T: Input] IntoIter<T> as Vec<T>: |x| x.into_iter(), &x.as_slice().to_vec(), "{}.into_iter()", survey = [is_new];
    [] fmt::Error as (): |_unit| fmt::Error, &(), "std::fmt::Error", survey = [is_new];
}

/// The integer that lies this far beyond `start`, if its type has one.
fn further<T: Input>(start: &T, distance: usize) -> Option<T> {
    let Value::Int(mut n) = start.encode() else { return None };
    n.value = n.value.plus(WideInt::unsigned(distance as u128))?;
    T::decode(&Value::Int(n))
}

/// Ranges with two ends. Only those that do not run backwards are drawn. `$call` is `()` if the ends are methods.
macro_rules! ranges {
    ($($t:ident $dots:tt [$($call:tt)?]),*) => {$(
        impl<T: Input + PartialOrd> Drawable for $t<T> {
            const CONSTRAINED: bool = true;
            const NEEDS_BRACKETS: bool = true;

            fn draw(chooser: &mut Chooser) -> Self {
                chooser.note_limit("no range runs backwards");
                let (a, mut b) = (T::draw(chooser), T::draw(chooser));
                if let Some(length) = chooser.large_length() {
                    b = further(&a, length).unwrap_or(b);
                }
                if b < a { b $dots a } else { a $dots b }
            }

            fn encode(&self) -> Value {
                Value::Tuple(vec![self.start$($call)?.encode(), self.end$($call)?.encode()])
            }

            fn code(&self) -> String {
                format!("{}{}{}", self.start$($call)?.code(), stringify!($dots), self.end$($call)?.code())
            }

            fn decode(value: &Value) -> Option<Self> {
                <(T, T)>::decode(value).map(|(start, end)| start $dots end).filter(Self::is_legal)
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let mut ends = (self.start$($call)?.clone(), self.end$($call)?.clone());
                let fits = ends.map_numbers(map);
                *self = ends.0 $dots ends.1;
                fits
            }

            fn is_legal(&self) -> bool {
                let (start, end) = (&self.start$($call)?, &self.end$($call)?);
                start <= end && T::is_legal(start) && T::is_legal(end)
            }

            fn measure(&self, size: &mut Size) -> bool {
                self.start$($call)?.measure(size) && self.end$($call)?.measure(size)
            }

            fn survey(survey: &mut Survey) {
                T::survey(survey);
            }
        }
    )*};
}

ranges!(Range..[], RangeInclusive..=[()]);

macro_rules! tuples {
    ($(($($t:ident $i:tt)*))*) => {$(
        #[allow(unused_variables, clippy::unused_unit, reason = "the empty tuple has no parts")]
        impl<$($t: Input),*> Drawable for ($($t,)*) {
            const CONSTRAINED: bool = false $(|| $t::CONSTRAINED)*;

            // The parts of an outermost tuple stand for the arguments of a function.
            fn draw(chooser: &mut Chooser) -> Self {
                ($(if chooser.is_outermost() { draw_argument::<$t>(chooser) } else { $t::draw(chooser) },)*)
            }

            fn encode(&self) -> Value {
                Value::Tuple(vec![$(self.$i.encode()),*])
            }

            fn code(&self) -> String {
                listed("(", [$(self.$i.code()),*], if <[usize]>::len(&[$($i),*]) == 1 { ",)" } else { ")" })
            }

            fn decode(value: &Value) -> Option<Self> {
                match value {
                    Value::Tuple(parts) if parts.len() == <[usize]>::len(&[$($i),*]) => Some(($($t::decode(&parts[$i])?,)*)),
                    _ => None,
                }
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                true $(&& self.$i.map_numbers(map))*
            }

            fn is_legal(&self) -> bool {
                true $(&& self.$i.is_legal())*
            }

            fn measure(&self, size: &mut Size) -> bool {
                true $(&& self.$i.measure(size))*
            }

            fn survey(survey: &mut Survey) {
                $($t::survey(survey);)*
            }

            fn fits_in(depth: usize) -> bool {
                true $(&& $t::fits_in(depth))*
            }
        }
    )*};
}

tuples! {
    ()
    (A 0)
    (A 0 B 1)
    (A 0 B 1 C 2)
    (A 0 B 1 C 2 D 3)
    (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11)
}

/// Enums whose variants hold at most one value.
macro_rules! enums {
    ($($name:ident $path:literal [$($param:ident),*] { $($i:literal $variant:ident $(($x:ident: $t:ident))?),* })*) => {$(
        #[allow(unused_variables, reason = "some variants hold nothing")]
        impl<$($param: Input),*> Derived for $name<$($param),*> {
            const VARIANTS: &[Variant] =
                &[$(Variant { name: stringify!($variant), labels: &[], fields: <[&str]>::len(&[$(stringify!($x))?]) }),*];

            fn draw_variant(variant: usize, chooser: &mut Chooser) -> Self {
                match variant {
                    $($i => Self::$variant $(($t::draw(chooser)))?,)*
                    _ => unreachable!("no such variant"),
                }
            }

            fn variant_fits_in(variant: usize, depth: usize) -> bool {
                match variant {
                    $($i => true $(&& $t::fits_in(depth))?,)*
                    _ => false,
                }
            }

            fn encode_fields(&self) -> (usize, Vec<Value>) {
                match self {
                    $(Self::$variant $(($x))? => ($i, vec![$($x.encode())?]),)*
                }
            }

            fn code_of(&self) -> String {
                match self {
                    $(Self::$variant $(($x))? => derived::code($path, &Self::VARIANTS[$i], vec![$($x.code())?]),)*
                }
            }

            fn decode_fields(variant: usize, fields: &[&Value]) -> Option<Self> {
                match variant {
                    $($i => Some(Self::$variant $(($t::decode(fields[0])?))?),)*
                    _ => None,
                }
            }
        }

        #[allow(unused_variables, reason = "some variants hold nothing")]
        impl<$($param: Input),*> Drawable for $name<$($param),*> {
            const CONSTRAINED: bool = false $(|| $param::CONSTRAINED)*;

            derived::delegate!();

            fn survey(survey: &mut Survey) {
                $($param::survey(survey);)*
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                match self {
                    $(Self::$variant $(($x))? => true $(&& $x.map_numbers(map))?,)*
                }
            }

            fn is_legal(&self) -> bool {
                match self {
                    $(Self::$variant $(($x))? => true $(&& $x.is_legal())?,)*
                }
            }

            fn measure(&self, size: &mut Size) -> bool {
                size.nested::<Self>(&mut |size| match self {
                    $(Self::$variant $(($x))? => true $(&& $x.measure(size))?,)*
                })
            }
        }
    )*};
}

enums! {
    Option "" [T] { 0 None, 1 Some(x: T) }
    Result "" [T, E] { 0 Ok(x: T), 1 Err(x: E) }
    Bound "std::ops::Bound::" [T] { 0 Unbounded, 1 Included(x: T), 2 Excluded(x: T) }
    Ordering "std::cmp::Ordering::" [] { 0 Less, 1 Equal, 2 Greater }
}
