//! Snapshots of what the macros expand to, so that a change in the generated code shows in review.
//!
//! To renew the files in `snapshots/`, run `INSTA_UPDATE=always cargo test -p morphcheck-macros`.

use proc_macro2::TokenStream;

use crate::{derive, metamorphic, sequences};

/// Expands the first attribute of an item, as the compiler would. The item is given as text because the macros quote
/// clauses with their spacing, which `quote!` does not keep.
fn expand_attribute(item: &str, expand: fn(TokenStream, TokenStream) -> TokenStream) -> TokenStream {
    let parser = |input: syn::parse::ParseStream<'_>| {
        let attributes = input.call(syn::Attribute::parse_outer)?;
        let (first, others) = attributes.split_first().expect("the item has an attribute");
        let clauses = first.meta.require_list().map(|list| list.tokens.clone()).unwrap_or_default();
        let rest: TokenStream = input.parse()?;
        Ok(expand(clauses, quote::quote!(#(#others)* #rest)))
    };
    syn::parse::Parser::parse_str(parser, item).unwrap()
}

fn assert_snapshot(name: &str, expansion: TokenStream) {
    let code = prettyplease::unparse(&syn::parse2(expansion).unwrap());
    assert!(!code.contains("compile_error"), "the macro rejected its input:\n{code}");
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, code);
    });
}

#[test]
fn relation() {
    let item = "
        #[metamorphic(permutative(xs))]
        fn largest(xs: &[i32]) -> Option<i32> {
            xs.iter().copied().max()
        }";
    assert_snapshot("relation", expand_attribute(item, metamorphic::expand));
}

#[test]
fn contract_with_domain() {
    let item = "
        #[metamorphic(percent in 0..=100, requires(price > 0), ensures(out <= price))]
        fn discounted(price: u32, percent: u32) -> u32 {
            price - price / 100 * percent
        }";
    assert_snapshot("contract_with_domain", expand_attribute(item, metamorphic::expand));
}

#[test]
fn sequences_block() {
    let item = "
        #[sequences(invariant(self.items.len() <= 8))]
        impl Stack {
            pub fn new() -> Self {
                Self { items: Vec::new() }
            }

            #[sequences(requires(self.items.len() < 8), ensures(self.items.len() == old(self.items.len()) + 1))]
            pub fn push(&mut self, item: u8) {
                self.items.push(item);
            }
        }";
    assert_snapshot("sequences_block", expand_attribute(item, sequences::expand));
}

#[test]
fn derive_input() {
    let item = "
        #[input(requires(self.start <= self.end))]
        struct Booking {
            #[input(in 0..24)]
            start: u8,
            end: u8,
        }";
    assert_snapshot("derive_input", derive::expand(&syn::parse_str(item).unwrap()));
}
