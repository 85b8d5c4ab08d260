//! Renders what the tests tried as one page, which needs no script.

use html_escape::encode_safe as escaped;
use morphcheck::__private::cli::protocol::{Report, percent};

use super::items::{Item, LineState, SourceLine};
use crate::terminal::count;

/// Later rows of a chart are added up.
const MAX_BARS: usize = 12;

/// How a kind of case is explained.
const ORIGINS: [(&str, &str); 8] = [
    ("random", "drawn at random"),
    ("mutant", "changed from a kept one"),
    ("literal", "with a literal of the package"),
    ("repaired", "put in order after a refusal"),
    ("output", "from an output"),
    ("follow-up", "from a follow-up"),
    ("example", "from your examples"),
    ("large", "of a large size"),
];

pub(super) fn render(items: &[Item]) -> String {
    let link = |(nth, item): (usize, &Item)| {
        format!(
            "<li><a href=\"#item{nth}\"><span class=\"name\">{}</span>{}</a></li>",
            escaped(&item.name),
            badges(item)
        )
    };
    let seed = items.iter().flat_map(|item| &item.reports).next().map_or(0, |report| report.seed);
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        headline = super::headline(items),
        seed = seed,
        links = items.iter().enumerate().map(link).collect::<String>(),
        sections = items.iter().enumerate().map(|(nth, item)| section(nth, item)).collect::<String>(),
    )
}

fn badge(class: &str, text: &str) -> String {
    format!("<span class=\"badge {class}\">{text}</span>")
}

fn badges(item: &Item) -> String {
    let warnings = item.reports.iter().map(|report| report.warnings.len()).sum();
    let unreached = item.count(LineState::Unreached);
    let all = [
        (item.failures(), "bad", format!("{} failed", item.failures())),
        (warnings, "doubt", count(warnings, "warning")),
        (unreached, "doubt", format!("{unreached} unreached")),
    ];
    all.into_iter().filter(|badge| badge.0 > 0).map(|(_, class, text)| badge(class, &text)).collect()
}

fn section(nth: usize, item: &Item) -> String {
    let (reached, unreached) = (item.count(LineState::Reached), item.count(LineState::Unreached));
    let caption = match reached + unreached {
        0 => "Source".to_owned(),
        all => format!("The cases reached {reached} of {}", count(all, "line")),
    };
    let open = if unreached > 0 { " open" } else { "" };
    let rows: String = item.source.iter().map(source_line).collect();
    let source = format!(
        "<details class=\"source\"{open}><summary>{caption}</summary><div><table>{rows}</table></div></details>"
    );
    format!(
        "<section id=\"item{nth}\"><h2><code>{}</code> <span class=\"place\">{}</span>{}</h2>{}{}</section>",
        escaped(&item.name),
        if item.file.is_empty() { String::new() } else { format!("{}:{}", escaped(&item.file), item.line) },
        badges(item),
        if item.source.is_empty() { "" } else { &source },
        item.reports.iter().map(card).collect::<String>(),
    )
}

fn source_line(SourceLine { number, text, state }: &SourceLine) -> String {
    let (class, mark) = match state {
        LineState::Neutral => ("", ""),
        LineState::Reached => ("reached", ""),
        LineState::Unreached => ("unreached", "never"),
    };
    format!("<tr class=\"{class}\"><td>{number}</td><td>{mark}</td><td>{}</td></tr>", escaped(text))
}

