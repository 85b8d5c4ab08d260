//! What stands for a reader or a writer.

use std::fmt;
use std::hash::Hasher;
use std::io::{self, BufRead, Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use super::domain::Domain;
use super::{Drawable, Size, Survey};
use crate::draw::Chooser;
use crate::support::lock;
use crate::value::{ListKind, Value};

/// The sizes of drawn chunks.
const CHUNK: std::ops::RangeInclusive<usize> = 1..=16;

/// What an argument of the type `impl Read`, `impl BufRead` or `impl Seek` is given: bytes that arrive in chunks.
///
/// ```
/// use std::io::Read;
///
/// let mut reader = morphcheck::arguments::Reader::new(b"hello", &[2]);
/// assert_eq!(reader.read(&mut [0; 8]).unwrap(), 2);
/// ```
#[derive(Clone, Default)]
pub struct Reader {
    /// All that it gives.
    pub bytes: Vec<u8>,
    /// The most that each read gives, in turn and over again. With none, a read gives all that fits.
    pub chunks: Vec<usize>,
    position: usize,
    /// Where the current chunk ends, and how many chunks have begun.
    end: usize,
    begun: usize,
}

impl Reader {
    /// A reader of these bytes, in chunks of these sizes.
    pub fn new(bytes: impl AsRef<[u8]>, chunks: &[usize]) -> Self {
        Self { bytes: bytes.as_ref().to_vec(), chunks: chunks.to_vec(), ..Self::default() }
    }

    #[inline]
    pub(super) fn in_drawn_chunks(bytes: Vec<u8>, chooser: &mut Chooser) -> Self {
        let count = chooser.below(3);
        chooser.note_limit("a reader has at most two sizes of chunk, each of at most 16 bytes");
        Self { bytes, chunks: (0..count).filter_map(|_| CHUNK.draw(chooser)).collect(), ..Self::default() }
    }
}

impl BufRead for Reader {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position >= self.end {
            let size = self
                .chunks
                .get(self.begun % self.chunks.len().max(1))
                .map_or(usize::MAX, |&size| size.max(1));
            (self.end, self.begun) = (self.position.saturating_add(size), self.begun + 1);
        }
        Ok(self.bytes.get(self.position..self.end.min(self.bytes.len())).unwrap_or_default())
    }

    #[inline]
    fn consume(&mut self, count: usize) {
        self.position = self.position.saturating_add(count);
    }
}

impl Read for Reader {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl Seek for Reader {
    #[inline]
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut cursor = io::Cursor::new(&self.bytes);
        cursor.set_position(self.position as u64);
        let position = cursor.seek(to)?;
        (self.position, self.end) = (position.try_into().unwrap_or(usize::MAX), 0);
        Ok(position)
    }
}

impl fmt::Debug for Reader {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Reader::new(b\"{}\", &{:?})", self.bytes.escape_ascii(), self.chunks)
    }
}

impl Drawable for Reader {
    #[inline]
    fn draw(chooser: &mut Chooser) -> Self {
        // Most readers are parsed as text, which few drawn bytes are.
        let bytes = if chooser.sometimes(3) || chooser.sometimes(2) {
            chooser.text().into()
        } else {
            Vec::draw(chooser)
        };
        Self::in_drawn_chunks(bytes, chooser)
    }

    #[inline]
    fn encode(&self) -> Value {
        let bytes = str::from_utf8(&self.bytes).map_or_else(|_| self.bytes.encode(), Value::text);
        let chunks = self.chunks.iter().map(|size| Domain::encode(&CHUNK, size)).collect();
        Value::named("Reader", &["bytes", "chunks"], vec![bytes, Value::List(ListKind::Items, chunks)])
    }

    #[inline]
    fn decode(value: &Value) -> Option<Self> {
        let (bytes, chunks) = (value.member("bytes")?, Vec::decode(value.member("chunks")?)?);
        let bytes = String::decode(bytes).map(String::into_bytes).or_else(|| Vec::decode(bytes))?;
        Some(Self { bytes, chunks, ..Self::default() })
    }

