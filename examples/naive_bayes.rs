//! A naive Bayes spam filter. Nobody knows the right probability for a message, but plenty must not change it.
//!
//! `cargo test --example naive_bayes`

use morphcheck::metamorphic;

/// The chance that a message is spam. Each row says which words a known message holds.
#[metamorphic(
    requires(rows.len() == is_spam.len() && rows.iter().all(|row| row.len() == message.len())),
    rows_in_any_order: permutative((rows, is_spam)),
    words_in_any_order: permutative((rows[_], message)),
    absence_for_presence: invertive((rows, message)),
    classes_renamed: invertive(is_spam) => 1.0 - out,
    seen_as_spam: inclusive((rows, is_spam), (message.to_vec(), true)) => >= out,
    ensures((0.0..=1.0).contains(&out)),
)]
fn spam_chance(rows: &[Vec<bool>], is_spam: &[bool], message: &[bool]) -> f64 {
    let log_likelihood = |class: bool| {
        let members: Vec<&Vec<bool>> =
            rows.iter().zip(is_spam).filter(|row| *row.1 == class).map(|row| row.0).collect();
        // Laplace smoothing: each outcome counts as seen once more than it was.
        let log_share = |count: usize, all: usize| ((count + 1) as f64 / (all + 2) as f64).ln();
        let agreeing = |word: usize| members.iter().filter(|row| row[word] == message[word]).count();
        log_share(members.len(), rows.len())
            + (0..message.len()).map(|word| log_share(agreeing(word), members.len())).sum::<f64>()
    };
    1.0 / (1.0 + (log_likelihood(false) - log_likelihood(true)).exp())
}

fn main() {
    // The words are "prize" and "meeting".
    let rows = [vec![true, false], vec![true, false], vec![false, true]];
    println!("{:.2}", spam_chance(&rows, &[true, true, false], &[true, false]));
}
