//! Lua values as Rust holds them.

use super::{Context, Error, FromLua, Function, IntoLua, Result, Table};
use crate::vm::{self, Pin, Type, View};
use std::fmt;

/// Any Lua value.
///
/// All but the first three are handles. A handle keeps its object alive, clones to another handle of
/// the same object, and compares as `rawequal` does. Using it with another state is an error.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// `nil`
    #[default]
    Nil,
    /// `true` or `false`
    Boolean(bool),
    /// A number. Lua 5.2 has no separate integers.
    Number(f64),
    /// A string of bytes.
    String(LuaString),
    /// A table.
    Table(Table),
    /// A function, in Lua or in Rust.
    Function(Function),
    /// A userdata. [`Context::convert`] makes a [`Userdata`](super::Userdata) of it.
    Userdata(Opaque),
    /// A coroutine.
    Thread(Opaque),
}

/// A handle to a Lua string, whose bytes need not be UTF-8.
///
/// ```
/// let mut lua = dstlua::Lua::new();
/// let string: dstlua::LuaString = lua.eval(r"return 'a\255'")?;
/// assert_eq!(string.as_bytes(&lua)?, b"a\xFF");
/// # Ok::<(), dstlua::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct LuaString(Pin);

/// A handle to a coroutine, or to a userdata of any type.
#[derive(Clone, PartialEq)]
pub struct Opaque(pub(super) Pin);

impl Value {
    /// The name that Lua's `type` gives.
    pub fn type_name(&self) -> &'static str {
        let kind = match self {
            Self::Nil => Type::Nil,
            Self::Boolean(_) => Type::Boolean,
            Self::Number(_) => Type::Number,
            Self::String(_) => Type::String,
            Self::Table(_) => Type::Table,
            Self::Function(_) => Type::Function,
            Self::Userdata(_) => Type::Userdata,
            Self::Thread(_) => Type::Thread,
        };
        kind.name()
    }

    #[cold]
    pub(super) fn mismatch(&self, expected: &str) -> Error {
        Error::conversion(format_args!("{expected} expected, got {}", self.type_name()))
    }
}

#[cold]
fn foreign() -> Error {
    Error::conversion("the value belongs to another Lua state")
}

impl LuaString {
    /// The string's bytes, without a copy.
    pub fn as_bytes<'a>(&'a self, lua: &'a Context) -> Result<&'a [u8]> {
        Ok(lua
            .vm()
            .view(&self.0)
            .ok_or_else(foreign)?
            .as_string()
            .expect("the handle is to a string")
            .bytes())
    }
}

impl Context {
    /// Makes a Lua string of any bytes.
    pub fn create_string(&mut self, bytes: impl AsRef<[u8]>) -> Result<LuaString> {
        let bytes = bytes.as_ref();
        self.create(|vm| vm.string(bytes)).map(LuaString)
    }

    #[inline]
    pub(super) fn pinned(&self, pin: &Pin) -> Result<vm::Value> {
        self.vm().pinned(pin).ok_or_else(foreign)
    }

    pub(super) fn view(&self, value: &Value) -> Result<View<'_>> {
        self.vm().view(&self.vm().pin(self.unwrap(value)?)).ok_or_else(foreign)
    }

    #[inline(always)]
    pub(super) fn wrap(&self, value: vm::Value) -> Value {
        value.as_number().map_or_else(|| self.wrap_other(value), Value::Number)
    }

    fn wrap_other(&self, value: vm::Value) -> Value {
        let pin = || self.vm().pin(value);
        match value.type_of() {
            Type::Nil | Type::Number => Value::Nil,
            Type::Boolean => Value::Boolean(value.is_truthy()),
            Type::String => Value::String(LuaString(pin())),
            Type::Table => Value::Table(Table(pin())),
            Type::Function => Value::Function(Function(pin())),
            Type::Userdata => Value::Userdata(Opaque(pin())),
            Type::Thread => Value::Thread(Opaque(pin())),
        }
    }

    /// The VM's own value, which is good for as long as `value` is, or until the next safe point.
    #[inline(always)]
    pub(super) fn unwrap(&self, value: &Value) -> Result<vm::Value> {
        match value {
            Value::Nil => Ok(vm::Value::NIL),
            Value::Boolean(truth) => Ok((*truth).into()),
            Value::Number(number) => Ok((*number).into()),
            Value::String(LuaString(pin))
            | Value::Table(Table(pin))
            | Value::Function(Function(pin))
            | Value::Userdata(Opaque(pin))
            | Value::Thread(Opaque(pin)) => self.pinned(pin),
        }
    }
}

macro_rules! handles {
    ($($handle:ident $variant:ident $name:literal,)*) => {$(
        impl FromLua for $handle {
            fn from_lua(value: Value, _: &mut Context) -> Result<Self> {
                match value {
                    Value::$variant(handle) => Ok(handle),
                    other => Err(other.mismatch($name)),
                }
            }
        }

        impl IntoLua for $handle {
            fn into_lua(self, _: &mut Context) -> Result<Value> {
                Ok(Value::$variant(self))
            }
        }

        impl IntoLua for &$handle {
            fn into_lua(self, lua: &mut Context) -> Result<Value> {
                self.clone().into_lua(lua)
            }
        }

        impl fmt::Debug for $handle {
            fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str(stringify!($handle))
            }
        }
    )*};
}

handles! {
    LuaString String "string",
    Table Table "table",
    Function Function "function",
}

impl fmt::Debug for Opaque {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Opaque")
    }
}
