//! Generating a sequence. Each call is chosen after the earlier ones have run.
//!
//! Each run has a plan of its own: a subset of the methods, a number of objects, how much it repeats. Even odds for
//! all would keep a container nearly empty, as `pop` undoes `push` and `clear` undoes everything.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::Access;
use super::session::{Attempt, CallRecord, MAX_OBJECTS, ObjectIds, Session, drop_quietly};
use crate::draw::Chooser;
use crate::engine::Stop;

/// How many documented panics a sequence recovers from, by making its legal calls again.
const MAX_RECOVERIES: usize = 3;
/// A sequence ends after two calls this slow, as they may double its object. One alone may be due to a busy machine.
const SLOW_CALL: Duration = Duration::from_millis(20);
/// Objects are not combined once they stand for this many calls, as combining may double their size each time.
const MAX_OBJECT_WEIGHT: usize = 1000;
/// The most calls of a sequence that a judge steers. Each costs many times as much as an ordinary call.
const MAX_STEERED_STEPS: usize = 24;

/// Makes a sequence of at most this many calls in another way, or returns `None` to let [`explore`] make it.
type Planner = fn(&mut Session<'_>, usize) -> Option<Result<(), Stop>>;

/// The planner is global, as an argument that is built by calls can be drawn anywhere.
pub(crate) static PLANNER: OnceLock<Planner> = OnceLock::new();

struct SequencePlan {
    /// The running totals of the methods' weights: one list counts only constructors, the other only the rest.
    odds: [Vec<u64>; 2],
    length: usize,
    /// How many objects constructors should keep alive.
    objects: usize,
    /// One call in this many starts a burst of its method.
    bursts: u64,
    /// The call after which an object is built a second time, in another order.
    twin_at: usize,
}

impl SequencePlan {
    fn draw(session: &mut Session<'_>, steps: usize) -> Self {
        let (methods, chooser) = (&session.api.methods, &mut session.trial.draws.chooser);
        chooser.favour_collisions();
        let r = chooser.next();
        let mut odds = [Vec::with_capacity(methods.len()), Vec::with_capacity(methods.len())];
        let (mut totals, mut takes) = ([0, 0], 1);
        // A large API gets small subsets too.
        let keep = [16, 12, 8, 8, 8, (64 / methods.len() as u64).clamp(1, 8)][(r % 6) as usize];
        for method in methods {
            let roll = chooser.next();
            let changes = method.objects.first().is_some_and(|&access| access != Access::Shared);
            let spread = if r & 256 == 0 { 2 } else { 1 << (roll >> 8 & 3) };
            let weight = u64::from(method.weight) * spread * (1 + changes as u64);
            // A method that is left out keeps a trace of its weight, in case nothing else can be called.
            totals[!method.is_constructor() as usize] += if roll & 15 < keep { weight << 12 } else { weight };
            takes = if roll & 15 < keep { takes.max(method.objects.len()) } else { takes };
            odds[0].push(totals[0]);
            odds[1].push(totals[1]);
        }
        let usual = [8, 24, steps, steps][(r >> 9 & 3) as usize];
        let longest = if chooser.index < 32 { 2 + chooser.index as usize } else { usual };
        let length = 1 + (r >> 32) as usize % longest.min(steps);
        let compares = takes > 1 || session.api.block.laws.eq.is_some();
        session.pool.reuse = [2, 6, 8, 12][(r >> 11 & 3) as usize];
        let objects = [1, 1, 1, 1 + compares as usize, 2, 2 + 2 * compares as usize];
        Self {
            odds,
            length: length.max(2).min(steps),
            objects: takes.max(objects[(r >> 13) as u8 as usize % 6]),
            bursts: [u64::MAX, u64::MAX, 16, 4][(r >> 21 & 3) as usize],
            twin_at: if compares && r >> 23 & 3 == 0 { 1 + chooser.below(length.min(8)) } else { usize::MAX },
        }
    }

    fn choose(&self, constructor: bool, chooser: &mut Chooser) -> Option<usize> {
        let odds = &self.odds[!constructor as usize][..];
        if odds.is_empty() || odds[odds.len() - 1] == 0 {
            return None;
        }
        let (roll, mut method) = (chooser.next() % odds[odds.len() - 1], 0);
        while odds[method] <= roll {
            method += 1;
        }
        Some(method)
    }
}

pub(super) fn explore(session: &mut Session<'_>, steps: usize) -> Result<(), Stop> {
    if session.api.methods.is_empty() {
        return Ok(());
    }
    if let Some(result) = PLANNER.get().and_then(|planner| planner(session, steps)) {
        return result;
    }
    let mut plan = SequencePlan::draw(session, steps);
    // A judge admits few random calls, and can only blame those that it admits.
    session.is_steering = session.judge.is_some() && session.trial.draws.chooser.one_in(2);
    if session.is_steering {
        plan.length = plan.length.min(MAX_STEERED_STEPS);
    }
    // How many calls each object stands for.
    let mut weights: Vec<usize> = Vec::new();
    let (mut burst, mut last, mut refused) = (0, (0, [0; MAX_OBJECTS]), 0);
    let (mut clock, mut recoveries) = (Instant::now(), 0);
    let mut was_slow = false;
    while session.calls.len() < plan.length && refused < 8 + plan.length {
        if session.calls.len() >= plan.twin_at {
            plan.twin_at = usize::MAX;
            build_twin(session, steps)?;
            continue;
        }
        let next = if burst > 0 { again(session, last) } else { next_call(session, &plan) };
        let Some((method, objects)) = next else {
            (burst, refused) = (0, refused + 1);
            continue;
        };
        weights.resize(session.objects.len() + 1, 1);
        let taken = session.api.methods[method].taken(&objects);
        let weight = match taken {
            [] | [_] => weights[objects[0]] + 1,
            _ => taken.iter().map(|&object| weights[object]).sum(),
        };
        let was_made = weight < MAX_OBJECT_WEIGHT.max(2 * steps)
            && match session.perform(method, objects, None)? {
                Attempt::DocumentedPanic(_) => {
                    // The illegal call is not extended, and may have left its object in any state.
                    let mut legal = std::mem::take(&mut session.calls);
                    legal.pop();
                    recoveries += 1;
                    drop_quietly(session.rebuild(&legal)?);
                    if recoveries > MAX_RECOVERIES {
                        break;
                    }
                    false
                }
                attempt => matches!(attempt, Attempt::Made),
            };
        if !was_made {
            // If the judge admits few calls, stop steering, so that the other checks still get their turn.
            session.is_steering &= refused < 8 || session.calls.len() > 1;
            (burst, refused) = (0, refused + 1);
            continue;
        }
        match (session.last_call().result, session.api.methods[method].objects) {
            (_, []) | (None, [Access::Shared, ..]) => {}
            (result, _) => weights[result.unwrap_or(objects[0])] = weight,
        }
        let chooser = &mut session.trial.draws.chooser;
        if burst > 0 {
            burst -= 1;
        } else if plan.bursts != u64::MAX && !taken.is_empty() && chooser.one_in(plan.bursts) {
            burst = 1 + chooser.below(plan.length * 2 / 3 + 1);
        }
        last = (method, objects);
        let started = std::mem::replace(&mut clock, Instant::now());
        if clock.duration_since(started).as_millis() > SLOW_CALL.as_millis()
            && session.has_called_a_method()
            && std::mem::replace(&mut was_slow, true)
        {
            break;
        }
    }
    Ok(())
}

fn next_call(session: &mut Session<'_>, plan: &SequencePlan) -> Option<(usize, ObjectIds)> {
    let (live, chooser) = (&session.live[..], &mut session.trial.draws.chooser);
    let constructs = live.is_empty() || (live.len() < plan.objects && chooser.one_in(3));
    let method = match plan.choose(constructs, chooser) {
        Some(method) => method,
        None => plan.choose(true, chooser)?,
    };
    let count = session.api.methods[method].objects.len();
    if count > live.len() {
        return Some((plan.choose(true, chooser)?, [0; MAX_OBJECTS]));
    }
    // Where methods keep returning objects, the newest are used, so that changes build on each other.
    let window = live.len().min(plan.objects.max(count) + 1);
    let (mut objects, mut i) = ([0; MAX_OBJECTS], 0);
    let first = if window > 1 { chooser.below(window) } else { 0 };
    while i < count {
        objects[i] = live[live.len() - 1 - (first + i) % window];
        i += 1;
    }
    Some((method, objects))
}

/// The last call once more, on the object that it returned if there is one.
fn again(session: &Session<'_>, (method, mut objects): (usize, ObjectIds)) -> Option<(usize, ObjectIds)> {
    if let Some(result) = session.calls.last()?.result {
        objects[0] = result;
    }
    session.are_live(method, &objects).then_some((method, objects))
}

/// Builds the newest object again from its own calls, shuffled, which often gives the same contents.
fn build_twin(session: &mut Session<'_>, steps: usize) -> Result<(), Stop> {
    let Some(&(mut object)) = session.live.last() else { return Ok(()) };
    let mut route: Vec<CallRecord> = Vec::new();
    for call in session.calls.iter().rev() {
        match session.api.methods[call.method].objects {
            [] if call.result == Some(object) => route.push(call.clone()),
            [_] if call.result == Some(object) || (call.objects[0] == object && call.result.is_none()) => {
                object = call.objects[0];
                route.push(call.clone());
            }
            _ => {}
        }
    }
    let methods = &session.api.methods;
    let Some(constructor) = route.pop().filter(|call| methods[call.method].is_constructor()) else {
        return Ok(());
    };
    let (count, chooser) = (route.len(), &mut session.trial.draws.chooser);
    let order = if count > 1 { chooser.permutation(count) } else { (0..count).collect() };
    let calls = [&constructor].into_iter().chain(order.into_iter().map(|at| &route[at]));
    let mut twin = None;
    for (nth, call) in calls.take(steps - session.calls.len()).enumerate() {
        let can_call = nth == 0 || twin.is_some_and(|twin| session.live.contains(&twin));
        // The new order may not be legal, and there is nothing to learn from a documented panic.
        if !can_call || methods[call.method].may_panic {
            continue;
        }
        let objects = [twin.unwrap_or(0); MAX_OBJECTS];
        if let Attempt::Made = session.perform(call.method, objects, Some(&call.values))? {
            twin = session.last_call().result.or(twin);
        }
    }
    Ok(())
}
