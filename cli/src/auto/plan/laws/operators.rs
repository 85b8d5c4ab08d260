//! The laws that tie two forms of one operation together.

use super::{Laws, law};
use crate::auto::plan::call::{Call, Strength};
use crate::auto::plan::syntax::{operand, operator};
use crate::auto::types::{Goal, Name};

/// An expression that gives `None` if this one panics.
fn caught(code: &str) -> String {
    format!("std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {code})).ok()")
}

impl Laws<'_, '_> {
    /// `op=` beside `op`.
    pub(super) fn assignment(&mut self, call: &Call, label: &str) -> Option<()> {
        let (goal, facts) = (call.of_trait.as_ref()?, &self.world.facts);
        let assign = operator(&goal.name.path).filter(|symbol| symbol.ends_with('='))?;
        let (plain, path) = (assign.trim_end_matches('='), goal.name.path.trim_end_matches("Assign"));
        let result =
            facts.prove(&Goal { name: Name::of_std(path), ..goal.clone() })?.ty("Output")?.to_string();
        self.equality(&goal.ty).filter(|_| goal.ty.is_local() && result == goal.ty.to_string())?;
        let Call { inputs, arguments, .. } = self.repeatable(call)?;
        let right =
            if arguments[1].ends_with(".clone()") { arguments[1].clone() } else { operand(&arguments[1]) };
        let statements = format!(
            "let plain = {};\nlet assigned = {};",
            caught(&format!("$0.clone() {plain} {right}")),
            caught(&format!("{{ let mut value = $0.clone(); value {assign} {right}; value }}"))
        );
        let laws = vec![
            law(
                &format!("`{assign}` panics when `{plain}` does"),
                "plain.is_some() == assigned.is_some()",
                label,
                Strength::Arithmetic,
            ),
            law(
                &format!("`{assign}` gives what `{plain}` does"),
                "plain.zip(assigned).is_none_or(|(plain, assigned)| plain == assigned || plain != plain)",
                label,
                Strength::Arithmetic,
            ),
        ];
        self.add(call.function, inputs, &statements, laws);
        Some(())
    }

    /// `checked_*` beside the plain form.
    pub(super) fn checked(&mut self, checked: &Call, label: &str, name: &str, plain: &Call) -> Option<()> {
        let result = checked.result.parts().first().filter(|_| checked.result.path() == "Option")?;
        self.equality(result).filter(|_| result.to_string() == plain.result.to_string())?;
        let (checked, plain) = (self.repeatable(checked)?, self.repeatable(plain)?);
        let statements = format!("let checked = {};\nlet plain = {};", checked.code, caught(&plain.code));
        let condition =
            "checked.zip(plain).is_none_or(|(checked, plain)| checked == plain || plain != plain)";
        let law = law(
            &format!("`checked_{name}` gives what `{name}` does"),
            condition,
            label,
            Strength::Arithmetic,
        );
        self.add(checked.function, checked.inputs, &statements, vec![law]);
        Some(())
    }
}
