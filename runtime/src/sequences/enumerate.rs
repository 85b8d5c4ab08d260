//! Making the sequence that a symbolic source chooses. Over all its paths, that is every sequence within the bound.

use super::laws::CLONE;
use super::session::{Ended, MOST_TAKEN, Session};
use super::{Access, Method, Returns};

/// The bound on objects, by their number.
const OBJECTS: [&str; MOST_TAKEN] = [
    "one object is constructed, and cloned while it is alone",
    "an object is constructed or cloned only while fewer than 2 are live",
    "an object is constructed or cloned only while fewer than 3 are live",
    "an object is constructed or cloned only while fewer than 4 are live",
];

/// Whether later calls are unlikely to go another way for it.
fn is_idle(method: &Method) -> bool {
    let makes_nothing = matches!(method.returns, Returns::Nothing | Returns::Other);
    method.only_creates() || (makes_nothing && method.objects.iter().all(|&access| access == Access::Shared))
}

pub(super) fn enumerate(session: &mut Session<'_>, steps: usize) -> Result<(), Ended> {
    let (api, source) = (session.api, &mut session.trial.draws.source);
    // The laws of `Eq` speak of three objects.
    let wanted = api
        .methods
        .iter()
        .map(|method| method.objects.len())
        .fold(if api.block.laws.eq.is_some() { 3 } else { 1 }, usize::max);
    source.note(if source.bound() < steps {
        "a sequence has at most N calls after its first"
    } else {
        "a sequence has at most as many calls as `steps` allows"
    });
    source.note(OBJECTS[wanted - 1]);
    source.note("objects come only from results that are `Self`, or an `Option` or a `Result` of it");
    if api.methods.iter().any(|method| method.objects.len() > 1) {
        source.note("no call takes one object twice");
    }
    if !api.skipped.is_empty() {
        source.note("the methods that are skipped are not called");
    }
    let last = source.any_size(source.bound().min(steps - 1));
    // So that the laws are checked after each call.
    session.trial.draws.is_replay = true;
    for call in 0..=last {
        let (mut free, source) = (session.live.clone(), &mut session.trial.draws.source);
        // Changing calls first, and then the idle ones, which cost more. The last call may be either.
        let mut groups = [Vec::new(), Vec::new()];
        for (number, method) in api.methods.iter().enumerate() {
            let room = if method.is_constructor() {
                wanted
            } else if method.name == CLONE {
                wanted.max(2)
            } else {
                usize::MAX
            };
            if method.weight > 0 && (method.objects.len()..room).contains(&free.len()) {
                groups[usize::from(call < last && is_idle(method))].push(number);
            }
        }
        let group = match &groups {
            [usual, idle] if usual.is_empty() => idle,
            [usual, idle] if idle.is_empty() => usual,
            _ => &groups[source.any_size(1)],
        };
        let Some(&method) = group.get(source.any_below(group.len())) else { break };
        let mut objects = [0; MOST_TAKEN];
        for object in &mut objects[..api.methods[method].objects.len()] {
            *object = free.remove(source.any_below(free.len()));
        }
        let is_legal = match session.perform(method, objects, Some(&[])) {
            Err(Ended::Excused(_)) => {
                session
                    .trial
                    .draws
                    .source
                    .note("any panic but overflow is excused in a method that documents `# Panics`");
                false
            }
            other => other?,
        };
        if !is_legal {
            // The calls before it are a sequence of their own.
            return Err(Ended::skipped("a call was not legal"));
        }
    }
    Ok(())
}
