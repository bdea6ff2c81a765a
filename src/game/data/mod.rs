//! Lua values for the rest of `game`: a [`View`] that borrows the heap, or plain [`Data`] that outlives
//! it. Neither can dangle.

mod json;
pub mod merge;
mod plain;
mod reader;
mod value;

pub use crate::vm::View;
pub use json::Json;
pub use plain::{Data, Scalar, Table};
pub use reader::{ITEM_COST, ROW_COST, Reader};
pub use value::{Brief, Quoted, Value, some_of};
