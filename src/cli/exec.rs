use super::report::{Failure, Outcome};
use crate::Interpreter;
use std::ffi::OsString;

/// Run Lua 5.2 like the `lua` program: every library, no sandbox and no limits
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua exec script.lua one --two
  dstlua exec -e 'print(6 * 7)'
  dstlua exec                         # a prompt")]
pub struct Exec {
    /// Run this code before the script
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    statements: Vec<OsString>,

    /// Go on with a prompt after the script
    #[arg(short, long)]
    interactive: bool,

    /// Source, bytecode, or - for standard input; all that follows goes to the script
    #[arg(value_names = ["SCRIPT", "ARG"], num_args = 0.., trailing_var_arg = true)]
    script: Vec<OsString>,
}

impl Exec {
    pub fn execute(self, mut command: Vec<OsString>) -> Outcome {
        let Self { statements, interactive: is_interactive, script } = self;
        command.truncate(command.len() - script.len());
        match (Interpreter { command, statements, script, is_interactive }).run() {
            0 => Ok(()),
            // Only the low byte of a status reaches a Unix parent.
            status => Err(Failure { status: status as u8 }),
        }
    }
}
