//! `Uuid`.

use uuid::Uuid;

use crate::draw::Chooser;
use crate::input::Drawable;
use crate::input::number_types::{NoNumbers, leaves};
use crate::value::Value;

/// The bits of a UUID. Unlike a `u128`, they are no large number that could excuse an overflow.
#[derive(Clone, Copy, Debug)]
struct Bits(u128);

impl Drawable for Bits {
    /// Mostly of version 4 or 7, and else nil, all ones, or any bits.
    fn draw(chooser: &mut Chooser) -> Self {
        if chooser.sometimes(2) || chooser.sometimes(2) {
            let random = u128::from(chooser.next()) << 64 | u128::from(chooser.next());
            let version = chooser.favour(&[4, 4, 7], 0);
            return Self(random & !(0xF << 76 | 3 << 62) | version << 76 | 2 << 62);
        }
        Self(u128::draw(chooser))
    }

    fn encode(&self) -> Value {
        crate::input::domain::Domain::encode(&(0..=u128::MAX), &self.0)
    }

    fn decode(value: &Value) -> Option<Self> {
        u128::decode(value).map(Self)
    }

    fn code(&self) -> String {
        format!("{:#x}", self.0)
    }
}

from_parts! {
    impl Uuid as Uuid(bits: Bits) {
        make = Some(Self::from_u128(bits.0)),
        parts = |id| (Bits(id.as_u128()),),
        code = "uuid::Uuid::from_u128({bits})",
    }
}

leaves!(NoNumbers: Uuid);
