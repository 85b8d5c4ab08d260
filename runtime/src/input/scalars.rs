//! `Input` for bools, chars, text and durations.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use super::derived::{self, Derived, Variant};
use super::{Drawable, NumberMap, Scalar};
use crate::domain::Domain;
use crate::generate::Source;
use crate::value::Value;

impl Drawable for bool {
    fn draw(source: &mut Source) -> Self {
        if source.is_symbolic {
            return source.any_bool();
        }
        // Where values repeat, bools lean one way, or long runs of them would never be seen.
        let r = source.next();
        if r >> 1 & 15 < source.theme.repeats { source.theme.shared & 2 != 0 } else { r & 1 == 1 }
    }

    fn encode(&self) -> Value {
        Value::Bool(*self)
    }

    fn decode(value: &Value) -> Option<Self> {
        if let Value::Bool(flag) = value { Some(*flag) } else { None }
    }

    fn map_numbers(&mut self, map: &mut NumberMap<'_>) -> bool {
        let Some(Scalar::Bool(flag)) = map(Scalar::Bool(*self)) else { return false };
        *self = flag;
        true
    }
}

impl Drawable for char {
    fn draw(source: &mut Source) -> Self {
        source.character()
    }

    fn encode(&self) -> Value {
        Value::Char(*self)
    }

    fn decode(value: &Value) -> Option<Self> {
        if let Value::Char(c) = value { Some(*c) } else { None }
    }
}

macro_rules! texts {
    ($($t:ty: |$text:ident| $as_str:expr;)*) => {$(
        impl Drawable for $t {
            fn draw(source: &mut Source) -> Self {
                if source.is_symbolic && ["Cow", "PathBuf", "OsString"].iter().any(|name| stringify!($t).starts_with(name)) {
                    source.note("a `Cow` is owned, and a path or an `OsString` is Unicode");
                }
                source.text().into()
            }

            fn encode(&self) -> Value {
                let $text = self;
                Value::text($as_str)
            }

            fn code(&self) -> String {
                let path = match stringify!($t) {
                    "String" => "String",
                    "PathBuf" => "std::path::PathBuf",
                    _ => "From",
                };
                format!("{path}::from({self:?})")
            }

            fn decode(value: &Value) -> Option<Self> {
                value.items()?.iter().map(char::decode).collect::<Option<String>>().map(Into::into)
            }
        }
    )*};
}

texts! {
    String: |text| text;
    Box<str>: |text| text;
    Rc<str>: |text| text;
    Arc<str>: |text| text;
    Cow<'static, str>: |text| text;
    PathBuf: |path| &path.to_string_lossy();
    OsString: |text| &text.to_string_lossy();
}

const NANOS: std::ops::Range<u32> = 0..1_000_000_000;

impl Derived for Duration {
    const VARIANTS: &[Variant] = &[Variant { name: "Duration", labels: &["secs", "nanos"], fields: 2 }];

    fn draw_variant(_: usize, source: &mut Source) -> Self {
        let secs = if source.at_times(4) { 0 } else { u64::draw(source) };
        let nanos = NANOS.draw(source).unwrap_or(0);
        Self::new(
            secs,
            if source.is_symbolic { nanos } else { [0, nanos, nanos - nanos % 1_000_000][source.below(3)] },
        )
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
