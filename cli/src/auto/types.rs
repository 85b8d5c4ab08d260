//! Types and bounds, as the subcommand reasons about them. Lifetimes are left out, but for whether there are any.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::rc::Rc;

pub const INTEGERS: [&str; 12] =
    ["i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize"];

/// Where a type or a trait is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Std,
    /// In the crate under test.
    Local,
    Dependency,
}

/// A type, a trait, or the value of a const parameter.
#[derive(Debug, Default)]
pub struct Name {
    /// What code outside the crate writes for it.
    pub path: String,
    pub origin: Origin,
    /// Whether no such code can name it. The path is then where it is defined.
    pub is_private: bool,
    pub lifetimes: usize,
    /// The default of each of its parameters.
    pub defaults: Vec<Option<Ty>>,
    /// For a private type: each public alias of it, and the type's arguments in terms of the alias's.
    pub aliases: Vec<(Name, Vec<Ty>)>,
}

impl Name {
    pub fn of_std(path: &str) -> Rc<Self> {
        Rc::new(Self { path: path.to_owned(), ..Self::default() })
    }

    pub fn last(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }
}

/// How a reference's lifetime is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Life {
    Elided,
    Named,
    Static,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calling {
    Shared,
    Mutably,
    Once,
    Pointer,
}

/// What a type is, apart from the types in it.
#[derive(Clone, Debug)]
pub enum Head {
    Named(Rc<Name>),
    Ref {
        is_mut: bool,
        life: Life,
    },
    Slice,
    /// Its parts are the element and the length.
    Array,
    Tuple,
    /// Its parts are the arguments, and then the result. It is written as a function pointer.
    Closure(Calling),
    /// An `impl Iterator`. Its part is the item.
    Items {
        is_double_ended: bool,
        is_exact: bool,
    },
    /// A type that cannot be written or made, with what to call it.
    Unknown(&'static str),
}

impl Head {
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Named(a), Self::Named(b)) => a.path == b.path,
            (Self::Ref { is_mut: a, .. }, Self::Ref { is_mut: b, .. }) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

#[derive(Clone, Debug)]
pub enum Ty {
    /// A generic parameter, or an associated type, that has yet to be chosen.
    Var(usize),
    Of(Head, Vec<Ty>),
}

impl Ty {
    pub const UNIT: Self = Self::Of(Head::Tuple, Vec::new());

    pub fn of_std<const N: usize>(path: &str, parts: [Self; N]) -> Self {
        Self::Of(Head::Named(Name::of_std(path)), parts.into())
    }

    pub fn unknown(what: &'static str) -> Self {
        Self::Of(Head::Unknown(what), Vec::new())
    }

    pub fn borrowed(self, is_mut: bool) -> Self {
        Self::Of(Head::Ref { is_mut, life: Life::Elided }, vec![self])
    }

    pub fn name(&self) -> Option<&Rc<Name>> {
        if let Self::Of(Head::Named(name), _) = self { Some(name) } else { None }
    }

    /// Empty unless it has a name.
    pub fn path(&self) -> &str {
        self.name().map_or("", |name| &name.path)
    }

    pub fn parts(&self) -> &[Self] {
        if let Self::Of(_, parts) = self { parts } else { &[] }
    }

    /// The type without the references before it.
    pub fn peeled(&self) -> &Self {
        if let Self::Of(Head::Ref { .. }, to) = self { to[0].peeled() } else { self }
    }

    pub fn any(&self, wanted: &dyn Fn(&Self) -> bool) -> bool {
        wanted(self) || self.parts().iter().any(|part| part.any(wanted))
    }

    pub fn size(&self) -> usize {
        1 + self.parts().iter().map(Self::size).sum::<usize>()
    }

    pub fn first_var(&self) -> Option<usize> {
        if let Self::Var(var) = self { Some(*var) } else { self.parts().iter().find_map(Self::first_var) }
    }

