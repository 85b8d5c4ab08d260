//! Measures `cargo test --no-run` in a user's crate, with Cargo's default profile and each tool's default features.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::Options;
use crate::process::{measure, package_root, scratch};
use crate::suite::Tool;
use crate::table::{format_number, interleaved_medians, row, tools_header};

const ROUNDS: u64 = 3;

/// In all the templates, `NUMBER` is replaced by the index of the copy, and `ITEM` and `FACTOR` by types.
const FUNCTION: &str = "pub fn scaled_NUMBER(xs: &[ITEM], k: FACTOR) -> i64 {
    xs.iter().map(|&x| i64::from(x) * i64::from(k)).sum::<i64>() + NUMBER
}";

const ANNOTATION: &str =
    "#[cfg_attr(test, morphcheck::metamorphic(permutative(xs), ensures(k > 0 || out == NUMBER)))]";

const BY_HAND: &str = "#[cfg(test)]
proptest::proptest! {
    #[test]
    fn permutative_NUMBER(xs: Vec<ITEM>, k: FACTOR, seed: u64) {
        proptest::prop_assert_eq!(scaled_NUMBER(&xs, k), scaled_NUMBER(&shuffled(&xs, seed), k));
    }

    #[test]
    fn contract_NUMBER(xs: Vec<ITEM>, k: FACTOR) {
        let out = scaled_NUMBER(&xs, k);
        proptest::prop_assert!(k > 0 || out == NUMBER);
    }
}";

const SHUFFLE: &str = "#[cfg(test)]
fn shuffled<T: Clone>(xs: &[T], mut seed: u64) -> Vec<T> {
    let mut xs = xs.to_vec();
    for i in 1..xs.len() {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        xs.swap(i, (seed >> 32) as usize % (i + 1));
    }
    xs
}";

/// A generated crate that uses one of the tools.
struct Project {
    label: &'static str,
    tool: Tool,
    folder: PathBuf,
}

impl Project {
    fn new(label: &'static str, tool: Tool, dependencies: &str) -> Self {
        let folder = scratch(&format!("builds/{}", label.replace([' ', ','], "")));
        let manifest = "[package]\nname = 'user'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n[workspace]\n[dev-dependencies]";
        fs::write(folder.join("Cargo.toml"), format!("{manifest}\n{dependencies}\n")).unwrap();
        fs::copy(package_root().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        let project = Self { label, tool, folder };
        project.write(1);
        project.cargo(&["fetch"]);
        project
    }

    fn write(&self, functions: usize) {
        let (shared, each) = match self.tool {
            Tool::Morphcheck => ("", format!("{ANNOTATION}\n{FUNCTION}\n")),
            Tool::Proptest => (SHUFFLE, format!("\n{FUNCTION}\n{BY_HAND}\n")),
            _ => ("", FUNCTION.to_owned()),
        };
        // Use ten different signatures, because functions with the same signature share their generic code.
        let copy = |number: usize| {
            each.replace("NUMBER", &number.to_string())
                .replace("ITEM", ["i32", "u32", "i16", "u16", "u8"][number % 5])
                .replace("FACTOR", ["u8", "u16"][number % 2])
        };
        let copies: String = (0..functions).map(copy).collect();
        fs::write(self.folder.join("lib.rs"), format!("{shared}{copies}")).unwrap();
    }

    fn cargo(&self, words: &[&str]) -> f64 {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(words).current_dir(&self.folder).env("CARGO_TARGET_DIR", "target");
        // Cargo builds path dependencies incrementally, which makes their first build slower than a registry
        // dependency's.
        cargo.env("CARGO_INCREMENTAL", "0").env_remove("CARGO_PROFILE_DEV_DEBUG");
        measure(&mut cargo).passed().seconds
    }

    fn build(&self, functions: usize) -> f64 {
        self.write(functions);
        self.cargo(&["test", "--no-run", "--lib"])
    }
}

pub fn run(options: &Options) {
    let morphcheck = format!("morphcheck = {{ path = {:?}", package_root().join("../runtime"));
    let manifests = [
        ("morphcheck", Tool::Morphcheck, format!("{morphcheck} }}")),
        ("morphcheck, no strategies", Tool::Morphcheck, format!("{morphcheck}, default-features = false }}")),
        ("proptest", Tool::Proptest, "proptest = '1'\nproptest-derive = '0.9'".into()),
        ("quickcheck", Tool::Quickcheck, "quickcheck = '1'\nquickcheck_macros = '1'".into()),
        ("bolero", Tool::Bolero, "bolero = '0.13'".into()),
        ("hegel", Tool::Hegel, "hegeltest = '0.51'".into()),
    ];
    let chosen = manifests.iter().filter(|(_, tool, _)| options.tools.contains(tool));
    let projects = chosen.map(|(label, tool, dependencies)| Project::new(label, *tool, dependencies));
    // Only morphcheck and proptest get several rounds, as the others take long.
    let (rivals, others): (Vec<_>, Vec<_>) =
        projects.partition(|project| matches!(project.label, "morphcheck" | "proptest"));
    let cold = |project: &Project, _| {
        _ = fs::remove_dir_all(project.folder.join("target"));
        project.build(1)
    };

    tools_header("Seconds to build", &rivals.iter().map(|project| project.tool).collect::<Vec<_>>());
    row(
        "cold, with one function",
        interleaved_medians(&rivals, options.rounds(ROUNDS), cold).into_iter().map(format_number),
    );
    let hundred = interleaved_medians(&rivals, options.rounds(ROUNDS), |project, _| project.build(100));
    row("100 functions with two tests each", hundred.into_iter().map(format_number));
    println!();
    for project in others.iter().filter(|project| project.label.contains(&options.only)) {
        println!("Cold, {}: {} s", project.label, format_number(cold(project, 0)));
    }
}
