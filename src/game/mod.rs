//! Don't Starve Together's Lua files, read as the game reads them.
//!
//! ```
//! use dstlua::game::{self, Options};
//!
//! let manifest = br#"name = ChooseTranslationTable({ "Lantern", fr = "Lanterne" })  api_version = 10"#;
//! let output = game::run(manifest, &Options { locale: "fr".into(), ..Options::default() })?;
//! assert_eq!(output.json, br#"{"name":"Lanterne","api_version":10}"#);
//! # Ok::<(), dstlua::Error>(())
//! ```

mod data;
mod diagnostics;
pub mod edit;
#[cfg(feature = "files")]
pub mod files;
mod input;
mod kind;
mod modinfo;
mod modoverrides;
mod profile;
mod sandbox;
mod save;
pub mod server;
mod setup;
mod source;
mod world;

pub use diagnostics::{Checked, Code, Diagnostic, Problem, Severity};
pub use modinfo::{Choice, Dependency, GameMode, Icon, Info, OptionRow, RowKind, Scope, info, info_json};
pub(crate) use modinfo::{is_zip, unpack};
pub(crate) use modoverrides::key::Folders;
pub use profile::Profile;
pub(crate) use sandbox::check_decoded_size;
pub use sandbox::{Evaluation, Options, Output, compile, read, run, run_inspecting, tree};
pub use save::Snapshot;
pub use server::{
    EffectiveOption, Installed, ListedMod, ModList, ValueSource, check, check_shards, list_mods,
    world_options,
};
pub use world::{ChangedSetting, ShardWorld, WorldChoice, WorldIcon, WorldOption, WorldOptions, WorldPreset};
