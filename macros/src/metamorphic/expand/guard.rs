//! The statement that checks real calls, and the function with that statement added.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    AttrStyle, Attribute, Block, FnArg, GenericParam, Ident, Pat, Signature, Stmt, Visibility, parse_quote,
};

use crate::code::{allow_lints, mention};
use crate::model::conditional::{self, Needs};
use crate::model::signature::{Argument, Instance};
use crate::model::{Annotated, surroundings};

pub(in crate::metamorphic) struct CallGuard {
    /// The `cfg` condition under which real calls are checked.
    condition: TokenStream,
    value: TokenStream,
    pub(super) needs: Needs,
}

/// The name of an argument within the function. A pattern has none, and gets a `generated_name`.
fn own_name(input: &FnArg) -> Option<TokenStream> {
    match input {
        FnArg::Receiver(receiver) => Some(receiver.self_token.to_token_stream()),
        FnArg::Typed(typed) => match &*typed.pat {
            Pat::Ident(plain) if plain.by_ref.is_none() && plain.subpat.is_none() => {
                Some(plain.ident.to_token_stream())
            }
            _ => None,
        },
    }
}

fn generated_name(index: usize) -> Ident {
    format_ident!("__argument{index}")
}

fn is_checked(function: &Annotated<'_>) -> bool {
    let (signature, clauses) = (function.signature, &function.clauses);
    let mut params = signature
        .generics
        .params
        .iter()
        .chain(function.owner.iter().flat_map(|owner| &owner.generics.params));
    let is_generic = params.any(|param| !matches!(param, GenericParam::Lifetime(_)))
        || mention(&signature.inputs, "impl").is_some();
    let words = signature.inputs.to_token_stream().to_string();
    // A copy of an `Rc` or `Arc` would not share its value with the original, and a `'static` copy would have to leak.
    let cannot_be_copied = words
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .any(|word| matches!(word, "Rc" | "Arc" | "static"));
    let has_claims =
        !clauses.ensures.is_empty() || clauses.relations.iter().any(|relation| !relation.needs_strategy());
    let is_plain = signature.constness.is_none()
        && signature.asyncness.is_none()
        && clauses.samples.is_none()
        && !is_generic;
    is_plain && has_claims && !cannot_be_copied && surroundings::checks_real_calls(clauses)
}

/// The needs of all that the checks of real calls are made of. Domains of arguments are compiled only in tests.
fn needs(function: &Annotated<'_>) -> Needs {
    let (Signature { ident, inputs, output, .. }, clauses) = (function.signature, &function.clauses);
    let owner = function.owner.map(|owner| &owner.self_ty);
    let conditions = clauses.requires.iter().chain(&clauses.ensures);
    let settings = [&clauses.observe, &clauses.tolerance, &clauses.cases, &clauses.timeout];
    let relations = clauses.relations.iter().filter(|relation| !relation.needs_strategy());
    let relations: Vec<&str> = relations.map(|relation| &*relation.text).collect();
    let code =
        quote!(#owner; #inputs; #output; #(#conditions;)* #(#settings;)*).to_string() + &relations.join(";");
    conditional::needs(&ident.unraw().to_string(), &code)
}

impl CallGuard {
    /// `None` if the function's real calls are never checked.
    pub(super) fn new(
        function: &Annotated<'_>,
        instance: &Instance,
        checks: &Ident,
        krate: &TokenStream,
    ) -> Option<Self> {
        // A type implements `Input` only if its lifetimes are `'static`, and those of a real argument need not be.
        let has_lifetime = |argument: &Argument| argument.form.stored_type().to_string().contains('\'');
        if !is_checked(function) || instance.arguments.iter().any(has_lifetime) {
            return None;
        }
        let values = function.signature.inputs.iter().zip(&instance.arguments).enumerate().map(
            |(index, (input, argument))| {
                let name = own_name(input).unwrap_or_else(|| generated_name(index).into_token_stream());
                let copy = argument.form.copied(&quote!(&#name));
                quote!(__private::EncodeProbe(#copy).probed()?)
            },
        );
        let value = quote! {{
            use #krate::__private::{self, Fallback as _};
            __private::guard_statics!();
            let __guard = __private::CallGuard::enter(&__MORPHCHECK_LOCAL);
            if __guard.due {
                let __arguments = || ::core::option::Option::Some(__private::vec![#(#values),*]);
                __guard.consider(&__MORPHCHECK_SITE, ::core::cfg!(test), #checks, &__arguments);
            }
            __guard
        }};
        let (debug, conditions) = (surroundings::checked_builds(), &function.conditions);
        let needs = needs(function);
        let conditions = conditions.iter().chain(&needs.condition);
        Some(Self { condition: quote!(all(#debug #(#conditions),*)), value, needs })
    }
}

/// The function as it was written, with the guard before its first statement.
pub(in crate::metamorphic) fn guarded(
    attrs: &[Attribute],
    visibility: &Visibility,
    signature: &Signature,
    body: &Block,
    guard: Option<&CallGuard>,
) -> TokenStream {
    let (outer, inner): (Vec<_>, Vec<_>) =
        attrs.iter().partition(|attr| matches!(attr.style, AttrStyle::Outer));
    let function = |signature: &Signature, first: TokenStream| {
        // The guard goes after the body's leading items, because lints warn of items after statements.
        let (items, statements) = body
            .stmts
            .split_at(body.stmts.iter().take_while(|statement| matches!(statement, Stmt::Item(_))).count());
        let mut tokens = quote!(#(#outer)* #visibility #signature);
        body.brace_token.surround(&mut tokens, |tokens| {
            tokens.extend(quote!(#(#inner)* #(#items)* #first #(#statements)*));
        });
        tokens
    };
    let Some(CallGuard { condition, value, .. }) = guard else {
        return function(signature, TokenStream::new());
    };
    let allow = allow_lints();
    let mut first = quote!(#[cfg(#condition)] #allow let __morphcheck_guard = #value;);
    let mut named = signature.clone();
    let mut has_patterns = false;
    for (index, input) in named.inputs.iter_mut().enumerate() {
        if let (None, FnArg::Typed(typed)) = (own_name(input), input) {
            let name = generated_name(index);
            let pattern = std::mem::replace(&mut *typed.pat, parse_quote!(mut #name));
            typed.attrs.extend::<Vec<Attribute>>(parse_quote!(#allow));
            first.extend(quote!(#allow let #pattern = #name;));
            has_patterns = true;
        }
    }
    if !has_patterns {
        return function(signature, first);
    }
    let (checked, verbatim) = (function(&named, first), function(signature, TokenStream::new()));
    quote!(#[cfg(all(#condition, not(doc)))] #checked #[cfg(not(all(#condition, not(doc))))] #verbatim)
}
