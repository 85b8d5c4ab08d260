//! The crate under test, and the manifest of a harness that depends on it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{DependencyKind, Metadata, MetadataCommand, Package, Target};
use toml::{Table, Value};

use crate::project::{self, Selection, folder_of};

/// Which crate the user has asked for.
pub struct Wanted {
    pub name: String,
    /// How a manifest depends on it.
    entry: Table,
    /// The root of its workspace, if it is on this machine.
    workspace: Option<PathBuf>,
}

pub struct Subject {
    pub name: String,
    pub version: String,
    /// What code calls it.
    pub crate_name: String,
    pub folder: PathBuf,
    pub is_local: bool,
    /// The features that the flags have turned on.
    pub features: Vec<String>,
    /// Its package, as cargo's `--package` takes it.
    pub id: String,
    /// The other crates that the harness can name, with how it depends on each.
    pub dependencies: Table,
    wanted: Wanted,
}

fn table<const N: usize>(entries: [(&str, Value); N]) -> Table {
    entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

fn text(path: &Path) -> Value {
    path.to_string_lossy().into_owned().into()
}

fn library(package: &Package) -> Option<&Target> {
    package.targets.iter().find(|target| target.is_lib() || target.is_rlib() || target.is_dylib())
}

fn no_library(name: &str) -> String {
    format!(
        "`{name}` has no library that can be called. `auto` tests the public API of `src/lib.rs`, and no binaries or macros"
    )
}

impl Wanted {
    /// `NAME` or `NAME@VERSION`, from the registry.
    pub fn published(spec: &str) -> Result<Self> {
        let (name, version) =
            spec.split_once('@').map_or((spec, None), |(name, version)| (name, Some(version)));
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let requirement = version.map_or("*".to_owned(), |version| format!("={version}"));
        let is_version = cargo_metadata::semver::VersionReq::parse(&requirement).is_ok();
        ensure!(
            is_name && is_version,
            "`--crate` takes `NAME` or `NAME@VERSION`, such as `semver@1.0.0`, not `{spec}`"
        );
        Ok(Self { name: name.to_owned(), entry: table([("version", requirement.into())]), workspace: None })
    }

    /// The selected package of the project here.
    pub fn local(selection: &Selection) -> Result<Self> {
        let mut command = MetadataCommand::new();
        selection.manifest_path.iter().for_each(|path| _ = command.manifest_path(path));
        let metadata = project::metadata(command.no_deps())?;
        let all = metadata.workspace_packages();
        let names = |packages: &[&Package]| {
            packages.iter().map(|package| package.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let package = if let Some(name) = selection.package.first() {
            let named = all.iter().find(|package| package.name == name);
            *named.with_context(|| format!("the workspace has no package `{name}`, only {}", names(&all)))?
        } else {
            let mut defaults = metadata.workspace_default_packages();
            if defaults.iter().any(|package| library(package).is_some()) {
                defaults.retain(|package| library(package).is_some());
            }
            ensure!(
                defaults.len() == 1,
                "`auto` tests one package at a time; choose with `--package`: {}",
                names(&defaults)
            );
            defaults[0]
        };
        ensure!(library(package).is_some(), no_library(&package.name));
        let (entry, workspace) =
            (table([("path", text(folder_of(package)))]), metadata.workspace_root.clone().into());
        Ok(Self { name: package.name.to_string(), entry, workspace: Some(workspace) })
    }

    /// The features of the package that the flags turn on, besides its default ones.
    fn features(package: &Package, selection: &Selection) -> Result<Vec<String>> {
        let known: Vec<String> = package.features.keys().cloned().collect();
        let listed =
            selection.features.iter().flat_map(|list| list.split([' ', ',']).filter(|name| !name.is_empty()));
        let own = |name: &str| {
            let name = name.strip_prefix(&format!("{}/", package.name)).unwrap_or(name).to_owned();
            ensure!(
                known.contains(&name),
                "`{}` has no feature `{name}`; it has [{}]",
                package.name,
                known.join(", ")
            );
            Ok(name)
        };
        let listed = listed.map(own).collect::<Result<_>>()?;
        Ok(if selection.all_features { known } else { listed })
    }

    /// What tells its harness from those of other crates.
    pub fn key(&self) -> String {
        self.entry.to_string()
    }

    /// The `[patch]` of its workspace, which cargo reads only from the root.
    fn patches(&self) -> Result<Option<Value>> {
        let Some(root) = &self.workspace else { return Ok(None) };
        let mut manifest: Table = crate::files::read(&root.join("Cargo.toml"))?.parse()?;
        let mut patches = manifest.remove("patch");
        let sources = patches.iter_mut().filter_map(Value::as_table_mut).flatten();
        for (_, entry) in sources.filter_map(|(_, source)| source.as_table_mut()).flatten() {
            if let Some(Value::String(path)) = entry.get_mut("path") {
                *path = root.join(&path).to_string_lossy().into_owned();
            }
        }
        Ok(patches)
    }

    /// A harness starts from the versions that the workspace has locked. A version that is locked may also be a yanked one.
    fn lock_file(&self) -> Option<String> {
        if let Some(root) = &self.workspace {
            return fs::read_to_string(root.join("Cargo.lock")).ok();
        }
        let version =
            cargo_metadata::semver::Version::parse(self.entry["version"].as_str()?.strip_prefix('=')?)
                .ok()?;
        let source = "registry+https://github.com/rust-lang/crates.io-index";
        Some(format!(
            "version = 3\n[[package]]\nname = \"{}\"\nversion = \"{version}\"\nsource = \"{source}\"\n",
            self.name
        ))
    }

    fn write_manifest(
        &self,
        folder: &Path,
        package: &str,
        (subject, spec): (&str, &str),
        mut dependencies: Table,
    ) -> Result<()> {
        let mut entry = self.entry.clone();
        entry.insert("package".to_owned(), self.name.clone().into());
        dependencies.insert(subject.to_owned(), entry.into());
        let mut manifest: Table = format!(
            r#"
            package = {{ name = "{package}", edition = "2024", autobins = false }}
            workspace = {{}}
            bin = [{{ name = "{package}", path = "main.rs" }}]
            test = [{{ name = "{package}-tests", path = "tests.rs" }}]
            [profile.dev]
            opt-level = 1
            debug = false
            incremental = false
            debug-assertions = true
            overflow-checks = true
            # Cargo does not see the flags that instrument the crate. This keeps that build of it apart from others.
            package."{spec}".codegen-units = 15
            "#
        )
        .parse()?;
        manifest.insert("dependencies".to_owned(), dependencies.into());
        manifest.extend(self.patches()?.map(|patches| ("patch".to_owned(), patches)));
        Ok(fs::write(folder.join("Cargo.toml"), manifest.to_string())?)
    }

    fn metadata(&self, folder: &Path, selection: &Selection) -> Result<Metadata> {
        let mut command = MetadataCommand::new();
        command.manifest_path(folder.join("Cargo.toml")).other_options(selection.network_flags());
        project::metadata(&command).with_context(|| format!("cannot get `{}`", self.name))
    }

    /// Fetches the crate, and writes the manifest of a harness with this name, which depends on nothing else yet.
    pub fn resolve(mut self, folder: &Path, package: &str, selection: &Selection) -> Result<Subject> {
        for file in ["main.rs", "tests.rs"] {
            fs::write(folder.join(file), "")?;
        }
        if let Some(locked) =
            self.lock_file().filter(|_| self.workspace.is_some() || !folder.join("Cargo.lock").exists())
        {
            fs::write(folder.join("Cargo.lock"), locked)?;
        }
        let find = |wanted: &Self| {
            wanted.write_manifest(folder, package, ("subject", "*"), Table::new())?;
            let metadata = wanted.metadata(folder, selection)?;
            let root = metadata
                .resolve
                .as_ref()
                .and_then(|resolve| resolve.root.as_ref().map(|root| &resolve[root]));
            let found = root.and_then(|root| root.dependencies.first()).map(|id| metadata[id].clone());
            anyhow::Ok((found.with_context(|| no_library(&wanted.name))?, metadata))
        };
        self.entry.insert("default-features".to_owned(), (!selection.no_default_features).into());
        let (mut found, mut metadata) = find(&self)?;
        let features = Self::features(&found, selection)?;
        if !features.is_empty() {
            self.entry.insert("features".to_owned(), features.clone().into());
            (found, metadata) = find(&self)?;
        }
        let Some(target) = library(&found) else { bail!(no_library(&self.name)) };
        let (crate_name, version) = (target.name.replace('-', "_"), found.version.to_string());
        Ok(Subject {
            name: self.name.clone(),
            version,
            crate_name,
            folder: folder_of(&found).to_owned(),
            is_local: self.workspace.is_some(),
            id: found.id.to_string(),
            dependencies: dependencies(&metadata, &found),
            features,
            wanted: self,
        })
    }
}

impl Subject {
    /// One of its `dependencies`, as `cargo add` takes it.
    pub fn to_add(&self, name: &str) -> String {
        let field = |key: &str| self.dependencies[name].get(key).and_then(Value::as_str);
        let version =
            field("version").map_or(String::new(), |version| format!("@{}", version.trim_start_matches('=')));
        format!("{}{version}", field("package").unwrap_or(name))
    }

    /// Lets the harness use morphcheck, which is in this folder, and those dependencies that the crate is built with.
    /// Cargo lists some that no feature has turned on.
    pub fn complete_manifest(
        &mut self,
        folder: &Path,
        package: &str,
        morphcheck: &Path,
        linked: &[&str],
    ) -> Result<()> {
        let is_linked =
            |name: &str| linked.contains(&name) || (name == "serde" && linked.contains(&"serde_core"));
        self.dependencies.retain(|name, _| is_linked(name));
        if self.dependencies.contains_key("serde") {
            let json = table([("version", "1".into()), ("features", vec!["float_roundtrip"].into())]);
            self.dependencies.insert("serde_json".to_owned(), json.into());
        }
        self.dependencies.retain(|name, _| name != self.crate_name && name != "morphcheck");
        let mut all = self.dependencies.clone();
        let library = table([("package", "morphcheck-for-auto".into()), ("path", text(morphcheck))]);
        all.insert("morphcheck".to_owned(), library.into());
        self.wanted.write_manifest(
            folder,
            package,
            (&self.crate_name, &format!("{}@{}", self.name, self.version)),
            all,
        )
    }
}

/// How to depend on exactly the libraries that a package uses, whose traits and types its API may mention.
fn dependencies(metadata: &Metadata, package: &Package) -> Table {
    let node = metadata.resolve.as_ref().map(|resolve| &resolve[&package.id]);
    let entry = |used: &cargo_metadata::NodeDep| {
        used.dep_kinds.iter().find(|kind| kind.kind == DependencyKind::Normal && kind.target.is_none())?;
        let used = &metadata[&used.pkg];
        let place = match &used.source {
            None => ("path", text(folder_of(used))),
            Some(source) if source.is_crates_io() => ("version", format!("={}", used.version).into()),
            Some(_) => return None,
        };
        let entry =
            table([("package", used.name.as_str().into()), place, ("default-features", false.into())]);
        Some((library(used)?.name.replace('-', "_"), entry.into()))
    };
    let mut entries: Table = node.iter().flat_map(|node| &node.deps).filter_map(entry).collect();
    // Its traits are serde's.
    if entries.contains_key("serde_core") {
        entries.remove("serde_core");
        entries
            .entry("serde")
            .or_insert(table([("version", "1".into()), ("default-features", false.into())]).into());
    }
    entries
}
