//! Terminal output. Results go to stdout, and everything else goes to stderr.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// The version of the `--json` output. It only increases when a field changes its meaning.
const JSON_FORMAT: u32 = 1;

pub fn error(message: &str) {
    eprintln!("{} {message}", style("error:").red().bold().for_stderr());
}

pub fn warn(message: &str) {
    eprintln!("{} {message}", style("warning:").yellow().bold().for_stderr());
}

pub fn note(message: &str) {
    eprintln!("{} {message}", style("note:").cyan().bold().for_stderr());
}

/// Says what a long command is doing now, as cargo does.
pub fn status(verb: &str, message: &str) {
    eprintln!("{:>12} {}", style(verb).green().bold().for_stderr(), plain(message));
}

/// Writes to stdout. A closed pipe, as with `| head`, is not an error.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to stdout")
        }
        _ => Ok(()),
    }
}

/// Prints the single object that `--json` outputs.
pub fn print_json(result: &impl Serialize) -> Result<()> {
    print(&json(result)?)
}

/// Serialises `result` as one line of JSON, with a `format` field added.
pub fn json(result: &impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        result: T,
    }
    Ok(serde_json::to_string(&Versioned { format: JSON_FORMAT, result })? + "\n")
}

/// A progress bar, or a spinner if the length is unknown. It is only shown on a terminal, and is cleared when dropped.
pub fn progress(verb: &'static str, length: Option<usize>) -> ProgressBar {
    let (bar, middle) = match length {
        Some(length) => (ProgressBar::new(length as u64), "[{bar:25}] {pos}/{len}"),
        None => (ProgressBar::new_spinner(), "{elapsed}"),
    };
    let template = format!("{{prefix:>12.cyan.bold}} {middle} {{wide_msg}}");
    let bar_style =
        ProgressStyle::with_template(&template).expect("the template is valid").progress_chars("=> ");
    let bar = bar.with_style(bar_style).with_prefix(verb).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Escapes control characters, so that the user's text cannot send commands to the terminal.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\t' => plain.push_str("    "),
            _ if c.is_control() => plain.extend(c.escape_default()),
            _ => plain.push(c),
        }
    }
    plain
}

/// Quotes and joins `words`, so that a shell splits the result back into them.
pub fn command_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: S| {
        let word = plain(word.as_ref());
        shlex::try_quote(&word).expect("a plain word has no NUL").into_owned()
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// Formats a number with its noun: `1 test`, `2 tests`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[morphcheck::metamorphic(ensures(shlex::split(&out) == Some(words.iter().map(|word| plain(word)).collect())))]
    fn quoted_words_split_back(words: &[String]) -> String {
        command_line(words)
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(plain("a\u{1b}[2Jb\r"), "a\\u{1b}[2Jb\\r");
    }
}
