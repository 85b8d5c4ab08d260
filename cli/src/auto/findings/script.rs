//! A sequence of calls as a test.

use std::collections::HashMap;

use morphcheck::__private::cli::messages::{Hold, MadeCall, Mishap, Witness};

use crate::auto::plan::{Call, Input, Strength, Supply, fill, number};
use crate::auto::types::{Head, Ty};

/// The seconds that the test of a hang waits.
pub const PATIENCE: u64 = 3;
pub const NO_RETURN: &str = "the last call has not returned";

/// The names that the code of laws and closures binds.
#[rustfmt::skip]
const RESERVED: [&str; 18] = [
    "hasher", "hash", "text", "items", "item", "low", "high", "count", "length", "forward", "backward", "skipped",
    "plain", "assigned", "checked", "value", "result", "bits",
];

/// `lower_snake_case`, of a name or of a path's last word.
pub fn snake_case(name: &str) -> String {
    let (mut snake, mut was_lower) = (String::new(), false);
    for c in name.rsplit("::").next().unwrap_or(name).trim_start_matches("r#").chars() {
        if c.is_uppercase() && was_lower {
            snake.push('_');
        }
        was_lower = c.is_lowercase();
        snake.extend(c.to_lowercase().filter(|c| c.is_alphanumeric() || *c == '_'));
    }
    snake
}

/// Whether the code of a value says what its type is, once the types of its numbers are known.
fn is_plain(ty: &Ty) -> bool {
    let is_plain_head = matches!(ty, Ty::Of(Head::Tuple | Head::Array, _))
        || ty.is_scalar()
        || ty.path().parse::<usize>().is_ok()
        || ["String", "Vec", "Option", "std::num::NonZero", "std::time::Duration"].contains(&ty.path());
    is_plain_head && ty.parts().iter().all(is_plain)
}

struct Script<'a> {
    calls: &'a [Call],
    made: &'a [MadeCall],
    /// The variable of each object, and how that holds it.
    objects: HashMap<usize, (String, Hold)>,
    taken: Vec<String>,
    /// The values that objects may borrow, and that must so be dropped after those.
    first: Vec<String>,
    lines: Vec<String>,
}

impl Script<'_> {
    fn variable(&mut self, stem: &str) -> String {
        let is_usable =
            syn::parse_str::<syn::Ident>(stem).is_ok() && !RESERVED.contains(&stem) && stem != "gen";
        let stem = if stem.is_empty() { "part" } else { stem };
        let mut names = is_usable
            .then(|| stem.to_owned())
            .into_iter()
            .chain((2 - usize::from(!is_usable)..).map(|n| format!("{stem}{n}")));
        let name = names.find(|name| !self.taken.contains(name)).expect("there is always another number");
        self.taken.push(name.clone());
        name
    }

    /// What stands for a drawn value. It gets a statement of its own unless a literal will do.
    fn value(&mut self, call: &Call, input: &Input, code: &str) -> String {
        let Input { ty, hold, supply, needs_type, .. } = input;
        let is_flat = ty.parts().iter().all(Ty::is_scalar);
        match (supply, code.strip_prefix("String::from("), code.strip_prefix("vec!")) {
            (Supply::Text, Some(text), _) => return text[..text.len() - 1].to_owned(),
            (Supply::Slice, _, Some(list)) if is_flat && !needs_type => return format!("&{list}"),
            _ if ty.is_number() && *needs_type && *hold != Hold::Unique && !code.contains("::") => {
                return format!("{code}_{ty}");
            }
            _ if ty.is_scalar() && *hold != Hold::Unique => return code.to_owned(),
            _ if *hold == Hold::Owned && is_plain(ty) && (!needs_type || ty.path() == "String") => {
                return code.to_owned();
            }
            _ => {}
        }
        let name = self.variable("input");
        let statement =
            format!("let {}{name}: {ty} = {code};", if *hold == Hold::Unique { "mut " } else { "" });
        let may_be_kept = input.may_be_kept && call.objects().any(|object| object.ty.can_borrow());
        if may_be_kept { &mut self.first } else { &mut self.lines }.push(statement);
        match (supply, hold) {
            (Supply::Slice, Hold::Forever) => format!("&*{name}.clone().leak()"),
            (Supply::Slice, _) => format!("{name}.as_slice()"),
            _ => name,
        }
    }

    /// Returns what fills a call's holes in a piece of its code.
    fn places(&mut self, made: &MadeCall) -> impl Fn(&str) -> String + use<> {
        let call = &self.calls[made.call];
        let place = |(at, input): (usize, &Input)| match input.supply {
            Supply::Object => self.objects[&made.objects[call.position(at)]].clone(),
            _ => (self.value(call, input, &made.values[call.position(at)]), Hold::Owned),
        };
        let places: Vec<(String, Hold)> = call.inputs.iter().enumerate().map(place).collect();
        move |code| {
            fill(code, '$', &mut |name, before, after| match places.get(name.parse().unwrap_or(usize::MAX)) {
                None => name.to_owned(),
                Some((place, Hold::Owned)) if place.starts_with(['-', '&']) && after.starts_with('.') => {
                    format!("({place})")
                }
                Some((place, Hold::Owned)) => place.clone(),
                // A method that takes `self` by value would take the reference itself.
                Some((reference, _))
                    if after.starts_with('.')
                        && !after.starts_with(".into_iter(")
                        && !after.starts_with("..") =>
                {
                    reference.clone()
                }
                Some((reference, _)) if after.starts_with(['.', '[']) => format!("(*{reference})"),
                Some((reference, Hold::Shared | Hold::Forever)) if before.ends_with('&') => {
                    before.pop();
                    reference.clone()
                }
                Some((reference, _)) => format!("*{reference}"),
            })
        }
    }

    /// How later calls use an object: `None` if they do not, and otherwise whether they change it.
    fn later_use(&self, object: usize, after: usize) -> Option<bool> {
        let uses = self.made[after + 1..]
            .iter()
            .flat_map(|made| made.objects.iter().zip(self.calls[made.call].objects()));
        uses.filter(|(used, _)| **used == object).map(|(_, input)| input.hold == Hold::Unique).max()
    }

    fn statement(&mut self, at: usize) {
        let made = &self.made[at];
        let call = &self.calls[made.call];
        let code = self.places(made)(&call.code) + call.suffix;
        let binds = |pattern: &str, product: usize| pattern.contains(&format!("@{product}"));
        let used: Vec<_> = made
            .products
            .iter()
            .filter_map(|&(product, object)| Some((product, object, self.later_use(object, at)?)))
            .collect();
        let Some(arm) =
            call.arms.iter().find(|arm| used.iter().any(|&(product, ..)| binds(&arm.pattern, product)))
        else {
            let is_unit = call.result.to_string() == "()" && call.suffix.is_empty();
            return self.lines.push(format!("{}{code};", if is_unit { "" } else { "let _ = " }));
        };
        let pattern = fill(&arm.pattern, '@', &mut |name, _, _| {
            let Some(&(_, object, is_changed)) =
                used.iter().find(|(product, ..)| product.to_string() == name)
            else {
                return "_".to_owned();
            };
            let output = &call.outputs[number(name)];
            let variable = self.variable(&snake_case(output.ty.path()));
            self.objects.insert(object, (variable.clone(), output.hold));
            format!("{}{variable}", if is_changed && output.hold == Hold::Owned { "mut " } else { "" })
        });
        let is_call = code.ends_with(')')
            && !code.starts_with(['&', '-', '!', '*'])
            && call.of_trait.as_ref().is_none_or(|goal| !goal.name.path.starts_with("std::ops"));
        self.lines.push(match pattern.split_once('(') {
            Some((_, inside)) if arm.can_unwrap && is_call => {
                format!("let {} = {code}.unwrap();", &inside[..inside.len() - 1])
            }
            _ if arm.is_refutable => format!("let {pattern} = {code} else {{ return }};"),
            _ => format!("let {pattern} = {code};"),
        });
    }

    /// Ends the test with the check of one of the last call's laws, or of all.
    fn laws(&mut self, made: &MadeCall, broken: Option<usize>) {
        let (call, filled) = (&self.calls[made.call], self.places(made));
        self.lines.extend(filled(&call.code).lines().map(str::to_owned));
        for (_, law) in
            call.laws.iter().enumerate().filter(|(at, _)| broken.is_none_or(|broken| broken == *at))
        {
            let message =
                format!("{}{}", law.name, if law.strength == Strength::RoundTrip { ": {text}" } else { "" });
            self.lines.push(format!("assert!({}, {message:?});", filled(&law.condition)));
        }
    }
}

