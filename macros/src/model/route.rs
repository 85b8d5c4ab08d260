//! The *route* of a type: whether it is drawn as an `Input`, by a conversion, or through the types that it holds.
//!
//! Only the compiler knows which traits a type has. So the macro names a type alias, which the compiler resolves.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span};
use quote::format_ident;
use syn::spanned::Spanned;
use syn::{Type, parse_quote};

use super::stored::StoredForm;
use super::types::{name_and_types, name_of, ungrouped, words_in};
use crate::code::compact;
use crate::collect::CollectVec;
use crate::conversion::Conversion;

/// A type that is spelled with only these names needs no route.
const PLAIN: &str = "bool char str f32 f64 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize String Vec VecDeque Option \
                     Result Box BTreeMap BTreeSet HashMap HashSet Range std collections";

#[derive(Clone)]
pub(crate) struct Route {
    pub(crate) ty: Type,
    /// Where an error points.
    pub(crate) span: Span,
    /// The routes of what a container holds.
    pub(crate) parts: Vec<Route>,
    pub(crate) conversion: Option<Conversion>,
}

pub(crate) fn needs_route(ty: &Type) -> bool {
    !words_in(ty).iter().all(|word| PLAIN.split(' ').any(|known| word == known))
}

/// What a container holds, if the library can rebuild it around other stored forms.
fn parts(ty: &Type) -> Vec<&Type> {
    match ungrouped(ty) {
        Type::Array(array) => vec![&array.elem],
        Type::Tuple(tuple) => tuple.elems.iter().collect_vec(),
        Type::Path(path) => match name_and_types(&path.path) {
            (name, types)
                if types.len() == 1
                    && matches!(
                        &*name,
                        "Vec" | "VecDeque" | "LinkedList" | "BTreeSet" | "HashSet" | "BinaryHeap" | "Option"
                    ) =>
            {
                types
            }
            (name, types) if types.len() == 2 && matches!(&*name, "BTreeMap" | "HashMap" | "Result") => types,
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

impl Route {
    pub(crate) fn of(ty: &Type) -> Self {
        Self {
            ty: ty.clone(),
            span: ty.span(),
            parts: parts(ty).into_iter().map(Self::of).collect_vec(),
            conversion: None,
        }
    }

    /// The name of one of its items. Equal types share them, and so share one error.
    pub(crate) fn item(&self, kind: &str) -> Ident {
        let mut hasher = DefaultHasher::new();
        (compact(&self.ty), self.conversion.as_ref().map(|from| &from.code.text)).hash(&mut hasher);
        format_ident!("__{kind}{:08x}", hasher.finish() as u32)
    }

    pub(crate) fn alias(&self) -> Ident {
        self.item("Route")
    }

    /// What to say if the type cannot be drawn. `clause` is how to state a conversion for it.
    pub(crate) fn error(&self, clause: &str) -> String {
        let (ty, feature) = (compact(&self.ty), feature_for(&words_in(&self.ty)));
        if words_in(&self.ty).iter().any(|word| word == "dyn" || word == "fn") {
            let ty = ty.replace("::std::boxed::", "");
            return format!("morphcheck cannot draw values of type `{ty}`; say how to make one: `{clause}`");
        }
        let first = feature.map_or_else(
            || "if it is yours, add `#[derive(Clone, Debug, morphcheck::Input)]`".to_owned(),
            |feature| format!("turn on morphcheck's feature {feature}"),
        );
        format!(
            "morphcheck cannot draw values of type `{ty}`\n- {first}\n- or say how to make one: `{clause}`\n\
             - or, if it implements `Deserialize`, turn on morphcheck's feature `serde`"
        )
    }
}

/// The feature that may make a type with these names in it drawable, and the version of the crate that it is for.
pub(crate) fn feature_for(words: &[String]) -> Option<&'static str> {
    const FEATURES: [(&str, &str); 13] = [
        ("`uuid` (for version 1)", "Uuid uuid"),
        ("`url` (for version 2)", "Url url"),
        ("`rust_decimal` (for version 1)", "Decimal rust_decimal"),
        ("`num-bigint` (for version 0.5)", "BigInt BigUint num_bigint"),
        ("`ordered-float` (for version 5)", "OrderedFloat NotNan ordered_float"),
        ("`bytes` (for version 1)", "Bytes BytesMut bytes"),
        ("`indexmap` (for version 2)", "IndexMap IndexSet indexmap"),
        ("`smallvec` (for version 1)", "SmallVec smallvec"),
        ("`ndarray` (for version 0.17)", "Array1 Array2 ArrayView1 ArrayView2 ArrayRef1 ArrayRef2 ndarray"),
        ("`chrono` (for version 0.4)", "NaiveDate NaiveTime NaiveDateTime TimeDelta FixedOffset Utc chrono"),
        ("`jiff` (for version 1)", "ZonedDateTime SignedDuration jiff"),
        ("`serde_json` (for version 1)", "JsonValue serde_json"),
        ("`time` (for version 0.3)", "OffsetDateTime PrimitiveDateTime UtcDateTime UtcOffset"),
    ];
    let is_named = |names: &str| names.split(' ').any(|name| words.iter().any(|word| word == name));
    FEATURES.iter().find(|(_, names)| is_named(names)).map(|(feature, _)| *feature)
}

impl StoredForm {
    /// The form with a route for each type that may not be an `Input`.
    pub(crate) fn routed(&self) -> Self {
        match (self, self.parts()) {
            (Self::AsDeclared(ty), _) if needs_route(ty) => self.behind(Route::of(ty)),
            (Self::Slice(_), [Self::AsDeclared(item)]) if needs_route(item) => {
                self.behind(Route::of(&parse_quote!(__private::Vec<#item>)))
            }
            (Self::Closure(closure), _) => Self::Closure(Box::new(super::closure::Closure {
                result: closure.result.routed(),
                ..(**closure).clone()
            })),
            _ => self.with_parts(&Self::routed),
        }
    }

    /// The form of an argument that this conversion makes.
    pub(crate) fn converted(&self, from: &Conversion) -> Self {
        let route = |ty: Type| Route {
            span: from.code.span(),
            ty,
            parts: Vec::new(),
            conversion: Some(from.clone()),
        };
        match (self, self.parts()) {
            (Self::AsDeclared(ty), _) if needs_route(ty) => self.behind(route(ty.clone())),
            (Self::Slice(_), [Self::AsDeclared(item)]) if needs_route(item) => {
                self.behind(route(parse_quote!(Vec<#item>)))
            }
            (Self::Shared { .. } | Self::Unique(_) | Self::Iterator(_), _) => {
                self.with_parts(&|part| part.converted(from))
            }
            _ => self.clone(),
        }
    }

    fn behind(&self, route: Route) -> Self {
        Self::Routed(Box::new(route), Box::new(self.clone()))
    }

    /// All routes in the form, outermost only.
    pub(crate) fn routes(&self) -> Vec<&Route> {
        match self {
            Self::Routed(route, _) => vec![route],
            Self::Closure(closure) => closure.result.routes(),
            _ => self.parts().iter().flat_map(Self::routes).collect_vec(),
        }
    }

    /// The route of the whole stored form, if it has one.
    pub(crate) fn route(&self) -> Option<&Route> {
        match self {
            Self::Routed(route, _) => Some(route),
            Self::Shared { inner, .. } | Self::Unique(inner) | Self::Iterator(inner) => inner.route(),
            _ => None,
        }
    }

    /// The name of the type of `morphcheck::arguments` that this is, or points to.
    pub(crate) fn stand_in(&self) -> Option<String> {
        match (self, self.parts()) {
            (Self::Unique(inner), _) => inner.stand_in(),
            (Self::AsDeclared(ty), _) => match &words_in(ty)[..] {
                [.., module, name]
                    if module == "arguments" && (name_of(ty) == *name || name_of(ty) == "Box") =>
                {
                    Some(name.clone())
                }
                _ => None,
            },
            _ => None,
        }
    }
}
