//! Converting between an argument and its stored form.
//!
//! Lending goes in stages, each borrowing from the result of the one before, so that an output may borrow from any
//! of them.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::field;
use crate::model::stored::StoredForm;

impl StoredForm {
    /// How many stages lending takes: the depth of its borrows.
    fn stages(&self) -> usize {
        usize::from(matches!(self, Self::Shared { .. }))
            + self.parts().iter().map(Self::stages).max().unwrap_or(0)
    }

    /// The expression for one stage. `from` is a reference to the result of the previous stage.
    fn stage(&self, stage: usize, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].stage(stage, &from);
        match self {
            _ if stage >= self.stages() => quote!(::core::clone::Clone::clone(#from)),
            Self::Shared { inner, leaked } if stage == inner.stages() => {
                let from = if *leaked { quote!(__private::leak(#from)) } else { from.clone() };
                match **inner {
                    Self::Str => quote!(__private::String::as_str(#from)),
                    Self::Slice(_) => quote!(__private::Vec::as_slice(#from)),
                    Self::NamedPath(ref ty) => quote!(::core::borrow::Borrow::<#ty>::borrow(#from)),
                    _ => from,
                }
            }
            Self::Slice(_) | Self::Collection(..) => {
                let (path, placeholders) = match self {
                    Self::Collection(path, parts) => (path.to_token_stream(), vec![quote!(_); parts.len()]),
                    _ => (quote!(__private::Vec), vec![quote!(_)]),
                };
                let map = if placeholders.len() == 1 {
                    inner(0, quote!(__part))
                } else {
                    let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                    quote!((#key, #value))
                };
                quote!((#from).iter().map(|__part| #map).collect::<#path<#(#placeholders),*>>())
            }
            Self::Array(..) | Self::Option(_) => {
                let (refs, map) = (
                    if matches!(self, Self::Option(_)) { quote!(as_ref) } else { quote!(each_ref) },
                    inner(0, quote!(__part)),
                );
                quote!((#from).#refs().map(|__part| #map))
            }
            Self::Tuple(parts) => {
                let parts = (0..parts.len()).map(|part| inner(part, field(from, part)));
                quote!((#(#parts,)*))
            }
            _ => inner(0, from.clone()),
        }
    }

    /// Statements that lend the argument from the stored form at the reference `from`, and the expression to pass. A
    /// value that the call moves or changes is first copied by `copy`, into the variable `name`.
    pub(crate) fn lend(
        &self,
        from: TokenStream,
        copy: &TokenStream,
        name: &Ident,
    ) -> (TokenStream, TokenStream) {
        let (mut statements, mut from) = (TokenStream::new(), from);
        let mut value = quote!(#copy(#from));
        for stage in 0..self.stages() {
            if stage > 0 {
                let held = format_ident!("{name}_{stage}");
                statements.extend(quote!(let #held = #value;));
                from = quote!(&#held);
            }
            value = self.stage(stage, &from);
        }
        if self.may_have_sequences() {
            value = quote!(__private::LendProbe(#value).probed());
        }
        let passed = match (self, self.parts()) {
            (Self::Unique(_), [Self::Str]) => quote!(#name.as_mut_str()),
            (Self::Unique(_), [Self::Slice(_)]) => quote!(#name.as_mut_slice()),
            (Self::Unique(_), _) => quote!(&mut #name),
            (Self::Iterator(_), _) => quote!(#name.into_iter()),
            _ => quote!(#name),
        };
        (quote!(#statements let mut #name = #value;), passed)
    }
}
