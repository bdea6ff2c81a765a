//! The embedding API.

mod arguments;
mod boundary;
mod chunk;
mod convert;
mod deserialize;
mod error;
mod function;
#[cfg(not(target_family = "wasm"))]
mod interpreter;
mod state;
mod table;
mod userdata;
mod value;

pub use arguments::{FromValues, IntoValues, Variadic};
pub use chunk::Chunk;
pub use convert::{FromLua, IntoLua, Serde};
pub(crate) use deserialize::{Allowance, Reading};
#[cfg(test)]
pub(crate) use error::Serialized as SerializedError;
pub use error::{Error, ErrorKind, Result};
pub use function::Function;
#[cfg(not(target_family = "wasm"))]
pub use interpreter::Interpreter;
pub use state::{Context, Lua};
pub use table::Table;
pub use userdata::{Class, Methods, Userdata};
pub use value::{LuaString, Opaque, Value};
