//! A shard's world settings: `leveldataoverride.lua` and `worldgenoverride.lua`.
//!
//! `vocabulary` is what the game knows, `level` what the two files come to, `rules` what is wrong with
//! that, `edit` changes one setting, and `draft` gathers changes into new texts.

mod draft;
mod edit;
mod form;
mod install;
mod level;
mod rules;
mod translations;
mod vocabulary;
mod worldgen;

pub use draft::Draft;
pub use edit::Change;
pub use form::{ChangedSetting, ShardWorld, WorldChoice, WorldIcon, WorldOption, WorldOptions, WorldPreset};
pub use install::{read_install, table_of};
pub use level::{FILES, Inputs, Level};
pub use rules::{Circumstances, check};
pub use vocabulary::Vocabulary;
