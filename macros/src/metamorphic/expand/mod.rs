//! Emitting the tests of one function, and its guard for real calls.

mod claims;
mod discover;
mod function;
mod guard;
mod scope;
mod steps;

use proc_macro2::TokenStream;

use crate::emit::{TestModule, names};
use crate::model::Annotated;
use crate::model::signature::Instance;
pub(super) use guard::{Guard, guarded};
use scope::Scope;

pub(super) fn tests(function: &Annotated<'_>, instances: &[Instance]) -> (TokenStream, Option<Guard>) {
    let (krate, levels) = (&function.clauses.krate(), names::levels(instances));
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
    for (instance, level) in instances.iter().zip(levels.iter().map(Option::as_ref)) {
        guard = Guard::new(function, instance, &module.checks(level), krate);
        // With a guard, in release builds too, where it is dead code: imports that only clauses use stay used.
        items.extend(module.define_checks(
            level,
            guard.is_none(),
            &Scope { function, instance }.checks(krate),
        ));
    }
    items.extend(module.define(&levels));
    (items, guard)
}
