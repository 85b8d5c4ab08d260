//! Emitting the tests of one function, and its guard for real calls.

mod claims;
mod condition;
mod discover;
mod function;
mod guard;
mod ranges;
mod scope;
mod steps;

use proc_macro2::TokenStream;

use crate::emit::{TestModule, names};
use crate::model::Annotated;
use crate::model::signature::Instance;
pub(super) use guard::{CallGuard, guarded};
use scope::Scope;

pub(super) fn tests(function: &Annotated<'_>, instances: &[Instance]) -> (TokenStream, Option<CallGuard>) {
    let (krate, submodules) = (&function.clauses.krate(), names::submodules(instances));
    let subject = names::subject(function);
    let module = TestModule {
        name: quote::format_ident!("metamorphic_{subject}"),
        subject,
        tests: names::tests(&function.clauses),
        conditions: &function.conditions,
        krate,
        span: function.signature.ident.span(),
    };
    let (mut items, mut guard) = (TokenStream::new(), None);
    for (instance, submodule) in instances.iter().zip(submodules.iter().map(Option::as_ref)) {
        guard = CallGuard::new(function, instance, &module.checks(submodule), krate);
        // With a guard, the checks are defined in release builds too. They are dead code there, but they keep an
        // import that only clauses use from being reported as unused.
        let checks =
            module.define_checks(submodule, guard.is_none(), &Scope { function, instance }.checks(krate));
        items.extend(match &guard {
            Some(guard) => guard.needs.restrict(checks, &module.attributes(false)),
            None => checks,
        });
    }
    items.extend(module.define(&submodules));
    (items, guard)
}
