//! What the macro says about a type and its methods.

use std::any::{Any, TypeId};
use std::sync::Mutex;

use super::laws::{CLONE, STANDARD};
use super::session::ObjectIds;
use super::{Call, Compared, Laws, Part, Reference};
use crate::draw::Constants;
use crate::engine::{Cover, ExampleList, Miss, Stop};
use crate::input::Survey;
use crate::support::{CollectVec, lock};

/// An object of the type under test, or nothing once a method has consumed it.
pub type Object = Option<Box<dyn Any>>;

/// Lends an object to a method. Generated code ensures that it is live and has this type.
pub fn borrowed<T: Any>(object: &mut Object) -> &mut T {
    let Some(object) = object else { unreachable!("only live objects are lent") };
    object.downcast_mut().expect("an object of the type under test")
}

/// Gives up an object to a method that consumes it.
pub fn consumed<T: Any>(object: &mut Object) -> T {
    *object.take().and_then(|object| object.downcast().ok()).expect("a live object of the type under test")
}

/// How a method takes an object: as `&Self`, `&mut Self` or `Self`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Shared,
    Unique,
    Owned,
}

/// What a method returns: `()`, anything but an object, `Self`, `Option<Self>` or `Result<Self, _>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    Nothing,
    Other,
    Object,
    Option,
    Result,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SkipReason {
    Unsafe,
    /// No instance was found for a generic parameter.
    Generic,
    Argument,
    /// The receiver is a type like `Rc<Self>`, or the method takes too many objects.
    Objects,
    /// It takes a socket address or a URL, and has no clause.
    Address,
}

impl SkipReason {
    pub(super) const ALL: [Self; 5] =
        [Self::Unsafe, Self::Generic, Self::Argument, Self::Objects, Self::Address];

    pub(super) fn warning(self) -> &'static str {
        match self {
            Self::Unsafe => {
                "skipped, as it is unsafe; call it from a safe test-only method, or state `#[sequences(skip)]`"
            }
            Self::Generic => {
                "skipped, as no type was found that meets its bounds; state `#[sequences(types(T = ...))]` on it, or `#[sequences(skip)]`"
            }
            Self::Argument => {
                "skipped, as an argument cannot be drawn; derive `Input` for its type, turn on morphcheck's feature for its crate, say how to make one with `#[sequences(x from |a: A| ...)]`, or state `#[sequences(skip)]`"
            }
            Self::Address => {
                "skipped, as it might connect to a drawn address or URL; if it does not, state any clause, such as `#[sequences(weight = 1)]`, and else `#[sequences(skip)]`"
            }
            Self::Objects => {
                "skipped, as its receiver is not `self`, `&self` or `&mut self`, or it takes more than four objects; call it from a test-only method, or state `#[sequences(skip)]`"
            }
        }
    }
}

/// A constructor or method.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "generated code states each of these separate facts")]
pub struct Method {
    /// The name in reports and regression files.
    pub name: &'static str,
    /// The objects that it takes, the receiver first.
    pub objects: &'static [Access],
    /// The names of the parameters: first the objects, then the others.
    pub parameters: &'static [&'static str],
    /// How many arguments are not objects.
    pub values: usize,
    pub returns: Returns,
    /// How often it is chosen, relative to the other methods. With 0, only a saved sequence calls it.
    pub weight: u32,
    /// Whether it documents `# Panics` and has no `requires`, so that a panic is illegal use.
    pub may_panic: bool,
    /// The `file:line:` of the assertions that it begins with, at most one for each documented cause.
    pub opening_checks: &'static [&'static str],
    /// Whether it has a domain that reads an object for each documented cause, so that it should not panic.
    pub is_kept_legal: bool,
    /// Notes what its arguments can hold.
    pub survey: fn(&mut Survey),
    /// Why it cannot be called, if only the compiler could tell.
    pub skipped: Option<SkipReason>,
    /// Whether the user has stated any clause on it.
    pub has_clauses: bool,
    /// Whether it is visible outside its crate.
    pub is_public: bool,
    /// What it does with the reference implementation.
    pub compared: Compared,
    /// Makes the values that the user has stated for its arguments.
    pub examples: fn(&mut ExampleList),
    pub labels: &'static [&'static str],
    pub covers: &'static [Cover],
    /// Draws its arguments and calls it.
    pub run: fn(&mut Call<'_>, &mut [Object]) -> Result<(), Stop>,
}

impl Method {
    /// A method whose bounds the guessed types do not meet.
    pub fn unfit(name: &'static str) -> Self {
        Self { name, skipped: Some(SkipReason::Generic), ..STANDARD }
    }

    fn skip_reason(&self) -> Option<SkipReason> {
        let mut survey = Survey::default();
        (self.survey)(&mut survey);
        let is_unasked = survey.has_address && !self.has_clauses;
        self.skipped
            .or(survey.is_undrawable.then_some(SkipReason::Argument))
            .or(is_unasked.then_some(SkipReason::Address))
    }

    /// How little a constructor can be trusted to give only legal objects.
    fn distrust(&self) -> (bool, bool) {
        (self.short_name().split('_').any(|word| word == "unchecked"), !self.is_public)
    }

