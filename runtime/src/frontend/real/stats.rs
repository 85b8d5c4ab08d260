//! Counting which real calls were checked, and why the others were not.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Site;
use crate::support::{CollectVec, lock};

macro_rules! causes {
    ($($(#[$doc:meta])* $name:ident => $text:literal,)*) => {
        /// Why a real call was not checked. `Display` gives a phrase for it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Unchecked {
            $($(#[$doc])* $name,)*
        }

        pub(super) const CAUSES: &[Unchecked] = &[$(Unchecked::$name),*];

        impl fmt::Display for Unchecked {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match self { $(Self::$name => $text,)* })
            }
        }
    };
}

causes! {
    /// It came after a test's first 100 calls, or between a program's checks.
    NotSampled => "not in the sample",
    /// Checking it would have taken more of the program's time than was left for checks.
    NoTime => "too slow for the time that checks may take",
    /// Its arguments held too many values.
    TooLarge => "the arguments were too large",
    /// Its arguments were nested too deeply, or held a very large array.
    TooDeep => "the arguments were too deeply nested, or held a very large array",
    /// Its thread had too little stack left.
    LowStack => "too little stack was left",
    /// An argument's type does not implement [`Input`](trait@crate::Input).
    NotAnInput => "an argument could not be copied, as it does not implement `Input`",
    /// An argument has a type, such as an address or another crate's, that is checked only with a stated `runtime`.
    NotAskedFor => "an argument's type is checked only on request; state `runtime = true` or `runtime = isolate`",
    /// An argument lay outside its range, or broke a condition of its type.
    OutsideDomain => "an argument lay outside its domain",
    /// No claim applied to it.
    RuledOut => "a `requires`, a guard, a step or a range ruled out the call or its follow-ups",
    /// The call panicked, or a follow-up did in a way that is excused.
    Panicked => "the call or a follow-up panicked",
    /// A follow-up took far longer than the call.
    SlowFollowUp => "a follow-up took far longer than the call",
    /// The function gave two answers for one input.
    Flaky => "the function gave two answers for one input",
    /// A claim did not hold, but arithmetic may have overflowed.
    Overflow => "arithmetic may have overflowed",
    /// An invariant did not hold before the call.
    AlreadyBroken => "an invariant did not hold before the call",
    /// Each claim had been stopped; see [`RuntimeStats::stopped`].
    Stopped => "every claim had been stopped",
    /// A violation was logged, which happens once for each claim.
    Logged => "a violation was logged",
    /// A clause takes a lock, which the caller might have held.
    TakesLock => "a clause takes a lock that the caller may hold; state `runtime = true` or `runtime = isolate`",
    /// The child process of `runtime = isolate` reached its time limit.
    TimedOut => "the child process ran out of time",
    /// The child process of `runtime = isolate` crashed, exited, or could not be started.
    ChildFailed => "the child process crashed or could not start",
}

/// What runtime checking has done for one function. `Display` gives a few lines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuntimeStats {
    /// The function's name, as in `Ledger::add`.
    pub function: &'static str,
    /// The file that holds it.
    pub file: &'static str,
    /// Its line in that file.
    pub line: u32,
    /// How often it was called, other than by itself or by a check.
    pub seen: u64,
    /// On how many of those calls at least one claim was judged.
    pub checked: u64,
    /// How many violations were found.
    pub violations: u64,
    /// The other calls, by cause.
    pub unchecked: Vec<(Unchecked, u64)>,
    /// The claims that are no longer tried, each with the cause.
    pub stopped: Vec<(String, Unchecked)>,
}

impl fmt::Display for RuntimeStats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { function, file, line, seen, checked, violations, .. } = self;
        write!(f, "`{function}` ({file}:{line}): {seen} seen, {checked} checked, {violations} violated")?;
        let width = seen.to_string().len();
        self.unchecked
            .iter()
            .try_for_each(|(cause, count)| write!(f, "\n  {count:>width$} unchecked: {cause}"))?;
        self.stopped.iter().try_for_each(|(claim, cause)| write!(f, "\n  stopped trying {claim}: {cause}"))
    }
}

