//! The names of the generated modules and tests.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{Ident, Path, Type};

use crate::collect::CollectVec;
use crate::model::Annotated;
use crate::model::clauses::Clauses;
use crate::model::generics::parameter_names;
use crate::model::relation::Relation;
use crate::model::signature::Instance;
use crate::model::types::ungrouped;

fn snake_case(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect_vec();
    let mut snake = String::new();
    for (i, c) in chars.iter().enumerate() {
        let follows_word = i > 0 && (chars[i - 1].is_lowercase() || chars[i - 1].is_numeric());
        let ends_acronym = i > 1
            && chars[i - 1].is_uppercase()
            && chars[i - 2].is_uppercase()
            && chars.get(i + 1).is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && (follows_word || ends_acronym) {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
    }
    snake
}

/// The words of a type, without its module paths, its lifetimes and the names in `except`.
pub(crate) fn words(tokens: TokenStream, except: &[&Ident]) -> Vec<String> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect_vec();
    let is =
        |at: usize, c: char| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if punct.as_char() == c);
    let word = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Group(group) => words(group.stream(), except),
        TokenTree::Ident(name)
            if !except.contains(&name) && !is(at + 1, ':') && !is(at.wrapping_sub(1), '\'') =>
        {
            vec![snake_case(&name.unraw().to_string())]
        }
        TokenTree::Literal(literal) => {
            vec![literal.to_string().replace(|c: char| !c.is_ascii_alphanumeric(), "")]
        }
        _ => Vec::new(),
    };
    tokens.iter().enumerate().flat_map(word).collect_vec()
}

/// The words of the type that an `impl` is for.
pub(crate) fn type_words(owner: &syn::ItemImpl) -> Vec<String> {
    let borrowed = matches!(ungrouped(&owner.self_ty), Type::Reference(_)).then(|| "ref".to_owned());
    let words: Vec<String> = borrowed
        .into_iter()
        .chain(words(owner.self_ty.to_token_stream(), &parameter_names(&owner.generics)))
        .collect_vec();
    if words.is_empty() { vec!["any".to_owned()] } else { words }
}

/// `[<type>_[<trait>_]]<fn>`. Concrete generic arguments count, as `From<A>` and `From<B>` need two names.
pub(crate) fn subject(function: &Annotated<'_>) -> String {
    let mut parts = Vec::new();
    if let Some(owner) = function.owner {
        parts.extend(type_words(owner));
        let params = parameter_names(&owner.generics);
        parts.extend(words(owner.trait_.as_ref().map(|(path, _)| path).to_token_stream(), &params));
    }
    parts.push(function.signature.ident.unraw().to_string());
    parts.join("_")
}

/// The function's name in messages.
pub(crate) fn display(function: &Annotated<'_>) -> String {
    let last = |path: &Path| path.segments.last().map(|last| last.ident.to_string());
    let owner = function.owner.and_then(|owner| match ungrouped(&owner.self_ty) {
        Type::Path(ty) => last(&ty.path),
        _ => last(&owner.trait_.as_ref()?.0),
    });
    owner.map_or(String::new(), |owner| owner + "::") + &function.signature.ident.to_string()
}

/// The name, or the first of `name_2`, `name_3`, ... that is free.
fn unique(name: &str, taken: &mut Vec<String>) -> String {
    let mut candidates =
        std::iter::once(name.to_owned()).chain((2..=taken.len() + 2).map(|n| format!("{name}_{n}")));
    let free = candidates
        .find(|candidate| !taken.contains(candidate))
        .expect("there are more candidates than names");
    taken.push(free.clone());
    free
}

/// The name and kind of each test: one for each relation, then `contract`, and `discover` if it is asked for.
pub(crate) fn tests(clauses: &Clauses) -> Vec<(Ident, &'static str)> {
    let relations = &clauses.relations;
    let mut taken: Vec<String> =
        relations.iter().filter_map(|relation| Some(relation.name.as_ref()?.to_string())).collect_vec();
    let name = |relation: &Relation| {
        let steps: Vec<&str> = relation.steps.iter().map(|step| step.kind.name).collect_vec();
        relation
            .name
            .clone()
            .unwrap_or_else(|| Ident::new(&unique(&steps.join("_"), &mut taken), Span::call_site()))
    };
    relations
        .iter()
        .map(name)
        .map(|name| (name, "relation"))
        .chain([(format_ident!("contract"), "contract")])
        .chain(clauses.discover.then(|| (format_ident!("discover"), "discover")))
        .collect_vec()
}

/// The name of each instance's submodule. An instance without `types(...)` has none.
pub(crate) fn submodules(instances: &[Instance]) -> Vec<Option<Ident>> {
    let mut taken = Vec::new();
    let submodule = |instance: &Instance| {
        let name = words(instance.label.clone()?, &[]).join("_");
        let name = if syn::parse_str::<Ident>(&name).is_ok() { name } else { format!("with_{name}") };
        Some(format_ident!("{}", unique(&name, &mut taken)))
    };
    instances.iter().map(submodule).collect_vec()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_become_snake_case_words() {
        let words = words(quote::quote!(&'a std::collections::BTreeMap<HTTPServer, [U8Pair; 3]>), &[]);
        assert_eq!(words, ["btree_map", "http_server", "u8_pair", "3"]);
    }
}
