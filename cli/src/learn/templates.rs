//! The forms that a property can take. Each function proposes a formula if the samples suggest it, and the caller
//! verifies it.

use super::variables::{Kind, Variable};

/// With this many samples, an ordering holds in all of them by chance only about one time in a hundred.
pub(super) const MIN_SAMPLES: usize = 7;
/// An equation is not treated as a coincidence if its variables take at least this many distinct values.
pub(super) const MIN_DISTINCT_VALUES: usize = 3;
/// The most values that a `[..].contains(x)` property may list.
const MAX_LISTED_VALUES: usize = 4;

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1.0)
}

/// The values of `variables` in each sample where all of them are numbers.
fn rows<const N: usize>(variables: [&Variable; N]) -> impl Iterator<Item = [f64; N]> + Clone {
    (0..variables[0].numbers.len()).filter_map(move |row| {
        let values = variables.map(|variable| variable.numbers[row]);
        values.iter().all(Option::is_some).then(|| values.map(Option::unwrap_or_default))
    })
}

fn distinct_count(values: impl Iterator<Item = f64>) -> usize {
    values.map(f64::to_bits).collect::<rustc_hash::FxHashSet<_>>().len()
}

fn plus(amount: f64) -> String {
    match amount {
        0.0 => String::new(),
        ..0.0 => format!(" - {}", -amount),
        _ => format!(" + {amount}"),
    }
}

/// Whether `a` and `b` are equal in every sample where both have a value.
pub(super) fn are_equal(a: &Variable, b: &Variable) -> bool {
    match (a.kind, b.kind) {
        (Kind::Number, Kind::Number) => {
            rows([a, b]).all(|[a, b]| is_close(a, b)) && rows([a, b]).next().is_some()
        }
        (own, other) => own == other && a.texts == b.texts,
    }
}

/// Proposes `a == b`, if the values vary enough for that to be meaningful.
pub(super) fn equal(a: &Variable, b: &Variable) -> Option<String> {
    let distinct_count = if a.kind == Kind::Number {
        distinct_count(rows([a, b]).map(|[a, _]| a))
    } else {
        a.distinct_count()
    };
    (are_equal(a, b) && distinct_count >= if a.kind == Kind::Flag { 2 } else { MIN_DISTINCT_VALUES })
        .then(|| format!("{} == {}", a.text, b.text))
}

/// Proposes `a == k * b + c`, for a small integer `k` and an integer `c`. Unless `k` is 1, `b` must take at least
/// `needed` distinct values.
pub(super) fn linear(a: &Variable, b: &Variable, needed: usize) -> Option<String> {
    let mut rows = rows([a, b]);
    let ([a0, b0], all) = (rows.clone().next()?, rows.clone());
    let [a1, b1] = rows.find(|[_, b]| *b != b0)?;
    let factor = (a1 - a0) / (b1 - b0);
    let offset = a0 - factor * b0;
    let needed = if factor == 1.0 { MIN_DISTINCT_VALUES } else { needed };
    let fits = factor != 0.0 && factor.fract() == 0.0 && factor.abs() <= 1000.0 && offset.fract() == 0.0;
    let times = if factor == 1.0 { String::new() } else { format!("{factor} * ") };
    (fits
        && all.clone().all(|[a, b]| is_close(a, factor * b + offset))
        && distinct_count(all.map(|[_, b]| b)) >= needed)
        .then(|| format!("{} == {times}{}{}", a.text, b.text, plus(offset)))
}

/// Proposes `a == b + c` or `a == b - c`.
pub(super) fn sum(a: &Variable, b: &Variable, c: &Variable) -> Option<String> {
    let rows = rows([a, b, c]);
    let (sign, _) = [("+", 1.0), ("-", -1.0)]
        .into_iter()
        .find(|(_, sign)| rows.clone().all(|[a, b, c]| is_close(a, b + sign * c)))?;
    let distinct_counts = [0, 1, 2].map(|column| distinct_count(rows.clone().map(|row| row[column])));
    let varies_enough = distinct_counts.iter().filter(|&&count| count >= MIN_DISTINCT_VALUES).count() >= 2
        && rows.clone().any(|[_, b, c]| b != 0.0 && c != 0.0);
    (varies_enough && rows.count() >= MIN_SAMPLES)
        .then(|| format!("{} == {} {sign} {}", a.text, b.text, c.text))
}

