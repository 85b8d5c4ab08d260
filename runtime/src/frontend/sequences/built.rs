//! A type with `#[sequences]` as an argument of `#[metamorphic]`: its stored form is the calls that build it.

use std::marker::PhantomData;

use super::api::Api;
use super::session::Session;
use super::{Object, Sequences, consumed, explore};
use crate::draw::Chooser;
use crate::engine::{Mode, Trial};
use crate::input::stored::Conversion;
use crate::value::Value;

/// The most calls that build an argument.
const MAX_STEPS: usize = 16;
/// How many sequences may fail to give an object before the draw is rejected.
const MAX_TRIES: usize = 8;

/// Makes a `T` through its type's API.
pub struct ByCalls<T>(PhantomData<T>);

impl<T: Sequences> Conversion for ByCalls<T> {
    type Target = T;

    fn draw(chooser: &mut Chooser) -> Option<(Value, T)> {
        draw(Api::of::<T>(), chooser).map(|mut built| (built.calls, consumed(&mut built.object)))
    }

    fn convert(calls: &Value) -> Option<(Value, T)> {
        replay(Api::of::<T>(), calls, Mode::FAST).map(|mut built| (built.calls, consumed(&mut built.object)))
    }

    fn code(calls: &Value) -> String {
        replay(Api::of::<T>(), calls, Mode::FULL).map_or(String::new(), |built| built.text)
    }
}

/// The newest object of a sequence, with the calls and, if they were recorded, their text.
struct Built {
    object: Object,
    calls: Value,
    text: String,
}

/// Runs `build` in a session of its own. If the sequence fails, the type's own test will report that.
fn run(api: &Api, chooser: Chooser, mode: Mode, build: &dyn Fn(&mut Session<'_>) -> bool) -> Option<Built> {
    let mut trial = Trial::new(chooser, mode);
    let mut session = Session::new(api, &mut trial);
    let newest = if build(&mut session) { session.live.last().copied() } else { None };
    let newest = newest.map(|newest| Built {
        calls: session.encode(),
        text: session.script.as_ref().map_or(String::new(), |script| script.expression(newest)),
        object: session.objects[newest].take(),
    });
    let _ = session.end(Ok(()));
    newest
}

fn replay(api: &Api, calls: &Value, mode: Mode) -> Option<Built> {
    run(api, Chooser::simplest(), mode, &|session| session.replay(calls).is_ok())
}

fn draw(api: &Api, chooser: &mut Chooser) -> Option<Built> {
    let build = |session: &mut Session<'_>| explore::explore(session, MAX_STEPS).is_ok();
    let newest = (0..chooser.attempts(MAX_TRIES)).find_map(|_| run(api, chooser.fork(), Mode::FAST, &build));
    if newest.is_none() {
        chooser.rejected = Some("no sequence of calls gave an object");
    }
    newest
}
