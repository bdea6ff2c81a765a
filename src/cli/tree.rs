use super::{
    arguments::Input,
    report::{self, Outcome},
};
use crate::{game, service::Reading, syntax::Format};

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
    reading: Reading,
}

impl Tree {
    pub fn execute(self) -> Outcome {
        let (script, options) = self.input.read(&self.reading, self.reading.options(), None)?;
        let format = if self.json { Format::Json } else { Format::Outline };
        let printed = game::tree(&script.bytes, format, &options);
        let printed = printed.map_err(|error| report::error(&error, &script.path, None))?;
        // The outline quotes its tokens as JSON does.
        report::result(&report::JsonOut::new().shown(printed.as_bytes()))
    }
}
