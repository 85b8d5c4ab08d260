//! The lists of `coupling` and `length_list`, whose problems prescribe how they are drawn.

use bolero::{Driver, TypeGenerator, ValueGenerator};
use hegel::generators::{self as gs, Generator};
use proptest::collection::vec;
use proptest::prelude::Strategy;
use quickcheck::{Arbitrary, Gen};

/// Numbers up to 10.
#[derive(Clone, Debug, morphcheck::Input, proptest_derive::Arbitrary)]
#[input(requires(self.0.iter().all(|&i| i <= 10)))]
pub struct Positions(#[proptest(strategy = "vec(0..=10usize, 0..=10)")] pub Vec<usize>);

impl Arbitrary for Positions {
    fn arbitrary(source: &mut Gen) -> Self {
        Self((0..usize::arbitrary(source) % 11).map(|_| usize::arbitrary(source) % 11).collect())
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(self.0.shrink().map(Self))
    }
}

impl TypeGenerator for Positions {
    fn generate<D: Driver>(driver: &mut D) -> Option<Self> {
        bolero::produce::<Vec<usize>>().with().len(0..=10usize).values(0..=10usize).generate(driver).map(Self)
    }
}

impl gs::DefaultGenerator for Positions {
    type Generator = gs::BoxedGenerator<'static, Self>;

    fn default_generator() -> Self::Generator {
        gs::vecs(gs::integers().max_value(10)).max_size(10).map(Self).boxed()
    }
}

/// A length from 1 to 100 is drawn first, and then as many numbers up to 1,000.
#[derive(Clone, Debug, morphcheck::Input, proptest_derive::Arbitrary)]
pub struct Bound(
    #[input(in bound())]
    #[proptest(strategy = "bound()")]
    pub Vec<u16>,
);

fn bound() -> impl Strategy<Value = Vec<u16>> {
    (1..=100usize).prop_flat_map(|length| vec(0..=1000u16, length))
}

impl Arbitrary for Bound {
    fn arbitrary(source: &mut Gen) -> Self {
        Self((0..=usize::arbitrary(source) % 100).map(|_| u16::arbitrary(source) % 1001).collect())
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(self.0.shrink().filter(|xs| !xs.is_empty()).map(Self))
    }
}

impl TypeGenerator for Bound {
    fn generate<D: Driver>(driver: &mut D) -> Option<Self> {
        let length = (1..=100usize).generate(driver)?;
        (0..length).map(|_| (0..=1000u16).generate(driver)).collect::<Option<_>>().map(Self)
    }
}

impl gs::DefaultGenerator for Bound {
    type Generator = gs::BoxedGenerator<'static, Self>;

    fn default_generator() -> Self::Generator {
        let list = |length| gs::vecs(gs::integers().max_value(1000)).min_size(length).max_size(length);
        gs::integers().min_value(1).max_value(100).flat_map(list).map(Self).boxed()
    }
}
