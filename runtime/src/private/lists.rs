//! `one_of` and `examples` in generated code.

use std::fmt::Debug;
use std::marker::PhantomData;

use super::strategies::Strategy;
use super::{IntoOwned, StrategyProbe};
use crate::frontend::Files;
use crate::input::domain::{Codec, Domain, OneOf};

pub struct Listed<T>(Vec<T>);

/// What `one_of` means in a domain, unless the user's module has a function of that name.
pub fn one_of<I: IntoIterator>(values: I) -> Listed<I::Item> {
    Listed(values.into_iter().collect())
}

/// Makes a domain of what either `one_of` gave.
pub struct OneOfProbe<L>(pub L);

impl<U> OneOfProbe<Listed<U>> {
    pub fn values(&self) -> StrategyProbe<U> {
        StrategyProbe(PhantomData)
    }

    pub fn domain<T: Clone + Debug + 'static>(
        self,
        _site: &'static str,
        codec: Option<Codec<T>>,
    ) -> impl Domain<T>
    where
        U: IntoOwned<T>,
    {
        OneOf { values: self.0.0.into_iter().map(U::into_owned).collect(), codec }
    }
}

pub trait OneOfFallback<S: Strategy>: Sized {
    fn strategy(self) -> S;

    fn values(&self) -> StrategyProbe<S::Value> {
        StrategyProbe(PhantomData)
    }

    #[cfg(feature = "proptest")]
    fn domain<T: Clone + Debug + 'static>(self, site: &'static str, codec: Option<Codec<T>>) -> impl Domain<T>
    where
        S::Value: Into<T>,
    {
        super::sampled(self.strategy().prop_map_into(), site, codec)
    }
}

impl<S: Strategy> OneOfFallback<S> for OneOfProbe<S> {
    fn strategy(self) -> S {
        self.0
    }
}

/// Takes the items of an iterable, for an argument of type `T`. Files are read as bytes if it is bytes.
pub struct ItemsProbe<I, T>(pub I, pub PhantomData<T>);

impl ItemsProbe<Files, Vec<u8>> {
    pub fn items(self) -> impl Iterator<Item = Vec<u8>> {
        self.0.bytes()
    }
}

#[diagnostic::on_unimplemented(
    message = "`examples` takes an iterable of values, but found `{Self}`",
    label = "for a single value, write `example`"
)]
pub trait Iterable {
    type Items: Iterator;

    fn iterate(self) -> Self::Items;
}

#[diagnostic::do_not_recommend]
impl<I: IntoIterator> Iterable for I {
    type Items = I::IntoIter;

    fn iterate(self) -> I::IntoIter {
        self.into_iter()
    }
}

pub trait ItemsFallback<I> {
    fn items(self) -> I::Items
    where
        I: Iterable;
}

impl<I, T> ItemsFallback<I> for ItemsProbe<I, T> {
    fn items(self) -> I::Items
    where
        I: Iterable,
    {
        self.0.iterate()
    }
}
