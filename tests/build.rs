//! Gathers the Rust snippets of the README, the guide and the API docs of the macros, for `subjects/guide.rs` to compile.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=../guide/src");
    // A doctest only compiles an attribute's example, and never runs the tests that it makes.
    let others = [
        "../README.md",
        "../runtime/src/metamorphic.md",
        "../runtime/src/sequences.md",
        "../runtime/src/derive.md",
    ];
    others.iter().for_each(|page| println!("cargo::rerun-if-changed={page}"));
    // `cargo package` builds this package apart from the guide.
    if !Path::new("../guide").exists() {
        return;
    }
    let chapters = fs::read_dir("../guide/src")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension() == Some("md".as_ref()));
    let mut modules = String::new();
    for page in chapters.chain(others.map(PathBuf::from)) {
        let name = page.file_stem().unwrap().to_string_lossy().to_lowercase().replace('-', "_");
        let name = if page.starts_with("../runtime") { format!("api_{name}") } else { name };
        let text = fs::read_to_string(&page).unwrap().replace("# fn main() {}\n", "").replace("\n# ", "\n");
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
