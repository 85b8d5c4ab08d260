//! How the library gets at the claims of an annotated item.
//!
//! The claims borrow from local variables of generated code, so they cannot be returned. The library passes a
//! [`Request`] instead, and generated code calls it back with each claim that it wants.

use std::any::Any;

use super::TestRun;
use crate::engine::{Claim, Property, Runner, Spec};

/// The generated function that holds all claims of one annotated item.
pub type Checks = fn(&mut Request<'_>);

/// What generated code knows about one of its tests.
#[derive(Clone, Copy, Debug)]
pub struct TestId {
    /// The position of the test's claim among those of its item.
    pub number: usize,
    /// The test's path, starting with the name of the crate.
    pub path: &'static str,
    /// What the subcommand looks for in the binary.
    pub label: &'static str,
    /// The kind and name of the cargo target.
    pub target: &'static str,
    /// The folder of the package at build time.
    pub package: Option<&'static str>,
}

impl TestId {
    /// The test's name, as `cargo test` lists it.
    pub(crate) fn name(&self) -> &'static str {
        self.path.split_once("::").map_or(self.path, |(_crate, name)| name)
    }
}

/// One claim, ready to be checked.
pub(crate) struct Check<'a> {
    pub(crate) property: &'a dyn Property,
    pub(crate) spec: &'a Spec<'a>,
    pub(crate) claim: &'a Claim<'a>,
    /// Replaces the usual way to run a test of this claim, which it receives as its second argument.
    pub(crate) custom: Option<&'a CustomRun<'a>>,
}

type CustomRun<'a> = dyn Fn(&mut TestRun<'_>, fn(&mut TestRun<'_>)) + 'a;

impl<'a> Check<'a> {
    pub(crate) fn runner(&self, seed: u64) -> Runner<'a> {
        Runner::new(self.property, self.spec, self.claim, seed)
    }
}

/// Which claims a request is for.
#[derive(Clone, Copy)]
pub(crate) enum Wanted<'a> {
    /// The claim of a test, by its number.
    Test(usize),
    /// Every claim that applies to a real call. It holds the call's arguments, as a `Cell<Option<A>>`.
    RealCall(&'a dyn Any),
    /// The same claims, which are only to be looked at.
    #[cfg_attr(not(unix), allow(dead_code))]
    Descriptions,
}

pub struct Request<'a> {
    pub(super) wanted: Wanted<'a>,
    handler: &'a mut dyn FnMut(&Check<'_>),
}

impl Request<'_> {
    /// Calls `handler` with each wanted claim.
    pub(crate) fn send(checks: Checks, wanted: Wanted<'_>, handler: &mut dyn FnMut(&Check<'_>)) {
        checks(&mut Request { wanted, handler });
    }

    /// Whether the claim with this number is wanted. `at_run_time` says if it can be checked on a real call.
    pub fn wants(&self, number: usize, at_run_time: bool) -> bool {
        match self.wanted {
            Wanted::Test(wanted) => wanted == number,
            Wanted::RealCall(_) | Wanted::Descriptions => at_run_time,
        }
    }

    /// Whether it is for a real call. Nothing is then drawn from the domains of arguments, and only ranges bind.
    pub fn is_real(&self) -> bool {
        !matches!(self.wanted, Wanted::Test(_))
    }

    pub(crate) fn serve(&mut self, check: &Check<'_>) {
        (self.handler)(check);
    }
}
