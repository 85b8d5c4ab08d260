//! Quick passes over a whole value.
//!
//! They run unoptimised for each case that a test learns from, so they avoid iterators.

use std::borrow::Cow;

use super::{ListKind, Record, Value};

/// Adds a number to a hash. It gives the same result on every machine.
#[inline(always)]
pub(crate) fn mix(hash: u64, n: u64) -> u64 {
    let spread = (hash ^ n).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    spread ^ spread >> 29 ^ 0x5555
}

/// What some values hold.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Outline {
    /// Equal for equal values.
    pub(crate) hash: u64,
    pub(crate) nodes: usize,
    /// How deep records nest.
    pub(crate) depth: usize,
    /// The records whose type has several variants.
    pub(crate) variants: usize,
    pub(crate) numbers: usize,
    /// The strings and lists of bytes.
    pub(crate) texts: usize,
    /// The other lists that can change their length.
    pub(crate) lists: usize,
}

impl Outline {
    pub(crate) fn of(values: &[Value]) -> Self {
        let mut outline = Self::default();
        outline.add(values, 0);
        outline
    }

    fn add(&mut self, mut values: &[Value], depth: usize) {
        self.nodes += values.len();
        while let [value, later @ ..] = values {
            values = later;
            let own = match value {
                Value::Bool(flag) => *flag as u64,
                Value::Char(c) => *c as u64,
                Value::Int(n) => {
                    self.numbers += 1;
                    (n.value.magnitude ^ n.value.magnitude >> 64) as u64 ^ (n.value.negative as u64) << 63
                }
                Value::Float(x) => {
                    self.numbers += 1;
                    x.value.to_bits()
                }
                Value::List(kind, items) => {
                    let is_text = value.is_text_or_bytes();
                    self.texts += is_text as usize;
                    self.lists += (!is_text && matches!(kind, ListKind::Items)) as usize;
                    self.add(items, depth);
                    items.len() as u64
                }
                Value::Tuple(parts) => {
                    self.add(parts, depth);
                    0
                }
                Value::Record(record) => {
                    if depth >= self.depth {
                        self.depth = depth + 1;
                    }
                    self.variants += matches!(&record.ty, Some(ty) if ty.variants > 1) as usize;
                    self.add(&record.fields, depth + 1);
                    record.tag()
                }
                Value::Sample(sample) => match &sample.origin {
                    Some(origin) => origin.seed,
                    None => crate::support::stable_hash(0, &sample.text),
                },
            };
            self.hash = mix(self.hash, own);
        }
    }
}

/// Unoptimised, this takes half the time that a derived `Clone` would, and every mutant begins as a copy.
impl Clone for Value {
    fn clone(&self) -> Self {
        match self {
            Self::Bool(flag) => Self::Bool(*flag),
            Self::Char(c) => Self::Char(*c),
            Self::Int(n) => Self::Int(*n),
            Self::Float(x) => Self::Float(*x),
            Self::List(kind, items) => Self::List(*kind, copies(items.as_slice())),
            Self::Tuple(parts) => Self::Tuple(copies(parts.as_slice())),
            Self::Record(record) => Self::Record(Box::new(Record {
                name: if let Cow::Borrowed(name) = record.name {
                    Cow::Borrowed(name)
                } else {
                    record.name.clone()
                },
                labels: if record.labels.is_empty() { const { Vec::new() } } else { record.labels.clone() },
                fields: copies(record.fields.as_slice()),
                ty: record.ty,
            })),
            Self::Sample(sample) => Self::Sample(sample.clone()),
        }
    }
}

#[inline(always)]
fn copies(mut values: &[Value]) -> Vec<Value> {
    if values.is_empty() {
        return const { Vec::new() };
    }
    let mut copies = Vec::with_capacity(values.len());
    while let [value, later @ ..] = values {
        copies.push(value.clone());
        values = later;
    }
    copies
}

impl Record {
    /// Tells its variant from most others, of any type.
    #[inline(always)]
    pub(crate) fn tag(&self) -> u64 {
        match &self.ty {
            Some(ty) => ((ty.type_name.len() << 16) + ty.rank) as u64,
            None => crate::support::stable_hash(0, &self.name),
        }
    }
}

impl Value {
    /// Whether it is a string or a list of bytes. An empty list of bytes cannot be told from other lists.
    #[inline(always)]
    pub(crate) fn is_text_or_bytes(&self) -> bool {
        match self {
            Self::List(ListKind::Text, _) => true,
            Self::List(ListKind::Items, items) => {
                matches!(items.as_slice(), [Self::Int(n), ..] if n.max.magnitude == 255 && !n.bounded)
            }
            _ => false,
        }
    }

    /// How many nodes `wanted` accepts. The chars and bytes of texts do not count as nodes.
    pub(crate) fn count(&self, wanted: &dyn Fn(&Value) -> bool) -> usize {
        let mut count = wanted(self) as usize;
        let mut parts = if self.is_text_or_bytes() { &[] } else { self.children() };
        while let [part, later @ ..] = parts {
            count += part.count(wanted);
            parts = later;
        }
        count
    }

    /// The node that comes after `skipped` others, in the order of [`Self::count`].
    pub(crate) fn nth(&self, skipped: &mut usize, wanted: &dyn Fn(&Value) -> bool) -> Option<&Value> {
        if is_nth(self, skipped, wanted) {
            return Some(self);
        }
        let mut parts = if self.is_text_or_bytes() { &[] } else { self.children() };
        while let [part, later @ ..] = parts {
            if let found @ Some(_) = part.nth(skipped, wanted) {
                return found;
            }
            parts = later;
        }
        None
    }

    pub(crate) fn nth_mut(
        &mut self,
        skipped: &mut usize,
        wanted: &dyn Fn(&Value) -> bool,
    ) -> Option<&mut Value> {
        if is_nth(self, skipped, wanted) {
            return Some(self);
        }
        if self.is_text_or_bytes() {
            return None;
        }
        let mut parts = self.parts_mut();
        while let [part, later @ ..] = parts {
            if let found @ Some(_) = part.nth_mut(skipped, wanted) {
                return found;
            }
            parts = later;
        }
        None
    }

    #[inline(always)]
    pub(crate) fn parts_mut(&mut self) -> &mut [Value] {
        match self {
            Self::List(_, items) | Self::Tuple(items) => items.as_mut_slice(),
            Self::Record(record) => record.fields.as_mut_slice(),
            _ => &mut [],
        }
    }
}

#[inline(always)]
fn is_nth(node: &Value, skipped: &mut usize, wanted: &dyn Fn(&Value) -> bool) -> bool {
    if !wanted(node) {
        return false;
    }
    *skipped = skipped.wrapping_sub(1);
    *skipped == usize::MAX
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Drawable;

    type Mixed = (Vec<Option<i16>>, String, Vec<u8>);

    #[crate::metamorphic(crate = crate, ensures(out == input.0.iter().flatten().copied().collect::<Vec<_>>()))]
    fn each_counted_node_is_found(input: &Mixed) -> Vec<i16> {
        let (value, is_int) = (input.encode(), |node: &Value| matches!(node, Value::Int(_)));
        (0..value.count(&is_int)).filter_map(|mut nth| i16::decode(value.nth(&mut nth, &is_int)?)).collect()
    }

    #[crate::metamorphic(crate = crate, ensures(out == (a == b)))]
    fn only_equal_values_hash_alike(a: &Mixed, b: &Mixed) -> bool {
        Outline::of(&[a.encode()]).hash == Outline::of(&[b.encode()]).hash
    }
}
