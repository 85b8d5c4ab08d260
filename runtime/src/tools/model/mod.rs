//! Learned models: what seemed always true of a type while its passing tests ran.
//!
//! `cargo morphcheck learn` infers a model from recorded calls. This holds what it shares with the library: how a call is
//! seen, the formulas, and the file.

mod evaluate;
mod file;
mod formula;
mod judge;
#[cfg(feature = "_tools")]
pub(crate) mod record;
mod state;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;

pub use evaluate::{Bindings, EvalError};
#[cfg(feature = "_tools")]
pub use file::FORMAT;
pub use file::{ModelLine, Section, read_lines};
pub use formula::Formula;
pub use state::{HasState, ModelFile, State, ValueFallback, ValueFromDebug, ValueProbe, with_field};

use crate::engine::Spec;
use crate::frontend::Request;
use crate::frontend::sequences::oracle::{Judge, Oracle};
use crate::frontend::sequences::{self, Api, Object, SameEffect, Sequences, borrowed};
use crate::report::storage;
use crate::value::Value;

/// Hands the request a test of a type's sequences. If the type has a model, that judges the calls of `explore`.
pub fn serve_sequences<T: Sequences + HasState>(
    request: &mut Request<'_>,
    spec: &Spec<'_>,
    effect: Option<&SameEffect<'_>>,
) {
    let (api, state) = (Api::of::<T>(), |object: &mut Object| State::of(borrowed::<T>(object)));
    let model = if effect.is_none() { Model::load(&T::MODEL_FILE, api, state) } else { None };
    sequences::serve(request, spec, api, effect, model.as_ref().map(|model| model as _));
}

/// A property, and the line of the file that states it.
pub(crate) struct Rule {
    pub(crate) line: usize,
    pub(crate) section: Section,
    pub(crate) formula: Formula,
}

/// The model of one type.
pub(crate) struct Model {
    /// Its path from the package's root.
    pub(crate) shown: String,
    properties: Vec<Rule>,
    tested: Vec<String>,
    /// What the formulas see of an object.
    state: fn(&mut Object) -> Value,
    /// What is wrong with some lines, by their numbers. They are not checked.
    problems: RefCell<BTreeMap<usize, String>>,
}

impl Model {
    /// `None` if the type has none.
    fn load(home: &ModelFile, api: &Api, state: fn(&mut Object) -> Value) -> Option<Self> {
        let (shown, methods): (_, Vec<&str>) =
            (home.model(), api.methods.iter().map(|method| method.name).collect());
        let bytes = super::read_model(&storage::package(home.package).join(&shown));
        let lines = bytes.map_err(|error| (1, error.to_string())).and_then(|bytes| read_lines(&bytes));
        let (mut properties, mut tested, mut problems) = (Vec::new(), Vec::new(), BTreeMap::new());
        match lines {
            Ok(lines) if lines.is_empty() => return None,
            Err((line, why)) => _ = problems.insert(line, format!("{why}; nothing in the file is checked")),
            Ok(lines) => {
                for (line, (_, read)) in (1..).zip(lines) {
                    match read {
                        ModelLine::Rule(section, _)
                            if section.method().is_some_and(|name| !methods.contains(&name)) =>
                        {
                            problems.insert(
                                line,
                                format!("no method `{}` is called", section.method().unwrap_or("")),
                            );
                        }
                        ModelLine::Rule(section, formula) => {
                            properties.push(Rule { line, section, formula });
                        }
                        ModelLine::Tested(names) => tested.extend(names),
                        ModelLine::Unreadable(why) => _ = problems.insert(line, why),
                        ModelLine::Learned(_) | ModelLine::Format | ModelLine::Blank => {}
                    }
                }
            }
        }
        Some(Self { shown, properties, tested, state, problems: problems.into() })
    }

    /// `None` where the property says nothing, as of the first element of an empty list.
    fn holds(&self, property: &Rule, bindings: &Bindings<'_>) -> Result<Option<bool>, ()> {
        match property.formula.holds(bindings) {
            Ok(holds) => Ok(Some(holds)),
            Err(EvalError::Absent) => Ok(None),
            Err(EvalError::Misfit(why)) => {
                self.problems.borrow_mut().entry(property.line).or_insert(why);
                Err(())
            }
        }
    }

    pub(crate) fn is_tested(&self, method: &str) -> bool {
        self.tested.iter().any(|name| name == method)
    }

    /// Whether a call is like those of the tests. A property that no longer fits cannot vouch for it.
    pub(crate) fn admits(&self, method: &str, entry: &Bindings<'_>) -> bool {
        self.properties.iter().all(|property| match &property.section {
            Section::Seen if entry.this.is_some() => {
                matches!(self.holds(property, entry), Ok(None | Some(true)))
            }
            Section::Before(name) if name == method => {
                matches!(self.holds(property, entry), Ok(None | Some(true)))
            }
            _ => true,
        })
    }

    /// The properties that are false, of the sections that `applies` accepts.
    pub(crate) fn broken(&self, applies: &dyn Fn(&Section) -> bool, bindings: &Bindings<'_>) -> Vec<&Rule> {
        let is_broken = |property: &&Rule| {
            applies(&property.section) && self.holds(property, bindings) == Ok(Some(false))
        };
        self.properties.iter().filter(is_broken).collect()
    }

    /// The narrowest range that the tests would give an argument, for an object in this state.
    pub(crate) fn range(&self, method: &str, argument: &str, this: Option<&Value>) -> Option<[Value; 2]> {
        let of_method =
            |property: &&Rule| matches!(&property.section, Section::Before(name) if name == method);
        let bound = |formula: &Formula| {
            formula.value(&Bindings { this, ..Bindings::default() }).ok().map(Cow::into_owned)
        };
        let ranges = self
            .properties
            .iter()
            .filter(of_method)
            .filter_map(|property| property.formula.range_of(argument));
        ranges
            .filter_map(|[low, high]| Some([bound(low)?, bound(high)?]))
            .min_by_key(|[low, high]| low != high)
    }
}

impl Oracle for Model {
    fn new_judge(&self) -> Box<dyn Judge + '_> {
        Box::new(judge::ModelJudge::new(self))
    }

    /// One warning for all that is wrong with the file.
    fn warning(&self) -> Option<String> {
        const SHOWN: usize = 5;
        let problems = self.problems.borrow();
        let mut lines: Vec<String> =
            problems.iter().take(SHOWN).map(|(line, why)| format!("{}:{line}: {why}", self.shown)).collect();
        lines.extend((problems.len() > SHOWN).then(|| format!("and {} more", problems.len() - SHOWN)));
        (!lines.is_empty()).then(|| {
            format!(
                "its model cannot be read, or no longer fits the type\n  {}\n  these lines are not checked; mend them, or run `cargo morphcheck learn`",
                lines.join("\n  ")
            )
        })
    }
}
