//! Writing an argument of a given type, from drawn values and from objects.

use morphcheck::__private::cli::messages::Hold;

use super::call::{Call, Input, Supply, fill, number};
use super::kinds::Kinds;
use super::known::is_drawn;
use super::solve::Solver;
use super::{World, is_of_a_crate};
use crate::auto::types::{Calling, Goal, Head, Life, Origin, Ty, joined};

/// How deep an argument may nest what is made for it.
const MAX_DEPTH: usize = 6;
/// The longest array that is written element by element.
const MAX_ELEMENTS: usize = 4;

/// The inputs of a call that is being written. An error is the type that cannot be made.
pub struct Draft<'w, 'a> {
    world: &'w World<'a>,
    kinds: &'w Kinds,
    pub inputs: Vec<Input>,
    /// The calls that make containers and other crates' values for it, each with the type that it makes.
    pub helpers: Vec<(Ty, Call)>,
    /// Whether the signature leaves the type of the current argument open.
    pub needs_type: bool,
    /// Whether closures must be function pointers, as a type that is written out holds them.
    pub names_closures: bool,
    /// Whether `None` or an empty list will do, where nothing makes what they would hold.
    pub settles: bool,
    depth: usize,
}

/// Fills a template's `#0` with the first argument, `#S` with the type, and `#P` with that as a path.
pub fn apply(template: &str, ty: &Ty, arguments: &[String]) -> String {
    fill(template, '#', &mut |name, before, after| match name {
        "S" => ty.to_string(),
        "P" => ty.as_path(),
        // A method, a field and an index borrow by themselves, and `*` takes the place.
        _ if after.starts_with(['.', '[']) && !after.starts_with("..") || before.ends_with('*') => {
            place(&arguments[number(name)])
        }
        _ => arguments[number(name)].clone(),
    })
}

/// The place that an argument borrows, or else the argument in a form that a `.` can follow.
pub fn place(argument: &str) -> String {
    let bare = argument.trim_start_matches("&mut ").trim_start_matches('&');
    let is_hole = bare.strip_prefix('$').is_some_and(|digits| digits.parse::<usize>().is_ok());
    if is_hole { bare.to_owned() } else { format!("({argument})") }
}

impl<'w, 'a> Draft<'w, 'a> {
    pub fn new(world: &'w World<'a>, kinds: &'w Kinds) -> Self {
        let (inputs, helpers) = Default::default();
        Self {
            world,
            kinds,
            inputs,
            helpers,
            needs_type: false,
            names_closures: false,
            settles: false,
            depth: 0,
        }
    }

    fn hole(&mut self, ty: &Ty, hold: Hold, supply: Supply, may_be_kept: bool) -> String {
        self.inputs.push(Input { ty: ty.clone(), hold, supply, may_be_kept, needs_type: self.needs_type });
        format!("${}", self.inputs.len() - 1)
    }

