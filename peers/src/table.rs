//! Prints Markdown tables, a row at a time.

use crate::suite::Tool;

pub fn header<'a>(title: &str, columns: impl IntoIterator<Item = &'a str>) {
    let columns: Vec<_> = columns.into_iter().collect();
    println!("\n{title}\n\n| | {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len()));
}

pub fn tools_header(title: &str, tools: &[Tool]) {
    header(title, tools.iter().map(|tool| tool.name()));
}

pub fn row(label: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {label} | {} |", Vec::from_iter(cells).join(" | "));
}

/// Formats `x` with two decimals below 1, one below 10, and none otherwise.
pub fn format_number(x: f64) -> String {
    format!("{x:.*}", usize::from(x < 10.0) + usize::from(x < 1.0))
}

pub fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}

/// Measures each item once in each round, and returns each item's median.
pub fn interleaved_medians<T>(items: &[T], rounds: u64, mut measure: impl FnMut(&T, u64) -> f64) -> Vec<f64> {
    let mut values = vec![Vec::new(); items.len()];
    for round in 1..=rounds {
        for (item, values) in items.iter().zip(&mut values) {
            values.push(measure(item, round));
        }
    }
    values.iter().map(|values| median(values)).collect()
}
