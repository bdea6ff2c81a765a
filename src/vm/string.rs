//! Strings. All of them are interned, so equality and table look-ups never read their bytes.

use super::{Fault, Gc, Result, Value, Vm, heap::BYTES_PER_STEP, object::Mark};
use crate::{
    bytecode::{ByteHasher, spread},
    number,
};
use std::{
    cell::Cell,
    ops::{Deref, Range},
    slice,
};

/// The bytes follow this header.
#[repr(C)]
pub struct Str {
    pub(super) mark: Mark,
    /// A fact about the bytes that a higher layer has worked out and wants to keep; 0 at first.
    pub note: Cell<u8>,
    /// The length of the `file:line: ` that the VM put at the start of an error message, or 0. It stays
    /// with the string, however a script passes that on.
    pub(super) place_length: Cell<u8>,
    hash: u32,
    length: u32,
}

impl Str {
    pub const HEAD: usize = 20;
}

impl Gc<Str> {
    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `intern` put `length` bytes behind the header, and they never change.
        unsafe { slice::from_raw_parts(self.tail(), self.length as usize) }
    }

    /// The first bytes, padded with spaces. Copying a fixed number is far quicker than a short `memcpy`.
    #[inline(always)]
    pub fn head(&self) -> &[u8; Str::HEAD] {
        // SAFETY: `intern` initialised at least this many bytes behind the header.
        unsafe { &*self.tail() }
    }

    pub(super) fn size(self) -> usize {
        size_of::<Str>() + Str::HEAD.max(self.length as usize)
    }
}

/// A handle to a string that stands for its bytes.
#[derive(Clone, Copy)]
pub struct Bytes(pub Gc<Str>);

impl Deref for Bytes {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        self.0.bytes()
    }
}

/// The set of a state's strings.
#[derive(Default)]
pub(super) struct Interner {
    pub strings: hashbrown::HashTable<Gc<Str>>,
    pub hasher: ByteHasher,
}

impl Interner {
    /// The memory that each string costs here, at worst.
    pub const OVERHEAD: usize = 20;

    /// The string of `bytes`, if there is one.
    #[inline(always)]
    pub fn find(&self, bytes: &[u8], hash: u32) -> Option<Gc<Str>> {
        self.strings.find(spread(hash), |known| known.hash == hash && known.bytes() == bytes).copied()
    }

    pub fn reserve(&mut self, additional: usize) {
        self.strings.reserve(additional, |string| spread(string.hash));
    }

    /// Gives back the room of a set that was once far larger.
    pub fn shrink(&mut self) {
        let wanted = (4 * self.strings.len()).max(1 << 14);
        if self.strings.capacity() > 2 * wanted {
            self.strings.shrink_to(wanted, |string| spread(string.hash));
        }
    }
}

impl Vm {
    pub fn intern(&mut self, bytes: &[u8]) -> Result<Gc<Str>> {
        self.intern_hashed(bytes, self.interner.hasher.hash(bytes))
    }

