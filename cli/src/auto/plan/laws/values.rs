//! The laws of comparing, hashing, cloning and printing a value.

use std::rc::Rc;

use morphcheck::__private::cli::messages::Hold;

use super::{Laws, law, object};
use crate::auto::plan::call::{Law, Strength};
use crate::auto::plan::facts::Proof;
use crate::auto::types::{Goal, Name, Origin, Ty};

const HASH: &str = "let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();\n\
                    let hash = |value| std::hash::BuildHasher::hash_one(&hasher, value);";

impl Laws<'_, '_> {
    pub(super) fn comparisons(&mut self, ty: &Ty) {
        let (facts, Some(equality)) = (&self.world.facts, self.equality(ty)) else { return };
        let (partial, total) = (facts.has_with_itself(ty, "PartialOrd"), facts.has(ty, "Ord"));
        let (is_eq, hash, clone) =
            (facts.has(ty, "Eq").is_some(), facts.has(ty, "std::hash::Hash"), facts.has(ty, "Clone"));
        let of = |name: &str, condition: &str, method: &str| {
            law(name, condition, &format!("<{} as {method}", ty.path()), Strength::Contract)
        };
        let (eq, cmp, partial_cmp) = ("PartialEq>::eq", "Ord>::cmp", "PartialOrd>::partial_cmp");
        let pairs = [
            (is_eq, of("a value equals itself", "$0 == $0", eq)),
            (true, of("`==` is symmetric", "($0 == $1) == ($1 == $0)", eq)),
            (
                equality.method("ne").is_some(),
                of("`!=` is the opposite of `==`", "($0 == $1) != ($0 != $1)", eq),
            ),
            (
                clone.is_some() && is_eq,
                of("a clone equals its original", "$0 != $0 || Clone::clone(&$0) == $0", "Clone>::clone"),
            ),
            (
                total.is_some(),
                of("`cmp` is antisymmetric", "Ord::cmp(&$0, &$1) == Ord::cmp(&$1, &$0).reverse()", cmp),
            ),
            (total.is_some(), of("`cmp` agrees with `==`", "Ord::cmp(&$0, &$1).is_eq() == ($0 == $1)", cmp)),
            (
                total.is_some(),
                of(
                    "`partial_cmp` agrees with `cmp`",
                    "PartialOrd::partial_cmp(&$0, &$1) == Some(Ord::cmp(&$0, &$1))",
                    partial_cmp,
                ),
            ),
            (
                partial.is_some() && total.is_none(),
                of(
                    "`partial_cmp` agrees with `==`",
                    "PartialOrd::partial_cmp(&$0, &$1).is_some_and(|order| order.is_eq()) == ($0 == $1)",
                    partial_cmp,
                ),
            ),
            (
                partial.is_some() && total.is_none(),
                of("`<` is the mirror of `>`", "($0 < $1) == ($1 > $0)", partial_cmp),
            ),
        ];
        let is_written = |proof: Option<&Rc<Proof<'_>>>| proof.is_some_and(|proof| !proof.is_derived());
        let triples = [
            (!equality.is_derived(), of("`==` is transitive", "$0 != $1 || $1 != $2 || $0 == $2", eq)),
            (
                is_written(partial.as_ref()),
                of("`<` is transitive", "!($0 < $1 && $1 < $2) || $0 < $2", partial_cmp),
            ),
        ];
        let (shared, function) = (|count| vec![object(ty, Hold::Shared); count], equality.method("eq"));
        let applying = |laws: &[(bool, Law)]| {
            laws.iter().filter(|(applies, _)| *applies).map(|(_, law)| law.clone()).collect()
        };
        self.add(function, shared(2), "", applying(&pairs));
        self.add(function, shared(3), "", applying(&triples));
        if let Some(hash) = hash {
            let law = of("equal values hash alike", "$0 != $1 || hash(&$0) == hash(&$1)", "Hash>::hash");
            self.add(hash.method("hash"), shared(2), HASH, vec![law]);
        }
        if let Some(function) = clone.filter(|_| is_eq).and_then(|clone| clone.method("clone_from")) {
            let law = of("`clone_from` makes an equal value", "$0 == $1", "Clone>::clone_from");
            let inputs = vec![object(ty, Hold::Unique), object(ty, Hold::Shared)];
            self.add(Some(function), inputs, "Clone::clone_from(&mut $0, &$1);", vec![law]);
        }
    }

    pub(super) fn round_trips(&mut self, ty: &Ty) {
        let (facts, inputs) = (&self.world.facts, vec![object(ty, Hold::Shared)]);
        let has_equality = self.equality(ty).is_some();
        // A value with a NaN in it equals nothing.
        let unless_nan = if facts.has(ty, "Eq").is_some() { "" } else { " || $0 != $0" };
        if let (Some(_), Some(parse)) =
            (facts.has(ty, "std::fmt::Display"), facts.has(ty, "std::str::FromStr"))
        {
            let same = if has_equality {
                format!("read == $0){unless_nan}")
            } else {
                "read.to_string() == text)".to_owned()
            };
            let condition = format!("text.parse::<{ty}>().is_ok_and(|read| {same}");
            let label = format!("<{} as FromStr>::from_str", ty.path());
            let law =
                law("`FromStr` reads back what `Display` writes", &condition, &label, Strength::RoundTrip);
            self.add(
                parse.method("from_str"),
                inputs.clone(),
                "let text = ToString::to_string(&$0);",
                vec![law],
            );
        }
        let serde = |path: &str| {
            let name = Rc::new(Name {
                path: path.to_owned(),
                origin: Origin::Dependency,
                is_private: true,
                ..Name::default()
            });
            facts.prove(&Goal { name, ..Goal::of_std(ty, "", []) }).filter(|proof| proof.rule.is_some())
        };
        if let (Some(_), Some(read), true) = (
            serde("serde::ser::Serialize"),
            serde("serde::de::Deserialize"),
            has_equality && !ty.can_borrow(),
        ) {
            // JSON has no keys but strings, and writes `null` for a float that is not finite.
            let statements = "let text = serde_json::to_string(&$0).unwrap_or(\"null\".to_owned());";
            let condition = format!(
                "serde_json::from_str::<{ty}>(&text).is_ok_and(|read| read == $0) || text.contains(\"null\"){unless_nan}"
            );
            let label = format!("<{} as Deserialize>::deserialize", ty.path());
            let law = law(
                "`Deserialize` reads back what `Serialize` writes",
                &condition,
                &label,
                Strength::RoundTrip,
            );
            self.add(read.method("deserialize"), inputs, statements, vec![law]);
        }
    }
}
