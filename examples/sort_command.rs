//! A whole command-line program under test: the system's `sort`, driven through files in a temporary folder.
//!
//! `cargo test --example sort_command`

use std::fs;
use std::process::Command;

/// What `sort -n -u` writes, given one file for each list.
#[cfg_attr(unix, morphcheck::metamorphic(
    requires(!files.is_empty()),
    example(files = vec![vec![10, 9, -3], vec![], vec![9]]),
    files_in_any_order: permutative(files),
    lines_in_any_order: permutative(files[_]),
    one_file: equivalent(files = vec![files.concat()]),
    shifted: additive(files, c) => out.iter().map(|n| n + i64::from(c)).collect(),
    ensures(out.is_sorted_by(|a, b| a < b)),
    cover(out.len() < files.concat().len(), 0.1),
    // A process costs milliseconds, and a real call must not start a second one.
    cases = 100,
    runtime = false,
))]
fn sorted(files: &[Vec<i32>]) -> Vec<i64> {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    let mut sort = Command::new("sort");
    sort.current_dir(&folder).env("LC_ALL", "C").args(["-n", "-u", "-o", "sorted.txt"]);
    for (nth, numbers) in files.iter().enumerate() {
        let (name, lines) = (format!("{nth}.txt"), numbers.iter().map(i32::to_string).collect::<Vec<_>>());
        fs::write(folder.path().join(&name), lines.join("\n")).expect("the folder can be written to");
        sort.arg(name);
    }
    let output = sort.output().expect("`sort` is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = fs::read_to_string(folder.path().join("sorted.txt")).expect("`sort` wrote its file");
    text.lines().map(|line| line.parse().expect("each line is a number")).collect()
}

fn main() {
    println!("{:?}", sorted(&[vec![3, 1], vec![2, 3]]));
}

#[cfg(not(unix))]
#[test]
#[ignore = "it needs the `sort` of Unix"]
fn sort_command() {}
