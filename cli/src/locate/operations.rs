//! Counts the operations in a line. Among lines with the same coverage, the one with the most is the likeliest to be
//! wrong.

/// The number of operators and constants in `line`, plus one. A function's signature counts as zero.
pub fn operations(line: &str) -> usize {
    let code = line.split("//").next().unwrap_or("");
    let words = || code.split(|c: char| !c.is_alphanumeric() && c != '_');
    if words().any(|word| word == "fn") && !code.contains('}') {
        return 0;
    }
    // Only symbols between spaces count, which excludes generics, references and closures.
    let is_operator =
        |word: &&str| word.chars().all(|c| "+-*/%<>=!&|^".contains(c)) && !matches!(*word, "=" | "=>" | "->");
    let is_constant =
        |word: &&str| word.starts_with(|c: char| c.is_ascii_digit()) || matches!(*word, "true" | "false");
    let negations =
        code.as_bytes().windows(2).filter(|pair| pair[0] == b'!' && pair[1].is_ascii_alphabetic());
    1 + code.split_whitespace().filter(is_operator).count()
        + words().filter(is_constant).count()
        + negations.count()
}

#[cfg(test)]
mod tests {
    #[test]
    fn operators_and_constants_count() {
        for (line, count) in [
            ("pub fn f(a: [u8; 2]) -> Vec<u8> {", 0),
            ("let v: Vec<&u8> = f(|x| x); // 1 + 1", 1),
            ("Some(x1) => total += x1 * 2,", 4),
            ("if !done && assert!(true) {", 4),
        ] {
            assert_eq!(super::operations(line), count, "{line}");
        }
    }
}
