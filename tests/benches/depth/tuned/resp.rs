//! A decoder for one frame of RESP2, the Redis wire format.
//!
//! Fault: the line break after a bulk string is removed by trimming, which also takes any white space at the
//! end of the data.
//!
//! Least input: a bulk string of one space.

const MAX_DEPTH: usize = 32;

#[derive(Debug, PartialEq)]
enum Frame {
    Simple(Vec<u8>),
    Failure(Vec<u8>),
    Integer(i64),
    Bulk(Option<Vec<u8>>),
    Array(Option<Vec<Frame>>),
}

#[derive(Debug, PartialEq)]
enum Error {
    Incomplete,
    BadType(u8),
    BadNumber,
    BadLineEnd,
    TooDeep,
    TrailingBytes,
}

fn encode(frame: &Frame) -> Vec<u8> {
    let line = |kind: u8, text: &[u8]| [&[kind], text, b"\r\n"].concat();
    let header = |kind, length: usize| line(kind, length.to_string().as_bytes());
    match frame {
        Frame::Simple(text) => line(b'+', text),
        Frame::Failure(text) => line(b'-', text),
        Frame::Integer(number) => line(b':', number.to_string().as_bytes()),
        Frame::Bulk(None) => line(b'$', b"-1"),
        Frame::Bulk(Some(data)) => [&header(b'$', data.len()), &data[..], b"\r\n"].concat(),
        Frame::Array(None) => line(b'*', b"-1"),
        Frame::Array(Some(items)) => {
            header(b'*', items.len()).into_iter().chain(items.iter().flat_map(encode)).collect()
        }
    }
}

/// Reads a number, which may have no plus sign or leading zero.
fn integer(line: &[u8]) -> Result<i64, Error> {
    let number = std::str::from_utf8(line).ok().and_then(|text| text.parse::<i64>().ok());
    number.filter(|number| number.to_string().as_bytes() == line).ok_or(Error::BadNumber)
}

fn length(line: &[u8]) -> Result<Option<usize>, Error> {
    match integer(line)? {
        -1 => Ok(None),
        number => usize::try_from(number).map(Some).map_err(|_| Error::BadNumber),
    }
}

/// Takes `size` bytes and the line break after them, and gives both.
fn take<'a>(rest: &mut &'a [u8], size: usize) -> Result<&'a [u8], Error> {
    let taken = rest.split_off(..size.saturating_add(2)).ok_or(Error::Incomplete)?;
    if taken.ends_with(b"\r\n") { Ok(taken) } else { Err(Error::BadLineEnd) }
}

fn bulk(rest: &mut &[u8], size: usize) -> Result<Vec<u8>, Error> {
    let taken = take(rest, size)?;
    Ok(if crate::is_buggy() { taken.trim_ascii_end() } else { &taken[..size] }.to_vec())
}

fn frame(rest: &mut &[u8], room: usize) -> Result<Frame, Error> {
    let room = room.checked_sub(1).ok_or(Error::TooDeep)?;
    let kind = *rest.split_off_first().ok_or(Error::Incomplete)?;
    let size = rest.iter().position(|byte| b"\r\n".contains(byte)).ok_or(Error::Incomplete)?;
    let line = &take(rest, size)?[..size];
    Ok(match kind {
        b'+' => Frame::Simple(line.to_vec()),
        b'-' => Frame::Failure(line.to_vec()),
        b':' => Frame::Integer(integer(line)?),
        b'$' => Frame::Bulk(length(line)?.map(|size| bulk(rest, size)).transpose()?),
        b'*' => Frame::Array(length(line)?.map(|n| (0..n).map(|_| frame(rest, room)).collect()).transpose()?),
        _ => return Err(Error::BadType(kind)),
    })
}

#[morphcheck::metamorphic(ensures(out.iter().all(|frame| encode(frame) == bytes)), runtime = false)]
fn decode(bytes: &[u8]) -> Result<Frame, Error> {
    let mut rest = bytes;
    let frame = frame(&mut rest, MAX_DEPTH)?;
    if rest.is_empty() { Ok(frame) } else { Err(Error::TrailingBytes) }
}

#[test]
fn decodes_frames() {
    let items = vec![Frame::Bulk(Some(b"hello".to_vec())), Frame::Integer(42), Frame::Bulk(None)];
    assert_eq!(decode(b"*3\r\n$5\r\nhello\r\n:42\r\n$-1\r\n"), Ok(Frame::Array(Some(items))));
    assert_eq!(decode(b"+OK\r\n"), Ok(Frame::Simple(b"OK".to_vec())));
}

#[test]
fn the_fault_is_real() {
    let bytes: Vec<u8> = b"\n\r \n\r1$".iter().rev().copied().collect();
    assert_eq!(encode(&decode(&bytes).unwrap()) != bytes, crate::is_buggy());
}
