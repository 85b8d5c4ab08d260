//! Splitting a command line into words, with the quotes and escapes of a POSIX shell.
//!
//! Fault: between double quotes, what follows a backslash is taken to be one byte long. A longer character
//! is cut in two, which panics.
//!
//! Least input: double quotes around a backslash and a character outside ASCII.

#[derive(Debug, PartialEq)]
enum Error {
    OpenSingleQuote,
    OpenDoubleQuote,
    TrailingBackslash,
}

fn first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

/// Adds the text up to the closing double quote to `word`, and returns what follows that quote.
fn double_quoted<'a>(mut rest: &'a str, word: &mut String) -> Option<&'a str> {
    loop {
        let (plain, special) = rest.split_at(rest.find(['"', '\\'])?);
        word.push_str(plain);
        if let Some(after) = special.strip_prefix('"') {
            return Some(after);
        }
        let (escaped, _) = first(&special[1..])?;
        match escaped {
            '\n' => {}
            '"' | '\\' | '$' | '`' => word.push(escaped),
            _ => word.extend(['\\', escaped]),
        }
        rest = &special[if crate::is_buggy() { 2 } else { 1 + escaped.len_utf8() }..];
    }
}

fn join(words: &[String]) -> String {
    let quoted: Vec<String> = words.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
    quoted.join(" ")
}

#[morphcheck::metamorphic(ensures(out.iter().all(|words| split(&join(words)) == out)), runtime = false)]
fn split(line: &str) -> Result<Vec<String>, Error> {
    let (mut words, mut word, mut rest) = (Vec::new(), None::<String>, line);
    while let Some((next, after)) = first(rest) {
        rest = after;
        match next {
            ' ' | '\t' | '\n' => words.extend(word.take()),
            '"' => rest = double_quoted(rest, word.get_or_insert_default()).ok_or(Error::OpenDoubleQuote)?,
            '\'' => {
                let quoted;
                (quoted, rest) = rest.split_once('\'').ok_or(Error::OpenSingleQuote)?;
                word.get_or_insert_default().push_str(quoted);
            }
            '\\' => {
                let escaped;
                (escaped, rest) = first(rest).ok_or(Error::TrailingBackslash)?;
                if escaped != '\n' {
                    word.get_or_insert_default().push(escaped);
                }
            }
            _ => word.get_or_insert_default().push(next),
        }
    }
    words.extend(word);
    Ok(words)
}

#[test]
fn splits_lines() {
    assert_eq!(split(r"cp 'old notes' new\ notes").unwrap(), ["cp", "old notes", "new notes"]);
    assert_eq!(split(r#"echo "say \"hi\"" ''"#).unwrap(), ["echo", "say \"hi\"", ""]);
}

#[test]
fn the_fault_is_real() {
    let line: String = r#""é\""#.chars().rev().collect();
    match std::panic::catch_unwind(|| split(&line)) {
        Ok(words) => assert!(!crate::is_buggy() && words.unwrap() == [line.trim_matches('"')]),
        Err(_) => assert!(crate::is_buggy()),
    }
}
