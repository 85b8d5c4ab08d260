//! Which builds have all that an item's clauses may need.
//!
//! Checks of real calls are compiled outside tests, where a type may lack what `#[cfg_attr(test, derive(...))]` gives it.
//! No bound or probe can keep an expression such as `out == order` from being an error there, and a macro cannot see
//! types. So this reads the crate's source, follows the names in the signature and the clauses, and gathers the `cfg`
//! conditions that it meets. The checks are compiled only under those. Where it errs, it should err towards fewer builds.

mod index;
mod lexer;
mod locks;

use std::collections::BTreeSet;
use std::sync::OnceLock;

use proc_macro2::TokenStream;
use quote::quote;

use super::surroundings;
use crate::collect::CollectVec;
use index::{Definition, Index, Part};
use lexer::Token;
pub(crate) use locks::takes_lock;

#[derive(Default)]
pub(crate) struct Needs {
    /// A `cfg` condition, which holds in every test. `None` if all builds will do.
    pub(crate) condition: Option<TokenStream>,
    /// Statements that use the clauses' imports and helpers.
    uses: TokenStream,
}

impl Needs {
    /// The item, for the builds that can compile it. The others get a stand-in with these attributes, which keeps lints
    /// from calling the clauses' imports and helpers unused.
    pub(crate) fn restrict(&self, item: TokenStream, attributes: &TokenStream) -> TokenStream {
        let Self { condition: Some(condition), uses } = self else { return item };
        quote!(#[cfg(#condition)] #item #[cfg(not(#condition))] #attributes const _: fn() = || { #uses };)
    }
}

fn index() -> Option<&'static Index> {
    static INDEX: OnceLock<Option<Index>> = OnceLock::new();
    INDEX.get_or_init(|| Some(Index::of(&surroundings::root()?))).as_ref()
}

/// The needs of `code`, which holds the types and clauses of the item called `name`.
///
/// With `is_unasked`, a type that needs a feature leaves only tests. The feature may be on only there, and real calls with
/// such a type are not checked unasked anyway.
pub(crate) fn needs(name: &str, code: &str, is_unasked: bool) -> Needs {
    let Some(index) = (!surroundings::is_test()).then(index).flatten() else { return Needs::default() };
    let lookup = Lookup::new(index, name, code);
    let conditions = lookup.conditions() + if is_unasked && lookup.needs_feature() { "test," } else { "" };
    if conditions.is_empty() {
        return Needs::default();
    }
    let condition = format!("any(test, all({conditions}))").parse().unwrap_or_else(|_| quote!(test));
    Needs { condition: Some(condition), uses: lookup.uses().parse().unwrap_or_default() }
}

struct Lookup<'a> {
    index: &'a Index,
    /// The item's module, if just one has an annotated item of its name.
    module: Option<usize>,
    words: Vec<&'a str>,
    /// The words that can name an item before the second `;`, where the types of a function's arguments end.
    in_arguments: Vec<&'a str>,
    /// The words that can name an item, unlike variables, fields and methods.
    names: Vec<&'a str>,
}

fn item_names<'a>(tokens: &[Token<'a>]) -> Vec<&'a str> {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let is_item = |at: usize, word: &str| {
        let is_called = text(at + 1).starts_with('(') && text(at.wrapping_sub(1)) != ".";
        word.starts_with(char::is_uppercase) || is_called || text(at + 1) == "::"
    };
    let names = |(at, token): (usize, &Token<'a>)| {
        token.word().filter(|word| is_item(at, word)).into_iter().chain(item_names(&token.inside))
    };
    tokens.iter().enumerate().flat_map(names).collect_vec()
}

impl<'a> Lookup<'a> {
    fn new(index: &'a Index, name: &str, code: &'a str) -> Self {
        let modules: BTreeSet<_> =
            index.annotated.iter().filter(|known| known.0 == name).map(|known| known.1).collect();
        let (module, tokens) = (modules.first().copied().filter(|_| modules.len() == 1), lexer::tokens(code));
        let in_arguments = tokens.split(|token| token.text == ";").take(2).flat_map(item_names).collect_vec();
        Self { index, module, in_arguments, words: lexer::words(&tokens), names: item_names(&tokens) }
    }

    fn definitions(&self, name: &str) -> impl Iterator<Item = &'a Definition> + use<'a> {
        self.index.definitions.get(name).into_iter().flatten()
    }

    /// Whether the arguments name another crate's type that a feature makes drawable.
    fn needs_feature(&self) -> bool {
        let is_foreign = |word: &&&str| self.definitions(word).all(|found| found.part != Part::Item);
        self.in_arguments
            .iter()
            .filter(is_foreign)
            .any(|word| super::route::feature_for(&[(*word).to_owned()]).is_some())
    }

