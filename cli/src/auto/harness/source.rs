//! The source of a harness, and what its workers are told about it.

use std::collections::HashMap;
use std::fmt::Write;

use morphcheck::__private::cli::messages::{CallShape, Hold, ObjectUse, Product};

use super::Listing;
use crate::auto::api::Api;
use crate::auto::findings::is_trusting;
use crate::auto::plan::{Call, Input, Output, Strength, Supply, fill, number};
use crate::auto::types::{Ty, joined};

/// Rustc compiles modules in parallel.
const CALLS_PER_MODULE: usize = 64;

/// Numbers texts in the order in which they come.
#[derive(Default)]
struct Numbering(HashMap<String, usize>);

impl Numbering {
    fn of(&mut self, text: &impl ToString) -> usize {
        let next = self.0.len();
        *self.0.entry(text.to_string()).or_insert(next)
    }
}

fn accessor(hold: Hold) -> &'static str {
    match hold {
        Hold::Owned => "owned",
        Hold::Unique => "unique",
        Hold::Shared | Hold::Forever => "shared",
    }
}

/// The statement that fetches an input, and what stands for it in the call.
fn fetch(call: &Call, at: usize) -> (String, String) {
    let Input { ty, hold, supply, .. } = &call.inputs[at];
    let position = call.position(at) + if *supply == Supply::Object { 0 } else { call.objects().count() };
    let is_leaked = *hold == Hold::Forever && *supply != Supply::Object;
    let (accessor, place) = match supply {
        _ if is_leaked => ("owned", format!("(&*a{at}.clone().leak())")),
        Supply::Text => ("shared", format!("a{at}.as_str()")),
        Supply::Slice => ("shared", format!("a{at}.as_slice()")),
        _ if *hold == Hold::Owned => ("owned", format!("a{at}")),
        _ => (accessor(*hold), format!("(*a{at})")),
    };
    (format!("let mut a{at} = x.{accessor}::<{ty}>({position}); "), place)
}

/// The body of a call's function, on one line.
fn body(call: &Call, is_used: &dyn Fn(&Ty) -> bool) -> String {
    let (fetches, places): (String, Vec<String>) = (0..call.inputs.len()).map(|at| fetch(call, at)).unzip();
    let filled = |code: &str| {
        fill(code, '$', &mut |name, _, _| {
            if name == "$" { name.to_owned() } else { places[number(name)].clone() }
        })
    };
    let mut body = fetches;
    if !call.laws.is_empty() {
        body += &filled(&call.code).replace('\n', " ");
        if call.laws[0].strength == Strength::RoundTrip {
            body += " x.keep_text(&text);";
        }
        for (at, law) in call.laws.iter().enumerate() {
            _ = write!(body, " let holds = {}; x.law({at}, holds);", filled(&law.condition));
        }
        return body;
    }
    _ = write!(body, "match black_box({}{}) {{ ", filled(&call.code), call.suffix);
    for arm in &call.arms {
        let mut keeps = Vec::new();
        let pattern = fill(&arm.pattern, '@', &mut |name, _, _| {
            keeps.push(match name {
                "t" => "x.keep_text(&pt);".to_owned(),
                "b" => "x.keep_bytes(&pb);".to_owned(),
                _ if !is_used(&call.outputs[number(name)].ty) => return "_".to_owned(),
                _ => {
                    let Output { ty, hold } = &call.outputs[number(name)];
                    format!("x.keep_{}::<{ty}>({name}, p{name});", accessor(*hold))
                }
            });
            format!("p{name}")
        });
        _ = write!(body, "{pattern} => {{ {} }} ", keeps.concat());
    }
    body + "_ => {} }"
}

pub struct Source {
    pub listing: Listing,
    pub shapes: Vec<CallShape>,
    pub kinds: usize,
}

impl Source {
    pub fn new(api: &Api, calls: &[Call]) -> Self {
        let [mut kinds, mut types, mut families] = [(); 3].map(|()| Numbering::default());
        calls.iter().flat_map(Call::objects).for_each(|input| _ = kinds.of(&input.ty));
        let used = kinds.0.clone();
        let mut listing = Listing::default();
        listing.add(None, "use morphcheck::__private::cli::{DrawnType, Harness, Passing, serve};\nuse std::hint::black_box;");
        for (at, call) in calls.iter().enumerate() {
            if at % CALLS_PER_MODULE == 0 {
                listing.add(
                    None,
                    &format!(
                        "{} mod m{} {{ use super::*;",
                        if at > 0 { "}" } else { "" },
                        at / CALLS_PER_MODULE
                    ),
                );
            }
            let body = body(call, &|ty| used.contains_key(&ty.to_string()));
            // A type that cannot be drawn after all is blamed on each call that has it.
            let drawn = call.values().filter(|input| !input.ty.is_scalar());
            let checks = drawn
                .map(|input| format!("const {{ DrawnType::of::<{}>() }}; ", input.ty))
                .collect::<Vec<_>>()
                .concat();
            listing.add(Some(at), &format!("pub fn c{at}(x: &mut Passing) {{ {checks}{body} }}"));
        }

        let shape = |call: &Call| {
            let function = call.function.map(|at| &api.functions[at]);
            let usage = |input: &Input| ObjectUse {
                kind: kinds.of(&input.ty),
                hold: input.hold,
                can_borrow: input.ty.can_borrow(),
                may_be_kept: input.may_be_kept,
            };
            let objects = call.objects().map(usage).collect();
            let product = |output: &Output| Product {
                kind: kinds.of(&output.ty),
                hold: output.hold,
                can_borrow: output.can_borrow(),
            };
            let owner = function
                .and_then(|function| function.owner.as_ref())
                .map_or("", |owner| owner.peeled().path());
            let name = call.laws.first().map(|law| &law.name).or(function.map(|function| &function.name));
            CallShape {
                objects,
                values: call.values().map(|input| types.of(&input.ty)).collect(),
                products: call.outputs.iter().map(product).collect(),
                family: families
                    .of(&format!("{owner} {name:?} {:?}", function.map(|function| &function.name))),
                laws: call.laws.len(),
                is_trusting: call.laws.is_empty()
                    && function.is_some_and(|function| is_trusting(api, function)),
                file: function.map_or(String::new(), |function| function.source.file.clone()),
                line: function.map_or(0, |function| function.source.line),
            }
        };
        let shapes = calls.iter().map(shape).collect();
        let mut types = Vec::from_iter(types.0);
        types.sort_by_key(|(_, number)| *number);
        let types = joined(types.iter().map(|(ty, _)| format!("DrawnType::of::<{ty}>()")));
        let functions = joined((0..calls.len()).map(|at| format!("m{}::c{at}", at / CALLS_PER_MODULE)));
        listing.add(
            None,
            &format!("}}\nstatic HARNESS: Harness = Harness {{ calls: &[{functions}], types: &[{types}] }};"),
        );
        listing.add(None, "// SAFETY: the mission is written from the same plan as these calls.\nfn main() { unsafe { serve(HARNESS) } }");
        Self { listing, shapes, kinds: kinds.0.len() }
    }
}
