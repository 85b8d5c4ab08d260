//! Learned models: what seemed always true of a type while its passing tests ran.
//!
//! `cargo morphcheck learn` infers a model from recorded calls. This module holds what it shares with the library:
//! recorded calls, formulas, and the file format.

mod evaluate;
mod file;
mod formula;
mod judge;
#[cfg(feature = "_tools")]
pub(crate) mod record;
mod state;
mod ties;

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

pub use evaluate::{Bindings, EvalError};
#[cfg(feature = "_tools")]
pub use file::FORMAT;
pub use file::{ModelLine, Section, read_lines};
pub use formula::Formula;
pub use state::{
    HasState, ModelFile, Observation, State, ValueFallback, ValueFromDebug, ValueProbe, with_field,
};

use crate::engine::Spec;
use crate::frontend::Request;
use crate::frontend::sequences::oracle::{Judge, Oracle};
use crate::frontend::sequences::{self, Api, Object, SameEffect, Sequences, borrowed};
use crate::report::storage;
use crate::support::CollectVec;
use crate::value::Value;

/// Hands the request a test of a type's sequences. If the type has a model, it judges the calls of `explore`.
pub fn serve_sequences<T: Sequences + HasState>(
    request: &mut Request<'_>,
    spec: &Spec<'_>,
    effect: Option<&SameEffect<'_>>,
) {
    let (api, state) = (Api::of::<T>(), |object: &mut Object| State::of(borrowed::<T>(object)));
    let model = if effect.is_none() { Model::load(&T::MODEL_FILE, api, state) } else { None };
    sequences::serve(request, spec, api, effect, model.as_ref().map(|model| model as _));
}

/// A property, and its line in the file.
struct Rule {
    line: usize,
    section: Section,
    formula: Formula,
    /// Whether it is an `always` rule that relates two quantities.
    is_tie: bool,
    /// How many calls broke it and were excused.
    excused: Cell<u64>,
}

impl Rule {
    #[inline]
    fn new(line: usize, section: Section, formula: Formula) -> Self {
        let is_tie = section == Section::Always && formula.quantities().len() > 1;
        Self { line, section, formula, is_tie, excused: Cell::new(0) }
    }
}

/// The model of one type.
struct Model {
    /// The file's path from the package's root.
    path: String,
    rules: Vec<Rule>,
    /// The methods that the tests call.
    tested: Vec<String>,
    /// What the formulas see of an object.
    state: fn(&mut Object) -> Value,
    /// The lines that cannot be checked, by number, and why.
    problems: RefCell<BTreeMap<usize, String>>,
}

impl Model {
    /// `None` if the type has no model.
    #[inline]
    fn load(file: &ModelFile, api: &Api, state: fn(&mut Object) -> Value) -> Option<Self> {
        let path = file.path();
        let bytes = super::read_model(&storage::package(file.package).join(&path));
        let (mut rules, mut tested, mut problems) = (Vec::new(), Vec::new(), BTreeMap::new());
        let lines = match bytes.map_err(|error| (1, error.to_string())).and_then(|bytes| read_lines(&bytes)) {
            Ok(lines) if lines.is_empty() => return None,
            Ok(lines) => lines,
            Err((line, why)) => {
                problems.insert(line, format!("{why}; nothing in the file is checked"));
                Vec::new()
            }
        };
        let is_unknown = |name: &&str| api.methods.iter().all(|method| method.name != *name);
        for (line, (_, parsed)) in (1..).zip(lines) {
            match parsed {
                ModelLine::Rule(section, formula) => match section.method().filter(is_unknown) {
                    Some(name) => _ = problems.insert(line, format!("no method `{name}` is called")),
                    None => rules.push(Rule::new(line, section, formula)),
                },
                ModelLine::Tested(names) => tested.extend(names),
                ModelLine::Unreadable(why) => _ = problems.insert(line, why),
                ModelLine::Learned(_) | ModelLine::Format | ModelLine::Blank => {}
            }
        }
        Some(Self { path, rules, tested, state, problems: problems.into() })
    }

    /// A rule about something absent, such as the first element of an empty list, holds. A rule that does not fit the
    /// type gives `None`, and is noted as a problem.
    #[inline]
    fn holds(&self, rule: &Rule, bindings: &Bindings<'_>) -> Option<bool> {
        match rule.formula.holds(bindings) {
            Ok(holds) => Some(holds),
            Err(EvalError::Absent) => Some(true),
            Err(EvalError::WrongType(why)) => {
                self.problems.borrow_mut().entry(rule.line).or_insert(why);
                None
            }
        }
    }

    /// Whether a call is like the calls of the tests. A rule that no longer fits the type admits no call.
    #[inline]
    fn admits(&self, method: &str, entry: &Bindings<'_>) -> bool {
        let applies = |rule: &&Rule| {
            rule.section.is_before(method) || (rule.section == Section::Seen && entry.this.is_some())
        };
        self.rules.iter().filter(applies).all(|rule| self.holds(rule, entry) == Some(true))
    }

    /// The rules that are false, among those that `applies` accepts.
    #[inline]
    fn broken(&self, applies: &dyn Fn(&Rule) -> bool, bindings: &Bindings<'_>) -> Vec<&Rule> {
        let is_broken = |rule: &&Rule| applies(rule) && self.holds(rule, bindings) == Some(false);
        self.rules.iter().filter(is_broken).collect_vec()
    }

    /// The narrowest range that the tests would give an argument, for an object in this state.
    #[inline]
    fn range(&self, method: &str, argument: &str, this: Option<&Value>) -> Option<[Value; 2]> {
        let bindings = Bindings { this, ..Bindings::default() };
        let bound = |formula: &Formula| formula.value(&bindings).ok().map(Cow::into_owned);
        let rules = self.rules.iter().filter(|rule| rule.section.is_before(method));
        let ranges = rules.filter_map(|rule| rule.formula.range_of(argument));
        ranges
            .filter_map(|[low, high]| Some([bound(low)?, bound(high)?]))
            .min_by_key(|[low, high]| low != high)
    }
}

impl Oracle for Model {
    #[inline]
    fn new_judge(&self) -> Box<dyn Judge + '_> {
        Box::new(judge::ModelJudge::new(self))
    }

    #[inline]
    fn note(&self) -> Option<String> {
        let excused = self.rules.iter().filter(|rule| rule.excused.get() > 0);
        let counts: Vec<String> =
            excused.map(|rule| format!("{} on line {}", rule.excused.get(), rule.line)).collect_vec();
        let what = "calls unlike those of the tests broke the model, and were excused";
        (!counts.is_empty()).then(|| format!("note: {}: {what}: {}", self.path, counts.join(", ")))
    }

    /// One warning for all that is wrong with the file.
    #[inline]
    fn warning(&self) -> Option<String> {
        const MAX_SHOWN: usize = 5;
        let problems = self.problems.borrow();
        let mut lines: Vec<String> = problems
            .iter()
            .take(MAX_SHOWN)
            .map(|(line, why)| format!("{}:{line}: {why}", self.path))
            .collect_vec();
        lines
            .extend((problems.len() > MAX_SHOWN).then(|| format!("and {} more", problems.len() - MAX_SHOWN)));
        let heading = "its model cannot be read, or no longer fits the type";
        let advice = "these lines are not checked; fix them, or run `cargo morphcheck learn`";
        (!lines.is_empty()).then(|| format!("{heading}\n  {}\n  {advice}", lines.join("\n  ")))
    }
}
