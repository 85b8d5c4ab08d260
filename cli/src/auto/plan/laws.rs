//! The laws that a type's traits and the names of its methods promise.

use std::collections::HashMap;
use std::rc::Rc;

use morphcheck::__private::cli::messages::Hold;

use super::call::{Call, Input, Law, Strength, Supply, fill, number};
use super::facts::Proof;
use super::syntax::{operand, operator};
use super::{World, results};
use crate::auto::types::{Goal, Head, Name, Origin, Ty};

/// How many instances of one generic type are checked.
const MAX_INSTANCES: usize = 2;
/// An iterator with this many items may never end, and is not judged.
const MAX_ITEMS: usize = 1000;

const HASH: &str = "let hasher = std::hash::BuildHasherDefault::<std::hash::DefaultHasher>::default();\n\
                    let hash = |value| std::hash::BuildHasher::hash_one(&hasher, value);";

fn object(ty: &Ty, hold: Hold) -> Input {
    Input { ty: ty.clone(), hold, supply: Supply::Object, may_be_kept: false, needs_type: false }
}

fn law(name: &str, condition: &str, label: &str, strength: Strength) -> Law {
    Law { name: name.to_owned(), condition: condition.to_owned(), label: label.to_owned(), strength }
}

/// An expression that gives `None` if this one panics.
fn caught(code: &str) -> String {
    format!("std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {code})).ok()")
}

struct Laws<'w, 'a> {
    world: &'w World<'a>,
    calls: Vec<Call>,
}

