//! The laws that `#[sequences(laws)]` adds: those that most types keep, but that no trait demands of all.
//!
//! Generated code asks a probe for each. A probe whose type lacks the traits falls back on a method that checks nothing.

use std::any::Any;
use std::fmt::{Debug, Display};
use std::ops;
use std::str::FromStr;

use super::laws::{TraitProbe, typed};
use super::session::Session;
use crate::engine::Stop;
use crate::support::{CollectVec, catch};

/// An iterator with this many items may never end, and is not judged.
const MAX_ITEMS: usize = 1000;

type Holds = fn(&dyn Any, &dyn Any) -> bool;

/// A law on one object, or on two.
#[derive(Clone, Copy)]
pub struct OptionalLaw {
    pub name: &'static str,
    /// Statements that assert it of `$a` and `$b`. `$i` stands for `items`.
    pub code: &'static str,
    /// An expression for an iterator of `$a`.
    pub items: &'static str,
    pub holds: Holds,
}

impl OptionalLaw {
    pub const fn new(name: &'static str, code: &'static str, holds: Holds) -> Self {
        Self { name, code, items: "", holds }
    }
}

/// Whether two ways to compute a value give the same one, or both panic. Either may overflow where the other does not.
#[allow(clippy::eq_op, reason = "a value with a NaN in it equals nothing")]
fn agree<T: PartialEq>(mut first: impl FnMut() -> T, mut second: impl FnMut() -> T) -> bool {
    match (catch(&mut first), catch(&mut second)) {
        (Ok(first), Ok(second)) => first == second || first != first,
        (Err(panic), Ok(_)) | (Ok(_), Err(panic)) => panic.is_overflow(),
        (Err(_), Err(_)) => true,
    }
}

