//! The laws of whichever of `Eq`, `Ord`, `Hash` and `Clone` a type has.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt::Debug;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::marker::PhantomData;

use super::session::Session;
use super::{Access, Compared, Method, Object, OptionalLaw, Returns, borrowed};
use crate::engine::{Phase, Stop};
use crate::support::{CollectVec, catch};

/// The name of the call that `Clone` adds.
pub(crate) const CLONE: &str = "clone";
/// How many other objects one is compared with.
const MAX_OTHERS: usize = 3;

/// `==` and `!=`.
type Equal = fn(&dyn Any, &dyn Any) -> (bool, bool);
/// `cmp` and `partial_cmp`.
type Compare = fn(&dyn Any, &dyn Any) -> (Ordering, Option<Ordering>);
type Show = fn(&dyn Any) -> &dyn Debug;
type Digest = fn(&dyn Any) -> Vec<u8>;

/// Keeps the bytes that are hashed. Unlike hashes, they never collide, and they are cheap to reason about.
struct Written(Vec<u8>);

impl Hasher for Written {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        hasher.write(&self.0);
        hasher.finish()
    }
}

/// The standard traits of a type.
pub struct Laws {
    pub eq: Option<Equal>,
    pub cmp: Option<Compare>,
    pub hash: Option<Digest>,
    pub debug: Option<Show>,
    /// `Clone`, as a method to call.
    pub clone: Option<Method>,
    /// `Default`, as a constructor.
    pub default: Option<Method>,
    /// Whether the block has the clause `laws`, and what that adds.
    pub asks_for_more: bool,
    pub optional: Vec<OptionalLaw>,
}

impl Laws {
    pub(crate) fn has_any(&self) -> bool {
        self.eq.is_some() || !self.optional.is_empty()
    }
}

/// A probe for the standard traits of a type.
pub struct TraitProbe<T>(pub PhantomData<T>);

pub fn typed<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("an object of the type under test")
}

macro_rules! probes {
    ($($bound:ident: fn $name:ident -> $answer:ty = $value:expr;)*) => {
        $(impl<T: Any + $bound> TraitProbe<T> {
            #[allow(clippy::unnecessary_wraps, reason = "the fallback has the same signature")]
            pub fn $name(self) -> Option<$answer> {
                Some($value)
            }
        })*

        pub trait TraitFallback: Sized {
            $(fn $name(self) -> Option<$answer> {
                None
            })*
        }
    };
}

impl<T> TraitFallback for TraitProbe<T> {}

pub(super) const STANDARD: Method = Method {
    name: "default",
    objects: &[],
    parameters: &[],
    values: 0,
    returns: Returns::Object,
    weight: 1,
    may_panic: false,
    opening_checks: &[],
    is_kept_legal: false,
    survey: |_| {},
    skipped: None,
    has_clauses: false,
    is_public: true,
    compared: Compared::Yes,
    examples: |_| {},
    labels: &[],
    covers: &[],
    run: |_, _| Ok(()),
};

probes! {
    Eq: fn equality -> Equal = |a, b| (typed::<T>(a) == typed::<T>(b), typed::<T>(a) != typed::<T>(b));
    Ord: fn order -> Compare = |a, b| (typed::<T>(a).cmp(typed(b)), typed::<T>(a).partial_cmp(typed(b)));
    Hash: fn digest -> Digest = |object| {
        let mut written = Written(Vec::new());
        typed::<T>(object).hash(&mut written);
        written.0
    };
    Debug: fn showing -> Show = |object| typed::<T>(object);
    Clone: fn reference_clone -> fn(&dyn Any) -> Object = |object| Some(Box::new(typed::<T>(object).clone()));
    Default: fn reference_default -> fn() -> Object = || Some(Box::new(T::default()));
    Clone: fn cloning -> Method = Method {
        name: CLONE,
        objects: &[Access::Shared],
        parameters: &["self"],
        run: |call, objects| {
            if call.describing {
                call.describe(format!("{}.clone()", call.name(0)), Vec::new());
            }
            call.begin()?;
            call.checking(Phase::Law("`Clone` does not panic"));
            call.adopt(Some(borrowed::<T>(&mut objects[0]).clone()));
            call.clone_reference();
            Ok(())
        },
        ..STANDARD
    };
    Default: fn defaulting -> Method = Method {
        run: |call, _| {
            if call.describing {
                call.describe(format!("{}::default()", call.path()), Vec::new());
            }
            call.begin()?;
            call.adopt(Some(T::default()));
            call.default_reference();
            Ok(())
        },
        ..STANDARD
    };
}

/// A law, and an assertion of it on the objects `$a`, `$b` and `$c`.
type TraitLaw = (&'static str, &'static str);
type LawCheck<'a> = dyn Fn([&dyn Any; 3], &mut TraitLaw) -> bool + 'a;

