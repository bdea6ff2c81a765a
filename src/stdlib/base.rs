//! The basic functions, apart from those that load code.

use super::{functions, register};
use crate::{
    number,
    vm::{
        Args, Event, Fault, Gc, Iteration, NOTHING, Native, Outcome, Result, Table, Type, Unpacked, Value,
        Vm, one,
    },
};
use std::io::{self, Write};

functions! { FUNCTIONS:
    "assert" => assert,
    "collectgarbage" => collect_garbage,
    "error" => error,
    "getmetatable" => get_metatable,
    "ipairs" => |vm, args| iterate(vm, args, Event::Ipairs, &NEXT_ITEM, 0usize.into()),
    "pairs" => |vm, args| iterate(vm, args, Event::Pairs, &NEXT, Value::NIL),
    "pcall" => |vm, args| args.any(vm, 1).map(|_| vm.protected_call(args)),
    "print" => print,
    "rawequal" => |vm, args| one(args.any(vm, 1)? == args.any(vm, 2)?),
    "rawget" => |vm, args| one(args.table(vm, 1)?.get(args.any(vm, 2)?)),
    "rawlen" => raw_length,
    "rawset" => raw_set,
    "select" => select,
    "setmetatable" => set_metatable,
    "tonumber" => to_number,
    "type" => |vm, args| args.any(vm, 1).and_then(|value| vm.type_name(value)).and_then(one),
    "xpcall" => |vm, args| args.any(vm, 2).map(|_| vm.handled_call(args)),
}

static NEXT: Native = Native::new("next", next).iterating(Iteration::Pairs);
static NEXT_ITEM: Native = Native::new("?", next_item).iterating(Iteration::Items);
static TO_STRING: Native =
    Native::new("tostring", |vm, args| args.any(vm, 1).and_then(|it| to_string(vm, it)).and_then(one));

pub fn open(vm: &mut Vm, globals: Gc<Table>) -> Result<()> {
    register(vm, globals, &FUNCTIONS)?;
    [&NEXT, &TO_STRING]
        .into_iter()
        .try_for_each(|function| vm.set_field(globals, function.name, function))?;
    let version = vm.string("Lua 5.2")?;
    vm.set_field(globals, "_VERSION", version)
}

/// Where `print` and `io.stdout` write.
pub struct Output(pub Box<dyn Write>);

impl Default for Output {
    fn default() -> Self {
        Self(Box::new(io::stdout()))
    }
}

fn assert(vm: &mut Vm, args: Args) -> Result<Outcome> {
    match args.get(vm, 1) {
        value if value.is_truthy() && args.count() == 1 => one(value),
        value if value.is_truthy() => Ok(Outcome::Pushed(args.count())),
        _ => {
            // PUC Lua takes the message as a C string.
            let message = args.optional(vm, 2, Args::bytes)?;
            let message = message.as_deref().and_then(|text| text.split(|&byte| byte == 0).next());
            Err(vm.error(message.unwrap_or(b"assertion failed!")))
        }
    }
}

fn error(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (value, level) = (args.get(vm, 1), args.integer_or(vm, 2, 1)?);
    Err(match (usize::try_from(level), vm.coerce_to_string(value)?) {
        (Ok(level @ 1..), Some(message)) => vm.raise_at(vm.place_at(level), message.bytes()),
        _ => vm.raise(value),
    })
}

/// A collection cannot be divided, so steps save up for a whole one. That keeps a step in every turn
/// of a loop as cheap on average as it is in PUC Lua.
struct Stepping {
    multiplier: i64,
    saved_bytes: usize,
}

impl Default for Stepping {
    fn default() -> Self {
        Self { multiplier: 200, saved_bytes: 0 }
    }
}

