//! What a function's name and documentation say about its misuse.

use super::panics::Fault;
use crate::auto::api::{Api, Function, Syntax};
use crate::auto::types::{Head, Ty};

/// Words in documentation that leave it to the caller to pass something valid.
#[rustfmt::skip]
const DISCLAIMERS: [&str; 28] = [
    "logic error", "undefined", "unspecified", "does not check", "doesn't check", "not checked", "without checking",
    "no check", "not validate", "without validat", "no validation", "caller must", "caller is responsible", "up to the caller",
    "responsibility", "assumes", "is assumed", "are assumed", "must be sorted", "must ensure", "must already", "precondition",
    "invariant", "with care", "# warning", "internal-only", "internal only", "internal use",
];

pub fn mentions(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
    words.iter().any(|word| text.contains(&word.to_lowercase()))
}

/// Documentation without its examples.
pub fn prose(docs: &str) -> String {
    docs.split("```").step_by(2).collect()
}

/// Whether a function may make an object that is not valid, as it believes what it is told.
pub fn is_trusting(api: &Api, function: &Function) -> bool {
    let owner = function.owner.as_ref().map_or("", Ty::path);
    if !function.is_counted {
        // A literal or an assignment goes around the type's constructors, if it has any.
        let sets_fields = !function.inputs.is_empty()
            && !matches!(function.syntax, Syntax::Pattern(_))
            && !matches!(function.output, Ty::Of(Head::Ref { .. }, _))
            && owner.ends_with(&format!("::{}", function.name));
        let constructs = |other: &Function| {
            other.is_counted
                && !other.has_receiver
                && !other.inputs.is_empty()
                && other.output.any(&|part| part.path() == owner)
        };
        return sets_fields
            && (api.functions.iter().any(constructs)
                || function.inputs.iter().any(|input| input.any(&Ty::is_number)));
    }
    let has_word = |words: &[&str]| function.name.split('_').any(|word| words.contains(&word));
    let is_raw = has_word(&["raw"])
        || owner.contains("::Raw")
        || (has_word(&["retain", "unsafe", "unsorted", "assume"]) && !function.has_receiver);
    is_raw || mentions(&prose(&function.source.docs), &DISCLAIMERS)
}

/// Whether it is a variant of an enum that takes any value of such a type, where only some may make sense.
pub fn is_variant_of(function: &Function, is_wanted: fn(&Ty) -> bool) -> bool {
    let is_owner = |owner: &Ty| owner.path() == function.output.path();
    !function.is_counted
        && function.owner.as_ref().is_some_and(is_owner)
        && function.inputs.iter().any(|input| input.any(&is_wanted))
}

/// Whether a note on panics in the function's documentation may be about this one.
pub(super) fn is_documented(function: &Function, fault: Fault) -> bool {
    let docs = prose(&function.source.docs);
    let of_type =
        function.trait_path().starts_with("std::ops") && mentions(&prose(&function.outer_docs), &["panic"]);
    let denies = mentions(
        &docs,
        &["never panic", "not panic", "n't panic", "without panic", "instead of panic", "rather than panic"],
    );
    let has_note = mentions(&docs, &["# panic"])
        || (mentions(&docs, &["panic"]) && !denies)
        || function.source.docs.contains("should_panic");
    let is_another = match fault {
        Fault::Unreachable => !mentions(&docs, &["valid"]),
        Fault::InsideChar => !mentions(&docs, &["boundar", "utf", "char", "ascii", "valid"]),
        _ => false,
    };
    (has_note || of_type) && !is_another
}
