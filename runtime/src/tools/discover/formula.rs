//! What the output is in a base case, such as an empty list: a literal, or a small formula of the other arguments.
//!
//! Most relations are as true of a constant as of the right function. A base case is not.

use super::atom::Atom;
use super::compare::Allowance;
use super::shape::{Numeric, STRING, element, inside, is_collection, parts, tuple};
use super::term::{Number, Term, Values, Words};
use crate::value::Value;

/// A longer list is not written out.
const LONGEST: usize = 3;
const LONGEST_TEXT: usize = 20;
/// How many numbers are tried in pairs.
const PAIRED: usize = 12;

enum Formula {
    Literal(Value),
    Copy(usize),
    /// A list of numbers, each cast to this type.
    Cast(usize, Numeric),
    Number(Term, Numeric),
    /// Two atoms of one type, compared; as a number if there is a type for it.
    Compared(usize, &'static str, usize, Option<Numeric>),
    IsEmpty(usize),
}

/// An output that is always built alike, as `Some(_)` is.
struct Frame {
    open: String,
    close: &'static str,
    variant: Option<String>,
    parts: Vec<Guess>,
}

/// All the ways to write an output, or a part of one, that no case has refuted yet. The simplest come first.
pub(super) struct Guess {
    /// That of its type.
    name: &'static str,
    formulas: Vec<Formula>,
    frame: Option<Frame>,
}

fn terms(own: Numeric, atoms: &[Atom]) -> Vec<Term> {
    let numbers = atoms.iter().enumerate().filter_map(|(at, atom)| Some((at, atom.numeric()?)));
    let numbers: Vec<Term> = numbers
        .filter(|(_, from)| own.is_float() || !from.is_float())
        .map(|(at, from)| Term::Atom(at, from))
        .collect();
    let mut terms = numbers.clone();
    let mut operators = vec!["+", "-", "*", "/", "%", "min", "max"];
    operators.extend(["saturating_sub", "abs_diff"].into_iter().filter(|_| !own.is_signed()));
    for a in &numbers {
        if own.is_signed() {
            terms.extend([Term::Negated, Term::Absolute].map(|unary| unary(Box::new(a.clone()))));
        }
        let on_left = [("max", 0), ("min", 0), ("min", 1), ("+", 1), ("-", 1), ("*", 2), ("/", 2), ("%", 2)];
        terms.extend(on_left.map(|(operator, n)| a.clone().join(operator, Term::Literal(n))));
        terms.extend(["-", "/", "%"].map(|operator| Term::Literal(1).join(operator, a.clone())));
        terms.push(a.clone().join("*", a.clone()));
    }
    for (at, b) in numbers.iter().enumerate().take(PAIRED) {
        for a in &numbers[..at] {
            terms.extend(operators.iter().flat_map(|operator| {
                [a.clone().join(operator, b.clone()), b.clone().join(operator, a.clone())]
            }));
            terms.extend(own.is_signed().then(|| Term::Absolute(Box::new(a.clone().join("-", b.clone())))));
        }
    }
    terms
}

fn comparisons(own: Option<Numeric>, atoms: &[Atom]) -> Vec<Formula> {
    let is_scalar = |atom: &Atom| atom.is_value && (atom.numeric().is_some() || atom.type_name == "char");
    let pairs = (0..atoms.len().min(2 * PAIRED)).flat_map(|b| (0..b).map(move |a| (a, b)));
    pairs
        .filter(|&(a, b)| {
            is_scalar(&atoms[a]) && is_scalar(&atoms[b]) && atoms[a].type_name == atoms[b].type_name
        })
        .flat_map(|(a, b)| {
            ["==", "!=", "<", "<=", ">", ">="].map(|operator| Formula::Compared(a, operator, b, own))
        })
        .collect()
}

impl Formula {
    fn all(name: &'static str, first: &Value, atoms: &[Atom]) -> Vec<Self> {
        let such = |wanted: &dyn Fn(&Atom) -> bool| -> Vec<usize> {
            (0..atoms.len()).filter(|&at| wanted(&atoms[at])).collect()
        };
        let is_literal = match first {
            Value::Float(x) => Numeric::of(name).is_some() && x.value.is_finite(),
            Value::List(_, chars) => matches!(name, STRING | "&str") && chars.len() <= LONGEST_TEXT,
            _ => Numeric::of(name).is_some() || matches!(name, "bool" | "char"),
        };
        let mut all = Vec::from_iter(is_literal.then(|| Self::Literal(first.clone())));
        all.extend(such(&|atom| atom.type_name == name).into_iter().map(Self::Copy));
        if let Some(own) = Numeric::of(name) {
            all.extend(terms(own, atoms).into_iter().map(|term| Self::Number(term, own)));
            all.extend(comparisons(Some(own), atoms));
        } else if name == "bool" {
            all.extend(such(&|atom| is_collection(atom.type_name)).into_iter().map(Self::IsEmpty));
            all.extend(comparisons(None, atoms));
        } else if let Some(own) = element(name).and_then(Numeric::of) {
            let lists = such(&|atom| element(atom.type_name).and_then(Numeric::of).is_some());
            all.extend(lists.into_iter().map(|at| Self::Cast(at, own)));
        }
        all
    }

