//! `same_effect`: two pieces of code that must leave objects which no observer tells apart.

use super::Object;
use super::call::Observed;
use super::laws::CLONE;
use super::script::Script;
use super::session::{Attempt, MAX_OBJECTS, Session, discard};
use crate::engine::{Phase, Stop, Trial, differ};
use crate::input::Draws;
use crate::support::catch;
use crate::value::Value;

/// One `same_effect` of a block.
pub struct SameEffect<'a> {
    /// The clause as it was written.
    pub text: &'static str,
    /// The name of the object, and the body, of each closure.
    pub sides: [(&'static str, &'static str); 2],
    /// Draws the operands, tries the guard on the first object, and applies a side to each.
    pub apply: fn(&mut Effect<'_>, &mut [Object]) -> Result<(), Stop>,
    /// The text of `observe`, and what it sees of an object.
    pub observe: Option<(&'static str, &'a Observe)>,
    /// As stated on the block.
    pub tolerance: Option<f64>,
}

type Observe = dyn Fn(&mut Object) -> String;

/// The state of one application.
#[derive(Debug)]
pub struct Effect<'a> {
    trial: &'a mut Trial,
    /// For each side, statements that bind its operands.
    bindings: [String; 2],
}

impl Effect<'_> {
    /// Where operands come from.
    pub fn draws(&mut self) -> &mut Draws {
        &mut self.trial.draws
    }

    /// To be called before a side runs, with statements that bind its operands.
    ///
    /// # Errors
    /// If the sequence is only to be described up to here.
    pub fn begin(&mut self, side: usize, bindings: &dyn Fn() -> String) -> Result<(), Stop> {
        if self.trial.mode.record {
            self.bindings[side] = bindings();
        }
        self.trial.calling_next()
    }
}

/// How often a difference must come out the same, to be more than hash order or an address.
const CONFIRMATIONS: usize = 16;

/// What one observer sees of each object.
struct Observation {
    /// An expression on the object `$`.
    observer: String,
    seen: [String; 2],
}

/// How many cases must look alike, for that to be more than chance.
const TELLING: u64 = 20;

/// Whether the observers have told any two states apart in a whole run.
#[derive(Default)]
pub(crate) struct Variety {
    /// What each observer saw first.
    first: Vec<(String, String)>,
    has_varied: bool,
    cases: u64,
}

impl Variety {
    fn add(&mut self, observations: &[Observation]) {
        if self.has_varied {
            return;
        }
        // What differs between twins, as an address does, is not their state.
        for Observation { observer, seen: [seen, _] } in
            observations.iter().filter(|both| both.seen[0] == both.seen[1])
        {
            match self.first.iter().find(|(known, _)| known == observer) {
                Some((_, first)) => self.has_varied |= first != seen,
                None => self.first.push((observer.clone(), seen.clone())),
            }
        }
    }
}

