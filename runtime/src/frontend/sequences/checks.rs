//! What is checked after each call: invariants, laws, and the oracle.

use super::code::outside;
use super::laws::CLONE;
use super::session::{CallRecord, Session};
use crate::engine::{Phase, Stop};
use crate::support::catch;

impl Session<'_> {
    /// Checks the objects that the last call touched.
    pub(super) fn check_last_call(&mut self) -> Result<(), Stop> {
        if self.trial.mode.stop_call.is_some() {
            return Ok(());
        }
        let &CallRecord { method, objects, result, .. } = self.last_call();
        let method = &self.api.methods[method];
        // Laws cost more than most calls do, so a search checks them only now and then. A replay always does.
        let with_laws = self.api.block.laws.has_any()
            && (self.trial.draws.is_replay || result.is_some() || self.calls.len() % 3 == 0);
        let mut i = 0;
        while i <= method.objects.len() {
            let object = if i < method.objects.len() { Some(objects[i]) } else { result };
            if let Some(object) = object
                && self.objects[object].is_some()
            {
                self.check_invariants(object, method.name)?;
                if self.trial.notes.has_clauses {
                    self.note_covers(object);
                }
                if with_laws {
                    self.check_laws(object)?;
                }
            }
            i += 1;
        }
        if let (Some(copy), CLONE) = (result, method.name) {
            self.check_clone(objects[0], copy)?;
        }
        if let Some(mut judge) = self.judge.take()
            && judge.check(self)?
        {
            self.judge = Some(judge);
        }
        Ok(())
    }

    fn check_invariants(&mut self, object: usize, method: &'static str) -> Result<(), Stop> {
        let (invariants, mut at) = (self.api.block.invariants, 0);
        if invariants.is_empty() {
            return Ok(());
        }
        self.trial.phase = Phase::Invariant(method);
        let subject = &mut self.objects[object];
        let result = catch(&mut || {
            while at < invariants.len() && (invariants[at].1)(subject) {
                at += 1;
            }
        });
        if at == invariants.len() {
            return Ok(());
        }
        if let Some(script) = &mut self.script {
            let (text, this) = (invariants[at].0, ("self", script.variable(object)));
            let assertion = format!("assert!({});", outside(text, &[this]));
            script.conclude(format!("invariant({text})"), vec![assertion]);
        }
        Err(result.map_or_else(Stop::Panic, |()| Stop::Rejected))
    }
}
