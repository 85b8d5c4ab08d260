//! The hasher of a container whose constructors are in an `impl` for its default hasher only.
//!
//! `impl<K, V> Map<K, V>` and `impl<K, V, S> Map<K, V, S>` are one type only if `S` is that default.

use syn::{GenericArgument, Ident, Item, ItemImpl, Type};

use crate::code::{compact, mention};
use crate::collect::CollectVec;
use crate::location;
use crate::model::generics::predicates;
use crate::model::types::{name_and_types, ungrouped};

fn name_and_arguments(ty: &Type) -> Option<(String, Vec<&Type>)> {
    if let Type::Path(path) = ungrouped(ty) { Some(name_and_types(&path.path)) } else { None }
}

fn flattened(items: Vec<Item>) -> Vec<Item> {
    let inside = |item| match item {
        Item::Mod(module) => flattened(module.content.map_or(Vec::new(), |(_, items)| items)),
        other => vec![other],
    };
    items.into_iter().flat_map(inside).collect_vec()
}

/// The block's last parameter and its default, if that is a hasher which another annotated block of the file leaves out.
pub(super) fn shared_default(block: &ItemImpl) -> Option<(Ident, GenericArgument)> {
    let (name, arguments) = name_and_arguments(&block.self_ty)?;
    let param = block
        .generics
        .type_params()
        .find(|param| arguments.last().is_some_and(|last| param.ident == compact(last)))?;
    let all = predicates(&[&block.generics]);
    let is_hasher = all.iter().any(|bound| {
        param.ident == compact(&bound.bounded_ty) && mention(&bound.bounds, "BuildHasher").is_some()
    });
    if !is_hasher && param.ident != "S" && param.ident != "H" {
        return None;
    }
    let code = std::fs::read_to_string(location::file(block.impl_token.span)?).ok()?;
    let items = flattened(syn::parse_file(&code).ok()?.items);
    let is_shorter = |item: &Item| {
        matches!(item, Item::Impl(other) if other.attrs.iter().any(|attr| compact(attr).contains("sequences"))
            && name_and_arguments(&other.self_ty).is_some_and(|(own, given)| own == name && given.len() < arguments.len()))
    };
    items.iter().find(|item| is_shorter(item))?;
    let default = items.iter().find_map(|item| match item {
        Item::Struct(definition) if definition.ident == name => {
            definition.generics.type_params().last()?.default.clone()
        }
        _ => None,
    })?;
    Some((param.ident.clone(), GenericArgument::Type(default.1)))
}
