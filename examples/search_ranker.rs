//! A small search engine. There is no oracle for a good ranking, but there are relations between searches.
//!
//! `cargo test --example search_ranker` passes. Drop the tie-break on the text, and it fails.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use morphcheck::metamorphic;

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split_whitespace().map(str::to_ascii_lowercase)
}

/// The pages that hold every word of the query, those with the most mentions first.
#[metamorphic(
    pages in proptest::collection::vec("([abcA] ){0,6}", 0..8),
    query in "[abc]( [abc]){0,2}",
    permutative(pages),
    unrelated_pages: noise(pages, "x y z"),
    shouted: equivalent(query = query.to_ascii_uppercase()),
    word_order: equivalent(query = query.rsplit(' ').collect::<Vec<_>>().join("  ")),
    narrowed: transform(query = format!("{query} {word}"), word in "[abc]") => |new| new.iter().all(|page| out.contains(page)),
    page_removed: exclusive(pages) => |new| new.is_sorted_by_key(|page| out.iter().position(|other| other == page)),
)]
fn search<'a>(pages: &[&'a str], query: &str) -> Vec<&'a str> {
    let terms: BTreeSet<String> = words(query).collect();
    let holds_all = |page: &&str| terms.iter().all(|term| words(page).any(|word| word == *term));
    let mut found: Vec<&str> = pages.iter().copied().filter(holds_all).collect();
    found
        .sort_by_cached_key(|&page| (Reverse(words(page).filter(|word| terms.contains(word)).count()), page));
    found
}

fn main() {
    println!("{:?}", search(&["rust tests", "Rust and more rust", "python tests"], "rust"));
}
