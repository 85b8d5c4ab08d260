//! What the name of a test says, if `#[metamorphic]` or `#[sequences]` made it.
//!
//! Such a name is `[home::]metamorphic_<function>[::<types>]::<test>`, or the same with `sequences_<type>`.

use std::collections::HashSet;

/// What a generated test checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The `contract` of a function or the `explore` of a type. Each has one, whatever its clauses.
    Calls,
    /// A relation, or a `same_effect`.
    Relation,
    /// The `discover` of a function, which claims nothing.
    Discovery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Generated<'a> {
    /// The module of its function or type, unless that is the crate's root.
    pub home: Option<&'a str>,
    /// The function or type, and after a `::` the instance of a generic one.
    pub subject: &'a str,
    pub is_sequence: bool,
    pub purpose: Purpose,
}

/// Whether a test is generated, given the names of all in its binary.
///
/// A user's module may be called `metamorphic_tests`. Unlike a generated one, it has no test of the calls.
pub(super) fn is_generated(name: &str, all: &HashSet<&str>) -> bool {
    Generated::named(name).zip(name.rsplit_once("::")).is_some_and(|(generated, (module, _))| {
        let calls = if generated.is_sequence { "explore" } else { "contract" };
        all.contains(&*format!("{module}::{calls}"))
    })
}

impl<'a> Generated<'a> {
    /// `None` for a name of another form.
    pub fn named(name: &'a str) -> Option<Self> {
        let (modules, test) = name.rsplit_once("::")?;
        let starts = modules.rmatch_indices("::").map(|(at, _)| at + 2).chain([0]);
        // The inner one first: the user's own module may have such a name too.
        starts.take(2).find_map(|start| {
            let (home, module) = modules.split_at(start);
            let (subject, is_sequence) = match module.split_once('_')? {
                ("metamorphic", subject) => (subject, false),
                ("sequences", subject) => (subject, true),
                _ => return None,
            };
            let purpose = match (is_sequence, test) {
                (false, "contract") | (true, "explore") => Purpose::Calls,
                (false, "discover") => Purpose::Discovery,
                _ => Purpose::Relation,
            };
            Some(Self { home: home.strip_suffix("::"), subject, is_sequence, purpose })
        })
    }
}

impl Purpose {
    /// Those of the tests that can be refuted.
    pub const CLAIMS: &[Self] = &[Self::Calls, Self::Relation];

    /// That of a generated test.
    pub fn of(name: &str) -> Option<Self> {
        Generated::named(name).map(|generated| generated.purpose)
    }
}

#[cfg(test)]
mod tests {
    use super::Purpose::{Calls, Discovery, Relation};
    use super::*;

    #[test]
    fn a_name_is_taken_apart() {
        for (name, home, subject, is_sequence, purpose) in [
            ("metamorphic_find_min::contract", None, "find_min", false, Calls),
            ("a::b::metamorphic_f::i32::discover", Some("a::b"), "f::i32", false, Discovery),
            ("discover::metamorphic_f::discovered", Some("discover"), "f", false, Relation),
            ("metamorphic_f::explore", None, "f", false, Relation),
            ("sequences_stack::explore", None, "stack", true, Calls),
            ("sequences_of_dna::metamorphic_f::contract", Some("sequences_of_dna"), "f", false, Calls),
        ] {
            assert_eq!(Generated::named(name), Some(Generated { home, subject, is_sequence, purpose }));
        }
        for name in ["metamorphic_f", "tests::metamorphic_f", "metamorphic_f::a::b::contract", "f::contract"]
        {
            assert_eq!(Generated::named(name), None, "{name}");
        }
    }

    #[test]
    fn a_module_of_the_user_is_told_apart() {
        let generated = [
            "metamorphic_tests::metamorphic_f::contract",
            "metamorphic_tests::metamorphic_f::reversed",
            "sequences_stack::i32::explore",
            "sequences_stack::i32::same_effect",
        ];
        let ordinary = ["metamorphic_tests::reversed", "sequences_of_dna::contract", "tests::contract"];
        let all = generated.into_iter().chain(ordinary).collect();
        assert!(generated.iter().all(|name| is_generated(name, &all)));
        assert!(!ordinary.iter().any(|name| is_generated(name, &all)));
    }
}
