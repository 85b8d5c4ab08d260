//! One call of one method, as generated code goes through it.

use std::any::{Any, TypeId};
use std::fmt::Debug;

use super::oracle::Judge;
use super::script::Line;
use super::session::MAX_OBJECTS;
use super::{Method, Object};
use crate::draw::{comparable_text, debug_value};
use crate::engine::{CANDIDATES, Content, Phase, Stop, Trial};
use crate::input::{ArgumentOps, DomainRef, Draws, Skip};
use crate::value::{Point, Value};

/// How many values of each type are kept.
const POOLED: usize = 24;

/// The values that the calls of a sequence took and returned, for each type that some call has taken.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    types: Vec<(TypeId, Vec<Value>)>,
    /// The arguments that were chosen adaptively, by their types.
    points: Vec<(TypeId, Point)>,
    /// Out of 16 arguments, how many come from here.
    pub(crate) reuse: u64,
}

impl Pool {
    /// Makes the next draw the one, of several, that is farthest from those that were chosen so in this sequence. A
    /// whole sequence cannot be a candidate, as it is only known once it has run.
    fn spread(&mut self, id: TypeId, draws: &mut Draws, draw: &dyn Fn(&mut Draws) -> bool) {
        let earlier: Vec<Point> =
            self.points.iter().filter(|known| known.0 == id).map(|known| known.1.clone()).collect();
        let candidates = (0..CANDIDATES).filter_map(|_| draw(draws).then(|| draws.take_last()).flatten());
        let placed = candidates.map(|value| (Point::of(std::slice::from_ref(&value)), value));
        let scored = placed.map(|(point, value)| (point.isolation(&earlier, -1.0), point, value));
        if let Some((_, point, value)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            self.points.push((id, point));
            draws.give(value);
        }
    }

    fn of(&mut self, id: TypeId) -> Option<&mut Vec<Value>> {
        let (types, mut at) = (&mut self.types[..], 0);
        while at < types.len() && types[at].0 != id {
            at += 1;
        }
        if at < types.len() { Some(&mut types[at].1) } else { None }
    }
}

fn remember(values: &mut Vec<Value>, value: Value, at: u64) {
    if values.len() < POOLED { values.push(value) } else { values[at as usize % POOLED] = value }
}

/// What a method returned, as text; and what follows the call in Rust to get that.
pub(crate) type Observed = (String, &'static str);

/// Asks whether a `&self` method returned an iterator, whose work only happens when it is run.
#[derive(Debug)]
pub struct IteratorProbe<'a, T>(pub &'a mut T);

impl<T: Iterator<Item: Debug>> IteratorProbe<'_, T> {
    /// It did. An endless one is run only so far.
    pub fn run(self, call: &mut Call<'_>) {
        const SUFFIX: &str = ".take(1000).collect::<Vec<_>>()";
        call.line.iter_mut().for_each(|line| line.expression += SUFFIX);
        call.trial.trace(true);
        let items: Vec<T::Item> = self.0.take(1000).collect();
        call.trial.trace(false);
        if items.len() == 1000 {
            call.trial.draws.chooser.note_limit("an iterator that a method returns is run for 1,000 items");
        }
        call.observed = call.observing.then(|| (comparable_text(&items), SUFFIX));
        call.returned = None;
    }
}

/// For any other result.
pub trait IteratorFallback: Sized {
    /// There is nothing to run.
    #[inline(always)]
    fn run(self, _: &mut Call<'_>) {}
}

impl<T> IteratorFallback for IteratorProbe<'_, T> {}

/// The state of one call.
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub struct Call<'a> {
    pub(crate) trial: &'a mut Trial,
    /// `None` in a replay.
    pub(crate) pool: Option<&'a mut Pool>,
    /// Whether the call is to be written down as Rust.
    pub describing: bool,
    /// The variables of the objects that it takes, and the path of their type.
    pub(crate) names: Vec<String>,
    pub(crate) path: &'static str,
    pub(crate) line: Option<Box<Line>>,
    /// Whether the method itself was entered.
    pub(crate) began: bool,
    pub(crate) made: Object,
    /// Whether its result is wanted as text, and that text.
    pub(crate) observing: bool,
    pub(crate) observed: Option<Observed>,
    /// Whether its result is wanted as a value, and that value.
    pub(crate) wants_returned: bool,
    pub(crate) returned: Option<Value>,
    /// If the call is only to be made if a judge admits it: that judge, the method and its objects.
    pub(crate) steering: Option<(&'a dyn Judge, &'a Method, [usize; MAX_OBJECTS])>,
}

