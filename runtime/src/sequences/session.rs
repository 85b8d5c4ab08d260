//! Running one sequence: its objects, the calls so far, and the checks after each.

use super::api::Api;
use super::call::{Observed, Pool};
use super::judge::Judge;
use super::script::{Line, Script, with_self};
use super::{Call, Object};
use crate::model::Model;
use crate::relations::Skip;
use crate::run::{Panic, Phase, Stop, Trial, catch};
use crate::symbolic;
use crate::value::{ListKind, Record, Value};

/// The most objects that a method may take.
pub(super) const MOST_TAKEN: usize = 4;

/// A call that was made.
#[derive(Clone)]
pub(super) struct Made {
    pub(super) method: usize,
    /// The objects that it took, by their order of creation.
    pub(super) objects: [usize; MOST_TAKEN],
    pub(super) values: Vec<Value>,
    /// The object that it returned.
    pub(super) result: Option<usize>,
}

/// Why a sequence cannot go on.
pub(super) enum Ended {
    Stopped(Stop),
    Panicked(Panic),
    /// A panic that the method documents.
    Excused(Panic),
}

pub(super) struct Session<'a> {
    pub(super) api: &'a Api,
    pub(super) trial: &'a mut Trial,
    pub(super) objects: Vec<Object>,
    /// The objects that have not been consumed.
    pub(super) live: Vec<usize>,
    pub(super) calls: Vec<Made>,
    pub(super) pool: Pool,
    /// The methods whose panics were excused.
    pub(super) excused: Vec<usize>,
    pub(super) script: Option<Script>,
    /// What the last call returned, if `observing`.
    pub(super) observed: Option<Observed>,
    pub(super) observing: bool,
    /// For as long as a model has something to say of the sequence.
    pub(super) judge: Option<Judge<'a>>,
    model: Option<&'a Model>,
}

impl<'a> Session<'a> {
    pub(super) fn new(api: &'a Api, trial: &'a mut Trial) -> Self {
        // What a call drew is always kept: later calls may take it again, or repeat the call.
        trial.draws.source.recording = true;
        let script = trial.mode.record.then(|| Script::new(&api.block));
        let (objects, live, calls, excused) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Self {
            api,
            trial,
            objects,
            live,
            calls,
            pool: Pool::default(),
            excused,
            script,
            observed: None,
            observing: false,
            judge: None,
            model: None,
        }
    }

    /// To be called before the first call.
    pub(super) fn judge_by(&mut self, model: Option<&'a Model>) {
        (self.model, self.judge) = (model, model.map(Judge::new));
    }

    /// Makes a call with these values, or with drawn ones. False if it is not legal just now.
    pub(super) fn perform(
        &mut self,
        method: usize,
        objects: [usize; MOST_TAKEN],
        values: Option<&[Value]>,
    ) -> Result<bool, Ended> {
        let known = &self.api.methods[method];
        let count = known.objects.len();
        let mut taken: [Object; MOST_TAKEN] = [None, None, None, None];
        let mut i = 0;
        while i < count {
            taken[i] = self.objects[objects[i]].take();
            i += 1;
        }
        self.trial.draws.begin_call(values);
        self.trial.phase = Phase::Domain;
        let names = self.script.as_ref().map_or(Vec::new(), |script| {
            objects[..count].iter().map(|&object| script.variable(object)).collect()
        });
        let mut call = Call {
            trial: self.trial,
            pool: if values.is_none() { Some(&mut self.pool) } else { None },
            describing: self.script.is_some(),
            names,
            path: self.api.block.path,
            line: None,
            began: false,
            made: None,
            show: match self.judge {
                Some(_) => Some(symbolic::readable),
                None if self.observing => Some(symbolic::comparable),
                None => None,
            },
            steering: match &self.judge {
                Some(judge) if judge.is_steering && values.is_none() => Some((judge, known, objects)),
                _ => None,
            },
            observed: None,
        };
        let result = catch(&mut || (known.run)(&mut call, &mut taken));
        let Call { line, began, made, observed, .. } = call;
        self.observed = observed;
        i = 0;
        while i < count {
            self.objects[objects[i]] = taken[i].take();
            if self.objects[objects[i]].is_none() {
                self.live.retain(|&object| object != objects[i]);
            }
            i += 1;
        }
        let result = match result {
            Ok(Err(Stop::Skip(_))) if !began => return Ok(false),
            Err(panic) if !began && (self.trial.phase == Phase::Domain || panic.is_overflow()) => {
                self.trial
                    .draws
                    .source
                    .note("a call is left out if its domain panics, or its `requires` or `old` overflows");
                return Ok(false);
            }
            Err(panic) if known.may_panic && self.trial.phase == Phase::Source && !panic.is_overflow() => {
                Err(Ended::Excused(panic))
            }
            Err(panic) => Err(Ended::Panicked(panic)),
            Ok(Err(stop)) => Err(Ended::Stopped(stop)),
            Ok(Ok(())) => Ok(()),
        };
        self.note(Made { method, objects, values: Vec::new(), result: None }, made, line);
        result?;
        self.check_last_call()?;
        Ok(true)
    }

