//! Drawing chars and strings.

use std::any::TypeId;

use super::Chooser;
use super::chooser::MAX_RECENT;

/// The chars that a case's strings are made of.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Alphabet {
    Ab,
    Abc,
    Lowercase,
    Words,
    Cases,
    Lines,
    Numbers,
    Symbols,
    /// What must be quoted or escaped.
    Escapes,
    Printable,
    MultiByte,
    /// A letter and two other chars, the same for the whole case.
    Few,
    /// The strings and chars in the function's source code.
    Constants,
    /// Chars that join with their neighbours, or change their direction.
    Clusters,
    Unicode,
}

impl Alphabet {
    /// Common alphabets are listed more than once.
    #[allow(clippy::enum_glob_use, reason = "the list names every variant")]
    pub(super) const ALL: &[Self] = {
        use Alphabet::*;
        &[
            Ab, Ab, Abc, Abc, Lowercase, Words, Words, Cases, Lines, Numbers, Numbers, Symbols, Escapes,
            Printable, MultiByte, Few, Few, Constants, Constants, Constants, Clusters, Clusters, Unicode,
        ]
    };
}

/// Each UTF-8 length, a combining mark, chars whose other case has another length, and unusual spaces.
const MULTI_BYTE: &[char] = &['é', 'É', 'ß', 'İ', '\u{301}', '€', '中', '😀', '\u{a0}', 'Σ', '\u{200d}', '٣'];
/// Emoji that are joined, toned or varied; flags and a half of one; right-to-left text and its marks; Hangul as syllables
/// and as letters; an Indic conjunct; a char that joins to the next; and what may stand between those.
const CLUSTERS: &[&str] = &[
    "👩\u{200d}💻",
    "👨\u{200d}👩\u{200d}👧",
    "👩\u{200d}❤\u{fe0f}\u{200d}💋\u{200d}👨",
    "👍🏽",
    "🧑🏿",
    "1\u{fe0f}\u{20e3}",
    "🇫🇷",
    "🇯🇵",
    "🇺",
    "של",
    "سَل",
    "\u{202e}",
    "한",
    "가",
    "\u{1112}\u{1161}\u{11ab}",
    "क्षि",
    "\u{600}",
    "e\u{301}",
    "\u{200d}",
    "\r\n",
    "a",
    " ",
];
const PRINTABLE: &[u8] =
    b" !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~";
const SYMBOLS: &[u8] = b"\"'\\/,.;:=-_+*%&#?!<>()[]{}@$|~^`\0";

impl Chooser {
    pub(crate) fn character(&mut self) -> char {
        if_solved!(self, self.any_character());
        let r = self.next();
        let pick = (r >> 8) as u32 as usize;
        let letters: &[u8] = match self.theme.alphabet {
            Alphabet::Symbols if r & 3 != 0 => SYMBOLS,
            Alphabet::MultiByte if r & 1 == 0 => return MULTI_BYTE[pick % MULTI_BYTE.len()],
            Alphabet::Few if r % 3 != 0 => {
                let chosen = (self.theme.shared >> (16 * (r % 3))) as u16 as usize;
                return match chosen % 4 {
                    0 => MULTI_BYTE[chosen / 4 % MULTI_BYTE.len()],
                    1 => b" \n0A"[chosen / 4 % 4] as char,
                    _ => SYMBOLS[chosen / 4 % SYMBOLS.len()] as char,
                };
            }
            Alphabet::Few => b"a",
            Alphabet::Constants if r & 3 != 0 => {
                let constant = self.text_constant();
                return constant.chars().nth(pick % constant.chars().count().max(1)).unwrap_or('a');
            }
            Alphabet::Clusters => return CLUSTERS[pick % CLUSTERS.len()].chars().next().unwrap_or('a'),
            Alphabet::Unicode => {
                let limit = [0x80, 0x800, 0x1_0000, 0x11_0000][(r & 3) as usize];
                return char::from_u32((pick % limit) as u32).unwrap_or(char::MAX);
            }
            _ => self.plain_letters().unwrap_or(b"ab1 "),
        };
        letters[((pick as u64).wrapping_mul(letters.len() as u64) >> 32) as usize] as char
    }

