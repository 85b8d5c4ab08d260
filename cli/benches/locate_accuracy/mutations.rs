//! Seeded faults, each of which changes one token in a function.

use std::fs;
use std::ops::Range;
use std::path::Path;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};

const SWAPS: [(&str, &str); 19] = [
    ("+", "-"),
    ("-", "+"),
    ("*", "+"),
    ("/", "*"),
    ("+=", "-="),
    ("-=", "+="),
    ("<", "<="),
    ("<=", "<"),
    (">", ">="),
    (">=", ">"),
    ("==", "!="),
    ("!=", "=="),
    ("&&", "||"),
    ("||", "&&"),
    ("true", "false"),
    ("false", "true"),
    ("min", "max"),
    ("max", "min"),
    ("!", ""),
];

#[derive(Clone, Debug)]
pub struct Mutation {
    pub file: String,
    pub line: usize,
    pub bytes: Range<usize>,
    pub new: String,
}

struct Finder<'a> {
    file: &'a str,
    text: &'a str,
    mutations: Vec<Mutation>,
}

impl Finder<'_> {
    fn token(&mut self, token: &dyn Spanned) {
        let (bytes, line) = (token.span().byte_range(), token.span().start().line);
        let old = &self.text[bytes.clone()];
        let swapped = SWAPS.iter().find(|swap| swap.0 == old).map(|swap| swap.1.to_owned());
        if let Some(new) = swapped.or(old.parse::<u32>().ok().map(|number| (number + 1).to_string())) {
            self.mutations.push(Mutation { file: self.file.to_owned(), line, bytes, new });
        }
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, item: &syn::Item) {
        if matches!(item, syn::Item::Fn(_) | syn::Item::Impl(_)) {
            visit::visit_item(self, item);
        }
    }

    fn visit_expr(&mut self, expression: &syn::Expr) {
        match expression {
            syn::Expr::Binary(binary) => self.token(&binary.op),
            syn::Expr::Unary(syn::ExprUnary { op: not @ syn::UnOp::Not(_), .. }) => self.token(not),
            syn::Expr::Lit(literal) => self.token(&literal.lit),
            syn::Expr::Path(path) => self.token(&path.path),
            _ => {}
        }
        visit::visit_expr(self, expression);
    }
}

/// All possible mutations of the top-level functions and impls in `src/`.
pub fn all(root: &Path) -> Vec<Mutation> {
    let mut names: Vec<_> =
        fs::read_dir(root.join("src")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    let of_file = |name: &std::ffi::OsString| {
        let file = format!("src/{}", name.display());
        let text = fs::read_to_string(root.join(&file)).unwrap();
        let mut finder = Finder { file: &file, text: &text, mutations: Vec::new() };
        finder.visit_file(&syn::parse_file(&text).unwrap());
        finder.mutations
    };
    names.iter().flat_map(of_file).collect()
}

/// Applies `mutations` to the crate, runs `work`, and restores the files.
pub fn with_applied<T>(root: &Path, mutations: &[&Mutation], work: impl FnOnce() -> T) -> T {
    let read = |mutation: &Mutation| fs::read_to_string(root.join(&mutation.file)).unwrap();
    let originals: Vec<String> = mutations.iter().map(|mutation| read(mutation)).collect();
    let mut last_first = mutations.to_vec();
    last_first.sort_by_key(|mutation| std::cmp::Reverse(mutation.bytes.start));
    for mutation in last_first {
        let mut text = read(mutation);
        text.replace_range(mutation.bytes.clone(), &mutation.new);
        fs::write(root.join(&mutation.file), text).unwrap();
    }
    let result = work();
    for (mutation, original) in mutations.iter().zip(originals) {
        fs::write(root.join(&mutation.file), original).unwrap();
    }
    result
}
