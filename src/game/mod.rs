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

pub mod edit;
mod environment;
#[cfg(feature = "files")]
pub mod files;
pub mod mod_key;
mod profile;
mod run;
mod string_methods;
mod tree;

pub use profile::Profile;
pub use run::{Evaluation, Options, Output, compile, read, run};
pub use tree::tree;
