//! Judging the calls of a sequence by a learned model, as Eclat does.
//!
//! A call that breaks an exit property is a failure only if it was like the calls of the tests. Otherwise it was
//! illegal. Ties are the exception: they are judged after every call.

use super::ties::{Ties, is_rounding};
use super::{Bindings, Formula, Model, Rule, Section};
use crate::engine::{Phase, Stop};
use crate::frontend::sequences::oracle::Judge;
use crate::frontend::sequences::session::{CallRecord, Session};
use crate::frontend::sequences::{Access, Method};
use crate::input::{Drawable, interned};
use crate::support::{CollectVec, sort_by};
use crate::value::{Float, Int, Value, WideInt};

pub(super) struct ModelJudge<'a> {
    model: &'a Model,
    /// Each object, as it was after the last call that took it.
    states: Vec<Value>,
    /// Set once an untested call has changed or made an object. The `after` rules may not hold for such objects.
    has_left_tests: bool,
    /// Set once a broken rule has been excused. From then on only ties are judged.
    has_excused: bool,
    ties: Ties,
}

/// A rule that is false, its bindings, and the object that is its `self`.
type Broken<'a> = (&'a Rule, Bindings<'a>, usize);

impl<'a> ModelJudge<'a> {
    #[inline]
    pub(super) fn new(model: &'a Model) -> Self {
        Self { model, states: Vec::new(), has_left_tests: false, has_excused: false, ties: Ties::default() }
    }

    #[inline]
    fn this(&self, method: &Method, objects: &[usize]) -> Option<&Value> {
        method.parameters.first().filter(|name| **name == "self").map(|_| &self.states[objects[0]])
    }

    #[inline]
    fn arguments(&self, method: &Method, objects: &[usize], values: &[Value]) -> Value {
        let plain = |value: &Value| match value {
            Value::Sample(sample) => {
                sample.plain.clone().or_else(|| Value::parse(&sample.text)).unwrap_or(None::<()>.encode())
            }
            _ => value.clone(),
        };
        let objects = objects[..method.objects.len()].iter().map(|&object| self.states[object].clone());
        let named = method.parameters.iter().copied().zip(objects.chain(values.iter().map(plain)));
        Value::record("Arguments", named.filter(|(name, _)| *name != "self").collect_vec())
    }
}

impl Judge for ModelJudge<'_> {
    /// Whether the call is like those of the tests.
    #[inline]
    fn admits(&self, method: &Method, objects: &[usize], values: &[Value]) -> bool {
        let arguments = self.arguments(method, objects, values);
        let this = self.this(method, objects);
        let entry = Bindings { this, arguments: Some(&arguments), ..Bindings::default() };
        let is_tested = self.model.tested.iter().any(|name| name == method.name);
        self.model.admits(method.name, &entry) && (is_tested || is_harmless(method))
    }

    /// A number for the `nth` drawn argument that lies in the range of the tests, if this one does not.
    #[inline]
    fn steered(&self, method: &Method, objects: &[usize], nth: usize, value: &Value) -> Option<Value> {
        let argument = method.parameters.get(method.objects.len() + nth)?;
        let [low, high] = &self.model.range(method.name, argument, self.this(method, objects))?;
        if (low.number()?..=high.number()?).contains(&value.number()?) {
            return None;
        }
        // Equal draws stay equal, and small ones come to lie near either end.
        match (value, low, high) {
            (Value::Int(n), Value::Int(low), Value::Int(high)) => {
                let count = high.value.minus(low.value)?.magnitude.checked_add(1)?;
                let offset = WideInt::unsigned(n.value.magnitude % count);
                let value = if n.value.negative { high.value.minus(offset) } else { low.value.plus(offset) }?;
                Some(Value::Int(Int { value, ..*n }))
            }
            (Value::Float(x), ..) => {
                let (low, high) = (low.number()?, high.number()?);
                let value = low + x.value.abs() % (high - low).max(f64::MIN_POSITIVE);
                Some(Value::Float(Float { value, ..*x }))
            }
            _ => None,
        }
    }

    #[inline]
    fn check(&mut self, session: &mut Session<'_>) -> Result<bool, Stop> {
        let CallRecord { method, objects, values, result } = &session.calls[session.calls.len() - 1];
        let (method, model) = (&session.api.methods[*method], self.model);
        let is_admitted = !self.has_excused && self.admits(method, objects, values);
        let (old, arguments) = (self.this(method, objects).cloned(), self.arguments(method, objects, values));
        let is_live = |object: &usize| session.objects[*object].is_some();
        let touched: Vec<usize> =
            method.taken(objects).iter().copied().chain(*result).filter(is_live).collect_vec();
        self.states.resize(session.objects.len(), Value::Bool(false));
        for &object in &touched {
            self.states[object] = (model.state)(&mut session.objects[object]);
        }
        let returned = session.output.value.take();
        let entry = Bindings { this: old.as_ref(), arguments: Some(&arguments), ..Bindings::default() };
        let changes = result.is_some() || method.objects.iter().any(|&access| access != Access::Shared);
        let equations =
            if changes && !is_admitted { model.broken_equations(method.name, &entry) } else { Vec::new() };
        let exit = Bindings {
            this: old
                .as_ref()
                .filter(|_| method.objects[0] != Access::Owned)
                .map(|_| &self.states[objects[0]]),
            old: old.as_ref(),
            arguments: Some(&arguments),
            out: result.map(|object| &self.states[object]).or(returned.as_ref()),
        };
        let outcome = exit.out.and_then(Value::outcome);
        let is_after = |rule: &Rule| match &rule.section {
            Section::After(name, only) => {
                name == method.name && (only.is_none() || only.as_deref() == outcome)
            }
            _ => false,
        };
        let is_always = |rule: &Rule| match rule.section {
            _ if rule.is_tie => !self.ties.excused.contains(&rule.line),
            Section::Always => !self.has_excused,
            _ => false,
        };
        let mut broken: Vec<Broken<'_>> = Vec::new();
        for &object in &touched {
            let bindings = Bindings { this: Some(&self.states[object]), ..Bindings::default() };
            let rules = model.broken(&is_always, &bindings);
            broken.extend(rules.into_iter().map(|rule| (rule, bindings, object)));
        }
        if !self.has_left_tests {
            broken.extend(model.broken(&is_after, &exit).into_iter().map(|rule| (rule, exit, objects[0])));
        }
        self.has_left_tests |= !is_admitted && changes;
        if !broken.is_empty() {
            let (faults, excused): (Vec<_>, Vec<_>) = broken.into_iter().partition(|(rule, state, _)| {
                let is_explained = || {
                    is_rounding(rule, state, &session.calls)
                        || (self.has_left_tests && self.ties.explains(rule, state, &equations))
                };
                if rule.is_tie { !is_explained() } else { is_admitted }
            });
            if !faults.is_empty() {
                record_failure(session, model, &faults);
                return Err(Stop::Rejected);
            }
            for (rule, ..) in excused {
                rule.excused.set(rule.excused.get() + u64::from(!session.trial.draws.is_replay));
                self.ties.excused.extend(rule.is_tie.then_some(rule.line));
            }
            (self.has_excused, self.has_left_tests) = (true, true);
        }
        if let (Some(new), false) =
            (exit.out.filter(|_| result.is_some()).or(exit.this), equations.is_empty())
        {
            self.ties.note_kept(model, &equations, old.as_ref(), new);
        }
        Ok(!self.has_excused || model.rules.iter().any(|rule| rule.is_tie))
    }
}

