//! What is known of the standard library and of serde: which types stand in for a bound, and how to make and open values.

use std::rc::Rc;

use crate::auto::types::{Goal, Head, Life, Name, Origin, Rule, Scheme, Ty};

/// The types that are tried for a parameter, in this order. A signed integer meets the most bounds.
const CANDIDATES: &str = "(i32, u32, u8, usize, u64, i64, f64, String, Vec<u8>, char, bool, [i32; 4], ())";

/// The impls that choose a type for a parameter with such a bound. The first that fits is used. `T` and `U` are variables.
const CHOICES: &str = "
    impl IntoIterator for Vec<T> { type Item = T; type IntoIter = std::vec::IntoIter<T>; }
    impl Iterator for std::vec::IntoIter<T> { type Item = T; }
    impl DoubleEndedIterator for std::vec::IntoIter<T> { type Item = T; }
    impl ExactSizeIterator for std::vec::IntoIter<T> { type Item = T; }
    impl FromIterator<T> for Vec<T> {}
    impl Extend<T> for Vec<T> {}
    impl AsRef<str> for String {}
    impl AsRef<std::path::Path> for String {}
    impl AsRef<std::ffi::OsStr> for String {}
    impl AsRef<[T]> for Vec<T> {}
    impl AsMut<[T]> for Vec<T> {}
    impl AsRef<T> for Box<T> where T: Sized {}
    impl Into<T> for T {}
    impl TryInto<T> for T { type Error = std::convert::Infallible; }
    impl std::borrow::Borrow<T> for T {}
    impl std::borrow::BorrowMut<T> for T {}
    impl std::borrow::Borrow<str> for String {}
    impl std::borrow::Borrow<[T]> for Vec<T> {}
    impl std::ops::Deref for Box<T> where T: Sized { type Target = T; }
    impl std::ops::Deref for String { type Target = str; }
    impl std::ops::Deref for Vec<T> { type Target = [T]; }
    impl std::ops::RangeBounds<T> for (std::ops::Bound<T>, std::ops::Bound<T>) where T: Sized {}
    impl std::hash::BuildHasher for std::hash::RandomState { type Hasher = std::hash::DefaultHasher; }
    impl std::hash::Hasher for std::hash::DefaultHasher {}
    impl std::io::Read for std::io::Cursor<Vec<u8>> {}
    impl std::io::BufRead for std::io::Cursor<Vec<u8>> {}
    impl std::io::Seek for std::io::Cursor<Vec<u8>> {}
    impl std::io::Write for Vec<u8> {}
    impl std::io::Write for std::io::Cursor<Vec<u8>> {}
    impl std::fmt::Write for String {}
    impl std::error::Error for std::fmt::Error {}
    impl std::future::Future for std::future::Ready<T> where T: Sized { type Output = T; }
    impl std::net::ToSocketAddrs for std::net::SocketAddr {}
    impl serde::ser::Serializer for serde_json::value::Serializer { type Ok = serde_json::Value; type Error = serde_json::Error; }
    impl serde::de::Deserializer for serde_json::Value { type Error = serde_json::Error; }
    impl serde::de::Visitor for serde::de::IgnoredAny { type Value = serde::de::IgnoredAny; }
    impl serde::de::DeserializeSeed for std::marker::PhantomData<i32> { type Value = i32; }
    impl serde::de::Error for serde_json::Error {}
    impl serde::ser::Error for serde_json::Error {}
";

/// The impls that hold for types which were chosen in another way.
const BLANKETS: &str = "
    impl IntoIterator for T where T: Iterator<Item = U> { type Item = U; type IntoIter = T; }
    impl From<T> for T {}
    impl Into<U> for T where U: From<T> {}
    impl TryInto<U> for T where U: TryFrom<T> {}
    impl ToString for T where T: std::fmt::Display {}
    impl ToOwned for str { type Owned = String; }
    impl ToOwned for [T] { type Owned = Vec<T>; }
    impl ToOwned for T where T: Clone { type Owned = T; }
    impl Iterator for std::iter::Peekable<T> where T: Iterator<Item = U> { type Item = U; }
    impl IntoIterator for [T; U] { type Item = T; }
    impl IntoIterator for Option<T> { type Item = T; }
    impl Iterator for std::slice::Iter<T> { type Item = &T; }
    impl Iterator for std::slice::IterMut<T> { type Item = &mut T; }
    impl serde::de::DeserializeOwned for T where T: serde::de::Deserialize {}