const REFLEXIVE: TraitLaw = ("an object equals itself", "assert!($a == $a);");
const SYMMETRIC: TraitLaw = ("`==` is symmetric", "assert_eq!($a == $b, $b == $a);");
const UNEQUAL: TraitLaw = ("`!=` is the opposite of `==`", "assert_ne!($a == $b, $a != $b);");
const TRANSITIVE: TraitLaw = ("`==` is transitive", "assert!($a != $b || $b != $c || $a == $c);");
const HASH: TraitLaw = (
    "equal objects hash alike",
    "let hasher = std::hash::RandomState::new();\nlet hash = |object| std::hash::BuildHasher::hash_one(&hasher, object);\n\
     assert!($a != $b || hash(&$a) == hash(&$b));",
);
const ANTISYMMETRIC: TraitLaw =
    ("`cmp` is antisymmetric", "assert_eq!(Ord::cmp(&$a, &$b), Ord::cmp(&$b, &$a).reverse());");
const AGREES: TraitLaw = ("`cmp` agrees with `==`", "assert_eq!(Ord::cmp(&$a, &$b).is_eq(), $a == $b);");
const PARTIAL: TraitLaw = (
    "`partial_cmp` agrees with `cmp`",
    "assert_eq!(PartialOrd::partial_cmp(&$a, &$b), Some(Ord::cmp(&$a, &$b)));",
);
const ORDERED: TraitLaw = (
    "`cmp` is transitive",
    "assert!(Ord::cmp(&$a, &$b) != Ord::cmp(&$b, &$c) || Ord::cmp(&$a, &$b) == Ord::cmp(&$a, &$c));",
);
const COPY: TraitLaw = ("a clone equals its original", "assert!($a == $b);");

/// Returns false if a law is broken. Each is noted in `tried` first, so that a panic is blamed on it.
fn hold(laws: &Laws, eq: Equal, [a, b, c]: [&dyn Any; 3], tried: &mut TraitLaw) -> bool {
    let mut holds = |law, check: &dyn Fn() -> bool| {
        *tried = law;
        check()
    };
    let is_same = std::ptr::addr_eq(a, b);
    holds(if is_same { REFLEXIVE } else { SYMMETRIC }, &|| eq(a, b).0 == (is_same || eq(b, a).0))
        && holds(UNEQUAL, &|| matches!(eq(a, b), (true, false) | (false, true)))
        && holds(TRANSITIVE, &|| !eq(a, b).0 || !eq(b, c).0 || eq(a, c).0)
        && laws.hash.is_none_or(|hash| holds(HASH, &|| !eq(a, b).0 || hash(a) == hash(b)))
        && laws.cmp.is_none_or(|cmp| {
            holds(ANTISYMMETRIC, &|| cmp(a, b).0 == cmp(b, a).0.reverse())
                && holds(AGREES, &|| cmp(a, b).0.is_eq() == eq(a, b).0)
                && holds(PARTIAL, &|| matches!(cmp(a, b), (total, Some(partial)) if total == partial))
                && holds(ORDERED, &|| cmp(a, b).0 != cmp(b, c).0 || cmp(a, b).0 == cmp(a, c).0)
        })
}

impl Session<'_> {
    /// Compares an object with itself and with the newest others.
    pub(super) fn check_laws(&mut self, object: usize) -> Result<(), Stop> {
        self.check_optional_laws(object)?;
        let laws = &self.api.block.laws;
        let Some(eq) = laws.eq else { return Ok(()) };
        let reach = if self.trial.draws.is_replay { 2 * MAX_OTHERS } else { MAX_OTHERS };
        let others: Vec<usize> =
            self.live.iter().rev().copied().filter(|&other| other != object).take(reach).collect_vec();
        let mut triples = vec![[object; 3]];
        for (i, &b) in others.iter().enumerate() {
            triples.push([object, b, b]);
            for &c in &others[..i] {
                triples.extend([[object, b, c], [b, object, c], [object, c, b]]);
            }
        }
        let holds = |objects: [&dyn Any; 3], tried: &mut TraitLaw| hold(laws, eq, objects, tried);
        triples.into_iter().try_for_each(|triple| self.try_law(triple, "", &holds))
    }

    pub(super) fn check_clone(&mut self, original: usize, copy: usize) -> Result<(), Stop> {
        let Some(eq) = self.api.block.laws.eq else { return Ok(()) };
        self.try_law([original, copy, copy], "", &|[a, b, _], tried| {
            *tried = COPY;
            eq(a, b).0
        })
    }

    /// `items` is what `$i` stands for in the law's code.
    pub(super) fn try_law(
        &mut self,
        triple: [usize; 3],
        items: &str,
        holds: &LawCheck<'_>,
    ) -> Result<(), Stop> {
        let objects = triple.map(|object| self.objects[object].as_deref().expect("the object is live"));
        let mut tried = REFLEXIVE;
        let result = catch(&mut || holds(objects, &mut tried));
        if let Ok(true) = result {
            return Ok(());
        }
        self.trial.phase = Phase::Law(tried.0);
        if let Some(script) = &mut self.script {
            let [a, b, c] = triple.map(|object| script.variable(object));
            let code = tried.1.replace("$i", items).replace("$a", &a).replace("$b", &b).replace("$c", &c);
            script.conclude(String::new(), code.lines().map(str::to_owned).collect_vec());
        }
        Err(result.map_or_else(Stop::Panic, |_| Stop::Rejected))
    }
}
