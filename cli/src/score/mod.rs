//! Which test kills which mutant, and which relations are redundant.

mod mutants;

use std::collections::{BTreeMap, BTreeSet};

use morphcheck::__private::cli::protocol::TestKind;
use serde::Serialize;

pub use mutants::{MutantOptions, run};

/// The kind of each generated test, by its name.
type Tests = BTreeMap<String, TestKind>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MutantStatus {
    Killed,
    /// The tests did not end. That counts as killed.
    Timeout,
    Survived,
    /// The mutant does not compile.
    Unviable,
}

#[derive(Debug, Serialize)]
pub struct Mutant {
    /// The mutant's location, and what was changed.
    pub name: String,
    pub file: String,
    pub line: u64,
    #[serde(skip)]
    pub column: u64,
    pub function: Option<String>,
    pub fate: MutantStatus,
    pub killed_by: BTreeSet<String>,
}

#[derive(Debug, PartialEq, Serialize)]
/// The score of one generated test.
pub struct TestScore {
    pub test: String,
    pub kills: usize,
    /// The number of mutants that only this test kills.
    pub alone: usize,
    /// Whether the test can be removed, together with all other redundant ones, without letting another mutant survive.
    pub redundant: bool,
}

/// The score of each test, in order of name.
pub fn relations(tests: &Tests, mutants: &[Mutant]) -> Vec<TestScore> {
    let killed =
        |test: &String| mutants.iter().filter(|mutant| mutant.killed_by.contains(test)).collect::<Vec<_>>();
    let kills: BTreeMap<&String, Vec<&Mutant>> = tests.keys().map(|test| (test, killed(test))).collect();
    // Relations are judged one at a time. Otherwise each of two equal ones would make the other redundant.
    let mut weakest_first: Vec<&String> = tests
        .keys()
        .rev()
        .filter(|&test| matches!(tests[test], TestKind::Relation | TestKind::SameEffect))
        .collect();
    weakest_first.sort_by_key(|test| kills[test].len());
    let mut redundant = BTreeSet::new();
    for test in weakest_first {
        let has_other = |mutant: &&Mutant| {
            mutant.killed_by.iter().any(|other| other != test && !redundant.contains(other))
        };
        // Nothing is known about a function without mutants, such as one that `--file` leaves out.
        let module = |test: &str| test.rsplit_once("::").map(|(module, _)| module.to_owned());
        let is_tried = kills.iter().any(|(other, kills)| module(other) == module(test) && !kills.is_empty());
        if is_tried && kills[test].iter().all(has_other) {
            redundant.insert(test);
        }
    }
    let relation = |(test, kills): (&&String, &Vec<&Mutant>)| TestScore {
        test: (*test).clone(),
        kills: kills.len(),
        alone: kills.iter().filter(|mutant| mutant.killed_by.len() == 1).count(),
        redundant: redundant.contains(*test),
    };
    kills.iter().map(relation).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TESTS: [&str; 4] =
        ["metamorphic_f::a", "metamorphic_f::b", "metamorphic_f::c", "metamorphic_f::contract"];

    fn scored(table: &[[bool; 4]]) -> Vec<TestScore> {
        let mutant = |kills: &[bool; 4]| Mutant {
            name: String::new(),
            file: String::new(),
            line: 0,
            column: 0,
            function: None,
            fate: MutantStatus::Killed,
            killed_by: TESTS
                .iter()
                .zip(kills)
                .filter(|(_, kills)| **kills)
                .map(|(test, _)| (*test).to_owned())
                .collect(),
        };
        let kinds = [TestKind::Relation, TestKind::Relation, TestKind::Relation, TestKind::Contract];
        relations(
            &TESTS.map(str::to_owned).into_iter().zip(kinds).collect(),
            &table.iter().map(mutant).collect::<Vec<_>>(),
        )
    }

    #[morphcheck::metamorphic(cases = 500)]
    fn all_redundant_relations_can_go_together_and_no_other_can(table: &[[bool; 4]]) {
        let relations = scored(table);
        let killers = |kills: &[bool; 4]| {
            (0..4).filter(|&test| kills[test] && !relations[test].redundant).collect::<Vec<_>>()
        };
        assert!(table.iter().all(|kills| killers(kills).is_empty() != kills.contains(&true)));
        let is_needed = |test: usize| table.iter().any(|kills| killers(kills) == [test]);
        assert!(
            !table.concat().contains(&true)
                || (0..3).all(|test| relations[test].redundant != is_needed(test))
        );
    }

    #[test]
    fn of_two_equal_relations_the_second_is_redundant() {
        let summary: Vec<_> = scored(&[[true, true, false, false], [false, false, true, false]])
            .iter()
            .map(|r| (r.kills, r.alone, r.redundant))
            .collect();
        assert_eq!(summary, [(1, 0, false), (1, 0, true), (1, 1, false), (0, 0, false)]);
    }
}
