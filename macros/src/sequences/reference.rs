//! Emitting the call of a method on the reference implementation, and the comparison of the two results.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, Ident, Type};

use super::block::Owner;
use super::call::drawn;
use super::method::{Access, Call, Object, Returns};
use crate::code::{Code, at, compact, mention, plain_name, text, without_parens};
use crate::emit::outside_impl;
use crate::errors::Errors;
use crate::model::types::ungrouped;

impl Owner<'_> {
    /// The reference's type as it begins a path in a printed test.
    fn reference_path(&self) -> String {
        format!("<{}>", compact(&self.clauses.reference_type))
    }

    /// An expression of type `Option<__private::Reference>`.
    pub(super) fn reference(&self) -> TokenStream {
        if self.clauses.reference_type.is_none() {
            return quote!(::core::option::Option::None);
        }
        let (path, has) = (
            self.reference_path(),
            quote!(__private::TraitProbe::<__Reference>(::core::marker::PhantomData)),
        );
        quote!(::core::option::Option::Some(__private::Reference { path: #path, default: #has.reference_default(), clone: #has.reference_clone() }))
    }
}

impl Object {
    fn reference_slot(self) -> Ident {
        format_ident!("__reference{}", self.nth)
    }

    /// The object's reference, taken as the method takes the object, and what goes before its variable in a printed test.
    fn reference(self) -> (TokenStream, &'static str) {
        let slot = self.reference_slot();
        match self.access {
            Access::Shared => (quote!((&*__private::borrowed::<__Reference>(#slot))), "&"),
            Access::Unique => (quote!(__private::borrowed::<__Reference>(#slot)), "&mut "),
            Access::Owned => (quote!(__private::consumed::<__Reference>(#slot)), ""),
        }
    }
}

/// A call on the reference: statements that lend its arguments, the call, and an expression for its code.
type Followed = (TokenStream, TokenStream, TokenStream);

impl Call<'_> {
    /// The method's `reference`, unless that is `skip`.
    fn stated(&self) -> Option<&Code> {
        self.method
            .clauses
            .reference
            .as_ref()
            .filter(|code| plain_name(&code.expr).is_none_or(|name| name != "skip"))
    }

    /// A variant of `Compared`.
    pub(super) fn compared(&self) -> Ident {
        let name = match (&self.method.clauses.reference, &self.owner.clauses.reference_type) {
            (Some(_), _) if self.stated().is_none() => "Skipped",
            (_, None) => "Unaware",
            _ => "Yes",
        };
        format_ident!("{name}")
    }

    pub(super) fn validate_reference(&self, errors: &mut Errors) {
        let Some(code) = self.stated() else { return };
        let parameters = if let Expr::Closure(closure) = without_parens(&code.expr) {
            Some(closure.inputs.len())
        } else {
            None
        };
        match (self.objects().next(), parameters) {
            _ if self.owner.clauses.reference_type.is_none() => {
                errors
                    .at(code, "this `impl` names no reference; add `reference = Type` to its `#[sequences]`");
            }
            (Some(_), Some(1)) | (None, None) => {}
            (Some(_), _) => errors
                .at(code, "on a method, `reference` is `skip` or a closure on the reference: `|r| r.len()`"),
            (None, _) => {
                errors.at(code, "on a constructor, `reference` is the expression that makes the reference");
            }
        }
    }

    /// Whether the method returns something other than an object, or a borrow of one.
    pub(super) fn compares_result(&self) -> bool {
        let is_empty = |ty: &Type| match ungrouped(ty) {
            Type::Reference(reference) => self.owner.is_object(&reference.elem),
            Type::Tuple(tuple) => tuple.elems.is_empty(),
            other => matches!(other, Type::Never(_)),
        };
        self.compared() == "Yes"
            && self.returns() == Returns::Other
            && !self.instance.output.as_ref().is_some_and(is_empty)
    }

    /// The call by the method's own name.
    fn by_name(&self) -> Followed {
        let (mut lending, mut values, mut codes) = (TokenStream::new(), Vec::new(), Vec::new());
        for (argument, object) in self.arguments() {
            let (statements, value, code) = if let Some(object) = object {
                let ((value, prefix), nth) = (object.reference(), object.nth);
                (quote!(), value, quote!(__private::format!("{}{}", #prefix, __call.reference_name(#nth))))
            } else {
                let (statements, value) = argument.lend(drawn(argument), "__followed");
                (statements, value, argument.passed_code())
            };
            lending.extend(statements);
            values.push(value);
            codes.push(code);
        }
        let (name, span) = (self.method.name(), at(self.method.name().span()));
        let (call, open) = if let Some((path, _)) = &self.owner.block.trait_ {
            let path = path.segments.iter().map(|segment| &segment.ident);
            let callee = quote!(#(#path::)* #name);
            (
                quote_spanned!(span=> #callee(#(#values),*)),
                format!("{}(", compact(&callee)).into_token_stream(),
            )
        } else if self.method.item.sig.receiver().is_some() {
            let (receiver, _, tail) = (values.remove(0), codes.remove(0), format!(".{name}("));
            (
                quote_spanned!(span=> #receiver.#name(#(#values),*)),
                quote!(&(__call.reference_name(0) + #tail)),
            )
        } else {
            let open = format!("{}::{name}(", self.owner.reference_path());
            (quote_spanned!(span=> <__Reference>::#name(#(#values),*)), open.into_token_stream())
        };
        (lending, call, quote!(__private::listed(#open, __private::vec![#(#codes),*], ")")))
    }

    /// The call as the method's `reference` states it. The names of objects stand for their references.
    fn as_stated(&self, code: &Code) -> Followed {
        let (first, body) = match without_parens(&code.expr) {
            Expr::Closure(closure) => (closure.inputs.first(), &*closure.body),
            other => (None, other),
        };
        let (mut lending, mut codes) = (TokenStream::new(), Vec::new());
        for (argument, object) in self.arguments() {
            let Some(object) = object else {
                lending.extend(argument.bind(body, drawn(argument)));
                let is_used = argument
                    .bindings
                    .iter()
                    .any(|(name, _)| mention(body, &name.unraw().to_string()).is_some());
                codes.extend(
                    argument
                        .binding_code()
                        .filter(|_| is_used)
                        .map(|code| quote!({ let (_, __code): (&[&str], _) = #code; __code })),
                );
                continue;
            };
            let pattern = if object.nth == 0 { first.map(outside_impl) } else { argument.pattern_for(body) };
            let (Some(pattern), (value, prefix), nth) = (pattern, object.reference(), object.nth) else {
                continue;
            };
            let start = format!("let {} = {prefix}", compact(&pattern));
            lending.extend(quote!(let #pattern = #value;));
            codes.push(quote!(__private::format!("{}{};", #start, __call.reference_name(#nth))));
        }
        let written = text(body.to_token_stream());
        let code = if codes.is_empty() {
            quote!(__private::String::from(#written))
        } else {
            quote!(__private::format!("{{ {} {} }}", [#(#codes),*].join(" "), #written))
        };
        (lending, outside_impl(body), code)
    }

    /// Statements that make the call on the reference: for before the `ensures`, and for once the returned object is adopted.
    /// With `is_needed`, an `ensures` needs the result, which is in `out`.
    pub(super) fn follow(&self, out: &Ident, is_needed: bool) -> [TokenStream; 2] {
        let (count, name, returns) =
            (self.objects().count(), self.method.name().unraw().to_string(), self.returns());
        let (lending, call, code) = match self.stated() {
            _ if self.compared() != "Yes" => return Default::default(),
            Some(code) => self.as_stated(code),
            None if count > 0 => self.by_name(),
            None => {
                let needs_default = quote_spanned!(at(self.method.name().span())=> <__Reference as ::core::default::Default>::default);
                return [quote!(), quote!(let _ = #needs_default; __call.default_reference();)];
            }
        };
        let is_wrapped = count > 0 && matches!(returns, Returns::Option | Returns::Result);
        let judged = match returns {
            Returns::Option if is_wrapped => {
                quote!(__call.adopt_reference::<__Reference>(__expected, ".is_some()")?;)
            }
            Returns::Result if is_wrapped => {
                quote!(__call.adopt_reference::<__Reference>(__expected.ok(), ".is_ok()")?;)
            }
            Returns::Nothing | Returns::Other if self.compares_result() => {
                let own = if is_needed { quote!(&#out) } else { quote!(&mut #out) };
                quote! {
                    let __are_equal = __private::EqualProbe(&#out, &__expected).are_equal();
                    __call.compare(__are_equal, __private::ResultProbe(#own).result(), __private::ResultProbe(&mut __expected).result())?;
                }
            }
            Returns::Nothing | Returns::Other => quote!(),
            _ => {
                quote!(__call.adopt_reference::<__Reference>(::core::option::Option::Some(__expected), "")?;)
            }
        };
        let (slots, is_made) = (
            self.objects().map(|(_, object)| object.reference_slot()),
            (count == 0).then(|| quote!(&&__call.has_made())),
        );
        let statements = quote! {
            if true #is_made {
                if let ::core::option::Option::Some(mut __references) = __call.references(#count, #name) {
                    if __call.describing {
                        __call.describe_reference(#code, #is_wrapped);
                    }
                    {
                        let [#(#slots,)* ..] = &mut __references;
                        #lending
                        let mut __expected = #call;
                        #judged
                    }
                    __call.hand_back(__references);
                }
            }
        };
        if matches!(returns, Returns::Nothing | Returns::Other) {
            [statements, quote!()]
        } else {
            [quote!(), statements]
        }
    }
}
