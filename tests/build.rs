//! Gathers the Rust snippets of the README and the guide, for `subjects/guide.rs` to compile.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=../guide/src");
    println!("cargo::rerun-if-changed=../README.md");
    // `cargo package` builds this package apart from the guide.
    if !Path::new("../guide").exists() {
        return;
    }
    let chapters = fs::read_dir("../guide/src")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()));
    let mut modules = String::new();
    for page in chapters.chain([PathBuf::from("../README.md")]) {
        let name = page.file_stem().unwrap().to_string_lossy().to_lowercase().replace('-', "_");
        let text = fs::read_to_string(&page).unwrap();
        for (number, block) in text.split("```").skip(1).step_by(2).enumerate() {
            match block.split_once('\n') {
                Some(("rust", code)) => writeln!(modules, "mod passes_{name}_{number} {{\n{code}}}"),
                Some(("rust,should_panic", code)) => {
                    writeln!(modules, "mod fails_{name}_{number} {{\n{code}}}")
                }
                _ => Ok(()),
            }
            .unwrap();
        }
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap()).join("snippets.rs"), modules).unwrap();
}
