//! Running `discover` on the functions that take and return only plain values. A relation that nearly holds is a finding, and
//! those that hold are annotations to start from.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use morphcheck::__private::cli::messages::{Hold, Mishap};
use morphcheck::__private::cli::protocol::{self, NearMiss, Order, Report, Task, TestInfo, TestKind};
use serde::Serialize;

use super::api::{Api, Function};
use super::findings::{Confidence, Finding, Judge, Kind, Suspect, Ties};
use super::harness::Program;
use super::plan::{Call, Input, Supply, fill, number};
use super::sandbox::Sandbox;
use super::search::Budget;
use super::types::{Head, Ty, joined};
use crate::project::{self, in_parallel};
use crate::terminal;

/// Each function takes a second or two.
const FUNCTIONS_PER_CORE: usize = 4;
const MAX_ARGUMENTS: usize = 3;
const TIMEOUT: Duration = Duration::from_secs(6);

/// An attribute that the crate's author may add.
#[derive(Serialize)]
pub struct Annotation {
    pub item: String,
    pub attribute: String,
}

fn is_plain(ty: &Ty) -> bool {
    let is_container = matches!(ty, Ty::Of(Head::Tuple, parts) if !parts.is_empty())
        || ["Vec", "Option"].contains(&ty.path());
    ty.is_scalar() || ty.path() == "String" || (is_container && ty.parts().iter().all(is_plain))
}

struct Pure<'a> {
    call: &'a Call,
    function: &'a Function,
}

impl Pure<'_> {
    fn is_pure(&self) -> bool {
        let Call { inputs, arguments, result, laws, of_trait, .. } = self.call;
        let is_direct = |(at, (input, argument)): (usize, (&Input, &String))| {
            is_plain(&input.ty)
                && matches!(input.hold, Hold::Owned | Hold::Shared)
                && *argument == format!("${at}")
        };
        (laws.is_empty() && of_trait.is_none() && is_plain(result))
            && (1..=MAX_ARGUMENTS).contains(&inputs.len())
            && inputs.len() == self.function.inputs.len()
            && inputs.iter().zip(arguments).enumerate().all(is_direct)
    }

    /// The function's own name for a parameter, unless that is a pattern.
    fn name(&self, at: usize) -> String {
        let own = &self.function.input_names[at];
        if syn::parse_str::<syn::Ident>(own).is_ok() && own != "out" {
            own.clone()
        } else {
            format!("argument{at}")
        }
    }

    fn parameter(&self, at: usize) -> String {
        let Input { ty, supply, .. } = &self.call.inputs[at];
        match supply {
            Supply::Text => format!("{}: &str", self.name(at)),
            Supply::Slice => format!("{}: &[{}]", self.name(at), ty.parts()[0]),
            _ => format!("{}: {ty}", self.name(at)),
        }
    }

    fn calling(&self) -> String {
        fill(&self.call.code, '$', &mut |hole, _, _| self.name(number(hole)))
    }

    fn wrapper(&self, number: usize) -> String {
        let (parameters, result) =
            (joined((0..self.call.inputs.len()).map(|at| self.parameter(at))), &self.call.result);
        format!(
            "#[morphcheck::metamorphic(discover, runtime = false)] fn f{number}({parameters}) -> {result} {{ {} }}",
            self.calling()
        )
    }

    /// The statements that bind the arguments to values with these `Debug` texts.
    fn bind(&self, texts: &[String]) -> Vec<String> {
        let statement = |(at, text): (usize, &String)| {
            let value = match (self.call.inputs[at].supply, self.call.inputs[at].ty.path()) {
                (Supply::Slice, _) => format!("&{text}"),
                (Supply::Value, "String") => format!("{text}.to_owned()"),
                (_, "Vec") => format!("vec!{text}"),
                _ => text.clone(),
            };
            format!("let {} = {value};", self.parameter(at))
        };
        texts.iter().enumerate().map(statement).collect()
    }

    fn suspect(&self, miss: &NearMiss) -> Option<Suspect> {
        let (case, name) = (miss.case.as_ref()?, format!("`{}` nearly always holds", miss.clause));
        let mut statements = self.bind(&case.source);
        statements.push(format!("let out = {};", self.calling()));
        let is_used =
            |name: &str| case.expected.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
        statements.extend(
            case.operand
                .iter()
                .filter(|(name, _)| is_used(name))
                .map(|(name, value)| format!("let {name} = {value};")),
        );
        statements.push(format!("let expected = {};", case.expected));
        statements.extend(self.bind(&case.follow_up));
        statements.push(format!(
            "assert_eq!({}, expected, {:?});",
            self.calling(),
            name.replace('{', "{{").replace('}', "}}")
        ));
        let message = format!(
            "`{}` holds in {:.1}% of cases, but not in all",
            miss.clause,
            (miss.held * 1000.0).floor() / 10.0
        );
        let (function, reason) = (self.function.label.clone(), "nothing says that the relation must hold");
        let finding = Finding::new(Kind::NearMiss, Confidence::Low, function, message, reason);
        let cause = format!("near miss {}", self.function.label);
        let (name, sign) = (
            format!("{}_nearly_has_a_relation", self.function.name.trim_start_matches("r#")),
            "nearly always holds".to_owned(),
        );
        Some(Suspect { finding, cause, ties: Ties::default(), name, statements, sign })
    }
}

