//! The text of a regression file.
//!
//! ```text
//! format 1
//! xs = [0, 1], limit = 3 | permutative: [1, 0]
//! ```
//!
//! Each line is one entry: the arguments, then the test that failed and what its steps drew. Changes keep every
//! other line byte for byte, whether it can be read or not.

use crate::report::storage::{self, BOM, Refusal, content, lines};
use crate::support::CollectVec;
use crate::value::{StrategyText, Value, ValueReader};

pub(super) const FORMAT: u64 = 1;
const COMMENT: &str = "# Inputs that once failed. morphcheck replays them first: commit this file.";

#[derive(Debug, PartialEq)]
pub(super) struct Entry {
    pub(super) arguments: Vec<(String, Value)>,
    /// The test that the operands belong to. Empty if there are no operands.
    pub(super) test: String,
    pub(super) operands: Vec<Value>,
}

/// What a file holds, with the number of each line.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Contents {
    pub(super) entries: Vec<(usize, Entry)>,
    pub(super) problems: Vec<(usize, String)>,
    has_format: bool,
}

impl Entry {
    pub(super) fn to_line(&self) -> Option<String> {
        let text = |value: &Value| value.to_text(StrategyText::AsValues);
        let arguments = self.arguments.iter().map(|(name, value)| Some(format!("{name} = {}", text(value)?)));
        let mut line = arguments.collect::<Option<Vec<_>>>()?.join(", ");
        if !self.operands.is_empty() {
            let operands = self.operands.iter().map(text).collect::<Option<Vec<_>>>()?;
            line = format!("{line} | {}: {}", self.test, operands.join(", "));
        }
        Some(line)
    }

    fn parse(line: &str) -> Result<Self, String> {
        let mut reader = ValueReader::new(line);
        let mut entry = Self { arguments: Vec::new(), test: String::new(), operands: Vec::new() };
        while entry.arguments.is_empty() || reader.eat(",") {
            let name = reader.name()?.to_owned();
            reader.expect("=")?;
            entry.arguments.push((name, reader.value()?));
        }
        if reader.eat("|") {
            reader.name()?.clone_into(&mut entry.test);
            reader.expect(":")?;
            while entry.operands.is_empty() || reader.eat(",") {
                entry.operands.push(reader.value()?);
            }
        }
        let is_whole = reader.is_done() || reader.eat("#");
        if is_whole { Ok(entry) } else { Err(reader.unexpected("`,` or the end of the line")) }
    }
}

pub(super) fn parse(file: &[u8]) -> Result<Contents, Refusal> {
    storage::refuse_utf16(file)?;
    let mut contents = Contents::default();
    for (number, line) in (1..).zip(lines(file).map(content)) {
        match str::from_utf8(line) {
            _ if line.is_empty() || line.starts_with(b"#") => {}
            Err(_) => contents.problems.push((number, "the line is not UTF-8".to_owned())),
            Ok(line) if storage::is_format(line, FORMAT).map_err(|why| (number, why))? => {
                contents.has_format = true;
            }
            Ok(line) => match storage::refuse_conflict(line).and_then(|()| Entry::parse(line)) {
                Ok(entry) => contents.entries.push((number, entry)),
                Err(problem) => contents.problems.push((number, problem)),
            },
        }
    }
    Ok(contents)
}

