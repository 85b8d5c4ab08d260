//! Finding a value for each generic parameter, and substituting it.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::visit_mut::VisitMut;
use syn::{
    Expr, GenericArgument, GenericParam, Generics, Ident, Type, TypeParamBound, WherePredicate, parse_quote,
};

use super::bounds::{Guesser, is_rng, nameable, reflexive_argument};
use super::clauses::Types;
use super::types::{closure_bound, conversion, name_and_types, with_lifetimes};
use crate::code::{compact, mention, plain_name};
use crate::collect::CollectVec;
use crate::errors::{Errors, suggest};
use crate::walk::{Visitor, walk};

/// Replaces generic parameters and `Self` in types.
#[derive(Default)]
pub(super) struct Substitution {
    pub(super) values: Vec<(Ident, GenericArgument)>,
    /// For `T::Item`: the trait that the name comes from.
    traits: Vec<(Ident, syn::Path)>,
    /// The associated types of the `impl`.
    pub(super) items: Vec<(Ident, Type)>,
    /// For `I::Item`, where the iterator `I` has no name: its items.
    iterated: Vec<(Ident, Type)>,
    /// The lifetimes that become `'static`.
    pub(super) pinned: Vec<Ident>,
    /// The parameters whose values the user did not state.
    pub(super) guessed: Vec<Ident>,
}

impl Substitution {
    pub(super) fn get(&self, name: &Ident) -> Option<&GenericArgument> {
        self.values.iter().find(|(known, _)| known == name).map(|(_, value)| value)
    }

    fn item(&self, name: &Ident) -> Option<&Type> {
        self.items.iter().find(|(known, _)| known == name).map(|(_, ty)| ty)
    }

    pub(super) fn applied(&mut self, ty: &Type) -> Type {
        let mut ty = ty.clone();
        walk(self).visit_type_mut(&mut ty);
        ty
    }
}

impl Visitor for Substitution {
    fn leave_type(&mut self, ty: &mut Type) {
        let Type::Path(path) = &*ty else { return };
        let (first, rest) = (&path.path.segments[0].ident, path.path.segments.iter().skip(1));
        if let Some((_, item)) = self.iterated.iter().find(|(known, _)| known == first && rest.len() == 1) {
            *ty = self.applied(&item.clone());
            return;
        }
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
                walk(self).visit_path_mut(&mut owner);
                parse_quote!(<#value as #owner>#(::#rest)*)
            }
            (GenericArgument::Type(value), _) if path.path.segments.len() == 1 => value,
            // A const parameter keeps its name, which an alias defines.
            _ => return,
        };
    }

    fn enter_lifetime(&mut self, lifetime: &mut syn::Lifetime) {
        if self.pinned.contains(&lifetime.ident) {
            *lifetime = syn::Lifetime::new("'static", lifetime.span());
        }
    }

    /// Among generic arguments, the name of a const parameter is parsed as a type.
    fn enter_argument(&mut self, argument: &mut GenericArgument) {
        if let GenericArgument::Type(Type::Path(path)) = argument
            && let Some(value @ GenericArgument::Const(_)) =
                path.path.get_ident().and_then(|name| self.get(name))
        {
            *argument = value.clone();
        }
    }

    fn enter_expr(&mut self, expr: &mut Expr) -> bool {
        let inner = match &*expr {
            Expr::Block(braced) => match &braced.block.stmts[..] {
                [syn::Stmt::Expr(only, None)] => only,
                _ => return false,
            },
            plain => plain,
        };
        if let Some(GenericArgument::Const(value)) = plain_name(inner).and_then(|name| self.get(name)) {
            *expr = value.clone();
        }
        false
    }
}

/// Each type that has bounds, with them.
pub(crate) fn predicates(all: &[&Generics]) -> Vec<syn::PredicateType> {
    let inline = all.iter().flat_map(|generics| generics.type_params()).filter_map(|param| {
        let (name, bounds) = (&param.ident, &param.bounds);
        if let WherePredicate::Type(predicate) = parse_quote!(#name: #bounds) {
            Some(predicate)
        } else {
            None
        }
    });
    let clauses =
        all.iter().flat_map(|generics| &generics.where_clause).flat_map(|clause| &clause.predicates);
    let in_clauses =
        clauses.filter_map(
            |predicate| if let WherePredicate::Type(ty) = predicate { Some(ty.clone()) } else { None },
        );
    inline.chain(in_clauses).collect_vec()
}

