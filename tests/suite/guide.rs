//! The snippets and links of the README and the guide work.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::harness::{Run, subjects, workspace};

#[test]
fn snippets_pass_or_fail_as_they_are_marked() {
    let run = Run::of(subjects("guide"), "", &[]);
    let mut failed = BTreeMap::<&str, bool>::new();
    for test in run.output.lines().filter_map(|line| line.strip_prefix("test ")?.split_once("::")) {
        *failed.entry(test.0).or_default() |= test.1.ends_with("FAILED");
    }
    assert!(failed.len() > 10, "{}", run.output);
    assert!(
        failed.iter().all(|(snippet, failed)| snippet.starts_with("fails_") == *failed),
        "{}",
        run.output
    );
}

#[test]
fn links_and_their_anchors_resolve() {
    let mut broken = Vec::new();
    for page in pages().into_iter().chain([workspace().join("README.md")]) {
        for link in links(&page).into_iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            // The built book cannot link to a file outside its folder.
            let resolves = target.exists() && !file.starts_with("..");
            if !resolves || !(anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_summary_lists_every_chapter() {
    let summary = workspace().join("guide/src/SUMMARY.md");
    let listed = links(&summary);
    let mut missing = pages();
    missing.retain(|page| *page != summary && !listed.iter().any(|link| page.ends_with(link)));
    assert!(missing.is_empty(), "{missing:#?}");
}

fn pages() -> Vec<PathBuf> {
    let paths = fs::read_dir(workspace().join("guide/src")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension() == Some("md".as_ref())).collect()
}

/// Returns the text of a page without its code blocks.
fn prose(page: &Path) -> String {
    fs::read_to_string(page).unwrap().split("```").step_by(2).collect()
}

fn links(page: &Path) -> Vec<String> {
    let outside_code: String = prose(page).split('`').step_by(2).collect();
    outside_code.split("](").skip(1).map(|rest| rest.split_once(')').unwrap().0.to_owned()).collect()
}

/// The anchors of a page's headings, as both mdBook and GitHub make them.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&c| c.is_alphanumeric() || "-_".contains(c)).collect()
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}
