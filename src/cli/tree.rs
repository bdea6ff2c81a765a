use crate::{
    arguments::{Input, LimitFlags},
    report::{self, Outcome},
};
use dstlua::{
    game::{self, Options},
    syntax::Format,
};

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
        let options =
            Options { profile: self.input.profile, limits: self.limits.get(), ..Options::default() };
        let script = self.input.read(&options.limits)?;
        let format = if self.json { Format::Json } else { Format::Outline };
        let printed = game::tree(&script.bytes, format, &script.options(&options, None));
        report::result(printed.map_err(|error| report::error(&error, &script.path, None))?.as_bytes())
    }
}
