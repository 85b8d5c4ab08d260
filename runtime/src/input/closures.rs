//! The stored form of a closure: a pure function of the `Debug` text of its arguments.
//!
//! A drawn closure picks one of a few results by a hash of that text, so it tells any arguments apart. Before a failure is
//! shrunk, `tabulated` puts a table of the calls that were made in its place.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::fmt::{self, Debug, Write};

use super::{Drawable, Input, Survey, listed};
use crate::draw::Chooser;
use crate::support::stable_hash;
use crate::value::{Case, ListKind, Value, WideInt};

const NAME: &str = "Fn";
const LABELS: [&str; 3] = ["table", "otherwise", "salt"];
/// The record around a key that is not a literal.
const PRINTED: &str = "Debug";
/// A closure that was called with more arguments than this gets no table.
const MAX_ENTRIES: usize = 500;

thread_local! {
    /// While calls are observed: the salt and the key of each.
    static CALLS: RefCell<Option<Vec<(u16, String)>>> = const { RefCell::new(None) };
}

/// A closure with `N` parameters that returns an `R`.
#[derive(Clone)]
pub struct Table<R, const N: usize> {
    entries: Vec<(String, R)>,
    /// The results for all other keys. It is never empty.
    otherwise: Vec<R>,
    salt: u16,
}

/// Which of `count` results a closure gives for a key that its table lacks.
#[inline]
pub fn pick(salt: u16, key: &str, count: usize) -> usize {
    let hash = stable_hash(salt.into(), key);
    ((hash ^ hash >> 29).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as usize % count
}

/// The text by which a closure knows its arguments. One that is not `Debug` is ignored. Floats are rounded, so that the
/// closure gives one result for numbers that differ only by rounding.
#[inline]
fn key(arguments: &[Option<&dyn Debug>], has_floats: bool) -> String {
    let mut key = String::new();
    for (at, argument) in arguments.iter().enumerate() {
        key.push_str(if at > 0 { ", " } else { "" });
        let _ = match argument {
            None => key.write_char('_'),
            Some(argument) if has_floats => write!(key, "{argument:.3?}"),
            Some(argument) => write!(key, "{argument:?}"),
        };
    }
    if arguments.len() == 1 { key } else { format!("({key})") }
}

/// A key as a tree if it is a literal, so that its numbers shrink together with the equal ones of the other arguments.
#[inline]
fn encode_key(key: &str) -> Value {
    let Some(mut value) = Value::parse(key).filter(|value| value.to_string() == key) else {
        return Value::named(PRINTED, &[], vec![Value::text(key)]);
    };
    for path in value.paths(&|node| matches!(node, Value::Int(_))) {
        if let Some(Value::Int(n)) = value.at_mut(&path) {
            (n.min, n.max, n.bounded) = (WideInt::signed(i128::MIN), WideInt::unsigned(u128::MAX), false);
        }
    }
    value
}

#[inline]
fn decode_key(key: &Value) -> Option<String> {
    if key.variant() == Some(PRINTED) {
        String::decode(key.children().first()?)
    } else {
        Some(key.to_string())
    }
}

/// How a printed closure looks at its arguments.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// They are integers, chars and bools, which patterns can match.
    Patterns,
    /// By their `Debug` text. It says which of them have one, and whether they hold floats.
    Texts(&'a [bool], bool),
}

impl<R: Input, const N: usize> Table<R, N> {
    pub fn call(&self, arguments: &[Option<&dyn Debug>; N], has_floats: bool) -> &R {
        if let ([], [only]) = (&self.entries[..], &self.otherwise[..]) {
            return only;
        }
        let key = key(arguments, has_floats);
        if let Some((_, result)) = self.entries.iter().find(|entry| entry.0 == key) {
            return result;
        }
        let result = &self.otherwise[pick(self.salt, &key, self.otherwise.len())];
        let _ = CALLS.try_with(|calls| calls.borrow_mut().as_mut().map(|calls| calls.push((self.salt, key))));
        result
    }

    /// The closure as Rust. It captures nothing.
    pub fn closure(&self, keys: Keys<'_>) -> String {
        self.written(keys, &R::code)
    }

    fn written(&self, keys: Keys<'_>, show: &dyn Fn(&R) -> String) -> String {
        if let ([], [only]) = (&self.entries[..], &self.otherwise[..]) {
            return format!("|{}| {}", ["_"; N].join(", "), show(only));
        }
        let (shown, has_floats) =
            if let Keys::Texts(shown, floats) = keys { (shown, floats) } else { (&[true; N][..], false) };
        let names: Vec<String> =
            ('a'..).zip(shown).map(|(name, &is)| if is { name } else { '_' }.into()).collect();
        let together = |parts: Vec<String>| if N == 1 { parts.concat() } else { listed("(", parts, ")") };
        let spec = if has_floats { ".3?" } else { "?" };
        let hole = |name: &String| if name == "_" { name.clone() } else { format!("{{{name}:{spec}}}") };
        let text = format!("format!({:?})", together(names.iter().map(hole).collect()));
        let mut body = match &self.otherwise[..] {
            [only] => show(only),
            all => {
                let arm = |(at, result)| {
                    if at + 1 == all.len() { format!("_ => {result}") } else { format!("{at} => {result}") }
                };
                let open =
                    format!("match morphcheck::arguments::pick({}, &{text}, {}) {{ ", self.salt, all.len());
                listed(&open, all.iter().map(show).enumerate().map(arm), " }")
            }
        };
        if !self.entries.is_empty() {
            let is_pattern = matches!(keys, Keys::Patterns);
            let arm = |(key, result): &(String, R)| {
                if is_pattern {
                    format!("{key} => {}", show(result))
                } else {
                    format!("{key:?} => {}", show(result))
                }
            };
            let matched = if is_pattern { together(names.clone()) } else { format!("&*{text}") };
            body = listed(
                &format!("match {matched} {{ "),
                self.entries.iter().map(arm),
                &format!(", _ => {body} }}"),
            );
        }
        format!("|{}| {body}", names.join(", "))
    }

    fn with_results(otherwise: Vec<R>, chooser: &mut Chooser) -> Self {
        Self { entries: Vec::new(), otherwise, salt: chooser.seed() as u16 }
    }
}

impl<R: Input, const N: usize> Debug for Table<R, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written(Keys::Patterns, &|result| format!("{result:?}")))
    }
}

