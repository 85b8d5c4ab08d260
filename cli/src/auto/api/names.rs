//! The paths by which code outside a crate names the items that its API mentions.

use std::collections::{HashMap, HashSet, VecDeque};

use super::rustdoc::{Crate, Id, Type};
use crate::auto::oracle::Oracle;

const STD_CRATES: [&str; 3] = ["std", "core", "alloc"];
#[rustfmt::skip]
const PRELUDE: [&str; 33] = [
    "std::vec::Vec", "std::string::String", "std::option::Option", "std::result::Result", "std::boxed::Box",
    "std::clone::Clone", "std::marker::Copy", "std::marker::Send", "std::marker::Sync", "std::marker::Sized",
    "std::default::Default", "std::cmp::PartialEq", "std::cmp::Eq", "std::cmp::PartialOrd", "std::cmp::Ord",
    "std::convert::From", "std::convert::Into", "std::convert::TryFrom", "std::convert::TryInto", "std::convert::AsRef",
    "std::convert::AsMut", "std::iter::Iterator", "std::iter::IntoIterator", "std::iter::FromIterator",
    "std::iter::Extend", "std::iter::DoubleEndedIterator", "std::iter::ExactSizeIterator", "std::ops::Fn",
    "std::ops::FnMut", "std::ops::FnOnce", "std::ops::Drop", "std::borrow::ToOwned", "std::string::ToString",
];

/// The name with `r#` before it, if it is a keyword.
pub fn identifier(name: &str) -> String {
    let is_word = name.starts_with(|c: char| c.is_alphabetic());
    let is_keyword = is_word && (name == "gen" || syn::parse_str::<syn::Ident>(name).is_err());
    format!("{}{name}", if is_keyword { "r#" } else { "" })
}

/// The shortest public path of each item that the crate defines or re-exports.
pub fn public_paths(docs: &Crate, crate_name: &str) -> HashMap<Id, String> {
    let mut paths = HashMap::new();
    let (mut pending, mut seen) = (VecDeque::from([(docs.root, crate_name.to_owned())]), HashSet::new());
    while let Some((module, prefix)) = pending.pop_front() {
        let Some(items) = docs.index.get(&module).and_then(|item| item.inner.module.as_ref()) else {
            continue;
        };
        if !seen.insert(module) {
            continue;
        }
        for item in items.items.iter().filter_map(|id| docs.index.get(id)) {
            let (id, name) = match (&item.inner.import, &item.name) {
                (Some(import), _) if import.is_glob => {
                    import.id.into_iter().for_each(|id| pending.push_front((id, prefix.clone())));
                    continue;
                }
                (Some(import), _) => (import.id, &import.name),
                (None, Some(name)) if item.inner.module.as_ref().is_none_or(|inner| !inner.is_stripped) => {
                    (Some(item.id), name)
                }
                _ => continue,
            };
            if let Some(id) = id.filter(|_| name != "_") {
                let path = format!("{prefix}::{}", identifier(name));
                paths.entry(id).or_insert_with(|| path.clone());
                pending.push_back((id, path));
            }
        }
    }
    // A public alias names a type that may have no other public path.
    let mut aliases: Vec<(&String, Id)> = (paths.iter())
        .filter_map(|(id, path)| match docs.index.get(id)?.inner.type_alias.as_deref()? {
            alias if !alias.generics.params.is_empty() => None,
            alias => match &alias.ty {
                Type::ResolvedPath(target) if target.args.is_none() => Some((path, target.id)),
                _ => None,
            },
        })
        .collect();
    aliases.sort();
    for (path, target) in aliases.into_iter().map(|(path, target)| (path.clone(), target)).collect::<Vec<_>>()
    {
        paths.entry(target).or_insert(path);
    }
    paths
}

/// The public path of an item of the standard library, from where it is defined. `None` if it is of another crate.
pub fn std_path(definition: &[String]) -> Option<String> {
    let words: Vec<&str> = definition.iter().map(String::as_str).collect();
    let path = match words[..] {
        [krate, ..] if !STD_CRATES.contains(&krate) => return None,
        [_, outer, inner, .., name] if outer == "os" || ["atomic", "mpsc"].contains(&inner) => {
            format!("std::{outer}::{inner}::{name}")
        }
        [_, module, .., name] => format!("std::{module}::{name}"),
        _ => return None,
    };
    Some(if PRELUDE.contains(&&*path) { words[words.len() - 1].to_owned() } else { path })
}

/// The public path of an item of a dependency. Rustdoc gives only where it is defined, which may be a private module, so
/// rustc is asked about the modules above that too. A longer path is less likely to name another item.
pub fn foreign_path(definition: &[String], dependencies: &[String], oracle: &Oracle) -> Option<String> {
    let [krate, modules @ .., name] = definition else { return None };
    // `serde` re-exports `serde_core`, and `rand` does `rand_core`.
    let is_facade =
        |dependency: &&String| krate.strip_prefix(*dependency).is_some_and(|rest| rest.starts_with('_'));
    let root = dependencies
        .iter()
        .find(|dependency| *dependency == krate)
        .or(dependencies.iter().find(is_facade))?;
    let path = |depth| {
        let words = [root].into_iter().chain(&modules[..depth]).chain([name]);
        words.map(|word| identifier(word)).collect::<Vec<_>>().join("::")
    };
    let public: Vec<String> = (0..=modules.len()).map(path).filter(|path| oracle.resolves(path)).collect();
    public.last().cloned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_of_std_get_their_usual_paths() {
        for (definition, expected) in [
            ("alloc::vec::Vec", Some("Vec")),
            ("core::ops::range::Range", Some("std::ops::Range")),
            ("std::collections::hash::map::HashMap", Some("std::collections::HashMap")),
            ("core::sync::atomic::Ordering", Some("std::sync::atomic::Ordering")),
            ("std::io::error::Result", Some("std::io::Result")),
            ("serde::de::Error", None),
        ] {
            let words: Vec<String> = definition.split("::").map(str::to_owned).collect();
            assert_eq!(std_path(&words).as_deref(), expected);
        }
    }

    #[test]
    fn keywords_are_raw() {
        assert_eq!(["type", "gen", "kind", "0"].map(identifier), ["r#type", "r#gen", "kind", "0"]);
    }
}
