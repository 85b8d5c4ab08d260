//! What the generated code of a harness calls.
#![allow(unsafe_code)]

use std::any::Any;
use std::ptr::NonNull;

use super::objects::{Erased, Objects};
use crate::draw::Chooser;
use crate::input::{Input, draw_argument};
use crate::value::Value;

/// The generated functions, and the types that they have drawn.
#[derive(Clone, Copy)]
pub struct Harness {
    pub calls: &'static [fn(&mut Passing<'_>)],
    pub types: &'static [DrawnType],
}

/// An [`Input`] type.
pub struct DrawnType {
    pub(super) draw: fn(&mut Chooser) -> Value,
    pub(super) decode: fn(&Value) -> Option<Erased>,
    /// The value with the bounds that its type gives it, and as Rust.
    pub(super) record: fn(&Value) -> Option<(Value, String)>,
}

impl DrawnType {
    pub const fn of<T: Input>() -> Self {
        Self {
            draw: |chooser| draw_argument::<T>(chooser).encode(),
            decode: |value| T::decode(value).map(Erased::owning),
            record: |value| T::decode(value).map(|value| (value.encode(), value.code())),
        }
    }
}

/// The arguments and results of one call. The arguments are numbered with the objects first, and then the values.
///
/// Its references claim to be `'static`. [`serve`](super::serve) says what makes that sound.
pub struct Passing<'a> {
    pub(super) objects: &'a mut Objects,
    pub(super) chosen: &'a [usize],
    pub(super) values: &'a mut [Erased],
    pub(super) products: Vec<(usize, Erased)>,
    pub(super) broken_law: Option<usize>,
    pub(super) text: Option<String>,
}

impl Passing<'_> {
    fn argument(&mut self, at: usize) -> &mut Erased {
        match self.chosen.get(at) {
            Some(&object) => self.objects.get(object),
            None => &mut self.values[at - self.chosen.len()],
        }
    }

    pub fn owned<T: Any>(&mut self, at: usize) -> T {
        self.argument(at).take()
    }

    pub fn shared<T: Any + ?Sized>(&mut self, at: usize) -> &'static T {
        // SAFETY: the object is live, and whatever borrowed it uniquely has been dropped. What comes to hold this reference
        // is dropped before the object is changed or dropped.
        unsafe { self.argument(at).pointer::<T>().as_ref() }
    }

    pub fn unique<T: Any + ?Sized>(&mut self, at: usize) -> &'static mut T {
        // SAFETY: the object is live, owned or uniquely borrowed, and no other argument; all that borrowed it has been
        // dropped. What comes to hold this reference is dropped before the object is used again.
        unsafe { self.argument(at).pointer::<T>().as_mut() }
    }

    pub fn keep_owned<T: Any>(&mut self, product: usize, object: T) {
        self.products.push((product, Erased::owning(object)));
    }

    pub fn keep_shared<T: Any + ?Sized>(&mut self, product: usize, object: &'static T) {
        self.products.push((product, Erased::pointing(NonNull::from(object))));
    }

    pub fn keep_unique<T: Any + ?Sized>(&mut self, product: usize, object: &'static mut T) {
        self.products.push((product, Erased::pointing(NonNull::from(object))));
    }

    /// Offers a text that the call returned as an argument for later cases: what a crate writes, it can often read.
    pub fn keep_text(&mut self, text: &str) {
        self.text = (text.len() <= super::machine::MAX_TEXT).then(|| text.to_owned());
    }

    /// The same for bytes.
    pub fn keep_bytes(&mut self, bytes: &[u8]) {
        self.text =
            (bytes.len() <= super::machine::MAX_TEXT).then(|| bytes.iter().map(|&b| b as char).collect());
    }

    /// Says whether the law with this number holds.
    pub fn law(&mut self, number: usize, holds: bool) {
        if !holds {
            self.broken_law.get_or_insert(number);
        }
    }
}
