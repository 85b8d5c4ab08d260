//! Checking invariants around real calls.
//!
//! Invariants are checked after a constructor, and after a `&mut self` method if they held before it. A `&self` method
//! is not checked, as other code may call it in the middle of a change.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{ImplItem, ImplItemFn, ItemImpl, Stmt, parse_quote};

use super::Method;
use crate::code::{allow_lints, compact, mention};
use crate::emit::runtime;
use crate::location;
use crate::model::clauses::Clauses;
use crate::model::conditional;
use crate::model::surroundings::{checked_builds, checks_real_calls};

/// Whether a type is made only of names that are known to hide no lifetime.
pub(super) fn cannot_borrow(ty: &dyn ToTokens) -> bool {
    const KNOWN: &str = "Self Option Result Vec String Box bool char f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";
    ty.to_token_stream().into_iter().all(|token| match token {
        TokenTree::Group(group) => cannot_borrow(&group.stream()),
        // Errors and ids almost never borrow.
        TokenTree::Ident(name) => {
            KNOWN.split(' ').any(|known| name == known)
                || ["Error", "Id"].iter().any(|end| name.to_string().ends_with(end))
        }
        TokenTree::Punct(punct) => !matches!(punct.as_char(), '&' | '\'' | '!' | '*'),
        TokenTree::Literal(_) => true,
    })
}

/// Puts the checks in the block's methods, and returns the `impl` that they call.
pub(super) fn add(block: &mut ItemImpl, clauses: &Clauses, methods: &[Method]) -> Option<TokenStream> {
    if !checks_real_calls(clauses)
        || !block.generics.params.is_empty()
        || (clauses.invariants.is_empty() && !clauses.part)
    {
        return None;
    }
    for method in methods {
        if let Some(checked) = checked(method, &compact(&block.self_ty), clauses) {
            let (builds, verbatim) = (checked_builds(clauses), &method.item);
            block.items[method.index] =
                ImplItem::Verbatim(quote!(#[cfg(all(#builds))] #checked #[cfg(not(all(#builds)))] #verbatim));
        }
    }
    let (krate, ty, allow) = (clauses.krate(), &block.self_ty, allow_lints());
    let this =
        Ident::new("self", mention(clauses.invariants.first()?, "self").unwrap_or_else(Span::call_site));
    let (texts, conditions) =
        (clauses.invariants.iter().map(|condition| &condition.text), &clauses.invariants);
    let tolerance = clauses.tolerance.iter();
    let code = quote!(#ty; #(#conditions;)*).to_string();
    let runtime = runtime(clauses, "", &code);
    let invariants = quote! {
        #allow
        impl #krate::__private::Invariants for #ty {
            fn runtime(&self) -> #krate::__private::Runtime {
                #krate::__private::Runtime::#runtime
            }

            fn broken(&#this) -> ::core::option::Option<&'static ::core::primitive::str> {
                #(let __for_close = #krate::__private::StatedTolerance::set(::core::option::Option::Some((#tolerance) as _));)*
                #(if (#conditions) {} else { return ::core::option::Option::Some(#texts); })*
                ::core::option::Option::None
            }
        }
    };
    let needs = conditional::needs(&compact(ty), &code, false);
    Some(needs.restrict(invariants, &allow))
}

fn checked(method: &Method, owner: &str, clauses: &Clauses) -> Option<ImplItemFn> {
    let (item, signature, output) = (&method.item, &method.item.sig, method.output());
    // The body moves into a closure, so that `return` and `?` come back to the check. A closure would break
    // `const`, `async` and `#[track_caller]`.
    let is_special = signature.constness.is_some()
        || signature.asyncness.is_some()
        || item.attrs.iter().any(|attr| attr.path().is_ident("track_caller"));
    if is_special || !cannot_borrow(&output) {
        return None;
    }
    let (before, after) = match signature.receiver() {
        Some(receiver) if method.changes_self() => {
            let this = receiver.self_token;
            (quote!(__private::InvariantProbe(&*#this).probed()), quote!(&*#this))
        }
        None if output.to_string() == "Self" => (quote!(::core::option::Option::None), quote!(&__returned)),
        _ => return None,
    };
    let (krate, allow, body, name) =
        (clauses.krate(), allow_lints(), &item.block, format!("{owner}::{}", signature.ident));
    let (line, runtime) = (location::line(signature.ident.span()), runtime(clauses, "", ""));
    let statement: Stmt = parse_quote! {
        #allow
        let __returned = {
            use #krate::__private::{self, Fallback as _};
            __private::guard_statics!(#name, #line, #runtime);
            let __guard = __private::CallGuard::enter(&__MORPHCHECK_LOCAL);
            if __guard.due {
                __guard.before(&__MORPHCHECK_SITE, #before);
            }
            let __returned = __private::once(|| -> #output #body);
            if __guard.due {
                __guard.after(__private::InvariantProbe(#after).probed());
            }
            __returned
        };
    };
    Some(ImplItemFn { block: parse_quote!({ #statement __returned }), ..item.clone() })
}
