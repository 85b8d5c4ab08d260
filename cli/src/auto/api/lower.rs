//! Turning rustdoc's types and bounds into ours. Aliases are expanded, and each associated type becomes a variable with a goal.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::names;
use super::rustdoc::{
    Argument, Arguments, Binding, Bound, Crate, Generics, Id, ParameterKind, Path, TraitBound, Type,
};
use crate::auto::oracle::Oracle;
use crate::auto::types::{Calling, Goal, Head, Life, Name, Origin, Scheme, Ty};

/// The traits of the standard library whose parameter is `Self` by default, besides those of `std::ops`.
const BINARY: [&str; 4] = ["PartialEq", "PartialOrd", "std::iter::Sum", "std::iter::Product"];
/// The traits of `std::ops` that have no parameter.
const UNARY: [&str; 4] = ["Neg", "Not", "Deref", "DerefMut"];

/// What is the same for all items of a crate.
pub struct Context<'a> {
    pub docs: &'a Crate,
    pub public: HashMap<Id, String>,
    pub dependencies: &'a [String],
    pub oracle: &'a Oracle,
    pub names: RefCell<HashMap<Id, Rc<Name>>>,
}

impl Context<'_> {
    fn generics(&self, id: Id) -> Option<&Generics> {
        let inner = &self.docs.index.get(&id)?.inner;
        inner.data().map(|data| &data.generics).or(inner.a_trait.as_ref().map(|a_trait| &a_trait.generics))
    }

    /// The public aliases of a type, with their own parameters as variables.
    fn aliases(&self, of: Id) -> Vec<(Name, Vec<Ty>)> {
        let alias = |(id, path): (&Id, &String)| {
            let alias = self.docs.index.get(id)?.inner.type_alias.as_ref()?;
            matches!(&alias.ty, Type::ResolvedPath(target) if target.id == of).then_some(())?;
            let mut scope = Scope::new(self);
            let lifetimes = alias.generics.params.len() - scope.declare(&alias.generics).len();
            Some((
                Name { path: path.clone(), lifetimes, ..Name::default() },
                scope.ty(&alias.ty).parts().to_vec(),
            ))
        };
        let mut aliases = self.public.iter().filter_map(alias).collect::<Vec<_>>();
        aliases.sort_by(|a, b| a.0.path.cmp(&b.0.path));
        aliases
    }

    /// `written` is how some code of the crate names the item, and `lifetimes` how many it gave it.
    pub fn name(&self, id: Id, written: &str, lifetimes: usize) -> Rc<Name> {
        if let Some(known) = self.names.borrow().get(&id).filter(|known| known.lifetimes >= lifetimes) {
            return known.clone();
        }
        let summary = self.docs.paths.get(&id);
        let definition = summary.map_or(&[][..], |summary| &summary.path);
        let (origin, path) = match names::std_path(definition) {
            _ if summary.is_none_or(|summary| summary.crate_id == 0) => {
                (Origin::Local, self.public.get(&id).cloned())
            }
            Some(path) => (Origin::Std, Some(path)),
            None => {
                let own = names::foreign_path(definition, self.dependencies, self.oracle);
                // The rules for serde know its traits by serde's paths.
                let is_serde = own.as_ref().is_some_and(|path| path.starts_with("serde::"));
                (Origin::Dependency, self.public.get(&id).filter(|_| !is_serde).cloned().or(own))
            }
        };
        let parameters =
            self.generics(id).filter(|_| origin == Origin::Local).map_or(&[][..], |own| &own.params);
        let is_lifetime = |kind: &ParameterKind| matches!(kind, ParameterKind::Lifetime(_));
        let name = |defaults, aliases| Name {
            is_private: path.is_none(),
            path: path.clone().unwrap_or(if definition.is_empty() {
                written.to_owned()
            } else {
                definition.join("::")
            }),
            lifetimes: lifetimes
                .max(parameters.iter().filter(|parameter| is_lifetime(&parameter.kind)).count()),
            origin,
            defaults,
            aliases,
        };
        // A default may mention the item itself.
        self.names.borrow_mut().insert(id, Rc::new(name(Vec::new(), Vec::new())));
        let default = |kind: &ParameterKind| match kind {
            ParameterKind::Type { default, .. } => {
                Some(Scope::new(self).ty(default.as_ref()?)).filter(|ty| !has_gap(ty))
            }
            ParameterKind::Const { default, .. } => Some(Ty::of_std(default.as_ref()?, [])),
            ParameterKind::Lifetime(_) => None,
        };
        let kinds = parameters.iter().map(|parameter| &parameter.kind).filter(|kind| !is_lifetime(kind));
        let name = Rc::new(name(
            kinds.map(default).collect(),
            if path.is_none() { self.aliases(id) } else { Vec::new() },
        ));
        self.names.borrow_mut().insert(id, name.clone());
        name
    }
}

