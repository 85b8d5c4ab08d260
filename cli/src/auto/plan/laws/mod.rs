//! The laws that a type's traits and the names of its methods promise.

mod iterators;
mod operators;
mod values;

use std::collections::HashMap;
use std::rc::Rc;

use morphcheck::__private::cli::messages::Hold;

use super::call::{Call, Input, Law, Strength, Supply, fill, number};
use super::facts::Proof;
use super::{World, results};
use crate::auto::types::Ty;

/// How many instances of one generic type are checked.
const MAX_INSTANCES: usize = 2;

fn object(ty: &Ty, hold: Hold) -> Input {
    Input { ty: ty.clone(), hold, supply: Supply::Object, may_be_kept: false, needs_type: false }
}

fn law(name: &str, condition: &str, label: &str, strength: Strength) -> Law {
    let [name, condition, label] = [name, condition, label].map(str::to_owned);
    Law { name, condition, label, strength, is_about_length: false }
}

struct Laws<'w, 'a> {
    world: &'w World<'a>,
    calls: Vec<Call>,
}

impl<'a> Laws<'_, 'a> {
    fn add(&mut self, function: Option<usize>, inputs: Vec<Input>, statements: &str, laws: Vec<Law>) {
        if !laws.is_empty() {
            self.calls.push(Call { laws, ..Call::new(function, inputs, statements.to_owned(), Ty::UNIT) });
        }
    }

    fn equality(&self, ty: &Ty) -> Option<Rc<Proof<'a>>> {
        self.world.facts.has_with_itself(ty, "PartialEq").filter(|_| ty.is_public())
    }

    /// The call in a form that can be made again and again: it copies what it would change or use up.
    fn repeatable(&self, call: &Call) -> Option<Call> {
        let mut again = call.clone();
        let mut is_cloned = Vec::new();
        for input in &mut again.inputs {
            let is_kept = matches!(input.hold, Hold::Shared | Hold::Forever)
                || (input.ty.is_scalar() && input.hold == Hold::Owned);
            if !is_kept {
                self.world.facts.has(&input.ty, "Clone")?;
                input.hold = Hold::Shared;
            }
            input.needs_type = true;
            is_cloned.push(!is_kept);
        }
        for code in again.arguments.iter_mut().chain([&mut again.code]) {
            *code = fill(code, '$', &mut |name, _, _| match name {
                "$" => "$$".to_owned(),
                _ => format!("${name}{}", if is_cloned[number(name)] { ".clone()" } else { "" }),
            });
        }
        Some(again)
    }
}

/// The calls that check the laws of the types and functions which these calls use.
pub fn calls(world: &World<'_>, calls: &[Call]) -> Vec<Call> {
    let mut laws = Laws { world, calls: Vec::new() };
    let mut instances: HashMap<&str, Vec<String>> = HashMap::new();
    for ty in calls.iter().flat_map(Call::objects).map(|input| &input.ty).filter(|ty| ty.is_local()) {
        let known = instances.entry(ty.path()).or_default();
        if known.len() < MAX_INSTANCES && !known.contains(&ty.to_string()) {
            known.push(ty.to_string());
            laws.comparisons(ty);
            laws.round_trips(ty);
            laws.iterator(ty);
        }
    }
    let functions = calls.iter().filter_map(|call| Some((call, &world.api.functions[call.function?])));
    let functions = functions.filter(|(_, function)| function.is_counted);
    let key = |name: &str, call: &Call| {
        (name.to_owned(), call.inputs.iter().map(|input| input.ty.to_string()).collect::<Vec<_>>())
    };
    let mut by_name = HashMap::new();
    functions
        .clone()
        .for_each(|(call, function)| _ = by_name.entry(key(&function.name, call)).or_insert(call));
    for (call, function) in functions {
        let like = |name: &str| by_name.get(&key(name, call)).copied();
        if function.trait_path() != "Clone"
            && call.objects().all(|input| results::item(&world.facts, &input.ty).is_none())
        {
            laws.orders(call, &function.label);
        }
        laws.assignment(call, &function.label);
        if let Some((name, plain)) =
            function.name.strip_prefix("checked_").and_then(|name| Some((name, like(name)?)))
        {
            laws.checked(call, &function.label, name, plain);
        }
        let is_getter = |call: &&Call| matches!(&call.inputs[..], [only] if only.hold == Hold::Shared && only.supply == Supply::Object);
        if function.name == "len" && is_getter(&call) && call.result.path() == "usize" {
            laws.length(
                call,
                &function.label,
                like("is_empty").filter(is_getter),
                like("iter").filter(is_getter),
            );
        }
    }
    laws.calls
}
