//! Reads and writes spectra as JSON. A file may name millions of entities, so names are interned while it is parsed.

use std::fmt::{self, Write};
use std::path::Path;

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::json;

use super::{Case, Entities, Names, RecordedTest, Spectra, Spectrum};

const FORMAT: u64 = 1;

pub(super) fn read(path: &Path) -> Result<Spectra> {
    parse(&crate::files::read(path)?)
}

fn parse(text: &str) -> Result<Spectra> {
    #[derive(serde::Deserialize)]
    struct FormatField {
        format: Option<u64>,
    }
    let mut reader = serde_json::Deserializer::from_str(text);
    let file = reader.deserialize_map(SpectraFile::default()).and_then(|file| reader.end().map(|()| file));
    // A file in a newer format may fail to parse before its `format` field is reached, so look for that field
    // separately.
    let format = match &file {
        Ok(file) => file.format,
        Err(_) => serde_json::from_str(text).ok().and_then(|versioned: FormatField| versioned.format),
    };
    if let Some(format) = format.filter(|&format| format > FORMAT) {
        bail!("format {format} is newer than this cargo-morphcheck, which reads format {FORMAT}; upgrade it");
    }
    file?.into_spectra()
}

#[derive(Default)]
struct SpectraFile {
    format: Option<u64>,
    seed: Option<u64>,
    tests: Option<Vec<Entry>>,
    faults: std::collections::BTreeMap<String, Vec<String>>,
    entities: Entities,
}

/// A test or a generated case, as it appears in the file.
#[derive(Default)]
struct Entry {
    name: Option<String>,
    target: Option<String>,
    passed: Option<bool>,
    times: Option<std::num::NonZero<u32>>,
    spectrum: Spectrum,
    cases: Vec<Entry>,
}

impl SpectraFile {
    fn into_spectra(self) -> Result<Spectra> {
        let Some(entries) = self.tests else { bail!("there is no field `tests`") };
        let has_verdicts = entries.iter().any(|entry| entry.passed == Some(true));
        let mut seen = FxHashSet::default();
        let mut numbers = FxHashMap::<&str, Vec<usize>>::default();
        for (number, entry) in entries.iter().enumerate() {
            let Some(name) = &entry.name else { bail!("test {} has no `name`", number + 1) };
            if !seen.insert((name, &entry.target)) {
                bail!("two tests are named {name:?}");
            }
            // The field is probably misspelt, and assuming a pass could hide a failure.
            if entry.passed.is_none() && has_verdicts && self.faults.is_empty() {
                bail!("the test {name:?} has no `passed`, though others have");
            }
            numbers.entry(name).or_default().push(number);
        }
        let mut faults = Vec::new();
        for (fault, names) in self.faults {
            if let Some(unknown) = names.iter().find(|name| !numbers.contains_key(name.as_str())) {
                bail!("the fault {fault:?} names {unknown:?}, which is not a test");
            }
            faults.push((
                fault,
                names.iter().flat_map(|name| numbers[name.as_str()].clone()).collect::<Vec<_>>(),
            ));
        }
        let exposing: FxHashSet<usize> = faults.iter().flat_map(|(_, tests)| tests.iter().copied()).collect();
        let case = |case: Entry| Case {
            passed: case.passed.unwrap_or(true),
            times: case.times.map_or(1, u32::from),
            spectrum: case.spectrum,
        };
        let test = |(number, entry): (usize, Entry)| RecordedTest {
            name: entry.name.unwrap_or_default(),
            target: entry.target,
            passed: entry.passed.unwrap_or(!exposing.contains(&number)),
            spectrum: entry.spectrum,
            cases: entry.cases.into_iter().map(case).collect(),
        };
        let tests = entries.into_iter().enumerate().map(test).collect();
        Ok(Spectra { tests, entities: self.entities, faults, seed: self.seed })
    }
}

/// Implements `Visitor` for a type with the given methods, and `DeserializeSeed` in terms of that.
macro_rules! visitor {
    ($type:ty => $value:ty, $expecting:literal, $($methods:tt)*) => {
        impl<'de> Visitor<'de> for $type {
            type Value = $value;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str($expecting)
            }

            $($methods)*
        }

        impl<'de> DeserializeSeed<'de> for $type {
            type Value = $value;

            fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<$value, D::Error> {
                deserializer.deserialize_any(self)
            }
        }
    };
}

