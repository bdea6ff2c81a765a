//! Allocation, and the two budgets that it spends: memory and steps.
//!
//! Small blocks are bumped out of [pages](super::page); large ones come from the system allocator.
//! Nothing moves, and only the few objects that own Rust values have destructors.

use super::{
    Fault, Gc, Limits, Result,
    object::{Colour, Mark},
    page::{PAGE_SIZE, Page},
};
use std::{
    alloc::{self, Layout},
    hash::BuildHasher,
    ops::Range,
    ptr,
};

/// Collects at every safe point and gives each block an allocation of its own, so that tests and
/// sanitizers catch a value that the collector cannot see.
pub const STRESS: bool = cfg!(feature = "stress-collector");
/// Larger blocks do not go into pages.
const LARGEST_SMALL: usize = if STRESS { 0 } else { 8 << 10 };
/// A larger block that does not fit the current hole gets a page aside, so that holes are not wasted.
const LARGEST_HOLE_SEEKER: usize = 256;
/// Late enough that a manifest never collects.
const FIRST_COLLECTION: usize = 4 << 20;
const LEAST_GROWTH: usize = 256 << 10;
/// A collection marks all that lives, so a shorter pause would leave too little allocation to pay for it.
const LEAST_PAUSE: usize = 150;
const LINK_COST: i64 = 2;
/// Filling, copying, hashing or scanning this many bytes is one step.
pub const BYTES_PER_STEP: usize = 8;

pub struct Heap {
    hole: Range<*mut u8>,
    /// Work left before the step limit.
    pub(super) steps: i64,
    /// The extra steps that reaching into an object costs. In a large heap that is often a cache
    /// miss, and a script could chain nothing but those.
    pub(super) access_cost: usize,
    link_cost: i64,
    /// Set when enough has been allocated; the next safe point collects.
    pub(super) wants_collection: bool,
    pub(super) seed: u64,
    /// The rest of the page that medium blocks go to.
    aside: Range<*mut u8>,
    /// Pages that may have holes, and the page and line where the search for one goes on.
    pages: Vec<Page>,
    search: (usize, usize),
    /// Pages that the search must skip until the next collection.
    aside_pages: Vec<Page>,
    /// Pages that the last collection emptied.
    empty_pages: Vec<Page>,
    large: Vec<LargeBlock>,
    owners: Vec<Owner>,
    /// What survived the last collection, plus everything handed out since.
    allocated: usize,
    threshold: usize,
    /// Bytes in large blocks, and in Rust values that objects own.
    outside_pages: usize,
    limit: usize,
    /// How much the heap may grow between collections, as a percentage of what survived.
    pub pause: usize,
    pub is_stopped: bool,
}

/// The word before a large block holds its index in the list.
struct LargeBlock {
    start: *mut u64,
    layout: Layout,
    is_marked: bool,
}

/// An object with a destructor.
struct Owner {
    object: *mut u8,
    destroy: unsafe fn(*mut u8),
}

