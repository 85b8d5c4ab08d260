//! Merges learned properties into a model file, preserving the user's edits.
//!
//! The file ends with a mark (a short hash) for each learned property. If a marked property is missing, the user
//! deleted it and it is not added again. A property without a mark was written by the user and is never changed.

use std::collections::BTreeSet;

use morphcheck::__private::cli::{Formula, MODEL_FORMAT, ModelLine, Section, stable_hash};

const HEADER: &str = "\
# What seemed always true of `OWNER` in its passing tests. Delete what is not meant, and commit this file.
# A call that meets `seen` and `before` must meet `always` and `after`. Every call must meet an `always` that relates
# two quantities.";
const FOOTER: &str = "# How `cargo morphcheck learn` knows what you have deleted or added.";
const MARKS_PER_LINE: usize = 12;

pub struct Merged {
    pub text: String,
    pub properties: usize,
    pub added: Vec<String>,
    pub dropped: Vec<String>,
    /// How many learned properties were left out because the user had deleted or rewritten them.
    pub suppressed: usize,
}

fn line(section: &Section, formula: &Formula) -> String {
    format!("{section}: {formula}")
}

/// Two marks for a property: an exact one, and a loose one that stays the same when only its bounds change.
fn marks(section: &Section, formula: &Formula) -> [String; 2] {
    let is_entry = matches!(section, Section::Seen | Section::Before(_));
    let subject = match formula {
        Formula::Between(parts) => format!("{} in", parts[1]),
        Formula::Contains(parts) if matches!(parts[0], Formula::Constant(_)) => format!("{} in", parts[1]),
        Formula::Binary(operator, parts) if is_entry && matches!(parts[1], Formula::Constant(_)) => {
            format!("{} {}", parts[0], if *operator == "==" { "in" } else { operator })
        }
        _ => formula.to_string(),
    };
    [line(section, formula), format!("{section}: {subject}")]
        .map(|text| format!("{:06x}", stable_hash(0, &text) >> 40))
}

/// Merges `learned` into the lines `old` of the existing file. `old` is empty for a new file.
pub fn merge(
    old: &[(String, ModelLine)],
    owner: &str,
    tested: &[&str],
    learned: &[(Section, Formula)],
) -> Merged {
    let marked = old
        .iter()
        .filter_map(|(_, parsed)| if let ModelLine::Learned(marks) = parsed { Some(marks) } else { None });
    let mut marked: BTreeSet<String> = marked.flatten().cloned().collect();
    let (mut lines, mut dropped) = (Vec::<(String, Option<&Section>)>::new(), Vec::new());
    let mut present = BTreeSet::new();
    for (text, parsed) in old {
        match parsed {
            ModelLine::Rule(section, formula) => {
                let [exact, loose] = marks(section, formula);
                if marked.contains(&exact)
                    && !learned.iter().any(|new| (&new.0, &new.1) == (section, formula))
                {
                    marked.retain(|mark| *mark != exact && *mark != loose);
                    dropped.push(line(section, formula));
                } else {
                    present.extend([exact, loose]);
                    lines.push((text.clone(), Some(section)));
                }
            }
            ModelLine::Blank | ModelLine::Unreadable(_) if text != FOOTER => lines.push((text.clone(), None)),
            ModelLine::Format => lines.push((text.clone(), None)),
            _ => {}
        }
    }
    while lines.pop_if(|(text, _)| text.is_empty()).is_some() {}
    if !old.iter().any(|(_, parsed)| *parsed == ModelLine::Format) {
        let header = HEADER.replace("OWNER", owner) + &format!("\nformat {MODEL_FORMAT}");
        lines.splice(..0, header.lines().map(|text| (text.to_owned(), None)));
    }
    let format = lines.iter().position(|(text, _)| text.starts_with("format ")).unwrap_or(0);
    lines.insert(format + 1, (format!("tested: {}", tested.join(", ")), None));
    let (mut added, mut suppressed) = (Vec::new(), 0);
    let earlier = marked.clone();
    for (section, formula) in learned {
        let [exact, loose] = marks(section, formula);
        if present.contains(&exact) {
            continue;
        }
        if earlier.contains(&loose) || present.contains(&loose) {
            suppressed += 1;
            continue;
        }
        let last = |wanted: &dyn Fn(&Section) -> bool| {
            lines.iter().rposition(|(_, known)| known.is_some_and(wanted))
        };
        let beside = last(&|known| known == section)
            .or_else(|| last(&|known| known.method() == section.method() && section.method().is_some()));
        let at = beside.map_or_else(
            || {
                lines.push((String::new(), None));
                lines.len()
            },
            |at| at + 1,
        );
        lines.insert(at, (line(section, formula), Some(section)));
        added.push(line(section, formula));
        marked.extend([exact, loose]);
    }
    let properties = lines.iter().filter(|(_, section)| section.is_some()).count();
    let marked: Vec<String> = marked.into_iter().collect();
    let mark_lines = marked.chunks(MARKS_PER_LINE).map(|marks| format!("learned: {}", marks.join(" ")));
    let mut all: Vec<String> = lines
        .into_iter()
        .map(|(text, _)| text)
        .chain([String::new(), FOOTER.to_owned()])
        .chain(mark_lines)
        .collect();
    all.dedup_by(|next, last| next.is_empty() && last.is_empty());
    Merged { text: all.join("\n") + "\n", properties, added, dropped, suppressed }
}

