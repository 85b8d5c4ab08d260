//! A crate's public API, read from rustdoc's JSON.

mod data;
mod lower;
mod names;
pub mod rustdoc;

use std::rc::Rc;

use lower::{Context, Scope};
use rustdoc::{Crate, Impl, Item, Trait};

use super::oracle::Oracle;
use super::types::{Goal, Head, Name, Origin, Rule, Scheme, Ty};

/// How a function is called.
#[derive(Clone, Debug)]
pub enum Syntax {
    Free(String),
    Inherent,
    Trait(Goal),
    /// An expression in which `#0` stands for the first argument, `#S` for the owner, and `#P` for that before a `::`.
    Template(String),
    /// The only argument is matched with this pattern, in which `#0` stands for the first part of the output, a tuple.
    Pattern(String),
}

/// Where an item is, and what its documentation says.
#[derive(Clone, Debug, Default)]
pub struct Source {
    pub file: String,
    pub line: u32,
    pub docs: String,
}

/// A function, or another way to get a value: a constant, a variant or a field.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name alone, and as it is reported.
    pub name: String,
    pub label: String,
    /// Whether it is a real function, and so counts among the public ones.
    pub is_counted: bool,
    pub syntax: Syntax,
    pub scheme: Scheme,
    /// The type of its `impl`.
    pub owner: Option<Ty>,
    /// Its own generic parameters.
    pub generics: Vec<Ty>,
    pub has_receiver: bool,
    pub is_async: bool,
    pub inputs: Vec<Ty>,
    pub input_names: Vec<String>,
    pub output: Ty,
    pub source: Source,
    /// The documentation of its `impl`, of the trait's method, and of its type.
    pub outer_docs: String,
}

impl Function {
    fn new(item: &Item, scheme: Scheme, owner: Option<Ty>, syntax: Syntax) -> Self {
        let name = names::identifier(item.name.as_deref().unwrap_or_default());
        let owner_name = owner.as_ref().map(|owner| without_paths(owner.to_string()));
        let bare_owner = owner.as_ref().and_then(Ty::name).map(|name| name.path.clone());
        let label = match (&syntax, bare_owner.or(owner_name.clone())) {
            (Syntax::Free(path), _) => path.clone(),
            (Syntax::Trait(goal), _) if matches!(goal.ty, Ty::Var(_)) => {
                format!("{}::{name}", goal.name.path)
            }
            (Syntax::Trait(goal), Some(owner)) => {
                let own = format!("<{}>", owner_name.unwrap_or_default());
                format!("<{owner} as {}>::{name}", without_paths(goal.to_string()).replace(&own, ""))
            }
            (_, Some(owner)) => format!("{owner}::{name}"),
            (_, None) => name.clone(),
        };
        let (file, line) =
            item.span.as_ref().map(|span| (span.filename.clone(), span.begin.0)).unwrap_or_default();
        let source = Source { file, line, docs: item.docs.clone().unwrap_or_default() };
        let (generics, inputs, output, outer_docs) = (Vec::new(), Vec::new(), Ty::UNIT, String::new());
        let (is_counted, has_receiver, is_async) = (false, false, false);
        Self {
            name,
            label,
            is_counted,
            syntax,
            scheme,
            owner,
            generics,
            has_receiver,
            is_async,
            inputs,
            input_names: Vec::new(),
            output,
            source,
            outer_docs,
        }
    }

    /// Whether this is a variable that the type of its `impl` does not fix.
    pub fn is_free_of_owner(&self, ty: &Ty) -> bool {
        let Ty::Var(var) = ty else { return false };
        !self
            .owner
            .as_ref()
            .is_some_and(|owner| owner.any(&|part| matches!(part, Ty::Var(own) if own == var)))
    }

    /// The path of its trait. Empty if it has none.
    pub fn trait_path(&self) -> &str {
        if let Syntax::Trait(goal) = &self.syntax { &goal.name.path } else { "" }
    }
}