impl<R: Input, const N: usize> Drawable for Table<R, N> {
    const CONSTRAINED: bool = R::CONSTRAINED;

    fn draw(chooser: &mut Chooser) -> Self {
        let count = if N == 0 || size_of::<R>() == 0 {
            1
        } else {
            [1, 2, 2, 3, 4, 6, 8, 16][chooser.next() as usize % 8]
        };
        chooser.nesting += 1;
        let results = (0..count).map(|_| R::draw(chooser)).collect();
        chooser.nesting -= 1;
        Self::with_results(results, chooser)
    }

    fn encode(&self) -> Value {
        let entries =
            self.entries.iter().map(|(key, result)| Value::Tuple(vec![encode_key(key), result.encode()]));
        let salt = Value::position(self.salt.into(), 1 << 16);
        Value::named(
            NAME,
            &LABELS,
            vec![Value::List(ListKind::Items, entries.collect()), self.otherwise.encode(), salt],
        )
    }

    fn decode(value: &Value) -> Option<Self> {
        let [table, otherwise, salt] = LABELS.map(|label| value.member(label));
        let mut entries: Vec<(String, R)> = Vec::new();
        for entry in table?.items()? {
            let (key, result) = (decode_key(entry.at(&[0])?)?, R::decode(entry.at(&[1])?)?);
            if entries.iter().all(|known| known.0 != key) {
                entries.push((key, result));
            }
        }
        let otherwise = Vec::decode(otherwise?).filter(|all| !all.is_empty())?;
        Some(Self { entries, otherwise, salt: u16::decode(salt?)? })
    }

    fn survey(survey: &mut Survey) {
        R::survey(survey);
    }
}