fn has_gap(ty: &Ty) -> bool {
    ty.any(&|part| matches!(part, Ty::Var(_) | Ty::Of(Head::Unknown(_), _)))
}

fn trait_bounds(bounds: &[Bound]) -> impl Iterator<Item = &TraitBound> {
    bounds.iter().filter_map(|bound| bound.of_trait.as_ref())
}

/// The generic parameters that are in scope, and the goals so far.
#[derive(Clone)]
pub struct Scope<'a> {
    context: &'a Context<'a>,
    pub scheme: Scheme,
    /// What each parameter stands for. In an `impl`, there are also `Self` and `Self::Name` for each associated type.
    pub parameters: HashMap<String, Ty>,
    /// Whether the type is that of an argument, so that the caller chooses what an `impl Trait` is.
    is_argument: bool,
}

impl<'a> Scope<'a> {
    pub fn new(context: &'a Context<'a>) -> Self {
        Self { context, scheme: Scheme::default(), parameters: HashMap::new(), is_argument: false }
    }

    /// Brings the parameters into scope, and returns those that a path can state.
    pub fn declare(&mut self, generics: &Generics) -> Vec<Ty> {
        let mut declared = Vec::new();
        for parameter in &generics.params {
            if let ParameterKind::Type { is_synthetic: false, .. } | ParameterKind::Const { .. } =
                parameter.kind
            {
                declared.push(self.scheme.new_var());
                self.parameters.insert(parameter.name.clone(), declared[declared.len() - 1].clone());
            }
        }
        declared
    }

    /// Adds the bounds of parameters that have been declared.
    pub fn constrain(&mut self, generics: &Generics) {
        let predicates =
            || generics.where_predicates.iter().filter_map(|predicate| predicate.bound_predicate.as_ref());
        for parameter in &generics.params {
            let Some(ty) = self.parameters.get(&parameter.name).cloned() else { continue };
            match &parameter.kind {
                ParameterKind::Type { bounds, .. } => {
                    let more = predicates()
                        .filter(|more| matches!(&more.ty, Type::Generic(name) if *name == parameter.name));
                    let mut all =
                        trait_bounds(bounds).chain(more.flat_map(|more| trait_bounds(&more.bounds)));
                    let is_unsized = all.any(|bound| bound.modifier == "maybe");
                    self.scheme.goals.push(Goal::of_std(
                        &ty,
                        if is_unsized { Goal::ANY } else { "Sized" },
                        [],
                    ));
                    self.bound(&ty, trait_bounds(bounds));
                }
                ParameterKind::Const { ty: of, .. } => {
                    let is_flag = matches!(of, Type::Primitive(name) if name == "bool");
                    self.scheme.goals.push(Goal::of_std(
                        &ty,
                        if is_flag { Goal::FLAG } else { Goal::NUMBER },
                        [],
                    ));
                }
                ParameterKind::Lifetime(_) => {}
            }
        }
        for predicate in predicates() {
            let ty = self.ty(&predicate.ty);
            self.bound(&ty, trait_bounds(&predicate.bounds));
        }
    }

