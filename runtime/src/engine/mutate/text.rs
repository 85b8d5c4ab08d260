//! Editing a string or a list of bytes by its numbers, tokens and lines, which keeps most of a format intact.

use std::ops::Range;

use super::Mutator;
use crate::support::CollectVec;
use crate::value::{Int, ListKind, Value, WideInt};

/// Numbers at which parsers and their arithmetic go wrong.
const EDGES: [&str; 14] =
    ["0", "0", "0", "1", "1", "2", "", "-1", "00", "255", "256", "65535", "65536", "4294967296"];

/// Bytes at which encodings change: UTF-8's lead bytes, and the surrogates of UTF-16.
const HEX_EDGES: [[char; 2]; 7] =
    [['0', '0'], ['f', 'f'], ['7', 'f'], ['8', '0'], ['c', '3'], ['d', '8'], ['d', 'c']];
/// What formats trim, quote and escape.
const TROUBLE: [[char; 2]; 10] = [
    [' ', ' '],
    [' ', ' '],
    ['\r', '\n'],
    ['\n', '\n'],
    ['\t', '\0'],
    ['"', '"'],
    ['\\', '\\'],
    ['\'', '%'],
    ['é', '€'],
    ['-', '.'],
];

const LONGER_THAN_A_BYTE: [&str; 4] = ["é", "😀", "\r\n", "\r\n"];

/// The chars of a string. Each byte is the char with its number.
pub(super) fn read(list: &Value) -> Vec<char> {
    let mut items = list.children();
    let mut text = Vec::with_capacity(items.len() + 16);
    while let [item, later @ ..] = items {
        text.push(match item {
            Value::Char(c) => *c,
            Value::Int(n) => n.value.magnitude as u8 as char,
            _ => '?',
        });
        items = later;
    }
    text
}

/// Sets a string, or a list of bytes that is not empty.
pub(super) fn write(list: &mut Value, mut text: &[char]) {
    let Value::List(kind, items) = list else { return };
    let byte = match (kind, items.first()) {
        (ListKind::Items, Some(Value::Int(n))) => Some(*n),
        _ => None,
    };
    let like = |n: Int, byte: u8| Value::Int(Int { value: WideInt::unsigned(byte as u128), ..n });
    *items = Vec::with_capacity(text.len());
    while let [c, later @ ..] = text {
        match byte {
            None => items.push(Value::Char(*c)),
            Some(n) if (*c as u32) < 256 => items.push(like(n, *c as u8)),
            Some(n) => items.extend(c.to_string().bytes().map(|byte| like(n, byte))),
        }
        text = later;
    }
}

/// A word and a number are one token each. Any other char is its own.
#[inline(always)]
fn class(c: char) -> u32 {
    match c {
        '0'..='9' => '0' as u32,
        'a'..='z' | 'A'..='Z' | '_' | '\u{80}'.. => 'a' as u32,
        _ => c as u32,
    }
}

/// Where each piece begins, and where the text ends. A piece ends with the `separator`, or without one is a token.
fn cuts(text: &[char], separator: Option<char>) -> Vec<usize> {
    let (mut cuts, mut at) = (Vec::with_capacity(16), 1);
    cuts.push(0);
    while at < text.len() {
        let (before, after) = (text[at - 1], text[at]);
        let is_cut = match separator {
            Some(separator) => before == separator,
            None => class(before) != class(after) || !matches!(class(after) as u8, b'0' | b'a'),
        };
        if is_cut {
            cuts.push(at);
        }
        at += 1;
    }
    cuts.push(text.len());
    cuts
}

