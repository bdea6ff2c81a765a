use super::{
    arguments::Input,
    report::{self, Outcome},
};
use crate::{game::Options, service::Settings};

/// Print a manifest as the game understands it, ready for a settings form
#[derive(clap::Args)]
#[command(after_help = "\
A manifest that fails still gets an answer, with \"loads\": false and its problems.

Examples:
  dstlua info mods/workshop-378160973 --locale zh
  dstlua info ugc_mods/content/322330/378160973 --compact")]
pub struct Info {
    #[command(flatten)]
    input: Input,

    /// Print the JSON on one line
    #[arg(long)]
    compact: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Info {
    pub fn execute(self) -> Outcome {
        let (script, options) = self.input.read_to_run(&self.settings)?;
        let output = script.info_json(&Options { indent: !self.compact, ..options });
        report::output(
            output.map_err(|error| report::error(&error, &script.path, script.source()))?,
            &script.path,
        )
    }
}
