//! Planning a harness: a call for each function that can be called, and the calls that check laws.
//!
//! A function gets its call once earlier calls can make all its arguments. If it needs an instance of a generic type that
//! no call makes, the type's constructors get a call for that instance.

mod arguments;
mod call;
mod facts;
mod instances;
mod kinds;
mod known;
mod laws;
mod results;
mod solve;
mod syntax;

use std::collections::{HashMap, HashSet};

pub use call::{Call, Input, Law, Output, Strength, Supply, fill, number};
use facts::Facts;
use instances::{Demand, Found};
use kinds::Kinds;
use known::Known;
use morphcheck::__private::cli::messages::Hold;
use solve::Solver;
pub use solve::calling;
pub use syntax::operator;

use super::api::{Api, Function, Syntax, without_paths};
use super::oracle::Oracle;
use super::types::{Head, Origin, Ty};

/// How many more instances of one type are made, and how many constructors and changing methods each gets.
const MAX_WISHES: usize = 16;
const MAX_MAKERS: usize = 3;

pub struct Plan {
    pub calls: Vec<Call>,
    /// Why each function that has no call has none.
    pub reasons: HashMap<usize, String>,
}

/// What does not change while a plan is made.
pub struct World<'a> {
    api: &'a Api,
    known: &'a Known,
    facts: Facts<'a>,
}

fn is_of_a_crate(ty: &Ty) -> bool {
    ty.name().is_some_and(|name| name.origin != Origin::Std)
}

/// The parts of a result that may be objects of the named type.
fn parts_named<'t>(ty: &'t Ty, path: &str) -> Vec<&'t Ty> {
    match ty.path() {
        own if own == path => vec![ty],
        "" | "Option" | "Result" => ty.parts().iter().flat_map(|part| parts_named(part, path)).collect(),
        _ => Vec::new(),
    }
}

struct Planner<'w, 'a> {
    world: &'w World<'a>,
    usual: HashMap<String, Ty>,
    kinds: Kinds,
    /// The crate's generic types among the kinds, with the usual instances first.
    available: Vec<Ty>,
    calls: Vec<Call>,
    /// The code and the inputs of each call, so that none is made twice.
    seen: HashSet<String>,
    /// The functions that have no call yet, each with the types that it lacked.
    waiting: HashMap<usize, Vec<Ty>>,
    /// The functions that are worth another try.
    ready: Vec<usize>,
    wishes: HashSet<String>,
}

impl Planner<'_, '_> {
    fn add(&mut self, call: Call) {
        let inputs: Vec<_> = call.inputs.iter().map(|input| (input.ty.to_string(), input.hold)).collect();
        if !self.seen.insert(format!("{:?} {} {inputs:?} {:?}", call.function, call.code, call.arms)) {
            return;
        }
        let outputs = call.outputs.clone();
        self.calls.push(call);
        for output in outputs {
            let known = self.kinds.types.len();
            if !self.kinds.add(&output) {
                continue;
            }
            let ty = &output.ty;
            if self.kinds.types.len() > known && ty.is_local() && !ty.parts().is_empty() {
                let is_usual =
                    self.usual.get(ty.path()).is_some_and(|usual| usual.to_string() == ty.to_string());
                self.available.insert(if is_usual { 0 } else { self.available.len() }, ty.clone());
            }
            let is_helped = |missing: &Vec<Ty>| {
                missing.iter().any(|missing| missing.any(&|part| part.path() == ty.path()))
            };
            self.ready
                .extend(self.waiting.iter().filter(|(_, missing)| is_helped(missing)).map(|(at, _)| *at));
            self.open(&output);
        }
    }

    /// Adds the calls that take objects out of a returned container.
    fn open(&mut self, Output { ty, hold }: &Output) {
        for opener in &self.world.known.openers {
            let (mut solver, Ty::Of(Head::Ref { is_mut, .. }, container)) =
                (Solver::new(&self.world.facts, 2), &opener.inputs[0])
            else {
                continue;
            };
            let wanted = if *is_mut { Hold::Unique } else { Hold::Shared };
            if hold.allows(wanted) && solver.unify(&container[0], ty) {
                let input = Input {
                    ty: ty.clone(),
                    hold: wanted,
                    supply: Supply::Object,
                    may_be_kept: false,
                    needs_type: false,
                };
                let code = arguments::apply(opener.code, ty, &["$0".to_owned()]);
                let mut call = Call::new(None, vec![input], code, solver.closed(&opener.output));
                results::take_apart(&self.world.facts, &mut call);
                self.add(call);
            }
        }
    }