    fn note(&mut self, mut made: Made, object: Object, line: Option<Box<Line>>) {
        made.values = self.trial.draws.take_recorded();
        if object.is_some() {
            made.result = Some(self.objects.len());
            self.live.push(self.objects.len());
            self.objects.push(object);
        }
        if let Some(script) = &mut self.script {
            script.push(line.map_or_else(Line::default, |line| *line), &self.api.methods[made.method], &made);
        }
        self.calls.push(made);
    }

    /// Checks the objects that the last call touched.
    fn check_last_call(&mut self) -> Result<(), Ended> {
        if self.trial.mode.stop_call.is_some() {
            return Ok(());
        }
        let last = &self.calls[self.calls.len() - 1];
        let (method, objects, result) = (&self.api.methods[last.method], last.objects, last.result);
        // Laws cost more than most calls do, so a search looks only now and then. A replay always does.
        let with_laws = self.api.block.laws.eq.is_some()
            && (self.trial.draws.is_replay || result.is_some() || self.calls.len() % 3 == 0);
        let mut i = 0;
        while i <= method.objects.len() {
            let object = if i < method.objects.len() { Some(objects[i]) } else { result };
            if let Some(object) = object
                && self.objects[object].is_some()
            {
                self.check_invariants(object, method.name)?;
                if with_laws {
                    self.check_laws(object)?;
                }
            }
            i += 1;
        }
        if let (Some(copy), super::laws::CLONE) = (result, method.name) {
            self.check_clone(objects[0], copy)?;
        }
        if self.judge.is_some() { self.check_model() } else { Ok(()) }
    }

    fn check_invariants(&mut self, object: usize, method: &'static str) -> Result<(), Ended> {
        let (invariants, mut at) = (self.api.block.invariants, 0);
        if invariants.is_empty() {
            return Ok(());
        }
        self.trial.phase = Phase::Invariant(method);
        let subject = &mut self.objects[object];
        let result = catch(&mut || {
            while at < invariants.len() && (invariants[at].1)(subject) {
                at += 1;
            }
        });
        if at == invariants.len() {
            return Ok(());
        }
        if let Some(script) = &mut self.script {
            let condition = with_self(invariants[at].0, &script.variable(object), self.api.block.path);
            script
                .conclude(format!("invariant({})", invariants[at].0), vec![format!("assert!({condition});")]);
        }
        Err(result.map_or_else(Ended::Panicked, |()| Ended::Stopped(Stop::Rejected)))
    }

    /// Makes the calls of a recorded case. Those that are no longer legal are left out.
    pub(super) fn replay(&mut self, calls: &Value) -> Result<(), Ended> {
        const MISFIT: Ended = Ended::Stopped(Stop::Skip(Skip::MISFIT));
        for call in calls.items().ok_or(MISFIT)? {
            let Value::Record(call) = call else { return Err(MISFIT) };
            let method = self.api.methods.iter().position(|method| method.name == call.name).ok_or(MISFIT)?;
            let known = &self.api.methods[method];
            if call.fields.len() != known.objects.len() + known.values {
                return Err(MISFIT);
            }
            let (wanted, values) = call.fields.split_at(known.objects.len());
            let Some(objects) = self.nearest(wanted) else { continue };
            match self.perform(method, objects, Some(values)) {
                Err(Ended::Excused(_)) => {
                    return Err(Ended::Stopped(Stop::Skip(Skip("a method panicked as it documents"))));
                }
                other => other?,
            };
        }
        Ok(())
    }