/// What runtime checking has done so far, for each annotated function that has been called.
///
/// With `MORPHCHECK_RUNTIME_STATS=1`, the same is printed when the process ends. Without that variable, a thread
/// that has called a function more than 1,000 times counts further calls in batches, so `seen` may lag by up to 1,024.
///
/// ```
/// #[morphcheck::metamorphic(n in 0..100, ensures(out >= n))]
/// fn square(n: u32) -> u32 {
///     n * n
/// }
///
/// fn main() {
///     assert_eq!(square(3) + square(1000), 1_000_009);
///     for stats in morphcheck::runtime_stats() {
///         println!("{stats}");
///         assert_eq!((stats.seen, stats.checked), (2, 1));
///         assert_eq!(stats.unchecked, [(morphcheck::Unchecked::OutsideDomain, 1)]);
///     }
/// }
/// ```
pub fn runtime_stats() -> Vec<RuntimeStats> {
    let mut all: Vec<RuntimeStats> = Site::all().map(Site::stats).collect_vec();
    crate::support::sort_by(&mut all, &|a, b| (a.file, a.line).cmp(&(b.file, b.line)));
    all
}

pub(super) struct Counts {
    seen: AtomicU64,
    checked: AtomicU64,
    violations: AtomicU64,
    unchecked: [AtomicU64; CAUSES.len()],
    stopped: Mutex<Vec<(String, Unchecked)>>,
}

impl Counts {
    pub(super) const fn new() -> Self {
        let [seen, checked, violations] = [const { AtomicU64::new(0) }; 3];
        let unchecked = [const { AtomicU64::new(0) }; CAUSES.len()];
        Self { seen, checked, violations, unchecked, stopped: Mutex::new(Vec::new()) }
    }

    pub(super) fn saw(&self, calls: u64) {
        self.seen.fetch_add(calls, Relaxed);
    }

    /// Counts a call that was in the sample.
    pub(super) fn ended(&self, outcome: Result<(), Unchecked>) {
        outcome
            .map_or_else(|cause| &self.unchecked[cause as usize], |()| &self.checked)
            .fetch_add(1, Relaxed);
    }

    pub(super) fn violated(&self) {
        self.violations.fetch_add(1, Relaxed);
    }

    pub(super) fn stopped(&self, claim: &str, cause: Unchecked) {
        let (entry, mut stopped) = ((claim.to_owned(), cause), lock(&self.stopped));
        if !stopped.contains(&entry) {
            stopped.push(entry);
        }
    }

    pub(super) fn checked(&self) -> u64 {
        self.checked.load(Relaxed)
    }
}

impl Site {
    fn stats(&self) -> RuntimeStats {
        let counts = &self.counts;
        let mut unchecked =
            CAUSES.iter().map(|&cause| (cause, counts.unchecked[cause as usize].load(Relaxed))).collect_vec();
        let (checked, seen) = (counts.checked(), counts.seen.load(Relaxed));
        let sampled = checked + unchecked.iter().map(|(_, count)| count).sum::<u64>();
        unchecked[Unchecked::NotSampled as usize].1 = seen.saturating_sub(sampled);
        unchecked.retain(|&(_, count)| count > 0);
        RuntimeStats {
            function: self.name,
            file: self.place.0,
            line: self.place.1,
            seen,
            checked,
            violations: counts.violations.load(Relaxed),
            unchecked,
            stopped: lock(&counts.stopped).clone(),
        }
    }
}

/// No call is checked on wasm, and it has no `atexit`.
#[cfg(target_family = "wasm")]
pub(super) fn print_at_exit() {}

#[cfg(not(target_family = "wasm"))]
#[allow(unsafe_code)]
pub(super) fn print_at_exit() {
    use std::io::Write;
    use std::sync::Once;

    unsafe extern "C" {
        fn atexit(callback: extern "C" fn()) -> std::ffi::c_int;
    }
    extern "C" fn print() {
        let lines: Vec<String> = runtime_stats().iter().map(ToString::to_string).collect_vec();
        let _ = std::io::stderr()
            .write_all(format!("\nmorphcheck: real calls\n{}\n", lines.join("\n")).as_bytes());
    }
    static REGISTER: Once = Once::new();
    // SAFETY: this is `atexit` of the C standard, and the callback uses only statics, which last to the end.
    REGISTER.call_once(|| _ = unsafe { atexit(print) });
}
