//! Showing where two long outputs differ.

use crate::support::CollectVec;
use crate::value::Tokens;

/// How many unchanged pieces stand beside a change.
const CONTEXT: usize = 2;
const MAX_LINES: usize = 30;
/// How many pieces of each side are aligned. The work is quadratic in this.
const MAX_ALIGNED: usize = 500;

/// The elements and lines of a `Debug` text. Long ones are cut into pieces of equal length.
fn pieces(text: &str) -> Vec<String> {
    let parts = text.split_inclusive(", ").flat_map(|part| part.split_inclusive("\\n"));
    let parts: Vec<Vec<char>> = parts.map(|part| part.trim_end().chars().collect_vec()).collect_vec();
    parts.iter().flat_map(|part| part.chunks(80)).map(String::from_iter).collect_vec()
}

/// Each piece of either side, marked `-`, `+` or with a space, along a longest common subsequence.
fn align<'a>(a: &'a [String], b: &'a [String]) -> Vec<(char, &'a str)> {
    let mut common = vec![vec![0_u16; b.len() + 1]; a.len() + 1];
    for i in (0..a.len()).rev() {
        for j in (0..b.len()).rev() {
            common[i][j] =
                if a[i] == b[j] { common[i + 1][j + 1] + 1 } else { common[i + 1][j].max(common[i][j + 1]) };
        }
    }
    let (mut i, mut j, mut marked) = (0, 0, Vec::new());
    while i < a.len() || j < b.len() {
        let mark = match (a.get(i), b.get(j)) {
            (left, right) if left == right => ' ',
            (Some(_), Some(_)) if common[i + 1][j] >= common[i][j + 1] => '-',
            (_, None) => '-',
            _ => '+',
        };
        marked.push((mark, if mark == '+' { b[j].as_str() } else { a[i].as_str() }));
        i += usize::from(mark != '+');
        j += usize::from(mark != '-');
    }
    marked
}

pub(super) fn diff(expected: &str, new: &str) -> String {
    let (a, b) = (pieces(expected), pieces(new));
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count().saturating_sub(CONTEXT + 1);
    let window = |side: &[String]| start..side.len().min(start + MAX_ALIGNED);
    let marked = align(&a[window(&a)], &b[window(&b)]);
    let mut lines: Vec<String> = Vec::new();
    for (i, (mark, piece)) in marked.iter().enumerate() {
        let mut near = marked.iter().take(i + CONTEXT + 1).skip(i.saturating_sub(CONTEXT));
        if near.any(|(mark, _)| *mark != ' ') && lines.len() < MAX_LINES {
            lines.push(format!("{mark} {piece}"));
        } else if lines.last().is_none_or(|last| last != "  …") {
            lines.push("  …".to_owned());
        }
    }
    lines.join("\n")
}

/// Names the float that differs most. A diff may be full of others that differ only by rounding.
pub(super) fn largest_gap(expected: &Tokens, new: &Tokens) -> Option<String> {
    let pairs = expected.floats().zip(new.floats()).enumerate().filter(|(_, (a, b))| a.total_cmp(b).is_ne());
    let (at, (a, b)) = pairs.max_by(|(_, x), (_, y)| (x.0 - x.1).abs().total_cmp(&(y.0 - y.1).abs()))?;
    expected.is_shaped_like(new).then(|| format!("the float at index {at} is {b:?}, and not {a:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_shown_in_its_context() {
        let mut xs: Vec<u32> = (0..5000).collect();
        let before = format!("{xs:?}");
        xs[4900] = 7;
        let expected = "  …\n  4898,\n  4899,\n- 4900,\n+ 7,\n  4901,\n  4902,\n  …";
        assert_eq!(diff(&before, &format!("{xs:?}")), expected);
    }

    #[test]
    fn the_float_that_differs_most_is_named() {
        let gap = |a, b| largest_gap(&Tokens::of_text(a), &Tokens::of_text(b));
        assert_eq!(
            gap("[0.3, 1.0, NaN]", "[0.31, 2.0, NaN]").unwrap(),
            "the float at index 1 is 2.0, and not 1.0"
        );
        assert_eq!([gap("[1.0]", "[2.0, 3.0]"), gap("(1, 0.5)", "(2, 0.5)")], [None, None]);
    }

    #[crate::metamorphic(crate = crate, ensures(out == (a.to_vec(), b.to_vec())))]
    fn both_sides_can_be_read_back(a: &[String], b: &[String]) -> (Vec<String>, Vec<String>) {
        let marked = align(a, b);
        let without =
            |other| marked.iter().filter(|line| line.0 != other).map(|line| line.1.to_owned()).collect();
        (without('+'), without('-'))
    }
}
