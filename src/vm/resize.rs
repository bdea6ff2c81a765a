//! How large the two parts of a table are.
//!
//! The border that `#` finds among holes depends on the size of the array part, so the sizes, and
//! the moments at which they change, are those of PUC Lua.

use super::{
    Entry, Fault, Heap, Result, Table, Value,
    table::{IndexHeader, MAX_SCANNED, array_position, hash_part_size},
};
use std::{cell::Cell, ptr::NonNull, slice};

/// Neither part has more than `2 ^ this` slots, so sizes in bytes fit 32 bits.
const MAX_BITS: usize = 27;
/// An array part this large is not counted again merely because string keys came and went.
const WORTH_SKIPPING: usize = 1024;
/// With more keys than this, a hash part that has lost some gets more room than in PUC Lua. Nearly
/// full, it would otherwise be rebuilt each time that it swaps one key for another.
const WORTH_SLACK: usize = 256;

/// The room that a constructor reserves for `count` items: the count with its low bits rounded up.
#[inline(always)]
pub(super) fn constructor_size(count: usize) -> usize {
    if count <= 16 { count } else { count.next_multiple_of(1 << (count.ilog2() - 3)) }
}

impl Heap {
    fn too_many(&self) -> Fault {
        if self.room() < 1 << MAX_BITS { Fault::Memory } else { Fault::SystemMemory }
    }

    /// `size` slots that start with as many of `items` as fit, and are nil after them.
    #[inline(always)]
    pub(super) fn new_array_part(&mut self, items: &[Cell<Value>], size: usize) -> Result<*mut Value> {
        if size == 0 {
            return Ok(NonNull::dangling().as_ptr());
        } else if size > 1 << MAX_BITS {
            return Err(self.too_many());
        }
        let array = self.allocate(size * size_of::<Value>())?.cast::<Value>();
        let kept = items.len().min(size);
        // SAFETY: the fresh block has `size` slots, and `kept` is within both.
        unsafe {
            array.copy_from_nonoverlapping(items.as_ptr().cast(), kept);
            (kept..size).for_each(|position| array.add(position).write(Value::NIL));
        }
        Ok(array)
    }

    /// Room for `capacity` entries, which is 0 or a power of two.
    #[inline(always)]
    pub(super) fn new_hash_part(&mut self, capacity: usize) -> Result<*mut Entry> {
        if capacity == 0 {
            return Ok(NonNull::dangling().as_ptr());
        } else if capacity > 1 << MAX_BITS {
            return Err(self.too_many());
        }
        let entries = self.allocate(hash_part_size(capacity))?.cast::<Entry>();
        if capacity > MAX_SCANNED {
            // SAFETY: `hash_part_size` made room for the header and the index behind the entries.
            unsafe {
                let header = entries.add(capacity).cast::<IndexHeader>();
                header.write(IndexHeader { seed: self.seed, removed_end: Cell::new(0) });
                header.add(1).cast::<u32>().write_bytes(0, 2 * capacity);
            }
        }
        Ok(entries)
    }
}

/// Whole-number keys by magnitude: bucket `n` counts those above `2^(n-1)` and up to `2^n`.
struct Census([u32; MAX_BITS + 1]);

impl Census {
    fn add(&mut self, key: Value) -> bool {
        let position = array_position(key);
        let is_candidate = position < 1 << MAX_BITS;
        if is_candidate {
            self.0[(usize::BITS - position.leading_zeros()) as usize] += 1;
        }
        is_candidate
    }

    fn add_array(&mut self, table: &Table) {
        let dense = table.dense_items();
        let items = dense.unwrap_or(table.items());
        let mut start = 0;
        for (bucket, count) in self.0.iter_mut().enumerate() {
            let run = &items[start..items.len().min(1 << bucket)];
            let nils =
                if dense.is_some() { 0 } else { run.iter().filter(|item| item.get().is_nil()).count() };
            *count += (run.len() - nils) as u32;
            start += run.len();
            if start == items.len() {
                break;
            }
        }
    }

    /// The largest power of two that would be over half full, and the keys that it leaves out.
    fn best_array(&self) -> (usize, usize) {
        let total: u32 = self.0.iter().sum();
        let (mut size, mut inside, mut running) = (0, 0, 0);
        for (bucket, count) in self.0.iter().enumerate().take_while(|(bucket, _)| (1 << bucket) / 2 < total) {
            running += count;
            if running > (1 << bucket) / 2 {
                (size, inside) = (1 << bucket, running);
            }
        }
        (size, (total - inside) as usize)
    }
}