    /// Different live objects, each the wanted one or else the nearest, as deleting a call renumbers them.
    fn nearest(&self, wanted: &[Value]) -> Option<[usize; MOST_TAKEN]> {
        let mut objects = [0; MOST_TAKEN];
        for (i, wanted) in wanted.iter().enumerate() {
            let Value::Int(wanted) = wanted else { return None };
            let free = self.live.iter().filter(|object| !objects[..i].contains(object));
            objects[i] = *free.min_by_key(|&&object| (object as u128).abs_diff(wanted.value.magnitude))?;
        }
        Some(objects)
    }

    /// Starts afresh, and makes these calls again. Returns the objects so far.
    pub(super) fn rebuild(&mut self, calls: &[Made]) -> Result<Vec<Object>, Ended> {
        let (old, script) = (std::mem::take(&mut self.objects), self.script.take());
        self.script = script.map(|_| Script::new(&self.api.block));
        self.judge_by(self.model);
        self.live.clear();
        self.calls.clear();
        for call in calls {
            let is_there = call.objects[..self.api.methods[call.method].objects.len()]
                .iter()
                .all(|object| self.live.contains(object));
            if !is_there || !self.perform(call.method, call.objects, Some(&call.values))? {
                return Err(Ended::Stopped(Stop::Skip(Skip(
                    "the same calls went another way the second time",
                ))));
            }
        }
        Ok(old)
    }

    pub(super) fn has_called_a_method(&self) -> bool {
        let is_stated = |call: &Made| {
            !self.api.methods[call.method].is_constructor()
                && self.api.methods[call.method].name != super::laws::CLONE
        };
        self.calls.iter().any(is_stated)
    }

    pub(super) fn count(&self, counts: &mut [(u64, u64)]) {
        let (calls, mut i) = (&self.calls[..], 0);
        while i < calls.len() {
            counts[calls[i].method].0 += 1;
            i += 1;
        }
        for &method in &self.excused {
            counts[method].1 += 1;
        }
    }

    /// The calls as a value: each a record named after its method, with its objects and then its other arguments.
    pub(super) fn encode(&self) -> Value {
        let mut created = 0;
        let calls = self.calls.iter().map(|call| {
            let method = &self.api.methods[call.method];
            let objects =
                call.objects[..method.objects.len()].iter().map(|&object| Value::position(object, created));
            let fields = objects.chain(call.values.iter().cloned()).collect();
            created += usize::from(call.result.is_some());
            Value::Record(Box::new(Record {
                name: method.name.into(),
                labels: Vec::new(),
                fields,
                family: None,
            }))
        });
        Value::List(ListKind::Items, calls.collect())
    }

    /// Drops the objects, which may panic too, and leaves the evidence with the trial.
    pub(super) fn end(mut self, result: Result<(), Ended>) -> Result<(), Ended> {
        let mut objects = std::mem::take(&mut self.objects);
        if self.trial.mode.stop_call.is_some() {
            // It may be a `drop` that crashes.
            objects.drain(..).for_each(std::mem::forget);
        }
        // One at a time, as a second panic while unwinding would abort.
        let mut result = result;
        while let Some(mut object) = objects.pop() {
            if let (Err(panic), Ok(())) = (catch(&mut || drop(object.take())), &result) {
                self.trial.phase = Phase::Source;
                self.script.iter_mut().for_each(|script| script.method = "drop");
                result = Err(Ended::Panicked(panic));
            }
        }
        if self.script.is_some() || !matches!(result, Ok(()) | Err(Ended::Stopped(Stop::Skip(_)))) {
            self.trial.evidence().case.arguments = vec![self.encode()];
            if let (Some(script), Phase::Ensures(text)) = (&mut self.script, self.trial.phase) {
                script.conclude_ensures(text);
            }
            self.trial.evidence().script = self.script;
        }
        result
    }
}

/// Drops objects that are no part of the sequence, so that a panic in doing so is no fault of it.
pub(super) fn discard(objects: Vec<Object>) {
    for mut object in objects {
        let _ = catch(&mut || drop(object.take()));
    }
}
