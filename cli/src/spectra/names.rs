//! Numbering the things that tests cover.

use rustc_hash::FxHashMap;

/// Names, numbered in the order in which they were first seen.
#[derive(Debug, Default)]
pub struct Names {
    all: Vec<String>,
    by_name: FxHashMap<String, u32>,
    /// For the names that are small numbers, which large files are full of: the number of each, plus one.
    by_value: Vec<u32>,
}

const SMALL: u64 = 1 << 22;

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
        if number < SMALL {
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

/// What the name of a line says. It sorts as a reader would.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place<'a> {
    pub file: Option<&'a str>,
    pub line: Option<u64>,
}

impl<'a> Place<'a> {
    pub fn of(name: &'a str) -> Self {
        let (file, line) = name.rsplit_once(':').map_or((None, name), |(file, line)| (Some(file), line));
        let line = line.parse().ok();
        Self { file: line.and(file), line }
    }
}
