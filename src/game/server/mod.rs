//! A whole server: a cluster, its shards and an install.
//!
//! A [`Server`] sees its files through [`Files`], and gives edits back as new contents, so the disk and a
//! map in memory share all of this.
//!
//! ```
//! use dstlua::game::{Installed, Options, server::{MemoryFiles, Server}};
//! use std::{path::Path, sync::Arc};
//!
//! let mut files = MemoryFiles::default();
//! files.insert("Camp/cluster.ini", "[GAMEPLAY]\ngame_mode = endless");
//! files.insert("Camp/Master/modoverrides.lua", "return { lantern = { enabled = true } }");
//! files.insert("dst/mods/lantern/modinfo.lua", "name = { 'Lantern' }");
//! let files = Arc::new(files);
//!
//! let mut installed = Installed::default();
//! installed.add_game_in(files.clone(), Path::new("dst"))?;
//! let options = Options::default();
//! let server = Server { installed: Some(&installed), ..Server::new(files, Path::new("Camp"), &options) };
//!
//! assert_eq!(server.show_world()?.rows[0].overrides["resettime"].get(), r#""none""#);
//! let mut problems = Vec::new();
//! server.check(&mut |file| problems.extend(file.diagnostics));
//! assert!(problems.iter().any(|found| found.problem.fatal && found.path.ends_with("modinfo.lua")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod catalog;
mod check;
mod cluster;
mod disagreements;
mod file_check;
mod files;
mod handle;
mod installed;
mod loading;
mod mod_edits;
mod mod_list;
mod mod_rules;
mod plan;
mod report;
mod saves;
mod script;
mod single;
mod strays;
mod world_edits;
mod worlds;

pub use super::input::{Seekable, Stream};
pub use file_check::{check, check_shards};
pub(crate) use files::normal;
pub use files::{Entry, Files, MemoryFiles};
pub use handle::Server;
pub use installed::Installed;
pub use mod_list::{EffectiveOption, ListedMod, ModList, ShardList, ValueSource, list_mods};
pub use plan::{Plan, Update};
pub use report::{Answer, FileError};
pub use script::Script;
#[cfg(feature = "files")]
pub(super) use script::file_at;
pub use worlds::{world_options, world_table};
