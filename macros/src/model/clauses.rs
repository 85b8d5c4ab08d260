//! Parsing the clauses of `#[metamorphic(...)]` or `#[sequences(...)]`.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, GenericArgument, Ident, Path, Token, token};

use super::effect::SameEffect;
use super::relation::{Expectation, Relation, STEPS};
use super::signature::Argument;
use super::stated::{Cover, Example};
use crate::code::Code;
use crate::collect::CollectVec;
use crate::domain::Domain;
use crate::errors::{Errors, suggest};

const SETTINGS: [&str; 10] = [
    "timeout",
    "generator",
    "runtime",
    "observe",
    "tolerance",
    "samples",
    "cases",
    "overflow",
    "executor",
    "crate",
];
const SWITCHES: [&str; 3] = ["isolate", "discover", "extremes"];
const CALLS: [&str; 7] = ["requires", "ensures", "types", "example", "examples", "label", "cover"];

/// `types(T = i32, N = 3)`
#[derive(Clone)]
pub(crate) struct Types {
    pub(crate) keyword: Ident,
    pub(crate) values: Vec<(Ident, GenericArgument)>,
}

/// The value of `runtime`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Runtime {
    On,
    Off,
    Isolate,
}

/// The attribute that holds a list of clauses.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Context {
    /// In `#[metamorphic]`.
    Function,
    /// In `#[sequences]` on an `impl`.
    Block,
    /// In `#[sequences]` on a method.
    Method,
}

const BLOCK_CLAUSES: &str = "invariant same_effect observe reference laws steps part types cases generator timeout isolate overflow tolerance executor runtime extremes label cover crate";
const METHOD_CLAUSES: &str = "requires ensures reference weight skip types example examples label cover";

#[derive(Default)]
#[allow(clippy::struct_excessive_bools, reason = "each is a word that users may write")]
pub(crate) struct Clauses {
    /// The first word of each clause.
    pub(crate) words: Vec<Ident>,
    pub(crate) invariants: Vec<Code>,
    pub(crate) same_effects: Vec<SameEffect>,
    /// The `reference` of a block, and that of a method.
    pub(crate) reference_type: Option<syn::Type>,
    pub(crate) reference: Option<Code>,
    pub(crate) steps: Option<Expr>,
    pub(crate) weight: Option<Expr>,
    pub(crate) part: bool,
    pub(crate) laws: bool,
    pub(crate) skip: bool,
    pub(crate) relations: Vec<Relation>,
    pub(crate) domains: Vec<(Ident, Domain)>,
    pub(crate) requires: Vec<Code>,
    pub(crate) ensures: Vec<Code>,
    pub(crate) types: Vec<Types>,
    pub(crate) observe: Option<Expr>,
    pub(crate) tolerance: Option<Expr>,
    pub(crate) samples: Option<Expr>,
    pub(crate) cases: Option<Expr>,
    /// A variant of `Overflow`.
    pub(crate) overflow: Option<Ident>,
    /// `random`, `adaptive` or `examples`.
    pub(crate) generator: Option<Ident>,
    pub(crate) examples: Vec<Example>,
    pub(crate) labels: Vec<Code>,
    pub(crate) covers: Vec<Cover>,
    pub(crate) extremes: bool,
    pub(crate) timeout: Option<Expr>,
    pub(crate) isolate: bool,
    pub(crate) discover: bool,
    pub(crate) runtime: Option<Runtime>,
    pub(crate) executor: Option<Expr>,
    pub(crate) krate: Option<Path>,
}

