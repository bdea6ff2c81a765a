//! Tables: an array part, and a hash part that keeps its entries in the order they were added.
//!
//! Removing a key leaves its entry behind with a nil value, so positions are stable until the next
//! [resize](super::resize). Up to [`MAX_SCANNED`] entries are searched in order; beyond that an
//! index follows them in the same block.

use super::{Gc, Heap, Result, Value, object::Mark};
use std::{cell::Cell, ptr::NonNull, slice};

pub(super) const MAX_SCANNED: usize = 8;
/// The entries that an instruction's hint can name.
const HINTED: usize = 1 << u8::BITS;
const UNKNOWN: u32 = u32::MAX;

#[repr(C)]
pub struct Table {
    mark: Mark,
    pub(super) is_finalizable: Cell<bool>,
    /// The hash part has room for `2 ^ (this - 1)` entries, or for none at 0.
    pub(super) capacity_bits: Cell<u8>,
    /// Where `__index` was last found, for a table that serves as a metatable.
    pub(super) index_hint: Cell<u8>,
    /// Entries in use, removed ones included.
    pub(super) used: Cell<u32>,
    /// One bit for each key of the hash part. A clear bit proves a key absent, which is the usual
    /// answer for metamethods, inherited methods and new keys.
    pub(super) filter: Cell<u64>,
    pub(super) entries: Cell<*mut Entry>,
    pub(super) array: Cell<*mut Value>,
    pub(super) metatable: Cell<Option<Gc<Table>>>,
    pub(super) array_size: Cell<u32>,
    /// The array part is non-nil up to here and nil from here on; or `UNKNOWN` if it has holes.
    pub(super) filled: Cell<u32>,
}

#[repr(C)]
pub struct Entry {
    pub key: Cell<Value>,
    pub value: Cell<Value>,
}

/// The array position that `key` names, or a number beyond any array.
#[inline(always)]
pub(super) fn array_position(key: Value) -> usize {
    // Adding 2^52 leaves a small whole number in the low bits of the sum. Other types are NaNs.
    const SHIFT: f64 = (1u64 << 52) as f64;
    let shifted = key.as_float() + SHIFT;
    let position = shifted.to_bits().wrapping_sub(SHIFT.to_bits() + 1);
    if shifted - SHIFT == key.as_float() { position.try_into().unwrap_or(usize::MAX) } else { usize::MAX }
}

#[inline(always)]
pub(super) fn filter_bit(key: Value) -> u64 {
    1 << (key.bits().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 58)
}

/// Lies between the entries of a large hash part and its index.
#[repr(C)]
pub(super) struct IndexHeader {
    pub seed: u64,
    /// The entries from `HINTED` up to here are all removed ones. Those before are left out, so that
    /// a store through a hint need not keep this true.
    pub removed_end: Cell<u32>,
}

/// The bytes of a hash part: entries, then for a large one a header and two index slots an entry.
pub(super) const fn hash_part_size(capacity: usize) -> usize {
    capacity * size_of::<Entry>()
        + if capacity > MAX_SCANNED { size_of::<IndexHeader>() + 2 * capacity * size_of::<u32>() } else { 0 }
}

impl Heap {
    #[inline(always)]
    pub fn new_table(&mut self) -> Result<Gc<Table>> {
        let table = Table {
            mark: Mark::fresh(),
            is_finalizable: Cell::new(false),
            capacity_bits: Cell::new(0),
            index_hint: Cell::new(0),
            used: Cell::new(0),
            filter: Cell::new(0),
            entries: Cell::new(NonNull::dangling().as_ptr()),
            array: Cell::new(NonNull::dangling().as_ptr()),
            metatable: Cell::new(None),
            array_size: Cell::new(0),
            filled: Cell::new(0),
        };
        self.new_object(table, 0)
    }

    /// A table with room for `items` in its array part and `fields` in its hash part.
    #[inline(always)]
    pub fn new_table_with(&mut self, items: usize, fields: usize) -> Result<Gc<Table>> {
        let table = self.new_table()?;
        if items > 0 {
            table.array.set(self.new_array_part(&[], items)?);
            table.array_size.set(items as u32);
        }
        if fields > 0 {
            let capacity = fields.next_power_of_two();
            table.entries.set(self.new_hash_part(capacity)?);
            table.capacity_bits.set(capacity.ilog2() as u8 + 1);
        }
        Ok(table)
    }

