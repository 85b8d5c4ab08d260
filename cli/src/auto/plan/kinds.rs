//! The types of which the calls so far can make objects.

use std::collections::HashMap;

use morphcheck::__private::cli::messages::Hold;

use super::call::Output;
use crate::auto::types::Ty;

#[derive(Default)]
pub struct Kinds {
    /// In the order in which they became available.
    pub types: Vec<Ty>,
    holds: HashMap<String, Vec<Hold>>,
}

impl Kinds {
    pub fn has(&self, ty: &Ty, wanted: Hold) -> bool {
        self.holds.get(&ty.to_string()).is_some_and(|holds| holds.iter().any(|hold| hold.allows(wanted)))
    }

    /// Returns whether that is news.
    pub fn add(&mut self, Output { ty, hold }: &Output) -> bool {
        let holds = self.holds.entry(ty.to_string()).or_default();
        if holds.is_empty() {
            self.types.push(ty.clone());
        }
        let is_new = !holds.contains(hold);
        holds.extend(is_new.then_some(*hold));
        is_new
    }
}