/// Whether a method takes no arguments and changes nothing, so that the tests need not show how to use it.
#[inline]
fn is_harmless(method: &Method) -> bool {
    method.values == 0 && matches!(method.objects, [] | [Access::Shared])
}

/// A field or an observer that the call changed, and its new text.
#[inline]
fn first_change(bindings: &Bindings<'_>) -> Option<(String, String)> {
    let members = bindings.this?.members().into_iter().map(|(name, value)| (name, value.to_string()));
    let mut pairs = members.zip(bindings.old?.members());
    pairs.find(|((_, new), (_, old))| *new != old.to_string()).map(|(changed, _)| changed)
}

#[inline]
fn record_failure(session: &mut Session<'_>, model: &Model, broken: &[Broken<'_>]) {
    let describe = |rule: &Rule| format!("{}: {} ({}:{})", rule.section, rule.formula, model.path, rule.line);
    let mut lines: Vec<String> = broken.iter().map(|(rule, ..)| describe(rule)).collect_vec();
    sort_by(&mut lines, &Ord::cmp);
    lines.dedup();
    // The text of the broken rules is what tells failures apart.
    session.trial.phase = Phase::Model(interned(&lines.join("\n")));
    let made = session.last_call().result;
    let Some(script) = &mut session.script else { return };
    let (mut values, mut shown) = (Vec::new(), Vec::new());
    for (rule, bindings, object) in broken {
        let mut reads = Vec::new();
        rule.formula.reads(if made.is_some() { &["self", "out"] } else { &["self"] }, &mut reads);
        for read in reads {
            let Ok(text) = read.wrapped(bindings).map(|value| value.to_string()) else { continue };
            let value = format!("{read} = {text}");
            if !values.contains(&value) {
                values.push(value);
                shown.extend(match read {
                    Formula::Member(of, member) => {
                        let object = made.filter(|_| of.to_string() == "out").unwrap_or(*object);
                        Some((format!("{}.{member}", script.variable(object)), text))
                    }
                    Formula::Name(name) if name == "self" => first_change(bindings)
                        .map(|(member, text)| (format!("{}.{member}", script.variable(*object)), text)),
                    Formula::Name(name) if name == "out" && made.is_none() => Some((name.clone(), text)),
                    _ => None,
                });
            }
        }
    }
    script.conclude_model(values.join("\n"), &shown);
}
