//! The tapes that are to be run natively.

use morphcheck::__private::cli::protocol::PathEnd;
use morphcheck_engine::Path;

/// How many paths that seem to pass are run natively too, as a check on the interpreter.
pub(super) const REPLAYED: usize = 20_000;
/// How many paths that did not get to their end are. One may be a hang or a crash.
const REPLAYED_STUCK: usize = 200;

pub(super) type Tape = Vec<u128>;

/// The paths so far, by how they ended.
#[derive(Default)]
pub(super) struct Tapes {
    pub(super) paths: u64,
    /// For each `PathEnd`.
    counts: [u64; PathEnd::ALL.len()],
    /// Those that seem to fail, and have not been run natively.
    pub(super) suspect: Vec<Tape>,
    /// Those that seem not to, and how many of them seem to hold.
    pub(super) passing: Vec<Tape>,
    pub(super) held: u64,
    pub(super) stuck: Vec<Tape>,
    /// Whether a suspect has passed natively.
    pub(super) has_misjudged: bool,
}

pub(super) fn ending(path: &Path) -> Option<PathEnd> {
    PathEnd::ALL.get(path.ending? as usize).copied()
}

impl Tapes {
    pub(super) fn add(&mut self, path: Path) {
        self.paths += 1;
        let Some(ending) = ending(&path) else {
            return self.stuck.extend((self.stuck.len() < REPLAYED_STUCK).then_some(path.tape));
        };
        self.counts[ending as usize] += 1;
        // Each kind has its share, as a test gives up when nearly all its cases are discarded.
        match ending {
            PathEnd::Failed | PathEnd::SmallOverflow | PathEnd::BorderlineOverflow => {
                self.suspect.push(path.tape);
            }
            _ if self.counts[ending as usize] > REPLAYED as u64 / 2 => {}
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
