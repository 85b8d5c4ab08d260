//! What only rustc knows: whether a path is public, and whether a type of another crate has a trait.
//!
//! A question that has no answer yet is taken to be true, and is noted. The caller has rustc answer those in one go, and then
//! does its work again.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::types::Goal;

/// Each question is a line of Rust, which compiles if the answer is yes.
#[derive(Default)]
pub struct Oracle {
    answers: HashMap<String, bool>,
    open: RefCell<BTreeSet<String>>,
    is_doubting: bool,
}

impl Oracle {
    fn ask(&self, line: String) -> bool {
        self.answers.get(&line).copied().unwrap_or_else(|| {
            self.open.borrow_mut().insert(line);
            !self.is_doubting
        })
    }

    /// Does some work with the opposite guess. It then tries every other choice too, so one round asks about them all.
    pub fn doubt(&mut self, work: impl FnOnce(&Self)) {
        self.is_doubting = true;
        work(self);
        self.is_doubting = false;
    }

    pub fn resolves(&self, path: &str) -> bool {
        self.ask(format!("const _: () = {{ use {path} as Item; }};"))
    }

    pub fn holds(&self, goal: &Goal) -> bool {
        self.ask(format!("const _: () = {{ const fn f<T: ?Sized + {goal:#}>() {{}} f::<{:#}>() }};", goal.ty))
    }

    pub fn take_questions(&mut self) -> Vec<String> {
        self.open.take().into_iter().collect()
    }

    pub fn learn(&mut self, questions: Vec<String>, answers: Vec<bool>) {
        self.answers.extend(questions.into_iter().zip(answers));
    }
}
