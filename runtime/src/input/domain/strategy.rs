//! proptest strategies as domains.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt::Debug;
use std::rc::Rc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{Codec, Domain};
use crate::draw::Chooser;
use crate::input::{Drawable, Input};
use crate::value::{StrategySeed, StrategyValue, Value};

/// How many origins are remembered. Older samples still replay, but no longer shrink.
const MAX_ORIGINS: usize = 2048;

thread_local! {
    /// The site, the `Debug` text and the origin of recent samples. They are kept here because a value has no room
    /// for its origin, and a value in a field is encoded long after it was drawn.
    static ORIGINS: RefCell<VecDeque<(&'static str, String, StrategySeed)>> = const { RefCell::new(VecDeque::new()) };
}

/// A strategy as a [`Domain`].
#[derive(Debug)]
pub struct Sampled<S: Strategy> {
    pub strategy: S,
    /// Identifies this strategy's samples among those of other strategies.
    pub site: &'static str,
    /// `None` if the values do not implement `Input`.
    pub codec: Option<Codec<S::Value>>,
}

/// Turns a proptest strategy into a [`Domain`]. Its values shrink through the strategy.
pub fn strategy<S: Strategy<Value: Input>>(strategy: S) -> impl Domain<S::Value> {
    Sampled { strategy, site: std::any::type_name::<S>(), codec: Some((Drawable::encode, Drawable::decode)) }
}

impl<S: Strategy> Sampled<S> {
    fn build(&self, origin: &StrategySeed, remember: bool) -> Option<S::Value> {
        let mut seed = [0; 16];
        seed[..8].copy_from_slice(&origin.seed.to_le_bytes());
        seed[8..].copy_from_slice(&(!origin.seed).wrapping_mul(0x9E37_79B9_7F4A_7C15).to_le_bytes());
        let config = Config { failure_persistence: None, max_local_rejects: 1000, ..Config::default() };
        let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::XorShift, &seed));
        let mut tree = self.strategy.new_tree(&mut runner).ok()?;
        for &simpler in &origin.moves {
            origin.refused.set(!if simpler { tree.simplify() } else { tree.complicate() });
        }
        let value = tree.current();
        if remember {
            remember_origin(self.site, &value, origin);
        }
        Some(value)
    }
}

fn remember_origin(site: &'static str, value: &dyn Debug, origin: &StrategySeed) {
    let entry = (site, format!("{value:?}"), origin.clone());
    ORIGINS.with_borrow_mut(|origins| {
        origins.truncate(MAX_ORIGINS);
        origins.push_front(entry);
    });
}

fn recall_origin(site: &str, text: &str) -> Option<StrategySeed> {
    ORIGINS.with_borrow(|origins| {
        origins.iter().find(|known| known.0 == site && known.1 == text).map(|known| known.2.clone())
    })
}

#[diagnostic::do_not_recommend]
impl<S: Strategy<Value = T>, T: Clone + Debug + 'static> Domain<T> for Sampled<S> {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        self.build(&StrategySeed::new(chooser.next(), Vec::new()), chooser.recording)
    }

    fn encode(&self, value: &T) -> Value {
        let text = format!("{value:?}");
        Value::Sample(Box::new(StrategyValue {
            origin: recall_origin(self.site, &text),
            plain: self.codec.map(|(encode, _)| encode(value)),
            held: Some(Rc::new(value.clone())),
            text,
        }))
    }

    fn decode(&self, value: &Value) -> Option<T> {
        let Value::Sample(sample) = value else { return self.codec?.1(value) };
        match (&sample.origin, &sample.held) {
            // Built again, as the strategy may depend on an argument that has shrunk.
            (Some(origin), _) => self.build(origin, true),
            (None, Some(held)) => held.downcast_ref().cloned(),
            (None, None) => self.codec?.1(sample.plain.as_ref()?),
        }
    }
}