    /// Runs a step, and forgets its inputs if it fails.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<String, Ty>) -> Result<String, Ty> {
        let (inputs, helpers) = (self.inputs.len(), self.helpers.len());
        step(self).inspect_err(|_| {
            self.inputs.truncate(inputs);
            self.helpers.truncate(helpers);
        })
    }

    /// An expression of this type.
    pub fn make(&mut self, ty: &Ty) -> Result<String, Ty> {
        if self.depth > MAX_DEPTH {
            return Err(ty.clone());
        }
        self.depth += 1;
        let made = self.attempt(|draft| match ty {
            _ if is_drawn(ty) => Ok(draft.hole(ty, Hold::Owned, Supply::Value, false)),
            Ty::Of(Head::Ref { is_mut, life }, to) => draft.reference(&to[0], *is_mut, *life),
            Ty::Of(Head::Closure(calling), parts) => draft.closure(ty, *calling, parts),
            _ if ty.is_local() || ty.path() == "Vec" => draft.owned(ty),
            _ => draft.composed(ty).or_else(|part| {
                if ty.any(&is_of_a_crate) && ty.name().is_some() {
                    draft.owned(ty).map_err(|_| part)
                } else {
                    Err(part)
                }
            }),
        });
        self.depth -= 1;
        made
    }

    fn all(&mut self, types: &[Ty]) -> Result<Vec<String>, Ty> {
        types.iter().map(|ty| self.make(ty)).collect()
    }

    /// An object by value. One that is `Copy` stays where it is.
    fn owned(&mut self, ty: &Ty) -> Result<String, Ty> {
        let is_copy = ty.is_local() && self.world.facts.has(ty, "Copy").is_some();
        self.object(ty, if is_copy { Hold::Shared } else { Hold::Owned }, false)
    }

    fn object(&mut self, ty: &Ty, hold: Hold, may_be_kept: bool) -> Result<String, Ty> {
        let is_provided = if ty.is_local() { Ok(()) } else { self.provide(ty) };
        let is_helped =
            hold != Hold::Forever && self.helpers.iter().any(|(made, _)| made.to_string() == ty.to_string());
        if !(ty.is_public() && (is_helped || self.kinds.has(ty, hold))) {
            return Err(is_provided.err().unwrap_or(ty.clone()));
        }
        Ok(self.hole(ty, hold, Supply::Object, may_be_kept))
    }

    fn helper(
        &mut self,
        ty: &Ty,
        write: impl FnOnce(&mut Self) -> Result<(String, Ty), Ty>,
    ) -> Result<(), Ty> {
        let mut draft =
            Self { depth: self.depth + 1, names_closures: true, ..Self::new(self.world, self.kinds) };
        // One helper may take what another has made.
        draft.helpers = std::mem::take(&mut self.helpers);
        let written = write(&mut draft);
        self.helpers = draft.helpers;
        let (code, result) = written?;
        self.helpers.push((ty.clone(), Call::new(None, draft.inputs, code, result)));
        Ok(())
    }

    /// Adds the calls that make an object of a type which is not the crate's own.
    fn provide(&mut self, ty: &Ty) -> Result<(), Ty> {
        if !ty.is_public() || self.helpers.iter().any(|(made, _)| made.to_string() == ty.to_string()) {
            return Ok(());
        }
        let giving = |code: String| Ok((code, ty.clone()));
        if let ("Vec", [item]) = (ty.path(), ty.parts()) {
            let has_items = self.helper(ty, |draft| giving(format!("vec![{}]", draft.make(item)?)));
            has_items.clone().or_else(|item| if self.settles { Ok(()) } else { Err(item) })?;
            self.helper(ty, |_| giving(format!("{}::new()", ty.as_path())))?;
            let push = |draft: &mut Self| {
                let list = draft.hole(ty, Hold::Unique, Supply::Object, false);
                Ok((format!("{list}.push({})", draft.make(item)?), Ty::UNIT))
            };
            return has_items.and_then(|()| self.helper(ty, push)).or(Ok(()));
        }
        let composed = self.helper(ty, |draft| giving(draft.composed(ty)?));
        if composed.is_ok() || ty.name().is_none_or(|name| name.origin != Origin::Dependency) {
            return composed;
        }
        let (facts, before) = (&self.world.facts, self.helpers.len());
        if facts.has(ty, "Default").is_some() {
            self.helper(ty, |_| giving(format!("<{ty} as Default>::default()")))?;
        }
        let sources =
            [Ty::of_std("i64", []), Ty::of_std("u64", []), Ty::of_std("Vec", [Ty::of_std("u8", [])])];
        if let Some(source) = sources
            .into_iter()
            .find(|source| facts.prove(&Goal::of_std(ty, "From", [source.clone()])).is_some())
        {
            self.helper(ty, |draft| {
                giving(format!("<{ty} as From<{source}>>::from({})", draft.make(&source)?))
            })?;
        }
        if facts.has(ty, "std::str::FromStr").is_some() {
            let result = Ty::of_std("Result", [ty.clone(), Ty::unknown("_")]);
            let text = Ty::of_std("str", []).borrowed(false);
            self.helper(ty, |draft| Ok((format!("{}.parse::<{ty}>()", draft.make(&text)?), result)))?;
        }
        if self.helpers.len() > before { Ok(()) } else { Err(ty.clone()) }
    }

    /// An expression that puts a value together from its parts.
    fn composed(&mut self, ty: &Ty) -> Result<String, Ty> {
        match ty {
            Ty::Of(Head::Tuple, parts) => {
                return Ok(format!(
                    "({}{})",
                    joined(self.all(parts)?),
                    if parts.len() == 1 { "," } else { "" }
                ));
            }
            Ty::Of(Head::Array, parts) => {
                let length = parts[1]
                    .path()
                    .parse()
                    .ok()
                    .filter(|length| *length <= MAX_ELEMENTS)
                    .ok_or(ty.clone())?;
                return Ok(format!("[{}]", joined(self.all(&vec![parts[0].clone(); length])?)));
            }
            _ => {}
        }
        let (world, mut missing) = (self.world, ty.clone());
        for recipe in &world.known.recipes {
            let mut solver = Solver::new(&world.facts, 2);
            if solver.unify(&recipe.output, ty) {
                let parts: Vec<Ty> = recipe.inputs.iter().map(|part| solver.closed(part)).collect();
                match self.attempt(|draft| Ok(apply(recipe.code, ty, &draft.all(&parts)?))) {
                    Ok(code) => return Ok(code),
                    Err(part) => missing = part,
                }
            }
        }
        if self.settles && ty.path() == "Option" { Ok("None".to_owned()) } else { Err(missing) }
    }

    fn reference(&mut self, to: &Ty, is_mut: bool, life: Life) -> Result<String, Ty> {
        let (mutable, is_kept) = (if is_mut { "mut " } else { "" }, life != Life::Elided);
        let hold = match life {
            _ if is_mut => Hold::Unique,
            Life::Static => Hold::Forever,
            _ => Hold::Shared,
        };
        let text = |draft: &mut Self| draft.hole(&Ty::of_std("String", []), hold, Supply::Text, is_kept);
        Ok(match (to, to.path()) {
            (_, "str") if !is_mut => text(self),
            (_, "str") => {
                format!("{}.as_mut_str()", self.hole(&Ty::of_std("String", []), hold, Supply::Value, is_kept))
            }
            (_, path @ ("std::path::Path" | "std::ffi::OsStr")) if !is_mut => {
                format!("{path}::new({})", text(self))
            }
            (_, "std::ffi::CStr") if hold == Hold::Shared => {
                format!(
                    "{}.as_c_str()",
                    self.hole(&Ty::of_std("std::ffi::CString", []), hold, Supply::Value, is_kept)
                )
            }
            (Ty::Of(Head::Slice, element), _) => {
                let list = Ty::of_std("Vec", [element[0].clone()]);
                match (is_drawn(&list), is_mut) {
                    (true, false) => self.hole(&list, hold, Supply::Slice, is_kept),
                    _ if life == Life::Static => "&[]".to_owned(),
                    (true, true) => format!("&mut {}[..]", self.hole(&list, hold, Supply::Value, is_kept)),
                    _ => format!("&{mutable}{}[..]", self.object(&list, hold, is_kept)?),
                }
            }
            (Ty::Of(Head::Closure(_) | Head::Ref { .. }, _), _) => format!("&{mutable}{}", self.make(to)?),
            _ if life == Life::Static && (is_mut || !self.kinds.has(to, hold)) => {
                format!("&{}*Box::leak(Box::new({}))", mutable, self.make(to)?)
            }
            _ if is_drawn(to) => format!("&{mutable}{}", self.hole(to, hold, Supply::Value, is_kept)),
            _ => format!("&{mutable}{}", self.object(to, hold, is_kept)?),
        })
    }

    fn closure(&mut self, ty: &Ty, calling: Calling, parts: &[Ty]) -> Result<String, Ty> {
        let (result, parameters) = parts.split_last().expect("a closure has a result");
        let (facts, ignored) = (&self.world.facts, joined(parameters.iter().map(|_| "_")));
        let is_result = |ty: &Ty| ty.to_string() == result.to_string();
        let others = ", _".repeat(parameters.len().saturating_sub(1));
        let is_pointer = self.names_closures || calling == Calling::Pointer;
        let code = match parameters {
            _ if is_result(&Ty::UNIT) => format!("|{ignored}| ()"),
            // Any other answer might be no order at all.
            [a, b]
                if result.path() == "std::cmp::Ordering"
                    && a.to_string() == b.to_string()
                    && facts.has(a.peeled(), "Ord").is_some() =>
            {
                "|a, b| Ord::cmp(&a, &b)".to_owned()
            }
            _ if result.path() == "std::cmp::Ordering" && parameters.len() > 1 => {
                format!("|{ignored}| std::cmp::Ordering::Equal")
            }
            [first, ..] if is_result(first) => format!("|a{others}| a"),
            [Ty::Of(Head::Ref { .. }, to), ..]
                if is_result(&to[0]) && facts.has(result, "Clone").is_some() =>
            {
                format!("|a{others}| Clone::clone(&*a)")
            }
            _ if is_pointer && result.path() == "bool" => format!("|{ignored}| true"),
            _ if is_pointer && facts.has(result, "Default").is_some() => {
                format!("|{ignored}| Default::default()")
            }
            _ if is_pointer => return Err(ty.clone()),
            // Each call answers with the next bit.
            _ if result.path() == "bool" && calling == Calling::Mutably => {
                let bits = self.hole(&Ty::of_std("u8", []), Hold::Owned, Supply::Value, false);
                format!(
                    "{{ let mut bits: u8 = {bits}; move |{ignored}| {{ bits = bits.rotate_right(1); bits >= 128 }} }}"
                )
            }
            // An error is seldom `Clone`.
            _ if result.path() == "Result" => {
                format!(
                    "{{ let result = {}; move |{ignored}| Ok(Clone::clone(&result)) }}",
                    self.make(&result.parts()[0])?
                )
            }
            _ if calling == Calling::Once => {
                format!("{{ let result = {}; move |{ignored}| result }}", self.make(result)?)
            }
            _ => format!("{{ let result = {}; move |{ignored}| Clone::clone(&result) }}", self.make(result)?),
        };
        Ok(if self.names_closures && ty.is_public() { format!("({code}) as {ty}") } else { code })
    }
}
