//! The copy of the morphcheck library that a harness depends on. It comes from this program, however that was installed.

use std::fs;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use morphcheck::__private::cli::SOURCES;
use rustc_hash::FxBuildHasher;

/// The real manifests name every optional dependency, which would have to agree with the crate under test. The packages
/// have other names, as that crate may depend on the real ones.
const MANIFESTS: [&str; 2] = [
    r#"
[package]
name = "morphcheck-for-auto"
edition = "2024"

[lib]
name = "morphcheck"

[features]
default = ["_tools"]
_tools = []

[dependencies]
approx = { version = "0.7", default-features = false }
morphcheck-macros = { package = "morphcheck-macros-for-auto", path = "../macros" }
typeid = "1"

[target.'cfg(unix)'.dependencies]
libc = { version = "0.2", default-features = false }

[lints.rust]
warnings = "allow"
"#,
    r#"
[package]
name = "morphcheck-macros-for-auto"
edition = "2024"

[lib]
proc-macro = true

[dependencies]
proc-macro2 = "1"
quote = "1"
strsim = "0.11"
syn = { version = "3", features = ["full", "visit-mut"] }

[lints.rust]
warnings = "allow"
"#,
];

/// Writes the library into the cache, unless it is there. Returns the folder of its package.
pub fn unpack(cache: &Path) -> Result<PathBuf> {
    let folder = cache.join(format!("library-{:016x}", FxBuildHasher.hash_one((SOURCES, MANIFESTS))));
    let write = || {
        let draft = tempfile::tempdir_in(cache)?;
        for ((package, manifest), sources) in ["library", "macros"].iter().zip(MANIFESTS).zip(SOURCES) {
            for (path, text) in sources.iter().chain(&[("Cargo.toml", manifest)]) {
                let path = draft.path().join(package).join(path);
                fs::create_dir_all(path.parent().expect("the file is in a package"))?;
                fs::write(path, text)?;
            }
        }
        // Another run may have been quicker.
        fs::rename(draft.path(), &folder).or_else(|error| if folder.exists() { Ok(()) } else { Err(error) })
    };
    if !folder.exists() {
        write().with_context(|| format!("cannot write {}", folder.display()))?;
    }
    Ok(folder.join("library"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifests_have_the_dependencies_that_the_real_ones_always_have() {
        let required = |manifest: &str| {
            let manifest: toml::Table = manifest.parse().unwrap();
            let unix = manifest.get("target").map(|targets| &targets["cfg(unix)"]["dependencies"]);
            let all = [&manifest["dependencies"]]
                .into_iter()
                .chain(unix)
                .flat_map(|table| table.as_table().unwrap());
            let outside = all.filter(|(_, entry)| entry.get("optional").or(entry.get("path")).is_none());
            outside.map(|(name, entry)| format!("{name} = {entry}")).collect::<Vec<_>>()
        };
        for (package, copy) in ["runtime", "macros"].iter().zip(MANIFESTS) {
            let real = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(package).join("Cargo.toml");
            assert_eq!(required(copy), required(&fs::read_to_string(real).unwrap()));
        }
    }
}
