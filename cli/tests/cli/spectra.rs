//! Spectra from files.

use crate::harness::{Scratch, fixture, strings};

#[test]
fn every_field_of_format_1_is_read() {
    let scratch = Scratch::folder("format-1", &[]);
    let path = fixture("spectra-1.json");
    let located = scratch
        .run(&format!("locate --json --spectra '{path}' --save-spectra again.json.gz"))
        .expect(1, &[])
        .json();
    assert_eq!([&located["failed"], &located["passed"], &located["seed"]], [4, 41, 7]);
    assert_eq!(located["ranking"][0]["name"], "src/lib.rs:3");
    scratch
        .run("order --spectra again.json.gz --manifest-path none --save-spectra again.json")
        .expect(0, &[]);
    scratch.run("locate --spectra again.json -p other").expect(2, &["no tests match"]);
    let read = |text: String| serde_json::from_str::<serde_json::Value>(&text).unwrap();
    assert_eq!(read(scratch.read("again.json")), read(std::fs::read_to_string(path).unwrap()));
}

#[test]
fn a_folder_of_lcov_files_is_read() {
    let lcov = |hits: u8| format!("TN:\r\nSF:src/a.rs\r\nDA:1,1\r\nDA:2,{hits}\r\nend_of_record\r\n");
    let files = [("lcov/good.info", lcov(0)), ("lcov/odd.lcov", lcov(1)), ("lcov/failed/bad.info", lcov(3))];
    let scratch = Scratch::folder("lcov", &files.each_ref().map(|(path, text)| (*path, text.as_str())));
    let located =
        scratch.run("locate --json --spectra lcov --failing odd --formula ochiai").expect(1, &[]).json();
    assert_eq!(strings(&located["tests"]), ["odd", "bad"]);
    assert_eq!(
        (&located["ranking"][0]["name"], &located["ranking"][0]["score"]),
        (&"src/a.rs:2".into(), &1.0.into())
    );
    scratch.run("locate --spectra lcov --failing none").expect(2, &["\"none\", which is not a test"]);
    scratch.run("locate --spectra lcov/good.info").expect(2, &["needs a folder"]);
    scratch.write("lcov/broken.info", "SF:a\nDA:one");
    scratch.run("order --spectra lcov").expect(2, &["broken.info: line 2"]);
}

#[test]
fn lcov_of_this_project_leaves_out_tests_and_lone_brackets() {
    let source = "pub fn f(n: u8) {\n    if n > 0 {\n        wrong();\n    }\n}\n#[cfg(test)]\nfn helper() {}\n#[test]\nfn bad() { f(1) }\n";
    let scratch = Scratch::library("lcov_roles", source);
    let file = scratch.root.join("src/lib.rs");
    let lcov = |lines: &[u8]| {
        lines.iter().fold(format!("SF:{}\n", file.display()), |text, line| format!("{text}DA:{line},1\n"))
    };
    scratch.write("lcov/tests+good.info", &lcov(&[1, 2, 5]));
    scratch.write("lcov/tests+bad.info", &lcov(&[1, 2, 3, 4, 5, 7, 9]));
    let ranked = |flag: &str| {
        let located = scratch
            .run(&format!("locate --json --spectra lcov --failing tests::bad {flag}"))
            .expect(1, &[])
            .json();
        let mut lines: Vec<_> = located["ranking"]
            .as_array()
            .unwrap()
            .iter()
            .map(|entry| entry["line"].as_u64().unwrap())
            .collect();
        lines.sort_unstable();
        lines
    };
    assert_eq!([ranked(""), ranked("--include-test-code")], [vec![1, 2, 3], vec![1, 2, 3, 7]]);
}

#[test]
fn known_faults_give_an_apfd() {
    let text = r#"{"faults": {"f": ["c"]}, "tests": [
        {"name": "a", "covers": [1, 2, 3]}, {"covers": [1, 2], "name": "b"}, {"name": "c", "covers": ["x"], "more": {}}]}"#;
    let scratch =
        Scratch::folder("apfd", &[("s.json", &format!("\u{feff}{}", text.replace('\n', "\r\n\r\n")))]);
    for (technique, order, apfd) in
        [("total", ["a", "b", "c"], 1.0 / 6.0), ("additional", ["a", "c", "b"], 0.5)]
    {
        let ordered = scratch
            .run(&format!("order --json --spectra s.json --technique {technique}"))
            .expect(0, &[])
            .json();
        assert_eq!(strings(&ordered["order"]), order);
        assert!((ordered["apfd"].as_f64().unwrap() - apfd).abs() < 1e-9);
    }
    let random =
        |seed| scratch.run(&format!("order --spectra s.json --technique random --seed {seed}")).stdout;
    assert!(random(1) == random(1) && (2..9).any(|seed| random(seed) != random(1)));
}

#[test]
fn a_bad_file_is_named_with_its_fault() {
    let files = [
        ("cut.json", r#"{"tests": [{"na"#),
        ("new.json", r#"{"format": 9}"#),
        ("none.json", r#"{"tests": []}"#),
        ("empty/x", ""),
    ];
    let scratch = Scratch::folder("bad-spectra", &files);
    for (path, cause) in [
        ("cut.json", "line 1 column"),
        ("new.json", "format 9 is newer"),
        ("none.json", "no tests"),
        ("empty", "no `.info`"),
        ("missing.json", "os error 2"),
    ] {
        for command in ["locate", "order"] {
            scratch.run(&format!("{command} --spectra {path}")).expect(2, &[path, cause]);
        }
    }
}
