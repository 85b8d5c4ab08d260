//! What happens when a real call breaks a claim.

use std::sync::{Arc, PoisonError, RwLock};

use super::{Site, Unchecked};
use crate::frontend::{RuntimeMode, RuntimeSettings};
use crate::report::Failure;

type Handler = dyn Fn(&Failure) + Send + Sync;

static HANDLER: RwLock<Option<Arc<Handler>>> = RwLock::new(None);

/// Sends each violation that runtime checking finds to `handler`, in place of a panic or a log line.
///
/// It runs on the thread of the call, before the call returns. It replaces any earlier handler, and is never called
/// under `MORPHCHECK_RUNTIME=off`.
///
/// ```
/// morphcheck::set_violation_handler(|failure| eprintln!("a {} violation:\n{failure}", failure.kind));
/// ```
pub fn set_violation_handler(handler: impl Fn(&Failure) + Send + Sync + 'static) {
    *HANDLER.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(handler));
}

/// Reports a violation of the claim with this number and text.
pub(super) fn report(site: &Site, claim: usize, text: &str, failure: &Failure) {
    site.counts.violated();
    // Not called under the lock, so that a handler may install another.
    let handler = HANDLER.read().unwrap_or_else(PoisonError::into_inner).clone();
    match handler {
        Some(handler) => handler(failure),
        None if RuntimeSettings::get().mode == RuntimeMode::Log => {
            if site.stop(claim) {
                site.counts.stopped(text, Unchecked::Logged);
                eprintln!("morphcheck: {failure}\n  further violations of this are not logged\n");
            }
        }
        None => (site.panic)(failure),
    }
}