macro_rules! probes {
    ($($(#[$condition:meta])* [$($bounds:tt)*] fn $name:ident = $law:expr;)*) => {
        $($(#[$condition])*
        impl<T: Any + PartialEq + $($bounds)*> TraitProbe<T> {
            #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
            pub fn $name(self) -> Option<OptionalLaw> {
                Some($law)
            }
        })*

        pub trait LawFallback: Sized {
            $(fn $name(self) -> Option<OptionalLaw> {
                None
            })*
        }
    };
}

macro_rules! assignment {
    ($plain:tt $assign:tt) => {
        OptionalLaw::new(
            concat!("`", stringify!($assign), "` agrees with `", stringify!($plain), "`"),
            concat!(
                "let plain = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| $a.clone() ", stringify!($plain), " $b.clone()));\n",
                "let mut value = $a.clone();\n",
                "let assigned = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| value ", stringify!($assign), " $b.clone()));\n",
                "assert!(plain.ok() == assigned.ok().map(|()| value));"
            ),
            |a, b| {
                let (a, b) = (typed::<T>(a), typed::<T>(b));
                agree(|| a.clone() $plain b.clone(), || {
                    let mut value = a.clone();
                    value $assign b.clone();
                    value
                })
            },
        )
    };
}

probes! {
    [Display + FromStr] fn text_law = OptionalLaw::new(
        "`FromStr` reads back what `Display` writes",
        "assert!($a.to_string().parse().ok().as_ref() == Some(&$a));",
        |a, _| typed::<T>(a).to_string().parse::<T>().ok().as_ref() == Some(typed(a)) || is_unequal_to_itself::<T>(a),
    );
    #[cfg(all(feature = "serde", feature = "serde_json"))]
    [serde::Serialize + serde::de::DeserializeOwned] fn serde_law = OptionalLaw::new(
        "`Deserialize` reads back what `Serialize` writes",
        "let json = serde_json::to_value(&$a).unwrap();\nassert!(serde_json::from_value(json).ok().as_ref() == Some(&$a));",
        // JSON has no keys but strings, and writes `null` for a float that is not finite.
        |a, _| match serde_json::to_value(typed::<T>(a)) {
            Ok(json) if !json.to_string().contains("null") => {
                serde_json::from_value::<T>(json).ok().as_ref() == Some(typed(a)) || is_unequal_to_itself::<T>(a)
            }
            _ => true,
        },
    );
    [Clone + ops::Add<Output = T> + ops::AddAssign] fn add_law = assignment!(+ +=);
    [Clone + ops::Sub<Output = T> + ops::SubAssign] fn sub_law = assignment!(- -=);
    [Clone + ops::Mul<Output = T> + ops::MulAssign] fn mul_law = assignment!(* *=);
    [Clone + ops::Div<Output = T> + ops::DivAssign] fn div_law = assignment!(/ /=);
    [Clone + ops::Rem<Output = T> + ops::RemAssign] fn rem_law = assignment!(% %=);
    [Clone + ops::BitAnd<Output = T> + ops::BitAndAssign] fn bitand_law = assignment!(& &=);
    [Clone + ops::BitOr<Output = T> + ops::BitOrAssign] fn bitor_law = assignment!(| |=);
    [Clone + ops::BitXor<Output = T> + ops::BitXorAssign] fn bitxor_law = assignment!(^ ^=);
}

impl<T> LawFallback for TraitProbe<T> {}

#[allow(clippy::eq_op, reason = "a value with a NaN in it equals nothing")]
fn is_unequal_to_itself<T: Any + PartialEq>(a: &dyn Any) -> bool {
    typed::<T>(a) != typed::<T>(a)
}

/// Holds two objects, and what a `checked_*` method has made of them.
pub struct CheckedProbe<'a, T, R>(pub &'a T, pub &'a T, pub R);

macro_rules! checked {
    ($($name:ident: $bound:ident $plain:tt;)*) => {
        $(impl<T: Clone + PartialEq + ops::$bound<Output = T>> CheckedProbe<'_, T, Option<T>> {
            #[allow(clippy::eq_op, reason = "a value with a NaN in it equals nothing")]
            pub fn $name(self) -> bool {
                let plain = catch(&mut || self.0.clone() $plain self.1.clone()).ok();
                self.2.zip(plain).is_none_or(|(checked, plain)| checked == plain || plain != plain)
            }
        })*

        pub trait CheckedFallback: Sized {
            $(fn $name(self) -> bool {
                true
            })*
        }
    };
}

checked!(checked_add: Add +; checked_sub: Sub -; checked_mul: Mul *; checked_div: Div /; checked_rem: Rem %;);

impl<T, R> CheckedFallback for CheckedProbe<'_, T, R> {}

/// Holds what makes an iterator afresh.
pub struct ItemsLaws<F>(pub F);

fn texts<T: Debug>(mut next: impl FnMut() -> Option<T>) -> Vec<String> {
    std::iter::from_fn(|| next().map(|item| format!("{item:?}"))).take(MAX_ITEMS).collect_vec()
}

impl<F: Fn() -> I, I: Iterator> ItemsLaws<F> {
    fn count(&self) -> usize {
        let mut items = self.0();
        std::iter::from_fn(|| items.next()).take(MAX_ITEMS).count()
    }

    pub fn is_iterator(&self) -> bool {
        true
    }

    pub fn has_length(self, length: usize) -> bool {
        self.count() == length.min(MAX_ITEMS)
    }

    pub fn size_hint_holds(self) -> bool {
        let ((low, high), count) = (self.0().size_hint(), self.count());
        count == MAX_ITEMS || (low <= count && high.is_none_or(|high| count <= high))
    }
}

impl<F: Fn() -> I, I: ExactSizeIterator> ItemsLaws<F> {
    pub fn len_holds(self) -> bool {
        self.count() == self.0().len().min(MAX_ITEMS)
    }
}

impl<F: Fn() -> I, I: Iterator<Item: Debug>> ItemsLaws<F> {
    fn forward(&self) -> Vec<String> {
        let mut items = self.0();
        texts(|| items.next())
    }

    pub fn nth_holds(self) -> bool {
        let forward = self.forward();
        (0..=forward.len().min(8))
            .all(|n| self.0().nth(n).map(|item| format!("{item:?}")).as_ref() == forward.get(n))
    }
}

impl<F: Fn() -> I, I: DoubleEndedIterator<Item: Debug>> ItemsLaws<F> {
    pub fn rev_holds(self) -> bool {
        let (forward, mut items) = (self.forward(), self.0());
        forward.len() == MAX_ITEMS || forward.iter().eq(texts(|| items.next_back()).iter().rev())
    }
}

pub trait ItemsLawsFallback: Sized {
    fn is_iterator(&self) -> bool {
        false
    }

    fn has_length(self, _: usize) -> bool {
        true
    }

    fn size_hint_holds(self) -> bool {
        true
    }

    fn len_holds(self) -> bool {
        true
    }

    fn nth_holds(self) -> bool {
        true
    }

    fn rev_holds(self) -> bool {
        true
    }
}

impl<F> ItemsLawsFallback for ItemsLaws<F> {}

/// The laws of an iterator, from what checks `size_hint`, `len`, `nth` and `next_back`.
pub fn iterator_laws(items: &'static str, checks: [Holds; 4]) -> [OptionalLaw; 4] {
    let law = |at: usize, name, code| OptionalLaw { name, code, items, holds: checks[at] };
    [
        law(
            0,
            "`size_hint` bounds the number of items",
            "let (mut items, (low, high)) = ($i, $i.size_hint());\nlet count = std::iter::from_fn(|| items.next()).count();\nassert!(low <= count && high.is_none_or(|high| count <= high));",
        ),
        law(
            1,
            "an iterator's `len` is the number of its items",
            "let mut items = $i;\nassert_eq!(items.len(), std::iter::from_fn(|| items.next()).count());",
        ),
        law(
            2,
            "`nth` agrees with `next`",
            "let mut items = $i;\nfor n in 0..=8 { assert_eq!(format!(\"{:?}\", $i.nth(n)), format!(\"{:?}\", items.next())); }",
        ),
        law(
            3,
            "`next_back` gives the items of `next` in reverse",
            "let mut backward: Vec<_> = $i.rev().collect();\nbackward.reverse();\nassert_eq!(format!(\"{backward:?}\"), format!(\"{:?}\", Vec::from_iter($i)));",
        ),
    ]
}

/// Copies an object that is `Clone`, as it may be an iterator itself. Any other gives `()`.
pub struct CloneProbe<'a, T>(pub &'a T);

impl<T: Clone> CloneProbe<'_, T> {
    pub fn copy(self) -> T {
        self.0.clone()
    }

    #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
    pub fn give_to<R>(self, method: fn(T) -> R) -> Option<R> {
        Some(method(self.copy()))
    }
}

