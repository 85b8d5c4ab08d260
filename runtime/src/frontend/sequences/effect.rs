//! `same_effect`: two pieces of code, after which no observer may see a difference between two equal objects.

use super::laws::CLONE;
use super::script::Script;
use super::session::{Attempt, MAX_OBJECTS, Session, drop_quietly};
use super::{Access, Method, Object};
use crate::engine::{Phase, Stop, Trial, differ};
use crate::input::{Draws, listed};
use crate::support::{CollectVec, catch};
use crate::value::{Printed, Tokens, Value};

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
    pub tolerance: Option<f64>,
}

type Observe = dyn Fn(&mut Object) -> String;

/// What generated code needs while it applies the two sides.
pub struct Effect<'a> {
    trial: &'a mut Trial,
    /// For each side, statements that bind its operands.
    bindings: [String; 2],
}

impl Effect<'_> {
    pub fn draws(&mut self) -> &mut Draws {
        &mut self.trial.draws
    }

    /// Call this before a side runs, with statements that bind its operands. It is an error if the mode ends the case here.
    pub fn begin(&mut self, side: usize, bindings: &dyn Fn() -> String) -> Result<(), Stop> {
        if self.trial.mode.record {
            self.bindings[side] = bindings();
        }
        self.trial.calling_next()
    }
}

/// How often a difference must recur, to rule out hash order or an address as its cause.
const CONFIRMATIONS: usize = 16;

/// What one observer sees of each object.
#[derive(Clone)]
struct ObservedPair {
    /// An expression on the object `$`, or only the method's name if the case is not recorded.
    observer: String,
    seen: [String; 2],
}

fn has_floats(pair: &ObservedPair) -> bool {
    pair.seen.iter().any(|text| Tokens::of_text(text).floats().next().is_some())
}

/// How many cases must look alike before that is unlikely to be chance.
const MIN_CASES_TO_WARN: u64 = 20;

/// Whether the observers have told any two states apart in a whole run.
#[derive(Default)]
pub(super) struct Variety {
    /// What each observer saw first.
    first: Vec<(String, String)>,
    has_varied: bool,
    /// Whether the two sides made equal objects unequal, which only a method with arguments could have shown.
    has_missed_a_change: bool,
    cases: u64,
}

impl Variety {
    fn add(&mut self, observations: &[ObservedPair]) {
        if self.has_varied {
            return;
        }
        // Whatever differs between twins, such as an address, is not part of their state.
        let stable = observations.iter().filter(|both| both.seen[0] == both.seen[1]);
        for ObservedPair { observer, seen: [seen, _] } in stable {
            match self.first.iter().find(|(known, _)| known == observer) {
                Some((_, first)) => self.has_varied |= first != seen,
                None => self.first.push((observer.clone(), seen.clone())),
            }
        }
    }
}