#[cfg(test)]
mod tests {
    use morphcheck::__private::cli::read_lines;

    use super::*;

    fn relearned(old: &str, learned: &[&str]) -> String {
        let property = |text: &&str| match read_lines(text.as_bytes()).unwrap().remove(0).1 {
            ModelLine::Rule(section, formula) => (section, formula),
            other => panic!("{other:?}"),
        };
        merge(
            &read_lines(old.as_bytes()).unwrap(),
            "T",
            &["m"],
            &learned.iter().map(property).collect::<Vec<_>>(),
        )
        .text
    }

    fn properties(text: &str) -> Vec<&str> {
        let mut lines: Vec<&str> = text
            .lines()
            .filter(|line| ["always", "before", "after"].iter().any(|head| line.starts_with(head)))
            .collect();
        lines.sort_unstable();
        lines
    }

    const ALL: [&str; 4] = [
        "after m: self.a == 1",
        "always: self.a <= self.b",
        "always: self.b == 2 * self.c",
        "before m: 1 <= x <= 5",
    ];

    /// In each round some of the properties are learned, and then the user deletes some.
    #[morphcheck::metamorphic(cases = 200)]
    fn what_is_deleted_stays_deleted(rounds: &[([bool; 4], [bool; 4])]) {
        let (mut text, mut deleted) = (String::new(), Vec::new());
        let chosen =
            |flags: [bool; 4]| ALL.into_iter().zip(flags).filter_map(|(line, flag)| flag.then_some(line));
        for &(learns, deletes) in rounds.iter().take(5) {
            let learned: Vec<&str> = chosen(learns).collect();
            text = relearned(&text, &learned);
            assert_eq!(
                properties(&text),
                learned.iter().copied().filter(|line| !deleted.contains(line)).collect::<Vec<_>>()
            );
            assert_eq!(relearned(&text, &learned), text);
            for line in chosen(deletes).filter(|line| learned.contains(line)) {
                text = text.replace(&format!("{line}\n"), "");
                deleted.push(line);
            }
        }
    }

    #[test]
    fn a_persons_lines_and_comments_stay_and_a_deleted_range_does_not_return_with_new_bounds() {
        let first = relearned("", &["before m: 1 <= x <= 5", "before m: 1 <= y <= 5", "before m: z == 5"]);
        let edited = first
            .replace("before m: 1 <= x <= 5\n", "# mine\nalways: self.a>0 # why\n")
            .replace("1 <= y <= 5", "0 <= y <= 99");
        let second = relearned(
            &edited.replace('\n', "\r\n"),
            &["before m: 1 <= x <= 9", "before m: 1 <= y <= 9", "before m: 1 <= z <= 9"],
        );
        assert_eq!(
            properties(&second),
            ["always: self.a>0 # why", "before m: 0 <= y <= 99", "before m: 1 <= z <= 9"]
        );
        assert!(second.contains("# mine"));
    }
}
