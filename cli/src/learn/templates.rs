//! The forms that a property can have. Each gives a text if the samples suggest it; the caller makes sure of it.

use super::variables::{Kind, Variable};

/// With this many samples, an ordering that held each time by chance is a one in a hundred event.
pub(super) const ENOUGH: usize = 7;
/// An equation between things that take this many values is no coincidence.
pub(super) const VARIED: usize = 3;
/// The most values of a "one of".
const FEW: usize = 4;

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.abs().max(b.abs()).max(1.0)
}

/// The rows in which all have a number.
fn rows<const N: usize>(variables: [&Variable; N]) -> impl Iterator<Item = [f64; N]> + Clone {
    (0..variables[0].numbers.len()).filter_map(move |row| {
        let values = variables.map(|variable| variable.numbers[row]);
        values.iter().all(Option::is_some).then(|| values.map(Option::unwrap_or_default))
    })
}

fn variety(values: impl Iterator<Item = f64>) -> usize {
    values.map(f64::to_bits).collect::<rustc_hash::FxHashSet<_>>().len()
}

fn plus(amount: f64) -> String {
    match amount {
        0.0 => String::new(),
        ..0.0 => format!(" - {}", -amount),
        _ => format!(" + {amount}"),
    }
}

/// Whether the two always have the same value, where both have one.
pub(super) fn are_equal(a: &Variable, b: &Variable) -> bool {
    match (a.kind, b.kind) {
        (Kind::Number, Kind::Number) => {
            rows([a, b]).all(|[a, b]| is_close(a, b)) && rows([a, b]).next().is_some()
        }
        (own, other) => own == other && a.texts == b.texts,
    }
}

/// `a == b`, where they vary enough for that to mean something.
pub(super) fn equal(a: &Variable, b: &Variable) -> Option<String> {
    let variety = if a.kind == Kind::Number { variety(rows([a, b]).map(|[a, _]| a)) } else { a.variety() };
    (are_equal(a, b) && variety >= if a.kind == Kind::Flag { 2 } else { VARIED })
        .then(|| format!("{} == {}", a.text, b.text))
}

/// `a == k * b + c`, for small whole `k` and whole `c`. Unless `k` is 1, `b` must take `needed` values.
pub(super) fn linear(a: &Variable, b: &Variable, needed: usize) -> Option<String> {
    let mut rows = rows([a, b]);
    let ([a0, b0], all) = (rows.clone().next()?, rows.clone());
    let [a1, b1] = rows.find(|[_, b]| *b != b0)?;
    let factor = (a1 - a0) / (b1 - b0);
    let offset = a0 - factor * b0;
    let needed = if factor == 1.0 { VARIED } else { needed };
    let fits = factor != 0.0 && factor.fract() == 0.0 && factor.abs() <= 1000.0 && offset.fract() == 0.0;
    let times = if factor == 1.0 { String::new() } else { format!("{factor} * ") };
    (fits
        && all.clone().all(|[a, b]| is_close(a, factor * b + offset))
        && variety(all.map(|[_, b]| b)) >= needed)
        .then(|| format!("{} == {times}{}{}", a.text, b.text, plus(offset)))
}

/// `a == b + c` or `a == b - c`.
pub(super) fn sum(a: &Variable, b: &Variable, c: &Variable) -> Option<String> {
    let rows = rows([a, b, c]);
    let (sign, _) = [("+", 1.0), ("-", -1.0)]
        .into_iter()
        .find(|(_, sign)| rows.clone().all(|[a, b, c]| is_close(a, b + sign * c)))?;
    let varieties = [0, 1, 2].map(|column| variety(rows.clone().map(|row| row[column])));
    let is_told = varieties.iter().filter(|&&count| count >= VARIED).count() >= 2
        && rows.clone().any(|[_, b, c]| b != 0.0 && c != 0.0);
    (is_told && rows.count() >= ENOUGH).then(|| format!("{} == {} {sign} {}", a.text, b.text, c.text))
}

/// `flag == (a == b)` or its opposite, where `b` is another variable or else zero.
pub(super) fn flag_of(flag: &Variable, a: &Variable, b: Option<&Variable>) -> Option<String> {
    let is_equal = |row: usize| Some(a.numbers[row]? == b.map_or(Some(0.0), |b| b.numbers[row])?);
    let agrees = |row| Some(is_equal(row)? == (flag.texts[row].as_deref()? == "true"));
    let first = agrees(0)?;
    let (operator, other) = (if first { "==" } else { "!=" }, b.map_or("0", |b| &b.text));
    (flag.variety() == 2
        && flag.texts.len() >= ENOUGH
        && (0..flag.texts.len()).all(|row| agrees(row) == Some(first)))
    .then(|| format!("{} == ({} {operator} {other})", flag.text, a.text))
}

/// The strongest of `==`, `<`, `<=`, `>` and `>=` that always holds.
pub(super) fn order(a: &Variable, b: &Variable) -> Option<&'static str> {
    let seen = |wanted: fn(f64, f64) -> bool| rows([a, b]).any(|[a, b]| wanted(a, b));
    match (seen(|a, b| a < b), seen(|a, b| a == b), seen(|a, b| a > b)) {
        (false, true, false) => Some("=="),
        (true, is_met, false) => Some(if is_met { "<=" } else { "<" }),
        (false, is_met, true) => Some(if is_met { ">=" } else { ">" }),
        _ => None,
    }
}

/// Its bounds, the few values that it takes, or that it is always true or false.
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
        // Strings and chars are mostly names, of which a test could as well have had others.
        (Kind::Other, few)
            if few.len() <= FEW && few.iter().all(|value| value.chars().all(char::is_alphanumeric)) =>
        {
            Some(format!("[{}].contains({text})", few.join(", ")))
        }
        _ => None,
    }
}
