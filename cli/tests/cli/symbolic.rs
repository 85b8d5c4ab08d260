//! `solve` and `prove`, on the crate in `subjects/symbolic`.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use serde_json::Value;

use crate::harness::{Finished, Scratch, strings, workspace};

const MODEL: &str = "format 1\ntested: new, record\nafter record: out == reading\n";

static CRATE: LazyLock<Scratch> = LazyLock::new(|| {
    let scratch = Scratch::annotated("symbolic", "");
    for file in fs::read_dir(workspace().join("cli/tests/subjects/symbolic")).unwrap().map(Result::unwrap) {
        scratch
            .write(&format!("src/{}", file.file_name().display()), &fs::read_to_string(file.path()).unwrap());
    }
    scratch.write("morphcheck/models/lib/types.sequences_bad_meter.txt", MODEL);
    scratch
});

/// Runs the subcommand with more time than any test needs, so that no result depends on the machine's speed.
fn run(arguments: &str) -> Finished {
    Finished::run(CRATE.morphcheck(arguments).env("MORPHCHECK_SAVE", "0").env("MORPHCHECK_TIME", "600"))
}

/// The result for each test, by its name without the first module and the prefix of the second.
fn results(arguments: &str) -> BTreeMap<String, Value> {
    let json = run(&format!("{arguments} --json")).json();
    let name = |test: &Value| {
        test["test"].as_str().unwrap().split_once("::").unwrap().1.split_once('_').unwrap().1.to_owned()
    };
    json["tests"].as_array().unwrap().iter().map(|test| (name(test), test.clone())).collect()
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn proofs_agree_with_trying_every_input() {
    let (proofs, tried) =
        (results("prove enumerated:: --bound 3"), CRATE.shell("cargo test --lib enumerated::on_").stdout);
    let mut verdicts = Vec::new();
    for (test, outcome) in
        tried.lines().filter_map(|line| line.strip_prefix("test enumerated::")?.split_once(" ... "))
    {
        let (inputs, name) = test.split_once("::").unwrap();
        let proof =
            &proofs[&format!("{name}::{}", if inputs == "on_lists" { "permutative" } else { "contract" })];
        assert_eq!(proof["verdict"], if outcome == "ok" { "proved" } else { "counterexample" }, "{proof:#}");
        verdicts.push(outcome == "ok");
    }
    assert_eq!((verdicts.len(), verdicts.iter().filter(|holds| **holds).count()), (41, 22));
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn the_interpreter_computes_what_native_code_does() {
    let results = results("solve interpreted::");
    assert_eq!(results.len(), 14);
    results.values().for_each(|result| assert_eq!(result["failures"][0]["kind"], "ensures", "{result:#}"));
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn true_claims_are_proved_within_stated_bounds() {
    let results = results("prove good_");
    assert_eq!(results.len(), 19);
    for result in results.values() {
        assert!(result["verdict"] == "proved" && result["cases"] != 0, "{result:#}");
    }
    let bounds = |test: &str| strings(&results[test]["bounds"]).join("; ");
    assert_eq!(bounds("good_while_short::contract"), "collections and strings have at most 4 elements");
    assert_eq!(bounds("good_width::contract"), "");
    assert!(bounds("good_stack::same_effect").contains("at most 4 calls"));
    assert!(bounds("good_stack::explore").contains("documents `# Panics`"));
    assert_eq!(bounds("good_where_it_fits::contract"), "a case is left out if an `ensures` overflowed");
    assert!(results["good_message::transform"]["paths"].as_u64() < Some(4), "{results:#?}");
    assert!(bounds("good_sum::swap").contains("overflow"));
    assert!(strings(&results["good_sum::swap"]["warnings"])[0].contains("overflows on very large inputs"));
    run("prove good_while_short --bound 5")
        .expect(1, &["counterexample", "&[false, false, false, false, false]"]);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn false_claims_are_refuted_and_shrunk() {
    let results = results("solve bad_ --skip bad_minimum::contract --skip bad_cell::explore");
    assert_eq!(results.len(), 13);
    results.values().for_each(|result| assert_eq!(result["verdict"], "counterexample", "{result:#}"));
    let failure = |test: &str| &results[test]["failures"][0];
    assert_eq!(failure("bad_keyword::contract")["source"]["text"], "\"open sesame\"");
    assert_eq!(failure("bad_minimum::permutative")["source"]["xs"], "[0, 1]");
    assert_eq!(failure("bad_sum::swap")["source"]["b"], "1001");
    assert_eq!(failure("bad_stack::explore")["calls"].as_array().unwrap().len(), 5);
    assert_eq!(failure("bad_heap::contract")["kind"], "ensures");
    assert_eq!(failure("bad_meter::explore")["kind"], "model");
    // `prove` does not treat a learned model as a claim.
    run("prove bad_meter").expect(0, &["1 proved"]);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_counterexample_is_replayed_by_plain_tests() {
    let test = "cargo test --lib bad_guard";
    CRATE.shell(test).expect(0, &["1 passed"]);
    Finished::run(CRATE.morphcheck("solve bad_guard --time 600").env("MORPHCHECK_SAVE", "1"))
        .expect(1, &["saved in morphcheck/regressions/", "again: cargo test"]);
    CRATE.shell(test).expect(101, &["replayed from"]);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn what_is_out_of_scope_is_never_proved() {
    let results = results("prove limits:: --skip endless --skip idle");
    for (test, reason) in [
        ("floats", "draws floats"),
        ("converted", "float arithmetic on its input, which is not solved for, at src/limits.rs:12"),
        ("threads", "threads"),
        ("files", "I/O"),
        ("clocks", "the clock"),
        ("assembly", "inline assembly"),
        ("hashes", "randomness"),
    ] {
        let result = &results[&format!("{test}::contract")];
        assert!(
            result["verdict"] == "incomplete" && strings(&result["reasons"])[0].contains(reason),
            "{result:#}"
        );
    }
    assert_eq!(results["aborts::contract"]["failures"][0]["kind"], "crash");
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_proof_says_what_it_excuses_and_assumes() {
    run("prove excuses::metamorphic_lower_case").expect(1, &["counterexample", "lower_case(65)"]);
    run("prove excuses::metamorphic_count::exclusive").expect(1, &["counterexample", "no output can equal"]);
    run("prove excuses::metamorphic_sum").expect(0, &["1 proved", "a panic is excused on"]);
    assert!(!run("prove excuses::metamorphic_sum").stdout.contains("all legal inputs"));
    for excused in ["excuses::metamorphic_sum", "good_where_it_fits", "good_stack::explore"] {
        run(&format!("prove {excused} --strict")).expect(1, &["1 proved", "a panic is excused on"]);
    }
    run("prove excuses::metamorphic_half --strict")
        .expect(0, &["all legal inputs", "no call leaves state behind"]);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_proof_that_checks_nothing_fails() {
    run("prove idle::transform").expect(1, &["incomplete", "never changed the input"]);
    run("prove good_minimum::permutative --bound 1").expect(1, &["incomplete", "fewer than two elements"]);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_budget_that_is_spent_is_named() {
    run("prove endless --max-paths 5").expect(0, &["incomplete", "(5 paths", "`--max-paths 5` was reached"]);
    run("prove endless --time 0.000001 --strict").expect(1, &["`--time 0.000001` was reached"]);
    run("prove good_minimum::permutative --bound 64 --memory 1").expect(0, &["`--memory 1` was reached"]);
    run("prove --bound 0").expect(2, &["1..=64"]);
    run("prove on_bytes").expect(2, &["nothing to solve for"]);
}

#[test]
#[ignore = "slow, and needs z3"]
fn an_external_solver_gives_the_same_verdicts() {
    CRATE.require("z3", "apt-get install z3");
    let verdicts = |flag: &str| {
        let results = results(&format!("prove enumerated::metamorphic_s bad_guard {flag}"));
        results.into_iter().map(|(test, result)| (test, result["verdict"].clone())).collect::<Vec<_>>()
    };
    let embedded = verdicts("");
    assert_eq!(verdicts("--solver 'z3 -in'"), embedded);
    // This one answers each command with `success`, as the standard says.
    assert_eq!(verdicts("--solver 'z3 -in smtlib2_compliant=true'"), embedded);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn a_missing_or_broken_solver_is_reported() {
    run("prove bad_guard --solver no-such-solver").expect(2, &["the solver `no-such-solver` does not work"]);
    run("prove bad_guard --solver cat").expect(2, &["it answered"]);
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn each_path_gets_a_test_that_passes() {
    let output = run("solve --paths good_sign good_parity")
        .expect(0, &["if a < 0 {  -> line ", "fn good_sign_path_4()"]);
    let source = CRATE.read("src/functions.rs");
    let lines = source[source.find("pub fn good_sign").unwrap()..].lines();
    let function = lines.filter(|line| !line.starts_with("#[")).collect::<Vec<_>>().join("\n");
    Scratch::library("pasted-paths", &format!("{function}{}", output.stdout))
        .shell("cargo test --lib")
        .expect(0, &["6 passed"]);
    (0..4).for_each(|out| assert!(output.stdout.contains(&format!(", \"{out}\");")), "{}", output.stdout));
}

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn sequences_that_take_the_same_branches_get_one_test() {
    let results = results("solve --paths bad_stack");
    let tests = results["bad_stack::explore"]["path_tests"].as_array().unwrap();
    // None; `pop` on nothing, once and twice; and `pop` after `push`.
    let branches: Vec<usize> = tests.iter().map(|test| test["branches"].as_array().unwrap().len()).collect();
    assert_eq!(branches, [0, 1, 2, 2]);
}
