//! Writing a stored form as Rust code, for a test that is ready to paste.

use proc_macro2::TokenStream;
use quote::quote;

use super::field;
use crate::model::stored::StoredForm;

impl StoredForm {
    /// An expression of type `String`: the Rust code for the argument whose stored form is at the reference `from`.
    pub(crate) fn code(&self, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].code(&from);
        let around = |open: &str, code: TokenStream, close: &str| {
            quote!(__private::format!("{}{}{}", #open, #code, #close))
        };
        let list = |open: &str, part: TokenStream, close: &str| quote!(__private::listed(#open, (#from).iter().map(|__part| #part), #close));
        match (self, self.parts()) {
            (Self::AsDeclared(_) | Self::NamedPath(_), _) => {
                quote!(__private::CodeProbe(#from).code(__private::DebugProbe(#from).probed()))
            }
            (Self::Str, _) | (Self::Shared { .. }, [Self::Str]) => quote!(__private::format!("{:?}", #from)),
            (Self::Unique(_), [Self::Str]) => around("&mut String::from(", inner(0, from.clone()), ")"),
            (Self::Shared { .. } | Self::Unique(_), [Self::Slice(element)]) => {
                list(&format!("{}[", self.prefix()), element.code(&quote!(__part)), "]")
            }
            (Self::Shared { .. } | Self::Unique(_), [Self::AsDeclared(_)]) => {
                let code =
                    quote!(__private::CodeProbe(#from).operand_code(__private::DebugProbe(#from).probed()));
                around(self.prefix(), code, "")
            }
            (Self::Shared { .. } | Self::Unique(_), _) => around(self.prefix(), inner(0, from.clone()), ""),
            (Self::Iterator(_), _) => around("", inner(0, from.clone()), ".into_iter()"),
            (Self::Slice(_), _) => list("vec![", inner(0, quote!(__part)), "]"),
            (Self::Array(..), _) => list("[", inner(0, quote!(__part)), "]"),
            (Self::Collection(..), [_]) => list("FromIterator::from_iter([", inner(0, quote!(__part)), "])"),
            (Self::Collection(..), _) => {
                let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                list("FromIterator::from_iter([", quote!(__private::listed("(", [#key, #value], ")")), "])")
            }
            (Self::Option(_), _) => {
                let some = around("Some(", inner(0, quote!(__part)), ")");
                quote!((#from).as_ref().map_or(__private::String::from("None"), |__part| #some))
            }
            (Self::Tuple(_), parts) => {
                let close = if parts.len() == 1 { ",)" } else { ")" };
                let parts = (0..parts.len()).map(|part| inner(part, field(from, part)));
                quote!(__private::listed("(", [#(#parts),*], #close))
            }
        }
    }
}
