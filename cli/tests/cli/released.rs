//! The flags that a released version accepted still exist.

use std::fs;

use crate::harness::{Scratch, fixture};

#[test]
fn every_released_flag_is_still_there() {
    let (flags, scratch) =
        (fs::read_to_string(fixture("flags-0.1.txt")).unwrap(), Scratch::folder("released", &[]));
    for (command, flags) in flags.lines().skip(1).map(|line| line.split_once(' ').unwrap()) {
        let help = scratch.run(&format!("{command} --help")).expect(0, &[]).stdout;
        let words: Vec<&str> = help.split([' ', ',', '\n', '[', '=']).collect();
        flags.split(' ').for_each(|flag| assert!(words.contains(&flag), "`{command}` has lost {flag}"));
    }
}
