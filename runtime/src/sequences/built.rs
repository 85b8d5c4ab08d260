//! A type with `#[sequences]` as an input to `#[metamorphic]`: an object, kept as the calls that build it.

use std::cell::OnceCell;
use std::fmt;
use std::ops::{Deref, DerefMut};

use super::api::Api;
use super::session::Session;
use super::{Sequences, consumed, explore};
use crate::generate::{Draws, Source};
use crate::input::Drawable;
use crate::run::{Mode, Progress, Trial};
use crate::value::Value;

/// The most calls that build an argument.
const STEPS: usize = 16;

/// An object that was built through its type's API.
pub struct Built<T> {
    calls: Value,
    /// Built when it is first needed, as many copies are never looked at.
    object: OnceCell<T>,
    /// How to copy and show an object that a step has changed, so that its calls no longer give it.
    changed: Option<Changed<T>>,
}

type Changed<T> = (fn(&T) -> T, fn(&T) -> String);

/// Runs `build` in a session of its own, and returns the calls, their text, and the newest object.
fn run<T: Sequences>(
    source: Source,
    mode: Mode,
    build: &dyn Fn(&mut Session<'_>) -> bool,
) -> Option<(Value, String, T)> {
    let (api, mut trial) = (Api::of::<T>(), Trial::new(Draws::new(source), mode, Progress::DONE, None));
    let mut session = Session::new(&api, &mut trial);
    // A sequence that fails is for the type's own test to report.
    let newest = Some(build(&mut session)).filter(|&built| built).and(session.live.last().copied());
    let built = newest.map(|newest| {
        let text = session.script.as_ref().map_or(String::new(), |script| script.block(newest));
        (session.encode(), text, consumed(&mut session.objects[newest]))
    });
    let _ = session.end(Ok(()));
    built
}

fn replay<T: Sequences>(calls: &Value, mode: Mode) -> Option<(Value, String, T)> {
    run(Source::simplest(), mode, &|session| session.replay(calls).is_ok())
}

impl<T: Sequences> Built<T> {
    fn of((calls, _, object): (Value, String, T)) -> Self {
        Self { calls, object: object.into(), changed: None }
    }
}

impl<T: Sequences> Deref for Built<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.object
            .get_or_init(|| replay(&self.calls, Mode::FAST).expect("the same calls build the object again").2)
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
        let calls = || replay::<T>(&self.calls, Mode::FULL).map_or(String::new(), |built| built.1);
        f.write_str(&self.changed.map_or_else(calls, |(_, show)| show(self)))
    }
}

impl<T: Sequences> Drawable for Built<T> {
    fn draw(source: &mut Source) -> Self {
        let (index, hints) = (source.index, source.hints);
        let mut tries = (0..if source.is_symbolic { 1 } else { 8 }).map(|_| {
            let own = if source.is_symbolic {
                Source::symbolic(source.bound(), hints)
            } else {
                Source::new(source.next(), index, hints)
            };
            run(own, Mode::FAST, &|session| explore::explore(session, STEPS).is_ok())
        });
        let built = tries.find_map(|built| built.map(Self::of));
        built.unwrap_or_else(|| {
            source.rejected = Some("no sequence of calls gave an object");
            Self { calls: Value::Tuple(Vec::new()), object: OnceCell::new(), changed: None }
        })
    }

    fn encode(&self) -> Value {
        self.changed
            .map_or_else(|| self.calls.clone(), |(_, show)| Value::Tuple(vec![Value::text(&show(self))]))
    }

    fn decode(value: &Value) -> Option<Self> {
        replay(value, Mode::FAST).map(Self::of)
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
