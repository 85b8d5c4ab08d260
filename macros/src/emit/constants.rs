//! The literals in a function's source code, which default draws favour.

use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;
use syn::Lit;

use crate::collect::CollectVec;

/// The most integers, floats or texts that are collected.
const MAX_PER_KIND: usize = 64;
/// Longer strings are messages, not keywords.
const MAX_TEXT_LEN: usize = 20;

#[derive(Default)]
struct Constants {
    integers: Vec<u128>,
    floats: Vec<f64>,
    texts: Vec<String>,
}

fn add<T: PartialEq>(known: &mut Vec<T>, value: T) {
    if known.len() < MAX_PER_KIND && !known.contains(&value) {
        known.push(value);
    }
}

fn integer(token: &TokenTree) -> Option<u128> {
    let TokenTree::Literal(literal) = token else { return None };
    if let Lit::Int(n) = Lit::new(literal.clone()) { n.base10_parse().ok() } else { None }
}

impl Constants {
    fn scan(&mut self, tokens: TokenStream) {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect_vec();
        // The value of `60 * 60 * 24` or `1 << 16` so far, and the operator that follows it.
        let (mut folded, mut operator) = (None::<u128>, String::new());
        for token in &tokens {
            match token {
                TokenTree::Group(group) => self.scan(group.stream()),
                TokenTree::Literal(literal) => self.literal(literal),
                TokenTree::Punct(punct) => {
                    operator.push(punct.as_char());
                    continue;
                }
                TokenTree::Ident(_) => {}
            }
            folded = match (folded, std::mem::take(&mut operator).as_str(), integer(token)) {
                (Some(left), "*", Some(right)) => left.checked_mul(right),
                (Some(left), "<<", Some(right @ ..128)) => left.checked_mul(1 << right),
                (_, _, plain) => plain,
            };
            // Default draws already favour 0 and 1.
            if let Some(n @ 2..) = folded {
                add(&mut self.integers, n);
            }
        }
    }

    fn literal(&mut self, literal: &Literal) {
        match Lit::new(literal.clone()) {
            Lit::Int(n) => {
                n.base10_parse().into_iter().filter(|&n| n > 1).for_each(|n| add(&mut self.integers, n));
            }
            Lit::Float(x) => x
                .base10_parse()
                .into_iter()
                .filter(|x: &f64| x.is_normal())
                .for_each(|x| add(&mut self.floats, x)),
            Lit::Str(text) => self.text(text.value()),
            Lit::Char(c) => self.text(c.value().into()),
            Lit::Byte(byte) => self.bytes(&[byte.value()]),
            Lit::ByteStr(bytes) => self.bytes(&bytes.value()),
            _ => {}
        }
    }

    fn text(&mut self, text: String) {
        if (1..=MAX_TEXT_LEN).contains(&text.len()) {
            add(&mut self.texts, text);
        }
    }

    fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().take(MAX_TEXT_LEN).for_each(|&byte| add(&mut self.integers, byte.into()));
        self.text(String::from_utf8(bytes.to_vec()).unwrap_or_default());
    }
}

/// An expression of type `__private::Constants` that holds the literals in `tokens`.
pub(crate) fn of(tokens: TokenStream) -> TokenStream {
    let mut constants = Constants::default();
    constants.scan(tokens);
    let Constants { integers, floats, texts } = constants;
    quote!(__private::Constants { integers: &[#(#integers),*], floats: &[#(#floats),*], texts: &[#(#texts),*] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_found_and_products_folded() {
        let mut found = Constants::default();
        found.scan(quote!(if x > 60 * 60 * 24 { 1 << 16 } else { f(0xFF, b'a', 'é', "key", 2.5, 0) }));
        assert_eq!(found.integers, [60, 3600, 24, 86400, 16, 65536, 255, 97]);
        assert_eq!(found.floats, [2.5]);
        assert_eq!(found.texts, ["a", "é", "key"]);
    }
}