    pub(crate) fn is_constructor(&self) -> bool {
        self.objects.is_empty()
    }

    /// The entries of `objects` that this method uses.
    #[inline(always)]
    pub(crate) fn taken<'a>(&self, objects: &'a ObjectIds) -> &'a [usize] {
        &objects[..self.objects.len()]
    }

    /// Whether it is a constructor, or the call that `Clone` adds.
    pub(crate) fn only_creates(&self) -> bool {
        self.is_constructor() || self.name == CLONE
    }

    /// The name without the prefix for its trait.
    pub(super) fn short_name(&self) -> &'static str {
        self.name.rsplit("__").next().unwrap_or(self.name)
    }

    pub(super) fn is_observer(&self) -> bool {
        self.objects == [Access::Shared] && self.values == 0 && self.returns != Returns::Nothing
    }
}

/// What the main block says.
pub struct Block {
    /// The type, as a path in an expression.
    pub path: &'static str,
    /// What its objects are called in a printed test.
    pub variable: &'static str,
    /// The name of each generic parameter, and an item that defines it in a printed test.
    pub aliases: Aliases,
    /// The most calls in a sequence.
    pub steps: usize,
    /// The text of each invariant, and whether it holds of an object.
    pub invariants: &'static [Invariant],
    /// Each `label`, with its value for an object, and each `cover`, with how near an object comes to it.
    pub labels: &'static [(&'static str, StateLabel)],
    pub covers: &'static [(Cover, StateCover)],
    pub laws: Laws,
    pub reference: Option<Reference>,
}

pub(super) type Aliases = &'static [(&'static str, &'static str)];
type StateLabel = fn(&mut Object, &mut super::notes::LabelCounter<'_>);
type StateCover = fn(&mut Object) -> Miss;
type Invariant = (&'static str, fn(&mut Object) -> bool);

/// A type with `#[sequences]`.
#[diagnostic::on_unimplemented(
    message = "no block of `{Self}` has a plain `#[sequences]`, so this part would never be tested",
    note = "drop `part` from one block; for a generic type, state the same `types(...)` on each",
    note = "an `impl` for a reference to the type cannot be a part"
)]
pub trait Sequences: Sized + 'static {
    fn block() -> Block;
}

/// A type with all its parts.
pub(crate) struct Api {
    pub(crate) block: Block,
    pub(crate) methods: Vec<Method>,
    pub(crate) skipped: Vec<(&'static str, SkipReason)>,
    pub(super) constants: Constants,
}

fn constants(parts: &[&Part]) -> Constants {
    fn all<T: Copy>(parts: &[&Part], kind: fn(&Constants) -> &'static [T]) -> &'static [T] {
        parts.iter().flat_map(|part| kind(&part.constants)).copied().collect_vec().leak()
    }
    Constants {
        integers: all(parts, |of| of.integers),
        floats: all(parts, |of| of.floats),
        texts: all(parts, |of| of.texts),
    }
}

impl Api {
    pub(crate) fn of<T: Sequences>() -> &'static Self {
        Self::once(TypeId::of::<T>(), T::block)
    }

    /// Gathers the parts only once, as each draw and each copy of a built argument needs them.
    fn once(owner: TypeId, block: fn() -> Block) -> &'static Self {
        static KNOWN: Mutex<Vec<(TypeId, &'static Api)>> = Mutex::new(Vec::new());
        let mut known = lock(&KNOWN);
        if let Some(&(_, api)) = known.iter().find(|(id, _)| *id == owner) {
            return api;
        }
        let api = Box::leak(Box::new(Self::gather(block(), &Part::all_of(owner))));
        known.push((owner, api));
        api
    }

    fn gather(block: Block, parts: &[&Part]) -> Self {
        let (mut methods, unusable): (Vec<Method>, Vec<Method>) =
            parts.iter().flat_map(|part| (part.methods)()).partition(|method| method.skip_reason().is_none());
        // A crate's own code may know that its arguments are legal, and a drawn call does not.
        let least = methods.iter().filter(|method| method.is_constructor()).map(Method::distrust).min();
        for method in methods.iter_mut().filter(|method| method.is_constructor() && !method.has_clauses) {
            method.weight *= u32::from(Some(method.distrust()) <= least);
        }
        let is_new = |method: &Method| methods.iter().all(|own| own.short_name() != method.name);
        let standard: Vec<Method> =
            [block.laws.default, block.laws.clone].into_iter().flatten().filter(is_new).collect_vec();
        methods.extend(standard);
        let mut skipped = parts.iter().flat_map(|part| part.skipped).copied().collect_vec();
        skipped.extend(unusable.iter().filter_map(|method| Some((method.name, method.skip_reason()?))));
        Self { block, methods, skipped, constants: constants(parts) }
    }

    /// Whether the type has only constructors, and has claims to check on the objects that they make.
    pub(super) fn only_constructs(&self) -> bool {
        let has_claims = !self.block.invariants.is_empty() || self.block.laws.has_any();
        has_claims && self.skipped.is_empty() && self.methods.iter().all(Method::only_creates)
    }
}
