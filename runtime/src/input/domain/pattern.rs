//! Regexes as domains.
//!
//! proptest can draw from a regex too, but it cannot say whether a string matches. Knowing that lets such a
//! string shrink like any other, to the same result on every seed.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

use super::Domain;
use crate::draw::Chooser;
use crate::input::{Drawable, Input};
use crate::value::Value;

/// How many texts are drawn for one case, until one meets the anchors and word boundaries.
const MAX_TRIES: usize = 20;

thread_local!(static PARSED: RefCell<Vec<(&'static str, Rc<Hir>)>> = const { RefCell::new(Vec::new()) });

fn parsed(pattern: &'static str) -> Rc<Hir> {
    PARSED.with_borrow_mut(|parsed| {
        if let Some((_, hir)) = parsed.iter().find(|known| known.0 == pattern) {
            return Rc::clone(hir);
        }
        let hir = regex_syntax::parse(pattern)
            .unwrap_or_else(|error| panic!("the domain is not a valid regex: {error}"));
        parsed.push((pattern, Rc::new(hir)));
        Rc::clone(&parsed[parsed.len() - 1].1)
    })
}

#[diagnostic::do_not_recommend]
impl Domain<String> for &'static str {
    fn draw(&self, chooser: &mut Chooser) -> Option<String> {
        let hir = parsed(self);
        for _ in 0..MAX_TRIES {
            let (mut text, mut looks) = (String::new(), Vec::new());
            let is_written = write(&hir, chooser, &mut text, &mut looks).is_some();
            if is_written && looks.iter().all(|&(look, at)| holds(look, &text, at)) {
                return Some(text);
            }
        }
        None
    }

    fn as_sync(&self) -> Option<&(dyn Domain<String> + Sync)> {
        Some(self)
    }

    fn contains(&self, text: &String) -> bool {
        ends(&parsed(self), text, BTreeSet::from([0])).contains(&text.len())
    }

    fn encode(&self, text: &String) -> Value {
        text.encode()
    }

    fn decode(&self, value: &Value) -> Option<String> {
        String::decode(value)
    }
}

/// A type that holds a text, as `String` does.
pub trait Text: Input {
    /// `chooser` draws what else the value holds.
    fn of_text(text: String, chooser: &mut Chooser) -> Self;

    fn text(&self) -> Option<String> {
        String::decode(&self.encode())
    }
}

macro_rules! texts {
    ($($t:ty),*) => {$(
        impl Text for $t {
            fn of_text(text: String, _: &mut Chooser) -> Self {
                text.into()
            }
        }
    )*};
}

texts!(Box<str>, Rc<str>, Arc<str>, Cow<'static, str>, PathBuf, OsString);

impl Text for &'static str {
    fn of_text(text: String, _: &mut Chooser) -> Self {
        crate::input::interned(&text)
    }
}

impl Text for crate::input::Reader {
    fn of_text(text: String, chooser: &mut Chooser) -> Self {
        Self::in_drawn_chunks(text.into(), chooser)
    }

    fn text(&self) -> Option<String> {
        String::from_utf8(self.bytes.clone()).ok()
    }
}

/// A regex as a domain of any [`Text`]. A `&str` gives only `String`s, so that an operand's type can be inferred.
pub(crate) struct Matches(pub(crate) &'static str);

#[diagnostic::do_not_recommend]
impl<T: Text> Domain<T> for Matches {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        self.0.draw(chooser).map(|text| T::of_text(text, chooser))
    }

    fn contains(&self, text: &T) -> bool {
        text.text().is_some_and(|text| Domain::contains(&self.0, &text))
    }

    fn encode(&self, text: &T) -> Value {
        text.encode()
    }

    fn decode(&self, value: &Value) -> Option<T> {
        T::decode(value)
    }
}

/// Appends a match, if the assertions that it adds to `looks` hold at their positions in the finished text.
fn write(hir: &Hir, chooser: &mut Chooser, text: &mut String, looks: &mut Vec<(Look, usize)>) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Look(look) => looks.push((*look, text.len())),
        HirKind::Literal(literal) => text.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(class) => text.push(draw_member(&as_unicode(class), chooser)?),
        HirKind::Capture(group) => write(&group.sub, chooser, text, looks)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| write(part, chooser, text, looks))?,
        HirKind::Alternation(choices) => write(&choices[chooser.below(choices.len())], chooser, text, looks)?,
        HirKind::Repetition(repeat) => {
            let more = chooser.repetitions(repeat.max.map(|max| (max - repeat.min) as usize));
            let count = repeat.min as usize + more;
            chooser.nesting += 1;
            let written = (0..count).try_for_each(|_| write(&repeat.sub, chooser, text, looks));
            chooser.nesting -= 1;
            written?;
        }
    }
    Some(())
}