/// Says whether the step ended in a collection.
fn step_collector(vm: &mut Vm, kibibytes: i64) -> Result<bool> {
    let allocated = vm.heap.allocated();
    let stepping = vm.extension::<Stepping>();
    let bytes = kibibytes.max(1).saturating_mul(1024).saturating_mul(stepping.multiplier.max(40)) / 100;
    stepping.saved_bytes = stepping.saved_bytes.saturating_add(bytes.try_into().unwrap_or(usize::MAX));
    if stepping.saved_bytes < allocated {
        return Ok(false);
    }
    stepping.saved_bytes = 0;
    vm.collect().and(Ok(true))
}

fn collect_garbage(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let option = args.optional(vm, 1, Args::bytes)?;
    let option = option.as_deref().unwrap_or(b"collect");
    let amount = args.integer_or(vm, 2, 0)?;
    match option {
        b"collect" => vm.collect()?,
        b"step" => return step_collector(vm, amount).and_then(one),
        b"count" => {
            let bytes = vm.heap.allocated();
            return vm.results([(bytes as f64 / 1024.0).into(), (bytes % 1024).into()]);
        }
        b"stop" | b"restart" => vm.heap.is_stopped = option == b"stop",
        b"isrunning" => return one(!vm.heap.is_stopped),
        b"setpause" => return one(std::mem::replace(&mut vm.heap.pause, amount.try_into().unwrap_or(0))),
        b"setstepmul" => return one(std::mem::replace(&mut vm.extension::<Stepping>().multiplier, amount)),
        b"setmajorinc" | b"generational" | b"incremental" => {}
        _ => {
            return Err(
                vm.bad_argument(1, format_args!("invalid option '{}'", String::from_utf8_lossy(option)))
            );
        }
    }
    one(0usize)
}

fn get_metatable(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let value = args.any(vm, 1)?;
    one(vm.metamethod(value, Event::Metatable).present().unwrap_or(vm.metatable_of(value).into()))
}

/// The second argument of a `setmetatable`.
#[inline(always)]
pub(super) fn metatable_argument(vm: &mut Vm, args: Args) -> Result<Option<Gc<Table>>> {
    match args.get(vm, 2) {
        value if value.as_table().is_some() || (value.is_nil() && args.count() >= 2) => Ok(value.as_table()),
        _ => Err(vm.bad_argument(2, "nil or table expected")),
    }
}

fn set_metatable(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (table, metatable) = (args.table(vm, 1)?.into(), metatable_argument(vm, args)?);
    if !vm.metamethod(table, Event::Metatable).is_nil() {
        return Err(vm.error("cannot change a protected metatable"));
    }
    vm.set_metatable(table, metatable);
    one(table)
}

#[inline(always)]
fn iterate(
    vm: &mut Vm,
    args: Args,
    event: Event,
    iterator: &'static Native,
    start: Value,
) -> Result<Outcome> {
    let object = args.get(vm, 1);
    let Some(handler) = vm.metamethod(object, event).present() else {
        args.table(vm, 1)?;
        return vm.results([iterator.into(), object, start]);
    };
    let top = vm.top();
    vm.results([handler, object])?;
    vm.call(1)?;
    vm.results([Value::NIL; 3])?;
    vm.truncate(top + 3);
    Ok(Outcome::Pushed(3))
}

fn next(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let table = args.table(vm, 1)?;
    let start = match args.get(vm, 2).present() {
        Some(key) => table.cursor_after(key).ok_or_else(|| vm.raise_text("invalid key to 'next'"))?,
        None => table.first_cursor(&mut vm.heap),
    };
    let mut cursor = start;
    let pair = table.next(&mut cursor);
    vm.charge(cursor - start)?;
    pair.map_or(one(Value::NIL), |(key, value)| vm.results([key, value]))
}

fn next_item(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let key = args.integer(vm, 2)?.wrapping_add(1);
    match args.table(vm, 1)?.get_integer(key).present() {
        Some(value) => vm.results([key.into(), value]),
        None => one(Value::NIL),
    }
}

