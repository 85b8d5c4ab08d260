//! Whether a given type has a trait, and what its associated types are.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::known::Known;
use super::solve::Solver;
use crate::auto::api::Api;
use crate::auto::oracle::Oracle;
use crate::auto::types::{Goal, Head, Origin, Rule, Ty};

/// Nearly every type has these. Rustc refuses the odd call where one does not.
const ASSUMED: [&str; 7] = [
    Goal::ANY,
    "Send",
    "Sync",
    "std::marker::Unpin",
    "std::any::Any",
    "std::panic::UnwindSafe",
    "std::panic::RefUnwindSafe",
];
/// How many impls deep a proof may go.
const MAX_DEPTH: usize = 8;
/// How many of the crate's own suggestions are tried for a parameter.
const MAX_SUGGESTIONS: usize = 12;

/// Why a type has a trait.
#[derive(Default)]
pub struct Proof<'a> {
    /// `None` if rustc has said so, or is yet to be asked.
    pub rule: Option<&'a Rule>,
    pub types: Vec<(String, Ty)>,
}

impl Proof<'_> {
    pub fn ty(&self, name: &str) -> Option<&Ty> {
        self.types.iter().find(|(own, _)| own == name).map(|(_, ty)| ty)
    }

    /// The number of the function that implements this method, unless the trait provides it.
    pub fn method(&self, name: &str) -> Option<usize> {
        self.rule?.methods.iter().find(|(own, _)| own == name).map(|(_, function)| *function)
    }

    pub fn is_derived(&self) -> bool {
        self.rule.is_some_and(|rule| rule.is_derived)
    }
}

pub struct Facts<'a> {
    /// The impls of each trait, those first that make the better choice for a parameter.
    rules: HashMap<&'a str, Vec<&'a Rule>>,
    /// The traits of other crates whose impls say which type to choose.
    deciding: HashSet<&'a str>,
    pub candidates: Vec<Ty>,
    oracle: &'a Oracle,
    proofs: RefCell<HashMap<String, Option<Rc<Proof<'a>>>>>,
    depth: Cell<usize>,
}

impl<'a> Facts<'a> {
    pub fn new(api: &'a Api, known: &'a Known, oracle: &'a Oracle) -> Self {
        let mut candidates = known.candidates.clone();
        let texts: Vec<String> = candidates.iter().map(Ty::to_string).collect();
        let suggested = api.suggestions.iter().filter(|ty| !texts.contains(&ty.to_string()));
        candidates.extend(suggested.take(MAX_SUGGESTIONS).cloned());
        // A dependency's trait may follow from another of its traits, as `Rng` does.
        let is_foreign = |rule: &&Rule| {
            rule.head.name.origin == Origin::Dependency && !rule.head.name.path.starts_with("serde")
        };
        let mut implementors =
            api.rules.iter().filter(is_foreign).map(|rule| &rule.head.ty).collect::<Vec<_>>();
        implementors.retain(|ty| ty.is_local() && ty.is_public() && !ty.can_borrow());
        implementors.dedup_by_key(|ty| ty.to_string());
        candidates.extend(implementors.into_iter().take(MAX_SUGGESTIONS / 2).cloned());
        let rank = |rule: &&Rule| match &rule.head.ty {
            // Such as `&mut T`, which leaves the choice to be made again.
            ty if ty.peeled().first_var().is_some() && ty.peeled().parts().is_empty()
                || ty.path() == "Box" =>
            {
                usize::MAX
            }
            // An array of no elements is of little use.
            Ty::Of(Head::Array, parts) => {
                texts.len() + 3 + parts[1].path().parse().map_or(0, |n: usize| n.abs_diff(4))
            }
            ty if ty.peeled().path() == "str" => texts.len() - 1,
            ty => texts.iter().position(|text| *text == ty.to_string()).unwrap_or(texts.len() + ty.size()),
        };
        let mut own: Vec<&Rule> = api.rules.iter().collect();
        own.sort_by_cached_key(rank);
        let mut rules: HashMap<&str, Vec<&Rule>> = HashMap::new();
        for rule in known.choices.iter().chain(own).chain(&known.blankets) {
            rules.entry(&rule.head.name.path).or_default().push(rule);
        }
        let deciding = known.choices.iter().map(|rule| &*rule.head.name.path).collect();
        Self { rules, deciding, candidates, oracle, proofs: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn rules(&self, goal: &Goal) -> &[&'a Rule] {
        self.rules.get(&*goal.name.path).map_or(&[], |rules| rules)
    }

    /// Whether a parameter with this bound had best be the type of one of the trait's impls.
    pub fn decides(&self, goal: &Goal) -> bool {
        self.deciding.contains(&*goal.name.path)
            || (goal.name.origin == Origin::Local && !self.rules(goal).is_empty())
    }

    /// Whether no impl can apply but those that are known.
    pub fn knows_all(&self, goal: &Goal) -> bool {
        (goal.name.origin == Origin::Local && !self.rules(goal).is_empty())
            || (goal.ty.is_local() && goal.ty.is_public() && goal.name.origin == Origin::Std)
    }

    pub fn has(&self, ty: &Ty, path: &str) -> Option<Rc<Proof<'a>>> {
        self.prove(&Goal::of_std(ty, path, []))
    }

    /// The same for a trait such as `PartialEq`, whose parameter is the type itself.
    pub fn has_with_itself(&self, ty: &Ty, path: &str) -> Option<Rc<Proof<'a>>> {
        self.prove(&Goal::of_std(ty, path, [ty.clone()]))
    }

    /// The goal must have no variables but in its associated types, which are not looked at.
    pub fn prove(&self, goal: &Goal) -> Option<Rc<Proof<'a>>> {
        match &*goal.name.path {
            "Sized" => return goal.ty.is_sized().then(Rc::default),
            path if ASSUMED.contains(&path) => return Some(Rc::default()),
            _ if self.depth.get() > MAX_DEPTH => return None,
            _ => {}
        }
        let key = format!("{}: {goal} {}", goal.ty, goal.is_projection);
        if let Some(known) = self.proofs.borrow().get(&key) {
            return known.clone();
        }
        // A proof must not rest on itself.
        self.proofs.borrow_mut().insert(key.clone(), None);
        self.depth.set(self.depth.get() + 1);
        let by_rule = self.rules(goal).iter().find_map(|rule| Solver::apply(self, rule, goal));
        self.depth.set(self.depth.get() - 1);
        let proof = by_rule.or_else(|| self.by_rustc(goal)).map(Rc::new);
        self.proofs.borrow_mut().insert(key, proof.clone());
        proof
    }

    fn by_rustc(&self, goal: &Goal) -> Option<Proof<'a>> {
        if self.knows_all(goal) {
            return None;
        }
        let can_ask =
            !goal.is_projection && !goal.name.is_private && goal.arguments.iter().all(Ty::is_public);
        if can_ask && self.candidates.iter().any(|ty| ty.to_string() == goal.ty.to_string()) {
            // If the answer is no, the next candidate's is needed, and each round of questions takes a second.
            for ty in &self.candidates {
                let swapped = |argument: &Ty| {
                    if argument.to_string() == goal.ty.to_string() { ty.clone() } else { argument.clone() }
                };
                self.oracle.holds(&Goal {
                    ty: ty.clone(),
                    arguments: goal.arguments.iter().map(swapped).collect(),
                    ..goal.clone()
                });
            }
        }
        let holds = !(can_ask && goal.ty.is_public()) || self.oracle.holds(goal);
        // So it is for the operators of numbers.
        holds.then(|| Proof { rule: None, types: vec![("Output".to_owned(), goal.ty.peeled().clone())] })
    }
}
