//! A parser for the unified diff of one file.
//!
//! Fault: the buffer of lines is not emptied after a hunk, so each hunk also gets the lines of those before.
//!
//! Least input: two hunks, the first with one line and the second with none.

#[derive(Clone, Debug, PartialEq)]
enum Line {
    Context(String),
    Removed(String),
    Added(String),
}

#[derive(Debug, PartialEq)]
struct Range {
    start: usize,
    count: usize,
}

#[derive(Debug, PartialEq)]
struct Hunk {
    old: Range,
    new: Range,
    lines: Vec<Line>,
}

#[derive(Debug, PartialEq)]
enum Error {
    NoHunk,
    BadHeader,
    BadLine,
    Truncated,
}

impl Hunk {
    fn matches_its_header(&self) -> bool {
        self.lines.iter().filter(|line| !matches!(line, Line::Added(_))).count() == self.old.count
            && self.lines.iter().filter(|line| !matches!(line, Line::Removed(_))).count() == self.new.count
    }
}

fn range(text: &str) -> Option<Range> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    Some(Range { start: start.parse().ok()?, count: count.parse().ok()? })
}

fn header(line: &str) -> Option<(Range, Range)> {
    let (ranges, _heading) = line.strip_prefix("@@ -")?.split_once(" @@")?;
    let (old, new) = ranges.split_once(" +")?;
    Some((range(old)?, range(new)?))
}

#[morphcheck::metamorphic(ensures(out.iter().flatten().all(Hunk::matches_its_header)), runtime = false)]
fn parse(text: &str) -> Result<Vec<Hunk>, Error> {
    // A line that starts with a backslash is a remark on a missing newline.
    let mut input = text.lines().filter(|line| !line.starts_with('\\')).peekable();
    input.next_if(|line| line.starts_with("--- "));
    input.next_if(|line| line.starts_with("+++ "));
    let (mut hunks, mut buffer) = (Vec::new(), Vec::new());
    while let Some(line) = input.next() {
        let (old, new) = header(line).ok_or(Error::BadHeader)?;
        let mut due = (old.count, new.count);
        while due != (0, 0) {
            let (line, rest) = match (input.next().ok_or(Error::Truncated)?.split_at_checked(1), due) {
                (Some((" ", text)), (1.., 1..)) => (Line::Context(text.into()), (due.0 - 1, due.1 - 1)),
                (Some(("-", text)), (1.., _)) => (Line::Removed(text.into()), (due.0 - 1, due.1)),
                (Some(("+", text)), (_, 1..)) => (Line::Added(text.into()), (due.0, due.1 - 1)),
                _ => return Err(Error::BadLine),
            };
            buffer.push(line);
            due = rest;
        }
        let lines = if crate::is_buggy() { buffer.clone() } else { std::mem::take(&mut buffer) };
        hunks.push(Hunk { old, new, lines });
    }
    if hunks.is_empty() { Err(Error::NoHunk) } else { Ok(hunks) }
}

#[test]
fn parses_a_hunk() {
    let hunks = parse("--- a/list.txt\n+++ b/list.txt\n@@ -3,2 +3,2 @@\n apples\n-pears\n+plums\n").unwrap();
    assert_eq!(hunks[0].old, Range { start: 3, count: 2 });
    assert_eq!(hunks[0].lines[2], Line::Added("plums".into()));
    assert_eq!(parse("@@ -0,0 +1 @@\n+hello\n").unwrap()[0].new, Range { start: 1, count: 1 });
}

#[test]
fn the_fault_is_real() {
    let text: String = "@@ 0,2+ 0,2- @@\n \n@@ 1+ 1- @@".chars().rev().collect();
    assert_eq!(!parse(&text).unwrap().iter().all(Hunk::matches_its_header), crate::is_buggy());
}
