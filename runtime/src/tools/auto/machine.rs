//! Running a sequence of calls.

use std::cell::{Cell, RefCell};
use std::io;
use std::time::{Duration, Instant};

use super::harness::{Harness, Passing};
use super::messages::{CallPanic, Hold, MadeCall, Mishap, Mission, Witness};
use super::objects::{Erased, Objects};
use super::program::{Statement, from_case, is_large, name_of, records, to_case};
use super::trail::{Footprint, Trail};
use crate::engine::{Literal, Property, Stop, Trial};
use crate::input::Skip;
use crate::support::{Panic, catch, stable_hash};
use crate::value::{Case, Value};

/// The longest returned text that is kept, and how many are.
pub(super) const MAX_TEXT: usize = 400;
const MAX_TEXTS: usize = 256;

/// The sandbox has refused something that the last call tried.
pub(super) const REFUSED: Skip = Skip::new("the sandbox refused a call");

pub(super) struct Machine<'a> {
    pub(super) harness: Harness,
    pub(super) mission: &'a Mission,
    /// What the last case did, and how it went wrong.
    pub(super) trail: RefCell<Trail>,
    pub(super) mishap: RefCell<Option<Mishap>>,
    /// Some texts that calls have returned.
    pub(super) texts: RefCell<Vec<Literal>>,
    texts_seen: Cell<usize>,
}

/// What a case owns. Values may be lent to objects, so they go last.
#[derive(Default)]
struct Heap {
    objects: Objects,
    values: Vec<Erased>,
}

/// Whether a system call has been denied since the last time that this was asked.
fn was_denied() -> bool {
    let was_denied = io::Error::last_os_error().kind() == io::ErrorKind::PermissionDenied;
    if was_denied {
        // Another error takes the place of that one.
        let _ = std::fs::metadata("");
    }
    was_denied
}

impl<'a> Machine<'a> {
    pub(super) fn new(harness: Harness, mission: &'a Mission) -> Self {
        let (trail, mishap, texts) = Default::default();
        Self { harness, mission, trail, mishap, texts, texts_seen: Cell::new(0) }
    }

    /// The program in the text of a case.
    pub(super) fn parse(&self, text: &str) -> Option<Vec<Statement>> {
        let mut program = from_case(&Case::from_root(&Value::parse(text)?));
        self.restore_types(&mut program);
        Some(program)
    }

    /// Gives the values of statements that were read from text the bounds of their types.
    fn restore_types(&self, program: &mut [Statement]) {
        for statement in program {
            for (value, &ty) in statement.values.iter_mut().zip(&self.mission.calls[statement.call].values) {
                if let Some((typed, _)) = (self.harness.types[ty].record)(value) {
                    *value = typed;
                }
            }
        }
    }

    /// The last case, which must have been recorded.
    pub(super) fn witness(&self, mishap: Mishap, is_shrunk: bool) -> Witness {
        Witness {
            calls: self.trail.borrow().0.iter().map(|footprint| footprint.made.clone()).collect(),
            mishap,
            is_shrunk,
        }
    }

