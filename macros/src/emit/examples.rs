//! The code that makes the examples of a function or method.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, ExprLit, Ident, Lit};

use super::outside_impl;
use crate::code::{at, without_parens};
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::model::clauses::Clauses;
use crate::model::signature::Argument;
use crate::model::stated::{Example, ExampleValue};

/// The expression, converted to an owned value if its syntax suggests a borrow. Other expressions stay as they are,
/// since a conversion would keep `collect()` and the like from inferring their type.
pub(crate) fn into_owned(expr: &Expr) -> TokenStream {
    let code = outside_impl(expr);
    match without_parens(expr) {
        Expr::MethodCall(call) if call.method.to_string().starts_with("trim") => {}
        Expr::Path(path) if path.path.get_ident().is_some_and(|name| name != "None") => {}
        Expr::Lit(ExprLit { lit: Lit::Str(_) | Lit::ByteStr(_), .. }) | Expr::Reference(_) => {}
        Expr::Macro(call)
            if call.mac.path.is_ident("include_str") || call.mac.path.is_ident("include_bytes") => {}
        _ => return code,
    }
    quote_spanned!(expr.span()=> __private::IntoOwned::into_owned(#code))
}

impl Argument {
    /// What is stored for this value of the whole argument.
    pub(crate) fn stored_from(&self, value: TokenStream) -> TokenStream {
        let Some(route) = self.stored.route() else { return value };
        let alias = route.alias();
        quote!(<#alias as __private::convert::Route>::store(#value))
    }

    fn is_named(&self, name: &Ident) -> bool {
        self.bindings.iter().any(|(own, _)| own.unraw() == name.unraw())
    }
}

/// An expression of type `fn(&mut ExampleList)`. `probe` gives the `ArgumentOps` of each of the drawn `arguments`.
pub(crate) fn examples(
    clauses: &Clauses,
    arguments: &[&Argument],
    probe: &dyn Fn(&Argument) -> TokenStream,
) -> TokenStream {
    if clauses.examples.is_empty() {
        return quote!(|_| {});
    }
    let statements = clauses.examples.iter().map(|example| {
        let values = arguments.iter().map(|argument| {
            let Some(value) = value_of(example, argument) else { return quote!(__private::Value::hole()) };
            let (ops, stored) = (probe(argument), argument.stored_from(value));
            let is_sampled = clauses.domain(argument).is_some_and(Domain::is_opaque);
            quote!(#ops.example(#stored, #is_sampled))
        });
        let add = quote!(__examples.add(__private::vec![#(#values),*]););
        if example.is_many() { for_each_item(example, arguments, &add) } else { once(example, &add) }
    });
    quote!(|__examples| { #[cfg(test)] { use __private::ItemsFallback as _; #(#statements)* } })
}

/// The variable that holds what was stated for an argument.
fn variable(name: &Ident) -> Ident {
    format_ident!("__stated_{}", name.unraw())
}

fn pattern(assignment: &ExampleValue) -> TokenStream {
    let variables = assignment.names.iter().map(variable);
    quote!((#(#variables),*))
}

fn value_of(example: &Example, argument: &Argument) -> Option<TokenStream> {
    let has_name = |assignment: &&ExampleValue| assignment.names.iter().any(|name| argument.is_named(name));
    let ExampleValue { names, code } = example.assignments.iter().find(has_name)?;
    let converted = |value| quote_spanned!(code.span()=> __private::IntoOwned::into_owned(#value));
    Some(match without_parens(&code.expr) {
        _ if example.is_many() || names.len() > 1 => {
            let variable = variable(names.iter().find(|name| argument.is_named(name))?);
            converted(quote!(#variable))
        }
        Expr::Array(_) | Expr::Repeat(_) => converted(outside_impl(code)),
        _ => into_owned(&code.expr),
    })
}

fn once(example: &Example, add: &TokenStream) -> TokenStream {
    let tuples =
        example.assignments.iter().filter(|assignment| assignment.names.len() > 1).map(|assignment| {
            let (pattern, code) = (pattern(assignment), outside_impl(&assignment.code));
            quote!(let #pattern = #code;)
        });
    quote!({ #(#tuples)* #add })
}

/// The iterables of one clause are zipped.
fn for_each_item(example: &Example, arguments: &[&Argument], add: &TokenStream) -> TokenStream {
    let iterators: Vec<Ident> =
        (0..example.assignments.len()).map(|nth| format_ident!("__items{nth}")).collect_vec();
    let iterables = example.assignments.iter().map(|ExampleValue { names, code }| {
        let argument =
            arguments.iter().find(|argument| matches!(&names[..], [name] if argument.is_named(name)));
        let (ty, span, code) = (
            argument.map_or(quote!(()), |argument| argument.stored.stored_type()),
            at(code.span()),
            outside_impl(code),
        );
        quote_spanned!(span=> __private::ItemsProbe(#code, ::core::marker::PhantomData::<#ty>).items())
    });
    let patterns = example.assignments.iter().map(pattern);
    let names: Vec<String> = example.names().map(|name| format!("{name} = ...")).collect_vec();
    let clause = format!("examples({})", names.join(", "));
    quote!({
        #(let mut #iterators = #iterables;)*
        __examples.add_all(#clause, &mut |__examples| match (#(::core::iter::Iterator::next(&mut #iterators),)*) {
            (#(::core::option::Option::Some(#patterns),)*) => { #add ::core::option::Option::None }
            (#(#iterators,)*) => ::core::option::Option::Some(false #(|| #iterators.is_some())*),
        });
    })
}