/// The statements of a test that goes wrong as the witness did.
pub fn statements(calls: &[Call], witness: &Witness) -> Vec<String> {
    let (objects, taken, first, lines) = Default::default();
    let mut script = Script { calls, made: &witness.calls, objects, taken, first, lines };
    for (at, made) in witness.calls.iter().enumerate() {
        let dropped = made.dropped.iter().filter_map(|object| script.objects.get(object));
        script.lines.extend(dropped.map(|(variable, _)| format!("drop({variable});")));
        match witness.mishap {
            _ if calls[made.call].laws.is_empty() => script.statement(at),
            Mishap::Law(law) if at + 1 == witness.calls.len() => script.laws(made, Some(law)),
            _ => script.laws(made, None),
        }
    }
    let body = [script.first, script.lines].concat();
    if !matches!(witness.mishap, Mishap::Hang | Mishap::OutOfMemory) {
        return body;
    }
    let start = ["let (done, wait) = std::sync::mpsc::channel();", "std::thread::spawn(move || {"];
    let inside = [body, vec!["done.send(()).unwrap();".to_owned()]].concat();
    let end = format!("wait.recv_timeout(std::time::Duration::from_secs({PATIENCE})).expect({NO_RETURN:?});");
    enclosed(&start, &inside, &["});", &end])
}

/// The statements, indented between the lines that open a block and those that close it.
fn enclosed(start: &[&str], statements: &[String], end: &[&str]) -> Vec<String> {
    let inside = statements.iter().map(|line| format!("    {line}"));
    start.iter().map(ToString::to_string).chain(inside).chain(end.iter().map(ToString::to_string)).collect()
}

/// The statements in a loop, for a test that depends on the crate's own random numbers.
pub fn repeated(statements: &[String]) -> Vec<String> {
    enclosed(&["// It does not fail every time.", "for _ in 0..1000 {"], statements, &["}"])
}

pub fn test(name: &str, statements: &[String]) -> String {
    format!("#[test]\nfn {name}() {{\n    {}\n}}", statements.join("\n    "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_in_snake_case() {
        assert_eq!(
            ["lru::LruCache", "IOError", "a::r#type"].map(snake_case),
            ["lru_cache", "ioerror", "type"]
        );
    }
}
