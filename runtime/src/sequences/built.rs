//! A type with `#[sequences]` as an input to `#[metamorphic]`: an object, kept as the calls that build it.

use std::cell::OnceCell;
use std::fmt;
use std::ops::{Deref, DerefMut};

use super::api::Api;
use super::session::Session;
use super::{Object, Sequences, consumed, explore};
use crate::generate::{Draws, Source};
use crate::input::Drawable;
use crate::run::{Mode, Progress, Trial};
use crate::value::Value;

/// The most calls that build an argument.
const STEPS: usize = 16;
/// How many sequences may fail to give an object before the draw is rejected.
const TRIES: usize = 8;

/// An object that was built through its type's API.
pub struct Built<T> {
    calls: Value,
    /// Built when it is first needed, as many copies are never looked at.
    object: OnceCell<T>,
    /// How to copy and show an object that a step has changed, so that its calls no longer give it.
    changed: Option<Changed<T>>,
}

type Changed<T> = (fn(&T) -> T, fn(&T) -> String);

/// The newest object of a sequence, with the calls and, if they were recorded, their text.
struct Newest {
    object: Object,
    calls: Value,
    text: String,
}

/// Runs `build` in a session of its own. A sequence that fails is for the type's own test to report.
fn run(api: &Api, source: Source, mode: Mode, build: &dyn Fn(&mut Session<'_>) -> bool) -> Option<Newest> {
    let mut trial = Trial::new(Draws::new(source), mode, Progress::DONE, None);
    let mut session = Session::new(api, &mut trial);
    let newest = if build(&mut session) { session.live.last().copied() } else { None };
    let newest = newest.map(|newest| Newest {
        calls: session.encode(),
        text: session.script.as_ref().map_or(String::new(), |script| script.expression(newest)),
        object: session.objects[newest].take(),
    });
    let _ = session.end(Ok(()));
    newest
}

fn replay(api: &Api, calls: &Value, mode: Mode) -> Option<Newest> {
    run(api, Source::simplest(), mode, &|session| session.replay(calls).is_ok())
}

fn draw(api: &Api, source: &mut Source) -> Option<Newest> {
    let (index, hints) = (source.index, source.hints);
    let newest = (0..if source.is_symbolic { 1 } else { TRIES }).find_map(|_| {
        let own = if source.is_symbolic {
            Source::symbolic(source.bound(), hints)
        } else {
            Source::new(source.next(), index, hints)
        };
        run(api, own, Mode::FAST, &|session| explore::explore(session, STEPS).is_ok())
    });
    if newest.is_none() {
        source.rejected = Some("no sequence of calls gave an object");
    }
    newest
}

impl<T: Sequences> Built<T> {
    fn of(mut newest: Newest) -> Self {
        Self { object: consumed::<T>(&mut newest.object).into(), calls: newest.calls, changed: None }
    }
}

impl<T: Sequences> Deref for Built<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object.get_or_init(|| {
            let newest = replay(Api::of::<T>(), &self.calls, Mode::FAST);
            consumed(&mut newest.expect("the same calls build the object again").object)
        })
    }
}

impl<T: Sequences + Clone + fmt::Debug> DerefMut for Built<T> {
    fn deref_mut(&mut self) -> &mut T {
        let _ = &**self;
        self.changed = Some((T::clone, |object| format!("{object:?}")));
        self.object.get_mut().expect("it has just been built")
    }
}

impl<T: Sequences> Clone for Built<T> {
    fn clone(&self) -> Self {
        Self {
            calls: self.calls.clone(),
            object: self.changed.map_or_else(OnceCell::new, |(clone, _)| clone(self).into()),
            changed: self.changed,
        }
    }
}

impl<T: Sequences> fmt::Debug for Built<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls =
            || replay(Api::of::<T>(), &self.calls, Mode::FULL).map_or(String::new(), |newest| newest.text);
        f.write_str(&self.changed.map_or_else(calls, |(_, show)| show(self)))
    }
}

impl<T: Sequences> Drawable for Built<T> {
    fn draw(source: &mut Source) -> Self {
        let none = || Self { calls: Value::Tuple(Vec::new()), object: OnceCell::new(), changed: None };
        draw(Api::of::<T>(), source).map_or_else(none, Self::of)
    }

    fn encode(&self) -> Value {
        self.changed
            .map_or_else(|| self.calls.clone(), |(_, show)| Value::Tuple(vec![Value::text(&show(self))]))
    }

    fn decode(value: &Value) -> Option<Self> {
        replay(Api::of::<T>(), value, Mode::FAST).map(Self::of)
    }
}

/// Chooses how an argument is kept: as it is, or `Built`.
#[derive(Debug)]
pub struct Keep<const BUILT: bool>;

/// The result of that choice.
pub trait Kept<T> {
    /// The type that a case keeps.
    type Type;
}

impl<T> Kept<T> for Keep<false> {
    type Type = T;
}

impl<T> Kept<T> for Keep<true> {
    type Type = Built<T>;
}

/// Gets the object out of what may be `Built`.
#[derive(Debug)]
pub struct Unbuilt<T>(pub T);

impl<T: Sequences> Unbuilt<Built<T>> {
    /// It is.
    ///
    /// # Panics
    /// If the same calls do not build the object again.
    pub fn probed(self) -> T {
        let _ = &*self.0;
        self.0.object.into_inner().expect("it has just been built")
    }
}

impl<'a, T: Sequences> Unbuilt<&'a Built<T>> {
    /// It is.
    pub fn probed(self) -> &'a T {
        self.0
    }
}
