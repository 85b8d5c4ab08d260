//! What a step is, and the steps that work on any type.

use std::borrow::Cow;
use std::fmt;
use std::ops::Add;

use super::Place;
use crate::input::{Draws, Skip};

type ApplyStep<A, P> = dyn Fn(&mut A, &mut Draws) -> Result<P, Skip>;

/// Turns a source input of type `A` into a follow-up, and gives its operand `P` to the expectation.
///
/// `a + b` applies one step after the other, and pairs their operands.
#[must_use = "a step does nothing until it is part of a relation"]
pub struct Step<A, P = ()> {
    /// One name for each step that went into this one.
    pub(crate) name: Cow<'static, str>,
    pub(crate) apply: Box<ApplyStep<A, P>>,
    /// Whether the step needs collections of equal lengths.
    pub(crate) paired: bool,
}

impl<A, P> Step<A, P> {
    /// A step of your own. It changes the input in place, and takes all its randomness from the [`Draws`].
    ///
    /// ```
    /// use morphcheck::relations::*;
    ///
    /// let rotated = Step::new("rotated", |xs: &mut Vec<u8>, draws| {
    ///     let by = draws.position(xs.len())?;
    ///     xs.rotate_left(by);
    ///     Ok(by)
    /// });
    /// Subject::new("max", |xs: &Vec<u8>| xs.iter().copied().max()).relation(rotated).check();
    /// ```
    pub fn new(name: &'static str, apply: impl Fn(&mut A, &mut Draws) -> Result<P, Skip> + 'static) -> Self {
        Self { name: Cow::Borrowed(name), apply: Box::new(apply), paired: false }
    }

    /// Changes the input. A step of your own can use this to build on others.
    ///
    /// # Errors
    /// If the step does not apply to this input.
    #[inline(always)]
    pub fn apply(&self, input: &mut A, draws: &mut Draws) -> Result<P, Skip> {
        (self.apply)(input, draws)
    }
}

impl<A: 'static, P: 'static, Q: 'static> Add<Step<A, Q>> for Step<A, P> {
    type Output = Step<A, (P, Q)>;

    fn add(self, next: Step<A, Q>) -> Self::Output {
        Step {
            name: format!("{} + {}", self.name, next.name).into(),
            paired: self.paired || next.paired,
            apply: Box::new(move |input, draws| Ok((self.apply(input, draws)?, next.apply(input, draws)?))),
        }
    }
}

impl<A, P> fmt::Debug for Step<A, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

/// Exchanges two parts of the input.
///
/// ```
/// # use morphcheck::relations::*;
/// let distance = Subject::new("distance", |&(a, b): &(i32, i32)| a.abs_diff(b));
/// distance.relation(swap(first(), second())).check();
/// ```
pub fn swap<A: 'static, T: Clone + 'static>(a: Place<A, T>, b: Place<A, T>) -> Step<A> {
    Step::new("swap", move |input, _| {
        let (from_a, from_b) = (a.copies(input), b.copies(input));
        if from_a.len() != from_b.len() {
            return Err(Skip("the places to swap held different numbers of values"));
        }
        a.fill(input, from_b);
        b.fill(input, from_a);
        Ok(())
    })
}

/// Changes the input in any way.
///
/// ```
/// # use morphcheck::relations::*;
/// let words = Subject::new("words", |text: &String| text.split_whitespace().count());
/// words.relation(transform(|text: &mut String| text.push_str(" end"))).equals(|_, _, out| out + 1).check();
/// ```
pub fn transform<A>(change: impl Fn(&mut A) + 'static) -> Step<A> {
    changed_by("transform", change)
}

/// Changes the input into one with the same meaning.
///
/// ```
/// # use morphcheck::relations::*;
/// let words = Subject::new("words", |text: &String| text.split_whitespace().count());
/// words.relation(equivalent(|text: &mut String| text.make_ascii_uppercase())).check();
/// ```
pub fn equivalent<A>(change: impl Fn(&mut A) + 'static) -> Step<A> {
    changed_by("equivalent", change)
}

fn changed_by<A>(name: &'static str, change: impl Fn(&mut A) + 'static) -> Step<A> {
    Step::new(name, move |input, _| {
        change(input);
        Ok(())
    })
}
