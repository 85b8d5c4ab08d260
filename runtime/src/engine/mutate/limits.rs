//! Keeping a value that was not drawn to what a draw could give, and away from the world outside the test.

use std::path::Path;

use super::text;
use crate::draw::Hints;
use crate::support::CollectVec;
use crate::value::{Float, Value, WideInt};

/// A longer list is cut to this length.
const MAX_LENGTH: usize = 4097;
/// A longer text is not taken for a path.
const MAX_PATH: usize = 256;
/// No name that ends so belongs to anybody, and no packet reaches this address.
const RESERVED_NAME: &str = "a.test";
const RESERVED_ADDRESS: &str = "192.0.2.1";

/// Whether a default draw, or one from the float's range, could be this large and this small.
pub(super) fn is_everyday(x: &Float) -> bool {
    if x.min.is_finite() && x.max.is_finite() {
        return (x.min..=x.max).contains(&x.value);
    }
    let limit = if x.single { 1024.0 } else { 1e6 };
    (x.min..=x.max).contains(&x.value) && (x.value == 0.0 || (1e-3..=limit).contains(&x.value.abs()))
}

/// Brings the numbers and lengths of a value within the limits of default draws.
pub(crate) fn tame(value: &mut Value, hints: Hints) {
    match value {
        Value::Int(n) if !hints.extremes => {
            n.value = n.value.clamp(n.min, n.max);
            if hints.narrow && n.is_large() {
                n.value = WideInt::new(n.value.negative, n.value.magnitude % n.max.magnitude.isqrt());
            }
        }
        Value::Float(x) if !hints.extremes && !is_everyday(x) => {
            let is_large = x.value.abs() > 1.0 && x.value.is_finite();
            x.value = if is_large { x.value.round() % 1000.0 } else { 0.0 }.clamp(x.min, x.max);
        }
        Value::List(_, items) => items.truncate(MAX_LENGTH),
        _ => {}
    }
    value.parts_mut().iter_mut().for_each(|part| tame(part, hints));
}

/// Replaces each host in the value's texts by a reserved one. False if a text names a path that exists.
pub(crate) fn make_harmless(value: &mut Value) -> bool {
    if !value.is_text_or_bytes() {
        return value.parts_mut().iter_mut().all(|part| part.is_scalar() || make_harmless(part));
    }
    let (mut has_colon, mut is_line, mut items) = (false, true, value.children());
    let may_be_path = items.len() <= MAX_PATH;
    while let [item, later @ ..] = items {
        match item {
            Value::Char(':') => has_colon = true,
            Value::Char('\n' | '\0') => is_line = false,
            Value::Int(n) => (has_colon, is_line) = (has_colon || n.value.magnitude == b':' as u128, false),
            _ => {}
        }
        items = later;
    }
    if !(has_colon || (is_line && may_be_path)) {
        return true;
    }
    let old = String::from_iter(text::read(value));
    if let Some(new) = has_colon.then(|| with_reserved_hosts(&old, is_reserved)).filter(|new| *new != old) {
        text::write(value, &new.chars().collect_vec());
    }
    !(is_line && may_be_path && (old.starts_with("~/") || Path::new(&old).exists()))
}

/// Whether a text in the value has a URL or a socket address whose host may be somebody's.
pub(crate) fn names_a_real_host(value: &Value) -> bool {
    // Code that finds links in text may stop at any odd character, so a dot is enough.
    let is_nobodys = |host: &str| is_reserved(host) || !(host.contains('.') || is_host(host));
    let has_one = |text: String| text.contains(':') && with_reserved_hosts(&text, is_nobodys) != text;
    value.any(&|node| node.is_text_or_bytes() && has_one(String::from_iter(text::read(node))))
}

fn is_reserved(host: &str) -> bool {
    let ends = [".test", ".invalid", ".example"];
    host.is_empty() || ends.iter().any(|end| host.ends_with(end)) || host == RESERVED_ADDRESS
}

/// The text with a reserved host in each URL, and before the port if it is all a socket address. A host that
/// `is_kept` stays.
fn with_reserved_hosts(text: &str, is_kept: fn(&str) -> bool) -> String {
    let instead = |host: &str| {
        let is_address = host.starts_with('[') || host.chars().all(|c| c.is_ascii_digit() || c == '.');
        if is_kept(host) {
            host
        } else if is_address {
            RESERVED_ADDRESS
        } else {
            RESERVED_NAME
        }
        .to_owned()
    };
    let mut parts = text.split("://");
    let mut result = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let end = part.find(|c: char| "/?#\\\"<>".contains(c) || c.is_whitespace()).unwrap_or(part.len());
        let start = part[..end].rfind('@').map_or(0, |at| at + 1);
        let port = part[start..end].rfind(':').filter(|_| !part[..end].ends_with(']'));
        let end = port.map_or(end, |port| start + port);
        result.extend(["://", &part[..start], &instead(&part[start..end]), &part[end..]]);
    }
    match text.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() && is_host(host) => {
            format!("{}:{port}", instead(host))
        }
        _ => result,
    }
}

/// Whether the text looks like a machine's name or address, and not like a key or the hour.
fn is_host(text: &str) -> bool {
    let is_name = text.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)) && text.contains('.');
    let is_number = text.parse::<f64>().is_ok();
    text == "localhost"
        || (is_name && !is_number)
        || (text.starts_with('[') && text.contains("::") && text.ends_with(']'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::input::Drawable;

    #[test]
    fn hosts_are_replaced_and_nothing_else() {
        for (text, expected) in [
            ("https://crates.io/a?b=c://d", "https://a.test/a?b=c://a.test"),
            (
                "see pg://me:pw@10.0.0.7:5432/db, or x://[::1]",
                "see pg://me:pw@192.0.2.1:5432/db, or x://192.0.2.1",
            ),
            ("localhost:80", "a.test:80"),
            ("127.0.0.1:6379", "192.0.2.1:6379"),
            ("[::1]:8080", "192.0.2.1:8080"),
        ] {
            assert_eq!(with_reserved_hosts(text, is_reserved), expected);
        }
        for text in ["file:///a/b", "https://b.invalid/", "12:30", "key:1", "1.5:2", "a: b"] {
            assert_eq!(with_reserved_hosts(text, is_reserved), text);
        }
    }

    #[test]
    fn a_path_that_exists_is_refused() {
        let is_harmless = |text: &str| make_harmless(&mut vec![text.to_owned()].encode());
        let texts = ["Cargo.toml", "src/", "/", "~/notes", "Cargo.tom", ""];
        assert_eq!(texts.map(is_harmless), [false, false, false, false, true, true]);
    }

    #[test]
    fn numbers_are_brought_within_the_limits_of_draws() {
        let mut value = (usize::MAX, [f64::NAN, 1e300, 1e-9, 2.5], i64::MIN).encode();
        tame(&mut value, Hints { narrow: true, ..Hints::NONE });
        let (size, floats, n) = <(usize, [f64; 4], i64)>::decode(&value).unwrap();
        assert_eq!((size, floats[0], floats[2], floats[3]), (8192, 0.0, 0.0, 2.5));
        assert!(floats[1] < 1000.0 && n.abs() < 4_000_000_000);
    }
}
