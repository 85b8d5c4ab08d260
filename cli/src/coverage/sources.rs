//! Decides which source lines are code under test.
//!
//! No passing test covers a failing test's own lines, so they would top every ranking unless they are excluded. A
//! derived `Debug` impl would too, and so would an attribute that macro-generated code is attributed to.

use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::project::{Project, folder_of, is_library};

/// What kind of code a line holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Product,
    /// Code that exists only for tests: in `#[cfg(test)]`, or under `tests/`.
    TestSupport,
    /// A line that is never ranked: part of a test function, an attribute, a type definition, or only brackets.
    Ignored,
}

impl Role {
    /// Lines count if their role is this one, or comes before it.
    pub fn last_counted(include_test_code: bool) -> Self {
        if include_test_code { Self::TestSupport } else { Self::Product }
    }
}

pub struct SourceFile {
    /// The path relative to the workspace root.
    pub name: String,
    roles: Vec<Role>,
    /// The names in this file's `#[cfg(test)] mod name;` declarations.
    test_modules: Vec<String>,
}

impl SourceFile {
    pub fn role(&self, line: u32) -> Role {
        self.roles.get((line as usize).wrapping_sub(1)).copied().unwrap_or(Role::Ignored)
    }

    fn parse(name: String, text: &str, role: Role) -> Self {
        let is_code =
            |line: &str| line.split("//").next().unwrap_or("").contains(|c| !"{}()[],; \t".contains(c));
        let roles = text.lines().map(|line| if is_code(line) { role } else { Role::Ignored }).collect();
        let mut file = Self { name, roles, test_modules: Vec::new() };
        // If syn cannot parse the file (it may be an `include!`d expression), every line keeps its default role.
        if let Ok(syntax) = syn::parse_file(text) {
            file.visit_file(&syntax);
        }
        file
    }

    fn mark(&mut self, lines: RangeInclusive<usize>, role: Role) {
        for known in self.roles.iter_mut().take(*lines.end()).skip(lines.start().saturating_sub(1)) {
            *known = role.max(*known);
        }
    }

    fn mark_item(&mut self, attributes: &[syn::Attribute], item: &dyn Spanned) {
        if let Some(role) = attributes.iter().filter_map(role_of).max() {
            self.mark(item.span().start().line..=item.span().end().line, role);
        }
    }
}

/// The role that `attribute` gives to its item, if any.
fn role_of(attribute: &syn::Attribute) -> Option<Role> {
    let name = attribute.path().segments.last()?.ident.to_string();
    if ["test", "rstest", "test_case", "bench", "quickcheck", "property_test"].contains(&name.as_str()) {
        return Some(Role::Ignored);
    }
    let condition =
        attribute.meta.require_list().ok().filter(|_| name == "cfg")?.tokens.to_string().replace(' ', "");
    let all = condition.strip_prefix("all(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(&condition);
    all.split(',').any(|part| part == "test").then_some(Role::TestSupport)
}

impl Visit<'_> for SourceFile {
    fn visit_item(&mut self, item: &syn::Item) {
        let attributes = match item {
            syn::Item::Fn(item) => &item.attrs,
            syn::Item::Impl(item) => &item.attrs,
            syn::Item::Macro(item) => &item.attrs,
            syn::Item::Trait(item) => &item.attrs,
            syn::Item::Mod(module) => {
                if module.content.is_none()
                    && module.attrs.iter().any(|attribute| role_of(attribute).is_some())
                {
                    self.test_modules.push(module.ident.to_string());
                }
                &module.attrs
            }
            syn::Item::Struct(_) | syn::Item::Enum(_) | syn::Item::Union(_) => {
                return self.mark(item.span().start().line..=item.span().end().line, Role::Ignored);
            }
            _ => return visit::visit_item(self, item),
        };
        self.mark_item(attributes, item);
        visit::visit_item(self, item);
    }

    fn visit_impl_item_fn(&mut self, method: &syn::ImplItemFn) {
        self.mark_item(&method.attrs, method);
        visit::visit_impl_item_fn(self, method);
    }

    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        // A short function may start on the same line as its attribute, and that line must keep its role.
        let first = function.sig.span().start().line;
        let role = self.role(first as u32);
        visit::visit_item_fn(self, function);
        if let Some(known) = self.roles.get_mut(first.wrapping_sub(1)) {
            *known = role;
        }
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let lines = attribute.pound_token.span.start().line..=attribute.bracket_token.span.close().end().line;
        if matches!(attribute.style, syn::AttrStyle::Inner(_)) && role_of(attribute).is_some() {
            self.mark(*lines.start()..=usize::MAX, Role::TestSupport);
        }
        if !attribute.path().is_ident("doc") {
            self.mark(lines, Role::Ignored);
        }
    }
}

