//! What an expectation can read, besides the outputs.

use std::borrow::Cow;

use super::moves::Kind;
use super::place::Place;
use super::shape::{Numeric, STRING, USIZE, is_collection};
use super::term::length;
use super::variation::Variation;
use super::{Passed, Plan, Sighting};
use crate::input::Drawable;
use crate::value::Value;

enum AtomKind {
    Place(Place),
    Length(Place),
    Chars(Place),
    /// Of the few that the step drew.
    Element(usize),
}

pub(super) struct Atom {
    origin: AtomKind,
    pub(super) text: String,
    pub(super) type_name: &'static str,
    /// Whether the text is a value of that type. If not, `to_owned` makes one.
    pub(super) is_value: bool,
}

impl Atom {
    /// All that the variation leaves as it is or draws, among `places`.
    pub(super) fn all(plan: &Plan, places: &[Place], variation: &Variation) -> Vec<Self> {
        let count = if let Kind::Few(count) = variation.kind { count } else { 0 };
        let element = |(at, name)| Self {
            origin: AtomKind::Element(at),
            text: plan.fresh(name),
            type_name: variation.operand,
            is_value: true,
        };
        let mut atoms: Vec<Self> = ["x", "y"].into_iter().take(count).enumerate().map(element).collect();
        let is_changed = |place: &Place| {
            let overlaps = |target: &Place| place.path.iter().zip(&target.path).all(|(a, b)| a == b);
            variation.places.iter().any(|target| target.argument == place.argument && overlaps(target))
        };
        for place in places.iter().filter(|place| place.is_single() && !is_changed(place)) {
            let (text, passed) = (place.text(&plan.names), plan.parameters[place.argument].passed);
            let count = |origin, method: &str| Self {
                origin,
                text: format!("{text}.{method}"),
                type_name: USIZE.0,
                is_value: true,
            };
            if passed.is_plain() {
                let is_value = passed == Passed::Owned || !place.is_whole();
                atoms.push(Self {
                    origin: AtomKind::Place(place.clone()),
                    text: text.clone(),
                    type_name: place.type_name,
                    is_value,
                });
            }
            if passed != Passed::Iterator && is_collection(place.type_name) {
                atoms.push(count(AtomKind::Length(place.clone()), "len()"));
                atoms.extend(
                    (place.type_name == STRING)
                        .then(|| count(AtomKind::Chars(place.clone()), "chars().count()")),
                );
            }
        }
        atoms
    }

    pub(super) fn numeric(&self) -> Option<Numeric> {
        Numeric::of(self.type_name).filter(|_| self.is_value)
    }

    pub(super) fn value<'a>(&self, sighting: &'a Sighting) -> Option<Cow<'a, Value>> {
        Some(match &self.origin {
            AtomKind::Place(place) => Cow::Borrowed(place.get(&sighting.source)?),
            AtomKind::Length(place) => Cow::Owned(length(place.get(&sighting.source)?).encode()),
            AtomKind::Chars(place) => Cow::Owned(place.get(&sighting.source)?.children().len().encode()),
            AtomKind::Element(at) => Cow::Borrowed(sighting.operand.as_ref()?.children().get(*at)?),
        })
    }
}
