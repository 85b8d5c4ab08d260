//! Where in the user's sources a run is.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::ir::{Function, Op};
use crate::{Branch, Line, Module};

/// How many operations after a branch are looked through for the line that it leads to.
const LOOKAHEAD: usize = 64;

pub(super) struct Sources<'m> {
    module: &'m Module<'m>,
    folder: &'m Path,
    lines: FxHashMap<u32, Option<Line>>,
}

impl<'m> Sources<'m> {
    pub(super) fn new(module: &'m Module<'m>, folder: &'m Path) -> Self {
        Self { module, folder, lines: FxHashMap::default() }
    }

    fn line(&mut self, function: &Function, at: usize) -> Option<Line> {
        let location = *function.locations.get(at).filter(|&&location| location != 0)?;
        self.lines.entry(location).or_insert_with(|| self.module.line(location, self.folder)).clone()
    }

    /// The first line from this operation on that is not `from`, as far as that is certain.
    fn destination(&mut self, function: &Function, mut at: usize, from: &Line) -> Line {
        for _ in 0..LOOKAHEAD {
            if let Some(line) =
                self.line(function, at).filter(|line| (&line.file, line.number) != (&from.file, from.number))
            {
                return line;
            }
            at = match function.ops.get(at) {
                Some(&Op::Jump(edge)) => function.edges[edge as usize] as usize,
                Some(Op::Branch { .. } | Op::Switch { .. } | Op::Return(_) | Op::Stuck(_)) | None => break,
                _ => at + 1,
            };
        }
        from.clone()
    }
}

impl Machine<'_> {
    /// The reason, with the line that led to it.
    pub(super) fn placed(&mut self, reason: &str) -> String {
        let mut frames = self.state.frames.iter().rev();
        match frames.find_map(|frame| self.sources.line(frame.function, frame.at.saturating_sub(1))) {
            Some(line) => format!("{reason}, at {line}"),
            None => reason.to_owned(),
        }
    }

    /// Takes an edge of a `switch`, or one of the `edges` for false and true.
    #[inline(always)]
    pub(super) fn branch(&mut self, taken: u32, edges: &[u32]) {
        if self.state.is_listening {
            self.list_branch(taken, edges);
        }
        let frame = self.frame();
        frame.at = frame.function.edges[taken as usize] as usize;
    }

    fn list_branch(&mut self, taken: u32, edges: &[u32]) {
        let (function, at) = (self.frame().function, self.frame().at - 1);
        let is_passed_check =
            edges.iter().any(|edge| *edge != taken && function.failed_checks.contains(edge));
        if let Some(from) = self.sources.line(function, at).filter(|_| !is_passed_check) {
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
