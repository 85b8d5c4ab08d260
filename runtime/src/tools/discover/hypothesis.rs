//! What may be true of the new output under one transformation, and which of that is worth trying.

use std::cmp::Ordering;

use super::types::{STRING, sequence_element};
use super::{Experiment, Leaf, LeafRule, Measure, NumberType, StepKind, Term};

#[derive(Default)]
pub(super) enum Hypothesis {
    /// The output stays the same, by its own `==`.
    #[default]
    Same,
    /// Called on its own output, the function returns the original argument.
    Involution,
    IsSome,
    Leaf(LeafHypothesis),
}

/// Leaf number `at` of the new output follows by a rule from leaf number `from` of the old, unless either is `None`.
pub(super) struct LeafHypothesis {
    pub(super) leaf: Leaf,
    pub(super) at: usize,
    pub(super) from: usize,
    pub(super) rule: LeafRule,
}

impl LeafHypothesis {
    #[inline]
    pub(super) fn is_unchanged(&self) -> bool {
        self.at == self.from && matches!(self.rule, LeafRule::Same)
    }
}

impl Hypothesis {
    #[inline]
    pub(super) fn is_equation(&self) -> bool {
        if let Self::Leaf(leaf) = self { leaf.rule.is_equation() } else { !matches!(self, Self::IsSome) }
    }

    /// Whether a later hypothesis adds nothing to this one.
    #[inline]
    pub(super) fn covers(&self, later: &Self) -> bool {
        match (self, later) {
            (Self::Leaf(own), Self::Leaf(later)) => own.at == later.at && own.rule.covers(&later.rule),
            _ => matches!(self, Self::Same | Self::Involution),
        }
    }
}

