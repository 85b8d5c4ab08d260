//! A recursive type. morphcheck and bolero derive its generator; the others have the one their manuals suggest.

use hegel::generators::{self as gs, Generator};
use proptest::prelude::{BoxedStrategy, Strategy, any, prop_oneof};
use quickcheck::Gen;

#[derive(Clone, Debug, morphcheck::Input, bolero::TypeGenerator)]
pub enum Expr {
    Int(i32),
    Add(Box<Expr>, Box<Expr>),
    Div(Box<Expr>, Box<Expr>),
}

impl Expr {
    fn branch(is_sum: bool, a: Self, b: Self) -> Self {
        if is_sum { Self::Add(a.into(), b.into()) } else { Self::Div(a.into(), b.into()) }
    }

    fn within(depth: u32, source: &mut Gen) -> Self {
        match source.choose(&[0, 1, 2]) {
            Some(&kind @ 1..) if depth > 0 => {
                Self::branch(kind == 1, Self::within(depth - 1, source), Self::within(depth - 1, source))
            }
            _ => Self::Int(quickcheck::Arbitrary::arbitrary(source)),
        }
    }
}

impl proptest::arbitrary::Arbitrary for Expr {
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        let branches = |inner: BoxedStrategy<Self>| {
            prop_oneof![
                (inner.clone(), inner.clone()).prop_map(|(a, b)| Self::branch(true, a, b)),
                (inner.clone(), inner).prop_map(|(a, b)| Self::branch(false, a, b)),
            ]
        };
        any::<i32>().prop_map(Self::Int).prop_recursive(5, 32, 2, branches).boxed()
    }
}

impl quickcheck::Arbitrary for Expr {
    fn arbitrary(source: &mut Gen) -> Self {
        Self::within(5, source)
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        let is_sum = matches!(self, Self::Add(..));
        match self {
            Self::Int(n) => Box::new(n.shrink().map(Self::Int)),
            Self::Add(a, b) | Self::Div(a, b) => {
                let parts = (Self::clone(a), Self::clone(b));
                let smaller = parts.shrink().map(move |(a, b)| Self::branch(is_sum, a, b));
                Box::new([parts.0, parts.1].into_iter().chain(smaller))
            }
        }
    }
}

impl gs::DefaultGenerator for Expr {
    type Generator = gs::BoxedGenerator<'static, Self>;

    fn default_generator() -> Self::Generator {
        gs::recursive(gs::integers().map(Self::Int), |inner| {
            hegel::tuples!(gs::booleans(), inner.clone(), inner)
                .map(|(is_quotient, a, b)| Self::branch(!is_quotient, a, b))
        })
        .boxed()
    }
}
