//! The pages that small objects live in.
//!
//! A page is divided into lines. The collector marks the lines that live objects touch, and the runs
//! of unmarked lines are the holes that allocation fills next. Dead objects are never visited.

use std::{
    alloc::{self, Layout},
    cell::RefCell,
    ops::Range,
    ptr::NonNull,
};

pub const PAGE_SIZE: usize = 32 << 10;
pub const LINE_SIZE: usize = 64;
const LINES: usize = PAGE_SIZE / LINE_SIZE;
/// The page starts with its marks, one byte a line.
const FIRST_LINE: usize = LINES / LINE_SIZE;
const LAYOUT: Layout = match Layout::from_size_align(PAGE_SIZE, PAGE_SIZE) {
    Ok(layout) => layout,
    Err(_) => panic!(),
};
/// How many pages a thread keeps for its next state, so that short runs never ask the allocator.
const SPARE_PAGES: usize = 32;

thread_local! {
    static SPARE: RefCell<Vec<Page>> = const { RefCell::new(Vec::new()) };
}

/// Aligned to its size, so an object's address leads to its page.
pub struct Page(NonNull<u8>);

impl Page {
    /// A page with no line marked, or `None` if the system has no memory.
    pub fn take() -> Option<Self> {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop()).ok().flatten();
        // SAFETY: the layout is not empty.
        let mut page = spare.or_else(|| NonNull::new(unsafe { alloc::alloc(LAYOUT) }).map(Self))?;
        page.clear_marks();
        Some(page)
    }

    pub fn give_back(self) {
        // While the thread is ending there is no pool, and the page is simply freed.
        _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < SPARE_PAGES {
                spare.push(self);
            }
        });
    }

    pub fn clear_marks(&mut self) {
        // SAFETY: the marks are inside the page, and no object overlaps them.
        unsafe { self.0.write_bytes(0, LINES) }
    }

    fn marks(&self) -> &[u8; LINES] {
        // SAFETY: `take` initialised the marks, and they change only during marking.
        unsafe { self.0.cast().as_ref() }
    }

    pub fn marked_bytes(&self) -> usize {
        self.marks().iter().map(|&mark| u32::from(mark)).sum::<u32>() as usize * LINE_SIZE
    }

    /// The first run of unmarked lines at or after `line`: its memory, and the line after it.
    pub fn hole_from(&self, line: usize) -> Option<(Range<*mut u8>, usize)> {
        let (marks, line) = (self.marks(), line.max(FIRST_LINE));
        let first = line + memchr::memchr(0, &marks[line..])?;
        let end = memchr::memchr(1, &marks[first..]).map_or(LINES, |length| first + length);
        let address = |line: usize| self.0.as_ptr().wrapping_add(line * LINE_SIZE);
        Some((address(first)..address(end), end))
    }

    /// # Safety
    /// The block must be inside a page, and not be empty.
    #[inline(always)]
    pub unsafe fn mark_lines(block: *mut u8, size: usize) {
        let offset = block.addr() % PAGE_SIZE;
        let (first, last) = (offset / LINE_SIZE, (offset + size - 1) / LINE_SIZE);
        // SAFETY: the page starts `offset` before the block, and has a mark for each of its lines.
        unsafe {
            let marks = block.sub(offset);
            *marks.add(first) = 1;
            *marks.add(last) = 1;
            if last > first + 1 {
                marks.add(first).write_bytes(1, last - first);
            }
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        // SAFETY: `take` allocated it with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), LAYOUT) }
    }
}