/// The file with one line added and, if given, one removed. `None` if that changes nothing.
pub(super) fn changed(file: &[u8], add: &str, remove: Option<&str>) -> Result<Option<Vec<u8>>, Refusal> {
    let contents = parse(file)?;
    let is_crlf = lines(file).next().is_some_and(|line| line.ends_with(b"\r\n"));
    let newline: &[u8] = if is_crlf { b"\r\n" } else { b"\n" };
    let body = file.strip_prefix(BOM).unwrap_or(file);
    let mut kept: Vec<&[u8]> = lines(body).collect_vec();
    let is_new = !kept.iter().any(|line| content(line) == add.as_bytes());
    if is_new {
        // In sorted order, so that two branches seldom add at the same place.
        let mut places = contents.entries.iter().map(|(number, _)| number - 1);
        let later = places.find(|&at| content(kept[at]) > add.as_bytes());
        kept.insert(later.unwrap_or(kept.len()), add.as_bytes());
    }
    let position = |text: &str| kept.iter().position(|line| content(line) == text.as_bytes());
    let removed = remove.filter(|&remove| remove != add).and_then(position);
    if removed.map(|at| kept.remove(at)).is_none() && !is_new {
        return Ok(None);
    }
    let format = format!("format {FORMAT}");
    if !contents.has_format {
        kept.splice(..0, [COMMENT.as_bytes(), format.as_bytes()]);
    }
    let mut changed = file[..file.len() - body.len()].to_vec();
    for line in kept {
        changed.extend(line);
        changed.extend(if matches!(line.last(), Some(b'\n' | b'\r')) { &[] } else { newline });
    }
    Ok(Some(changed))
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALID: &str = "# note\nformat 1\nxs = [0, -1.5e3, \"a\\u{301}\"], p = P { x: Some('\\''), y: (1,) } | swap: @7sc, true\nn = 1\n";

    fn entries(file: &[u8]) -> Vec<String> {
        let entries = parse(file).unwrap_or_default().entries;
        let mut lines: Vec<_> = entries.iter().filter_map(|(_, entry)| entry.to_line()).collect();
        lines.sort();
        lines
    }

    /// Fuzzes the parser with edits of a valid file. It must not panic, and a save must lose nothing.
    #[crate::metamorphic(crate = crate, cases = 3000)]
    fn any_edit_is_read_or_reported(edits: &[(u8, u8, Vec<u8>)], pieces: &[(u8, u8)]) {
        const PIECES: [&str; 16] = [
            "[", "(", "{", "\"", "'", "\\", "\\u{", "@", "|", ",", "\n", "\r\n", "format 2", "r#",
            "\u{feff}", "-",
        ];
        let mut file = VALID.as_bytes().to_vec();
        let pieces = pieces.iter().map(|&(at, piece)| (at, 0, PIECES[usize::from(piece) % 16].as_bytes()));
        let edits = edits.iter().map(|(at, cut, bytes)| (*at, *cut, &bytes[..]));
        for (at, cut, bytes) in edits.chain(pieces).take(4) {
            let at = usize::from(at) * 7 % (file.len() + 1);
            file.splice(at..(at + usize::from(cut % 4)).min(file.len()), bytes.iter().copied());
        }
        let Ok(saved) = changed(&file, "new = 0", None) else { return };
        let saved = saved.expect("the line is new");
        let is_kept = |old: &[u8]| old.is_empty() || lines(&saved).any(|line| content(line) == old);
        assert!(lines(&file).map(content).all(is_kept));
        assert_eq!(entries(&saved).len(), entries(&file).len() + 1);
    }

    #[test]
    fn line_ends_a_bom_blank_lines_and_order_do_not_matter() {
        let reversed: Vec<&str> = VALID.lines().rev().collect();
        for file in [
            VALID.replace('\n', "\r\n"),
            VALID.replace('\n', "\r"),
            format!("\u{feff}{VALID}"),
            VALID.replace('\n', " \n\n\t"),
            reversed.join("\n"),
        ] {
            assert_eq!(entries(file.as_bytes()), entries(VALID.as_bytes()));
            assert_eq!(parse(file.as_bytes()).unwrap().problems, []);
        }
        assert_eq!(entries(VALID.as_bytes()).len(), 2);
    }

    #[test]
    fn a_change_keeps_the_bom_the_line_ends_and_the_order() {
        let old = "\u{feff}format 1\r\na = 1\r\nbad\r\na = 9";
        let file = changed(old.as_bytes(), "a = 5", Some("a = 1")).unwrap().unwrap();
        assert_eq!(String::from_utf8(file).unwrap(), "\u{feff}format 1\r\nbad\r\na = 5\r\na = 9\r\n");
        assert_eq!(changed(b"format 1\na = 5\n", "a = 5", Some("a = 5")), Ok(None));
    }
}
