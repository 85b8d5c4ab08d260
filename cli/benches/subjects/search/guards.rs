//! Failures behind guards that random draws do not pass.

#[cfg_attr(test, morphcheck::metamorphic(overflow = ignore))]
pub fn arithmetic(a: i32, b: i32) {
    assert!(!(i64::from(a) * 3 + i64::from(b) * 7 == 1_234_567 * 5 && a > b + 1000 && b > 1000));
}

#[cfg_attr(test, morphcheck::metamorphic)]
pub fn keyword(text: &str) {
    let secret: String = "sdrowyek".chars().rev().map(|c| c.to_ascii_uppercase()).collect();
    assert!(text != secret);
}

#[cfg_attr(test, morphcheck::metamorphic)]
pub fn checksum(packet: &[u8]) {
    let [body @ .., sum] = packet else { return };
    if body.len() >= 6 && body.iter().fold(0x5A_u8, |all, byte| all.rotate_left(1) ^ byte) == *sum {
        assert!(!(body[0] == 0xC3 && body[3] == body[1].wrapping_add(0x41) && body[1] > 0x80));
    }
}

/// A wrong call starts it afresh.
#[derive(Default)]
pub struct Lock(u8);

#[cfg_attr(test, morphcheck::sequences)]
impl Lock {
    pub fn left(&mut self, by: u16) {
        self.0 = match (self.0, by.wrapping_mul(3)) {
            (0, 14_151) => 1,
            (2, 903) => 3,
            _ => 0,
        };
    }

    pub fn right(&mut self, by: u16) {
        self.0 = if self.0 == 1 && by ^ 0x0F0F == 0x2A17 { 2 } else { 0 };
    }

    pub fn pull(&mut self, force: u8) {
        assert!(!(self.0 == 3 && force.wrapping_add(9) == 200));
        self.0 = 0;
    }
}

#[cfg_attr(test, morphcheck::metamorphic)]
pub fn trivial(a: u32, b: u32) -> u32 {
    a ^ b
}
