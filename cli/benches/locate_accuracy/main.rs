//! Measures how well `locate` finds faults seeded in two published crates, using the crates' own tests.
//!
//! `SEED` chooses the faults. `SINGLES` and `DOUBLES` set how many trials with one and with two faults each crate gets.

#[path = "../common/mod.rs"]
mod common;
mod mutations;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use common::{fresh_folder, json, morphcheck, published, setting};
use mutations::Mutation;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::Value;

const CRATES: [(&str, &str); 2] = [("semver", "1.0.26"), ("strsim", "0.11.1")];
const FORMULAS: [&str; 4] = ["tarantula", "ochiai", "dstar", "op2"];

type Tests = BTreeSet<String>;

/// A mutation, and the tests that fail when it is the only one applied.
type Fault = (Mutation, Tests);

struct Trial {
    name: &'static str,
    faults: Vec<Fault>,
    root: PathBuf,
    spectra: PathBuf,
}

fn tests_of(view: &Value) -> Tests {
    view["tests"].as_array().unwrap().iter().map(Value::to_string).collect()
}

/// Records spectra with `mutations` applied. Returns the failing tests, or `None` if the build fails or all tests pass.
fn record(root: &Path, mutations: &[&Mutation], spectra: &Path) -> Option<Tests> {
    let mut locate = morphcheck(root, &["locate", "--json", "--timeout", "2", "--save-spectra"]);
    let located = mutations::with_applied(root, mutations, || json(locate.arg(spectra)))?;
    Some(tests_of(&located)).filter(|tests| !tests.is_empty())
}

fn trials(folder: &Path, name: &'static str, version: &str) -> Vec<Trial> {
    let root = published(folder, name, version);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(setting("SEED", 1));
    let mut mutations = mutations::all(&root);
    mutations.shuffle(&mut rng);
    let (mut singles, mut trials) = (Vec::<Fault>::new(), Vec::new());
    let mut attempt = |mutations: &[&Mutation], faults: &dyn Fn(Tests) -> Vec<Fault>| {
        let lines: Vec<String> =
            mutations.iter().map(|mutation| format!("{}-{}", &mutation.file[4..], mutation.line)).collect();
        let spectra = folder.join(format!("{name}+{}.json", lines.join("+")));
        let faults = faults(record(&root, mutations, &spectra)?);
        eprintln!("{name}: {}", lines.join(" and "));
        trials.push(Trial { name, faults: faults.clone(), root: root.clone(), spectra });
        Some(faults)
    };
    for mutation in &mutations {
        let is_new =
            singles.iter().all(|(known, _)| (&known.file, known.line) != (&mutation.file, mutation.line));
        if is_new && (singles.len() as u64) < setting("SINGLES", 40) {
            singles
                .extend(attempt(&[mutation], &|tests| vec![(mutation.clone(), tests)]).into_iter().flatten());
        }
    }
    let mut doubles = BTreeSet::new();
    while (doubles.len() as u64) < setting("DOUBLES", 15) {
        let [a, b] = singles.sample_array(&mut rng).unwrap();
        // Two faults can only be told apart if each fails a test that the other does not.
        let (key, are_separable) =
            (a.0.bytes.start ^ b.0.bytes.start, !a.1.is_subset(&b.1) && !b.1.is_subset(&a.1));
        if are_separable
            && !doubles.contains(&key)
            && attempt(&[&a.0, &b.0], &|_| vec![a.clone(), b.clone()]).is_some()
        {
            doubles.insert(key);
        }
    }
    trials
}

impl Trial {
    fn locate(&self, options: &[&str]) -> Value {
        let mut locate = morphcheck(&self.root, &["locate", "--json", "--spectra"]);
        let mutations: Vec<&Mutation> = self.faults.iter().map(|(mutation, _)| mutation).collect();
        mutations::with_applied(&self.root, &mutations, || json(locate.arg(&self.spectra).args(options)))
            .unwrap()
    }

