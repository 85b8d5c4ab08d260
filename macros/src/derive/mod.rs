//! `#[derive(Input)]`.

mod converted;
mod model;
mod number_types;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Generics, Ident, Member, Type, WherePredicate, parse_quote};

use crate::code::{allow_lints, at, compact, mention};
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::emit::{RouteItems, Undrawable};
use crate::errors::Errors;
use crate::model::generics::{parameter_names, predicates};
use crate::model::route::Route;
use model::{Field, Model, Variant};

pub(crate) fn expand(item: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let model = Model::read(item, &mut errors);
    let errors = errors.into_tokens();
    if model.variants.is_empty() && model.from.is_none() {
        return errors;
    }
    // The impls are emitted despite any errors, so that uses of the type cause no further ones.
    let (krate, allow) = (&model.krate, allow_lints());
    let items = model
        .from
        .as_ref()
        .map_or_else(|| by_fields(item, &model), |from| converted::expand(item, &model, from));
    quote! {
        #errors
        #allow
        const _: () = {
            use #krate::__private::{self, Drawable as __Input};
            use #krate::__private::{Fallback as _, OpaqueFallback as _, CodeFallback as _};

            #items
        };
    }
}

fn by_fields(item: &DeriveInput, model: &Model) -> TokenStream {
    let fields = || model.variants.iter().flat_map(|variant| &variant.fields);
    let (name, generics) =
        (&item.ident, bounded(item, fields().filter(|field| !field.is_sampled()).map(|field| &field.ty)));
    let (params, arguments, conditions) = generics.split_for_impl();
    let (derived, input) = (derived_items(name, model), input_items(model));
    let number_types =
        number_types::expand(item, fields().filter(|field| field.is_free()).map(|field| &field.ty));
    let mut routes = RouteItems::default();
    for route in fields().filter_map(|field| field.route.as_ref()) {
        routes.add(route, Undrawable::Refused(&quote!(all()), "#[input(from = |a: A, b: B| ...)]"));
    }
    let routes = routes.items;
    quote! {
        #routes

        #[automatically_derived]
        impl #params __private::derived::Derived for #name #arguments #conditions { #derived }

        #[automatically_derived]
        impl #params __Input for #name #arguments #conditions { #input }

        #number_types
    }
}