impl Experiment<'_> {
    /// The hypotheses to try, the strongest and simplest first.
    #[inline]
    pub(super) fn hypotheses(&self) -> Vec<Hypothesis> {
        let (transformation, kind, leaves) = (&self.transformation, self.kind(), &self.output.leaves);
        let rounds = kind.is_arithmetic() && self.operand_type().is_some_and(NumberType::is_float);
        let can_be_owned = self.info.parameters[transformation.target().argument].can_be_owned();
        match kind {
            StepKind::OutputAsInput if can_be_owned => return vec![Hypothesis::Same, Hypothesis::Involution],
            StepKind::OutputAsInput | StepKind::StrMethod(_) => return vec![Hypothesis::Same],
            // Rounding would now and then change an output that has no floats, and so no tolerance.
            _ if transformation.is_base_case() || (rounds && !self.output.has_floats) => return Vec::new(),
            _ => {}
        }
        // For other transformations a constraint says little, and tends to fail only in rare cases.
        let wants_constraints = transformation.fixed.is_none()
            && (transformation.is_typed()
                || matches!(kind, StepKind::Additive | StepKind::Exclusive | StepKind::Permutative));
        let mut all = vec![Hypothesis::Same];
        for (at, &(leaf, type_name)) in leaves.iter().enumerate() {
            let mut add = |from, rules: Vec<LeafRule>| {
                let about_leaf = |rule| Hypothesis::Leaf(LeafHypothesis { leaf, at, from, rule });
                all.extend(rules.into_iter().map(about_leaf));
            };
            add(at, self.equations(leaf));
            // A number in a tuple may follow from another of its type, as when a minimum becomes a maximum.
            if let Leaf::Number(_) = leaf {
                let alike = (0..leaves.len()).filter(|&from| from != at && leaves[from].1 == type_name);
                alike.for_each(|from| add(from, self.equations(leaf)));
            }
            if wants_constraints && leaf != Leaf::Other {
                add(at, self.constraints(leaf, sequence_element(type_name).unwrap_or("")));
            }
        }
        let may_find_argument = self.output.is_optional && transformation.inserts_argument();
        all.extend(may_find_argument.then_some(Hypothesis::IsSome));
        all
    }

    /// Whether an expectation can call the function on the appended elements.
    #[inline]
    fn can_call_on_appended(&self) -> bool {
        self.kind() == StepKind::Compositional
            && self.transformation.fixed.is_none()
            && self.info.callee.is_some()
            && !self.output.is_optional
    }

    #[inline]
    fn equations(&self, leaf: Leaf) -> Vec<LeafRule> {
        let mut rules = vec![LeafRule::Same];
        match leaf {
            Leaf::Number(ty) => {
                rules.extend(self.terms(ty, false).into_iter().map(|term| LeafRule::Number(term, ty)));
            }
            Leaf::Bool if self.can_call_on_appended() => rules.extend(["!", "&&", "||"].map(LeafRule::Logic)),
            Leaf::Bool => rules.push(LeafRule::Logic("!")),
            Leaf::String | Leaf::List(_) => {
                rules.push(LeafRule::Each(None, true));
                rules.extend(self.can_call_on_appended().then_some(LeafRule::Concatenated));
            }
            Leaf::Collection | Leaf::Other => {}
        }
        if let Leaf::List(element) = leaf
            && let Some(ty) = NumberType::of(element).filter(|_| self.kind().is_arithmetic())
        {
            for term in self.terms(ty, false) {
                let mapped = |is_reversed| LeafRule::Each(Some((term.clone(), ty)), is_reversed);
                rules.extend([false, true].map(mapped));
            }
        }
        rules
    }

    /// The rules that are not equations. `element` is the type of the leaf's elements, if it has any.
    #[inline]
    fn constraints(&self, leaf: Leaf, element: &'static str) -> Vec<LeafRule> {
        let measured = |measure: Measure| {
            let terms = [Term::Old].into_iter().chain(self.terms(measure.number_type(), true));
            terms.map(move |term| LeafRule::Measured(measure, term))
        };
        let integers = NumberType::of(element).filter(|ty| !ty.is_float());
        let can_sort =
            leaf != Leaf::String && (integers.is_some() || matches!(element, "char" | "bool" | STRING));
        let mut rules = Vec::from_iter(can_sort.then_some(LeafRule::Permuted));
        if !leaf.is_scalar() {
            rules.extend(measured(Measure::Length));
        }
        // A strict bound and `WithinOne` need a closure, which has no tolerance.
        let is_countable = !matches!(leaf, Leaf::Bool | Leaf::Number(NumberType("f32" | "f64")));
        for is_strict in [true, false].into_iter().filter(|&is_strict| is_countable || !is_strict) {
            rules.push(LeafRule::Monotonic(Ordering::Greater, is_strict));
            rules.push(LeafRule::Monotonic(Ordering::Less, is_strict));
        }
        if self.kind() == StepKind::Inclusive {
            rules.extend(is_countable.then_some(LeafRule::WithinOne));
            rules.extend((element == self.transformation.operand_type).then_some(LeafRule::ContainsOperand));
        }
        if let Some(ty) = integers {
            rules.extend(measured(Measure::Sum(ty)));
            if let (StepKind::Multiplicative, Some(from)) = (self.kind(), self.operand_type()) {
                let scaled = Term::Old.join("*", &Term::Operand(from));
                rules.push(LeafRule::Measured(Measure::Product(ty), scaled));
            }
        }
        rules
    }

    /// The ways in which a number of this type may follow from the old one. A measure uses no variables and no call.
    #[inline]
    fn terms(&self, ty: NumberType, is_measure: bool) -> Vec<Term> {
        use Term::{AbsoluteOperand, Appended, Literal, Old, Operand, TargetLength};
        let plus_and_minus = |amount: &Term| [Old.join("+", amount), Old.join("-", amount)];
        let mut terms = Vec::from_iter(ty.is_signed().then(|| Term::Negated(Box::new(Old))));
        match (self.kind(), self.operand_type().filter(|from| from.casts_to(ty))) {
            _ if self.transformation.fixed.is_some() => {
                terms.extend(plus_and_minus(&Literal(1)));
                terms.push(Old.join("*", &Literal(2)));
            }
            (StepKind::Additive, Some(from)) => {
                let mut factors = if is_measure { Vec::new() } else { Term::variables(&self.variables, ty) };
                factors.extend(self.has_length.then_some(TargetLength).into_iter().chain([Literal(2)]));
                terms.extend(plus_and_minus(&Operand(from)));
                for factor in &factors {
                    terms.extend(plus_and_minus(&Operand(from).join("*", factor)));
                }
            }
            (StepKind::Multiplicative, Some(from)) => {
                let times_k = |term: &Term| Some(term.join("*", &Operand(from)));
                terms.extend(std::iter::successors(times_k(&Old), times_k).take(3));
                terms.extend(from.is_signed().then(|| Old.join("*", &AbsoluteOperand(from))));
                terms.extend(self.has_length.then(|| Old.join("*", &Term::OperandPower(from))));
                terms.extend(ty.is_float().then(|| Old.join("/", &Operand(from))));
            }
            (StepKind::Inclusive | StepKind::Exclusive, None) => terms.extend(plus_and_minus(&Literal(1))),
            (StepKind::Inclusive | StepKind::Exclusive, Some(from)) => {
                let mut amounts = vec![Literal(1), Operand(from), Operand(from).join("*", &Operand(from))];
                amounts.extend(from.is_signed().then_some(AbsoluteOperand(from)));
                terms.extend(amounts.iter().flat_map(plus_and_minus));
                terms.extend(["*", "min", "max"].map(|operator| Old.join(operator, &Operand(from))));
            }
            (StepKind::Compositional, _) => {
                terms.push(Old.join("+", &Term::OperandLength));
                if self.can_call_on_appended() && !is_measure {
                    terms.extend(["+", "*", "min", "max"].map(|operator| Old.join(operator, &Appended)));
                }
            }
            _ if self.has_length => {
                let last_position = TargetLength.join("-", &Literal(1));
                terms.extend([TargetLength.join("-", &Old), last_position.join("-", &Old)]);
            }
            _ => {}
        }
        terms
    }
}
