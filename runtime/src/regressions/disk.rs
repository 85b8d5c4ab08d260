//! Changing a file so that nothing in it is lost, whoever else writes and whenever the process dies.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// A larger file is refused: every test of the function would have to read it.
const LARGEST: u64 = 16 << 20;

/// The new contents for the old, or `None` to leave them.
type Change<'a> = dyn Fn(&[u8]) -> io::Result<Option<Vec<u8>>> + 'a;

/// A missing file reads as empty. No lock is needed, as a write replaces the file in one step.
pub(super) fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        Ok(file) if file.len() > LARGEST => {
            Err(io::Error::other(format!("the file is larger than {} MiB", LARGEST >> 20)))
        }
        _ => fs::read(path),
    }
}

/// Returns whether the file changed.
pub(super) fn update(path: &Path, change: &Change<'_>) -> io::Result<bool> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // The file itself is replaced, so its own lock would not last. Only Unix can lock a folder.
    let lock = if cfg!(unix) { File::open(folder) } else { File::create(folder.join(".lock")) }?;
    lock.lock()?;
    let Some(contents) = change(&read(path)?)? else { return Ok(false) };
    let draft = path.with_extension("tmp");
    let written =
        File::create(&draft).and_then(|mut file| file.write_all(&contents).and_then(|()| file.sync_all()));
    written
        .and_then(|()| fs::rename(&draft, path))
        .map(|()| true)
        .inspect_err(|_| drop(fs::remove_file(&draft)))
}
