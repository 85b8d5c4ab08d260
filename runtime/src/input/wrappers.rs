//! `Input` for the standard types that hold a fixed number of other values.

use std::cmp::{Ordering, Reverse};
use std::marker::PhantomData;
use std::num::{Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeInclusive, RangeTo, RangeToInclusive};
use std::rc::Rc;
use std::sync::Arc;

use super::derived::{self, Derived, Variant};
use super::{Drawable, Input, NumberMap, draw_argument, listed};
use crate::draw::Chooser;
use crate::value::Value;

/// Types that are drawn, shown and shrunk as the one value that they hold.
macro_rules! transparent {
    ($($t:ty: |$this:ident| $wrap:expr, $get:expr, $get_mut:expr, $code:literal $(, $is_range:literal)?;)*) => {$(
        impl<T: Input> Drawable for $t {
            $(const NEEDS_BRACKETS: bool = $is_range;)?
            const CONSTRAINED: bool = T::CONSTRAINED;

            fn draw(chooser: &mut Chooser) -> Self {
                let $this = T::draw(chooser);
                $wrap
            }

            fn encode(&self) -> Value {
                let $this = self;
                T::encode($get)
            }

            fn code(&self) -> String {
                let $this = self;
                format!($code, T::code($get))
            }

            fn decode(value: &Value) -> Option<Self> {
                let $this = T::decode(value)?;
                Some($wrap)
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let $this = self;
                T::map_numbers($get_mut, map)
            }

            fn is_legal(&self) -> bool {
                let $this = self;
                T::is_legal($get)
            }

            fn fits_in(depth: usize) -> bool {
                T::fits_in(depth)
            }
        }
    )*};
}

transparent! {
    Box<T>: |x| Box::new(x), x, x, "Box::new({})";
    Rc<T>: |x| Rc::new(x), x, Rc::make_mut(x), "std::rc::Rc::new({})";
    Arc<T>: |x| Arc::new(x), x, Arc::make_mut(x), "std::sync::Arc::new({})";
    Reverse<T>: |x| Reverse(x), &x.0, &mut x.0, "std::cmp::Reverse({})";
    Wrapping<T>: |x| Wrapping(x), &x.0, &mut x.0, "std::num::Wrapping({})";
    Saturating<T>: |x| Saturating(x), &x.0, &mut x.0, "std::num::Saturating({})";
    RangeFrom<T>: |x| x.., &x.start, &mut x.start, "{}..", true;
    RangeTo<T>: |x| ..x, &x.end, &mut x.end, "..{}", true;
    RangeToInclusive<T>: |x| ..=x, &x.end, &mut x.end, "..={}", true;
}

/// Ranges with two ends. Only those that do not run backwards are drawn.
macro_rules! ranges {
    ($($t:ident: $dots:tt |$range:ident| $ends:expr;)*) => {$(
        impl<T: Input + PartialOrd> Drawable for $t<T> {
            const CONSTRAINED: bool = true;
            const NEEDS_BRACKETS: bool = true;

            fn draw(chooser: &mut Chooser) -> Self {
                chooser.note_limit("no range runs backwards");
                let (a, b) = (T::draw(chooser), T::draw(chooser));
                if b < a { b $dots a } else { a $dots b }
            }

            fn encode(&self) -> Value {
                let $range = self;
                let (start, end) = $ends;
                Value::Tuple(vec![start.encode(), end.encode()])
            }

            fn code(&self) -> String {
                let $range = self;
                let (start, end) = $ends;
                format!("{}{}{}", start.code(), stringify!($dots), end.code())
            }

            fn decode(value: &Value) -> Option<Self> {
                <(T, T)>::decode(value).map(|(start, end)| start $dots end).filter(Self::is_legal)
            }

            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let $range = &*self;
                let (start, end) = $ends;
                let mut ends = (start.clone(), end.clone());
                let fits = ends.map_numbers(map);
                *self = ends.0 $dots ends.1;
                fits
            }

            fn is_legal(&self) -> bool {
                let $range = self;
                let (start, end) = $ends;
                start <= end && start.is_legal() && end.is_legal()
            }
        }
    )*};
}

ranges! {
    Range: .. |range| (&range.start, &range.end);
    RangeInclusive: ..= |range| (range.start(), range.end());
}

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

impl<T: ?Sized + 'static> Drawable for PhantomData<T> {
    fn draw(_: &mut Chooser) -> Self {
        Self
    }

    fn encode(&self) -> Value {
        ().encode()
    }

    fn code(&self) -> String {
        "std::marker::PhantomData".to_owned()
    }

    fn decode(value: &Value) -> Option<Self> {
        <()>::decode(value).map(|()| Self)
    }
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
        }
    )*};
}

enums! {
    Option "" [T] { 0 None, 1 Some(x: T) }
    Result "" [T, E] { 0 Ok(x: T), 1 Err(x: E) }
    Bound "std::ops::Bound::" [T] { 0 Unbounded, 1 Included(x: T), 2 Excluded(x: T) }
    Ordering "std::cmp::Ordering::" [] { 0 Less, 1 Equal, 2 Greater }
}
