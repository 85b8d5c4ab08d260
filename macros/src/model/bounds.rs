//! Choosing a type that meets some bounds, where the user has named none.

use proc_macro2::TokenStream;
use syn::visit_mut::VisitMut;
use syn::{GenericArgument, PathArguments, Type, TypeParamBound, parse_quote};

use super::types::{closure_bound, conversion, name_and_types, name_of, ungrouped};
use crate::code::compact;
use crate::collect::CollectVec;
use crate::walk::{Visitor, walk};

/// Traits that every type here has.
const MARKERS: &str = "Sized Send Sync Unpin Clone Debug Any UnwindSafe RefUnwindSafe ToOwned";
/// Traits of `std`, `num-traits` and serde that an `i32` has.
const OF_INTEGERS: &str = "Copy Default Display ToString FromStr PartialEq Eq PartialOrd Ord Hash Binary Octal LowerHex UpperHex \
    Add Sub Mul Div Rem Neg Not BitAnd BitOr BitXor Shl Shr AddAssign SubAssign MulAssign DivAssign RemAssign BitAndAssign \
    BitOrAssign BitXorAssign ShlAssign ShrAssign Sum Product From TryFrom Equivalent Comparable \
    Num NumAssign NumCast Zero One Signed Bounded PrimInt Integer ToPrimitive FromPrimitive CheckedAdd CheckedSub CheckedMul \
    CheckedDiv Serialize Deserialize DeserializeOwned";
/// Traits that a type has with itself as their argument.
const REFLEXIVE: &str = "Borrow PartialEq PartialOrd From Equivalent Comparable Add Sub Mul Div Rem AddAssign SubAssign MulAssign DivAssign";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The name of each trait, and its first type argument, unless that is an `Output`.
fn traits<'a>(bounds: &[&'a TypeParamBound]) -> Vec<(String, Option<&'a Type>)> {
    let of = |bound: &&'a TypeParamBound| {
        let TypeParamBound::Trait(bound) = bound else { return None };
        let (name, types) = name_and_types(&bound.path);
        let arguments = &bound.path.segments.last()?.arguments;
        let is_output = matches!(arguments, PathArguments::AngleBracketed(all)
            if matches!(all.args.first(), Some(GenericArgument::AssocType(item)) if item.ident == "Output" && name != "Future"));
        Some((name, types.first().copied().filter(|_| !is_output)))
    };
    bounds.iter().filter_map(of).collect_vec()
}

/// The argument of a bound that any type meets with itself as that argument, such as the `Q` of `Borrow<Q>`.
pub(super) fn reflexive_argument(bound: &TypeParamBound) -> Option<&Type> {
    traits(&[bound]).pop().filter(|(name, _)| is_among(REFLEXIVE, name))?.1
}

/// What the generated code needs to know of the item.
#[derive(Clone, Copy)]
pub(crate) struct Guesser<'a> {
    pub(crate) krate: &'a TokenStream,
    /// Whether an `i32` is tried for traits that are not known here. The caller must then check that it fits.
    pub(crate) tries_anything: bool,
}

