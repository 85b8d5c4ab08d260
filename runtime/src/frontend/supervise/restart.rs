//! Starting this test binary again, through the runner of the target that it was built for.

use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;
use std::{env, io};

use crate::input::Drawable;
use crate::support::CollectVec;
use crate::value::Value;

pub(super) fn this_program() -> io::Result<Command> {
    static RUNNER: OnceLock<Vec<String>> = OnceLock::new();
    let program = env::current_exe()?;
    let runner = RUNNER.get_or_init(|| runner_of(&program).unwrap_or_default());
    let mut words = runner.iter().map(Path::new).chain([&*program]);
    let mut command = Command::new(words.next().expect("the program is one of them"));
    command.args(words);
    Ok(command)
}

/// A runner of Windows programs, such as wine, is outside their world, and needs no second start.
fn runner_of(program: &Path) -> Option<Vec<String>> {
    // Cargo names a folder after a `--target`.
    let is_triple = |folder: &&str| cfg!(unix) && folder.contains(&format!("-{}", env::consts::OS));
    let triple = program.parent()?.iter().rev().filter_map(|folder| folder.to_str()).find(is_triple)?;
    let words =
        match env::var(format!("CARGO_TARGET_{}_RUNNER", triple.to_uppercase().replace(['-', '.'], "_"))) {
            Ok(line) => line.split_whitespace().map(str::to_owned).collect_vec(),
            Err(_) => configured(triple)?,
        };
    // A relative path starts in a folder that a test does not know.
    let is_found = |first: &String| !first.contains('/') || Path::new(first).exists();
    words.first().is_some_and(is_found).then_some(words)
}

/// The runner in cargo's configuration, where it is a line or a list of words.
fn configured(triple: &str) -> Option<Vec<String>> {
    let mut cargo = Command::new(env::var_os("CARGO")?);
    cargo.args([
        "config",
        "get",
        "-Zunstable-options",
        "--format=json-value",
        &format!("target.{triple}.runner"),
    ]);
    let json = String::from_utf8(cargo.env("RUSTC_BOOTSTRAP", "1").output().ok()?.stdout).ok()?;
    // Such JSON is also the `Debug` text of a value.
    let value = Value::parse(json.trim())?;
    match String::decode(&value).filter(|_| !json.starts_with('[')) {
        Some(line) => Some(line.split_whitespace().map(str::to_owned).collect_vec()),
        None => Vec::decode(&value),
    }
}
