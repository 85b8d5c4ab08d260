//! How generated code finds the steps that fit an argument's type, and reads an output of any type.
//!
//! The steps are the ones that a pasted clause would use. A probe's own methods exist only for types that allow them.
//! For other types, the compiler picks the method of the same name from a fallback trait.

use std::any::type_name;
use std::fmt::Debug;
use std::marker::PhantomData;

use super::StepKind;
use crate::input::domain::Codec;
use crate::input::number_types::{Invertible, OneNumberType};
use crate::input::{Draws, Input, Skip};
use crate::steps::{self, Elements, Growable, Numbers, Place, Step, drawn};
use crate::value::Value;

/// Sets one argument. Returns false if the value is not a legal one of its type.
pub type Setter<A> = Box<dyn Fn(&mut A, &Value) -> bool>;

/// `None` if the argument's type does not implement `Input`.
pub fn setter<A: 'static, T: 'static>(
    codec: Option<Codec<T>>,
    get: fn(&mut A) -> &mut T,
) -> Option<Setter<A>> {
    let (_, decode) = codec?;
    Some(Box::new(move |input, value| decode(value).map(|new| *get(input) = new).is_some()))
}

/// Changes an input, and returns the operand.
pub(super) type TryStep<A> = Box<dyn Fn(&mut A, &mut Draws) -> Result<Option<Value>, Skip>>;

pub struct TypedStep<A> {
    pub(super) kind: StepKind,
    pub(super) operand_type: &'static str,
    pub(super) apply: TryStep<A>,
}

fn without_operand<A: 'static>(kind: StepKind, step: Step<A>) -> TypedStep<A> {
    let apply: TryStep<A> = Box::new(move |input, draws| step.apply(input, draws).map(|()| None));
    TypedStep { kind, operand_type: "", apply }
}

fn with_operand<A: 'static, P: Input>(kind: StepKind, step: Step<A, P>) -> TypedStep<A> {
    let apply: TryStep<A> = Box::new(move |input, draws| Ok(Some(step.apply(input, draws)?.encode())));
    TypedStep { kind, operand_type: type_name::<P>(), apply }
}

/// Exchanges two arguments of one type.
pub fn swapping<A: 'static, T: Clone + 'static>(a: Place<A, T>, b: Place<A, T>) -> Vec<TypedStep<A>> {
    vec![without_operand(StepKind::Swap, steps::swap(a, b))]
}

/// Passes the output as an argument of type `T`. That takes another run, so the step itself does nothing.
pub fn feeding<A, T>() -> Vec<TypedStep<A>> {
    let apply: TryStep<A> = Box::new(|_, _| Ok(None));
    vec![TypedStep { kind: StepKind::OutputAsInput, operand_type: type_name::<T>(), apply }]
}

/// Gives the steps that a target allows.
pub struct StepProbe<A, T>(fn() -> T, PhantomData<A>);

pub fn fits<A, T>(target: fn() -> T) -> StepProbe<A, T> {
    StepProbe(target, PhantomData)
}

impl<A: 'static, T: Numbers<A, Found: OneNumberType>> StepProbe<A, T> {
    pub fn arithmetic(self) -> Vec<TypedStep<A>> {
        let operand = drawn::<<T::Found as OneNumberType>::Number>;
        vec![
            with_operand(StepKind::Additive, steps::additive(self.0(), operand())),
            with_operand(StepKind::Multiplicative, steps::multiplicative(self.0(), operand())),
        ]
    }
}

impl<A: 'static, T: Numbers<A, Found: Invertible>> StepProbe<A, T> {
    pub fn inversion(self) -> Vec<TypedStep<A>> {
        vec![without_operand(StepKind::Invertive, steps::invertive(self.0()))]
    }
}

impl<A: 'static, T: Elements<A>> StepProbe<A, T> {
    pub fn orders(self) -> Vec<TypedStep<A>> {
        vec![
            without_operand(StepKind::Permutative, steps::permutative(self.0())),
            without_operand(StepKind::Reversed, steps::reversed(self.0())),
        ]
    }
}

impl<A: 'static, T: Growable<A, Item: Input, Whole: Input>> StepProbe<A, T> {
    pub fn growth(self) -> Vec<TypedStep<A>> {
        vec![
            with_operand(StepKind::Inclusive, steps::inclusive(self.0(), drawn::<T::Item>())),
            with_operand(StepKind::Exclusive, steps::exclusive(self.0())),
            with_operand(StepKind::Compositional, steps::compositional(self.0(), drawn::<T::Whole>())),
        ]
    }
}

pub trait StepFallback<A>: Sized {
    fn arithmetic(self) -> Vec<TypedStep<A>> {
        Vec::new()
    }
    fn inversion(self) -> Vec<TypedStep<A>> {
        Vec::new()
    }
    fn orders(self) -> Vec<TypedStep<A>> {
        Vec::new()
    }
    fn growth(self) -> Vec<TypedStep<A>> {
        Vec::new()
    }
}

impl<A, T> StepFallback<A> for StepProbe<A, T> {}

/// An `Input` that cannot borrow. Probing for any `Input` would make an output like `Cow<'_, str>` an error.
pub trait Plain: Input {}

macro_rules! plain {
    ($($t:ty),*) => {$(impl Plain for $t {})*};
}

plain!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, char, String);
impl<T: Plain> Plain for Vec<T> {}
impl<T: Plain> Plain for Option<T> {}
impl<A: Plain, B: Plain> Plain for (A, B) {}
impl<A: Plain, B: Plain, C: Plain> Plain for (A, B, C) {}

/// Gives an output as a `Value`.
#[derive(Debug)]
pub struct OutputProbe<'a, T>(pub &'a T);

impl<T: Plain> OutputProbe<'_, T> {
    /// Encoding is many times faster than parsing the `Debug` text.
    pub fn read(self, _: Option<&dyn Debug>) -> Value {
        self.0.encode()
    }
}

pub trait OutputFallback: Sized {
    /// Parses the `Debug` text. A text of an unknown form is kept as it is, in a `Value::Sample`.
    fn read(self, shown: Option<&dyn Debug>) -> Value {
        let text = shown.map_or(String::new(), |shown| format!("{shown:?}"));
        Value::parse(&text).unwrap_or_else(|| Value::opaque(text))
    }
}

impl<T> OutputFallback for OutputProbe<'_, T> {}
