//! Joining findings that most likely have one cause, although they go wrong at different places.

use super::{Confidence, Kind, Suspect};

/// A call is blamed if this many findings need it.
const MANY: usize = 3;
/// How many of the findings that were joined to one are named in its message.
const MAX_NAMED: usize = 6;
/// Nearly every bug of a collection needs one of these first.
const FILLERS: [&str; 10] =
    ["push", "insert", "add", "put", "set", "extend", "append", "next", "update", "clone"];

/// What a suspect may share with others of its cause.
#[derive(Default)]
pub struct Ties {
    /// Where it panics, if it does.
    pub place: String,
    /// Its function without the types of an `impl`, and the same for each earlier call that changed or derived an object.
    pub family: String,
    pub spoilers: Vec<String>,
    /// The name of a function that accepted an unusual number.
    pub odd_maker: Option<String>,
    /// The type whose round trip fails, if that is the finding.
    pub round_trip: Option<String>,
}

/// A panic's message without what it says about the input.
fn shape(message: &str) -> String {
    let general = message.split([';', '`', '\'', '"', '(']).next().unwrap_or(message);
    general
        .replace(|c: char| c.is_ascii_digit(), "")
        .trim_start_matches("start ")
        .trim_start_matches("end ")
        .to_owned()
}

fn is_one_cause(first: &Suspect, later: &Suspect, all: &[Suspect]) -> bool {
    let (a, b) = (&first.finding, &later.finding);
    if a.kind == Kind::Panic
        && b.kind == Kind::Panic
        && a.function == b.function
        && (shape(&a.message) == shape(&b.message) || a.function.ends_with("::fmt"))
    {
        return true;
    }
    let of_type = |suspect: &Suspect| suspect.ties.family.rsplit_once("::").map(|(ty, _)| ty.to_owned());
    let is_same = |one: &Option<String>, other: &Option<String>| one.is_some() && one == other;
    if matches!(a.kind, Kind::Hang | Kind::Crash)
        && a.kind == b.kind
        && is_same(&of_type(first), &of_type(later))
    {
        return true;
    }
    // A type is often serialised as its text.
    if is_same(&first.ties.round_trip, &later.ties.round_trip) {
        return true;
    }
    // A constructor that lets a bad number through makes a bad object. The commonest names say too little.
    let is_telling = first.ties.odd_maker.as_deref().is_some_and(|name| !["new", "from"].contains(&name));
    if a.confidence == b.confidence && is_telling && is_same(&first.ties.odd_maker, &later.ties.odd_maker) {
        return true;
    }
    // One call that leaves an object broken makes many others fail.
    let is_suspicious = |spoiler: &&String| {
        !FILLERS.iter().any(|filler| spoiler.split("::").last().is_some_and(|name| name.starts_with(filler)))
    };
    let victims = |spoiler: &String| {
        all.iter()
            .filter(|other| {
                other.finding.confidence == Confidence::High && other.ties.spoilers.contains(spoiler)
            })
            .count()
    };
    let is_shared = |spoiler: &String| first.ties.spoilers.contains(spoiler) && victims(spoiler) >= MANY;
    a.confidence == Confidence::High
        && later
            .ties
            .spoilers
            .iter()
            .filter(is_suspicious)
            .any(|spoiler| is_shared(spoiler) || (a.kind == Kind::Law && first.ties.family == *spoiler))
}

/// Keeps the first suspect of each cause, and names the others in its message.
pub fn join(mut suspects: Vec<Suspect>) -> Vec<Suspect> {
    // What needs no other call first can only be a cause, never a consequence.
    let mut order = (0..suspects.len()).collect::<Vec<_>>();
    order.sort_by_key(|&at| (suspects[at].finding.confidence, !suspects[at].ties.spoilers.is_empty()));
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for at in order {
        match groups.iter_mut().find(|group| is_one_cause(&suspects[group[0]], &suspects[at], &suspects)) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    let mut is_kept = vec![false; suspects.len()];
    for group in groups {
        let own = suspects[group[0]].finding.clone();
        let describe = |&at: &usize| match &suspects[at] {
            Suspect { finding, ties: Ties { place, .. }, .. }
                if finding.function == own.function
                    && shape(&finding.message) == shape(&own.message)
                    && !place.is_empty() =>
            {
                format!("\nalso at {place}")
            }
            Suspect { finding, .. } => {
                format!("\nalso {}: {}", finding.function, finding.message.lines().next().unwrap_or(""))
            }
        };
        let mut others: String = group[1..].iter().take(MAX_NAMED).map(describe).collect();
        others.extend(
            (group.len() > MAX_NAMED + 1).then(|| format!("\nand {} more", group.len() - MAX_NAMED - 1)),
        );
        suspects[group[0]].finding.message += &others;
        is_kept[group[0]] = true;
    }
    suspects.into_iter().zip(is_kept).filter_map(|(suspect, is_kept)| is_kept.then_some(suspect)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_that_differ_only_in_the_input_have_one_shape() {
        let first = shape("end byte index 1 is not a char boundary; it is inside '€' (src/a.rs:1)");
        assert_eq!(first, shape("start byte index 14 is not a char boundary; it is inside 'é' (src/a.rs:2)"));
        assert_ne!(first, shape("attempt to subtract with overflow (src/a.rs:1)"));
    }
}
