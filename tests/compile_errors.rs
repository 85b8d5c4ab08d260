//! Each mistake gets an error that points at it and says what to do.
#![cfg(unix)]

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn mistakes_explain_themselves() {
    // trybuild builds its cases as programs, and some errors arise only where tests are built.
    // SAFETY: this is the binary's only test, so no other thread reads the environment.
    unsafe {
        std::env::set_var("RUSTC_WORKSPACE_WRAPPER", concat!(env!("CARGO_MANIFEST_DIR"), "/ui/as-test"))
    };
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}
