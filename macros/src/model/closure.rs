//! An argument that is a closure.

use syn::punctuated::Punctuated;
use syn::{Path, PathArguments, ReturnType, Token, Type, TypeParamBound, parse_quote};

use super::bounds::nameable;
use super::stored::StoredForm;
use super::types::{closure_bound, name_and_types, name_of, ungrouped, with_lifetimes, words_in};
use crate::code::compact;
use crate::collect::CollectVec;

#[derive(Clone)]
pub(crate) struct Closure {
    /// The types of its parameters, with no named lifetimes.
    pub(crate) inputs: Vec<Type>,
    pub(crate) output: Type,
    /// How its results are stored.
    pub(crate) result: StoredForm,
    pub(crate) holder: Holder,
}

/// What the function is given.
#[derive(Clone)]
pub(crate) enum Holder {
    /// The closure itself. It borrows its table if it must be `Copy`, and if it must be `'static` too, that is leaked.
    Itself { is_copy: bool, is_static: bool },
    /// A pointer, such as a `Box`, to this `dyn` type. Without one, the function takes a reference to it.
    Dyn(Option<Path>, Box<Type>),
}

impl Closure {
    /// `None` unless the type is `impl Fn(...)`, `dyn Fn(...)`, or a `Box`, `Rc` or `Arc` of that.
    pub(super) fn of(ty: &Type) -> Option<Self> {
        match ungrouped(ty) {
            Type::ImplTrait(open) => {
                let has = |name: &str| open.bounds.iter().any(|bound| compact(bound) == name);
                Self::new(&open.bounds, Holder::Itself { is_copy: has("Copy"), is_static: has("'static") })
            }
            object @ Type::TraitObject(open) => {
                Self::new(&open.bounds, Holder::Dyn(None, with_lifetimes(object, "'_").into()))
            }
            Type::Path(path) if matches!(&*name_of(ty), "Box" | "Rc" | "Arc") => {
                let inner = Self::of(name_and_types(&path.path).1.first()?)?;
                let Holder::Dyn(None, object) = inner.holder else { return None };
                let mut pointer = path.path.clone();
                pointer.segments.last_mut()?.arguments = PathArguments::None;
                Some(Self { holder: Holder::Dyn(Some(pointer), object), ..inner })
            }
            _ => None,
        }
    }

    fn new(bounds: &Punctuated<TypeParamBound, Token![+]>, holder: Holder) -> Option<Self> {
        let signature = closure_bound(bounds)?;
        let inputs =
            signature.inputs.iter().map(|input| with_lifetimes(&nameable(&input.ty), "'_")).collect_vec();
        let output =
            if let ReturnType::Type(_, ty) = &signature.output { nameable(ty) } else { parse_quote!(()) };
        let output = with_lifetimes(&output, "'static");
        let is_drawable =
            !words_in(&output).iter().any(|word| word == "dyn" || word == "impl" || word == "mut");
        (is_drawable && !matches!(output, Type::Never(_))).then(|| Self {
            inputs,
            result: StoredForm::AsDeclared(output.clone()),
            output,
            holder,
        })
    }

    /// Whether it goes from two values of one type to an `Ordering`.
    pub(crate) fn is_order(&self) -> bool {
        matches!(&self.inputs[..], [a, b] if compact(a) == compact(b)) && name_of(&self.output) == "Ordering"
    }

    pub(crate) fn has_floats(&self) -> bool {
        self.inputs.iter().any(|input| words_in(input).iter().any(|word| word == "f32" || word == "f64"))
    }

    /// Whether a pattern can match its arguments as their `Debug` text spells them.
    pub(crate) fn takes_literals(&self) -> bool {
        const KNOWN: &str = "mut bool char u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize Option";
        let is_known = |word: &String| KNOWN.split(' ').any(|known| word == known);
        self.inputs
            .iter()
            .all(|input| words_in(input).iter().all(is_known) && !compact(input).contains(['[', '*']))
    }
}
