//! Maps a run's position and branches to lines of the user's sources.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::ir::{Function, Op};
use crate::{Branch, Line, Module};

/// How many operations after a branch are searched for its destination line.
const LOOKAHEAD: usize = 64;

pub(super) struct LineCache<'m> {
    module: &'m Module<'m>,
    folder: &'m Path,
    lines: FxHashMap<u32, Option<Line>>,
}

impl<'m> LineCache<'m> {
    pub(super) fn new(module: &'m Module<'m>, folder: &'m Path) -> Self {
        Self { module, folder, lines: FxHashMap::default() }
    }

    fn line(&mut self, function: &Function, pc: usize) -> Option<Line> {
        let location = *function.locations.get(pc).filter(|&&location| location != 0)?;
        self.lines.entry(location).or_insert_with(|| self.module.line(location, self.folder)).clone()
    }

    /// The first line other than `from` that is certain to run from operation `pc` on. Falls back to `from`.
    fn destination(&mut self, function: &Function, mut pc: usize, from: &Line) -> Line {
        for _ in 0..LOOKAHEAD {
            if let Some(line) =
                self.line(function, pc).filter(|line| (&line.file, line.number) != (&from.file, from.number))
            {
                return line;
            }
            pc = match function.ops.get(pc) {
                Some(&Op::Jump(edge)) => function.edges[edge as usize] as usize,
                Some(Op::Branch { .. } | Op::Switch { .. } | Op::Return(_) | Op::Stuck(_)) | None => break,
                _ => pc + 1,
            };
        }
        from.clone()
    }
}

impl Machine<'_> {
    /// Appends the innermost line of user code on the call stack to `reason`.
    pub(super) fn with_source_line(&mut self, reason: &str) -> String {
        let mut frames = self.state.frames.iter().rev();
        match frames.find_map(|frame| self.sources.line(frame.function, frame.pc.saturating_sub(1))) {
            Some(line) => format!("{reason}, at {line}"),
            None => reason.to_owned(),
        }
    }

    /// Follows the edge `taken`. `edges` holds a conditional branch's false and true edges, and is empty for a
    /// `switch`.
    #[inline(always)]
    pub(super) fn branch(&mut self, taken: u32, edges: &[u32]) {
        if self.state.is_recording_branches {
            self.record_branch(taken, edges);
        }
        let frame = self.frame();
        frame.pc = frame.function.edges[taken as usize] as usize;
    }

    fn record_branch(&mut self, taken: u32, edges: &[u32]) {
        let (function, pc) = (self.frame().function, self.frame().pc - 1);
        let is_passed_check =
            edges.iter().any(|edge| *edge != taken && function.failed_checks.contains(edge));
        if let Some(from) = self.sources.line(function, pc).filter(|_| !is_passed_check) {
            let to = self.sources.destination(function, function.edges[taken as usize] as usize, &from);
            if let Some(branches) = self.branches.last_mut() {
                branches.push(Branch {
                    from,
                    to,
                    edge: taken,
                    holds: edges.get(1).map(|&edge| edge == taken),
                });
            }
        }
    }
}
