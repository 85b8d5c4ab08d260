use morphcheck::{Input, metamorphic};

#[derive(Clone, Debug, Input)]
#[input(from = |n| Untyped(n))]
pub struct Untyped(u8);

#[derive(Clone, Debug, Input)]
#[input(into = |x: &Self| x.0)]
pub struct OnlyBack(u8);

#[derive(Clone, Debug, Input)]
#[input(from = |n: u8| n)]
pub struct WrongResult(u8);

pub struct Handle(u8);

#[metamorphic(handle from |n: u8| n)]
pub fn wrong_result(handle: &Handle) -> u8 {
    handle.0
}

#[metamorphic(handle from Handle)]
pub fn no_closure(handle: &Handle) -> u8 {
    handle.0
}

fn main() {}
