//! Making a value meet a precondition without knowing what that is.
//!
//! Most conditions on structures say that some field is in order, as the keys of a search tree or a heap are, or that it
//! measures the structure, as a cached height does. A repair guesses such a rule for each field. The caller remembers
//! the guesses that worked.

use crate::draw::Chooser;
use crate::support::{CollectVec, sort_by};
use crate::value::{ListKind, Value, WideInt, mix};

/// A guess at how a value is traversed, and at the rule of each of its fields.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::engine) struct Repair {
    style: u8,
    /// Sixteen indices into [`RULES`]. The hash of a field picks one.
    rules: u64,
}

/// When the fields of a record are visited, if two of them hold the same type, as the subtrees of a node do.
#[derive(Clone, Copy, PartialEq)]
enum Traversal {
    Declared,
    /// The other fields come between the two.
    Between,
    /// The other fields come first.
    Before,
}

#[derive(Clone, Copy)]
enum Metric {
    Height,
    Size,
    /// The length of the rightmost path.
    Rank,
}

#[derive(Clone, Copy)]
enum FieldRule {
    Keep,
    Ascending,
    Descending,
    /// The measure of the record, less this number.
    Measured(Metric, u8),
}

/// Likelier rules are listed more than once.
#[allow(clippy::enum_glob_use, reason = "the list names every variant")]
const RULES: [FieldRule; 16] = {
    use FieldRule::*;
    use Metric::*;
    [
        Keep,
        Keep,
        Keep,
        Ascending,
        Ascending,
        Ascending,
        Ascending,
        Ascending,
        Ascending,
        Descending,
        Measured(Height, 0),
        Measured(Height, 0),
        Measured(Height, 1),
        Measured(Size, 0),
        Measured(Rank, 0),
        Measured(Rank, 1),
    ]
};

/// A number or a string, with what tells its field from others.
type Key<'v> = (u64, &'v mut Value);

/// The positions of the first two fields that hold records of one type.
pub(super) fn twins(fields: &[Value]) -> Option<(usize, usize)> {
    let mut second = 1;
    while second < fields.len() {
        if let Value::Record(b) = &fields[second]
            && let Some(b) = &b.ty
        {
            let mut first = 0;
            while first < second {
                if matches!(&fields[first], Value::Record(a) if matches!(&a.ty, Some(a) if a.type_name == b.type_name))
                {
                    return Some((first, second));
                }
                first += 1;
            }
        }
        second += 1;
    }
    None
}

impl Repair {
    fn rule(self, field: u64) -> FieldRule {
        RULES[(self.rules >> (4 * (mix(field, self.style as u64 >> 6) >> 60))) as usize & 15]
    }

    pub(in crate::engine) fn guess(chooser: &mut Chooser) -> Self {
        Self { style: chooser.next() as u8, rules: chooser.next() }
    }

    /// A guess that keeps about half of this one.
    pub(in crate::engine) fn varied(self, chooser: &mut Chooser) -> Self {
        let (other, kept) = (Self::guess(chooser), (chooser.next() & 0x1111_1111_1111_1111) * 15);
        let style = self.style ^ if chooser.one_in(2) { other.style & 31 } else { 0 };
        Self { style, rules: self.rules & kept | other.rules & !kept }
    }

    /// Whether the keys of an argument are all ordered as one field, as the ends of ranges are.
    fn joins_fields(self) -> bool {
        self.style & 3 == 0
    }

    /// Whether any field may hold a measure. Most repairs that work need none, and are quicker without.
    fn measures(self) -> bool {
        !self.joins_fields() && self.style & 16 == 0
    }

    fn visit(self) -> Traversal {
        [Traversal::Between, Traversal::Between, Traversal::Before, Traversal::Declared]
            [self.style as usize >> 2 & 3]
    }

    /// Changes the arguments. Ordered integers end up at least `gap` apart.
    pub(in crate::engine) fn apply(self, arguments: &mut [Value], gap: u8) {
        for argument in arguments.iter_mut().filter(|argument| !argument.is_scalar()) {
            if self.measures() {
                self.measure(argument);
            }
            let mut keys = Vec::with_capacity(32);
            self.gather(argument, 0, &mut keys);
            while let Some(&(field, _)) = keys.first() {
                let mut same: Vec<&mut Value> =
                    keys.extract_if(.., |key| key.0 == field).map(|key| key.1).collect_vec();
                if let FieldRule::Descending = self.rule(field) {
                    same.reverse();
                }
                put_in_order(&mut same, gap);
            }
        }
    }

