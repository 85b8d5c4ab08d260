//! Running one sequence: its objects, and the calls so far.

use super::api::Api;
use super::call::{CallOutput, Pool};
use super::excuses::{ExcusedPanic, PanicCause, is_small};
use super::oracle::{Judge, Oracle};
use super::script::{Line, Script};
use super::{Call, Object, Returns};
use crate::engine::{Phase, Stop, Trial};
use crate::support::{Panic, catch};
use crate::value::Value;

/// The most objects that a method may take.
pub(crate) const MAX_OBJECTS: usize = 4;

/// The objects that a call takes, numbered in order of creation. Entries beyond the method's count are unused.
pub(crate) type ObjectIds = [usize; MAX_OBJECTS];

/// A call that was made.
#[derive(Clone)]
pub(crate) struct CallRecord {
    pub(crate) method: usize,
    pub(crate) objects: ObjectIds,
    pub(crate) values: Vec<Value>,
    /// The object that it returned.
    pub(crate) result: Option<usize>,
}

/// The result of trying a call, unless it failed.
pub(crate) enum Attempt {
    Made,
    /// A `requires` or a domain ruled the call out.
    Illegal,
    /// The call panicked as its method documents, and may have left its object in any state.
    DocumentedPanic(Box<Panic>),
}

pub(crate) struct Session<'a> {
    pub(crate) api: &'a Api,
    pub(crate) trial: &'a mut Trial,
    pub(crate) objects: Vec<Object>,
    /// The objects that have not been consumed.
    pub(crate) live: Vec<usize>,
    pub(crate) calls: Vec<CallRecord>,
    pub(super) pool: Pool,
    pub(super) excused: Vec<ExcusedPanic>,
    pub(crate) script: Option<Script>,
    pub(crate) output: CallOutput,
    /// `None` once the oracle has nothing more to say about the sequence.
    pub(super) judge: Option<Box<dyn Judge + 'a>>,
    /// Whether only calls that the judge admits are made.
    pub(super) is_steering: bool,
    oracle: Option<&'a dyn Oracle>,
}

impl<'a> Session<'a> {
    pub(super) fn new(api: &'a Api, trial: &'a mut Trial) -> Self {
        // What a call drew is always kept: later calls may take it again, or repeat the call.
        trial.draws.chooser.recording = true;
        let script = trial.mode.record.then(|| Script::new(&api.block));
        Self {
            api,
            trial,
            objects: Vec::new(),
            live: Vec::new(),
            calls: Vec::new(),
            pool: Pool::default(),
            excused: Vec::new(),
            script,
            output: CallOutput::default(),
            judge: None,
            is_steering: false,
            oracle: None,
        }
    }

    /// Call this before the first call of the sequence.
    pub(super) fn judge_by(&mut self, oracle: Option<&'a dyn Oracle>) {
        (self.oracle, self.judge, self.is_steering) = (oracle, oracle.map(Oracle::new_judge), false);
    }

    /// Makes a call with these values, or with drawn ones.
    pub(crate) fn perform(
        &mut self,
        method: usize,
        objects: ObjectIds,
        values: Option<&[Value]>,
    ) -> Result<Attempt, Stop> {
        let known = &self.api.methods[method];
        let count = known.objects.len();
        let mut taken: [Object; MAX_OBJECTS] = [None, None, None, None];
        let (all, mut i) = (self.objects.as_mut_slice(), 0);
        while i < count {
            taken[i] = all[objects[i]].take();
            i += 1;
        }
        self.trial.draws.begin_call(values);
        self.trial.phase = Phase::Domain;
        let mut call = Call {
            trial: self.trial,
            pool: if values.is_none() { Some(&mut self.pool) } else { None },
            describing: self.script.is_some(),
            names: match &self.script {
                Some(script) => objects[..count].iter().map(|&object| script.variable(object)).collect(),
                None => Vec::new(),
            },
            path: self.api.block.path,
            line: None,
            began: false,
            made: None,
            output: &mut self.output,
            steering: None,
        };
        call.output.wants_value = false;
        if let Some(judge) = &self.judge {
            (call.output.wants_value, call.output.value) = (known.returns == Returns::Other, None);
            call.steering = (self.is_steering && values.is_none()).then_some((&**judge, known, objects));
        }
        let result = catch(&mut || (known.run)(&mut call, &mut taken));
        let Call { line, began, made, .. } = call;
        i = 0;
        while i < count {
            all[objects[i]] = taken[i].take();
            if all[objects[i]].is_none() {
                self.live.retain(|&object| object != objects[i]);
            }
            i += 1;
        }
        let result = match result {
            Ok(Err(Stop::Skip(_))) if !began => return Ok(Attempt::Illegal),
            Err(panic) if !began && (self.trial.phase == Phase::Domain || panic.is_overflow()) => {
                self.leave_out(method, panic);
                return Ok(Attempt::Illegal);
            }
            Err(panic) if known.may_panic && self.trial.phase == Phase::Source && !panic.is_overflow() => {
                self.excused.push(ExcusedPanic {
                    method,
                    excuse: PanicCause::Documented,
                    panic: panic.clone(),
                });
                Ok(Attempt::DocumentedPanic(panic))
            }
            Err(panic) => Err(Stop::Panic(panic)),
            Ok(Err(stop)) => Err(stop),
            Ok(Ok(())) => Ok(Attempt::Made),
        };
        self.record(CallRecord { method, objects, values: Vec::new(), result: None }, made, line);
        if let Ok(Attempt::Made) = result {
            self.check_last_call()?;
        }
        result
    }

