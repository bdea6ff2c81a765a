//! dstlua

mod dialect;
mod stdlib;

pub use dialect::Dialect;
