//! Walking over the types and expressions in a piece of syntax.

use syn::visit_mut::{self, VisitMut};
use syn::{Expr, GenericArgument, Lifetime, TraitBound, Type};

/// What to do on a walk. Implement this and not `VisitMut`: each impl of that compiles the whole of syn's walk again, in
/// every user's build.
pub(crate) trait Visitor {
    fn enter_type(&mut self, _: &mut Type) {}
    /// Comes after the types within this one.
    fn leave_type(&mut self, _: &mut Type) {}
    fn enter_lifetime(&mut self, _: &mut Lifetime) {}
    fn enter_bound(&mut self, _: &mut TraitBound) {}
    fn enter_argument(&mut self, _: &mut GenericArgument) {}

    /// Returns whether to go on into the expression.
    fn enter_expr(&mut self, _: &mut Expr) -> bool {
        true
    }
}

/// The walk that calls `visitor`.
pub(crate) fn walk(visitor: &mut dyn Visitor) -> impl VisitMut {
    Walk(visitor)
}

struct Walk<'a>(&'a mut dyn Visitor);

impl VisitMut for Walk<'_> {
    fn visit_type_mut(&mut self, ty: &mut Type) {
        self.0.enter_type(ty);
        visit_mut::visit_type_mut(self, ty);
        self.0.leave_type(ty);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        self.0.enter_lifetime(lifetime);
    }

    fn visit_trait_bound_mut(&mut self, bound: &mut TraitBound) {
        self.0.enter_bound(bound);
        visit_mut::visit_trait_bound_mut(self, bound);
    }

    fn visit_generic_argument_mut(&mut self, argument: &mut GenericArgument) {
        self.0.enter_argument(argument);
        visit_mut::visit_generic_argument_mut(self, argument);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if self.0.enter_expr(expr) {
            visit_mut::visit_expr_mut(self, expr);
        }
    }
}
