//! `os.clock`, `os.date`, `os.difftime` and `os.time`: the part of `os` that a sandbox has too.

mod calendar;
mod format;
#[cfg_attr(target_family = "wasm", path = "embedder.rs")]
mod system;

#[cfg(target_family = "wasm")]
pub use system::{Clock, set_clock};

use super::{functions, register};
use crate::vm::{Args, Gc, Outcome, Result, Table, Value, Vm, one};
use calendar::Date;

const DAY: i64 = 24 * 3600;
/// The steps for one question to the system.
const SYSTEM_COST: usize = 150;
/// Further from 1970 than this, a year does not fit C's `int`.
const MAX_TIME: u64 = 67_768_036_191_676_799;

/// What a time zone says about one moment.
struct Zone {
    /// Seconds east of Greenwich.
    offset: i64,
    is_summer: bool,
    name: String,
}

functions! { FUNCTIONS:
    "clock" => |vm, _| vm.charge(SYSTEM_COST).and_then(|()| one(system::processor_time())),
    "date" => date,
    "difftime" => |vm, args| one(args.integer(vm, 1)? as f64 - args.integer_or(vm, 2, 0)? as f64),
    "time" => time,
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)
}

fn date(vm: &mut Vm, args: Args) -> Result<Outcome> {
    vm.charge(2 * SYSTEM_COST)?;
    let format = args.optional(vm, 1, Args::bytes)?;
    let format = format.as_deref().unwrap_or(b"%c");
    let time = args.optional(vm, 2, Args::integer)?.unwrap_or_else(system::now);
    if time.unsigned_abs() > MAX_TIME {
        return one(Value::NIL);
    }
    let (format, zone) = match format.strip_prefix(b"!") {
        Some(format) => (format, Zone { offset: 0, is_summer: false, name: "GMT".into() }),
        None => (format, system::zone_at(time)),
    };
    let date = Date::new(time, zone);
    if format != b"*t" {
        return vm.build_string(|vm| format::write(vm, format, &date)).and_then(one);
    }
    let table = vm.heap.new_table_with(0, 9)?;
    for (name, value) in [
        ("year", date.year),
        ("month", date.month),
        ("day", date.day),
        ("hour", date.hour),
        ("min", date.minute),
        ("sec", date.second),
        ("wday", date.weekday + 1),
        ("yday", date.day_of_year + 1),
    ] {
        vm.set_field(table, name, value)?;
    }
    vm.set_field(table, "isdst", date.zone.is_summer).and(one(table))
}

fn time(vm: &mut Vm, args: Args) -> Result<Outcome> {
    vm.charge(SYSTEM_COST)?;
    let Some(table) = args.optional(vm, 1, Args::table)? else { return one(system::now()) };
    vm.charge(3 * SYSTEM_COST)?;
    let field = |vm: &mut Vm, name: &str| vm.string(name).and_then(|key| vm.index(table.into(), key));
    let mut number = |name: &str, default: Option<i64>| {
        let value = field(vm, name).and_then(|value| vm.coerce_to_number(value))?;
        let value = value.map(|value| i64::from(value as i32)).or(default);
        value.ok_or_else(|| vm.error(format!("field '{name}' missing in date table")))
    };
    let seconds = number("sec", Some(0))? + 60 * number("min", Some(0))? + 3600 * number("hour", Some(12))?;
    let (day, month, year) = (number("day", None)?, number("month", None)?, number("year", None)?);
    let local = (calendar::days_before(year, month) + day - 1) * DAY + seconds;
    let is_summer = field(vm, "isdst")?.present().map(Value::is_truthy);
    one(Some(local - offset_of_local(local, is_summer)).filter(|time| time.unsigned_abs() <= MAX_TIME))
}

/// The offset of a wall clock that shows `local`. A time that a change of the clocks skips or
/// repeats is read by the earlier rule, unless the script says which it means.
fn offset_of_local(local: i64, is_summer: Option<bool>) -> i64 {
    let [before, after] = [local - DAY, local + DAY].map(system::zone_at);
    let holds = |zone: &Zone| system::zone_at(local - zone.offset).offset == zone.offset;
    let zone = if !holds(&before) && holds(&after) { after } else { before };
    zone.offset + is_summer.map_or(0, |is_summer| 3600 * (i64::from(is_summer) - i64::from(zone.is_summer)))
}
