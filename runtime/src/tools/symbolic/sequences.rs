//! Letting the solver choose a sequence of calls. Over all paths, that covers every sequence within the bound.

use crate::engine::Stop;
use crate::frontend::sequences::explore::PLANNER;
use crate::frontend::sequences::laws::CLONE;
use crate::frontend::sequences::session::{Attempt, MAX_OBJECTS, Session};
use crate::frontend::sequences::{Access, Method, Returns};

/// The limit that a proof reports if it uses one object, two objects, and so on.
const OBJECT_LIMITS: [&str; MAX_OBJECTS] = [
    "one object is constructed, and cloned while it is alone",
    "an object is constructed or cloned only while fewer than 2 are live",
    "an object is constructed or cloned only while fewer than 3 are live",
    "an object is constructed or cloned only while fewer than 4 are live",
];

/// Whether calling the method is unlikely to affect later calls.
fn is_passive(method: &Method) -> bool {
    let makes_nothing = matches!(method.returns, Returns::Nothing | Returns::Other);
    method.only_creates() || (makes_nothing && method.objects.iter().all(|&access| access == Access::Shared))
}

/// Makes `enumerate` plan every later sequence whose choices are the solver's.
pub(crate) fn enumerate_sequences() {
    PLANNER.get_or_init(|| {
        |session, steps| session.trial.draws.chooser.is_solved().then(|| enumerate(session, steps))
    });
}

fn enumerate(session: &mut Session<'_>, steps: usize) -> Result<(), Stop> {
    let (api, chooser) = (session.api, &mut session.trial.draws.chooser);
    let most_in_call = api.methods.iter().map(|method| method.objects.len()).fold(1, usize::max);
    // The laws of `Eq` need three objects.
    let wanted = if api.block.laws.eq.is_some() { most_in_call.max(3) } else { most_in_call };
    chooser.note_limit(if chooser.bound() < steps {
        "a sequence has at most {bound} calls after its first"
    } else {
        "a sequence has at most as many calls as `steps` allows"
    });
    chooser.note_limit(OBJECT_LIMITS[wanted - 1]);
    chooser.note_limit("objects come only from results that are `Self`, or an `Option` or a `Result` of it");
    if most_in_call > 1 {
        chooser.note_limit("no call takes one object twice");
    }
    if !api.skipped.is_empty() {
        chooser.note_limit("the methods that are skipped are not called");
    }
    let last = chooser.any_size(chooser.bound().min(steps - 1));
    // In a replay, the laws are checked after each call.
    session.trial.draws.is_replay = true;
    for call in 0..=last {
        let (mut free, chooser) = (session.live.clone(), &mut session.trial.draws.chooser);
        // Calls that change something are explored before passive ones, which cost more. For the last call, all are alike.
        let mut groups = [Vec::new(), Vec::new()];
        for (number, method) in api.methods.iter().enumerate() {
            let max_live = match method.name {
                _ if method.is_constructor() => wanted,
                CLONE => wanted.max(2),
                _ => usize::MAX,
            };
            if method.weight > 0 && (method.objects.len()..max_live).contains(&free.len()) {
                groups[usize::from(call < last && is_passive(method))].push(number);
            }
        }
        let group = match &groups {
            [usual, passive] if usual.is_empty() => passive,
            [usual, passive] if passive.is_empty() => usual,
            _ => &groups[chooser.any_size(1)],
        };
        let Some(&method) = group.get(chooser.any_below(group.len())) else { break };
        let mut objects = [0; MAX_OBJECTS];
        for object in &mut objects[..api.methods[method].objects.len()] {
            *object = free.remove(chooser.any_below(free.len()));
        }
        let attempt = session.perform(method, objects, Some(&[]))?;
        if let Attempt::DocumentedPanic(_) = attempt {
            let limit = "any panic but overflow is excused in a method that documents `# Panics`";
            session.trial.draws.chooser.note_limit(limit);
        }
        if !matches!(attempt, Attempt::Made) {
            // The calls before it are a sequence of their own.
            return Err(Stop::skip("a call was not legal"));
        }
    }
    Ok(())
}
