//! Drawing a value through its type's `Deserialize`.
//!
//! The seed is a tree of all that the type asked for. `feed` hands that to the type, and draws what is missing from it.
//! `repair` learns from the type's errors what it would not say beforehand.

mod feed;
mod repair;

use std::any::{TypeId, type_name};
use std::marker::PhantomData;

use feed::{Feed, FeedError, FeedState, HOLE};
use repair::SeedRepair;
use serde::de::DeserializeOwned;

use super::{BY_SERDE, Conversion};
use crate::draw::Chooser;
use crate::input::derived::MAX_ATTEMPTS;
use crate::value::Value;

/// How often a type may refuse the seeds of one draw, in all.
const MAX_REFUSALS: usize = 1000;

pub struct BySerde<T>(PhantomData<T>);

/// Makes a value from a seed, whose holes are filled by the chooser.
type Fill<'a, T> = dyn Fn(&mut Value, &mut FeedState<'_>) -> Result<T, FeedError> + 'a;

fn fill<T: DeserializeOwned>(seed: &mut Value, progress: &mut FeedState<'_>) -> Result<T, FeedError> {
    // Some types assert what they need.
    let mut deserialize = || T::deserialize(Feed { node: seed, progress });
    crate::support::catch(&mut deserialize).unwrap_or_else(|panic| Err(FeedError::Other(panic.message)))
}

fn draw<T>(chooser: &mut Chooser, id: TypeId, fill: &Fill<'_, T>) -> Option<(Value, T)> {
    chooser.note_limit("a value that serde makes has only the forms that its type asks for");
    let scope = chooser.enter_record(id);
    let (theme, fuel, nesting) = (chooser.theme, chooser.fuel, chooser.nesting);
    let (mut seed, mut repair, mut tries, mut found) = (HOLE, SeedRepair::default(), 0, None);
    for _ in 0..chooser.attempts(MAX_REFUSALS) {
        let mut progress = FeedState::new(chooser);
        let (result, untyped) = (fill(&mut seed, &mut progress), progress.untyped);
        chooser.nesting = nesting;
        match result {
            Ok(value) => found = Some(value),
            Err(refusal) if untyped.is_some_and(|at| repair.mend(&mut seed, at, &refusal, chooser)) => {
                continue;
            }
            Err(_) => tries += 1,
        }
        if found.is_some() || tries == MAX_ATTEMPTS || chooser.is_simplest() {
            break;
        }
        chooser.vary_theme(tries, &scope);
        (seed, repair, chooser.fuel) = (HOLE, SeedRepair::default(), fuel.max(16));
    }
    chooser.theme = theme;
    chooser.leave_record(&scope);
    if found.is_none() {
        chooser.rejected = Some("a type's `Deserialize` refused every draw; say how to make it with `from`");
    }
    Some((Value::named(BY_SERDE, &[], vec![seed]), found?))
}

impl<T: DeserializeOwned + 'static> Conversion for BySerde<T> {
    type Target = T;

    fn draw(chooser: &mut Chooser) -> Option<(Value, T)> {
        let site = type_name::<T>().len() as u64;
        if let Some((seed, _)) = chooser.repeated::<(Value, PhantomData<T>)>(site) {
            return Self::convert(&seed);
        }
        let (seed, value) = draw(chooser, TypeId::of::<T>(), &fill::<T>)?;
        chooser.keep(site, &(seed.clone(), PhantomData::<T>));
        Some((seed, value))
    }

    fn convert(seed: &Value) -> Option<(Value, T)> {
        let mut seed = Some(seed).filter(|seed| seed.variant() == Some(BY_SERDE))?.clone();
        let value = fill(seed.at_mut(&[0])?, &mut FeedState::new(&mut Chooser::simplest())).ok()?;
        Some((seed, value))
    }

    fn code(seed: &Value) -> String {
        format!("morphcheck::arguments::deserialized({:?})", seed.children()[0].to_string())
    }
}

/// The value that a type's `Deserialize` makes from a text in the form of a regression file.
///
/// A printed test builds in this way each value that was drawn through serde.
///
/// ```
/// let ports: Vec<Option<u16>> = morphcheck::arguments::deserialized("[Some(80), None]");
/// assert_eq!(ports, [Some(80), None]);
/// ```
///
/// # Panics
/// If the text is not a value, or the type refuses it.
#[track_caller]
pub fn deserialized<T: DeserializeOwned>(text: &str) -> T {
    let Some(mut seed) = Value::parse(text) else { panic!("{text:?} is not a value") };
    match fill(&mut seed, &mut FeedState::new(&mut Chooser::simplest())) {
        Ok(value) => value,
        Err(refusal) => panic!("`{}` cannot be made from {text:?}: {refusal}", type_name::<T>()),
    }
}
