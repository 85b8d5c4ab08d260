//! Runs a property under each peer, with its default settings but for saving failures.
//!
//! `PEERS_SEED` and `PEERS_CASES` set those two, and `PEERS_SHRINK=0` ends the process at the first failure.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, RefUnwindSafe, catch_unwind};
use std::sync::Mutex;

use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};
use quickcheck::{Gen, QuickCheck, TestResult};

use crate::Property;

/// A type for which every peer has a default generator.
pub trait Drawn:
    Debug
    + RefUnwindSafe
    + proptest::arbitrary::Arbitrary
    + quickcheck::Arbitrary
    + bolero::TypeGenerator
    + hegel::generators::DefaultGenerator
{
}

impl<T> Drawn for T where
    T: Debug
        + RefUnwindSafe
        + proptest::arbitrary::Arbitrary
        + quickcheck::Arbitrary
        + bolero::TypeGenerator
        + hegel::generators::DefaultGenerator
{
}

/// The number in a variable.
pub fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().expect("a setting is a number"))
}

/// Every peer's last failing call is on the input that it reports.
static LAST_FAILURE: Mutex<Option<String>> = Mutex::new(None);

/// Prints that input when the test ends, so that the driver need not read four kinds of message.
struct Epilogue;

impl Drop for Epilogue {
    fn drop(&mut self) {
        if let Some(input) = LAST_FAILURE.lock().unwrap().take() {
            println!("\nfailing input: {input}");
        }
    }
}

/// Notes a failure, also one that is a panic.
struct Failing<'a>(&'a dyn Debug);

impl Drop for Failing<'_> {
    fn drop(&mut self) {
        *LAST_FAILURE.lock().unwrap() = Some(format!("{:?}", self.0));
        if setting("PEERS_SHRINK") == Some(0) {
            drop(Epilogue);
            std::process::exit(101);
        }
    }
}

#[inline(always)]
fn judge<P: Property>(input: &P::Input) -> Option<bool> {
    let failing = Failing(input);
    let verdict = P::holds(input);
    if !matches!(verdict, Some(false)) {
        std::mem::forget(failing);
    }
    verdict
}

fn reporting(test: impl FnOnce()) {
    let _epilogue = Epilogue;
    assert!(catch_unwind(AssertUnwindSafe(test)).is_ok());
}

pub fn proptest<P: Property>() {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    if let Some(cases) = setting("PEERS_CASES") {
        (config.cases, config.max_global_rejects) = (cases as u32, u32::MAX);
    }
    config.rng_seed = setting("PEERS_SEED").map_or(config.rng_seed, RngSeed::Fixed);
    reporting(|| {
        let test = |input| match judge::<P>(&input) {
            Some(true) => Ok(()),
            Some(false) => Err(TestCaseError::fail("false")),
            None => Err(TestCaseError::reject("discarded")),
        };
        TestRunner::new(config).run(&proptest::arbitrary::any::<P::Input>(), test).unwrap();
    });
}

pub fn quickcheck<P: Property>() {
    const DEFAULT_SIZE: usize = 100;
    let mut runner = QuickCheck::new();
    if let Some(seed) = setting("PEERS_SEED") {
        runner = runner.rng(Gen::from_size_and_seed(DEFAULT_SIZE, seed));
    }
    if let Some(cases) = setting("PEERS_CASES") {
        runner = runner.tests(cases).max_tests(100 * cases);
    }
    let test: fn(P::Input) -> TestResult = |input| match judge::<P>(&input) {
        Some(holds) => TestResult::from_bool(holds),
        None => TestResult::discard(),
    };
    reporting(|| runner.quickcheck(test));
}

/// Its runs cannot be seeded: `BOLERO_RANDOM_SEED` only fixes the first case.
pub fn bolero<P: Property>() {
    reporting(|| {
        let mut target = bolero::check!(name = "subject").with_type::<P::Input>();
        if let Some(cases) = setting("PEERS_CASES") {
            target = target.with_iterations(cases as usize);
        }
        // By default it draws nothing for a type that nests six deep.
        if setting("PEERS_UNLIMITED").is_some() {
            target = target.with_max_depth(32).with_max_len(1 << 16);
        }
        target.for_each(|input| !matches!(judge::<P>(input), Some(false)));
    });
}

pub fn hegel<P: Property>() {
    let mut settings = hegel::Settings::from_profile("development")
        .database(hegel::Database::Disabled)
        .seed(setting("PEERS_SEED"));
    if let Some(cases) = setting("PEERS_CASES") {
        // It would give up long before that many, if most are discarded.
        settings = settings.test_cases(cases).suppress_health_check(hegel::HealthCheck::all());
    }
    let generator = hegel::generators::default::<P::Input>();
    let test = |case: hegel::TestCase| match judge::<P>(&case.draw_silent(&generator)) {
        Some(holds) => assert!(holds),
        None => case.reject(),
    };
    reporting(|| hegel::Hegel::new(test).settings(settings).run());
}
