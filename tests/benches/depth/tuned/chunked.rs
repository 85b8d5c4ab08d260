//! A decoder for a chunked HTTP body.
//!
//! Fault: the place of a chunk extension is found within its line, but used as a place in the whole body.
//! The two agree for the first chunk. For a later one, the slice ends before it starts, which panics.
//!
//! Least input: a chunk of one byte, and then a size line with an extension.

#[derive(Debug, PartialEq)]
enum Error {
    Truncated,
    BadSize,
    BadChunkEnd,
    BadTrailer,
    TrailingBytes,
}

/// Where the line that starts at `start` ends, without its line break.
fn line_end(body: &[u8], start: usize) -> Result<usize, Error> {
    let length = body[start..].windows(2).position(|pair| pair == b"\r\n");
    Ok(start + length.ok_or(Error::Truncated)?)
}

fn hexadecimal(digits: &[u8]) -> Option<usize> {
    if !digits.iter().all(u8::is_ascii_hexdigit) {
        return None;
    }
    usize::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

#[morphcheck::metamorphic(ensures(out.iter().all(|data| data.len() < body.len())), runtime = false)]
fn decode(body: &[u8]) -> Result<Vec<u8>, Error> {
    let (mut data, mut at) = (Vec::new(), 0);
    loop {
        let end = line_end(body, at)?;
        let size_end = match body[at..end].iter().position(|byte| *byte == b';') {
            Some(offset) if crate::is_buggy() => offset,
            Some(offset) => at + offset,
            None => end,
        };
        let size = hexadecimal(&body[at..size_end]).ok_or(Error::BadSize)?;
        at = end + 2;
        if size == 0 {
            break;
        }
        let (chunk, rest) = body[at..].split_at_checked(size).ok_or(Error::Truncated)?;
        if !rest.starts_with(b"\r\n") {
            return Err(Error::BadChunkEnd);
        }
        data.extend_from_slice(chunk);
        at += size + 2;
    }
    // Trailer fields follow, up to an empty line.
    loop {
        let end = line_end(body, at)?;
        if end == at {
            return if end + 2 == body.len() { Ok(data) } else { Err(Error::TrailingBytes) };
        }
        if !body[at..end].contains(&b':') {
            return Err(Error::BadTrailer);
        }
        at = end + 2;
    }
}

#[test]
fn decodes_bodies() {
    assert_eq!(decode(b"5\r\nhello\r\n6\r\n world\r\n0\r\n\r\n").unwrap(), b"hello world");
    assert_eq!(decode(b"4;lang=en\r\ntext\r\n0\r\nExpires: never\r\n\r\n").unwrap(), b"text");
}

#[test]
fn the_fault_is_real() {
    let body: Vec<u8> = b"\n\r\n\rx;0\n\ra\n\r1".iter().rev().copied().collect();
    match std::panic::catch_unwind(|| decode(&body)) {
        Ok(data) => assert!(!crate::is_buggy() && data == Ok(vec![b'a'])),
        Err(_) => assert!(crate::is_buggy()),
    }
}
