//! A type with `#[sequences]` as an argument of `#[metamorphic]`: its stored form is the calls that build it.

use std::cell::Cell;
use std::marker::PhantomData;

use super::api::Api;
use super::session::Session;
use super::{Object, Sequences, consumed, explore};
use crate::draw::Chooser;
use crate::engine::{Mode, Trial};
use crate::input::convert::Conversion;
use crate::value::Value;

/// The most calls that build an argument.
const MAX_STEPS: usize = 16;
/// The same for an element of a collection, and for an argument of one of those calls.
const MAX_NESTED_STEPS: usize = 4;
/// How deep objects may be built for the calls that build others. A method may take a list of its own type.
const MAX_DEPTH: usize = 2;
/// How many sequences may fail to give an object before the draw is rejected.
const MAX_TRIES: usize = 8;

/// Makes a `T` through its type's API.
pub struct ByCalls<T>(PhantomData<T>);

impl<T: Sequences> Conversion for ByCalls<T> {
    type Target = T;

    const SHOWS_VALUE: bool = false;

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
    session.compares = false;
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
    thread_local! {
        static DEPTH: Cell<usize> = const { Cell::new(0) };
    }
    let depth = DEPTH.replace(DEPTH.get() + 1);
    let steps = if depth == 0 && chooser.is_outermost() { MAX_STEPS } else { MAX_NESTED_STEPS };
    let build = |session: &mut Session<'_>| explore::explore(session, steps).is_ok();
    let tries = if depth < MAX_DEPTH { chooser.attempts(MAX_TRIES) } else { 0 };
    let newest = (0..tries).find_map(|_| run(api, chooser.fork(), Mode::FAST, &build));
    DEPTH.set(depth);
    if newest.is_none() {
        chooser.rejected = Some("no sequence of calls gave an object");
    }
    newest
}
