//! Finding types for one function with which it can be called.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::arguments::{Draft, apply};
use super::call::{Arm, Call};
use super::kinds::Kinds;
use super::solve::Solver;
use super::syntax::{Instance, detours};
use super::{World, results};
use crate::auto::api::{Function, Syntax};
use crate::auto::types::{Goal, Head, Scheme, Ty, joined};

/// How many solutions are tried before a function is given up for now.
const MAX_SOLUTIONS: usize = 24;
/// How many of a type's functions have a say in its usual instance.
const MAX_VOTERS: usize = 60;

const MAX_ARRAY: u64 = 1 << 16;

/// What a call must be like.
#[derive(Clone, Copy, Default)]
pub struct Demand<'a> {
    /// A type of the function's signature, and what it must be.
    pub pinned: Option<(&'a Ty, &'a Ty)>,
    /// Whether its arguments may be of any type, and not only of those that there are objects of.
    pub is_free: bool,
    pub settles: bool,
}

/// The calls of a function, and their helpers with the types that those make.
pub type Found = (Vec<Call>, Vec<(Ty, Call)>);

/// For each generic type of the crate, the instance that suits the most of its functions. Objects of one instance can meet.
pub fn usual_instances(world: &World<'_>) -> HashMap<String, Ty> {
    let mut voters: HashMap<&str, Vec<&Function>> = HashMap::new();
    for function in world.api.functions.iter().filter(|function| !matches!(function.syntax, Syntax::Trait(_)))
    {
        if let Some(owner) =
            function.owner.as_ref().filter(|owner| owner.is_local() && !owner.parts().is_empty())
        {
            voters.entry(owner.path()).or_default().push(function);
        }
    }
    let usual = |(path, mut functions): (&str, Vec<&Function>)| {
        let Ty::Of(head, parts) = functions[0].owner.as_ref()? else { return None };
        let ty = Ty::Of(head.clone(), (0..parts.len()).map(Ty::Var).collect());
        let (mut solver, mut goals) = (Solver::new(&world.facts, parts.len()), Vec::new());
        for (var, default) in ty.name()?.defaults.iter().enumerate() {
            default.iter().for_each(|default| _ = solver.unify(&Ty::Var(var), default));
        }
        // The functions of one `impl` mostly have the same bounds on its type, so one of them speaks for all.
        let own_goals = |function: &Function| {
            let is_own = |part: &Ty| function.is_free_of_owner(part);
            let goals = function.scheme.goals.iter().filter(|goal| {
                !goal.ty.any(&is_own) && !goal.arguments.iter().any(|argument| argument.any(&is_own))
            });
            goals.cloned().collect::<Vec<_>>()
        };
        let opinion =
            |function: &Function| (function.owner.as_ref().map(Ty::to_string), joined(own_goals(function)));
        let mut votes: HashMap<_, usize> = HashMap::new();
        functions.retain(|function| {
            let count = votes.entry(opinion(function)).or_default();
            *count += 1;
            *count == 1
        });
        functions.sort_by_cached_key(|function| Reverse(votes[&opinion(function)]));
        // A few functions on `Pair<Option<T>>` must not put every other function on that instance too.
        let is_nested = |function: &Function| {
            let parts = function.owner.iter().flat_map(Ty::parts);
            parts.flat_map(Ty::parts).any(|inner| inner.first_var().is_some())
        };
        if !is_nested(functions[0]) {
            functions.retain(|function| !is_nested(function));
        }
        for function in functions.into_iter().take(MAX_VOTERS) {
            let (first, more) =
                solver.add(&Scheme { vars: function.scheme.vars, goals: own_goals(function) });
            let (owner, all) = (
                function.owner.as_ref()?.map_vars(&|var| Ty::Var(first + var)),
                [goals.clone(), more].concat(),
            );
            if solver.attempt(|solver| solver.unify(&owner, &ty) && solver.can_solve(all.clone())) {
                goals = all;
            }
        }
        solver.solve(goals, &mut |_| true).then(|| (path.to_owned(), solver.closed(&ty)))
    };
    let mut voters: Vec<_> = voters.into_iter().collect();
    voters.sort_by_key(|(path, _)| *path);
    voters.into_iter().filter_map(usual).filter(|(_, ty)| ty.is_public()).collect()
}

/// Looks for a call of a function. An error has the types that were lacking, or none if its bounds cannot be met.
pub fn find(
    world: &World<'_>,
    kinds: &Kinds,
    available: &[Ty],
    at: usize,
    demand: Demand<'_>,
) -> Result<Found, Vec<Ty>> {
    let function = &world.api.functions[at];
    let (mut solver, detours) = (Solver::new(&world.facts, function.scheme.vars), detours(function));
    solver.available = available;
    let mut goals = function.scheme.goals.clone();
    let (inputs, mut missing) =
        (detours.first().map_or(&function.inputs, |detour| &detour.inputs), Vec::new());
    if !detours.is_empty() {
        // Such as the serializer, which the detour brings along.
        let is_own = |part: &Ty| {
            function.generics.iter().any(|own| matches!((own, part), (Ty::Var(a), Ty::Var(b)) if a == b))
        };
        goals.retain(|goal| !goal.ty.any(&is_own));
    }
    for object in inputs
        .iter()
        .map(Ty::peeled)
        .filter(|ty| !demand.is_free && ty.is_local() && ty.first_var().is_some())
    {
        if !available.iter().any(|known| known.path() == object.path()) {
            return Err(vec![object.clone()]);
        }
        goals.push(Goal::of_std(object, Goal::AVAILABLE, []));
    }
    if !demand.pinned.is_none_or(|(part, ty)| solver.unify(part, ty)) {
        return Err(missing);
    }
    let (mut found, mut solutions) = (None, 0);
    solver.solve(goals, &mut |solver| {
        solutions += 1;
        match write(world, kinds, solver, at, demand.settles) {
            Ok(calls) => found = Some(calls),
            Err(ty) => missing.push(ty),
        }
        found.is_some() || solutions == MAX_SOLUTIONS
    });
    if solutions == 0 && !demand.is_free {
        missing.extend(inputs.iter().map(Ty::peeled).filter(|ty| ty.is_local()).cloned());
    }
    found.ok_or(missing)
}

