use super::report::{Failure, Outcome};
use crate::Interpreter;
use clap::{ArgAction, ArgMatches};
use std::{env, ffi::OsString, path::Path};

/// Run Lua 5.2 like the `lua` program: every library, no sandbox and no limits
#[derive(clap::Args)]
#[command(
    disable_help_flag = true,
    args_override_self = true,
    after_help = "\
Examples:
  dstlua exec script.lua one --two
  dstlua exec -e 'print(6 * 7)'
  dstlua exec                         # a prompt"
)]
pub struct Exec {
    /// Run this code before the script
    #[arg(short = 'e', value_name = "CODE", allow_hyphen_values = true)]
    statements: Vec<OsString>,

    /// Require this module before the script, into the global of its name
    #[arg(short = 'l', value_name = "NAME")]
    modules: Vec<OsString>,

    /// Go on with a prompt after the script
    #[arg(short, long)]
    interactive: bool,

    /// Print the version
    #[arg(short = 'v')]
    shows_version: bool,

    /// Ignore LUA_INIT, LUA_PATH and LUA_CPATH
    #[arg(short = 'E')]
    ignores_variables: bool,

    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: (),

    /// Source, bytecode, or - for standard input; all that follows goes to the script
    #[arg(value_names = ["SCRIPT", "ARG"], num_args = 0.., trailing_var_arg = true)]
    script: Vec<OsString>,
}

/// Whether `words` are a command line of `lua`: by the program's name, or because a script has started this
/// program. Anywhere else, a forgotten command must not run a stranger's file outside the sandbox.
pub fn is_implied(words: &[OsString], has_command: bool) -> bool {
    let name = words.first().and_then(|program| Path::new(program).file_name()?.to_str()).unwrap_or_default();
    let asks_about_dstlua =
        words.get(1).is_some_and(|word| ["help", "--help", "--version"].iter().any(|it| word == it));
    matches!(name.trim_end_matches(".exe"), "lua" | "lua5.2")
        || (env::var_os(Interpreter::MARKER).is_some() && !has_command && !asks_about_dstlua)
}

impl Exec {
    /// `command` is the whole command line, and `matches` are those that `self` was made from.
    pub fn execute(self, mut command: Vec<OsString>, matches: &ArgMatches) -> Outcome {
        let Self { statements, modules, interactive, shows_version, ignores_variables, script, .. } = self;
        command.truncate(command.len() - script.len());
        // A script expects only the program and its options before its own name.
        command.remove(1);
        let places = |name| matches.indices_of(name).into_iter().flatten();
        let statements_before = |place| places("statements").filter(|&other| other < place).count();
        let modules = places("modules").map(statements_before).zip(modules).collect();
        let interpreter = Interpreter {
            command,
            statements,
            modules,
            script,
            is_interactive: interactive,
            shows_version,
            ignores_variables,
        };
        match interpreter.run() {
            0 => Ok(()),
            // Only the low byte of a status reaches a Unix parent.
            status => Err(Failure { status: status as u8 }),
        }
    }
}
