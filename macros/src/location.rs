//! Where a token is in the source code.
//!
//! `Span::unwrap` asks the compiler, and panics in unit tests, which run outside it. They use the feature
//! `span-locations` of `proc_macro2` instead. Only a dev-dependency turns that on, so users do not build it.

use std::path::PathBuf;

use proc_macro2::Span;

/// The line and column at which a span starts, and those at which it ends.
fn bounds(span: Span) -> [(usize, usize); 2] {
    #[cfg(not(test))]
    return [span.unwrap().start(), span.unwrap().end()].map(|at| (at.line(), at.column()));
    #[cfg(test)]
    return [span.start(), span.end()].map(|at| (at.line, at.column));
}

/// The line on which a span starts, counted from 1.
pub(crate) fn line(span: Span) -> u32 {
    let [(line, _), _] = bounds(span);
    u32::try_from(line).unwrap_or(0)
}

/// Whether `second` starts exactly where `first` ends.
pub(crate) fn are_adjacent(first: Span, second: Span) -> bool {
    let ([_, end], [start, _]) = (bounds(first), bounds(second));
    end == start
}

/// The file that holds a span, if it is on disk.
pub(crate) fn file(span: Span) -> Option<PathBuf> {
    if cfg!(test) { None } else { span.unwrap().local_file() }
}
