//! Parsing `same_effect(|s, x: T| ..., |s, x| ...) [if guard]`.

use syn::parse::{Parse, ParseStream};
use syn::{Expr, ExprClosure, Ident, Token};

use crate::code::{Code, with_text};

pub(crate) struct SameEffect {
    pub(crate) text: String,
    /// Each closure, and the text of its body.
    pub(crate) sides: [(ExprClosure, String); 2],
    pub(crate) guard: Option<Code>,
}

fn side(input: ParseStream<'_>) -> syn::Result<(ExprClosure, String)> {
    match input.parse()? {
        Code { expr: Expr::Closure(closure), text } if !closure.inputs.is_empty() => {
            let body = text.splitn(3, '|').nth(2).unwrap_or("").trim().to_owned();
            Ok((closure, body))
        }
        other => Err(syn::Error::new_spanned(
            other,
            "`same_effect` takes two closures on the object, as in `|s, x: i32| { s.push(x); s.pop(); }, |s, x| {}`",
        )),
    }
}

impl Parse for SameEffect {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let ((sides, guard), text) = with_text(input, |input| {
            input.parse::<Ident>()?;
            let content;
            syn::parenthesized!(content in input);
            let sides = [side(&content)?, content.parse::<Token![,]>().and_then(|_| side(&content))?];
            content.parse::<Option<Token![,]>>()?;
            Ok((sides, input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?))
        })?;
        if sides[0].0.inputs.len() != sides[1].0.inputs.len() {
            return Err(syn::Error::new_spanned(
                &sides[1].0.inputs,
                "both closures take the same parameters",
            ));
        }
        Ok(Self { text, sides, guard })
    }
}
