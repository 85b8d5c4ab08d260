//! `#[sequences]`: cases that are sequences of method calls.
//!
//! A sequence is one more [`Property`], so it is searched, shrunk, saved and supervised as a function's case is.
//! Its one argument is the list of its calls.
//!
//! The macro describes a type's methods (`api`, `parts`). `explore` chooses calls, `session` and `call` make them,
//! `checks` and `reference` judge each, `excuses` counts the panics that are not failures, and `script` and `code`
//! print the calls.

mod api;
mod built;
mod call;
mod case;
mod checks;
mod code;
mod effect;
mod excuses;
pub(crate) mod explore;
pub(crate) mod laws;
mod more_laws;
mod notes;
pub(crate) mod oracle;
mod pace;
mod parts;
mod reference;
mod script;
pub(crate) mod session;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

pub(crate) use api::Api;
pub use api::{Access, Block, Method, Object, Returns, Sequences, SkipReason, borrowed, consumed};
pub use built::ByCalls;
pub use call::{Call, IteratorFallback, IteratorProbe};
pub use effect::SameEffect;
use effect::Variety;
use excuses::ExcusedPanics;
pub use laws::{Laws, TraitFallback, TraitProbe, typed};
pub use more_laws::{
    CheckedFallback, CheckedProbe, CloneFallback, CloneProbe, ItemsLaws, ItemsLawsFallback, LawFallback,
    LoopFallback, LoopProbe, OptionalLaw, iterator_laws,
};
use oracle::Oracle;
pub use parts::{Part, submit};
pub use reference::{
    Compared, DebugResult, EqualFallback, EqualProbe, Reference, ResultFallback, ResultProbe,
};
use session::Session;

use super::{Check, Request, TestRun};
use crate::engine::{Argument, Claim, ExampleList, Expectation, Limit, Property, Spec, Stop, Trial};
use crate::support::CollectVec;
use crate::value::Case;

/// The most calls before a `same_effect`, which makes each of them twice.
const MAX_EFFECT_STEPS: usize = 30;

/// The test `explore` of a type, or one of its `same_effect`s.
struct SequenceTest<'a> {
    api: &'static Api,
    effect: Option<&'a SameEffect<'a>>,
    oracle: Option<&'a dyn Oracle>,
    /// The most calls in a sequence.
    steps: usize,
    /// How often each method was called.
    counts: RefCell<Vec<u64>>,
    /// For each method, whether its result was ever compared with the reference's, once that has been tried.
    compared: RefCell<Vec<Option<bool>>>,
    excuses: RefCell<ExcusedPanics>,
    variety: RefCell<Variety>,
    /// The examples of each method, or why they cannot be made.
    examples: OnceCell<Result<Vec<Vec<Rc<Case>>>, String>>,
    only_examples: bool,
}

/// Hands the request the test `explore` of a type, or the test of this `same_effect`.
pub(crate) fn serve(
    request: &mut Request<'_>,
    spec: &Spec<'_>,
    api: &'static Api,
    effect: Option<&SameEffect<'_>>,
    oracle: Option<&dyn Oracle>,
) {
    let arguments = &[Argument { name: "calls", prefix: "", limit: Limit::None }];
    let steps = api.block.steps.clamp(1, if effect.is_some() { MAX_EFFECT_STEPS } else { usize::MAX });
    let counts = RefCell::new(vec![0; api.methods.len()]);
    let (excuses, variety, examples) = Default::default();
    let (labels, covers) = if effect.is_some() { Default::default() } else { (api.labels(), api.covers()) };
    let only_examples = spec.options.only_examples;
    let compared = RefCell::new(vec![None; api.methods.len()]);
    let test = SequenceTest {
        api,
        effect,
        oracle,
        steps,
        counts,
        compared,
        excuses,
        variety,
        examples,
        only_examples,
    };
    request.serve(&Check {
        property: &test,
        spec: &Spec {
            arguments,
            constants: &api.constants,
            has_domains: true,
            labels: &labels,
            covers: &covers,
            ..*spec
        },
        claim: &Claim::new(effect.map_or("explore", |effect| effect.text), Expectation::Sequences { steps }),
        custom: Some(&|run, as_usual| {
            match test.examples() {
                Ok(_) => as_usual(run),
                Err(cause) => run.fail_without_input(run.topic().no_examples(cause)),
            }
            test.summarize(run);
        }),
    });
}