impl<'a> Laws<'_, 'a> {
    fn add(&mut self, function: Option<usize>, inputs: Vec<Input>, statements: &str, laws: Vec<Law>) {
        if !laws.is_empty() {
            self.calls.push(Call { laws, ..Call::new(function, inputs, statements.to_owned(), Ty::UNIT) });
        }
    }

    fn equality(&self, ty: &Ty) -> Option<Rc<Proof<'a>>> {
        self.world.facts.has_with_itself(ty, "PartialEq").filter(|_| ty.is_public())
    }

    fn comparisons(&mut self, ty: &Ty) {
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

    fn round_trips(&mut self, ty: &Ty) {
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

    /// The laws of an iterator that `source` gives, which the call may use up.
    fn lengths(
        &mut self,
        function: Option<usize>,
        inputs: Vec<Input>,
        source: &str,
        label: &str,
        is_exact: bool,
    ) {
        let count = format!("let count = std::iter::from_fn(|| items.next()).take({MAX_ITEMS}).count();");
        let statements = format!("let mut items = {source};\nlet (low, high) = items.size_hint();\n{count}");
        let bounds = format!("count == {MAX_ITEMS} || low <= count && high.is_none_or(|high| count <= high)");
        let hint = law("`size_hint` bounds the number of items", &bounds, label, Strength::Contract);
        let exact = law(
            "the `size_hint` of an `ExactSizeIterator` is exact",
            "high == Some(low)",
            label,
            Strength::Contract,
        );
        self.add(
            function,
            inputs.clone(),
            &statements,
            [hint].into_iter().chain(is_exact.then_some(exact)).collect(),
        );
        if is_exact {
            let statements =
                format!("let mut items = {source};\nlet length = ExactSizeIterator::len(&items);\n{count}");
            let law = law(
                "`len` is the number of items",
                &format!("count == length.min({MAX_ITEMS})"),
                label,
                Strength::Contract,
            );
            self.add(function, inputs, &statements, vec![law]);
        }
    }

    fn iterator(&mut self, ty: &Ty) {
        let (facts, label) = (&self.world.facts, format!("<{} as Iterator>::size_hint", ty.path()));
        let is_exact = facts.has(ty, "ExactSizeIterator").is_some();
        if let Some(proof) =
            facts.has(ty, "Iterator").filter(|proof| is_exact || proof.method("size_hint").is_some())
        {
            self.lengths(proof.method("next"), vec![object(ty, Hold::Owned)], "$0", &label, is_exact);
        }
    }

    /// The call in a form that can be made again and again: it copies what it would change or use up.
    fn repeatable(&self, call: &Call) -> Option<Call> {
        let mut again = call.clone();
        let mut is_cloned = Vec::new();
        for input in &mut again.inputs {
            let is_kept = matches!(input.hold, Hold::Shared | Hold::Forever)
                || (input.ty.is_scalar() && input.hold == Hold::Owned);
            if !is_kept {
                self.world.facts.has(&input.ty, "Clone")?;
                input.hold = Hold::Shared;
            }
            input.needs_type = true;
            is_cloned.push(!is_kept);
        }
        for code in again.arguments.iter_mut().chain([&mut again.code]) {
            *code = fill(code, '$', &mut |name, _, _| match name {
                "$" => "$$".to_owned(),
                _ => format!("${name}{}", if is_cloned[number(name)] { ".clone()" } else { "" }),
            });
        }
        Some(again)
    }

    /// Compares other ways to go through the iterator that a call gives with `next`.
    fn orders(&mut self, call: &Call, label: &str) -> Option<()> {
        let (facts, ty) = (&self.world.facts, &call.result);
        let (item, Call { inputs, code, .. }) = (results::item(facts, ty)?, self.repeatable(call)?);
        let (forward, backward) = (
            facts.has(ty, "Iterator").filter(|_| ty.is_local()),
            ty.is_local().then(|| facts.has(ty, "DoubleEndedIterator")).flatten(),
        );
        let is_double_ended =
            backward.is_some() || matches!(ty, Ty::Of(Head::Items { is_double_ended: true, .. }, _));
        if let Ty::Of(Head::Items { is_exact, .. }, _) = ty {
            self.lengths(call.function, inputs.clone(), &code, label, *is_exact);
        }
        let can_show = item.is_public() && facts.has(&item, "std::fmt::Debug").is_some();
        let show = if can_show { "|item| format!(\"{item:?}\")" } else { "|_| ()" };
        let list = |name: &str, method: &str| {
            format!(
                "let {name}: Vec<_> = {{ let mut items = {code}; std::iter::from_fn(|| items.{method}().map({show})).take({MAX_ITEMS}).collect() }};"
            )
        };
        let label = ty.name().map_or(label.to_owned(), |name| name.path.clone());
        let of = |name: &str, condition: &str| {
            vec![law(
                name,
                &format!("forward.len() == {MAX_ITEMS} || {condition}"),
                &label,
                Strength::Contract,
            )]
        };
        if is_double_ended {
            let statements = format!("{}\n{}", list("forward", "next"), list("backward", "next_back"));
            // Items that tie may come in any order from either end.
            let condition = if label.to_lowercase().contains("sorted") {
                "forward.len() == backward.len() && forward.iter().all(|item| backward.contains(item))"
            } else {
                "forward.iter().eq(backward.iter().rev())"
            };
            let law = of("`next_back` gives the items of `next` in reverse", condition);
            self.add(call.function, inputs.clone(), &statements, law);
        }
        let (n, is_written) =
            (format!("usize::from(${})", inputs.len()), |proof: &Option<Rc<Proof<'_>>>, name| {
                proof.as_ref().is_some_and(|proof| proof.method(name).is_some())
            });
        let byte = Input {
            ty: Ty::of_std("u8", []),
            hold: Hold::Owned,
            supply: Supply::Value,
            may_be_kept: false,
            needs_type: true,
        };
        for (proof, method, expected) in
            [(&forward, "nth", "forward.iter()"), (&backward, "nth_back", "forward.iter().rev()")]
        {
            if is_written(proof, method) {
                let next = if method == "nth" { "next" } else { "next_back" };
                let statements = format!(
                    "{}\nlet skipped = {{ let mut items = {code}; [items.{method}({n}).map({show}), items.{next}().map({show})] }};",
                    list("forward", "next")
                );
                // An iterator need not stay at its end.
                let condition =
                    format!("skipped.iter().map_while(Option::as_ref).eq({expected}.skip({n}).take(2))");
                self.add(
                    call.function,
                    [&inputs[..], std::slice::from_ref(&byte)].concat(),
                    &statements,
                    of(&format!("`{method}` agrees with `{next}`"), &condition),
                );
            }
        }
        let whole = [
            ("count", format!("{code}.count() == forward.len()")),
            ("last", format!("{code}.last().map({show}).as_ref() == forward.last()")),
            (
                "fold",
                format!(
                    "{code}.map({show}).fold(Vec::new(), |mut all, item| {{ all.push(item); all }}) == forward"
                ),
            ),
        ];
        let written = whole.iter().filter(|(method, _)| is_written(&forward, method));
        let laws = written
            .flat_map(|(method, condition)| of(&format!("`{method}` agrees with `next`"), condition))
            .collect();
        self.add(call.function, inputs, &list("forward", "next"), laws);
        Some(())
    }

    /// `op=` beside `op`.
    fn assignment(&mut self, call: &Call, label: &str) -> Option<()> {
        let (goal, facts) = (call.of_trait.as_ref()?, &self.world.facts);
        let assign = operator(&goal.name.path).filter(|symbol| symbol.ends_with('='))?;
        let (plain, path) = (assign.trim_end_matches('='), goal.name.path.trim_end_matches("Assign"));
        let result =
            facts.prove(&Goal { name: Name::of_std(path), ..goal.clone() })?.ty("Output")?.to_string();
        self.equality(&goal.ty).filter(|_| goal.ty.is_local() && result == goal.ty.to_string())?;
        let Call { inputs, arguments, .. } = self.repeatable(call)?;
        let right =
            if arguments[1].ends_with(".clone()") { arguments[1].clone() } else { operand(&arguments[1]) };
        let statements = format!(
            "let plain = {};\nlet assigned = {};",
            caught(&format!("$0.clone() {plain} {right}")),
            caught(&format!("{{ let mut value = $0.clone(); value {assign} {right}; value }}"))
        );
        let laws = vec![
            law(
                &format!("`{assign}` panics when `{plain}` does"),
                "plain.is_some() == assigned.is_some()",
                label,
                Strength::Arithmetic,
            ),
            law(
                &format!("`{assign}` gives what `{plain}` does"),
                "plain.zip(assigned).is_none_or(|(plain, assigned)| plain == assigned || plain != plain)",
                label,
                Strength::Arithmetic,
            ),
        ];
        self.add(call.function, inputs, &statements, laws);
        Some(())
    }

    /// `checked_*` beside the plain form.
    fn checked(&mut self, checked: &Call, label: &str, name: &str, plain: &Call) -> Option<()> {
        let result = checked.result.parts().first().filter(|_| checked.result.path() == "Option")?;
        self.equality(result).filter(|_| result.to_string() == plain.result.to_string())?;
        let (checked, plain) = (self.repeatable(checked)?, self.repeatable(plain)?);
        let statements = format!("let checked = {};\nlet plain = {};", checked.code, caught(&plain.code));
        let condition =
            "checked.zip(plain).is_none_or(|(checked, plain)| checked == plain || plain != plain)";
        let law = law(
            &format!("`checked_{name}` gives what `{name}` does"),
            condition,
            label,
            Strength::Arithmetic,
        );
        self.add(checked.function, checked.inputs, &statements, vec![law]);
        Some(())
    }

    /// `len` beside `is_empty` and `iter`.
    fn length(&mut self, len: &Call, label: &str, is_empty: Option<&Call>, iter: Option<&Call>) {
        if let Some(is_empty) = is_empty.filter(|call| call.result.path() == "bool") {
            let condition = format!("{} == ({} == 0)", is_empty.code, len.code);
            self.add(
                len.function,
                len.inputs.clone(),
                "",
                vec![law("`is_empty` agrees with `len`", &condition, label, Strength::Naming)],
            );
        }
        if let Some(iter) = iter.filter(|call| results::item(&self.world.facts, &call.result).is_some()) {
            let condition =
                format!("{}.take({MAX_ITEMS}).count() == {}.min({MAX_ITEMS})", iter.code, len.code);
            self.add(
                len.function,
                len.inputs.clone(),
                "",
                vec![law("`iter` gives `len` items", &condition, label, Strength::Naming)],
            );
        }
    }
}