impl Mutator<'_> {
    pub(super) fn edit_text(&mut self, root: &mut Value, donor: &Value) -> Option<()> {
        let list = self.pick_mut(root, &Value::is_text_or_bytes)?;
        let mut text = read(list);
        let roll = self.chooser.below(21);
        let edited = match roll {
            0..4 => self.edit_number(&mut text),
            4 | 5 => self.replace_word(&mut text),
            6..9 => self.overwrite(&mut text),
            9 | 10 => self.insert_after_sign(&mut text),
            _ => None,
        };
        if edited.is_none() {
            let separator = if roll & 1 == 0 { self.separator(&text) } else { None };
            self.edit_pieces(&mut text, separator, donor);
        }
        write(list, &text);
        Some(())
    }

    /// Makes one text a copy of another but for a few places, as diffs, merges and distances need.
    pub(super) fn nearly_copy_text(&mut self, root: &mut Value, donor: &Value) -> Option<()> {
        let original = self.pick_mut(root, &Value::is_text_or_bytes)?;
        let mut text = read(original);
        if text.len() < 32 {
            text = text.repeat(1 << self.chooser.below(4));
            write(original, &text);
        }
        let separator = self.separator(&text);
        for _ in 0..=self.chooser.below(3) {
            if self.chooser.one_in(4) || self.overwrite(&mut text).is_none() {
                self.edit_pieces(&mut text, separator, donor);
            }
        }
        write(self.pick_mut(root, &Value::is_text_or_bytes)?, &text);
        Some(())
    }

    /// What divides the text into lines or fields.
    fn separator(&mut self, text: &[char]) -> Option<char> {
        if !self.chooser.one_in(4) && text.contains(&'\n') {
            return Some('\n');
        }
        let from = self.one_of(text.len())?;
        text[from..].iter().copied().find(|&c| !matches!(class(c) as u8, b'0' | b'a'))
    }

    /// A few pieces in a row, out of those with these `cuts`.
    fn run(&mut self, cuts: &[usize]) -> Range<usize> {
        let first = self.chooser.below(cuts.len() - 1);
        let count = [1, 1, 1, 1, 2, 2, 3, 4, 6, usize::MAX / 2][self.chooser.below(10)];
        cuts[first]..cuts[(first + count).min(cuts.len() - 1)]
    }

    fn edit_pieces(&mut self, text: &mut Vec<char>, separator: Option<char>, donor: &Value) {
        // The last line can be moved like any other once it has an end.
        let is_open = separator.is_some_and(|separator| text.last() != Some(&separator));
        text.extend(separator.filter(|_| is_open));
        let own = cuts(text, separator);
        let (run, place) = (self.run(&own), own[self.chooser.position(own.len())]);
        match self.chooser.below(16) {
            0 | 1 => drop(text.drain(run)),
            2 | 3 => drop(text.splice(run.end..run.end, text[run].to_vec())),
            4 | 5 => drop(text.splice(place..place, text[run].to_vec())),
            6 if place <= run.start => text[place..run.end].rotate_right(run.len()),
            6 if place >= run.end => text[run.start..place].rotate_left(run.len()),
            roll => {
                let new = self.pieces_from_elsewhere(text, separator, donor);
                text.splice(if roll & 1 == 0 { place..place } else { run }, new);
            }
        }
        if is_open && text.last().copied() == separator {
            text.pop();
        }
    }

    /// Pieces of a literal, of the donor or of the text itself, or a new char.
    fn pieces_from_elsewhere(&mut self, text: &[char], separator: Option<char>, donor: &Value) -> Vec<char> {
        let roll = self.chooser.below(8);
        let other = match roll {
            0..=3 => self.literals.text(self.chooser).map(|literal| literal.chars().collect_vec()),
            4 | 5 => self.pick(donor, &Value::is_text_or_bytes).map(read),
            6 => Some(text.to_vec()),
            _ => None,
        };
        let mut other: Vec<char> = other.unwrap_or_else(|| vec![self.character('a')]);
        if separator.is_some() && other.last().copied() != separator {
            other.extend(separator);
        }
        if roll < 2 && other.len() < 16 {
            return other;
        }
        other[self.run(&cuts(&other, separator))].to_vec()
    }

    /// Replaces a word by a literal that is one, or a run of signs by a literal that has only signs.
    fn replace_word(&mut self, text: &mut Vec<char>) -> Option<()> {
        let kind = |c: char| (c.is_alphanumeric() || c == '_', c.is_whitespace());
        let at = self.one_of(text.len())?;
        let is_alike = |c: char| kind(c) == kind(text[at]);
        let new = (0..4)
            .find_map(|_| self.literals.text(self.chooser).filter(|literal| literal.chars().all(is_alike)))?;
        let before = text[..at].iter().rev().take_while(|&&c| is_alike(c)).count();
        let after = text[at..].iter().take_while(|&&c| is_alike(c)).count();
        text.splice(at - before..at + after, new.chars());
        Some(())
    }

    /// Changes a char or two in place, which keeps any stated length true.
    fn overwrite(&mut self, text: &mut [char]) -> Option<()> {
        let at = self.one_of(text.len())?;
        let (roll, count) = (self.chooser.below(4), 1 + self.chooser.below(2));
        let options = match text[at] {
            '0'..='9' | 'a'..='f' if roll < 2 => &HEX_EDGES[..],
            _ => &TROUBLE,
        };
        let new =
            if roll == 3 { [self.character('a'); 2] } else { options[self.chooser.below(options.len())] };
        text.iter_mut().skip(at).zip(new).take(count).for_each(|(old, new)| *old = new);
        Some(())
    }

    /// Code that has just read a sign often takes what follows to be one byte long.
    fn insert_after_sign(&mut self, text: &mut Vec<char>) -> Option<()> {
        let from = self.one_of(text.len())?;
        let at = (from..text.len()).chain(0..from).find(|&at| text[at].is_ascii_punctuation())? + 1;
        text.splice(at..at, LONGER_THAN_A_BYTE[self.chooser.below(LONGER_THAN_A_BYTE.len())].chars());
        Some(())
    }

    fn edit_number(&mut self, text: &mut Vec<char>) -> Option<()> {
        let cuts = cuts(text, None);
        let is_number = |pair: &&[usize]| text.get(pair[0]).is_some_and(char::is_ascii_digit);
        let numbers: Vec<Range<usize>> =
            cuts.windows(2).filter(is_number).map(|pair| pair[0]..pair[1]).collect_vec();
        let (place, other) =
            (numbers[self.one_of(numbers.len())?].clone(), self.chooser.below(numbers.len()));
        let value =
            |place: &Range<usize>| String::from_iter(&text[place.clone()]).parse::<u64>().unwrap_or(0);
        let new = match self.chooser.below(10) {
            0 => value(&place).saturating_add(1).to_string(),
            1 => value(&place).saturating_sub(1).to_string(),
            2 => value(&numbers[other]).to_string(),
            3 => self.literals.number(self.chooser)?.0.to_string(),
            4 | 5 => self.chooser.below(10).to_string(),
            6 => self.chooser.below(100).to_string(),
            _ => EDGES[self.chooser.below(EDGES.len())].to_owned(),
        };
        text.splice(place, new.chars());
        Some(())
    }
}
