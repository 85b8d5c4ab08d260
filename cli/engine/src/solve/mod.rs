//! Finds inputs that satisfy a set of conditions, or shows that none exist.

mod blast;
mod circuit;
mod smt;

use std::io;
use std::time::Instant;

use rustc_hash::FxHashMap;

use crate::terms::{Term, Terms};

/// The caches are cleared when they hold more answers than this.
const MAX_CACHED_ANSWERS: usize = 100_000;

#[derive(Clone, Debug)]
pub enum Answer {
    /// New values for some tape positions. The other positions must keep their values.
    Inputs(Vec<(u32, u128)>),
    /// A subset of the conditions that is unsatisfiable.
    Impossible(Vec<Term>),
    /// The solver ran out of time or memory.
    Unknown,
}

pub struct Solver {
    external: Option<smt::External>,
    /// For each goal, sets of conditions known to rule it out. This pays off because thousands of paths share an
    /// overflow check.
    refutations: FxHashMap<Term, Vec<Vec<Term>>>,
    solutions: FxHashMap<Vec<Term>, Vec<(u32, u128)>>,
}

impl Solver {
    /// Uses the external solver `command` if there is one, and otherwise the embedded solver.
    pub fn new(command: Option<Vec<String>>) -> Self {
        Self {
            external: command.map(smt::External::new),
            refutations: FxHashMap::default(),
            solutions: FxHashMap::default(),
        }
    }

    /// Given inputs that satisfy the `given` conditions, finds changes to them that also satisfy `goal`.
    pub fn solve(
        &mut self,
        terms: &Terms,
        given: &[Term],
        goal: Term,
        deadline: Instant,
        memory: usize,
    ) -> io::Result<Answer> {
        let conditions = related(terms, given, goal);
        let applies = |core: &&Vec<Term>| core.iter().all(|term| conditions.binary_search(term).is_ok());
        if let Some(core) = self.refutations.get(&goal).and_then(|cores| cores.iter().find(applies)) {
            return Ok(Answer::Impossible(core.clone()));
        }
        if let Some(inputs) = self.solutions.get(&conditions) {
            return Ok(Answer::Inputs(inputs.clone()));
        }
        if self.solutions.len() + self.refutations.len() > MAX_CACHED_ANSWERS {
            (self.solutions, self.refutations) = Default::default();
        }
        let answer = match &mut self.external {
            Some(external) => external.solve(terms, &conditions, deadline)?,
            None => blast::solve(terms, &conditions, deadline, memory),
        };
        match &answer {
            Answer::Inputs(inputs) => _ = self.solutions.insert(conditions, inputs.clone()),
            Answer::Impossible(core) => self.refutations.entry(goal).or_default().push(core.clone()),
            Answer::Unknown => {}
        }
        Ok(answer)
    }
}

/// The goal and the conditions that share inputs with it, directly or transitively, in sorted order.
fn related(terms: &Terms, given: &[Term], goal: Term) -> Vec<Term> {
    let (mut inputs, mut before) = (terms.inputs(goal), 0);
    while inputs != std::mem::replace(&mut before, inputs) {
        for &condition in given {
            inputs |= if terms.inputs(condition) & inputs == 0 { 0 } else { terms.inputs(condition) };
        }
    }
    let mut related: Vec<Term> = given
        .iter()
        .copied()
        .filter(|&condition| terms.inputs(condition) & inputs != 0)
        .chain([goal])
        .collect();
    related.sort_unstable();
    related.dedup();
    related
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::terms::arbitrary::Example;
    use crate::terms::{Operator, mask};

    fn distant_deadline() -> Instant {
        Instant::now() + Duration::from_secs(3600)
    }

    fn equals(terms: &mut Terms, term: Term, value: u128) -> Term {
        let value = terms.constant(value, terms.width(term));
        terms.binary(Operator::Eq, term, value)
    }

    /// Whether `answer` is a solution. Asserts that a solution satisfies the conditions, and that an unsat core is
    /// unsatisfiable.
    fn is_possible(terms: &Terms, conditions: &[Term], answer: Answer) -> bool {
        match answer {
            Answer::Inputs(inputs) => {
                let input = |position| inputs.iter().find(|input| input.0 == position).unwrap().1;
                assert!(terms.evaluate(conditions, input).iter().all(|&holds| holds == 1));
                true
            }
            Answer::Impossible(core) => {
                assert!(matches!(
                    blast::solve(terms, &core, distant_deadline(), usize::MAX),
                    Answer::Impossible(_)
                ));
                false
            }
            Answer::Unknown => panic!("there is no limit"),
        }
    }

    #[test]
    fn circuits_compute_what_operators_do() {
        for seed in 0..1500 {
            let widths: &[u8] = if seed % 50 == 0 { &[64, 128] } else { &[1, 2, 3, 8, 13] };
            let Example { mut terms, inputs, made } = Example::draw(seed, widths, 10);
            let mut conditions: Vec<Term> =
                (0..3).map(|at| equals(&mut terms, made[at].0, inputs[at])).collect();
            let all = made.iter().fold(terms.constant(1, 1), |all, &(term, value)| {
                let one = equals(&mut terms, term, value);
                terms.binary(Operator::And, all, one)
            });
            conditions.push(terms.not(all));
            let answer = blast::solve(&terms, &conditions, distant_deadline(), usize::MAX);
            assert!(matches!(answer, Answer::Impossible(_)), "seed {seed}");
        }
    }

    #[test]
    #[ignore = "needs z3"]
    fn the_embedded_solver_agrees_with_z3() {
        let version = std::process::Command::new("z3").arg("--version").output();
        assert!(version.is_ok(), "this test needs z3, which `apt-get install z3` installs");
        let (mut z3, mut possible) = (smt::External::new(vec!["z3".into(), "-in".into()]), 0);
        for seed in 0..400 {
            let Example { mut terms, made, .. } = Example::draw(seed, &[1, 3, 5, 8, 12], 9);
            let mut wanted = |&(term, value): &(Term, u128), off: u64| {
                let value = (value + u128::from(off)) & mask(terms.width(term));
                equals(&mut terms, term, value)
            };
            let conditions = [wanted(&made[9], 0), wanted(&made[10], 0), wanted(&made[11], seed % 3)];
            let theirs = z3.solve(&terms, &conditions, distant_deadline()).unwrap();
            let ours = is_possible(
                &terms,
                &conditions,
                blast::solve(&terms, &conditions, distant_deadline(), usize::MAX),
            );
            assert_eq!(ours, is_possible(&terms, &conditions, theirs), "seed {seed}");
            possible += usize::from(ours);
        }
        assert!((100..350).contains(&possible), "{possible}");
    }

    #[test]
    fn only_conditions_that_share_inputs_are_asked() {
        let mut terms = Terms::default();
        let [a, b, c, d] = [0, 1, 2, 3].map(|position| terms.input(position, 255));
        let given = [(b, c), (d, d), (a, b)].map(|(x, y)| terms.binary(Operator::UMulOverflows, x, y));
        let goal = equals(&mut terms, a, 7);
        assert_eq!(related(&terms, &given, goal), [given[0], given[2], goal]);
    }
}
