//! The arguments that several commands share.

use crate::report::{self, Outcome};
use clap::Args;
use dstlua::{
    Encoding, Limits,
    game::{Installed, Options, Profile, files::Script},
};
use std::{
    io,
    path::{Path, PathBuf},
};

#[derive(Args)]
pub struct Input {
    /// A file, a mod's folder, a mod's zip, or - for standard input
    #[arg(default_value = "modinfo.lua")]
    pub path: PathBuf,

    /// Treat the file as modinfo, data, calls or lua [default: by its name]
    #[arg(long = "as", value_name = "PROFILE")]
    pub profile: Option<Profile>,
}

impl Input {
    /// Reads a file that is not going to run, and gives the options to parse it with.
    pub fn read_to_parse(&self, limits: &LimitFlags) -> Outcome<(Script, Options)> {
        let options = Options { profile: self.profile, limits: limits.get(), ..Options::default() };
        let script = self.read(&options.limits)?;
        let options = script.options(&options, None);
        Ok((script, options))
    }

    pub fn read(&self, limits: &Limits) -> Outcome<Script> {
        // Left out, the path also finds `ModInfo.lua`.
        let is_default = self.path == Path::new("modinfo.lua") && !self.path.exists();
        read(if is_default { Path::new(".") } else { &self.path }, limits)
    }
}

/// Reads a path, or standard input for `-`.
pub fn read(path: &Path, limits: &Limits) -> Outcome<Script> {
    let script = if path == Path::new("-") {
        Script::read_stream(io::stdin().lock(), limits)
    } else {
        Script::read(path, limits)
    };
    script.map_err(|error| report::error(&error, path, None))
}

/// Where a server's mods are.
#[derive(Args)]
pub struct ModFolders {
    /// A folder of installed mods, such as mods or ugc_mods; may be repeated
    #[arg(long = "mods", value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl ModFolders {
    /// The mods in the folders, unless none was given.
    pub fn read(&self, options: &Options) -> Outcome<Option<Installed>> {
        let mut installed = None;
        for folder in &self.folders {
            let added = installed.get_or_insert_with(Installed::default).add_folder(folder, options);
            added.map_err(|error| report::error(&error, folder, None))?;
        }
        Ok(installed)
    }
}

/// What a script sees, and what it may cost.
#[derive(Args)]
#[command(next_help_heading = "Environment")]
pub struct Sandbox {
    /// The game's language: en, zh, zht, zhr, ru, ...
    #[arg(long, value_name = "CODE", default_value = "en")]
    locale: String,

    /// The name of the mod's folder, such as workshop-378160973 [default: from the path]
    #[arg(long, value_name = "NAME")]
    pub folder_name: Option<String>,

    /// One more global for the script to start with; text that is not JSON is a string
    #[arg(long = "set", value_name = "NAME=JSON", value_parser = assignment)]
    presets: Vec<(String, serde_json::Value)>,

    /// How the bytes of strings are read as text: gbk, big5, windows-1251, ...
    #[arg(long, value_name = "LABEL", default_value = "utf-8")]
    encoding: Encoding,

    #[command(flatten)]
    limits: LimitFlags,
}

impl Sandbox {
    pub fn options(&self) -> Options {
        let (locale, presets) = (self.locale.clone(), self.presets.clone());
        Options { locale, presets, encoding: self.encoding, limits: self.limits.get(), ..Options::default() }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// The largest source or bytecode, in bytes or with a unit (512KiB) [default: 8MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_source: Option<usize>,

    /// The most work that a script may do, in steps of about one instruction [default: 100000000]
    #[arg(long, value_name = "COUNT")]
    max_steps: Option<u64>,

    /// The most memory for the Lua heap, and for the tree while compiling [default: 128MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_memory: Option<usize>,

    /// The most JSON and printed text [default: 64MiB]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_output: Option<usize>,
}

impl LimitFlags {
    fn get(&self) -> Limits {
        let default = Limits::default();
        Limits {
            source: self.max_source.unwrap_or(default.source),
            steps: self.max_steps.unwrap_or(default.steps),
            memory: self.max_memory.unwrap_or(default.memory),
            output: self.max_output.unwrap_or(default.output),
        }
    }
}

fn size(text: &str) -> Result<usize, String> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes
        .map(|bytes| bytes.try_into().unwrap_or(usize::MAX))
        .map_err(|_| "expected a size such as 4096, 512KiB or 8MiB".into())
}

/// `NAME=VALUE`, where the value is JSON or else a string.
pub fn assignment(text: &str) -> Result<(String, serde_json::Value), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.into(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}
