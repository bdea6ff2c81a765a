//! The arguments that several commands share. The options of the sandbox are the library's `Settings`.

use super::report::{self, Outcome};
use crate::{
    Limits,
    game::{
        Installed, Options,
        files::Disk,
        server::{FileError, Script, Server},
    },
    service::{Reading, Settings},
};
use clap::Args;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(Args)]
pub struct Input {
    /// A file, a mod's folder, a mod's zip, or - for standard input
    #[arg(default_value = "modinfo.lua")]
    pub path: PathBuf,
}

impl Input {
    pub fn read_to_run(&self, settings: &Settings) -> Outcome<(Script, Options)> {
        self.read(&settings.reading, settings.options(), settings.environment.folder_name.as_deref())
    }

    /// Reads the file, and completes `options` with its names.
    pub fn read(
        &self,
        reading: &Reading,
        options: Options,
        folder_name: Option<&str>,
    ) -> Outcome<(Script, Options)> {
        // Left out, the path also finds `ModInfo.lua`.
        let is_default = self.path == Path::new("modinfo.lua") && !self.path.exists();
        let path = if is_default { Path::new(".") } else { &self.path };
        let script = Script::read_as(path, reading.file_name.as_deref(), &options, Script::read_argument)
            .map_err(|error| report::error(&error, path, None))?;
        let options = script.options(&options, folder_name);
        Ok((script, options))
    }
}

/// Reads a path, or standard input for `-`.
pub fn read(path: &Path, limits: &Limits) -> Outcome<Script> {
    Script::read_argument(path, limits).map_err(|error| report::error(&error, path, None))
}

/// Where a server's mods are.
#[derive(Args, Default)]
pub struct Install {
    /// The dedicated server's install, which stands for its mods, ugc_mods and scripts.zip
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,

    /// A folder of installed mods, such as mods or ugc_mods; may be repeated
    #[arg(long, value_name = "DIR")]
    mods: Vec<PathBuf>,
}

impl Install {
    pub fn read(&self) -> Result<Option<Installed>, FileError> {
        let mods: Vec<_> = self.mods.iter().map(PathBuf::as_path).collect();
        Installed::at(&(Arc::new(Disk) as _), self.game.as_deref(), &mods)
    }

    /// Has `ask` put its question to the server at `path`.
    pub fn with_server<T>(
        &self,
        path: &Path,
        settings: &Settings,
        ask: impl FnOnce(&Server) -> Outcome<T>,
    ) -> Outcome<T> {
        let installed = self.read().map_err(report::file_error)?;
        ask(&settings.server(Arc::new(Disk), path, installed.as_ref(), &settings.options()))
    }
}