impl Clauses {
    /// Each list is the content of one attribute.
    pub(crate) fn parse(lists: Vec<TokenStream>, context: Context, errors: &mut Errors) -> Self {
        let mut clauses = Self::default();
        for list in lists {
            let parser = |input: ParseStream<'_>| {
                while !input.is_empty() {
                    clauses.clause(input, context, errors)?;
                    if !input.is_empty() && input.parse::<Token![,]>().is_err() {
                        return Err(input.error(
                            "expected `,` before the next clause, or `+`, `if` or `=>` within a relation",
                        ));
                    }
                }
                Ok(())
            };
            let result = parser.parse2(list);
            errors.check(result);
        }
        clauses
    }

    fn clause(&mut self, input: ParseStream<'_>, context: Context, errors: &mut Errors) -> syn::Result<()> {
        let ahead = input.fork();
        let word = ahead
            .call(Ident::parse_any)
            .map_err(|_| input.error("expected a relation such as `permutative(xs)`, or another clause"))?;
        let name = word.to_string();
        self.words.push(word.clone());
        if context != Context::Function && self.sequence_clause(&word, input, context)? {
            return Ok(());
        }
        if Domain::is_next(&ahead) {
            self.domains.push((input.call(Ident::parse_any)?, input.parse()?));
        } else if ahead.peek(Token![=]) && !ahead.peek(Token![=>]) {
            input.call(Ident::parse_any)?;
            input.parse::<Token![=]>()?;
            self.setting(&word, input, errors)?;
        } else if ahead.peek(token::Paren) && CALLS.contains(&name.as_str()) {
            input.parse::<Ident>()?;
            let content;
            syn::parenthesized!(content in input);
            match name.as_str() {
                "types" => self.types.push(Types {
                    keyword: word,
                    values: content.parse_terminated(type_value, Token![,])?.into_iter().collect_vec(),
                }),
                "example" | "examples" => self.examples.push(Example::parse(word, &content)?),
                "label" if content.is_empty() => {
                    errors.at(&word, "`label` needs a value to count the cases by");
                }
                _ if content.is_empty() => errors.at(&word, format!("`{word}` needs a condition")),
                "label" => self.labels.extend(content.parse_terminated(syn::parse::Parse::parse, Token![,])?),
                "cover" => self.covers.push(content.parse()?),
                "requires" => {
                    self.requires.extend(content.parse_terminated(syn::parse::Parse::parse, Token![,])?);
                }
                _ => self.ensures.extend(content.parse_terminated(syn::parse::Parse::parse, Token![,])?),
            }
        } else if SWITCHES.contains(&name.as_str()) && !ahead.peek(Token![:]) {
            input.parse::<Ident>()?;
            *match name.as_str() {
                "isolate" => &mut self.isolate,
                "extremes" => &mut self.extremes,
                _ => &mut self.discover,
            } = true;
        } else if SETTINGS.contains(&name.as_str()) && !ahead.peek(Token![:]) {
            return Err(syn::Error::new(word.span(), format!("`{word}` takes a value: `{word} = ...`")));
        } else {
            self.relations.extend(Relation::parse(input, errors)?);
        }
        Ok(())
    }

    /// Parses a clause that only `#[sequences]` has, and returns whether it was one.
    fn sequence_clause(
        &mut self,
        word: &Ident,
        input: ParseStream<'_>,
        context: Context,
    ) -> syn::Result<bool> {
        let (here, there, elsewhere) = if context == Context::Block {
            (BLOCK_CLAUSES, METHOD_CLAUSES, "a method")
        } else {
            (METHOD_CLAUSES, BLOCK_CLAUSES, "the `impl`")
        };
        let ahead = input.fork();
        ahead.call(Ident::parse_any)?;
        let (name, is_domain) = (word.to_string(), Domain::is_next(&ahead));
        let names: Vec<&str> = here.split(' ').collect_vec();
        let belongs_here =
            if is_domain { context == Context::Method } else { names.contains(&name.as_str()) };
        if !belongs_here {
            let belongs_there = is_domain || there.split(' ').any(|known| known == name);
            let hint = if belongs_there {
                format!("it belongs on {elsewhere}")
            } else {
                suggest(&name, "clauses here", &names)
            };
            return Err(syn::Error::new(word.span(), format!("`{name}` is not a clause here; {hint}")));
        }
        if name == "same_effect" {
            self.same_effects.push(input.parse()?);
            return Ok(true);
        }
        if is_domain
            || !matches!(
                name.as_str(),
                "invariant" | "reference" | "steps" | "weight" | "part" | "laws" | "skip"
            )
        {
            return Ok(false);
        }
        input.parse::<Ident>()?;
        let set = |setting: &mut Option<Expr>| {
            input.parse::<Token![=]>()?;
            setting.replace(input.parse()?).map_or(Ok(()), |_| Err(duplicate_setting(word)))
        };
        match name.as_str() {
            "steps" => set(&mut self.steps)?,
            "weight" => set(&mut self.weight)?,
            "reference" if self.reference_type.is_some() || self.reference.is_some() => {
                return Err(duplicate_setting(word));
            }
            "reference" => {
                input.parse::<Token![=]>()?;
                if context == Context::Block {
                    self.reference_type = Some(input.parse()?);
                } else {
                    self.reference = Some(input.parse()?);
                }
            }
            "part" => self.part = true,
            "laws" => self.laws = true,
            "skip" => self.skip = true,
            _ => {
                let content;
                syn::parenthesized!(content in input);
                self.invariants.extend(content.parse_terminated(syn::parse::Parse::parse, Token![,])?);
            }
        }
        Ok(true)
    }

    pub(crate) fn domain(&self, argument: &Argument) -> Option<&Domain> {
        let binds = |name: &Ident| argument.bindings.iter().any(|(known, _)| known.unraw() == name.unraw());
        self.domains.iter().find(|(name, _)| binds(name)).map(|(_, domain)| domain)
    }

    pub(crate) fn has_generator(&self, name: &str) -> bool {
        self.generator.as_ref().is_some_and(|generator| generator == name)
    }

    /// The code of each `label` and `cover`.
    pub(crate) fn notes(&self) -> impl Iterator<Item = &Code> {
        self.labels.iter().chain(self.covers.iter().map(|cover| &cover.condition))
    }

    /// Whether a relation compares outputs by itself, and not through a closure.
    pub(crate) fn compares_outputs(&self) -> bool {
        self.relations.iter().any(|relation| !matches!(relation.expectation, Expectation::Closure(..)))
    }

    /// The path of the `morphcheck` crate.
    pub(crate) fn krate(&self) -> TokenStream {
        self.krate.as_ref().map_or(quote::quote!(::morphcheck), quote::ToTokens::to_token_stream)
    }

    fn setting(&mut self, word: &Ident, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<()> {
        let repeated = match word.to_string().as_str() {
            "observe" => self.observe.replace(input.parse()?).is_some(),
            "tolerance" => self.tolerance.replace(input.parse()?).is_some(),
            "samples" => self.samples.replace(input.parse()?).is_some(),
            "cases" => self.cases.replace(input.parse()?).is_some(),
            "timeout" => self.timeout.replace(input.parse()?).is_some(),
            "runtime" => self.runtime.replace(runtime(input)?).is_some(),
            "executor" => self.executor.replace(input.parse()?).is_some(),
            "crate" => self.krate.replace(input.call(Path::parse_mod_style)?).is_some(),
            "generator" => self.generator.replace(generator(input)?).is_some(),
            "overflow" => self.overflow.replace(overflow(input)?).is_some(),
            other => {
                input.parse::<Expr>()?;
                let hint = if SWITCHES.contains(&other) {
                    format!("write `{other}` alone")
                } else if CALLS.contains(&other) {
                    format!("write `{other}(...)`")
                } else {
                    suggest(other, "settings", &SETTINGS)
                };
                errors.at(word, format!("unknown setting `{other}`; {hint}"));
                false
            }
        };
        if repeated {
            errors.add(duplicate_setting(word));
        }
        Ok(())
    }
}