    fn accept(&mut self, at: usize, (calls, helpers): Found) {
        self.waiting.remove(&at);
        for (_, mut helper) in helpers {
            if helper.result.path() == "Result" {
                results::take_apart(&self.world.facts, &mut helper);
            } else if helper.result.to_string() != "()" {
                helper.keep_whole_result();
            }
            self.add(helper);
        }
        calls.into_iter().for_each(|call| self.add(call));
    }

    fn find(&self, at: usize, demand: Demand<'_>) -> Result<Found, Vec<Ty>> {
        instances::find(self.world, &self.kinds, &self.available, at, demand)
    }

    /// Gives a waiting function a call if it can, on the usual instance of its type if that will do.
    fn try_function(&mut self, at: usize, demand: Demand<'_>) {
        let function = &self.world.api.functions[at];
        let own = function
            .owner
            .as_ref()
            .map(Ty::peeled)
            .filter(|owner| owner.is_local())
            .unwrap_or(&function.output);
        let pinned = self.usual.get(own.path()).map(|usual| (own, usual));
        let usual = pinned.and_then(|_| self.find(at, Demand { pinned, ..demand }).ok());
        match usual.map_or_else(|| self.find(at, demand), Ok) {
            Ok(found) => self.accept(at, found),
            Err(missing) => _ = self.waiting.insert(at, missing),
        }
    }

    fn try_ready(&mut self) {
        while !self.ready.is_empty() {
            let mut ready = std::mem::take(&mut self.ready);
            // Constructors come first, so that methods find the usual instance.
            ready.sort_by_key(|&at| {
                (self.world.api.functions[at].inputs.iter().any(|input| input.any(&Ty::is_local)), at)
            });
            ready.dedup();
            for at in ready {
                if self.waiting.contains_key(&at) {
                    self.try_function(at, Demand::default());
                }
            }
        }
    }

    /// Adds calls that make and fill an object of this instance of a generic type.
    fn grant(&mut self, ty: &Ty, depth: usize) {
        let others = self.wishes.iter().filter(|wish| wish.starts_with(&format!("{}<", ty.path()))).count();
        if !(ty.is_local()
            && ty.is_public()
            && !ty.parts().is_empty()
            && others < MAX_WISHES
            && self.wishes.insert(ty.to_string()))
        {
            return;
        }
        let functions = &self.world.api.functions;
        let mut makers: Vec<(usize, &Ty)> = (functions.iter().enumerate())
            .flat_map(|(at, function)| {
                parts_named(&function.output, ty.path()).into_iter().map(move |part| (at, part))
            })
            .collect();
        makers.sort_by_key(|&(at, _)| {
            functions[at].inputs.iter().filter(|input| input.any(&Ty::is_local)).count()
        });
        let is_filler = |function: &Function| matches!(&function.inputs[..], [Ty::Of(Head::Ref { is_mut: true, .. }, to), .., Ty::Var(_)] if to[0].path() == ty.path());
        let fillers = functions.iter().enumerate().filter(|(_, function)| is_filler(function));
        for group in [makers, fillers.map(|(at, function)| (at, function.inputs[0].peeled())).collect()] {
            let mut count = 0;
            for (at, part) in group {
                let demand = Demand { pinned: Some((part, ty)), is_free: true, settles: false };
                let mut found = self.find(at, demand);
                if let Some(lacking) = found
                    .as_ref()
                    .err()
                    .and_then(|missing| missing.first())
                    .filter(|_| depth > 0 && count == 0)
                {
                    self.grant(&lacking.clone(), depth - 1);
                    found = self.find(at, demand);
                }
                count += found.map(|found| self.accept(at, found)).iter().count();
                if count == MAX_MAKERS {
                    break;
                }
            }
        }
    }

    fn still_waiting(&self) -> Vec<usize> {
        let mut waiting = self.waiting.keys().copied().collect::<Vec<_>>();
        waiting.sort_unstable();
        waiting
    }

    fn run(&mut self) {
        self.try_ready();
        for settles in [false, true] {
            for at in self.still_waiting() {
                let demand = Demand { pinned: None, is_free: true, settles };
                for _ in 0..2 {
                    if self.waiting.contains_key(&at) {
                        self.try_function(at, demand);
                    }
                    let lacking = self.waiting.get(&at).and_then(|missing| missing.first()).cloned();
                    let before = self.calls.len();
                    lacking
                        .filter(|_| self.world.api.functions[at].is_counted)
                        .iter()
                        .for_each(|ty| self.grant(ty, 2));
                    if self.calls.len() == before {
                        break;
                    }
                }
                self.try_ready();
            }
        }
    }
}

