//! Whether an input is built in a way that no earlier one was.

use crate::engine::notes::Seen;
use crate::engine::{Literal, Literals};
use crate::support::{CollectVec, sort_by};
use crate::value::{Value, mix};

/// A chain is its last five steps, of this many bits each.
const STEP_BITS: u32 = 12;
/// Only the first items of a list count.
const MAX_ITEMS: usize = 24;
const MAX_KEYWORDS: usize = 64;

/// The shapes and chains so far.
///
/// The *shape* of an input is its variants, its lengths and the slopes of its lists, without its numbers and letters. A *chain* is a path of up to five
/// nested fields, with the variant at each; there, 0 to 3 count as variants. In a text, it is three kinds of token in a row.
#[derive(Default)]
pub(super) struct Shapes {
    seen: Seen,
    shape: u64,
    has_new_chain: bool,
    counts_numbers: bool,
    /// The hashes of some words, in order.
    keywords: Vec<u64>,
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
                // Where numbers rise and fall is what tells a heap from a sorted list.
                let mut slopes = 1;
                for pair in items.windows(2) {
                    if let [Value::Int(a), Value::Int(b)] = pair {
                        slopes = slopes << 1 | u64::from(a.value > b.value);
                    }
                }
                mix(items.len() as u64, slopes)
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

    /// Lets each of the nearest literals that is a word be a kind of token of its own.
    pub(super) fn know_words(&mut self, literals: &Literals) {
        let words = literals.texts.iter().take(MAX_KEYWORDS).filter_map(|literal| match literal {
            Literal::Text(text) if text.bytes().all(|byte| byte.is_ascii_alphabetic()) => Some(text),
            _ => None,
        });
        self.keywords =
            words.map(|word| word.bytes().fold(0, |hash, byte| mix(hash, byte.into()))).collect_vec();
        sort_by(&mut self.keywords, &Ord::cmp);
    }

    fn add_text(&mut self, mut items: &[Value], chain: u64) {
        let (mut recent, mut word) = (0_u64, 0);
        let mut add = |this: &mut Self, kind: u64| {
            if kind != recent & 255 {
                recent = (recent << 8 | kind) & 0xFF_FFFF;
                this.shape = mix(this.shape, kind);
                this.has_new_chain |= this.seen.add(mix(mix(chain, 0), recent));
            }
        };
        loop {
            let code = match items {
                [Value::Char(c), ..] => *c as u32,
                [Value::Int(n), ..] => n.value.magnitude as u32,
                _ => 0,
            };
            let is_letter = matches!(code, 65..=90 | 97..=122 | 128..);
            if is_letter {
                word = mix(word, code as u64);
            } else if word != 0 {
                add(self, self.keywords.binary_search(&word).map_or(97, |nth| 128 + nth as u64));
                word = 0;
            }
            let [_, later @ ..] = items else { return };
            if !is_letter {
                add(self, if let 48..=57 = code { 48 } else { code as u64 });
            }
            items = later;
        }
    }
}
