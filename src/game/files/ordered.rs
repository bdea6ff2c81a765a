//! Work on many threads, results in order, and only so many of them waiting.

use std::{
    collections::BTreeMap,
    iter,
    sync::{Condvar, Mutex},
    thread,
};

/// While this many bytes of results wait behind a slow item, no new item is started.
const MAX_WAITING_BYTES: usize = 8 << 20;
/// Finding an item takes system calls, so workers that took one at a time would often wait for each other.
const BATCH: usize = 8;
const POISONED: &str = "another worker panicked";

struct Delivery<T, E, Sink> {
    sink: Sink,
    next: usize,
    waiting: BTreeMap<usize, T>,
    waiting_bytes: usize,
    failure: Option<E>,
}

/// Hands `sink` the result of `work` on each item, in order, until it fails.
pub(super) fn for_each<Item, T: Send, E: Send>(
    items: impl Iterator<Item = Item> + Send,
    jobs: usize,
    work: impl Fn(Item) -> T + Sync,
    size_of: impl Fn(&T) -> usize + Sync,
    sink: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E> {
    let items = Mutex::new(items.fuse().enumerate());
    let delivery =
        Mutex::new(Delivery { sink, next: 0, waiting: BTreeMap::new(), waiting_bytes: 0, failure: None });
    let has_room = Condvar::new();
    let take_batch = || Vec::from_iter(items.lock().expect(POISONED).by_ref().take(BATCH));
    let worker = || {
        for (index, item) in iter::repeat_with(take_batch).take_while(|batch| !batch.is_empty()).flatten() {
            let result = work(item);
            let mut guard = delivery.lock().expect(POISONED);
            let state = &mut *guard;
            state.waiting_bytes += size_of(&result);
            state.waiting.insert(index, result);
            let was_full = state.waiting_bytes > MAX_WAITING_BYTES;
            while let (None, Some(result)) = (&state.failure, state.waiting.remove(&state.next)) {
                state.waiting_bytes -= size_of(&result);
                state.next += 1;
                state.failure = (state.sink)(result).err();
            }
            if was_full {
                has_room.notify_all();
            }
            let is_blocked = |state: &mut Delivery<T, E, _>| {
                // The item that all the others wait for may be this worker's next.
                state.waiting_bytes > MAX_WAITING_BYTES && state.next <= index && state.failure.is_none()
            };
            if has_room.wait_while(guard, is_blocked).expect(POISONED).failure.is_some() {
                return;
            }
        }
    };
    thread::scope(|scope| {
        // If the system has no more threads to give, those that started do the work.
        (1..jobs).for_each(|_| _ = thread::Builder::new().spawn_scoped(scope, worker));
        worker();
    });
    delivery.into_inner().expect(POISONED).failure.map_or(Ok(()), Err)
}
