//! Small changes to a value, for arguments that are nearly equal.

use super::Source;
use crate::value::{Value, Wide};

/// The value with one part of it changed a little. The result may not fit the value's type.
pub(super) fn nearby(mut value: Value, source: &mut Source) -> Value {
    let mut node = &mut value;
    // Walk down, and stop at each list with even odds.
    while !node.children().is_empty() && (node.items().is_none() || source.one_in(2)) {
        let child = source.position(node.children().len());
        node = node.at_mut(&[child]).expect("the position is below the number of children");
    }
    let resizable = node.is_resizable();
    match node {
        Value::Bool(flag) => *flag = !*flag,
        Value::Char(c) if c.is_ascii_alphabetic() && source.one_in(4) => *c = (*c as u8 ^ 32) as char,
        Value::Char(c) => *c = source.character(),
        Value::Int(n) => {
            n.value = n.value.plus(Wide::new(source.one_in(2), 1)).unwrap_or(n.value).clamp(n.min, n.max);
        }
        Value::Float(x) => x.value = (x.value + [1.0, -1.0, 0.25, 0.01][source.below(4)]).clamp(x.min, x.max),
        Value::List(_, items) if !items.is_empty() => {
            let (at, other) = (source.position(items.len()), source.position(items.len()));
            match source.below(if resizable { 6 } else { 3 }) {
                0 => items.swap(at, other),
                1 => items.reverse(),
                2 => items.rotate_left(1),
                3 => drop(items.remove(at)),
                4 => items.truncate(at),
                _ => items.insert(at + source.below(2), items[other].clone()),
            }
        }
        _ => {}
    }
    value
}
