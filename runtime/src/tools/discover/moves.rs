//! The steps that fit a function's arguments.
//!
//! They are the very steps that a pasted clause would use. Generated code asks of each target which ones it allows.

use std::any::type_name;
use std::marker::PhantomData;

use crate::input::Draws;
use crate::input::Input;
use crate::input::Skip;
use crate::input::domain::Codec;
use crate::input::number_types::{Invertible, OneNumberType};
use crate::steps::{self, Elements, Growable, Numbers, Place, Step, drawn};
use crate::value::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Permutative,
    Reversed,
    Additive,
    Multiplicative,
    Invertive,
    Inclusive,
    Exclusive,
    Compositional,
    Swap,
    /// The output takes the place of an argument.
    Transform,
    /// The target is set to the operand.
    Assignment,
    /// It is set to this many drawn elements.
    Few(usize),
    /// It is set to what this method of `str` gives.
    Rewritten(&'static str),
}

impl Kind {
    pub(super) fn is_arithmetic(self) -> bool {
        matches!(self, Self::Additive | Self::Multiplicative | Self::Invertive)
    }
}

/// Sets one argument, unless the value is not a legal one of its type.
pub type Setter<A> = Box<dyn Fn(&mut A, &Value) -> bool>;

/// `None` if the argument is no `Input`.
pub fn setter<A: 'static, T: 'static>(
    codec: Option<Codec<T>>,
    argument: fn(&mut A) -> &mut T,
) -> Option<Setter<A>> {
    let (_, decode) = codec?;
    Some(Box::new(move |input, value| decode(value).map(|new| *argument(input) = new).is_some()))
}

/// Changes an input, and gives the operand.
pub(super) type Apply<A> = Box<dyn Fn(&mut A, &mut Draws) -> Result<Option<Value>, Skip>>;

/// One step on one target.
pub struct Move<A> {
    pub(super) kind: Kind,
    /// The name of the operand's type; for a transform, that of the argument's.
    pub(super) operand: &'static str,
    pub(super) apply: Apply<A>,
}

fn plain<A: 'static>(kind: Kind, step: Step<A>) -> Move<A> {
    Move { kind, operand: "", apply: Box::new(move |input, draws| step.apply(input, draws).map(|()| None)) }
}

fn with_operand<A: 'static, P: Input>(kind: Kind, step: Step<A, P>) -> Move<A> {
    let apply = move |input: &mut A, draws: &mut Draws| {
        step.apply(input, draws).map(|operand| Some(operand.encode()))
    };
    Move { kind, operand: type_name::<P>(), apply: Box::new(apply) }
}

/// Exchanges two arguments of one type.
pub fn swapping<A: 'static, T: Clone + 'static>(a: Place<A, T>, b: Place<A, T>) -> Vec<Move<A>> {
    vec![plain(Kind::Swap, steps::swap(a, b))]
}

/// Puts the output in the place of an argument of type `T`. That takes another run, so the step itself is idle.
pub fn feeding<A, T>() -> Vec<Move<A>> {
    vec![Move { kind: Kind::Transform, operand: type_name::<T>(), apply: Box::new(|_, _| Ok(None)) }]
}

/// Asks which steps a target allows. [`StepFallback`] answers for the others.
pub struct StepProbe<A, T>(fn() -> T, PhantomData<A>);

/// Makes the question.
pub fn fits<A, T>(target: fn() -> T) -> StepProbe<A, T> {
    StepProbe(target, PhantomData)
}

impl<A: 'static, T: Numbers<A, Found: OneNumberType>> StepProbe<A, T> {
    /// It has numbers of one type.
    pub fn arithmetic(self) -> Vec<Move<A>> {
        vec![
            with_operand(
                Kind::Additive,
                steps::additive(self.0(), drawn::<<T::Found as OneNumberType>::Number>()),
            ),
            with_operand(
                Kind::Multiplicative,
                steps::multiplicative(self.0(), drawn::<<T::Found as OneNumberType>::Number>()),
            ),
        ]
    }
}

impl<A: 'static, T: Numbers<A, Found: Invertible>> StepProbe<A, T> {
    /// It has numbers or bools.
    pub fn inversion(self) -> Vec<Move<A>> {
        vec![plain(Kind::Invertive, steps::invertive(self.0()))]
    }
}

impl<A: 'static, T: Elements<A>> StepProbe<A, T> {
    /// It has elements.
    pub fn orders(self) -> Vec<Move<A>> {
        vec![
            plain(Kind::Permutative, steps::permutative(self.0())),
            plain(Kind::Reversed, steps::reversed(self.0())),
        ]
    }
}

impl<A: 'static, T: Growable<A, Item: Input, Whole: Input>> StepProbe<A, T> {
    /// It can gain and lose them.
    pub fn growth(self) -> Vec<Move<A>> {
        vec![
            with_operand(Kind::Inclusive, steps::inclusive(self.0(), drawn::<T::Item>())),
            with_operand(Kind::Exclusive, steps::exclusive(self.0())),
            with_operand(Kind::Compositional, steps::compositional(self.0(), drawn::<T::Whole>())),
        ]
    }
}

/// The answers for steps that a target does not allow.
#[allow(missing_docs, reason = "as in `StepProbe`")]
pub trait StepFallback<A>: Sized {
    fn arithmetic(self) -> Vec<Move<A>> {
        Vec::new()
    }
    fn inversion(self) -> Vec<Move<A>> {
        Vec::new()
    }
    fn orders(self) -> Vec<Move<A>> {
        Vec::new()
    }
    fn growth(self) -> Vec<Move<A>> {
        Vec::new()
    }
}

impl<A, T> StepFallback<A> for StepProbe<A, T> {}