/// The calls that check the laws of the types and functions which these calls use.
pub fn calls(world: &World<'_>, calls: &[Call]) -> Vec<Call> {
    let mut laws = Laws { world, calls: Vec::new() };
    let mut instances: HashMap<&str, Vec<String>> = HashMap::new();
    for ty in calls.iter().flat_map(Call::objects).map(|input| &input.ty).filter(|ty| ty.is_local()) {
        let known = instances.entry(ty.path()).or_default();
        if known.len() < MAX_INSTANCES && !known.contains(&ty.to_string()) {
            known.push(ty.to_string());
            laws.comparisons(ty);
            laws.round_trips(ty);
            laws.iterator(ty);
        }
    }
    let functions = calls.iter().filter_map(|call| Some((call, &world.api.functions[call.function?])));
    let functions = functions.filter(|(_, function)| function.is_counted);
    let key = |name: &str, call: &Call| {
        (name.to_owned(), call.inputs.iter().map(|input| input.ty.to_string()).collect::<Vec<_>>())
    };
    let mut by_name = HashMap::new();
    functions
        .clone()
        .for_each(|(call, function)| _ = by_name.entry(key(&function.name, call)).or_insert(call));
    for (call, function) in functions {
        let like = |name: &str| by_name.get(&key(name, call)).copied();
        if function.trait_path() != "Clone"
            && call.objects().all(|input| results::item(&world.facts, &input.ty).is_none())
        {
            laws.orders(call, &function.label);
        }
        laws.assignment(call, &function.label);
        if let Some((name, plain)) =
            function.name.strip_prefix("checked_").and_then(|name| Some((name, like(name)?)))
        {
            laws.checked(call, &function.label, name, plain);
        }
        let is_getter = |call: &&Call| matches!(&call.inputs[..], [only] if only.hold == Hold::Shared && only.supply == Supply::Object);
        if function.name == "len" && is_getter(&call) && call.result.path() == "usize" {
            laws.length(
                call,
                &function.label,
                like("is_empty").filter(is_getter),
                like("iter").filter(is_getter),
            );
        }
    }
    laws.calls
}
