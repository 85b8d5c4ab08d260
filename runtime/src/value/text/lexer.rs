//! Splitting `Debug` text into tokens.

/// Where the token that starts at `start` ends: a quoted text, a word, a number, or one other char.
pub(crate) fn token_end(bytes: &[u8], start: usize) -> usize {
    let first = bytes[start];
    let mut end = start + 1;
    if first == b'"' || (first == b'\'' && bytes.get(end) == Some(&b'\\')) {
        while end < bytes.len() && bytes[end] != first {
            end += 1 + (bytes[end] == b'\\') as usize;
        }
        return (end + 1).min(bytes.len());
    }
    if first == b'\'' {
        // The leading ones of a first byte give its length in UTF-8.
        let close = end + bytes.get(end).map_or(1, |byte| byte.leading_ones().max(1) as usize);
        return if bytes.get(close) == Some(&b'\'') { close + 1 } else { end };
    }
    let signed = first == b'-' && end < bytes.len() && matches!(bytes[end], b'0'..=b'9' | b'i');
    let numeric = signed || matches!(first, b'0'..=b'9');
    if !numeric && !matches!(first, b'a'..=b'z' | b'A'..=b'Z' | b'_' | 128..) {
        return end;
    }
    while end < bytes.len() {
        match bytes[end] {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'_' | 128.. => {}
            b'.' if numeric && end + 1 < bytes.len() && matches!(bytes[end + 1], b'0'..=b'9') => {}
            b'-' if numeric && bytes[end - 1] == b'e' => {}
            _ => break,
        }
        end += 1;
    }
    end
}

/// The float that a token stands for. A token with a unit or a second point is not a float: `1.5ms`, `1.2.3`.
pub(crate) fn float(token: &str) -> Option<f64> {
    let bytes = token.as_bytes();
    let ends_in_digit = matches!(bytes[bytes.len() - 1], b'0'..=b'9');
    // Without a point, only one digit goes before an exponent. Anything else is hexadecimal: `550e8400`.
    let is_finite =
        ends_in_digit && (bytes.contains(&b'.') || bytes.get(1 + (bytes[0] == b'-') as usize) == Some(&b'e'));
    if is_finite || matches!(token, "NaN" | "inf" | "-inf") { token.parse().ok() } else { None }
}

/// Splits a token into a number and the unit after it, as in `0.1i` or `2.5km`. The unit may be empty.
pub(crate) fn number_and_unit(token: &str) -> Option<(&str, &str)> {
    let unsigned = token.strip_prefix('-').unwrap_or(token);
    let unit = match unsigned.strip_prefix("NaN").or_else(|| unsigned.strip_prefix("inf")) {
        Some(unit) => Some(unit).filter(|unit| matches!(*unit, "" | "i" | "j"))?,
        None => &unsigned[unsigned.rfind(|c: char| c.is_ascii_digit())? + 1..],
    };
    let number = &token[..token.len() - unit.len()];
    (number.starts_with(|c: char| c.is_ascii_digit() || "-Ni".contains(c)) && number.parse::<f64>().is_ok())
        .then_some((number, unit))
}

/// Whether the text says that it leaves something out: `[1, 2, ..., 9]` or `Point { x: 1, .. }`.
pub(crate) fn is_abbreviated(text: &str) -> bool {
    // Unoptimised, this rules out most texts much sooner than `contains` would. 0xE2 is the first byte of `…`.
    let mut rest = text.as_bytes();
    while let [first, later @ ..] = rest {
        if *first == 0xE2 || (*first == b'.' && matches!(later, [b'.', ..])) {
            let plain: String = split(text).filter(|token| !token.starts_with(['"', '\''])).collect();
            return ["...", "…", " .. }", " ..)", " ..]", " ..}", " ..\n"]
                .iter()
                .any(|mark| plain.contains(mark));
        }
        rest = later;
    }
    false
}

/// The tokens of a text. Joined, they give the text again.
pub(crate) fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let token;
        (token, text) = text.split_at((!text.is_empty()).then(|| token_end(text.as_bytes(), 0))?);
        Some(token)
    })
}
