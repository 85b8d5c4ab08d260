//! Reading files that people edit, and writing files without losing the old ones.

use std::borrow::Cow;
use std::fs;
use std::io::{Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// A larger file is refused.
const LARGEST: u64 = 2 << 30;

/// The text of a file, unzipped if it is zipped, and without a BOM.
pub fn read(path: &Path) -> Result<String> {
    let too_large = || format!("the file is larger than {} GiB", LARGEST >> 30);
    let limited = |source: &mut dyn Read, size: u64| {
        ensure!(size <= LARGEST, too_large());
        let mut bytes = Vec::with_capacity(size as usize + 1);
        ensure!(source.take(LARGEST + 1).read_to_end(&mut bytes)? as u64 <= LARGEST, too_large());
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

/// Writes a file in one step, so that a failure leaves the old one whole. A `.gz` file is zipped.
pub fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let mut bytes = Cow::from(text.as_bytes());
        if path.extension().is_some_and(|extension| extension == "gz") {
            let mut zip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
            bytes = zip.write_all(&bytes).and_then(|()| zip.finish())?.into();
        }
        // A link, a pipe or a device is to be written through.
        if fs::symlink_metadata(path).is_ok_and(|known| !known.is_file()) {
            return fs::write(path, bytes);
        }
        let folder = path.parent().unwrap_or("".as_ref());
        fs::create_dir_all(folder)?;
        let mut draft =
            tempfile::Builder::new().make_in(folder.join("."), |draft| fs::File::create_new(draft))?;
        draft.write_all(&bytes)?;
        draft.persist(path).map(drop).map_err(|failed| failed.error)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
