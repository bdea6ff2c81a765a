use super::{
    arguments::Input,
    report::{self, Outcome},
};
use crate::{
    game::{self, Options},
    service::Settings,
};

/// Run a manifest, a server file, a save or any Lua in the sandbox, and print the result as JSON
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua run mods/workshop-378160973 --locale zh
  dstlua run Master/modoverrides.lua
  echo 'return 6 * 7' | dstlua run -")]
pub struct Run {
    #[command(flatten)]
    input: Input,

    /// Print the JSON on one line
    #[arg(long)]
    compact: bool,

    #[command(flatten)]
    settings: Settings,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let (script, options) = self.input.read_to_run(&self.settings)?;
        let options = Options { indent: !self.compact, ..options };
        let output =
            game::run_inspecting(&script.bytes, &options, |run| report::printed(&run.take_printed()));
        report::output(
            output.map_err(|error| report::error(&error, &script.path, script.source()))?,
            &script.path,
        )
    }
}
