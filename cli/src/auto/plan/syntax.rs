//! Writing a call as a Rust programmer would: with a receiver, an operator or a macro where there is one.

use super::arguments::{apply, place};
use crate::auto::api::{Api, Function, Syntax};
use crate::auto::types::{Goal, Ty, joined};

/// The traits of `std::ops` that take two operands, and their operators. Each also has an `Assign` form.
#[rustfmt::skip]
pub const OPERATORS: [(&str, &str); 10] = [
    ("Add", "+"), ("Sub", "-"), ("Mul", "*"), ("Div", "/"), ("Rem", "%"),
    ("BitAnd", "&"), ("BitOr", "|"), ("BitXor", "^"), ("Shl", "<<"), ("Shr", ">>"),
];
#[rustfmt::skip]
const FORMATS: [(&str, &str); 9] = [
    ("Display", ""), ("Debug", "?"), ("LowerHex", "x"), ("UpperHex", "X"), ("Binary", "b"), ("Octal", "o"),
    ("LowerExp", "e"), ("UpperExp", "E"), ("Pointer", "p"),
];
/// The traits whose methods are in scope, and that a type has only once.
const IN_SCOPE: [&str; 5] = ["Clone", "Iterator", "DoubleEndedIterator", "ExactSizeIterator", "IntoIterator"];

/// A call that is made through something else, as its own arguments cannot be.
pub struct Detour {
    pub code: String,
    pub inputs: Vec<Ty>,
    pub output: Ty,
}

/// The detours that take a function's place. Most have none.
pub fn detours(function: &Function) -> Vec<Detour> {
    let Some(owner) = &function.owner else { return Vec::new() };
    let (text, shared) = (Ty::of_std("String", []), owner.clone().borrowed(false));
    let result = |ok| Ty::of_std("Result", [ok, Ty::of_std("serde_json::Error", [])]);
    let detour = |code: &str, inputs, output| Detour { code: code.to_owned(), inputs, output };
    let format = function
        .trait_path()
        .strip_prefix("std::fmt::")
        .and_then(|name| FORMATS.iter().find(|format| format.0 == name));
    match (function.trait_path(), &*function.name, format) {
        (.., Some((_, "?"))) => vec![detour("format!(\"{:?}\", #0)", vec![shared], text)],
        (.., Some((_, letter))) => {
            let byte = Ty::of_std("u8", []);
            let plain = if letter.is_empty() {
                "ToString::to_string(#0)".to_owned()
            } else {
                format!("format!(\"{{:{letter}}}\", #0)")
            };
            let padded = format!("format!(\"{{:1$.2${letter}}}\", #0, usize::from(#1), usize::from(#2))");
            vec![
                detour(&plain, vec![shared.clone()], text.clone()),
                detour(&padded.replace('$', "$$"), vec![shared, byte.clone(), byte], text),
            ]
        }
        ("Drop", ..) => vec![detour("drop(#0)", vec![owner.clone()], Ty::UNIT)],
        ("serde::ser::Serialize", ..) => {
            vec![detour("serde_json::to_string(#0)", vec![shared], result(text))]
        }
        ("serde::de::Deserialize", "deserialize", _) => {
            vec![detour(
                "serde_json::from_str::<#S>(#0)",
                vec![Ty::of_std("str", []).borrowed(false)],
                result(owner.clone()),
            )]
        }
        _ => Vec::new(),
    }
}

/// The operator of a trait, with a `=` if it assigns.
pub fn operator(path: &str) -> Option<String> {
    let name = path.strip_prefix("std::ops::")?;
    let (_, symbol) = OPERATORS.iter().find(|(own, _)| *own == name.trim_end_matches("Assign"))?;
    Some(format!("{symbol}{}", if name.ends_with("Assign") { "=" } else { "" }))
}

/// The argument in a form that can stand beside an operator.
pub fn operand(argument: &str) -> String {
    if place(argument).starts_with('$') { argument.to_owned() } else { place(argument) }
}

/// A function with the types that were chosen for it, and the code of its arguments.
pub struct Instance<'a> {
    pub function: &'a Function,
    pub owner: Ty,
    pub of_trait: Option<&'a Goal>,
    /// What follows the name: `::<..>`, or nothing.
    pub turbofish: String,
    pub arguments: &'a [String],
}

impl Instance<'_> {
    /// Whether the first argument is an object of the function's own type.
    fn has_plain_receiver(&self) -> bool {
        self.function.has_receiver && self.owner.is_local() && place(&self.arguments[0]).starts_with('$')
    }

    fn method_call(&self) -> String {
        let (name, rest) = (&self.function.name, joined(&self.arguments[1..]));
        format!("{}.{name}{}({rest})", place(&self.arguments[0]), self.turbofish)
    }

    fn trait_call(&self, api: &Api, goal: &Goal) -> String {
        let (name, path, arguments) = (&*self.function.name, &*goal.name.path, self.arguments);
        let is_shadowed = || {
            let is_own = |other: &Function| {
                other.owner.as_ref().is_some_and(|owner| owner.path() == self.owner.path())
            };
            api.functions
                .iter()
                .any(|other| other.name == name && matches!(other.syntax, Syntax::Inherent) && is_own(other))
        };
        match (path, name, operator(path)) {
            (.., Some(symbol))
                if symbol.ends_with('=')
                    && place(&arguments[0]).starts_with('$')
                    && self.owner.is_local() =>
            {
                format!("{} {symbol} {}", place(&arguments[0]), arguments[1])
            }
            (.., Some(symbol)) if !symbol.ends_with('=') => {
                format!("{} {symbol} {}", operand(&arguments[0]), operand(&arguments[1]))
            }
            ("std::ops::Neg", ..) => format!("-{}", operand(&arguments[0])),
            ("std::ops::Not", ..) => format!("!{}", operand(&arguments[0])),
            ("std::ops::Index", ..) if self.has_plain_receiver() => apply("&#0[#1]", &self.owner, arguments),
            ("std::ops::IndexMut", ..) if self.has_plain_receiver() => {
                apply("&mut #0[#1]", &self.owner, arguments)
            }
            ("std::str::FromStr", ..) => apply("#0.parse::<#S>()", &self.owner, arguments),
            _ if IN_SCOPE.contains(&path)
                && !["min", "max"].contains(&name)
                && self.has_plain_receiver()
                && !is_shadowed() =>
            {
                self.method_call()
            }
            ("Default" | "From" | "TryFrom" | "FromIterator", ..)
                if self.owner.is_local() && !is_shadowed() =>
            {
                format!("{}::{name}({})", self.owner.as_path(), joined(arguments))
            }
            _ => format!("<{} as {goal}>::{name}{}({})", self.owner, self.turbofish, joined(arguments)),
        }
    }

    pub fn code(&self, api: &Api) -> String {
        let (name, turbofish, all) = (&self.function.name, &self.turbofish, joined(self.arguments));
        match (&self.function.syntax, self.of_trait) {
            (Syntax::Template(code), _) => apply(code, &self.owner, self.arguments),
            (Syntax::Pattern(_), _) => all,
            (Syntax::Free(path), _) => format!("{path}{turbofish}({all})"),
            (_, Some(goal)) => self.trait_call(api, goal),
            // A method of `Ord` or `Iterator` that takes `self` would be chosen before one that borrows it.
            _ if self.has_plain_receiver()
                && !["min", "max", "clamp", "count", "last", "take", "into"].contains(&&**name) =>
            {
                self.method_call()
            }
            _ => format!("{}::{name}{turbofish}({all})", self.owner.as_path()),
        }
    }
}
