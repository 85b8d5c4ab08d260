//! Which ranges bind real calls outside tests, where a domain may name items that do not exist.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::visit_mut::VisitMut;
use syn::{BinOp, Expr, Ident, Type};

use super::scope::Scope;
use crate::code::{plain_name, without_parens};
use crate::domain::Domain;
use crate::model::signature::find;
use crate::walk::{Visitor, walk};

const NUMBER_TYPES: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64 char";

fn is_number_type(name: &Ident) -> bool {
    NUMBER_TYPES.split(' ').any(|known| name == known)
}

impl Scope<'_> {
    /// The constants in the ends of a range. `None` unless all else in them exists in every build.
    pub(super) fn constants_in_range(&self, domain: &Domain) -> Option<Vec<Ident>> {
        let Expr::Range(range) = without_parens(&domain.0.expr) else { return None };
        let mut constants = Vec::new();
        let mut ends = range.start.iter().chain(&range.end);
        ends.all(|end| self.is_portable(end, Some(&mut constants))).then_some(constants)
    }

    /// `constants` is `None` where a missing one could not be given the argument's type.
    fn is_portable(&self, expr: &Expr, mut constants: Option<&mut Vec<Ident>>) -> bool {
        match without_parens(expr) {
            Expr::Lit(_) => true,
            Expr::Unary(unary) => self.is_portable(&unary.expr, constants),
            Expr::Binary(binary) => {
                let keeps_type = matches!(binary.op, BinOp::Add(_) | BinOp::Sub(_) | BinOp::Shl(_))
                    || matches!(&*binary.left, Expr::Lit(_));
                self.is_portable(&binary.left, constants.as_deref_mut())
                    && self.is_portable(&binary.right, constants.filter(|_| keeps_type))
            }
            Expr::Cast(cast) => {
                matches!(&*cast.ty, Type::Path(ty) if ty.path.get_ident().is_some_and(is_number_type))
                    && self.is_portable(&cast.expr, constants.filter(|_| plain_name(&cast.expr).is_some()))
            }
            Expr::Field(field) => self.is_portable(&field.base, None),
            Expr::MethodCall(call) => {
                ["len", "min", "max", "abs", "pow", "saturating_add", "saturating_sub"]
                    .iter()
                    .any(|known| call.method == known)
                    && call.args.iter().chain([&*call.receiver]).all(|part| self.is_portable(part, None))
            }
            Expr::Path(path) => match (path.path.get_ident(), constants) {
                (Some(name), _) if find(&self.instance.arguments, &name.unraw().to_string()).is_some() => {
                    true
                }
                (Some(name), Some(constants)) => {
                    constants.push(name.clone());
                    true
                }
                (Some(_), None) => false,
                (None, _) => {
                    let root = &path.path.segments[0].ident;
                    is_number_type(root) || root == "std" || root == "core"
                }
            },
            _ => false,
        }
    }
}

/// The range with each constant looked up. If one is missing from this build, the enclosing block `'__range` gives `true`.
pub(super) fn with_constants(domain: &Domain, constants: &[Ident], ty: &TokenStream) -> Domain {
    struct LookUp<'a>(&'a [Ident], &'a TokenStream);

    impl Visitor for LookUp<'_> {
        fn enter_expr(&mut self, expr: &mut Expr) -> bool {
            let Some(name) = plain_name(expr).filter(|name| self.0.contains(name)) else {
                return true;
            };
            // The inner import hides the outer one if the module has the name.
            let ty = self.1;
            let value = quote!({
                use __private::Missing as #name;
                { use self::*; __private::ConstantProbe(#name, ::core::marker::PhantomData::<#ty>).probed() }
            });
            *expr = Expr::Verbatim(quote!((match #value {
                ::core::option::Option::Some(__constant) => __constant,
                ::core::option::Option::None => break '__range true,
            })));
            false
        }
    }

    let mut domain = domain.clone();
    walk(&mut LookUp(constants, ty)).visit_expr_mut(&mut domain.0.expr);
    domain
}