impl Table {
    /// Makes room for `new_key` in a full hash part.
    ///
    /// PUC Lua keeps its sizes if the key hashes to the slot of a removed one, and chooses new ones if
    /// not. Where both may happen, either is right.
    pub(super) fn rehash(&self, heap: &mut Heap, new_key: Value) -> Result<()> {
        let mut census = Census([0; MAX_BITS + 1]);
        let mut others = usize::from(!census.add(new_key));
        let mut live = 0;
        for entry in self.entries().iter().filter(|entry| !entry.value.get().is_nil()) {
            live += 1;
            others += usize::from(!census.add(entry.key.get()));
        }
        let removed = self.entries().len() - live;
        let keeps_sizes = removed > 0
            && (live == 0
                || self.likely_reuses_slot()
                || (others > live && self.items().len() >= WORTH_SKIPPING));
        let (array_size, mut fields) = if keeps_sizes {
            (self.items().len(), live + 1)
        } else {
            heap.charge(self.items().len() / 4)?;
            census.add_array(self);
            let (array_size, outside) = census.best_array();
            (array_size, others + outside)
        };
        if removed > 0 && fields > WORTH_SLACK {
            fields += fields / 4;
        }
        let capacity = if fields == 0 { 0 } else { fields.next_power_of_two() };
        self.resize(heap, array_size, if keeps_sizes { capacity.max(self.capacity()) } else { capacity })
    }

    /// A guess for a small table. PUC Lua's hash of numbers favours slot 0: with two slots it picks no
    /// other, and that holds the first key; with more, slot 0 is also the last to take a colliding key.
    fn likely_reuses_slot(&self) -> bool {
        let is_removed = |entry: &Entry| entry.value.get().is_nil();
        match self.entries() {
            entries if entries.len() > MAX_SCANNED => false,
            [first, _, .., last] => is_removed(first) || is_removed(last),
            entries => entries.first().is_some_and(is_removed),
        }
    }

    /// Makes the array part reach `size`, as the last items of a constructor do.
    pub fn reserve_items(&self, heap: &mut Heap, size: usize) -> Result<()> {
        if size > self.items().len() { self.resize(heap, size, self.capacity()) } else { Ok(()) }
    }

    /// `capacity` must be enough for the keys that the array part will not hold.
    fn resize(&self, heap: &mut Heap, array_size: usize, capacity: usize) -> Result<()> {
        let (old_array, old_size) = (self.array.get(), self.items().len());
        let (old_entries, old_used, old_capacity) =
            (self.entries.get(), self.entries().len(), self.capacity());
        // Everything that can fail comes first, so that a failure leaves the table whole.
        heap.charge(8 + 2 * old_used)?;
        let array =
            if array_size == old_size { old_array } else { heap.new_array_part(self.items(), array_size)? };
        self.entries.set(heap.new_hash_part(capacity)?);
        self.capacity_bits.set((usize::BITS - capacity.leading_zeros()) as u8);
        self.used.set(0);
        self.filter.set(0);
        self.array.set(array);
        self.array_size.set(array_size as u32);

        // SAFETY: the old parts are initialised this far, and stay allocated until released below.
        let (items, entries) = unsafe {
            (slice::from_raw_parts(old_array, old_size), slice::from_raw_parts(old_entries, old_used))
        };
        for (position, &item) in items.iter().enumerate().skip(array_size).filter(|(_, item)| !item.is_nil())
        {
            self.append((position + 1).into(), item);
        }
        for entry in entries.iter().filter(|entry| !entry.value.get().is_nil()) {
            match array_position(entry.key.get()) {
                position if position < array_size => self.set_item(position, entry.value.get()),
                _ => self.append(entry.key.get(), entry.value.get()),
            }
        }
        if array != old_array && self.dense_items().is_none() {
            self.recount_filled();
        }
        // SAFETY: the blocks were allocated with these sizes, and the table has let go of them.
        unsafe {
            heap.release(old_entries.cast(), hash_part_size(old_capacity));
            if array != old_array {
                heap.release(old_array.cast(), old_size * size_of::<Value>());
            }
        }
        Ok(())
    }
}