    pub fn map_vars(&self, map: &dyn Fn(usize) -> Self) -> Self {
        match self {
            Self::Var(var) => map(*var),
            Self::Of(head, parts) => {
                Self::Of(head.clone(), parts.iter().map(|part| part.map_vars(map)).collect())
            }
        }
    }

    pub fn is_local(&self) -> bool {
        self.name().is_some_and(|name| name.origin == Origin::Local)
    }

    pub fn is_integer(&self) -> bool {
        INTEGERS.contains(&self.path())
    }

    pub fn is_number(&self) -> bool {
        self.is_integer() || matches!(self.path(), "f32" | "f64")
    }

    pub fn is_scalar(&self) -> bool {
        self.is_number() || matches!(self.path(), "bool" | "char")
    }

    pub fn is_sized(&self) -> bool {
        !matches!(self, Self::Of(Head::Slice, _))
            && !matches!(self.path(), "str" | "std::path::Path" | "std::ffi::OsStr" | "std::ffi::CStr")
    }

    pub fn has_closure(&self) -> bool {
        self.any(&|part| matches!(part, Self::Of(Head::Closure(_), _)))
    }

    /// Whether a value of it may borrow from another.
    pub fn can_borrow(&self) -> bool {
        self.any(&|part| match part {
            Self::Of(Head::Ref { life, .. }, _) => *life != Life::Static,
            Self::Of(Head::Named(name), _) => name.lifetimes > 0,
            _ => false,
        })
    }

    /// The arguments of a named type, without the defaults at their end.
    fn written_parts(&self) -> &[Self] {
        let (mut parts, defaults) = (self.parts(), self.name().map_or(&[][..], |name| &name.defaults));
        while let [earlier @ .., last] = parts
            && let Some(Some(default)) = defaults.get(earlier.len())
            && default.to_string() == last.to_string()
        {
            parts = earlier;
        }
        parts
    }

    /// Whether the type has this form. `values` gets what each variable of that stands for.
    fn matches(&self, form: &Self, values: &mut BTreeMap<usize, Self>) -> bool {
        match (form, self) {
            (Self::Var(var), _) => {
                values.entry(*var).or_insert_with(|| self.clone()).to_string() == self.to_string()
            }
            (Self::Of(a, forms), Self::Of(b, parts)) => {
                a.is_like(b)
                    && forms.len() == parts.len()
                    && parts.iter().zip(forms).all(|(part, form)| part.matches(form, values))
            }
            _ => false,
        }
    }

    /// The name and the arguments of a public alias that stands for this private type.
    fn alias(&self) -> Option<(&Name, Vec<Self>)> {
        self.name()?.aliases.iter().find_map(|(alias, forms)| {
            let mut values = BTreeMap::new();
            let is_match = self.parts().iter().zip(forms).all(|(part, form)| part.matches(form, &mut values));
            is_match.then(|| (alias, values.into_values().collect()))
        })
    }

    /// Whether code outside the crate can write it.
    pub fn is_public(&self) -> bool {
        if let Some((_, arguments)) = self.alias() {
            return arguments.iter().all(Self::is_public);
        }
        let is_head_public = match self {
            Self::Var(_) | Self::Of(Head::Items { .. } | Head::Unknown(_), _) => false,
            Self::Of(Head::Named(name), _) => !name.is_private,
            Self::Of(..) => true,
        };
        is_head_public && self.written_parts().iter().all(Self::is_public)
    }

