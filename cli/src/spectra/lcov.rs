//! Reads spectra from a folder with one LCOV file for each test. The files of failing tests are in the subfolder
//! `failed`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Entities, LineFilter, RecordedTest, Spectra, Spectrum};

pub(super) fn is_lcov(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "info" || extension == "lcov")
}

fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    entries.sort();
    Ok(entries)
}

/// Lists the LCOV files, each with whether its test passed.
fn files(folder: &Path) -> Result<Vec<(PathBuf, bool)>> {
    let (folders, files): (Vec<_>, Vec<_>) = entries(folder)?.into_iter().partition(|entry| entry.is_dir());
    let mut files: Vec<_> = files.into_iter().filter(|file| is_lcov(file)).map(|file| (file, true)).collect();
    for inner in folders {
        let name = inner.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        for file in entries(&inner)?.into_iter().filter(|file| is_lcov(file)) {
            ensure!(
                name == "passed" || name == "failed",
                "the subfolder {name:?} is neither `passed` nor `failed`"
            );
            files.push((file, name == "passed"));
        }
    }
    Ok(files)
}

pub(super) fn read(folder: &Path, root: &Path, counts: &LineFilter<'_>) -> Result<Spectra> {
    let (mut spectra, mut seen) = (Spectra::default(), FxHashSet::default());
    for (file, passed) in files(folder)? {
        let read =
            crate::files::read(&file).and_then(|text| parse(&text, root, counts, &mut spectra.entities));
        let spectrum =
            read.with_context(|| file.strip_prefix(folder).unwrap_or(&file).display().to_string())?;
        // Windows allows no `:` in the name of a file.
        let name = file.file_stem().unwrap_or_default().to_string_lossy().replace('+', "::");
        ensure!(seen.insert(name.clone()), "two files are named after the test {name:?}");
        spectra.tests.push(RecordedTest { name, passed, spectrum, ..RecordedTest::default() });
    }
    if spectra.tests.is_empty() {
        bail!("the folder has no `.info` or `.lcov` files");
    }
    Ok(spectra)
}

/// Parses one LCOV file. Paths under `root` are made relative to `root`.
fn parse(text: &str, root: &Path, counts: &LineFilter<'_>, entities: &mut Entities) -> Result<Spectrum> {
    let (mut spectrum, mut file) = (Spectrum::default(), None);
    let mut function_lines = FxHashMap::default();
    for (number, line) in
        (1..).zip(text.split(['\n']).flat_map(|line| line.trim().split('\r')).map(str::trim))
    {
        let mut record = || {
            let Some((tag, rest)) = line.split_once(':') else {
                return matches!(line, "" | "end_of_record").then_some(());
            };
            if tag == "SF" {
                file = Some(
                    Path::new(rest)
                        .strip_prefix(root)
                        .unwrap_or(rest.trim_start_matches("./").as_ref())
                        .display()
                        .to_string(),
                );
            }
            let fields: Vec<&str> = rest.split(',').map(str::trim).collect();
            let count = |text: &str| text.parse::<f64>().ok().map(|count| count as u32);
            let is_left_out =
                |line: Option<u32>| file.as_ref().zip(line).is_some_and(|(file, line)| !counts(file, line));
            match (tag, &fields[..]) {
                ("DA" | "BRDA", [line, _, ..]) if is_left_out(line.parse().ok()) => {}
                ("FNDA" | "FNA", [_, .., name]) if is_left_out(function_lines.get(*name).copied()) => {}
                ("DA", [line, hits, ..]) => {
                    let line =
                        entities.lines.id(&format!("{}:{}", file.as_ref()?, line.parse::<u32>().ok()?));
                    spectrum.lines.extend((count(hits)? > 0).then_some(line));
                }
                ("BRDA", [line, block, .., way, taken]) => {
                    let name = format!("{}:{}:0#{block}>{way}", file.as_ref()?, line.parse::<u32>().ok()?);
                    let taken = if *taken == "-" { 0 } else { count(taken)? };
                    spectrum.branches.extend((taken > 0).then(|| (entities.branches.id(&name), taken)));
                }
                ("FN", [line, .., name]) => {
                    _ = function_lines.insert((*name).to_owned(), line.parse::<u32>().ok()?);
                }
                ("FNDA", [hits, .., name]) | ("FNA", [_, hits, .., name]) if count(hits)? > 0 => {
                    let place = function_lines.get(*name).map_or((*name).to_owned(), u32::to_string);
                    spectrum.functions.push(entities.functions.id(&format!("{}:{place}", file.as_ref()?)));
                }
                ("DA" | "BRDA", _) => return None,
                _ => {}
            }
            Some(())
        };
        if !line.starts_with('#') && record().is_none() {
            bail!(
                "line {number} is not LCOV, or stands before any `SF:`: {:?}",
                line.chars().take(60).collect::<String>()
            );
        }
    }
    if file.is_none() {
        bail!("it names no source file with `SF:`");
    }
    spectrum.normalize();
    Ok(spectrum)
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "TN:\nSF:/p/src/a.rs\nFN:1,f\nFNDA:2,f\nFNDA:0,g\nDA:1,2\nDA:2,0,sum\nBRDA:1,0,0,2\nBRDA:1,0,1,-\nLF:2\nend_of_record\n";

    #[test]
    fn lines_functions_and_branches_are_read_whatever_the_line_ends() {
        for ending in ["\n", "\r\n", "\r", " \n\n"] {
            let mut entities = Entities::default();
            let spectrum =
                parse(&TEXT.replace('\n', ending), "/p".as_ref(), &|_, _| true, &mut entities).unwrap();
            assert_eq!(spectrum, Spectrum { lines: vec![0], functions: vec![0], branches: vec![(0, 2)] });
            assert_eq!(entities.lines.iter().collect::<Vec<_>>(), ["src/a.rs:1", "src/a.rs:2"]);
            assert_eq!(
                [entities.functions.name(0), entities.branches.name(0)],
                ["src/a.rs:1", "src/a.rs:1:0#0>0"]
            );
        }
    }

    #[test]
    fn an_error_names_the_line() {
        for (text, cause) in [
            ("SF:a\nDA:x,1", "line 2"),
            ("DA:1,1", "line 1"),
            ("SF:a\nDA:1", "line 2"),
            ("{}", "line 1"),
            ("", "SF:"),
        ] {
            let error =
                parse(text, "/".as_ref(), &|_, _| true, &mut Entities::default()).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
