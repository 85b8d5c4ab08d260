//! Running the workers of a harness: one for each core, and a new one for each that a call ends.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use indicatif::ProgressBar;
use morphcheck::__private::cli::messages::{Death, MARK, Mishap, Mission, News, Shift, Witness};
use morphcheck::__private::cli::{protocol, stable_hash};

use super::sandbox::Sandbox;
use crate::terminal;

/// A worker that says nothing for this long is stuck in a way that it cannot notice.
const MAX_SILENCE: Duration = Duration::from_secs(10);
/// The longest line that is read as one, and how much of what else a worker prints is kept.
const MAX_LINE: u64 = 1 << 20;
const MAX_CHATTER: usize = 2000;
/// The search fails if this many workers in a row end before they say anything.
const MAX_FALSE_STARTS: usize = 3;

/// Shrinking a hang or a crash costs a worker for each step, and gets one part in this many of the time.
const SHRINKING_SHARE: u32 = 4;

#[derive(Clone, Copy)]
pub struct Budget {
    pub time: Duration,
    /// How many cases each core runs at most, or 0.
    pub cases: u64,
    pub jobs: usize,
    pub seed: u64,
}

#[derive(Default)]
pub struct Outcome {
    pub cases: u64,
    /// How often each call passed, and how often it failed.
    pub counts: Vec<(u64, u64)>,
    pub witnesses: Vec<Witness>,
    /// The calls that met the sandbox.
    pub refused: BTreeSet<usize>,
}

struct Search<'a> {
    program: &'a Path,
    folder: &'a Path,
    sandbox: &'a Sandbox,
    budget: Budget,
    started: Instant,
    progress: ProgressBar,
    shared: Mutex<(Outcome, File)>,
}

/// How one worker's life went.
#[derive(Default)]
struct Ending {
    cases: u64,
    has_spoken: bool,
    is_finished: bool,
    death: Option<Death>,
    chatter: String,
}

