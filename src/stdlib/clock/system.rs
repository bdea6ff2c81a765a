//! The clocks and the time zone of the operating system.

use super::Zone;
use jiff::{Timestamp, tz::TimeZone};

/// The seconds of processor time that the program has used.
pub fn processor_time() -> f64 {
    cpu_time::ProcessTime::now().as_duration().as_secs_f64()
}

/// The seconds since 1970.
pub fn now() -> i64 {
    Timestamp::now().as_second()
}

pub fn zone_at(time: i64) -> Zone {
    let nearest = if time < 0 { Timestamp::MIN } else { Timestamp::MAX };
    let zone = TimeZone::system();
    let rule = zone.to_offset_info(Timestamp::from_second(time).unwrap_or(nearest));
    Zone {
        offset: rule.offset().seconds().into(),
        is_summer: rule.dst().is_dst(),
        name: rule.abbreviation().into(),
    }
}
