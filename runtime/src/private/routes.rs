//! Choosing, while compiling, the route by which a type is drawn.

use std::fmt::Debug;
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::ops::DerefMut;

use crate::frontend::sequences::{ByCalls, Sequences};
use crate::input::Input;
#[cfg(feature = "serde")]
use crate::input::convert::serde::BySerde;
use crate::input::convert::{
    Abilities, By, ByDefault, Conversion, Converted, Copies, Itself, NoCopies, Route, Undrawable,
};
use crate::steps::{Collection, Place};

/// Names a type with each lifetime that it hides as `'static`: `<fn(&'static ()) -> Token as Named>::Type`.
pub trait Named {
    type Type;
}

impl<T> Named for fn(&'static ()) -> T {
    type Type = T;
}

/// A probe for what a type can do, usable in a constant. [`NoRoute`] is its fallback.
pub struct Routes<T>(PhantomData<T>);

macro_rules! probes {
    ($($(#[$cfg:meta])* $name:ident: [$($bound:tt)*];)*) => {
        $($(#[$cfg])* impl<T: $($bound)*> Routes<T> {
            pub const $name: bool = true;
        })*

        pub trait NoRoute {
            $(const $name: bool = false;)*
            const HIDES_LIFETIME: bool = true;
        }
    };
}

probes! {
    INPUT: [Input];
    SEQUENCES: [Sequences];
    ROUTE: [Route];
    #[cfg(feature = "serde")]
    SERDE: [serde::de::DeserializeOwned];
    HASHER: [BuildHasher + Default];
    COPIES: [Clone + Debug];
    DEBUG: [Debug];
}

/// `T` cannot name the lifetime of the reference, so this applies only to a type that hides none.
impl<T> Routes<fn(&()) -> T> {
    pub const HIDES_LIFETIME: bool = false;
}

impl<T> NoRoute for Routes<T> {}

/// The number of the first route that `$t` has. `$through` is its route if it is a container, and `$none` what to do if
/// it has none.
#[doc(hidden)]
#[macro_export]
macro_rules! __first_route {
    ($t:ty, $through:ty, $none:expr) => {{
        use $crate::__private::{NoRoute as _, Routes};
        let copies = <Routes<$t>>::COPIES as ::core::primitive::u8;
        match () {
            () if <Routes<$t>>::INPUT => 0,
            () if <Routes<$t>>::SEQUENCES => 2 + copies,
            () if <Routes<$through>>::ROUTE => 1,
            () if <Routes<$t>>::SERDE => 4 + copies,
            () if <Routes<$t>>::HASHER => 6 + copies,
            () => {
                $none;
                8 + copies
            }
        }
    }};
}
pub use __first_route as first_route;

/// A route, by its number.
pub struct Select<const ROUTE: u8>;

/// `Other` is the route of a container, or the conversion of a `from`.
pub trait Selected<T, Other> {
    type Route;
}

impl<T, Other> Selected<T, Other> for Select<0> {
    type Route = Itself<T>;
}

impl<T, Other> Selected<T, Other> for Select<1> {
    type Route = Other;
}

macro_rules! conversions {
    ($($(#[$cfg:meta])* $number:literal: $conversion:ty;)*) => {$(
        $(#[$cfg])*
        impl<T, Other> Selected<T, Other> for Select<$number> {
            type Route = By<$conversion, NoCopies>;
        }

        $(#[$cfg])*
        impl<T, Other> Selected<T, Other> for Select<{ $number + 1 }> {
            type Route = By<$conversion, Copies>;
        }
    )*};
}

conversions! {
    2: ByCalls<T>;
    #[cfg(feature = "serde")]
    4: BySerde<T>;
    6: ByDefault<T>;
    8: Undrawable<T>;
    10: Other;
}

/// Lets a real argument be measured and copied, unless its type hides a lifetime: an `Input` would need that to be `'static`.
pub struct Gate<const HIDES_LIFETIME: bool>;

impl Gate<false> {
    #[inline(always)]
    pub fn pass<T: ?Sized, Static: ?Sized>(value: &T) -> Option<&T> {
        Some(value)
    }
}

impl Gate<true> {
    pub fn pass<T: ?Sized, Static: ?Sized>(_: &T) -> Option<&'static Static> {
        None
    }
}

/// Gives a step the value at a place, which may hold its stored form.
pub struct PlaceProbe<'a, T>(pub &'a mut T);

impl<'a, C: Conversion, A: Abilities<C::Target>> PlaceProbe<'a, Converted<C, A>> {
    pub fn value(self) -> &'a mut C::Target
    where
        C::Target: Changeable,
    {
        Converted::deref_mut(self.0)
    }

    pub fn assign(self, value: C::Target) {
        *self.0 = Converted::assigned(value);
    }
}

/// What a step needs to change a value that is not its own stored form.
#[diagnostic::on_unimplemented(
    message = "this step has to copy a `{Self}`",
    label = "this type must be `Clone` and `Debug`",
    note = "derive both, or assign a whole new value with `transform`"
)]
pub trait Changeable: Clone + Debug {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Debug> Changeable for T {}

pub trait PlaceFallback<'a, T: 'a>: Sized {
    fn value(self) -> &'a mut T;

    #[inline(always)]
    fn assign(self, value: T) {
        *self.value() = value;
    }
}

impl<'a, T> PlaceFallback<'a, T> for PlaceProbe<'a, T> {
    #[inline(always)]
    fn value(self) -> &'a mut T {
        self.0
    }
}

/// Gives a clause the value of an operand, which may be a stored form.
pub struct OperandProbe<T>(pub T);

impl<C: Conversion, A: Abilities<C::Target>> OperandProbe<Converted<C, A>> {
    pub fn probed(self) -> C::Target {
        self.0.into_value()
    }
}

/// Turns a given element into what the collection at a place holds.
pub struct ElementProbe<'a, P>(pub &'a P);

impl<I, L, C: Conversion, A: Abilities<C::Target>> ElementProbe<'_, Place<I, L>>
where
    L: Collection<Item = Converted<C, A>>,
{
    pub fn stored(self, element: C::Target) -> Converted<C, A>
    where
        C::Target: Changeable,
    {
        Converted::assigned(element)
    }
}

pub trait ElementFallback: Sized {
    fn stored<T>(self, element: T) -> T {
        element
    }
}

impl<P> ElementFallback for ElementProbe<'_, P> {}