/// Whether an anchor or a word boundary holds at a position.
fn holds(look: Look, text: &str, at: usize) -> bool {
    let (before, after) = (text[..at].chars().next_back(), text[at..].chars().next());
    let ascii = || [before, after].map(|c| c.is_some_and(|c| c.is_ascii_alphanumeric() || c == '_'));
    let unicode = || [before, after].map(|c| c.is_some_and(regex_syntax::is_word_character));
    let splits_crlf = before == Some('\r') && after == Some('\n');
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => matches!(before, None | Some('\n')),
        Look::EndLF => matches!(after, None | Some('\n')),
        Look::StartCRLF => matches!(before, None | Some('\r' | '\n')) && !splits_crlf,
        Look::EndCRLF => matches!(after, None | Some('\r' | '\n')) && !splits_crlf,
        Look::WordAscii => matches!(ascii(), [false, true] | [true, false]),
        Look::WordUnicode => matches!(unicode(), [false, true] | [true, false]),
        Look::WordAsciiNegate => !holds(Look::WordAscii, text, at),
        Look::WordUnicodeNegate => !holds(Look::WordUnicode, text, at),
        Look::WordStartAscii => ascii() == [false, true],
        Look::WordStartUnicode => unicode() == [false, true],
        Look::WordEndAscii => ascii() == [true, false],
        Look::WordEndUnicode => unicode() == [true, false],
        Look::WordStartHalfAscii => !ascii()[0],
        Look::WordStartHalfUnicode => !unicode()[0],
        Look::WordEndHalfAscii => !ascii()[1],
        Look::WordEndHalfUnicode => !unicode()[1],
    }
}

/// The parser allows only ASCII in a class of bytes, so nothing is lost.
fn as_unicode(class: &Class) -> Cow<'_, ClassUnicode> {
    match class {
        Class::Unicode(class) => Cow::Borrowed(class),
        Class::Bytes(class) => Cow::Owned(class.to_unicode_class().unwrap_or_else(ClassUnicode::empty)),
    }
}

fn draw_member(class: &ClassUnicode, chooser: &mut Chooser) -> Option<char> {
    if let Some(themed) = chooser.themed_character(&|c| has_member(class, c), 4) {
        return Some(themed);
    }
    let range = class.ranges().get(chooser.below(class.ranges().len().max(1)))?;
    Some(chooser.class_member(range.start(), range.end()))
}

fn has_member(class: &ClassUnicode, c: char) -> bool {
    let at = class.ranges().partition_point(|range| range.end() < c);
    class.ranges().get(at).is_some_and(|range| range.start() <= c)
}

/// Where a match can end that begins at one of `starts`. Tracking sets avoids backtracking.
fn ends(hir: &Hir, text: &str, starts: BTreeSet<usize>) -> BTreeSet<usize> {
    match hir.kind() {
        HirKind::Empty => starts,
        HirKind::Look(look) => starts.into_iter().filter(|&at| holds(*look, text, at)).collect(),
        HirKind::Literal(literal) => {
            let matches = |at: &usize| text.as_bytes()[*at..].starts_with(&literal.0);
            starts.into_iter().filter(matches).map(|at| at + literal.0.len()).collect()
        }
        HirKind::Class(class) => {
            let class = as_unicode(class);
            let member_at = |at: usize| text[at..].chars().next().filter(|&c| has_member(&class, c));
            starts.into_iter().filter_map(|at| Some(at + member_at(at)?.len_utf8())).collect()
        }
        HirKind::Capture(group) => ends(&group.sub, text, starts),
        HirKind::Concat(parts) => parts.iter().fold(starts, |starts, part| ends(part, text, starts)),
        HirKind::Alternation(choices) => {
            choices.iter().flat_map(|choice| ends(choice, text, starts.clone())).collect()
        }
        HirKind::Repetition(repeat) => {
            let mut frontier = (0..repeat.min).fold(starts, |starts, _| ends(&repeat.sub, text, starts));
            let mut reached = frontier.clone();
            for _ in repeat.min..repeat.max.unwrap_or(u32::MAX) {
                frontier = ends(&repeat.sub, text, frontier);
                frontier.retain(|&at| reached.insert(at));
                if frontier.is_empty() {
                    break;
                }
            }
            reached
        }
    }
}