impl SequenceTest<'_> {
    fn examples(&self) -> &Result<Vec<Vec<Rc<Case>>>, String> {
        self.examples.get_or_init(|| {
            let all: Result<Vec<_>, _> =
                self.api.methods.iter().map(|method| ExampleList::make(method.examples)).collect();
            all.map(|all| if all.iter().all(Vec::is_empty) { Vec::new() } else { all })
        })
    }

    fn attempt(&self, session: &mut Session<'_>) -> Result<(), Stop> {
        let skip = |reason| Err(Stop::skip(reason));
        session.compares &= self.effect.is_none();
        let built = match session.trial.draws.take_given() {
            Some(given) => match given.arguments[0].children() {
                [calls @ .., last] if last.is_hole() => explore::go_on(session, calls, self.steps),
                _ => session.replay(&given.arguments[0]),
            },
            None => explore::explore(session, self.steps),
        };
        if !session.trial.draws.is_replay && !session.trial.mode.record {
            session.count(&mut self.counts.borrow_mut());
            while let Some((method, could)) = session.comparisons.pop() {
                *self.compared.borrow_mut()[method].get_or_insert(false) |= could;
            }
            while let Some(excused) = session.excused.pop() {
                let method = &self.api.methods[excused.method];
                self.excuses.borrow_mut().add(excused, method);
            }
        }
        match built {
            Err(Stop::Panic(_) | Stop::Rejected) if self.effect.is_some() => {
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

    /// Adds to the report what was counted over all cases.
    fn summarize(&self, run: &mut TestRun<'_>) {
        let details = &mut run.report.details;
        let (mut unreached, excuses) = (Vec::new(), self.excuses.borrow());
        for (number, method) in self.api.methods.iter().enumerate() {
            let (calls, excused) = (self.counts.borrow()[number], excuses.count(number));
            details.calls_by_method.push((method.name.to_owned(), calls));
            details.excused_panics.extend((excused > 0).then(|| (method.name.to_owned(), excused)));
            unreached.extend((calls == 0 && method.weight > 0).then_some(method.name));
        }
        details.skipped_methods = self.api.skipped.iter().map(|&(name, _)| name.to_owned()).collect_vec();
        // The notes of a guided or symbolic search are its answer to the subcommand.
        #[cfg(feature = "_tools")]
        let oracle = self.oracle.filter(|_| run.is_sample && details.coverage.is_none());
        #[cfg(not(feature = "_tools"))]
        let oracle = self.oracle;
        details.notes.extend(oracle.and_then(Oracle::note));
        if let Some(warning) = self.oracle.and_then(Oracle::warning) {
            run.warn(&warning);
        }
        if run.has_failed() {
            return;
        }
        if let Some(effect) = self.effect {
            if let (true, Some(warning)) = (run.is_sample, effect.warning(&self.variety.borrow())) {
                run.warn(warning);
            }
            return;
        }
        for (number, method) in self.api.methods.iter().enumerate() {
            excuses.warnings(number, method).for_each(|warning| run.warn(&warning));
        }
        if self.api.block.laws.asks_for_more && self.api.block.laws.optional.is_empty() {
            run.warn("`laws` found nothing to check: the type has none of the traits, and this block none of the methods");
        }
        let why = "never reached, as a `requires` or a domain always ruled it out, or it always panicked";
        let skipped = SkipReason::ALL.map(|reason| {
            let methods = self.api.skipped.iter().filter(|method| method.1 == reason);
            (methods.map(|method| method.0).collect_vec(), reason.warning())
        });
        for (names, what) in [(unreached, why)].into_iter().chain(skipped).chain(self.uncompared()) {
            if !names.is_empty() {
                run.warn(&format!("`{}`: {what}", names.join("`, `")));
            }
        }
        if self.api.block.reference.is_some() && !self.compared.borrow().contains(&Some(true)) {
            run.fail_as_vacuous("no result was ever compared with the reference's");
        }
    }

    /// The methods that the reference did not check, unless the user said so, with each cause.
    fn uncompared(&self) -> [(Vec<&'static str>, &'static str); 2] {
        let (methods, compared) = (self.api.methods.iter(), self.compared.borrow());
        let unaware = methods
            .clone()
            .filter(|method| self.api.block.reference.is_some() && method.compared == Compared::Unaware);
        let unreadable = methods.zip(&*compared).filter(|(_, compared)| **compared == Some(false));
        [
            (
                unaware.map(|method| method.name).collect_vec(),
                "not compared with the reference; repeat `reference = ...` on its block",
            ),
            (
                unreadable.map(|(method, _)| method.name).collect_vec(),
                "not compared with the reference, as a result is not `Debug`, or is an iterator that an `ensures` needs; if \
                 that is meant, state `reference = skip`",
            ),
        ]
    }
}

impl Property for SequenceTest<'_> {
    fn run(&self, trial: &mut Trial) -> Result<(), Stop> {
        let mut session = Session::new(self.api, trial);
        session.judge_by(self.oracle);
        if let Ok(examples) = self.examples() {
            (session.examples, session.takes_only_examples) = (examples, self.only_examples);
        }
        let result = self.attempt(&mut session);
        session.end(result)
    }
}
