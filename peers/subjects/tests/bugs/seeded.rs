//! Bugs that were written for this benchmark. Some need values that collide, and some need large or long ones.

use morphcheck::metamorphic;
use subjects::{peers, shuffled};

mod min_skips_the_last {
    use super::*;

    #[metamorphic(permutative(xs), runtime = false)]
    fn min(xs: &[i32]) -> Option<i32> {
        xs.iter().take(xs.len().max(2) - 1).min().copied()
    }

    peers!(|(xs, seed): (Vec<i32>, u64)| Some(min(xs) == min(&shuffled(xs, *seed))));
}

mod max_starts_at_zero {
    use super::*;

    #[metamorphic(requires(!xs.is_empty()), ensures(xs.contains(&out)), runtime = false)]
    fn max(xs: &[i32]) -> i32 {
        xs.iter().fold(0, |max, &x| max.max(x))
    }

    peers!(|xs: Vec<i32>| (!xs.is_empty()).then(|| xs.contains(&max(xs))));
}

mod leap_year_forgets_centuries {
    use super::*;

    #[metamorphic(ensures(!out || year % 100 != 0 || year % 400 == 0), runtime = false)]
    fn is_leap(year: u16) -> bool {
        year.is_multiple_of(4)
    }

    peers!(|year: u16| Some(!is_leap(*year) || !year.is_multiple_of(100) || year.is_multiple_of(400)));
}

mod search_misses_an_end {
    use super::*;

    #[metamorphic(ensures(out == xs.contains(&x)), runtime = false)]
    fn search(xs: &[i64], x: i64) -> bool {
        let mut xs = xs.to_vec();
        xs.sort_unstable();
        let (mut low, mut high) = (0, xs.len().saturating_sub(1));
        while low < high {
            let middle = low.midpoint(high);
            match xs[middle].cmp(&x) {
                std::cmp::Ordering::Equal => return true,
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
            }
        }
        xs == [x]
    }

    peers!(|(xs, x): (Vec<i64>, i64)| Some(search(xs, *x) == xs.contains(x)));
}

mod fast_path_drops_the_remainder {
    use super::*;

    #[metamorphic(permutative(xs), runtime = false)]
    fn total(xs: &[u8]) -> u64 {
        let sum = |xs: &[u8]| xs.iter().map(|&x| u64::from(x)).sum::<u64>();
        if xs.len() < 64 { sum(xs) } else { xs.chunks_exact(8).map(sum).sum() }
    }

    peers!(|(xs, seed): (Vec<u8>, u64)| Some(total(xs) == total(&shuffled(xs, *seed))));
}

mod merge_sorts_by_start_only {
    use super::*;

    #[metamorphic(permutative(ends), runtime = false)]
    fn merge(ends: &[(u8, u8)]) -> Vec<(u8, u8)> {
        let mut spans: Vec<_> = ends.iter().map(|&(a, b)| (a.min(b), a.max(b))).collect();
        spans.sort_by_key(|span| span.0);
        spans.dedup_by(|next, last| (next.0 <= last.1).then(|| last.1 = next.1).is_some());
        spans
    }

    peers!(|(ends, seed): (Vec<(u8, u8)>, u64)| Some(merge(ends) == merge(&shuffled(ends, *seed))));
}

mod truncate_cuts_a_char {
    use super::*;

    #[metamorphic(ensures(text.starts_with(out)), runtime = false)]
    fn truncate(text: &str) -> &str {
        &text[..text.len().min(8)]
    }

    peers!(|text: String| Some(text.starts_with(truncate(text))));
}

mod lines_keep_the_return {
    use super::*;

    #[metamorphic(equivalent(text = text.replace('\n', "\r\n")), requires(!text.contains("\r\r")), runtime = false)]
    fn widest(text: &str) -> usize {
        text.split('\n').map(str::len).max().unwrap_or(0)
    }

    peers!(|text: String| {
        let other = text.replace('\n', "\r\n");
        (!other.contains("\r\r")).then(|| widest(text) == widest(&other))
    });
}

mod escape_forgets_ampersands {
    use super::*;

    #[metamorphic(ensures(unescape(&out) == text), runtime = false)]
    fn escape(text: &str) -> String {
        text.replace('<', "&lt;")
    }

    fn unescape(text: &str) -> String {
        text.replace("&lt;", "<").replace("&amp;", "&")
    }

    peers!(|text: String| Some(unescape(&escape(text)) == *text));
}

mod digits_by_logarithm {
    use super::*;

    #[metamorphic(ensures(out == n.to_string().len()), runtime = false)]
    fn digits(n: u64) -> usize {
        (n.max(1) as f64).log10() as usize + 1
    }

    peers!(|n: u64| Some(digits(*n) == n.to_string().len()));
}

mod rounding_is_lopsided {
    use super::*;

    #[metamorphic(invertive(n) => -out, runtime = false)]
    fn thousands(n: i32) -> i64 {
        (i64::from(n) + 500).div_euclid(1000)
    }

    peers!(|n: i32| Some(thousands(n.checked_neg()?) == -thousands(*n)));
}

mod checksum_folds_once {
    use super::*;

    #[metamorphic(ensures(u32::from(out) % 0xFFFF == sum(words) % 0xFFFF), runtime = false)]
    fn checksum(words: &[u16]) -> u16 {
        let sum = sum(words);
        ((sum & 0xFFFF) + (sum >> 16)) as u16
    }

    fn sum(words: &[u16]) -> u32 {
        words.iter().map(|&word| u32::from(word)).sum()
    }

    peers!(|words: Vec<u16>| Some(u32::from(checksum(words)) % 0xFFFF == sum(words) % 0xFFFF));
}

mod product_drops_a_carry {
    use super::*;

    #[metamorphic(ensures(u128::from(out) == (u128::from(a) * u128::from(b)) >> 64), runtime = false)]
    fn high_half(a: u64, b: u64) -> u64 {
        let halves = |n: u64| (n >> 32, u64::from(n as u32));
        let ((a1, a0), (b1, b0)) = (halves(a), halves(b));
        let middle = halves(a1 * b0).1 + halves(a0 * b1).1;
        a1 * b1 + ((a1 * b0) >> 32) + ((a0 * b1) >> 32) + (middle >> 32)
    }

    peers!(|(a, b): (u64, u64)| Some(
        u128::from(high_half(*a, *b)) == (u128::from(*a) * u128::from(*b)) >> 64
    ));
}

mod run_length_wraps {
    use super::*;

    #[metamorphic(ensures(length(&out) == bits.len()), runtime = false)]
    fn runs(bits: &[bool]) -> Vec<u8> {
        bits.chunk_by(PartialEq::eq).map(|run| u8::from(run[0]) << 4 | (run.len() as u8 & 15)).collect()
    }

    fn length(runs: &[u8]) -> usize {
        runs.iter().map(|run| usize::from(run & 15)).sum()
    }

    peers!(|bits: Vec<bool>| Some(length(&runs(bits)) == bits.len()));
}