/// Proposes `flag == (a == b)` or `flag == (a != b)`. If `b` is `None`, zero takes its place.
pub(super) fn flag_of(flag: &Variable, a: &Variable, b: Option<&Variable>) -> Option<String> {
    let is_equal = |row: usize| Some(a.numbers[row]? == b.map_or(Some(0.0), |b| b.numbers[row])?);
    let agrees = |row| Some(is_equal(row)? == (flag.texts[row].as_deref()? == "true"));
    let first = agrees(0)?;
    let (operator, other) = (if first { "==" } else { "!=" }, b.map_or("0", |b| &b.text));
    (flag.distinct_count() == 2
        && flag.texts.len() >= MIN_SAMPLES
        && (0..flag.texts.len()).all(|row| agrees(row) == Some(first)))
    .then(|| format!("{} == ({} {operator} {other})", flag.text, a.text))
}

/// The strongest of `==`, `<`, `<=`, `>` and `>=` that always holds.
pub(super) fn order(a: &Variable, b: &Variable) -> Option<&'static str> {
    let seen = |wanted: fn(f64, f64) -> bool| rows([a, b]).any(|[a, b]| wanted(a, b));
    match (seen(|a, b| a < b), seen(|a, b| a == b), seen(|a, b| a > b)) {
        (false, true, false) => Some("=="),
        (true, can_be_equal, false) => Some(if can_be_equal { "<=" } else { "<" }),
        (false, can_be_equal, true) => Some(if can_be_equal { ">=" } else { ">" }),
        _ => None,
    }
}

/// Proposes `new >= argument` if each call raises a variable to its argument or leaves it higher, and likewise `<=`.
pub(super) fn stretched(new: &Variable, old: &Variable, argument: &Variable) -> Option<String> {
    let rows = rows([new, old, argument]);
    let operator = [(">=", f64::max as fn(f64, f64) -> f64), ("<=", f64::min)]
        .into_iter()
        .find(|(_, extreme)| rows.clone().all(|[new, old, argument]| new == extreme(old, argument)))?
        .0;
    let moves = rows.clone().filter(|[new, old, _]| new != old).map(|[new, ..]| new);
    let stays = rows.filter(|[new, _, argument]| new != argument).count();
    (distinct_count(moves).min(stays) >= MIN_DISTINCT_VALUES)
        .then(|| format!("{} {operator} {}", new.text, argument.text))
}

/// Proposes a variable's bounds, the few values that it takes, or that it is always true or always false.
pub(super) fn values(variable: &Variable) -> Option<String> {
    let text = &variable.text;
    let mut seen: Vec<&str> = variable.texts.iter().flatten().map(String::as_str).collect();
    seen.sort_unstable();
    seen.dedup();
    match (variable.kind, &seen[..]) {
        (Kind::Flag, ["true"]) => Some(text.clone()),
        (Kind::Flag, ["false"]) => Some(format!("!{text}")),
        (Kind::Number, [only]) => Some(format!("{text} == {only}")),
        (Kind::Number, _) => variable.range_texts().map(|[low, high]| format!("{low} <= {text} <= {high}")),
        // Skip strings and chars: they are mostly names, which the tests chose arbitrarily.
        (Kind::Other, few)
            if few.len() <= MAX_LISTED_VALUES
                && few.iter().all(|value| value.chars().all(char::is_alphanumeric)) =>
        {
            Some(format!("[{}].contains({text})", few.join(", ")))
        }
        _ => None,
    }
}
