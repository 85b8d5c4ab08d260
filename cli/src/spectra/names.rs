//! Interns the names of the entities that tests cover.

use rustc_hash::FxHashMap;

/// Names, numbered in the order in which they were first seen.
#[derive(Debug, Default)]
pub struct Names {
    all: Vec<String>,
    by_name: FxHashMap<String, u32>,
    /// A fast lookup for names that are small numbers, which large files are full of. Holds the id plus one, or 0 if
    /// unknown.
    by_value: Vec<u32>,
}

const MAX_FAST_NUMBER: u64 = 1 << 22;

impl Names {
    pub fn id(&mut self, name: &str) -> u32 {
        if let Some(&id) = self.by_name.get(name) {
            return id;
        }
        let id = self.all.len() as u32;
        self.all.push(name.to_owned());
        self.by_name.insert(name.to_owned(), id);
        id
    }

    pub fn id_of_number(&mut self, number: u64) -> u32 {
        if let Some(&id @ 1..) = self.by_value.get(number as usize) {
            return id - 1;
        }
        let id = self.id(&number.to_string());
        if number < MAX_FAST_NUMBER {
            self.by_value.resize(self.by_value.len().max(number as usize + 1), 0);
            self.by_value[number as usize] = id + 1;
        }
        id
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    pub fn name(&self, id: u32) -> &str {
        &self.all[id as usize]
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(String::as_str)
    }
}

/// The file and line number parsed from a line's name. It sorts by file, and then numerically by line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LineLocation<'a> {
    pub file: Option<&'a str>,
    pub line: Option<u64>,
}

impl<'a> LineLocation<'a> {
    pub fn of(name: &'a str) -> Self {
        let (file, line) = name.rsplit_once(':').map_or((None, name), |(file, line)| (Some(file), line));
        let line = line.parse().ok();
        Self { file: line.and(file), line }
    }
}