fn print(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let name = vm.string(TO_STRING.name)?;
    let convert = vm.index(vm.globals.into(), name)?;
    vm.push(convert)?;
    for number in 1..=args.count() {
        let value = args.get(vm, number);
        let text = if convert == Value::from(&TO_STRING) {
            to_string(vm, value)?
        } else {
            vm.call_one(convert, &[value])?
        };
        let text = vm
            .coerce_to_string(text)?
            .ok_or_else(|| vm.error("'tostring' must return a string to 'print'"))?;
        if number > 1 {
            write_output(vm, b"\t")?;
        }
        write_output(vm, text.bytes())?;
    }
    write_output(vm, b"\n").and(NOTHING)
}

fn write_output(vm: &mut Vm, bytes: &[u8]) -> Result<()> {
    vm.charge(4)?;
    vm.charge_output(bytes.len())?;
    match vm.extension::<Output>().0.write_all(bytes) {
        // Nobody is reading any more, which ends a C program too.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Err(Fault::Exit),
        _ => Ok(()),
    }
}

fn raw_length(vm: &mut Vm, args: Args) -> Result<Outcome> {
    match args.get(vm, 1).unpack() {
        Unpacked::Table(table) => one(table.length(&mut vm.heap)?),
        Unpacked::String(string) => one(string.bytes().len()),
        _ => Err(vm.bad_argument(1, "table or string expected")),
    }
}

fn raw_set(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let (table, key, value) = (args.table(vm, 1)?, args.any(vm, 2)?, args.any(vm, 3)?);
    vm.raw_set(table, key, value).and(one(table))
}

fn select(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let count = args.count() as i64 - 1;
    if args.get(vm, 1).as_string().is_some_and(|string| string.bytes().starts_with(b"#")) {
        return one(count);
    }
    match args.integer(vm, 1)? {
        index @ 1.. => Ok(Outcome::Pushed((count - (index - 1).min(count)) as usize)),
        index @ ..=-1 if index >= -count => Ok(Outcome::Pushed(-index as usize)),
        _ => Err(vm.bad_argument(1, "index out of range")),
    }
}

fn to_number(vm: &mut Vm, args: Args) -> Result<Outcome> {
    if args.get(vm, 2).is_nil() {
        let value = args.any(vm, 1)?;
        return one(vm.coerce_to_number(value)?);
    }
    let (text, base) = (&*args.bytes(vm, 1)?, args.integer(vm, 2)?);
    if !(2..=36).contains(&base) {
        return Err(vm.bad_argument(2, "base out of range"));
    }
    vm.charge(text.len())?;
    let spaces =
        |bytes: &mut dyn Iterator<Item = &u8>| bytes.take_while(|&&byte| number::is_space(byte)).count();
    let text = &text[spaces(&mut text.iter())..];
    let (sign, digits) = match &text[..text.len() - spaces(&mut text.iter().rev())] {
        [b'-', digits @ ..] => (-1.0, digits),
        [b'+', digits @ ..] | digits => (1.0, digits),
    };
    let add_digit =
        |sum: f64, &byte: &u8| Some(sum * base as f64 + f64::from(char::from(byte).to_digit(base as u32)?));
    one(digits
        .iter()
        .try_fold(0.0, add_digit)
        .filter(|_| !digits.is_empty())
        .map(|magnitude| sign * magnitude))
}

/// Lua's `tostring`. It may run `__tostring`, whose result need not be a string.
pub fn to_string(vm: &mut Vm, value: Value) -> Result<Value> {
    if let Some(handler) = vm.metamethod(value, Event::ToString).present() {
        return vm.call_one(handler, &[value]);
    }
    match value.type_of() {
        Type::Number | Type::String => vm.coerce_to_string(value).map(Value::from),
        Type::Nil => vm.string("nil"),
        Type::Boolean => vm.string(if value.is_truthy() { "true" } else { "false" }),
        kind => {
            vm.charge(40)?;
            let identity = vm.identity(value);
            vm.string(format!("{}: 0x{identity:08x}", kind.name()))
        }
    }
}
