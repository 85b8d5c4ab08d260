//! The flags that select tests, which are the same as cargo's.

use std::path::PathBuf;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Selection, as for `cargo test`")]
#[allow(clippy::struct_excessive_bools, reason = "these are cargo's flags")]
pub struct Selection {
    /// Only the tests whose names contain one of these
    #[arg(value_name = "FILTER")]
    pub filters: Vec<String>,
    /// Match filters and `--skip` against whole names
    #[arg(long)]
    pub exact: bool,
    /// Not the tests whose names contain this
    #[arg(long, value_name = "FILTER")]
    pub skip: Vec<String>,
    /// Tests marked `#[ignore]` too
    #[arg(long)]
    pub include_ignored: bool,
    /// This package
    #[arg(short, long, value_name = "SPEC")]
    pub package: Vec<String>,
    /// All packages of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// But not this one
    #[arg(long, value_name = "SPEC", requires = "workspace")]
    pub exclude: Vec<String>,
    /// All targets that have tests, as by default
    #[arg(long)]
    tests: bool,
    /// The library's unit tests
    #[arg(long)]
    pub lib: bool,
    /// The unit tests of this binary
    #[arg(long, value_name = "NAME")]
    pub bin: Vec<String>,
    /// This integration test
    #[arg(long, value_name = "NAME")]
    pub test: Vec<String>,
    /// The tests in this example
    #[arg(long, value_name = "NAME")]
    pub example: Vec<String>,
    /// Turn on these features
    #[arg(short = 'F', long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on all features
    #[arg(long)]
    pub all_features: bool,
    /// Turn off the default features
    #[arg(long)]
    pub no_default_features: bool,
    /// The project's Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Cargo's folder for what it builds
    #[arg(long, value_name = "DIR")]
    pub target_dir: Option<PathBuf>,
    /// Leave Cargo.lock as it is
    #[arg(long)]
    pub locked: bool,
    /// Do not use the network
    #[arg(long)]
    pub offline: bool,
}

/// Reads the `K/N` of a `--shard`.
pub fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts = text.split_once('/').and_then(|(own, all)| own.parse().ok().zip(all.parse().ok()));
    parts.filter(|(own, all)| (1..=*all).contains(own)).ok_or("expected K/N, with K from 1 to N")
}

fn flags(switches: &[(&str, bool)], options: &[(&str, &[String])]) -> Vec<String> {
    let switches = switches.iter().filter(|(_, is_set)| *is_set).map(|(flag, _)| (*flag).to_owned());
    let options = options
        .iter()
        .flat_map(|(flag, values)| values.iter().flat_map(|value| [(*flag).to_owned(), value.clone()]));
    switches.chain(options).collect()
}

impl Selection {
    /// The flags for packages and features.
    pub fn package_flags(&self) -> Vec<String> {
        let manifest = self.manifest_path.as_ref().map(|path| path.to_string_lossy().into_owned());
        flags(
            &[
                ("--workspace", self.workspace),
                ("--all-features", self.all_features),
                ("--no-default-features", self.no_default_features),
            ],
            &[
                ("--manifest-path", manifest.as_slice()),
                ("--package", &self.package),
                ("--exclude", &self.exclude),
                ("--features", &self.features),
            ],
        )
    }

    /// The flags for targets. `--tests` is what `cargo test` runs, without the doctests.
    pub fn target_flags(&self) -> Vec<String> {
        let named = flags(
            &[("--lib", self.lib)],
            &[("--bin", &self.bin), ("--test", &self.test), ("--example", &self.example)],
        );
        [flags(&[("--tests", self.tests || named.is_empty())], &[]), named].concat()
    }

    pub fn network_flags(&self) -> Vec<String> {
        flags(&[("--locked", self.locked), ("--offline", self.offline)], &[])
    }

    /// Whether tests are chosen by name.
    pub fn has_filter(&self) -> bool {
        !self.filters.is_empty() || !self.skip.is_empty()
    }

    /// Whether the flags select the binary with this label, judging by the label alone.
    pub fn wants_binary(&self, label: &str) -> bool {
        let (package, target) = label.split_once('/').unwrap_or((label, ""));
        let is_package = |spec: &String| spec.split('@').next() == Some(package);
        let named = [("bin-", &self.bin), ("test-", &self.test), ("example-", &self.example)];
        let named =
            named.into_iter().flat_map(|(kind, names)| names.iter().map(move |name| format!("{kind}{name}")));
        let targets: Vec<String> = named.chain(self.lib.then(|| "lib".to_owned())).collect();
        (self.package.is_empty() || self.package.iter().any(is_package))
            && !self.exclude.iter().any(is_package)
            && (self.tests || targets.is_empty() || targets.iter().any(|named| named == target))
    }

    pub fn wants(&self, test: &str) -> bool {
        let matches = |filter: &String| if self.exact { test == filter } else { test.contains(filter) };
        (self.filters.is_empty() || self.filters.iter().any(matches)) && !self.skip.iter().any(matches)
    }
}
