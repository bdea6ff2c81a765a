//! The bytes of the JSON being written, within the limit on output.

use crate::vm::{Fault, Result};
use std::io;

/// The most that the buffer grows beyond what it is asked for, so that it stays in the cache.
const MOST_SPARE: usize = 4096;

/// Adds to a vector that is kept somewhat longer than its contents. A short piece is then written as
/// a block of fixed size after one bounds check, and the limit is checked only when the vector grows.
pub(super) struct Buffer<'a> {
    home: &'a mut Vec<u8>,
    bytes: Vec<u8>,
    length: usize,
    /// The length that it had at first, and the length that it may reach.
    start: usize,
    end: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(home: &'a mut Vec<u8>, limit: usize) -> Self {
        let (length, bytes) = (home.len(), std::mem::take(home));
        Self { home, bytes, length, start: length, end: length.saturating_add(limit) }
    }

    /// How many bytes have been added.
    pub fn added(&self) -> usize {
        self.length - self.start
    }

    /// The next `length` bytes, of which the caller will use at least `least`.
    #[inline(always)]
    fn ahead(&mut self, length: usize, least: usize) -> Result<&mut [u8]> {
        if self.length + length > self.bytes.len() {
            self.grow(length, least)?;
        }
        Ok(&mut self.bytes[self.length..self.length + length])
    }

    #[cold]
    fn grow(&mut self, length: usize, least: usize) -> Result<()> {
        // The last byte may be a comma that is taken back.
        if self.length + least > self.end.saturating_add(1) {
            return Err(Fault::Output);
        }
        self.bytes.resize(self.length + length + self.added().min(MOST_SPARE), 0);
        Ok(())
    }

    /// Adds as many bytes of a block as `fill` says.
    #[inline(always)]
    pub fn block<const SIZE: usize>(&mut self, fill: impl FnOnce(&mut [u8; SIZE]) -> usize) -> Result<()> {
        self.length += fill(self.ahead(SIZE, 0)?.as_mut_array().expect("that size was asked for"));
        Ok(())
    }

    /// Adds `length` bytes, which `fill` must set.
    #[inline(always)]
    pub fn exactly(&mut self, length: usize, fill: impl FnOnce(&mut [u8])) -> Result<()> {
        fill(self.ahead(length, length)?);
        self.length += length;
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.exactly(bytes.len(), |target| target.copy_from_slice(bytes))
    }

    /// Takes back the last byte if it is `byte`, and says whether it was.
    #[inline(always)]
    pub fn pop_if(&mut self, byte: u8) -> bool {
        // Not `length -= usize::from(is_there)`: rustc 1.95 and 1.96 lose a comparison with a constant
        // that is both converted and branched on (in the MIR pass SimplifyComparisonIntegral).
        if self.bytes[self.length - 1] != byte {
            return false;
        }
        self.length -= 1;
        true
    }
}

/// Adds `value` to `out`, unless its JSON is longer than `limit`. Says whether it did.
pub fn serialize_within(
    value: &impl serde::Serialize,
    is_indented: bool,
    limit: usize,
    out: &mut Vec<u8>,
) -> bool {
    let start = out.len();
    let buffer = &mut Buffer::new(out, limit);
    let written = if is_indented {
        serde_json::to_writer_pretty(&mut *buffer, value)
    } else {
        serde_json::to_writer(&mut *buffer, value)
    };
    let fits = written.is_ok() && buffer.added() <= limit;
    if !fits {
        buffer.length = start;
    }
    fits
}

impl io::Write for Buffer<'_> {
    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.push(bytes).map(|()| bytes.len()).map_err(|_| io::ErrorKind::StorageFull.into())
    }

    #[inline(always)]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(bytes).map(drop)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        self.bytes.truncate(self.length);
        *self.home = std::mem::take(&mut self.bytes);
    }
}
