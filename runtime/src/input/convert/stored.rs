//! The *stored form* of a value that only a conversion can make.
//!
//! A case owns a stored form of each argument. That is what is drawn, changed by steps, shrunk and saved, and each call
//! builds the argument from it again. So the argument's type needs neither `Clone` nor `Debug`, nor a way back to its seed.

use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;
use std::fmt::{self, Debug};
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use super::Conversion;
use crate::draw::Chooser;
use crate::input::{Drawable, Survey, placeholder};
use crate::value::Value;

/// How to copy a value, print it, and keep it in a case.
type Copying<T> = (fn(&T) -> T, fn(&T) -> &dyn Debug, fn(&T) -> Value);

/// Whether a type is `Clone` and `Debug`: [`Copies`] or [`NoCopies`].
pub trait Abilities<T>: 'static {
    const COPIER: Option<Copying<T>>;
}

pub struct Copies;
pub struct NoCopies;

impl<T: Clone + Debug + 'static> Abilities<T> for Copies {
    const COPIER: Option<Copying<T>> = Some((T::clone, |value| value, Value::holding));
}

impl<T> Abilities<T> for NoCopies {
    const COPIER: Option<Copying<T>> = None;
}

/// A value that is stored as the seed from which `C` makes it.
pub struct Converted<C: Conversion, A> {
    source: Source<C::Target>,
    /// Made when it is first needed, as many copies are never looked at.
    value: OnceCell<C::Target>,
    abilities: PhantomData<A>,
}

enum Source<T> {
    Seed(Value),
    /// A step has changed or assigned the value, so that no seed gives it.
    Changed(Copying<T>),
    /// A step has assigned a value that cannot be copied. It goes to the first copy that needs it.
    Only(Rc<Cell<Option<T>>>),
}

impl<C: Conversion, A: Abilities<C::Target>> Converted<C, A> {
    fn new((seed, value): (Value, C::Target)) -> Self {
        Self { source: Source::Seed(seed), value: value.into(), abilities: PhantomData }
    }

    /// The stored form of a value that was not drawn.
    pub fn assigned(value: C::Target) -> Self {
        let (source, value) = match A::COPIER {
            Some(copier) => (Source::Changed(copier), value.into()),
            None => (Source::Only(Rc::new(Some(value).into())), OnceCell::new()),
        };
        Self { source, value, abilities: PhantomData }
    }

    pub fn into_value(mut self) -> C::Target {
        self.value.take().unwrap_or_else(|| self.make())
    }

    fn make(&self) -> C::Target {
        match &self.source {
            Source::Seed(seed) => C::convert(seed).expect("what made a value once makes it again").1,
            Source::Changed(_) => unreachable!("a changed value is never dropped early"),
            Source::Only(value) => value.take().unwrap_or_else(|| {
                let name = std::any::type_name::<C::Target>();
                panic!(
                    "the `{name}` that was assigned is needed twice, so its type must be `Clone` and `Debug`"
                )
            }),
        }
    }
}

impl<C: Conversion, A: Abilities<C::Target>> Deref for Converted<C, A> {
    type Target = C::Target;

    fn deref(&self) -> &C::Target {
        self.value.get_or_init(|| self.make())
    }
}

impl<C: Conversion<Target: Clone + Debug>, A: Abilities<C::Target>> DerefMut for Converted<C, A> {
    fn deref_mut(&mut self) -> &mut C::Target {
        self.value.get_or_init(|| self.make());
        self.source = Source::Changed(<Copies as Abilities<C::Target>>::COPIER.expect("it copies"));
        self.value.get_mut().expect("it has just been made")
    }
}

impl<C: Conversion, A: Abilities<C::Target>> Clone for Converted<C, A> {
    fn clone(&self) -> Self {
        let (source, value) = match &self.source {
            Source::Seed(seed) => (Source::Seed(seed.clone()), OnceCell::new()),
            Source::Changed(copier) => (Source::Changed(*copier), copier.0(self).into()),
            Source::Only(value) => (Source::Only(Rc::clone(value)), OnceCell::new()),
        };
        Self { source, value, abilities: PhantomData }
    }
}

impl<C: Conversion, A: Abilities<C::Target>> Debug for Converted<C, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.source, A::COPIER.filter(|_| C::SHOWS_VALUE)) {
            (Source::Seed(seed), None) => f.write_str(&C::code(seed)),
            (Source::Seed(_), Some((_, show, _))) | (&Source::Changed((_, show, _)), _) => show(self).fmt(f),
            (Source::Only(_), _) => f.write_str("(the assigned value)"),
        }
    }
}

impl<C: Conversion, A: Abilities<C::Target>> Drawable for Converted<C, A> {
    fn draw(chooser: &mut Chooser) -> Self {
        C::draw(chooser).map_or_else(|| chooser.give_up("a conversion gave no value"), Self::new)
    }

    fn encode(&self) -> Value {
        match &self.source {
            Source::Seed(seed) => seed.clone(),
            Source::Changed((_, _, hold)) => hold(self),
            Source::Only(_) => Value::opaque(format!("{self:?}")),
        }
    }

    fn decode(value: &Value) -> Option<Self> {
        match (value.held(), A::COPIER) {
            (Some(held), Some((copy, ..))) => Some(Self::assigned(copy(held))),
            _ => C::convert(value).map(Self::new),
        }
    }

    fn code(&self) -> String {
        if let Source::Seed(seed) = &self.source { C::code(seed) } else { placeholder(self) }
    }

    fn survey(survey: &mut Survey) {
        C::survey(survey);
    }
}

// These let a stored form be the key of a set or map wherever its value can.
impl<C: Conversion<Target: PartialEq>, A: Abilities<C::Target>> PartialEq for Converted<C, A> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<C: Conversion<Target: Eq>, A: Abilities<C::Target>> Eq for Converted<C, A> {}

impl<C: Conversion<Target: Ord>, A: Abilities<C::Target>> PartialOrd for Converted<C, A> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<C: Conversion<Target: Ord>, A: Abilities<C::Target>> Ord for Converted<C, A> {
    fn cmp(&self, other: &Self) -> Ordering {
        (**self).cmp(other)
    }
}

impl<C: Conversion<Target: Hash>, A: Abilities<C::Target>> Hash for Converted<C, A> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (**self).hash(hasher);
    }
}
