//! Choosing types for generic parameters so that their bounds hold: a search with backtracking, as in Prolog.

use std::rc::Rc;

use super::facts::{Facts, Proof};
use crate::auto::types::{Calling, Goal, Head, Life, Origin, Rule, Scheme, Ty};

/// How many goals one search may look at.
const FUEL: usize = 300;
/// How many impls one solution may choose. An impl whose bound needs the same impl would be chosen without end.
const MAX_RULES: usize = 8;
/// A larger type is not worth its build time, and a rule that recurses makes ever larger ones.
const MAX_SIZE: usize = 24;

pub struct Solver<'f, 'a> {
    facts: &'f Facts<'a>,
    values: Vec<Option<Ty>>,
    /// The variables that have a value, in the order in which they got it.
    bound: Vec<usize>,
    fuel: usize,
    /// How many impls the current choices use.
    rules: usize,
    /// The types that meet [`Goal::AVAILABLE`].
    pub available: &'f [Ty],
}

/// Is called with each solution, until it returns true.
type Accept<'c, 'f, 'a> = &'c mut dyn FnMut(&Solver<'f, 'a>) -> bool;

/// How the closure is called, if this is a bound on one.
pub fn calling(goal: &Goal) -> Option<Calling> {
    match &*goal.name.path {
        "Fn" => Some(Calling::Shared),
        "FnMut" => Some(Calling::Mutably),
        "FnOnce" => Some(Calling::Once),
        _ => None,
    }
}

impl<'f, 'a> Solver<'f, 'a> {
    /// A solver whose first variables are this many.
    pub fn new(facts: &'f Facts<'a>, vars: usize) -> Self {
        Self { facts, values: vec![None; vars], bound: Vec::new(), fuel: FUEL, rules: 0, available: &[] }
    }

    /// Adds the variables of a scheme. Returns the number of the first, and the scheme's goals.
    pub fn add(&mut self, scheme: &Scheme) -> (usize, Vec<Goal>) {
        let first = self.values.len();
        self.values.resize(first + scheme.vars, None);
        (first, scheme.goals.iter().map(|goal| goal.map_vars(&|var| Ty::Var(first + var))).collect())
    }

