//! What a sequence tells its generator and the statistics: its calls, its state, and its `label`s and `cover`s.
//!
//! The labels of a type are numbered in one row: those of the block, and then those of each method. So are its covers.

use std::fmt::Debug;

use super::session::Session;
use super::{Api, Call, Method};
use crate::engine::{Content, Cover, Miss};
use crate::support::{CollectVec, catch};

pub(super) type LabelCounter<'a> = dyn FnMut(&dyn Debug) + 'a;

impl Api {
    pub(super) fn labels(&self) -> Vec<&'static str> {
        let of_methods = self.methods.iter().flat_map(|method| method.labels).copied();
        self.block.labels.iter().map(|label| label.0).chain(of_methods).collect_vec()
    }

    pub(super) fn covers(&self) -> Vec<Cover> {
        let of_methods = self.methods.iter().flat_map(|method| method.covers).copied();
        self.block.covers.iter().map(|cover| cover.0).chain(of_methods).collect_vec()
    }
}

impl Call<'_> {
    fn earlier(&self, count: fn(&Method) -> usize) -> usize {
        self.api.methods[..self.method].iter().map(count).sum()
    }

    /// Evaluates the method's `nth` label, if anything has asked for it. One that panics only goes uncounted.
    pub fn label(&mut self, nth: usize, label: &mut dyn FnMut(&mut LabelCounter<'_>)) {
        if self.trial.wants_labels() {
            let number = self.api.block.labels.len() + self.earlier(|method| method.labels.len()) + nth;
            let _ = catch(&mut || label(&mut |value| self.trial.notes.add_label(number, value)));
        }
    }

    pub fn cover(&mut self, nth: usize, cover: &mut dyn FnMut() -> Miss) {
        if self.trial.notes.has_clauses
            && let Ok(miss) = catch(cover)
        {
            let number = self.api.block.covers.len() + self.earlier(|method| method.covers.len()) + nth;
            self.trial.notes.add_cover(number, miss);
        }
    }
}

impl Session<'_> {
    /// Call this for each object that a call has touched.
    pub(super) fn note_covers(&mut self, object: usize) {
        for (number, (_, cover)) in self.api.block.covers.iter().enumerate() {
            if let Ok(miss) = catch(&mut || cover(&mut self.objects[object])) {
                self.trial.notes.add_cover(number, miss);
            }
        }
    }

    /// Call this when the sequence has passed. Its newest object stands for its state.
    pub(super) fn note_end(&mut self) {
        if self.trial.mode.keeps_source {
            let calls = self.encode();
            self.trial.notes.keep_source(vec![calls]);
        }
        let Some(&newest) = self.live.last() else { return };
        if self.trial.mode.reads_output {
            let state = self
                .api
                .block
                .laws
                .debug
                .zip(self.objects[newest].as_deref())
                .map(|(show, object)| show(object));
            self.trial.notes.read_output(state, Content::Value);
        }
        if self.trial.wants_labels() {
            for (number, (_, label)) in self.api.block.labels.iter().enumerate() {
                let _ = catch(&mut || {
                    label(&mut self.objects[newest], &mut |value| self.trial.notes.add_label(number, value));
                });
            }
        }
    }
}
