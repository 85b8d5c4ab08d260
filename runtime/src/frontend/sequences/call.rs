//! One call of one method, as generated code goes through it.

use std::any::{Any, TypeId};
use std::fmt::Debug;

use super::api::Aliases;
use super::oracle::Judge;
use super::reference::{CallReferences, ITEMS};
use super::script::{Binding, Line};
use super::session::ObjectIds;
use super::{Api, Method, Object};
use crate::draw::{comparable_text, debug_value};
use crate::engine::{CANDIDATES, Content, Phase, Stop, Trial};
use crate::input::{ArgumentOps, DomainRef, Draws, Skip};
use crate::support::{CollectVec, catch};
use crate::value::{Point, Value};

/// How many values of each type are kept.
const MAX_POOLED: usize = 24;

/// The values that the calls of a sequence took and returned, for each type that some call has taken.
#[derive(Default)]
pub(super) struct Pool {
    types: Vec<(TypeId, Vec<Value>)>,
    /// The arguments that were chosen adaptively, by their types.
    points: Vec<(TypeId, Point)>,
    /// Out of 16 arguments, how many come from here.
    pub(super) reuse: u64,
    /// Whether the values of calls that are given are kept too.
    pub(super) takes_given: bool,
}

impl Pool {
    /// Draws several candidates, and makes the next draw the one farthest from the earlier adaptive choices in this
    /// sequence. A whole sequence cannot be a candidate, as it is only known once it has run.
    fn spread(&mut self, id: TypeId, draws: &mut Draws, draw: &dyn Fn(&mut Draws) -> bool) {
        let earlier: Vec<Point> =
            self.points.iter().filter(|known| known.0 == id).map(|known| known.1.clone()).collect_vec();
        let candidates = (0..CANDIDATES).filter_map(|_| draw(draws).then(|| draws.take_last()).flatten());
        let placed = candidates.map(|value| (Point::of(std::slice::from_ref(&value)), value));
        let scored = placed.map(|(point, value)| (point.isolation(&earlier, -1.0), point, value));
        if let Some((_, point, value)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            self.points.push((id, point));
            draws.give(value);
        }
    }

    fn values_of(&mut self, id: TypeId) -> Option<&mut Vec<Value>> {
        let (types, mut at) = (&mut self.types[..], 0);
        while at < types.len() && types[at].0 != id {
            at += 1;
        }
        if at < types.len() { Some(&mut types[at].1) } else { None }
    }
}

fn remember(values: &mut Vec<Value>, value: Value, at: u64) {
    if values.len() < MAX_POOLED { values.push(value) } else { values[at as usize % MAX_POOLED] = value }
}

/// Whether this is a float that no draw would give: not finite, or of an extreme size. Passing those back would blame a
/// type for what it makes of a NaN, and would let repeated products overflow.
fn is_undrawn_float(value: &Value) -> bool {
    match value {
        // The float is a field with a range of its own.
        Value::Float(x) if x.min.is_finite() && x.max.is_finite() => !(x.min..=x.max).contains(&x.value),
        Value::Float(x) => {
            x.value != 0.0 && !(1e-3..=if x.single { 1024.0 } else { 1e6 }).contains(&x.value.abs())
        }
        Value::Sample(sample) => sample.plain.as_ref().is_some_and(|plain| plain.any(&is_undrawn_float)),
        _ => false,
    }
}

/// What the last call returned, in the forms that are wanted.
#[derive(Default)]
pub(crate) struct CallOutput {
    pub(super) wants_text: bool,
    pub(super) text: Option<String>,
    pub(super) wants_value: bool,
    pub(crate) value: Option<Value>,
}

/// Runs the result of a `&self` method if it is an iterator, whose work would otherwise never happen.
pub struct IteratorProbe<'a, T>(pub &'a mut T);

impl<T: Iterator<Item: Debug>> IteratorProbe<'_, T> {
    /// The iterator may be endless, so only its first items are taken.
    pub fn run(self, call: &mut Call<'_>) {
        call.line.iter_mut().for_each(|line| line.expression += ITEMS);
        call.trial.trace(true);
        let items: Vec<T::Item> = self.0.take(1000).collect_vec();
        call.trial.trace(false);
        if items.len() == 1000 {
            call.trial.draws.chooser.note_limit("an iterator that a method returns is run for 1,000 items");
        }
        call.output.text = call.output.wants_text.then(|| comparable_text(&items));
        call.output.value = None;
    }
}

