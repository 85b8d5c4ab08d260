//! Finding, by its errors, what a type wants that asks for "anything", as an enum with `#[serde(tag = "...")]` does.

use super::feed::FeedError;
use crate::draw::Chooser;
use crate::input::Drawable;
use crate::value::{ListKind, Value};

/// The name of the record around the entries of a map whose type is not known.
pub(super) const MAP: &str = "Map";
pub(super) const KINDS: usize = 7;

/// A value of one of the kinds that JSON has.
pub(super) fn of_kind(kind: usize, chooser: &mut Chooser) -> Value {
    let empty = Value::List(ListKind::Items, Vec::new());
    match kind {
        // It fits a field of any integer type.
        0 => i64::from(u8::draw(chooser) % 128).encode(),
        1 => String::draw(chooser).encode(),
        2 => bool::draw(chooser).encode(),
        3 => f64::draw(chooser).encode(),
        4 => Value::named(MAP, &[], vec![empty]),
        5 => empty,
        _ => Value::named("Null", &[], Vec::new()),
    }
}

/// The part that was changed last, which the next error is most likely about.
#[derive(Default)]
pub(super) struct SeedRepair {
    /// The path of the untyped value, and of that part.
    root: Option<Vec<usize>>,
    part: Vec<usize>,
    /// How many kinds the part has had.
    kinds: usize,
}

impl SeedRepair {
    /// Changes the untyped value at `root` so that the type may accept it. Returns false if nothing is left to try.
    pub(super) fn mend(
        &mut self,
        seed: &mut Value,
        root: Vec<usize>,
        refusal: &FeedError,
        chooser: &mut Chooser,
    ) -> bool {
        if self.root.as_ref() != Some(&root) {
            *self = Self { part: root.clone(), root: Some(root), kinds: 0 };
        }
        let is_added =
            matches!(refusal, FeedError::MissingField(name) if self.add_field(seed, name).is_some());
        let Some(part) = seed.at_mut(&self.part).filter(|_| self.kinds < KINDS) else { return false };
        *part = match refusal {
            FeedError::UnknownVariant(names @ [_, ..]) => Value::text(names[chooser.below(names.len())]),
            _ => of_kind(if is_added { 0 } else { self.kinds }, chooser),
        };
        self.kinds += 1;
        true
    }

    /// Adds an entry to the innermost map around the part that lacks it, and makes its value the part.
    fn add_field(&mut self, seed: &mut Value, name: &str) -> Option<()> {
        let key = Value::text(name);
        let lacks_it = |length: &usize| {
            let map = seed.at(&self.part[..*length]).filter(|node| node.variant() == Some(MAP));
            map.and_then(|map| map.at(&[0]))
                .is_some_and(|all| all.children().iter().all(|entry| entry.at(&[0]) != Some(&key)))
        };
        let length = (self.root.as_ref()?.len()..=self.part.len()).rev().find(lacks_it)?;
        self.part.truncate(length);
        self.part.push(0);
        let entries = seed.at_mut(&self.part)?.children_mut()?;
        self.part.extend([entries.len(), 1]);
        entries.push(Value::Tuple(vec![key, super::HOLE]));
        self.kinds = 0;
        Some(())
    }
}
