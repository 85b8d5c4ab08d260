//! The flags that a released version accepted still exist.

use std::fs;

use crate::harness::{Scratch, fixture};

#[test]
fn every_released_flag_is_still_there() {
    let scratch = Scratch::folder("released", &[]);
    let releases =
        ["flags-0.1.txt", "flags-0.1.1.txt"].map(|name| fs::read_to_string(fixture(name)).unwrap());
    for line in releases.iter().flat_map(|release| release.lines().skip(1)) {
        let (command, flags) = line.split_once(' ').unwrap();
        let help = scratch.run(&format!("{command} --help")).expect(0, &[]).stdout;
        let words: Vec<&str> = help.split([' ', ',', '\n', '[', '=']).collect();
        flags.split(' ').for_each(|flag| assert!(words.contains(&flag), "`{command}` has lost {flag}"));
    }
}