";

/// How to make a value that is not drawn as a whole: its type, the types of its parts, and an expression of those.
const RECIPES: &[(&str, &str, &str)] = &[
    ("Option<T>", "(bool, T)", "#0.then_some(#1)"),
    ("Result<T, U>", "(T,)", "Ok(#0)"),
    ("Box<T>", "(T,)", "Box::new(#0)"),
    ("Box<[T]>", "(Vec<T>,)", "Vec::into_boxed_slice(#0)"),
    ("std::rc::Rc<T>", "(T,)", "std::rc::Rc::new(#0)"),
    ("std::sync::Arc<T>", "(T,)", "std::sync::Arc::new(#0)"),
    ("std::pin::Pin<&mut T>", "(&mut T,)", "std::pin::Pin::new(#0)"),
    ("std::borrow::Cow<T>", "(&T,)", "std::borrow::Cow::Borrowed(#0)"),
    ("std::vec::IntoIter<T>", "(Vec<T>,)", "Vec::into_iter(#0)"),
    ("std::slice::Iter<T>", "(&[T],)", "<[_]>::iter(#0)"),
    ("std::str::Chars", "(&str,)", "str::chars(#0)"),
    ("std::iter::Peekable<T>", "(T,)", "Iterator::peekable(#0)"),
    ("std::collections::VecDeque<T>", "(Vec<T>,)", "std::collections::VecDeque::from(#0)"),
    ("std::collections::BTreeMap<T, U>", "(Vec<(T, U)>,)", "std::collections::BTreeMap::from_iter(#0)"),
    ("std::collections::HashMap<T, U>", "(Vec<(T, U)>,)", "#P::from_iter(#0)"),
    ("std::ops::Range<T>", "(T, T)", "(#0..#1)"),
    ("std::ops::RangeInclusive<T>", "(T, T)", "(#0..=#1)"),
    ("std::ops::RangeFrom<T>", "(T,)", "(#0..)"),
    ("std::ops::RangeTo<T>", "(T,)", "(..#0)"),
    ("std::ops::RangeToInclusive<T>", "(T,)", "(..=#0)"),
    ("std::ops::RangeFull", "()", "(..)"),
    ("std::ops::Bound<T>", "(T,)", "std::ops::Bound::Included(#0)"),
    ("std::num::Wrapping<T>", "(T,)", "std::num::Wrapping(#0)"),
    ("std::cmp::Reverse<T>", "(T,)", "std::cmp::Reverse(#0)"),
    ("std::future::Ready<T>", "(T,)", "std::future::ready(#0)"),
    ("std::marker::PhantomData<T>", "()", "#P"),
    ("std::hash::RandomState", "()", "#P::new()"),
    ("std::hash::DefaultHasher", "()", "#P::new()"),
    ("std::hash::BuildHasherDefault<T>", "()", "#P::default()"),
    ("std::io::Cursor<T>", "(T,)", "std::io::Cursor::new(#0)"),
    ("std::io::SeekFrom", "(i64,)", "#P::Current(#0)"),
    ("std::io::Error", "()", "#P::other(\"\")"),
    ("std::io::ErrorKind", "()", "#P::Other"),
    ("std::fmt::Error", "()", "#P"),
    ("std::fmt::Arguments", "()", "format_args!(\"a\")"),
    ("std::num::ParseIntError", "()", "\"\".parse::<u8>().unwrap_err()"),
    ("std::num::ParseFloatError", "()", "\"\".parse::<f64>().unwrap_err()"),
    ("std::num::TryFromIntError", "()", "u8::try_from(256).unwrap_err()"),
    ("std::str::Utf8Error", "()", "String::from_utf8(vec![255]).unwrap_err().utf8_error()"),
    ("std::string::FromUtf8Error", "()", "String::from_utf8(vec![255]).unwrap_err()"),
    ("std::time::Instant", "()", "#P::now()"),
    ("std::sync::atomic::Ordering", "()", "#P::SeqCst"),
    ("std::task::Context", "()", "#P::from_waker(std::task::Waker::noop())"),
    ("serde_json::value::Serializer", "()", "#P"),
    ("serde::de::IgnoredAny", "()", "#P"),
];

