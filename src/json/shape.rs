//! Whether a table is an array or an object, and the order and names of an object's members.

use crate::{
    Dialect, number, sorting,
    vm::{Gc, Table, Unpacked, Value, Vm},
};

/// An array may be this long however few items it has.
const SHORT_ARRAY: f64 = 10.0;

/// The key, if it is a whole number from 1.
#[inline(always)]
fn as_index(key: Value) -> Option<f64> {
    key.as_number().filter(|&number| number >= 1.0 && number.fract() == 0.0)
}

/// The length of the array that stands for `table`, or `None` if it takes an object.
#[inline(always)]
pub fn array_length(table: Gc<Table>) -> Option<usize> {
    match (table.entries().first(), table.dense_items()) {
        (Some(entry), _) if entry.key.get().as_string().is_some() && !entry.value.get().is_nil() => None,
        (None, Some(items)) => Some(items.len()),
        _ => sparse_array_length(table),
    }
}

fn sparse_array_length(table: Gc<Table>) -> Option<usize> {
    let add = |(count, last): (f64, f64), (key, _)| Some((count + 1.0, last.max(as_index(key)?)));
    let (count, last) = table.pairs().try_fold((0.0, 0.0), add)?;
    (last <= SHORT_ARRAY.max(2.0 * count)).then_some(last as usize)
}

/// Whether JSON can show the value.
#[inline(always)]
pub fn is_data(value: Value) -> bool {
    let is_boolean = value.bits() == Value::TRUE.bits() || value.bits() == Value::FALSE.bits();
    value.as_string().is_some() || value.as_number().is_some() || value.as_table().is_some() || is_boolean
}

/// Whether the hash part, as it stands, lists the members in their order and by string keys.
#[inline(always)]
pub(super) fn has_only_string_keys(table: Gc<Table>) -> bool {
    table.items().is_empty() && table.entries().iter().all(|entry| entry.key.get().as_string().is_some())
}

/// The pairs that an object shows: whole-number keys from 1 ascending, then the rest as they were set.
pub fn members(table: Gc<Table>) -> Vec<(Value, Value)> {
    let is_shown =
        |&(key, value): &(Value, Value)| is_data(key) && key.as_table().is_none() && is_data(value);
    let mut members: Vec<_> = table.pairs().filter(is_shown).collect();
    sorting::sort_by_key(&mut members, |&(key, _)| as_index(key).map_or(u64::MAX, f64::to_bits));
    members
}

/// The member name for a number or a boolean key of `table`.
pub fn key_name(vm: &Vm, table: Gc<Table>, key: Value) -> Vec<u8> {
    let mut name = Vec::new();
    if let Unpacked::Number(key) = key.unpack() {
        number::write(key, &mut name);
        if number::parse(&name, Dialect::Lua51) != Some(key) {
            name.clear();
            number::write_general(key, 17, &mut name);
        }
    } else {
        name.extend(key.is_truthy().to_string().bytes());
    }
    if vm.get_field(table, &name).is_nil() { name } else { [b"[", &name[..], b"]"].concat() }
}
