//! Mods and server files on disk: finding them, reading them, and scanning many at once.

mod archive;
mod check;
mod cluster;
mod find;
mod info;
mod installed;
mod ordered;
mod scan;
mod script;
mod update;

pub use check::{Checked, check_path};
pub use cluster::{MOD_OVERRIDES, overrides_files};
pub use find::{FoundMod, find_mods};
#[cfg(test)]
pub(super) use scan::Head;
pub use scan::{Row, RowBody, scan};
pub use script::Script;
pub use update::{Update, UpdateError, preview, update};
