//! Expansion of a URI template (RFC 6570) with a fixed table of text variables.
//!
//! Fault: a prefix modifier counts bytes, not characters. It panics if the cut falls inside a character.
//!
//! Least input: one expression that asks for two characters of the variable whose value is not ASCII.

use std::fmt::Write;

const VARIABLES: [(&str, &str); 4] = [("user", "fred"), ("city", "Zürich"), ("path", "/a/b"), ("empty", "")];
const UNRESERVED: &[u8] = b"-._~";
const RESERVED: &[u8] = b":/?#[]@!$&'()*+,;=";

#[derive(Debug, PartialEq)]
enum Error {
    Unclosed,
    StrayBrace,
    BadName,
    BadPrefix,
}

fn escape(uri: &mut String, text: &str, keeps_reserved: bool) {
    let bytes = text.as_bytes();
    for (at, byte) in bytes.iter().enumerate() {
        let is_escape =
            matches!(bytes[at..], [b'%', a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit());
        let is_plain = byte.is_ascii_alphanumeric() || UNRESERVED.contains(byte);
        if is_plain || (keeps_reserved && (is_escape || RESERVED.contains(byte))) {
            uri.push(char::from(*byte));
        } else {
            write!(uri, "%{byte:02X}").unwrap();
        }
    }
}

fn prefix(value: &str, length: usize) -> &str {
    if crate::is_buggy() {
        return &value[..length.min(value.len())];
    }
    value.char_indices().nth(length).map_or(value, |(at, _)| &value[..at])
}

/// The value of one variable after its modifier, with its name.
fn variable(spec: &str) -> Result<Option<(&str, &str)>, Error> {
    let (name, length) = match spec.split_once(':') {
        Some((name, digits)) => {
            let length = digits.parse().ok().filter(|n| *n < 10_000 && !digits.starts_with(['0', '+']));
            (name, length.ok_or(Error::BadPrefix)?)
        }
        None => (spec.strip_suffix('*').unwrap_or(spec), usize::MAX),
    };
    let is_word =
        |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !name.split('.').all(is_word) {
        return Err(Error::BadName);
    }
    Ok(VARIABLES.iter().find(|entry| entry.0 == name).map(|entry| (name, prefix(entry.1, length))))
}

fn expression(uri: &mut String, text: &str) -> Result<(), Error> {
    let (operator, specs) = text.split_at(usize::from(text.starts_with(['+', '#', '.', '/', ';', '?', '&'])));
    let (mut lead, separator) = match operator {
        "" | "+" => ("", ","),
        "#" => ("#", ","),
        "?" => ("?", "&"),
        _ => (operator, operator),
    };
    for spec in specs.split(',') {
        let Some((name, value)) = variable(spec)? else { continue };
        uri.push_str(std::mem::replace(&mut lead, separator));
        if matches!(operator, ";" | "?" | "&") {
            uri.push_str(name);
            uri.push_str(if operator == ";" && value.is_empty() { "" } else { "=" });
        }
        escape(uri, value, matches!(operator, "+" | "#"));
    }
    Ok(())
}

fn is_uri_text(uri: &str) -> bool {
    uri.bytes().all(|byte| byte.is_ascii_graphic() && !b"\"<>\\^`{|}".contains(&byte))
}

#[morphcheck::metamorphic(ensures(out.iter().all(|uri| is_uri_text(uri))), runtime = false)]
fn expand(template: &str) -> Result<String, Error> {
    let (mut uri, mut rest) = (String::new(), template);
    while let Some(at) = rest.find(['{', '}']) {
        escape(&mut uri, &rest[..at], true);
        let inside = rest[at..].strip_prefix('{').ok_or(Error::StrayBrace)?;
        let (text, after) = inside.split_once('}').ok_or(Error::Unclosed)?;
        expression(&mut uri, text)?;
        rest = after;
    }
    escape(&mut uri, rest, true);
    Ok(uri)
}

#[test]
fn expands_templates() {
    assert_eq!(expand("/people/{user:1}/{user}").unwrap(), "/people/f/fred");
    assert_eq!(expand("{+path}/find{?city,empty}").unwrap(), "/a/b/find?city=Z%C3%BCrich&empty=");
}

#[test]
fn the_fault_is_real() {
    let template: String = "}2:ytic{".chars().rev().collect();
    match std::panic::catch_unwind(|| expand(&template)) {
        Ok(uri) => assert!(!crate::is_buggy() && uri.unwrap() == "Z%C3%BC"),
        Err(_) => assert!(crate::is_buggy()),
    }
}
