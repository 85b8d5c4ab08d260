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
    let (magic, rest) = body.split_first_chunk()?;
    let (&length, rest) = rest.split_first().filter(|_| u32::from_le_bytes(*magic) == 0x3154_4B50)?;
    if length == 0 {
        return Some(&[]);
    }
    Some(&rest[..length.into()])
}

fn main() {
    println!("{:?}", payload(&[80, 75, 84, 49, 1, 97, 130]));
}
