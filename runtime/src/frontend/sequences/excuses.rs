//! The panics that `explore` excuses, counted by place, and the warnings that they earn.

use super::Method;
use crate::support::{CollectVec, Panic};
use crate::value::Value;

/// Numbers up to this size have no overflow to excuse in a type of 32 bits.
const MAX_SMALL: f64 = 32_768.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PanicCause {
    /// The method documents `# Panics`.
    Documented,
    /// The call was left out, as a domain panicked or a clause overflowed.
    LeftOut,
    /// The call was left out, as an `old(...)` overflowed on small numbers.
    OldOverflow,
}

pub(super) struct ExcusedPanic {
    pub(super) method: usize,
    pub(super) excuse: PanicCause,
    pub(super) panic: Box<Panic>,
}

pub(super) fn is_small(value: &Value) -> bool {
    !value.any(&|part| matches!(part, Value::Int(n) if n.value.to_f64().abs() > MAX_SMALL))
}

/// What tells the places of a method's panics apart.
///
/// The documented checks at the start of a method are one place. So is each file of `std`, as one call into it may
/// check several things, and a panic there does not say which line made the call.
fn place<'a>(panic: &'a Panic, method: &Method) -> &'a str {
    let location = panic.location.as_deref().unwrap_or("");
    let mut folders = location.split(['/', '\\']).skip_while(|folder| *folder != "library").skip(1);
    if method.opening_checks.iter().any(|line| location.starts_with(line)) {
        "the opening checks"
    } else if matches!((folders.next(), folders.next()), (Some("core" | "alloc" | "std"), Some("src"))) {
        location.trim_end_matches(|c: char| c == ':' || c.is_ascii_digit())
    } else {
        location
    }
}

/// The first panic at each place, and how many there were.
#[derive(Default)]
pub(super) struct ExcusedPanics(Vec<(ExcusedPanic, u64)>);

impl ExcusedPanics {
    pub(super) fn add(&mut self, new: ExcusedPanic, method: &Method) {
        let is_same = |old: &ExcusedPanic| {
            (old.method, old.excuse) == (new.method, new.excuse)
                && place(&old.panic, method) == place(&new.panic, method)
        };
        match self.0.iter_mut().find(|(old, _)| is_same(old)) {
            Some((_, count)) => *count += 1,
            None => self.0.push((new, 1)),
        }
    }

    pub(super) fn count(&self, method: usize) -> u64 {
        self.0.iter().filter(|(first, _)| first.method == method).map(|(_, count)| count).sum()
    }

    /// One line for each place.
    fn lines(&self, method: usize, excuse: PanicCause) -> Vec<String> {
        let line = |(ExcusedPanic { panic, .. }, count): &(ExcusedPanic, u64)| {
            let location = panic.location.as_deref().unwrap_or("an unknown place");
            format!("\n{count:>8} at {location}: {}", panic.message.lines().next().unwrap_or(""))
        };
        self.0
            .iter()
            .filter(|(first, _)| (first.method, first.excuse) == (method, excuse))
            .map(line)
            .collect_vec()
    }

    /// The warnings about the method with this number.
    pub(super) fn warnings(&self, number: usize, method: &Method) -> impl Iterator<Item = String> {
        let (name, places) = (method.name, self.lines(number, PanicCause::Documented));
        let doubt = match places.len() {
            0 => None,
            1 => method.is_kept_legal.then(|| "although its domain depends on the object".to_owned()),
            count => Some(format!("from {count} places")),
        };
        let documented = doubt.map(|doubt| {
            let advice = "state the legal calls with `requires(...)`, and any panic in them is a failure";
            format!(
                "`{name}`: its `# Panics` excused panics {doubt}, which may hide a bug{}\n  {advice}",
                places.concat()
            )
        });
        let overflows = self.lines(number, PanicCause::OldOverflow).concat();
        let old = (!overflows.is_empty()).then(|| {
            let advice = "write the `ensures` so that it cannot overflow, or rule these calls out with `requires(...)`";
            format!("`{name}`: some calls were not made, as an `old(...)` overflowed{overflows}\n  {advice}")
        });
        documented.into_iter().chain(old)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::sequences::laws::STANDARD;

    #[test]
    fn a_file_of_std_and_the_opening_checks_are_each_one_place() {
        let method = Method { opening_checks: &["src/a.rs:1:", "src/a.rs:2:"], ..STANDARD };
        let count = |locations: [&str; 2]| {
            let mut excuses = ExcusedPanics::default();
            for location in locations {
                let panic = Box::new(Panic { message: String::new(), location: Some(location.to_owned()) });
                excuses.add(ExcusedPanic { method: 0, excuse: PanicCause::Documented, panic }, &method);
            }
            excuses.0.len()
        };
        assert_eq!(count(["src/a.rs:1:9", "src/a.rs:2:9"]), 1);
        assert_eq!(count(["src/a.rs:1:9", "src/a.rs:12:9"]), 2);
        assert_eq!(count(["src/a.rs:5:9", "src/a.rs:5:20"]), 2);
        assert_eq!(count(["/rustc/1/library/core/src/a.rs:1:9", "/rustc/1/library/core/src/a.rs:7:9"]), 1);
        assert_eq!(count(["/rustc/1/library/core/src/a.rs:1:9", "/rustc/1/library/core/src/b.rs:1:9"]), 2);
        assert_eq!(count(["src/library/core/a.rs:1:9", "src/library/core/a.rs:7:9"]), 2);
    }
}
