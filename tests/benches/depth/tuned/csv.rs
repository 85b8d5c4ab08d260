//! A parser for comma-separated values with quoted fields.
//!
//! Fault: after a quoted field, a line break is taken to be one byte long. The second byte of a Windows line
//! break then makes a blank record.
//!
//! Least input: an empty quoted field, a carriage return and a line feed.

#[derive(Debug, PartialEq)]
enum Error {
    UnclosedQuote,
    StrayQuote,
    BadSeparator,
}

/// Reads a field whose opening quote is gone, and gives the text after its closing quote.
fn quoted(mut text: &str) -> Result<(String, &str), Error> {
    let mut field = String::new();
    loop {
        let (part, rest) = text.split_once('"').ok_or(Error::UnclosedQuote)?;
        field.push_str(part);
        let Some(rest) = rest.strip_prefix('"') else { return Ok((field, rest)) };
        field.push('"');
        text = rest;
    }
}

fn bare(text: &str) -> Result<(String, &str), Error> {
    let (field, rest) = text.split_at(text.find([',', '\r', '\n']).unwrap_or(text.len()));
    if field.contains('"') { Err(Error::StrayQuote) } else { Ok((field.to_owned(), rest)) }
}

/// Reads one record, and gives the text after its line break.
fn record(mut text: &str) -> Result<(Vec<String>, &str), Error> {
    let mut fields = Vec::new();
    loop {
        let inside = text.strip_prefix('"');
        let (field, rest) = inside.map_or_else(|| bare(text), quoted)?;
        fields.push(field);
        match rest.as_bytes() {
            [] => return Ok((fields, rest)),
            [b',', ..] => text = &rest[1..],
            [b'\n', ..] => return Ok((fields, &rest[1..])),
            [b'\r', b'\n', ..] => {
                let width = if crate::is_buggy() && inside.is_some() { 1 } else { 2 };
                return Ok((fields, &rest[width..]));
            }
            _ => return Err(Error::BadSeparator),
        }
    }
}

/// The lines of a well-formed text, where line breaks within quotes do not count.
fn line_count(text: &str) -> usize {
    let breaks: usize = text.split('"').step_by(2).map(|outside| outside.matches('\n').count()).sum();
    breaks + usize::from(!text.is_empty() && !text.ends_with('\n'))
}

#[morphcheck::metamorphic(ensures(out.iter().all(|rows| rows.len() == line_count(text))), runtime = false)]
fn parse(text: &str) -> Result<Vec<Vec<String>>, Error> {
    let (mut rows, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let (fields, after) = record(rest)?;
        rows.push(fields);
        rest = after;
    }
    Ok(rows)
}

#[test]
fn parses_tables() {
    assert_eq!(parse("name,age\r\n\"Doe, Jane\",41\r\n").unwrap(), [["name", "age"], ["Doe, Jane", "41"]]);
    assert_eq!(parse("7,\"say \"\"hi\"\"\"\n").unwrap(), [["7", "say \"hi\""]]);
}

#[test]
fn the_fault_is_real() {
    let text: String = "\n\r\"\"".chars().rev().collect();
    assert_eq!(parse(&text).unwrap().len() != line_count(&text), crate::is_buggy());
}
