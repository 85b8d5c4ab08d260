//! Emitting the call of one method.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{FnArg, Ident, ImplItem, ReturnType, Type};

use super::Method;
use super::block::Owner;
use super::observe::Recording;
use crate::code::{compact, mention, text};
use crate::errors::Errors;
use crate::metamorphic::expand::{names, outside_impl, visible};
use crate::model::Annotated;
use crate::model::clauses::Clauses;
use crate::model::form::{Form, name_and_types, ungrouped};
use crate::model::signature::{Argument, Instance, instances};
use crate::model::surroundings::is_learning;
use crate::model::validate::domains;

/// The most objects that a method may take.
const MOST_TAKEN: usize = 4;

pub(super) enum Expansion {
    /// A `Method` expression; and in the build that learns, how a real call is recorded.
    Called(TokenStream, Option<Recording>),
    /// Its signature rules out a call.
    Skipped,
    /// It neither takes nor returns an object.
    Unrelated,
}

/// `self`, as `code` sees it outside the `impl`.
pub(super) fn this(code: &dyn ToTokens) -> Ident {
    Ident::new("__self", mention(code, "self").unwrap_or_else(Span::call_site))
}

pub(super) struct Call<'a> {
    pub(super) owner: &'a Owner<'a>,
    pub(super) method: &'a Method,
    pub(super) instance: Instance,
    /// For each argument that is an object: its place among those, and a variant of `Access`.
    objects: Vec<Option<(usize, &'static str)>>,
}

pub(super) fn expand(owner: &Owner<'_>, method: &Method, errors: &mut Errors) -> Expansion {
    // Drawn arguments need not meet its conditions. With clauses, that is an error below.
    if matches!(method.item.sig.safety, syn::Safety::Unsafe(_)) && method.clauses.words.is_empty() {
        return Expansion::Skipped;
    }
    let mut types: Vec<_> = owner.clauses.types.get(owner.number).cloned().into_iter().collect();
    match (types.first_mut(), method.clauses.types.first()) {
        (Some(shared), Some(own)) => shared.values.extend(own.values.iter().cloned()),
        (None, own) => types.extend(own.cloned()),
        _ => {}
    }
    let clauses = Clauses { types, ..Clauses::default() };
    let annotated = Annotated {
        signature: &method.item.sig,
        body: &method.item.block,
        owner: Some(owner.block),
        conditions: Vec::new(),
        clauses,
    };
    // What cannot be drawn is no mistake here, unless the method has clauses that would go unused.
    let mut ignored = Errors::default();
    let Some(instance) =
        instances(&annotated, if method.clauses.words.is_empty() { &mut ignored } else { errors }).pop()
    else {
        return Expansion::Skipped;
    };
    domains(&method.clauses, &instance.arguments, method.name(), errors);
    let is_object = |form: &Form| matches!(form, Form::Owned(ty) | Form::Named(ty) if compact(ty) == compact(&owner.instance.owner));
    let mut count = 0..;
    let objects = instance.arguments.iter().map(|argument| match &argument.form {
        Form::Shared { inner, .. } if is_object(inner) => count.next().zip(Some("Shared")),
        Form::Unique(inner) if is_object(inner) => count.next().zip(Some("Unique")),
        form if is_object(form) => count.next().zip(Some("Owned")),
        _ => None,
    });
    let call = Call { owner, method, objects: objects.collect(), instance };
    call.forbid_consumed(errors);
    match call.objects.iter().flatten().count() {
        0 if method.item.sig.receiver().is_some() => Expansion::Skipped,
        0 if matches!(call.returns(), "Nothing" | "Other") => Expansion::Unrelated,
        0..=MOST_TAKEN => Expansion::Called(call.method(), is_learning().then(|| call.recording())),
        _ => Expansion::Skipped,
    }
}

pub(super) fn value(index: usize) -> Ident {
    format_ident!("__value{index}")
}

fn kit(index: usize) -> Ident {
    format_ident!("__kit{index}")
}

