//! The output in a base case, such as an empty list: a literal, or a small formula of the other arguments.
//!
//! Most relations are as true of a function that returns a constant as of the right one. A base case is not.

use std::cmp::Ordering;

use super::compare::all_pairs;
use super::types::{
    STRING, is_collection, option_content, sequence_element, tuple_fields, types_inside, vec_element,
};
use super::{IntOrFloat, NumberType, Term, TermNames, TermValues, Variable};
use crate::input::listed;
use crate::support::CollectVec;
use crate::value::Value;

/// Longer lists and strings are not written out.
const MAX_ELEMENTS: usize = 3;
const MAX_CHARS: usize = 20;
/// How many variables are tried in pairs.
const MAX_PAIRED: usize = 12;

/// One way to write a value. Each `usize` is the number of a [`Variable`].
enum BaseFormula {
    Literal(Value),
    Copy(usize),
    /// A list of numbers, each cast to this type.
    Cast(usize, NumberType),
    Number(Term, NumberType),
    /// A comparison, which is converted to 0 or 1 if there is a number type.
    Compared(usize, &'static str, usize, Option<NumberType>),
    IsEmpty(usize),
}

/// A value that is always built in the same way, such as `Some(_)`, with formulas for its parts.
struct Constructor {
    open: String,
    close: &'static str,
    variant: Option<String>,
    parts: Vec<FormulaSet>,
}

/// All the ways to write an output, or a part of one, that no case has refuted yet. The simplest come first.
pub(super) struct FormulaSet {
    type_name: &'static str,
    formulas: Vec<BaseFormula>,
    constructor: Option<Constructor>,
}

#[inline]
fn is_primitive(type_name: &'static str) -> bool {
    NumberType::of(type_name).is_some() || matches!(type_name, "bool" | "char")
}

#[inline]
fn terms(ty: NumberType, variables: &[Variable]) -> Vec<Term> {
    let numbers = Term::variables(variables, ty);
    let mut terms = numbers.clone();
    let mut operators = vec!["+", "-", "*", "/", "%", "min", "max"];
    operators.extend(["saturating_sub", "abs_diff"].into_iter().filter(|_| !ty.is_signed()));
    for a in &numbers {
        if ty.is_signed() {
            terms.extend([Term::Negated, Term::Absolute].map(|unary| unary(Box::new(a.clone()))));
        }
        let literals = [("max", 0), ("min", 0), ("min", 1), ("+", 1), ("-", 1), ("*", 2), ("/", 2), ("%", 2)];
        terms.extend(literals.map(|(operator, n)| a.join(operator, &Term::Literal(n))));
        terms.extend(["-", "/", "%"].map(|operator| Term::Literal(1).join(operator, a)));
        terms.push(a.join("*", a));
    }
    for (at, b) in numbers.iter().enumerate().take(MAX_PAIRED) {
        for a in &numbers[..at] {
            terms.extend(operators.iter().flat_map(|operator| [a.join(operator, b), b.join(operator, a)]));
            terms.extend(ty.is_signed().then(|| Term::Absolute(Box::new(a.join("-", b)))));
        }
    }
    terms
}

#[inline]
fn comparisons(ty: Option<NumberType>, variables: &[Variable]) -> Vec<BaseFormula> {
    let ordered_type = |at: usize| {
        let Variable { type_name, is_owned, .. } = variables[at];
        (is_owned && is_primitive(type_name) && type_name != "bool").then_some(type_name)
    };
    let pairs = (0..variables.len().min(2 * MAX_PAIRED)).flat_map(|b| (0..b).map(move |a| (a, b)));
    let pairs = pairs.filter(|&(a, b)| ordered_type(a).is_some() && ordered_type(a) == ordered_type(b));
    let operators = ["==", "!=", "<", "<=", ">", ">="];
    pairs.flat_map(|(a, b)| operators.map(|operator| BaseFormula::Compared(a, operator, b, ty))).collect_vec()
}

impl BaseFormula {
    #[inline]
    fn all(type_name: &'static str, first: &Value, variables: &[Variable]) -> Vec<Self> {
        let with_type = |wanted: &dyn Fn(&'static str) -> bool| -> Vec<usize> {
            (0..variables.len()).filter(|&at| wanted(variables[at].type_name)).collect_vec()
        };
        let number_element = |name| vec_element(name).and_then(NumberType::of);
        let is_literal = match first {
            Value::Float(x) => is_primitive(type_name) && x.value.is_finite(),
            Value::List(_, chars) => matches!(type_name, STRING | "&str") && chars.len() <= MAX_CHARS,
            _ => is_primitive(type_name),
        };
        let mut all = Vec::from_iter(is_literal.then(|| Self::Literal(first.clone())));
        all.extend(with_type(&|name| name == type_name).into_iter().map(Self::Copy));
        if let Some(ty) = NumberType::of(type_name) {
            all.extend(terms(ty, variables).into_iter().map(|term| Self::Number(term, ty)));
            all.extend(comparisons(Some(ty), variables));
        } else if type_name == "bool" {
            all.extend(with_type(&is_collection).into_iter().map(Self::IsEmpty));
            all.extend(comparisons(None, variables));
        } else if let Some(ty) = number_element(type_name) {
            let number_lists = with_type(&|name| number_element(name).is_some());
            all.extend(number_lists.into_iter().map(|at| Self::Cast(at, ty)));
        }
        all
    }

