//! The Gregorian calendar, for any year that C's `int` holds.

use super::{DAY, Zone};

/// A moment as a wall clock shows it.
pub struct Date {
    pub year: i64,
    /// From 1, as is the day.
    pub month: i64,
    pub day: i64,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
    /// From 0 for Sunday.
    pub weekday: i64,
    /// From 0.
    pub day_of_year: i64,
    pub zone: Zone,
}

/// The days from 1970 to the first of a month. Months beyond 1 to 12 run into other years.
pub fn days_before(year: i64, month: i64) -> i64 {
    // In a year that starts in March, the leap day comes last.
    let (year, month) = (year + (month - 3).div_euclid(12), (month - 3).rem_euclid(12));
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    365 * year + leap_days + (153 * month + 2) / 5 - 719_468
}

fn year_of(days: i64) -> i64 {
    let estimate = 1970 + (days * 400).div_euclid(146_097);
    estimate - 1 + (estimate..=estimate + 1).filter(|&year| days_before(year, 1) <= days).count() as i64
}

impl Date {
    pub fn new(time: i64, zone: Zone) -> Self {
        let (days, seconds) = ((time + zone.offset).div_euclid(DAY), (time + zone.offset).rem_euclid(DAY));
        let year = year_of(days);
        let month = (1..=12).rfind(|&month| days_before(year, month) <= days).unwrap_or(1);
        Self {
            year,
            month,
            day: days - days_before(year, month) + 1,
            hour: seconds / 3600,
            minute: seconds / 60 % 60,
            second: seconds % 60,
            weekday: (days + 4).rem_euclid(7),
            day_of_year: days - days_before(year, 1),
            zone,
        }
    }

    pub fn days_since_monday(&self) -> i64 {
        (self.weekday + 6) % 7
    }

    /// The year and the week of ISO 8601, where a week belongs to the year of its Thursday.
    pub fn iso_week(&self) -> (i64, i64) {
        let thursday = days_before(self.year, 1) + self.day_of_year - self.days_since_monday() + 3;
        let year = year_of(thursday);
        (year, (thursday - days_before(year, 1)) / 7 + 1)
    }
}
