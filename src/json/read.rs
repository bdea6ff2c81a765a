//! JSON to Lua values.

use crate::vm::{Result, Value, Vm};
use serde_json::Value as Json;

/// Arrays become lists, objects tables with string keys, and `null` nil.
pub fn from_json(vm: &mut Vm, json: &Json) -> Result<Value> {
    Ok(match json {
        Json::Null => Value::NIL,
        Json::Bool(truth) => (*truth).into(),
        Json::Number(number) => number.as_f64().into(),
        Json::String(text) => vm.string(text)?,
        Json::Array(items) => {
            let items = items.iter().map(|item| from_json(vm, item)).collect::<Result<Vec<_>>>()?;
            vm.heap.new_list(&items)?.into()
        }
        Json::Object(members) => {
            let table = vm.heap.new_table_with(0, members.len())?;
            for (name, member) in members {
                let value = from_json(vm, member)?;
                vm.set_field(table, name, value)?;
            }
            table.into()
        }
    })
}
