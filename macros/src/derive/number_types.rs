//! Telling numeric steps which number types a derived type holds.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{DeriveInput, Type, parse_quote};

/// Implements `NumbersIn`. The types of the fields appear only in a `where` clause, where private types are allowed.
pub(super) fn expand<'a>(item: &DeriveInput, parts: impl Iterator<Item = &'a Type>) -> TokenStream {
    /// Balanced pairs keep the compiler's recursion shallow.
    fn paired(types: &[TokenStream]) -> TokenStream {
        match types {
            [] => quote!(()),
            [one] => one.clone(),
            _ => {
                let (left, right) = (paired(&types[..types.len() / 2]), paired(&types[types.len() / 2..]));
                quote!((#left, #right))
            }
        }
    }
    let mut types: Vec<TokenStream> = Vec::new();
    for ty in parts.map(ToTokens::to_token_stream) {
        if !types.iter().any(|known| known.to_string() == ty.to_string()) {
            types.push(ty);
        }
    }
    let (name, fields) = (&item.ident, paired(&types));
    let mut deeper = item.generics.clone();
    deeper.params.extend::<[syn::GenericParam; 2]>([parse_quote!(__Depth), parse_quote!(__Found)]);
    deeper
        .make_where_clause()
        .predicates
        .push(parse_quote!(#fields: __private::number_types::NumbersIn<__Depth, Found = __Found>));
    let (params, arguments, conditions) = item.generics.split_for_impl();
    let (deeper_params, _, deeper_conditions) = deeper.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #params __private::number_types::NumbersIn<__private::number_types::Bottom> for #name #arguments #conditions {
            type Found = __private::number_types::NoNumbers;
        }

        #[automatically_derived]
        impl #deeper_params __private::number_types::NumbersIn<__private::number_types::Deeper<__Depth>> for #name #arguments #deeper_conditions {
            type Found = __Found;
        }
    }
}
