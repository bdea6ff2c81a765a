use super::{
    arguments::Install,
    editing::{self, Editing},
    report::{self, Outcome},
};
use crate::game::{edit::Edit, files};
use std::path::{Path, PathBuf};

/// Read and edit modoverrides.lua, keeping its comments and layout
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua mods list -f MyCluster --game dst_server
  dstlua mods enable 378160973 -f Master/modoverrides.lua
  dstlua mods set 378160973 SHOWPLAYERICONS=false mode=fast -f MyCluster
  dstlua mods remove 378160973 375859599 --dry-run")]
pub struct Mods {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the mods; with --game or --mods, also their names, load order and the value of every option
    #[command(after_help = "\
Examples:
  dstlua mods list -f MyCluster/Master
  dstlua mods list -f MyCluster --game dst_server --json")]
    List(super::mods_list::List),
    /// Turn mods on, adding those that are not listed; with --game or --mods, download them too
    #[command(after_help = "Example:\n  dstlua mods enable 378160973 MyLocalMod -f MyCluster")]
    Enable(Selection),
    /// Turn mods off, keeping their options
    #[command(after_help = "Example:\n  dstlua mods disable 378160973 -f MyCluster/Caves")]
    Disable(Selection),
    /// Remove mods and their options; with --game or --mods, their downloads too
    #[command(after_help = "Example:\n  dstlua mods remove 378160973 -f MyCluster --dry-run")]
    Remove(Selection),
    /// Set options of a mod, without enabling it
    #[command(
        after_help = r#"`dstlua info` shows a mod's options, and `dstlua check --mods` compares the values with them.

Examples:
  dstlua mods set 378160973 SHOWPLAYERICONS=false FIREOPTIONS=2 -f MyCluster
  dstlua mods set MyLocalMod mode=fast radius='"8"'     # two strings
  dstlua mods set MyLocalMod radius=null                # back to the default"#
    )]
    Set {
        /// A Workshop id, or the name of the mod's folder
        #[arg(value_name = "MOD")]
        id: String,

        /// The value is JSON, or else a string; null restores the default
        #[arg(value_name = "NAME=VALUE", required = true)]
        values: Vec<String>,

        #[command(flatten)]
        target: Target,
    },
    /// Add the mods that the shards enable to the install's list of downloads
    #[command(after_help = "\
An update of the server empties its list of downloads, dedicated_server_mods_setup.lua.

Example:
  dstlua mods sync -f MyCluster --game dst_server")]
    Sync(Target),
}

#[derive(clap::Args)]
struct Selection {
    /// Workshop ids, or the names of mods' folders
    #[arg(value_name = "MOD", required = true)]
    ids: Vec<String>,

    #[command(flatten)]
    target: Target,
}

#[derive(clap::Args)]
struct Target {
    /// The file, a shard's folder, a cluster's folder (every shard), or - to filter standard input
    #[arg(short, long, value_name = "PATH", default_value = files::MOD_OVERRIDES)]
    file: PathBuf,

    #[command(flatten)]
    install: Install,

    #[command(flatten)]
    editing: Editing,
}

impl Mods {
    pub fn execute(self) -> Outcome {
        match self.action {
            Action::List(list) => list.execute(),
            Action::Enable(Selection { ids, target }) => target.apply(&Edit::Enable(ids)),
            Action::Disable(Selection { ids, target }) => target.apply(&Edit::Disable(ids)),
            Action::Remove(Selection { ids, target }) => target.apply(&Edit::Remove(ids)),
            Action::Sync(Target { file, install, editing }) => {
                install.with_server(&file, &editing.settings, |server| {
                    editing.carry_out(&server.sync_downloads().map_err(report::file_error)?)
                })
            }
            Action::Set { id, values, target } => {
                target.apply(&Edit::Set { id, values: editing::values(&values)? })
            }
        }
    }
}

impl Target {
    fn apply(&self, edit: &Edit) -> Outcome {
        self.install.with_server(&self.file, &self.editing.settings, |server| {
            if self.file == Path::new("-") {
                return self.editing.filter(edit, server.installed);
            }
            self.editing.carry_out(&server.edit_mods(edit).map_err(report::file_error)?)
        })
    }
}