/// Writes the calls of a function with the types of a solution.
fn write(
    world: &World<'_>,
    kinds: &Kinds,
    solver: &Solver<'_, '_>,
    at: usize,
    settles: bool,
) -> Result<Found, Ty> {
    let function = &world.api.functions[at];
    let owner = function.owner.as_ref().map_or(Ty::UNIT, |owner| solver.closed(owner));
    let of_trait =
        if let Syntax::Trait(goal) = &function.syntax { Some(solver.resolve_goal(goal)) } else { None };
    let (result, detours) = (solver.closed(&function.output), detours(function));
    let generics: Vec<Ty> =
        function.generics.iter().filter(|_| detours.is_empty()).map(|ty| solver.closed(ty)).collect();
    let written = [&owner].into_iter().chain(of_trait.iter().flat_map(|goal| &goal.arguments));
    if let Some(private) = written.clone().find(|ty| !ty.is_public()) {
        return Err(private.clone());
    }
    if let Some(goal) = of_trait.as_ref().filter(|goal| goal.name.is_private) {
        return Err(Ty::Of(Head::Named(goal.name.clone()), Vec::new()));
    }
    let is_huge = |part: &Ty| matches!(part, Ty::Of(Head::Array, parts) if parts[1].path().parse().is_ok_and(|length: u64| length > MAX_ARRAY));
    if written.clone().chain([&result]).any(|ty| ty.any(&is_huge)) {
        return Err(Ty::unknown("or gives an array that is too large for a stack"));
    }
    let names_closures = written.chain([&result]).any(|ty| ty.is_public() && ty.has_closure());
    let mut helpers = Vec::new();
    let mut draft = |inputs: &[Ty]| {
        let mut draft = Draft::new(world, kinds);
        (draft.names_closures, draft.settles) = (names_closures, settles);
        let is_generic = |part: &Ty| function.is_free_of_owner(part);
        let argument = |input: &Ty| {
            draft.needs_type = of_trait.is_some() || input.any(&is_generic);
            draft.make(&solver.closed(input))
        };
        let arguments: Vec<String> = inputs.iter().map(argument).collect::<Result<_, Ty>>()?;
        helpers.append(&mut draft.helpers);
        Ok::<_, Ty>((draft.inputs, arguments))
    };

    let mut calls = Vec::new();
    for detour in &detours {
        let (inputs, arguments) = draft(&detour.inputs)?;
        let code = apply(&detour.code, &owner, &arguments);
        calls.push(Call { arguments, ..Call::new(Some(at), inputs, code, solver.closed(&detour.output)) });
    }
    if detours.is_empty() {
        let (inputs, arguments) = draft(&function.inputs)?;
        let stated = |ty: &Ty| {
            if ty.is_public() && (names_closures || !ty.has_closure()) {
                ty.to_string()
            } else {
                "_".to_owned()
            }
        };
        // A parameter that is the whole type of an argument goes without saying.
        let is_evident = |own: &Ty| {
            function
                .inputs
                .iter()
                .any(|input| input.first_var() == own.first_var() && matches!(input, Ty::Var(_)))
        };
        let is_needed = !function.generics.iter().all(is_evident)
            || generics.iter().any(|ty| ty.size() > 2 && !ty.has_closure());
        let turbofish =
            if is_needed { format!("::<{}>", joined(generics.iter().map(stated))) } else { String::new() };
        let instance =
            Instance { function, owner, of_trait: of_trait.as_ref(), turbofish, arguments: &arguments };
        let (mut code, mut result) = (instance.code(world.api), result);
        if function.is_async {
            let context = "&mut std::task::Context::from_waker(std::task::Waker::noop())";
            code = format!("Future::poll(std::pin::pin!({code}), {context})");
            result = Ty::of_std("std::task::Poll", [result]);
        }
        calls.push(Call { arguments, of_trait, ..Call::new(Some(at), inputs, code, result) });
    }
    for call in &mut calls {
        if let Syntax::Pattern(pattern) = &function.syntax {
            // Matching a copy or a reference would not move the fields out.
            let parts = results::first_patterns(call.result.parts(), &mut call.outputs);
            let pattern = parts.map(|parts| apply(pattern, &Ty::UNIT, &parts));
            call.arms.extend(pattern.map(|pattern| Arm { pattern, can_unwrap: false, is_refutable: true }));
        } else {
            results::take_apart(&world.facts, call);
        }
    }
    Ok((calls, helpers))
}
