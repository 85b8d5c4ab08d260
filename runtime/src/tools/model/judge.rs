//! Judging the calls of a sequence by a learned model, as Eclat does.
//!
//! A call that breaks an exit property is a fault only if it was like the calls of the tests. Otherwise it was
//! illegal, and the model has no more to say of this sequence.

use std::sync::{Mutex, PoisonError};

use super::{Bindings, Formula, Model, Rule, Section};
use crate::engine::{Phase, Stop};
use crate::frontend::sequences::oracle::Judge;
use crate::frontend::sequences::session::{CallRecord, Session};
use crate::frontend::sequences::{Access, Method};
use crate::input::Drawable;
use crate::support::sort_by;
use crate::value::{Float, Int, Value, WideInt};

pub(super) struct ModelJudge<'a> {
    model: &'a Model,
    /// Each object, as it was after the last call that took it.
    states: Vec<Value>,
    /// Set by new behaviour. What the tests showed of single calls may not hold of the objects that it leaves.
    is_beyond: bool,
}

impl<'a> ModelJudge<'a> {
    pub(crate) fn new(model: &'a Model) -> Self {
        Self { model, states: Vec::new(), is_beyond: false }
    }

    fn this(&self, method: &Method, objects: &[usize]) -> Option<&Value> {
        method.parameters.first().filter(|name| **name == "self").map(|_| &self.states[objects[0]])
    }

    fn arguments(&self, method: &Method, objects: &[usize], values: &[Value]) -> Value {
        let plain = |value: &Value| match value {
            Value::Sample(sample) => {
                sample.plain.clone().or_else(|| Value::parse(&sample.text)).unwrap_or(None::<()>.encode())
            }
            _ => value.clone(),
        };
        let objects = objects[..method.objects.len()].iter().map(|&object| self.states[object].clone());
        let named = method.parameters.iter().copied().zip(objects.chain(values.iter().map(plain)));
        Value::record("Arguments", named.filter(|(name, _)| *name != "self").collect())
    }
}

impl Judge for ModelJudge<'_> {
    /// Whether the call is like those of the tests.
    fn admits(&self, method: &Method, objects: &[usize], values: &[Value]) -> bool {
        let arguments = self.arguments(method, objects, values);
        let entry =
            Bindings { this: self.this(method, objects), arguments: Some(&arguments), ..Bindings::default() };
        self.model.admits(method.name, &entry) && (self.model.is_tested(method.name) || is_plain(method))
    }

    /// A number for the `nth` drawn argument that lies in the range of the tests, if this one does not.
    fn steered(&self, method: &Method, objects: &[usize], nth: usize, value: &Value) -> Option<Value> {
        let argument = method.parameters.get(method.objects.len() + nth)?;
        let [low, high] = &self.model.range(method.name, argument, self.this(method, objects))?;
        if (low.number()?..=high.number()?).contains(&value.number()?) {
            return None;
        }
        // Equal draws stay equal, and small ones come to lie near either end.
        match (value, low, high) {
            (Value::Int(n), Value::Int(low), Value::Int(high)) => {
                let offset = WideInt::unsigned(
                    n.value.magnitude % high.value.minus(low.value)?.magnitude.checked_add(1)?,
                );
                let value = if n.value.negative { high.value.minus(offset) } else { low.value.plus(offset) }?;
                Some(Value::Int(Int { value, ..*n }))
            }
            (Value::Float(x), ..) => {
                let (low, high) = (low.number()?, high.number()?);
                Some(Value::Float(Float {
                    value: low + x.value.abs() % (high - low).max(f64::MIN_POSITIVE),
                    ..*x
                }))
            }
            _ => None,
        }
    }

    fn check(&mut self, session: &mut Session<'_>) -> Result<bool, Stop> {
        let CallRecord { method, objects, values, result } = &session.calls[session.calls.len() - 1];
        let (method, model) = (&session.api.methods[*method], self.model);
        let is_known = self.admits(method, objects, values);
        let (old, arguments) = (self.this(method, objects).cloned(), self.arguments(method, objects, values));
        let is_left = |object: &usize| session.objects[*object].is_some();
        let touched: Vec<usize> =
            objects[..method.objects.len()].iter().copied().chain(*result).filter(is_left).collect();
        self.states.resize(session.objects.len(), Value::Bool(false));
        for &object in &touched {
            self.states[object] = (model.state)(&mut session.objects[object]);
        }
        let returned = session.returned.take();
        let exit = Bindings {
            this: self.this(method, objects).filter(|_| method.objects[0] != Access::Owned),
            old: old.as_ref(),
            arguments: Some(&arguments),
            out: result.map(|object| &self.states[object]).or(returned.as_ref()),
        };
        let outcome = exit.out.and_then(Value::outcome);
        let is_after = |section: &Section| matches!(section, Section::After(name, only) if name == method.name && only.as_deref().is_none_or(|only| Some(only) == outcome));
        let mut broken = Vec::new();
        for &object in &touched {
            let bindings = Bindings { this: Some(&self.states[object]), ..Bindings::default() };
            broken.extend(
                model
                    .broken(&|section| *section == Section::Always, &bindings)
                    .into_iter()
                    .map(|property| (property, bindings, object)),
            );
        }
        if !self.is_beyond {
            broken.extend(
                model.broken(&is_after, &exit).into_iter().map(|property| (property, exit, objects[0])),
            );
        }
        match (is_known, broken.is_empty()) {
            (true, false) => {
                accuse(session, model, &broken);
                return Err(Stop::Rejected);
            }
            (false, false) => return Ok(false),
            (true, true) => {}
            (false, true) => {
                self.is_beyond |=
                    result.is_some() || method.objects.iter().any(|&access| access != Access::Shared);
            }
        }
        Ok(true)
    }
}

/// Whether a method takes nothing that the tests could have shown the use of, and changes nothing.
fn is_plain(method: &Method) -> bool {
    method.values == 0 && matches!(method.objects, [] | [Access::Shared])
}

/// A field or an observer that the call changed, and its new text.
fn first_change(bindings: &Bindings<'_>) -> Option<(String, String)> {
    let members = bindings.this?.members().into_iter().map(|(name, value)| (name, value.to_string()));
    members
        .zip(bindings.old?.members())
        .find(|((_, new), (_, old))| *new != old.to_string())
        .map(|(changed, _)| changed)
}

/// The same text for the same set of properties, which is how faults are told apart.
fn interned(text: String) -> &'static str {
    static KNOWN: Mutex<Vec<&'static str>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    known.iter().copied().find(|known| *known == text).unwrap_or_else(|| {
        let text = &*text.leak();
        known.push(text);
        text
    })
}

/// Each property comes with what it saw, and with the object that is its `self`.
fn accuse(session: &mut Session<'_>, model: &Model, broken: &[(&Rule, Bindings<'_>, usize)]) {
    let lines = broken.iter().map(|(Rule { line, section, formula }, ..)| {
        format!("{section}: {formula} ({}:{line})", model.shown)
    });
    let mut lines: Vec<String> = lines.collect();
    sort_by(&mut lines, &Ord::cmp);
    lines.dedup();
    session.trial.phase = Phase::Model(interned(lines.join("\n")));
    let Some(script) = &mut session.script else { return };
    let made = session.calls[session.calls.len() - 1].result;
    let (mut values, mut shown) = (Vec::new(), Vec::new());
    for (property, bindings, object) in broken {
        let mut reads = Vec::new();
        property.formula.reads(if made.is_some() { &["self", "out"] } else { &["self"] }, &mut reads);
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
