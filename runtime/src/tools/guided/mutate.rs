//! Changing a case as a typed value, so that the result is nearly always one of its type.

use super::trace::Sides;
use crate::draw::Chooser;
use crate::value::{Float, Int, ListKind, StrategySeed, Value, WideInt};

/// No list grows beyond this.
const LONGEST: usize = 1024;
/// As far as default draws go.
const LARGEST_FLOAT: f64 = 1e6;

pub(super) struct Mutator<'a> {
    pub(super) chooser: &'a mut Chooser,
    /// Whether overflow would go unnoticed, so that large numbers are to be avoided.
    pub(super) is_narrow: bool,
}

/// Any node that `wanted` accepts.
fn any_node<'a>(
    root: &'a mut Value,
    chooser: &mut Chooser,
    wanted: &dyn Fn(&Value) -> bool,
) -> Option<&'a mut Value> {
    fn count(node: &Value, wanted: &dyn Fn(&Value) -> bool) -> usize {
        usize::from(wanted(node)) + node.children().iter().map(|child| count(child, wanted)).sum::<usize>()
    }
    fn nth<'a>(
        node: &'a mut Value,
        left: &mut usize,
        wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<&'a mut Value> {
        if wanted(node) {
            if *left == 0 {
                return Some(node);
            }
            *left -= 1;
        }
        node.children_mut()?.iter_mut().find_map(|child| nth(child, left, wanted))
    }
    let count = Some(count(root, wanted)).filter(|&count| count > 0)?;
    nth(root, &mut chooser.position(count), wanted)
}

/// An integer or a char as a comparison of this width sees it.
fn bits(value: &Value, width: u32) -> Option<u64> {
    let bits = match value {
        Value::Int(n) => n.value.bits() as u64,
        Value::Char(c) => *c as u64,
        _ => return None,
    };
    Some(bits & u64::MAX >> (64 - width))
}

fn signed(bits: u64, width: u32) -> WideInt {
    WideInt::signed(((bits << (64 - width)) as i64 >> (64 - width)).into())
}

