//! Telling one kind of output from another by its `Debug` text.
//!
//! With no coverage to go by, the output is the only sign of which code ran. Its traits are the names in it and roughly
//! how often each occurs, how large the number after each name is, how long and deep its lists are, and how an error's
//! message begins. None depends on the order of elements, which a hash map would change from run to run.

use crate::value::mix;
use crate::value::text::lexer::token_end;

/// How many bytes of an error's message tell it from others. What follows often repeats the input.
const MESSAGE: usize = 20;
const MAX_DEPTH: usize = 6;

/// 0 to 3 are classes of their own, and from there each class is twice as wide.
#[inline(always)]
fn class(count: usize) -> u64 {
    if count < 4 { count as u64 } else { 2 + count.ilog2() as u64 }
}

#[inline(always)]
fn hash_of(mut hash: u64, mut bytes: &[u8]) -> u64 {
    while let [byte, later @ ..] = bytes {
        (hash, bytes) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01B3), later);
    }
    hash
}

pub(super) fn read(text: &[u8], is_error: bool, traits: &mut Vec<u64>) {
    let mut names: Vec<(u64, usize)> = Vec::new();
    let (mut commas, mut depth, mut deepest) = ([0; MAX_DEPTH], 0_usize, 0);
    let (mut at, mut name) = (0, 0);
    while at < text.len() {
        let first = text[at];
        let end = match first {
            b'[' | b'(' | b'{' => {
                depth += 1;
                deepest = if depth > deepest { depth } else { deepest };
                at + 1
            }
            b']' | b')' | b'}' => {
                depth -= (depth > 0) as usize;
                at + 1
            }
            b',' => {
                commas[if depth < MAX_DEPTH { depth } else { MAX_DEPTH - 1 }] += 1;
                name = 0;
                at + 1
            }
            b' ' | b':' => at + 1,
            _ => {
                let end = token_end(text, at);
                let token = text.split_at(end).0.split_at(at).1;
                match first {
                    b'a'..=b'z' | b'A'..=b'Z' => {
                        name = hash_of(1, token);
                        count(&mut names, name);
                    }
                    b'"' if is_error => traits.push(mix(name, message(&token[1..]))),
                    b'"' => traits.push(mix(name, 100 + class(token.len() / 3))),
                    // Without a name, as in a list, the numbers would soon have had every size.
                    b'0'..=b'9' | b'-' if name != 0 || depth == 0 => traits.push(mix(name, size(token))),
                    _ => {}
                }
                end
            }
        };
        at = end;
    }
    let mut all = 0_u64;
    for (name, count) in names {
        traits.push(mix(name, 200 + class(count)));
        all = all.wrapping_add(mix(name, 0));
    }
    traits.push(mix(all, 300));
    traits.push(mix(class(deepest), 301));
    for (depth, count) in (400..).zip(commas) {
        traits.push(mix(mix(depth, 0), class(count)));
    }
}

#[inline(always)]
fn count(names: &mut Vec<(u64, usize)>, name: u64) {
    let mut known = names.as_mut_slice();
    while let [first, later @ ..] = known {
        if first.0 == name {
            return first.1 += 1;
        }
        known = later;
    }
    names.push((name, 1));
}

fn message(text: &[u8]) -> u64 {
    let words = text.iter().take(MESSAGE).take_while(|byte| byte.is_ascii_alphabetic() || **byte == b' ');
    hash_of(2, &text[..words.count()])
}

fn size(number: &[u8]) -> u64 {
    match number {
        [digit @ b'0'..=b'3'] => *digit as u64,
        [b'-', ..] => 0,
        [_] | [_, _] => number.len() as u64,
        _ => 3,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    fn traits(text: &str) -> BTreeSet<u64> {
        let mut traits = Vec::new();
        super::read(text.as_bytes(), text.starts_with("Err"), &mut traits);
        traits.into_iter().collect()
    }

    #[crate::metamorphic(crate = crate, permutative(entries))]
    fn the_order_of_entries_does_not_matter(entries: &[(i8, Result<String, Option<f32>>)]) -> BTreeSet<u64> {
        traits(&format!("{entries:?}"))
    }

    #[test]
    fn kinds_differ_and_details_do_not() {
        for (a, b, is_alike) in [
            ("Ok(Hunk { lines: 17 })", "Ok(Hunk { lines: 45 })", true),
            ("Ok(Hunk { lines: 17 })", "Ok(Hunk { lines: 0 })", false),
            ("[Add, Add]", "[Add, Add, Add]", false),
            (r#"Err("bad key: x")"#, r#"Err("bad key: yz")"#, true),
            (r#"Err("bad key: x")"#, r#"Err("bad value: x")"#, false),
        ] {
            assert_eq!(traits(a) == traits(b), is_alike, "{a} and {b}");
        }
    }
}
