//! Builds the tests of `subjects/`, and runs each in a process of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::process::{Usage, limit_cpu_time, measure, package_root, scratch};

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Morphcheck,
    Proptest,
    Quickcheck,
    Bolero,
    Hegel,
}

impl Tool {
    pub const ALL: [Self; 5] =
        [Self::Morphcheck, Self::Proptest, Self::Quickcheck, Self::Bolero, Self::Hegel];

    pub fn name(self) -> &'static str {
        ["morphcheck", "proptest", "quickcheck", "bolero", "hegel"][self as usize]
    }
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub seed: u64,
    /// `None` uses each tool's default.
    pub cases: Option<u64>,
    /// The CPU time after which the process is killed.
    pub seconds: Option<u64>,
    pub shrinks: bool,
}

/// One test binary.
pub struct Suite {
    binary: PathBuf,
    tests: Vec<String>,
}

impl Suite {
    pub fn build(target: &str, profile: &str) -> Self {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(package_root()).stderr(Stdio::inherit());
        cargo.args([
            "test",
            "--no-run",
            "--locked",
            "--package=subjects",
            "--message-format=json-render-diagnostics",
        ]);
        cargo.args(["--test", target, "--profile", profile]);
        // All debug builds use the same features, so that they share their compiled dependencies.
        cargo.args((profile == "dev").then_some("--features=published"));
        let messages = String::from_utf8(cargo.output().unwrap().stdout).unwrap();
        let executable =
            |line| Some(serde_json::from_str::<Value>(line).ok()?["executable"].as_str()?.into());
        let binary: PathBuf = messages.lines().rev().find_map(executable).expect("the subjects compile");
        let list = measure(Command::new(&binary).arg("--list")).passed().output;
        let tests = list.lines().filter_map(|line| line.strip_suffix(": test")).map(String::from).collect();
        Self { binary, tests }
    }

    /// The modules that have a test for the other tools, and whose path contains `only`.
    pub fn subjects(&self, only: &str) -> Vec<&str> {
        let subjects = self.tests.iter().filter_map(|test| test.strip_suffix("::proptest"));
        subjects.filter(|subject| subject.contains(only)).collect()
    }

    /// The name of the test of `subject` for `tool`. For morphcheck, a relation test is preferred to the contract test.
    fn test(&self, subject: &str, tool: Tool) -> String {
        if tool != Tool::Morphcheck {
            return format!("{subject}::{}", tool.name());
        }
        let tests = self.tests.iter().filter(|test| test.starts_with(&format!("{subject}::metamorphic_")));
        tests.min_by_key(|test| test.ends_with("::contract")).expect("a function is annotated").clone()
    }

    fn command(&self, subject: &str, tool: Tool, settings: Settings) -> Command {
        let mut command = Command::new(&self.binary);
        command.args(["--exact", "--nocapture", &self.test(subject, tool)]).current_dir(scratch("tests"));
        // Clear the environment, because the tools read many variables and some behave differently in CI.
        command.env_clear().env("MORPHCHECK_SAVE", "0");
        let (seed, shrinks) = (settings.seed.to_string(), if settings.shrinks { "1" } else { "0" });
        command.envs([("MORPHCHECK_SEED", &seed), ("PEERS_SEED", &seed)]);
        command.envs([("MORPHCHECK_REDUCE", shrinks), ("PEERS_SHRINK", shrinks)]);
        if let Some(seconds) = settings.seconds {
            limit_cpu_time(&mut command, seconds);
        }
        // With a limit on time, the cases must not run out first.
        if let Some(cases) = settings.cases.or(settings.seconds.map(|_| 1 << 30)) {
            command.envs(["MORPHCHECK_CASES", "PEERS_CASES"].map(|name| (name, cases.to_string())));
        }
        command
    }

    /// Runs a test that must pass.
    pub fn pass(&self, subject: &str, tool: Tool, seed: u64, cases: u64) -> Usage {
        let settings = Settings { seed, cases: Some(cases), ..Settings::default() };
        measure(self.command(subject, tool, settings).env("PEERS_UNLIMITED", "1")).passed()
    }

    /// The time that `cases` cases take, excluding process start-up.
    pub fn seconds(&self, subject: &str, tool: Tool, seed: u64, cases: u64) -> f64 {
        // With fewer cases, morphcheck may fail the test as vacuous.
        const BASELINE_CASES: u64 = 20;
        self.pass(subject, tool, seed, BASELINE_CASES + cases).seconds
            - self.pass(subject, tool, seed, BASELINE_CASES).seconds
    }

    /// Runs a test that should fail. Returns the failing input, or `None` if the tool found none.
    pub fn find_failure(&self, subject: &str, tool: Tool, settings: Settings) -> (Usage, Option<String>) {
        let reports = scratch(&format!("reports-{}", std::process::id()));
        let usage = measure(self.command(subject, tool, settings).env("MORPHCHECK_REPORT", &reports));
        let input = match fs::read_dir(&reports).unwrap().next() {
            Some(file) => {
                failing_arguments(&serde_json::from_slice(&fs::read(file.unwrap().path()).unwrap()).unwrap())
            }
            None => usage.lines_after("failing input: ").last().map(String::from),
        };
        fs::remove_dir_all(reports).unwrap();
        (usage, input)
    }
}

/// The failing arguments in a morphcheck report.
fn failing_arguments(report: &Value) -> Option<String> {
    let failure = &report["failures"][0];
    let arguments: Vec<_> = failure["source"].as_object()?.values().filter_map(Value::as_str).collect();
    (failure["kind"] != "vacuous").then(|| arguments.join(", "))
}
