//! The user's own expressions: their text, and the names that they mention.

use proc_macro2::{Delimiter, Ident, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Lit};

use crate::collect::CollectVec;
use crate::location::are_adjacent;

/// An expression, with its text as written.
#[derive(Clone)]
pub(crate) struct Code {
    pub(crate) expr: Expr,
    pub(crate) text: String,
}

impl Parse for Code {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (expr, text) = with_text(input, Expr::parse)?;
        Ok(Self { expr, text })
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.expr.to_tokens(tokens);
    }
}

/// Runs `parse`, and also returns the text that it consumed.
pub(crate) fn with_text<T>(
    input: ParseStream<'_>,
    parse: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> syn::Result<(T, String)> {
    let mut cursor = input.cursor();
    let parsed = parse(input)?;
    let mut tokens = Vec::new();
    while cursor < input.cursor()
        && let Some((token, next)) = cursor.token_tree()
    {
        tokens.push(token);
        cursor = next;
    }
    Ok((parsed, text(tokens.into_iter().collect())))
}

/// The tokens on one line, with a space wherever the source code has whitespace.
pub(crate) fn text(tokens: TokenStream) -> String {
    fn write(tokens: TokenStream, text: &mut String, last: &mut Option<Span>) {
        fn push(piece: &str, span: Span, text: &mut String, last: &mut Option<Span>) {
            let touches = last.is_none_or(|last| are_adjacent(last, span));
            if !touches && !text.ends_with(['(', '[']) && !matches!(piece, ")" | "]" | "." | ",") {
                text.push(' ');
            }
            text.push_str(piece);
            *last = Some(span);
        }
        for token in tokens {
            match &token {
                TokenTree::Group(group) => {
                    let (open, close) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::None => ("", ""),
                    };
                    push(open, group.span_open(), text, last);
                    if open.is_empty() {
                        *last = None;
                    }
                    write(group.stream(), text, last);
                    if close.is_empty() {
                        *last = Some(group.span());
                    } else {
                        push(close, group.span_close(), text, last);
                    }
                }
                _ => push(&token.to_string(), token.span(), text, last),
            }
            if matches!(&token, TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint) {
                *last = None;
            }
        }
    }
    let mut text = String::new();
    write(tokens, &mut text, &mut None);
    text
}

/// The text of a type or path, whose tokens need not come from one place in the source code.
pub(crate) fn compact(tokens: impl ToTokens) -> String {
    tightened(&tokens.into_token_stream().to_string())
}

fn tightened(text: &str) -> String {
    let spaced = text.replace('\n', " ");
    let tight =
        [(" :: ", "::"), (":: ", "::"), (" <", "<"), ("< ", "<"), (" >", ">"), (" ,", ","), ("& ", "&")];
    if spaced.contains('|') {
        spaced
    } else {
        tight.iter().fold(spaced, |text, (wide, tight)| text.replace(wide, tight))
    }
}

/// The span of the first use of a variable, which may be inside a format string. Because of hygiene, a binding of the
/// variable must have this span.
pub(crate) fn mention(tokens: impl ToTokens, name: &str) -> Option<Span> {
    mention_in(tokens.into_token_stream(), name)
}

fn mention_in(tokens: TokenStream, name: &str) -> Option<Span> {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect_vec();
    let is = |at: Option<usize>, c: char| matches!(at.and_then(|at| tokens.get(at)), Some(TokenTree::Punct(punct)) if punct.as_char() == c);
    tokens.iter().enumerate().find_map(|(at, token)| match token {
        TokenTree::Group(group) => mention(group.stream(), name),
        TokenTree::Ident(ident) => {
            let is_field = is(at.checked_sub(1), '.') && !is(at.checked_sub(2), '.');
            let in_path = is(at.checked_sub(1), ':') && is(at.checked_sub(2), ':');
            (ident.unraw() == name && !is_field && !in_path).then(|| ident.span())
        }
        TokenTree::Literal(literal) => {
            let Lit::Str(text) = Lit::new(literal.clone()) else { return None };
            let uses = [format!("{{{name}}}"), format!("{{{name}:"), format!("{name}$")];
            uses.iter().any(|used| text.value().contains(used)).then(|| literal.span())
        }
        TokenTree::Punct(_) => None,
    })
}

/// The expression without parentheses, or the invisible ones that `macro_rules!` adds.
pub(crate) fn without_parens(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => without_parens(&inner.expr),
        Expr::Group(inner) => without_parens(&inner.expr),
        _ => expr,
    }
}

/// The identifier, if the expression consists of just one.
pub(crate) fn plain_name(expr: &Expr) -> Option<&Ident> {
    if let Expr::Path(path) = without_parens(expr) { path.path.get_ident() } else { None }
}

/// A span that makes errors point at `span`, while names resolve as in the rest of the generated code.
pub(crate) fn at(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// Attributes that turn lints off. Generated code holds the user's expressions, which may trigger any of them.
///
/// The lints of the group `unused` are listed, because the group itself conflicts with `forbid(rust_2018_idioms)`.
pub(crate) fn allow_lints() -> TokenStream {
    quote::quote! {
        #[allow(warnings, unused_qualifications, unused_results, trivial_casts, nonstandard_style, deprecated)]
        #[allow(
            dead_code, path_statements, redundant_semicolons, unreachable_code, unreachable_patterns, unused_allocation,
            unused_assignments, unused_attributes, unused_braces, unused_imports, unused_labels, unused_macros,
            unused_must_use, unused_mut, unused_parens, unused_unsafe, unused_variables,
        )]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// The text of some code, with another word in place of each `word` outside its string literals.
pub(crate) fn with_word_replaced(text: &str, word: &str, by: &str) -> String {
    let (mut is_quoted, mut is_escaped, mut done) = (false, false, String::new());
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let rest = piece.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let is_word = !is_quoted && piece.strip_suffix(rest) == Some(word);
        done.extend(if is_word { [by, rest] } else { [piece, ""] });
        let is_plain = !is_escaped || piece != rest;
        (is_quoted, is_escaped) = (is_quoted ^ (rest == "\"" && is_plain), rest == "\\" && is_plain);
    }
    done
}

pub(crate) fn compares(op: &syn::BinOp) -> bool {
    use syn::BinOp::{Eq, Ge, Gt, Le, Lt};
    matches!(op, Eq(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

/// The operands of `&&`.
pub(crate) fn conjuncts(expr: &Expr) -> Vec<&Expr> {
    match without_parens(expr) {
        Expr::Binary(syn::ExprBinary { left, op: syn::BinOp::And(_), right, .. }) => {
            [conjuncts(left), conjuncts(right)].concat()
        }
        _ => vec![expr],
    }
}