/// How to get at what a returned value holds: the argument, the result, and an expression.
const OPENERS: &[(&str, &str, &str)] = &[
    ("&mut Vec<T>", "Option<T>", "#0.pop()"),
    ("&Vec<T>", "Option<&T>", "#0.first()"),
    ("&[T]", "Option<&T>", "#0.first()"),
    ("&[T; U]", "Option<&T>", "#0.first()"),
    ("&Option<T>", "Option<&T>", "#0.as_ref()"),
    ("&mut Box<T>", "&mut T", "&mut *#0"),
    ("&std::rc::Rc<T>", "&T", "&*#0"),
    ("&std::sync::Arc<T>", "&T", "&*#0"),
    ("&std::borrow::Cow<T>", "&T", "&*#0"),
];

/// An expression with two variables: what it takes, and what it gives.
pub struct Form {
    pub inputs: Vec<Ty>,
    pub output: Ty,
    pub code: &'static str,
}

pub struct Known {
    pub candidates: Vec<Ty>,
    pub choices: Vec<Rule>,
    pub blankets: Vec<Rule>,
    pub recipes: Vec<Form>,
    pub openers: Vec<Form>,
}

/// Reads the tables. A path means what it means in the crate's API.
struct Reader<'a>(&'a [Rc<Name>]);

impl Reader<'_> {
    fn path(&self, path: &syn::Path) -> (Rc<Name>, Vec<Ty>, Vec<(String, Ty)>) {
        let text =
            path.segments.iter().map(|segment| segment.ident.to_string()).collect::<Vec<_>>().join("::");
        let (mut parts, mut types) = (Vec::new(), Vec::new());
        if let Some(syn::PathArguments::AngleBracketed(given)) =
            path.segments.last().map(|last| &last.arguments)
        {
            for argument in &given.args {
                match argument {
                    syn::GenericArgument::Type(ty) => parts.push(self.ty(ty)),
                    syn::GenericArgument::AssocType(given) => {
                        types.push((given.ident.to_string(), self.ty(&given.ty)));
                    }
                    _ => unreachable!("the tables have no other arguments"),
                }
            }
        }
        let origin = if text.starts_with("serde") { Origin::Dependency } else { Origin::Std };
        let known = self.0.iter().find(|name| name.path == text).cloned();
        (known.unwrap_or_else(|| Rc::new(Name { path: text, origin, ..Name::default() })), parts, types)
    }

    fn named(&self, path: &syn::Path) -> Ty {
        let (name, parts, _) = self.path(path);
        ["T", "U"].iter().position(|var| *var == name.path).map_or(Ty::Of(Head::Named(name), parts), Ty::Var)
    }

    fn ty(&self, ty: &syn::Type) -> Ty {
        match ty {
            syn::Type::Path(ty) => self.named(&ty.path),
            syn::Type::Reference(to) => Ty::Of(
                Head::Ref { is_mut: to.mutability.is_some(), life: Life::Named },
                vec![self.ty(&to.elem)],
            ),
            syn::Type::Slice(slice) => Ty::Of(Head::Slice, vec![self.ty(&slice.elem)]),
            syn::Type::Array(array) => {
                let length = if let syn::Expr::Path(var) = &array.len {
                    self.named(&var.path)
                } else {
                    Ty::of_std("4", [])
                };
                Ty::Of(Head::Array, vec![self.ty(&array.elem), length])
            }
            syn::Type::Tuple(tuple) => {
                Ty::Of(Head::Tuple, tuple.elems.iter().map(|part| self.ty(part)).collect())
            }
            _ => unreachable!("the tables have no other types"),
        }
    }

    fn parse(&self, text: &str) -> Ty {
        self.ty(&syn::parse_str(text).expect("the tables hold types"))
    }

    fn goal(&self, ty: &syn::Type, path: &syn::Path) -> Goal {
        let (name, arguments, types) = self.path(path);
        Goal { ty: self.ty(ty), name, arguments, types, is_projection: false }
    }

    fn rule(&self, line: &str) -> Rule {
        let block: syn::ItemImpl = syn::parse_str(line).expect("the tables hold impls");
        let mut head = self.goal(&block.self_ty, &block.trait_.as_ref().expect("each impl is of a trait").0);
        for item in &block.items {
            if let syn::ImplItem::Type(item) = item {
                head.types.push((item.ident.to_string(), self.ty(&item.ty)));
            }
        }
        let mut goals = Vec::new();
        for predicate in block.generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate
                && let Some(syn::TypeParamBound::Trait(bound)) = predicate.bounds.first()
            {
                goals.push(self.goal(&predicate.bounded_ty, &bound.path));
            }
        }
        // Whatever nothing else decides must still get a type.
        let is_used = |var: &usize| head.ty.any(&|part| matches!(part, Ty::Var(used) if used == var));
        goals.extend((0..2).filter(is_used).map(|var| Goal::of_std(&Ty::Var(var), Goal::ANY, [])));
        Rule { scheme: Scheme { vars: 2, goals }, head, methods: Vec::new(), is_derived: false }
    }
}

