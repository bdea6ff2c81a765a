use crate::{
    arguments::{Input, Sandbox},
    report::{self, Outcome},
};
use dstlua::game::Options;
use std::path::PathBuf;

/// Print a manifest as the game understands it, ready for a settings form
#[derive(clap::Args)]
#[command(after_help = "\
A manifest that fails still gets an answer, with \"loads\": false and its problems.

Examples:
  dstlua info mods/workshop-378160973 --locale zh
  dstlua info ugc_mods/content/322330/378160973 --compact")]
pub struct Info {
    /// A manifest, a mod's folder, a mod's zip, or - for standard input
    #[arg(default_value = "modinfo.lua")]
    path: PathBuf,

    /// Print the JSON on one line
    #[arg(long)]
    compact: bool,

    #[command(flatten)]
    sandbox: Sandbox,
}

impl Info {
    pub fn execute(self) -> Outcome {
        let options = Options { indent: !self.compact, ..self.sandbox.options() };
        let script = Input { path: self.path, profile: None }.read(&options.limits)?;
        let output = script.info_json(&script.options(&options, self.sandbox.folder_name.as_deref()));
        report::output(
            output.map_err(|error| report::error(&error, &script.path, script.source()))?,
            &script.path,
        )
    }
}
