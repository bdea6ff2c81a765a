//! The embedding API.

mod chunk;
mod error;
#[cfg(not(target_family = "wasm"))]
mod interpreter;

pub use chunk::Chunk;
pub use error::{Error, ErrorKind, Result};
#[cfg(not(target_family = "wasm"))]
pub use interpreter::Interpreter;
