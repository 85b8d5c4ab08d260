//! How the blocks of a type find each other, as one macro cannot see another's input.
//!
//! Each block has the loader call `register` before `main`. The `inventory` crate does the same, but its macro
//! raises `unexpected_cfgs` in the user's crate, where no `allow` reaches it.

use std::any::TypeId;
use std::sync::Mutex;

use super::{Method, SkipReason};
use crate::draw::Constants;
use crate::support::{lock, sort_by_key};

/// The methods of one `impl`.
pub struct Part {
    /// The type under test.
    pub owner: fn() -> TypeId,
    /// The file and line, which put the parts in an order that is the same in every build.
    pub place: (&'static str, u32),
    pub methods: fn() -> Vec<Method>,
    /// The methods that cannot be called because of their signatures.
    pub skipped: &'static [(&'static str, SkipReason)],
    /// The literals in the block's source code.
    pub constants: Constants,
}

static PARTS: Mutex<Vec<&'static Part>> = Mutex::new(Vec::new());

impl Part {
    pub fn register(&'static self) {
        lock(&PARTS).push(self);
    }

    pub(super) fn all_of(owner: TypeId) -> Vec<&'static Self> {
        let mut parts = lock(&PARTS).clone();
        parts.retain(|part| (part.owner)() == owner);
        sort_by_key(&mut parts, &|part| part.place);
        parts
    }
}

/// Registers a [`Part`] when the test binary is loaded.
#[doc(hidden)]
#[macro_export]
macro_rules! __submit {
    ($part:expr) => {
        // SAFETY: each of these sections is the loader's list of `extern "C" fn()` to call, and this one only takes
        // a lock and allocates, neither of which needs `main` to have begun.
        #[used]
        #[cfg_attr(target_vendor = "apple", unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs"))]
        #[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
        #[cfg_attr(not(any(target_vendor = "apple", windows)), unsafe(link_section = ".init_array"))]
        static __REGISTER: extern "C" fn() = {
            extern "C" fn __register() {
                static __PART: $crate::__private::Part = $part;
                __PART.register();
            }
            __register
        };
    };
}
pub use __submit as submit;
