use std::collections::BTreeMap;
use std::time::Duration;

use super::parts::MAX_LENGTH;
use super::*;
use crate::draw::Hints;
use crate::input::{Drawable, Input};

/// Changes the value in 400 ways, one for each seed.
pub(crate) fn mutants(
    value: &impl Input,
    hints: Hints,
    change: &dyn Fn(&mut Mutator<'_>, &mut Value),
) -> Vec<Value> {
    let literals =
        &Literals { texts: vec![Box::leak(Literal::Text("fortnight".into()).into())], numbers: Vec::new() };
    let mutant = |seed| {
        let (chooser, mut root) = (&mut Chooser::new(seed, 1, hints), value.encode());
        change(&mut Mutator { chooser, literals }, &mut root);
        root
    };
    (0..400).map(mutant).collect()
}

fn edited<T: Input>(value: &T, donor: &T, hints: Hints) -> Vec<Value> {
    let (outline, donor) = (Outline::of(&[value.encode()]), donor.encode());
    mutants(value, hints, &|mutator, root| mutator.edit(root, &outline, &donor))
}

#[derive(Clone, Debug, PartialEq, crate::Input)]
#[input(crate = crate)]
enum Tree {
    Leaf,
    Node { key: i16, height: u8, left: Box<Tree>, right: Box<Tree> },
}

impl Tree {
    fn keys(&self) -> Vec<i16> {
        let Self::Node { key, left, right, .. } = self else { return Vec::new() };
        [left.keys(), vec![*key], right.keys()].concat()
    }

    /// `None` if a cached height is wrong.
    fn height(&self) -> Option<u8> {
        let Self::Node { height, left, right, .. } = self else { return Some(0) };
        Some(1 + left.height()?.max(right.height()?)).filter(|found| found == height)
    }
}

#[test]
fn a_mutant_is_a_value_of_its_type_within_its_bounds() {
    type Mixed = (
        Vec<Option<i8>>,
        String,
        [bool; 2],
        BTreeMap<u8, f32>,
        (Tree, Vec<u8>),
        Result<usize, char>,
        Duration,
    );
    let is_out_of_bounds = |node: &Value| matches!(node, Value::Int(n) if n.value < n.min || n.value > n.max);
    for index in 60..70 {
        let chooser = &mut Chooser::new(7, index, Hints::NONE);
        let (value, donor) = (Mixed::draw(chooser), Mixed::draw(chooser));
        let all = edited(&value, &donor, Hints::NONE);
        assert!(all.iter().all(|mutant| Mixed::decode(mutant).is_some() && !mutant.any(&is_out_of_bounds)));
        assert!(all.iter().filter(|mutant| **mutant != value.encode()).count() > 200);
    }
}

#[test]
fn only_narrow_mode_avoids_large_numbers() {
    for narrow in [false, true] {
        let all = edited(&5_i64, &0, Hints { narrow, ..Hints::NONE });
        assert_eq!(all.iter().all(|n| n.number().unwrap().abs() < 4e9), narrow);
    }
}

#[test]
fn a_list_stops_growing_at_the_limit() {
    let all = edited(&vec![0_u16; MAX_LENGTH], &vec![1; 9], Hints::NONE);
    assert_eq!(all.iter().map(|list| list.children().len()).max(), Some(MAX_LENGTH));
}

#[test]
fn text_is_edited_by_its_numbers_tokens_and_lines() {
    let text = "wait 12 days\ngo".to_owned();
    let all: Vec<String> =
        edited(&text, &String::new(), Hints::NONE).iter().filter_map(String::decode).collect();
    for expected in ["wait 0 days\ngo", "wait 13 days\ngo", "wait 12 days\ngo\ngo", "go\nwait 12 days", "go"]
    {
        assert!(all.iter().any(|mutant| mutant == expected), "{expected:?}");
    }
    assert!(all.iter().any(|mutant| mutant.contains("fortnight")));
}

#[crate::metamorphic(crate = crate, cases = 100, ensures(out))]
fn some_repair_makes_a_search_tree_with_true_heights(tree: &Tree) -> bool {
    (0..2000).any(|guess| {
        let mut arguments = [tree.encode()];
        Repair::guess(&mut Chooser::new(guess, 1, Hints::NONE)).apply(&mut arguments, 1);
        let repaired = Tree::decode(&arguments[0]).unwrap();
        let keys = repaired.keys();
        keys.is_sorted_by(|a, b| a < b) && keys.len() == tree.keys().len() && repaired.height().is_some()
    })
}