    #[inline]
    fn code(&self) -> String {
        format!("morphcheck::arguments::{self:?}")
    }

    #[inline]
    fn measure(&self, size: &mut Size) -> bool {
        size.leaves(self.bytes.len() + self.chunks.len())
    }

    #[inline]
    fn survey(survey: &mut Survey) {
        survey.is_new = true;
    }
}

/// What an argument of the type `impl Write` or `impl Hasher` is given. What it receives is part of the output.
///
/// ```
/// use std::io::Write;
///
/// let mut writer = morphcheck::arguments::Writer::new(Some(2));
/// assert_eq!(writer.write(b"hello").unwrap(), 2);
/// assert_eq!(writer.received(), b"he");
/// ```
pub struct Writer {
    limit: Option<usize>,
    /// Shared with generated code, as the function may keep or drop the writer.
    received: Arc<Mutex<Vec<u8>>>,
}

impl Writer {
    /// A writer whose `write` takes at most `limit` bytes at a time, as a pipe or a socket may.
    #[inline]
    pub fn new(limit: Option<usize>) -> Self {
        Self { limit, received: Arc::default() }
    }

    /// All that was written.
    #[inline]
    pub fn received(&self) -> Vec<u8> {
        self.buffer().clone()
    }

    /// A writer that sees all that this one receives.
    #[doc(hidden)]
    #[must_use]
    #[inline]
    pub fn watched(&self) -> Self {
        Self { limit: self.limit, received: Arc::clone(&self.received) }
    }

    #[inline]
    fn buffer(&self) -> MutexGuard<'_, Vec<u8>> {
        lock(&self.received)
    }
}

impl Clone for Writer {
    #[inline]
    fn clone(&self) -> Self {
        Self { limit: self.limit, received: Arc::new(self.received().into()) }
    }
}

impl Write for Writer {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.limit.map_or(bytes.len(), |limit| bytes.len().min(limit.max(1)));
        self.buffer().write(&bytes[..count])
    }

    #[inline]
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl fmt::Write for Writer {
    #[inline]
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.buffer().extend_from_slice(text.as_bytes());
        Ok(())
    }
}

impl Hasher for Writer {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.buffer().extend_from_slice(bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        let mut hasher = std::hash::DefaultHasher::new();
        hasher.write(&self.buffer());
        hasher.finish()
    }
}

impl fmt::Debug for Writer {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Writer::new({:?})", self.limit)
    }
}

from_parts! {
    impl Writer as Writer(limit: Option<super::foreign::Within<1, 16>>) {
        make = Some(Self::new(limit.map(|limit| limit.0 as usize))),
        parts = |writer| (writer.limit.map(|limit| super::foreign::Within(limit as i64)),),
        code = "morphcheck::arguments::Writer::new({limit})",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[crate::metamorphic(crate = crate, runtime = false, ensures(out == reader.bytes))]
    fn any_reads_give_all_the_bytes(mut reader: Reader, sizes: [std::num::NonZeroU8; 3]) -> Vec<u8> {
        let mut all = Vec::new();
        for size in sizes.iter().cycle() {
            let mut buffer = vec![0; size.get().into()];
            match reader.read(&mut buffer).unwrap() {
                0 => break,
                count => all.extend_from_slice(&buffer[..count]),
            }
        }
        all
    }

    #[test]
    fn a_reader_seeks_as_a_cursor_does() {
        let mut reader = Reader::new("abcdef", &[2]);
        assert_eq!(reader.seek(SeekFrom::End(-3)).unwrap(), 3);
        assert_eq!(reader.fill_buf().unwrap(), b"de");
        assert!(reader.seek(SeekFrom::Current(-4)).is_err());
        assert_eq!((reader.seek(SeekFrom::Start(9)).unwrap(), reader.fill_buf().unwrap()), (9, &[][..]));
    }
}
