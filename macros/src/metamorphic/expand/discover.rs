//! The test `discover`: it lists every possible target, and the library finds the steps that fit.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Index;

use super::scope::Scope;
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::model::stored::StoredForm;

/// With more arguments than this, pairs of them are not tried.
const MAX_ARGUMENTS_TO_PAIR: usize = 4;
/// The most places in a tuple target.
const MAX_TUPLE_PLACES: usize = 6;

fn place(argument: usize) -> TokenStream {
    let field = Index::from(argument);
    quote!(__private::visiting(|__input: &mut __Arguments, __found| __found(&mut __input.#field)))
}

/// The variant of `__private::Passed` for an argument.
fn passed(form: &StoredForm) -> TokenStream {
    let is_plain = |inner: &StoredForm| match inner {
        StoredForm::Slice(element) => matches!(**element, StoredForm::AsDeclared(_)),
        _ => matches!(inner, StoredForm::AsDeclared(_) | StoredForm::Str),
    };
    match form {
        StoredForm::Shared { inner, .. } if is_plain(inner) => quote!(Shared),
        StoredForm::Unique(inner) if is_plain(inner) => quote!(Unique),
        StoredForm::Iterator(_) => quote!(Iterator),
        _ if is_plain(form) => quote!(Owned),
        _ => quote!(Nested),
    }
}

impl Scope<'_> {
    /// Statements that add the steps on each argument, on each pair, and on all together.
    fn candidate_steps(&self) -> TokenStream {
        let count = self.instance.arguments.len();
        let pairs = (0..count)
            .filter(|_| count <= MAX_ARGUMENTS_TO_PAIR)
            .flat_map(|b| (0..b).map(move |a| vec![a, b]));
        let all = (3..=MAX_TUPLE_PLACES).contains(&count).then(|| (0..count).collect_vec());
        let candidates = (0..count).map(|one| vec![one]).chain(pairs).chain(all).map(|group: Vec<usize>| {
            let places: Vec<TokenStream> = group.iter().map(|&argument| place(argument)).collect_vec();
            let fits = quote!(__private::fits::<__Arguments, _>(|| (#(#places),*)));
            let mut candidates =
                vec![quote!(#fits.orders()), quote!(#fits.arithmetic()), quote!(#fits.inversion())];
            match group[..] {
                [one] => {
                    let ty = self.stored_type(one);
                    candidates.extend([quote!(#fits.growth()), quote!(__private::feeding::<_, #ty>())]);
                }
                [a, b] if self.stored_type(a).to_string() == self.stored_type(b).to_string() => {
                    candidates.push(quote!(__private::swapping(#(#places),*)));
                }
                _ => {}
            }
            let group = quote!(&[#(#group),*]);
            quote!(#(__discovery.add(#group, #candidates);)*)
        });
        candidates.collect()
    }

    pub(super) fn discover(&self) -> TokenStream {
        let (function, arguments) = (self.function, &self.instance.arguments);
        let is_plain = function.owner.is_none()
            && function.signature.asyncness.is_none()
            && function.clauses.observe.is_none()
            && function.clauses.types.is_empty()
            && arguments.iter().all(|argument| {
                argument.pattern.is_none()
                    && !argument.bindings.is_empty()
                    && !matches!(argument.form, StoredForm::Unique(_))
            });
        let option = |text: Option<String>| {
            text.map_or(
                quote!(::core::option::Option::None),
                |text| quote!(::core::option::Option::Some(#text)),
            )
        };
        let callee = option(is_plain.then(|| function.signature.ident.to_string()));
        let described = arguments.iter().enumerate().map(|(index, argument)| {
            let range = self.domain(index).filter(|domain| domain.is_range());
            let range = option(range.map(|range| range.0.text.clone()));
            let (name, ty, passed) = (&argument.name, self.stored_type(index), passed(&argument.form));
            // Only a strategy knows which other values are in its domain.
            let setter = if self.domain(index).is_some_and(Domain::is_opaque) {
                quote!(::core::option::Option::None)
            } else {
                let (ops, field) = (argument.ops(), Index::from(index));
                quote!(__private::setter(#ops.codec, |__input: &mut __Arguments| &mut __input.#field))
            };
            quote!((__private::Parameter { name: #name, range: #range, type_name: ::core::any::type_name::<#ty>(), passed: __private::Passed::#passed }, #setter))
        });
        let steps = quote! {
            let __follow_up = __function.follow(__source, __follow_up);
            __discovery.step(__function, __trial, __source, __follow_up)?;
        };
        let same = self.same();
        let expectation = quote! {
            __discovery.saw(::core::any::type_name_of_val(&__out), [
                __private::OutputProbe(&__out).read(__private::DebugProbe(&__out).probed()),
                __private::OutputProbe(&__new).read(__private::DebugProbe(&__new).probed()),
            ]);
            #same
        };
        let (candidates, body) =
            (self.candidate_steps(), self.relation_body(&steps, &TokenStream::new(), &expectation));
        quote! {
            use __private::{StepFallback as _, OutputFallback as _};
            let mut __discovery = __private::Discovery::new(#callee, ::core::module_path!(), __private::vec![#(#described),*]);
            #candidates
            __discovery.serve(&__function, __request, &__spec, &|__function, __trial, __source, __follow_up| { #body })
        }
    }
}
