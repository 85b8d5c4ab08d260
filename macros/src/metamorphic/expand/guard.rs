//! The statement that checks real calls, and the function with that statement added.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    AttrStyle, Attribute, Block, FnArg, GenericParam, Ident, Pat, Signature, Type, Visibility, parse_quote,
};

use super::scope::Scope;
use crate::code::{allow_lints, mention};
use crate::collect::CollectVec;
use crate::emit::{names, runtime};
use crate::location;
use crate::model::conditional::{self, Needs};
use crate::model::signature::{Argument, Instance};
use crate::model::types::{is_data, ungrouped, with_lifetimes};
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
        || ["impl", "dyn", "fn"].iter().any(|word| mention(&signature.inputs, word).is_some());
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

/// All that the checks of real calls are made of, as text.
fn checked_code(scope: &Scope<'_>) -> String {
    let function = scope.function;
    let (Signature { inputs, output, .. }, clauses) = (function.signature, &function.clauses);
    let owner = function.owner.map(|owner| &owner.self_ty);
    let conditions = clauses.requires.iter().chain(&clauses.ensures);
    let settings = [&clauses.observe, &clauses.tolerance, &clauses.cases, &clauses.timeout];
    let relations = clauses.relations.iter().filter(|relation| !relation.needs_strategy());
    let relations: Vec<&str> = relations.map(|relation| &*relation.text).collect_vec();
    // A constant is looked up in the build itself, but a method may exist only in tests.
    let ranges = clauses.domains.iter().map(|(_, domain)| domain);
    let ranges = ranges
        .filter(|domain| scope.constants_in_range(domain).is_some_and(|names| names.is_empty()))
        .map(|domain| &domain.0);
    quote!(#owner; #inputs; #output; #(#conditions;)* #(#settings;)* #(#ranges;)*).to_string()
        + &relations.join(";")
}

/// The fields of `Claims` that describe what the function returns.
fn output(function: &Annotated<'_>, instance: &Instance) -> TokenStream {
    let unit = parse_quote!(());
    let ty = instance.output.as_ref().unwrap_or(&unit);
    let can_be_named = !matches!(ungrouped(ty), Type::Never(_)) && mention(ty, "impl").is_none();
    let (clauses, ty) = (&function.clauses, with_lifetimes(ty, "'_"));
    // Without `observe`, a relation holds two outputs at once in every test.
    let is_known = is_data(&ty) || (!clauses.relations.is_empty() && clauses.observe.is_none());
    if can_be_named {
        quote!(output_size: ::core::mem::size_of::<#ty>(), allows_two_outputs: #is_known || !::core::mem::needs_drop::<#ty>())
    } else {
        quote!(output_size: 0, allows_two_outputs: #is_known)
    }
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
        let inputs = function.signature.inputs.iter().zip(&instance.arguments).enumerate();
        let (sizes, copies): (Vec<_>, Vec<_>) = inputs
            .map(|(index, (input, argument))| {
                let name = own_name(input).unwrap_or_else(|| generated_name(index).into_token_stream());
                (argument.form.measured(&quote!(&#name)), argument.form.copied(&quote!(&#name)))
            })
            .unzip();
        let (ident, code) = (&function.signature.ident, checked_code(&Scope { function, instance }));
        let own = ident.unraw().to_string();
        let (name, line, output) =
            (names::display(function), location::line(ident.span()), output(function, instance));
        let runtime = runtime(&function.clauses, &own, &code);
        let value = quote! {{
            use #krate::__private::{self, Fallback as _, NoRoute as _};
            __private::guard_statics!(#name, #line, #runtime);
            let __guard = __private::CallGuard::enter(&__MORPHCHECK_LOCAL);
            if __guard.due {
                __guard.consider(
                    &__MORPHCHECK_SITE,
                    &const { __private::Claims { checks: #checks, #output } },
                    &|__size| true #(&& #sizes)*,
                    &|| ::core::option::Option::Some(__private::copies((#(__private::LegalProbe(#copies).probed()?,)*))),
                );
            }
            __guard
        }};
        let (builds, needs) = (
            surroundings::checked_builds(&function.clauses),
            conditional::needs(&own, &code, function.clauses.runtime.is_none()),
        );
        let conditions = function.conditions.iter().chain(&needs.condition);
        Some(Self { condition: quote!(all(#builds #(#conditions),*)), value, needs })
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
        let (mut tokens, statements) = (quote!(#(#outer)* #visibility #signature), &body.stmts);
        let mut block = TokenStream::new();
        body.brace_token.surround(&mut block, |block| block.extend(quote!(#(#statements)*)));
        // A check may run when the guard is dropped. Before edition 2024, the temporaries of a function's last expression,
        // such as a locked `Mutex`, outlive its variables, but not the arm of a `match`.
        let content =
            if first.is_empty() { quote!(#(#statements)*) } else { quote!(#first match () { () => #block }) };
        body.brace_token.surround(&mut tokens, |tokens| tokens.extend(quote!(#(#inner)* #content)));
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
