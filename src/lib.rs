//! A fast, sandboxed Lua 5.2 that also reads Don't Starve Together's Lua files exactly as the game does.

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod api;
mod bytecode;
mod compile;
mod dialect;
pub mod game;
mod json;
mod limits;
mod lines;
mod number;
mod stdlib;
pub mod syntax;
#[allow(unsafe_code)]
mod vm;

pub use api::*;
pub use dialect::Dialect;
pub use json::Encoding;
pub use limits::Limits;
pub use stdlib::Libraries;
