//! Writing for people: results go to stdout, and all else to stderr.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, Result};
use console::style;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

/// Raised only when a field of some command's JSON changes its meaning.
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

/// Writes a result. A reader that has had enough, such as `head`, is no error.
pub fn print(text: &str) -> Result<()> {
    match io::stdout().lock().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(error).context("cannot write to stdout")
        }
        _ => Ok(()),
    }
}

/// Writes the one object of `--json`.
pub fn print_json(result: &impl Serialize) -> Result<()> {
    print(&json(result)?)
}

/// A line of JSON, with the number of its format.
pub fn json(result: &impl Serialize) -> Result<String> {
    #[derive(Serialize)]
    struct Versioned<T> {
        format: u32,
        #[serde(flatten)]
        result: T,
    }
    Ok(serde_json::to_string(&Versioned { format: JSON_FORMAT, result })? + "\n")
}

/// A bar, or a spinner where the length is unknown. It shows only on a terminal, and goes when it is dropped.
pub fn progress(verb: &'static str, length: Option<usize>) -> ProgressBar {
    let (bar, middle) = match length {
        Some(length) => (ProgressBar::new(length as u64), "[{bar:25}] {pos}/{len}"),
        None => (ProgressBar::new_spinner(), "{elapsed}"),
    };
    let template = format!("{{prefix:>12.cyan.bold}} {middle} {{wide_msg}}");
    let look = ProgressStyle::with_template(&template).expect("the template is valid").progress_chars("=> ");
    let bar = bar.with_style(look).with_prefix(verb).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Users' text, with nothing left that a terminal would obey.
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

/// A command line that a shell reads back as these words.
pub fn command_line<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    let quote = |word: S| {
        let word = plain(word.as_ref());
        shlex::try_quote(&word).expect("a plain word has no NUL").into_owned()
    };
    words.into_iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// `1 test`, `2 tests`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u64::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[morphcheck::metamorphic(ensures(shlex::split(&out) == Some(words.iter().map(|word| plain(word)).collect())))]
    fn words_stay_words(words: &[String]) -> String {
        command_line(words)
    }

    #[test]
    fn escapes_are_shown_and_not_obeyed() {
        assert_eq!(plain("a\u{1b}[2Jb\r"), "a\\u{1b}[2Jb\\r");
    }
}
