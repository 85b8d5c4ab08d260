//! `Url`. Its host is a reserved one, also after shrinking, so that no test reaches anybody's server.

use url::{Position, Url};

use super::Within;
use crate::draw::Chooser;
use crate::input::Drawable;
use crate::input::number_types::{NoNumbers, leaves};

const ORIGINS: [&str; 8] = [
    "https://a.test",
    "http://a.test",
    "https://www.a.test",
    "https://example.invalid",
    "https://user:secret@a.test",
    "ftp://xn--bcher-kva.test",
    "http://192.0.2.1",
    "wss://[2001:db8::1]",
];

/// An index into [`ORIGINS`].
type OriginNumber = Within<0, 7>;
type Port = Within<0, 65_535>;

/// `rest` is all that follows the first slash of the path.
fn make(origin: OriginNumber, port: Option<Port>, rest: &str) -> Option<Url> {
    let port = port.map_or(String::new(), |port| format!(":{port:?}"));
    Url::parse(&format!("{}{port}/{rest}", ORIGINS.get(origin.get::<usize>()?)?)).ok()
}

fn draw(chooser: &mut Chooser) -> (OriginNumber, Option<Port>, String) {
    chooser.note_limit("a URL has one of eight reserved hosts");
    let (origin, any) = (OriginNumber::draw(chooser), Option::<Port>::draw(chooser));
    let port = chooser.favour(&[None, None, None, any, Some(Within(80)), Some(Within(443))], 3);
    let mut rest = String::new();
    chooser.nesting += 1;
    for marks in [&["", "/", "/"][..], &["?", "=", "&", "="], &["#"]] {
        let count = if chooser.sometimes(2) { 1 + chooser.below(marks.len()) } else { 0 };
        marks[..count].iter().for_each(|mark| rest.extend([*mark, &chooser.text()]));
    }
    if rest.is_empty() && !chooser.sometimes(2) {
        rest = chooser.text();
    }
    chooser.nesting -= 1;
    (origin, port, rest)
}

from_parts! {
    impl Url as Url(origin: OriginNumber, port: Option<Port>, rest: String) {
        make = make(origin, port, &rest),
        parts = |url| {
            let origin = ORIGINS.iter().position(|origin| **origin == url[..Position::AfterHost])?;
            (Within(origin as i64), url.port().map(Within::of), url[Position::BeforePath..].strip_prefix('/')?.to_owned())
        },
        written = |url| format!("url::Url::parse({:?}).unwrap()", url.as_str()),
        draw = draw,
        is_address = true,
    }
}

leaves!(NoNumbers: Url);