visitor! { SpectraFile => SpectraFile, "an object with the field `tests`",
    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "format" => self.format = Some(map.next_value()?),
                "seed" => self.seed = map.next_value()?,
                "faults" => self.faults = map.next_value::<Option<_>>()?.unwrap_or_default(),
                "tests" if self.tests.is_some() => return Err(Error::duplicate_field("tests")),
                "tests" => self.tests = Some(map.next_value_seed(EntriesSeed(&mut self.entities))?),
                "uncovered" => _ = map.next_value_seed(IdsSeed(&mut self.entities.lines))?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(self)
    }
}

struct EntriesSeed<'a>(&'a mut Entities);

visitor! { EntriesSeed<'_> => Vec<Entry>, "a list of tests",
    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<Vec<Entry>, S::Error> {
        std::iter::from_fn(|| list.next_element_seed(EntrySeed(self.0)).transpose()).collect()
    }
}

struct EntrySeed<'a>(&'a mut Entities);

visitor! { EntrySeed<'_> => Entry, "an object with the fields `name` and `covers`",
    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Entry, M::Error> {
        let (mut entry, mut lines) = (Entry::default(), None);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "name" => entry.name = Some(map.next_value()?),
                "target" => entry.target = map.next_value()?,
                "passed" => entry.passed = Some(map.next_value()?),
                "times" => entry.times = Some(map.next_value()?),
                "covers" => lines = Some(map.next_value_seed(IdsSeed(&mut self.0.lines))?),
                "functions" => entry.spectrum.functions = map.next_value_seed(IdsSeed(&mut self.0.functions))?,
                "branches" => entry.spectrum.branches = map.next_value_seed(BranchCountsSeed(&mut self.0.branches))?,
                "cases" => entry.cases = map.next_value_seed(EntriesSeed(self.0))?,
                _ => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        entry.spectrum.lines = lines.ok_or(Error::missing_field("covers"))?;
        entry.spectrum.normalize();
        Ok(entry)
    }
}

struct IdsSeed<'a>(&'a mut Names);

visitor! { IdsSeed<'_> => Vec<u32>, "a list of line numbers or names",
    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<Vec<u32>, S::Error> {
        std::iter::from_fn(|| list.next_element_seed(IdSeed(self.0)).transpose()).collect()
    }
}

struct BranchCountsSeed<'a>(&'a mut Names);

visitor! { BranchCountsSeed<'_> => Vec<(u32, u32)>, "an object with a count for each branch",
    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut counts = Vec::new();
        while let Some(branch) = map.next_key_seed(IdSeed(self.0))? {
            let count: u64 = map.next_value()?;
            counts.extend((count > 0).then(|| (branch, u32::try_from(count).unwrap_or(u32::MAX))));
        }
        Ok(counts)
    }
}

struct IdSeed<'a>(&'a mut Names);

