//! Whether an input is built in a way that no earlier one was.

use crate::engine::notes::Seen;
use crate::value::{Value, mix};

/// A chain is its last five steps, of this many bits each.
const STEP_BITS: u32 = 12;
/// Only the first items of a list count.
const MAX_ITEMS: usize = 24;

/// The shapes and chains so far.
///
/// The *shape* of an input is its variants and lengths, without its numbers and letters. A *chain* is a path of up to five
/// nested fields, with the variant at each; there, 0 to 3 count as variants. In a text, it is three kinds of token in a row.
#[derive(Default)]
pub(super) struct Shapes {
    seen: Seen,
    shape: u64,
    has_new_chain: bool,
    counts_numbers: bool,
}

#[inline(always)]
fn step(chain: u64, tag: u64, field: usize) -> u64 {
    (chain << STEP_BITS | mix(tag, field as u64) >> (64 - STEP_BITS)) & ((1 << (5 * STEP_BITS)) - 1)
}

impl Shapes {
    /// Returns whether the shape is new, and whether a chain is. Numbers should not count if they are keys that repairs set.
    pub(super) fn add(&mut self, arguments: &[Value], counts_numbers: bool) -> (bool, bool) {
        (self.shape, self.has_new_chain, self.counts_numbers) = (0, false, counts_numbers);
        self.add_fields(arguments, 0, 0);
        (self.seen.add(mix(self.shape, 0)), self.has_new_chain)
    }

    fn add_fields(&mut self, mut fields: &[Value], chain: u64, tag: u64) {
        let mut at = 0;
        while let [field, later @ ..] = fields {
            self.add_value(field, step(chain, tag, at));
            (fields, at) = (later, at + 1);
        }
    }

    fn add_value(&mut self, value: &Value, chain: u64) {
        let tag = match value {
            Value::Int(n) if self.counts_numbers => {
                let small =
                    if n.value.magnitude < 4 && !n.value.negative { n.value.magnitude as u64 } else { 4 };
                return self.has_new_chain |= self.seen.add(mix(chain, small << 60));
            }
            Value::Bool(flag) => *flag as u64,
            Value::List(_, items) if value.is_text_or_bytes() => return self.add_text(items, chain),
            Value::List(_, items) => {
                let items = &items[..items.len().min(MAX_ITEMS)];
                items.iter().for_each(|item| self.add_value(item, step(chain, 1, 0)));
                items.len() as u64
            }
            Value::Tuple(parts) => return self.add_fields(parts, chain, 2),
            Value::Record(record) => {
                let tag = record.tag();
                self.add_fields(&record.fields, chain, tag);
                tag
            }
            Value::Int(_) | Value::Char(_) | Value::Float(_) | Value::Sample(_) => return,
        };
        self.shape = mix(self.shape, tag);
        self.has_new_chain |= self.seen.add(mix(mix(chain, 0), tag));
    }

    fn add_text(&mut self, mut items: &[Value], chain: u64) {
        let mut recent = 0_u64;
        while let [item, later @ ..] = items {
            items = later;
            let code = match item {
                Value::Char(c) => *c as u32,
                Value::Int(n) => n.value.magnitude as u32,
                _ => 0,
            };
            let kind = match code {
                128.. => b'a',
                _ => match code as u8 {
                    b'a'..=b'z' | b'A'..=b'Z' => b'a',
                    b'0'..=b'9' => b'0',
                    other => other,
                },
            } as u64;
            if kind != recent & 255 {
                recent = (recent << 8 | kind) & 0xFF_FFFF;
                self.shape = mix(self.shape, kind);
                self.has_new_chain |= self.seen.add(mix(mix(chain, 0), recent));
            }
        }
    }
}
