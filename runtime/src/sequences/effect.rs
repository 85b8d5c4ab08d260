//! `same_effect`: two pieces of code that must leave objects which no observer tells apart.

use super::Object;
use super::laws::CLONE;
use super::session::{Ended, MOST_TAKEN, Session};
use crate::classify::differ;
use crate::generate::Draws;
use crate::relations::Skip;
use crate::run::{Phase, Stop, Trial, catch};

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

/// An observer, as an expression on `$`, and what it sees of each object.
type Sight = (String, [String; 2]);

impl SameEffect<'_> {
    pub(super) fn check(&self, session: &mut Session<'_>) -> Result<(), Ended> {
        let skip = |reason| Ended::Stopped(Stop::Skip(Skip(reason)));
        let &object = session.live.last().ok_or(skip("every object was consumed"))?;
        // The type need not be `Clone`, so the second object comes from making the calls again.
        let calls = session.calls.clone();
        let mut earlier = session.rebuild(&calls)?;
        let mut pair = [session.objects[object].take(), earlier[object].take()];
        session.objects.append(&mut earlier);
        let before = self.look(session, &mut pair, None)?;
        session.trial.begin_operands();
        session.trial.phase = Phase::Guard;
        let mut effect = Effect { trial: session.trial, bindings: Default::default() };
        let result = catch(&mut || (self.apply)(&mut effect, &mut pair));
        let Effect { bindings, .. } = effect;
        session.trial.evidence().case.operands = session.trial.draws.take_recorded();
        let result = match result {
            Ok(Ok(())) => self.look(session, &mut pair, Some(&before)),
            Ok(Err(stop)) => Err(Ended::Stopped(stop)),
            Err(panic) => Err(Ended::Panicked(panic)),
        };
        session.objects.extend(pair);
        let difference = result
            .as_ref()
            .ok()
            .and_then(|sights| sights.iter().find(|(_, [a, b])| differ(a, b, self.tolerance)));
        if let Some(script) = &mut session.script {
            let mut body = vec![
                format!("let build = || {};", script.block(object)),
                "let (mut first, mut second) = (build(), build());".to_owned(),
            ];
            for ((name, code), (variable, bindings)) in
                self.sides.into_iter().zip(["first", "second"].into_iter().zip(bindings))
            {
                body.push(format!(
                    "#[allow(unused)]\n    {{ let {name} = &mut {variable}; {bindings}{code}; }}"
                ));
            }
            let mut finding = String::new();
            if let Some((observer, [a, b])) = difference {
                let [first, second] = ["first", "second"].map(|variable| observer.replace('$', variable));
                body.push(format!(
                    "assert_eq!(format!(\"{{:?}}\", {first}), format!(\"{{:?}}\", {second}));"
                ));
                finding = format!("{first} = {a}\n{second} = {b}");
            }
            script.method = "same_effect";
            script.rewrite(finding, body);
        }
        if difference.is_some() {
            session.trial.phase = Phase::Expectation;
            return Err(Ended::Stopped(Stop::Rejected));
        }
        if result?.is_empty() {
            Err(skip("no `&self` method without arguments shows the object; state `observe = |s| ...`"))
        } else {
            Ok(())
        }
    }

    /// What the observers see. Those that told the objects apart `before`, as by an address, are left out.
    fn look(
        &self,
        session: &mut Session<'_>,
        pair: &mut [Object; 2],
        before: Option<&[Sight]>,
    ) -> Result<Vec<Sight>, Ended> {
        let mut sights = Vec::new();
        if let Some((text, observe)) = self.observe {
            session.trial.phase = Phase::Expectation;
            let seen = catch(&mut || pair.each_mut().map(observe)).map_err(Ended::Panicked)?;
            sights.push((
                format!("{{ fn see<T, U>(it: T, how: impl Fn(T) -> U) -> U {{ how(it) }} see(&$, {text}) }}"),
                seen,
            ));
        } else {
            for (number, method) in session
                .api
                .methods
                .iter()
                .enumerate()
                .filter(|(_, method)| method.is_observer() && method.name != CLONE)
            {
                let [a, b] = [see(session, number, &mut pair[0])?, see(session, number, &mut pair[1])?];
                if a.is_some() || b.is_some() {
                    let seen = [a, b].map(|seen| seen.unwrap_or_else(|| "(not legal here)".to_owned()));
                    sights.push((
                        format!("$.{}()", method.name.rsplit("__").next().unwrap_or(method.name)),
                        seen,
                    ));
                }
            }
        }
        let was_steady = |sight: &Sight| {
            !before
                .unwrap_or(&[])
                .iter()
                .any(|(observer, [a, b])| *observer == sight.0 && differ(a, b, self.tolerance))
        };
        sights.retain(was_steady);
        Ok(sights)
    }
}

/// Calls an observer aside from the sequence. A fault in it is for `explore` to report, and here only a sight.
fn see(session: &mut Session<'_>, method: usize, object: &mut Object) -> Result<Option<String>, Ended> {
    let mut aside = Session::new(session.api, session.trial);
    (aside.script, aside.observing, aside.objects, aside.live) = (None, true, vec![object.take()], vec![0]);
    let result = aside.perform(method, [0; MOST_TAKEN], Some(&[]));
    *object = aside.objects[0].take();
    match result {
        Err(Ended::Stopped(stop @ Stop::Skip(_))) => Err(Ended::Stopped(stop)),
        Err(Ended::Panicked(_) | Ended::Excused(_)) => Ok(aside.observed.or(Some("(a panic)".to_owned()))),
        _ => Ok(aside.observed),
    }
}
