//! Reads LLVM IR. A program has tens of megabytes of it, so it is indexed first and each part is parsed on first use.

mod builder;
mod calls;
mod code;
mod constants;
mod cursor;
mod floats;
mod function;
mod instructions;
mod intrinsics;
mod lines;
mod types;
mod wide;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use code::{Call, Count, Function, Op, Operand};
use cursor::{Cursor, ParseError};
pub use floats::Float;
pub use lines::Line;

/// The object number of the first symbol. An address is an object number followed by a 32-bit offset.
pub const FIRST_SYMBOL: u64 = 2;

/// The LLVM IR of a whole program, with an index of its symbols and types.
pub struct Module<'t> {
    text: &'t str,
    symbols: Vec<Symbol<'t>>,
    numbers: FxHashMap<&'t str, usize>,
    types: FxHashMap<&'t str, &'t str>,
    /// The byte range in `text` of each numbered metadata node.
    metadata: OnceLock<Vec<std::ops::Range<usize>>>,
}

pub struct Symbol<'t> {
    pub name: &'t str,
    pub kind: Kind<'t>,
}

pub enum Kind<'t> {
    Function(&'t str, OnceLock<Result<Function, ParseError>>),
    Global {
        text: &'t str,
        is_constant: bool,
        bytes: OnceLock<Result<Vec<u8>, ParseError>>,
    },
    /// Defined outside the module, for example in the C library.
    Declared,
}

impl<'t> Module<'t> {
    /// Indexes the IR in `text`.
    ///
    /// # Errors
    /// If the IR is not for a 64-bit little-endian target.
    pub fn new(text: &'t str) -> Result<Self, String> {
        let (numbers, types) = Default::default();
        let mut module = Self { text, symbols: Vec::new(), numbers, types, metadata: OnceLock::new() };
        let (mut rest, mut layout, mut aliases) = (text, "", Vec::new());
        let (end_of_body, name) = (memchr::memmem::Finder::new("\n}\n"), |line: &'t str| {
            let mut cursor = Cursor::new(&line[line.find('@').map_or(0, |index| index + 1)..]);
            (cursor.name(), cursor)
        });
        // Everything from the first line that starts with `!` is metadata.
        while !rest.is_empty() && !rest.starts_with('!') {
            let length = if rest.starts_with("define ") {
                end_of_body.find(rest.as_bytes())
            } else {
                memchr::memchr(b'\n', rest.as_bytes())
            };
            let (item, after) = rest.split_at(length.map_or(rest.len(), |length| length + 1));
            rest = after;
            if item.starts_with("define ") {
                module.add(name(item).0, Kind::Function(item, OnceLock::new()));
            } else if item.starts_with("declare ") {
                module.add(name(item).0, Kind::Declared);
            } else if item.starts_with('@') {
                let (own, mut cursor) = name(item);
                cursor.eat("=");
                let is_declared = ["external", "extern_weak"].contains(&cursor.next_word());
                cursor.skip_until(|word| ["global", "constant", "alias"].contains(&word));
                match (cursor.word(), cursor.rest()) {
                    ("alias", target) => aliases.push((own, name(target).0)),
                    _ if is_declared => module.add(own, Kind::Declared),
                    (word, text) => module.add(
                        own,
                        Kind::Global { text, is_constant: word == "constant", bytes: OnceLock::new() },
                    ),
                }
            } else if let Some(("", definition)) = item.split_once('%') {
                let mut cursor = Cursor::new(definition);
                module.types.insert(cursor.name(), cursor.rest().trim_start_matches("= type"));
            } else if let Some(data_layout) = item.strip_prefix("target datalayout = ") {
                layout = data_layout;
            }
        }
        for (alias, target) in aliases {
            module.numbers.extend(module.numbers.get(target).map(|&number| (alias, number)));
        }
        let is_supported =
            layout.starts_with("\"e-") && !layout.contains("-p:") && layout.contains("-i128:128");
        is_supported
            .then_some(module)
            .ok_or("the program is not for a 64-bit little-endian machine".to_owned())
    }

    fn add(&mut self, name: &'t str, kind: Kind<'t>) {
        self.numbers.insert(name, self.symbols.len());
        self.symbols.push(Symbol { name, kind });
    }

    fn address_of(&self, name: &str) -> Option<u64> {
        self.numbers.get(name).map(|&number| (FIRST_SYMBOL + number as u64) << 32)
    }

    pub(crate) fn symbols(&self) -> &[Symbol<'t>] {
        &self.symbols
    }

    /// Finds the symbol of the Rust function at `path`, which excludes the crate name.
    pub(crate) fn function_at(&self, path: &str) -> Option<usize> {
        let path = path.replace("r#", "");
        let name = path.rsplit("::").next().filter(|name| name.is_ascii()).unwrap_or("");
        self.symbols.iter().position(|symbol| {
            let demangled = || format!("{:#}", rustc_demangle::demangle(symbol.name));
            matches!(symbol.kind, Kind::Function(..))
                && symbol.name.contains(name)
                && demangled().split_once("::").is_some_and(|(_, own)| own == path)
        })
    }

    /// The globals that point to functions which the loader calls before `main`, except the standard library's.
    pub(crate) fn constructors(&self) -> impl Iterator<Item = usize> {
        const SECTIONS: [&str; 2] = ["section \".init_array\"", "__mod_init_func,"];
        let is_listed = |symbol: &Symbol<'_>| match symbol.kind {
            Kind::Global { text, .. } => SECTIONS.iter().any(|section| text.contains(section)),
            _ => false,
        };
        (0..self.symbols.len()).filter(move |&number| is_listed(&self.symbols[number]))
    }

    /// Lowers a function on first use. Returns `None` if the symbol is not a defined function.
    pub(crate) fn function(&self, number: usize) -> Option<&Result<Function, ParseError>> {
        let Kind::Function(text, code) = &self.symbols.get(number)?.kind else { return None };
        Some(code.get_or_init(|| function::lower(self, number, text)))
    }

    /// A global's initial bytes, and whether the global is constant.
    pub(crate) fn global(&self, number: usize) -> Option<(&Result<Vec<u8>, ParseError>, bool)> {
        let Kind::Global { text, is_constant, bytes } = &self.symbols.get(number)?.kind else { return None };
        Some((bytes.get_or_init(|| self.read_bytes(&mut Cursor::new(text))), *is_constant))
    }
}