impl Known {
    pub fn new(names: &[Rc<Name>]) -> Self {
        let reader = Reader(names);
        let rules = |table: &str| table.trim().lines().map(|line| reader.rule(line)).collect();
        let recipe = |&(output, inputs, code): &(&str, &str, _)| Form {
            inputs: reader.parse(inputs).parts().to_vec(),
            output: reader.parse(output),
            code,
        };
        let opener = |&(input, output, code): &(&str, &str, _)| Form {
            inputs: vec![reader.parse(input)],
            output: reader.parse(output),
            code,
        };
        Self {
            candidates: reader.parse(CANDIDATES).parts().to_vec(),
            choices: rules(CHOICES),
            blankets: rules(BLANKETS),
            recipes: RECIPES.iter().map(recipe).collect(),
            openers: OPENERS.iter().map(opener).collect(),
        }
    }
}

/// Whether the library draws values of the type.
pub fn is_drawn(ty: &Ty) -> bool {
    #[rustfmt::skip]
    const DRAWN: [&str; 28] = [
        "String", "Vec", "Option", "Box", "std::collections::VecDeque", "std::collections::LinkedList",
        "std::collections::BTreeSet", "std::collections::BTreeMap", "std::collections::HashSet",
        "std::collections::HashMap", "std::collections::BinaryHeap", "std::ops::Range", "std::ops::RangeInclusive",
        "std::ops::Bound", "std::cmp::Ordering", "std::num::NonZero", "std::time::Duration", "std::time::SystemTime",
        "std::net::IpAddr", "std::net::Ipv4Addr", "std::net::Ipv6Addr", "std::net::SocketAddr", "std::net::SocketAddrV4",
        "std::net::SocketAddrV6", "std::path::PathBuf", "std::ffi::OsString", "std::ffi::CString", "std::hash::RandomState",
    ];
    let is_hasher = |ty: &Ty| ty.path() == "std::hash::RandomState";
    match ty {
        Ty::Of(Head::Array, parts) => is_drawn(&parts[0]) && parts[1].path().parse::<u8>().is_ok(),
        Ty::Of(Head::Tuple, parts) => parts.len() <= 8 && parts.iter().all(is_drawn),
        _ if ty.path().starts_with("std::ops::Range") => {
            DRAWN.contains(&ty.path()) && ty.parts().iter().all(Ty::is_scalar)
        }
        _ if ty.path() == "Box" && ty.parts()[0].path() == "str" => true,
        _ => {
            let is_part_drawn = |(at, part): (usize, &Ty)| is_drawn(part) || (at > 0 && is_hasher(part));
            ty.is_scalar()
                || (DRAWN.contains(&ty.path())
                    && !is_hasher(ty)
                    && ty.parts().iter().enumerate().all(is_part_drawn))
        }
    }
}
