//! Emitting the code that writes one call as Rust code, for a printed test.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::call::drawn;
use super::method::{Call, Object};
use crate::code::compact;

impl Call<'_> {
    /// Statements that write the call as Rust code.
    pub(super) fn describe(&self) -> TokenStream {
        let signature = &self.method.item.sig;
        let is_plain_method = self.owner.block.trait_.is_none() && signature.receiver().is_some();
        let mut parts: Vec<TokenStream> = Vec::new();
        let mut bindings = Vec::new();
        for (argument, object) in self.arguments() {
            let part = object.map_or_else(
                || argument.form.code(&drawn(argument)),
                |Object { nth, .. }| {
                    let prefix = argument.form.prefix();
                    quote!(__private::format!("{}{}", #prefix, __call.name(#nth)))
                },
            );
            if object.is_none() && !self.method.clauses.ensures.is_empty() {
                let (name, start) =
                    (&argument.name, format!("let {}: {} = ", argument.name, compact(&argument.declared)));
                bindings.push(quote!((#name, __private::format!("{}{};", #start, #part))));
            }
            parts.push(part);
        }
        let objects = self.objects().map(|(argument, _)| &argument.name);
        let callee = &self.instance.callee_text;
        let open = if is_plain_method {
            drop(parts.remove(0));
            let turbofish =
                callee.rsplit_once(&format!("::{}", signature.ident)).map_or("", |(_, turbofish)| turbofish);
            let tail = format!("{}{turbofish}(", signature.ident);
            quote!(&__private::format!("{}.{}", __call.name(0), #tail))
        } else {
            format!("{callee}(").into_token_stream()
        };
        let executor = self
            .owner
            .clauses
            .executor
            .as_ref()
            .map_or(format!("{}::block_on", compact(self.owner.krate).trim_start_matches(':')), compact);
        let (before, after) =
            if signature.asyncness.is_some() { (executor + "(", ")") } else { (String::new(), "") };
        quote! {
            let __code = __private::listed(#open, __private::vec![#(#parts),*], ")");
            __call.describe(__private::format!("{}{}{}", #before, __code, #after), __private::vec![#(#bindings),*]);
            __call.name_objects(&[#(#objects),*]);
        }
    }
}