pub trait CloneFallback<T>: Sized {
    fn copy(self) {}

    fn give_to<R>(self, _: fn(T) -> R) -> Option<R> {
        None
    }
}

impl<T> CloneFallback<T> for CloneProbe<'_, T> {}

/// Gives the iterator of `for item in &object`. Any other object gives `()`.
pub struct LoopProbe<R>(pub R);

impl<R: IntoIterator> LoopProbe<R> {
    pub fn items(self) -> R::IntoIter {
        self.0.into_iter()
    }
}

pub trait LoopFallback: Sized {
    fn items(self) {}
}

impl<R> LoopFallback for LoopProbe<R> {}

impl Session<'_> {
    /// Checks the optional laws on an object, with itself and with the newest other.
    pub(super) fn check_optional_laws(&mut self, object: usize) -> Result<(), Stop> {
        let other = self.live.iter().rev().copied().find(|&other| other != object);
        for law in &self.api.block.laws.optional {
            let pairs = [[object; 2]].into_iter().chain(
                other
                    .filter(|_| law.code.contains("$b"))
                    .into_iter()
                    .flat_map(|other| [[object, other], [other, object]]),
            );
            for [a, b] in pairs {
                self.try_law([a, b, b], law.items, &|[a, b, _], tried| {
                    *tried = (law.name, law.code);
                    (law.holds)(a, b)
                })?;
            }
        }
        Ok(())
    }
}
