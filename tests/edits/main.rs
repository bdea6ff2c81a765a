//! Edits of server files: their exact bytes, their values as Lua sees them, and the files on disk.

#[cfg(feature = "cli")]
mod commands;
mod generate;
mod property;
mod styles;
#[cfg(feature = "cli")]
#[path = "../support/mod.rs"]
mod support;
