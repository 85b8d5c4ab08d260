//! The tapes that are to be run natively.

use morphcheck::__private::cli::protocol::PathEnd;
use morphcheck_engine::Path;

/// How many paths that seem to pass are run natively too, as a check on the interpreter.
pub(super) const MAX_REPLAYED: usize = 20_000;
/// How many paths that the interpreter could not finish are run natively. One may be a hang or a crash.
const MAX_REPLAYED_STUCK: usize = 200;

pub(super) type Tape = Vec<u128>;

/// The paths so far, by how they ended.
#[derive(Default)]
pub(super) struct Tapes {
    pub(super) paths: u64,
    /// The number of paths with each `PathEnd`.
    counts: [u64; PathEnd::ALL.len()],
    /// The tapes that seem to fail, and have not been run natively.
    pub(super) suspect: Vec<Tape>,
    /// The tapes that do not seem to fail.
    pub(super) passing: Vec<Tape>,
    /// The number of `passing` tapes on which the claim seems to hold. The others are discarded.
    pub(super) held: u64,
    /// The tapes that the interpreter could not finish.
    pub(super) stuck: Vec<Tape>,
    /// Whether a `suspect` tape has passed natively.
    pub(super) has_false_suspect: bool,
}

pub(super) fn ending(path: &Path) -> Option<PathEnd> {
    PathEnd::ALL.get(path.ending? as usize).copied()
}

impl Tapes {
    pub(super) fn add(&mut self, path: Path) {
        self.paths += 1;
        let Some(ending) = ending(&path) else {
            return self.stuck.extend((self.stuck.len() < MAX_REPLAYED_STUCK).then_some(path.tape));
        };
        self.counts[ending as usize] += 1;
        // Each ending has its own limit, as a test gives up when nearly all its cases are discarded.
        match ending {
            PathEnd::Failed | PathEnd::SmallOverflow | PathEnd::BorderlineOverflow => {
                self.suspect.push(path.tape);
            }
            _ if self.counts[ending as usize] > MAX_REPLAYED as u64 / 2 => {}
            _ => {
                self.held += u64::from(matches!(ending, PathEnd::Held | PathEnd::Vacuous));
                self.passing.push(path.tape);
            }
        }
    }

    pub(super) fn count(&self, endings: &[PathEnd]) -> u64 {
        endings.iter().map(|&ending| self.counts[ending as usize]).sum()
    }
}