    /// The type as it stands before `::` in an expression.
    pub fn as_path(&self) -> String {
        match (self.name(), self.written_parts()) {
            _ if self.alias().is_some() => format!("<{self}>"),
            (Some(name), []) => name.path.clone(),
            (Some(name), parts) => format!("{}::<{}>", name.path, joined(parts)),
            (None, _) => format!("<{self}>"),
        }
    }
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Writes a path with its arguments. With `{:#}`, it has `'static` for each lifetime.
fn write_path(f: &mut fmt::Formatter<'_>, name: &Name, parts: &[Ty]) -> fmt::Result {
    let lifetimes = std::iter::repeat_n("'static".to_owned(), if f.alternate() { name.lifetimes } else { 0 });
    let parts = parts.iter().map(|part| if f.alternate() { format!("{part:#}") } else { part.to_string() });
    match joined(lifetimes.chain(parts)) {
        arguments if arguments.is_empty() => f.write_str(&name.path),
        arguments => write!(f, "{}<{arguments}>", name.path),
    }
}

/// Rust, for inside a function. With `{:#}`, it is also valid in a bound.
impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Of(head, parts) = self else { return f.write_str("_") };
        if let Some((alias, arguments)) = self.alias() {
            return write_path(f, alias, &arguments);
        }
        let is_full = f.alternate();
        let all = |parts: &[Self]| {
            joined(parts.iter().map(|part| if is_full { format!("{part:#}") } else { part.to_string() }))
        };
        match head {
            Head::Named(name) => write_path(f, name, self.written_parts()),
            Head::Ref { is_mut, .. } => {
                write!(
                    f,
                    "&{}{}{}",
                    if is_full { "'static " } else { "" },
                    if *is_mut { "mut " } else { "" },
                    all(parts)
                )
            }
            Head::Slice => write!(f, "[{}]", all(parts)),
            Head::Array => write!(f, "[{}; {}]", all(&parts[..1]), parts[1]),
            Head::Tuple => write!(f, "({}{})", all(parts), if parts.len() == 1 { "," } else { "" }),
            Head::Closure(_) => {
                write!(f, "fn({}) -> {}", joined(&parts[..parts.len() - 1]), parts[parts.len() - 1])
            }
            Head::Items { .. } => write!(f, "impl Iterator<Item = {}>", parts[0]),
            Head::Unknown(what) => f.write_str(what),
        }
    }
}

/// `ty: Trait<arguments, Name = type>`
#[derive(Clone, Debug)]
pub struct Goal {
    pub ty: Ty,
    pub name: Rc<Name>,
    pub arguments: Vec<Ty>,
    pub types: Vec<(String, Ty)>,
    /// Whether it only asks for an associated type, and the trait is known to hold.
    pub is_projection: bool,
}

impl Goal {
    /// Goals that are no traits. They hold for any type, for any value of a const parameter, and for the types of which
    /// there are objects.
    pub const ANY: &str = "any type";
    pub const NUMBER: &str = "a number";
    pub const FLAG: &str = "a flag";
    pub const AVAILABLE: &str = "an available type";

    pub fn of_std<const N: usize>(ty: &Ty, path: &str, arguments: [Ty; N]) -> Self {
        let (ty, name, arguments) = (ty.clone(), Name::of_std(path), arguments.into());
        Self { ty, name, arguments, types: Vec::new(), is_projection: false }
    }

    pub fn map_vars(&self, map: &dyn Fn(usize) -> Ty) -> Self {
        Self {
            ty: self.ty.map_vars(map),
            name: self.name.clone(),
            arguments: self.arguments.iter().map(|argument| argument.map_vars(map)).collect(),
            types: self.types.iter().map(|(name, ty)| (name.clone(), ty.map_vars(map))).collect(),
            is_projection: self.is_projection,
        }
    }
}

/// The trait and its arguments.
impl Display for Goal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_path(f, &self.name, &self.arguments)
    }
}

/// How many variables something generic has, and what they must meet.
#[derive(Clone, Debug, Default)]
pub struct Scheme {
    pub vars: usize,
    pub goals: Vec<Goal>,
}

impl Scheme {
    pub fn new_var(&mut self) -> Ty {
        self.vars += 1;
        Ty::Var(self.vars - 1)
    }
}

/// An `impl` of a trait.
#[derive(Clone, Debug)]
pub struct Rule {
    pub scheme: Scheme,
    /// What it proves, with all its associated types.
    pub head: Goal,
    /// The name of each method that it has, with its number among the crate's functions.
    pub methods: Vec<(String, usize)>,
    pub is_derived: bool,
}