fn duplicate_setting(word: &Ident) -> syn::Error {
    syn::Error::new(word.span(), format!("`{word}` is stated twice"))
}

/// The hint for an unknown step: a clause with a similar name, or else the list of steps.
pub(crate) fn suggest_step(typed: &str) -> String {
    let steps: Vec<&str> = STEPS.iter().map(|step| step.name).collect_vec();
    let hint = suggest(typed, "", &[&steps[..], &CALLS, &SETTINGS, &SWITCHES].concat());
    if hint.ends_with('?') { hint } else { suggest(typed, "steps", &steps) }
}

fn type_value(input: ParseStream<'_>) -> syn::Result<(Ident, GenericArgument)> {
    let name = input.parse()?;
    input
        .parse::<Token![=]>()
        .map_err(|error| syn::Error::new(error.span(), "name the parameter, as in `types(T = i32)`"))?;
    Ok((name, input.parse()?))
}

fn generator(input: ParseStream<'_>) -> syn::Result<Ident> {
    let span = input.span();
    match input.parse::<Ident>() {
        Ok(word) if word == "random" || word == "adaptive" || word == "examples" => Ok(word),
        _ => Err(syn::Error::new(
            span,
            "`generator` is `random`, `adaptive` or `examples`; for guided search, run `cargo morphcheck fuzz`",
        )),
    }
}

fn runtime(input: ParseStream<'_>) -> syn::Result<Runtime> {
    let span = input.span();
    match input.call(Ident::parse_any).map(|word| word.to_string()).as_deref() {
        Ok("true") => Ok(Runtime::On),
        Ok("false") => Ok(Runtime::Off),
        Ok("isolate") => Ok(Runtime::Isolate),
        _ => Err(syn::Error::new(span, "`runtime` is `true`, `false` or `isolate`")),
    }
}

fn overflow(input: ParseStream<'_>) -> syn::Result<Ident> {
    let span = input.span();
    match input.parse::<Ident>().map(|word| word.to_string()).as_deref() {
        Ok("auto") => Ok(Ident::new("Auto", span)),
        Ok("warn") => Ok(Ident::new("Warn", span)),
        Ok("fail") => Ok(Ident::new("Fail", span)),
        Ok("ignore") => Ok(Ident::new("Ignore", span)),
        _ => Err(syn::Error::new(span, "`overflow` is `auto`, `warn`, `fail` or `ignore`")),
    }
}

/// Parses the clauses of `#[metamorphic]` on an `impl`, where only `crate = ...` is allowed.
pub(crate) fn only_crate(input: ParseStream<'_>) -> syn::Result<Option<Path>> {
    let mut krate = None;
    if input.parse::<Option<Token![crate]>>()?.is_some() {
        input.parse::<Token![=]>()?;
        krate = Some(input.call(Path::parse_mod_style)?);
        input.parse::<Option<Token![,]>>()?;
    }
    if input.is_empty() {
        Ok(krate)
    } else {
        Err(input.error("on an `impl`, `#[metamorphic]` stands bare; put the clauses on its methods"))
    }
}
