//! Mutating a case as a tree of typed values, so that the result is nearly always a legal value of its type.

use super::trace::{Sides, truncated};
use crate::draw::Chooser;
use crate::value::{Float, Int, ListKind, StrategySeed, Value, WideInt};

/// Lists stop growing at this length.
const MAX_LENGTH: usize = 1024;
/// The largest float that default draws give.
const MAX_FLOAT: f64 = 1e6;

pub(super) struct Mutator<'a> {
    pub(super) chooser: &'a mut Chooser,
    /// Whether overflow would go unnoticed, so that large numbers must be avoided.
    pub(super) is_narrow: bool,
}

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
    /// Makes one random change to the arguments. It may copy from `donor`, the arguments of another case.
    pub(super) fn mutate(&mut self, root: &mut Value, donor: &Value) {
        let (mut node, mut donor) = (root, Some(donor));
        // Walk down to a leaf, or stop at a list or an enum. The donor is walked in step, so that it has the same type.
        while !node.children().is_empty() {
            let is_enum = node.record_type().is_some_and(|ty| ty.variants > 1);
            if (node.is_resizable() && self.chooser.one_in(2)) || (is_enum && self.chooser.one_in(4)) {
                break;
            }
            let at = self.chooser.position(node.children().len());
            donor = donor.filter(|donor| donor.variant() == node.variant()).and_then(|donor| {
                match donor.items() {
                    Some(items @ [_, ..]) => items.get(self.chooser.below(items.len())),
                    _ => donor.children().get(at),
                }
            });
            node = node.at_mut(&[at]).expect("the position is below the number of children");
        }
        match (node, donor) {
            (node, Some(donor)) if self.chooser.one_in(8) => node.clone_from(donor),
            (Value::Bool(flag), _) => *flag = !*flag,
            (Value::Char(c), _) => *c = self.character(*c),
            (Value::Int(n), _) => self.integer(n),
            (Value::Float(x), _) => self.float(x),
            (Value::List(ListKind::Array, _) | Value::Tuple(_), _) => {}
            (Value::List(kind, items), donor) => self.list(*kind, items, donor.map_or(&[], Value::children)),
            (Value::Sample(sample), _) => {
                sample.origin = Some(StrategySeed::new(self.chooser.next(), Vec::new()));
            }
            (node, donor) => match node.record_type() {
                Some(&ty) => {
                    let variant = self.chooser.below(ty.variants);
                    *node = self.chooser.redraw(ty, variant);
                }
                None => *node = donor.unwrap_or(node).clone(),
            },
        }
    }

    fn character(&mut self, old: char) -> char {
        match self.chooser.below(4) {
            0 => self.chooser.character(),
            1 => char::from_u32(old as u32 ^ 1 << self.chooser.below(7)).unwrap_or(old),
            _ => (b' ' + self.chooser.below(95) as u8).into(),
        }
    }

    /// Sets the integer, unless the value is out of its bounds or too large. Returns whether it did.
    fn set(&self, n: &mut Int, value: Option<WideInt>) -> bool {
        let is_allowed =
            |new: &Int| (new.min..=new.max).contains(&new.value) && !(self.is_narrow && new.is_large());
        value.map(|value| Int { value, ..*n }).filter(is_allowed).map(|new| *n = new).is_some()
    }

    fn integer(&mut self, n: &mut Int) {
        let (old, roll) = (n.value, self.chooser.next());
        let width = 128 - n.max.magnitude.max(n.min.magnitude).leading_zeros().min(127);
        let (bit, is_down) = (1_u128 << ((roll >> 8) as u32 % width), roll & 16 != 0);
        let small = 1 + u128::from(roll >> 8) % [1, 8, 35][(roll >> 5) as usize % 3];
        let value = match roll & 7 {
            0 | 1 => old.plus(WideInt::new(is_down, small)),
            2 | 3 => old.plus(WideInt::new(is_down, bit)),
            4 => Some(WideInt::new(old.negative, old.magnitude ^ bit)),
            5 => Some([WideInt::ZERO, WideInt::ONE, n.min, n.max, old.negated()][(roll >> 8) as usize % 5]),
            _ => Some(WideInt::new(
                is_down && n.min.negative,
                u128::from(self.chooser.next()) & (bit - 1) | bit,
            )),
        };
        self.set(n, value);
    }

    fn float(&mut self, x: &mut Float) {
        let (min, max) = if x.max - x.min < 1e30 { (x.min, x.max) } else { (-1000.0, 1000.0) };
        let (old, fresh) = (x.value, self.chooser.float_in(min, max, x.single));
        let options = [fresh, fresh.round(), old + 1.0, old - 1.0, old * 2.0, -old, old.round(), 0.0];
        let value = options[self.chooser.below(options.len())];
        if (x.min..=x.max).contains(&value) && value.abs() <= MAX_FLOAT.max(fresh.abs()) {
            x.value = value;
        }
    }

    fn list(&mut self, kind: ListKind, items: &mut Vec<Value>, donor: &[Value]) {
        let (at, place) = (self.chooser.position(items.len().max(1)), self.chooser.position(items.len() + 1));
        let run = 1 + self.chooser.below(4) * self.chooser.below(3);
        let mut some = |from: &[Value]| {
            from.iter().skip(self.chooser.below(from.len().max(1))).take(run).cloned().collect::<Vec<_>>()
        };
        let (own, other) = (some(items), some(donor));
        match self.chooser.below(8) {
            0 | 1 if !items.is_empty() => drop(items.drain(at..items.len().min(at + run))),
            2 if !items.is_empty() => {
                let other = self.chooser.below(items.len());
                items.swap(at, other);
            }
            3 | 4 if !items.is_empty() => drop(items.splice(place..place, own)),
            5 | 6 if kind == ListKind::Text => items.insert(place, Value::Char(self.character('a'))),
            _ => drop(items.splice(place..place, other)),
        }
        items.truncate(MAX_LENGTH);
    }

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
    pub(super) fn follow(&mut self, root: &mut Value, hint: &Sides) {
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
    use std::collections::BTreeMap;
    use std::time::Duration;

    use super::*;
    use crate::draw::Hints;
    use crate::input::{Drawable, Input};

    /// Changes the value in 200 ways, one for each seed.
    fn mutants(
        value: &impl Input,
        is_narrow: bool,
        change: &dyn Fn(&mut Mutator<'_>, &mut Value),
    ) -> Vec<Value> {
        let mutant = |seed| {
            let (chooser, mut root) = (&mut Chooser::new(seed, 1, Hints::NONE), value.encode());
            change(&mut Mutator { chooser, is_narrow }, &mut root);
            root
        };
        (0..200).map(mutant).collect()
    }

    #[test]
    fn a_mutant_is_a_value_of_its_type_within_its_bounds() {
        type Mixed = (Vec<Option<i8>>, String, [bool; 2], BTreeMap<u8, f32>, Result<usize, char>, Duration);
        let is_out_of_bounds =
            |node: &Value| matches!(node, Value::Int(n) if n.value < n.min || n.value > n.max);
        for index in 1..5 {
            let chooser = &mut Chooser::new(7, index, Hints::NONE);
            let (value, donor) = (Mixed::draw(chooser), Mixed::draw(chooser).encode());
            let all = mutants(&value, false, &|mutator, root| mutator.mutate(root, &donor));
            assert!(
                all.iter().all(|mutant| Mixed::decode(mutant).is_some() && !mutant.any(&is_out_of_bounds))
            );
            assert!(all.iter().filter(|mutant| **mutant != value.encode()).count() > 100);
        }
    }

    #[test]
    fn only_narrow_mode_avoids_large_numbers() {
        for is_narrow in [false, true] {
            let all = mutants(&5_i64, is_narrow, &|mutator, root| mutator.mutate(root, &0_i64.encode()));
            assert_eq!(all.iter().all(|n| n.number().unwrap().abs() < 4e9), is_narrow);
        }
    }

    #[test]
    fn a_list_stops_growing_at_the_limit() {
        let all = mutants(&vec![0_u8; MAX_LENGTH], false, &|mutator, root| {
            mutator.mutate(root, &vec![1_u8; 9].encode());
        });
        assert_eq!(all.iter().map(|list| list.children().len()).max(), Some(MAX_LENGTH));
    }

    #[test]
    fn following_a_hint_often_makes_its_sides_equal() {
        fn assert_often<T: Input>(value: &T, hint: &Sides, is_equal: fn(T) -> bool) {
            let all = mutants(value, false, &|mutator, root| mutator.follow(root, hint));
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