    /// Finds the keys that are to be ordered, in the order of the visit.
    fn gather<'v>(self, value: &'v mut Value, field: u64, keys: &mut Vec<Key<'v>>) {
        match value {
            Value::Int(_) | Value::Float(_) | Value::Char(_) | Value::List(ListKind::Text, _) => {
                let field = match value {
                    Value::Int(_) if self.joins_fields() => 0,
                    Value::Int(_) => field,
                    Value::Float(_) => 1 + if self.joins_fields() { 0 } else { field >> 2 << 2 },
                    Value::Char(_) => mix(field, 2),
                    _ => mix(field, 3),
                };
                if let FieldRule::Ascending | FieldRule::Descending = self.rule(field) {
                    keys.push((field, value));
                }
            }
            Value::List(_, items) => items.iter_mut().for_each(|item| self.gather(item, field, keys)),
            Value::Tuple(parts) => self.gather_fields(parts, field, keys),
            Value::Record(record) => {
                let tag = record.tag();
                match record.fields.as_mut_slice() {
                    [] => {}
                    // A wrapper stands for the field that holds it.
                    [only] => self.gather(only, field, keys),
                    fields => self.gather_fields(fields, tag, keys),
                }
            }
            _ => {}
        }
    }

    fn gather_fields<'v>(self, mut fields: &'v mut [Value], owner: u64, keys: &mut Vec<Key<'v>>) {
        // A node with more than two subtrees has its keys between them already.
        let pair = twins(fields).filter(|pair| {
            self.visit() != Traversal::Declared && twins(&fields[pair.1..]).is_none_or(|later| later.0 > 0)
        });
        let (mut left, mut right, mut others, mut at) = (None, None, Vec::new(), 0);
        while let [value, later @ ..] = fields {
            match pair {
                None => self.gather(value, mix(owner, at as u64), keys),
                Some((first, _)) if at == first => left = Some(value),
                Some((_, second)) if at == second => right = Some(value),
                Some(_) => self.gather(value, mix(owner, at as u64), &mut others),
            }
            (fields, at) = (later, at + 1);
        }
        let (Some(left), Some(right)) = (left, right) else { return };
        if let Traversal::Before = self.visit() {
            keys.append(&mut others);
        }
        self.gather(left, owner, keys);
        keys.append(&mut others);
        self.gather(right, owner, keys);
    }

    /// Sets the fields that hold a measure, and returns the height, size and rank of the value.
    fn measure(self, value: &mut Value) -> [u32; 3] {
        let (tag, pair) = match &*value {
            Value::Record(record) if !record.fields.is_empty() => (record.tag(), twins(&record.fields)),
            Value::Tuple(_) => (0, None),
            _ => return [0; 3],
        };
        let fields = value.parts_mut();
        let Some((left, right)) = pair else {
            return fields.iter_mut().map(|field| self.measure(field)).max().unwrap_or([0; 3]);
        };
        let (left, right) = (self.measure(&mut fields[left]), self.measure(&mut fields[right]));
        let measures =
            [1 + if left[0] > right[0] { left[0] } else { right[0] }, 1 + left[1] + right[1], 1 + right[2]];
        let mut at = 0;
        while at < fields.len() {
            if let Value::Int(n) = &mut fields[at]
                && let FieldRule::Measured(measure, less) = self.rule(mix(tag, at as u64))
            {
                n.value =
                    WideInt::unsigned((measures[measure as usize] - less as u32) as u128).clamp(n.min, n.max);
            }
            at += 1;
        }
        measures
    }
}

fn put_in_order(keys: &mut [&mut Value], gap: u8) {
    let (mut sorted, mut is_ordered, mut at) = (Vec::<i128>::with_capacity(keys.len()), true, 0);
    while at < keys.len() {
        let Value::Int(n) = &*keys[at] else {
            let mut sorted: Vec<Value> = keys.iter().map(|key| (**key).clone()).collect_vec();
            sort_by(&mut sorted, &Value::natural);
            return keys.iter_mut().zip(sorted).for_each(|(key, value)| **key = value);
        };
        // A key that leaves no room for the gaps counts as 0.
        let magnitude = if n.value.magnitude > n.max.magnitude / 2 { 0 } else { n.value.magnitude as i128 };
        let key = if n.value.negative { -magnitude } else { magnitude };
        is_ordered &= magnitude as u128 == n.value.magnitude
            && !matches!(sorted.as_slice(), [.., last] if *last >= key);
        sorted.push(key);
        at += 1;
    }
    if is_ordered {
        return;
    }
    let (sorted, mut least) = (sorted.as_mut_slice(), i128::MIN);
    // The keys are few, and nearly in order.
    at = 1;
    while at < sorted.len() {
        let (key, mut place) = (sorted[at], at);
        while place > 0 && sorted[place - 1] > key {
            (sorted[place], place) = (sorted[place - 1], place - 1);
        }
        (sorted[place], at) = (key, at + 1);
    }
    at = 0;
    while at < keys.len() {
        let key = if sorted[at] > least { sorted[at] } else { least };
        if let Value::Int(n) = &mut *keys[at] {
            let end = if key < 0 { &n.min } else { &n.max };
            let is_inside = key.unsigned_abs() <= end.magnitude && !n.bounded;
            n.value = if is_inside { WideInt::signed(key) } else { WideInt::signed(key).clamp(n.min, n.max) };
        }
        (least, at) = (key.saturating_add(gap as i128), at + 1);
    }
}