    /// A table whose array part is exactly `items`.
    pub fn new_list(&mut self, items: &[Value]) -> Result<Gc<Table>> {
        let table = self.new_table_with(items.len(), 0)?;
        items.iter().enumerate().for_each(|(position, &item)| table.set_item(position, item));
        Ok(table)
    }
}

impl Table {
    #[inline(always)]
    pub fn metatable(&self) -> Option<Gc<Table>> {
        self.metatable.get()
    }

    /// The array part: keys 1 and up. The slice is stale once the table gains a key.
    #[inline(always)]
    pub fn items(&self) -> &[Cell<Value>] {
        // SAFETY: `array` points to `array_size` initialised values.
        unsafe { slice::from_raw_parts(self.array.get().cast(), self.array_size.get() as usize) }
    }

    /// The hash part in order, removed entries included. Stale once the table gains a key.
    #[inline(always)]
    pub fn entries(&self) -> &[Entry] {
        // SAFETY: `entries` points to `used` initialised entries.
        unsafe { slice::from_raw_parts(self.entries.get(), self.used.get() as usize) }
    }

    /// The items before the first nil, if the array part is known to hold no others.
    #[inline(always)]
    pub fn dense_items(&self) -> Option<&[Cell<Value>]> {
        self.items().get(..self.filled.get() as usize)
    }

    #[inline(always)]
    pub(super) fn capacity(&self) -> usize {
        ((1u64 << self.capacity_bits.get()) >> 1) as usize
    }

    /// The header and the index slots, each an entry's position plus one or else 0. The hash part
    /// must be a large one.
    #[inline(always)]
    fn index(&self) -> (&IndexHeader, &[Cell<u32>]) {
        let capacity = self.capacity();
        debug_assert!(capacity > MAX_SCANNED);
        // SAFETY: a hash part this large is laid out as `hash_part_size` says, and initialised.
        unsafe {
            let header = self.entries.get().add(capacity).cast::<IndexHeader>();
            (&*header, slice::from_raw_parts(header.add(1).cast(), 2 * capacity))
        }
    }

