//! Judging calls by something outside the type's own clauses, such as a learned model.

use super::{Method, Session};
use crate::engine::Stop;
use crate::value::Value;

pub(crate) trait Oracle {
    /// A judge for a sequence that has made no call yet.
    fn new_judge(&self) -> Box<dyn Judge + '_>;

    /// What the user should know once the test is over.
    fn warning(&self) -> Option<String>;

    /// How many calls its judges excused, if they excused any.
    fn note(&self) -> Option<String>;
}

/// Follows one sequence. `objects` are the numbers of the objects that a call takes, and `values` its other arguments.
pub(crate) trait Judge {
    /// Whether the judge can give a verdict on a call that is about to be made.
    fn admits(&self, method: &Method, objects: &[usize], values: &[Value]) -> bool;

    /// A replacement for the `nth` drawn argument that the judge is likelier to admit, if there is one.
    fn steered(&self, method: &Method, objects: &[usize], nth: usize, value: &Value) -> Option<Value>;

    /// Judges the last call, and returns whether it can judge later ones.
    fn check(&mut self, session: &mut Session<'_>) -> Result<bool, Stop>;
}