/// A lawful order: it compares the ranks that a table gives. Values of one rank are equal.
#[derive(Clone)]
pub struct Ranking(Table<u8, 1>);

impl Ranking {
    #[inline]
    pub fn call(&self, [a, b]: &[Option<&dyn Debug>; 2], has_floats: bool) -> Ordering {
        self.0.call(&[*a], has_floats).cmp(self.0.call(&[*b], has_floats))
    }

    #[inline]
    pub fn closure(&self, keys: Keys<'_>) -> String {
        let keys =
            if let Keys::Texts(shown, floats) = keys { Keys::Texts(&shown[..1], floats) } else { keys };
        format!("|a, b| {{ let [a, b]: [u8; 2] = [a, b].map({}); a.cmp(&b) }}", self.0.closure(keys))
    }
}

impl Debug for Ranking {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(ordered by {:?})", self.0)
    }
}

impl Drawable for Ranking {
    #[inline]
    fn draw(chooser: &mut Chooser) -> Self {
        let ranks = [2, 3, 8, 64][chooser.next() as usize % 4];
        Self(Table::with_results((0..ranks).collect(), chooser))
    }

    #[inline]
    fn encode(&self) -> Value {
        self.0.encode()
    }

    #[inline]
    fn decode(value: &Value) -> Option<Self> {
        Table::decode(value).map(Self)
    }
}

#[inline]
fn is_hashed(node: &Value) -> bool {
    node.variant() == Some(NAME) && node.member(LABELS[1]).is_some_and(|results| results.children().len() > 1)
}

/// The case with a table in place of each hash, for the calls that `run` makes. `None` if it has no closure that hashes.
#[inline]
pub(crate) fn tabulated(case: &Case, run: &mut dyn FnMut()) -> Option<Case> {
    let mut root = case.to_root();
    let paths = Some(root.paths(&is_hashed)).filter(|paths| !paths.is_empty())?;
    CALLS.set(Some(Vec::new()));
    run();
    let mut calls = CALLS.take()?;
    crate::support::sort_by(&mut calls, &Ord::cmp);
    calls.dedup();
    for path in paths {
        let [Value::List(_, entries), Value::List(_, results), salt] =
            &mut root.at_mut(&path)?.children_mut()?[..]
        else {
            return None;
        };
        let own = u16::decode(salt)?;
        let keys: Vec<&str> = calls.iter().filter(|call| call.0 == own).map(|call| &*call.1).collect();
        if keys.len() <= MAX_ENTRIES {
            let entry = |key: &&str| {
                Value::Tuple(vec![encode_key(key), results[pick(own, key, results.len())].clone()])
            };
            entries.extend(keys.iter().map(entry));
            results.truncate(1);
        }
    }
    Some(Case::from_root(&root))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[crate::metamorphic(crate = crate, runtime = false, ensures(out))]
    fn a_table_gives_what_the_hash_gave(closure: &Table<i8, 2>, calls: &[(String, Option<f32>)]) -> bool {
        let results = |closure: &Table<i8, 2>| -> Vec<i8> {
            calls.iter().map(|(a, b)| *closure.call(&[Some(a), Some(b)], true)).collect()
        };
        let case = Case { arguments: vec![closure.encode()], operands: Vec::new() };
        let table = tabulated(&case, &mut || drop(results(closure))).unwrap_or(case);
        let table = Table::decode(&Value::parse(&table.arguments[0].to_string()).unwrap()).unwrap();
        (table.otherwise.len() == 1 || calls.len() > MAX_ENTRIES) && results(&table) == results(closure)
    }

    #[test]
    fn a_table_is_written_with_patterns_or_texts() {
        let table =
            Table::<bool, 2> { entries: vec![("(1, _)".to_owned(), true)], otherwise: vec![false], salt: 0 };
        assert_eq!(table.closure(Keys::Patterns), "|a, b| match (a, b) { (1, _) => true, _ => false }");
        assert_eq!(
            table.closure(Keys::Texts(&[true, false], false)),
            r#"|a, _| match &*format!("({a:?}, _)") { "(1, _)" => true, _ => false }"#
        );
    }
}