visitor! { IdSeed<'_> => u32, "a line number or a name",
    fn visit_u64<E: Error>(self, number: u64) -> Result<u32, E> {
        Ok(self.0.id_of_number(number))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<u32, E> {
        Ok(self.0.id(name.strip_prefix("./").unwrap_or(name)))
    }
}

/// Serialises `spectra` with one test on each line.
pub(super) fn to_text(spectra: &Spectra) -> String {
    let Entities { lines, functions, branches } = &spectra.entities;
    let list = |names: &Names, ids: &[u32]| json!(ids.iter().map(|&id| names.name(id)).collect::<Vec<_>>());
    let fields = |passed: bool, spectrum: &Spectrum| {
        let mut text = format!(r#""passed": {passed}, "covers": {}"#, list(lines, &spectrum.lines));
        if !spectrum.functions.is_empty() || !spectrum.branches.is_empty() {
            let counts: serde_json::Map<_, _> = spectrum
                .branches
                .iter()
                .map(|&(id, count)| (branches.name(id).to_owned(), count.into()))
                .collect();
            let _ = write!(
                text,
                r#", "functions": {}, "branches": {}"#,
                list(functions, &spectrum.functions),
                json!(counts)
            );
        }
        text
    };
    let test = |test: &RecordedTest| {
        let mut text = format!("\n{{\"name\": {}, ", json!(test.name));
        text.extend(test.target.as_ref().map(|target| format!(r#""target": {}, "#, json!(target))));
        text += &fields(test.passed, &test.spectrum);
        if !test.cases.is_empty() {
            let case = |case: &Case| {
                format!("\n  {{\"times\": {}, {}}}", case.times, fields(case.passed, &case.spectrum))
            };
            let _ =
                write!(text, r#", "cases": [{}]"#, test.cases.iter().map(case).collect::<Vec<_>>().join(","));
        }
        text + "}"
    };
    let covered: FxHashSet<u32> =
        spectra.tests.iter().flat_map(|test| test.spectrum.lines.iter().copied()).collect();
    let uncovered: Vec<u32> = (0..lines.len() as u32).filter(|line| !covered.contains(line)).collect();
    let names =
        |tests: &[usize]| json!(tests.iter().map(|&test| &spectra.tests[test].name).collect::<Vec<_>>());
    let faults: serde_json::Map<_, _> =
        spectra.faults.iter().map(|(fault, tests)| (fault.clone(), names(tests))).collect();
    format!(
        "{{\"format\": {FORMAT}, \"seed\": {}, \"tests\": [{}\n],\n\"uncovered\": {},\n\"faults\": {}}}\n",
        json!(spectra.seed),
        spectra.tests.iter().map(test).collect::<Vec<_>>().join(","),
        list(lines, &uncovered),
        json!(faults),
    )
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    type Plain = BTreeMap<String, (bool, BTreeSet<String>, BTreeMap<String, std::num::NonZero<u32>>)>;

    #[morphcheck::metamorphic(cases = 300, ensures(out == *tests))]
    fn json_round_trips(tests: &Plain) -> Plain {
        let mut spectra = Spectra::default();
        for (name, (passed, lines, branches)) in tests {
            let Entities { lines: line_names, branches: branch_names, .. } = &mut spectra.entities;
            let spectrum = Spectrum {
                lines: lines.iter().map(|line| line_names.id(line)).collect(),
                branches: branches
                    .iter()
                    .map(|(branch, count)| (branch_names.id(branch), count.get()))
                    .collect(),
                functions: Vec::new(),
            };
            spectra.tests.push(RecordedTest {
                name: name.clone(),
                passed: *passed,
                spectrum,
                ..RecordedTest::default()
            });
        }
        let Spectra { tests, entities, .. } = parse(&to_text(&spectra)).unwrap();
        let branch =
            |&(id, count): &(u32, u32)| (entities.branches.name(id).to_owned(), count.try_into().unwrap());
        let plain = |test: RecordedTest| {
            let lines = test.spectrum.lines.iter().map(|&id| entities.lines.name(id).to_owned()).collect();
            (test.name, (test.passed, lines, test.spectrum.branches.iter().map(branch).collect()))
        };
        tests.into_iter().map(plain).collect()
    }

    #[test]
    fn an_error_names_its_cause() {
        for (text, cause) in [
            ("", "EOF"),
            ("[]", "expected an object with the field `tests`"),
            ("{}", "no field `tests`"),
            (r#"{"tests": [{"covers": []}]}"#, "test 1 has no `name`"),
            (r#"{"tests": [{"name": "a"}]}"#, "missing field `covers` at line 1"),
            (r#"{"tests": [{"name": "a", "covers": [-1]}]}"#, "expected a line number or a name"),
            (r#"{"tests": [{"name": "a", "covers": [], "passed": "no"}]}"#, "expected a boolean"),
            (
                r#"{"tests": [{"name": "a", "covers": []}, {"name": "a", "covers": []}]}"#,
                "two tests are named",
            ),
            (r#"{"tests": [], "faults": {"f": ["a"]}}"#, "which is not a test"),
            (
                r#"{"tests": [{"name": "a", "covers": [], "passed": true}, {"name": "b", "covers": []}]}"#,
                "no `passed`",
            ),
            (r#"{"tests": 7, "format": 2}"#, "format 2 is newer"),
            (r#"{"format": 2, "tests": []}"#, "format 2 is newer"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn a_number_and_its_text_are_one_line() {
        let spectra = parse(r#"{"tests": [{"name": "a", "covers": [7, "7", 99999999999, 7]}]}"#).unwrap();
        assert_eq!(spectra.entities.lines.iter().collect::<Vec<_>>(), ["7", "99999999999"]);
        assert_eq!(spectra.tests[0].spectrum.lines, [0, 1]);
    }
}