/// The text of a type, with only the last word of each path.
pub fn without_paths(mut text: String) -> String {
    while let Some(end) = text.find("::") {
        let start = text[..end].trim_end_matches(|c: char| c.is_alphanumeric() || "_#".contains(c)).len();
        text.replace_range(start..end + 2, "");
    }
    text
}

#[derive(Default)]
pub struct Api {
    pub functions: Vec<Function>,
    pub rules: Vec<Rule>,
    /// The types that the crate itself gives to the parameters of its types.
    pub suggestions: Vec<Ty>,
    /// The types and traits that it mentions.
    pub names: Vec<Rc<Name>>,
}

impl Api {
    /// `dependencies` are the names of the other crates that a harness can use.
    pub fn read(docs: &Crate, crate_name: &str, dependencies: &[String], oracle: &Oracle) -> Self {
        let public = names::public_paths(docs, crate_name);
        let context = &Context { docs, public, dependencies, oracle, names: std::cell::RefCell::default() };
        let mut items: Vec<&Item> = docs.index.values().filter(|item| item.crate_id == 0).collect();
        items.sort_by_key(|item| (item.span.as_ref().map(|span| (&span.filename, span.begin)), item.id));
        let mut api = Self::default();
        for item in items {
            if let Some(block) = &item.inner.block {
                api.add_impl(context, item, block);
            }
            let Some(path) = context.public.get(&item.id) else { continue };
            api.add_function(Scope::new(context), item, None, Syntax::Free(path.clone()));
            api.add_data(context, item, path);
            if let Some(a_trait) = &item.inner.a_trait {
                api.add_provided_methods(context, item, a_trait);
            }
            if let Some(alias) = &item.inner.type_alias {
                api.suggest(&Scope::new(context).ty(&alias.ty));
            }
        }
        api.names = context.names.take().into_values().collect();
        api
    }

    fn suggest(&mut self, ty: &Ty) {
        for part in ty.parts().iter().filter(|part| ty.is_local() && part.is_public()) {
            let is_constant =
                !part.path().starts_with(char::is_alphabetic) || part.path().parse::<bool>().is_ok();
            let is_new = self.suggestions.iter().all(|known| known.to_string() != part.to_string());
            if is_new && !(part.name().is_some() && is_constant) {
                self.suggestions.push(part.clone());
            }
        }
    }

    /// Adds the item if it is a function that is safe to call, and returns it.
    fn add_function(
        &mut self,
        mut scope: Scope<'_>,
        item: &Item,
        owner: Option<&Ty>,
        syntax: Syntax,
    ) -> Option<&mut Function> {
        let function = item.inner.function.as_ref()?;
        if function.header.is_unsafe || !function.has_body || item.name.as_ref()?.contains("unchecked") {
            return None;
        }
        let generics = scope.declare(&function.generics);
        scope.constrain(&function.generics);
        let inputs = function.sig.inputs.iter().map(|(_, ty)| scope.argument(ty)).collect();
        let output = function.sig.output.as_ref().map_or(Ty::UNIT, |output| scope.ty(output));
        let has_receiver = function.sig.inputs.first().is_some_and(|(name, _)| name == "self");
        let (is_async, plain) =
            (function.header.is_async, Function::new(item, scope.scheme, owner.cloned(), syntax));
        self.functions.push(Function {
            is_counted: true,
            generics,
            has_receiver,
            is_async,
            inputs,
            input_names: function.sig.inputs.iter().map(|(name, _)| name.clone()).collect(),
            output,
            ..plain
        });
        self.functions.last_mut()
    }

