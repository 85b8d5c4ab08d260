//! `#[sequences]`: cases that are sequences of method calls.
//!
//! A sequence is one more [`Property`], so it is searched, shrunk, saved and supervised as a function's case is.
//! Its one argument is the list of its calls.
//!
//! The macro describes a type's `api`, in `parts`. `explore` (or, for a solver, `enumerate`) chooses calls, a `session`
//! makes each `call` and runs the `checks`, and a `script` prints them.

mod api;
mod built;
mod call;
mod case;
mod checks;
mod effect;
mod enumerate;
mod explore;
mod judge;
mod laws;
mod parts;
mod script;
mod session;

use std::cell::RefCell;

pub use api::{Access, Block, Method, Object, Obstacle, Returns, Sequences, borrowed, consumed};
pub use built::{Keep, Kept, Unbuilt};
pub use call::{Call, IsNoIterator, Iterates};
pub use effect::SameEffect;
pub use laws::{Has, Lacks, Laws};
pub use parts::{Part, submit};
pub(crate) use script::Script;

use crate::model::{Home, Model};
use crate::report::Report;
use crate::run::{Argument, Claim, Expectation, Outcome, Property, Request, Spec, Stop, Trial};
use crate::symbolic::Inquiry;
use api::Api;
use effect::Variety;
use session::{Ended, Session};

/// The most calls before a `same_effect`, which makes each of them twice.
const EFFECT_STEPS: usize = 30;

/// The test `explore` of a type, or one of its `same_effect`s.
struct Explorer<'a> {
    api: &'static Api,
    effect: Option<&'a SameEffect<'a>>,
    model: Option<Model>,
    /// For each method: how often it was called, and how often a panic of it was excused.
    counts: RefCell<Vec<(u64, u64)>>,
    variety: RefCell<Variety>,
}

/// Does for a type's sequences what is requested.
pub fn serve<T: Sequences>(request: &mut Request<'_>, spec: &Spec<'_>, effect: Option<&SameEffect<'_>>) {
    serve_api(request, spec, Api::of::<T>(), &T::HOME, effect);
}

fn serve_api(
    request: &mut Request<'_>,
    spec: &Spec<'_>,
    api: &'static Api,
    home: &Home,
    effect: Option<&SameEffect<'_>>,
) {
    let constants = &api.constants;
    let spec =
        Spec { arguments: &[Argument { name: "calls", prefix: "" }], constants, has_domains: true, ..*spec };
    let claim = Claim {
        text: effect.map_or("explore", |effect| effect.text),
        steps: &[],
        expectation: Expectation::Sequences,
    };
    let names: Vec<&str> = api.methods.iter().map(|method| method.name).collect();
    let has_model = effect.is_none() && Inquiry::current().is_none_or(|inquiry| inquiry.has_model);
    let model = if has_model { Model::load(home, &names) } else { None };
    let explorer = Explorer {
        counts: RefCell::new(vec![(0, 0); api.methods.len()]),
        variety: RefCell::default(),
        api,
        effect,
        model,
    };
    request.serve(&explorer, &spec, &claim);
}

impl Explorer<'_> {
    fn attempt(&self, session: &mut Session<'_>) -> Result<(), Ended> {
        let skip = |reason| Err(Ended::skipped(reason));
        let built = if let Some(given) = session.trial.draws.take_given() {
            session.replay(&given[0])
        } else {
            let result = explore::explore(session, self.steps().unwrap_or(1));
            if !session.trial.mode.record {
                session.count(&mut self.counts.borrow_mut());
            }
            result
        };
        match built {
            Err(Ended::Panicked(_) | Ended::Stopped(Stop::Rejected)) if self.effect.is_some() => {
                return skip("the calls before it failed, which `explore` reports");
            }
            other => other?,
        }
        match self.effect {
            _ if !self.api.methods.iter().any(Method::is_constructor) => skip(
                "there is no usable constructor: `Default`, or a function from drawable arguments to an owned `Self`",
            ),
            _ if session.objects.is_empty() => skip("no constructor gave an object"),
            Some(effect) => effect.check(session, &mut self.variety.borrow_mut()),
            None if session.has_called_a_method() || self.api.only_constructs() => Ok(()),
            None => skip("no method could be called"),
        }
    }
}

impl Property for Explorer<'_> {
    fn run(&self, trial: &mut Trial) {
        let mut session = Session::new(self.api, trial);
        session.judge_by(self.model.as_ref());
        let result = self.attempt(&mut session);
        trial.outcome = match session.end(result) {
            Ok(()) => Outcome::Held,
            Err(Ended::Stopped(stop)) => Outcome::Stopped(stop),
            Err(Ended::Panicked(panic) | Ended::Excused(panic)) => Outcome::Panicked(panic),
        };
    }

    fn steps(&self) -> Option<usize> {
        Some(self.api.block.steps.clamp(1, if self.effect.is_some() { EFFECT_STEPS } else { usize::MAX }))
    }

    fn add_to(&self, report: &mut Report, warn: &dyn Fn(&str) -> String) {
        let counts = self.counts.borrow();
        for (method, &(calls, excused)) in self.api.methods.iter().zip(counts.iter()) {
            report.calls_by_method.push((method.name.to_owned(), calls));
            if excused > 0 {
                report.excused_panics.push((method.name.to_owned(), excused));
            }
        }
        report.skipped_methods = self.api.skipped.iter().map(|&(name, _)| name.to_owned()).collect();
        report.warnings.extend(self.model.as_ref().and_then(Model::warning).map(|text| warn(&text)));
        if !report.failures.is_empty() {
            return;
        }
        if let Some(effect) = self.effect {
            // The cases of a solver are the simplest of each path, and may well look alike.
            if Inquiry::current().is_none() {
                report.warnings.extend(effect.warning(&self.variety.borrow()).map(warn));
            }
            return;
        }
        let unreached: Vec<&str> = report
            .calls_by_method
            .iter()
            .filter(|method| method.1 == 0)
            .map(|method| method.0.as_str())
            .collect();
        let why = "never reached, as a `requires` or a domain always ruled it out, or it always panicked";
        let skipped = Obstacle::ALL.map(|obstacle| {
            let methods = self.api.skipped.iter().filter(|method| method.1 == obstacle);
            (methods.map(|method| method.0).collect(), obstacle.warning())
        });
        for (names, what) in [(unreached, why)].into_iter().chain(skipped) {
            if !names.is_empty() {
                report.warnings.push(warn(&format!("`{}`: {what}", names.join("`, `"))));
            }
        }
    }
}
