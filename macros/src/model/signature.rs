//! Making a signature concrete: one instance for each `types(...)`, with `Self` and the parameters filled in.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{
    Expr, FnArg, GenericArgument, GenericParam, Generics, Ident, ImplItem, Member, Pat, ReceiverKind, Safety,
    Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::Annotated;
use super::clauses::Types;
use super::form::{Form, conversion, with_lifetimes};
use super::relation::Segment;
use crate::code::{plain_name, text};
use crate::errors::{Errors, suggest};

pub(crate) struct Argument {
    /// Its name in reports.
    pub(crate) name: String,
    /// `None` where it is a plain name or `self`.
    pub(crate) pattern: Option<Pat>,
    /// The names that it binds, each with the fields that lead to it.
    pub(crate) bindings: Vec<(Ident, Vec<Segment>)>,
    pub(crate) form: Form,
    /// Its type, with `Self` and the parameters filled in.
    pub(crate) declared: Type,
    /// The span of its type.
    pub(crate) span: Span,
}

pub(crate) struct Instance {
    /// The values of `types(...)`, if it has any.
    pub(crate) label: Option<TokenStream>,
    pub(crate) arguments: Vec<Argument>,
    /// `Self` and the return type, likewise.
    pub(crate) owner: Option<Type>,
    pub(crate) output: Option<Type>,
    /// The path to call.
    pub(crate) callee: TokenStream,
    /// Items that let the user's expressions name the parameters, and `Self` as `__Self`.
    pub(crate) aliases: TokenStream,
}

/// Empty after an error.
pub(crate) fn instances(function: &Annotated<'_>, errors: &mut Errors) -> Vec<Instance> {
    if let Safety::Unsafe(keyword) = &function.signature.safety {
        errors.at(keyword, "drawn arguments need not meet an `unsafe fn`'s conditions; annotate a safe test-only wrapper that upholds them");
    }
    let stated: Vec<Option<&Types>> = if function.clauses.types.is_empty() {
        vec![None]
    } else {
        function.clauses.types.iter().map(Some).collect()
    };
    let instances = stated.into_iter().map(|types| instance(function, types, errors));
    instances.collect::<Option<_>>().unwrap_or_default()
}

/// Replaces names in types.
#[derive(Default)]
struct Substitution {
    values: Vec<(Ident, GenericArgument)>,
    /// For `T::Item`: the trait that the name comes from.
    traits: Vec<(Ident, syn::Path)>,
    /// The associated types of the `impl`.
    items: Vec<(Ident, Type)>,
}

impl Substitution {
    fn get(&self, name: &Ident) -> Option<&GenericArgument> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    fn item(&self, name: &Ident) -> Option<&Type> {
        self.items.iter().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }

    fn applied(&mut self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        self.visit_type_mut(&mut ty);
        ty
    }
}

impl VisitMut for Substitution {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        syn::visit_mut::visit_type_mut(self, ty);
        let Type::Path(path) = &*ty else { return };
        let (first, rest) = (&path.path.segments[0].ident, path.path.segments.iter().skip(1));
        let Some(value) = self.get(first).filter(|_| path.qself.is_none()).cloned() else { return };
        let owner = self.traits.iter().find(|(known, _)| known == first).map(|(_, owner)| owner.clone());
        *ty = match (value, owner) {
            _ if first == "Self"
                && path.path.segments.len() == 2
                && self.item(&path.path.segments[1].ident).is_some() =>
            {
                let item = self.item(&path.path.segments[1].ident).cloned().expect("it was just found");
                self.applied(&item)
            }
            (value, Some(mut owner)) if path.path.segments.len() > 1 => {
                self.visit_path_mut(&mut owner);
                parse_quote!(<#value as #owner>#(::#rest)*)
            }
            (GenericArgument::Type(value), _) if path.path.segments.len() == 1 => value,
            // A const parameter keeps its name, for which there is an alias.
            _ => return,
        };
    }

    /// A const parameter among generic arguments reads as a type.
    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        if let GenericArgument::Type(Type::Path(path)) = argument
            && let Some(value @ GenericArgument::Const(_)) =
                path.path.get_ident().and_then(|name| self.get(name))
        {
            *argument = value.clone();
        }
        syn::visit_mut::visit_generic_argument_mut(self, argument);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(GenericArgument::Const(value)) = plain_name(expr).and_then(|name| self.get(name)) {
            *expr = value.clone();
        }
    }
}

fn bounds_of<'a>(name: &Ident, all: &[&'a Generics]) -> Vec<&'a TypeParamBound> {
    let inline = all
        .iter()
        .flat_map(|generics| generics.type_params())
        .filter(|param| param.ident == *name)
        .flat_map(|param| &param.bounds);
    let conditions =
        all.iter().flat_map(|generics| &generics.where_clause).flat_map(|clause| &clause.predicates);
    let stated = conditions.filter_map(|condition| match condition {
        WherePredicate::Type(condition) if *name == condition.bounded_ty.to_token_stream().to_string() => {
            Some(&condition.bounds)
        }
        _ => None,
    });
    inline.chain(stated.flatten()).collect()
}

