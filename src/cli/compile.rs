use super::{
    arguments::Input,
    report::{self, Outcome},
};
use crate::{Error, ErrorKind, game, service::Reading};
use std::{
    io::{self, IsTerminal},
    path::{Path, PathBuf},
};

/// Compile to bytecode, which `run` and `exec` load without parsing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  dstlua compile mods/workshop-378160973 -o mod.luac
  dstlua run mod.luac --locale zh --folder-name workshop-378160973
  dstlua compile -l script.lua")]
pub struct Compile {
    #[command(flatten)]
    input: Input,

    /// Where to write the bytecode, or - for standard output
    #[arg(short, long, value_name = "OUT", required_unless_present = "list")]
    output: Option<PathBuf>,

    /// Leave out line numbers and the names of variables
    #[arg(short, long)]
    strip: bool,

    /// Print a listing of the instructions
    #[arg(short, long)]
    list: bool,

    #[command(flatten)]
    reading: Reading,
}

impl Compile {
    pub fn execute(self) -> Outcome {
        let (script, options) = self.input.read(&self.reading, self.reading.options(), None)?;
        let chunk = game::compile(&script.bytes, &options);
        let chunk = chunk.map_err(|error| report::error(&error, &script.path, script.source()))?;
        match self.output {
            Some(path) if path == Path::new("-") && io::stdout().is_terminal() => {
                let error = Error::new(ErrorKind::Usage, "bytecode is not text, and this is a terminal");
                return Err(report::error(&error, &path, None));
            }
            Some(path) if path == Path::new("-") => report::result(&chunk.to_bytecode(self.strip))?,
            Some(path) => {
                let written = std::fs::write(&path, chunk.to_bytecode(self.strip));
                written.map_err(|error| report::error(&error.into(), &path, None))?;
            }
            None => {}
        }
        if self.list { report::text(chunk.to_string().as_bytes()) } else { Ok(()) }
    }
}
