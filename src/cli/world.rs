use super::{
    arguments::Install,
    editing::{self, Editing},
    report::{self, Outcome, cell},
};
use crate::{
    game::{ChangedSetting, ShardWorld, world_options},
    service::Settings,
};
use std::path::{Path, PathBuf};

/// Show and change the world settings of each shard
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua world show -f MyCluster
  dstlua world set day=longday world_size=huge -f MyCluster
  dstlua world options --game dst_server --locale zh")]
pub struct World {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List what differs from the defaults, and which file says so
    #[command(after_help = "Example:\n  dstlua world show -f MyCluster/Caves --json")]
    Show {
        #[command(flatten)]
        target: Target,

        /// Print one JSON array, with each shard's whole table of overrides
        #[arg(long)]
        json: bool,

        #[command(flatten)]
        settings: Settings,
    },
    /// Change settings where they take effect, in the shards that they apply to
    #[command(after_help = "\
Stop the server first: each time that it saves, it rewrites an enabled worldgenoverride.lua.

Examples:
  dstlua world set day=longday winter=longseason -f MyCluster
  dstlua world set bats=never -f MyCluster/Caves --dry-run")]
    Set {
        /// The value is JSON, or else a string; null takes the key out of the files
        #[arg(value_name = "KEY=VALUE", required = true)]
        values: Vec<String>,

        #[command(flatten)]
        target: Target,

        /// Write a key or a value that the game does not have, such as a mod's
        #[arg(long)]
        force: bool,

        #[command(flatten)]
        editing: Editing,
    },
    /// Start a shard's settings afresh from a preset, and drop the others in its worldgenoverride.lua
    #[command(after_help = "\
`dstlua world options` lists the presets. In a cluster, the shards that have the preset's location get it.

Examples:
  dstlua world preset DST_CAVE -f MyCluster/Caves
  dstlua world preset ENDLESS -f MyCluster --dry-run")]
    Preset {
        /// The preset, such as SURVIVAL_TOGETHER or DST_CAVE
        id: String,

        #[command(flatten)]
        target: Target,

        /// Write a preset that the game does not have, such as a mod's
        #[arg(long)]
        force: bool,

        #[command(flatten)]
        editing: Editing,
    },
    /// Print every setting with its choices as JSON, ready for a form; with --game, with labels
    #[command(after_help = "Example:\n  dstlua world options --game dst_server --locale zh")]
    Options {
        #[command(flatten)]
        install: Install,

        /// Print JSON, as is done without this too
        #[arg(long, hide = true)]
        json: bool,

        #[command(flatten)]
        settings: Settings,
    },
}

#[derive(clap::Args)]
struct Target {
    /// A cluster's folder (every shard), or a shard's
    #[arg(short, long, value_name = "PATH", default_value = ".")]
    file: PathBuf,

    #[command(flatten)]
    install: Install,
}

impl World {
    pub fn execute(self) -> Outcome {
        match self.action {
            Action::Show { target, json, settings } => {
                target.install.with_server(&target.file, &settings, |server| {
                    let answer = server.show_world().map_err(report::file_error)?;
                    let text = || answer.rows.iter().map(table).collect::<Vec<_>>().join("\n");
                    if json { report::json(&answer.rows) } else { report::result(text().as_bytes()) }?;
                    report::shortfall(&answer.problems)
                })
            }
            Action::Set { values, target, force, editing } => {
                target.install.with_server(&target.file, &editing.settings, |server| {
                    editing.carry_out(
                        &server.set_world(&editing::values(&values)?, force).map_err(report::file_error)?,
                    )
                })
            }
            Action::Preset { id, target, force, editing } => {
                target.install.with_server(&target.file, &editing.settings, |server| {
                    editing.carry_out(&server.set_world_preset(&id, force).map_err(report::file_error)?)
                })
            }
            Action::Options { install, settings, json: _ } => {
                install.with_server(Path::new("."), &settings, |server| {
                    report::json(
                        &world_options(server.installed, server.options).map_err(report::file_error)?,
                    )
                })
            }
        }
    }
}

fn table(world: &ShardWorld) -> String {
    let ShardWorld { shard, location, starts, changes, .. } = world;
    let remark = match (starts, changes.is_empty()) {
        (false, _) => ", but the server crashes on its files",
        (true, true) => ", all settings at their defaults",
        (true, false) => "",
    };
    let mut out =
        format!("{}: {}{remark}\n", cell(shard), cell(location.as_deref().unwrap_or("no location")));
    let settings: Vec<_> = changes.iter().map(|it| cell(&format!("{} = {}", it.name, it.value))).collect();
    let width = settings.iter().map(|setting| setting.chars().count()).max().unwrap_or(0).min(60);
    for (setting, ChangedSetting { file, preset, .. }) in settings.iter().zip(changes) {
        let preset = preset.as_deref().map(|preset| format!(", preset {}", cell(preset))).unwrap_or_default();
        out += &format!("    {setting:width$}  ({file}{preset})\n");
    }
    out
}
