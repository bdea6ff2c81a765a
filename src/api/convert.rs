//! Single values, between Rust types and Lua.

use super::{Allowance, Context, Error, Reading, Result, Table, Value, deserialize::SLOT_SIZE};
use crate::{json, vm::BYTES_PER_STEP};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, Hash},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
};

/// A Rust type that becomes one Lua value. An integer that a Lua number cannot hold exactly is an error.
pub trait IntoLua {
    /// Makes the value in `lua`.
    fn into_lua(self, lua: &mut Context) -> Result<Value>;
}

/// A Rust type that is read from one Lua value.
///
/// As in the standard library, strings and numbers stand in for each other, and a `bool` is false only
/// for `nil` and `false`. An integer must be whole and in range, and a `String` must be UTF-8.
pub trait FromLua: Sized {
    /// Reads `value`. An error of [`ErrorKind::Conversion`](super::ErrorKind::Conversion) reaches a
    /// script as a `bad argument`.
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self>;
}

/// Passes any `serde` type to or from Lua.
///
/// Reading ignores metatables, and errors name the path to the value at fault. An empty table fits a
/// struct, a map or a sequence. An enum is a string, or a table with one key. Cycles, more than 128
/// levels, and shared parts that would multiply to far more than the heap's size are errors.
///
/// Writing follows JSON: keys become strings, and numbers that are not finite become nil.
///
/// ```
/// use dstlua::{Lua, Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Point {
///     x: i32,
///     y: i32,
/// }
///
/// let mut lua = Lua::new();
/// lua.set_global("start", Serde(Point { x: 1, y: 2 }))?;
/// let Serde(Point { x, y }) = lua.eval("return { x = start.y, y = start.x }")?;
/// assert_eq!((x, y), (2, 1));
/// # Ok::<(), dstlua::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Serde<T>(pub T);

impl Context {
    /// Reads one level of a collection, within the allowance of the outermost.
    pub(super) fn read_collection<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.protect(|lua| {
            let outer = lua.host().allowance;
            let mut inner = outer.unwrap_or_else(|| Allowance::new(lua.vm()));
            inner.descend().map_err(Error::conversion)?;
            lua.host().allowance = Some(inner);
            let outcome = catch_unwind(AssertUnwindSafe(|| read(lua)));
            let allowance = &mut lua.host().allowance;
            *allowance =
                outer.zip(*allowance).map(|(outer, inner)| Allowance { bytes: inner.bytes, ..outer });
            outcome.unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    /// Pays for copying `bytes` out of the heap. Only a running script pays in steps.
    pub(super) fn spend(&mut self, bytes: usize) -> Result<()> {
        let host = self.host();
        host.allowance
            .as_mut()
            .map_or(Ok(()), |allowance| allowance.spend(bytes))
            .map_err(Error::conversion)?;
        let is_running = self.vm().depth(self.vm().running_thread()) > 0;
        if is_running { self.attempt(|vm| vm.charge(bytes / BYTES_PER_STEP)) } else { Ok(()) }
    }

    fn table_of<K: IntoLua, V: IntoLua>(&mut self, pairs: impl IntoIterator<Item = (K, V)>) -> Result<Value> {
        self.protect(|lua| {
            let handle = lua.create_table()?;
            let table = handle.object(lua)?;
            for (key, value) in pairs {
                let (key, value) = (key.into_lua(lua)?, value.into_lua(lua)?);
                let (key, value) = (lua.unwrap(&key)?, lua.unwrap(&value)?);
                lua.attempt(|vm| vm.raw_set(table, key, value))?;
            }
            Ok(Value::Table(handle))
        })
    }
}

impl<T: Serialize> IntoLua for Serde<T> {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        let json = serde_json::to_value(self.0).map_err(Error::conversion)?;
        lua.protect(|lua| lua.attempt(|vm| json::from_json(vm, &json)).map(|value| lua.wrap(value)))
    }
}

impl<T: DeserializeOwned> FromLua for Serde<T> {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        lua.protect(|lua| {
            let allowance = lua.host().allowance.unwrap_or_else(|| Allowance::new(lua.vm()));
            let mut reading = Reading::new(lua.vm(), allowance, None);
            let read = reading.read(lua.view(&value)?, None);
            let spent = allowance.bytes - reading.allowance.bytes;
            lua.spend(spent).and(read).map(Self)
        })
    }
}

impl IntoLua for Value {
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(self)
    }
}

impl IntoLua for &Value {
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(self.clone())
    }
}

impl FromLua for Value {
    fn from_lua(value: Value, _: &mut Context) -> Result<Self> {
        Ok(value)
    }
}

impl IntoLua for bool {
    #[inline]
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Boolean(self))
    }
}

