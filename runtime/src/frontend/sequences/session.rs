//! Running one sequence: its objects, and the calls so far.

use std::rc::Rc;

use super::api::Api;
use super::call::{CallOutput, Pool};
use super::excuses::{ExcusedPanic, PanicCause, is_small};
use super::oracle::{Judge, Oracle};
use super::reference::CallReferences;
use super::script::{Line, Script};
use super::{Call, Object, Returns};
use crate::engine::{Phase, Stop, Trial};
use crate::support::{CollectVec, Panic, catch};
use crate::value::{Case, Value};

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
    /// The reference of each object, if the type has one. It is gone once the object has changed without it.
    pub(super) references: Vec<Object>,
    /// False where objects are only being built.
    pub(super) compares: bool,
    /// Each method whose result was to be compared with the reference's, and whether it could be.
    pub(super) comparisons: Vec<(usize, bool)>,
    /// Those of the call that is being made. Making them anew for each call would slow down every type.
    pub(super) call_references: CallReferences,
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
    /// The examples of each method, or nothing if no method has any, and whether such a method takes no other values.
    pub(super) examples: &'a [Vec<Rc<Case>>],
    pub(super) takes_only_examples: bool,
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
            references: Vec::new(),
            compares: api.block.reference.is_some(),
            comparisons: Vec::new(),
            call_references: CallReferences::default(),
            live: Vec::new(),
            calls: Vec::new(),
            pool: Pool::default(),
            excused: Vec::new(),
            script,
            output: CallOutput::default(),
            judge: None,
            is_steering: false,
            oracle: None,
            examples: &[],
            takes_only_examples: false,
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
        if self.compares {
            self.call_references.ty = self.api.block.reference;
            (0..count).for_each(|i| self.call_references.taken[i] = self.references[objects[i]].take());
        }
        self.trial.draws.begin_call(values);
        self.trial.phase = Phase::Domain;
        let mut call = Call {
            trial: self.trial,
            pool: if values.is_none() || self.pool.takes_given { Some(&mut self.pool) } else { None },
            describing: self.script.is_some(),
            names: match &self.script {
                Some(script) => objects[..count].iter().map(|&object| script.variable(object)).collect_vec(),
                None => Vec::new(),
            },
            api: self.api,
            method,
            line: None,
            began: false,
            made: None,
            references: &mut self.call_references,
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
        if self.compares && !began {
            self.call_references.has_followed = true;
            self.keep_references(method, &objects[..count]);
        }
        let result = match result {
            Ok(Err(Stop::Skip(_))) if !began => return Ok(Attempt::Illegal),
            Err(_) if !began && self.trial.draws.chooser.rejected.take().is_some() => {
                return Ok(Attempt::Illegal);
            }
            // A naive reference may overflow where the type does not. It was lent, and so is gone.
            Err(panic)
                if matches!(self.trial.phase, Phase::Reference(_))
                    && panic.is_overflow()
                    && !self.is_small() =>
            {
                Ok(Attempt::Made)
            }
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
        if self.compares {
            self.keep_references(method, &objects[..count]);
        }
        if let Ok(Attempt::Made) = result {
            self.check_last_call()?;
        }
        result
    }

    /// Whether no argument so far is large enough to excuse an overflow.
    fn is_small(&self) -> bool {
        self.calls.iter().flat_map(|call| &call.values).chain(self.trial.draws.recorded()).all(is_small)
    }

    /// Notes a call that was not made, as one of its clauses panicked.
    fn leave_out(&mut self, method: usize, panic: Box<Panic>) {
        let limit = "a call is left out if its domain panics, or its `requires` or `old` overflows";
        self.trial.draws.chooser.note_limit(limit);
        let is_in_old = matches!(self.trial.phase, Phase::Ensures(_)) && !self.trial.draws.is_replay;
        let excuse = if is_in_old && self.is_small() { PanicCause::OldOverflow } else { PanicCause::LeftOut };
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
        self.references.clear();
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
        if result.is_ok() {
            self.note_end();
        }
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
            if let (Some(script), Phase::Reference(_), Err(_)) = (&mut self.script, self.trial.phase, &result)
            {
                script.conclude_reference();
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
