//! Embedding the sources of the library and of these macros, for the subcommand.

use std::path::Path;
use std::{env, fs};

use proc_macro2::TokenStream;
use quote::quote;

use crate::collect::CollectVec;

/// Two slices of paths and texts: for the package that is being compiled, and for this one.
pub fn expand() -> TokenStream {
    let library = env::var("CARGO_MANIFEST_DIR").expect("cargo builds the library");
    let [library, macros] =
        [&library, env!("CARGO_MANIFEST_DIR")].map(|package| files(package.as_ref(), "src"));
    quote!([&[#(#library),*], &[#(#macros),*]])
}

fn files(package: &Path, folder: &str) -> Vec<TokenStream> {
    let entries = fs::read_dir(package.join(folder)).expect("a package has its sources");
    let mut names: Vec<String> =
        entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect_vec();
    names.sort();
    let entry = |name: String| {
        let (path, whole) = (format!("{folder}/{name}"), package.join(folder).join(name));
        match whole.extension().and_then(|ending| ending.to_str()) {
            _ if whole.is_dir() => files(package, &path),
            Some("rs" | "md") => {
                let whole = whole.to_string_lossy();
                vec![quote!((#path, ::core::include_str!(#whole)))]
            }
            _ => Vec::new(),
        }
    };
    names.into_iter().flat_map(entry).collect_vec()
}
