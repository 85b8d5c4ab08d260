//! `cargo morphcheck score`.

use anyhow::{Result, ensure};
use console::style;
use serde::Serialize;

use crate::project::{Project, Selection};
use crate::score::{self, Mutant, MutantOptions, MutantStatus, TestScore};
use crate::terminal::{self, count, plain};

#[derive(Debug, clap::Args)]
pub struct Score {
    /// Fixes every draw [default: `MORPHCHECK_SEED`, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: MutantOptions,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Serialize)]
struct ScoreOutput {
    seed: u64,
    viable: usize,
    killed: usize,
    relations: Vec<TestScore>,
    mutants: Vec<Mutant>,
}

impl Score {
    /// Returns whether a mutant survived.
    pub fn run(&self) -> Result<bool> {
        let project = Project::open(&self.selection)?;
        let seed = match self.seed {
            Some(seed) => seed,
            None => project.configured_seed()?.unwrap_or(1),
        };
        let (tests, mutants) = score::run(&project, &self.options, seed)?;
        let with =
            |fates: &[MutantStatus]| mutants.iter().filter(|mutant| fates.contains(&mutant.fate)).count();
        let killed = with(&[MutantStatus::Killed, MutantStatus::Timeout]);
        let viable = killed + with(&[MutantStatus::Survived]);
        ensure!(viable > 0, "none of {} compiles, so nothing was scored", count(mutants.len(), "mutant"));
        let output =
            ScoreOutput { seed, viable, killed, relations: score::relations(&tests, &mutants), mutants };
        if self.json { terminal::print_json(&output) } else { terminal::print(&output.text()) }?;
        Ok(killed < viable)
    }
}

impl ScoreOutput {
    fn text(&self) -> String {
        let headline = format!(
            "{} of {} killed ({}%)",
            self.killed,
            count(self.viable, "viable mutant"),
            self.killed * 100 / self.viable
        );
        let mut lines = vec![
            style(headline).bold().to_string(),
            String::new(),
            style("  kills  alone  test").dim().to_string(),
        ];
        for TestScore { test, kills, alone, redundant } in &self.relations {
            lines.push(format!(
                "  {kills:>5}  {alone:>5}  {}{}",
                plain(test),
                if *redundant { "  (redundant)" } else { "" }
            ));
        }
        if self.relations.iter().any(|relation| relation.redundant) {
            lines.push("\nWithout all the redundant ones, the same mutants are killed. They may still catch faults of other kinds.".to_owned());
        }
        let unnamed = |mutant: &Mutant| {
            matches!(mutant.fate, MutantStatus::Killed | MutantStatus::Timeout) && mutant.killed_by.is_empty()
        };
        for (heading, wanted) in [
            ("Killed by a hang or a crash that no test was named for:", &unnamed as &dyn Fn(&Mutant) -> bool),
            ("Survivors:", &|mutant| mutant.fate == MutantStatus::Survived),
        ] {
            let names: Vec<String> = self
                .mutants
                .iter()
                .filter(|mutant| wanted(mutant))
                .map(|mutant| format!("  {}", plain(&mutant.name)))
                .collect();
            lines.extend(
                (!names.is_empty()).then(|| format!("\n{}\n{}", style(heading).bold(), names.join("\n"))),
            );
        }
        lines.join("\n") + "\n"
    }
}
