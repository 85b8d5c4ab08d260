//! The functions that the subcommand links into some of its builds. Other builds must link without them.
//!
//! Stable Rust has no weak references, and a static binary has no `dlsym`. So the assembler makes the references.
#![allow(unsafe_code)]

use std::ffi::c_void;

/// The number in a function's name is the version of its interface.
#[derive(Clone, Copy, Debug)]
pub(super) enum ProbeFunction {
    /// `morphcheck_case_1`
    Recorder,
    /// `morphcheck_trace_1`
    Tracer,
}

#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
fn addresses() -> [*mut c_void; 2] {
    mod table {
        // The table is weak too, as a program may link two versions of this crate.
        std::arch::global_asm!(
            ".weak morphcheck_case_1, morphcheck_trace_1, morphcheck_probes_1",
            ".hidden morphcheck_probes_1",
            ".pushsection .data.morphcheck_probes_1, \"aw\"",
            ".balign 8",
            "morphcheck_probes_1: .quad morphcheck_case_1, morphcheck_trace_1",
            ".popsection",
        );
    }
    unsafe extern "C" {
        safe static morphcheck_probes_1: [usize; 2];
    }
    morphcheck_probes_1.map(std::ptr::with_exposed_provenance_mut)
}

#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
fn addresses() -> [*mut c_void; 2] {
    [std::ptr::null_mut(); 2]
}

impl ProbeFunction {
    pub(super) fn address(self) -> *mut c_void {
        let address = addresses()[self as usize];
        assert!(!address.is_null(), "the subcommand has not linked its {self:?} into this build");
        address
    }
}
