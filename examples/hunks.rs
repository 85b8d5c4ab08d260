//! A parser that random text never gets into. One example does, and `label` and `cover` show how far the cases went.
//!
//! `cargo morphcheck stats --example hunks --html stats.html`

#[derive(Debug, Default, PartialEq)]
struct Hunk {
    start: u16,
    removed: usize,
    added: usize,
}

#[derive(Debug, PartialEq)]
enum Error {
    NoHeader,
    BadHeader,
    BadLine,
    Overlap,
    TooMany,
}

/// The hunks of a patch. Each has a header such as `@@ 12 @@`, and then lines that begin with a space, `-` or `+`.
#[morphcheck::metamorphic(
    example(patch = "@@ 3 @@\n kept\n-old\n+new\n"),
    line_ends: equivalent(patch = patch.replace("\r\n", "\n").replace('\n', "\r\n")) if !patch.contains("\r\r"),
    ensures(out.iter().all(|hunks| hunks.is_sorted_by_key(|hunk| hunk.start))),
    label(out.map(|hunks| hunks.len().min(4))),
    cover(out.is_ok_and(|hunks| hunks.len() >= 2), 0.05),
)]
fn parse(patch: &str) -> Result<Vec<Hunk>, Error> {
    let mut hunks: Vec<Hunk> = Vec::new();
    for line in patch.lines() {
        if let Some(header) = line.strip_prefix("@@ ") {
            let start =
                header.strip_suffix(" @@").and_then(|number| number.parse().ok()).ok_or(Error::BadHeader)?;
            if hunks.last().is_some_and(|last| last.start >= start) {
                return Err(Error::Overlap);
            }
            if hunks.len() == 1000 {
                return Err(Error::TooMany);
            }
            hunks.push(Hunk { start, ..Hunk::default() });
            continue;
        }
        let hunk = hunks.last_mut().ok_or(Error::NoHeader)?;
        match line.chars().next() {
            Some('-') => hunk.removed += 1,
            Some('+') => hunk.added += 1,
            Some(' ') => {}
            _ => return Err(Error::BadLine),
        }
    }
    Ok(hunks)
}

fn main() {
    println!("{:?}", parse(&std::io::read_to_string(std::io::stdin()).expect("the input is text")));
}
