//! Collecting compile errors, so that one build shows them all.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;

use crate::collect::CollectVec;

#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    pub(crate) fn at(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    pub(crate) fn at_span(&mut self, span: Span, message: impl Display) {
        self.0.push(syn::Error::new(span, message));
    }

    pub(crate) fn add(&mut self, error: syn::Error) {
        self.0.push(error);
    }

    /// Records the error if there is one, and otherwise returns the value.
    pub(crate) fn check<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn into_tokens(self) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// "did you mean `x`?" if one name is close, or else a list of them all.
pub(crate) fn suggest<S: AsRef<str>>(typed: &str, plural: &str, names: &[S]) -> String {
    let typed = typed.to_lowercase();
    let shares_stem = |name: &str| typed.len() >= 5 && name.starts_with(typed.get(..5).unwrap_or(&typed));
    let distances =
        names.iter().map(|name| (strsim::damerau_levenshtein(&typed, name.as_ref()), name.as_ref()));
    match distances.filter(|&(distance, name)| distance <= typed.len().div_ceil(3) || shares_stem(name)).min()
    {
        Some((_, name)) => format!("did you mean `{name}`?"),
        None if names.is_empty() => format!("there are no {plural}"),
        None => {
            let names: Vec<String> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect_vec();
            format!("the {plural} are {}", names.join(", "))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::suggest;

    #[test]
    fn a_close_name_is_offered_and_a_far_one_is_not() {
        let names = ["permutative", "additive", "swap"];
        assert_eq!(suggest("permutatve", "steps", &names), "did you mean `permutative`?");
        assert_eq!(suggest("permute", "steps", &names), "did you mean `permutative`?");
        assert_eq!(suggest("zzz", "steps", &names), "the steps are `permutative`, `additive`, `swap`");
    }
}
