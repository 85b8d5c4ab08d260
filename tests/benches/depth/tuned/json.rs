//! A recursive parser for JSON. Numbers are kept as text.
//!
//! Fault: a run of Unicode escapes is assumed to be valid UTF-16. The grammar also allows a surrogate without
//! its partner, which should become the replacement character, but panics.
//!
//! Least input: a string that holds only the escape of one surrogate.

const MAX_DEPTH: usize = 64;
const SPACE: [char; 4] = [' ', '\t', '\n', '\r'];

#[derive(Debug, PartialEq)]
enum Json {
    Null,
    Bool(bool),
    Number(String),
    Text(String),
    Array(Vec<Json>),
    Object(Vec<(String, Json)>),
}

fn eat(rest: &mut &str, token: &str) -> bool {
    rest.trim_start_matches(SPACE).strip_prefix(token).map(|after| *rest = after).is_some()
}

fn digits(text: &str) -> Option<&str> {
    Some(text.trim_start_matches(|c: char| c.is_ascii_digit())).filter(|after| after.len() < text.len())
}

fn number(rest: &mut &str) -> Option<String> {
    let text = rest.trim_start_matches(SPACE);
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    *rest = unsigned.strip_prefix('0').or_else(|| digits(unsigned))?;
    *rest = rest.strip_prefix('.').map_or(Some(*rest), digits)?;
    if let Some(exponent) = rest.strip_prefix(['e', 'E']) {
        *rest = digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))?;
    }
    Some(text[..text.len() - rest.len()].to_owned())
}

/// Reads a string whose opening quote is gone.
fn string(rest: &mut &str) -> Option<String> {
    let (mut units, mut chars) = (Vec::new(), rest.chars());
    loop {
        match chars.next().filter(|c| *c >= ' ')? {
            '"' => break,
            '\\' => units.push(match chars.next()? {
                'u' => {
                    (0..4).try_fold(0, |n, _| Some(n * 16 + chars.next()?.to_digit(16)?))?.try_into().ok()?
                }
                c => b"\"\\/\x08\x0c\n\r\t"["\"\\/bfnrt".find(c)?].into(),
            }),
            c => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        }
    }
    *rest = chars.as_str();
    if crate::is_buggy() {
        return Some(String::from_utf16(&units).expect("surrogates come in pairs"));
    }
    Some(String::from_utf16_lossy(&units))
}

fn list<T>(rest: &mut &str, close: &str, item: impl Fn(&mut &str) -> Option<T>) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !eat(rest, close) {
        (items.is_empty() || eat(rest, ",")).then_some(())?;
        items.push(item(rest)?);
    }
    Some(items)
}

fn member(rest: &mut &str, room: usize) -> Option<(String, Json)> {
    let key = eat(rest, "\"").then(|| string(rest))??;
    Some((key, eat(rest, ":").then(|| value(rest, room))??))
}

fn value(rest: &mut &str, room: usize) -> Option<Json> {
    let room = room.checked_sub(1)?;
    match ["null", "true", "false", "\"", "[", "{"].into_iter().find(|token| eat(rest, token)) {
        Some("null") => Some(Json::Null),
        Some("\"") => string(rest).map(Json::Text),
        Some("[") => list(rest, "]", |rest| value(rest, room)).map(Json::Array),
        Some("{") => list(rest, "}", |rest| member(rest, room)).map(Json::Object),
        Some(word) => Some(Json::Bool(word == "true")),
        None => number(rest).map(Json::Number),
    }
}

#[morphcheck::metamorphic(equivalent(text = format!(" {text}\n")), runtime = false)]
fn parse(text: &str) -> Option<Json> {
    let mut rest = text;
    value(&mut rest, MAX_DEPTH).filter(|_| rest.trim_start_matches(SPACE).is_empty())
}

#[test]
fn parses_documents() {
    let items = Json::Array(vec![Json::Number("-1.5e3".into()), Json::Bool(true), Json::Null]);
    assert_eq!(parse(r#"{"a": [-1.5e3, true, null]}"#), Some(Json::Object(vec![("a".into(), items)])));
    assert_eq!(parse(r#""caf\u00e9\n""#), Some(Json::Text("café\n".into())));
}

#[test]
fn the_fault_is_real() {
    let text: String = r#""008du\""#.chars().rev().collect();
    match std::panic::catch_unwind(|| parse(&text)) {
        Ok(json) => assert!(!crate::is_buggy() && json == Some(Json::Text('\u{fffd}'.into()))),
        Err(_) => assert!(crate::is_buggy()),
    }
}
