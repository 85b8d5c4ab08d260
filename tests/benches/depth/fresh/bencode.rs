//! A strict bencode decoder, which accepts only the one canonical encoding of each value.
//!
//! Fault: a dictionary's key is compared with the first key, not the previous one. Later keys may then be
//! repeated or out of order.
//!
//! Least input: a dictionary of three entries, whose last two keys are equal and above the first.

use std::collections::BTreeMap;

const MAX_DEPTH: usize = 64;

#[derive(Debug, PartialEq)]
enum Value {
    Integer(i64),
    Bytes(Vec<u8>),
    List(Vec<Value>),
    Dictionary(BTreeMap<Vec<u8>, Value>),
}

fn encode_bytes(bytes: &[u8]) -> Vec<u8> {
    [format!("{}:", bytes.len()).as_bytes(), bytes].concat()
}

fn encode(value: &Value) -> Vec<u8> {
    let (tag, body): (u8, Vec<u8>) = match value {
        Value::Bytes(bytes) => return encode_bytes(bytes),
        Value::Integer(number) => (b'i', number.to_string().into()),
        Value::List(items) => (b'l', items.iter().flat_map(encode).collect()),
        Value::Dictionary(entries) => (
            b'd',
            entries.iter().flat_map(|(key, item)| [encode_bytes(key), encode(item)]).flatten().collect(),
        ),
    };
    [vec![tag], body, vec![b'e']].concat()
}

/// Takes `byte` if it comes next.
fn eat(rest: &mut &[u8], byte: u8) -> bool {
    rest.strip_prefix(&[byte]).map(|after| *rest = after).is_some()
}

/// Takes a number in its shortest form, and the `end` that follows it.
fn number(rest: &mut &[u8], end: u8) -> Option<i64> {
    let length = rest.iter().position(|byte| *byte == end)?;
    let text = std::str::from_utf8(&rest[..length]).ok()?;
    *rest = &rest[length + 1..];
    text.parse().ok().filter(|number: &i64| number.to_string() == text)
}

fn bytes(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let length = usize::try_from(number(rest, b':')?).ok()?;
    let taken;
    (taken, *rest) = rest.split_at_checked(length)?;
    Some(taken.to_vec())
}

fn value(rest: &mut &[u8], depth_left: usize) -> Option<Value> {
    let depth_left = depth_left.checked_sub(1)?;
    if eat(rest, b'i') {
        number(rest, b'e').map(Value::Integer)
    } else if eat(rest, b'l') {
        let mut items = Vec::new();
        while !eat(rest, b'e') {
            items.push(value(rest, depth_left)?);
        }
        Some(Value::List(items))
    } else if eat(rest, b'd') {
        let mut entries = BTreeMap::new();
        while !eat(rest, b'e') {
            let previous = if crate::is_buggy() { entries.keys().next() } else { entries.keys().next_back() };
            let key = bytes(rest).filter(|key| previous.is_none_or(|previous| previous < key))?;
            entries.insert(key, value(rest, depth_left)?);
        }
        Some(Value::Dictionary(entries))
    } else {
        bytes(rest).map(Value::Bytes)
    }
}

#[morphcheck::metamorphic(ensures(out.iter().all(|value| encode(value) == data)), runtime = false)]
fn decode(data: &[u8]) -> Option<Value> {
    let mut rest = data;
    value(&mut rest, MAX_DEPTH).filter(|_| rest.is_empty())
}

#[test]
fn decodes_values() {
    let items = vec![Value::Bytes(b"spam".into()), Value::Integer(-42)];
    assert_eq!(decode(b"l4:spami-42ee"), Some(Value::List(items)));
    assert!(matches!(decode(b"d3:cow3:moo4:spam4:eggse"), Some(Value::Dictionary(map)) if map.len() == 2));
}

#[test]
fn the_fault_is_real() {
    let data: Vec<u8> = b"e:0b:1:0b:1:0a:1d".iter().rev().copied().collect();
    assert_eq!(decode(&data).is_some_and(|value| encode(&value) != data), crate::is_buggy());
}
