//! `Input` for references, so that it can be derived for a type that borrows.
//!
//! What they point to is never freed, as the code under test may keep a `'static` reference. A reference that a signature
//! spells out does not come here: it is lent from the case.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{Drawable, Input, NumberMap, Size, Survey};
use crate::draw::Chooser;
use crate::value::Value;

/// Shrinking and mutation decode the same texts again and again, so each is allocated only once.
#[inline]
pub(crate) fn interned(text: &str) -> &'static str {
    thread_local! {
        static TEXTS: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) };
    }
    TEXTS.with_borrow_mut(|texts| {
        texts.get(text).copied().unwrap_or_else(|| {
            let text = text.to_owned().leak();
            texts.insert(text);
            text
        })
    })
}

macro_rules! references {
    ($([$($generics:tt)*] $t:ty as $owned:ty: |$x:ident| $leak:expr, $code:expr;)*) => {$(
        impl<$($generics)*> Drawable for &'static $t {
            const CONSTRAINED: bool = <$owned>::CONSTRAINED;

            #[inline]
            fn draw(chooser: &mut Chooser) -> Self {
                let $x = <$owned>::draw(chooser);
                $leak
            }

            #[inline]
            fn encode(&self) -> Value {
                <$t as ToOwned>::to_owned(self).encode()
            }

            #[inline]
            fn decode(value: &Value) -> Option<Self> {
                let $x = <$owned>::decode(value)?;
                Some($leak)
            }

            #[inline]
            fn code(&self) -> String {
                let $x = <$t as ToOwned>::to_owned(self);
                $code
            }

            #[inline]
            fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
                let mut $x = <$t as ToOwned>::to_owned(self);
                let fits = $x.map_numbers(map);
                *self = $leak;
                fits
            }

            #[inline]
            fn is_legal(&self) -> bool {
                !Self::CONSTRAINED || <$t as ToOwned>::to_owned(self).is_legal()
            }

            /// A step would leak a copy in the user's program.
            #[inline]
            fn measure(&self, size: &mut Size) -> bool {
                size.part(None)
            }

            #[inline]
            fn fits_in(depth: usize) -> bool {
                <$owned>::fits_in(depth)
            }

            #[inline]
            fn survey(survey: &mut Survey) {
                survey.is_new = true;
                <$owned>::survey(survey);
            }
        }
    )*};
}

references! {
    [] str as String: |text| interned(&text), format!("{text:?}");
    [] Path as PathBuf: |path| Path::new(interned(&path.to_string_lossy())), format!("std::path::Path::new({:?})", path.to_string_lossy());
    [T: Input] [T] as Vec<T>: |items| &*items.leak(), format!("&*{}.leak()", items.code());
    [T: Input] T as T: |value| &*Box::leak(Box::new(value)), format!("&*Box::leak(Box::new({}))", value.code());
}
