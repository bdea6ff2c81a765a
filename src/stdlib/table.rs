//! The `table` library. As in Lua 5.2, it honours `__len` but reads and writes raw.

use super::{functions, register, sort::sort};
use crate::vm::{Args, Gc, NOTHING, Outcome, Result, Table, Value, Vm, one};

functions! { FUNCTIONS:
    "concat" => concat,
    "insert" => insert,
    "maxn" => largest_key,
    "pack" => pack,
    "remove" => remove,
    "sort" => sort,
    "unpack" => unpack,
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)?;
    vm.set_field(vm.globals, "unpack", vm.get_field(library, "unpack"))
}

/// `#table`, which may run `__len`.
#[inline(always)]
pub(super) fn length(vm: &mut Vm, table: Gc<Table>) -> Result<i64> {
    if table.metatable().is_none() {
        return Ok(table.length(&mut vm.heap)? as i64);
    }
    let length = vm.length_of(table.into())?;
    let length = vm.coerce_to_number(length)?.ok_or_else(|| vm.error("object length is not a number"))?;
    Ok((length as i32).into())
}

/// Moves the items `first..=last` one place up or down.
fn shift(vm: &mut Vm, table: Gc<Table>, first: i64, last: i64, is_up: bool) -> Result<()> {
    let mut step = |key: i64| {
        vm.heap.charge_reads(3)?;
        table.set_integer(&mut vm.heap, if is_up { key + 1 } else { key - 1 }, table.get_integer(key))
    };
    if is_up { (first..=last).rev().try_for_each(&mut step) } else { (first..=last).try_for_each(&mut step) }
}

fn insert(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let table = args.table(vm, 1)?;
    let end = length(vm, table)? + 1;
    let position = match args.count() {
        2 => end,
        3 => args.integer(vm, 2)?,
        _ => return Err(vm.error("wrong number of arguments to 'insert'")),
    };
    if args.count() == 3 && !(1..=end).contains(&position) {
        return Err(vm.bad_argument(2, "position out of bounds"));
    } else if position < end {
        // The first move may grow the table; the others are often one block.
        shift(vm, table, end - 1, end - 1, true)?;
        if !table.move_items(&mut vm.heap, position, end - 2, position + 1)? {
            shift(vm, table, position, end - 2, true)?;
        }
    }
    let value = args.get(vm, args.count());
    table.set_integer(&mut vm.heap, position, value).and(NOTHING)
}

fn remove(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let table = args.table(vm, 1)?;
    let last = length(vm, table)?;
    let position = args.integer_or(vm, 2, last)?;
    if position != last && !(1..=last + 1).contains(&position) {
        return Err(vm.bad_argument(1, "position out of bounds"));
    }
    let removed = table.get_integer(position);
    if position < last && !table.move_items(&mut vm.heap, position + 1, last, position)? {
        shift(vm, table, position + 1, last, false)?;
    }
    table.set_integer(&mut vm.heap, position.max(last), Value::NIL).and(one(removed))
}

/// The keys that arguments `number` and the next give, by default the whole list.
fn key_range(vm: &mut Vm, args: Args, table: Gc<Table>, number: usize) -> Result<(i64, i64)> {
    let first = args.integer_or(vm, number, 1)?;
    Ok((first, args.optional(vm, number + 1, Args::integer)?.map_or_else(|| length(vm, table), Ok)?))
}

fn concat(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let separator = args.optional(vm, 2, Args::bytes)?;
    let separator = separator.as_deref().unwrap_or_default();
    let table = args.table(vm, 1)?;
    let (first, last) = key_range(vm, args, table, 3)?;
    one(vm.build_string(|vm| {
        for key in first..=last {
            vm.heap.charge_access();
            let item = table.get_integer(key);
            if !vm.push_text_of(item)? {
                return Err(vm.error(format!(
                    "invalid value ({}) at index {key} in table for 'concat'",
                    item.type_name()
                )));
            } else if key < last && !separator.is_empty() {
                vm.push_text(separator)?;
            }
        }
        Ok(())
    })?)
}

fn largest_key(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let table = args.table(vm, 1)?;
    vm.charge(table.items().len() + table.entries().len())?;
    one(table.pairs().filter_map(|(key, _)| key.as_number()).fold(0.0, f64::max))
}

fn pack(vm: &mut Vm, args: Args) -> Result<Outcome> {
    one(vm.pack(args)?)
}

fn unpack(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let table = args.table(vm, 1)?;
    let (first, last) = key_range(vm, args, table, 2)?;
    let count = usize::try_from((i128::from(last) - i128::from(first) + 1).max(0)).unwrap_or(usize::MAX);
    if !vm.can_push(count) {
        return Err(vm.error("too many results to unpack"));
    }
    vm.heap.charge_reads(count)?;
    (0..count as i64).try_for_each(|offset| vm.push(table.get_integer(first + offset)))?;
    Ok(Outcome::Pushed(count))
}
