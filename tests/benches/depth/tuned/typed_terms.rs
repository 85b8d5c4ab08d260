//! One step of a simply typed lambda calculus with de Bruijn indices, which must preserve the type.
//!
//! Fault: shifting does not raise its cutoff under a binder, so it also moves bound variables.
//!
//! Least input: six term nodes. A function that returns its argument from under a second binder is applied
//! to an identity function, whose parameter has another type than that binder.

use Term::{Apply, Lambda, Variable};

#[derive(Clone, Debug, PartialEq, morphcheck::Input)]
enum Type {
    Unit,
    Bool,
    Arrow(Box<Type>, Box<Type>),
}

#[derive(Clone, Debug, morphcheck::Input)]
enum Term {
    Unit,
    Bool(bool),
    Variable(usize),
    Lambda(Type, Box<Term>),
    Apply(Box<Term>, Box<Term>),
}

fn lambda(parameter: &Type, body: Term) -> Term {
    Lambda(parameter.clone(), Box::new(body))
}

fn apply(function: Term, argument: Term) -> Term {
    Apply(Box::new(function), Box::new(argument))
}

fn type_of(term: &Term, scope: &[&Type]) -> Option<Type> {
    match term {
        Term::Unit => Some(Type::Unit),
        Term::Bool(_) => Some(Type::Bool),
        Variable(index) => scope.get(*index).copied().cloned(),
        Lambda(parameter, body) => {
            let result = type_of(body, &[&[parameter], scope].concat())?;
            Some(Type::Arrow(Box::new(parameter.clone()), Box::new(result)))
        }
        Apply(function, argument) => match type_of(function, scope)? {
            Type::Arrow(parameter, result) if *parameter == type_of(argument, scope)? => Some(*result),
            _ => None,
        },
    }
}

/// Adds `by` to each index from `cutoff` up.
fn shift(term: &Term, by: usize, cutoff: usize) -> Term {
    match term {
        Variable(index) if *index >= cutoff => Variable(index + by),
        Lambda(parameter, body) => {
            lambda(parameter, shift(body, by, if crate::is_buggy() { cutoff } else { cutoff + 1 }))
        }
        Apply(function, argument) => apply(shift(function, by, cutoff), shift(argument, by, cutoff)),
        _ => term.clone(),
    }
}

/// Puts `value` in place of the variable `depth`, whose binder is gone.
fn substitute(term: &Term, depth: usize, value: &Term) -> Term {
    match term {
        Variable(index) if *index == depth => shift(value, depth, 0),
        Variable(index) if *index > depth => Variable(index - 1),
        Lambda(parameter, body) => lambda(parameter, substitute(body, depth + 1, value)),
        Apply(function, argument) => {
            apply(substitute(function, depth, value), substitute(argument, depth, value))
        }
        _ => term.clone(),
    }
}

/// Reduces the leftmost outermost redex, if there is one.
fn reduce(term: &Term) -> Option<Term> {
    match term {
        Lambda(parameter, body) => Some(lambda(parameter, reduce(body)?)),
        Apply(function, argument) => Some(if let Lambda(_, body) = &**function {
            substitute(body, 0, argument)
        } else if let Some(next) = reduce(function) {
            apply(next, Term::clone(argument))
        } else {
            apply(Term::clone(function), reduce(argument)?)
        }),
        _ => None,
    }
}

#[morphcheck::metamorphic(
    requires(type_of(term, &[]).is_some()),
    ensures(type_of(&out, &[]) == type_of(term, &[])),
    runtime = false,
)]
fn step(term: &Term) -> Term {
    reduce(term).unwrap_or_else(|| term.clone())
}

#[test]
fn the_fault_is_real() {
    let arrow = Type::Arrow(Box::new(Type::Unit), Box::new(Type::Unit));
    let term = apply(lambda(&arrow, lambda(&Type::Bool, Variable(1))), lambda(&Type::Unit, Variable(0)));
    assert!(type_of(&term, &[]).is_some());
    assert_eq!(type_of(&step(&term), &[]) != type_of(&term, &[]), crate::is_buggy());
}
