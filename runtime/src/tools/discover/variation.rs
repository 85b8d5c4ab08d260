//! A step on a target, and how one that generated code does not supply is applied to values.

use super::moves::Kind;
use super::place::Place;
use super::shape::{Numeric, element};
use crate::input::Draws;
use crate::input::Skip;
use crate::input::domain::Whole;
use crate::input::{Drawable, Number};
use crate::steps::{self, Step};
use crate::value::{Value, WideInt};

/// An operand that is not drawn.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Given {
    Literal(Value),
    Argument(usize),
}

/// A step on a target, as a clause would name them.
#[derive(Clone, Debug)]
pub(super) struct Variation {
    pub(super) kind: Kind,
    /// For a swap, each two in turn are exchanged.
    pub(super) places: Vec<Place>,
    /// The name of the operand's type; for a transform, that of the argument's.
    pub(super) operand: &'static str,
    pub(super) given: Option<Given>,
    /// The number of the typed step that does the work. For `Few`, that which adds an element.
    pub(super) step: Option<usize>,
}

/// Draws as the numeric steps do.
fn draw_operand(numeric: Numeric, draws: &mut Draws) -> Result<Value, Skip> {
    macro_rules! by_name {
        ($($t:ident)*) => {
            match numeric.0 {
                $(stringify!($t) => draws.shaped(&Whole, &mut |chooser| Some($t::draw_operand(chooser))).map(|n| n.encode()),)*
                _ => Err(Skip::WRONG_TYPE),
            }
        };
    }
    by_name!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64)
}

/// False if a result fits no integer. Whether it fits its own type shows when it is decoded.
fn compute(kind: Kind, value: &mut Value, operand: Option<&Value>) -> bool {
    match (value, operand) {
        (Value::Int(n), Some(Value::Int(operand))) => {
            let combine = if kind == Kind::Additive { WideInt::plus } else { WideInt::times };
            return combine(n.value, operand.value).map(|result| n.value = result).is_some();
        }
        (Value::Int(n), _) => n.value = n.value.negated(),
        (Value::Float(x), Some(Value::Float(c))) if kind == Kind::Additive => x.value += c.value,
        (Value::Float(x), Some(Value::Float(k))) => x.value *= k.value,
        (Value::Float(x), _) => x.value = -x.value,
        (Value::List(_, items), _) => return items.iter_mut().all(|item| compute(kind, item, operand)),
        _ => {}
    }
    true
}

/// Applies a step on elements to a list.
fn on_items<P>(step: &Step<Vec<Value>, P>, list: &mut Value, draws: &mut Draws) -> Result<P, Skip> {
    step.apply(list.children_mut().ok_or(Skip::WRONG_TYPE)?, draws)
}

impl Variation {
    pub(super) fn new(kind: Kind, places: Vec<Place>) -> Self {
        let operand = match kind {
            Kind::Additive | Kind::Multiplicative => places[0].numbers().map(|numeric| numeric.0),
            Kind::Inclusive | Kind::Exclusive | Kind::Few(_) => element(places[0].type_name).or(Some("char")),
            _ => None,
        };
        Self { kind, places, operand: operand.unwrap_or(""), given: None, step: None }
    }

    pub(super) fn with(self, given: Given) -> Self {
        Self { given: Some(given), ..self }
    }

    /// Whether it sets its target, so that the new output need not follow from the old.
    pub(super) fn is_base_case(&self) -> bool {
        matches!(self.kind, Kind::Assignment | Kind::Few(_))
    }

    /// Whether it puts one argument in another, where the function may be looking for it.
    pub(super) fn inserts_argument(&self) -> bool {
        self.kind == Kind::Inclusive && matches!(self.given, Some(Given::Argument(_)))
    }

    /// Whether generated code supplies all of it.
    pub(super) fn is_typed(&self) -> bool {
        self.step.is_some() && !self.is_base_case()
    }

    /// Does to the arguments what the pasted step would, and gives the operand.
    pub(super) fn edit(&self, arguments: &mut [Value], draws: &mut Draws) -> Result<Option<Value>, Skip> {
        let mut operand = match (&self.given, self.kind) {
            (Some(Given::Literal(value)), _) => Some(value.clone()),
            (Some(Given::Argument(number)), _) => Some(arguments[*number].clone()),
            (None, Kind::Additive | Kind::Multiplicative) => {
                Some(draw_operand(Numeric(self.operand), draws)?)
            }
            _ => None,
        };
        if self.kind == Kind::Swap {
            self.places.chunks(2).for_each(|pair| swap(&pair[0], &pair[1], arguments));
            return Ok(None);
        }
        let mut result = Ok(());
        for place in &self.places {
            place.visit(arguments, &mut |value| {
                result = result.and_then(|()| self.edit_one(value, &mut operand, draws));
            });
        }
        result.map(|()| operand)
    }

    fn edit_one(
        &self,
        value: &mut Value,
        operand: &mut Option<Value>,
        draws: &mut Draws,
    ) -> Result<(), Skip> {
        match (self.kind, value, &*operand) {
            (Kind::Assignment, value, Some(new)) => *value = new.clone(),
            (Kind::Few(_), Value::List(_, items), _) => items.clear(),
            (Kind::Permutative, value, _) => {
                on_items(&steps::permutative(steps::whole()), value, draws)?;
            }
            (Kind::Reversed, value, _) => on_items(&steps::reversed(steps::whole()), value, draws)?,
            (Kind::Exclusive, value, _) => {
                *operand = Some(on_items(&steps::exclusive(steps::whole()), value, draws)?);
            }
            (Kind::Inclusive, Value::List(_, items), Some(x)) => {
                items.insert(draws.position(items.len() + 1)?, x.clone());
            }
            (Kind::Compositional, Value::List(_, items), Some(more)) if !more.children().is_empty() => {
                items.extend_from_slice(more.children());
            }
            (Kind::Rewritten(method), value, _) => {
                let text = String::decode(value).ok_or(Skip::WRONG_TYPE)?;
                *value = Value::text(&if method == "trim" {
                    text.trim().into()
                } else {
                    text.to_ascii_uppercase()
                });
            }
            (kind, value, operand) if kind.is_arithmetic() => {
                return compute(kind, value, operand.as_ref()).then_some(()).ok_or(Skip::WRONG_TYPE);
            }
            _ => return Err(Skip::WRONG_TYPE),
        }
        Ok(())
    }
}

/// Exchanges two fields of one struct, wherever that is.
fn swap(a: &Place, b: &Place, arguments: &mut [Value]) {
    let ([parent @ .., Some(first)], [.., Some(second)]) = (&a.path[..], &b.path[..]) else { return };
    Place { path: parent.to_vec(), ..a.clone() }.visit(arguments, &mut |record| {
        record.children_mut().into_iter().for_each(|fields| fields.swap(*first, *second));
    });
}
