//! Which lines are the code under test.
//!
//! A failing test's own lines are covered by no passing one, so they would head every ranking. So would a derived
//! `Debug`, or the attribute that a macro's code is credited to.

use std::ops::RangeInclusive;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use crate::project::{Project, folder_of, is_library};

/// What a line holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Product,
    /// Code that exists only for tests: in `#[cfg(test)]`, or under `tests/`.
    TestSupport,
    /// A test itself, an attribute, a type, or brackets alone.
    Nothing,
}

pub struct File {
    /// Its path from the workspace's root.
    pub name: String,
    roles: Vec<Role>,
    /// Its modules that are `#[cfg(test)]` and have their own files.
    test_modules: Vec<String>,
}

impl File {
    pub fn role(&self, line: u32) -> Role {
        self.roles.get((line as usize).wrapping_sub(1)).copied().unwrap_or(Role::Nothing)
    }

    fn parse(name: String, text: &str, role: Role) -> Self {
        let is_code =
            |line: &str| line.split("//").next().unwrap_or("").contains(|c| !"{}()[],; \t".contains(c));
        let roles = text.lines().map(|line| if is_code(line) { role } else { Role::Nothing }).collect();
        let mut file = Self { name, roles, test_modules: Vec::new() };
        // What rustc compiles and syn cannot parse, such as an included expression, is all taken for code.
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

/// What an attribute makes of its item.
fn role_of(attribute: &syn::Attribute) -> Option<Role> {
    let name = attribute.path().segments.last()?.ident.to_string();
    if ["test", "rstest", "test_case", "bench", "quickcheck", "property_test"].contains(&name.as_str()) {
        return Some(Role::Nothing);
    }
    let condition =
        attribute.meta.require_list().ok().filter(|_| name == "cfg")?.tokens.to_string().replace(' ', "");
    let all = condition.strip_prefix("all(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(&condition);
    all.split(',').any(|part| part == "test").then_some(Role::TestSupport)
}

impl Visit<'_> for File {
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
                return self.mark(item.span().start().line..=item.span().end().line, Role::Nothing);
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
        // A short function may share the last line of its attribute.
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
            self.mark(lines, Role::Nothing);
        }
    }
}

/// The source files of the workspace, each read once.
pub struct Sources {
    root: PathBuf,
    /// The folder of each package, longest first, and whether it is instrumented.
    packages: Vec<(PathBuf, bool)>,
    built: PathBuf,
    files: Mutex<FxHashMap<PathBuf, Option<Arc<File>>>>,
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
            built: project.target_folder(),
            files: Mutex::default(),
        }
    }

    /// `None` for a file that is not the workspace's own.
    pub fn file(&self, path: &Path) -> Option<Arc<File>> {
        let files = || self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = files().get(path) {
            return known.clone();
        }
        let file = self.read(&tidy(&self.root.join(path))).map(Arc::new);
        files().insert(path.to_owned(), file.clone());
        file
    }

    fn read(&self, path: &Path) -> Option<File> {
        let package = self.packages.iter().find(|(folder, _)| path.starts_with(folder));
        let folder = match package {
            Some((folder, is_instrumented)) => is_instrumented.then_some(folder)?,
            None => &self.root,
        };
        let inside = path.strip_prefix(folder).ok().filter(|_| !path.starts_with(&self.built))?;
        // Vendored crates lie inside the workspace, and so may cargo's own folder.
        if path.ancestors().skip(1).take_while(|parent| parent != folder).any(is_fetched) {
            return None;
        }
        let is_support =
            inside.starts_with("tests") || inside.starts_with("benches") || self.is_test_module(path, folder);
        let name = path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy().into_owned();
        let text = std::fs::read_to_string(path).ok()?;
        Some(File::parse(name, &text, if is_support { Role::TestSupport } else { Role::Product }))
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

fn is_fetched(folder: &Path) -> bool {
    [".cargo-checksum.json", ".cargo-ok"].iter().any(|marker| folder.join(marker).exists())
}

/// Without `.` and `..`, which `#[path]` and `include!` leave.
fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            part => tidy.push(part),
        }
    }
    tidy
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line of the text ends in the first letter of its role.
    const TEXT: &str = "\u{feff}#[derive(Debug)] // N
        struct A { // N
            a: u8, // N
        } // N
        #[metamorphic( // N
            reversed(a))] // N
        fn f(a: &str) -> u8 { // P
            1 // P
        } // N
        #[inline] fn g() {} // P
        #[cfg(not(test))] // N
        fn h() {} // P
        #[cfg(all(unix, test))] // N
        mod tests { // T
            fn helper() {} // T
            #[tokio::test] // N
            fn t() { // N
                helper(); // N
            } // N
        } // N";

    #[test]
    fn lines_get_their_roles() {
        for text in [TEXT.to_owned(), TEXT.replace('\n', "\r\n")] {
            let file = File::parse(String::new(), &text, Role::Product);
            for (line, number) in text.lines().zip(1..) {
                assert!(line.ends_with(&format!("{:?}", file.role(number))[..1]), "{line}");
            }
        }
    }
}
