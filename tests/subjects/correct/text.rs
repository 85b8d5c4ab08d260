//! Correct functions on text.

use std::borrow::Cow;
use std::path::Path;

use morphcheck::metamorphic;

#[metamorphic(
    swap(a, b),
    reversed(a) + reversed(b),
    inclusive(a) => |new| new.abs_diff(out) <= 1,
    transform(a = format!("{prefix}{a}"), b = format!("{prefix}{b}"), prefix: String),
    cases = 500,
)]
fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.chars().count()).collect();
    for (i, x) in a.chars().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.chars().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[row.len() - 1]
}

#[metamorphic(equivalent(text = out), equivalent(text = text.trim()), compositional(text, " \n"))]
fn trimmed(text: &str) -> &str {
    text.trim()
}

#[metamorphic(permutative(text), noise(text, '-'), compositional(text, more) => out + vowels(more))]
fn vowels(text: &str) -> usize {
    text.chars().filter(|c| "aeiou".contains(*c)).count()
}

#[metamorphic(text in "-?[0-9]{1,12}", equivalent(text = format!(" {text}\t")), observe = Result::ok)]
fn number(text: &str) -> Result<i32, Box<dyn std::error::Error>> {
    Ok(text.trim().parse()?)
}

#[metamorphic(noise(words, ""), permutative(words), inclusive(words, word) => out + word.len())]
fn letters(words: &[&str]) -> usize {
    words.concat().len()
}

#[derive(Clone, Debug, morphcheck::Input)]
struct Suffix(#[input(in "[a-z]")] Box<str>);

#[metamorphic(name in "[a-z]+", folder in "[a-z]{1,3}", ensures(out), cases = 100)]
fn is_plain(name: Cow<str>, folder: &Path, suffix: &Suffix) -> bool {
    let texts = [name, folder.to_string_lossy(), Cow::Borrowed(&suffix.0)];
    texts.iter().all(|text| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase()))
}
