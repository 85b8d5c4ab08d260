//! Reading a method: which of its arguments are objects, and what it returns.

use quote::{ToTokens, format_ident};
use syn::ext::IdentExt;
use syn::{Ident, Safety, Type};

use super::Method;
use super::block::Owner;
use crate::code::compact;
use crate::collect::CollectVec;
use crate::emit::names;
use crate::errors::Errors;
use crate::model::bounds::Guesser;
use crate::model::clauses::Types;
use crate::model::generics::parameter_names;
use crate::model::signature::{Argument, Instance, Setting, instances};
use crate::model::stated::Example;
use crate::model::stored::StoredForm;
use crate::model::types::{name_and_types, ungrouped};
use crate::model::validate::domains;

/// The most objects that a method may take. The library has the same limit.
const MAX_OBJECTS: usize = 4;

/// How a method takes an object. The variants are named as in `__private::Access`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Shared,
    Unique,
    Owned,
}

/// What a method returns. The variants are named as in `__private::Returns`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Returns {
    Nothing,
    Other,
    Object,
    Option,
    Result,
}

/// An argument of the type under test.
#[derive(Clone, Copy)]
pub(super) struct Object {
    /// The position among the call's objects.
    pub(super) nth: usize,
    pub(super) access: Access,
}

impl Object {
    /// The variable that holds the object.
    pub(super) fn slot(self) -> Ident {
        format_ident!("__object{}", self.nth)
    }
}

/// Why a signature rules out a call. The variants are named as in `__private::SkipReason`.
#[derive(Clone, Copy, Debug)]
pub(super) enum SkipReason {
    Unsafe,
    Generic,
    Argument,
    Objects,
}

/// What sequences do with a method.
pub(super) enum MethodUse<'a> {
    Called(Box<Call<'a>>),
    /// The method's signature rules out a call.
    Skipped(SkipReason),
    /// The method neither takes nor returns an object.
    Unrelated,
}

/// A method in one instance of its block.
pub(super) struct Call<'a> {
    pub(super) owner: &'a Owner<'a>,
    pub(super) method: &'a Method,
    pub(super) instance: Instance,
    /// For each argument, the object that it is, if any.
    objects: Vec<Option<Object>>,
}

impl Owner<'_> {
    pub(super) fn is_object(&self, ty: &Type) -> bool {
        compact(ty) == compact(&self.instance.owner)
    }

    fn access(&self, form: &StoredForm) -> Option<Access> {
        let (inner, access) = match form {
            StoredForm::Shared { inner, .. } => (&**inner, Access::Shared),
            StoredForm::Unique(inner) => (&**inner, Access::Unique),
            _ => (form, Access::Owned),
        };
        matches!(inner, StoredForm::AsDeclared(ty) | StoredForm::NamedPath(ty) if self.is_object(ty))
            .then_some(access)
    }

    /// The values of this instance, those that the block states for the method's parameters, and the method's own.
    fn types(&self, method: &Method) -> Types {
        let (own, stated) = (method.clauses.types.first(), self.clauses.types.get(self.number));
        let is_open = |name: &Ident| {
            parameter_names(&method.item.sig.generics).contains(&name)
                && own.is_none_or(|own| own.values.iter().all(|(known, _)| known != name))
        };
        let of_block = stated.iter().flat_map(|types| &types.values).filter(|(name, _)| is_open(name));
        let values =
            self.instance.values.iter().chain(of_block).chain(own.iter().flat_map(|own| &own.values));
        Types {
            keyword: own.map_or(method.name(), |own| &own.keyword).clone(),
            values: values.cloned().collect_vec(),
        }
    }
}

impl<'a> Call<'a> {
    pub(super) fn classify(owner: &'a Owner<'a>, method: &'a Method, errors: &mut Errors) -> MethodUse<'a> {
        // A method that cannot be called is an error only if it has clauses, which would go unused.
        let (signature, has_clauses) = (&method.item.sig, !method.clauses.words.is_empty());
        if matches!(signature.safety, Safety::Unsafe(_)) && !has_clauses {
            return MethodUse::Skipped(SkipReason::Unsafe);
        }
        let mut ignored = Errors::default();
        let signature_errors = if has_clauses { &mut *errors } else { &mut ignored };
        let guesser = Guesser { krate: owner.krate, tries_anything: !has_clauses };
        let setting = Setting { owner: Some(owner.block), guesser, keeps_objects: true };
        let Some(mut instance) =
            instances(signature, setting, &[owner.types(method)], signature_errors).pop()
        else {
            let is_generic = signature.generics.const_params().next().is_some();
            return MethodUse::Skipped(if is_generic { SkipReason::Generic } else { SkipReason::Argument });
        };
        instance.choose_routes(&method.clauses);
        domains(&method.clauses, &instance.arguments, method.name(), errors);
        let mut numbers = 0..;
        let objects = instance.arguments.iter().map(|argument| {
            let access = owner.access(&argument.form)?;
            Some(Object { nth: numbers.next()?, access })
        });
        let call = Call { owner, method, objects: objects.collect_vec(), instance };
        call.forbid_consumed(errors);
        for name in method.clauses.examples.iter().flat_map(Example::names) {
            if call.objects().any(|(object, _)| name.unraw() == object.name) {
                errors.at(
                    name,
                    format!(
                        "`{name}` is an object, which earlier calls build; give the example to a constructor"
                    ),
                );
            }
        }
        call.validate_reference(errors);
        match call.objects().count() {
            0 if signature.receiver().is_some() => MethodUse::Skipped(SkipReason::Objects),
            0 if matches!(call.returns(), Returns::Nothing | Returns::Other) => MethodUse::Unrelated,
            0..=MAX_OBJECTS => MethodUse::Called(Box::new(call)),
            _ => MethodUse::Skipped(SkipReason::Objects),
        }
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = (&Argument, Option<Object>)> {
        self.instance.arguments.iter().zip(self.objects.iter().copied())
    }

    /// The arguments that come from the pool of objects.
    pub(super) fn objects(&self) -> impl Iterator<Item = (&Argument, Object)> {
        self.arguments().filter_map(|(argument, object)| Some((argument, object?)))
    }

    /// The arguments that are drawn.
    pub(super) fn values(&self) -> impl Iterator<Item = &Argument> {
        self.arguments().filter(|(_, object)| object.is_none()).map(|(argument, _)| argument)
    }

    /// The return type without any `Option` or `Result` around it, and its `Returns` if that inner type were an object.
    pub(super) fn output(&self) -> Option<(&Type, Returns)> {
        let ty = ungrouped(self.instance.output.as_ref()?);
        let Type::Path(path) = ty else { return Some((ty, Returns::Object)) };
        let (name, types) = name_and_types(&path.path);
        Some(match (name.as_str(), types.first()) {
            _ if self.owner.is_object(ty) => (ty, Returns::Object),
            ("Option", Some(inner)) => (inner, Returns::Option),
            ("Result", Some(inner)) => (inner, Returns::Result),
            _ => (ty, Returns::Object),
        })
    }

    pub(super) fn returns(&self) -> Returns {
        match self.output() {
            None => Returns::Nothing,
            Some((ty, returns)) if self.owner.is_object(ty) => returns,
            Some(_) => Returns::Other,
        }
    }

    /// The method's name in reports and files.
    pub(super) fn name(&self) -> String {
        let traits = self
            .owner
            .block
            .trait_
            .iter()
            .map(|(path, _)| names::words(path.to_token_stream(), &[]).join("_"));
        traits.chain([self.method.name().unraw().to_string()]).collect_vec().join("__")
    }
}
