//! Whether a clause takes a lock. On a real call the caller may hold that lock, and the check would never return.
//!
//! This follows calls by their names through the crate's source. It cannot see into other crates.

use std::collections::BTreeSet;

use super::index::{Index, Part};
use super::lexer::{self, Token};

/// The methods that wait for a lock, when they have no arguments.
const LOCKING: [&str; 7] =
    ["lock", "read", "write", "upgradable_read", "blocking_lock", "blocking_read", "blocking_write"];

/// What a piece of code calls.
#[derive(Default)]
pub(super) struct Calls {
    locks: bool,
    /// The functions, methods, types and statics that it names.
    names: Vec<String>,
}

impl Calls {
    pub(super) fn of(tokens: &[Token<'_>]) -> Self {
        let mut calls = Self::default();
        calls.add(tokens);
        calls
    }

    fn add(&mut self, tokens: &[Token<'_>]) {
        for (at, token) in tokens.iter().enumerate() {
            let arguments = tokens.get(at + 1).filter(|next| next.text.starts_with('('));
            if let Some(word) =
                token.word().filter(|word| arguments.is_some() || word.starts_with(char::is_uppercase))
            {
                let is_method = at > 0 && tokens[at - 1].text == ".";
                self.locks |= is_method
                    && LOCKING.contains(&word)
                    && arguments.is_some_and(|group| group.inside.is_empty());
                self.names.push(word.to_owned());
            }
            self.add(&token.inside);
        }
    }
}

/// `code` holds the types and clauses of an item. The function `own` is not followed, as no caller of it holds its locks.
pub(crate) fn takes_lock(own: &str, code: &str) -> bool {
    let calls = Calls::of(&lexer::tokens(code));
    calls.locks || super::index().is_some_and(|index| reaches_lock(index, own, &calls))
}

fn reaches_lock(index: &Index, own: &str, calls: &Calls) -> bool {
    let mut names: BTreeSet<&str> = calls.names.iter().map(String::as_str).collect();
    loop {
        names.remove(own);
        let mut found = names.clone();
        for definition in names.iter().filter_map(|name| index.definitions.get(*name)).flatten() {
            if matches!(&definition.part, Part::Member(member) if !names.contains(member.as_str())) {
                continue;
            }
            if definition.calls.locks {
                return true;
            }
            found.extend(definition.types.iter().chain(&definition.calls.names).map(String::as_str));
        }
        found.remove(own);
        if found.len() == names.len() {
            return false;
        }
        names = found;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "
        struct Pool { shared: Shared, free: Vec<u8> }
        impl Pool {
            fn is_sound(&self) -> bool { self.shared.count() == self.free.len() }
            fn is_empty(&self) -> bool { self.free.is_empty() }
        }
        impl Shared { fn count(&self) -> usize { total() } }
        fn total() -> usize { *TOTAL.read().unwrap() }
        fn load(file: &mut File) { file.read(&mut []); }
        impl Other { fn len(&self) -> usize { self.0.lock().len() } }";

    fn locks(own: &str, code: &str) -> bool {
        let calls = Calls::of(&lexer::tokens(code));
        calls.locks || reaches_lock(&Index::of_text(CODE), own, &calls)
    }

    #[test]
    fn a_lock_is_found_behind_methods_fields_and_functions() {
        for code in ["self.x . lock ( ) .len() > 0", "Pool; self.is_sound()", "out < total()"] {
            assert!(locks("", code), "{code}");
        }
    }

    #[test]
    fn other_reads_and_other_types_methods_are_no_locks() {
        for code in ["Pool; self.is_empty() || self.free.len() > 0", "load(file)", "self.lock"] {
            assert!(!locks("", code), "{code}");
        }
        assert!(!locks("total", "out == total()"));
    }
}
