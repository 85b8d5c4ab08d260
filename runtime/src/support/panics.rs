//! Catching the panics of a case without printing them.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

#[derive(Clone, Debug)]
pub struct Panic {
    pub(crate) message: String,
    /// `None` if the user has since replaced the hook, or the panic began on another thread.
    pub(crate) location: Option<String>,
}

impl Panic {
    /// Whether the message is one that the compiler's checks or `Duration` give for arithmetic overflow.
    pub(crate) fn is_overflow(&self) -> bool {
        let message = &self.message;
        (message.starts_with("attempt to ") && message.ends_with(" with overflow"))
            || message.starts_with("overflow when ")
            || message.starts_with("overflow in ")
    }
}

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Wraps the current hook, once. Panics outside a case are passed on to it, so other tests print theirs as usual.
fn install_hook() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() {
                // The slot is already destroyed if the thread is exiting.
                let _ = LOCATION.try_with(|slot| slot.set(info.location().map(ToString::to_string)));
            } else {
                previous(info);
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
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    let message = text.unwrap_or("(a payload that is not text)").to_owned();
    Panic { message, location: LOCATION.try_with(Cell::take).ok().flatten() }
}
