//! Edits of server files: their exact bytes, their values as Lua sees them, and the files on disk.

#[cfg(feature = "cli")]
mod commands;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod disk;
mod generate;
mod property;
mod styles;
#[cfg(feature = "cli")]
#[path = "../support/mod.rs"]
mod support;
