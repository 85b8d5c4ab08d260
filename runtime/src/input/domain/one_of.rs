//! A list of values as a domain.

use std::fmt::Debug;
use std::rc::Rc;

use super::{Codec, Domain};
use crate::draw::Chooser;
use crate::value::{StrategySeed, StrategyValue, Value};

/// A value is kept as a sample whose seed is its position, so that no change to a case can leave the list.
pub struct OneOf<T> {
    pub(crate) values: Vec<T>,
    /// `None` if the values do not implement `Input`.
    pub(crate) codec: Option<Codec<T>>,
}

impl<T> OneOf<T> {
    /// Shrinking tries each earlier value from the first on, and stops at one that fails.
    fn position(&self, origin: &StrategySeed) -> Option<usize> {
        let drawn = origin.seed.checked_rem(self.values.len() as u64)? as usize;
        let Some(tried) = origin.moves.len().checked_sub(1) else { return Some(drawn) };
        origin.refused.set(tried >= drawn || origin.moves[1..].contains(&true));
        Some(tried.min(drawn))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Clone + Debug + 'static> Domain<T> for OneOf<T> {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        self.values.get(chooser.below(self.values.len().max(1))).cloned()
    }

    fn encode(&self, value: &T) -> Value {
        let text = format!("{value:?}");
        let position = self.values.iter().position(|listed| format!("{listed:?}") == text);
        Value::Sample(Box::new(StrategyValue {
            origin: position.map(|position| StrategySeed::new(position as u64, Vec::new())),
            plain: self.codec.map(|(encode, _)| encode(value)),
            held: Some(Rc::new(value.clone())),
            text,
        }))
    }

    fn decode(&self, value: &Value) -> Option<T> {
        let Value::Sample(sample) = value else { return self.codec?.1(value) };
        let listed = sample.origin.as_ref().map(|origin| self.values.get(self.position(origin)?));
        match (listed, value.held::<T>()) {
            // Two of the values may print alike, and then only the one that was kept is sure to be the same.
            (Some(Some(listed)), Some(held)) if format!("{listed:?}") == sample.text => Some(held.clone()),
            (Some(listed), _) => listed.cloned(),
            (None, Some(held)) => Some(held.clone()),
            (None, None) => self.codec?.1(sample.plain.as_ref()?),
        }
    }
}
