//! The laws that are tried for one leaf of the output, the simplest first.

use std::cmp::Ordering;

use super::law::{Law, Measure};
use super::moves::Kind;
use super::shape::{Leaf, Numeric, STRING};
use super::term::Term;

/// What a law may refer to.
pub(super) struct Context {
    pub(super) kind: Kind,
    /// The name of the operand's type.
    pub(super) operand: &'static str,
    /// Whether the operand is one that is not drawn.
    pub(super) is_given: bool,
    /// Whether the target has a length.
    pub(super) is_list: bool,
    /// Whether the function can be called on what was appended.
    pub(super) can_call: bool,
    /// The atoms that are numbers.
    pub(super) others: Vec<(usize, Numeric)>,
}

fn terms(context: &Context, own: Numeric) -> Vec<Term> {
    let old = |operator, other: &Term| Term::Old.join(operator, other.clone());
    let both = |amount: Term| [old("+", &amount), old("-", &amount)];
    let mut terms = Vec::from_iter(own.is_signed().then(|| Term::Negated(Box::new(Term::Old))));
    if context.is_given {
        terms.extend(both(Term::Literal(1)).into_iter().chain([old("*", &Term::Literal(2))]));
        return terms;
    }
    let operand = Numeric::of(context.operand).filter(|from| own.is_float() || !from.is_float());
    match (context.kind, operand.map(|from| (from, Term::Operand(from)))) {
        (Kind::Additive, Some((_, c))) => {
            let others = context.others.iter().filter(|(_, from)| own.is_float() || !from.is_float());
            let factors = others.map(|&(at, from)| Term::Atom(at, from));
            let factors = factors.chain(context.is_list.then_some(Term::Length)).chain([Term::Literal(2)]);
            terms.extend(
                both(c.clone())
                    .into_iter()
                    .chain(factors.flat_map(|factor| both(c.clone().join("*", factor)))),
            );
        }
        (Kind::Multiplicative, Some((from, k))) => {
            let square = old("*", &k).join("*", k.clone());
            terms.extend([old("*", &k), square.clone(), square.join("*", k.clone())]);
            terms.extend(from.is_signed().then(|| old("*", &Term::Magnitude(from))));
            terms.extend(context.is_list.then(|| old("*", &Term::Power(from))));
            terms.extend(own.is_float().then(|| old("/", &k)));
        }
        (Kind::Inclusive | Kind::Exclusive, x) => {
            terms.extend(both(Term::Literal(1)));
            if let Some((from, x)) = x {
                let amounts = [x.clone(), x.clone().join("*", x.clone())]
                    .into_iter()
                    .chain(from.is_signed().then_some(Term::Magnitude(from)));
                terms.extend(
                    amounts.flat_map(both).chain(["*", "min", "max"].map(|operator| old(operator, &x))),
                );
            }
        }
        (Kind::Compositional, _) => {
            terms.push(old("+", &Term::AppendedLength));
            terms.extend(
                ["+", "*", "min", "max"]
                    .into_iter()
                    .filter(|_| context.can_call)
                    .map(|operator| old(operator, &Term::Appended)),
            );
        }
        _ if context.is_list => {
            terms.extend([
                Term::Length.join("-", Term::Old),
                Term::Length.join("-", Term::Literal(1)).join("-", Term::Old),
            ]);
        }
        _ => {}
    }
    terms
}

pub(super) fn laws(leaf: Leaf, context: &Context) -> Vec<Law> {
    let appends = context.kind == Kind::Compositional && context.can_call && !context.is_given;
    let mut laws = vec![Law::Same];
    match leaf {
        Leaf::Number(own) => laws.extend(terms(context, own).into_iter().map(|term| Law::Number(term, own))),
        Leaf::Bool => laws.extend(
            ["!", "&&", "||"][..if appends { 3 } else { 1 }].iter().map(|operator| Law::Logic(operator)),
        ),
        Leaf::String => {
            laws.extend([Law::Each(None, true)].into_iter().chain(appends.then_some(Law::Concatenated)));
        }
        Leaf::List(element) => {
            let own = Numeric::of(element);
            let terms = own
                .filter(|_| context.kind.is_arithmetic())
                .into_iter()
                .flat_map(|own| terms(context, own).into_iter().map(move |term| (term, own)));
            laws.push(Law::Each(None, true));
            laws.extend(
                terms.flat_map(|term| [false, true].map(|reversed| Law::Each(Some(term.clone()), reversed))),
            );
            laws.extend(appends.then_some(Law::Concatenated));
            let is_ordered = own.map_or(matches!(element, "char" | "bool" | STRING), |own| !own.is_float());
            laws.extend(is_ordered.then_some(Law::Permuted));
        }
        Leaf::Counted => {}
        Leaf::Other => return laws,
    }
    laws.extend(weaker_laws(leaf, context));
    laws
}

/// Those that only say something about the leaf.
fn weaker_laws(leaf: Leaf, context: &Context) -> Vec<Law> {
    let mut laws = Vec::new();
    let context = &Context { can_call: false, others: Vec::new(), ..*context };
    let measured = |measure: Measure| {
        let terms = [Term::Old].into_iter().chain(terms(context, measure.numeric()));
        terms.map(move |term| Law::Measured(measure, term))
    };
    let item = match leaf {
        Leaf::List(element) => element,
        Leaf::String => "char",
        _ => "",
    };
    if !matches!(leaf, Leaf::Number(_) | Leaf::Bool) {
        laws.extend(measured(Measure::Length));
    }
    // These need a closure, which does not allow for rounding.
    let is_exact = !matches!(leaf, Leaf::Bool | Leaf::Number(Numeric("f32" | "f64")));
    for is_strict in [true, false].into_iter().filter(|&is_strict| is_exact || !is_strict) {
        laws.extend(
            [Ordering::Greater, Ordering::Less].map(|direction| Law::Monotonic(direction, is_strict)),
        );
    }
    if context.kind == Kind::Inclusive {
        laws.extend(is_exact.then_some(Law::Near));
        laws.extend((item == context.operand).then_some(Law::Contains));
    }
    if let Some(own) = Numeric::of(item).filter(|own| !own.is_float()) {
        laws.extend(measured(Measure::Sum(own)));
        let factor = Numeric::of(context.operand).filter(|_| context.kind == Kind::Multiplicative);
        laws.extend(
            factor.map(|k| Law::Measured(Measure::Product(own), Term::Old.join("*", Term::Operand(k)))),
        );
    }
    laws
}
