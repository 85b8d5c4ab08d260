//! Catching the panics of a case without printing them.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Once, OnceLock};

#[derive(Clone, Debug)]
pub struct Panic {
    pub(crate) message: String,
    /// `None` if the user has since replaced the hook, or the panic began on another thread.
    pub(crate) location: Option<String>,
}

impl Panic {
    /// Whether the message is one that the compiler's checks or the standard library give for overflow.
    pub(crate) fn is_overflow(&self) -> bool {
        let message = self.message.as_str();
        let is_of_std = || ["duration", "Duration", "Step::"].iter().any(|word| message.contains(word));
        (message.starts_with("attempt to ") && message.ends_with(" with overflow"))
            || ((message.starts_with("overflow when ") || message.starts_with("overflow in ")) && is_of_std())
            || message.ends_with("seconds to Duration: value is either too big or NaN")
            || matches!(message, "capacity overflow" | "Hash table capacity overflow")
    }

    /// Of an overflow: whether it was in a subtraction.
    pub(crate) fn is_subtraction(&self) -> bool {
        self.message.contains(" subtract")
    }

    /// Whether the message is that of a lock, a `Once` or a `LazyLock` that an earlier panic has poisoned.
    pub(crate) fn is_poison(&self) -> bool {
        is_poison(&self.message)
    }

    /// Whether the message is that of a `RefCell` that was already borrowed.
    pub(crate) fn is_borrow_conflict(&self) -> bool {
        ["already borrowed", "already mutably borrowed"].iter().any(|words| self.message.contains(words))
    }
}

fn is_poison(message: &str) -> bool {
    ["PoisonError", "Poisoned(..)", "poisoned lock: ", "previously been poisoned"]
        .iter()
        .any(|words| message.contains(words))
}

static PANICS_OUTSIDE_CASES: AtomicU64 = AtomicU64::new(0);

/// What to print after a panic on a poisoned lock outside a case.
static POISON_NOTE: OnceLock<String> = OnceLock::new();

/// Has `note` printed after each later panic on a poisoned lock, unless there is a note already.
pub(crate) fn note_after_poison(note: &dyn Fn() -> String) {
    POISON_NOTE.get_or_init(note);
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static PANICS_IN_CASES: Cell<u64> = const { Cell::new(0) };
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Counts the panics that this thread's cases may have caused, on any thread, other than those due to poison.
pub(crate) fn original_panics() -> u64 {
    PANICS_IN_CASES.get() + PANICS_OUTSIDE_CASES.load(Relaxed)
}

/// Wraps the current hook, once. Panics outside a case are passed on to it, so other tests print theirs as usual.
fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            let count = u64::from(!is_poison(message_of(info.payload())));
            if CATCHING.get() {
                PANICS_IN_CASES.set(PANICS_IN_CASES.get() + count);
                // The slot is already destroyed if the thread is exiting.
                let _ = LOCATION.try_with(|slot| slot.set(info.location().map(ToString::to_string)));
            } else {
                PANICS_OUTSIDE_CASES.fetch_add(count, Relaxed);
                previous(info);
                if let (0, Some(note)) = (count, POISON_NOTE.get()) {
                    eprintln!("{note}");
                }
            }
        }));
    });
}

/// Whether this thread is running a case. Calls made by a case do not get runtime checks.
pub(crate) fn is_in_case() -> bool {
    CATCHING.get()
}

// `cli/engine` knows this function by its path.
pub(crate) fn catch<T>(body: &mut dyn FnMut() -> T) -> Result<T, Box<Panic>> {
    let was_catching = CATCHING.replace(true);
    if !was_catching {
        install_hook();
    }
    let result = panic::catch_unwind(AssertUnwindSafe(body));
    CATCHING.set(was_catching);
    match result {
        Ok(value) => Ok(value),
        Err(payload) => Err(Box::new(caught(&*payload))),
    }
}

fn caught(payload: &(dyn Any + Send)) -> Panic {
    Panic { message: message_of(payload).to_owned(), location: LOCATION.try_with(Cell::take).ok().flatten() }
}

fn message_of(payload: &(dyn Any + Send)) -> &str {
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    text.unwrap_or("(a payload that is not text)")
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;
    use std::time::Duration;

    use super::*;

    fn panic_of<T>(body: fn() -> T) -> Panic {
        *catch(&mut || drop(body())).unwrap_err()
    }

    #[test]
    fn the_poison_of_std_is_known_and_no_other() {
        static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
        static ONCE: Once = Once::new();
        assert!(!panic_of(|| LOCK.lock().map(|_guard| panic!("the well is poisoned"))).is_poison());
        assert!(panic_of(|| LOCK.lock().expect("no lock")).is_poison());
        assert!(panic_of(|| LOCK.try_lock().unwrap()).is_poison());
        assert!(panic_of(|| LOCK.lock().unwrap_or_else(|error| panic!("{error}"))).is_poison());
        assert_eq!([0; 2].map(|_| panic_of(|| ONCE.call_once(|| panic!())).is_poison()), [false, true]);
    }

    #[test]
    fn the_overflows_of_std_are_known_and_no_others() {
        let overflows = [
            panic_of(|| Duration::MAX + Duration::MAX),
            panic_of(|| Duration::MAX * 2),
            panic_of(|| Duration::MAX.mul_f64(2.0)),
            panic_of(|| Duration::new(u64::MAX, 2_000_000_000)),
            panic_of(|| [Duration::MAX; 2].iter().sum::<Duration>()),
            panic_of(|| std::time::UNIX_EPOCH + Duration::MAX),
            panic_of(|| Vec::<u64>::with_capacity(black_box(usize::MAX))),
            panic_of(|| black_box(1) / black_box(i8::MIN / black_box(-1))),
        ];
        overflows
            .iter()
            .for_each(|panic| assert!(panic.is_overflow() && !panic.is_subtraction(), "{panic:?}"));
        let underflow = panic_of(|| std::ops::Sub::sub(Duration::ZERO, Duration::MAX));
        assert!(underflow.is_overflow() && underflow.is_subtraction());
        assert!(!panic_of(|| Duration::MAX.mul_f64(-1.0)).is_overflow());
        assert!(!panic_of(|| panic!("overflow in the ring buffer")).is_overflow());
    }
}
