//! Reads files that users may have edited, and replaces files atomically.

use std::borrow::Cow;
use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

const MAX_FILE_SIZE: u64 = 2 << 30;

/// Reads a UTF-8 file, decompressing it if it is gzipped and removing any byte order mark.
pub fn read(path: &Path) -> Result<String> {
    let too_large = || format!("the file is larger than {} GiB", MAX_FILE_SIZE >> 30);
    let limited = |source: &mut dyn Read, size: u64| {
        ensure!(size <= MAX_FILE_SIZE, too_large());
        let mut bytes = Vec::with_capacity(size as usize + 1);
        ensure!(source.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)? as u64 <= MAX_FILE_SIZE, too_large());
        Ok(bytes)
    };
    let mut bytes = limited(&mut fs::File::open(path)?, fs::metadata(path)?.len())?;
    if bytes.starts_with(b"\x1F\x8B") {
        bytes = limited(&mut flate2::read::MultiGzDecoder::new(&bytes[..]), 0)?;
    }
    if bytes.starts_with(b"\xFF\xFE") || bytes.starts_with(b"\xFE\xFF") {
        bail!("the file is UTF-16; save it as UTF-8");
    }
    if bytes.starts_with(b"\xEF\xBB\xBF") {
        bytes.drain(..3);
    }
    String::from_utf8(bytes).context("the file is not UTF-8")
}

/// Fails early, before long work, if [`replace`] could not write this file. It leaves nothing behind.
pub fn ensure_writable(path: &Path) -> Result<()> {
    let whole = std::path::absolute(path)?;
    let known = whole.ancestors().find(|part| part.exists()).unwrap_or(&whole);
    let attempt = match known.parent() {
        _ if known != whole => tempfile::tempfile_in(known).map(drop),
        Some(folder) if known.is_file() && !known.is_symlink() => tempfile::tempfile_in(folder).map(drop),
        _ if known.is_dir() => Err(std::io::ErrorKind::IsADirectory.into()),
        _ => Ok(()),
    };
    attempt.with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file atomically, so that a failure leaves the old contents intact. A `.gz` file is compressed.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut bytes = Cow::from(text.as_bytes());
        if path.extension().is_some_and(|extension| extension == "gz") {
            let mut zip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
            bytes = zip.write_all(&bytes).and_then(|()| zip.finish())?.into();
        }
        // Write to a symlink, a pipe or a device directly, because a rename would replace it.
        if fs::symlink_metadata(path).is_ok_and(|known| !known.is_file()) {
            return fs::write(path, bytes);
        }
        let folder = path.parent().unwrap_or("".as_ref());
        fs::create_dir_all(folder)?;
        let mut temporary = tempfile::Builder::new()
            .make_in(folder.join("."), |temporary| fs::File::create_new(temporary))?;
        temporary.write_all(&bytes)?;
        temporary.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