impl Search<'_> {
    fn shared(&self) -> MutexGuard<'_, (Outcome, File)> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn hear(&self, text: &str, ending: &mut Ending) -> Result<()> {
        // Another thread of the worker may have printed into the line.
        let Ok(news) = protocol::parse(text) else { return Ok(()) };
        let (outcome, journal) = &mut *self.shared();
        ending.has_spoken = true;
        match news {
            News::Progress(cases, counts) => {
                (ending.cases, outcome.cases) = (ending.cases + cases, outcome.cases + cases);
                for (call, passed, failed) in counts {
                    outcome.counts[call] = (outcome.counts[call].0 + passed, outcome.counts[call].1 + failed);
                }
                let made = outcome.counts.iter().filter(|count| **count != (0, 0)).count();
                self.progress.set_position(self.started.elapsed().as_secs());
                self.progress.set_message(format!(
                    "{} cases, {made} of {} calls made",
                    outcome.cases,
                    outcome.counts.len()
                ));
            }
            News::Found(witness) => {
                witness.calls.last().iter().for_each(|last| outcome.counts[last.call].1 += 1);
                outcome.witnesses.push(witness);
            }
            News::Died(mut death) => {
                if ending.chatter.contains("memory allocation of") {
                    death.mishap = Mishap::OutOfMemory;
                }
                ending.death = Some(death);
            }
            News::Refused(_) | News::Kept(..) | News::Shrunk(..) | News::Deadly(..) => {
                outcome.refused.extend(if let News::Refused(call) = news { Some(call) } else { None });
                journal.write_all(format!("{text}\n").as_bytes()).context("cannot write the journal")?;
            }
        }
        Ok(())
    }

    fn run_worker(&self, shift: &Shift) -> Result<Ending> {
        let (reader, writer) = std::io::pipe()?;
        let mut command = self.sandbox.command(self.program);
        command.arg(self.folder.join("mission")).arg(protocol::to_text(shift));
        let mut worker = command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()
            .context("cannot start a worker")?;
        // The command holds the pipe open.
        drop(command);
        let (sender, lines) = mpsc::sync_channel(64);
        thread::spawn(move || {
            let (mut reader, mut line) = (BufReader::new(reader), Vec::new());
            while reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
                && sender.send(String::from_utf8_lossy(&line).into_owned()).is_ok()
            {
                line.clear();
            }
        });
        let (mut ending, mut heard_at) = (Ending::default(), Instant::now());
        let mut result = Ok(());
        while let Some(line) =
            MAX_SILENCE.checked_sub(heard_at.elapsed()).and_then(|left| lines.recv_timeout(left).ok())
        {
            if let Some((_, news)) = line.split_once(MARK) {
                (result, heard_at) = (result.and(self.hear(news.trim_end(), &mut ending)), Instant::now());
            } else if !line.trim().is_empty() {
                if ending.chatter.len() > MAX_CHATTER {
                    ending.chatter.clear();
                }
                ending.chatter.extend(line.chars().take(MAX_CHATTER));
            }
        }
        if heard_at.elapsed() >= MAX_SILENCE || ending.death.is_some() {
            let _ = worker.kill();
        }
        ending.is_finished = worker.wait()?.success() && ending.death.is_none();
        result.map(|()| ending)
    }

    /// Keeps one core busy.
    fn run_job(&self, job: usize) -> Result<()> {
        let (mut cases, mut false_starts, mut death) = (0, 0, None::<Death>);
        let mut shrinking = Duration::ZERO;
        for life in 0_u64.. {
            let (spent, limit) = (self.started.elapsed(), self.budget.cases);
            let left = if limit > 0 && cases >= limit {
                Duration::ZERO
            } else {
                self.budget.time.saturating_sub(spent)
            };
            let file = self.folder.join(format!("death-{job}"));
            death.iter().try_for_each(|death| fs::write(&file, protocol::to_text(death)))?;
            let shift = Shift {
                seed: stable_hash(self.budget.seed, &format!("{job} {life}")),
                spent_millis: spent.as_millis() as u64,
                left_millis: left.as_millis() as u64,
                cases: limit.saturating_sub(cases),
                death: death.is_some().then_some(file),
                may_shrink: !left.is_zero() && shrinking < self.budget.time / SHRINKING_SHARE,
            };
            let ending = self.run_worker(&shift)?;
            if ending.death.as_ref().is_some_and(|death| death.was_shrinking) {
                shrinking += self.started.elapsed().saturating_sub(spent);
            }
            false_starts = if ending.has_spoken { 0 } else { false_starts + 1 };
            if ending.is_finished || left.is_zero() {
                break;
            }
            if false_starts == MAX_FALSE_STARTS {
                bail!(
                    "the harness ends before its first call:\n{}",
                    terminal::plain(&ending.chatter).replace("\\n", "\n").trim()
                );
            }
            (cases, death) = (cases + ending.cases, ending.death);
        }
        Ok(())
    }
}

/// The workers' files go into `folder`, which is outside the sandbox.
pub fn run(
    program: &Path,
    mission: &Mission,
    folder: &Path,
    sandbox: &Sandbox,
    budget: Budget,
) -> Result<Outcome> {
    fs::write(folder.join("mission"), protocol::to_text(mission))?;
    let outcome = Outcome { counts: vec![(0, 0); mission.calls.len()], ..Outcome::default() };
    let shared = Mutex::new((outcome, File::create(&mission.journal)?));
    let progress = terminal::progress("Searching", Some(budget.time.as_secs() as usize));
    let search = Search { program, folder, sandbox, budget, started: Instant::now(), progress, shared };
    let jobs = (0..budget.jobs).collect::<Vec<_>>();
    crate::project::in_parallel(&jobs, budget.jobs.try_into().ok(), |&job| search.run_job(job))?;
    Ok(std::mem::take(&mut search.shared().0))
}
