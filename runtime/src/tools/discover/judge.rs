//! Whether an expectation holds in one case, and whether that says anything.

use super::Sighting;
use super::compare::{Allowance, differs, largest};
use super::expectation::Expectation;
use super::law::Law;
use super::moves::Kind;
use super::shape::Shape;
use super::survey::Survey;
use super::term::{Lack, Values};
use crate::engine::{Tolerance, has_only_f32};
use crate::value::Value;

/// One case, with all that is needed to judge it.
pub(super) struct Observation {
    pub(super) sighting: Sighting,
    pub(super) is_same: bool,
    /// The output for what was appended.
    pub(super) appended: Option<Value>,
}

/// What is known of the outputs before any step is tried.
pub(super) struct Outputs {
    pub(super) type_name: &'static str,
    pub(super) shape: Shape,
    pub(super) has_floats: bool,
    pub(super) tolerance: Tolerance,
    /// Whether a test would also excuse what rounding explains.
    pub(super) allows_noise: bool,
}

impl Outputs {
    pub(super) fn of(type_name: &'static str, samples: &[Sighting], tolerance: Option<f64>) -> Self {
        let has_floats = |out: &Value| out.any(&|part| matches!(part, Value::Float(_)));
        Self {
            type_name,
            shape: Shape::of(type_name),
            has_floats: samples.iter().flat_map(|sighting| &sighting.outputs).any(has_floats),
            tolerance: Tolerance::new(tolerance, has_only_f32(type_name)),
            allows_noise: tolerance.is_none(),
        }
    }
}

impl Survey<'_> {
    pub(super) fn allowance(&self, sighting: &Sighting) -> Allowance {
        let Outputs { tolerance, has_floats, allows_noise, .. } = *self.outputs;
        if !(has_floats && allows_noise) {
            return Allowance { tolerance, noise: 0.0 };
        }
        let most = |values: &[Value]| values.iter().map(largest).fold(0.0, f64::max);
        let (source, operand) = (most(&sighting.source), most(sighting.operand.as_slice()));
        let scale = source.max(operand).max(most(&sighting.outputs));
        // Products of two inputs may cancel too, as in an area.
        let input = if self.variation.kind == Kind::Multiplicative {
            source * operand.max(1.0)
        } else {
            source + operand
        };
        Allowance { tolerance, noise: tolerance.relative * (scale * 10.0 + input * input * 1e-6) }
    }

    pub(super) fn values<'b>(&'b self, sighting: &'b Sighting, old: &'b Value) -> Values<'b> {
        let target = self.variation.places[0].get(&sighting.source);
        Values { old, appended: None, sighting, atoms: &self.atoms, target }
    }

    /// Whether the expectation holds. `None` if a test would not count the case.
    pub(super) fn judge(
        &self,
        expectation: &Expectation,
        observation: &Observation,
        allowance: Allowance,
    ) -> Option<bool> {
        let (Observation { sighting, is_same, appended }, shape) = (observation, &self.outputs.shape);
        let holds = match (expectation, &sighting.outputs[..]) {
            (Expectation::Same, _) if *is_same => Ok(true),
            (_, [Value::Sample(_), _] | [_, Value::Sample(_)]) => Ok(false),
            (Expectation::Same, [old, new]) => {
                allowance.is_same(old, new).map(|is_same| is_same && self.variation.kind == Kind::Transform)
            }
            (Expectation::Restored, [_, new]) => {
                allowance.is_same(self.variation.places[0].get(&sighting.source)?, new)
            }
            (Expectation::Present, [_, new]) => Ok(shape.split(new).is_some()),
            (Expectation::Leaf { leaf, from, law }, [old, new]) => {
                let (old, new) = (&shape.split(old)?[*from], &shape.split(new)?[*leaf]);
                let appended =
                    appended.as_ref().and_then(|appended| shape.split(appended)).map(|leaves| &leaves[*from]);
                law.holds(&Values { appended, ..self.values(sighting, old) }, new, allowance)
            }
            _ => Ok(false),
        };
        if holds == Err(Lack::Discarded) { None } else { Some(holds == Ok(true)) }
    }

    /// Whether an expectation that held could well have failed.
    pub(super) fn is_telling(&self, expectation: &Expectation, old: &Value, new: &Value) -> bool {
        let leaf = |output, leaf: usize| Some(&self.outputs.shape.split(output)?[leaf]);
        match expectation {
            Expectation::Same => self.last_output.as_ref().is_some_and(|last| differs(last, old)),
            Expectation::Restored => true,
            Expectation::Present => leaf(old, 0).is_none(),
            Expectation::Leaf { leaf: at, from, law } => {
                let other = if matches!(law, Law::Same) && at == from {
                    self.last_output.as_ref()
                } else {
                    Some(new)
                };
                leaf(old, *at)
                    .zip(other.and_then(|other| leaf(other, *at)))
                    .is_some_and(|(a, b)| differs(a, b))
            }
        }
    }
}
