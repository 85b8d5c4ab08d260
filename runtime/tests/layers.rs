//! Holds the source to the layers that the map of the code describes.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::Item;

/// From the bottom up. A layer may import itself and those before it.
const LAYERS: [&str; 9] =
    ["support", "value", "draw", "input", "steps", "engine", "report", "frontend", "tools"];
/// What stands above all layers, and only gathers their items for users and for generated code.
const FACADES: [&str; 4] = ["lib.rs", "arguments.rs", "relations.rs", "private"];

struct SourceFile {
    /// From `src` on.
    path: PathBuf,
    /// All but its unit tests, which may use the whole library.
    items: Vec<Item>,
}

impl SourceFile {
    fn parse(path: &Path, text: &str) -> Self {
        let mut items = syn::parse_file(text).unwrap().items;
        items.retain(|item| !matches!(item, Item::Mod(module) if module.ident == "tests"));
        Self { path: path.to_owned(), items }
    }

    fn top(&self) -> &str {
        self.path.iter().next().unwrap().to_str().unwrap()
    }

    fn tokens(&self) -> TokenStream {
        self.items.iter().map(ToTokens::to_token_stream).collect()
    }

    /// What it names at the crate's root that is not its own layer or a lower one.
    fn upward_imports(&self) -> Vec<String> {
        let Some(own) = LAYERS.iter().position(|layer| *layer == self.top()) else { return Vec::new() };
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        let mut names = Vec::new();
        root_names(self.tokens(), depth, &mut names);
        names.retain(|name| !LAYERS[..=own].contains(&name.as_str()));
        names
    }
}

/// Collects the names that follow `crate::`, or as many `super::` as the module is deep.
fn root_names(tokens: TokenStream, depth: usize, found: &mut Vec<String>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let words: Vec<String> = tokens.iter().map(ToString::to_string).collect();
    let roots = [vec!["crate", ":", ":"], ["super", ":", ":"].repeat(depth)];
    for (at, token) in tokens.iter().enumerate() {
        // `$crate` is resolved where a macro is used, which is in the user's crate.
        let is_root = |root: &Vec<&str>| {
            at.checked_sub(root.len())
                .is_some_and(|start| words[start..at] == *root && (start == 0 || words[start - 1] != "$"))
        };
        match token {
            TokenTree::Group(group) if roots.iter().any(is_root) => {
                let mut parts: Vec<String> =
                    group.stream().into_iter().map(|token| token.to_string()).collect();
                parts.insert(0, ",".to_owned());
                found.extend(parts.windows(2).filter(|pair| pair[0] == ",").map(|pair| pair[1].clone()));
            }
            TokenTree::Group(group) => {
                // The derive is a macro of another crate.
                let is_derive = at > 0 && words[at - 1] == "derive";
                if !is_derive {
                    root_names(group.stream(), depth, found);
                }
            }
            _ if roots.iter().any(is_root) => found.push(words[at].clone()),
            _ => {}
        }
    }
}

fn source_files() -> Vec<SourceFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut files) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "rs") && !path.ends_with("tests.rs") {
            files.push(SourceFile::parse(
                path.strip_prefix(&root).unwrap(),
                &fs::read_to_string(&path).unwrap(),
            ));
        }
    }
    files
}

#[test]
fn no_layer_imports_one_above_it() {
    for file in source_files() {
        let path = file.path.display();
        assert!(LAYERS.contains(&file.top()) || FACADES.contains(&file.top()), "{path} is in no layer");
        assert_eq!(file.upward_imports(), [""; 0], "{path} imports from above its layer");
    }
}

#[test]
fn an_upward_import_is_noticed_in_any_form() {
    for (code, expected) in [
        ("use crate::report::Report;", &["report"][..]),
        ("use crate::{value::Value, tools::{a, b}, Report};", &["tools", "Report"]),
        ("fn f() { assert!(crate::frontend::g()); }", &["frontend"]),
        ("use super::super::tools;", &["tools"]),
        ("use super::Trial; use crate::input::Draws; mod tests { use crate::tools; }", &[]),
    ] {
        assert_eq!(SourceFile::parse(Path::new("engine/a.rs"), code).upward_imports(), expected, "{code}");
    }
}

#[test]
fn only_draws_and_tools_know_of_the_solver() {
    let may_know = |file: &SourceFile| {
        ["draw", "tools"].contains(&file.top()) || file.path.ends_with("report/protocol.rs")
    };
    for file in source_files().into_iter().filter(|file| !may_know(file)) {
        let text = file.tokens().to_string().to_lowercase();
        let mut words = text.split(|c: char| !c.is_alphabetic());
        let word =
            words.find(|word| ["solver", "solved", "symbolic", "interpreted", "interpreter"].contains(word));
        assert_eq!(word, None, "in {}", file.path.display());
    }
}

#[test]
fn no_two_types_share_a_name() {
    let mut places: BTreeMap<String, Vec<PathBuf>> = BTreeMap::new();
    for file in source_files() {
        for item in &file.items {
            let name = match item {
                Item::Struct(item) => &item.ident,
                Item::Enum(item) => &item.ident,
                Item::Trait(item) => &item.ident,
                Item::Type(item) => &item.ident,
                _ => continue,
            };
            places.entry(name.to_string()).or_default().push(file.path.clone());
        }
    }
    places.retain(|_, files| files.len() > 1);
    assert_eq!(places, BTreeMap::new());
}
