//! `same_effect(|s, x: T| ..., |s, x| ...) [if guard]`.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprClosure, Ident, Pat, Token};

use super::block::Owner;
use super::method::this;
use crate::code::{Code, compact, with_text};
use crate::metamorphic::expand::outside_impl;
use crate::model::form::Form;

pub(crate) struct SameEffect {
    text: String,
    /// Each closure, and the text of its body.
    sides: [(ExprClosure, String); 2],
    guard: Option<Code>,
}

fn side(input: ParseStream<'_>) -> syn::Result<(ExprClosure, String)> {
    match input.parse()? {
        Code { expr: Expr::Closure(closure), text } if !closure.inputs.is_empty() => {
            let body = text.splitn(3, '|').nth(2).unwrap_or("").trim().to_owned();
            Ok((closure, body))
        }
        other => Err(syn::Error::new_spanned(
            other,
            "`same_effect` takes two closures on the object, as in `|s, x: i32| { s.push(x); s.pop(); }, |s, x| {}`",
        )),
    }
}

impl Parse for SameEffect {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let ((sides, guard), text) = with_text(input, |input| {
            input.parse::<Ident>()?;
            let content;
            syn::parenthesized!(content in input);
            let sides = [side(&content)?, content.parse::<Token![,]>().and_then(|_| side(&content))?];
            content.parse::<Option<Token![,]>>()?;
            Ok((sides, input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?))
        })?;
        if sides[0].0.inputs.len() != sides[1].0.inputs.len() {
            return Err(syn::Error::new_spanned(
                &sides[1].0.inputs,
                "both closures take the same parameters",
            ));
        }
        Ok(Self { text, sides, guard })
    }
}

fn untyped(pattern: &Pat) -> &Pat {
    if let Pat::Type(typed) = pattern { &typed.pat } else { pattern }
}

impl SameEffect {
    /// A `SameEffect` expression.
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
                Form::of_argument(&typed.ty)?,
                &typed.ty,
            ));
        }
        let bind = |closure: &ExprClosure| -> TokenStream {
            let bindings = closure.inputs.iter().skip(1).zip(&operands).map(|(pattern, (name, form, _))| {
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
        let draws = operands.iter().map(|(name, form, _)| {
            let ty = form.owned();
            quote!(let #name = __effect.draws().any::<#ty>()?;)
        });
        let guard = self.guard.as_ref().map(|guard| {
            let (this, object, bind, code) = (
                this(guard),
                untyped(&self.sides[0].0.inputs[0]),
                bind(&self.sides[0].0),
                outside_impl(guard),
            );
            quote!({
                let #this: &__Self = __private::borrowed::<__Self>(&mut __objects[0]);
                let #object = #this;
                #bind
                if #code {} else { return ::core::result::Result::Err(__private::Stop::GUARD); }
            })
        });
        let applied = self.sides.iter().enumerate().map(|(side, (closure, _))| {
            let written = closure.inputs.iter().skip(1).zip(&operands).map(|(pattern, (name, form, ty))| {
                let (start, code) = (format!("let {}: {} = ", compact(untyped(pattern)), compact(ty)), form.code(&quote!(&#name)));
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
            quote!(Some((#text, &|__object| __private::comparable(&__private::apply(&*__private::borrowed::<__Self>(__object), #observe)))))
        });
        let text = &self.text;
        let effect = quote! {
            __private::SameEffect {
                text: #text,
                sides: [#(#sides),*],
                apply: |__effect, __objects| { #(#draws)* #guard #(#applied)* ::core::result::Result::Ok(()) },
                observe: ::core::option::Option::#observe,
                tolerance: __spec.options.tolerance,
            }
        };
        Ok(outside_impl(effect.into_token_stream()))
    }
}