    /// The proof of a goal without variables by this impl.
    pub fn apply(facts: &'f Facts<'a>, rule: &'a Rule, goal: &Goal) -> Option<Proof<'a>> {
        let mut solver = Self::new(facts, rule.scheme.vars);
        solver.unify_heads(&rule.head, goal).then_some(())?;
        let mut types = Vec::new();
        let is_proved = solver.solve(rule.scheme.goals.clone(), &mut |solver| {
            types = rule.head.types.iter().map(|(name, ty)| (name.clone(), solver.closed(ty))).collect();
            true
        });
        is_proved.then_some(Proof { rule: Some(rule), types })
    }

    /// A reference that a parameter stands for may be kept for as long as any other value of it.
    fn value(&self, var: usize) -> Ty {
        match self.values[var].as_ref().map(|value| self.resolve(value)) {
            Some(Ty::Of(Head::Ref { is_mut, life: Life::Elided }, to)) => {
                Ty::Of(Head::Ref { is_mut, life: Life::Named }, to)
            }
            value => value.unwrap_or(Ty::Var(var)),
        }
    }

    pub fn resolve(&self, ty: &Ty) -> Ty {
        ty.map_vars(&|var| self.value(var))
    }

    pub fn resolve_goal(&self, goal: &Goal) -> Goal {
        goal.map_vars(&|var| self.value(var))
    }

    /// The type, with whatever is still open as unknown.
    pub fn closed(&self, ty: &Ty) -> Ty {
        self.resolve(ty).map_vars(&|_| Ty::unknown("an associated type"))
    }

    fn shallow<'t>(&'t self, ty: &'t Ty) -> &'t Ty {
        match ty {
            Ty::Var(var) => self.values[*var].as_ref().map_or(ty, |value| self.shallow(value)),
            Ty::Of(..) => ty,
        }
    }

    fn open_var(&self, ty: &Ty) -> Option<usize> {
        match self.shallow(ty) {
            Ty::Var(var) => Some(*var),
            Ty::Of(_, parts) => parts.iter().find_map(|part| self.open_var(part)),
        }
    }

    /// After a failure, the caller must undo what was bound.
    pub fn unify(&mut self, a: &Ty, b: &Ty) -> bool {
        let (a, b) = match (self.shallow(a), self.shallow(b)) {
            (Ty::Of(a, _), Ty::Of(b, _)) if !a.is_like(b) => return false,
            (a, b) => (a.clone(), b.clone()),
        };
        match (a, b) {
            (Ty::Var(a), Ty::Var(b)) if a == b => true,
            (Ty::Var(var), other) | (other, Ty::Var(var)) => {
                let other = self.resolve(&other);
                let is_sound = other.size() <= MAX_SIZE
                    && !other.any(&|part| matches!(part, Ty::Var(own) if *own == var));
                if is_sound {
                    self.values[var] = Some(other);
                    self.bound.push(var);
                }
                is_sound
            }
            // A type of another crate may have defaults that are not known.
            (Ty::Of(head, a), Ty::Of(_, b)) => {
                (a.len() == b.len() || matches!(head, Head::Named(_)))
                    && a.iter().zip(&b).all(|(a, b)| self.unify(a, b))
            }
        }
    }

    fn unify_heads(&mut self, a: &Goal, b: &Goal) -> bool {
        self.unify(&a.ty, &b.ty) && a.arguments.iter().zip(&b.arguments).all(|(a, b)| self.unify(a, b))
    }

    /// Gives the goal's associated types these values. One that has none here stays as it is, or becomes unknown.
    fn unify_types(&mut self, goal: &Goal, values: &[(String, Ty)]) -> bool {
        goal.types.iter().all(|(name, ty)| match values.iter().find(|(own, _)| own == name) {
            Some((_, Ty::Of(Head::Unknown(_), _))) | None => {
                let is_open = goal.is_projection && matches!(self.shallow(ty), Ty::Var(_));
                !is_open || self.unify(ty, &Ty::unknown("an associated type"))
            }
            Some((_, value)) => self.unify(ty, value),
        })
    }

    /// Runs a step, and undoes it unless it returns true.
    pub fn attempt(&mut self, step: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = self.bound.len();
        let has_worked = step(self);
        if !has_worked {
            self.bound.drain(before..).for_each(|var| self.values[var] = None);
        }
        has_worked
    }

    /// Whether the goals can be met. Nothing stays bound.
    pub fn can_solve(&mut self, goals: Vec<Goal>) -> bool {
        let mut is_solved = false;
        self.fuel = FUEL;
        self.attempt(|solver| {
            is_solved = solver.solve(goals, &mut |_| true);
            false
        });
        self.fuel = FUEL;
        is_solved
    }

    /// The less a goal leaves to guess, the sooner it is taken.
    fn urgency(&self, goal: &Goal) -> u8 {
        let is_open = matches!(self.shallow(&goal.ty), Ty::Var(_));
        match &*goal.name.path {
            Goal::AVAILABLE => 1,
            Goal::NUMBER | Goal::FLAG if is_open => 6,
            _ if [&goal.ty].into_iter().chain(&goal.arguments).all(|ty| self.open_var(ty).is_none()) => 0,
            _ if calling(goal).is_some() => 2,
            _ if !is_open && !self.facts.rules(goal).is_empty() && self.facts.decides(goal) => 3,
            // In `K: Borrow<Q>`, it is `K` that decides.
            _ if goal.name.last() == "Borrow"
                && matches!(goal.arguments.first().map(|ty| self.shallow(ty)), Some(Ty::Var(_))) =>
            {
                7
            }
            _ if self.facts.decides(goal) && !goal.is_projection => 4,
            _ if self.facts.decides(goal) && goal.is_projection => 5,
            _ if self.open_var(&goal.ty).is_none() => 6,
            _ => 7,
        }
    }

    fn try_each(&mut self, ty: &Ty, options: &[Ty], goals: &[Goal], accept: Accept<'_, 'f, 'a>) -> bool {
        options.iter().any(|option| {
            self.attempt(|solver| {
                solver.unify(ty, option) && solver.spend() && solver.solve(goals.to_vec(), accept)
            })
        })
    }

    fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    fn try_rules(&mut self, goal: &Goal, rest: &[Goal], accept: Accept<'_, 'f, 'a>) -> bool {
        let is_open = matches!(goal.ty, Ty::Var(_));
        let may_apply = |rule: &&&Rule| match (&rule.head.ty, &goal.ty) {
            (Ty::Of(a, _), Ty::Of(b, _)) => a.is_like(b),
            // The crate's own iterators and lists have these traits too, but are no better than the usual choice.
            _ => !(is_open && rule.head.ty.peeled().is_local() && goal.name.origin == Origin::Std),
        };
        let mut rules = self.facts.rules(goal).iter().filter(may_apply);
        self.rules += 1;
        let is_solved = self.rules <= MAX_RULES
            && rules.any(|rule| {
                self.fuel > 0
                    && self.attempt(|solver| {
                        let (first, mut goals) = solver.add(&rule.scheme);
                        let head = rule.head.map_vars(&|var| Ty::Var(first + var));
                        solver.unify_heads(&head, goal)
                            && solver.unify_types(goal, &head.types)
                            && solver.spend()
                            && {
                                goals.extend_from_slice(rest);
                                solver.solve(goals, accept)
                            }
                    })
            });
        self.rules -= 1;
        is_solved
    }

    /// Looks for solutions until `accept` takes one, which then stays bound.
    pub fn solve(&mut self, mut goals: Vec<Goal>, accept: Accept<'_, 'f, 'a>) -> bool {
        let facts = self.facts;
        loop {
            let Some((urgency, at)) = goals.iter().map(|goal| self.urgency(goal)).zip(0..).min() else {
                return accept(self);
            };
            let goal = self.resolve_goal(&goals.remove(at));
            if let Some(calling) = calling(&goal).filter(|_| !goal.is_projection) {
                if !self.unify(&goal.ty, &Ty::Of(Head::Closure(calling), goal.arguments.clone())) {
                    return false;
                }
                continue;
            }
            if urgency == 0 {
                let is_constant = matches!(&*goal.name.path, Goal::NUMBER | Goal::FLAG);
                // An impl's associated type may be defined by another of its own.
                let proof = || facts.prove(&goal).or(goal.is_projection.then(Rc::default));
                if !is_constant && !proof().is_some_and(|proof| self.unify_types(&goal, &proof.types)) {
                    return false;
                }
                continue;
            }
            return self.guess(&goal, urgency, goals, accept);
        }
    }

    /// Tries the ways to meet a goal that has variables.
    fn guess(&mut self, goal: &Goal, urgency: u8, mut rest: Vec<Goal>, accept: Accept<'_, 'f, 'a>) -> bool {
        let facts = self.facts;
        let constants =
            |values: &[&str]| values.iter().map(|value| Ty::of_std(value, [])).collect::<Vec<_>>();
        match &*goal.name.path {
            Goal::AVAILABLE => return self.try_each(&goal.ty, self.available, &rest, accept),
            Goal::NUMBER => return self.try_each(&goal.ty, &constants(&["4"]), &rest, accept),
            Goal::FLAG => return self.try_each(&goal.ty, &constants(&["true"]), &rest, accept),
            _ => {}
        }
        let has_open_type = self.open_var(&goal.ty).is_some();
        // With many conversions to a type, the one from itself is the best guess.
        let rules_first = urgency < 7 && goal.name.path != "From";
        if rules_first && self.try_rules(goal, &rest, accept) {
            return true;
        }
        if rules_first && facts.knows_all(goal) {
            return false;
        }
        let var = [&goal.ty].into_iter().chain(&goal.arguments).find_map(|ty| self.open_var(ty));
        let var = Ty::Var(var.expect("a goal without variables is proved"));
        // The other side of an operator or a conversion is most likely of the same type.
        let own = (!has_open_type).then(|| goal.ty.clone());
        let mut options: Vec<Ty> = own.into_iter().chain(facts.candidates.iter().cloned()).collect();
        rest.push(goal.clone());
        // A parameter with a bound that only the crate's own types meet.
        for bound in rest.iter().filter(|bound| {
            self.shallow(&bound.ty).to_string() == "_" && self.open_var(&bound.ty) == var.first_var()
        }) {
            let implementors = facts.rules(bound).iter().map(|rule| &rule.head.ty);
            options.extend(implementors.filter(|ty| ty.is_local() && ty.is_public()).take(3).cloned());
        }
        self.try_each(&var, &options, &rest, accept)
    }
}
