//! Making a closure from its table, and writing it as Rust code.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::code::compact;
use crate::collect::CollectVec;
use crate::model::closure::{Closure, Holder};
use crate::model::types::with_lifetimes;

impl Closure {
    /// What the function is given for the table at the reference `from`.
    pub(super) fn made(&self, from: &TokenStream) -> TokenStream {
        let (types, has_floats) = (&self.inputs, self.has_floats());
        let names = (0..types.len()).map(|at| format_ident!("__given{at}")).collect_vec();
        let call = quote!(__table.call(&[#(__private::DebugProbe(&#names).probed()),*], #has_floats));
        let result = match self.result.route().map(crate::model::route::Route::alias) {
            _ if self.is_order() => call,
            Some(route) => {
                quote!(<#route as __private::convert::Route>::make(::core::clone::Clone::clone(#call)))
            }
            None => quote!(::core::clone::Clone::clone(#call)),
        };
        let table = match self.holder {
            Holder::Itself { is_copy: true, is_static: true } => quote!(__private::leak(#from)),
            Holder::Itself { is_copy: true, .. } => from.clone(),
            _ => quote!(::core::clone::Clone::clone(#from)),
        };
        let closure = quote!(move |#(#names: #types),*| #result);
        match &self.holder {
            Holder::Itself { .. } => quote!({ let __table = #table; #closure }),
            Holder::Dyn(pointer, object) => {
                let pointer = pointer.as_ref().map_or(quote!(__private::Box), |pointer| quote!(#pointer));
                quote!({ let __table = #table; let __made: #pointer<#object> = #pointer::new(#closure); __made })
            }
        }
    }

    /// The type of the expression that [`Self::code`] writes.
    pub(super) fn written_type(&self) -> String {
        let (inputs, output) = (&self.inputs, &self.output);
        match &self.holder {
            Holder::Itself { .. } => compact(quote!(fn(#(#inputs),*) -> #output)),
            Holder::Dyn(None, object) => format!("({})", compact(object)),
            Holder::Dyn(Some(pointer), object) => compact(quote!(#pointer<#object>)),
        }
    }

    /// An expression of type `String`: the code for the table at the reference `from`.
    pub(super) fn code(&self, from: &TokenStream) -> TokenStream {
        let (types, has_floats) =
            (self.inputs.iter().map(|ty| with_lifetimes(ty, "'static")), self.has_floats());
        let keys = if self.takes_literals() {
            quote!(Patterns)
        } else {
            quote!(Texts(&[#({ use __private::NoRoute as _; <__private::Routes<#types>>::DEBUG }),*], #has_floats))
        };
        let (open, close) = match &self.holder {
            Holder::Dyn(Some(pointer), _) => (format!("{}::new(", compact(pointer)), ")"),
            _ => (String::new(), ""),
        };
        quote!(__private::listed(#open, [(#from).closure(__private::closures::Keys::#keys)], #close))
    }
}
