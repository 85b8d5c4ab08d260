//! Running one sequence: its objects, and the calls so far.

use super::api::Api;
use super::call::{Observed, Pool};
use super::judge::Judge;
use super::script::{Line, Script};
use super::{Call, Object};
use crate::model::Model;
use crate::relations::Skip;
use crate::run::{Panic, Phase, Stop, Trial, catch};
use crate::symbolic;
use crate::value::Value;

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

impl Ended {
    /// The case is discarded.
    pub(super) fn skipped(reason: &'static str) -> Self {
        Self::Stopped(Stop::Skip(Skip(reason)))
    }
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
                return Err(Ended::skipped("the same calls went another way the second time"));
            }
        }
        Ok(old)
    }

    pub(super) fn has_called_a_method(&self) -> bool {
        self.calls.iter().any(|call| !self.api.methods[call.method].only_creates())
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
