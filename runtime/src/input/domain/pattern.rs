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

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

use super::Domain;
use crate::draw::Chooser;
use crate::input::{Drawable, Input};
use crate::value::Value;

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
        let mut text = String::new();
        write(&parsed(self), chooser, &mut text)?;
        Some(text)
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
pub trait Text: Input + From<String> {}

impl Text for Box<str> {}
impl Text for Rc<str> {}
impl Text for Arc<str> {}
impl Text for Cow<'static, str> {}
impl Text for PathBuf {}
impl Text for OsString {}

/// A regex as a domain of any [`Text`]. A `&str` gives only `String`s, so that an operand's type can be inferred.
pub(crate) struct Matches(pub(crate) &'static str);

#[diagnostic::do_not_recommend]
impl<T: Text> Domain<T> for Matches {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        self.0.draw(chooser).map(T::from)
    }

    fn contains(&self, text: &T) -> bool {
        String::decode(&text.encode()).is_some_and(|text| Domain::contains(&self.0, &text))
    }

    fn encode(&self, text: &T) -> Value {
        text.encode()
    }

    fn decode(&self, value: &Value) -> Option<T> {
        T::decode(value)
    }
}

/// Appends a match. Anchors and word boundaries are ignored, here and in `ends`.
fn write(hir: &Hir, chooser: &mut Chooser, text: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(str::from_utf8(&literal.0).ok()?),
        HirKind::Class(class) => text.push(draw_member(&as_unicode(class), chooser)?),
        HirKind::Capture(group) => write(&group.sub, chooser, text)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| write(part, chooser, text))?,
        HirKind::Alternation(choices) => write(&choices[chooser.below(choices.len())], chooser, text)?,
        HirKind::Repetition(repeat) => {
            let more = chooser.repetitions(repeat.max.map(|max| (max - repeat.min) as usize));
            let count = repeat.min as usize + more;
            chooser.nesting += 1;
            let written = (0..count).try_for_each(|_| write(&repeat.sub, chooser, text));
            chooser.nesting -= 1;
            written?;
        }
    }
    Some(())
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
        HirKind::Empty | HirKind::Look(_) => starts,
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
    use super::*;
    use crate::draw::Hints;

    #[test]
    fn what_is_drawn_matches() {
        let patterns = ["[a-z]{1,5}", "-?[0-9x]{1,4}", r"(ab|a)*\PC+é", r"^\w+@\w+\.(com|org)$", "(a*)*b"];
        for pattern in patterns.into_iter().chain(["(?i)ß.", r"(?-u)\w+", ""]) {
            for index in 0..200 {
                let text = pattern.draw(&mut Chooser::new(1, index, Hints::NONE)).unwrap();
                assert!(Domain::contains(&pattern, &text), "{text:?} should match {pattern}");
            }
        }
    }

    #[crate::metamorphic(crate = crate, ensures(out == matches!(text.len(), 2..=4) & text.bytes().all(|b| b"ab".contains(&b))))]
    fn matching_agrees_with_a_plain_check(text: &str) -> bool {
        Domain::contains(&"(a|b)[ab]{1,3}", &text.to_owned())
    }
}
