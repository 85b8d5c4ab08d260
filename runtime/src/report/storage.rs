//! The files that are kept in a package's `morphcheck/` folder: where they are, and what their texts share.

use std::fs::{self, File};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::support::CollectVec;

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Why a file can be neither read nor changed, and the line that shows it.
pub type Refusal = (usize, String);

/// The folder of the package. Where the tests run wins over where they were built, as a test archive may have moved.
pub(crate) fn package(built_in: Option<&str>) -> PathBuf {
    std::env::var_os("CARGO_MANIFEST_DIR").map_or(built_in.unwrap_or(".").into(), PathBuf::from)
}

/// The path of a generated module's file, relative to the package. `module` begins with the crate's name.
pub(crate) fn shown_path(package: &Path, kind: &str, target: &str, module: &str, extension: &str) -> String {
    let module = module.replace("r#", "");
    let parts: Vec<&str> = module
        .split("::")
        .skip(1)
        .map(|part| part.strip_prefix("metamorphic_").unwrap_or(part))
        .collect_vec();
    let (name, path) =
        (parts.join("."), |name: &str| format!("morphcheck/{kind}/{target}/{name}{extension}"));
    let portable = portable(&name);
    // Release 0.1.0 wrote even the names that Windows reserves.
    let is_taken = portable != name && cfg!(not(windows)) && package.join(path(&name)).exists();
    path(if is_taken { &name } else { &portable })
}

/// Adds a `-` to a name that Windows takes for a device, whatever follows its first dot. Git could not check it out there.
pub(super) fn portable(name: &str) -> String {
    let (first, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
    let is_device = matches!(
        first.to_ascii_lowercase().as_bytes(),
        b"aux" | b"con" | b"nul" | b"prn" | [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
    );
    [first, if is_device { "-" } else { "" }, rest].concat()
}

/// Each line with its end: LF, CRLF or a lone CR.
pub(crate) fn lines(file: &[u8]) -> impl Iterator<Item = &[u8]> {
    file.chunk_by(|&byte, &next| byte != b'\n' && (byte != b'\r' || next == b'\n'))
}

/// A line without its BOM, which joining two files can leave anywhere, and its surrounding space.
pub(crate) fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix(BOM).unwrap_or(line).trim_ascii()
}

pub(crate) fn refuse_utf16(file: &[u8]) -> Result<(), Refusal> {
    let is_utf16 = file.starts_with(b"\xFF\xFE") || file.starts_with(b"\xFE\xFF");
    if is_utf16 { Err((1, "the file is UTF-16; save it as UTF-8".to_owned())) } else { Ok(()) }
}

pub(crate) fn refuse_conflict(line: &str) -> Result<(), String> {
    let is_marker = matches!(line.get(..7), Some("<<<<<<<" | "=======" | ">>>>>>>" | "|||||||"));
    let problem = "a merge-conflict marker; delete the markers and keep both sides";
    if is_marker { Err(problem.to_owned()) } else { Ok(()) }
}

/// Whether this is the `format N` line. It is an error if N is not `known`.
pub(crate) fn is_format(line: &str, known: u64) -> Result<bool, String> {
    let rest = line.strip_prefix("format ").map(str::trim_start);
    match rest.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        Some(format) if format.parse() != Ok(known) => Err(format!(
            "format {format} is newer than this morphcheck, which reads format {known}; upgrade it"
        )),
        format => Ok(format.is_some()),
    }
}

/// A larger file is refused: every test of the function would have to read it.
const MAX_BYTES: u64 = 16 << 20;

/// Gives the new contents of a file from the old, or `None` to leave the file as it is.
type Change<'a> = dyn Fn(&[u8]) -> io::Result<Option<Vec<u8>>> + 'a;

/// A missing file reads as empty. No lock is needed, as a write replaces the file in one step.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(Vec::new()),
        Ok(file) if file.len() > MAX_BYTES => {
            Err(io::Error::other(format!("the file is larger than {} MiB", MAX_BYTES >> 20)))
        }
        _ => fs::read(path),
    }
}

/// Writes a file that others see whole or not at all.
pub(crate) fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    fs::write(&draft, text).and_then(|()| fs::rename(&draft, path))
}

/// Changes a file, and returns whether it changed. Nothing is lost if others write too, or the process dies.
pub(super) fn update(path: &Path, change: &Change<'_>) -> io::Result<bool> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // The file itself is replaced, so its own lock would not last. Only Unix can lock a folder, and a lock file in
    // this one would be committed.
    let lock = if cfg!(unix) {
        File::open(folder)
    } else {
        File::create(std::env::temp_dir().join("morphcheck.lock"))
    }?;
    lock.lock()?;
    let Some(contents) = change(&read(path)?)? else { return Ok(false) };
    let draft = path.with_extension("tmp");
    let write = |mut file: File| file.write_all(&contents).and_then(|()| file.sync_all());
    let replaced = File::create(&draft).and_then(write).and_then(|()| fs::rename(&draft, path));
    replaced.map(|()| true).inspect_err(|_| drop(fs::remove_file(&draft)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_file_has_the_name_of_a_device() {
        let path = |module| shown_path("nowhere".as_ref(), "models", "lib", module, ".txt");
        for (module, name) in [
            ("a::metamorphic_aux", "aux-"),
            ("a::metamorphic_Con", "Con-"),
            ("a::com1::metamorphic_f", "com1-.f"),
            ("a::b::metamorphic_nul", "b.nul"),
            ("a::metamorphic_console", "console"),
        ] {
            assert_eq!(path(module), format!("morphcheck/models/lib/{name}.txt"));
        }
    }
}
