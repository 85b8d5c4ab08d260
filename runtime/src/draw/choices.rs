//! Naming the choices of a case, so that it can be drawn again, even by another process.

use std::fmt;

use super::{Chooser, Hints};

/// Where the choices of one case come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Choices {
    /// Each choice gives the simplest value.
    Simplest,
    /// The random case with this number.
    Random(u64),
    /// The follow-up with this number, for a source that was not drawn. Its operands are small, and its steps take each
    /// position in turn.
    Sweep(u64),
    /// A random case whose collections and ranges have this length, in the style with this number.
    Large { length: usize, style: u64 },
    /// The numbers that the solver found for one path, within a bound on sizes.
    #[cfg(feature = "_tools")]
    Solved { bound: usize, tape: &'static [u128] },
}

impl Choices {
    /// Reads what `Display` wrote.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split(':');
        Some(match parts.next()? {
            "simplest" => Self::Simplest,
            "random" => Self::Random(parts.next()?.parse().ok()?),
            "sweep" => Self::Sweep(parts.next()?.parse().ok()?),
            "large" => {
                Self::Large { length: parts.next()?.parse().ok()?, style: parts.next()?.parse().ok()? }
            }
            #[cfg(feature = "_tools")]
            "solved" => Self::Solved {
                bound: parts.next()?.parse().ok()?,
                tape: parts.map(str::parse).collect::<Result<Vec<_>, _>>().ok()?.leak(),
            },
            _ => return None,
        })
    }
}

impl fmt::Display for Choices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Simplest => f.write_str("simplest"),
            Self::Random(index) => write!(f, "random:{index}"),
            Self::Sweep(round) => write!(f, "sweep:{round}"),
            Self::Large { length, style } => write!(f, "large:{length}:{style}"),
            #[cfg(feature = "_tools")]
            Self::Solved { bound, tape } => {
                write!(f, "solved:{bound}").and_then(|()| tape.iter().try_for_each(|n| write!(f, ":{n}")))
            }
        }
    }
}

impl Chooser {
    /// Forgets the last case, and begins the one with these choices.
    #[inline(always)]
    pub(crate) fn begin(&mut self, choices: &Choices, seed: u64, hints: Hints) {
        match *choices {
            Choices::Random(index) => self.restart(seed, index, hints),
            Choices::Simplest => *self = Self::simplest(),
            Choices::Sweep(round) => *self = Self::sweeping(seed, round, hints),
            Choices::Large { length, style } => {
                self.restart(!seed, (length as u64) << 8 | style, hints);
                self.enlarge(length, style);
            }
            #[cfg(feature = "_tools")]
            Choices::Solved { bound, tape } => {
                super::solver::hooks::play(tape);
                *self = Self::solved(bound, hints);
            }
        }
    }
}