/// Finds a value for each generic parameter. Returns the aliases for them too.
fn substitution(
    all: &[&Generics],
    types: Option<&Types>,
    errors: &mut Errors,
) -> Option<(Substitution, TokenStream)> {
    let before = errors.count();
    let mut substitution = Substitution {
        values: types.map(|types| types.values.clone()).unwrap_or_default(),
        ..Substitution::default()
    };
    let (mut aliases, mut names, mut converted) = (TokenStream::new(), Vec::new(), Vec::new());
    for param in all.iter().flat_map(|generics| &generics.params) {
        let (name, example) = match param {
            GenericParam::Type(param) => (&param.ident, "i32"),
            GenericParam::Const(param) => (&param.ident, "3"),
            GenericParam::Lifetime(_) => continue,
        };
        names.push(name.to_string());
        let bounds = bounds_of(name, all);
        if let Some(TypeParamBound::Trait(first)) = bounds.first() {
            substitution.traits.push((name.clone(), first.path.clone()));
        }
        match (param, substitution.get(name)) {
            (GenericParam::Const(syn::ConstParam { ty, .. }), Some(value)) => {
                aliases.extend(quote!(const #name: #ty = #value;));
            }
            (_, Some(GenericArgument::Type(value))) => {
                let value = with_lifetimes(value, "'static");
                aliases.extend(quote!(type #name = #value;));
            }
            (_, Some(other)) => errors.at(other, format!("`{name}` needs a type")),
            (_, None) if conversion(bounds.iter().copied()).is_some() => {
                converted.push((name, parse_quote!(impl #(#bounds)+*)));
            }
            (_, None) if bounds.iter().any(|bound| bound.to_token_stream().to_string().starts_with("Fn")) => {
                errors.check::<()>(Err(super::form::undrawable(name)));
            }
            (_, None) => {
                let guilty = types.map_or(name, |types| &types.keyword);
                errors.at(guilty, format!("say which `{name}` to test, as in `types({name} = {example})`"));
            }
        }
    }
    for (name, _) in substitution.values.iter().filter(|(name, _)| !names.contains(&name.to_string())) {
        errors.at(
            name,
            format!(
                "there is no generic parameter `{name}`; {}",
                suggest(&name.to_string(), "parameters", &names)
            ),
        );
    }
    // Twice, as the bounds of one may name another.
    for _ in 0..2 {
        for (name, bounds) in &converted {
            let value = GenericArgument::Type(substitution.applied(bounds));
            substitution.values.insert(0, ((*name).clone(), value));
        }
    }
    (errors.count() == before).then_some((substitution, aliases))
}

fn instance(function: &Annotated<'_>, types: Option<&Types>, errors: &mut Errors) -> Option<Instance> {
    let signature = function.signature;
    let all: Vec<&Generics> =
        function.owner.map(|owner| &owner.generics).into_iter().chain([&signature.generics]).collect();
    let (mut substitution, mut aliases) = substitution(&all, types, errors)?;
    let mut callee = signature.ident.to_token_stream();
    if let Some(owner) = function.owner {
        let this = substitution.applied(&owner.self_ty);
        let (lasting, any) = (with_lifetimes(&this, "'static"), with_lifetimes(&this, "'_"));
        aliases.extend(quote!(type __Self = #lasting;));
        let name = Ident::new("Self", Span::call_site());
        substitution.values.push((name, GenericArgument::Type(this)));
        callee = quote!(<#any>::#callee);
        if let Some((path, _)) = &owner.trait_ {
            let (path_type, method) =
                (with_lifetimes(&substitution.applied(&parse_quote!(#path)), "'_"), &signature.ident);
            callee = quote!(<#any as #path_type>::#method);
            let item = |item: &ImplItem| {
                if let ImplItem::Type(item) = item {
                    Some((item.ident.clone(), item.ty.clone()))
                } else {
                    None
                }
            };
            substitution.items = owner.items.iter().filter_map(item).collect();
        }
    }
    let stated = |name: &Ident| types.and_then(|types| types.values.iter().find(|(known, _)| known == name));
    let params = signature.generics.params.iter().filter_map(|param| match param {
        GenericParam::Type(syn::TypeParam { ident, .. })
        | GenericParam::Const(syn::ConstParam { ident, .. }) => {
            Some(stated(ident).map_or(quote!(_), |(_, value)| value.to_token_stream()))
        }
        GenericParam::Lifetime(_) => None,
    });
    let params: Vec<TokenStream> = params.collect();
    if !params.is_empty() {
        callee.extend(quote!(::<#(#params),*>));
    }
    let arguments = signature
        .inputs
        .iter()
        .enumerate()
        .map(|(index, input)| errors.check(argument(index, input, &mut substitution)));
    let arguments = arguments.collect::<Vec<_>>().into_iter().collect::<Option<_>>()?;
    let label = types.map(|types| types.values.iter().map(|(_, value)| quote!(#value,)).collect());
    let owner = function.owner.map(|owner| with_lifetimes(&substitution.applied(&owner.self_ty), "'static"));
    let output = if let syn::ReturnType::Type(_, ty) = &signature.output {
        Some(substitution.applied(ty))
    } else {
        None
    };
    Some(Instance { label, arguments, owner, output, callee, aliases })
}

fn argument(index: usize, input: &FnArg, substitution: &mut Substitution) -> syn::Result<Argument> {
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
    let declared = substitution.applied(&ty);
    Ok(Argument { name, pattern, bindings, form: Form::of_argument(&declared)?, declared, span })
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
