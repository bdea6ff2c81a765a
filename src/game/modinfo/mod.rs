//! `modinfo.lua`: a mod's manifest.
//!
//! `manifest` is the model, which borrows the heap. `rules` and `crashes` judge it, `describe` makes an
//! `Info` of it, and `summary` keeps what a server needs once the state is gone.

mod archive;
mod check;
mod choices;
mod crashes;
mod describe;
mod folder;
mod icon;
mod info;
mod locales;
mod manifest;
mod rules;
mod summary;

pub use archive::{Packed, is_zip, unpack};
pub use check::check;
pub use choices::chosen;
pub use crashes::When;
pub use describe::{describe_json, info, info_json};
pub use folder::*;
pub use info::{Choice, Dependency, GameMode, Icon, Info, OptionRow, RowKind, Scope};
pub use summary::{Crash, OptionTable, Settable, Summary};
#[cfg(feature = "files")]
pub use {
    describe::{describe, write_info},
    manifest::Ran,
};
