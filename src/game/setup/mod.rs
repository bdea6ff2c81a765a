//! The two files of calls in the mods folder: `dedicated_server_mods_setup.lua`, which downloads mods, and
//! `modsettings.lua`, which forces them on.

mod edit;
mod model;

pub use edit::with_downloads;
pub use model::Calls;
