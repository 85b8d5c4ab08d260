//! Emitting the code that writes one call as Rust code, for a printed test.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, File, Item};

use super::call::drawn;
use super::method::{Access, Call};
use crate::code::{compact, mention, text};
use crate::model::signature::{Argument, Instance};
use crate::model::stored::StoredForm;

/// Methods of the prelude's traits that take `self`. On an owned object they hide a `&self` method of the same name.
const HIDING_METHODS: [&str; 6] = ["max", "min", "clamp", "into", "try_into", "into_iter"];

/// An expression for the name of each generic parameter, with the item that defines it.
pub(super) fn alias_texts(instance: &Instance) -> TokenStream {
    let items = syn::parse2::<File>(instance.aliases.clone()).map_or(Vec::new(), |file| file.items);
    let pairs = items.iter().filter_map(|item| match item {
        Item::Const(item) => Some((
            &item.ident,
            format!("const {}: {} = {};", item.ident, compact(&item.ty), compact(&item.expr)),
        )),
        Item::Type(item) if item.ident != "__Self" => {
            Some((&item.ident, format!("type {} = {};", item.ident, compact(&item.ty))))
        }
        _ => None,
    });
    let (names, items): (Vec<String>, Vec<String>) =
        pairs.map(|(name, item)| (name.to_string(), item)).unzip();
    quote!(&[#((#names, #items)),*])
}

impl Argument {
    /// An expression for the argument's code in a call.
    pub(super) fn passed_code(&self) -> TokenStream {
        let code = self.code(&drawn(self));
        let is_clear = self.form.is_text()
            || self.form.has_closure()
            || self.form.written_type() == "String"
            || matches!(self.form, StoredForm::NamedPath(_));
        if is_clear || mention(&self.declared, "impl").is_none() {
            return code;
        }
        // `impl Into<u64>` gives a literal no type.
        let open = format!("std::convert::identity::<{}>(", self.form.written_type());
        quote!(__private::listed(#open, [#code], ")"))
    }

    /// An expression for the names that the argument binds, and a statement that binds them.
    pub(super) fn binding_code(&self) -> Option<TokenStream> {
        let (first, _) = self.bindings.first()?;
        let start = self.pattern.as_ref().map_or(format!("let {first}"), |pattern| {
            format!("#[allow(unused)]\n    let {}", text(pattern.to_token_stream()))
        });
        let (start, code) = (format!("{start}: {} = ", self.form.written_type()), self.code(&drawn(self)));
        let names = self.bindings.iter().map(|(name, _)| name.unraw().to_string());
        Some(quote!((&[#(#names),*], __private::format!("{}{};", #start, #code))))
    }
}

impl Call<'_> {
    /// Statements that write the call as Rust code.
    pub(super) fn describe(&self) -> TokenStream {
        let signature = &self.method.item.sig;
        let may_be_hidden = HIDING_METHODS.iter().any(|name| signature.ident == name)
            && self.objects().next().is_some_and(|(_, object)| object.access != Access::Owned);
        let is_plain_method =
            self.owner.block.trait_.is_none() && signature.receiver().is_some() && !may_be_hidden;
        let parts = self.arguments().skip(usize::from(is_plain_method)).map(|(argument, object)| {
            let Some(nth) = object.map(|object| object.nth) else { return argument.passed_code() };
            let prefix = argument.form.prefix();
            quote!(__private::format!("{}{}", #prefix, __call.name(#nth)))
        });
        let callee = &self.instance.callee_text;
        let open = if is_plain_method {
            let turbofish =
                callee.rsplit_once(&format!("::{}", signature.ident)).map_or("", |(_, turbofish)| turbofish);
            let tail = format!("{}{turbofish}(", signature.ident);
            quote!(&__private::format!("{}.{}", __call.name(0), #tail))
        } else {
            format!("{callee}(").into_token_stream()
        };
        let (before, after) = if signature.asyncness.is_some() {
            (self.executor_text() + "(", ")")
        } else {
            (String::new(), "")
        };
        let has_ensures = !self.method.clauses.ensures.is_empty();
        let bindings = self.values().filter(|_| has_ensures).filter_map(Argument::binding_code);
        let objects = self.objects().map(|(argument, _)| &argument.name);
        let aliases = if self.instance.values.len() == self.owner.instance.values.len() {
            quote!(&[])
        } else {
            alias_texts(&self.instance)
        };
        let names = has_ensures.then(|| quote!(__call.name_parameters(&[#(#objects),*], #aliases);));
        quote! {
            let __code = __private::listed(#open, __private::vec![#(#parts),*], ")");
            __call.describe(__private::format!("{}{}{}", #before, __code, #after), __private::vec![#(#bindings),*]);
            #names
        }
    }

    fn executor_text(&self) -> String {
        match &self.owner.clauses.executor {
            None => format!("{}::block_on", compact(self.owner.krate).trim_start_matches(':')),
            Some(path @ Expr::Path(_)) => compact(path),
            Some(closure) => format!("({})", text(closure.to_token_stream())),
        }
    }
}