/// The generics of the impls. `drawn` are the types that must be inputs.
fn bounded<'a>(item: &DeriveInput, drawn: impl Iterator<Item = &'a Type>) -> Generics {
    let (generics, mut bounded) = (&item.generics, item.generics.clone());
    let conditions = &mut bounded.make_where_clause().predicates;
    let is_unsized = |name: &&Ident| {
        let own =
            predicates(&[generics]).into_iter().filter(|predicate| **name == compact(&predicate.bounded_ty));
        own.flat_map(|predicate| predicate.bounds).any(|bound| compact(bound).starts_with('?'))
    };
    let (borrowed, sized): (Vec<&Ident>, _) =
        generics.type_params().map(|param| &param.ident).partition(is_unsized);
    conditions.extend(sized.iter().map(|name| -> WherePredicate { parse_quote!(#name: __Input) }));
    conditions.extend(
        generics
            .lifetimes()
            .map(|param| &param.lifetime)
            .map(|name| -> WherePredicate { parse_quote!(#name: 'static) }),
    );
    // A `str` is no input, and a parameter's bound says nothing of its associated types. So the bound goes on each field
    // that holds either. On a recursive field, it would never be met.
    let parameters = parameter_names(generics);
    for ty in drawn {
        let has = |name: &Ident| mention(ty, &name.to_string()).is_some();
        let is_projected = |name: &&Ident| {
            has(name) && (mention(ty, "as").is_some() || compact(ty).contains(&format!("{name}::")))
        };
        let needs_bound = borrowed.iter().any(|name| has(name)) || parameters.iter().any(is_projected);
        if needs_bound && !has(&item.ident) && mention(ty, "Self").is_none() {
            conditions.push(parse_quote!(#ty: __Input));
        }
    }
    // A hand-written `Clone` or `Debug` may ask more of the parameters.
    if !parameters.is_empty() {
        conditions.push(parse_quote!(Self: ::core::clone::Clone + ::core::fmt::Debug + 'static));
    }
    bounded
}

impl Field {
    /// `<Type as Input>::method`, where an error points at the type.
    fn input(&self, method: &str) -> TokenStream {
        let (ty, method) = (&self.ty, Ident::new(method, self.ty.span()));
        if let Some(route) = self.route.as_ref().map(Route::alias) {
            quote_spanned!(at(ty.span())=> <#route as __private::convert::FieldRoute>::#method)
        } else {
            quote_spanned!(at(ty.span())=> <#ty as __Input>::#method)
        }
    }

    fn domain(&self) -> Option<TokenStream> {
        let ty = &self.ty;
        let ops = quote!(__private::StrategyProbe::<#ty>(::core::marker::PhantomData).ops());
        self.domain.as_ref().map(|domain| domain.of_type(&domain.0, ty, &ops)).map(|domain| quote!((#domain)))
    }

    fn name(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }
}

/// A `match self` whose arms get each field with the name that it is bound to.
fn match_self(model: &Model, arm: impl Fn(usize, Vec<(&Field, Ident)>) -> TokenStream) -> TokenStream {
    let arms = model.variants.iter().enumerate().map(|(index, Variant { path, fields, .. })| {
        let names: Vec<Ident> = (0..fields.len()).map(|i| format_ident!("__field{i}")).collect_vec();
        let (members, body) = (
            fields.iter().map(|field| &field.member),
            arm(index, fields.iter().zip(names.clone()).collect_vec()),
        );
        quote!(#path { #(#members: #names),* } => #body)
    });
    quote!(match self { #(#arms,)* })
}

/// A `match __variant`, whose last arm takes any number.
fn match_variant(model: &Model, arm: impl Fn(&Variant) -> TokenStream) -> TokenStream {
    let arms = model.variants.iter().enumerate().map(|(index, variant)| {
        let (index, body) =
            (if index + 1 == model.variants.len() { quote!(_) } else { quote!(#index) }, arm(variant));
        quote!(#index => #body)
    });
    quote!(match __variant { #(#arms,)* })
}

fn construct(variant: &Variant, value: impl Fn(usize, &Field) -> TokenStream) -> TokenStream {
    let (path, members) = (&variant.path, variant.fields.iter().map(|field| &field.member));
    let values = variant.fields.iter().enumerate().map(|(i, field)| value(i, field));
    quote!(#path { #(#members: #values),* })
}

fn derived_items(name: &Ident, model: &Model) -> TokenStream {
    let variants = model.variants.iter().map(|variant| {
        let labels =
            variant.fields.iter().filter(|field| matches!(field.member, Member::Named(_))).map(Field::name);
        let (name, count) = (variant.name.unraw().to_string(), variant.fields.len());
        quote!(__private::derived::Variant { name: #name, labels: &[#(#labels),*], fields: #count })
    });
    let draw = match_variant(model, |variant| {
        construct(variant, |_, field| {
            let (ty, name, draw) = (&field.ty, field.name(), field.input("draw"));
            field.domain().map_or(
                quote!(#draw(__chooser)),
                |domain| quote!(__private::derived::draw_field::<#ty>(&#domain, __chooser, #name)),
            )
        })
    });
    let fits = match_variant(model, |variant| {
        let fits =
            variant.fields.iter().filter(|field| field.domain.is_none()).map(|field| field.input("fits_in"));
        quote!(true #(&& #fits(__depth))*)
    });
    let encode = match_self(model, |index, fields| {
        let values = fields.iter().map(|(field, name)| {
            let (ty, encode) = (&field.ty, field.input("encode"));
            field.domain().map_or(
                quote!(#encode(#name)),
                |domain| quote!(__private::Domain::<#ty>::encode(&#domain, #name)),
            )
        });
        quote!((#index, __private::vec![#(#values),*]))
    });
    let decode = match_variant(model, |variant| {
        construct(variant, |i, field| {
            let (ty, decode) = (&field.ty, field.input("decode"));
            field.domain().map_or(
                quote!(#decode(__fields[#i])?),
                |domain| quote!(__private::derived::decode_field::<#ty>(&#domain, __fields[#i])?),
            )
        })
    });
    let path = if model.variants[0].path.segments.len() > 1 { format!("{name}::") } else { String::new() };
    let code = match_self(model, |index, fields| {
        // A field with a domain may not implement `Input`, and its `Debug` text is then seldom Rust.
        let fields = fields.iter().map(|(field, name)| {
            let shown = quote!(__private::DebugProbe(#name).probed());
            match (&field.domain, field.domain(), field.input("code")) {
                (None, _, code) => return quote!(#code(#name)),
                (Some(Domain(_, Some(_))), from, _) => return quote!(#from.value_code(#name)),
                _ => {}
            }
            let code =
                quote!(|__other| __private::CodeProbe(#name).code(::core::option::Option::Some(__other)));
            quote!(__private::Call::value_code(&#code, #shown, &[]))
        });
        let braces = model.variants[index].has_empty_brackets.then(|| quote!(+ " {}"));
        quote!(__private::derived::code(#path, &Self::VARIANTS[#index], __private::vec![#(#fields),*]) #braces)
    });
    let (requires, fields) = (requires(name, model), named_fields(model));
    quote! {
        const VARIANTS: &'static [__private::derived::Variant] = &[#(#variants),*];

        fn draw_variant(__variant: ::core::primitive::usize, __chooser: &mut __private::Chooser) -> Self { #draw }

        fn variant_fits_in(__variant: ::core::primitive::usize, __depth: ::core::primitive::usize) -> ::core::primitive::bool { #fits }

        fn encode_fields(&self) -> (::core::primitive::usize, __private::Vec<__private::Value>) { #encode }

        fn decode_fields(__variant: ::core::primitive::usize, __fields: &[&__private::Value]) -> ::core::option::Option<Self> {
            ::core::option::Option::Some(#decode)
        }

        fn code_of(&self) -> __private::String { #code }

        #fields
        #requires
    }
}

/// What `discover` needs to name the fields of a struct.
fn named_fields(model: &Model) -> Option<TokenStream> {
    let record = model.variants.first().filter(|variant| variant.path.segments.len() == 1)?;
    let fields = record.fields.iter().enumerate().filter(|(_, field)| field.is_free()).map(|(at, field)| {
        let (ty, name) = (&field.ty, field.member.to_token_stream().to_string());
        let visibility = field.visibility.to_token_stream().to_string().replace(' ', "");
        quote!(__private::Field::new::<#ty>(#at, #name, #visibility, ::core::module_path!()))
    });
    Some(quote!(
        fn fields() -> __private::Vec<__private::Field> {
            __private::vec![#(#fields),*]
        }
    ))
}

fn requires(name: &Ident, Model { requires, .. }: &Model) -> Option<TokenStream> {
    let texts: Vec<&str> = requires.iter().map(|condition| condition.text.as_str()).collect_vec();
    let unmet = format!("no `{name}` could be drawn for which `{}` holds", texts.join(" && "));
    let this = Ident::new("self", mention(requires.first()?, "self").unwrap_or_else(Span::call_site));
    Some(quote! {
        const UNMET: &'static ::core::primitive::str = #unmet;

        fn requires(&#this) -> ::core::primitive::bool { #((#requires))&&* }
    })
}

fn input_items(model: &Model) -> TokenStream {
    let map_numbers = match_self(model, |_, fields| {
        let calls = fields.iter().filter(|(field, _)| field.is_free()).map(|(field, name)| {
            let map = field.input("map_numbers");
            quote!(#map(#name, __map))
        });
        quote!(true #(&& #calls)*)
    });
    let is_legal = match_self(model, |_, fields| {
        let checks = fields.iter().filter(|(field, _)| !field.is_sampled()).map(|(field, name)| {
            let (ty, is_legal) = (&field.ty, field.input("is_legal"));
            field.domain().map_or(
                quote!(#is_legal(#name)),
                |domain| quote!(__private::Domain::<#ty>::contains(&#domain, #name)),
            )
        });
        quote!(true #(&& #checks)*)
    });
    let measure = match_self(model, |_, fields| {
        let sizes = fields.iter().map(|(field, name)| {
            let (ty, measure) = (&field.ty, field.input("measure"));
            if field.is_sampled() {
                quote!(__size.sampled::<#ty>(__private::SizeProbe(#name).probed()))
            } else {
                quote!(#measure(#name, __size))
            }
        });
        quote!(true #(&& #sizes)*)
    });
    let surveys = model.variants.iter().flat_map(|variant| &variant.fields).map(|field| {
        match (&field.domain, field.input("survey")) {
            (Some(Domain(_, Some(_))), _) => quote!(__survey.is_new = true;),
            _ if field.is_sampled() => quote!(),
            (_, survey) => quote!(#survey(__survey);),
        }
    });
    quote! {
        fn survey(__survey: &mut __private::Survey) {
            if __survey.enters::<Self>() { #(#surveys)* }
        }

        const CONSTRAINED: ::core::primitive::bool = true;

        __private::derived::delegate!();

        fn map_numbers(&mut self, __map: &mut __private::NumberMap<'_>) -> ::core::primitive::bool { #map_numbers }

        fn is_legal(&self) -> ::core::primitive::bool { (#is_legal) && __private::derived::holds(self) }

        fn measure(&self, __size: &mut __private::Size) -> ::core::primitive::bool { __size.nested::<Self>(&mut |__size| #measure) }
    }
}
