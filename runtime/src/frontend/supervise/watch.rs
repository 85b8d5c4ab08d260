//! How far the work of a test has got, for the thread or process that watches it.

use std::fs::File;
use std::io::{Seek, Write};
use std::sync::Mutex;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};

use crate::draw::Choices;
use crate::engine::{Activity, Mirror, Monitor, Progress, Recipe};
use crate::support::{CollectVec, lock};
use crate::value::{Case, Value};

const ACTIVITIES: [Activity; 5] =
    [Activity::Idle, Activity::Drawing, Activity::Clause, Activity::Source, Activity::FollowUp];

#[derive(Debug, Default)]
pub(crate) struct Watch {
    progress: Progress,
    /// The failures found so far, as text.
    failures: Mutex<String>,
    /// Where to write all this, if the watcher is another process.
    file: Option<File>,
    /// The signal on which the watched thread is paused, or 0.
    pub(super) signal: AtomicI32,
}

/// A reading of a [`Watch`].
pub(super) struct Position {
    pub(super) activity: Activity,
    pub(super) case: u64,
    pub(super) calls: u64,
    pub(super) recipe: Recipe,
    pub(super) ignores_domains: bool,
    /// The failures that had been found before, as text.
    pub(super) failures: String,
}

impl Mirror for Watch {
    fn update(&self) {
        if let Some(file) = &self.file {
            // A failed write cannot be reported to anyone, and at worst the failure will not name its input.
            let _ = { file }.rewind().and_then(|()| { file }.write_all(self.to_text().as_bytes()));
        }
    }
}

impl Watch {
    /// A watch is never freed, as a thread that hangs keeps using it.
    pub(crate) fn leaked(file: Option<File>) -> &'static Self {
        Box::leak(Box::new(Self { file, ..Self::default() }))
    }

    /// What keeps it up to date.
    pub(crate) fn monitor(&'static self) -> Monitor {
        Monitor { progress: &self.progress, mirror: self.file.is_some().then_some(self) }
    }

    /// The signal on which the watched thread has crashed, until it is released.
    #[cfg(unix)]
    pub(super) fn crash(&self) -> Option<i32> {
        Some(self.signal.load(SeqCst)).filter(|&signal| signal != 0)
    }

    /// Lets a crash take its course.
    pub(super) fn release_crash(&self) {
        self.signal.store(0, SeqCst);
    }

    /// Notes a failure, so that it is still reported if a later call hangs or crashes.
    pub(crate) fn add_failure(&self, failure: &str) {
        let mut failures = lock(&self.failures);
        let separator = if failures.is_empty() { "" } else { "\n\n" };
        failures.extend([separator, failure]);
    }

    pub(super) fn state(&self) -> u64 {
        self.progress.state.load(Relaxed)
    }

    /// The text ends in a NUL, as writing a shorter text leaves the end of a longer one in the file.
    fn to_text(&self) -> String {
        let Progress { case, calls, .. } = &self.progress;
        let (recipe, case, calls) =
            (self.progress.describe(recipe_text), case.load(Relaxed), calls.load(Relaxed));
        format!("{}\n{case}\n{calls}\n{recipe}\n{}\0", self.state(), lock(&self.failures))
    }

    pub(super) fn position(&self) -> Position {
        let position = Position::read(&self.to_text());
        #[cfg(unix)]
        if self.crash() == Some(super::exits::DURING_TEST) {
            return Position { activity: Activity::Idle, calls: 0, ..position };
        }
        position
    }
}

pub(super) fn recipe_text(recipe: &Recipe, ignores_domains: bool) -> String {
    let given = recipe.given.as_deref().map_or(Some(String::new()), Case::to_text);
    format!("{} {ignores_domains} {}", recipe.choices, given.as_deref().unwrap_or("?"))
}

pub(super) fn read_recipe(text: &str) -> Option<(Recipe, bool)> {
    let [choices, ignores_domains, given] = text.splitn(3, ' ').collect_vec()[..] else { return None };
    let given = if given.is_empty() { None } else { Some(Case::from_root(&Value::parse(given)?).into()) };
    Some((Recipe { given, choices: Choices::parse(choices)? }, ignores_domains.parse().ok()?))
}

/// Whether a state is one between cases.
pub(super) fn is_idle(state: u64) -> bool {
    state & 7 == Activity::Idle as u64
}

/// The state in the text of a watch, or 0.
pub(super) fn state_in(text: &str) -> u64 {
    text.lines().next().and_then(|state| state.parse().ok()).unwrap_or(0)
}

impl Position {
    pub(super) fn read(text: &str) -> Self {
        let mut lines = text.split('\0').next().unwrap_or("").splitn(5, '\n').skip(1);
        let [case, calls] = [(); 2].map(|()| lines.next().and_then(|count| count.parse().ok()).unwrap_or(0));
        let recipe = lines.next().and_then(read_recipe);
        let activity = recipe.as_ref().and(ACTIVITIES.get(state_in(text) as usize & 7));
        let activity = activity.copied().unwrap_or(Activity::Idle);
        let (recipe, ignores_domains) = recipe.unwrap_or((Recipe::drawn(0), false));
        Self {
            activity,
            case,
            calls,
            recipe,
            ignores_domains,
            failures: lines.next().unwrap_or("").to_owned(),
        }
    }
}

/// Notices a state that has not changed for too long.
pub(super) struct Stall {
    limit: Duration,
    state: u64,
    lasted: Duration,
    looked: Instant,
}

impl Stall {
    pub(super) fn new(limit: Duration) -> Self {
        Self { limit, state: 0, lasted: Duration::ZERO, looked: Instant::now() }
    }

    /// How often to look.
    pub(super) fn interval(&self) -> Duration {
        (self.limit / 4).clamp(Duration::from_millis(1), Duration::from_millis(25))
    }

    pub(super) fn has_lasted(&mut self, state: u64) -> bool {
        // A long gap between looks means that the whole process stood still, as under a debugger.
        let passed = std::mem::replace(&mut self.looked, Instant::now()).elapsed().min(self.interval() * 2);
        let is_stuck = std::mem::replace(&mut self.state, state) == state && !is_idle(state);
        self.lasted = if is_stuck { self.lasted + passed } else { Duration::ZERO };
        !self.lasted.is_zero() && self.lasted >= self.limit
    }
}
