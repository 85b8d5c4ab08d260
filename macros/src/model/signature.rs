//! Making a signature concrete: one instance for each `types(...)`, with `Self` and the parameters filled in.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    FnArg, GenericArgument, GenericParam, Generics, Ident, ImplItem, ItemImpl, Member, Pat, ReceiverKind,
    Safety, Signature, Type, TypeParamBound, parse_quote,
};

use super::bounds::Guesser;
use super::clauses::{Clauses, Types};
use super::generics::{Substitution, predicates, substitution};
use super::relation::Segment;
use super::stored::StoredForm;
use super::types::{in_expression, with_lifetimes};
use crate::code::{compact, mention, text};
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::errors::Errors;
use crate::walk::walk;

pub(crate) struct Argument {
    /// The position in the signature.
    pub(crate) index: usize,
    /// The name in reports.
    pub(crate) name: String,
    /// `None` for a plain name, `_` or `self`.
    pub(crate) pattern: Option<Pat>,
    /// The names that the argument binds, each with the fields that lead to it.
    pub(crate) bindings: Vec<(Ident, Vec<Segment>)>,
    /// How the argument would be stored if each type in it were an `Input`.
    pub(crate) form: StoredForm,
    /// How it is stored.
    pub(crate) stored: StoredForm,
    /// The type, with `Self` and the generic parameters filled in.
    pub(crate) declared: Type,
    /// The span of the type.
    pub(crate) span: Span,
}

/// A signature with a value for each generic parameter.
pub(crate) struct Instance {
    /// The values of `types(...)`, if it has any.
    pub(crate) label: Option<TokenStream>,
    pub(crate) arguments: Vec<Argument>,
    /// `Self`, with the generic parameters filled in.
    pub(crate) owner: Option<Type>,
    /// The return type, with `Self` and the generic parameters filled in.
    pub(crate) output: Option<Type>,
    /// The path to call.
    pub(crate) callee: TokenStream,
    /// The path to call in a printed test, as a person would write it.
    pub(crate) callee_text: String,
    /// Items that let the user's expressions name the parameters, and `Self` as `__Self`.
    pub(crate) aliases: TokenStream,
    /// The value of each generic parameter.
    pub(crate) values: Vec<(Ident, GenericArgument)>,
    /// The bounds that the values must meet, for a `where` clause. Each may be false there without an error.
    pub(crate) bounds: Vec<TokenStream>,
    /// Whether any type was guessed.
    pub(crate) is_guessed: bool,
}

/// What an item says about its instances.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) owner: Option<&'a ItemImpl>,
    pub(crate) guesser: Guesser<'a>,
    /// Whether objects outlive the call, so that the lifetimes of the `impl` are `'static`.
    pub(crate) keeps_objects: bool,
}

impl Instance {
    /// Gives each argument the stored form that its domain allows.
    pub(crate) fn choose_routes(&mut self, clauses: &Clauses) {
        let names: Vec<String> = self
            .arguments
            .iter()
            .flat_map(|all| &all.bindings)
            .map(|(name, _)| name.unraw().to_string())
            .collect_vec();
        for argument in &mut self.arguments {
            argument.stored = match clauses.domain(argument) {
                None => argument.form.routed(),
                Some(Domain(_, Some(from))) if !names.iter().any(|name| from.reads(name)) => {
                    argument.form.converted(from)
                }
                Some(_) => argument.form.clone(),
            };
        }
    }
}

/// One instance for each of `types`, or a single one if `types` is empty. After an error there are none.
pub(crate) fn instances(
    signature: &Signature,
    setting: Setting<'_>,
    types: &[Types],
    errors: &mut Errors,
) -> Vec<Instance> {
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.at(keyword, "drawn arguments need not meet an `unsafe fn`'s conditions; annotate a safe test-only wrapper that upholds them");
    }
    let choices: Vec<Option<&Types>> =
        if types.is_empty() { vec![None] } else { types.iter().map(Some).collect_vec() };
    let instances = choices.into_iter().map(|types| instance(signature, setting, types, errors));
    instances.collect::<Option<_>>().unwrap_or_default()
}

