//! Compares morphcheck with other property testing tools, and prints Markdown tables. It only runs on Unix.
//!
//! All times are process CPU times, and the tools take turns, so that a busy machine slows them all equally.

mod bugs;
mod builds;
mod cost;
mod process;
mod scaling;
mod shrinking;
mod suite;
mod table;

use std::process::ExitCode;

use suite::Tool;

const USAGE: &str =
    "usage: peers [PART]... [TOOL]... [--only TEXT] [--seeds N] [--cases N] [--seconds N] [--rounds N]
  PART       cost, cost-release, bugs, deep, shrinking, builds, scaling; all by default
  TOOL       morphcheck, proptest, quickcheck, bolero, hegel; all by default
  --only     the subjects whose name holds this text
  --seeds    for `bugs`, `deep` and `shrinking`; 20 by default
  --cases    for `bugs` and `deep`: this many for each tool, in place of its default
  --seconds  for `bugs` and `deep`: this much CPU time for each tool, in place of its default number of cases
  --rounds   for `cost` and `builds`: how many times go into a median";

type Part = fn(&Options);

const PARTS: [(&str, Part); 7] = [
    ("cost", |options| cost::run(options, "dev")),
    ("cost-release", |options| cost::run(options, "release")),
    ("bugs", |options| bugs::run(options, "bugs")),
    ("deep", |options| bugs::run(options, "deep")),
    ("shrinking", shrinking::run),
    ("builds", builds::run),
    ("scaling", scaling::run),
];

struct Options {
    parts: Vec<Part>,
    tools: Vec<Tool>,
    only: String,
    seeds: u64,
    cases: Option<u64>,
    seconds: Option<u64>,
    rounds: Option<u64>,
}

impl Options {
    fn rounds(&self, default: u64) -> u64 {
        self.rounds.unwrap_or(default)
    }
}

fn options(mut words: impl Iterator<Item = String>) -> Option<Options> {
    let mut options = Options {
        parts: vec![],
        tools: vec![],
        only: String::new(),
        seeds: 20,
        cases: None,
        seconds: None,
        rounds: None,
    };
    let count = |word: String| word.parse().ok().filter(|&count| count > 0);
    while let Some(word) = words.next() {
        match word.as_str() {
            "--only" => options.only = words.next()?,
            "--seeds" => options.seeds = count(words.next()?)?,
            "--cases" => options.cases = Some(count(words.next()?)?),
            "--seconds" => options.seconds = Some(count(words.next()?)?),
            "--rounds" => options.rounds = Some(count(words.next()?)?),
            _ => match PARTS.iter().find(|(name, _)| *name == word) {
                Some(&(_, part)) => options.parts.push(part),
                None => options.tools.push(Tool::ALL.into_iter().find(|tool| tool.name() == word)?),
            },
        }
    }
    if options.parts.is_empty() {
        options.parts = PARTS.map(|(_, part)| part).into();
    }
    if options.tools.is_empty() {
        options.tools = Tool::ALL.into();
    }
    Some(options)
}

fn main() -> ExitCode {
    let Some(options) = options(std::env::args().skip(1)) else {
        eprintln!("{USAGE}");
        return ExitCode::from(2);
    };
    options.parts.iter().for_each(|part| part(&options));
    ExitCode::SUCCESS
}
