//! `runtime = isolate`: having a child process run a check, and following it from the parent.
//!
//! The child sends each step of its progress, so the parent knows what to blame if it crashes or runs out of time.

use std::time::{Duration, Instant};

use super::Unchecked;
use super::call::{Copier, Findings, Plan};
use super::child::{Child, Work};
use super::claim::{CheckProgress, Ending, far_longer_than};
use super::invariants::{self, Invariants};
use super::sampling::Permit;
use super::site::bit;
use super::stats::CAUSES;
use crate::frontend::{Request, Wanted};
use crate::input::Drawable;
use crate::report::{Failure, Topic};
use crate::value::Value;

/// How long a claim may take in a test, unless the function states a `timeout`.
const IN_A_TEST: Duration = Duration::from_secs(2);
/// A program starts no child with less time than this.
const MIN_TIME: Duration = Duration::from_millis(10);
/// How long a failing case may take to be repeated and shrunk.
const FOR_A_VIOLATION: Duration = Duration::from_secs(5);
/// After a fork, the parent's first write to each page faults. That takes up to this many times as long as the fork did.
const PAGE_FAULTS: u32 = 20;

/// Starts a child, if there is time, and says how long it may take.
fn start(
    permit: &Permit<'_>,
    timeout: Duration,
    work: &mut Work<'_>,
) -> Result<(Child, Duration), Unchecked> {
    let limit = if permit.is_timed() { permit.time_left() } else { timeout };
    if permit.is_timed() && limit < MIN_TIME {
        return Err(Unchecked::NoTime);
    }
    let child =
        Child::start(limit.saturating_add(FOR_A_VIOLATION), work).map_err(|_| Unchecked::ChildFailed)?;
    permit.charge_extra(child.fork_time * PAGE_FAULTS);
    Ok((child, limit))
}

/// The text of the invariant that the object breaks.
pub(super) fn broken_invariant(
    permit: &Permit<'_>,
    object: &dyn Invariants,
) -> Result<Option<String>, Unchecked> {
    let (mut child, limit) = start(permit, IN_A_TEST, &mut |send| {
        send(&invariants::broken(object).map_err(|cause| cause as usize).encode());
    })?;
    let answer = child.receive(limit);
    if let (Err(cause), false) = (&answer, permit.is_timed()) {
        permit.stop(0, invariants::TEXT, *cause);
    }
    Result::decode(&answer?).ok_or(Unchecked::ChildFailed)?.map_err(|cause: usize| CAUSES[cause])
}

pub(super) fn check_claims(permit: &Permit<'_>, plan: &Plan, copy: &Copier<'_>) -> Findings {
    let (mut texts, mut timeout) = (Vec::new(), IN_A_TEST);
    Request::send(plan.claims.checks, Wanted::Descriptions, &mut |check| {
        texts.push(Topic { spec: check.spec, claim: check.claim }.claim());
        timeout =
            check.spec.options.timeout.map_or(IN_A_TEST, |_| crate::frontend::supervise::timeout(check.spec));
    });
    let (mut findings, stopped) = (Findings::default(), permit.stopped());
    let mut claims = texts.iter().enumerate().filter(|(number, _)| stopped & bit(*number) == 0).peekable();
    let Some(&(first, text)) = claims.peek() else { return findings };
    let started = start(permit, timeout, &mut |send| match plan.clone().copy(copy) {
        Ok(call) => call.try_claims(permit, None, &mut |_, _, progress| send(&encode(progress))),
        Err(cause) => send(&encode(CheckProgress::Ended(Ending::PassedOver(cause)))),
    });
    let (mut child, limit) = match started {
        Ok(started) => started,
        Err(cause) => {
            findings.add(permit, first, text, Ending::PassedOver(cause));
            return findings;
        }
    };
    for (number, text) in claims {
        let (ending, goes_on) =
            follow(permit, &mut child, if permit.is_timed() { permit.time_left() } else { limit });
        findings.add(permit, number, text, ending);
        if !goes_on {
            break;
        }
    }
    findings
}

/// How the child's current claim ends, and whether the child can go on to the next.
fn follow(permit: &Permit<'_>, child: &mut Child, mut limit: Duration) -> (Ending, bool) {
    let (started, mut source, mut found) = (Instant::now(), None, None);
    let cause = loop {
        let message = child.receive(limit.saturating_sub(started.elapsed()));
        match message.and_then(|message| decode(&message).ok_or(Unchecked::ChildFailed)) {
            Ok(CheckProgress::SourceReturned(took)) => source = Some(took),
            Ok(CheckProgress::Suspected) => limit = limit.max(started.elapsed() + FOR_A_VIOLATION),
            Ok(CheckProgress::Found(failure)) => found = Some(failure),
            Ok(CheckProgress::Ended(ending)) => {
                if let Ending::Violated(_) = ending {
                    permit.charge_violation();
                }
                let goes_on =
                    !matches!(ending, Ending::PassedOver(Unchecked::Panicked | Unchecked::OutsideDomain));
                return (ending, goes_on);
            }
            Err(cause) => break cause,
        }
    };
    if let Some(failure) = found {
        permit.charge_violation();
        return (Ending::Violated(failure), false);
    }
    // A source that does not return may have met a lock that was held by chance. But a test cannot wait for each call.
    let is_hopeless =
        source.is_some_and(|took| cause != Unchecked::TimedOut || limit > far_longer_than(took));
    (
        if is_hopeless || !permit.is_timed() { Ending::Stopped(cause) } else { Ending::PassedOver(cause) },
        false,
    )
}

fn encode(progress: CheckProgress) -> Value {
    let (tag, content) = match progress {
        CheckProgress::SourceReturned(took) => ('r', took.encode()),
        CheckProgress::Suspected => ('?', ().encode()),
        CheckProgress::Found(failure) => ('f', failure.into_value()),
        CheckProgress::Ended(Ending::Held) => ('h', ().encode()),
        CheckProgress::Ended(Ending::Violated(failure)) => ('v', failure.into_value()),
        CheckProgress::Ended(Ending::PassedOver(cause)) => ('p', (cause as usize).encode()),
        CheckProgress::Ended(Ending::Stopped(cause)) => ('s', (cause as usize).encode()),
    };
    Value::Tuple(vec![tag.encode(), content])
}

fn decode(message: &Value) -> Option<CheckProgress> {
    let [tag, content] = message.children() else { return None };
    let (failure, cause) =
        (|| Failure::from_value(content).map(Box::new), || CAUSES.get(usize::decode(content)?).copied());
    Some(match char::decode(tag)? {
        'r' => CheckProgress::SourceReturned(Duration::decode(content)?),
        '?' => CheckProgress::Suspected,
        'f' => CheckProgress::Found(failure()?),
        'h' => CheckProgress::Ended(Ending::Held),
        'v' => CheckProgress::Ended(Ending::Violated(failure()?)),
        'p' => CheckProgress::Ended(Ending::PassedOver(cause()?)),
        's' => CheckProgress::Ended(Ending::Stopped(cause()?)),
        _ => return None,
    })
}