/// One test.
fn card(report: &Report) -> String {
    let remark = |class: &str, text: &str| format!("<pre class=\"{class}\">{}</pre>", escaped(text));
    let failures = report.failures.iter().map(|failure| remark("bad", &failure.to_string()));
    let remarks: String =
        failures.chain(report.warnings.iter().map(|warning| remark("doubt", warning))).collect();
    let Some(tried) = &report.details.tried else { return format!("<article>{remarks}</article>") };
    let (details, attempts) = (&report.details, report.cases + report.discarded);
    let figures = [
        (report.cases.to_string(), "checked"),
        (percent(tried.distinct, tried.measured), "distinct"),
        (percent(report.discarded, attempts), "discarded"),
        (tried.largest.to_string(), "largest size"),
        (format!("{:.2} s", report.seconds), "taken"),
    ];
    let is_known = |name: &str| tried.measured > 0 || !matches!(name, "distinct" | "largest size");
    let figures = figures
        .into_iter()
        .filter(|figure| is_known(figure.1))
        .map(|(figure, name)| format!("<div><dd>{}</dd><dt>{name}</dt></div>", escaped(&figure)))
        .collect::<Vec<_>>()
        .concat();
    let explained = |(origin, count): &(String, u64)| {
        (
            ORIGINS
                .iter()
                .find(|known| known.0 == origin)
                .map_or(origin.as_str(), |known| known.1)
                .to_owned(),
            *count,
        )
    };
    let calls = details.calls_by_method.iter().map(|method| method.1).sum();
    let mut charts = vec![
        if tried.largest > 0 {
            columns("Elements in a source", &tried.sizes, tried.measured)
        } else {
            String::new()
        },
        bars(
            "How the cases were made",
            "words",
            &tried.origins.iter().map(explained).collect::<Vec<_>>(),
            report.cases,
        ),
        bars("Why cases were discarded", "words doubt", &details.discards, attempts),
        bars("Excused", "words doubt", &details.excused, attempts),
        bars("Calls", "", &details.calls_by_method, calls),
        bars("Covers", "", &tried.covers, report.cases),
    ];
    charts.extend(tried.labels.iter().map(|(label, counts)| {
        bars(&format!("By <code>{}</code>", escaped(label)), "", counts, report.cases)
    }));
    let samples = tried
        .samples
        .iter()
        .map(|sample| format!("<li>{}</li>", escaped(sample)))
        .collect::<Vec<_>>()
        .concat();
    format!(
        "<article><h3><code>{}</code><span class=\"place\">{}</span></h3>{remarks}<dl>{figures}</dl><div class=\"charts\">{}</div>{}</article>",
        escaped(&tried.claim),
        escaped(&report.test),
        charts.concat(),
        if samples.is_empty() {
            samples
        } else {
            format!("<h4>Samples</h4><ul class=\"samples\">{samples}</ul>")
        },
    )
}

/// A sentence as HTML, with what it has in backticks as code.
fn with_code(sentence: &str) -> String {
    let part = |(nth, part)| {
        if nth % 2 == 0 { escaped(part).into_owned() } else { format!("<code>{}</code>", escaped(part)) }
    };
    sentence.split('`').enumerate().map(part).collect()
}

/// A bar for each count, as a share of `all`. The title is HTML.
fn bars(title: &str, class: &str, counts: &[(String, u64)], all: u64) -> String {
    let (shown, rest) = counts.split_at(if counts.len() > MAX_BARS + 1 { MAX_BARS } else { counts.len() });
    let others =
        (!rest.is_empty()).then(|| (format!("{} more", rest.len()), rest.iter().map(|row| row.1).sum()));
    let text =
        |name: &str| if class.contains("words") { with_code(name) } else { escaped(name).into_owned() };
    let row = |(name, count): &(String, u64)| {
        let (width, share) = (*count as f64 * 100.0 / all.max(1) as f64, percent(*count, all));
        let class = if *count == 0 { " class=\"none\"" } else { "" };
        let bar = format!("<i style=\"width:{width:.1}%\"></i>");
        format!(
            "<li{class} title=\"{count} of {all}\">{bar}<span>{}</span><b>{}</b></li>",
            text(name),
            escaped(&share)
        )
    };
    let rows: String = shown.iter().chain(&others).map(row).collect();
    if rows.is_empty() {
        rows
    } else {
        format!("<figure><h4>{title}</h4><ul class=\"bars {class}\">{rows}</ul></figure>")
    }
}

/// A histogram. Each column is named by where its class begins.
fn columns(title: &str, counts: &[(String, u64)], all: u64) -> String {
    let highest = counts.iter().map(|column| column.1).max().unwrap_or(0).max(1);
    let column = |(name, count): &(String, u64)| {
        let (height, start) = (*count as f64 * 100.0 / highest as f64, name.split('-').next().unwrap_or(""));
        let start = start
            .parse::<u64>()
            .ok()
            .filter(|start| *start > 999)
            .map_or(start.to_owned(), |start| format!("{}k", start / 1024));
        let bar = if *count == 0 { String::new() } else { format!("<i style=\"height:{height:.1}%\"></i>") };
        format!("<li title=\"{name}: {count} of {all}\"><div>{bar}</div><span>{start}</span></li>")
    };
    format!(
        "<figure><h4>{title}</h4><ul class=\"columns\">{}</ul></figure>",
        counts.iter().map(column).collect::<String>()
    )
}