impl Guesser<'_> {
    /// A type for bounds that are neither a closure's nor a conversion's. `is_concrete` says whether a type can be named yet.
    pub(super) fn guess(
        self,
        bounds: &[&TypeParamBound],
        is_concrete: &dyn Fn(&Type) -> bool,
    ) -> Option<Type> {
        let (krate, mut traits) = (self.krate, traits(bounds));
        traits.retain(|(name, _)| !is_among(MARKERS, name));
        let has = |list: &str| traits.iter().any(|(name, _)| is_among(list, name));
        let has_only = |list: &str| !traits.is_empty() && traits.iter().all(|(name, _)| is_among(list, name));
        let argument_of = |list: &str| {
            let mut arguments =
                traits.iter().filter(|(name, _)| is_among(list, name)).filter_map(|(_, argument)| *argument);
            arguments.find(|ty| is_concrete(ty) && !is_among("bool u8 i8 u16 i16", &name_of(ty)))
        };
        let any_argument_of = |list: &str| traits.iter().find(|(name, _)| is_among(list, name))?.1;
        Some(match () {
            () if has_only("Read BufRead Seek") => parse_quote!(#krate::arguments::Reader),
            () if has_only("Write Hasher") => parse_quote!(#krate::arguments::Writer),
            () if is_rng(bounds) && cfg!(feature = "rand") => parse_quote!(#krate::arguments::SeededRng),
            () if has("BuildHasher") => parse_quote!(std::hash::BuildHasherDefault<std::hash::DefaultHasher>),
            () if has("Error") => parse_quote!(std::fmt::Error),
            () if has_only("Display ToString") => parse_quote!(String),
            () if has("RangeBounds") => {
                any_argument_of("RangeBounds").map(|end| parse_quote!(std::ops::Range<#end>))?
            }
            () if has("Future") => {
                any_argument_of("Future").map(|output| parse_quote!(std::future::Ready<#output>))?
            }
            () if has("Extend FromIterator") => {
                any_argument_of("Extend FromIterator").map(|item| parse_quote!(Vec<#item>))?
            }
            () if has("Float FloatCore FloatConst Real RealField") => parse_quote!(f64),
            () if has("Unsigned") => parse_quote!(u32),
            () if argument_of(REFLEXIVE).is_some() => owned(argument_of(REFLEXIVE)?),
            () if self.tries_anything || traits.is_empty() || has_only(OF_INTEGERS) => parse_quote!(i32),
            () => return None,
        })
    }

    /// Replaces each `impl Trait` that says nothing of what to draw by a guess, and a `dyn Trait` that the call can coerce to.
    /// Returns the guesses with their bounds.
    pub(super) fn fill_in(self, ty: &mut Type) -> Vec<(Type, Vec<TypeParamBound>)> {
        struct Filler<'a>(Guesser<'a>, Vec<(Type, Vec<TypeParamBound>)>);

        impl Visitor for Filler<'_> {
            fn leave_type(&mut self, ty: &mut Type) {
                let Type::ImplTrait(open) = ty else { return };
                if closure_bound(&open.bounds).is_none() && conversion(&open.bounds).is_none() {
                    let bounds = open.bounds.iter().collect_vec();
                    if let Some(guess) = self.0.guess(&bounds, &|_| true) {
                        self.1.push((guess.clone(), open.bounds.iter().cloned().collect_vec()));
                        *ty = guess;
                    }
                }
            }
        }

        if let Some(pointee) = pointee(ty)
            && let Type::TraitObject(object) = ungrouped(pointee)
            && closure_bound(&object.bounds).is_none()
            && (conversion(&object.bounds).is_some()
                || Self { tries_anything: false, ..self }
                    .guess(&Vec::from_iter(&object.bounds), &|_| true)
                    .is_some())
        {
            let bounds = &object.bounds;
            *pointee = parse_quote!(impl #bounds);
        }
        let mut filler = Filler(self, Vec::new());
        walk(&mut filler).visit_type_mut(ty);
        filler.1
    }
}

pub(super) fn is_rng(bounds: &[&TypeParamBound]) -> bool {
    traits(bounds).iter().any(|(name, _)| is_among("Rng RngExt RngCore TryRng CryptoRng TryCryptoRng", name))
}

/// What a reference, a `Box`, an `Rc` or an `Arc` points to.
fn pointee(ty: &mut Type) -> Option<&mut Type> {
    let is_pointer = is_among("Box Rc Arc", &name_of(ty));
    match ty {
        Type::Reference(reference) => Some(&mut reference.elem),
        Type::Path(path) if is_pointer => match &mut path.path.segments.last_mut()?.arguments {
            PathArguments::AngleBracketed(all) => match all.args.first_mut()? {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            },
            _ => None,
        },
        _ => None,
    }
}

fn owned(ty: &Type) -> Type {
    match ungrouped(ty) {
        Type::Slice(syn::TypeSlice { elem, .. }) => parse_quote!(Vec<#elem>),
        Type::Reference(reference) => owned(&reference.elem),
        _ if name_of(ty) == "str" => parse_quote!(String),
        _ if name_of(ty) == "Path" => parse_quote!(<#ty as ToOwned>::Owned),
        _ => ty.clone(),
    }
}

/// The type with one that can be named in place of each `impl Into<T>`, `impl Fn()` and the like.
pub(super) fn nameable(ty: &Type) -> Type {
    struct Namer;

    impl Visitor for Namer {
        fn leave_type(&mut self, ty: &mut Type) {
            let Type::ImplTrait(open) = &*ty else { return };
            *ty = match conversion(&open.bounds) {
                Some((name, item)) if name == "IntoIterator" => parse_quote!(Vec<#item>),
                Some((name, item)) if name.ends_with("Iterator") => parse_quote!(std::vec::IntoIter<#item>),
                Some((name, inner)) if name.ends_with("Into") => inner.clone(),
                Some((name, inner)) if name == "Borrow" || compact(owned(inner)) != compact(inner) => {
                    owned(inner)
                }
                Some((_, inner)) => parse_quote!(Box<#inner>),
                None => {
                    let Some(closure) = open.bounds.iter().find(|bound| closure_bound([*bound]).is_some())
                    else {
                        return;
                    };
                    parse_quote!(Box<dyn #closure + Send + Sync>)
                }
            };
        }
    }

    let mut ty = ty.clone();
    walk(&mut Namer).visit_type_mut(&mut ty);
    ty
}

#[cfg(test)]
mod tests {
    use quote::quote;

    use super::*;

    #[test]
    fn bounds_get_a_type_that_meets_them() {
        let guesser = Guesser { krate: &quote!(m), tries_anything: false };
        for (mut ty, expected) in [
            (parse_quote!(&[impl Ord + Copy]), "&[i32]"),
            (parse_quote!(impl Display + Send), "String"),
            (parse_quote!(impl Mul<f64, Output = T> + From<u8>), "f64"),
            (parse_quote!(&mut dyn io::BufRead), "&mut m::arguments::Reader"),
            (parse_quote!(impl RangeBounds<usize>), "std::ops::Range<usize>"),
            (parse_quote!(impl Shape), "impl Shape"),
            (parse_quote!(Grid<impl AsRef<str>>), "Grid<String>"),
        ] {
            guesser.fill_in(&mut ty);
            assert_eq!(compact(nameable(&ty)), expected);
        }
    }
}
