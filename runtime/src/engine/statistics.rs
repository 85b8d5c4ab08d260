//! Counting what the cases of a test looked like, for those who ask.

use std::collections::HashSet;

use super::{Generator, Mode, Recipe, Spec, Trial, Verdict};
use crate::draw::Choices;
use crate::support::CollectVec;
use crate::value::Value;

/// The checked cases with these numbers are shown.
const SAMPLED: [u64; 6] = [1, 20, 90, 400, 1100, 1900];
const MAX_SAMPLE: usize = 300;
/// Further values of one `label` are counted together.
const MAX_LABEL_VALUES: usize = 40;
const MAX_DISTINCT: usize = 1 << 20;

/// One case that did not fail.
pub(crate) struct TriedCase<'a> {
    /// Why it was discarded, if it was.
    pub(crate) discard: Option<String>,
    pub(crate) origin: &'static str,
    /// The name and text of each argument.
    pub(crate) arguments: Vec<(&'static str, String)>,
    pub(crate) size: usize,
    /// The text and value of each `label`.
    pub(crate) labels: Vec<(&'static str, &'a str)>,
    /// The text of each `cover`, and whether the case met it.
    pub(crate) covers: Vec<(&'static str, bool)>,
}

type Watcher = Box<dyn FnMut(&TriedCase<'_>)>;

#[derive(Default)]
pub(crate) struct Statistics {
    /// How many checked cases are to be measured, and how many have been. Measuring one costs more than most cases do.
    pub(crate) limit: u64,
    pub(crate) measured: u64,
    pub(crate) distinct: HashSet<u64>,
    /// How many inputs had no element, 1, 2 or 3, 4 to 7, and so on.
    pub(crate) sizes: Vec<u64>,
    pub(crate) largest: usize,
    pub(crate) origins: Vec<(String, u64)>,
    /// For each `label`, how many cases had each value.
    pub(crate) labels: Vec<Vec<(String, u64)>>,
    pub(crate) samples: Vec<String>,
    pub(crate) watcher: Option<Watcher>,
}

fn add_one(counts: &mut Vec<(String, u64)>, key: &str) {
    match counts.iter_mut().find(|known| known.0 == key) {
        Some(known) => known.1 += 1,
        None => counts.push((key.to_owned(), 1)),
    }
}

fn texts(spec: &Spec<'_>, arguments: &[Value]) -> Vec<(&'static str, String)> {
    let text = |value: &Value| match value {
        Value::Sample(sample) => sample.text.clone(),
        _ => value.to_string(),
    };
    spec.arguments.iter().map(|argument| argument.name).zip(arguments.iter().map(text)).collect_vec()
}

impl Statistics {
    /// A large case is not one of the test's counted cases, so it adds to no share but that of its origin.
    fn count(&mut self, spec: &Spec<'_>, origin: &str, trial: &Trial, is_large: bool) {
        add_one(&mut self.origins, origin);
        let size = trial.notes.source.iter().flat_map(|source| &source.0).map(Value::size).sum();
        self.largest = self.largest.max(size);
        if is_large {
            return;
        }
        self.labels.resize(spec.labels.len(), Vec::new());
        for (number, value) in &trial.notes.labels {
            let counts = &mut self.labels[*number];
            let has_room = counts.len() < MAX_LABEL_VALUES || counts.iter().any(|known| known.0 == *value);
            add_one(counts, if has_room { value } else { "(others)" });
        }
        let Some((arguments, outline)) = &trial.notes.source else { return };
        if self.measured >= self.limit {
            return;
        }
        self.measured += 1;
        if self.distinct.len() < MAX_DISTINCT {
            self.distinct.insert(outline.hash);
        }
        let class = (usize::BITS - size.leading_zeros()) as usize;
        self.sizes.resize(self.sizes.len().max(class + 1), 0);
        self.sizes[class] += 1;
        if SAMPLED.contains(&self.measured) {
            let parts: Vec<String> = texts(spec, arguments)
                .into_iter()
                .map(|(name, text)| format!("{name} = {text}"))
                .collect_vec();
            let text = parts.join(", ");
            let end = text.char_indices().nth(MAX_SAMPLE).map(|(end, _)| end);
            self.samples.push(end.map_or_else(|| text.clone(), |end| format!("{}…", &text[..end])));
        }
    }

    fn watch(&mut self, spec: &Spec<'_>, origin: &'static str, trial: &Trial, discard: Option<String>) {
        let (Some(watcher), notes) = (&mut self.watcher, &trial.notes) else { return };
        let arguments = notes.source.as_ref().map_or(&[][..], |source| &source.0);
        watcher(&TriedCase {
            discard,
            origin,
            arguments: texts(spec, arguments),
            size: arguments.iter().map(Value::size).sum(),
            labels: notes
                .labels
                .iter()
                .map(|(number, value)| (spec.labels[*number], value.as_str()))
                .collect_vec(),
            covers: notes
                .covers
                .iter()
                .map(|(number, miss)| (spec.covers[*number].text, miss.is_met()))
                .collect_vec(),
        });
    }
}

/// A generator whose cases are counted. They are the same cases as without it.
pub(crate) struct Counting<'a> {
    pub(crate) generator: &'a mut dyn Generator,
    pub(crate) statistics: &'a mut Statistics,
    pub(crate) spec: &'a Spec<'a>,
}

impl Generator for Counting<'_> {
    fn next(&mut self, mode: &mut Mode) -> Option<Recipe> {
        let recipe = self.generator.next(mode)?;
        mode.keeps_source |= self.statistics.measured < self.statistics.limit
            || matches!(recipe.choices, Choices::Large { .. });
        mode.labels = true;
        Some(recipe)
    }

    fn judge(&mut self, recipe: &Recipe, trial: &mut Trial) -> Option<Verdict> {
        self.generator.judge(recipe, trial)
    }

    fn feedback(&mut self, recipe: Recipe, trial: &mut Trial, verdict: &Verdict) {
        let (origin, statistics) = (self.generator.origin(), &mut *self.statistics);
        match verdict {
            _ if verdict.has_passed() => {
                statistics.count(self.spec, origin, trial, matches!(recipe.choices, Choices::Large { .. }));
                statistics.watch(self.spec, origin, trial, None);
            }
            _ if statistics.watcher.is_none() => {}
            Verdict::Discard(discard) => {
                statistics.watch(self.spec, origin, trial, Some(discard.to_string()));
            }
            Verdict::Excused(excuse) => {
                statistics.watch(self.spec, origin, trial, excuse.cause.discard_reason().map(str::to_owned));
            }
            _ => {}
        }
        self.generator.feedback(recipe, trial, verdict);
    }

    fn origin(&self) -> &'static str {
        self.generator.origin()
    }

    fn is_learning(&self) -> bool {
        self.generator.is_learning()
    }
}
