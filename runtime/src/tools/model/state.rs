//! Turning objects, arguments and results into the values that formulas read.
#![allow(unsafe_code)]

use std::fmt::Debug;
use std::mem::MaybeUninit;

use crate::draw::debug_value;
use crate::input::{Drawable, Input};
use crate::report::storage;
use crate::support::catch;
use crate::value::Value;

/// Where the model of a type is kept.
pub struct ModelFile {
    /// The type's name in messages.
    pub name: &'static str,
    /// The folder of the package at build time.
    pub package: Option<&'static str>,
    /// The kind and name of its cargo target.
    pub target: &'static str,
    /// The path of the type's test module, starting with the name of the crate.
    pub module: &'static str,
    /// The integer literals of its main block.
    pub literals: &'static [u128],
}

impl ModelFile {
    #[inline]
    pub(super) fn path(&self) -> String {
        storage::shown_path(&storage::package(self.package), "models", self.target, self.module, ".txt")
    }
}

/// A type with `#[sequences]`, as a model sees it.
pub trait HasState: 'static {
    const MODEL_FILE: ModelFile;

    /// Adds the observers, and the fields that the main block mentions.
    fn show(&self, state: &mut State);
}

/// The fields and observers of an object, with their values.
#[derive(Default)]
pub struct State(Vec<(&'static str, Value)>);

impl State {
    pub fn of<T: HasState>(object: &T) -> Value {
        let mut state = Self::default();
        object.show(&mut state);
        Value::record("Self", state.0)
    }

    /// Adds a field or an observer. One that panics is seen as `None`.
    #[inline]
    pub fn add(&mut self, name: &'static str, look: &dyn Fn() -> Option<Value>) {
        self.0.push((name, catch(&mut || look()).ok().flatten().unwrap_or_else(|| None::<()>.encode())));
    }
}

/// Gives `look` a field of `_object`. In a packed struct it cannot be borrowed, so `look` gets a copy; or, if the
/// field owns something, is not called.
///
/// # Safety
/// `field` must point to a valid value that the borrow of `_object` keeps from change.
pub unsafe fn with_field<S, T>(
    _object: &S,
    field: *const T,
    look: impl FnOnce(&T) -> Option<Value>,
) -> Option<Value> {
    // The types' alignments count too, or the state would depend on the object's address.
    if align_of::<S>() >= align_of::<T>() && field.is_aligned() {
        // SAFETY: it is valid and aligned.
        return look(unsafe { &*field });
    }
    if std::mem::needs_drop::<T>() {
        return None;
    }
    // SAFETY: it is valid to read. The copy owns nothing, and is never dropped.
    let copy = unsafe { field.cast::<MaybeUninit<T>>().read_unaligned() };
    // SAFETY: it is a copy of a valid value.
    look(unsafe { copy.assume_init_ref() })
}

/// A probe that encodes an `Input`, or else parses the `Debug` text, or else gives nothing.
pub struct ValueProbe<'a, T>(pub &'a T);

impl<T: Input> ValueProbe<'_, T> {
    /// A model names the parts of a converted value as its `Debug` text does, and not as its seed does.
    pub fn value(self) -> Option<Value> {
        if crate::input::Survey::of::<T>().is_new { debug_value(self.0) } else { Some(self.0.encode()) }
    }
}

/// What an observer returned. It is never taken for an `Input`, as it may borrow.
pub struct Observation<T>(pub T);

impl<T: Debug> Debug for Observation<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// For a type that is only `Debug`.
pub trait ValueFromDebug {
    fn value(self) -> Option<Value>;
}

impl<T: Debug> ValueFromDebug for ValueProbe<'_, T> {
    fn value(self) -> Option<Value> {
        debug_value(self.0)
    }
}

/// For any other type.
pub trait ValueFallback {
    fn value(&self) -> Option<Value> {
        None
    }
}

impl<T> ValueFallback for ValueProbe<'_, T> {}