    #[inline]
    fn gives(&self, new: &Value, values: &TermValues<'_>) -> Option<bool> {
        match self {
            Self::Literal(value) => values.allowance.is_same(value, new).ok(),
            Self::Copy(at) => values.allowance.is_same(&*values.variable(*at)?, new).ok(),
            Self::Cast(at, ty) => {
                let is_same = |a: &Value, b: &Value| {
                    values.allowance.is_same_number(IntOrFloat::of(b, *ty)?, IntOrFloat::of(a, *ty)?)
                };
                all_pairs(values.variable(*at)?.children().iter(), new.children(), is_same).ok()
            }
            Self::Number(term, ty) => term.gives(new, values, *ty).ok(),
            Self::Compared(a, operator, b, ty) => {
                let is_true = match values.variable(*a)?.natural(&*values.variable(*b)?) {
                    Ordering::Less => matches!(*operator, "!=" | "<" | "<="),
                    Ordering::Equal => matches!(*operator, "==" | "<=" | ">="),
                    Ordering::Greater => matches!(*operator, "!=" | ">" | ">="),
                };
                Some(*new == ty.map_or(Some(Value::Bool(is_true)), |ty| ty.literal(is_true.into()))?)
            }
            Self::IsEmpty(at) => Some(*new == Value::Bool(values.variable(*at)?.children().is_empty())),
        }
    }

    #[inline]
    fn text(&self, type_name: &'static str, variables: &[Variable]) -> String {
        let name = |at: &usize| &variables[*at].text;
        match self {
            Self::Literal(text) if type_name == STRING && text.children().is_empty() => {
                "String::new()".to_owned()
            }
            Self::Literal(text) if type_name == STRING => format!("String::from({text})"),
            Self::Literal(Value::Float(x)) if x.value == 0.0 => "0.0".to_owned(),
            Self::Literal(value) => value.to_string(),
            Self::Copy(at) if variables[*at].is_owned && is_primitive(type_name) => name(at).clone(),
            Self::Copy(at) => format!("{}.to_owned()", name(at)),
            Self::Cast(at, ty) => {
                format!("{}.iter().map(|&each| each as {}).collect::<Vec<_>>()", name(at), ty.0)
            }
            Self::Number(term, ty) => term.text(&TermNames { variables, ..TermNames::default() }, *ty),
            Self::Compared(a, operator, b, None) => format!("{} {operator} {}", name(a), name(b)),
            Self::Compared(a, operator, b, Some(ty)) => {
                format!("{}::from({} {operator} {})", ty.0, name(a), name(b))
            }
            Self::IsEmpty(at) => format!("{}.is_empty()", name(at)),
        }
    }
}

impl Constructor {
    #[inline]
    fn of(type_name: &'static str, first: &Value, variables: &[Variable]) -> Option<Self> {
        let (values, variant) = (first.children(), first.variant().map(str::to_owned));
        let (open, close, types) = if let Some(types) = tuple_fields(type_name) {
            ("(".to_owned(), ")", types)
        } else if let Some(element) = sequence_element(type_name).filter(|_| values.len() <= MAX_ELEMENTS) {
            let (open, close) =
                if type_name == STRING { ("String::from_iter([", "])") } else { ("vec![", "]") };
            (open.to_owned(), close, vec![element; values.len()])
        } else {
            let result_types = || types_inside(type_name, "core::result::Result<", '>');
            let types = option_content(type_name).map(|content| vec![content]).or_else(result_types)?;
            match first.variant()? {
                "None" => ("None".to_owned(), "", Vec::new()),
                variant => (format!("{variant}("), ")", vec![*types.get(usize::from(variant == "Err"))?]),
            }
        };
        let parts =
            types.iter().zip(values).map(|(name, part)| FormulaSet::new(name, part, variables)).collect_vec();
        (types.len() == values.len()).then_some(Self { open, close, variant, parts })
    }
}

impl FormulaSet {
    /// `first` is an output of this type. It must still be passed to `refine`.
    #[inline]
    pub(super) fn new(type_name: &'static str, first: &Value, variables: &[Variable]) -> Self {
        let formulas = BaseFormula::all(type_name, first, variables);
        Self { type_name, formulas, constructor: Constructor::of(type_name, first, variables) }
    }

    /// Drops the formulas that do not give this output. Returns false if none is left.
    #[inline]
    pub(super) fn refine(&mut self, new: &Value, values: &TermValues<'_>) -> bool {
        self.formulas.retain(|formula| formula.gives(new, values) == Some(true));
        self.constructor.take_if(|Constructor { variant, parts, .. }| {
            variant.as_deref() != new.variant()
                || parts.len() != new.children().len()
                || !parts.iter_mut().zip(new.children()).all(|(part, new)| part.refine(new, values))
        });
        !self.formulas.is_empty() || self.constructor.is_some()
    }

    #[inline]
    pub(super) fn is_constant(&self) -> bool {
        match self.formulas.first() {
            Some(formula) => matches!(formula, BaseFormula::Literal(_)),
            None => self.constructor.iter().flat_map(|constructor| &constructor.parts).all(Self::is_constant),
        }
    }

    /// The simplest formula that is left.
    #[inline]
    pub(super) fn text(&self, variables: &[Variable]) -> String {
        match (self.formulas.first(), &self.constructor) {
            (None, Some(Constructor { open, close, parts, .. })) => {
                listed(open, parts.iter().map(|part| part.text(variables)), close)
            }
            (formula, _) => formula.map_or(String::new(), |formula| formula.text(self.type_name, variables)),
        }
    }
}
