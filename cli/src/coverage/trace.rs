//! Reads what `probes/recorder.rs` wrote while a test ran.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustc_hash::FxHashMap;

const STACK: u32 = 1;
const BEGIN: u32 = 2;
const END: u32 = 3;
const VERDICT: u32 = 4;

/// What one program executed during a test or a generated case.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// The number and count of each block that ran, sorted by number.
    pub counts: Vec<(u32, u32)>,
    /// The stacks at each panic, abort or hang, as offsets into the file, and how often each was seen.
    pub stacks: FxHashMap<Vec<u32>, u32>,
}

/// A group of generated cases that ran the same blocks and had the same verdict.
pub struct TracedCase {
    pub trace: Trace,
    pub passed: bool,
    pub times: u32,
}

/// Everything that one program recorded.
pub struct Recording {
    pub program: PathBuf,
    pub cases: Vec<TracedCase>,
    /// What ran after the last case began, or the whole run if there were no cases.
    pub rest: Trace,
}

fn words(path: &Path) -> Result<Vec<u32>> {
    Ok(fs::read(path)?.as_chunks().0.iter().map(|word| u32::from_ne_bytes(*word)).collect())
}

/// Reads one recording for each instrumented program that ran: the test binary, and any that it started.
pub fn read(folder: &Path) -> Result<Vec<Recording>> {
    let mut recordings = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "program") {
            let counts =
                (0..).zip(words(&path.with_extension("counts"))?).filter(|&(_, count)| count > 0).collect();
            let (cases, stacks) = parse_log(&words(&path.with_extension("log"))?);
            recordings.push(Recording {
                program: fs::read_to_string(path)?.into(),
                cases,
                rest: Trace { counts, stacks },
            });
        }
    }
    recordings.sort_by(|a, b| a.program.cmp(&b.program));
    Ok(recordings)
}

/// Parses a log into its cases, and the stacks that were logged outside any finished case.
fn parse_log(mut log: &[u32]) -> (Vec<TracedCase>, FxHashMap<Vec<u32>, u32>) {
    let (mut cases, mut known) = (Vec::<TracedCase>::new(), FxHashMap::default());
    let (mut stacks, mut ended) = (FxHashMap::default(), None);
    // A process that was killed may have left half a record.
    while let [tag, length, rest @ ..] = log
        && let Some((record, rest)) = rest.split_at_checked(*length as usize)
    {
        log = rest;
        match *tag {
            STACK => *stacks.entry(record.to_vec()).or_default() += 1,
            BEGIN => stacks.clear(),
            END => {
                let mut counts: Vec<_> =
                    record.as_chunks().0.iter().map(|&[block, count]| (block, count)).collect();
                counts.sort_unstable();
                counts.dedup();
                ended = Some(Trace { counts, stacks: std::mem::take(&mut stacks) });
            }
            VERDICT => {
                let Some(trace) = ended.take() else { continue };
                let (passed, blocks) =
                    (record == [1], trace.counts.iter().map(|&(block, _)| block).collect::<Vec<_>>());
                let at = *known.entry((passed, blocks)).or_insert_with(|| {
                    cases.push(TracedCase { trace, passed, times: 0 });
                    cases.len() - 1
                });
                cases[at].times += 1;
            }
            _ => break,
        }
    }
    (cases, stacks)
}
