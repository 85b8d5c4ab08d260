//! The ways to get a value without calling a function: constants, variants, and public fields.

use super::lower::{Context, Scope};
use super::names::identifier;
use super::rustdoc::{Fields, Id, Item};
use super::{Api, Function, Syntax, own_type};
use crate::auto::types::{Head, Life, Ty, joined};

/// The public fields of a struct or a variant.
struct Shape {
    fields: Vec<(String, Ty)>,
    is_tuple: bool,
    /// Whether a literal can state them all.
    is_whole: bool,
}

impl Shape {
    fn new(context: &Context<'_>, scope: &mut Scope<'_>, item: &Item, fields: &Fields) -> Self {
        let (ids, is_whole): (Vec<Id>, bool) = match fields {
            Fields::Tuple { tuple } => {
                (tuple.iter().flatten().copied().collect(), tuple.iter().all(Option::is_some))
            }
            Fields::Named { plain } => (plain.fields.clone(), !plain.has_stripped_fields),
            Fields::Unit(_) => (Vec::new(), true),
        };
        let field = |id: &Id| {
            let field = context.docs.index.get(id)?;
            Some((identifier(field.name.as_ref()?), scope.ty(field.inner.struct_field.as_ref()?)))
        };
        let is_open = item.attrs.iter().any(|attribute| attribute.to_string().contains("non_exhaustive"));
        let is_tuple = matches!(fields, Fields::Tuple { .. });
        let is_braced = matches!(fields, Fields::Named { .. }) && ids.is_empty();
        Self {
            fields: ids.iter().filter_map(field).collect(),
            is_tuple: is_tuple && !is_braced,
            is_whole: is_whole && !is_open,
        }
    }

    /// What follows the path in a literal or a pattern.
    fn body(&self) -> String {
        let numbered = self.fields.iter().enumerate();
        match (self.is_tuple, self.is_whole) {
            (true, true) => format!("({})", joined(numbered.map(|(at, _)| format!("#{at}")))),
            (false, true) if self.fields.is_empty() => String::new(),
            _ => {
                let rest = (!self.is_whole).then(|| "..".to_owned());
                format!(
                    " {{ {} }}",
                    joined(numbered.map(|(at, (name, _))| format!("{name}: #{at}")).chain(rest))
                )
            }
        }
    }

    fn types(&self) -> Vec<Ty> {
        self.fields.iter().map(|(_, ty)| ty.clone()).collect()
    }
}

impl Api {
    /// Adds the item if it is a constant or a static. `before` is its path, or what comes before its name.
    pub(super) fn add_constant(
        &mut self,
        mut scope: Scope<'_>,
        item: &Item,
        owner: Option<&Ty>,
        before: &str,
    ) {
        let inner = &item.inner;
        let typed = inner.constant.as_ref().or(inner.assoc_const.as_ref()).or(inner.a_static.as_ref());
        let Some(ty) = typed.filter(|typed| !typed.is_mutable).and_then(|typed| typed.ty.as_ref()) else {
            return;
        };
        let (output, name) = (scope.ty(ty), identifier(item.name.as_deref().unwrap_or_default()));
        let code = if owner.is_some() { format!("{before}::{name}") } else { before.to_owned() };
        let forever = |to| Ty::Of(Head::Ref { is_mut: false, life: Life::Static }, vec![to]);
        let (code, output) = match output {
            Ty::Of(Head::Ref { .. }, mut to) => (code, forever(to.remove(0))),
            output if inner.a_static.is_some() => (format!("&{code}"), forever(output)),
            output => (code, output),
        };
        self.functions.push(Function {
            output,
            ..Function::new(item, scope.scheme, owner.cloned(), Syntax::Template(code))
        });
    }

    pub(super) fn add_data(&mut self, context: &Context<'_>, item: &Item, path: &str) {
        self.add_constant(Scope::new(context), item, None, path);
        let Some(data) = item.inner.data() else { return };
        let mut scope = Scope::new(context);
        let owner = own_type(&mut scope, context, item, &data.generics);
        let mut add = |item: &Item, scope: &Scope<'_>, syntax, inputs, output| {
            let plain = Function::new(item, scope.scheme.clone(), Some(owner.clone()), syntax);
            self.functions.push(Function { inputs, output, ..plain });
        };
        for variant in data.variants.iter().filter_map(|id| context.docs.index.get(id)) {
            let (Some(name), Some(fields)) = (&variant.name, &variant.inner.variant) else { continue };
            let (mut scope, name) = (scope.clone(), identifier(name));
            let shape = Shape::new(context, &mut scope, variant, &fields.kind);
            if shape.is_whole {
                add(
                    variant,
                    &scope,
                    Syntax::Template(format!("#P::{name}{}", shape.body())),
                    shape.types(),
                    owner.clone(),
                );
            }
            let pattern = Syntax::Pattern(format!("{path}::{name}{}", shape.body()));
            add(variant, &scope, pattern, vec![owner.clone()], Ty::Of(Head::Tuple, shape.types()));
        }
        let Some(fields) = &data.kind else { return };
        let shape = Shape::new(context, &mut scope, item, fields);
        if shape.is_whole {
            add(item, &scope, Syntax::Template(format!("#P{}", shape.body())), shape.types(), owner.clone());
        }
        for (name, ty) in &shape.fields {
            let (shared, unique) = (owner.clone().borrowed(false), owner.clone().borrowed(true));
            add(
                item,
                &scope,
                Syntax::Template(format!("&#0.{name}")),
                vec![shared],
                ty.clone().borrowed(false),
            );
            add(
                item,
                &scope,
                Syntax::Template(format!("#0.{name} = #1")),
                vec![unique, ty.clone()],
                Ty::UNIT,
            );
        }
    }
}
