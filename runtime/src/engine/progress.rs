//! How far the cases of a test have got, so that another thread can notice a call that never ends.

use std::fmt::Debug;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Recipe;
use crate::draw::Choices;
use crate::support::lock;

/// A coarser [`Phase`](super::Phase): just enough to know how far a case can safely be run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Activity {
    /// morphcheck's own code, between cases.
    Idle,
    Drawing,
    Clause,
    Source,
    FollowUp,
}

/// Only the thread that runs the cases writes it, and it is never dropped.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// A count of changes, with the activity in its low three bits.
    pub(crate) state: AtomicU64,
    /// The number of the case that the search has reached.
    pub(crate) case: AtomicU64,
    /// How many calls a sequence has begun.
    pub(crate) calls: AtomicU64,
    /// The index of a plain random case, plus one. Most cases are of this kind, and this spares them the lock.
    drawn: AtomicU64,
    /// The recipe, if `drawn` is 0.
    recipe: Mutex<Option<Running>>,
}

/// A recipe, and whether it ignores domains. Writing it as text for every case would cost more than most cases do.
#[derive(Debug)]
struct Running(Recipe, bool);

// SAFETY: only the thread that runs the cases makes, copies or drops one, and a `Progress` is never dropped. Others only
// read it under the lock, in `describe`. That is plain data behind an `Rc`, which nothing changes while this holds a count.
#[allow(unsafe_code)]
unsafe impl Send for Running {}

impl Progress {
    /// The text of the running case's recipe, and of whether it ignores domains. `write` must not copy the recipe.
    pub(crate) fn describe(&self, write: fn(&Recipe, bool) -> String) -> String {
        match self.drawn.load(Relaxed) {
            0 => {
                let running = lock(&self.recipe);
                running.as_ref().map_or(String::new(), |running| write(&running.0, running.1))
            }
            index => write(&Recipe::drawn(index - 1), false),
        }
    }
}

/// Copies a [`Progress`] to where another process can read it.
pub(crate) trait Mirror: Debug {
    fn update(&self);
}

/// Is told whose code is running in every run of a case, also while shrinking.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Monitor {
    pub(crate) progress: &'static Progress,
    pub(crate) mirror: Option<&'static dyn Mirror>,
}

impl Monitor {
    /// A run begins, with [`Activity::Drawing`]. `ignores_domains` comes from the run's [`Mode`](super::Mode).
    #[inline(always)]
    pub(crate) fn begin(&self, recipe: &Recipe, ignores_domains: bool) {
        let progress = self.progress;
        progress.calls.store(0, Relaxed);
        if let (None, Choices::Random(index), false) = (&recipe.given, &recipe.choices, ignores_domains) {
            progress.drawn.store(*index + 1, Relaxed);
        } else {
            // Dropping the old one may run the user's code, so that waits until the lock is free.
            let running = Running(recipe.clone(), ignores_domains);
            let old = lock(&progress.recipe).replace(running);
            drop(old);
            progress.drawn.store(0, Relaxed);
        }
        self.enter(Activity::Drawing);
    }

    #[inline]
    pub(crate) fn enter(&self, activity: Activity) {
        let state = &self.progress.state;
        state.store((state.load(Relaxed) | 7).wrapping_add(1) | activity as u64, Relaxed);
        if let Some(mirror) = self.mirror {
            mirror.update();
        }
    }
}
