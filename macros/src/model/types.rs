//! Reading and rewriting the syntax of types.

use proc_macro2::TokenStream;
use quote::quote;
use syn::visit_mut::VisitMut;
use syn::{GenericArgument, Lifetime, Path, PathArguments, Type, TypeParamBound};

use crate::collect::CollectVec;
use crate::walk::{Visitor, walk};

/// Gives every lifetime one name.
struct Lifetimes {
    name: &'static str,
    /// Whether the type can be its own stored form: it has no reference, pointer, `impl` or `dyn`.
    is_plain: bool,
}

impl Visitor for Lifetimes {
    fn enter_lifetime(&mut self, lifetime: &mut Lifetime) {
        *lifetime = Lifetime::new(self.name, lifetime.span());
    }

    fn enter_bound(&mut self, bound: &mut syn::TraitBound) {
        bound.lifetimes = None;
    }

    fn enter_type(&mut self, ty: &mut Type) {
        self.is_plain &= !matches!(
            ty,
            Type::Reference(_) | Type::ImplTrait(_) | Type::TraitObject(_) | Type::FnPtr(_) | Type::Ptr(_)
        );
        if let Type::Path(path) = ty
            && let Some(last) = path.path.segments.last_mut().filter(|last| last.ident == "Cow")
            && let PathArguments::AngleBracketed(arguments) = &mut last.arguments
            && arguments.args.len() == 1
        {
            arguments.args.insert(0, syn::parse_quote!('_));
        }
        if let Type::Reference(reference) = ty {
            reference.lifetime = Some(Lifetime::new(self.name, reference.and_token.span));
        }
    }
}

/// The type with each lifetime replaced by `'static` or `'_`.
pub(crate) fn with_lifetimes(ty: &Type, name: &'static str) -> Type {
    let mut ty = ty.clone();
    walk(&mut Lifetimes { name, is_plain: true }).visit_type_mut(&mut ty);
    ty
}

pub(super) fn is_plain(ty: &Type) -> bool {
    let mut visitor = Lifetimes { name: "'static", is_plain: true };
    walk(&mut visitor).visit_type_mut(&mut ty.clone());
    visitor.is_plain
}

/// Whether a type is made only of numbers, text and the collections of `std`, which can hold no lock.
pub(crate) fn is_data(ty: &Type) -> bool {
    const KNOWN: &str = "Option Result Vec VecDeque BTreeMap BTreeSet HashMap HashSet String Box Cow PathBuf std collections \
                         str bool char f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";
    let text = quote!(#ty).to_string();
    let mut words =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.starts_with(char::is_alphabetic));
    words.all(|word| KNOWN.split(' ').any(|known| word == known))
}

pub(crate) fn ungrouped(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungrouped(&group.elem),
        Type::Paren(paren) => ungrouped(&paren.elem),
        _ => ty,
    }
}

/// The type as it begins a path in an expression: `Stack`, `Stack::<u8>`, or else in angle brackets.
pub(crate) fn in_expression(ty: &Type) -> TokenStream {
    match ungrouped(ty) {
        Type::Path(plain) if plain.qself.is_none() => {
            let mut path = plain.path.clone();
            for segment in &mut path.segments {
                if let PathArguments::AngleBracketed(arguments) = &mut segment.arguments {
                    arguments.colon2_token.get_or_insert_default();
                }
            }
            quote!(#path)
        }
        _ => quote!(<#ty>),
    }
}

/// The last name of a path, and the types in its angle brackets.
pub(crate) fn name_and_types(path: &Path) -> (String, Vec<&Type>) {
    let Some(last) = path.segments.last() else { return (String::new(), Vec::new()) };
    let PathArguments::AngleBracketed(arguments) = &last.arguments else {
        return (last.ident.to_string(), Vec::new());
    };
    let types = arguments.args.iter().filter_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        GenericArgument::AssocType(item) => Some(&item.ty),
        _ => None,
    });
    (last.ident.to_string(), types.collect_vec())
}

/// The first bound that says what to draw, such as `Into<u64>`: the trait's name, and its type argument.
pub(crate) fn conversion<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> Option<(String, &'a Type)> {
    bounds.into_iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let (name, types) = name_and_types(&bound.path);
        let known = matches!(name.as_str(), "AsRef" | "Borrow" | "Deref" | "Into" | "TryInto")
            || (name.ends_with("Iterator") && name != "FromIterator");
        known.then_some((name, *types.first()?))
    })
}

/// The `Fn`, `FnMut` or `FnOnce` among the bounds, as its parameters and result.
pub(crate) fn closure_bound<'a>(
    bounds: impl IntoIterator<Item = &'a TypeParamBound>,
) -> Option<&'a syn::ParenthesizedGenericArguments> {
    bounds.into_iter().find_map(|bound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let last = bound
            .path
            .segments
            .last()
            .filter(|last| ["Fn", "FnMut", "FnOnce"].iter().any(|name| last.ident == name))?;
        if let PathArguments::Parenthesized(signature) = &last.arguments { Some(signature) } else { None }
    })
}

/// The names in a type, in order.
pub(crate) fn words_in(ty: &dyn quote::ToTokens) -> Vec<String> {
    let text = quote!(#ty).to_string();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '\'');
    words.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned).collect_vec()
}

pub(crate) fn name_of(ty: &Type) -> String {
    if let Type::Path(path) = ungrouped(ty) { name_and_types(&path.path).0 } else { String::new() }
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::in_expression;
    use crate::code::compact;

    #[test]
    fn only_a_type_that_is_not_a_path_gets_angle_brackets() {
        assert_eq!(compact(in_expression(&parse_quote!(a::Stack))), "a::Stack");
        assert_eq!(compact(in_expression(&parse_quote!(Stack<Vec<u8>, 2>))), "Stack::<Vec<u8>, 2>");
        assert_eq!(compact(in_expression(&parse_quote!([u8]))), "<[u8]>");
    }
}
