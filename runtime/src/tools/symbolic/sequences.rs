//! Making the sequence that a symbolic source chooses. Over all its paths, that is every sequence within the bound.

use crate::engine::Stop;
use crate::frontend::sequences::explore::PLANNER;
use crate::frontend::sequences::laws::CLONE;
use crate::frontend::sequences::session::{Attempt, MAX_OBJECTS, Session};
use crate::frontend::sequences::{Access, Method, Returns};

/// The bound on objects, by their number.
const OBJECTS: [&str; MAX_OBJECTS] = [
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

/// From now on, a sequence whose choices are the solver's is made here.
pub(crate) fn enumerate_sequences() {
    PLANNER.get_or_init(|| {
        |session, steps| session.trial.draws.chooser.is_solved().then(|| enumerate(session, steps))
    });
}

fn enumerate(session: &mut Session<'_>, steps: usize) -> Result<(), Stop> {
    let (api, chooser) = (session.api, &mut session.trial.draws.chooser);
    // The laws of `Eq` speak of three objects.
    let wanted = api
        .methods
        .iter()
        .map(|method| method.objects.len())
        .fold(if api.block.laws.eq.is_some() { 3 } else { 1 }, usize::max);
    chooser.note_limit(if chooser.bound() < steps {
        "a sequence has at most {bound} calls after its first"
    } else {
        "a sequence has at most as many calls as `steps` allows"
    });
    chooser.note_limit(OBJECTS[wanted - 1]);
    chooser.note_limit("objects come only from results that are `Self`, or an `Option` or a `Result` of it");
    if api.methods.iter().any(|method| method.objects.len() > 1) {
        chooser.note_limit("no call takes one object twice");
    }
    if !api.skipped.is_empty() {
        chooser.note_limit("the methods that are skipped are not called");
    }
    let last = chooser.any_size(chooser.bound().min(steps - 1));
    // So that the laws are checked after each call.
    session.trial.draws.is_replay = true;
    for call in 0..=last {
        let (mut free, chooser) = (session.live.clone(), &mut session.trial.draws.chooser);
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
