//! Work on many threads, results in order, and only so many of them waiting.

use std::{
    collections::BTreeMap,
    sync::{Condvar, Mutex},
    thread,
};

/// While this many bytes of results wait behind a slow item, no new item is started.
const MAX_WAITING_BYTES: usize = 8 << 20;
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
    let items = Mutex::new(items.enumerate());
    let delivery =
        Mutex::new(Delivery { sink, next: 0, waiting: BTreeMap::new(), waiting_bytes: 0, failure: None });
    let has_room = Condvar::new();
    let take_item = || items.lock().expect(POISONED).next();
    let worker = || {
        while let Some((index, item)) = take_item() {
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
                state.waiting_bytes > MAX_WAITING_BYTES && state.failure.is_none()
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
