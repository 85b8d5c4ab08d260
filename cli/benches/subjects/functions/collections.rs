use morphcheck::metamorphic;

/// The distinct values, in order of first appearance.
// ensures: xs.iter().all(|x| out.contains(x))
#[metamorphic()]
pub fn unique(xs: Vec<i32>) -> Vec<i32> {
    let mut kept = Vec::new();
    for x in xs {
        if !kept.contains(&x) {
            kept.push(x);
        }
    }
    kept
}

// ensures: out.is_sorted()
#[metamorphic(requires(a.is_sorted() && b.is_sorted()))]
pub fn merge(a: &[i32], b: &[i32]) -> Vec<i32> {
    let mut merged = Vec::new();
    let (mut i, mut j) = (0, 0);
    while i < a.len() && j < b.len() {
        if a[i] <= b[j] {
            merged.push(a[i]);
            i += 1;
        } else {
            merged.push(b[j]);
            j += 1;
        }
    }
    merged.extend_from_slice(&a[i..]);
    merged.extend_from_slice(&b[j..]);
    merged
}

// ensures: out.is_none_or(|i| xs[i] == target)
#[metamorphic()]
pub fn last_index_of(xs: &[i32], target: i32) -> Option<usize> {
    let mut i = xs.len();
    while i > 0 {
        i -= 1;
        if xs[i] == target {
            return Some(i);
        }
    }
    None
}

// ensures: out.iter().map(|run| run.1).sum::<usize>() == bytes.len()
#[metamorphic()]
pub fn run_lengths(bytes: &[u8]) -> Vec<(u8, usize)> {
    let mut runs: Vec<(u8, usize)> = Vec::new();
    for &byte in bytes {
        match runs.last_mut() {
            Some(run) if run.0 == byte => run.1 += 1,
            _ => runs.push((byte, 1)),
        }
    }
    runs
}

/// The values below the pivot, and the rest.
// ensures: out.0.len() + out.1.len() == xs.len()
#[metamorphic()]
pub fn split_by_pivot(xs: Vec<i64>, pivot: i64) -> (Vec<i64>, Vec<i64>) {
    let (mut below, mut rest) = (Vec::new(), Vec::new());
    for x in xs {
        if x < pivot {
            below.push(x);
        } else {
            rest.push(x);
        }
    }
    (below, rest)
}

// ensures: !out || needle.len() <= haystack.len()
#[metamorphic()]
pub fn is_subsequence(needle: &[u8], haystack: &[u8]) -> bool {
    let mut matched = 0;
    for &item in haystack {
        if matched < needle.len() && needle[matched] == item {
            matched += 1;
        }
    }
    matched == needle.len()
}
