//! `MORPHCHECK_TASK`, which only the subcommand sets.

use std::path::PathBuf;

/// What the subcommand asks of a test.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Task {
    /// Search, and go on after a failure.
    Fuzz,
    /// Search until the first.
    First,
    /// Remove from the corpus what adds nothing.
    Prune,
    /// Replay a hang or crash in a worker, so that it is shrunk.
    Isolate,
    /// Get to the line that this file describes.
    Reach(PathBuf),
    /// Replay the tapes in this file.
    Solved(PathBuf),
}

impl Task {
    pub(crate) fn read(text: &str) -> Option<Self> {
        Some(match text {
            "fuzz" => Self::Fuzz,
            "first" => Self::First,
            "prune" => Self::Prune,
            "isolate" => Self::Isolate,
            _ => match text.split_once(' ')? {
                ("reach", path) => Self::Reach(path.into()),
                ("solved", path) => Self::Solved(path.into()),
                _ => return None,
            },
        })
    }

    /// Whether what fails on the way is of interest.
    pub(crate) fn reports(&self) -> bool {
        !matches!(self, Self::Prune | Self::Reach(_))
    }
}
