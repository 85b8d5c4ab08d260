//! Writing a stored form as Rust code, for a test that is ready to paste.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;
use syn::visit_mut::VisitMut;

use super::field;
use crate::code::compact;
use crate::collect::CollectVec;
use crate::model::stored::StoredForm;
use crate::walk::{Visitor, walk};

/// The paths in a type that have a module before their name, such as `geo::Point`.
struct LongPaths(Vec<String>);

impl Visitor for LongPaths {
    fn enter_type(&mut self, ty: &mut Type) {
        let Type::Path(ty) = ty else { return };
        let names: Vec<String> =
            ty.path.segments.iter().map(|segment| segment.ident.to_string()).collect_vec();
        self.0.extend((names.len() > 1 && ty.qself.is_none()).then(|| names.join("::")));
    }
}

/// The code for a value that is its own stored form. `method` is that of `CodeProbe`.
fn value_code(ty: &Type, from: &TokenStream, method: &TokenStream) -> TokenStream {
    let mut paths = LongPaths(Vec::new());
    walk(&mut paths).visit_type_mut(&mut ty.clone());
    let paths = paths.0;
    quote!(__private::Call::value_code(
        &|__other| __private::CodeProbe(#from).#method(::core::option::Option::Some(__other)),
        __private::DebugProbe(#from).probed(),
        &[#(#paths),*],
    ))
}

impl StoredForm {
    /// The type of the expression that [`Self::code`] writes, with no `impl` and no named lifetime.
    pub(crate) fn written_type(&self) -> String {
        let parts: Vec<String> = self.parts().iter().map(Self::written_type).collect_vec();
        let inner = parts.join(", ");
        match (self, self.parts()) {
            (Self::AsDeclared(ty), _) => compact(ty),
            (Self::Closure(closure), _) => closure.written_type(),
            (Self::Routed(_, inner), _) => inner.written_type(),
            (Self::NamedPath(ty), _) => format!("<{} as ToOwned>::Owned", compact(ty)),
            (Self::Str, _) | (Self::Shared { .. }, [Self::Str]) => "&str".to_owned(),
            (Self::Unique(_), [Self::Str]) => "&mut str".to_owned(),
            (Self::Shared { .. } | Self::Unique(_), [Self::NamedPath(ty)]) => {
                format!("{}{}", self.prefix(), compact(ty))
            }
            (Self::Shared { .. } | Self::Unique(_), [Self::Slice(item)]) => {
                format!("{}[{}]", self.prefix(), item.written_type())
            }
            (Self::Shared { .. }, _) => format!("&{inner}"),
            (Self::Unique(_), _) => format!("&mut {inner}"),
            (Self::Iterator(_), _) => inner.replacen("Vec", "std::vec::IntoIter", 1),
            (Self::Slice(_), _) => format!("Vec<{inner}>"),
            (Self::Array(_, length), _) => format!("[{inner}; {}]", compact(length)),
            (Self::Collection(path, _), _) => format!("{}<{inner}>", compact(path)),
            (Self::Option(_), _) => format!("Option<{inner}>"),
            (Self::Tuple(_), [_]) => format!("({inner},)"),
            (Self::Tuple(_), _) => format!("({inner})"),
        }
    }

    /// An expression of type `String`: the Rust code for the argument whose stored form is at the reference `from`.
    pub(crate) fn code(&self, from: &TokenStream) -> TokenStream {
        let inner = |part: usize, from: TokenStream| self.parts()[part].code(&from);
        let around = |open: &str, code: TokenStream, close: &str| {
            quote!(__private::format!("{}{}{}", #open, #code, #close))
        };
        let list = |open: &str, part: TokenStream, close: &str| quote!(__private::listed(#open, (#from).iter().map(|__part| #part), #close));
        match (self, self.parts()) {
            (Self::AsDeclared(ty) | Self::NamedPath(ty), _) => value_code(ty, from, &quote!(code)),
            (Self::Closure(closure), _) => closure.code(from),
            (Self::Routed(_, inner), _) => inner.code(from),
            (Self::Str, _) | (Self::Shared { .. }, [Self::Str]) => quote!(__private::format!("{:?}", #from)),
            (Self::Shared { leaked: true, .. }, _) => {
                around("&*Box::leak(Box::new(", inner(0, from.clone()), "))")
            }
            (Self::Unique(_), [Self::Str]) => around("&mut String::from(", inner(0, from.clone()), ")"),
            (Self::Shared { .. } | Self::Unique(_), [Self::Slice(element)]) => {
                list(&format!("{}[", self.prefix()), element.code(&quote!(__part)), "]")
            }
            (Self::Shared { .. } | Self::Unique(_), [Self::AsDeclared(ty)]) => {
                around(self.prefix(), value_code(ty, from, &quote!(operand_code)), "")
            }
            (Self::Shared { .. } | Self::Unique(_), _) => around(self.prefix(), inner(0, from.clone()), ""),
            (Self::Iterator(_), _) => around("", inner(0, from.clone()), ".into_iter()"),
            (Self::Slice(_), _) => list("vec![", inner(0, quote!(__part)), "]"),
            (Self::Array(..), _) => list("[", inner(0, quote!(__part)), "]"),
            // The type of the items is stated, so that `&[1]` and `&[1, 2]` both become slices.
            (Self::Collection(..), [item]) => {
                let open = format!("FromIterator::from_iter::<[{}; _]>([", item.written_type());
                list(&open, inner(0, quote!(__part)), "])")
            }
            (Self::Collection(..), parts) => {
                let (key, value) = (inner(0, quote!(__part.0)), inner(1, quote!(__part.1)));
                let item = format!("({}, {})", parts[0].written_type(), parts[1].written_type());
                let open = format!("FromIterator::from_iter::<[{item}; _]>([");
                list(&open, quote!(__private::listed("(", [#key, #value], ")")), "])")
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
