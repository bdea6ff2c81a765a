//! The embedding API.

mod chunk;
mod error;

pub use chunk::Chunk;
pub use error::{Error, ErrorKind, Result};
