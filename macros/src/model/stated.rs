//! Parsing `example`, `examples` and `cover`.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, Token, token};

use crate::code::Code;
use crate::collect::CollectVec;

/// `example(a = value, ...)`, or `examples(a = iterable, ...)`.
pub(crate) struct Example {
    pub(crate) keyword: Ident,
    pub(crate) assignments: Vec<ExampleValue>,
}

/// `a = code`, or `(a, b) = code`.
pub(crate) struct ExampleValue {
    pub(crate) names: Vec<Ident>,
    pub(crate) code: Code,
}

impl Parse for ExampleValue {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let unnamed = |error: syn::Error| {
            syn::Error::new(error.span(), "name the argument, as in `example(xs = vec![1, 2])`")
        };
        let names = if input.peek(token::Paren) {
            let content;
            syn::parenthesized!(content in input);
            content.parse_terminated(Ident::parse_any, Token![,]).map_err(unnamed)?.into_iter().collect_vec()
        } else {
            vec![input.call(Ident::parse_any).map_err(unnamed)?]
        };
        input.parse::<Token![=]>().map_err(unnamed)?;
        Ok(Self { names, code: input.parse()? })
    }
}

impl Example {
    pub(crate) fn parse(keyword: Ident, content: ParseStream<'_>) -> syn::Result<Self> {
        if content.is_empty() {
            return Err(syn::Error::new(
                keyword.span(),
                format!("`{keyword}` needs a value for some argument: `{keyword}(x = ...)`"),
            ));
        }
        Ok(Self {
            keyword,
            assignments: content.parse_terminated(Parse::parse, Token![,])?.into_iter().collect_vec(),
        })
    }

    pub(crate) fn is_many(&self) -> bool {
        self.keyword == "examples"
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Ident> {
        self.assignments.iter().flat_map(|assignment| &assignment.names)
    }
}

/// `cover(condition)`, or `cover(condition, share)`.
pub(crate) struct Cover {
    pub(crate) condition: Code,
    pub(crate) share: Option<Expr>,
}

impl Parse for Cover {
    fn parse(content: ParseStream<'_>) -> syn::Result<Self> {
        let condition = content.parse()?;
        let has_share = content.parse::<Option<Token![,]>>()?.is_some() && !content.is_empty();
        let share = has_share.then(|| content.parse()).transpose()?;
        content.parse::<Option<Token![,]>>()?;
        if !content.is_empty() {
            return Err(content.error("`cover` takes one condition and its share: `cover(out > 0, 0.05)`"));
        }
        Ok(Self { condition, share })
    }
}