impl FromLua for bool {
    #[inline]
    fn from_lua(value: Value, _: &mut Context) -> Result<Self> {
        Ok(!matches!(value, Value::Nil | Value::Boolean(false)))
    }
}

impl IntoLua for f64 {
    #[inline]
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Number(self))
    }
}

impl FromLua for f64 {
    #[inline(always)]
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        if let Value::Number(number) = value { Ok(number) } else { coerced_number(value, lua) }
    }
}

#[cold]
fn coerced_number(value: Value, lua: &mut Context) -> Result<f64> {
    let raw = lua.unwrap(&value)?;
    lua.protect(|lua| lua.attempt(|vm| vm.coerce_to_number(raw)))?.ok_or_else(|| value.mismatch("number"))
}

impl IntoLua for f32 {
    fn into_lua(self, _: &mut Context) -> Result<Value> {
        Ok(Value::Number(self.into()))
    }
}

impl FromLua for f32 {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        f64::from_lua(value, lua).map(|number| number as Self)
    }
}

macro_rules! integers {
    ($($integer:ident)*) => {$(
        impl IntoLua for $integer {
            #[inline]
            fn into_lua(self, _: &mut Context) -> Result<Value> {
                let magnitude = (self as i128).unsigned_abs() as u64;
                if magnitude.leading_zeros() + magnitude.trailing_zeros() < u64::BITS - f64::MANTISSA_DIGITS {
                    return Err(Error::conversion(format!("a Lua number cannot hold {self} exactly")));
                }
                Ok(Value::Number(self as f64))
            }
        }

        impl FromLua for $integer {
            #[inline]
            fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
                let number = f64::from_lua(value, lua)?;
                // The cast saturates, and the largest 64-bit integers round up to one past the range.
                if number as Self as f64 == number && number < Self::MAX as f64 + 1.0 {
                    return Ok(number as Self);
                }
                Err(Error::conversion(format!("integer from {} to {} expected, got {number:?}", Self::MIN, Self::MAX)))
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

impl IntoLua for &str {
    #[inline]
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        lua.create_string(self).map(Value::String)
    }
}

impl IntoLua for &String {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        self.as_str().into_lua(lua)
    }
}

impl IntoLua for String {
    #[inline]
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        self.as_str().into_lua(lua)
    }
}

impl FromLua for String {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        let bytes = match &value {
            Value::String(string) => string.as_bytes(lua)?.to_vec(),
            Value::Number(number) => {
                let mut text = Vec::new();
                crate::number::write(*number, &mut text);
                text
            }
            other => return Err(other.mismatch("string")),
        };
        lua.spend(bytes.len())?;
        Self::from_utf8(bytes).map_err(|_| Error::conversion("the string is not valid UTF-8"))
    }
}

impl<T: IntoLua> IntoLua for Option<T> {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        self.map_or(Ok(Value::Nil), |value| value.into_lua(lua))
    }
}

impl<T: FromLua> FromLua for Option<T> {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        if matches!(value, Value::Nil) { Ok(None) } else { T::from_lua(value, lua).map(Some) }
    }
}

impl<T: IntoLua> IntoLua for Vec<T> {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        lua.table_of((1usize..).zip(self))
    }
}

impl<T: IntoLua, const LENGTH: usize> IntoLua for [T; LENGTH] {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        lua.table_of((1usize..).zip(self))
    }
}

/// The items from 1 to `rawlen`.
impl<T: FromLua> FromLua for Vec<T> {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        let handle = Table::from_lua(value, lua)?;
        lua.read_collection(|lua| {
            let table = handle.object(lua)?;
            let length = lua.attempt(|vm| table.length(&mut vm.heap))?;
            lua.spend(length.saturating_mul(SLOT_SIZE))?;
            (1..=length as i64).map(|key| T::from_lua(lua.wrap(table.get_integer(key)), lua)).collect()
        })
    }
}

impl<K: IntoLua, V: IntoLua, S> IntoLua for HashMap<K, V, S> {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        lua.table_of(self)
    }
}

impl<K: FromLua + Eq + Hash, V: FromLua, S: BuildHasher + Default> FromLua for HashMap<K, V, S> {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        Table::from_lua(value, lua)?.pairs(lua).map(Self::from_iter)
    }
}

impl<K: IntoLua, V: IntoLua> IntoLua for BTreeMap<K, V> {
    fn into_lua(self, lua: &mut Context) -> Result<Value> {
        lua.table_of(self)
    }
}

impl<K: FromLua + Ord, V: FromLua> FromLua for BTreeMap<K, V> {
    fn from_lua(value: Value, lua: &mut Context) -> Result<Self> {
        Table::from_lua(value, lua)?.pairs(lua).map(Self::from_iter)
    }
}
