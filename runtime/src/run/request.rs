//! What the generated function that holds all checks of an annotated one is asked to do.

use super::check::Check;
use super::{Claim, Property, Spec};
use crate::real::RealCall;
use crate::supervise::{self, Search};
use crate::symbolic;

/// That function.
pub type Checks = fn(&mut Request<'_>);

/// A generated test.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    /// The number of its claim.
    pub number: usize,
    /// Its path, from the crate's name on.
    pub path: &'static str,
    /// The kind and name of the cargo target that it is in.
    pub target: &'static str,
    /// The folder of its package, when it was built.
    pub package: Option<&'static str>,
}

/// A request to check some of a function's claims.
pub struct Request<'a>(pub(crate) Job<'a>);

pub(crate) enum Job<'a> {
    /// Be this test.
    Test(Test, Checks),
    /// Do the work of a test, while another thread watches.
    Search(&'a mut Search),
    /// Check a real call.
    Real(&'a mut RealCall),
}

impl Request<'_> {
    /// Whether the claim with this number is asked for. `at_run_time` says if it can be checked on a real call.
    pub fn wants(&self, number: usize, at_run_time: bool) -> bool {
        match &self.0 {
            Job::Test(test, _) | Job::Search(Search { test, .. }) => test.number == number,
            Job::Real(_) => at_run_time,
        }
    }

    /// Whether arguments come from their domains, which exist only in tests.
    pub fn has_domains(&self) -> bool {
        !matches!(self.0, Job::Real(_))
    }

    pub(crate) fn serve(&mut self, property: &dyn Property, spec: &Spec<'_>, claim: &Claim<'_>) {
        match &mut self.0 {
            Job::Test(..) if symbolic::is_interpreted() => symbolic::test(property, spec, claim),
            Job::Test(test, checks) => supervise::test(property, spec, claim, test, *checks),
            Job::Search(search) => {
                search.report =
                    Some(Check::test(property, spec, claim, search.seed, Some((&search.test, search.watch))));
            }
            Job::Real(call) => call.check(property, spec, claim),
        }
    }
}
