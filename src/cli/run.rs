use crate::{
    arguments::{Input, Sandbox},
    report::{self, Outcome},
};
use dstlua::game::{self, Evaluation, Options};

/// Run a manifest, a server file or any Lua in the sandbox, and print the result as JSON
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
    sandbox: Sandbox,
}

impl Run {
    pub fn execute(self) -> Outcome {
        let options =
            Options { profile: self.input.profile, indent: !self.compact, ..self.sandbox.options() };
        let script = self.input.read(&options.limits)?;
        let options = script.options(&options, self.sandbox.folder_name.as_deref());
        let output = game::compile(&script.bytes, &options).and_then(|chunk| {
            let mut evaluation = Evaluation::new(&chunk, &options)?;
            report::printed(&evaluation.take_printed());
            evaluation.into_output()
        });
        report::output(
            output.map_err(|error| report::error(&error, &script.path, script.source()))?,
            &script.path,
        )
    }
}