impl Mutator<'_> {
    /// One random change to the arguments. `donor` is another case's.
    pub(super) fn mutate(&mut self, root: &mut Value, donor: &Value) {
        let (mut node, mut donor) = (root, Some(donor));
        // Down to a leaf, or to a list or a variant on the way. The donor follows, so it has the same type there.
        loop {
            let is_choice = node.is_resizable()
                || matches!(node, Value::Record(record) if record.ty.is_some_and(|ty| ty.variants > 1));
            if node.children().is_empty()
                || (is_choice && self.chooser.one_in(if node.is_resizable() { 2 } else { 4 }))
            {
                break;
            }
            let at = self.chooser.position(node.children().len());
            donor = donor
                .filter(|donor| donor.variant() == node.variant() && !donor.children().is_empty())
                .and_then(|donor| {
                    donor.children().get(if donor.items().is_some() {
                        self.chooser.below(donor.children().len())
                    } else {
                        at
                    })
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
                sample.origin = Some(StrategySeed {
                    seed: self.chooser.next(),
                    moves: Vec::new(),
                    refused: std::rc::Rc::default(),
                });
            }
            (node @ Value::Record(_), donor) => {
                let ty = if let Value::Record(record) = node { record.ty } else { None };
                let drawn = ty.map(|ty| {
                    let variant = self.chooser.below(ty.variants);
                    self.chooser.redraw(ty, variant)
                });
                *node = drawn.or(donor.cloned()).unwrap_or_else(|| node.clone());
            }
        }
    }

    fn character(&mut self, old: char) -> char {
        match self.chooser.below(4) {
            0 => self.chooser.character(),
            1 => char::from_u32(old as u32 ^ 1 << self.chooser.below(7)).unwrap_or(old),
            _ => (b' ' + self.chooser.below(95) as u8).into(),
        }
    }

    /// Takes the value, if it is one that the integer may have.
    fn set(&self, n: &mut Int, value: Option<WideInt>) -> bool {
        let Some(new) = value.map(|value| Int { value, ..*n }) else { return false };

        let fits = (n.min..=n.max).contains(&new.value) && !(self.is_narrow && new.is_large());
        *n = if fits { new } else { *n };
        fits
    }

    fn integer(&mut self, n: &mut Int) {
        let r = self.chooser.next();
        let width = 128 - n.max.magnitude.max(n.min.magnitude).leading_zeros().min(127);
        let (bit, is_down) = (1_u128 << ((r >> 8) as u32 % width), r & 16 != 0);
        let value = match r & 7 {
            0 | 1 => n
                .value
                .plus(WideInt::new(is_down, 1 + u128::from(r >> 8) % [1, 8, 35][(r >> 5) as usize % 3])),
            2 | 3 => n.value.plus(WideInt::new(is_down, bit)),
            4 => Some(WideInt::new(n.value.negative, n.value.magnitude ^ bit)),
            5 => Some([WideInt::ZERO, WideInt::ONE, n.min, n.max, n.value.negated()][(r >> 8) as usize % 5]),
            _ => Some(WideInt::new(
                is_down && n.min.negative,
                u128::from(self.chooser.next()) & (bit - 1) | bit,
            )),
        };
        self.set(n, value);
    }

    fn float(&mut self, x: &mut Float) {
        let fresh = if x.max - x.min < 1e30 {
            self.chooser.float_in(x.min, x.max, x.single)
        } else {
            self.chooser.float_in(-1000.0, 1000.0, x.single)
        };
        let value = [
            fresh,
            fresh.round(),
            x.value + 1.0,
            x.value - 1.0,
            x.value * 2.0,
            -x.value,
            x.value.round(),
            0.0,
        ][self.chooser.below(8)];
        if (x.min..=x.max).contains(&value) && value.abs() <= LARGEST_FLOAT.max(fresh.abs()) {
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
        items.truncate(LONGEST);
    }

    /// Changes the arguments so that the two sides of a comparison may come out equal.
    pub(super) fn follow(&mut self, root: &mut Value, hint: &Sides) {
        let first = self.chooser.below(2);
        match hint {
            Sides::Numbers(sides, width) => {
                _ = self.equalise(root, [sides[first], sides[1 - first]], *width)
                    || self.equalise(root, [sides[1 - first], sides[first]], *width)
                    || self.compensate(root, [sides[first], sides[1 - first]], *width);
            }
            Sides::Bytes(sides) => self.spell(root, &sides[first], &sides[1 - first]),
            Sides::None => {}
        }
    }

    /// Where a number, a length or a short string is one side, makes it the other.
    fn equalise(&mut self, root: &mut Value, [has, wants]: [u64; 2], width: u32) -> bool {
        let has_length = |node: &Value| {
            node.is_resizable() && node.children().len() as u64 == has && wants < LONGEST as u64
        };
        if self.chooser.one_in(8) {
            return false;
        }
        if width > 8 && wants > 255 && self.chooser.one_in(4) && root.any(&Value::is_resizable) {
            // An optimised build compares short strings as numbers.
            let bytes = |side: u64| side.to_le_bytes()[..width as usize / 8].to_vec();
            self.spell(root, &bytes(has), &bytes(wants));
            return true;
        }
        // An ordering wants one more or less.
        let wants =
            wants.wrapping_add([0, 0, 0, 0, 1, u64::MAX][self.chooser.below(6)]) & u64::MAX >> (64 - width);
        match any_node(root, self.chooser, &|node| bits(node, width) == Some(has) || has_length(node)) {
            Some(Value::Int(n)) => {
                self.set(n, Some(signed(wants, width))) || self.set(n, Some(WideInt::unsigned(wants.into())))
            }
            Some(Value::Char(c)) => {
                u32::try_from(wants).ok().and_then(char::from_u32).map(|wanted| *c = wanted).is_some()
            }
            Some(Value::List(kind, items)) => {
                let filler = items.last().cloned().or((*kind == ListKind::Text).then_some(Value::Char('a')));
                filler.map(|filler| items.resize((wants as usize).min(LONGEST), filler)).is_some()
            }
            _ => false,
        }
    }

    /// Where one side is computed, moves some number by what is missing: right for a sum, a checksum or an XOR.
    fn compensate(&mut self, root: &mut Value, [has, wants]: [u64; 2], width: u32) -> bool {
        let (gap, r) = (signed(wants.wrapping_sub(has), width), self.chooser.next());
        // For a multiple of the number, a part of the gap. The rest is for the next change.
        let step = WideInt::new(
            gap.negative,
            gap.magnitude
                / if r & 4 == 0 {
                    1
                } else {
                    2 + u128::from(r >> 8) % [8, 100, 10_000][(r >> 40) as usize % 3]
                },
        );
        let flipped = u128::from(has ^ wants) << if r & 8 == 0 { 0 } else { (r >> 8) % 16 };
        match any_node(root, self.chooser, &|node| matches!(node, Value::Int(_) | Value::Char(_))) {
            Some(Value::Int(n)) if r & 3 == 0 => {
                self.set(n, Some(WideInt::new(n.value.negative, n.value.magnitude ^ flipped)))
            }
            Some(Value::Int(n)) => {
                let (moved, turn) =
                    (n.value.plus(step), n.max.minus(n.min).and_then(|span| span.plus(WideInt::ONE)));
                self.set(n, moved)
                    || self.set(
                        n,
                        moved.zip(turn).and_then(|(moved, turn)| {
                            if moved > n.max { moved.minus(turn) } else { moved.plus(turn) }
                        }),
                    )
            }
            Some(Value::Char(c)) => {
                let code = if r & 1 == 0 {
                    *c as u32 ^ (has ^ wants) as u32
                } else {
                    (*c as u32).wrapping_add(gap.bits() as u32)
                };
                char::from_u32(code).map(|moved| *c = moved).is_some()
            }
            _ => false,
        }
    }

    /// Puts `wants` in a string or a list of bytes: in place of `has`, or of all, or anywhere.
    fn spell(&mut self, root: &mut Value, has: &[u8], wants: &[u8]) {
        let is_bytes =
            |node: &Value| matches!(node.items(), Some([Value::Int(n), ..]) if n.max.magnitude == 255);
        let Some(Value::List(kind, items)) =
            any_node(root, self.chooser, &|node| node.is_text() || is_bytes(node))
        else {
            return;
        };
        let elements = |bytes: &[u8]| match items.first() {
            Some(Value::Int(n)) => bytes
                .iter()
                .map(|&byte| Value::Int(Int { value: WideInt::unsigned(byte.into()), ..*n }))
                .collect(),
            _ => String::from_utf8_lossy(bytes).chars().map(Value::Char).collect::<Vec<_>>(),
        };
        let (has, wants, length) = (elements(has), elements(wants), items.len());
        let found = items
            .windows(has.len().max(1))
            .position(|window| window == has)
            .filter(|_| !self.chooser.one_in(8));
        let at = self.chooser.position(length + 1);
        let range = found.map_or(
            [0..length, at..at, at..length.min(at + wants.len())][self.chooser.below(3)].clone(),
            |at| at..at + has.len(),
        );
        if length < LONGEST && (*kind != ListKind::Array || range.len() == wants.len()) {
            items.splice(range, wants);
        }
    }
}
