//! Changing one number, char or list.

use super::Mutator;
use super::limits::is_everyday;
use super::literals::Literal;
use crate::support::CollectVec;
use crate::value::{Float, Int, ListKind, StrategySeed, Value, WideInt};

/// Lists stop growing at this length.
pub(crate) const MAX_LENGTH: usize = 1024;

fn set_float(x: &mut Float, value: f64) {
    if is_everyday(&Float { value, ..*x }) {
        x.value = value;
    }
}

fn is_number(node: &Value) -> bool {
    matches!(node, Value::Int(_) | Value::Float(_))
}

impl Mutator<'_> {
    /// Changes one scalar, list or variant. It may copy from the same place in `donor`.
    pub(crate) fn change_part(&mut self, root: &mut Value, donor: &Value) {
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

    pub(super) fn character(&mut self, old: char) -> char {
        match self.chooser.below(4) {
            0 => self.chooser.character(),
            1 => char::from_u32(old as u32 ^ 1 << self.chooser.below(7)).unwrap_or(old),
            _ => (b' ' + self.chooser.below(95) as u8).into(),
        }
    }

    /// Sets the integer, unless the value is out of its bounds or too large. Returns whether it did.
    pub(crate) fn set(&self, n: &mut Int, value: Option<WideInt>) -> bool {
        let is_allowed = |new: &Int| {
            (new.min..=new.max).contains(&new.value) && !(self.chooser.hints.narrow && new.is_large())
        };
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
        set_float(x, value);
    }

    fn list(&mut self, kind: ListKind, items: &mut Vec<Value>, donor: &[Value]) {
        let (at, place) = (self.chooser.position(items.len().max(1)), self.chooser.position(items.len() + 1));
        let run = 1 + self.chooser.below(4) * self.chooser.below(3);
        let mut some = |from: &[Value]| {
            from.iter().skip(self.chooser.below(from.len().max(1))).take(run).cloned().collect_vec()
        };
        let (own, other) = (some(items), some(donor));
        let limit = MAX_LENGTH.max(items.len());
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
        items.truncate(limit);
    }

    /// Sets a number to another of the case or to a position in a list, or to a neighbour of that. Keys and indices are hit in this way.
    ///
    /// With `argument`, the number is one in that child of `root`.
    pub(crate) fn copy_number(&mut self, root: &mut Value, argument: Option<usize>) -> Option<()> {
        let (whole, fraction) =
            match (if self.chooser.one_in(3) { self.pick(root, &Value::is_resizable) } else { None })
                .or_else(|| self.pick(root, &is_number))?
            {
                Value::Int(n) => (n.value, n.value.to_f64()),
                Value::Float(x) => (WideInt::from_f64(x.value), x.value),
                list => {
                    let length = self.chooser.position(list.children().len() + 1);
                    (WideInt::unsigned(length as u128), length as f64)
                }
            };
        let within = if let Some(argument) = argument { root.at_mut(&[argument])? } else { root };
        self.put_number(within, whole, fraction)
    }

    /// Sets a number to a literal of the package, or to a neighbour of one.
    pub(super) fn use_literal(&mut self, root: &mut Value) -> Option<()> {
        let (whole, fraction) = self.literals.number(self.chooser)?;
        let is_negative = self.chooser.one_in(8);
        self.put_number(
            root,
            WideInt::new(is_negative, whole),
            if is_negative { -fraction } else { fraction },
        )
    }

    fn put_number(&mut self, root: &mut Value, whole: WideInt, fraction: f64) -> Option<()> {
        let step: i8 = [0, 0, 1, -1][self.chooser.below(4)];
        match self.pick_mut(root, &is_number)? {
            Value::Int(n) => self.set(n, whole.plus(WideInt::signed(step.into()))).then_some(()),
            Value::Float(x) => {
                set_float(x, fraction + f64::from(step) / 2.0);
                Some(())
            }
            _ => None,
        }
    }

    /// Puts this literal in place of a whole number or text of the case.
    pub(crate) fn put_literal(&mut self, root: &mut Value, literal: &Literal) -> Option<()> {
        match *literal {
            Literal::Text(ref text) => {
                let list = self.pick_mut(root, &Value::is_text_or_bytes)?;
                super::text::write(list, &text.chars().collect_vec());
            }
            Literal::Number(whole, fraction) => match self.pick_mut(root, &is_number)? {
                Value::Int(n) => self.set(n, Some(WideInt::unsigned(whole))).then_some(())?,
                Value::Float(x) => set_float(x, fraction),
                _ => {}
            },
        }
        Some(())
    }
}
