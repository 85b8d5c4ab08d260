//! Arguments that are equal, or nearly so, to an earlier one.

use super::Input;
use crate::draw::Chooser;
use crate::value::{Value, WideInt};

/// Draws a whole argument, which some themes make equal or close to an earlier one of its type.
pub(crate) fn draw_argument<T: Input>(chooser: &mut Chooser) -> T {
    if !chooser.begin_argument() {
        return T::draw(chooser);
    }
    let value = match chooser.earlier_argument::<T>().cloned() {
        Some(earlier) if chooser.one_in(4) => earlier,
        Some(earlier) if !chooser.one_in(6) => {
            T::decode(&nearby(earlier.encode(), chooser)).unwrap_or(earlier)
        }
        _ => T::draw(chooser),
    };
    chooser.remember_argument(Box::new(value.clone()));
    value
}

/// The value with one part of it changed a little. The result may not fit the value's type.
fn nearby(mut value: Value, chooser: &mut Chooser) -> Value {
    let mut node = &mut value;
    // Walk down the tree, with an even chance of stopping at each list.
    while !node.children().is_empty() && (node.items().is_none() || chooser.one_in(2)) {
        let child = chooser.position(node.children().len());
        node = node.at_mut(&[child]).expect("the position is below the number of children");
    }
    let resizable = node.is_resizable();
    match node {
        Value::Bool(flag) => *flag = !*flag,
        Value::Char(c) if c.is_ascii_alphabetic() && chooser.one_in(4) => *c = (*c as u8 ^ 32) as char,
        Value::Char(c) => *c = chooser.character(),
        Value::Int(n) => {
            n.value = n.value.plus(WideInt::new(chooser.one_in(2), 1)).unwrap_or(n.value).clamp(n.min, n.max);
        }
        Value::Float(x) => {
            x.value = (x.value + [1.0, -1.0, 0.25, 0.01][chooser.below(4)]).clamp(x.min, x.max);
        }
        Value::List(_, items) if !items.is_empty() => {
            let (at, other) = (chooser.position(items.len()), chooser.position(items.len()));
            match chooser.below(if resizable { 6 } else { 3 }) {
                0 => items.swap(at, other),
                1 => items.reverse(),
                2 => items.rotate_left(1),
                3 => drop(items.remove(at)),
                4 => items.truncate(at),
                _ => items.insert(at + chooser.below(2), items[other].clone()),
            }
        }
        _ => {}
    }
    value
}