/// The condition with a variable in place of each `old(...)`, whose contents go to `found`.
fn without_old(tokens: TokenStream, prefix: &str, found: &mut Vec<(Ident, TokenStream)>) -> TokenStream {
    let mut result: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_old = matches!(&result[..], [.., TokenTree::Ident(name)] if name == "old")
            && !matches!(&result[..], [.., dot, _] if dot.to_string() == ".");
        match token {
            TokenTree::Group(group) if is_old && group.delimiter() == Delimiter::Parenthesis => {
                let name = format_ident!("{prefix}_{}", found.len());
                result.pop();
                result.push(name.clone().into());
                found.push((name, group.stream()));
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), without_old(group.stream(), prefix, found));
                inner.set_span(group.span());
                result.push(inner.into());
            }
            other => result.push(other),
        }
    }
    result.into_iter().collect()
}

impl Call<'_> {
    pub(super) fn arguments(
        &self,
    ) -> impl Iterator<Item = (usize, &Argument, Option<(usize, &'static str)>)> {
        self.instance
            .arguments
            .iter()
            .zip(&self.objects)
            .enumerate()
            .map(|(index, (argument, object))| (index, argument, *object))
    }

    fn forbid_consumed(&self, errors: &mut Errors) {
        for (_, argument, _) in self.arguments().filter(|(.., object)| matches!(object, Some((_, "Owned")))) {
            let afterwards = self
                .method
                .clauses
                .ensures
                .iter()
                .map(|condition| without_old(condition.to_token_stream(), "old", &mut Vec::new()));
            for span in afterwards.filter_map(|code| mention(code, &argument.name)) {
                let message = format!(
                    "the call consumes `{0}`; look at it beforehand, with `old({0}...)`",
                    argument.name
                );
                errors.check::<()>(Err(syn::Error::new(span, message)));
            }
        }
    }

    /// The returned type, and what is inside it if it is an `Option` or a `Result`.
    fn output(&self) -> Option<(&Type, Option<(String, &Type)>)> {
        let ty = ungrouped(self.instance.output.as_ref()?);
        let Type::Path(path) = ty else { return Some((ty, None)) };
        let (name, types) = name_and_types(&path.path);
        Some((
            ty,
            types
                .first()
                .filter(|_| matches!(name.as_str(), "Option" | "Result"))
                .map(|&inner| (name.clone(), inner)),
        ))
    }

    /// A variant of `Returns`.
    pub(super) fn returns(&self) -> &'static str {
        let is_object = |ty: &Type| compact(ty) == compact(&self.owner.instance.owner);
        match self.output() {
            None => "Nothing",
            Some((ty, _)) if is_object(ty) => "Object",
            Some((_, Some((name, inner)))) if is_object(inner) => {
                if name == "Option" {
                    "Option"
                } else {
                    "Result"
                }
            }
            Some(_) => "Other",
        }
    }

    fn domain(&self, argument: &Argument) -> Option<&crate::domain::Domain> {
        self.method
            .clauses
            .domains
            .iter()
            .find(|(name, _)| name.unraw() == argument.name)
            .map(|(_, domain)| domain)
    }

    fn kit_of(&self, argument: &Argument) -> TokenStream {
        let ty = argument.form.owned();
        let probe = if self.domain(argument).is_some_and(crate::domain::Domain::is_strategy) {
            quote!(Probe)
        } else {
            quote!(MaybeInput)
        };
        quote!(__private::#probe::<#ty>(::core::marker::PhantomData).kit())
    }

    /// Binds what `code` mentions: the objects, and the other arguments among the first `count`.
    fn bind(&self, code: &dyn ToTokens, count: usize) -> TokenStream {
        let bindings = self.arguments().filter_map(|(index, argument, object)| {
            let (name, span) = argument
                .bindings
                .iter()
                .find_map(|(name, _)| Some((name, mention(code, &name.unraw().to_string())?)))?;
            let pattern = argument.pattern.as_ref().map_or_else(|| visible(name, span), outside_impl);
            if let Some((nth, _)) = object {
                let slot = format_ident!("__object{nth}");
                return Some(quote!(let #pattern: &__Self = __private::borrowed::<__Self>(#slot);));
            }
            let (statements, lent) = Self::lend(index, argument, "__lent");
            (index < count).then(|| quote!(#statements let #pattern = #lent;))
        });
        bindings.collect()
    }

    fn lend(index: usize, argument: &Argument, prefix: &str) -> (TokenStream, TokenStream) {
        let (value, kit) = (value(index), kit(index));
        argument.form.lend(quote!(&#value), &quote!((#kit.copy)), &format_ident!("{prefix}{index}"))
    }

    /// Its name in reports and files.
    pub(super) fn name(&self) -> String {
        let traits = self
            .owner
            .block
            .trait_
            .iter()
            .map(|(path, _)| names::words(path.to_token_stream(), &[]).join("_"));
        traits.chain([self.method.name().unraw().to_string()]).collect::<Vec<_>>().join("__")
    }

    fn method(&self) -> TokenStream {
        let (name, clauses) = (self.name(), &self.method.clauses);
        let mut parameters: Vec<_> = self.arguments().collect();
        parameters.sort_by_key(|(.., object)| object.is_none());
        let parameters = parameters.iter().map(|(_, argument, _)| &argument.name);
        let access = self.objects.iter().flatten().map(|(_, access)| format_ident!("{access}"));
        let slots = self.objects.iter().flatten().map(|(nth, _)| format_ident!("__object{nth}"));
        let values: Vec<&Argument> = self
            .arguments()
            .filter(|(.., object)| object.is_none())
            .map(|(_, argument, _)| argument)
            .collect();
        let usable = values
            .iter()
            .filter(|argument| self.domain(argument).is_none())
            .map(|argument| self.kit_of(argument));
        let (count, returns) = (values.len(), format_ident!("{}", self.returns()));
        let weight = clauses.weight.as_ref().map_or(quote!(1), ToTokens::to_token_stream);
        let may_panic = self.method.documents_panics() && clauses.requires.is_empty();
        let (aliases, draws, describe, call) =
            (&self.instance.aliases, self.draws(), self.describe(), self.call());
        let requires = clauses.requires.iter().map(|condition| {
            let (bind, code) = (self.bind(condition, usize::MAX), outside_impl(condition));
            quote!({ #bind if #code {} else { return ::core::result::Result::Err(__private::Call::ILLEGAL); } })
        });
        quote! {{
            #aliases
            __private::Method {
                name: #name,
                objects: &[#(__private::Access::#access),*],
                parameters: &[#(#parameters),*],
                values: #count,
                returns: __private::Returns::#returns,
                weight: #weight,
                may_panic: #may_panic,
                is_usable: true #(&& #usable.codec.is_some())*,
                run: |__call, __objects| {
                    let [#(#slots,)* ..] = __objects else { ::core::unreachable!() };
                    #draws
                    if __call.describing { #describe }
                    __call.checking(__private::Phase::Requires);
                    #(#requires)*
                    #call
                    ::core::result::Result::Ok(())
                },
            }
        }}
    }

    fn draws(&self) -> TokenStream {
        let draws = self.arguments().filter(|(.., object)| object.is_none()).map(|(index, argument, _)| {
            let (value, kit, made, ty) = (value(index), kit(index), self.kit_of(argument), argument.form.owned());
            let (bind, domain) = self.domain(argument).map_or((quote!(), quote!(None)), |domain| {
                let mut code = outside_impl(&domain.0);
                if domain.is_strategy() && argument.form.is_text() {
                    code = quote!(__private::texts(#code));
                }
                let expr = domain.expand(&code, Some(quote!(#kit)));
                (self.bind(&domain.0, index), quote!(Some(&__private::Stated::<#ty>::new(&(#expr)))))
            });
            quote!(let #kit = #made; let #value = { #bind let __value = __call.argument(&#kit, ::core::option::Option::#domain); __value? };)
        });
        draws.collect()
    }

    /// Statements that call the method, check its `ensures`, and pool what it returns.
    fn call(&self) -> TokenStream {
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for (number, condition) in self.method.clauses.ensures.iter().enumerate() {
            let mut old = Vec::new();
            let code = without_old(condition.to_token_stream(), &format!("__old{number}"), &mut old);
            for (name, expr) in &old {
                let (bind, expr) = (self.bind(expr, usize::MAX), outside_impl(expr));
                before.extend(quote!(let #name = { #bind let __value = #expr; __value };));
            }
            let (texts, written, bind) = (
                old.iter().map(|(_, expr)| text(expr.clone())),
                &condition.text,
                self.bind(&code, usize::MAX),
            );
            let code = outside_impl(code);
            after.extend(quote!({
                __call.ensuring(#written, &[#(#texts),*]);
                #bind
                if #code {} else { return ::core::result::Result::Err(__private::Stop::Rejected); }
            }));
        }
        let passed = self.arguments().map(|(index, argument, object)| {
            let Some((nth, access)) = object else { return Self::lend(index, argument, "__passed") };
            let (slot, take) = (
                format_ident!("__object{nth}"),
                if access == "Owned" { quote!(consumed) } else { quote!(borrowed) },
            );
            (
                quote!(),
                if access == "Shared" {
                    quote!(&*__private::borrowed::<__Self>(#slot))
                } else {
                    quote!(__private::#take::<__Self>(#slot))
                },
            )
        });
        let (lending, passed): (TokenStream, Vec<TokenStream>) = passed.unzip();
        let callee = &self.instance.callee;
        let mut call = quote!(#callee(#(#passed),*));
        if self.method.item.sig.asyncness.is_some() {
            let executor = self
                .owner
                .clauses
                .executor
                .as_ref()
                .map_or(quote!(__private::block_on), ToTokens::to_token_stream);
            call = quote!(__private::apply(#call, #executor));
        }
        let is_argument = self.instance.arguments.iter().any(|argument| argument.name == "out");
        let mentioned = self
            .method
            .clauses
            .ensures
            .iter()
            .find_map(|condition| mention(condition, "out"))
            .filter(|_| !is_argument);
        let out = mentioned.map_or(format_ident!("__out"), |span| Ident::new("out", span));
        let (offer, adopt) = self.pooling(&out);
        let only_looks =
            self.objects.iter().flatten().all(|(_, access)| *access == "Shared") && self.returns() == "Other";
        let iterate =
            (only_looks && mentioned.is_none()).then(|| quote!(__private::Iterates(&mut #out).run(__call);));
        quote! {
            #before
            #lending
            __call.begin()?;
            let mut #out = #call;
            __call.returned(__private::Shows(&#out).probed());
            #iterate
            #offer
            #after
            #adopt
        }
    }

    /// Whether a method of the block takes this type, as it would a handle. It is then known to be an owned one.
    fn is_taken(&self, ty: &Type) -> bool {
        let methods = self
            .owner
            .block
            .items
            .iter()
            .filter_map(|item| if let ImplItem::Fn(method) = item { Some(method) } else { None });
        let mut inputs = methods.flat_map(|method| &method.sig.inputs);
        let name = compact(ty);
        let takes = |input: &FnArg| matches!(input, FnArg::Typed(typed) if compact(&typed.ty).trim_start_matches('&') == name);
        !name.contains(['&', '\'', ' ']) && inputs.any(takes)
    }

    /// Statements that offer a returned value to later calls, and that adopt a returned object.
    fn pooling(&self, out: &Ident) -> (TokenStream, TokenStream) {
        let adopt = |object| (quote!(), quote!(__call.adopt::<__Self>(#object);));
        match (self.returns(), self.output(), &self.method.item.sig.output) {
            ("Object", ..) => adopt(quote!(::core::option::Option::Some(#out))),
            ("Option", ..) => adopt(quote!(#out)),
            ("Result", ..) => adopt(quote!(#out.ok())),
            (_, Some((ty, inside)), ReturnType::Type(..)) => {
                let (ty, value) = match &inside {
                    Some((name, inner)) if name == "Option" => (*inner, quote!(#out.as_ref())),
                    Some((_, inner)) => (*inner, quote!(#out.as_ref().ok())),
                    None => (ty, quote!(::core::option::Option::Some(&#out))),
                };
                let offer = quote!(__call.offer(#value, &__private::MaybeInput::<#ty>(::core::marker::PhantomData).kit()););
                (
                    if super::guard::cannot_borrow(ty) || self.is_taken(ty) { offer } else { quote!() },
                    quote!(),
                )
            }
            _ => (quote!(), quote!()),
        }
    }
}
