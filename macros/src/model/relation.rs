//! Parsing one relation: `[name:] step [+ step]... [if guard] [=> expectation]`.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Expr, ExprLit, Ident, Lit, Member, Token, Type, UnOp, token};

use super::clauses::suggest_step;
use crate::code::{Code, with_text, without_parens};
use crate::domain::Domain;
use crate::errors::Errors;

/// The arguments that a step takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Takes {
    Target,
    /// A target and an optional operand. If the operand is left out, reports call it by this name.
    Optional(&'static str),
    Operand,
    TwoPlaces,
    Assignments,
}

pub(crate) struct StepKind {
    pub(crate) name: &'static str,
    pub(crate) takes: Takes,
    pub(crate) on_elements: bool,
    usage: &'static str,
}

const fn kind(name: &'static str, takes: Takes, on_elements: bool, usage: &'static str) -> StepKind {
    StepKind { name, takes, on_elements, usage }
}

pub(crate) const STEPS: &[StepKind] = &[
    kind("additive", Takes::Optional("c"), false, "xs, c"),
    kind("multiplicative", Takes::Optional("k"), false, "xs, k"),
    kind("permutative", Takes::Target, true, "xs"),
    kind("invertive", Takes::Target, false, "xs"),
    kind("reversed", Takes::Target, true, "xs"),
    kind("inclusive", Takes::Optional("x"), true, "xs, x"),
    kind("exclusive", Takes::Optional("x"), true, "xs, x"),
    kind("compositional", Takes::Optional("ys"), true, "xs, ys"),
    kind("noise", Takes::Operand, true, "xs, 0"),
    kind("heuristic", Takes::Operand, false, "xs, 0.01"),
    kind("statistical", Takes::Target, false, "xs"),
    kind("swap", Takes::TwoPlaces, false, "a, b"),
    kind("transform", Takes::Assignments, false, "n = n + 1"),
    kind("equivalent", Takes::Assignments, false, "text = text.to_lowercase()"),
];

pub(crate) struct Relation {
    pub(crate) name: Option<Ident>,
    /// The relation as written, without its name.
    pub(crate) text: String,
    pub(crate) steps: Vec<Step>,
    pub(crate) guard: Option<Code>,
    pub(crate) expectation: Expectation,
}

pub(crate) enum Expectation {
    Same,
    Equal(Code),
    /// `>= ...` or `<= ...`. The identifier is a variant of `Comparison`.
    Bound(Ident, Code),
    /// A closure, and the number of its parameters.
    Closure(usize, Code),
}

pub(crate) struct Step {
    pub(crate) kind: &'static StepKind,
    pub(crate) ident: Ident,
    pub(crate) text: String,
    /// The places of the target, or the two places to swap.
    pub(crate) places: Vec<Place>,
    /// Only a step that takes assignments can have more than one.
    pub(crate) operands: Vec<Operand>,
    pub(crate) assignments: Vec<(Place, Code)>,
}

pub(crate) struct Place {
    pub(crate) root: Ident,
    pub(crate) segments: Vec<Segment>,
    /// The index of the argument that `root` names. Validation sets it.
    pub(crate) argument: usize,
}

#[derive(Clone)]
pub(crate) enum Segment {
    Field(Member),
    Each(proc_macro2::Span),
    Nth(usize, proc_macro2::Span),
}

pub(crate) struct Operand {
    pub(crate) code: Code,
    pub(crate) ty: Option<Type>,
    pub(crate) domain: Option<Domain>,
    /// The names that the operand introduces, if it is drawn. Validation sets them.
    pub(crate) drawn: Option<Vec<Ident>>,
}

impl Relation {
    /// Whether an operand comes from a strategy, a conversion or a regex, which may be available only in tests.
    pub(crate) fn needs_strategy(&self) -> bool {
        let mut domains =
            self.steps.iter().flat_map(|step| &step.operands).filter_map(|operand| operand.domain.as_ref());
        domains.any(|domain| !domain.is_range())
    }

