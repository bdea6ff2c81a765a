//! Work on many threads, results in order, and only so many of them waiting.

use std::{
    collections::BTreeMap,
    iter,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

/// While this many bytes of results wait behind a slow item, no new item is started.
const MAX_WAITING_BYTES: usize = 8 << 20;
/// Finding an item takes system calls, so workers that took one at a time would often wait for each other.
const BATCH: usize = 8;

struct Delivery<T, E, Sink> {
    sink: Sink,
    next: usize,
    waiting: BTreeMap<usize, T>,
    waiting_bytes: usize,
    failure: Option<E>,
    has_panicked: bool,
}

impl<T, E, Sink> Delivery<T, E, Sink> {
    fn is_over(&self) -> bool {
        self.failure.is_some() || self.has_panicked
    }
}

/// A panic is passed on when the workers have ended, so a poisoned lock need not start another.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hands `sink` the result of `work` on each item, in order, until it fails. A panic in any of the three
/// stops all workers, and goes on in the caller.
pub(super) fn for_each<Item, T: Send, E: Send>(
    items: impl Iterator<Item = Item> + Send,
    jobs: usize,
    work: impl Fn(Item) -> T + Sync,
    size_of: impl Fn(&T) -> usize + Sync,
    sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let items = Mutex::new(items.fuse().enumerate());
    let delivery = Mutex::new(Delivery {
        sink,
        next: 0,
        waiting: BTreeMap::new(),
        waiting_bytes: 0,
        failure: None,
        has_panicked: false,
    });
    let has_room = Condvar::new();
    let take_batch = || Vec::from_iter(lock(&items).by_ref().take(BATCH));
    let work_until_done = || {
        for (index, item) in iter::repeat_with(take_batch).take_while(|batch| !batch.is_empty()).flatten() {
            let result = work(item);
            let mut guard = lock(&delivery);
            let state = &mut *guard;
            state.waiting_bytes += size_of(&result);
            state.waiting.insert(index, result);
            let was_full = state.waiting_bytes > MAX_WAITING_BYTES;
            while !state.is_over()
                && let Some(result) = state.waiting.remove(&state.next)
            {
                state.waiting_bytes -= size_of(&result);
                state.next += 1;
                state.failure = (state.sink)(result).err();
            }
            if was_full {
                has_room.notify_all();
            }
            let is_blocked = |state: &mut Delivery<T, E, _>| {
                // The item that all the others wait for may be this worker's next.
                state.waiting_bytes > MAX_WAITING_BYTES && state.next <= index && !state.is_over()
            };
            if has_room.wait_while(guard, is_blocked).unwrap_or_else(PoisonError::into_inner).is_over() {
                return;
            }
        }
    };
    let worker = || {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(work_until_done)) {
            lock(&delivery).has_panicked = true;
            has_room.notify_all();
            resume_unwind(panic);
        }
    };
    thread::scope(|scope| {
        // If the system has no more threads to give, those that started do the work.
        (1..jobs).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, worker));
        worker();
    });
    lock(&delivery).failure.take().map_or(Ok(()), Err)
}

#[test]
fn a_panic_does_not_leave_the_other_workers_waiting() {
    // The first item fails only once enough waits behind it to have blocked the other worker.
    let done = std::sync::atomic::AtomicUsize::new(0);
    let work = |item: usize| {
        while item == 0 && done.load(std::sync::atomic::Ordering::SeqCst) == 0 {
            thread::yield_now();
        }
        assert_ne!(item, 0);
        done.fetch_add(1, std::sync::atomic::Ordering::SeqCst);
    };
    let scan = || for_each(0..1000, 2, work, |()| 2 * MAX_WAITING_BYTES, |()| Ok::<_, ()>(()));
    assert!(catch_unwind(AssertUnwindSafe(scan)).is_err());
    assert!(done.into_inner() < 2 * BATCH);
}
