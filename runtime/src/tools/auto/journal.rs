//! Reading what other workers have learned.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::messages::News;
use crate::report::protocol;

pub(super) struct Journal {
    file: BufReader<File>,
    /// The start of a line that is still being written.
    line: Vec<u8>,
}

impl Journal {
    pub(super) fn open(path: &Path) -> Self {
        let file = File::open(path).expect("the subcommand has made the journal");
        Self { file: BufReader::new(file), line: Vec::new() }
    }

    /// What has been added since the last time.
    pub(super) fn read(&mut self) -> Vec<News> {
        let mut news = Vec::new();
        while self.file.read_until(b'\n', &mut self.line).is_ok() && self.line.ends_with(b"\n") {
            news.extend(protocol::parse(String::from_utf8_lossy(&self.line).trim_end()).ok());
            self.line.clear();
        }
        news
    }
}
