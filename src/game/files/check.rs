//! `check` over files, mods and clusters on disk.

use super::{
    MOD_OVERRIDES, Script,
    cluster::{MODS_FOLDER_FILES, WORLD_FILES, has_cluster_settings, shard_folders, subfolders},
    find::manifest_in,
    find_mods,
    script::irregular_file,
};
use crate::{
    Error, ErrorKind, Result,
    game::{
        Diagnostic, Installed, Options,
        check::{Problems, check_file},
        check_shards,
        server_file::ServerFile,
    },
};
use std::path::{Path, PathBuf};

/// A file that has been checked.
#[derive(Clone, Debug)]
pub struct Checked {
    /// Its problems, in the order of their lines.
    pub diagnostics: Vec<Diagnostic>,
    /// The text that their ranges point into, unless it is bytecode or could not be read.
    pub source: Option<Vec<u8>>,
}

/// Checks what is at `path`, and hands `sink` each file in turn. That may be a file, `-` for standard
/// input, a mod, a shard, a cluster, a folder of mods, or a folder that holds clusters and folders of
/// mods. `folder_name` overrides the name that a mod's path gives.
pub fn check_path(
    path: &Path,
    options: &Options,
    folder_name: Option<&str>,
    installed: Option<&Installed>,
    sink: impl FnMut(Checked),
) {
    let mut checker = Checker { options, folder_name, installed, sink, count: 0 };
    if let Err(error) = checker.path(path) {
        checker.script(path, Err(error));
    }
}

struct Checker<'a, Sink> {
    options: &'a Options,
    folder_name: Option<&'a str>,
    installed: Option<&'a Installed>,
    sink: Sink,
    /// How many files `sink` has had.
    count: usize,
}

impl<Sink: FnMut(Checked)> Checker<'_, Sink> {
    fn path(&mut self, path: &Path) -> Result<()> {
        if path.is_dir() && manifest_in(path)?.is_none() {
            self.cluster(shard_folders(path)?);
            // Steam's downloads are in folders named after the shards, too.
            if self.count > 0 {
                return Ok(());
            }
            self.files_in(path, MODS_FOLDER_FILES);
            for folder in subfolders(path)? {
                if has_cluster_settings(&folder) {
                    self.cluster(shard_folders(&folder)?);
                } else if matches!(manifest_in(&folder), Ok(None)) {
                    self.files_in(&folder, MODS_FOLDER_FILES);
                }
            }
        }
        for found in find_mods(&[path.into()]) {
            self.script(&found.path, found.read(&self.options.limits));
        }
        // A new cluster has no Lua files yet, and nothing is wrong with that.
        if self.count == 0 && shard_folders(path)?.is_empty() {
            return Err(Error::new(ErrorKind::Io, "this folder holds no mod, no shard and no server file"));
        }
        Ok(())
    }

    /// Checks those of the files that exist.
    fn files_in(&mut self, folder: &Path, files: [ServerFile; 2]) {
        for path in files.map(|file| folder.join(file.name())).iter().filter(|path| path.exists()) {
            self.script(path, self.read_found(path));
        }
    }

    /// A file that nobody named must be a regular one: opening a pipe would wait for ever.
    fn read_found(&self, path: &Path) -> Result<Script> {
        if !path.is_file() {
            return Err(irregular_file().into());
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
                self.deliver(diagnostics, script);
            }
        }
        shards.iter().for_each(|shard| self.files_in(shard, WORLD_FILES));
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
        self.deliver(diagnostics, script.ok());
    }

    fn deliver(&mut self, diagnostics: Vec<Diagnostic>, script: Option<Script>) {
        self.count += 1;
        let source = script.filter(|script| script.source().is_some()).map(|script| script.bytes);
        (self.sink)(Checked { diagnostics, source });
    }
}
