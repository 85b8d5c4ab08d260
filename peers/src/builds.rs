//! The time of `cargo test --no-run` in a user's crate, with Cargo's default profile and each tool's default features.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::Options;
use crate::process::{home, measure, scratch};
use crate::suite::Tool;
use crate::table::{figure, head_of_tools, in_turns, row};

const COLD_ROUNDS: u64 = 3;
const ROUNDS: u64 = 5;

/// In this and the templates below, `NUMBER` tells the copies apart.
const FUNCTION: &str = "pub fn scaled_NUMBER(xs: &[i32], k: u8) -> i64 {
    xs.iter().map(|&x| i64::from(x) * i64::from(k)).sum::<i64>() + NUMBER
}";

const ANNOTATION: &str =
    "#[cfg_attr(test, morphcheck::metamorphic(permutative(xs), ensures(k > 0 || out == NUMBER)))]";

const BY_HAND: &str = "#[cfg(test)]
proptest::proptest! {
    #[test]
    fn permutative_NUMBER(xs: Vec<i32>, k: u8, seed: u64) {
        proptest::prop_assert_eq!(scaled_NUMBER(&xs, k), scaled_NUMBER(&shuffled(&xs, seed), k));
    }

    #[test]
    fn contract_NUMBER(xs: Vec<i32>, k: u8) {
        let out = scaled_NUMBER(&xs, k);
        proptest::prop_assert!(k > 0 || out == NUMBER);
    }
}";

const SHUFFLE: &str = "#[cfg(test)]
fn shuffled(xs: &[i32], mut seed: u64) -> Vec<i32> {
    let mut xs = xs.to_vec();
    for i in 1..xs.len() {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1);
        xs.swap(i, (seed >> 32) as usize % (i + 1));
    }
    xs
}";

/// A user's crate.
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
        fs::copy(home().join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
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
        let copies: String =
            (0..functions).map(|number| each.replace("NUMBER", &number.to_string())).collect();
        fs::write(self.folder.join("lib.rs"), format!("{shared}{copies}")).unwrap();
    }

    fn cargo(&self, words: &[&str]) -> f64 {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(words).current_dir(&self.folder).env("CARGO_TARGET_DIR", "target");
        cargo.env_remove("CARGO_PROFILE_DEV_DEBUG").env_remove("CARGO_INCREMENTAL");
        measure(&mut cargo).passed().seconds
    }

    /// Builds after removing this part of the target folder.
    fn build(&self, functions: usize, stale: &str) -> f64 {
        _ = fs::remove_dir_all(self.folder.join(stale));
        self.write(functions);
        self.cargo(&["test", "--no-run", "--lib"])
    }
}

pub fn run(options: &Options) {
    let morphcheck = format!("morphcheck = {{ path = {:?}", home().join("../runtime"));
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
    // The others are far from these two, and slow, so they are built once.
    let (rivals, others): (Vec<_>, Vec<_>) =
        projects.partition(|project| matches!(project.label, "morphcheck" | "proptest"));
    let cold = |project: &Project, _| project.build(1, "target");

    head_of_tools("Seconds to build", &rivals.iter().map(|project| project.tool).collect::<Vec<_>>());
    row("cold, with one function", in_turns(&rivals, COLD_ROUNDS, cold).into_iter().map(figure));
    let hundred = in_turns(&rivals, ROUNDS, |project, _| project.build(100, "target/debug/incremental"));
    row("100 functions with two tests each", hundred.into_iter().map(figure));
    println!();
    for project in &others {
        println!("Cold, {}: {} s", project.label, figure(cold(project, 0)));
    }
}
