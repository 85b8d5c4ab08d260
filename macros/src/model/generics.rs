//! Finding a value for each generic parameter, and substituting it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Expr, GenericArgument, GenericParam, Generics, Ident, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::clauses::Types;
use super::stored::undrawable;
use super::types::{conversion, with_lifetimes};
use crate::code::plain_name;
use crate::errors::{Errors, suggest};

/// Replaces generic parameters and `Self` in types.
#[derive(Default)]
pub(super) struct Substitution {
    pub(super) values: Vec<(Ident, GenericArgument)>,
    /// For `T::Item`: the trait that the name comes from.
    traits: Vec<(Ident, syn::Path)>,
    /// The associated types of the `impl`.
    pub(super) items: Vec<(Ident, Type)>,
}

impl Substitution {
    fn get(&self, name: &Ident) -> Option<&GenericArgument> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    fn item(&self, name: &Ident) -> Option<&Type> {
        self.items.iter().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }

    pub(super) fn applied(&mut self, ty: &Type) -> Type {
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
            // A const parameter keeps its name, which an alias defines.
            _ => return,
        };
    }

    /// Among generic arguments, the name of a const parameter is parsed as a type.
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

pub(crate) fn bounds_of<'a>(name: &Ident, all: &[&'a Generics]) -> Vec<&'a TypeParamBound> {
    let inline = all
        .iter()
        .flat_map(|generics| generics.type_params())
        .filter(|param| param.ident == *name)
        .flat_map(|param| &param.bounds);
    let conditions =
        all.iter().flat_map(|generics| &generics.where_clause).flat_map(|clause| &clause.predicates);
    let in_where_clause = conditions.filter_map(|condition| match condition {
        WherePredicate::Type(condition) if *name == condition.bounded_ty.to_token_stream().to_string() => {
            Some(&condition.bounds)
        }
        _ => None,
    });
    inline.chain(in_where_clause.flatten()).collect()
}

/// Finds a value for each generic parameter. Also returns items that define each parameter's name as its value.
pub(super) fn substitution(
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
                errors.add(undrawable(name));
            }
            (_, None) => {
                let offender = types.map_or(name, |types| &types.keyword);
                errors.at(offender, format!("say which `{name}` to test, as in `types({name} = {example})`"));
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
    // Two passes, because the bounds of one parameter may name another.
    for _ in 0..2 {
        for (name, bounds) in &converted {
            let value = GenericArgument::Type(substitution.applied(bounds));
            substitution.values.insert(0, ((*name).clone(), value));
        }
    }
    (errors.count() == before).then_some((substitution, aliases))
}