    /// The chars of the theme's alphabet, if they are ASCII and each is as likely as the next.
    #[inline(always)]
    fn plain_letters(&self) -> Option<&'static [u8]> {
        Some(match self.theme.alphabet {
            Alphabet::Ab => b"ab",
            Alphabet::Abc => b"abc",
            Alphabet::Lowercase => b"abcdefghijklmnopqrstuvwxyz",
            Alphabet::Words => b"aabc  ",
            Alphabet::Cases => b"aAbBzZ _",
            Alphabet::Lines => b"ab  \n\n\t\r",
            Alphabet::Numbers if self.theme.shared & 1 == 0 => b"00112345678999",
            Alphabet::Numbers => b"0011259-+. ",
            Alphabet::Escapes => b"\"\"''\\\\\n\n\r\t ,an",
            Alphabet::Printable => PRINTABLE,
            _ => return None,
        })
    }

    /// A char of the theme's alphabet if it is `allowed`, except once in `times`. It only makes some chars likelier.
    pub(crate) fn themed_character(&mut self, allowed: &dyn Fn(char) -> bool, times: u64) -> Option<char> {
        if_solved!(self, None);
        Some(self.character()).filter(|&c| allowed(c) && !self.one_in(times))
    }

    /// A char from one range of a regex's class. A surrogate is not a char, so it is replaced by `start`.
    #[cfg(feature = "proptest")]
    pub(crate) fn class_member(&mut self, start: char, end: char) -> char {
        let member = |offset: usize| char::from_u32(start as u32 + offset as u32).unwrap_or(start);
        let last = end as usize - start as usize;
        if_solved!(self, member(self.any_up_to(last)));
        // In a theme with many repeats, only the first two members are used.
        member(self.position(if self.theme.repeats > 4 { last.min(1) } else { last } + 1))
    }

    /// How far a repetition in a regex goes past its minimum. `spare` is the most that the regex allows, if any.
    #[cfg(feature = "proptest")]
    pub(crate) fn repetitions(&mut self, spare: Option<usize>) -> usize {
        const MAX_OPEN_REPEATS: usize = 32;
        if_solved!(self, self.any_repetitions(spare));
        let open = self.theme.sizes[usize::from(self.nesting > 0)].min(MAX_OPEN_REPEATS);
        self.position(spare.unwrap_or(open) + 1)
    }

    fn text_constant(&mut self) -> &'static str {
        let own = self.hints.constants.texts;
        let texts = if own.is_empty() { &["a", "b", " ", "\r\n", "e\u{301}", "ab", ",", "0"] } else { own };
        texts[self.below(texts.len())]
    }

    pub(crate) fn text(&mut self) -> String {
        if_solved!(self, self.any_text());
        if self.theme.repeats > 0 && !self.texts.is_empty() && self.next() & 15 < self.theme.repeats {
            let at = self.below(self.texts.len());
            return self.texts[at].clone();
        }
        let length = self.length(TypeId::of::<char>());
        self.text_of(length)
    }

    /// A text of about this many chars.
    pub fn text_of(&mut self, length: usize) -> String {
        let text = match self.plain_letters() {
            Some(letters) => self.plain_text(letters, length),
            None => self.mixed_text(length),
        };
        if self.theme.repeats > 0 && self.texts.len() < MAX_RECENT {
            self.needs_clearing = true;
            self.texts.push(text.clone());
        }
        text
    }

    fn plain_text(&mut self, letters: &[u8], length: usize) -> String {
        let mut bytes = vec![b' '; length];
        let (mut undrawn, count, mut stream) = (bytes.as_mut_slice(), letters.len() as u64, self.stream);
        while let [byte, rest @ ..] = undrawn {
            *byte = letters[((next_of!(stream) >> 32).wrapping_mul(count) >> 32) as usize];
            undrawn = rest;
        }
        self.stream = stream;
        String::from_utf8(bytes).expect("the letters are ASCII")
    }

    fn mixed_text(&mut self, length: usize) -> String {
        let mut text = String::with_capacity(2 * length);
        let mut count = 0;
        while count < length {
            if matches!(self.theme.alphabet, Alphabet::Constants | Alphabet::Clusters) && !self.one_in(3) {
                let piece = match self.theme.alphabet {
                    Alphabet::Clusters => CLUSTERS[self.below(CLUSTERS.len())],
                    _ => self.text_constant(),
                };
                text.push_str(piece);
                count += piece.len().clamp(1, 2);
            } else {
                text.push(self.character());
                count += 1;
            }
        }
        text
    }
}
