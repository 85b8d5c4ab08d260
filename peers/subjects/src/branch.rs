//! Trees whose type fixes their number of leaves, so that every tool draws the same size.

use hegel::generators::{self as gs, DefaultGenerator, Generator};
use proptest::prelude::{BoxedStrategy, Strategy, any};
use quickcheck::Gen;

#[derive(Clone, Debug, morphcheck::Input, bolero::TypeGenerator)]
pub enum Branch<A, B = A> {
    Add(Box<A>, Box<B>),
    Div(Box<A>, Box<B>),
}

pub type Tree8 = Branch<Branch<Branch<i32>>>;
type Tree32 = Branch<Branch<Tree8>>;
type Tree128 = Branch<Branch<Tree32>>;
pub type Tree48 = Branch<Tree32, Branch<Tree8>>;
pub type Tree1000 = Branch<
    Branch<Branch<Branch<Tree128>>, Branch<Tree128>>,
    Branch<Branch<Tree128, Branch<Tree32>>, Branch<Tree32, Tree8>>,
>;

pub trait Tree {
    fn leaves(&self) -> usize;

    /// The same tree with the other operator at each branch.
    fn flipped(&self) -> Self;
}

impl Tree for i32 {
    fn leaves(&self) -> usize {
        1
    }

    fn flipped(&self) -> Self {
        *self
    }
}

impl<A: Tree, B: Tree> Tree for Branch<A, B> {
    fn leaves(&self) -> usize {
        let (Self::Add(a, b) | Self::Div(a, b)) = std::hint::black_box(self);
        a.leaves() + b.leaves()
    }

    fn flipped(&self) -> Self {
        let (Self::Add(a, b) | Self::Div(a, b)) = self;
        Self::new(matches!(self, Self::Div(..)), a.flipped(), b.flipped())
    }
}

impl<A, B> Branch<A, B> {
    fn new(is_sum: bool, a: A, b: B) -> Self {
        if is_sum { Self::Add(Box::new(a), Box::new(b)) } else { Self::Div(Box::new(a), Box::new(b)) }
    }
}

impl<A, B> proptest::arbitrary::Arbitrary for Branch<A, B>
where
    A: proptest::arbitrary::Arbitrary + 'static,
    B: proptest::arbitrary::Arbitrary + 'static,
{
    type Parameters = ();
    type Strategy = BoxedStrategy<Self>;

    fn arbitrary_with((): ()) -> Self::Strategy {
        any::<(bool, A, B)>().prop_map(|(is_sum, a, b)| Self::new(is_sum, a, b)).boxed()
    }
}

impl<A: quickcheck::Arbitrary, B: quickcheck::Arbitrary> quickcheck::Arbitrary for Branch<A, B> {
    fn arbitrary(source: &mut Gen) -> Self {
        Self::new(bool::arbitrary(source), A::arbitrary(source), B::arbitrary(source))
    }
}

impl<A: DefaultGenerator + 'static, B: DefaultGenerator + 'static> DefaultGenerator for Branch<A, B>
where
    A::Generator: Send + Sync,
    B::Generator: Send + Sync,
{
    type Generator = gs::BoxedGenerator<'static, Self>;

    fn default_generator() -> Self::Generator {
        hegel::tuples!(gs::booleans(), gs::default::<A>(), gs::default::<B>())
            .map(|(is_sum, a, b)| Self::new(is_sum, a, b))
            .boxed()
    }
}
