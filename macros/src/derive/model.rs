//! Reading a type and its `#[input(...)]` attributes.

use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Member, Path, Token, Type, Visibility, parse_quote};

use crate::code::Code;
use crate::collect::CollectVec;
use crate::conversion::Conversion;
use crate::domain::Domain;
use crate::errors::{Errors, suggest};
use crate::model::generics::parameter_names;
use crate::model::route::{Route, needs_route};
use crate::model::types::{with_lifetimes, words_in};

pub(super) struct Model {
    pub(super) krate: Path,
    pub(super) requires: Vec<Code>,
    /// Empty if the type has a `from`.
    pub(super) variants: Vec<Variant>,
    pub(super) from: Option<Conversion>,
    pub(super) into: Option<Code>,
}

pub(super) struct Variant {
    pub(super) name: Ident,
    /// `Self` or `Self::Name`.
    pub(super) path: Path,
    pub(super) fields: Vec<Field>,
    /// Whether it is written `Name {}` or `Name()`, so that its name alone is not a value.
    pub(super) has_empty_brackets: bool,
}

fn has_empty_brackets(fields: &Fields) -> bool {
    fields.is_empty() && !matches!(fields, Fields::Unit)
}

pub(super) struct Field {
    pub(super) member: Member,
    pub(super) visibility: Visibility,
    pub(super) ty: Type,
    pub(super) domain: Option<Domain>,
    pub(super) fixed: bool,
    /// `None` if the type has to be an `Input`, or the field has a domain.
    pub(super) route: Option<Route>,
}

impl Field {
    /// Whether the field is drawn from a strategy or a conversion. Its type then need not implement `Input`.
    pub(super) fn is_sampled(&self) -> bool {
        self.domain.as_ref().is_some_and(Domain::is_opaque)
    }

    /// Whether numeric steps change the field. They skip one with a strategy, which cannot say if it allows a value.
    pub(super) fn is_free(&self) -> bool {
        !self.fixed && !self.is_sampled()
    }
}

/// Calls `clause` with the first word of each clause, which is still in the input.
fn each_clause(
    attrs: &[Attribute],
    errors: &mut Errors,
    mut clause: impl FnMut(&Ident, ParseStream<'_>) -> syn::Result<()>,
) {
    for attr in attrs.iter().filter(|attr| attr.path().is_ident("input")) {
        errors.check(attr.parse_args_with(|input: ParseStream<'_>| {
            while !input.is_empty() {
                clause(&input.fork().call(Ident::parse_any)?, input)?;
                if !input.is_empty() {
                    input.parse::<Token![,]>()?;
                }
            }
            Ok(())
        }));
    }
}

fn misplaced(word: &Ident, allowed: &[&str]) -> syn::Error {
    let message = match word.to_string().as_str() {
        "in" | "fixed" => format!("`{word}` belongs on a field"),
        "requires" | "into" | "crate" => format!("`{word}` belongs on the type"),
        other => format!("unknown clause `{other}`; {}", suggest(other, "clauses here", allowed)),
    };
    syn::Error::new(word.span(), message)
}

impl Model {
    pub(super) fn read(item: &DeriveInput, errors: &mut Errors) -> Self {
        let (mut krate, mut requires, mut from, mut into) =
            (parse_quote!(::morphcheck), Vec::new(), None, None);
        each_clause(&item.attrs, errors, |word, input| {
            input.call(Ident::parse_any)?;
            if word == "crate" {
                input.parse::<Token![=]>()?;
                krate = input.call(Path::parse_mod_style)?;
            } else if word == "requires" {
                let condition;
                syn::parenthesized!(condition in input);
                requires.push(condition.parse()?);
            } else if word == "from" || word == "into" {
                input.parse::<Token![=]>()?;
                if (if word == "from" { &mut from } else { &mut into })
                    .replace(input.parse::<Code>()?)
                    .is_some()
                {
                    return Err(syn::Error::new(word.span(), format!("`{word}` is stated twice")));
                }
            } else {
                return Err(misplaced(word, &["requires", "from", "into", "crate"]));
            }
            Ok(())
        });
        if let (Some(into), None) = (&into, &from) {
            errors.at(into, "`into` is the way back from a `from`, and this type has none");
        }
        if let Some(from) = from {
            let from = errors.check(Conversion::new(from));
            return Self { krate, requires, variants: Vec::new(), from, into };
        }
        let variants = match &item.data {
            Data::Struct(data) => vec![Variant {
                name: item.ident.clone(),
                path: parse_quote!(Self),
                fields: fields(item, &data.fields, errors),
                has_empty_brackets: has_empty_brackets(&data.fields),
            }],
            Data::Enum(data) => {
                let read = |variant: &syn::Variant| {
                    let name = variant.ident.clone();
                    each_clause(&variant.attrs, errors, |word, _| Err(misplaced(word, &[])));
                    Variant {
                        path: parse_quote!(Self::#name),
                        name,
                        fields: fields(item, &variant.fields, errors),
                        has_empty_brackets: has_empty_brackets(&variant.fields),
                    }
                };
                data.variants.iter().map(read).collect_vec()
            }
            Data::Union(_) => Vec::new(),
        };
        if variants.is_empty() {
            errors.at(
                &item.ident,
                "`Input` can be derived for a struct, or for an enum with at least one variant",
            );
        }
        Self { krate, requires, variants, from: None, into: None }
    }
}

/// The route of a field. Its alias stands outside the `impl`, where generic parameters have no value.
fn route(item: &DeriveInput, ty: &Type) -> Option<Route> {
    let is_unnamed = |word: &String| {
        word == "Self" || word == "dyn" || parameter_names(&item.generics).iter().any(|name| *name == word)
    };
    let words = words_in(ty);
    (needs_route(ty) && !words.iter().any(is_unnamed) && !words.contains(&"fn".to_owned()))
        .then(|| Route::of(&with_lifetimes(ty, "'static")))
}

fn fields(item: &DeriveInput, fields: &Fields, errors: &mut Errors) -> Vec<Field> {
    let read = |(field, member): (&syn::Field, Member)| {
        let (mut domain, mut fixed) = (None, false);
        each_clause(&field.attrs, errors, |word, input| {
            if word == "in" || word == "from" {
                let new = if word == "in" {
                    input.parse()?
                } else {
                    input.parse::<Ident>().and_then(|_| input.parse::<Token![=]>())?;
                    Domain::conversion(input.parse()?)?
                };
                if domain.replace(new).is_some() {
                    return Err(syn::Error::new(word.span(), "this field already has a domain"));
                }
            } else if word == "fixed" {
                input.parse::<Ident>()?;
                fixed = true;
            } else {
                return Err(misplaced(word, &["in", "from", "fixed"]));
            }
            Ok(())
        });
        let route = route(item, &field.ty).filter(|_| domain.is_none());
        Field { member, visibility: field.vis.clone(), ty: field.ty.clone(), domain, fixed, route }
    };
    fields.iter().zip(fields.members()).map(read).collect_vec()
}