    fn add_impl(&mut self, context: &Context<'_>, item: &Item, block: &Impl) {
        if block.is_synthetic || block.is_negative || block.blanket.is_some() {
            return;
        }
        let mut scope = Scope::new(context);
        scope.declare(&block.generics);
        let owner = scope.ty(&block.self_type);
        scope.parameters.insert("Self".to_owned(), owner.clone());
        scope.constrain(&block.generics);
        self.suggest(&owner);
        let items = || block.items.iter().filter_map(|id| context.docs.index.get(id));
        let mut head = block.of_trait.as_ref().map(|path| scope.goal(&owner, path));
        let syntax = head.clone().map_or(Syntax::Inherent, Syntax::Trait);
        for (name, associated) in
            items().filter_map(|item| item.name.as_ref().zip(item.inner.assoc_type.as_ref()))
        {
            let ty = associated.ty.as_ref().map_or(Ty::unknown("_"), |ty| scope.ty(ty));
            scope.parameters.insert(format!("Self::{name}"), ty.clone());
            head.iter_mut().for_each(|head| head.types.push((name.clone(), ty.clone())));
        }

        let is_hidden = |name: &Name| name.origin == Origin::Local && name.is_private;
        let has_hidden = |ty: &Ty| ty.any(&|part| part.name().is_some_and(|name| is_hidden(name)));
        let is_public = owner.peeled().name().is_none_or(|name| !is_hidden(name))
            && head
                .as_ref()
                .is_none_or(|head| !is_hidden(&head.name) && !head.arguments.iter().any(has_hidden));
        let type_docs = match &block.self_type {
            rustdoc::Type::ResolvedPath(path) => {
                context.docs.index.get(&path.id).and_then(|item| item.docs.as_deref())
            }
            _ => None,
        };
        let declared = block.of_trait.as_ref().and_then(|path| context.docs.index.get(&path.id));
        let declared =
            declared.filter(|item| item.crate_id == 0).and_then(|item| item.inner.a_trait.as_ref());
        let mut methods = Vec::new();
        for member in items().filter(|_| is_public) {
            let declarations =
                declared.iter().flat_map(|own| &own.items).filter_map(|id| context.docs.index.get(id));
            let declaration = declarations.filter(|declaration| declaration.name == member.name);
            let nearer =
                declaration.chain([item]).filter_map(|item| item.docs.as_deref()).collect::<Vec<_>>();
            if let Some(function) = self.add_function(scope.clone(), member, Some(&owner), syntax.clone()) {
                function.source.docs.extend(nearer.iter().flat_map(|docs| ["\n\n", docs]));
                type_docs.unwrap_or_default().clone_into(&mut function.outer_docs);
                methods.push((function.name.clone(), self.functions.len() - 1));
            } else if head.is_none() {
                self.add_constant(scope.clone(), member, Some(&owner), "#P");
            }
        }
        let is_derived =
            item.attrs.iter().any(|attribute| attribute.to_string().contains("automatically_derived"));
        self.rules.extend(head.map(|head| Rule { scheme: scope.scheme, head, methods, is_derived }));
    }

    fn add_provided_methods(&mut self, context: &Context<'_>, item: &Item, a_trait: &Trait) {
        let mut scope = Scope::new(context);
        let (owner, arguments) = (scope.scheme.new_var(), scope.declare(&a_trait.generics));
        scope.parameters.insert("Self".to_owned(), owner.clone());
        let name = context.name(item.id, "", 0);
        let goal = Goal { ty: owner.clone(), name, arguments, types: Vec::new(), is_projection: false };
        scope.scheme.goals.extend([goal.clone(), Goal::of_std(&owner, Goal::ANY, [])]);
        scope.constrain(&a_trait.generics);
        for member in a_trait.items.iter().filter_map(|id| context.docs.index.get(id)) {
            self.add_function(scope.clone(), member, Some(&owner), Syntax::Trait(goal.clone()));
        }
    }
}

/// A named type of the crate, with variables for its parameters.
fn own_type(scope: &mut Scope<'_>, context: &Context<'_>, item: &Item, generics: &rustdoc::Generics) -> Ty {
    let ty = Ty::Of(Head::Named(context.name(item.id, "", 0)), scope.declare(generics));
    scope.parameters.insert("Self".to_owned(), ty.clone());
    scope.constrain(generics);
    ty
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_leaves_out_paths() {
        assert_eq!(without_paths("std::ops::Add<&a::r#type::B<_>>".to_owned()), "Add<&B<_>>");
    }
}