    #[inline(always)]
    pub(super) fn intern_hashed(&mut self, bytes: &[u8], hash: u32) -> Result<Gc<Str>> {
        debug_assert_eq!(hash, self.interner.hasher.hash(bytes));
        self.heap.charge(2 + self.heap.access_cost + bytes.len() / (2 * BYTES_PER_STEP))?;
        if let Some(known) = self.interner.find(bytes, hash) {
            return Ok(known);
        }
        self.check_length(bytes.len())?;
        if self.interner.strings.len() % 256 == 255 {
            self.heap.account(256 * Interner::OVERHEAD)?;
        }
        let header = Str {
            mark: Mark::fresh(),
            note: Cell::new(0),
            place_length: Cell::new(0),
            hash,
            length: bytes.len() as u32,
        };
        let string = self.heap.new_object(header, Str::HEAD.max(bytes.len()))?;
        // SAFETY: the block has room for the bytes behind the header.
        unsafe {
            string.tail::<[u8; Str::HEAD]>().write([b' '; Str::HEAD]);
            string.tail::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        self.interner.strings.insert_unique(spread(hash), string, |string| spread(string.hash));
        Ok(string)
    }

    #[inline]
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> Result<Value> {
        self.intern(bytes.as_ref()).map(Value::from)
    }

    #[inline(always)]
    fn check_length(&self, length: usize) -> Result<()> {
        if length <= i32::MAX as usize { Ok(()) } else { Err(self.too_large(length)) }
    }

    /// The fault for a block that is beyond what the VM can represent.
    pub(super) fn too_large(&self, size: usize) -> Fault {
        if size > self.heap.room() { Fault::Memory } else { Fault::SystemMemory }
    }

    /// Makes a string of what `write` adds to [`Vm::text`]. Builds may nest, as in a `gsub` callback;
    /// they share one buffer, so the memory limit sees them all.
    #[inline]
    pub fn build_string(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Value> {
        self.build_then(write, Self::intern)
    }

    /// Joins the strings and numbers in `slots`. A long first one is not hashed again, since it is usually
    /// a text that grows piece by piece.
    #[inline]
    pub(super) fn join(&mut self, mut slots: Range<usize>) -> Result<Value> {
        let first = self.stack.slots[slots.start].as_string();
        self.build_then(
            |vm| slots.try_for_each(|slot| vm.push_text_of(vm.stack.slots[slot]).map(drop)),
            |vm, bytes| match first.filter(|first| first.bytes().len() > ByteHasher::BLOCK) {
                Some(first) => vm.intern_longer(first, bytes),
                None => vm.intern(bytes),
            },
        )
    }

    /// Interns `bytes`, which start with those of `start`.
    #[inline(never)]
    fn intern_longer(&mut self, start: Gc<Str>, bytes: &[u8]) -> Result<Gc<Str>> {
        self.intern_hashed(bytes, self.interner.hasher.extend(start.hash, start.bytes().len(), bytes))
    }

    #[inline(always)]
    fn build_then(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<()>,
        intern: impl FnOnce(&mut Self, &[u8]) -> Result<Gc<Str>>,
    ) -> Result<Value> {
        let start = self.text.len();
        let written = write(self);
        let mut text = std::mem::take(&mut self.text);
        let string = written.and_then(|()| intern(self, &text[start..]));
        text.truncate(start);
        self.text = text;
        string.map(Value::from)
    }

    /// Pays for `length` more bytes of [`Vm::text`], and makes room for them.
    #[inline]
    pub fn reserve_text(&mut self, length: usize) -> Result<()> {
        self.reserve_text_unpaid(length)?;
        self.heap.charge(1 + length / BYTES_PER_STEP)
    }

    #[inline]
    pub fn reserve_text_unpaid(&mut self, length: usize) -> Result<()> {
        if length > self.text.capacity() - self.text.len() { self.grow_text(length) } else { Ok(()) }
    }

    #[cold]
    fn grow_text(&mut self, length: usize) -> Result<()> {
        let total = self.text.len().saturating_add(length);
        self.check_length(total)?;
        if total > self.heap.room() {
            return Err(Fault::Memory);
        }
        let wanted = (2 * self.text.capacity()).min(self.heap.room()).max(total).max(256);
        self.text.try_reserve_exact(wanted - self.text.len()).map_err(|_| Fault::SystemMemory)
    }

    #[inline]
    pub fn push_text(&mut self, bytes: &[u8]) -> Result<()> {
        self.reserve_text(bytes.len())?;
        self.text.extend_from_slice(bytes);
        Ok(())
    }

    /// Adds a string or a number to [`Vm::text`]. Says whether the value was one.
    #[inline]
    pub fn push_text_of(&mut self, value: Value) -> Result<bool> {
        if let Some(string) = value.as_string() {
            self.push_text(string.bytes())?;
        } else if let Some(number) = value.as_number() {
            self.reserve_text(24)?;
            // Digits beyond a short whole number's take far longer to work out.
            self.heap.charge(if number == f64::from(number as i32) { 2 } else { 60 })?;
            number::write(number, &mut self.text);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// The value as a string, if it is a string or a number.
    pub fn coerce_to_string(&mut self, value: Value) -> Result<Option<Gc<Str>>> {
        if value.as_number().is_none() {
            return Ok(value.as_string());
        }
        Ok(self.build_string(|vm| vm.push_text_of(value).map(drop))?.as_string())
    }

    /// The value as a number, if it is a number or a string that reads as one.
    #[inline]
    pub fn coerce_to_number(&mut self, value: Value) -> Result<Option<f64>> {
        let Some(string) = value.as_string() else { return Ok(value.as_number()) };
        self.heap.charge(8 + 2 * string.bytes().len())?;
        Ok(number::parse(string.bytes(), self.dialect).map(|number| Value::from(number).as_float()))
    }
}
