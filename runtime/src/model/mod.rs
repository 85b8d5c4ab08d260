//! Learned models: what seemed always true of a type while its passing tests ran.
//!
//! `cargo morphcheck learn` infers a model from [`Sample`]s. This holds what it shares with the library: how a call is
//! seen, the formulas, and the file.

mod evaluate;
mod file;
mod formula;
mod record;
mod sight;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeMap;

pub use evaluate::{Gap, Scene};
pub use file::{FORMAT, Line, Section, read_lines};
pub use formula::Formula;
pub use record::{Recorder, Sample};
pub(crate) use sight::read_debug;
pub use sight::{Home, Sees, SeesAs, SeesDebug, SeesNothing, Sight, Stateful, state_as, with_field};

use crate::value::Value;

/// A property, and the line of the file that states it.
pub(crate) struct Property {
    pub(crate) line: usize,
    pub(crate) section: Section,
    pub(crate) formula: Formula,
}

/// The model of one type.
pub(crate) struct Model {
    /// Its path from the package's root.
    pub(crate) shown: String,
    properties: Vec<Property>,
    tested: Vec<String>,
    /// What is wrong with some lines, by their numbers. They are not checked.
    problems: RefCell<BTreeMap<usize, String>>,
}

impl Model {
    /// `None` if the type has none. `methods` are those that it has now.
    pub(crate) fn load(home: &Home, methods: &[&str]) -> Option<Self> {
        let shown = home.model();
        let read =
            if crate::symbolic::is_interpreted() { crate::symbolic::read } else { crate::storage::read };
        let bytes = read(&crate::storage::package(home.package).join(&shown));
        let lines = bytes.map_err(|error| (1, error.to_string())).and_then(|bytes| read_lines(&bytes));
        let (mut properties, mut tested, mut problems) = (Vec::new(), Vec::new(), BTreeMap::new());
        match lines {
            Ok(lines) if lines.is_empty() => return None,
            Err((line, why)) => _ = problems.insert(line, format!("{why}; nothing in the file is checked")),
            Ok(lines) => {
                for (line, (_, read)) in (1..).zip(lines) {
                    match read {
                        Line::Property(section, _)
                            if section.method().is_some_and(|name| !methods.contains(&name)) =>
                        {
                            problems.insert(
                                line,
                                format!("no method `{}` is called", section.method().unwrap_or("")),
                            );
                        }
                        Line::Property(section, formula) => {
                            properties.push(Property { line, section, formula });
                        }
                        Line::Tested(names) => tested.extend(names),
                        Line::Unreadable(why) => _ = problems.insert(line, why),
                        Line::Learned(_) | Line::Format | Line::Blank => {}
                    }
                }
            }
        }
        Some(Self { shown, properties, tested, problems: problems.into() })
    }

    /// `None` where the property says nothing, as of the first element of an empty list.
    fn holds(&self, property: &Property, scene: &Scene<'_>) -> Result<Option<bool>, ()> {
        match property.formula.holds(scene) {
            Ok(holds) => Ok(Some(holds)),
            Err(Gap::Absent) => Ok(None),
            Err(Gap::Misfit(why)) => {
                self.problems.borrow_mut().entry(property.line).or_insert(why);
                Err(())
            }
        }
    }

    pub(crate) fn is_tested(&self, method: &str) -> bool {
        self.tested.iter().any(|name| name == method)
    }

    /// Whether a call is like those of the tests. A property that no longer fits cannot vouch for it.
    pub(crate) fn admits(&self, method: &str, entry: &Scene<'_>) -> bool {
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
    pub(crate) fn broken(&self, applies: &dyn Fn(&Section) -> bool, scene: &Scene<'_>) -> Vec<&Property> {
        let is_broken = |property: &&Property| {
            applies(&property.section) && self.holds(property, scene) == Ok(Some(false))
        };
        self.properties.iter().filter(is_broken).collect()
    }

    /// The narrowest range that the tests would give an argument, for an object in this state.
    pub(crate) fn range(&self, method: &str, argument: &str, this: Option<&Value>) -> Option<[Value; 2]> {
        let of_method =
            |property: &&Property| matches!(&property.section, Section::Before(name) if name == method);
        let bound =
            |formula: &Formula| formula.value(&Scene { this, ..Scene::default() }).ok().map(Cow::into_owned);
        let ranges = self
            .properties
            .iter()
            .filter(of_method)
            .filter_map(|property| property.formula.range_of(argument));
        ranges
            .filter_map(|[low, high]| Some([bound(low)?, bound(high)?]))
            .min_by_key(|[low, high]| low != high)
    }

    /// One warning for all that is wrong with the file.
    pub(crate) fn warning(&self) -> Option<String> {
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
