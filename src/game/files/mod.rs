//! The disk: finding and reading mods, scanning many at once, and writing edits safely.

mod disk;
mod find;
mod lock;
mod ordered;
mod scan;
mod script;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod target;
mod update;
mod write;

pub use super::{
    diagnostics::Checked,
    server::{FileError as UpdateError, Script, Update},
};
pub use disk::{Disk, MOD_OVERRIDES, check_path, overrides_files};
pub use find::{FoundMod, find_mods};
#[cfg(test)]
pub(crate) use scan::Head;
pub use scan::{Row, RowBody, scan};
pub use update::{commit, preview, preview_plan, update};
