//! WebAssembly has no clocks and no time zone of its own, so these are JavaScript's.

use super::Zone;
use js_sys::Date;
use std::sync::LazyLock;

const HALF_A_YEAR: i64 = 183 * super::DAY;

/// The seconds since this was first asked.
pub fn processor_time() -> f64 {
    static START: LazyLock<f64> = LazyLock::new(Date::now);
    let start = *START;
    (Date::now() - start) / 1000.0
}

/// The seconds since 1970.
pub fn now() -> i64 {
    (Date::now() / 1000.0) as i64
}

pub fn zone_at(time: i64) -> Zone {
    let offset_at =
        |time: i64| (Date::new(&(time as f64 * 1000.0).into()).get_timezone_offset() * -60.0) as i64;
    let offset = offset_at(time);
    let name = if offset == 0 { "UTC".into() } else { super::format::offset_text(offset) };
    Zone { offset, is_summer: offset > offset_at(time - HALF_A_YEAR), name }
}