    /// The conditions of all that the code can reach, each followed by a comma.
    fn conditions(&self) -> String {
        let (mut waiting, mut seen, mut conditions) = (self.names.clone(), BTreeSet::new(), BTreeSet::new());
        while let Some(name) = waiting.pop() {
            if !seen.insert(name) {
                continue;
            }
            for definition in self.definitions(name) {
                match &definition.part {
                    Part::Member(member) if !self.words.contains(&member.as_str()) => continue,
                    part @ (Part::Member(_) | Part::Trait(_)) => {
                        conditions.extend(any_of(self.definitions(name).filter(|other| other.part == *part)));
                    }
                    _ => {}
                }
                waiting.extend(definition.types.iter().map(String::as_str));
            }
        }
        // What another module has under the same name is beside the point, as is all that a test module has.
        conditions.extend(self.names.iter().filter_map(|name| any_of(self.in_module(name))));
        conditions.into_iter().collect()
    }

    /// What the name stands for in the item's own module.
    fn in_module(&self, name: &str) -> impl Iterator<Item = &'a Definition> {
        let is_item = |part: &Part| matches!(part, Part::Value | Part::Import | Part::Item);
        self.definitions(name).filter(move |found| is_item(&found.part) && Some(found.module) == self.module)
    }

    /// Statements that use the imports, plain functions and constants that the code names.
    fn uses(&self) -> String {
        let use_of = |name: &&str| match self.in_module(name).find(|found| found.conditions.is_empty())?.part
        {
            Part::Import => Some(format!("use self::r#{name} as _;")),
            Part::Value => Some(format!("let _ = self::r#{name};")),
            _ => None,
        };
        self.names.iter().filter_map(use_of).collect()
    }
}

/// The condition that one of the definitions is compiled, with a comma. `None` if there is none, or one always is.
fn any_of<'a>(definitions: impl Iterator<Item = &'a Definition>) -> Option<String> {
    let each =
        |found: &Definition| (!found.conditions.is_empty()).then(|| format!("all({}),", found.conditions));
    definitions
        .map(each)
        .collect::<Option<String>>()
        .filter(|all| !all.is_empty())
        .map(|all| format!("any({all}),"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"
        use std::cmp::{max, min as least};
        #[cfg_attr(test, derive(Clone, morphcheck::Input))] pub struct Line(u8);
        #[derive(Clone)] pub(crate) enum Order { Of { lines: Vec<Line> } }
        type Orders = Vec<Order>;
        use crate::Line as Row;
        #[cfg_attr(feature = "serde", derive(Serialize))] struct Plain { line: u8 }
        #[cfg_attr(debug_assertions, derive(Debug))] struct Shown;
        impl Plain {
            pub const fn first(&self) -> Line { Line(0) }
            #[cfg(test)] fn is_valid(&self) -> bool { true }
        }
        #[cfg(test)] const LIMIT: u8 = 3;
        fn helper(n: u8) -> u8 { n }
        fn generic<T>(n: T) -> T { n }
        macro_rules! id { ($name:ident) => { #[cfg_attr(test, derive(PartialEq))] struct $name(String); } }
        id!(UserId);
        #[metamorphic(ensures(true))] fn subject() {}
        #[cfg(test)] mod tests {
            impl<T: Fn() -> u8> core::cmp::PartialEq<u8> for super::Manual<T> where T: Copy {}
            fn abs() {}
            use std::collections::HashMap;
        }"#;

    #[test]
    fn conditions_are_found_through_any_name_that_leads_to_them() {
        let index = Index::of_text(SOURCE);
        let found = |code| {
            let conditions = Lookup::new(&index, "subject", code).conditions();
            lexer::words(&lexer::tokens(&conditions))
                .into_iter()
                .filter(|word| !matches!(*word, "any" | "all"))
                .collect::<String>()
        };
        for code in [
            "&[Line]",
            "Orders",
            "Row",
            "Plain; p.first()",
            "Plain; p.is_valid()",
            "n < LIMIT",
            "UserId",
            "Manual<F>",
        ] {
            assert_eq!(found(code), "test", "{code}");
        }
        for code in ["Plain; p.line", "xs.first()", "abs(n) HashMap", "String", "helper(tests)"] {
            assert_eq!(found(code), "", "{code}");
        }
        assert_eq!(found("Shown"), "debug_assertions");
    }

    #[test]
    fn only_what_can_be_named_without_types_is_kept_in_use() {
        let uses =
            Lookup::new(&Index::of_text(SOURCE), "subject", "least(helper(LIMIT), generic(n.max(1)))").uses();
        assert_eq!(uses, "use self::r#least as _;let _ = self::r#helper;");
    }
}
