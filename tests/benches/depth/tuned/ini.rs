//! A parser for INI files, in which a repeated section continues the earlier one.
//!
//! Fault: a repeated header does not make its section the current one, so the keys after it go to the
//! section before it.
//!
//! Least input: a header, a different one, the first again, and then one key.

use std::collections::BTreeMap;

#[derive(Debug, PartialEq)]
struct Section {
    name: String,
    values: BTreeMap<String, String>,
}

/// Each holds the number of its line.
#[derive(Debug, PartialEq)]
enum Error {
    BadLine(usize),
    KeyOutsideSection(usize),
}

enum Line<'a> {
    Blank,
    Header(&'a str),
    Entry(&'a str, &'a str),
}

fn classify(line: &str) -> Option<Line<'_>> {
    let line = line.trim();
    if line.is_empty() || line.starts_with([';', '#']) {
        Some(Line::Blank)
    } else if let Some(rest) = line.strip_prefix('[') {
        let name = rest.strip_suffix(']')?.trim();
        (!name.is_empty()).then_some(Line::Header(name))
    } else {
        let (key, value) = line.split_once('=')?;
        (!key.is_empty()).then(|| Line::Entry(key.trim(), value.trim()))
    }
}

/// Whether the sections hold just the last value that the text gives each key under each header.
fn agrees(sections: &[Section], text: &str) -> bool {
    let (mut expected, mut header) = (BTreeMap::new(), "");
    for line in text.lines().filter_map(classify) {
        match line {
            Line::Blank => {}
            Line::Header(name) => header = name,
            Line::Entry(key, value) => _ = expected.insert((header, key), value),
        }
    }
    let all_expected = sections.iter().all(|Section { name, values }| {
        values.iter().all(|(key, value)| expected.remove(&(name, key)) == Some(value))
    });
    all_expected && expected.is_empty()
}

#[morphcheck::metamorphic(ensures(out.iter().all(|sections| agrees(sections, text))), runtime = false)]
fn parse(text: &str) -> Result<Vec<Section>, Error> {
    let mut sections: Vec<Section> = Vec::new();
    let mut current = None;
    for (number, line) in (1..).zip(text.lines()) {
        match classify(line).ok_or(Error::BadLine(number))? {
            Line::Blank => {}
            Line::Header(name) => match sections.iter().position(|section| section.name == name) {
                Some(_) if crate::is_buggy() => {}
                Some(earlier) => current = Some(earlier),
                None => {
                    current = Some(sections.len());
                    sections.push(Section { name: name.into(), values: BTreeMap::new() });
                }
            },
            Line::Entry(key, value) => {
                let section = current.ok_or(Error::KeyOutsideSection(number))?;
                sections[section].values.insert(key.into(), value.into());
            }
        }
    }
    Ok(sections)
}

#[test]
fn parses_sections() {
    let sections = parse("; settings\n[server]\nname = demo\nport = 8080\n\n[log]\nlevel = info\n").unwrap();
    assert_eq!(sections[0].values["port"], "8080");
    assert_eq!(sections[1].name, "log");
}

#[test]
fn the_fault_is_real() {
    let text: String = "v=k\n]a[\n]b[\n]a[".chars().rev().collect();
    assert_eq!(!agrees(&parse(&text).unwrap(), &text), crate::is_buggy());
}