    /// Notes a call that was not made, as one of its clauses panicked.
    fn leave_out(&mut self, method: usize, panic: Box<Panic>) {
        let limit = "a call is left out if its domain panics, or its `requires` or `old` overflows";
        self.trial.draws.chooser.note_limit(limit);
        let mut values = self.calls.iter().flat_map(|call| &call.values).chain(self.trial.draws.recorded());
        let is_in_old = matches!(self.trial.phase, Phase::Ensures(_)) && !self.trial.draws.is_replay;
        let excuse =
            if is_in_old && values.all(is_small) { PanicCause::OldOverflow } else { PanicCause::LeftOut };
        self.excused.push(ExcusedPanic { method, excuse, panic });
    }

    fn record(&mut self, mut made: CallRecord, object: Object, line: Option<Box<Line>>) {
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

    /// Starts afresh and makes these calls again. Returns the old objects.
    pub(super) fn rebuild(&mut self, calls: &[CallRecord]) -> Result<Vec<Object>, Stop> {
        let old = std::mem::take(&mut self.objects);
        self.script = self.script.take().map(|_| Script::new(&self.api.block));
        self.judge_by(self.oracle);
        self.live.clear();
        self.calls.clear();
        for call in calls {
            let can_call = self.are_live(call.method, &call.objects);
            match can_call.then(|| self.perform(call.method, call.objects, Some(&call.values))).transpose()? {
                Some(Attempt::Made) => {}
                Some(Attempt::DocumentedPanic(panic)) => return Err(Stop::Panic(panic)),
                _ => return Err(Stop::skip("the same calls went another way the second time")),
            }
        }
        Ok(old)
    }

    /// Whether all the objects that a call would take are live.
    pub(super) fn are_live(&self, method: usize, objects: &ObjectIds) -> bool {
        let is_live = |object: &usize| matches!(self.objects.get(*object), Some(Some(_)));
        match self.api.methods[method].taken(objects) {
            [only] => is_live(only),
            taken => taken.iter().all(is_live),
        }
    }

    #[inline(always)]
    pub(crate) fn last_call(&self) -> &CallRecord {
        let [.., last] = self.calls.as_slice() else { unreachable!("a call has been made") };
        last
    }

    pub(super) fn has_called_a_method(&self) -> bool {
        self.calls.iter().any(|call| !self.api.methods[call.method].only_creates())
    }

    pub(super) fn count(&self, counts: &mut [u64]) {
        let (calls, mut i) = (&self.calls[..], 0);
        while i < calls.len() {
            counts[calls[i].method] += 1;
            i += 1;
        }
    }

    /// Drops the objects, which may panic too, and stores the evidence in the trial.
    pub(super) fn end(mut self, mut result: Result<(), Stop>) -> Result<(), Stop> {
        let mut objects = std::mem::take(&mut self.objects);
        if self.trial.mode.stop_call.is_some() {
            // It may be a `drop` that crashes.
            objects.drain(..).for_each(std::mem::forget);
        }
        // One at a time, as a second panic while unwinding would abort.
        while let Some(mut object) = objects.pop() {
            if let (Err(panic), Ok(())) = (catch(&mut || drop(object.take())), &result) {
                self.trial.phase = Phase::Source;
                self.script.iter_mut().for_each(|script| script.log.method = "drop");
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

/// Drops objects that are not part of the sequence, so that a panic in `drop` does not fail the case.
pub(super) fn drop_quietly(objects: Vec<Object>) {
    for mut object in objects {
        let _ = catch(&mut || drop(object.take()));
    }
}
