//! Constant folding of well-typed expressions in one integer argument, which must keep the value.
//!
//! Fault: a `let` whose value is not constant does not hide an outer constant of the same name.
//!
//! Least input: five nodes. A name is bound to a constant, bound again to the argument, and then read.

use Expr::{Add, Argument, Constant, If, Less, Let, Variable};
use Value::{Bool, Int};

#[derive(Clone, Copy, Debug, PartialEq, morphcheck::Input)]
enum Value {
    Int(i32),
    Bool(bool),
}

#[derive(Clone, Debug, morphcheck::Input)]
enum Expr {
    Constant(Value),
    Argument,
    Variable(u8),
    Add(Box<Expr>, Box<Expr>),
    Less(Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    Let(u8, Box<Expr>, Box<Expr>),
}

fn lookup<T: Copy>(scope: &[(u8, T)], name: u8) -> Option<T> {
    scope.iter().rfind(|binding| binding.0 == name).map(|binding| binding.1)
}

/// The value, if the expression is well typed. Both branches of an `if` are checked.
fn evaluate(expr: &Expr, argument: i32, scope: &[(u8, Value)]) -> Option<Value> {
    let value = |expr| evaluate(expr, argument, scope);
    let int = |expr| if let Int(number) = value(expr)? { Some(number) } else { None };
    match expr {
        Constant(constant) => Some(*constant),
        Argument => Some(Int(argument)),
        Variable(name) => lookup(scope, *name),
        Add(a, b) => Some(Int(int(a)?.wrapping_add(int(b)?))),
        Less(a, b) => Some(Bool(int(a)? < int(b)?)),
        If(condition, yes, no) => match (value(condition)?, value(yes)?, value(no)?) {
            (Bool(holds), yes @ Int(_), no @ Int(_)) | (Bool(holds), yes @ Bool(_), no @ Bool(_)) => {
                Some(if holds { yes } else { no })
            }
            _ => None,
        },
        Let(name, bound, body) => evaluate(body, argument, &[scope, &[(*name, value(bound)?)]].concat()),
    }
}

/// `known` holds each name in scope, with its value if that is constant.
fn simplify(expr: &Expr, known: &[(u8, Option<Value>)]) -> Expr {
    let inner = |expr| simplify(expr, known);
    match expr {
        Constant(_) | Argument => expr.clone(),
        Variable(name) => lookup(known, *name).flatten().map_or(Variable(*name), Constant),
        Add(a, b) => match (inner(a), inner(b)) {
            (Constant(Int(a)), Constant(Int(b))) => Constant(Int(a.wrapping_add(b))),
            (Constant(Int(0)), other) | (other, Constant(Int(0))) => other,
            (a, b) => Add(a.into(), b.into()),
        },
        Less(a, b) => match (inner(a), inner(b)) {
            (Constant(Int(a)), Constant(Int(b))) => Constant(Bool(a < b)),
            (a, b) => Less(a.into(), b.into()),
        },
        If(condition, yes, no) => match inner(condition) {
            Constant(Bool(holds)) => inner(if holds { yes } else { no }),
            condition => If(condition.into(), inner(yes).into(), inner(no).into()),
        },
        Let(name, bound, body) => match inner(bound) {
            Constant(value) => simplify(body, &[known, &[(*name, Some(value))]].concat()),
            bound if crate::is_buggy() => Let(*name, bound.into(), inner(body).into()),
            bound => Let(*name, bound.into(), simplify(body, &[known, &[(*name, None)]].concat()).into()),
        },
    }
}

fn agree(a: &Expr, b: &Expr) -> bool {
    [i32::MIN, -1, 0, 1, i32::MAX].into_iter().all(|x| evaluate(a, x, &[]) == evaluate(b, x, &[]))
}

#[morphcheck::metamorphic(
    requires(evaluate(expr, 0, &[]).is_some()),
    ensures(agree(&out, expr)),
    runtime = false,
)]
fn fold(expr: &Expr) -> Expr {
    simplify(expr, &[])
}

#[test]
fn the_fault_is_real() {
    let expr = Let(0, Constant(Int(0)).into(), Let(0, Argument.into(), Variable(0).into()).into());
    assert!(evaluate(&expr, 0, &[]).is_some());
    assert_eq!(!agree(&fold(&expr), &expr), crate::is_buggy());
}
