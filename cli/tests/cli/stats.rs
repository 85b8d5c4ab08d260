//! Seeing what the tests tried, and what they never reached.

use serde_json::json;

use crate::harness::{Scratch, line_of};

const SOURCE: &str = r#"
#[morphcheck::metamorphic(swap(a, b), label(format!("<script>{}", out % 2)))]
pub fn mixed(a: u32, b: u32) -> u32 {
    let hash = (a ^ b).wrapping_mul(0x9E37_79B1);
    if hash.rotate_left(7) == hash.count_ones() + 1_000_003 {
        return 7; // </td><script>
    }
    hash
}

#[derive(Default)]
pub struct Counter(u8);

#[morphcheck::sequences]
impl Counter {
    pub fn bump(&mut self) {
        self.0 += 1;
        if self.0 > 200 {
            self.0 = 0;
        }
    }
}

#[morphcheck::metamorphic(ensures(out < 9))]
pub fn wrong(n: u8) -> u8 {
    n
}

#[test]
fn ordinary() {}
"#;

#[test]
#[ignore = "slow: builds morphcheck in a scratch crate"]
fn it_shows_each_test_and_the_lines_that_none_reached() {
    let project = Scratch::annotated("stats", SOURCE);
    let pieces = [
        "mixed (src/lib.rs:3)",
        "tried `swap(a, b)`",
        "never reached:\n       6  return 7;",
        "4 tests, ",
        "1 failed, 2 lines never reached",
    ];
    project.run("stats --html 'a page.html'").expect(1, &pieces);
    let page = project.read("a page.html");
    assert!(
        page.contains("&lt;script&gt;1") && page.contains("class=\"unreached\"") && !page.contains("<script")
    );

    let output = project.run("stats --json --skip wrong").expect(0, &[]).json();
    let [mixed, counter] = &output["items"].as_array().unwrap()[..] else { panic!("{output}") };
    assert_eq!(
        [&mixed["unreached"], &counter["unreached"]],
        [&json!([line_of(SOURCE, "return 7")]), &json!([line_of(SOURCE, "self.0 = 0")])]
    );
    assert!(
        mixed["tests"].as_array().unwrap().iter().all(|test| test["stats"]["distinct"].as_u64() > Some(50)),
        "{mixed}"
    );
    project.run("stats ordinary").expect(2, &["no selected test comes from"]);
}
