//! What stands for a random generator.

use std::convert::Infallible;
use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{SeedableRng, TryCryptoRng, TryRng};

use crate::draw::Chooser;
use crate::input::domain::Domain;
use crate::input::number_types::{NoNumbers, leaves};
use crate::input::{Drawable, Survey};
use crate::value::Value;

/// What an argument of the type `&mut impl Rng` is given. Each call of a case gets one with the same seed.
///
/// It passes for a `CryptoRng`, so that such functions can be tested too. **It is not secure.**
///
/// ```
/// use morphcheck::arguments::SeededRng;
/// use rand::Rng;
///
/// assert_eq!(SeededRng::new(7).next_u64(), SeededRng::new(7).next_u64());
/// ```
#[derive(Clone)]
pub struct SeededRng {
    seed: u64,
    state: Xoshiro256PlusPlus,
}

impl SeededRng {
    /// A generator whose numbers depend only on the seed.
    pub fn new(seed: u64) -> Self {
        Self { seed, state: Xoshiro256PlusPlus::seed_from_u64(seed) }
    }
}

impl TryRng for SeededRng {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.state.try_next_u32()
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.state.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.state.try_fill_bytes(bytes)
    }
}

impl TryCryptoRng for SeededRng {}

impl fmt::Debug for SeededRng {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SeededRng::new({})", self.seed)
    }
}

impl Drawable for SeededRng {
    fn draw(chooser: &mut Chooser) -> Self {
        Self::new(chooser.seed())
    }

    fn encode(&self) -> Value {
        Value::named("SeededRng", &[], vec![Domain::encode(&(0..=u64::MAX), &self.seed)])
    }

    fn decode(value: &Value) -> Option<Self> {
        u64::decode(value.member("0")?).map(Self::new)
    }

    fn code(&self) -> String {
        format!("morphcheck::arguments::{self:?}")
    }

    fn survey(survey: &mut Survey) {
        survey.is_new = true;
    }
}

leaves!(NoNumbers: SeededRng);
