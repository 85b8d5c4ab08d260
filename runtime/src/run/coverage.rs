//! Telling `cargo morphcheck locate` and `order` where each case begins and ends.
//!
//! Their build links a recorder into the test. It is looked up by name, so that every other build links without it.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};

/// The recorder's one function. The number in its name is the version of these events.
#[derive(Clone, Copy)]
pub(super) struct Coverage(extern "C" fn(u32));

/// The address of something that a special build exports.
pub(crate) fn exported(name: &CStr) -> Option<*mut c_void> {
    #[cfg(target_os = "linux")]
    // SAFETY: the name ends in a NUL, and a lookup has no other effect.
    let address = unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) };
    #[cfg(not(target_os = "linux"))]
    let address = {
        let _ = name;
        std::ptr::null_mut::<c_void>()
    };
    (!address.is_null()).then_some(address)
}

impl Coverage {
    pub(super) fn find() -> Option<Self> {
        std::env::var_os("MORPHCHECK_COVERAGE")?;
        let address = exported(c"morphcheck_case_1")?;
        // SAFETY: the function of that name has this type in every version of the subcommand.
        Some(Self(unsafe { std::mem::transmute::<*mut c_void, extern "C" fn(u32)>(address) }))
    }

    /// Records what `case` executes. That is kept only if a verdict follows.
    pub(super) fn record<T>(self, case: impl FnOnce() -> T) -> T {
        self.0(0);
        let result = case();
        self.0(1);
        result
    }

    pub(super) fn verdict(self, passed: bool) {
        self.0(if passed { 2 } else { 3 });
    }
}