pub trait IteratorFallback: Sized {
    #[inline(always)]
    fn run(self, _: &mut Call<'_>) {}
}

impl<T> IteratorFallback for IteratorProbe<'_, T> {}

pub struct Call<'a> {
    pub(super) trial: &'a mut Trial,
    /// `None` in a replay.
    pub(super) pool: Option<&'a mut Pool>,
    /// Whether the call is to be written down as Rust.
    pub describing: bool,
    /// The variables of the objects that it takes.
    pub(super) names: Vec<String>,
    pub(super) api: &'a Api,
    pub(super) method: usize,
    pub(super) line: Option<Box<Line>>,
    /// Whether the method itself was entered.
    pub(super) began: bool,
    pub(super) made: Object,
    pub(super) references: &'a mut CallReferences,
    pub(super) output: &'a mut CallOutput,
    /// The judge that must admit the call, if any, with the method and its objects.
    pub(super) steering: Option<(&'a dyn Judge, &'a Method, ObjectIds)>,
}

impl Call<'_> {
    /// Draws an argument, often one that an earlier call took or returned. It is an error if the domain is empty.
    pub fn argument<T: Any>(
        &mut self,
        ops: &ArgumentOps<T>,
        domain: Option<&DomainRef<'_, T>>,
    ) -> Result<T, Stop> {
        let (is_adaptive, draws) = (self.trial.is_adaptive, &mut self.trial.draws);
        let draw = |draws: &mut Draws| match domain {
            Some(domain) => domain.draw(draws),
            None => (ops.draw)(draws),
        };
        if let (true, Some(pool)) =
            (is_adaptive && !draws.has_given() && draws.chooser.sometimes(2), &mut self.pool)
        {
            pool.spread(TypeId::of::<T>(), draws, &|draws| draw(draws).is_ok());
        }
        let drawn = match (domain, &mut self.pool) {
            (Some(_), _) | (_, None) => draw(draws),
            (None, Some(pool)) => {
                let (r, reuse) = (draws.chooser.next(), pool.reuse);
                let Some(values) = pool.values_of(TypeId::of::<T>()) else {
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
            && let [earlier @ .., last] = draws.recorded()
            && let Some(steered) = judge.steered(method, &objects, earlier.len(), last)
        {
            draws.take_last();
            draws.give(steered);
            return Ok(draw(draws)?);
        }
        match drawn {
            Ok(value) => Ok(value),
            Err(skip) => Err(Stop::Skip(skip)),
        }
    }

    /// Call this before a `requires` or an `old(...)` is evaluated.
    #[inline(always)]
    pub fn checking(&mut self, phase: Phase) {
        self.trial.phase = phase;
    }

    /// The result of a call whose `requires` is false.
    pub const ILLEGAL: Stop = Stop::Skip(Skip("a `requires` was false"));

    /// The variable of the `nth` object that the method takes.
    pub fn name(&self, nth: usize) -> &str {
        &self.names[nth]
    }

    /// The type, as a path in an expression.
    pub fn path(&self) -> &'static str {
        self.api.block.path
    }

    /// Writes the call down. `bindings` are statements that give the arguments their names, for an `ensures`.
    pub fn describe(&mut self, expression: String, bindings: Vec<Binding>) {
        self.line = Some(Box::new(Line { expression, bindings, ..Line::default() }));
    }

    /// Names the parameters that take objects, and the generic ones, so that an `ensures` can be written down.
    pub fn name_parameters(&mut self, parameters: &[&'static str], aliases: Aliases) {
        if let Some(line) = &mut self.line {
            line.aliases = aliases;
            line.objects = parameters.iter().copied().zip(self.names.iter().cloned()).collect_vec();
        }
    }

    /// Call this just before the method. It is an error if the mode ends the case here, or the judge rejects the call.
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
        if self.output.wants_text {
            self.output.text = output.map(comparable_text);
        }
        if self.output.wants_value {
            self.output.value = output.and_then(debug_value);
        }
    }

    /// Offers a returned value to later calls that take its type, unless it holds an extreme float.
    pub fn offer<T: Any>(&mut self, value: Option<&T>, ops: &ArgumentOps<T>) {
        if let (Some(value), Some((encode, _)), Some(pool)) = (value, ops.codec, &mut self.pool)
            && let Some(values) = pool.values_of(TypeId::of::<T>())
        {
            let value = encode(value);
            if matches!(value, Value::Int(_)) || !value.any(&is_undrawn_float) {
                remember(values, value, self.trial.draws.chooser.next());
            }
        }
    }

    /// Adds a returned object to the sequence's objects.
    pub fn adopt<T: Any>(&mut self, object: Option<T>) {
        self.made = object.map(|object| Box::new(object) as _);
    }

    /// Call this before an `ensures` or its `old(...)` is evaluated. `old` has the text of each `old(...)` in it.
    pub fn ensuring(&mut self, text: &'static str, old: &'static [&'static str]) {
        self.trial.phase = Phase::Ensures(text);
        if let Some(line) = &mut self.line {
            line.old = old;
        }
    }

    /// Keeps a value that an `ensures` reads, for the report.
    pub fn show(&mut self, label: &'static str, value: Option<&dyn Debug>) {
        if let (Some(line), Some(value)) = (&mut self.line, value) {
            line.values.extend(catch(&mut || (label, format!("{value:?}"))));
        }
    }
}
