//! dstlua

mod dialect;
mod number;
mod stdlib;

pub use dialect::Dialect;