/// The types whose methods change them, for which sequences are worth it.
fn stateful_types(api: &Api, calls: &[Call]) -> Vec<Annotation> {
    let changers = calls.iter().filter(|call| {
        call.of_trait.is_none()
            && call.laws.is_empty()
            && call.objects().next().is_some_and(|first| first.hold == Hold::Unique)
    });
    let methods = changers
        .filter_map(|call| Some(&api.functions[call.function?]))
        .filter(|function| function.has_receiver);
    let mut paths = methods
        .filter_map(|method| method.owner.as_ref())
        .filter(|owner| !owner.can_borrow())
        .map(Ty::path)
        .collect::<Vec<_>>();
    paths.sort_unstable();
    paths.dedup();
    paths
        .into_iter()
        .map(|path| Annotation {
            item: format!("impl {path}"),
            attribute: "#[morphcheck::sequences(laws)]".to_owned(),
        })
        .collect()
}

pub fn discover(
    judge: &Judge<'_>,
    sandbox: &Sandbox,
    budget: Budget,
) -> Result<(Vec<Suspect>, Vec<Annotation>)> {
    let Judge { harness, api, calls, outcome } = *judge;
    let deaths = outcome
        .witnesses
        .iter()
        .filter(|witness| !matches!(witness.mishap, Mishap::Panic(_) | Mishap::Law(_)));
    let unsafe_calls = deaths
        .filter_map(|witness| Some(witness.calls.last()?.call))
        .chain(outcome.refused.iter().copied())
        .collect::<Vec<_>>();
    let returning =
        calls.iter().enumerate().filter(|(at, _)| outcome.counts[*at].0 > 0 && !unsafe_calls.contains(at));
    let all = returning.filter_map(|(_, call)| Some(Pure { call, function: &api.functions[call.function?] }));
    let mut all = all.filter(|pure| pure.function.is_counted && pure.is_pure()).collect::<Vec<_>>();
    all.dedup_by_key(|pure| pure.call.function);
    let annotation = |pure: &Pure<'_>, clauses: &str| Annotation {
        item: format!("fn {}", pure.function.label),
        attribute: format!("#[morphcheck::metamorphic({clauses})]"),
    };
    let rest = all.split_off(all.len().min(FUNCTIONS_PER_CORE * budget.jobs));
    let (mut suspects, mut annotations) = (Vec::new(), Vec::new());
    if !all.is_empty() {
        terminal::status(
            "Discovering",
            &format!("the relations of {}", terminal::count(all.len(), "function")),
        );
        let wrappers = all.iter().enumerate().map(|(number, pure)| pure.wrapper(number)).collect::<Vec<_>>();
        let (program, _) = harness.build_some(Program::Tests, &wrappers, "")?;
        let tests = TestInfo::find_all(&fs::read(&program)?);
        let reports =
            in_parallel(&(0..all.len()).collect::<Vec<_>>(), budget.jobs.try_into().ok(), |number| {
                let Some(test) = tests
                    .iter()
                    .find(|test| test.kind == TestKind::Discover && test.subject == format!("f{number}"))
                else {
                    return Ok(None);
                };
                let reply = sandbox.scratch().join(format!("report-{number}"));
                let order = protocol::to_text(&Order { task: Task::Check, reply: Some(reply.clone()) });
                let mut command = sandbox.command(&program);
                command.args(["--exact", &test.name]).env(protocol::VARIABLE, order);
                project::run(
                    command.env("MORPHCHECK_SEED", budget.seed.to_string()).env("MORPHCHECK_SAVE", "0"),
                    TIMEOUT,
                )?;
                Ok(fs::read_to_string(reply).ok().and_then(|text| protocol::parse::<Report>(&text).ok()))
            })?;
        for (number, (pure, report)) in all.iter().zip(reports).enumerate() {
            let details = report.map(|report| report.details).unwrap_or_default();
            suspects.extend(details.near_misses.iter().filter_map(|miss| pure.suspect(miss)));
            let clauses = details
                .discovered
                .join(", ")
                .replace(&format!("f{number}("), &format!("{}(", pure.function.name));
            annotations.push(annotation(pure, if clauses.is_empty() { "discover" } else { &clauses }));
        }
    }
    annotations
        .extend(rest.iter().map(|pure| annotation(pure, "discover")).chain(stateful_types(api, calls)));
    Ok((suspects, annotations))
}