#[cfg(test)]
mod tests {
    use regex::Regex;

    use super::*;
    use crate::draw::Hints;

    fn whole(pattern: &str) -> Regex {
        Regex::new(&format!(r"\A(?:{pattern})\z")).unwrap()
    }

    fn draws(pattern: &'static str, count: u64) -> Vec<String> {
        (0..count).filter_map(|index| pattern.draw(&mut Chooser::new(1, index, Hints::NONE))).collect()
    }

    #[test]
    fn everyday_patterns_give_matches_in_nearly_every_case() {
        let patterns = r"[a-z]{1,5} -?[0-9x]{1,4} (ab|a)*\PC+é ^\w+@\w+\.(com|org)$ (a*)*b (?i)ß. (?-u)\w+ ^$ ^a$|^b$
            \b[a-z]*\b .*\bcat\b.* (?m)(^[ab]*$\n?)+ (^|x)a($|y) [a-]+\B[a-]+ [a&&b]|c [\x{D7FF}-\x{E000}] (?s).{3}";
        for pattern in patterns.split_whitespace().chain([""]) {
            let (regex, texts) = (whole(pattern), draws(pattern, 200));
            assert!(texts.len() >= 190, "{pattern} gave {} texts", texts.len());
            for text in texts {
                assert!(regex.is_match(&text) && Domain::contains(&pattern, &text), "{text:?} for {pattern}");
            }
        }
    }

    fn random_pattern(chooser: &mut Chooser, depth: usize) -> String {
        const LEAVES: &str = r"a a é - \n \r [aé] [a-] [-\r\n] ^ $ (?m:^) (?m:$) (?mR:^) (?mR:$) \b \B \< \> \b{start-half}
            \b{end-half} (?-u:\b) (?-u:\B) (?-u:\<) (?-u:\>) (?-u:\b{start-half}) (?-u:\b{end-half})";
        let (leaves, repeats) =
            (LEAVES.split_whitespace().collect::<Vec<_>>(), ["*", "+", "?", "{2}", "{1,2}", "*?"]);
        let (kind, pick) = (chooser.below(5), chooser.below(leaves.len() * repeats.len()));
        let mut part = || random_pattern(chooser, depth - 1);
        match kind {
            _ if depth == 0 => leaves[pick % leaves.len()].to_owned(),
            0 => format!("({}|{})", part(), part()),
            1 => format!("({}){}", part(), repeats[pick % repeats.len()]),
            2 => format!(r"[aé\r\n-]?{}[aé\r\n-]?", part()),
            _ => part() + &part(),
        }
    }

    #[test]
    fn drawing_and_matching_agree_with_the_regex_crate() {
        let letters = ["", "a", "é", "-", "\r", "\n"];
        let longer = |text: String| letters.map(|letter| text.clone() + letter);
        let texts: BTreeSet<String> =
            longer(String::new()).into_iter().flat_map(longer).flat_map(longer).collect();
        let mut drawn = 0;
        for index in 0..600 {
            let pattern: &str =
                random_pattern(&mut Chooser::new(2, index, Hints::NONE), 1 + index as usize % 3).leak();
            let regex = whole(pattern);
            for text in &texts {
                assert_eq!(Domain::contains(&pattern, text), regex.is_match(text), "{text:?} for {pattern}");
            }
            for text in draws(pattern, 10) {
                assert!(regex.is_match(&text), "{text:?} was drawn for {pattern}");
                drawn += 1;
            }
        }
        assert!(drawn > 3000, "only {drawn} texts were drawn");
    }

    #[test]
    fn a_pattern_that_nothing_matches_gives_nothing() {
        assert!([r"a\bb", "a^b", "a$b", r"\Ba"].iter().all(|pattern| draws(pattern, 20).is_empty()));
    }
}
