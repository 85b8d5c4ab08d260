//! `Input` for bools, chars, text and durations.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::derived::{self, Derived, Variant};
use super::{Drawable, NumberMap, Scalar, Size};
use crate::draw::Chooser;
use crate::input::domain::Domain;
use crate::value::Value;

impl Drawable for bool {
    fn draw(chooser: &mut Chooser) -> Self {
        chooser.bool()
    }

    fn encode(&self) -> Value {
        Value::Bool(*self)
    }

    fn decode(value: &Value) -> Option<Self> {
        if let Value::Bool(flag) = value { Some(*flag) } else { None }
    }

    fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
        let Some(Scalar::Bool(flag)) = (map.scalar)(Scalar::Bool(*self)) else { return false };
        *self = flag;
        true
    }
}

impl Drawable for char {
    fn draw(chooser: &mut Chooser) -> Self {
        chooser.character()
    }

    fn encode(&self) -> Value {
        Value::Char(*self)
    }

    fn decode(value: &Value) -> Option<Self> {
        if let Value::Char(c) = value { Some(*c) } else { None }
    }
}

macro_rules! texts {
    ($($t:ty, $path:literal $(, $limit:ident)?: |$text:ident, $size:ident| $as_str:expr, $measure:expr;)*) => {$(
        impl Drawable for $t {
            fn draw(chooser: &mut Chooser) -> Self {
                $(chooser.note_limit($limit);)?
                chooser.text().into()
            }

            fn encode(&self) -> Value {
                let $text = self;
                Value::text($as_str)
            }

            fn code(&self) -> String {
                format!("{}::from({self:?})", $path)
            }

            fn decode(value: &Value) -> Option<Self> {
                value.items()?.iter().map(char::decode).collect::<Option<String>>().map(Into::into)
            }

            fn measure(&self, $size: &mut Size) -> bool {
                let $text = self;
                $size.leaves(1) && $measure
            }
        }
    )*};
}

const ONLY_UNICODE: &str = "a `Cow` is owned, and a path or an `OsString` is Unicode";

texts! {
    String, "String": |text, size| text, size.leaves(text.len());
    Box<str>, "From": |text, size| text, size.leaves(text.len());
    Rc<str>, "From": |text, size| text, size.shared() && size.leaves(text.len());
    Arc<str>, "From": |text, size| text, size.shared() && size.leaves(text.len());
    Cow<'static, str>, "From", ONLY_UNICODE: |text, size| text, size.leaves(text.len());
    PathBuf, "std::path::PathBuf", ONLY_UNICODE: |path, size| &path.to_string_lossy(), size.leaves(path.as_os_str().len());
    OsString, "From", ONLY_UNICODE: |text, size| &text.to_string_lossy(), size.leaves(text.len());
}

const NANOS: std::ops::Range<u32> = 0..1_000_000_000;

impl Derived for Duration {
    const VARIANTS: &[Variant] = &[Variant { name: "Duration", labels: &["secs", "nanos"], fields: 2 }];

    fn draw_variant(_: usize, chooser: &mut Chooser) -> Self {
        let secs = if chooser.sometimes(4) { 0 } else { u64::draw(chooser) };
        let nanos = NANOS.draw(chooser).unwrap_or(0);
        Self::new(secs, chooser.favour(&[0, nanos, nanos.wrapping_sub(nanos % 1_000_000)], 1))
    }

    fn encode_fields(&self) -> (usize, Vec<Value>) {
        (0, vec![self.as_secs().encode(), Domain::encode(&NANOS, &self.subsec_nanos())])
    }

    fn code_of(&self) -> String {
        format!("std::time::Duration::new({}, {})", self.as_secs(), self.subsec_nanos())
    }

    fn decode_fields(_: usize, fields: &[&Value]) -> Option<Self> {
        Some(Self::new(u64::decode(fields[0])?, u32::decode(fields[1]).filter(|n| NANOS.contains(n))?))
    }
}

impl Drawable for Duration {
    derived::delegate!();
}
