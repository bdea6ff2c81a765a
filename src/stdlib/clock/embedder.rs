//! WebAssembly has no clocks and no time zone of its own, so these are the embedder's.

use super::Zone;
use std::cell::Cell;

const HALF_A_YEAR: i64 = 183 * super::DAY;

/// Where `os.clock`, `os.date` and `os.time` get the time in WebAssembly. All values are seconds.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// The time since 1970.
    pub now: fn() -> f64,
    /// The processor time used, from any starting point.
    pub processor_time: fn() -> f64,
    /// How far local time is ahead of UTC at a time since 1970.
    pub utc_offset: fn(f64) -> f64,
}

thread_local! {
    static CLOCK: Cell<Clock> = Cell::new(Clock { now: || 0.0, processor_time: || 0.0, utc_offset: |_| 0.0 });
}

/// Sets the clock of all states on this thread. Until then time stands still at the start of 1970 in
/// UTC, and `os.clock` gives 0.
pub fn set_clock(clock: Clock) {
    CLOCK.set(clock);
}

pub(super) fn processor_time() -> f64 {
    (CLOCK.get().processor_time)()
}

pub(super) fn now() -> i64 {
    (CLOCK.get().now)() as i64
}

pub(super) fn zone_at(time: i64) -> Zone {
    let offset_at = |time: i64| i64::from((CLOCK.get().utc_offset)(time as f64) as i32);
    let offset = offset_at(time);
    let name = if offset == 0 { "UTC".into() } else { super::format::offset_text(offset) };
    Zone { offset, is_summer: offset > offset_at(time - HALF_A_YEAR), name }
}
