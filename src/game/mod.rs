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

mod check;
pub mod edit;
mod environment;
#[cfg(feature = "files")]
pub mod files;
mod info;
mod installed;
mod manifest;
mod mod_key;
mod mod_list;
mod overrides;
mod profile;
mod run;
#[cfg(all(test, feature = "files"))]
mod schemas;
mod server_file;
mod string_methods;
mod summary;
mod tree;

pub use check::{Code, Diagnostic, Problem, Severity, check, check_shards};
pub use info::{Choice, Dependency, GameMode, Icon, Info, OptionRow, RowKind, Scope, info, info_json};
pub use installed::Installed;
pub use mod_list::{EffectiveOption, ListedMod, ModList, list_mods};
pub use profile::Profile;
pub use run::{Evaluation, Options, Output, compile, read, run};
pub use tree::tree;