/// Finds the values of the generic parameters of one item.
struct Solver<'a> {
    guesser: Guesser<'a>,
    predicates: Vec<syn::PredicateType>,
    /// The parameters that have no value yet.
    open: Vec<&'a Ident>,
    substitution: Substitution,
}

impl Solver<'_> {
    fn bounds_of(&self, ty: &str) -> Vec<TypeParamBound> {
        let own = self.predicates.iter().filter(|predicate| compact(&predicate.bounded_ty) == ty);
        own.flat_map(|predicate| predicate.bounds.clone()).collect_vec()
    }

    fn is_concrete(&self, tokens: &dyn ToTokens) -> bool {
        mention(tokens, "impl").is_none()
            && self.open.iter().all(|name| mention(tokens, &name.to_string()).is_none())
    }

    /// The `K` for the `Q` of `K: Borrow<Q>`, if `K` has a value.
    fn linked(&mut self, name: &Ident) -> Option<Type> {
        self.predicates.clone().iter().find_map(|predicate| {
            predicate
                .bounds
                .iter()
                .filter_map(reflexive_argument)
                .find(|argument| *name == compact(argument))?;
            Some(self.substitution.applied(&predicate.bounded_ty))
                .filter(|ty| self.is_concrete(ty) && mention(ty, "Self").is_none())
        })
    }

    /// `impl Bounds` if those say what to draw, and else a guess. `later` are the parameters that are found after this one.
    fn value(&mut self, name: &Ident, later: &[&Ident]) -> Option<Type> {
        let mut bounds = self.bounds_of(&name.to_string());
        bounds.retain(|bound| {
            let is_of_later =
                reflexive_argument(bound).is_some_and(|ty| later.iter().any(|name| **name == compact(ty)));
            !is_of_later && !compact(bound).starts_with('?')
        });
        for bound in &mut bounds {
            let TypeParamBound::Trait(iterator) = bound else { continue };
            let (kind, items) = name_and_types(&iterator.path);
            if !kind.ends_with("Iterator") || kind == "FromIterator" {
                continue;
            }
            let item = if let Some(&item) = items.first() {
                item.clone()
            } else {
                let of_item = self.bounds_of(&format!("{name}::Item"));
                let (path, item): (_, Type) = (&iterator.path, parse_quote!(impl #(#of_item +)* Sized));
                *bound = parse_quote!(#path<Item = #item>);
                item
            };
            self.substitution.iterated.push((name.clone(), item));
        }
        if closure_bound(&bounds).is_some() || conversion(&bounds).is_some() {
            return Some(parse_quote!(impl #(#bounds)+*));
        }
        if let Some(linked) = self.linked(name) {
            return Some(linked);
        }
        bounds.iter_mut().for_each(|bound| walk(&mut self.substitution).visit_type_param_bound_mut(bound));
        self.guesser.guess(&bounds.iter().collect_vec(), &|ty| self.is_concrete(ty))
    }

    /// Finds the parameters of an `impl` or a function. Those of an `impl` need names, as they are part of `Self`.
    fn solve(
        &mut self,
        generics: &Generics,
        later: &[&Ident],
        is_impl: bool,
        types: Option<&Types>,
        errors: &mut Errors,
    ) {
        let mut found = Vec::new();
        for param in &generics.params {
            let (name, value) = match param {
                GenericParam::Type(param) if self.open.contains(&&param.ident) => {
                    (&param.ident, self.value(&param.ident, later).map(GenericArgument::Type))
                }
                // A method may assert something of its constant, and that would fail the whole build.
                GenericParam::Const(param) if self.open.contains(&&param.ident) => {
                    let is_guessed = compact(&param.ty) == "usize" && !self.guesser.tries_anything;
                    (&param.ident, is_guessed.then(|| GenericArgument::Const(parse_quote!(4))))
                }
                _ => continue,
            };
            let Some(value) = value else {
                let example = if matches!(param, GenericParam::Const(_)) { "3" } else { "..." };
                let message = if is_rng(&self.bounds_of(&name.to_string()).iter().collect_vec()) {
                    "to pass a random generator, turn on morphcheck's feature `rand`".to_owned()
                } else {
                    let bounds: Vec<String> =
                        self.bounds_of(&name.to_string()).iter().map(compact).collect_vec();
                    let why = if bounds.is_empty() {
                        String::new()
                    } else {
                        format!("; morphcheck knows no type that implements `{}`", bounds.join(" + "))
                    };
                    format!("say which `{name}` to test, as in `types({name} = {example})`{why}")
                };
                errors.at(types.map_or(name, |types| &types.keyword), message);
                continue;
            };
            self.open.retain(|open| *open != name);
            self.substitution.guessed.push(name.clone());
            found.push(self.substitution.values.len());
            self.substitution.values.push((name.clone(), value));
        }
        // The bounds of one parameter may name another, and that one's a third.
        for &at in found.iter().cycle().take(2 * found.len()) {
            let (name, GenericArgument::Type(value)) = self.substitution.values[at].clone() else { continue };
            // `T: Into<f64> + Add<Output = T>` names itself.
            self.substitution.values[at].1 = GenericArgument::Type(parse_quote!(()));
            let mut value = self.substitution.applied(&value);
            self.guesser.fill_in(&mut value);
            self.substitution.values[at] =
                (name, GenericArgument::Type(if is_impl { nameable(&value) } else { value }));
        }
    }
}

pub(crate) fn parameter_names(generics: &Generics) -> Vec<&Ident> {
    let types = generics.type_params().map(|param| &param.ident);
    types.chain(generics.const_params().map(|param| &param.ident)).collect_vec()
}

/// Finds a value for each generic parameter of a function, and of its `impl` before it. Also returns items that define
/// each parameter's name as its value.
pub(super) fn substitution(
    all: &[&Generics],
    types: Option<&Types>,
    guesser: Guesser<'_>,
    errors: &mut Errors,
) -> Option<(Substitution, TokenStream)> {
    let before = errors.count();
    let substitution = Substitution {
        values: types.map(|types| types.values.clone()).unwrap_or_default(),
        ..Substitution::default()
    };
    let names: Vec<&Ident> = all.iter().flat_map(|generics| parameter_names(generics)).collect_vec();
    for (name, _) in substitution.values.iter().filter(|(name, _)| !names.contains(&name)) {
        let known: Vec<String> = names.iter().map(ToString::to_string).collect_vec();
        errors.at(
            name,
            format!(
                "there is no generic parameter `{name}`; {}",
                suggest(&name.to_string(), "parameters", &known)
            ),
        );
    }
    let open = names.iter().copied().filter(|name| substitution.get(name).is_none()).collect_vec();
    let mut solver = Solver { guesser, predicates: predicates(all), open, substitution };
    for name in names {
        if let Some(TypeParamBound::Trait(first)) = solver.bounds_of(&name.to_string()).first() {
            solver.substitution.traits.push((name.clone(), first.path.clone()));
        }
    }
    for (at, generics) in all.iter().enumerate() {
        let later: Vec<&Ident> =
            all[at + 1..].iter().flat_map(|generics| parameter_names(generics)).collect_vec();
        solver.solve(generics, &later, at + 1 < all.len(), types, errors);
    }
    let (substitution, mut aliases) = (solver.substitution, TokenStream::new());
    for param in all.iter().flat_map(|generics| &generics.params) {
        match param {
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                aliases.extend(substitution.get(ident).map(|value| quote!(const #ident: #ty = #value;)));
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => match substitution.get(ident) {
                Some(GenericArgument::Type(value)) if mention(value, "impl").is_none() => {
                    let value = with_lifetimes(value, "'static");
                    aliases.extend(quote!(type #ident = #value;));
                }
                Some(GenericArgument::Type(_)) | None => {}
                Some(other) => errors.at(other, format!("`{ident}` needs a type")),
            },
            GenericParam::Lifetime(_) => {}
        }
    }
    (errors.count() == before).then_some((substitution, aliases))
}