    /// Returns `None` after an error from which parsing can recover.
    pub(crate) fn parse(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Option<Self>> {
        let mut name = None;
        if input.peek2(Token![:]) && !input.peek2(Token![::]) {
            name = Some(input.parse()?);
            input.parse::<Token![:]>()?;
        }
        let ((steps, guard, expectation), text) = with_text(input, |input| {
            let mut steps = vec![Step::parse(input, errors)?];
            while input.parse::<Option<Token![+]>>()?.is_some() {
                steps.push(Step::parse(input, errors)?);
            }
            let guard = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
            let expectation = if input.parse::<Option<Token![=>]>>()?.is_some() {
                expectation(input)?
            } else {
                Expectation::Same
            };
            if input.peek(Token![if]) {
                return Err(input.error("a guard goes before the `=>`"));
            }
            Ok((steps, guard, expectation))
        })?;
        Ok(steps.into_iter().collect::<Option<_>>().map(|steps| Self {
            name,
            text,
            steps,
            guard,
            expectation,
        }))
    }
}

fn expectation(input: ParseStream<'_>) -> syn::Result<Expectation> {
    let span = input.span();
    if input.parse::<Option<Token![>=]>>()?.is_some() {
        return Ok(Expectation::Bound(Ident::new("AtLeast", span), input.parse()?));
    }
    if input.parse::<Option<Token![<=]>>()?.is_some() {
        return Ok(Expectation::Bound(Ident::new("AtMost", span), input.parse()?));
    }
    // `<` may also open a qualified path.
    if input.peek(Token![>])
        || input.peek(Token![!=])
        || (input.peek(Token![<]) && input.fork().parse::<Expr>().is_err())
    {
        return Err(input
            .error("a bound is `>=` or `<=`; for anything else use a closure, as in `=> |new| new > out`"));
    }
    input.parse::<Option<Token![==]>>()?;
    let code: Code = input.parse()?;
    match without_parens(&code.expr) {
        Expr::Closure(closure) if matches!(closure.inputs.len(), 1 | 2) => {
            Ok(Expectation::Closure(closure.inputs.len(), code))
        }
        Expr::Closure(_) => Err(syn::Error::new_spanned(code, "this closure takes `|new|` or `|old, new|`")),
        _ => Ok(Expectation::Equal(code)),
    }
}

impl Step {
    fn parse(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Option<Self>> {
        let (step, text) = with_text(input, |input| {
            let ident = input.call(Ident::parse_any)?;
            let kind = STEPS.iter().find(|kind| ident == kind.name);
            let arguments =
                if input.peek(token::Paren) { Some(input.parse::<proc_macro2::Group>()?) } else { None };
            let Some(kind) = kind else {
                errors.at(&ident, format!("unknown step `{ident}`; {}", suggest_step(&ident.to_string())));
                return Ok(None);
            };
            let mut step = Self {
                kind,
                ident,
                text: String::new(),
                places: Vec::new(),
                operands: Vec::new(),
                assignments: Vec::new(),
            };
            let arguments = arguments.map(|group| group.stream()).unwrap_or_default();
            Ok(errors
                .check(syn::parse::Parser::parse2(|input: ParseStream<'_>| step.arguments(input), arguments))
                .map(|()| step))
        })?;
        Ok(step.map(|step| Self { text, ..step }))
    }

    fn arguments(&mut self, input: ParseStream<'_>) -> syn::Result<()> {
        let mut parts = input.parse_terminated(Operand::parse, Token![,])?.into_iter();
        let StepKind { name, takes, usage, .. } = *self.kind;
        let misuse = |offender: &dyn ToTokens, problem: &str| {
            syn::Error::new_spanned(offender, format!("`{name}` {problem}, as in `{name}({usage})`"))
        };
        if takes == Takes::Assignments {
            for part in parts {
                match without_parens(&part.code.expr) {
                    Expr::Assign(assign) => {
                        self.assignments.push((
                            Place::of(&assign.left)?,
                            Code { expr: (*assign.right).clone(), text: String::new() },
                        ));
                    }
                    _ => self.operands.push(part),
                }
            }
            return if self.assignments.is_empty() {
                Err(misuse(&self.ident, "needs an assignment"))
            } else {
                Ok(())
            };
        }
        let target = parts.next().ok_or_else(|| misuse(&self.ident, "needs a target"))?;
        if let Some(Domain(domain, _)) = &target.domain {
            return Err(syn::Error::new_spanned(
                domain,
                "the domain of an argument is a clause of its own: `x in 0..10, additive(x)`",
            ));
        }
        self.places = match without_parens(&target.code.expr) {
            Expr::Tuple(tuple) if takes != Takes::TwoPlaces && (2..=6).contains(&tuple.elems.len()) => {
                tuple.elems.iter().map(Place::of).collect::<syn::Result<_>>()?
            }
            other => vec![Place::of(other)?],
        };
        match (takes, parts.next()) {
            (Takes::TwoPlaces, Some(other)) => self.places.push(Place::of(&other.code.expr)?),
            (Takes::TwoPlaces, None) => return Err(misuse(&self.ident, "needs two places")),
            (Takes::Operand, None) => return Err(misuse(&self.ident, "needs an operand")),
            (Takes::Target, Some(extra)) => {
                let message =
                    format!("`{name}` takes one target; several go in a tuple, as in `{name}((a, b))`");
                return Err(syn::Error::new_spanned(extra.code, message));
            }
            (_, operand) => {
                self.operands.extend(operand.filter(|operand| {
                    operand.domain.is_some() || !matches!(operand.code.expr, Expr::Infer(_))
                }));
            }
        }
        parts.next().map_or(Ok(()), |extra| Err(misuse(&extra.code, "takes nothing more")))
    }
}

impl Operand {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let code = input.parse()?;
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let domain = if Domain::is_next(input) { Some(input.parse()?) } else { None };
        Ok(Self { code, ty, domain, drawn: None })
    }
}

impl Place {
    fn of(expr: &Expr) -> syn::Result<Self> {
        let (base, segment) = match without_parens(expr) {
            Expr::Path(path) if path.path.get_ident().is_some() => {
                return Ok(Self {
                    root: path.path.segments[0].ident.clone(),
                    segments: Vec::new(),
                    argument: 0,
                });
            }
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => return Self::of(&unary.expr),
            Expr::Field(field) => (&field.base, Segment::Field(field.member.clone())),
            Expr::Index(index) => match without_parens(&index.index) {
                Expr::Infer(_) => (&index.expr, Segment::Each(index.bracket_token.span.join())),
                Expr::Lit(ExprLit { lit: Lit::Int(n), .. }) => {
                    (&index.expr, Segment::Nth(n.base10_parse()?, index.bracket_token.span.join()))
                }
                other => {
                    return Err(syn::Error::new_spanned(
                        other,
                        "an index in a target is `_`, for every element, or a number",
                    ));
                }
            },
            other => {
                let message = "a target is an argument, a place in one (`self.items`, `points[_].x`), or a tuple of two to six of them";
                return Err(syn::Error::new_spanned(other, message));
            }
        };
        let mut place = Self::of(base)?;
        place.segments.push(segment);
        Ok(place)
    }
}