fn instance(
    signature: &Signature,
    setting: Setting<'_>,
    types: Option<&Types>,
    errors: &mut Errors,
) -> Option<Instance> {
    let owner = setting.owner;
    let all: Vec<&Generics> =
        owner.map(|owner| &owner.generics).into_iter().chain([&signature.generics]).collect_vec();
    let (mut substitution, mut aliases) = substitution(&all, types, setting.guesser, errors)?;
    let values = substitution.values.clone();
    if setting.keeps_objects {
        substitution.pinned = all[0].lifetimes().map(|param| param.lifetime.ident.clone()).collect_vec();
    }
    // The path before the function's name, in the call and in a printed test. A type gets the defaults of its
    // parameters only in angle brackets.
    let (mut exact, mut plain) = (TokenStream::new(), TokenStream::new());
    if let Some(owner) = owner {
        let this = substitution.applied(&owner.self_ty);
        let (as_static, any) = (with_lifetimes(&this, "'static"), with_lifetimes(&this, "'_"));
        aliases.extend(quote!(type __Self = #as_static;));
        let name = Ident::new("Self", Span::call_site());
        let this = if setting.keeps_objects { as_static } else { this };
        substitution.values.push((name, GenericArgument::Type(this)));
        let start = in_expression(&any);
        (exact, plain) = (quote!(<#any>::), quote!(#start::));
        if let Some((path, _)) = &owner.trait_ {
            let path = with_lifetimes(&substitution.applied(&parse_quote!(#path)), "'_");
            exact = quote!(<#any as #path>::);
            plain = exact.clone();
            let item = |item: &ImplItem| {
                if let ImplItem::Type(item) = item {
                    Some((item.ident.clone(), item.ty.clone()))
                } else {
                    None
                }
            };
            substitution.items = owner.items.iter().filter_map(item).collect_vec();
        }
    }
    let chosen =
        |name: &Ident| values.iter().find(|(known, value)| known == name && mention(value, "impl").is_none());
    let params = signature.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(chosen(ident).map_or(quote!(_), |(_, value)| value.to_token_stream()))
        }
        GenericParam::Lifetime(_) => None,
    });
    let params: Vec<TokenStream> = params.collect_vec();
    let (name, turbofish) = (&signature.ident, (!params.is_empty()).then(|| quote!(::<#(#params),*>)));
    let (callee, callee_text) = (quote!(#exact #name #turbofish), compact(quote!(#plain #name #turbofish)));
    let mut guesses = Vec::new();
    let mut declared = |ty: &Type| {
        let mut ty = substitution.applied(ty);
        guesses.extend(setting.guesser.fill_in(&mut ty));
        ty
    };
    let arguments = signature
        .inputs
        .iter()
        .enumerate()
        .map(|(index, input)| errors.check(argument(index, input, &mut declared)));
    let arguments = arguments.collect_vec().into_iter().collect::<Option<_>>()?;
    let label = types.map(|types| types.values.iter().map(|(_, value)| quote!(#value,)).collect());
    let owner = owner.map(|owner| with_lifetimes(&substitution.applied(&owner.self_ty), "'static"));
    let output = if let syn::ReturnType::Type(_, ty) = &signature.output {
        Some(substitution.applied(ty))
    } else {
        None
    };
    let is_guessed = !guesses.is_empty() || substitution.guessed.iter().any(|name| chosen(name).is_some());
    let bounds = bounds(&all, &guesses, substitution);
    Some(Instance {
        label,
        arguments,
        owner,
        output,
        callee,
        callee_text,
        aliases,
        values,
        bounds,
        is_guessed,
    })
}

/// The bounds on the types that have names. The compiler lets a bound be false if it has a `for<...>`.
fn bounds(
    all: &[&Generics],
    guesses: &[(Type, Vec<TypeParamBound>)],
    mut substitution: Substitution,
) -> Vec<TokenStream> {
    let lifetimes = all.iter().flat_map(|generics| generics.lifetimes());
    substitution.pinned = lifetimes.map(|param| param.lifetime.ident.clone()).collect_vec();
    let stated = predicates(all)
        .into_iter()
        .map(|all| (all.lifetimes, all.bounded_ty, all.bounds.into_iter().collect_vec()));
    let mut found = Vec::new();
    for (binder, ty, bounds) in
        stated.chain(guesses.iter().map(|(ty, bounds)| (None, ty.clone(), bounds.clone())))
    {
        let ty = substitution.applied(&ty);
        for mut bound in
            bounds.into_iter().filter(|bound: &TypeParamBound| !compact(bound).starts_with(['?', '\'']))
        {
            walk(&mut substitution).visit_type_param_bound_mut(&mut bound);
            let binder = match &binder {
                _ if compact(&bound).starts_with("for") => TokenStream::new(),
                Some(binder) => binder.to_token_stream(),
                None => quote!(for<'__any>),
            };
            found.extend(mention(quote!(#ty #bound), "impl").is_none().then(|| quote!(#binder #ty: #bound)));
        }
    }
    found
}

fn argument(index: usize, input: &FnArg, declared: &mut dyn FnMut(&Type) -> Type) -> syn::Result<Argument> {
    let (pattern, ty): (Pat, Type) = match input {
        FnArg::Typed(typed) => ((*typed.pat).clone(), (*typed.ty).clone()),
        FnArg::Receiver(receiver) => {
            let this = receiver.self_token;
            let ty = match &receiver.kind {
                ReceiverKind::Reference(and, _, mutability) => parse_quote!(#and #mutability Self),
                ReceiverKind::Typed(_, ty) => (**ty).clone(),
                _ => parse_quote!(Self),
            };
            (parse_quote!(#this), ty)
        }
    };
    let mut bindings = Vec::new();
    bind(&pattern, &[], &mut bindings);
    let (name, pattern) = match &pattern {
        Pat::Ident(plain) if plain.subpat.is_none() => (plain.ident.unraw().to_string(), None),
        Pat::Wild(_) => (format!("_{}", index + 1), None),
        _ => (text(pattern.to_token_stream()), Some(pattern)),
    };
    let span = if let FnArg::Receiver(receiver) = input { receiver.self_token.span } else { ty.span() };
    let declared = declared(&ty);
    let form = StoredForm::of_argument(&declared)?;
    Ok(Argument { index, name, pattern, bindings, stored: form.clone(), form, declared, span })
}

fn bind(pattern: &Pat, path: &[Segment], bindings: &mut Vec<(Ident, Vec<Segment>)>) {
    let mut inside = |segment, part: &Pat| bind(part, &[path, &[segment]].concat(), bindings);
    // Past a `..`, positions are not known.
    let before_rest = |(_, part): &(usize, &Pat)| !matches!(part, Pat::Rest(_));
    match pattern {
        Pat::Ident(name) => bindings.push((name.ident.clone(), path.to_vec())),
        Pat::Reference(inner) => bind(&inner.pat, path, bindings),
        Pat::Paren(inner) => bind(&inner.pat, path, bindings),
        Pat::Struct(parts) => {
            parts.fields.iter().for_each(|field| inside(Segment::Field(field.member.clone()), &field.pat));
        }
        Pat::Slice(parts) => parts
            .elems
            .iter()
            .enumerate()
            .take_while(before_rest)
            .for_each(|(i, part)| inside(Segment::Nth(i, part.span()), part)),
        Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::TupleStruct(syn::PatTupleStruct { elems, .. }) => {
            elems
                .iter()
                .enumerate()
                .take_while(before_rest)
                .for_each(|(i, part)| inside(Segment::Field(Member::from(i)), part));
        }
        _ => {}
    }
}

/// The argument that binds a name, and the fields that lead to it.
pub(crate) fn find<'a>(arguments: &'a [Argument], name: &str) -> Option<(usize, &'a [Segment])> {
    arguments.iter().enumerate().find_map(|(index, argument)| {
        argument.bindings.iter().find(|(known, _)| known.unraw() == name).map(|(_, path)| (index, &path[..]))
    })
}
