//! Getting the value of an output.

use std::fmt::Debug;

use crate::input::Input;
use crate::value::{StrategyValue, Value};

/// An `Input` that cannot borrow. To ask for any `Input` would make an output like `Cow<'_, str>` an error.
pub trait Plain: Input {}

macro_rules! plain {
    ($($t:ty),*) => {$(impl Plain for $t {})*};
}

plain!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char, String);
impl<T: Plain> Plain for Vec<T> {}
impl<T: Plain> Plain for Option<T> {}
impl<A: Plain, B: Plain> Plain for (A, B) {}
impl<A: Plain, B: Plain, C: Plain> Plain for (A, B, C) {}

/// Asks for the value of an output.
#[derive(Debug)]
pub struct OutputProbe<'a, T>(pub &'a T);

impl<T: Plain> OutputProbe<'_, T> {
    /// It is plain, which is many times faster than going by its text.
    pub fn read(self, _: Option<&dyn Debug>) -> Value {
        self.0.encode()
    }
}

/// For any other type.
pub trait OutputFallback: Sized {
    /// What its text says. A text of no known form stands for itself, as a `StrategyValue`.
    fn read(self, shown: Option<&dyn Debug>) -> Value {
        let text = shown.map_or(String::new(), |shown| format!("{shown:?}"));
        Value::parse(&text)
            .unwrap_or_else(|| Value::Sample(Box::new(StrategyValue { text, ..StrategyValue::default() })))
    }
}

impl<T> OutputFallback for OutputProbe<'_, T> {}
