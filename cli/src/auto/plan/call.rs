//! One call of a harness. The harness and the printed tests are written from the same code.

use morphcheck::__private::cli::messages::Hold;

use crate::auto::types::{Goal, Ty};

/// Where an argument comes from, and what its hole stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Supply {
    /// A place that holds what an earlier call gave.
    Object,
    /// A place that holds a drawn value.
    Value,
    /// A `&str` of a drawn `String`, and a `&[T]` of a drawn `Vec<T>`.
    Text,
    Slice,
}

#[derive(Clone, Debug)]
pub struct Input {
    pub ty: Ty,
    pub hold: Hold,
    pub supply: Supply,
    /// Whether the reference to it has a named lifetime.
    pub may_be_kept: bool,
    /// Whether a literal would leave its type open.
    pub needs_type: bool,
}

/// An object that a call may give.
#[derive(Clone, Debug)]
pub struct Output {
    pub ty: Ty,
    pub hold: Hold,
}

impl Output {
    pub fn can_borrow(&self) -> bool {
        matches!(self.hold, Hold::Shared | Hold::Unique) || self.ty.can_borrow()
    }
}

/// One form that a result may have.
#[derive(Clone, Debug)]
pub struct Arm {
    /// A pattern in which `@0` binds the first output. `@t` binds a text, and `@b` bytes.
    pub pattern: String,
    /// Whether the pattern is `Some(..)` or `Ok(..)`, and `unwrap` can take its place.
    pub can_unwrap: bool,
    pub is_refutable: bool,
}

/// How much a broken law says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// A trait's documentation demands it.
    Contract,
    /// Two ways to compute a result agree, unless one overflows.
    Arithmetic,
    /// Most types can be read back from their text, which its code binds as `text`. But a text may be only for people.
    RoundTrip,
    /// The names of two methods suggest it.
    Naming,
    /// The names suggest it, but `len` may count slots that `iter` passes over.
    Counting,
    /// Types often break it on purpose, as a map with several values for a key may count only its keys.
    Guess,
}

#[derive(Clone, Debug)]
pub struct Law {
    pub name: String,
    pub condition: String,
    /// What is reported as the function that breaks it.
    pub label: String,
    pub strength: Strength,
    /// The laws of one iterator's length all stand or fall with its `size_hint`.
    pub is_about_length: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The number of the function that it calls. For a law, it is the one that is blamed for a panic.
    pub function: Option<usize>,
    pub inputs: Vec<Input>,
    /// An expression in which `$0` stands for the first input, and `$$` for a `$`. For laws, it is statements, each on a line.
    pub code: String,
    /// The code of each of the function's arguments.
    pub arguments: Vec<String>,
    /// The trait whose method it calls.
    pub of_trait: Option<Goal>,
    /// The type of the expression.
    pub result: Ty,
    /// What follows the expression before it is matched, to take an item from an iterator that cannot be kept.
    pub suffix: &'static str,
    pub arms: Vec<Arm>,
    pub outputs: Vec<Output>,
    pub laws: Vec<Law>,
}

impl Call {
    pub fn new(function: Option<usize>, inputs: Vec<Input>, code: String, result: Ty) -> Self {
        let (arguments, arms, outputs, laws) = Default::default();
        Self { function, inputs, code, arguments, of_trait: None, result, suffix: "", arms, outputs, laws }
    }

    /// Makes the result one object, whatever its type.
    pub fn keep_whole_result(&mut self) {
        self.outputs = vec![Output { ty: self.result.clone(), hold: Hold::Owned }];
        self.arms = vec![Arm { pattern: "@0".to_owned(), can_unwrap: false, is_refutable: false }];
    }

    pub fn objects(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.supply == Supply::Object)
    }

    pub fn values(&self) -> impl Iterator<Item = &Input> {
        self.inputs.iter().filter(|input| input.supply != Supply::Object)
    }

    /// Whether it changes an object of a type that a later call takes, or makes one from another.
    pub fn spoils(&self, later: &Self) -> bool {
        let is_taken = |input: &&Input| {
            input.ty.is_local() && later.objects().any(|taken| taken.ty.path() == input.ty.path())
        };
        let is_given = |input: &Input| self.outputs.iter().any(|output| output.ty.path() == input.ty.path());
        self.objects().filter(is_taken).any(|input| input.hold == Hold::Unique || is_given(input))
    }

    /// The position of an input among the objects, or among the values.
    pub fn position(&self, input: usize) -> usize {
        let is_object = |input: &Input| input.supply == Supply::Object;
        self.inputs[..input]
            .iter()
            .filter(|earlier| is_object(earlier) == is_object(&self.inputs[input]))
            .count()
    }
}

/// Replaces each `mark` and the digits or the letter after it. `fill` gets those, and the text before and after the hole.
/// What it returns is not searched again.
pub fn fill(template: &str, mark: char, fill: &mut dyn FnMut(&str, &mut String, &str) -> String) -> String {
    let (mut done, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once(mark) {
        done.push_str(before);
        let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let is_raw_name = digits == 0 && before.ends_with('r');
        let (name, after) = after.split_at(if digits > 0 || is_raw_name { digits } else { 1 });
        let filled = if is_raw_name { mark.to_string() } else { fill(name, &mut done, after) };
        done.push_str(&filled);
        rest = after;
    }
    done + rest
}

/// The number of a hole.
pub fn number(name: &str) -> usize {
    name.parse().expect("the hole has a number")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_are_filled_once_and_raw_names_are_none() {
        let filled = fill("#P::r#type(#10, #1)", '#', &mut |name, _, _| format!("<#{name}>"));
        assert_eq!(filled, "<#P>::r#type(<#10>, <#1>)");
    }
}
