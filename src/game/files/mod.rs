//! Mods and server files on disk: finding them, reading them, and scanning many at once.

mod archive;
mod cluster;
mod find;
mod ordered;
mod scan;
mod script;
mod update;

pub use cluster::{MOD_OVERRIDES, shard_files, shard_folders};
pub use find::{FoundMod, find_mods};
pub use scan::{Row, scan};
pub use script::Script;
pub use update::{Update, UpdateError, preview, update};
