//! Changing a case so that a comparison in the code under test comes out the other way.

use super::trace::{Sides, truncated};
use crate::engine::{MAX_LENGTH, Mutator};
use crate::value::{Int, ListKind, Value, WideInt};

/// An integer or a char as a comparison of this width sees it.
fn bits(value: &Value, width: u32) -> Option<u64> {
    match value {
        Value::Int(n) => Some(truncated(n.value.bits() as u64, width)),
        Value::Char(c) => Some(truncated(*c as u64, width)),
        _ => None,
    }
}

fn signed(bits: u64, width: u32) -> WideInt {
    WideInt::signed(((bits << (64 - width)) as i64 >> (64 - width)).into())
}

impl Mutator<'_> {
    /// A random one of the nodes that `wanted` accepts.
    fn any_node<'v>(
        &mut self,
        root: &'v mut Value,
        wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<&'v mut Value> {
        let paths = Some(root.paths(wanted)).filter(|paths| !paths.is_empty())?;
        root.at_mut(&paths[self.chooser.position(paths.len())])
    }

    /// Changes the arguments so that the two sides of a comparison may come out equal.
    pub(crate) fn follow(&mut self, root: &mut Value, hint: &Sides) {
        let first = self.chooser.below(2);
        match *hint {
            Sides::Numbers(sides, width) => {
                let (a, b) = (sides[first], sides[1 - first]);
                if !self.replace_number(root, a, b, width) && !self.replace_number(root, b, a, width) {
                    self.close_gap(root, a, b, width);
                }
            }
            Sides::Bytes(ref sides) => self.replace_bytes(root, &sides[first], &sides[1 - first]),
        }
    }

    /// Finds a number, a length or a short string that equals `from`, and changes it to `to`. Returns whether it did.
    fn replace_number(&mut self, root: &mut Value, from: u64, to: u64, width: u32) -> bool {
        let has_length = |node: &Value| {
            node.is_resizable() && node.children().len() as u64 == from && to < MAX_LENGTH as u64
        };
        if self.chooser.one_in(8) {
            return false;
        }
        if width > 8 && to > 255 && self.chooser.one_in(4) && root.any(&Value::is_resizable) {
            // An optimised build compares short strings as numbers.
            let length = width as usize / 8;
            self.replace_bytes(root, &from.to_le_bytes()[..length], &to.to_le_bytes()[..length]);
            return true;
        }
        // The comparison may be `<` or `>`, which needs one more or one less.
        let to = truncated(to.wrapping_add([0, 0, 0, 0, 1, u64::MAX][self.chooser.below(6)]), width);
        match self.any_node(root, &|node| bits(node, width) == Some(from) || has_length(node)) {
            Some(Value::Int(n)) => {
                self.set(n, Some(signed(to, width))) || self.set(n, Some(WideInt::unsigned(to.into())))
            }
            Some(Value::Char(c)) => {
                u32::try_from(to).ok().and_then(char::from_u32).map(|new| *c = new).is_some()
            }
            Some(Value::List(kind, items)) => {
                let filler = items.last().cloned().or((*kind == ListKind::Text).then_some(Value::Char('a')));
                filler.map(|filler| items.resize((to as usize).min(MAX_LENGTH), filler)).is_some()
            }
            _ => false,
        }
    }

    /// Moves some number by the gap between two sides. That works if a side is computed as a sum, a checksum or an XOR.
    fn close_gap(&mut self, root: &mut Value, from: u64, to: u64, width: u32) {
        let (gap, roll) = (signed(to.wrapping_sub(from), width), self.chooser.next());
        // The side may be a multiple of the number, so sometimes only a part of the gap is added. Later mutations add more.
        let divisor = 2 + u128::from(roll >> 8) % [8, 100, 10_000][(roll >> 40) as usize % 3];
        let step = if roll & 4 == 0 { gap } else { WideInt::new(gap.negative, gap.magnitude / divisor) };
        let flipped = u128::from(from ^ to) << if roll & 8 == 0 { 0 } else { (roll >> 8) % 16 };
        match self.any_node(root, &|node| matches!(node, Value::Int(_) | Value::Char(_))) {
            Some(Value::Int(n)) if roll & 3 == 0 => {
                self.set(n, Some(WideInt::new(n.value.negative, n.value.magnitude ^ flipped)));
            }
            Some(Value::Int(n)) => {
                let Some(moved) = n.value.plus(step) else { return };
                let span = n.max.minus(n.min).and_then(|span| span.plus(WideInt::ONE));
                let wrapped =
                    span.and_then(|span| if moved > n.max { moved.minus(span) } else { moved.plus(span) });
                _ = self.set(n, Some(moved)) || self.set(n, wrapped);
            }
            Some(Value::Char(c)) => {
                let (xored, added) =
                    (*c as u32 ^ (from ^ to) as u32, (*c as u32).wrapping_add(gap.bits() as u32));
                *c = char::from_u32(if roll & 1 == 0 { xored } else { added }).unwrap_or(*c);
            }
            _ => {}
        }
    }

    /// Puts `to` into a string or a list of bytes: in place of `from`, in place of everything, or anywhere.
    fn replace_bytes(&mut self, root: &mut Value, from: &[u8], to: &[u8]) {
        let is_wanted = |node: &Value| {
            node.is_text() || matches!(node.items(), Some([Value::Int(n), ..]) if n.max.magnitude == 255)
        };
        let Some(Value::List(kind, items)) = self.any_node(root, &is_wanted) else { return };
        let like = |n: &Int, byte: u8| Value::Int(Int { value: WideInt::unsigned(byte.into()), ..*n });
        let [from, to] = [from, to].map(|bytes| match items.first() {
            Some(Value::Int(n)) => bytes.iter().map(|&byte| like(n, byte)).collect(),
            _ => String::from_utf8_lossy(bytes).chars().map(Value::Char).collect::<Vec<_>>(),
        });
        let found = items.windows(from.len().max(1)).position(|window| window == from);
        let found = found.filter(|_| !self.chooser.one_in(8));
        let (length, at) = (items.len(), self.chooser.position(items.len() + 1));
        let anywhere = [0..length, at..at, at..length.min(at + to.len())][self.chooser.below(3)].clone();
        let range = found.map_or(anywhere, |at| at..at + from.len());
        if length < MAX_LENGTH && (*kind != ListKind::Array || range.len() == to.len()) {
            items.splice(range, to);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::Hints;
    use crate::engine::mutants;
    use crate::input::Input;

    #[test]
    fn following_a_hint_often_makes_its_sides_equal() {
        fn assert_often<T: Input>(value: &T, hint: &Sides, is_equal: fn(T) -> bool) {
            let all = mutants(value, Hints::NONE, &|mutator, root| mutator.follow(root, hint));
            assert!(all.iter().filter_map(T::decode).map(is_equal).filter(|&is| is).count() > 20, "{hint:?}");
        }
        assert_often(&(3_u32, 7_u32), &Sides::Numbers([7, 90_001], 32), |pair| pair == (3, 90_001));
        assert_often(&(3_u32, 7_u32), &Sides::Numbers([10, 90_001], 32), |(a, b)| {
            a.checked_add(b) == Some(90_001)
        });
        assert_often(&vec![true; 2], &Sides::Numbers([2, 40], 64), |list| list.len() == 40);
        assert_often(&"a cat".to_owned(), &Sides::Bytes(["cat".into(), "dog".into()]), |text| {
            text == "a dog"
        });
    }
}