impl SameEffect<'_> {
    /// What to say of a run in which every object looked the same.
    pub(super) fn warning(&self, variety: &Variety) -> Option<&'static str> {
        let looked_alike = !variety.has_varied && !variety.first.is_empty();
        let warning = if self.observe.is_some() {
            "every object looked the same, so this may have checked nothing; let `observe` show more of the state"
        } else {
            "every object looked the same to the `&self` methods without arguments, so this may have checked nothing; \
             state `observe = |s| ...`"
        };
        let missed = "`==` told the objects apart, but no `&self` method without arguments did; state what must be the \
                      same, as in `observe = |s| s.clone()`";
        (looked_alike && variety.cases >= MIN_CASES_TO_WARN)
            .then_some(warning)
            .or(variety.has_missed_a_change.then_some(missed))
    }

    pub(super) fn check(&self, session: &mut Session<'_>, variety: &mut Variety) -> Result<(), Stop> {
        let &object = session.live.last().ok_or(Stop::skip("every object was consumed"))?;
        let (mut bindings, is_exact) = (Default::default(), session.trial.mode.exact);
        let mut result = self.compare(session, object, None, &mut bindings, variety);
        let mut measured: Option<Vec<ObservedPair>> = None;
        let has_no_observer = result.as_ref().is_ok_and(Vec::is_empty);
        if let Ok(observations) = &mut result {
            variety.cases += 1;
            let differences: Vec<ObservedPair> =
                observations.iter().filter(|pair| self.tells_apart(pair, is_exact)).cloned().collect_vec();
            // The classifier compares these between runs to measure noise, so their choice must not depend on chance.
            let all = std::mem::replace(observations, differences);
            if session.trial.mode.outputs || !(is_exact || observations.is_empty()) {
                measured = Some(all.into_iter().filter(has_floats).collect_vec());
            }
            let operands = session.trial.evidence().case.operands.clone();
            // A difference in the last digits is common, and no other order of a map would be that small.
            let is_slight = |ObservedPair { seen: [a, b], .. }: &ObservedPair| {
                self.tolerance.is_none() && !differ(a, b, Some(1e-5))
            };
            for _ in 0..CONFIRMATIONS {
                if observations.iter().all(is_slight) || is_exact || session.trial.mode.nudge.is_some() {
                    break;
                }
                drop_quietly(session.rebuild(&session.calls.clone())?);
                let again = self.compare(session, object, Some(&operands), &mut bindings, variety)?;
                let recurs = |a: &ObservedPair, b: &ObservedPair| {
                    a.observer == b.observer
                        && (0..2).all(|side| !differ(&a.seen[side], &b.seen[side], self.tolerance))
                };
                observations.retain(|observation| again.iter().any(|other| recurs(observation, other)));
            }
        }
        let difference = result.as_ref().ok().and_then(|observations| observations.first());
        if let Some(script) = &mut session.script {
            self.write(script, object, &bindings, difference);
        }
        if let (Some(measured), Ok(differences)) = (measured, &result) {
            session.trial.evidence().sides = Some(self.sides_to_measure(&measured, differences));
        }
        if difference.is_some() {
            session.trial.phase = Phase::Expectation;
            return Err(Stop::Mismatch);
        }
        if has_no_observer {
            return Err(Stop::skip(
                "no `&self` method without arguments shows the object; state `observe = |s| ...`",
            ));
        }
        result.map(drop)
    }

    /// What each object showed, as one output: all that has floats, and whatever else differs.
    fn sides_to_measure(&self, with_floats: &[ObservedPair], differences: &[ObservedPair]) -> [Printed; 2] {
        let differs = |pair: &ObservedPair| differences.iter().any(|other| other.observer == pair.observer);
        let all = || with_floats.iter().chain(differences.iter().filter(|pair| !has_floats(pair)));
        [0, 1].map(|side| {
            // A difference that did not recur is left out.
            let seen = |pair: &ObservedPair| {
                pair.seen[if self.tells_apart(pair, false) && !differs(pair) { 0 } else { side }].clone()
            };
            Printed { text: listed("(", all().map(seen), ")"), exact: None, single: false }
        })
    }

    fn tells_apart(&self, ObservedPair { seen: [a, b], .. }: &ObservedPair, is_exact: bool) -> bool {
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
    ) -> Result<Vec<ObservedPair>, Stop> {
        // The type need not be `Clone`, so the twin comes from making the calls again.
        let mut earlier = session.rebuild(&session.calls.clone())?;
        let mut pair = [session.objects[object].take(), earlier[object].take()];
        drop_quietly(earlier);
        let before = self.observe_both(session, &mut pair)?;
        let were_equal = self.are_equal(session, &pair) == Some(true);
        session.trial.begin_operands(operands);
        session.trial.phase = Phase::Guard;
        let mut effect = Effect { trial: session.trial, bindings: Default::default() };
        let applied = catch(&mut || (self.apply)(&mut effect, &mut pair));
        *bindings = effect.bindings;
        session.trial.evidence().case.operands = session.trial.draws.take_recorded();
        let after =
            applied.map_err(Stop::Panic).flatten().and_then(|()| self.observe_both(session, &mut pair));
        variety.has_missed_a_change |=
            were_equal && after.is_ok() && self.are_equal(session, &pair) == Some(false);
        drop_quietly(pair.into());
        // An observer that already told the twins apart, as by an address, says nothing about the effects.
        let (mut after, is_exact) = (after?, session.trial.mode.exact);
        let is_unstable = |observer: &str| {
            before.iter().any(|old| old.observer == observer && self.tells_apart(old, is_exact))
        };
        after.retain(|observation| !is_unstable(&observation.observer));
        if !is_exact {
            variety.add(&before);
            variety.add(&after);
        }
        Ok(after)
    }

    /// What `Eq` says of the objects, if the observers are the default ones and leave out a method that reads the object.
    fn are_equal(&self, session: &Session<'_>, pair: &[Object; 2]) -> Option<bool> {
        let is_left_out = |method: &Method| method.objects == [Access::Shared] && method.values > 0;
        let equal = session.api.block.laws.eq.filter(|_| self.observe.is_none())?;
        let (a, b) = (pair[0].as_deref()?, pair[1].as_deref()?);
        session.api.methods.iter().any(is_left_out).then(|| catch(&mut || equal(a, b).0).ok())?
    }

    fn write(&self, script: &mut Script, object: usize, bindings: &[String; 2], diff: Option<&ObservedPair>) {
        const VARIABLES: [&str; 2] = ["first", "second"];
        let mut body = vec![
            format!("let build = || {};", script.expression(object)),
            "let (mut first, mut second) = (build(), build());".to_owned(),
        ];
        for (side, (name, code)) in self.sides.into_iter().enumerate() {
            let (variable, bindings) = (VARIABLES[side], &bindings[side]);
            body.push(format!("#[allow(unused)]\n    {{ let {name} = &mut {variable}; {bindings}{code}; }}"));
        }
        let mut finding = String::new();
        if let Some(ObservedPair { observer, seen: [a, b] }) = diff {
            if let Some((text, _)) = self.observe {
                let helper = "fn on<'a, T: 'a, U>(_: &T, how: fn(&'a T) -> U) -> fn(&'a T) -> U { how }";
                body.push(helper.to_owned());
                body.push(format!("let observe = on(&first, {text});"));
            }
            let [first, second] = VARIABLES.map(|variable| observer.replace('$', variable));
            body.push(format!("assert_eq!(format!(\"{{:?}}\", {first}), format!(\"{{:?}}\", {second}));"));
            finding = format!("{first} = {a}\n{second} = {b}");
        }
        script.log.method = "same_effect";
        script.rewrite(finding, body);
    }

    fn observe_both(
        &self,
        session: &mut Session<'_>,
        pair: &mut [Object; 2],
    ) -> Result<Vec<ObservedPair>, Stop> {
        if let Some((_, observe)) = self.observe {
            session.trial.phase = Phase::Expectation;
            let seen = catch(&mut || pair.each_mut().map(observe)).map_err(Stop::Panic)?;
            return Ok(vec![ObservedPair { observer: "observe(&$)".to_owned(), seen }]);
        }
        let mut observations = Vec::new();
        let methods = session.api.methods.iter().enumerate();
        for (number, method) in methods.filter(|(_, method)| method.is_observer() && method.name != CLONE) {
            let both = [observe(session, number, &mut pair[0])?, observe(session, number, &mut pair[1])?];
            if let Some((_, call)) = both.iter().flatten().next() {
                let observer = call.clone().unwrap_or_else(|| method.name.to_owned());
                let seen = both.map(|seen| seen.map_or("(not legal here)".to_owned(), |seen| seen.0));
                observations.push(ObservedPair { observer, seen });
            }
        }
        Ok(observations)
    }
}

/// What an observer showed, and if the case is recorded, its call on the object `$`.
type Observed = (String, Option<String>);

/// Calls an observer outside the sequence. A bug in it is for `explore` to report: here a panic is just what was seen.
fn observe(session: &mut Session<'_>, method: usize, object: &mut Object) -> Result<Option<Observed>, Stop> {
    let mut aside = Session::new(session.api, session.trial);
    (aside.objects, aside.live, aside.compares) = (vec![object.take()], vec![0], false);
    aside.script.iter_mut().for_each(|script| script.log.variable = "$");
    aside.output.wants_text = true;
    let result = aside.perform(method, [0; MAX_OBJECTS], Some(&[]));
    *object = aside.objects[0].take();
    let seen = match result {
        Err(stop @ Stop::Skip(_)) => return Err(stop),
        Err(Stop::Panic(_)) | Ok(Attempt::DocumentedPanic(_)) => {
            aside.output.text.or(Some("(a panic)".to_owned()))
        }
        _ => aside.output.text,
    };
    let call = aside.script.as_ref().and_then(Script::last_call).map(|call| call.replace("$1", "$"));
    Ok(seen.map(|seen| (seen, call)))
}
