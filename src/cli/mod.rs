//! The `dstlua` command. Each subcommand has a file of arguments and printing; the logic is in the library.

mod arguments;
mod check;
mod compile;
mod completions;
mod editing;
mod exec;
mod info;
mod mods;
mod mods_list;
mod patch;
mod report;
mod run;
mod saves;
mod scan;
mod tree;
mod world;

use clap::{CommandFactory, FromArgMatches, Parser};
use std::ffi::OsString;

/// Reads and edits the Lua files of Don't Starve Together exactly as the game does, safely
#[derive(Parser)]
#[command(
    name = "dstlua",
    version,
    defer = true,
    max_term_width = 100,
    after_help = "\
Examples:
  dstlua info mods/workshop-378160973 --locale zh
  dstlua mods enable 378160973 -f MyCluster
  dstlua world set day=longday -f MyCluster
  dstlua check MyCluster --game dst_server

Exit status: 0 done, 1 the input is at fault, 2 usage or file error, 3 a limit was reached."
)]
enum Command {
    Run(run::Run),
    Compile(compile::Compile),
    Scan(scan::Scan),
    Info(info::Info),
    Check(check::Check),
    Mods(mods::Mods),
    World(world::World),
    Saves(saves::Saves),
    Patch(patch::Patch),
    Tree(tree::Tree),
    Exec(exec::Exec),
    Completions(completions::Completions),
}

/// Runs the command line `words`, whose first is the program, and gives the exit status.
pub fn main(mut words: Vec<OsString>) -> u8 {
    let mut grammar = Command::command();
    let has_command = words.get(1).is_some_and(|word| grammar.find_subcommand(word).is_some());
    if exec::is_implied(&words, has_command) {
        words.insert(1, "exec".into());
    } else if !has_command {
        // Most runs are short, so only the help pays for building every command.
        grammar.build();
    }
    let matches = grammar.get_matches_from(&words);
    let outcome = match Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()) {
        Command::Run(command) => command.execute(),
        Command::Compile(command) => command.execute(),
        Command::Scan(command) => command.execute(),
        Command::Info(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Exec(command) => {
            command.execute(words, matches.subcommand().map_or(&matches, |(_, own)| own))
        }
        Command::Mods(command) => command.execute(),
        Command::World(command) => command.execute(),
        Command::Saves(command) => command.execute(),
        Command::Patch(command) => command.execute(),
        Command::Tree(command) => command.execute(),
        Command::Completions(command) => command.execute(),
    };
    outcome.map_or_else(|failure| failure.status, |()| 0)
}