    fn holds(&self, new: &Value, values: &Values<'_>, allowance: Allowance) -> Option<bool> {
        let is = |new: &Value, expected: Number, own| {
            Some(allowance.compare(Number::of(new, own).ok()?, expected).ok()?.is_eq())
        };
        match self {
            Self::Literal(value) => allowance.is_same(value, new).ok(),
            Self::Copy(at) => allowance.is_same(&*values.atom(*at)?, new).ok(),
            Self::Cast(at, own) => {
                let list = values.atom(*at)?;
                let mut pairs = list.children().iter().zip(new.children());
                let is_alike = list.children().len() == new.children().len();
                pairs.try_fold(is_alike, |all, (old, new)| {
                    Some(all && is(new, Number::of(old, *own).ok()?, *own)?)
                })
            }
            Self::Number(term, own) => is(new, term.value(values, *own).ok()?, *own),
            Self::Compared(a, operator, b, own) => {
                let order = values.atom(*a)?.natural(&*values.atom(*b)?);
                let is_true = match *operator {
                    "!=" => order.is_ne(),
                    _ => operator.contains(if order.is_lt() {
                        '<'
                    } else if order.is_gt() {
                        '>'
                    } else {
                        '='
                    }),
                };
                Some(*new == own.map_or(Some(Value::Bool(is_true)), |own| own.literal(is_true.into()))?)
            }
            Self::IsEmpty(at) => Some(*new == Value::Bool(values.atom(*at)?.children().is_empty())),
        }
    }

    fn text(&self, name: &'static str, atoms: &[Atom]) -> String {
        match self {
            Self::Literal(text) if name == STRING && text.children().is_empty() => "String::new()".to_owned(),
            Self::Literal(text) if name == STRING => format!("String::from({text})"),
            Self::Literal(Value::Float(x)) if x.value == 0.0 => "0.0".to_owned(),
            Self::Literal(value) => value.to_string(),
            Self::Copy(at)
                if atoms[*at].is_value
                    && (Numeric::of(name).is_some() || matches!(name, "bool" | "char")) =>
            {
                atoms[*at].text.clone()
            }
            Self::Copy(at) => format!("{}.to_owned()", atoms[*at].text),
            Self::Cast(at, own) => {
                format!("{}.iter().map(|&each| each as {}).collect::<Vec<_>>()", atoms[*at].text, own.0)
            }
            Self::Number(term, own) => {
                term.text(&Words { old: "", appended: "", operand: "", target: "", each: "", atoms }, *own)
            }
            Self::Compared(a, operator, b, own) => {
                let condition = format!("{} {operator} {}", atoms[*a].text, atoms[*b].text);
                own.map_or(condition.clone(), |own| format!("{}::from({condition})", own.0))
            }
            Self::IsEmpty(at) => format!("{}.is_empty()", atoms[*at].text),
        }
    }
}

impl Frame {
    fn of(name: &'static str, first: &Value, atoms: &[Atom]) -> Option<Self> {
        let count = first.children().len();
        let (open, close, names) = if let Some(names) = tuple(name) {
            ("(".to_owned(), ")", names)
        } else if let Some(element) = element(name).filter(|_| count <= LONGEST) {
            ("vec![".to_owned(), "]", vec![element; count])
        } else if name == STRING && count <= LONGEST {
            ("String::from_iter([".to_owned(), "])", vec!["char"; count])
        } else {
            let wrapped =
                inside(name, "core::option::Option<", '>').or(inside(name, "core::result::Result<", '>'))?;
            match first.variant()? {
                "None" => ("None".to_owned(), "", Vec::new()),
                variant => {
                    (format!("{variant}("), ")", vec![*parts(wrapped).get(usize::from(variant == "Err"))?])
                }
            }
        };
        let parts =
            names.iter().zip(first.children()).map(|(name, part)| Guess::new(name, part, atoms)).collect();
        (names.len() == count).then(|| Self {
            open,
            close,
            variant: first.variant().map(str::to_owned),
            parts,
        })
    }
}

impl Guess {
    /// For outputs of the type with this name. `first` is one, which is yet to be passed to `refine`.
    pub(super) fn new(name: &'static str, first: &Value, atoms: &[Atom]) -> Self {
        Self { name, formulas: Formula::all(name, first, atoms), frame: Frame::of(name, first, atoms) }
    }

    /// Forgets the ways that do not give this output. False if none is left.
    pub(super) fn refine(&mut self, new: &Value, values: &Values<'_>, allowance: Allowance) -> bool {
        self.formulas.retain(|formula| formula.holds(new, values, allowance) == Some(true));
        self.frame.take_if(|Frame { variant, parts, .. }| {
            variant.as_deref() != new.variant()
                || parts.len() != new.children().len()
                || !parts
                    .iter_mut()
                    .zip(new.children())
                    .all(|(part, new)| part.refine(new, values, allowance))
        });
        !self.formulas.is_empty() || self.frame.is_some()
    }

    pub(super) fn is_constant(&self) -> bool {
        match (self.formulas.first(), &self.frame) {
            (Some(formula), _) => matches!(formula, Formula::Literal(_)),
            (None, frame) => frame.iter().flat_map(|frame| &frame.parts).all(Self::is_constant),
        }
    }

    pub(super) fn text(&self, atoms: &[Atom]) -> String {
        match (self.formulas.first(), &self.frame) {
            (None, Some(Frame { open, close, parts, .. })) => {
                crate::input::listed(open, parts.iter().map(|part| part.text(atoms)), close)
            }
            (formula, _) => formula.map(|formula| formula.text(self.name, atoms)).unwrap_or_default(),
        }
    }
}
