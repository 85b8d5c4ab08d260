//! Rankings, clusters and messages.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::harness::{Scratch, strings};

/// The median of three, with the two faults of the Tarantula papers. Each statement has its line number there.
const MID: &str = "pub fn mid(x: i32, y: i32, z: i32) -> i32 {
    let mut m = z;
    if y < z {
        if x < y {
            m = y;
        } else if x < z {
            m = y; } }
    else {
        if x > y {
            m = z;
        } else if x > z {
            m = x; } }
    m
}
macro_rules! tests {
    ($($name:ident $x:literal $y:literal $z:literal;)*) => {$(
        #[test] fn $name() { let mut all = [$x, $y, $z]; all.sort(); assert_eq!(mid($x, $y, $z), all[1]); }
    )*};
}
tests! { t1 3 3 5; t2 1 2 3; t3 3 2 2; t4 5 5 5; t5 1 1 4; t6 5 3 4; t7 3 2 1; t8 2 1 3; t9 5 4 2; t10 5 2 6; }
";

fn score(view: &Value, line: usize) -> String {
    let ranked = view["ranking"].as_array().unwrap().iter().find(|ranked| ranked["line"] == line);
    ranked.map_or("-".to_owned(), |ranked| format!("{:.2}", ranked["score"].as_f64().unwrap()))
}

fn assert_textbook_figures(scratch: &Scratch, source: &str, scores: &str) {
    for method in ["markov", "hypergraph"] {
        let located = scratch
            .run(&format!("locate --json --formula tarantula --clusters {method} {source}"))
            .expect(1, &[])
            .json();
        assert_eq!((1..=13).map(|line| score(&located, line)).collect::<Vec<_>>().join(" "), scores);
        let summary = |cluster: &Value| {
            let (mut tests, line) =
                (strings(&cluster["tests"]), cluster["ranking"][0]["line"].as_u64().unwrap());
            tests.sort_unstable();
            format!("{}: line {line} at {}", tests.join(" "), score(cluster, line as usize))
        };
        let mut clusters: Vec<String> = located["clusters"].as_array().unwrap().iter().map(summary).collect();
        clusters.sort();
        assert_eq!(clusters, ["t10 t8: line 7 at 0.75", "t7 t9: line 10 at 0.86"]);
    }
}

#[test]
fn the_textbook_case_from_spectra() {
    let paths: [(&[u8], &[u8]); 5] = [
        (&[4, 6, 7], &[1, 5, 8, 10]),
        (&[4, 5], &[2]),
        (&[8, 9, 10], &[3, 7, 9]),
        (&[8, 9, 11], &[4]),
        (&[4, 6], &[6]),
    ];
    let test = |path: &[u8], n: &u8| json!({"name": format!("t{n}"), "covers": ([&[1, 2, 3, 13], path].concat()), "passed": *n < 7});
    let tests: Vec<Value> =
        paths.iter().flat_map(|(path, tests)| tests.iter().map(|n| test(path, n))).collect();
    let scratch = Scratch::folder("mid-data", &[("mid.json", &json!({"tests": tests}).to_string())]);
    assert_textbook_figures(
        &scratch,
        "--spectra mid.json",
        "0.50 0.50 0.50 0.43 0.00 0.50 0.60 0.60 0.60 0.75 0.00 - 0.50",
    );
    let picked = scratch.run("locate --json --spectra mid.json --flitsr --formula tarantula").json();
    assert_eq!([0, 1].map(|at| picked["ranking"][at]["line"].clone()), [10, 7]);
}

#[test]
fn the_textbook_case_from_a_crate() {
    let scratch = Scratch::library("mid", MID);
    // `else` has no code.
    assert_textbook_figures(&scratch, "", "0.50 0.50 0.50 0.43 0.00 0.50 0.60 - 0.60 0.75 0.00 0.00 0.50");
    let pieces =
        ["4 of 10 tests fail", "0.86      2/2      1/6  src/lib.rs:10  m = z;", "There seem to be 2 faults"];
    let output = scratch.run("locate --formula tarantula").expect(1, &pieces);
    assert!(!output.stdout.contains('\u{1b}'));
    for filter in ["", "t"] {
        let located = scratch.run(&format!("locate --json {filter}")).json();
        scratch
            .shell(located["clusters"][0]["command"].as_str().unwrap())
            .expect(101, &["6 passed; 2 failed"]);
    }
}

#[test]
fn what_cannot_be_located_says_why() {
    let scratch = Scratch::library("messages", "pub fn one() -> u8 { 1 }");
    scratch.run("locate").expect(2, &["no tests"]);
    scratch.run("locate --manifest-path nowhere/Cargo.toml").expect(2, &["nowhere/Cargo.toml"]);
    scratch.run("locate --similarity 2").expect(2, &["from 0 to 1"]);
    scratch.write("src/lib.rs", "pub fn one() -> u8 { \"1\" }");
    assert_eq!(scratch.run("locate --json").expect(2, &["mismatched types", "do not build"]).stdout, "");
    let tests = "#[test] fn good() { one(); }\n#[test] fn bad() { assert_eq!(one(), 2); }\n#[test] fn alone() { panic!() }";
    scratch.write(
        "src/lib.rs",
        &format!("pub fn one() -> u8 {{ 1 }}\n{tests}\n#[test] #[ignore] fn later() {{}}"),
    );
    scratch.run("locate -- --skip a").expect(0, &["no failing test among 1"]);
    scratch.run("locate good").expect(0, &["no failing test"]);
    assert_eq!(scratch.run("locate good --json").expect(0, &[]).json()["ranking"], json!([]));
    scratch.run("locate bad").expect(1, &["no passing test", "src/lib.rs:1"]);
    scratch.run("locate good alone").expect(1, &["ran no line of the workspace"]);
    scratch.run("locate nothing").expect(2, &["no tests match the filter, of 4 tests"]);
    scratch.run("locate later").expect(2, &["--include-ignored"]);
    crate::harness::Finished::run(scratch.morphcheck("locate").env("MORPHCHECK_SEED", "x"))
        .expect(2, &["MORPHCHECK_SEED"]);
}

#[test]
fn users_text_stays_text() {
    let nasty = "</script><img src=x onerror=alert(1)><!-- /*DATA*/ $(touch pwned) \u{1b}[2J";
    let spectra = json!({"tests": [
        {"name": nasty, "covers": ["a.rs:1", "../outside.rs:1"], "passed": false},
        {"name": "other", "covers": [nasty], "passed": false},
        {"name": "good", "covers": ["a.rs:2"], "passed": true},
    ]});
    let files = [("in/a.rs", nasty), ("outside.rs", "a secret"), ("in/s.json", &spectra.to_string())];
    let mut scratch = Scratch::folder("text", &files);
    scratch.root.push("in");
    let output = scratch
        .run("locate --spectra s.json --html page.html --manifest-path none")
        .expect(1, &["2 faults", "--skip '</script>"]);
    assert!(!output.stdout.contains('\u{1b}') && !output.stdout.contains("a secret"));
    let page = scratch.read("page.html");
    assert!(!page.contains("<img") && !page.contains("<!--") && !page.contains("a secret"));
    let data = page.split_once("application/json\">").unwrap().1.split_once("</script>").unwrap().0;
    let data: Value = serde_json::from_str(data).unwrap();
    assert_eq!([&data["files"][2]["source"][0], &data["views"][0]["tests"][0]], [nasty, nasty]);
}
