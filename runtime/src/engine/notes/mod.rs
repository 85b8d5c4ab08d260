//! What a case tells its generator and the statistics, besides how it ended.

mod seen;
mod traits;

use std::fmt::Debug;

pub(crate) use seen::Seen;

use super::{Content, Stop, Trial};
use crate::support::catch;
use crate::value::text::beginning;
use crate::value::{Outline, Value, mix};

/// A longer output has no traits but its first word, as what is left of a hash map would differ from run to run.
const MAX_OUTPUT: usize = 1500;
const MAX_LABEL: usize = 80;

/// How far a case is from meeting a `cover`. A nearer one is less.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Miss {
    /// How many operands of `&&` were left, counting the false one.
    conditions: usize,
    /// How far apart the sides of the false one were, if they are numbers.
    gap: f64,
}

impl Miss {
    pub const NONE: Self = Self { conditions: 0, gap: 0.0 };
    pub(crate) const FAR: Self = Self { conditions: usize::MAX, gap: f64::INFINITY };

    pub fn new(conditions: usize, sides: [Option<&dyn Debug>; 2]) -> Self {
        let [a, b] = sides.map(|side| beginning(side?, 48).parse::<f64>().ok());
        let gap = a.zip(b).map(|(a, b)| (a - b).abs()).filter(|gap| !gap.is_nan());
        Self { conditions, gap: gap.unwrap_or(f64::INFINITY) }
    }

    pub(crate) fn is_met(self) -> bool {
        self.conditions == 0
    }
}

/// The [`Mode`](super::Mode) of a case says which of these are filled in.
#[derive(Debug, Default)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub struct CaseNotes {
    /// Whether `label`s and `cover`s are to be evaluated. They are not for a case that is only run on the side.
    pub(crate) has_clauses: bool,
    /// Whether there is anything to clear.
    pub(super) is_used: bool,
    pub(crate) source: Option<(Vec<Value>, Outline)>,
    /// The `Debug` text of the source's output, unless it is long.
    pub(crate) output: Option<String>,
    /// What is coarsely true of the output, as hashes. A new one marks a new kind of output.
    pub(crate) traits: Vec<u64>,
    /// Whether the output was `None` or an `Err`.
    pub(crate) is_absent: bool,
    /// The number of each `cover` that was evaluated, and how near the case came to it.
    pub(crate) covers: Vec<(usize, Miss)>,
    /// The number and value of each `label`.
    pub(crate) labels: Vec<(usize, String)>,
    /// The message of the first `label` or `cover` that panicked in any case.
    pub(crate) panic: Option<String>,
    /// The sources of earlier cases.
    seen: Seen,
}

impl CaseNotes {
    pub(super) fn clear(&mut self) {
        (self.is_used, self.is_absent, self.source, self.output) = (false, false, None, None);
        self.traits.clear();
        self.covers.clear();
        self.labels.clear();
    }

    pub(crate) fn keep_source(&mut self, arguments: Vec<Value>) {
        let outline = Outline::of(&arguments);
        (self.is_used, self.source) = (true, Some((arguments, outline)));
    }

    /// Counts the source, and says whether it had come up `limit` times.
    pub(super) fn is_repeat(&mut self, limit: u8) -> bool {
        let Some((_, Outline { hash, .. })) = self.source else { return false };
        limit > 0 && !(0..limit).any(|nth| self.seen.add(mix(hash, nth.into())))
    }

    /// Notes the first output of the case.
    pub(crate) fn read_output(&mut self, output: Option<&dyn Debug>, content: Content) {
        if !self.traits.is_empty() {
            return;
        }
        (self.is_used, self.is_absent) = (true, content == Content::Absent);
        self.traits.push(content as u64);
        let Some(text) = output.map(|output| beginning(output, MAX_OUTPUT)) else { return };
        if text.len() < MAX_OUTPUT {
            traits::read(text.as_bytes(), self.is_absent, &mut self.traits);
            self.output = Some(text);
        } else {
            self.traits.push(
                text.bytes().take_while(u8::is_ascii_alphabetic).fold(3, |hash, byte| mix(hash, byte.into())),
            );
        }
    }

    /// A case meets a `cover` if it does so once, which matters for the many calls of a sequence.
    pub fn add_cover(&mut self, number: usize, miss: Miss) {
        self.is_used = true;
        match self.covers.iter_mut().find(|known| known.0 == number) {
            Some(known) if miss < known.1 => known.1 = miss,
            Some(_) => {}
            None => self.covers.push((number, miss)),
        }
    }

    pub fn add_label(&mut self, number: usize, value: &dyn Debug) {
        let text = beginning(value, MAX_LABEL);
        let label = (
            number,
            text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(&text).to_owned(),
        );
        self.is_used = true;
        if !self.labels.contains(&label) {
            self.labels.push(label);
        }
    }
}

impl Trial {
    #[inline(always)]
    pub fn wants_labels(&self) -> bool {
        self.notes.has_clauses && self.mode.labels
    }

    /// Evaluates a `label` or a `cover`, once the case is over. One that panics only goes uncounted.
    pub fn noting(&mut self, clause: &mut dyn FnMut(&mut Trial) -> Result<(), Stop>) {
        let (phase, vacuity, tracer) = (self.phase, self.vacuity, self.mode.tracer.take());
        if let Err(panic) = catch(&mut || clause(self)) {
            self.notes.panic.get_or_insert(panic.message);
        }
        (self.phase, self.vacuity, self.mode.tracer) = (phase, vacuity, tracer);
    }
}
