//! Judging the calls of a sequence by a learned model, as Eclat does.
//!
//! A call that breaks an exit property is a fault only if it was like the calls of the tests. Otherwise it was
//! illegal, and the model has no more to say of this sequence.

use std::sync::{Mutex, PoisonError};

use super::session::{Ended, Made, Session};
use super::{Access, Method, Returns};
use crate::input::Drawable;
use crate::model::{Formula, Model, Property, Scene, Section, read_debug};
use crate::run::{Phase, Stop};
use crate::sorting::sort_by;
use crate::value::{Float, Int, Value, Wide};

pub(super) struct Judge<'a> {
    model: &'a Model,
    /// Each object, as it was after the last call that took it.
    states: Vec<Value>,
    /// Set by new behaviour. What the tests showed of single calls may not hold of the objects that it leaves.
    is_beyond: bool,
    /// Whether only calls like those of the tests are made.
    pub(super) is_steering: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        Self { model, states: Vec::new(), is_beyond: false, is_steering: false }
    }

    fn this(&self, method: &Method, objects: &[usize]) -> Option<&Value> {
        method.parameters.first().filter(|name| **name == "self").map(|_| &self.states[objects[0]])
    }

    fn arguments(&self, method: &Method, objects: &[usize], values: &[Value]) -> Value {
        let plain = |value: &Value| match value {
            Value::Sample(sample) => {
                sample.plain.clone().or_else(|| read_debug(&sample.text)).unwrap_or(None::<()>.encode())
            }
            _ => value.clone(),
        };
        let objects = objects[..method.objects.len()].iter().map(|&object| self.states[object].clone());
        let named = method.parameters.iter().copied().zip(objects.chain(values.iter().map(plain)));
        Value::record("Arguments", named.filter(|(name, _)| *name != "self").collect())
    }

    /// Whether a call that is about to be made is like those of the tests.
    pub(super) fn admits(&self, method: &Method, objects: &[usize], values: &[Value]) -> bool {
        let arguments = self.arguments(method, objects, values);
        let entry =
            Scene { this: self.this(method, objects), arguments: Some(&arguments), ..Scene::default() };
        self.model.admits(method.name, &entry) && (self.model.is_tested(method.name) || is_plain(method))
    }

    /// A number for the `nth` drawn argument that lies in the range of the tests, if this one does not.
    pub(super) fn steered(
        &self,
        method: &Method,
        objects: &[usize],
        nth: usize,
        value: &Value,
    ) -> Option<Value> {
        let argument = method.parameters.get(method.objects.len() + nth)?;
        let [low, high] = &self.model.range(method.name, argument, self.this(method, objects))?;
        if (low.number()?..=high.number()?).contains(&value.number()?) {
            return None;
        }
        // Equal draws stay equal, and small ones come to lie near either end.
        match (value, low, high) {
            (Value::Int(n), Value::Int(low), Value::Int(high)) => {
                let offset = Wide::unsigned(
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
}

/// Whether a method takes nothing that the tests could have shown the use of, and changes nothing.
fn is_plain(method: &Method) -> bool {
    method.values == 0 && matches!(method.objects, [] | [Access::Shared])
}

/// A field or an observer that the call changed, and its new text.
fn first_change(scene: &Scene<'_>) -> Option<(String, String)> {
    let members = scene.this?.members().into_iter().map(|(name, value)| (name, value.to_string()));
    members
        .zip(scene.old?.members())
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

impl Session<'_> {
    /// Judges the last call.
    pub(super) fn check_model(&mut self) -> Result<(), Ended> {
        let Some(mut judge) = self.judge.take() else { return Ok(()) };
        let Made { method, objects, values, result } = &self.calls[self.calls.len() - 1];
        let (method, model) = (&self.api.methods[*method], judge.model);
        let is_known = judge.admits(method, objects, values);
        let (old, arguments) =
            (judge.this(method, objects).cloned(), judge.arguments(method, objects, values));
        let is_left = |object: &usize| self.objects[*object].is_some();
        let touched: Vec<usize> =
            objects[..method.objects.len()].iter().copied().chain(*result).filter(is_left).collect();
        judge.states.resize(self.objects.len(), Value::Bool(false));
        for &object in &touched {
            judge.states[object] = (self.api.state)(&mut self.objects[object]);
        }
        let returned = self
            .observed
            .as_ref()
            .filter(|(_, suffix)| suffix.is_empty() && method.returns == Returns::Other);
        let returned = returned.and_then(|(text, _)| read_debug(text));
        let exit = Scene {
            this: judge.this(method, objects).filter(|_| method.objects[0] != Access::Owned),
            old: old.as_ref(),
            arguments: Some(&arguments),
            out: result.map(|object| &judge.states[object]).or(returned.as_ref()),
        };
        let outcome = exit.out.and_then(Value::outcome);
        let is_after = |section: &Section| matches!(section, Section::After(name, only) if name == method.name && only.as_deref().is_none_or(|only| Some(only) == outcome));
        let mut broken = Vec::new();
        for &object in &touched {
            let scene = Scene { this: Some(&judge.states[object]), ..Scene::default() };
            broken.extend(
                model
                    .broken(&|section| *section == Section::Always, &scene)
                    .into_iter()
                    .map(|property| (property, scene, object)),
            );
        }
        if !judge.is_beyond {
            broken.extend(
                model.broken(&is_after, &exit).into_iter().map(|property| (property, exit, objects[0])),
            );
        }
        match (is_known, broken.is_empty()) {
            (true, false) => {
                self.accuse(model, &broken);
                return Err(Ended::Stopped(Stop::Rejected));
            }
            (false, false) => return Ok(()),
            (true, true) => {}
            (false, true) => {
                judge.is_beyond |=
                    result.is_some() || method.objects.iter().any(|&access| access != Access::Shared);
            }
        }
        self.judge = Some(judge);
        Ok(())
    }

    /// Each property comes with what it saw, and with the object that is its `self`.
    fn accuse(&mut self, model: &Model, broken: &[(&Property, Scene<'_>, usize)]) {
        let lines = broken.iter().map(|(Property { line, section, formula }, ..)| {
            format!("{section}: {formula} ({}:{line})", model.shown)
        });
        let mut lines: Vec<String> = lines.collect();
        sort_by(&mut lines, &Ord::cmp);
        lines.dedup();
        self.trial.phase = Phase::Model(interned(lines.join("\n")));
        let Some(script) = &mut self.script else { return };
        let made = self.calls[self.calls.len() - 1].result;
        let (mut values, mut shown) = (Vec::new(), Vec::new());
        for (property, scene, object) in broken {
            let mut reads = Vec::new();
            property.formula.reads(if made.is_some() { &["self", "out"] } else { &["self"] }, &mut reads);
            for read in reads {
                let Ok(text) = read.wrapped(scene).map(|value| value.to_string()) else { continue };
                let value = format!("{read} = {text}");
                if !values.contains(&value) {
                    values.push(value);
                    shown.extend(match read {
                        Formula::Member(of, member) => {
                            let object = made.filter(|_| of.to_string() == "out").unwrap_or(*object);
                            Some((format!("{}.{member}", script.variable(object)), text))
                        }
                        Formula::Name(name) if name == "self" => first_change(scene)
                            .map(|(member, text)| (format!("{}.{member}", script.variable(*object)), text)),
                        Formula::Name(name) if name == "out" && made.is_none() => Some((name.clone(), text)),
                        _ => None,
                    });
                }
            }
        }
        script.conclude_model(values.join("\n"), &shown);
    }
}
