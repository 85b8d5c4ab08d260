//! Running one sequence: its objects, and the calls so far.

use super::api::Api;
use super::call::{Observed, Pool};
use super::oracle::{Judge, Oracle};
use super::script::{Line, Script};
use super::{Call, Object, Returns};
use crate::engine::{Phase, Stop, Trial};
use crate::support::{Panic, catch};
use crate::value::Value;

/// The most objects that a method may take.
pub(crate) const MAX_OBJECTS: usize = 4;

/// A call that was made.
#[derive(Clone)]
pub(crate) struct CallRecord {
    pub(crate) method: usize,
    /// The objects that it took, by their order of creation.
    pub(crate) objects: [usize; MAX_OBJECTS],
    pub(crate) values: Vec<Value>,
    /// The object that it returned.
    pub(crate) result: Option<usize>,
}

/// What came of trying a call, if it did not fail.
pub(crate) enum Attempt {
    Made,
    /// A `requires` or a domain ruled it out.
    Illegal,
    /// It panicked as its method documents, and may have left its object in any state.
    DocumentedPanic(Box<Panic>),
}

pub(crate) struct Session<'a> {
    pub(crate) api: &'a Api,
    pub(crate) trial: &'a mut Trial,
    pub(crate) objects: Vec<Object>,
    /// The objects that have not been consumed.
    pub(crate) live: Vec<usize>,
    pub(crate) calls: Vec<CallRecord>,
    pub(crate) pool: Pool,
    /// The methods whose panics were excused.
    pub(crate) excused: Vec<usize>,
    pub(crate) script: Option<Script>,
    /// What the last call returned, if `observing`.
    pub(crate) observed: Option<Observed>,
    pub(crate) observing: bool,
    /// What the last call returned, if there is a judge.
    pub(crate) returned: Option<Value>,
    /// For as long as the oracle has something to say about the sequence.
    pub(crate) judge: Option<Box<dyn Judge + 'a>>,
    /// Whether only calls that the judge admits are made.
    pub(crate) is_steering: bool,
    oracle: Option<&'a dyn Oracle>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(api: &'a Api, trial: &'a mut Trial) -> Self {
        // What a call drew is always kept: later calls may take it again, or repeat the call.
        trial.draws.chooser.recording = true;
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
            returned: None,
            judge: None,
            is_steering: false,
            oracle: None,
        }
    }

    /// To be called before the first call.
    pub(crate) fn judge_by(&mut self, oracle: Option<&'a dyn Oracle>) {
        (self.oracle, self.judge, self.is_steering) = (oracle, oracle.map(Oracle::new_judge), false);
    }

    /// Makes a call with these values, or with drawn ones.
    pub(crate) fn perform(
        &mut self,
        method: usize,
        objects: [usize; MAX_OBJECTS],
        values: Option<&[Value]>,
    ) -> Result<Attempt, Stop> {
        let known = &self.api.methods[method];
        let count = known.objects.len();
        let mut taken: [Object; MAX_OBJECTS] = [None, None, None, None];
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
            observing: self.observing,
            observed: None,
            wants_returned: self.judge.is_some() && known.returns == Returns::Other,
            returned: None,
            steering: match &self.judge {
                Some(judge) if self.is_steering && values.is_none() => Some((&**judge, known, objects)),
                _ => None,
            },
        };
        let result = catch(&mut || (known.run)(&mut call, &mut taken));
        let Call { line, began, made, observed, returned, .. } = call;
        (self.observed, self.returned) = (observed, returned);
        i = 0;
        while i < count {
            self.objects[objects[i]] = taken[i].take();
            if self.objects[objects[i]].is_none() {
                self.live.retain(|&object| object != objects[i]);
            }
            i += 1;
        }
        let result = match result {
            Ok(Err(Stop::Skip(_))) if !began => return Ok(Attempt::Illegal),
            Err(panic) if !began && (self.trial.phase == Phase::Domain || panic.is_overflow()) => {
                let limit = "a call is left out if its domain panics, or its `requires` or `old` overflows";
                self.trial.draws.chooser.note_limit(limit);
                return Ok(Attempt::Illegal);
            }
            Err(panic) if known.may_panic && self.trial.phase == Phase::Source && !panic.is_overflow() => {
                Ok(Attempt::DocumentedPanic(panic))
            }
            Err(panic) => Err(Stop::Panic(panic)),
            Ok(Err(stop)) => Err(stop),
            Ok(Ok(())) => Ok(Attempt::Made),
        };
        self.note(CallRecord { method, objects, values: Vec::new(), result: None }, made, line);
        if let Ok(Attempt::Made) = result {
            self.check_last_call()?;
        }
        result
    }

    fn note(&mut self, mut made: CallRecord, object: Object, line: Option<Box<Line>>) {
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
    pub(crate) fn rebuild(&mut self, calls: &[CallRecord]) -> Result<Vec<Object>, Stop> {
        let (old, script) = (std::mem::take(&mut self.objects), self.script.take());
        self.script = script.map(|_| Script::new(&self.api.block));
        self.judge_by(self.oracle);
        self.live.clear();
        self.calls.clear();
        for call in calls {
            let is_there = call.objects[..self.api.methods[call.method].objects.len()]
                .iter()
                .all(|object| self.live.contains(object));
            match is_there.then(|| self.perform(call.method, call.objects, Some(&call.values))).transpose()? {
                Some(Attempt::Made) => {}
                Some(Attempt::DocumentedPanic(panic)) => return Err(Stop::Panic(panic)),
                _ => return Err(Stop::skip("the same calls went another way the second time")),
            }
        }
        Ok(old)
    }

    pub(crate) fn has_called_a_method(&self) -> bool {
        self.calls.iter().any(|call| !self.api.methods[call.method].only_creates())
    }

    pub(crate) fn count(&self, counts: &mut [(u64, u64)]) {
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
    pub(crate) fn end(mut self, result: Result<(), Stop>) -> Result<(), Stop> {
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
                result = Err(Stop::Panic(panic));
            }
        }
        if self.script.is_some() || !matches!(result, Ok(()) | Err(Stop::Skip(_))) {
            self.trial.evidence().case.arguments = vec![self.encode()];
            if let (Some(script), Phase::Ensures(text)) = (&mut self.script, self.trial.phase) {
                script.conclude_ensures(text);
            }
            self.trial.evidence().log = self.script.map(Script::into_log);
        }
        result
    }
}

/// Drops objects that are no part of the sequence, so that a panic in doing so is no fault of it.
pub(crate) fn discard(objects: Vec<Object>) {
    for mut object in objects {
        let _ = catch(&mut || drop(object.take()));
    }
}
