//! The laws of iterators and of lengths.

use std::rc::Rc;

use morphcheck::__private::cli::messages::Hold;

use super::{Laws, law, object};
use crate::auto::plan::call::{Call, Input, Law, Strength, Supply};
use crate::auto::plan::facts::Proof;
use crate::auto::plan::results;
use crate::auto::types::{Head, Ty};

/// An iterator with this many items may never end, and is not judged.
const MAX_ITEMS: usize = 1000;

impl Laws<'_, '_> {
    /// The laws of an iterator that `source` gives, which the call may use up.
    fn lengths(
        &mut self,
        function: Option<usize>,
        inputs: Vec<Input>,
        source: &str,
        label: &str,
        is_exact: bool,
    ) {
        let law = |name: &str, condition: &str| Law {
            is_about_length: true,
            ..law(name, condition, label, Strength::Contract)
        };
        let count = format!("let count = std::iter::from_fn(|| items.next()).take({MAX_ITEMS}).count();");
        let statements = format!("let mut items = {source};\nlet (low, high) = items.size_hint();\n{count}");
        let bounds = format!("count == {MAX_ITEMS} || low <= count && high.is_none_or(|high| count <= high)");
        let hint = law("`size_hint` bounds the number of items", &bounds);
        let exact = law("the `size_hint` of an `ExactSizeIterator` is exact", "high == Some(low)");
        self.add(
            function,
            inputs.clone(),
            &statements,
            [hint].into_iter().chain(is_exact.then_some(exact)).collect(),
        );
        if is_exact {
            let statements =
                format!("let mut items = {source};\nlet length = ExactSizeIterator::len(&items);\n{count}");
            let law = law("`len` is the number of items", &format!("count == length.min({MAX_ITEMS})"));
            self.add(function, inputs, &statements, vec![law]);
        }
    }

    pub(super) fn iterator(&mut self, ty: &Ty) {
        let (facts, label) = (&self.world.facts, format!("<{} as Iterator>::size_hint", ty.path()));
        let is_exact = facts.has(ty, "ExactSizeIterator").is_some();
        if let Some(proof) =
            facts.has(ty, "Iterator").filter(|proof| is_exact || proof.method("size_hint").is_some())
        {
            self.lengths(proof.method("next"), vec![object(ty, Hold::Owned)], "$0", &label, is_exact);
        }
    }

    /// Compares other ways to go through the iterator that a call gives with `next`.
    pub(super) fn orders(&mut self, call: &Call, label: &str) -> Option<()> {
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

    /// `len` beside `is_empty` and `iter`.
    pub(super) fn length(&mut self, len: &Call, label: &str, is_empty: Option<&Call>, iter: Option<&Call>) {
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
            let compared = |name: &str, sign: &str, strength| {
                let condition =
                    format!("{}.take({MAX_ITEMS}).count() {sign} {}.min({MAX_ITEMS})", iter.code, len.code);
                law(&format!("`iter` gives {name} `len` items"), &condition, label, strength)
            };
            let laws = vec![
                compared("at least", ">=", Strength::Counting),
                compared("at most", "<=", Strength::Guess),
            ];
            self.add(len.function, len.inputs.clone(), "", laws);
        }
    }
}
