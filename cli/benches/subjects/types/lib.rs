//! Small stateful types, each with one fault that the variable `FAULTS` turns on.

pub mod account;
pub mod bit_set;
pub mod histogram;
pub mod ids;
pub mod intervals;
pub mod inventory;
pub mod limiter;
pub mod queue;
pub mod ring;
pub mod sorted_list;
pub mod stats;
pub mod text_buffer;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

static IS_ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os("FAULTS").is_some());

/// Whether a faulty branch has been taken.
pub static HAS_FIRED: AtomicBool = AtomicBool::new(false);

/// Whether to take the faulty branch. `condition` holds only where it differs from the right one.
pub fn fault(_name: &str, condition: bool) -> bool {
    HAS_FIRED.fetch_or(*IS_ON && condition, Ordering::Relaxed);
    *IS_ON && condition
}