    /// The index slots, and the one to start from.
    #[inline(always)]
    fn index_for(&self, key: Value) -> (&[Cell<u32>], usize) {
        let (header, slots) = self.index();
        // Whole numbers differ only in their high bits, so those are folded down first.
        let mixed = (key.bits() ^ header.seed).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xD6E8_FEB8_6659_FD93);
        (slots, (mixed >> (64 - self.capacity_bits.get())) as usize)
    }

    /// The position of `key`'s entry.
    #[inline(always)]
    pub(super) fn find(&self, key: Value) -> Option<usize> {
        if self.filter.get() & filter_bit(key) == 0 { None } else { self.search(key) }
    }

    /// As `find`, for a key that may be zero. That is one key, with the sign that it was first given.
    #[inline(always)]
    fn find_equal(&self, key: Value) -> Option<usize> {
        if key.bits() << 1 == 0 { self.find_zero() } else { self.find(key) }
    }

    #[inline(never)]
    fn find_zero(&self) -> Option<usize> {
        self.find(Value::computed(0.0)).or_else(|| self.find(Value::computed(-0.0)))
    }

    #[inline]
    fn search(&self, key: Value) -> Option<usize> {
        let entries = self.entries();
        let matches = |entry: &Entry| entry.key.get().bits() == key.bits();
        if self.capacity() <= MAX_SCANNED {
            return entries.iter().position(matches);
        }
        let (slots, mut slot) = self.index_for(key);
        loop {
            let position = (slots[slot].get() as usize).wrapping_sub(1);
            if matches(entries.get(position)?) {
                return Some(position);
            }
            slot = (slot + 1) & (slots.len() - 1);
        }
    }

    /// The value of the entry at `hint`, if that entry has `key`.
    #[inline(always)]
    pub(super) fn at_hint(&self, hint: u8, key: Value) -> Option<&Cell<Value>> {
        let entry = self.entries().get(usize::from(hint))?;
        (entry.key.get().bits() == key.bits()).then_some(&entry.value)
    }

    /// The value of a string key, trying `hint` first and correcting it.
    #[inline(always)]
    pub(super) fn field(&self, key: Value, hint: &Cell<u8>) -> Option<&Cell<Value>> {
        self.at_hint(hint.get(), key).or_else(|| {
            let position = self.find(key)?;
            hint.set(position as u8);
            Some(&self.entries().get(position)?.value)
        })
    }

    #[inline(always)]
    pub(super) fn get_from_hash(&self, key: Value) -> Value {
        self.find_equal(key).map_or(Value::NIL, |position| self.entries()[position].value.get())
    }

    /// Stores into an entry, which may be a removed one.
    #[inline(always)]
    pub(super) fn set_entry(&self, position: usize, value: Value) {
        if self.entries()[position].value.replace(value).is_nil() && position >= HINTED {
            self.index().0.removed_end.update(|end| end.min(position as u32));
        }
    }

    /// Stores into the hash part, where that needs neither a metamethod nor more room nor a check of
    /// the key. Says whether it did.
    #[inline(always)]
    pub(super) fn set_in_hash(&self, key: Value, value: Value) -> bool {
        let is_raw = self.metatable().is_none();
        let is_usual_key = || key.is_object() || key.as_float().abs() > 0.0;
        match self.find(key) {
            Some(position) if !self.entries()[position].value.get().is_nil() || (is_raw && !key.is_nil()) => {
                self.set_entry(position, value)
            }
            None if is_raw && self.entries().len() < self.capacity() && is_usual_key() => {
                self.append(key, value)
            }
            _ => return false,
        }
        true
    }

    /// Lua's `rawget`.
    #[inline(always)]
    pub fn get(&self, key: Value) -> Value {
        match self.items().get(array_position(key)) {
            Some(item) => item.get(),
            None => self.get_from_hash(key),
        }
    }

    #[inline(always)]
    pub fn get_integer(&self, key: i64) -> Value {
        match usize::try_from(key.wrapping_sub(1)).ok().and_then(|position| self.items().get(position)) {
            Some(item) => item.get(),
            None => self.get_from_hash(key.into()),
        }
    }

    /// Stores into the array part, which must reach that far.
    #[inline(always)]
    pub fn set_item(&self, position: usize, value: Value) {
        let old = self.items()[position].replace(value);
        if old.is_nil() != value.is_nil() {
            let (filled, position) = (self.filled.get(), position as u32);
            let (before, after) =
                if old.is_nil() { (position, position + 1) } else { (position + 1, position) };
            self.filled.set(if filled == before { after } else { UNKNOWN });
        }
    }

    /// Works out `filled` after the array part changed wholesale.
    pub(super) fn recount_filled(&self) {
        let items = self.items();
        let filled = items.iter().position(|item| item.get().is_nil()).unwrap_or(items.len());
        let is_dense = items[filled..].iter().all(|item| item.get().is_nil());
        self.filled.set(if is_dense { filled as u32 } else { UNKNOWN });
    }

    /// Lua's `rawset`, for a key that is neither nil nor NaN.
    #[inline]
    pub fn set(&self, heap: &mut Heap, key: Value, value: Value) -> Result<()> {
        let position = array_position(key);
        if position < self.items().len() {
            self.set_item(position, value);
            return Ok(());
        }
        match self.find_equal(key) {
            Some(position) => self.set_entry(position, value),
            None if self.entries().len() < self.capacity() => self.append(key, value),
            None => return self.grow_and_set(heap, key, value),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn set_integer(&self, heap: &mut Heap, key: i64, value: Value) -> Result<()> {
        match usize::try_from(key.wrapping_sub(1)) {
            Ok(position) if position < self.items().len() => self.set_item(position, value),
            _ => self.set(heap, key.into(), value)?,
        }
        Ok(())
    }

    /// Copies the items with keys `first..=last` to the keys from `target`, if all of those hold
    /// values in the array part. Says whether they do.
    pub fn move_items(&self, heap: &mut Heap, first: i64, last: i64, target: i64) -> Result<bool> {
        let (count, filled) = (last + 1 - first, self.dense_items().map_or(0, <[_]>::len) as i64);
        let is_inside = count >= 0 && first.min(target) >= 1 && first.max(target) - 1 + count <= filled;
        if is_inside {
            heap.charge(count as usize / 8)?;
            let array = self.array.get();
            // SAFETY: both runs were just checked to be inside the array part.
            unsafe { array.add(first as usize - 1).copy_to(array.add(target as usize - 1), count as usize) };
        }
        Ok(is_inside)
    }

    #[inline(never)]
    fn grow_and_set(&self, heap: &mut Heap, key: Value, value: Value) -> Result<()> {
        self.rehash(heap, key)?;
        self.set(heap, key, value)
    }

    /// Adds an entry for a key that has none. The hash part must have room.
    #[inline(always)]
    pub(super) fn append(&self, key: Value, value: Value) {
        let (position, capacity) = (self.used.get(), self.capacity());
        assert!((position as usize) < capacity);
        // SAFETY: the block has room for `capacity` entries.
        unsafe {
            self.entries.get().add(position as usize).write(Entry { key: key.into(), value: value.into() })
        };
        self.used.set(position + 1);
        self.filter.set(self.filter.get() | filter_bit(key));
        if capacity > MAX_SCANNED {
            self.add_to_index(key, position);
        }
    }

    fn add_to_index(&self, key: Value, position: u32) {
        let (slots, mut slot) = self.index_for(key);
        while slots[slot].get() != 0 {
            slot = (slot + 1) & (slots.len() - 1);
        }
        slots[slot].set(position + 1);
    }

    /// Lua's `rawlen`. Where there are holes it finds the same border as PUC Lua, since mods rely on it.
    #[inline(always)]
    pub fn length(&self, heap: &mut Heap) -> Result<usize> {
        if let Some(length) = self.known_length() {
            return Ok(length);
        }
        let mut probes = 0;
        let border = self.find_border(&mut probes);
        heap.charge_reads(probes).map(|()| border)
    }

    #[inline(always)]
    pub(super) fn known_length(&self) -> Option<usize> {
        let (filled, size) = (self.filled.get(), self.array_size.get());
        (filled < size || (filled == size && self.used.get() == 0)).then_some(filled as usize)
    }

    #[inline(never)]
    pub(super) fn find_border(&self, probes: &mut usize) -> usize {
        let mut is_nil = |key: i64| {
            *probes += 1;
            self.get_integer(key).is_nil()
        };
        let size = self.items().len() as i64;
        let (mut present, mut absent) = (0, size);
        if size == 0 || !is_nil(size) {
            (present, absent) = (size, size + 1);
            while !is_nil(absent) {
                (present, absent) = (absent, absent * 2);
                if absent > i64::from(i32::MAX) {
                    // Keys made to double for ever: count from the start instead.
                    return (1..).take_while(|&key| !is_nil(key)).count();
                }
            }
        }
        while absent - present > 1 {
            let middle = (present + absent) / 2;
            *(if is_nil(middle) { &mut absent } else { &mut present }) = middle;
        }
        present as usize
    }

    /// The first pair at or after `cursor`, which then moves past it. Cursors start at 0.
    #[inline(always)]
    pub fn next(&self, cursor: &mut usize) -> Option<(Value, Value)> {
        let items = self.items();
        while let Some(item) = items.get(*cursor) {
            *cursor += 1;
            if !item.get().is_nil() {
                return Some(((*cursor).into(), item.get()));
            }
        }
        while let Some(entry) = self.entries().get(*cursor - items.len()) {
            *cursor += 1;
            if !entry.value.get().is_nil() {
                return Some((entry.key.get(), entry.value.get()));
            }
        }
        None
    }

    /// A cursor to start from. A large table remembers how far its removed entries reach, so that asking
    /// for its first pair after each removal is not quadratic. The next backward jump or call checks the limit.
    #[inline(always)]
    pub fn first_cursor(&self, heap: &mut Heap) -> usize {
        if self.entries().len() > HINTED { self.pass_removed(heap) } else { 0 }
    }

    #[inline(never)]
    fn pass_removed(&self, heap: &mut Heap) -> usize {
        let (items, entries, removed_end) = (self.items(), self.entries(), &self.index().0.removed_end);
        let hinted = entries[..HINTED].iter().map(|entry| &entry.value);
        let mut cursor = items.iter().chain(hinted).take_while(|value| value.get().is_nil()).count();
        heap.steps -= cursor as i64;
        if cursor == items.len() + HINTED {
            let known = HINTED.max(removed_end.get() as usize);
            let more = entries[known..].iter().take_while(|entry| entry.value.get().is_nil()).count();
            heap.steps -= more as i64;
            removed_end.set((known + more) as u32);
            cursor = items.len() + known + more;
        }
        cursor
    }

    /// The cursor just past `key`, if the table has or had that key, which is not nil.
    pub fn cursor_after(&self, key: Value) -> Option<usize> {
        let size = self.items().len();
        match array_position(key) {
            position if position < size => Some(position + 1),
            _ => self.find_equal(key).map(|position| size + position + 1),
        }
    }

    /// All pairs, in the order of `next`.
    pub fn pairs(&self) -> impl Iterator<Item = (Value, Value)> {
        let mut cursor = 0;
        std::iter::from_fn(move || self.next(&mut cursor))
    }
}

#[cfg(target_pointer_width = "64")]
const _: () = assert!(size_of::<Table>() == 48);
