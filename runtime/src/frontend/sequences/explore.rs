//! Generating a sequence. Each call is chosen after the earlier ones have run.
//!
//! Each run has a plan of its own: a subset of the methods, a number of objects, how much it repeats. Even odds for
//! all would keep a container nearly empty, as `pop` undoes `push` and `clear` undoes everything.

use std::sync::OnceLock;

use super::pace::Pace;
use super::session::{Attempt, CallRecord, MAX_OBJECTS, ObjectIds, Session, drop_quietly};
use super::{Access, Method};
use crate::draw::{Chooser, Theme};
use crate::engine::Stop;
use crate::support::CollectVec;
use crate::value::Value;

/// How many documented panics a sequence recovers from, by making its legal calls again.
const MAX_RECOVERIES: usize = 3;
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
    /// Up to this call, only this method is called, with new values. The later calls mostly take those values again,
    /// and so change or remove what lies in the middle of a large object.
    turn: Option<(usize, usize)>,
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
        let compares = takes > 1 || session.api.block.laws.has_any();
        session.pool.reuse = [2, 6, 8, 12][(r >> 11 & 3) as usize];
        let objects = [1, 1, 1, 1 + compares as usize, 2, 2 + 2 * compares as usize];
        let (mut length, mut turn) = (length, None);
        if chooser.index >= 32
            && r >> 25 & 3 == 0
            && let Some(grower) = grower(methods, chooser)
        {
            let grown = 4 + chooser.below([8, 16, steps / 2 + 1][(r >> 27 & 15) as usize % 3]);
            (length, turn, session.pool.reuse) = (grown + 1 + length % (2 * grown), Some((grown, grower)), 0);
            chooser.theme.ints = [Theme::VARIED.ints[2]; 4];
            chooser.theme.repeats = 0;
        }
        Self {
            odds,
            turn,
            length: length.max(2).min(steps),
            objects: takes.max(objects[(r >> 13) as u8 as usize % 6]),
            bursts: [u64::MAX, u64::MAX, 16, 4][(r >> 21 & 3) as usize],
            twin_at: if compares && r >> 23 & 3 == 0 { 1 + chooser.below(length.min(8)) } else { usize::MAX },
        }
    }

    fn choose(&self, constructor: bool, chooser: &mut Chooser) -> Option<usize> {
        if let (false, Some((_, grower))) = (constructor, self.turn) {
            return Some(grower);
        }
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

/// A method that changes one object and takes values, and so may add to it.
fn grower(methods: &[Method], chooser: &mut Chooser) -> Option<usize> {
    let may_grow = |method: &Method| {
        method.weight > 0 && method.values > 0 && matches!(method.objects, [Access::Unique | Access::Owned])
    };
    let growers: Vec<usize> = (0..methods.len()).filter(|&at| may_grow(&methods[at])).collect_vec();
    growers.get(chooser.position(growers.len().max(1))).copied()
}

pub(super) fn explore(session: &mut Session<'_>, steps: usize) -> Result<(), Stop> {
    if session.api.methods.is_empty() {
        return Ok(());
    }
    if let Some(result) = PLANNER.get().and_then(|planner| planner(session, steps)) {
        return result;
    }
    let plan = SequencePlan::draw(session, steps);
    follow(session, plan, steps)
}

/// Makes these calls, and then draws more from the state in which they end.
pub(super) fn go_on(session: &mut Session<'_>, calls: &[Value], steps: usize) -> Result<(), Stop> {
    (session.trial.draws.is_replay, session.pool.takes_given) = (false, true);
    session.replay_each(calls)?;
    session.pool.takes_given = false;
    let mut plan = SequencePlan::draw(session, steps);
    let made = session.calls.len();
    (plan.length, plan.turn) = (steps.min(made + 1 + plan.length % 24), None);
    follow(session, plan, steps)
}

/// How many calls a call's result stands for, given how many each object does.
fn weight(weights: &[usize], taken: &[usize]) -> usize {
    match taken {
        [] => 1,
        [only] => weights[*only] + 1,
        _ => taken.iter().map(|&object| weights[object]).sum(),
    }
}

/// Notes the weight of the object that a call made or changed.
fn weigh(weights: &mut Vec<usize>, session: &Session<'_>, call: &CallRecord) {
    let method = &session.api.methods[call.method];
    weights.resize(session.objects.len() + 1, 1);
    if !matches!((call.result, method.objects), (_, []) | (None, [Access::Shared, ..])) {
        weights[call.result.unwrap_or(call.objects[0])] = weight(weights, method.taken(&call.objects));
    }
}

fn follow(session: &mut Session<'_>, mut plan: SequencePlan, steps: usize) -> Result<(), Stop> {
    // A judge admits few random calls, and can only blame those that it admits.
    session.is_steering = session.judge.is_some() && session.trial.draws.chooser.one_in(2);
    if session.is_steering {
        plan.length = plan.length.min(MAX_STEERED_STEPS);
    }
    // How many calls each object stands for.
    let mut weights: Vec<usize> = Vec::new();
    session.calls.iter().for_each(|call| weigh(&mut weights, session, call));
    let (mut burst, mut last, mut refused) = (0, (0, [0; MAX_OBJECTS]), 0);
    let (mut pace, mut recoveries) = (Pace::start(), 0);
    while session.calls.len() < plan.length && refused < 8 + plan.length {
        if session.calls.len() >= plan.twin_at {
            plan.twin_at = usize::MAX;
            build_twin(session, steps)?;
            continue;
        }
        if let Some((at, _)) = plan.turn
            && (session.calls.len() >= at || refused > 4)
        {
            (plan.turn, session.pool.reuse, burst) = (None, 13, 0);
        }
        let next = if burst > 0 { again(session, last) } else { next_call(session, &plan) };
        let Some((method, objects)) = next else {
            (burst, refused) = (0, refused + 1);
            continue;
        };
        weights.resize(session.objects.len() + 1, 1);
        let taken = session.api.methods[method].taken(&objects);
        let was_made = weight(&weights, taken) < MAX_OBJECT_WEIGHT.max(2 * steps)
            && match perform(session, method, objects)? {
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
        weigh(&mut weights, session, session.last_call());
        let chooser = &mut session.trial.draws.chooser;
        if burst > 0 {
            burst -= 1;
        } else if plan.bursts != u64::MAX && !taken.is_empty() && chooser.one_in(plan.bursts) {
            burst = 1 + chooser.below(plan.length * 2 / 3 + 1);
        }
        last = (method, objects);
        if pace.has_slowed() && session.has_called_a_method() {
            break;
        }
    }
    Ok(())
}

/// Makes a call with drawn values, or with an example. The first cases take each example in turn.
#[inline(always)]
fn perform(session: &mut Session<'_>, method: usize, objects: ObjectIds) -> Result<Attempt, Stop> {
    let (examples, chooser) = (session.examples, &mut session.trial.draws.chooser);
    if examples.is_empty() || examples[method].is_empty() {
        return session.perform(method, objects, None);
    }
    let (examples, index) = (&examples[method], chooser.index as usize);
    let is_first = index <= 32 + 4 * examples.len() && session.calls.iter().all(|call| call.method != method);
    let example = match is_first {
        true => index % examples.len(),
        false if session.takes_only_examples || chooser.one_in(4) => chooser.below(examples.len()),
        false => return session.perform(method, objects, None),
    };
    session.pool.takes_given = true;
    let attempt = session.perform(method, objects, Some(&examples[example].arguments));
    session.pool.takes_given = false;
    attempt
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
    let order = if count > 1 { chooser.permutation(count) } else { (0..count).collect_vec() };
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