impl Heap {
    pub(super) fn new(limits: &Limits) -> Self {
        let limit = limits.memory;
        Self {
            hole: ptr::null_mut()..ptr::null_mut(),
            steps: limits.steps.try_into().unwrap_or(i64::MAX),
            access_cost: 0,
            link_cost: LINK_COST,
            wants_collection: STRESS,
            seed: foldhash::fast::RandomState::default().hash_one(0u8),
            aside: ptr::null_mut()..ptr::null_mut(),
            pages: Vec::new(),
            search: (0, 0),
            aside_pages: Vec::new(),
            empty_pages: Vec::new(),
            large: Vec::new(),
            owners: Vec::new(),
            allocated: 0,
            threshold: FIRST_COLLECTION.min(limit / 2),
            outside_pages: 0,
            limit,
            pause: 200,
            is_stopped: false,
        }
    }

    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        self.steps -= steps as i64;
        if self.steps < 0 { Err(Fault::Steps) } else { Ok(()) }
    }

    /// Pays for an instruction that leaves its fast path. The next backward jump or call checks the limit.
    #[inline(always)]
    pub(super) fn charge_slow_path(&mut self) {
        self.steps -= 3;
    }

    /// Pays in the same way for one access.
    #[inline(always)]
    pub fn charge_access(&mut self) {
        self.steps -= self.access_cost as i64;
    }

    /// Pays in the same way for going on to an `__index` or `__newindex` table, through a metatable.
    #[inline(always)]
    pub(super) fn charge_link(&mut self) {
        self.steps -= self.link_cost;
    }

    /// Pays for `count` reads of a table by library code, as for so many instructions.
    #[inline(always)]
    pub fn charge_reads(&mut self, count: usize) -> Result<()> {
        self.charge(count * (1 + self.access_cost))
    }

    /// The bytes in use, garbage included.
    pub fn allocated(&self) -> usize {
        self.allocated.saturating_sub(room_in(&self.hole) + room_in(&self.aside))
    }

    /// How many more bytes the memory limit allows.
    #[inline]
    pub fn room(&self) -> usize {
        self.limit
            .saturating_sub((self.pages.len() + self.aside_pages.len()) * PAGE_SIZE + self.outside_pages)
    }

    /// Uninitialised memory, aligned for any object. It lasts until a collection does not mark it.
    #[inline(always)]
    pub(super) fn allocate(&mut self, size: usize) -> Result<*mut u8> {
        let size = rounded(size);
        if !is_large(size) && size <= room_in(&self.hole) {
            return Ok(bump(&mut self.hole, size));
        }
        self.allocate_slowly(size)
    }

    /// Allocates `object`, with `tail` uninitialised bytes behind it. It is never dropped.
    #[inline(always)]
    pub(super) fn new_object<T>(&mut self, object: T, tail: usize) -> Result<Gc<T>> {
        let pointer = self.allocate(size_of::<T>() + tail)?.cast::<T>();
        // SAFETY: the block is fresh, large enough and aligned.
        unsafe {
            pointer.write(object);
            Ok(Gc::from_raw(pointer))
        }
    }

    /// Allocates an object that is dropped when it dies. `T` must start with its [`Mark`].
    pub(super) fn new_owner<T>(&mut self, object: T) -> Result<Gc<T>> {
        let object = self.new_object(object, 0)?;
        // SAFETY: `destroy` is only called with this object, once.
        let destroy = |object: *mut u8| unsafe { object.cast::<T>().drop_in_place() };
        self.owners.push(Owner { object: object.as_ptr().cast(), destroy });
        Ok(object)
    }

    /// Counts memory that an object owns outside the heap. Each collection counts it anew.
    pub(super) fn account(&mut self, size: usize) -> Result<()> {
        if size > self.room() {
            return Err(Fault::Memory);
        }
        self.outside_pages += size;
        self.spend(size)
    }

    fn spend(&mut self, size: usize) -> Result<()> {
        self.allocated += size;
        self.access_cost = (self.allocated >> 21).min(20);
        self.link_cost = LINK_COST + 3 * self.access_cost as i64;
        self.wants_collection |= self.allocated >= self.threshold;
        self.charge(size / BYTES_PER_STEP)
    }

    #[inline(never)]
    fn allocate_slowly(&mut self, size: usize) -> Result<*mut u8> {
        if is_large(size) {
            return self.allocate_large(size);
        }
        if size > LARGEST_HOLE_SEEKER && self.search.0 + 1 < self.pages.len() {
            if size > room_in(&self.aside) {
                let page = self.take_page()?;
                (self.aside, _) = page.hole_from(0).expect("a fresh page is one hole");
                self.aside_pages.push(page);
                self.spend(room_in(&self.aside))?;
            }
            return Ok(bump(&mut self.aside, size));
        }
        while size > room_in(&self.hole) {
            let (index, line) = self.search;
            if index == self.pages.len() {
                let page = self.take_page()?;
                self.pages.push(page);
            }
            match self.pages[index].hole_from(line) {
                Some((hole, end)) => {
                    (self.hole, self.search.1) = (hole, end);
                    self.spend(room_in(&self.hole))?;
                }
                None => self.search = (index + 1, 0),
            }
        }
        Ok(bump(&mut self.hole, size))
    }

    fn take_page(&mut self) -> Result<Page> {
        if PAGE_SIZE > self.room() {
            return Err(Fault::Memory);
        }
        self.empty_pages.pop().or_else(Page::take).ok_or(Fault::SystemMemory)
    }

    fn allocate_large(&mut self, size: usize) -> Result<*mut u8> {
        if size > self.room() {
            return Err(Fault::Memory);
        }
        let layout = Layout::array::<u64>(1 + size / 8).map_err(|_| Fault::SystemMemory)?;
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc::alloc(layout) }.cast::<u64>();
        if start.is_null() {
            return Err(Fault::SystemMemory);
        }
        self.list_large(LargeBlock { start, layout, is_marked: false });
        self.account(size)?;
        Ok(start.wrapping_add(1).cast())
    }

    fn list_large(&mut self, block: LargeBlock) {
        // SAFETY: the first word of the block is reserved for its index.
        unsafe { block.start.write(self.large.len() as u64) };
        self.large.push(block);
    }

    /// Frees a block early. Only large blocks are worth it.
    ///
    /// # Safety
    /// The block must come from `allocate(size)`, unless `size` is 0, and never be used again.
    pub(super) unsafe fn release(&mut self, block: *mut u8, size: usize) {
        let size = rounded(size);
        if !is_large(size) {
            return;
        }
        // SAFETY: the word before a large block is its index; the block that takes its place in
        // the list has such a word too.
        unsafe {
            let index = block.cast::<u64>().sub(1).read() as usize;
            self.large.swap_remove(index);
            if let Some(moved) = self.large.get(index) {
                moved.start.write(index as u64);
            }
        }
        self.outside_pages -= size;
        self.allocated -= size;
    }

    pub(super) fn start_marking(&mut self) {
        self.pages.append(&mut self.aside_pages);
        self.pages.iter_mut().for_each(Page::clear_marks);
    }

    /// # Safety
    /// The block must come from `allocate(size)`, unless `size` is 0.
    #[inline(always)]
    pub(super) unsafe fn mark(&mut self, block: *mut u8, size: usize) {
        let size = rounded(size);
        if is_large(size) {
            // SAFETY: the word before a large block is its index.
            self.large[unsafe { block.cast::<u64>().sub(1).read() } as usize].is_marked = true;
        } else if size > 0 {
            // SAFETY: a small block is inside a page.
            unsafe { Page::mark_lines(block, size) }
        }
    }

    /// Frees what was not marked. `owned` is the memory that the survivors hold outside the heap.
    pub(super) fn sweep(&mut self, colour: Colour, owned: usize) {
        // SAFETY: an owner starts with its mark, and its memory is not reused before the sweep ends.
        self.owners.retain(|owner| unsafe { &*owner.object.cast::<Mark>() }.has(colour));
        self.outside_pages = owned;
        for mut block in std::mem::take(&mut self.large) {
            if std::mem::take(&mut block.is_marked) {
                self.outside_pages += block.layout.size() - 8;
                self.list_large(block);
            }
        }
        let mut survived = self.outside_pages;
        self.empty_pages.extend(self.pages.extract_if(.., |page| {
            let marked = page.marked_bytes();
            survived += marked;
            marked == 0
        }));
        (self.hole.end, self.aside.end, self.search) = (self.hole.start, self.aside.start, (0, 0));

        // Near the limit, collect when half of what is left is gone, so that garbage alone cannot
        // reach it.
        let growth = (survived / 100).saturating_mul(self.pause.max(LEAST_PAUSE) - 100).max(LEAST_GROWTH);
        let growth = growth.min(self.limit.saturating_sub(survived) / 2);
        (self.allocated, self.threshold) = (survived, survived + growth);
        self.wants_collection = STRESS;
        self.empty_pages.truncate(growth / PAGE_SIZE + 1);
    }
}

#[inline(always)]
const fn rounded(size: usize) -> usize {
    size.saturating_add(7) & !7
}

#[inline(always)]
const fn is_large(size: usize) -> bool {
    size > LARGEST_SMALL
}

#[inline(always)]
fn room_in(hole: &Range<*mut u8>) -> usize {
    hole.end.addr() - hole.start.addr()
}

#[inline(always)]
fn bump(hole: &mut Range<*mut u8>, size: usize) -> *mut u8 {
    let block = hole.start;
    hole.start = block.wrapping_add(size);
    block
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: the object is dead, and this is its only entry in the list.
        unsafe { (self.destroy)(self.object) }
    }
}

impl Drop for LargeBlock {
    fn drop(&mut self) {
        // SAFETY: `allocate_large` allocated it with this layout.
        unsafe {
            if STRESS {
                self.start.cast::<u8>().write_bytes(0xFA, self.layout.size());
                std::hint::black_box(self.start);
            }
            alloc::dealloc(self.start.cast(), self.layout);
        }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        // Destructors run while the memory that they read is still there.
        self.owners.clear();
        for pages in [&mut self.pages, &mut self.aside_pages, &mut self.empty_pages] {
            pages.drain(..).rev().for_each(Page::give_back);
        }
    }
}
