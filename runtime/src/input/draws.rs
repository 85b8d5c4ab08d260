//! Draws that can be recorded and replayed.
//!
//! A passing case records nothing. A failing one is drawn again and recorded as values, which the shrinker
//! changes and plays back.

use std::fmt;
use std::rc::Rc;

use super::domain::{Domain, Whole};
use super::{Input, draw_argument};
use crate::draw::{Chooser, Shuffle};
use crate::support::sorted_positions;
use crate::value::{Case, Float, ListKind, Value};

/// Why a step does not apply to an input. The case is discarded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Skip(pub(crate) &'static str);

impl Skip {
    pub(crate) const WRONG_TYPE: Self = Self("a value does not fit its type");
    pub(crate) const OUTSIDE_DOMAIN: Self = Self("a value lay outside its domain");
    pub(crate) const REPEAT: Self = Self("the source had been tried");
    pub(crate) const EMPTY_DOMAIN: Self = Self("a domain was empty");

    /// The reason is shown if no case is left to check, as in "the list had no negative element".
    pub const fn new(reason: &'static str) -> Self {
        Self(reason)
    }
}

/// Where a [`Step`](crate::relations::Step) gets its random choices.
///
/// What a step draws here is part of the case: a seed fixes it, and it shrinks with the input.
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub struct Draws {
    pub(crate) chooser: Chooser,
    /// The case whose arguments are being played back, and how many of them have been. They must be used.
    arguments: Option<(Rc<Case>, usize)>,
    /// Whether there are such arguments.
    strict: bool,
    /// The operands to play back, in reverse order. One that no longer fits a shrunk input is redrawn.
    given: Vec<Value>,
    recorded: Vec<Value>,
    /// The buffer for permutations.
    order: Vec<usize>,
    /// Set when a step's own arithmetic rounded, so that the follow-up is not quite what the relation means.
    pub(crate) rounded: bool,
    /// Whether anything was drawn, besides given arguments.
    pub(crate) used: bool,
    /// Whether the case is a sequence that was given whole.
    pub(crate) is_replay: bool,
}

impl fmt::Debug for Draws {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Draws").finish_non_exhaustive()
    }
}

impl Draws {
    #[inline(always)]
    pub(crate) fn new(chooser: Chooser) -> Self {
        Self {
            chooser,
            arguments: None,
            given: Vec::new(),
            strict: false,
            recorded: Vec::new(),
            order: Vec::new(),
            rounded: false,
            used: false,
            is_replay: false,
        }
    }

    /// Forgets the last case, but leaves the chooser as it is.
    #[inline(always)]
    pub(crate) fn restart(&mut self) {
        self.begin_call(None);
        if self.strict {
            self.end_arguments();
        }
        (self.rounded, self.used, self.is_replay) = (false, false, false);
    }

    /// Makes the arguments of this case the next draws.
    pub(crate) fn play_arguments(&mut self, case: Rc<Case>) {
        (self.arguments, self.strict) = (Some((case, 0)), true);
    }

    /// Ends the playing of arguments, and returns their case.
    pub(crate) fn end_arguments(&mut self) -> Option<Rc<Case>> {
        self.strict = false;
        self.arguments.take().map(|(case, _)| case)
    }

    /// Makes these the next draws.
    pub(crate) fn play(&mut self, mut given: Vec<Value>) {
        given.reverse();
        self.given = given;
    }

    #[inline(always)]
    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    #[inline(always)]
    fn next_given(&mut self) -> Option<Value> {
        self.used = true;
        self.given.pop()
    }

    /// Takes the given case, for a sequence to decode itself.
    pub(crate) fn take_given(&mut self) -> Option<Rc<Case>> {
        self.is_replay = self.strict;
        self.end_arguments()
    }

    /// Begins a call of a sequence. Its draws play back `values`, except for those that do not fit.
    pub(crate) fn begin_call(&mut self, values: Option<&[Value]>) {
        if !self.given.is_empty() || !self.recorded.is_empty() {
            (self.given, self.recorded) = (Vec::new(), Vec::new());
        }
        if let Some(values) = values {
            self.given.extend(values.iter().rev().cloned());
        }
        self.chooser.rejected = None;
    }

    /// Makes this the next draw.
    pub(crate) fn give(&mut self, value: Value) {
        self.given.push(value);
    }

    pub(crate) fn has_given(&self) -> bool {
        !self.given.is_empty()
    }

    /// Removes the last draw from the record.
    pub(crate) fn take_last(&mut self) -> Option<Value> {
        self.recorded.pop()
    }

    pub(crate) fn recorded(&self) -> &[Value] {
        &self.recorded
    }