    /// Makes the call of one statement, unless its arguments are lacking.
    fn perform(
        &self,
        position: usize,
        record: &Value,
        heap: &mut Heap,
        trial: &mut Trial,
    ) -> Result<(), Stop> {
        let Statement { call, label, objects: names, .. } =
            Statement::head(record).ok_or(Skip::WRONG_TYPE)?;
        let shape = &self.mission.calls[call];
        let Some(chosen) = heap.objects.choose(&shape.objects, &names) else { return Ok(()) };
        let typed = shape.values.iter().map(|&ty| &self.harness.types[ty]).zip(record.children());
        let first_value = heap.values.len();
        heap.values.extend(typed.clone().map_while(|(ty, value)| (ty.decode)(value)));
        if heap.values.len() != first_value + shape.values.len() {
            return Ok(());
        }

        let doomed = heap.objects.in_the_way(&chosen, &shape.objects);
        // The loans that are only assumed can form a circle.
        if doomed.iter().any(|at| chosen.contains(at)) {
            return Ok(());
        }
        let moved = chosen.iter().zip(&shape.objects).filter(|(_, usage)| usage.hold == Hold::Owned);
        let mut made = MadeCall { call, objects: chosen.clone(), ..MadeCall::default() };
        if trial.mode.record {
            made.dropped = doomed.iter().copied().filter(|&at| heap.objects.has_destructor(at)).collect();
            made.values = typed.filter_map(|(ty, value)| Some((ty.record)(value)?.1)).collect();
            made.is_large = record.children().iter().any(is_large);
        }
        let changed = heap.objects.changed_by(&chosen, &shape.objects);
        let ended = doomed.iter().copied().chain(moved.clone().map(|(&at, _)| at)).collect();
        let mut trail = self.trail.borrow_mut();
        trail.0.push(Footprint { made, position, changed, ended, time: Duration::ZERO, checked: None });
        let footprint = trail.0.last_mut().expect("it was just pushed");

        heap.objects.share_loans(&chosen, &shape.objects);
        let (objects, values) = (&mut heap.objects, &mut heap.values[first_value..]);
        let mut passing =
            Passing { objects, chosen: &chosen, values, products: Vec::new(), broken_law: None, text: None };
        let started = Instant::now();
        trial.calling_next()?;
        let result = catch(&mut || {
            doomed.iter().for_each(|&at| passing.objects.remove(at));
            self.harness.calls[call](&mut passing);
        });
        trial.trace(false);
        footprint.time = started.elapsed();

        let Passing { products, broken_law, text, .. } = passing;
        moved.for_each(|(&at, _)| heap.objects.remove(at));
        for (product, object) in products {
            let from = (&chosen[..], &shape.objects[..]);
            let at = heap.objects.add(name_of(label, product), &shape.products[product], object, from);
            footprint.made.products.push((product, at));
        }
        let verdict = (call * 2 + usize::from(broken_law.is_some())) as u64;
        footprint.checked = text.as_ref().filter(|_| shape.laws > 0).map(|text| stable_hash(verdict, text));
        self.remember(text);
        // A refusal on another thread shows only in the message.
        let names_denial = result.as_ref().is_err_and(|panic| panic.message.contains("Permission denied"));
        if self.mission.is_sandboxed && (was_denied() || names_denial) {
            return Err(REFUSED.into());
        }
        result.map_err(|panic| self.panicked(call, *panic))?;
        broken_law
            .map_or(Ok(()), |law| Err(self.failed(call, Mishap::Law(law), format!("law {law} of {call}"))))
    }

    fn remember(&self, text: Option<String>) {
        let Some(text) = text else { return };
        let (mut texts, seen) = (self.texts.borrow_mut(), self.texts_seen.replace(self.texts_seen.get() + 1));
        match texts.get_mut(seen % MAX_TEXTS) {
            Some(old) => *old = Literal::Text(text),
            None => texts.push(Literal::Text(text)),
        }
    }

    fn panicked(&self, call: usize, panic: Panic) -> Stop {
        let (is_overflow, location) = (panic.is_overflow(), panic.location.unwrap_or_default());
        let panic = CallPanic { message: panic.message, location: location.clone(), is_overflow };
        self.failed(call, Mishap::Panic(panic), location)
    }

    /// The engine shrinks a failure to one at the same place. One line may panic rightly for one function and wrongly for
    /// another, so the place includes the function.
    fn failed(&self, call: usize, mishap: Mishap, place: String) -> Stop {
        self.mishap.replace(Some(mishap));
        let location = Some(place + " in " + &self.mission.calls[call].family.to_string());
        Stop::Panic(Box::new(Panic { message: String::new(), location }))
    }

    fn run_case(&self, case: &Case, trial: &mut Trial) -> Result<(), Stop> {
        let mut heap = Heap::default();
        let mut statements = records(case).iter().enumerate();
        let result =
            statements.try_for_each(|(position, record)| self.perform(position, record, &mut heap, trial));
        if trial.mode.stop_call.is_some() {
            // It may have been a destructor that never returned.
            std::mem::forget(heap);
            return result;
        }
        let mut first_panic = None;
        while let Err(panic) = catch(&mut || heap.objects.clear()) {
            first_panic.get_or_insert(panic);
        }
        let last = self.trail.borrow().0.last().map(|footprint| footprint.made.call);
        match (result, first_panic.zip(last)) {
            (Ok(()), Some(_)) if self.mission.is_sandboxed && was_denied() => Err(REFUSED.into()),
            (Ok(()), Some((panic, last))) => Err(self.panicked(last, *panic)),
            (result, _) => result,
        }
    }
}

impl Property for Machine<'_> {
    fn run(&self, trial: &mut Trial) -> Result<(), Stop> {
        let case = trial.draws.take_given().ok_or(Skip::WRONG_TYPE)?;
        self.trail.borrow_mut().0.clear();
        self.mishap.take();
        was_denied();
        let result = self.run_case(&case, trial);
        if trial.mode.record {
            let mut program = self.trail.borrow().whole_program(&case);
            self.restore_types(&mut program);
            trial.evidence().case = to_case(program);
        }
        result
    }
}