impl SameEffect<'_> {
    /// What to say of a run in which every object looked the same.
    pub(crate) fn warning(&self, variety: &Variety) -> Option<&'static str> {
        (!variety.has_varied && !variety.first.is_empty() && variety.cases >= TELLING).then_some(if self.observe.is_some() {
            "every object looked the same, so this may have checked nothing; let `observe` show more of the state"
        } else {
            "every object looked the same to the `&self` methods without arguments, so this may have checked nothing; state `observe = |s| ...`"
        })
    }

    pub(crate) fn check(&self, session: &mut Session<'_>, variety: &mut Variety) -> Result<(), Stop> {
        let &object = session.live.last().ok_or(Stop::skip("every object was consumed"))?;
        let (mut bindings, is_exact) = (Default::default(), session.trial.mode.exact);
        let mut result = self.compare(session, object, None, &mut bindings, variety);
        let is_blind = result.as_ref().is_ok_and(Vec::is_empty);
        if let Ok(observations) = &mut result {
            variety.cases += 1;
            observations.retain(|observation| self.tells_apart(observation, is_exact));
            let operands = session.trial.evidence().case.operands.clone();
            for _ in 0..CONFIRMATIONS {
                if observations.is_empty() || is_exact {
                    break;
                }
                let calls = session.calls.clone();
                discard(session.rebuild(&calls)?);
                let again = self.compare(session, object, Some(&operands), &mut bindings, variety)?;
                let recurs = |a: &Observation, b: &Observation| {
                    a.observer == b.observer
                        && (0..2).all(|side| !differ(&a.seen[side], &b.seen[side], self.tolerance))
                };
                observations.retain(|observation| again.iter().any(|other| recurs(observation, other)));
            }
        }
        let difference = result.as_ref().ok().and_then(|observations| observations.first());
        if let Some(script) = &mut session.script {
            self.write(script, object, bindings, difference);
        }
        if difference.is_some() {
            session.trial.phase = Phase::Expectation;
            return Err(Stop::Rejected);
        }
        result?;
        if is_blind {
            Err(Stop::skip("no `&self` method without arguments shows the object; state `observe = |s| ...`"))
        } else {
            Ok(())
        }
    }

    fn tells_apart(&self, Observation { seen: [a, b], .. }: &Observation, is_exact: bool) -> bool {
        if is_exact { a != b } else { differ(a, b, self.tolerance) }
    }

    /// Applies the two sides to the object and to a twin of it, and looks at both.
    fn compare(
        &self,
        session: &mut Session<'_>,
        object: usize,
        operands: Option<&[Value]>,
        bindings: &mut [String; 2],
        variety: &mut Variety,
    ) -> Result<Vec<Observation>, Stop> {
        // The type need not be `Clone`, so the twin comes from making the calls again.
        let calls = session.calls.clone();
        let mut earlier = session.rebuild(&calls)?;
        let mut pair = [session.objects[object].take(), earlier[object].take()];
        discard(earlier);
        let before = self.look(session, &mut pair)?;
        session.trial.begin_operands(operands);
        session.trial.phase = Phase::Guard;
        let mut effect = Effect { trial: session.trial, bindings: Default::default() };
        let applied = catch(&mut || (self.apply)(&mut effect, &mut pair));
        *bindings = effect.bindings;
        session.trial.evidence().case.operands = session.trial.draws.take_recorded();
        let after = applied.map_err(Stop::Panic).flatten().and_then(|()| self.look(session, &mut pair));
        discard(pair.into());
        // An observer that tells twins apart, as by an address, says nothing of the effects.
        let is_exact = session.trial.mode.exact;
        let is_fickle = |observer: &str| {
            before.iter().any(|observation| {
                observation.observer == observer && self.tells_apart(observation, is_exact)
            })
        };
        let after: Vec<_> =
            after?.into_iter().filter(|observation| !is_fickle(&observation.observer)).collect();
        if !is_exact {
            variety.add(&before);
            variety.add(&after);
        }
        Ok(after)
    }

    fn write(
        &self,
        script: &mut Script,
        object: usize,
        bindings: [String; 2],
        difference: Option<&Observation>,
    ) {
        const VARIABLES: [&str; 2] = ["first", "second"];
        let mut body = vec![
            format!("let build = || {};", script.expression(object)),
            "let (mut first, mut second) = (build(), build());".to_owned(),
        ];
        for ((name, code), (variable, bindings)) in
            self.sides.into_iter().zip(VARIABLES.into_iter().zip(bindings))
        {
            body.push(format!("#[allow(unused)]\n    {{ let {name} = &mut {variable}; {bindings}{code}; }}"));
        }
        let mut finding = String::new();
        if let Some(Observation { observer, seen: [a, b] }) = difference {
            if let Some((text, _)) = self.observe {
                body.push(
                    "fn on<'a, T: 'a, U>(_: &T, how: fn(&'a T) -> U) -> fn(&'a T) -> U { how }".to_owned(),
                );
                body.push(format!("let observe = on(&first, {text});"));
            }
            let [first, second] = VARIABLES.map(|variable| observer.replace('$', variable));
            body.push(format!("assert_eq!(format!(\"{{:?}}\", {first}), format!(\"{{:?}}\", {second}));"));
            finding = format!("{first} = {a}\n{second} = {b}");
        }
        script.method = "same_effect";
        script.rewrite(finding, body);
    }

    fn look(&self, session: &mut Session<'_>, pair: &mut [Object; 2]) -> Result<Vec<Observation>, Stop> {
        if let Some((_, observe)) = self.observe {
            session.trial.phase = Phase::Expectation;
            let seen = catch(&mut || pair.each_mut().map(observe)).map_err(Stop::Panic)?;
            return Ok(vec![Observation { observer: "observe(&$)".to_owned(), seen }]);
        }
        let mut observations = Vec::new();
        for (number, method) in session
            .api
            .methods
            .iter()
            .enumerate()
            .filter(|(_, method)| method.is_observer() && method.name != CLONE)
        {
            let both = [see(session, number, &mut pair[0])?, see(session, number, &mut pair[1])?];
            if let Some((_, suffix)) = both.iter().flatten().next() {
                let observer = format!("$.{}(){suffix}", method.short_name());
                observations.push(Observation {
                    observer,
                    seen: both.map(|seen| seen.map_or("(not legal here)".to_owned(), |seen| seen.0)),
                });
            }
        }
        Ok(observations)
    }
}

/// Calls an observer aside from the sequence. A fault in it is for `explore` to report, and here only shows.
fn see(session: &mut Session<'_>, method: usize, object: &mut Object) -> Result<Option<Observed>, Stop> {
    let mut aside = Session::new(session.api, session.trial);
    (aside.script, aside.observing, aside.objects, aside.live) = (None, true, vec![object.take()], vec![0]);
    let result = aside.perform(method, [0; MAX_OBJECTS], Some(&[]));
    *object = aside.objects[0].take();
    match result {
        Err(stop @ Stop::Skip(_)) => Err(stop),
        Err(Stop::Panic(_)) | Ok(Attempt::DocumentedPanic(_)) => {
            Ok(aside.observed.or(Some(("(a panic)".to_owned(), ""))))
        }
        _ => Ok(aside.observed),
    }
}
