//! `#[derive(Input)]` for a type with `#[input(from = ...)]`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::DeriveInput;
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::model::Model;
use super::{bounded, number_types};
use crate::code::{at, mention, with_word_replaced};
use crate::conversion::Conversion;

pub(super) fn expand(item: &DeriveInput, model: &Model, from: &Conversion) -> TokenStream {
    let (name, generics, parts) = (&item.ident, bounded(item, from.types.iter()), from.parts_type());
    let (params, arguments, conditions) = generics.split_for_impl();
    let text = with_word_replaced(&from.code.text, "Self", &name.to_string());
    let conversion = from.expand(&name.unraw().to_string(), &from.code, &text, Some(&quote!(Self)));
    let into = model.into.as_ref().map(|into| {
        let call = quote_spanned!(at(into.span())=> __private::apply(__value, #into));
        let tuple = if from.types.len() == 1 { quote_spanned!(at(into.span())=> (#call,)) } else { call };
        quote_spanned!(at(into.span())=> __parts.parts = ::core::option::Option::Some(|__value: &Self| ::core::option::Option::Some::<#parts>(#tuple));)
    });
    let requires = &model.requires;
    let this = Ident::new(
        "self",
        requires.first().and_then(|first| mention(first, "self")).unwrap_or_else(Span::call_site),
    );
    let number_types = number_types::expand(item, from.types.iter().filter(|_| into.is_some()));
    quote! {
        impl #params #name #arguments #conditions {
            fn __morphcheck_parts() -> __private::convert::FromParts<#parts, Self, impl ::core::ops::Fn(#parts) -> __private::convert::Made<Self>> {
                let mut __parts = #conversion;
                __parts.codec = ::core::option::Option::None;
                __parts.requires = Self::__morphcheck_requires;
                #into
                __parts
            }

            fn __morphcheck_requires(&#this) -> ::core::primitive::bool { true #(&& (#requires))* }
        }

        #[automatically_derived]
        impl #params __Input for #name #arguments #conditions {
            const CONSTRAINED: ::core::primitive::bool = true;

            __private::convert::input_from_parts!(Self::__morphcheck_parts());

            fn map_numbers(&mut self, __map: &mut __private::NumberMap<'_>) -> ::core::primitive::bool {
                Self::__morphcheck_parts().map_numbers(self, __map)
            }

            fn is_legal(&self) -> ::core::primitive::bool {
                Self::__morphcheck_parts().is_legal(self)
            }

            fn survey(__survey: &mut __private::Survey) {
                Self::__morphcheck_parts().survey(__survey);
            }
        }

        #number_types
    }
}
