//! Tests that pass with a warning, as `ensures` never sees a value.

use morphcheck::metamorphic;
use morphcheck::relations::Subject;

#[metamorphic(ensures(out != Some(1)), cases = 20)]
fn nothing(_: u8) -> Option<u8> {
    None
}

#[metamorphic(ensures(out != Some(1)), cases = 20, isolate)]
fn isolated(_: u8) -> Option<u8> {
    None
}

#[test]
fn subject() {
    Subject::new("nothing", |_: &u8| None::<u8>).cases(20).ensures(|_, out| out != Some(1)).check();
}

#[metamorphic(cases = 20)]
fn quiet(_: u8) {}
