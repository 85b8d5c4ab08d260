//! Giving the user's expressions the names that they mention, and calling the function.

use std::borrow::Cow;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Ident, Index, ReturnType, Type};

use crate::code::mention;
use crate::collect::CollectVec;
use crate::emit::{self, binding_for, blocking_call, outside_impl};
use crate::model::Annotated;
use crate::model::signature::{Argument, Instance};
use crate::model::stored::StoredForm;
use crate::model::types::{ungrouped, words_in};

/// One instance of one function.
pub(super) struct Scope<'a> {
    pub(super) function: &'a Annotated<'a>,
    pub(super) instance: &'a Instance,
}

/// An operand that has been drawn.
pub(super) struct Drawn<'a> {
    pub(super) name: Ident,
    /// The expression that holds its stored form.
    pub(super) value: TokenStream,
    /// If the operand stands for whole arguments, how to lend it: one form, or one for each part of a tuple.
    pub(super) forms: Vec<Cow<'a, StoredForm>>,
    /// Whether it is an element of an argument, and so may be a stored form.
    pub(super) is_element: bool,
}

/// A reference to the argument's stored form, in the tuple at the reference `input`.
fn stored_in(input: &TokenStream, argument: &Argument) -> TokenStream {
    let field = Index::from(argument.index);
    quote!(&#input.#field)
}

impl Argument {
    fn is_writer(&self) -> bool {
        self.form.stand_in().is_some_and(|name| name == "Writer")
    }

    /// Whether what it holds after the call is part of the output.
    fn is_output(&self) -> bool {
        let is_used_up = self.form.stand_in().is_some()
            || matches!(self.form.parts(), [StoredForm::Closure(_) | StoredForm::Iterator(_)]);
        self.is_writer() || (matches!(self.form, StoredForm::Unique(_)) && !is_used_up)
    }

    /// The variable that sees what a writer receives.
    fn watcher(&self, prefix: &str) -> Ident {
        format_ident!("{prefix}{}_watcher", self.index)
    }
}

impl Scope<'_> {
    /// Binds the arguments that `code` mentions, among the first `count` of the tuple at the reference `input`.
    pub(super) fn bind_arguments(
        &self,
        code: &dyn ToTokens,
        input: &TokenStream,
        count: usize,
    ) -> TokenStream {
        let arguments = self.instance.arguments.iter().take(count);
        arguments.filter_map(|argument| argument.bind(code, stored_in(input, argument))).collect()
    }

    /// Binds the source's arguments and the operands that `code` mentions.
    pub(super) fn bind(&self, code: &dyn ToTokens, drawn: &[Drawn<'_>]) -> TokenStream {
        let mut statements = self.bind_arguments(code, &quote!(__source), usize::MAX);
        for (i, Drawn { name, value, forms, is_element }) in drawn.iter().enumerate() {
            let Some(span) = mention(code, &name.unraw().to_string()) else { continue };
            let copy = quote!(::core::clone::Clone::clone);
            let lend = |(part, form): (usize, &Cow<'_, StoredForm>)| {
                let field = Index::from(part);
                let from = if forms.len() == 1 { quote!(&#value) } else { quote!(&#value.#field) };
                form.lend(from, &copy, &format_ident!("__more{i}_{part}"))
            };
            let (lending, parts): (TokenStream, Vec<TokenStream>) =
                forms.iter().enumerate().map(lend).unzip();
            let name = binding_for(name, span);
            statements.extend(if forms.is_empty() && *is_element {
                quote!(let #name = __private::OperandProbe(#copy(&#value)).probed();)
            } else if forms.is_empty() {
                quote!(let #name = #copy(&#value);)
            } else {
                quote!(#lending let #name = (#(#parts),*);)
            });
        }
        statements
    }

    pub(super) fn out(&self, code: &dyn ToTokens) -> Option<Ident> {
        emit::out_binding(code, &self.instance.arguments)
    }

    /// Binds the arguments, the operands and `out`, where `code` mentions them. The function is called again for each
    /// such `code`, so that outputs need not be `Clone`.
    pub(super) fn bind_with_out(
        &self,
        code: &dyn ToTokens,
        drawn: &[Drawn<'_>],
        phase: &TokenStream,
    ) -> TokenStream {
        let call = self.out(code).map(|out| {
            let call = self.call_source();
            quote!(#call let #out = __out;)
        });
        let bind = self.bind(code, drawn);
        quote!(#call __trial.phase = __private::Phase::#phase; #bind)
    }

    /// Statements that leave the source's output in `__out`.
    pub(super) fn call_source(&self) -> TokenStream {
        self.call(&quote!(Source), &quote!(__source), "__out")
    }

    /// Statements that leave the follow-up's output in `__new`.
    pub(super) fn call_follow_up(&self) -> TokenStream {
        self.call(&quote!(FollowUp), &quote!(__follow_up), "__new")
    }

    fn call(&self, phase: &TokenStream, input: &TokenStream, name: &str) -> TokenStream {
        let arguments = &self.instance.arguments;
        let changed: Vec<&Argument> = arguments.iter().filter(|argument| argument.is_output()).collect_vec();
        let output = &self.function.signature.output;
        let returns_nothing = match output {
            ReturnType::Default => true,
            ReturnType::Type(_, ty) => matches!(ungrouped(ty), Type::Tuple(tuple) if tuple.elems.is_empty()),
        };
        let (mut statements, mut returned) = self.invoke(input, name);
        let is_io = arguments
            .iter()
            .any(|argument| matches!(argument.form.stand_in().as_deref(), Some("Reader" | "Writer")));
        if is_io && self.function.clauses.observe.is_none() && self.function.clauses.compares_outputs() {
            returned = quote!(__private::IoProbe(#returned).probed());
        }
        let mut changed_prefix = name.to_owned();
        if changed.iter().any(|argument| !argument.is_writer())
            && output
                .to_token_stream()
                .to_string()
                .split_whitespace()
                .any(|word| word == "impl" || word.contains(['&', '\'']))
        {
            // What is returned still borrows the changed arguments, so a second call shows what they hold.
            changed_prefix += "_again";
            let (lending, again) = self.invoke(input, &changed_prefix);
            statements.extend(quote!(#lending ::core::mem::drop(#again);));
        }
        let after = changed.iter().map(|argument| {
            let (variable, watcher) =
                (format_ident!("{changed_prefix}{}", argument.index), argument.watcher(name));
            match argument.is_writer() {
                true if words_in(self.function.signature).iter().any(|word| word == "fmt") => {
                    quote!(__private::String::from_utf8_lossy(&#watcher.received()).into_owned())
                }
                true => quote!(#watcher.received()),
                false => quote!(#variable),
            }
        });
        let observed = |value: TokenStream| match &self.function.clauses.observe {
            Some(observe) => {
                let closure = outside_impl(observe);
                quote_spanned!(observe.span()=> __private::apply(#value, #closure))
            }
            None => value,
        };
        let value = match changed.len() {
            0 => observed(returned),
            1 if returns_nothing => observed(quote!({ #returned; #(#after)* })),
            _ if returns_nothing => observed(quote!((#returned, #(#after),*))),
            _ => {
                let returned = observed(returned);
                quote!((#returned, #(#after),*))
            }
        };
        let name = format_ident!("{name}");
        // A probe does not compile for the type `!`.
        let content = if matches!(output, ReturnType::Type(_, ty) if matches!(ungrouped(ty), Type::Never(_)))
        {
            quote!(__private::Content::Unit)
        } else {
            quote!(__private::ContentProbe(&#name).probed())
        };
        quote! {
            __trial.calling(__private::Phase::#phase)?;
            #statements
            let #name = #value;
            __trial.returned(__private::DebugProbe(&#name).probed(), #content);
        }
    }

    /// Statements that lend the arguments, and the call itself.
    fn invoke(&self, input: &TokenStream, prefix: &str) -> (TokenStream, TokenStream) {
        let (arguments, mut statements, mut input) =
            (&self.instance.arguments, TokenStream::new(), input.clone());
        if arguments.iter().any(|argument| !argument.form.routed().routes().is_empty()) {
            let (copy, chosen) = (format_ident!("{prefix}_copy"), format_ident!("{prefix}_input"));
            statements = quote! {
                let #copy = __function.for_call(#input);
                let #chosen: &__Arguments = match &#copy { ::core::option::Option::Some(__copy) => __copy, _ => #input };
            };
            input = quote!(#chosen);
        }
        let mut values = Vec::new();
        for argument in arguments {
            let (lending, value) = argument.lend(stored_in(&input, argument), prefix);
            let (variable, watcher) = (format_ident!("{prefix}{}", argument.index), argument.watcher(prefix));
            statements.extend(
                [lending]
                    .into_iter()
                    .chain(argument.is_writer().then(|| quote!(let #watcher = #variable.watched();))),
            );
            values.push(value);
        }
        let callee = &self.instance.callee;
        (
            statements,
            blocking_call(quote!(#callee(#(#values),*)), self.function.signature, &self.function.clauses),
        )
    }
}
