//! `modoverrides.lua`: which mods a shard turns on, and with what values.

mod edit;
pub mod key;
mod model;

pub use edit::{NewValue, configured, switched, without};
pub use model::{Entry, Overrides, Setting};

pub const WRONG_FILE: &str = "the server reads its mods from modoverrides.lua, not from this file";
