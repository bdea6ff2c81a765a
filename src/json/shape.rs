//! How JSON shows a number, whether a table is an array or an object, and the order and names of an
//! object's members.

use crate::{
    Dialect, number,
    vm::{TableView, View, Vm},
};
use serde::{Serialize, Serializer};

/// An array may be this long however few items it has.
const SHORT_ARRAY: f64 = 10.0;

/// A Lua number.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        const EXACT: f64 = (1u64 << 53) as f64;
        let Self(number) = *self;
        match number as i64 {
            whole if whole as f64 == number && number.abs() <= EXACT => serializer.serialize_i64(whole),
            _ if number.is_finite() => serializer.serialize_f64(number),
            _ if number.is_nan() => serializer.serialize_str("NaN"),
            _ => serializer.serialize_str(if number > 0.0 { "Infinity" } else { "-Infinity" }),
        }
    }
}

/// The key, if it is a whole number from 1.
#[inline(always)]
fn as_index(key: Option<f64>) -> Option<f64> {
    key.filter(|&number| number >= 1.0 && number.fract() == 0.0)
}

/// The length of the array that stands for a table, or `None` if it takes an object. Of each key
/// only its number matters, if it is one.
pub fn length_of_array(mut keys: impl Iterator<Item = Option<f64>>) -> Option<usize> {
    let add = |(count, last): (f64, f64), key| Some((count + 1.0, last.max(as_index(key)?)));
    let (count, last) = keys.try_fold((0.0, 0.0), add)?;
    (last <= SHORT_ARRAY.max(2.0 * count)).then_some(last as usize)
}

/// [`length_of_array`], which for most tables shows at a glance.
#[inline(always)]
pub fn array_length(table: TableView) -> Option<usize> {
    match (table.entries().next(), table.dense_length()) {
        (Some((key, value)), _) if key.as_string().is_some() && !value.is_nil() => None,
        (None, Some(length)) => Some(length),
        _ => sparse_array_length(table),
    }
}

#[inline(never)]
fn sparse_array_length(table: TableView) -> Option<usize> {
    length_of_array(table.pairs().map(|(key, _)| key.as_number()))
}

/// Whether JSON can show the value.
#[inline(always)]
pub fn is_data(value: View) -> bool {
    value.as_string().is_some()
        || value.as_number().is_some()
        || value.as_table().is_some()
        || value.as_boolean().is_some()
}

/// Whether the hash part, as it stands, lists the members in their order and by string keys.
#[inline(always)]
pub(super) fn has_only_string_keys(table: TableView) -> bool {
    table.array_size() == 0 && table.entries().all(|(key, _)| key.as_string().is_some())
}

/// For a stable sort: whole-number keys from 1 ascending, then the rest as they were set.
pub fn member_order(key: Option<f64>) -> u64 {
    as_index(key).map_or(u64::MAX, f64::to_bits)
}

/// The pairs that an object shows, in order.
pub(super) fn members(table: TableView<'_>) -> Vec<(View<'_>, View<'_>)> {
    let is_shown = |&(key, value): &(View, View)| is_data(key) && key.as_table().is_none() && is_data(value);
    let mut members: Vec<_> = table.pairs().filter(is_shown).collect();
    members.sort_by_key(|(key, _)| member_order(key.as_number()));
    members
}

/// The member name for a key that is `number`, or else the boolean `truth`. `is_taken` says whether the
/// same table has a string key.
pub fn name_of_key(number: Option<f64>, truth: bool, is_taken: impl FnOnce(&[u8]) -> bool) -> Vec<u8> {
    let mut name = Vec::new();
    if let Some(key) = number {
        number::write(key, &mut name);
        if number::parse(&name, Dialect::Lua51) != Some(key) {
            name.clear();
            number::write_general(key, 17, &mut name);
        }
    } else {
        name.extend(truth.to_string().bytes());
    }
    if is_taken(&name) { [b"[", &name[..], b"]"].concat() } else { name }
}

/// The member name for a number or a boolean key of `table`.
pub fn key_name<'vm>(vm: &'vm Vm, table: TableView<'vm>, key: View) -> Vec<u8> {
    name_of_key(key.as_number(), key.is_truthy(), |name| !table.get(vm.view_string(name)).is_nil())
}
