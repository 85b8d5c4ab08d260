//! `Debug` texts in which integers are not turned into digits.
//!
//! Models and `same_effect` read results from `Debug` texts. In the interpreter, real digits would take a path for each
//! length of each number, and divisions that are too hard for a solver.

use std::cell::RefCell;
use std::fmt::{Debug, Write};

use super::hooks::{NumberWriter, morphcheck_hook_numbers_1};
use crate::value::{Value, WideInt};

/// The placeholder in a text for the first number that was set aside.
const FIRST_MARK: u128 = 7_000_000;

thread_local!(static ASIDE: RefCell<Vec<WideInt>> = const { RefCell::new(Vec::new()) });

/// While this lives, the interpreter prints integers through another function. In a native run it does nothing.
pub(crate) struct NumberFormat;

impl NumberFormat {
    fn written_by(writer: NumberWriter) -> Self {
        morphcheck_hook_numbers_1(Some(writer));
        Self
    }

    /// Six bits a char, so that two texts are equal only if the real ones would be.
    pub(crate) fn fixed_width() -> Self {
        Self::written_by(|bits, width, _, f| {
            f.write_char('\u{1}')?;
            let digit = |start| char::from(0x40 | (bits >> start) as u8 & 0x3F);
            (0..width).step_by(6).try_for_each(|start| f.write_char(digit(start)))
        })
    }
}

impl Drop for NumberFormat {
    fn drop(&mut self) {
        morphcheck_hook_numbers_1(None);
    }
}

/// Reads the `Debug` text of a value. Its integers are set aside while it is printed, and put back afterwards.
pub(crate) fn read(value: &dyn Debug) -> Option<Value> {
    let numbers = NumberFormat::written_by(|bits, _, is_signed, f| {
        ASIDE.with_borrow_mut(|aside| {
            aside.push(if is_signed { WideInt::signed(bits as i128) } else { WideInt::unsigned(bits) });
            write!(f, "{}", FIRST_MARK as usize + aside.len() - 1)
        })
    });
    let text = format!("{value:?}");
    drop(numbers);
    let mut value = Value::parse(&text)?;
    restore(&mut value);
    Some(value)
}

fn restore(value: &mut Value) {
    if let Value::Int(n) = value {
        let at = n.value.magnitude.checked_sub(FIRST_MARK).and_then(|at| usize::try_from(at).ok());
        n.value = ASIDE.with_borrow(|aside| aside.get(at?).copied()).unwrap_or(n.value);
    }
    value.children_mut().into_iter().flatten().for_each(restore);
}
