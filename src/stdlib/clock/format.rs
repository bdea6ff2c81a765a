//! The conversions of C99's `strftime`, in the C locale.

use super::calendar::Date;
use crate::vm::{Result, Vm};

const CONVERSION_COST: usize = 40;
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

/// Adds `date` to the string being built.
pub fn write(vm: &mut Vm, mut format: &[u8], date: &Date) -> Result<()> {
    while let Some(percent) = memchr::memchr(b'%', format) {
        vm.push_text(&format[..percent])?;
        vm.charge(CONVERSION_COST)?;
        let specifier = &format[percent + 1..];
        // The modifiers ask for a locale's other forms, of which C has none.
        let modifier = usize::from(match specifier {
            [b'E', letter, ..] => b"cCxXyY".contains(letter),
            [b'O', letter, ..] => b"deHImMSuUVwWy".contains(letter),
            _ => false,
        });
        let letter = specifier.get(modifier).copied().unwrap_or(0);
        if let Some(parts) = composite(letter) {
            write(vm, parts.as_bytes(), date)?;
        } else if let Some(text) = simple(letter, date) {
            vm.push_text(text.as_bytes())?;
        } else {
            let specifier = String::from_utf8_lossy(specifier);
            return Err(vm.bad_argument(1, format_args!("invalid conversion specifier '%{specifier}'")));
        }
        format = &specifier[modifier + 1..];
    }
    vm.push_text(format)
}

fn composite(letter: u8) -> Option<&'static str> {
    Some(match letter {
        b'c' => "%a %b %e %H:%M:%S %Y",
        b'D' | b'x' => "%m/%d/%y",
        b'F' => "%Y-%m-%d",
        b'n' => "\n",
        b'r' => "%I:%M:%S %p",
        b'R' => "%H:%M",
        b't' => "\t",
        b'T' | b'X' => "%H:%M:%S",
        _ => return None,
    })
}

fn simple(letter: u8, date: &Date) -> Option<String> {
    let (weekday, month) = (WEEKDAYS[date.weekday as usize], MONTHS[date.month as usize - 1]);
    let digits = |number: i64, width: usize| format!("{number:0width$}");
    Some(match letter {
        b'a' => weekday[..3].into(),
        b'A' => weekday.into(),
        b'b' | b'h' => month[..3].into(),
        b'B' => month.into(),
        b'C' => digits(date.year.div_euclid(100), 1),
        b'd' => digits(date.day, 2),
        b'e' => format!("{:2}", date.day),
        b'g' => digits(date.iso_week().0.rem_euclid(100), 2),
        b'G' => digits(date.iso_week().0, 1),
        b'H' => digits(date.hour, 2),
        b'I' => digits((date.hour + 11) % 12 + 1, 2),
        b'j' => digits(date.day_of_year + 1, 3),
        b'm' => digits(date.month, 2),
        b'M' => digits(date.minute, 2),
        b'p' => if date.hour < 12 { "AM" } else { "PM" }.into(),
        b'S' => digits(date.second, 2),
        b'u' => digits(date.days_since_monday() + 1, 1),
        b'U' => digits((date.day_of_year + 7 - date.weekday) / 7, 2),
        b'V' => digits(date.iso_week().1, 2),
        b'w' => digits(date.weekday, 1),
        b'W' => digits((date.day_of_year + 7 - date.days_since_monday()) / 7, 2),
        b'y' => digits(date.year.rem_euclid(100), 2),
        b'Y' => digits(date.year, 1),
        b'z' => offset_text(date.zone.offset),
        b'Z' => date.zone.name.clone(),
        b'%' => "%".into(),
        _ => return None,
    })
}

/// Seconds east of Greenwich, as `+hhmm`.
pub fn offset_text(offset: i64) -> String {
    format!("{:+05}", offset / 3600 * 100 + offset / 60 % 60)
}