/// The source files of the workspace, each read once.
pub struct Sources {
    root: PathBuf,
    /// The folder of each package, longest first, and whether it is instrumented.
    packages: Vec<(PathBuf, bool)>,
    target_folder: PathBuf,
    files: Mutex<FxHashMap<PathBuf, Option<Arc<SourceFile>>>>,
}

impl Sources {
    pub fn of(project: &Project) -> Self {
        let packages =
            project.members().iter().map(|package| (folder_of(package).to_owned(), !is_library(package)));
        let mut packages: Vec<_> = packages.collect();
        packages.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.as_os_str().len()));
        Self {
            root: project.root().to_owned(),
            packages,
            target_folder: project.target_folder(),
            files: Mutex::default(),
        }
    }

    /// Reads and caches a file. Returns `None` unless the file belongs to the workspace's own code.
    pub fn file(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let files = || self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = files().get(path) {
            return known.clone();
        }
        let file = self.read(&normalize(&self.root.join(path))).map(Arc::new);
        files().insert(path.to_owned(), file.clone());
        file
    }

    fn read(&self, path: &Path) -> Option<SourceFile> {
        let package = self.packages.iter().find(|(folder, _)| path.starts_with(folder));
        let folder = match package {
            Some((folder, is_instrumented)) => is_instrumented.then_some(folder)?,
            None => &self.root,
        };
        let inside = path.strip_prefix(folder).ok().filter(|_| !path.starts_with(&self.target_folder))?;
        // Vendored crates are inside the workspace, and cargo's home folder may be too.
        if path.ancestors().skip(1).take_while(|parent| parent != folder).any(is_downloaded_crate) {
            return None;
        }
        let is_support =
            inside.starts_with("tests") || inside.starts_with("benches") || self.is_test_module(path, folder);
        let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().into_owned();
        let text = std::fs::read_to_string(path).ok()?;
        Some(SourceFile::parse(name, &text, if is_support { Role::TestSupport } else { Role::Product }))
    }

    /// Whether the file, or a folder above it, is declared as `#[cfg(test)] mod name;`.
    fn is_test_module(&self, path: &Path, package: &Path) -> bool {
        let module = path.with_extension("");
        module.ancestors().take_while(|module| *module != package).any(|module| {
            let (Some(parent), Some(name)) = (module.parent(), module.file_name()) else { return false };
            let declarers = ["lib.rs", "main.rs", "mod.rs"].map(|root| parent.join(root));
            let is_root = ["lib", "main", "mod"].iter().any(|root| name == *root);
            !is_root
                && declarers.into_iter().chain([parent.with_extension("rs")]).any(|declarer| {
                    self.file(&declarer)
                        .is_some_and(|file| file.test_modules.iter().any(|known| name == known.as_str()))
                })
        })
    }
}

fn is_downloaded_crate(folder: &Path) -> bool {
    [".cargo-checksum.json", ".cargo-ok"].iter().any(|marker| folder.join(marker).exists())
}

/// Resolves the `.` and `..` components that `#[path]` and `include!` leave in paths.
fn normalize(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normalized.pop(),
            part => normalized.push(part),
        }
    }
    normalized
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line ends with the first letter of its expected role.
    const TEXT: &str = "\u{feff}#[derive(Debug)] // I
        struct A { // I
            a: u8, // I
        } // I
        #[metamorphic( // I
            reversed(a))] // I
        fn f(a: &str) -> u8 { // P
            1 // P
        } // I
        #[inline] fn g() {} // P
        #[cfg(not(test))] // I
        fn h() {} // P
        #[cfg(all(unix, test))] // I
        mod tests { // T
            fn helper() {} // T
            #[tokio::test] // I
            fn t() { // I
                helper(); // I
            } // I
        } // I";

    #[test]
    fn lines_get_their_roles() {
        for text in [TEXT.to_owned(), TEXT.replace('\n', "\r\n")] {
            let file = SourceFile::parse(String::new(), &text, Role::Product);
            for (line, number) in text.lines().zip(1..) {
                assert!(line.ends_with(&format!("{:?}", file.role(number))[..1]), "{line}");
            }
        }
    }
}
