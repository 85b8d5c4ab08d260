//! A fault behind a magic word and a checksum, which `cargo test` does not get past.
//!
//! `cargo morphcheck fuzz --example packet --time 5`

/// The payload of a packet: `PKT1`, a length, that many bytes, and the sum of all before.
#[morphcheck::metamorphic(ensures(out.is_none_or(|payload| payload.len() < packet.len())))]
fn payload(packet: &[u8]) -> Option<&[u8]> {
    let (sum, body) = packet.split_last()?;
    if body.iter().fold(0_u8, |all, byte| all.wrapping_add(*byte)) != *sum {
        return None;
    }
    let (&length, rest) = body.strip_prefix(b"PKT1")?.split_first()?;
    if length == 0 {
        return Some(&[]);
    }
    Some(&rest[..length.into()])
}

fn main() {
    println!("{:?}", payload(b"PKT1\x01a\x82"));
}