    fn bound<'b>(&mut self, ty: &Ty, bounds: impl IntoIterator<Item = &'b TraitBound>) {
        for bound in bounds.into_iter().filter(|bound| bound.modifier != "maybe") {
            let goal = self.goal(ty, &bound.path);
            self.scheme.goals.push(goal);
        }
    }

    /// `ty: path`. For a closure's trait, its arguments and then its result are the goal's arguments.
    pub fn goal(&mut self, ty: &Ty, path: &Path) -> Goal {
        let (name, mut arguments) = self.path(path);
        let is_operator = name.path.starts_with("std::ops::") && !UNARY.contains(&name.last());
        if arguments.is_empty() && (is_operator || BINARY.contains(&&*name.path)) {
            arguments.push(ty.clone());
        }
        let mut types = Vec::new();
        if let Some(Arguments::AngleBracketed { constraints, .. }) = path.args.as_deref() {
            for constraint in constraints {
                let value = match &constraint.binding {
                    Binding::Equality { ty } => {
                        ty.as_ref().map_or(Ty::unknown("a constant"), |ty| self.ty(ty))
                    }
                    Binding::Constraint(bounds) => self.chosen(trait_bounds(bounds), "Sized"),
                };
                types.push((constraint.name.clone(), value));
            }
        }
        Goal { ty: ty.clone(), name, arguments, types, is_projection: false }
    }

    /// A new variable with these bounds.
    fn chosen<'b>(&mut self, bounds: impl IntoIterator<Item = &'b TraitBound>, size: &str) -> Ty {
        let var = self.scheme.new_var();
        self.scheme.goals.push(Goal::of_std(&var, size, []));
        self.bound(&var, bounds);
        var
    }

    fn constant(&self, code: &str) -> Ty {
        match self.parameters.get(code.trim_matches(['{', '}', ' '])) {
            Some(parameter) => parameter.clone(),
            None if code.parse::<i128>().is_ok() || code.parse::<bool>().is_ok() => Ty::of_std(code, []),
            None => Ty::unknown("a constant that is no literal"),
        }
    }

    fn path(&mut self, path: &Path) -> (Rc<Name>, Vec<Ty>) {
        let (mut lifetimes, mut parts) = (0, Vec::new());
        match path.args.as_deref() {
            Some(Arguments::AngleBracketed { args, .. }) => {
                for argument in args {
                    match argument {
                        Argument::Lifetime(_) => lifetimes += 1,
                        Argument::Type(ty) => parts.push(self.ty(ty)),
                        Argument::Const { expr } => parts.push(self.constant(expr)),
                        Argument::Infer => parts.push(Ty::unknown("_")),
                    }
                }
            }
            Some(Arguments::Parenthesized { inputs, output }) => {
                parts = self.signature(inputs, output.as_ref());
            }
            _ => {}
        }
        (self.context.name(path.id, &path.written, lifetimes), parts)
    }

    fn signature<'b>(
        &mut self,
        inputs: impl IntoIterator<Item = &'b Type>,
        output: Option<&Type>,
    ) -> Vec<Ty> {
        let mut parts: Vec<Ty> = inputs.into_iter().map(|input| self.ty(input)).collect();
        parts.push(output.map_or(Ty::UNIT, |output| self.ty(output)));
        parts
    }

    /// The type that an alias of the crate stands for.
    fn expand(&mut self, id: Id, arguments: &[Ty]) -> Option<Ty> {
        let alias = self.context.docs.index.get(&id)?.inner.type_alias.as_ref()?;
        let (outer, mut arguments) = (std::mem::take(&mut self.parameters), arguments.iter().cloned());
        for parameter in &alias.generics.params {
            let value = match &parameter.kind {
                ParameterKind::Lifetime(_) => continue,
                ParameterKind::Type { default, .. } => {
                    arguments.next().or_else(|| Some(self.ty(default.as_ref()?)))
                }
                ParameterKind::Const { default, .. } => {
                    arguments.next().or_else(|| Some(self.constant(default.as_ref()?)))
                }
            };
            self.parameters.extend(value.map(|value| (parameter.name.clone(), value)));
        }
        let ty = self.ty(&alias.ty);
        self.parameters = outer;
        Some(ty)
    }

    fn named(&mut self, path: &Path) -> Ty {
        let (name, mut parts) = self.path(path);
        if let Some(ty) = self.expand(path.id, &parts) {
            return ty;
        }
        let is_alias =
            self.context.docs.paths.get(&path.id).is_some_and(|summary| summary.kind == "type_alias");
        if let Some(integer) = name.path.strip_prefix("std::num::NonZero").filter(|_| is_alias) {
            return Ty::of_std("std::num::NonZero", [Ty::of_std(&integer.to_lowercase(), [])]);
        }
        if is_alias && name.last() == "Result" {
            let error = if name.path == "std::io::Result" {
                Ty::of_std("std::io::Error", [])
            } else {
                Ty::unknown("_")
            };
            return Ty::of_std("Result", [parts.into_iter().next().unwrap_or(Ty::UNIT), error]);
        }
        for default in name.defaults.iter().skip(parts.len()) {
            parts.push(default.clone().unwrap_or_else(|| self.chosen([], "Sized")));
        }
        Ty::Of(Head::Named(name), parts)
    }

    /// The type of a parameter. For a trait object behind a pointer, the caller may choose any type that has the trait.
    pub fn argument(&mut self, ty: &Type) -> Ty {
        self.is_argument = true;
        let lowered = self.ty(ty);
        self.is_argument = false;
        let pointee = match ty {
            Type::BorrowedRef { ty, .. } => Some(&**ty),
            Type::ResolvedPath(Path { args: Some(args), .. })
                if ["Box", "std::rc::Rc", "std::sync::Arc"].contains(&lowered.path()) =>
            {
                match &**args {
                    Arguments::AngleBracketed { args, .. } => args
                        .first()
                        .and_then(|first| if let Argument::Type(ty) = first { Some(ty) } else { None }),
                    _ => None,
                }
            }
            _ => None,
        };
        match (pointee, lowered) {
            (Some(Type::DynTrait { traits }), Ty::Of(head, _)) => {
                Ty::Of(head, vec![self.chosen(traits, "Sized")])
            }
            (_, lowered) => lowered,
        }
    }

    /// A returned `impl Trait`, of which only an iterator is of use.
    fn opaque(&mut self, bounds: &[Bound]) -> Ty {
        let goals: Vec<Goal> = trait_bounds(bounds).map(|bound| self.goal(&Ty::UNIT, &bound.path)).collect();
        let has = |path: &str| goals.iter().any(|goal| goal.name.path == path);
        let (is_double_ended, is_exact) = (has("DoubleEndedIterator"), has("ExactSizeIterator"));
        if !(has("Iterator") || is_double_ended || is_exact) {
            return Ty::unknown("an `impl Trait`");
        }
        let item = goals.iter().flat_map(|goal| &goal.types).find(|(name, _)| name == "Item");
        Ty::Of(
            Head::Items { is_double_ended, is_exact },
            vec![item.map_or(Ty::unknown("_"), |(_, item)| item.clone())],
        )
    }

    pub fn ty(&mut self, ty: &Type) -> Ty {
        match ty {
            Type::ResolvedPath(path) => self.named(path),
            Type::Generic(name) => self.parameters.get(name).cloned().unwrap_or(Ty::unknown("_")),
            Type::Primitive(name) if name == "never" => Ty::unknown("!"),
            Type::Primitive(name) => Ty::of_std(name, []),
            Type::Tuple(parts) => Ty::Of(Head::Tuple, parts.iter().map(|part| self.ty(part)).collect()),
            Type::Slice(element) => Ty::Of(Head::Slice, vec![self.ty(element)]),
            Type::Array { ty, len } => Ty::Of(Head::Array, vec![self.ty(ty), self.constant(len)]),
            Type::FunctionPointer { sig } => {
                let parts = self.signature(sig.inputs.iter().map(|(_, input)| input), sig.output.as_ref());
                Ty::Of(Head::Closure(Calling::Pointer), parts)
            }
            Type::BorrowedRef { lifetime, is_mutable, ty } => {
                let life = match lifetime.as_deref() {
                    None | Some("'_") => Life::Elided,
                    Some("'static") => Life::Static,
                    Some(_) => Life::Named,
                };
                Ty::Of(Head::Ref { is_mut: *is_mutable, life }, vec![self.ty(ty)])
            }
            Type::ImplTrait(bounds) if self.is_argument => {
                let is_unsized = trait_bounds(bounds).any(|bound| bound.modifier == "maybe");
                self.chosen(trait_bounds(bounds), if is_unsized { Goal::ANY } else { "Sized" })
            }
            Type::ImplTrait(bounds) => self.opaque(bounds),
            Type::QualifiedPath { name, self_type, of_trait } => {
                let is_own = matches!(&**self_type, Type::Generic(parameter) if parameter == "Self");
                if let Some(own) = self.parameters.get(&format!("Self::{name}")).filter(|_| is_own) {
                    return own.clone();
                }
                let Some(of_trait) = of_trait else { return Ty::unknown("an associated type") };
                let (ty, var, (of_trait, arguments)) =
                    (self.ty(self_type), self.scheme.new_var(), self.path(of_trait));
                let types = vec![(name.clone(), var.clone())];
                self.scheme.goals.push(Goal { ty, name: of_trait, arguments, types, is_projection: true });
                var
            }
            Type::DynTrait { .. } => Ty::unknown("a trait object"),
            Type::RawPointer(_) => Ty::unknown("a raw pointer"),
            Type::Pat(_) | Type::Infer => Ty::unknown("_"),
        }
    }
}
