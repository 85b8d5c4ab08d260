//! Emitting a `same_effect`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{ExprClosure, Pat};

use super::block::Owner;
use crate::code::compact;
use crate::emit::{RouteItems, Undrawable, outside_impl, self_binding};
use crate::model::effect::SameEffect;
use crate::model::stored::StoredForm;

fn untyped(pattern: &Pat) -> &Pat {
    if let Pat::Type(typed) = pattern { &typed.pat } else { pattern }
}

impl SameEffect {
    /// An expression of type `__private::SameEffect`.
    pub(super) fn expand(&self, owner: &Owner<'_>) -> syn::Result<TokenStream> {
        let mut operands = Vec::new();
        for pair in self.sides[0].0.inputs.iter().zip(&self.sides[1].0.inputs).skip(1) {
            let ((Pat::Type(typed), _) | (_, Pat::Type(typed))) = pair else {
                return Err(syn::Error::new_spanned(
                    pair.0,
                    "give this parameter a type, so that it can be drawn",
                ));
            };
            operands.push((
                format_ident!("__operand{}", operands.len()),
                StoredForm::of_argument(&typed.ty)?.routed(),
            ));
        }
        let bind = |closure: &ExprClosure| -> TokenStream {
            let bindings = closure.inputs.iter().skip(1).zip(&operands).map(|(pattern, (name, form))| {
                let (pattern, (lending, value)) = (
                    untyped(pattern),
                    form.lend(
                        quote!(&#name),
                        &quote!(::core::clone::Clone::clone),
                        &format_ident!("{name}_lent"),
                    ),
                );
                quote!(#lending let #pattern = #value;)
            });
            bindings.collect()
        };
        let draws = operands.iter().map(|(name, form)| {
            let ty = form.stored_type();
            quote!(let #name = __effect.draws().any::<#ty>()?;)
        });
        let guard = self.guard.as_ref().map(|guard| {
            let (this, object, bind, code) = (
                self_binding(guard),
                untyped(&self.sides[0].0.inputs[0]),
                bind(&self.sides[0].0),
                outside_impl(guard),
            );
            quote!({
                let #this: &__Self = __private::borrowed::<__Self>(&mut __objects[0]);
                let #object = #this;
                #bind
                if (#code) {} else { return ::core::result::Result::Err(__private::Stop::GUARD); }
            })
        });
        let applied = self.sides.iter().enumerate().map(|(side, (closure, _))| {
            let written = closure.inputs.iter().skip(1).zip(&operands).map(|(pattern, (name, form))| {
                let (start, code) = (format!("let {}: {} = ", compact(untyped(pattern)), form.written_type()), form.code(&quote!(&#name)));
                quote!(#start + &#code + "; ")
            });
            let (object, bind, body) = (untyped(&closure.inputs[0]), bind(closure), &closure.body);
            quote!({
                __effect.begin(#side, &|| __private::String::new() #(+ #written)*)?;
                #bind
                __private::apply(__private::borrowed::<__Self>(&mut __objects[#side]), |#object| { let _ = #body; });
            })
        });
        let sides = self.sides.iter().map(|(closure, body)| {
            let object = compact(untyped(&closure.inputs[0]));
            quote!((#object, #body))
        });
        let observe = owner.clauses.observe.as_ref().map_or(quote!(None), |observe| {
            let text = crate::code::text(observe.to_token_stream());
            quote!(Some((#text, &|__object| __private::comparable_text(&__private::apply(&*__private::borrowed::<__Self>(__object), #observe)))))
        });
        let (text, mut routes) = (&self.text, RouteItems::default());
        for route in operands.iter().flat_map(|(_, form)| form.routes()) {
            routes.add(route, Undrawable::Refused(&quote!(test), "#[input(from = |a: A, b: B| ...)]"));
        }
        let routes = routes.items;
        let effect = quote! {
            __private::SameEffect {
                text: #text,
                sides: [#(#sides),*],
                apply: |__effect, __objects| { #routes #(#draws)* #guard #(#applied)* ::core::result::Result::Ok(()) },
                observe: ::core::option::Option::#observe,
                tolerance: __spec.options.tolerance,
            }
        };
        Ok(outside_impl(effect.into_token_stream()))
    }
}
