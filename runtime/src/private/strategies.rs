//! Strategies and regexes in generated code, and a clear error where the feature for them is off.

use std::marker::PhantomData;

#[cfg(feature = "proptest")]
pub(super) use proptest::strategy::Strategy;

use super::StrategyProbe;
use crate::input::domain::{Codec, Domain};

#[cfg(not(feature = "proptest"))]
#[diagnostic::on_unimplemented(
    message = "a domain that is not a range needs the `proptest` feature of morphcheck",
    note = "in Cargo.toml, add morphcheck with its default features under `[dev-dependencies]`"
)]
pub trait Strategy {
    type Value;
}

/// Makes a regex the domain of a text type other than `String`, if `T` is one.
pub struct RegexProbe<T>(pub &'static str, pub PhantomData<T>);

#[cfg(feature = "proptest")]
impl<T: crate::input::domain::Text> RegexProbe<T> {
    pub fn probed(self) -> impl Domain<T> {
        crate::input::domain::Matches(self.0)
    }
}

/// A probe for the type of a strategy's values.
pub fn probe_values<S: Strategy>(_strategy: &S) -> StrategyProbe<S::Value> {
    StrategyProbe(PhantomData)
}

/// A strategy as a domain.
#[cfg(feature = "proptest")]
pub fn sampled<T, S>(strategy: S, site: &'static str, codec: Option<Codec<T>>) -> impl Domain<T>
where
    T: Clone + std::fmt::Debug + 'static,
    S: Strategy<Value = T>,
{
    crate::input::domain::Sampled { strategy, site, codec }
}

/// Lets a strategy of `&str` serve a `&str` argument, whose owned form is a `String`.
#[cfg(feature = "proptest")]
pub fn texts<S: Strategy<Value: Into<String>>>(strategy: S) -> impl Strategy<Value = String> {
    strategy.prop_map_into()
}

/// Never compiles, as nothing is a `Strategy`.
#[cfg(not(feature = "proptest"))]
pub fn sampled<T: crate::Input>(_: impl Strategy, _: &'static str, _: Option<Codec<T>>) -> impl Domain<T> {
    crate::input::domain::Whole
}

/// Does nothing, so that `sampled` gives the only error.
#[cfg(not(feature = "proptest"))]
pub fn texts<S>(strategy: S) -> S {
    strategy
}
