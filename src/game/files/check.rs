//! `check` over files, mods and clusters on disk.

use super::{MOD_OVERRIDES, Script, find::manifest_in, find_mods, shard_folders};
use crate::{
    Error, ErrorKind, Result,
    game::{
        Diagnostic, Installed, Options,
        check::{Problems, check_file},
        check_shards,
        installed::{SETTINGS_FILE, SETUP_FILE},
    },
};
use std::path::{Path, PathBuf};

const WORLD_FILES: [&str; 2] = ["leveldataoverride.lua", "worldgenoverride.lua"];

/// A file that has been checked.
#[derive(Clone, Debug)]
pub struct Checked {
    /// Its problems, in the order of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// The text that their ranges point into, unless it is bytecode or could not be read.
    pub source: Option<Vec<u8>>,
}

/// Checks what is at `path`, and hands `sink` each file in turn. That may be a file, `-` for standard
/// input, a mod, a shard, a cluster, or a folder of mods. `folder_name` overrides the name that a
/// mod's path gives.
pub fn check_path(
    path: &Path,
    options: &Options,
    folder_name: Option<&str>,
    installed: Option<&Installed>,
    sink: impl FnMut(Checked),
) {
    let mut checker = Checker { options, folder_name, installed, sink };
    if let Err(error) = checker.path(path) {
        checker.script(path, Err(error));
    }
}

struct Checker<'a, Sink> {
    options: &'a Options,
    folder_name: Option<&'a str>,
    installed: Option<&'a Installed>,
    sink: Sink,
}

impl<Sink: FnMut(Checked)> Checker<'_, Sink> {
    fn path(&mut self, path: &Path) -> Result<()> {
        let is_plain_folder = path.is_dir() && manifest_in(path)?.is_none();
        let shards = if is_plain_folder { shard_folders(path)? } else { Vec::new() };
        if !shards.is_empty() {
            self.cluster(shards);
            return Ok(());
        }
        let mut count = if is_plain_folder { self.files_in(path, [SETUP_FILE, SETTINGS_FILE]) } else { 0 };
        for found in find_mods(&[path.into()]) {
            self.script(&found.path, found.read(&self.options.limits));
            count += 1;
        }
        if count == 0 {
            return Err(Error::new(ErrorKind::Io, "this folder holds no mod, no shard and no server file"));
        }
        Ok(())
    }

    /// Checks those of the files that exist, and counts them.
    fn files_in(&mut self, folder: &Path, names: [&str; 2]) -> usize {
        let paths = names.into_iter().map(|name| folder.join(name)).filter(|path| path.exists());
        paths.map(|path| self.script(&path, self.read_found(&path))).count()
    }

    /// A file that nobody named must be a regular one: opening a pipe would wait for ever.
    fn read_found(&self, path: &Path) -> Result<Script> {
        if !path.is_file() {
            return Err(Error::new(ErrorKind::Io, "this is not a regular file"));
        }
        Script::read(path, &self.options.limits)
    }

    fn cluster(&mut self, mut shards: Vec<PathBuf>) {
        shards.sort_by_key(|shard| !shard.ends_with("Master"));
        let mut files = Vec::new();
        for path in shards.iter().map(|shard| shard.join(MOD_OVERRIDES)) {
            let name = path.to_string_lossy().into_owned();
            match path.exists().then(|| self.read_found(&path)) {
                Some(Ok(script)) => files.push((name, Some(script))),
                Some(Err(error)) => self.script(&path, Err(error)),
                None => files.push((name, None)),
            }
        }
        // A shard without the file has no mods, which is no fault unless another has some.
        let texts: Vec<_> = files
            .iter()
            .map(|(name, script)| (&**name, script.as_ref().map_or(&b"return {}"[..], |it| &it.bytes)))
            .collect();
        for (mut diagnostics, (_, script)) in
            check_shards(&texts, self.options, self.installed).into_iter().zip(files)
        {
            if script.is_none() {
                diagnostics
                    .iter_mut()
                    .for_each(|it| (it.problem.line, it.column, it.range) = (None, None, None));
            }
            if script.is_some() || !diagnostics.is_empty() {
                (self.sink)(Checked { diagnostics, source: script.and_then(into_source) });
            }
        }
        shards.iter().for_each(|shard| _ = self.files_in(shard, WORLD_FILES));
    }

    fn script(&mut self, path: &Path, script: Result<Script>) {
        let mut diagnostics = match &script {
            Ok(script) => {
                let options = script.options(self.options, self.folder_name);
                check_file(&script.bytes, &options, self.installed, &|file| script.has_file(file))
            }
            Err(error) => {
                let mut problems = Problems::for_manifest();
                problems.add_error(error);
                problems.finish(b"", self.options)
            }
        };
        diagnostics.iter_mut().for_each(|it| it.path = path.to_string_lossy().into());
        (self.sink)(Checked { diagnostics, source: script.ok().and_then(into_source) });
    }
}

fn into_source(script: Script) -> Option<Vec<u8>> {
    script.source().is_some().then_some(script.bytes)
}
