//! proptest strategies as domains.

use std::fmt::Debug;
use std::rc::Rc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{Codec, Domain};
use crate::draw::Chooser;
use crate::input::convert::origins;
use crate::input::{Drawable, Input};
use crate::support::stable_hash;
use crate::value::{StrategySeed, StrategyValue, Value};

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

impl<S: Strategy<Value: Clone + 'static>> Sampled<S> {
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
            let sample = StrategyValue { origin: Some(origin.clone()), ..StrategyValue::default() };
            origins::remember(stable_hash(0, self.site), &value, None, Value::Sample(Box::new(sample)));
        }
        Some(value)
    }
}

#[diagnostic::do_not_recommend]
impl<S: Strategy<Value = T>, T: Clone + Debug + 'static> Domain<T> for Sampled<S> {
    fn draw(&self, chooser: &mut Chooser) -> Option<T> {
        self.build(&StrategySeed::new(chooser.seed(), Vec::new()), chooser.recording)
    }

    fn encode(&self, value: &T) -> Value {
        let known = origins::recall(stable_hash(0, self.site), value, None);
        Value::Sample(Box::new(StrategyValue {
            origin: if let Some(Value::Sample(sample)) = known { sample.origin } else { None },
            plain: self.codec.map(|(encode, _)| encode(value)),
            held: Some(Rc::new(value.clone())),
            text: format!("{value:?}"),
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
