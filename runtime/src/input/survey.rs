//! Finding out what the values of a type can hold, without having one.

use std::any::TypeId;

use super::Input;

/// What some types hold, at any depth.
#[derive(Debug, Default)]
#[allow(clippy::struct_excessive_bools, reason = "these are independent facts")]
pub struct Survey {
    /// A type that release 0.1.0 could not draw. Checking its real calls unasked could start new outside effects.
    pub is_new: bool,
    /// A `Cell` or a `RefCell`, which a call can change through a shared reference.
    pub has_cells: bool,
    /// A socket address or a URL, which a method is likely to connect to.
    pub(crate) has_address: bool,
    /// A type that cannot be drawn.
    pub(crate) is_undrawable: bool,
    seen: Vec<TypeId>,
}

impl Survey {
    pub(crate) fn of<T: Input>() -> Self {
        let mut survey = Self::default();
        T::survey(&mut survey);
        survey
    }

    /// Whether the parts of this type have yet to be surveyed. A recursive type comes up more than once.
    pub fn enters<T: 'static>(&mut self) -> bool {
        let is_first = !self.seen.contains(&TypeId::of::<T>());
        self.seen.extend(is_first.then(TypeId::of::<T>));
        is_first
    }
}
