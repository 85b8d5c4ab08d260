//! What happens when a real call breaks a claim.

use std::sync::{Arc, PoisonError, RwLock};

use crate::frontend::{RuntimeMode, Settings};
use crate::report::Failure;

type Handler = dyn Fn(&Failure) + Send + Sync;

static HANDLER: RwLock<Option<Arc<Handler>>> = RwLock::new(None);

/// Sends each violation that runtime checking finds to `handler`, in place of a panic or a log line.
///
/// It runs on the thread of the call, before the function's body does. It replaces any earlier handler, and is
/// never called under `MORPHCHECK_RUNTIME=off`.
///
/// ```
/// morphcheck::set_violation_handler(|failure| eprintln!("a {} violation:\n{failure}", failure.kind));
/// ```
pub fn set_violation_handler(handler: impl Fn(&Failure) + Send + Sync + 'static) {
    *HANDLER.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(handler));
}

/// `silence` stops further checks of the violated claim, and returns whether it had not been silenced before.
#[track_caller]
pub(super) fn report(failure: &Failure, silence: &dyn Fn() -> bool) {
    // Not called under the lock, so that a handler may install another.
    let handler = HANDLER.read().unwrap_or_else(PoisonError::into_inner).clone();
    match handler {
        Some(handler) => handler(failure),
        None if Settings::runtime_mode() == RuntimeMode::Log => {
            if silence() {
                eprintln!("morphcheck: {failure}\n  further violations of this are not logged\n");
            }
        }
        None => panic!("{failure}\n"),
    }
}
