//! Calls on a container. Every tool gets them as a list, so morphcheck does without `#[sequences]`.

use quickcheck::{Arbitrary, Gen};

#[derive(
    Clone,
    Debug,
    morphcheck::Input,
    proptest_derive::Arbitrary,
    bolero::TypeGenerator,
    hegel::DefaultGenerator,
)]
pub enum Call {
    Insert(u8, i32),
    Remove(u8),
    Change(u8, i32),
    Pop,
    Rebuild,
}

/// Keys are taken modulo this, or uniform draws would seldom meet.
pub const KEYS: u8 = 16;

impl Arbitrary for Call {
    fn arbitrary(source: &mut Gen) -> Self {
        let (key, value) = Arbitrary::arbitrary(source);
        let calls =
            [Self::Insert(key, value), Self::Remove(key), Self::Change(key, value), Self::Pop, Self::Rebuild];
        source.choose(&calls).unwrap().clone()
    }
}
