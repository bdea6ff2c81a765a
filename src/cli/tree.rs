use crate::{
    arguments::{Input, LimitFlags},
    report::{self, Outcome},
};
use dstlua::{game, syntax::Format};

/// Print the syntax tree with its byte ranges, also for a broken file
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua tree Master/modoverrides.lua
  echo 'x = 1 +' | dstlua tree - --json")]
pub struct Tree {
    #[command(flatten)]
    input: Input,

    /// Print JSON instead of an outline
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    limits: LimitFlags,
}

impl Tree {
    pub fn execute(self) -> Outcome {
        let (script, options) = self.input.read_to_parse(&self.limits)?;
        let format = if self.json { Format::Json } else { Format::Outline };
        let printed = game::tree(&script.bytes, format, &options);
        report::result(printed.map_err(|error| report::error(&error, &script.path, None))?.as_bytes())
    }
}
