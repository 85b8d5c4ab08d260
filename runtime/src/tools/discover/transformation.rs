//! A step on a target, and how to apply one that generated code does not supply.

use super::ValuePlace;
use super::types::sequence_element;
use crate::input::domain::Whole;
use crate::input::{Drawable, Draws, Number, Skip};
use crate::steps::{self, Step};
use crate::value::{Value, WideInt};

/// The variants up to `Swap` are named as the steps are in a clause. The others are written with `transform`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StepKind {
    Permutative,
    Reversed,
    Additive,
    Multiplicative,
    Invertive,
    Inclusive,
    Exclusive,
    Compositional,
    Swap,
    /// Sets the target to the old output.
    OutputAsInput,
    /// Sets the target to the operand.
    Assignment,
    /// Sets the target to this many drawn elements.
    DrawnElements(usize),
    /// Sets the target to the result of this method of `str`.
    StrMethod(&'static str),
}

impl StepKind {
    #[inline]
    pub(super) fn is_arithmetic(self) -> bool {
        matches!(self, Self::Additive | Self::Multiplicative | Self::Invertive)
    }
}

/// An operand that is not drawn.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum FixedOperand {
    Literal(Value),
    Argument(usize),
}

/// A step on a target: the part of a clause before the `=>`.
#[derive(Clone, Debug)]
pub(super) struct Transformation {
    pub(super) kind: StepKind,
    /// A swap exchanges the first two, the next two, and so on.
    pub(super) places: Vec<ValuePlace>,
    /// For `OutputAsInput`, this is the type of the argument.
    pub(super) operand_type: &'static str,
    pub(super) fixed: Option<FixedOperand>,
    /// The number of the typed step that does the work. For `DrawnElements`, that step adds one element.
    pub(super) step: Option<usize>,
}

impl Transformation {
    #[inline]
    pub(super) fn new(kind: StepKind, places: Vec<ValuePlace>) -> Self {
        let operand_type = match kind {
            StepKind::Additive | StepKind::Multiplicative => places[0].numbers().map(|ty| ty.0),
            StepKind::Inclusive | StepKind::Exclusive | StepKind::DrawnElements(_) => {
                sequence_element(places[0].type_name)
            }
            _ => None,
        };
        Self { kind, places, operand_type: operand_type.unwrap_or(""), fixed: None, step: None }
    }

    /// The first of its places, which is usually the only one.
    #[inline]
    pub(super) fn target(&self) -> &ValuePlace {
        &self.places[0]
    }

    #[inline]
    pub(super) fn drawn_elements(&self) -> usize {
        if let StepKind::DrawnElements(count) = self.kind { count } else { 0 }
    }

    /// Whether it replaces its target, so that the new output need not follow from the old.
    #[inline]
    pub(super) fn is_base_case(&self) -> bool {
        matches!(self.kind, StepKind::Assignment | StepKind::DrawnElements(_))
    }

    /// Whether it inserts one argument into another, where the function may be searching for it.
    #[inline]
    pub(super) fn inserts_argument(&self) -> bool {
        self.kind == StepKind::Inclusive && matches!(self.fixed, Some(FixedOperand::Argument(_)))
    }

    /// Whether generated code supplies all of it.
    #[inline]
    pub(super) fn is_typed(&self) -> bool {
        self.step.is_some() && !self.is_base_case()
    }

    /// Changes the arguments as the pasted step would, and returns the operand.
    #[inline]
    pub(super) fn apply(&self, arguments: &mut [Value], draws: &mut Draws) -> Result<Option<Value>, Skip> {
        let mut operand = match (&self.fixed, self.kind) {
            (Some(FixedOperand::Literal(value)), _) => Some(value.clone()),
            (Some(FixedOperand::Argument(number)), _) => Some(arguments[*number].clone()),
            (None, StepKind::Additive | StepKind::Multiplicative) => {
                Some(draw_number(self.operand_type, draws)?)
            }
            (None, StepKind::Swap) => {
                self.places.chunks(2).for_each(|pair| swap(&pair[0], &pair[1], arguments));
                return Ok(None);
            }
            _ => None,
        };
        let mut result = Ok(());
        for place in &self.places {
            place.visit(arguments, &mut |value| {
                result = result.and_then(|()| change(self.kind, value, &mut operand, draws));
            });
        }
        result.map(|()| operand)
    }
}

/// Draws an operand as the numeric steps do.
#[inline]
fn draw_number(type_name: &str, draws: &mut Draws) -> Result<Value, Skip> {
    macro_rules! by_name {
        ($($t:ident)*) => {
            match type_name {
                $(stringify!($t) => draws.shaped(&Whole, &mut |chooser| Some($t::draw_operand(chooser))).map(|n| n.encode()),)*
                _ => Err(Skip::WRONG_TYPE),
            }
        };
    }
    by_name!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64)
}

/// Applies a step to one value. Whether the result fits the value's type is checked when it is decoded.
#[inline]
fn change(
    kind: StepKind,
    value: &mut Value,
    operand: &mut Option<Value>,
    draws: &mut Draws,
) -> Result<(), Skip> {
    match (kind, value, &*operand) {
        (StepKind::Assignment, value, Some(new)) => *value = new.clone(),
        (StepKind::DrawnElements(_), Value::List(_, items), _) => items.clear(),
        (StepKind::Permutative, Value::List(_, items), _) => {
            Step::apply(&steps::permutative(steps::whole()), items, draws)?;
        }
        (StepKind::Reversed, Value::List(_, items), _) => items.reverse(),
        (StepKind::Exclusive, Value::List(_, items), _) => {
            *operand = Some(Step::apply(&steps::exclusive(steps::whole()), items, draws)?);
        }
        (StepKind::Inclusive, Value::List(_, items), Some(x)) => {
            items.insert(draws.position(items.len() + 1)?, x.clone());
        }
        (StepKind::Compositional, Value::List(_, items), Some(more)) if !more.children().is_empty() => {
            items.extend_from_slice(more.children());
        }
        (StepKind::StrMethod(method), value, _) => {
            let text = String::decode(value).ok_or(Skip::WRONG_TYPE)?;
            let changed = if method == "trim" { text.trim().into() } else { text.to_ascii_uppercase() };
            *value = Value::text(&changed);
        }
        _ if !kind.is_arithmetic() => return Err(Skip::WRONG_TYPE),
        (_, Value::List(_, items), _) => {
            items.iter_mut().try_for_each(|item| change(kind, item, operand, draws))?;
        }
        (_, Value::Int(n), Some(Value::Int(operand))) => {
            let combine = if kind == StepKind::Additive { WideInt::plus } else { WideInt::times };
            n.value = combine(n.value, operand.value).ok_or(Skip::WRONG_TYPE)?;
        }
        (_, Value::Int(n), _) => n.value = n.value.negated(),
        (StepKind::Additive, Value::Float(x), Some(Value::Float(c))) => x.value += c.value,
        (_, Value::Float(x), Some(Value::Float(k))) => x.value *= k.value,
        (_, Value::Float(x), _) => x.value = -x.value,
        _ => {}
    }
    Ok(())
}

/// Exchanges two fields of the same struct, in every value of that struct.
#[inline]
fn swap(a: &ValuePlace, b: &ValuePlace, arguments: &mut [Value]) {
    let ([parent @ .., Some(first)], [.., Some(second)]) = (&a.path[..], &b.path[..]) else { return };
    ValuePlace { path: parent.to_vec(), ..a.clone() }.visit(arguments, &mut |record| {
        record.children_mut().into_iter().for_each(|fields| fields.swap(*first, *second));
    });
}
