use morphcheck::metamorphic;

// ensures: (out == 0) == text.trim().is_empty()
#[metamorphic()]
pub fn word_count(text: &str) -> usize {
    let (mut count, mut in_word) = (0, false);
    for c in text.chars() {
        if !c.is_whitespace() && !in_word {
            count += 1;
        }
        in_word = !c.is_whitespace();
    }
    count
}

// ensures: out.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
#[metamorphic()]
pub fn slug(title: &str) -> String {
    let mut slug = String::new();
    let mut gap = false;
    for c in title.chars() {
        if c.is_ascii_alphanumeric() {
            if gap && !slug.is_empty() {
                slug.push('-');
            }
            slug.push(c.to_ascii_lowercase());
        }
        gap = !c.is_ascii_alphanumeric();
    }
    slug
}

// ensures: (out == 0) == (a == b)
#[metamorphic()]
pub fn edit_distance(a: &str, b: &str) -> usize {
    let b: Vec<char> = b.chars().collect();
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, c) in a.chars().enumerate() {
        let mut diagonal = row[0];
        row[0] = i + 1;
        for j in 0..b.len() {
            let replace = diagonal + usize::from(c != b[j]);
            diagonal = row[j + 1];
            row[j + 1] = replace.min(row[j] + 1).min(diagonal + 1);
        }
    }
    row[b.len()]
}

// ensures: !out || text.matches('(').count() == text.matches(')').count()
#[metamorphic()]
pub fn is_balanced(text: &str) -> bool {
    let mut depth = 0;
    for c in text.chars() {
        if c == '(' {
            depth += 1;
        } else if c == ')' {
            if depth == 0 {
                return false;
            }
            depth -= 1;
        }
    }
    depth == 0
}

// ensures: out.len() == text.len()
#[metamorphic(shift in 0..26)]
pub fn caesar(text: &str, shift: u8) -> String {
    let mut shifted = String::new();
    for c in text.chars() {
        if c.is_ascii_alphabetic() {
            let base = if c.is_ascii_lowercase() { b'a' } else { b'A' };
            shifted.push(char::from(base + (c as u8 - base + shift) % 26));
        } else {
            shifted.push(c);
        }
    }
    shifted
}

// ensures: a.starts_with(out.as_str()) && b.starts_with(out.as_str())
#[metamorphic()]
pub fn common_prefix(a: &str, b: &str) -> String {
    let mut prefix = String::new();
    for (x, y) in a.chars().zip(b.chars()) {
        if x != y {
            break;
        }
        prefix.push(x);
    }
    prefix
}