    pub(crate) fn take_recorded(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.recorded)
    }

    /// Draws any value of a type.
    ///
    /// # Errors
    /// Skips the case if the conditions of a derived type could not be met.
    pub fn any<T: Input>(&mut self) -> Result<T, Skip> {
        // Nearly every draw is neither played back nor recorded.
        if self.strict || !self.given.is_empty() || self.chooser.recording {
            return self.within(&Whole);
        }
        self.used = true;
        let value = draw_argument(&mut self.chooser);
        match self.chooser.rejected {
            Some(reason) => Err(Skip(reason)),
            None => Ok(value),
        }
    }

    /// Draws a value of a range, a regex or a strategy.
    ///
    /// # Errors
    /// Skips the case if the domain is empty.
    pub fn within<T>(&mut self, domain: &(impl Domain<T> + ?Sized)) -> Result<T, Skip> {
        self.shaped(domain, &mut |chooser| domain.draw(chooser))
    }

    /// Like [`Self::within`], but `draw` makes any new value, so that a step can favour the values that matter to it.
    pub(crate) fn shaped<T>(
        &mut self,
        domain: &(impl Domain<T> + ?Sized),
        draw: &mut dyn FnMut(&mut Chooser) -> Option<T>,
    ) -> Result<T, Skip> {
        let replayed = if let Some((case, played)) = &mut self.arguments {
            *played += 1;
            let given = case.arguments.get(*played - 1).filter(|given| !given.is_hole());
            self.used |= given.is_none();
            given.map(|given| domain.decode(given).ok_or(Skip::WRONG_TYPE)).transpose()?
        } else {
            self.next_given().and_then(|given| domain.decode(&given)).filter(|value| domain.contains(value))
        };
        let value = match replayed {
            Some(value) => value,
            None => draw(&mut self.chooser).ok_or(Skip::EMPTY_DOMAIN)?,
        };
        if let Some(reason) = self.chooser.rejected {
            return Err(Skip::new(reason));
        }
        if self.chooser.recording {
            self.recorded.push(domain.encode(&value));
        }
        Ok(value)
    }

    /// Draws a position below `count`. The first and the last are favoured.
    ///
    /// # Errors
    /// Skips the case if `count` is zero.
    pub fn position(&mut self, count: usize) -> Result<usize, Skip> {
        if count == 0 {
            return Err(Skip::new("there was no element to choose"));
        }
        let at = match self.next_given() {
            Some(Value::Int(at)) => at.value.magnitude.min(count as u128 - 1) as usize,
            _ => self.chooser.step_position(count),
        };
        if self.chooser.recording {
            self.recorded.push(Value::position(at, count));
        }
        Ok(at)
    }

    /// In place of [`Self::permutation`], if that need be neither played back nor recorded. It gives the same order, with no
    /// list of positions.
    #[inline(always)]
    pub(crate) fn shuffle(&mut self, count: usize) -> Option<Shuffle> {
        if self.chooser.recording || !self.given.is_empty() || !self.chooser.shuffles() {
            return None;
        }
        self.used = true;
        Some(self.chooser.shuffle(count))
    }

    /// Another order of `count` elements, which must be at least two: element `i` of the result is the old `order[i]`.
    ///
    /// It is recorded as the new place of each old element, which still makes sense after the shrinker has
    /// deleted an element together with its place.
    pub(crate) fn permutation(&mut self, count: usize) -> &[usize] {
        let given = self.next_given();
        if self.order.len() < count {
            self.order = vec![0; count];
        }
        let order = &mut self.order[..count];
        match given {
            Some(Value::List(_, places)) => {
                let place =
                    |i| if let Some(Value::Int(at)) = places.get(i) { at.value.magnitude } else { u128::MAX };
                order.copy_from_slice(&sorted_positions(count, &|a, b| place(a).cmp(&place(b))));
                if order.is_sorted() {
                    order.swap(count - 2, count - 1);
                }
            }
            _ => self.chooser.permute(order),
        }
        if self.chooser.recording {
            let mut places = vec![Value::Bool(false); count];
            for (place, &old) in order.iter().enumerate() {
                places[old] = Value::position(place, count);
            }
            self.recorded.push(Value::List(ListKind::Items, places));
        }
        order
    }

    /// `count` fractions from -1 to 1. They are recorded as a list, so that shrinking can delete one with its element.
    pub(crate) fn fractions(&mut self, count: usize) -> Vec<f64> {
        let fraction = |given: Option<&Value>| match given {
            Some(Value::Float(x)) => x.value.clamp(-1.0, 1.0),
            _ => 0.0,
        };
        let fractions: Vec<f64> = match self.next_given() {
            Some(Value::List(_, given)) => (0..count).map(|i| fraction(given.get(i))).collect(),
            _ => (0..count).map(|_| self.chooser.float_in(-1.0, 1.0, false)).collect(),
        };
        if self.chooser.recording {
            let encode = |&value| Value::Float(Float { value, single: false, min: -1.0, max: 1.0 });
            self.recorded.push(Value::List(ListKind::Items, fractions.iter().map(encode).collect()));
        }
        fractions
    }
}
