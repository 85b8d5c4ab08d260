//! Saying what the steps did to an argument that is too long to compare by eye.

use super::diff::diff;
use super::message::cut;
use crate::support::{CollectVec, sort_by, sorted_positions};
use crate::value::Value;

/// How many changed elements are shown, and how much of each.
const MAX_SHOWN: usize = 5;
const MAX_ELEMENT: usize = 70;

/// How the argument `name` differs between these two `Debug` texts, in a few lines.
pub(super) fn change(name: &str, before: &str, after: &str) -> String {
    match (Value::parse(before), Value::parse(after)) {
        (Some(before), Some(after)) => between(name, &before, &after),
        _ => format!("{name}:\n{}", diff(before, after)),
    }
}

fn show(value: &Value) -> String {
    cut(&value.to_string(), MAX_ELEMENT)
}

fn is_same(a: &Value, b: &Value) -> bool {
    a.to_string() == b.to_string()
}

fn between(place: &str, before: &Value, after: &Value) -> String {
    if let (Value::List(kind, old), Value::List(_, new)) = (before, after) {
        let texts = |items: &[Value]| items.iter().map(Value::to_string).collect_vec();
        let part = |items: &[Value]| show(&Value::List(*kind, items.to_vec()));
        let (unit, a, b) = (if before.is_text() { "chars" } else { "elements" }, texts(old), texts(new));
        let changed: Vec<usize> = (0..a.len()).filter(|&at| a.get(at) != b.get(at)).collect_vec();
        if a.len() != b.len() {
            let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
            let end =
                a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(|(a, b)| a == b).count();
            let (gone, come) = (&old[start..old.len() - end], &new[start..new.len() - end]);
            return match (gone, come) {
                ([], _) => format!("{place} got {} at index {start}", part(come)),
                (_, []) => format!("{place} lost {} at index {start}", part(gone)),
                _ => format!(
                    "{place} went from {} to {} {unit}; at index {start}, {} became {}",
                    a.len(),
                    b.len(),
                    part(gone),
                    part(come)
                ),
            };
        }
        if let [only] = changed[..] {
            return between(&format!("{place}[{only}]"), &old[only], &new[only]);
        }
        if let Some(how) = reordering(&a, &b, &changed) {
            return format!("{place}, of {} {unit}: {how}", a.len());
        }
        let lines = changed
            .iter()
            .take(MAX_SHOWN)
            .map(|&at| format!("\n  [{at}]: {} → {}", show(&old[at]), show(&new[at])));
        return format!(
            "{} of the {} {unit} of {place} differ:{}",
            changed.len(),
            a.len(),
            lines.collect::<String>()
        );
    }
    let (old, new) = (before.members(), after.members());
    if old.is_empty() || old.len() != new.len() || before.variant() != after.variant() {
        return format!("{place}: {} → {}", show(before), show(after));
    }
    let changed = old.iter().zip(&new).filter(|(old, new)| !is_same(old.1, new.1)).take(MAX_SHOWN);
    changed
        .map(|((name, old), (_, new))| between(&format!("{place}.{name}"), old, new))
        .collect_vec()
        .join("\n")
}

/// Which elements moved, if that is all that happened. `changed` has the indices at which the lists differ.
fn reordering(a: &[String], b: &[String], changed: &[usize]) -> Option<String> {
    let sorted =
        |list: &[String]| sorted_positions(changed.len(), &|i, j| list[changed[i]].cmp(&list[changed[j]]));
    let mut moves: Vec<(usize, usize)> =
        sorted(a).into_iter().zip(sorted(b)).map(|(i, j)| (changed[i], changed[j])).collect_vec();
    moves.iter().all(|&(from, to)| a[from] == b[to]).then_some(())?;
    sort_by(&mut moves, &Ord::cmp);
    let (first, last) = (*changed.first()?, *changed.last()?);
    let (old, new) = (&a[first..=last], &b[first..=last]);
    Some(match changed.len() {
        2 => format!("[{first}] and [{last}] changed places"),
        _ if a.iter().eq(b.iter().rev()) => "it was reversed".to_owned(),
        _ if old[1..] == new[..new.len() - 1] => format!("[{first}] moved to [{last}]"),
        _ if new[1..] == old[..old.len() - 1] => format!("[{last}] moved to [{first}]"),
        count => {
            let shown: Vec<String> =
                moves.iter().take(2 * MAX_SHOWN).map(|(from, to)| format!("[{from}] → [{to}]")).collect_vec();
            format!("{count} moved\n  {}{}", shown.join(", "), if count > shown.len() { ", …" } else { "" })
        }
    })
}

#[cfg(test)]
mod tests {
    use super::change;

    #[test]
    fn each_kind_of_change_is_named() {
        for (after, expected) in [
            ("[[1], [5], [3], [4], [2]]", "xs, of 5 elements: [1] and [4] changed places"),
            ("[[5], [4], [3], [2], [1]]", "xs, of 5 elements: it was reversed"),
            ("[[1], [3], [4], [2], [5]]", "xs, of 5 elements: [1] moved to [3]"),
            (
                "[[2], [1], [4], [3], [5]]",
                "xs, of 5 elements: 4 moved\n  [0] → [1], [1] → [0], [2] → [3], [3] → [2]",
            ),
            ("[[1], [2], [3, 0], [4], [5]]", "xs[2] got [0] at index 1"),
            ("[[1], [2], [5]]", "xs lost [[3], [4]] at index 2"),
            (
                "[[1], [2], [3], [8], [9]]",
                "2 of the 5 elements of xs differ:\n  [3]: [4] → [8]\n  [4]: [5] → [9]",
            ),
        ] {
            assert_eq!(change("xs", "[[1], [2], [3], [4], [5]]", after), expected);
        }
        assert_eq!(
            change("p", r#"P { id: 1, name: "ab" }"#, r#"P { id: 1, name: "acb" }"#),
            r#"p.name got "c" at index 1"#
        );
    }

    #[crate::metamorphic(crate = crate, requires(a != b), ensures(!out.is_empty() && out.len() < 4000))]
    fn any_change_gets_a_short_account(a: &[(Option<u8>, String)], b: &[(Option<u8>, String)]) -> String {
        change("xs", &format!("{a:?}"), &format!("{b:?}"))
    }
}