    /// Whether each fault has exactly one cluster, of tests that it fails. A test that needs both faults to fail may be
    /// in either.
    fn is_clustered(&self, located: &Value) -> bool {
        let clusters: Vec<Tests> = located["clusters"].as_array().unwrap().iter().map(tests_of).collect();
        let fits = |cluster: &Tests, own: usize| {
            cluster
                .iter()
                .all(|test| self.faults[own].1.contains(test) || !self.faults[1 - own].1.contains(test))
        };
        match (self.faults.len(), &clusters[..]) {
            (1, [_]) => true,
            (2, [a, b]) => (fits(a, 0) && fits(b, 1)) || (fits(a, 1) && fits(b, 0)),
            _ => false,
        }
    }
}

/// The position of the mutated line in the printed ranking, so ties count in the order that the user sees.
fn rank(view: &Value, mutation: &Mutation) -> usize {
    let is_match = |line: &Value| {
        line["file"] == mutation.file.as_str() && line["line"] == mutation.line && line["failed"] != 0
    };
    view["ranking"].as_array().unwrap().iter().position(is_match).map_or(usize::MAX, |at| at + 1)
}

fn share(hits: impl Iterator<Item = bool>) -> String {
    let hits: Vec<bool> = hits.collect();
    format!("{:.0}%", 100.0 * hits.iter().filter(|hit| **hit).count() as f64 / hits.len() as f64)
}

fn top_n_shares(ranks: &[usize]) -> String {
    [1, 5, 10].map(|top| share(ranks.iter().map(|&rank| rank <= top))).join(" | ")
}

fn main() {
    let folder = fresh_folder(&format!("locate-accuracy-{}", setting("SEED", 1)));
    let all = CRATES.iter().flat_map(|(name, version)| trials(&folder, name, version));
    let (singles, doubles): (Vec<Trial>, Vec<Trial>) = all.partition(|trial| trial.faults.len() == 1);
    let ranks = |trials: &[&Trial], options: &[&str]| -> Vec<usize> {
        let of_trial = |trial: &&Trial| {
            let located = trial.locate(options);
            trial.faults.iter().map(|(mutation, _)| rank(&located, mutation)).collect::<Vec<_>>()
        };
        trials.iter().flat_map(of_trial).collect()
    };
    println!("{} single faults and {} double ones\n", singles.len(), doubles.len());
    println!("| Formula | Single: top 1 | 5 | 10 | Double: top 1 | 5 | 10 |");
    for (formula, flitsr) in
        [false, true].into_iter().flat_map(|flitsr| FORMULAS.map(|formula| (formula, flitsr)))
    {
        let options = &["--formula", formula, "--flitsr"][..2 + usize::from(flitsr)];
        let [single, double] =
            [&singles, &doubles].map(|trials| top_n_shares(&ranks(&Vec::from_iter(trials), options)));
        println!("| {} | {single} | {double} |", options[1..].join(" "));
    }
    for (name, _) in CRATES {
        let own: Vec<&Trial> = singles.iter().filter(|trial| trial.name == name).collect();
        println!("| the default, on {name} | {} |", top_n_shares(&ranks(&own, &[])));
    }
    // Ties are broken in favour of lines with operators, which is where these faults are. Hiding the source removes
    // that bias.
    let rank_without_source = |trial: &Trial| {
        let located = json(
            morphcheck(&folder, &["locate", "--json", "--manifest-path=/none", "--spectra"])
                .arg(&trial.spectra),
        );
        rank(&located.unwrap(), &trial.faults[0].0)
    };
    println!(
        "| the default, without the source | {} |",
        top_n_shares(&singles.iter().map(rank_without_source).collect::<Vec<_>>())
    );
    println!(
        "\n| Clusters | Right for one fault | Right for two | Each of two in a cluster's top 1 | 5 | 10 |"
    );
    for method in ["markov", "hypergraph"] {
        let locate = |trial: &Trial| trial.locate(&["--clusters", method]);
        let [one, two] = [&singles, &doubles]
            .map(|trials| share(trials.iter().map(|trial| trial.is_clustered(&locate(trial)))));
        let best_ranks = |trial: &Trial| {
            let located = locate(trial);
            let best = |(mutation, _): &Fault| {
                located["clusters"].as_array().unwrap().iter().map(|view| rank(view, mutation)).min()
            };
            trial.faults.iter().filter_map(best).collect::<Vec<_>>()
        };
        println!(
            "| {method} | {one} | {two} | {} |",
            top_n_shares(&doubles.iter().flat_map(best_ranks).collect::<Vec<_>>())
        );
    }
}