/// Why no value of a type can be passed.
fn lacking(ty: &Ty) -> String {
    let name = without_paths(ty.to_string());
    match ty {
        Ty::Of(Head::Unknown(what), _) => format!("it takes {what}"),
        Ty::Of(Head::Closure(_), _) => format!("no closure can be written for `{name}`"),
        _ if !ty.is_public() && ty.first_var().is_none() => {
            format!("`{name}` cannot be named outside the crate")
        }
        _ if ty.is_local() => format!("no call gives a `{name}`"),
        _ => format!("no way is known to make a `{name}`"),
    }
}

impl Plan {
    pub fn new(api: &Api, oracle: &Oracle) -> Self {
        let known = &Known::new(&api.names);
        let world = &World { api, known, facts: Facts::new(api, known, oracle) };
        let (kinds, available, calls, seen, wishes) = Default::default();
        let ready: Vec<usize> = (0..api.functions.len()).collect();
        let (usual, waiting) =
            (instances::usual_instances(world), ready.iter().map(|&at| (at, Vec::new())).collect());
        let mut planner = Planner { world, usual, kinds, available, calls, seen, waiting, ready, wishes };
        planner.run();
        let reason = |missing: &[Ty]| {
            missing.first().map_or("no types were found that meet its bounds".to_owned(), lacking)
        };
        let reasons = planner.waiting.iter().map(|(at, missing)| (*at, reason(missing))).collect();
        let mut plan = Self { calls: planner.calls, reasons };
        plan.prune(api);
        plan.calls.extend(laws::calls(world, &plan.calls));
        plan
    }

    /// Drops the calls that rustc has refused, with its message for each.
    pub fn refuse(&mut self, api: &Api, refused: &HashMap<usize, String>) {
        for (at, call) in std::mem::take(&mut self.calls).into_iter().enumerate() {
            match (refused.get(&at), call.function) {
                (None, _) => self.calls.push(call),
                (Some(message), Some(function)) if call.laws.is_empty() => {
                    self.reasons.insert(function, format!("rustc refused the call: {message}"));
                }
                _ => {}
            }
        }
        self.prune(api);
    }

    /// Drops the calls whose objects no call gives, and the helpers whose objects no call needs.
    fn prune(&mut self, api: &Api) {
        let (mut kinds, mut is_live) = (Kinds::default(), vec![false; self.calls.len()]);
        let lacks = |kinds: &Kinds, call: &Call| {
            call.objects().find(|input| !kinds.has(&input.ty, input.hold)).map(|input| input.ty.clone())
        };
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (call, is_live) in self.calls.iter().zip(&mut is_live) {
                if !*is_live && lacks(&kinds, call).is_none() {
                    *is_live = true;
                    call.outputs.iter().for_each(|output| has_grown |= kinds.add(output));
                }
            }
        }
        self.calls.retain(|call| {
            let missing = lacks(&kinds, call);
            if let (Some(ty), Some(function), true) = (&missing, call.function, call.laws.is_empty()) {
                self.reasons.insert(function, lacking(ty));
            }
            missing.is_none()
        });

        let (mut needed, mut is_wanted) = (HashSet::new(), vec![false; self.calls.len()]);
        has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (call, is_wanted) in
                self.calls.iter().zip(&mut is_wanted).filter(|(_, is_wanted)| !**is_wanted)
            {
                let is_setter = call.outputs.is_empty() && call.result.to_string() == "()";
                let is_pattern =
                    call.function.is_some_and(|at| matches!(api.functions[at].syntax, Syntax::Pattern(_)));
                let changed =
                    call.objects().take(1).filter(|_| is_setter && !is_pattern).map(|input| &input.ty);
                *is_wanted = call.function.is_some_and(|at| api.functions[at].is_counted)
                    || !call.laws.is_empty()
                    || call
                        .outputs
                        .iter()
                        .map(|output| &output.ty)
                        .chain(changed)
                        .any(|ty| needed.contains(&ty.to_string()));
                if *is_wanted {
                    call.objects().for_each(|input| has_grown |= needed.insert(input.ty.to_string()));
                }
            }
        }
        let mut is_wanted = is_wanted.into_iter();
        self.calls.retain(|_| is_wanted.next() == Some(true));
    }
}