impl Call<'_> {
    /// Draws an argument, often one that an earlier call took or returned.
    ///
    /// # Errors
    /// If its domain is empty.
    pub fn argument<T: Any>(
        &mut self,
        ops: &ArgumentOps<T>,
        domain: Option<&DomainRef<'_, T>>,
    ) -> Result<T, Stop> {
        let (is_adaptive, draws) = (self.trial.is_adaptive, &mut self.trial.draws);
        if let (true, Some(pool)) = (is_adaptive && draws.chooser.sometimes(2), &mut self.pool) {
            pool.spread(TypeId::of::<T>(), draws, &|draws| match domain {
                Some(domain) => domain.draw(draws).is_ok(),
                None => (ops.draw)(draws).is_ok(),
            });
        }
        let drawn = match (domain, &mut self.pool) {
            (Some(domain), _) => domain.draw(draws),
            (None, None) => (ops.draw)(draws),
            (None, Some(pool)) => {
                let (r, reuse) = (draws.chooser.next(), pool.reuse);
                let Some(values) = pool.of(TypeId::of::<T>()) else {
                    pool.types.push((TypeId::of::<T>(), Vec::new()));
                    return self.argument(ops, None);
                };
                let is_reused = r & 15 < reuse && !values.is_empty() && !draws.has_given();
                if is_reused {
                    draws.give(values[(r >> 4) as usize % values.len()].clone());
                }
                let drawn = (ops.draw)(draws);
                if let (false, Ok(_), Some(value)) = (is_reused, &drawn, draws.recorded().last()) {
                    remember(values, value.clone(), r >> 4);
                }
                drawn
            }
        };
        if let (Ok(_), Some((judge, method, objects))) = (&drawn, self.steering)
            && let [earlier @ .., last] = self.trial.draws.recorded()
            && let Some(steered) = judge.steered(method, &objects, earlier.len(), last)
        {
            let draws = &mut self.trial.draws;
            draws.take_last();
            draws.give(steered);
            return Ok(match domain {
                Some(domain) => domain.draw(draws),
                None => (ops.draw)(draws),
            }?);
        }
        match drawn {
            Ok(value) => Ok(value),
            Err(skip) => Err(Stop::Skip(skip)),
        }
    }

    /// To be called before a `requires` or an `old(...)` is evaluated.
    #[inline(always)]
    pub fn checking(&mut self, phase: Phase) {
        self.trial.phase = phase;
    }

    /// What a false `requires` gives.
    pub const ILLEGAL: Stop = Stop::Skip(Skip("a `requires` was false"));

    /// The variable of the `nth` object that the method takes.
    pub fn name(&self, nth: usize) -> &str {
        &self.names[nth]
    }

    /// The type, as a path in an expression.
    pub fn path(&self) -> &'static str {
        self.path
    }

    /// Writes the call down. `bindings` are statements that give the arguments their names, for an `ensures`.
    pub fn describe(&mut self, expression: String, bindings: Vec<(&'static str, String)>) {
        self.line = Some(Box::new(Line { expression, bindings, ..Line::default() }));
    }

    /// Gives the names of the parameters that take objects, for the same purpose.
    pub fn name_objects(&mut self, parameters: &[&'static str]) {
        if let Some(line) = &mut self.line {
            line.objects = parameters.iter().copied().zip(self.names.iter().cloned()).collect();
        }
    }

    /// To be called just before the method is.
    ///
    /// # Errors
    /// If the sequence is only to be described up to here, or is steered away from this call.
    pub fn begin(&mut self) -> Result<(), Stop> {
        if let Some((judge, method, objects)) = self.steering
            && !judge.admits(method, &objects, self.trial.draws.recorded())
        {
            return Err(Self::ILLEGAL);
        }
        self.began = true;
        self.trial.calling_next()
    }

    /// Notes what the method returned.
    pub fn returned(&mut self, output: Option<&dyn Debug>) {
        self.trial.returned(None, Content::Value);
        if self.observing {
            self.observed = output.map(|output| (comparable_text(output), ""));
        }
        if self.wants_returned {
            self.returned = output.and_then(debug_value);
        }
    }

    /// Offers a returned value to later calls that take its type.
    pub fn offer<T: Any>(&mut self, value: Option<&T>, ops: &ArgumentOps<T>) {
        if let (Some(value), Some((encode, _)), Some(pool)) = (value, ops.codec, &mut self.pool)
            && let Some(values) = pool.of(TypeId::of::<T>())
        {
            remember(values, encode(value), self.trial.draws.chooser.next());
        }
    }

    /// Adds a returned object to the pool.
    pub fn adopt<T: Any>(&mut self, object: Option<T>) {
        self.made = object.map(|object| Box::new(object) as _);
    }

    /// To be called before an `ensures` is evaluated. `old` has the text of each `old(...)` in it.
    pub fn ensuring(&mut self, text: &'static str, old: &'static [&'static str]) {
        self.trial.phase = Phase::Ensures(text);
        if let Some(line) = &mut self.line {
            line.old = old;
        }
    }
}
