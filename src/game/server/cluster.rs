//! Which folders are a cluster's shards, and what `cluster.ini` and `server.ini` say of them.

use super::{
    files::{Files, Listing, read},
    report::FileError,
};
use crate::{
    Error, ErrorKind, Limits, Result,
    game::{
        diagnostics::Suggestions,
        input::absolute,
        kind::{CLUSTER_SETTINGS, FileKind, Home, SHARD_SETTINGS},
        modinfo::manifest_among,
        modoverrides::WRONG_FILE,
    },
};
use configparser::ini::Ini;
use std::{
    io,
    path::{Path, PathBuf},
};

/// What the game calls the two shards that it makes.
const USUAL_NAMES: [&str; 2] = ["Master", "Caves"];
const GAME_MODES: [&str; 3] = ["survival", "endless", "wilderness"];

#[derive(Default)]
pub struct Cluster {
    pub folder: PathBuf,
    /// Whether it has a `cluster.ini`. Without one, the folder may be anything.
    pub has_settings: bool,
    pub locale: Option<String>,
    pub game_mode: String,
    /// The master first. It is only one of them if that one was asked for.
    pub shards: Vec<Shard>,
    pub is_whole: bool,
    /// The file that was asked for, in place of a folder.
    pub named_file: Option<PathBuf>,
    /// Any of these may be a shard.
    pub unreadable_folders: Vec<FileError>,
    pub unreadable_settings: Vec<FileError>,
    /// The ini files with a value that seems mistyped, and what to say of it.
    pub mistyped: Vec<(PathBuf, String)>,
}

pub struct Shard {
    pub folder: PathBuf,
    pub name: String,
    pub is_master: bool,
}

pub fn name_of(folder: &Path) -> String {
    absolute(folder).file_name().unwrap_or_default().to_string_lossy().into()
}

pub fn parent_of(path: &Path) -> PathBuf {
    path.file_name().and(path.parent()).map_or_else(|| path.join(".."), PathBuf::from)
}

pub fn is_settings(path: &Path) -> bool {
    path.ends_with(CLUSTER_SETTINGS) || path.ends_with(SHARD_SETTINGS)
}

impl Listing {
    /// A mod may come with a sample of a shard's file, and is no shard for that.
    pub fn has_shard_files(&self) -> bool {
        let mut files = FileKind::OF_SERVER.into_iter().filter(|kind| kind.home() == Home::Shard);
        self.has(SHARD_SETTINGS)
            || (files.any(|kind| self.has(kind.name())) && manifest_among(self.names()).is_none())
    }

    fn has_usual_name(&self) -> bool {
        self.path.file_name().is_some_and(|name| USUAL_NAMES.iter().any(|usual| name == *usual))
    }

    /// Whether the folder is a shard beyond doubt, and not perhaps a backup.
    pub fn is_sure_shard(&self) -> bool {
        !self.has(CLUSTER_SETTINGS)
            && (self.has(SHARD_SETTINGS) || (self.has_usual_name() && self.has_shard_files()))
    }
}

impl Cluster {
    /// The cluster at `path`, or the one shard that is there or has that file. The file need not exist.
    /// An ini file stands for its folder.
    pub fn at(files: &dyn Files, path: &Path, limits: &Limits) -> Result<Self> {
        if is_settings(path) {
            return Self::at(files, &parent_of(path), limits);
        }
        let listing = match Listing::of(files, path) {
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Self {
                    named_file: Some(path.into()),
                    ..Self::around(files, &parent_of(path), limits)
                });
            }
            listing => listing?,
        };
        if !listing.has(CLUSTER_SETTINGS) && listing.has_shard_files() {
            return Ok(Self::around(files, path, limits));
        }
        let cluster = Self::whole(files, &listing, limits);
        if !cluster.shards.is_empty() || !cluster.unreadable_folders.is_empty() {
            Ok(cluster)
        } else if listing.has_usual_name() {
            Ok(Self::around(files, path, limits))
        } else {
            let overrides = FileKind::ModOverrides.name();
            let message = format!(
                "this folder is no shard and holds none: there is no {SHARD_SETTINGS} or {overrides}"
            );
            Err(Error::new(ErrorKind::Io, message))
        }
    }

    /// All shards in a folder. Where some have a `server.ini`, folders with other names than the usual
    /// are backups. A cluster with all its files in one folder is its own shard.
    pub fn whole(files: &dyn Files, listing: &Listing, limits: &Limits) -> Self {
        let mut cluster = Self { is_whole: true, ..Self::with_settings(files, &listing.path, limits) };
        let mut folders = Vec::new();
        for path in listing.folders() {
            match Listing::of(files, &path) {
                Ok(folder) => folders.push(folder),
                Err(error) => cluster.unreadable_folders.push(FileError::at(&path)(error)),
            }
        }
        folders.retain(|folder| !folder.has(CLUSTER_SETTINGS));
        let has_settings = folders.iter().any(|folder| folder.has(SHARD_SETTINGS));
        let is_shard = |it: &&Listing| {
            it.has(SHARD_SETTINGS) || it.has_usual_name() || (!has_settings && it.has_shard_files())
        };
        let shards: Vec<_> = folders.iter().filter(is_shard).collect();
        // Beside files that lie flat, a folder without a `server.ini` or a usual name is their backup.
        let is_flat = cluster.has_settings
            && listing.has_shard_files()
            && !has_settings
            && !shards.iter().any(|it| it.has_usual_name());
        for shard in if is_flat { vec![listing] } else { shards } {
            cluster.add_shard(files, &shard.path, limits);
        }
        cluster.shards.sort_by_key(|shard| (!shard.is_master, shard.name != USUAL_NAMES[0]));
        cluster
    }

    /// One shard, with the settings of the cluster that it is in.
    pub fn around(files: &dyn Files, shard: &Path, limits: &Limits) -> Self {
        let mut cluster = Self::with_settings(files, shard, limits);
        if !cluster.has_settings {
            cluster = Self::with_settings(files, &parent_of(shard), limits);
        }
        cluster.add_shard(files, shard, limits);
        cluster
    }

    fn with_settings(files: &dyn Files, folder: &Path, limits: &Limits) -> Self {
        let mut cluster = Self { folder: folder.into(), ..Self::default() };
        let settings = cluster.read_settings(files, &folder.join(CLUSTER_SETTINGS), limits);
        let value = |section, key| settings.as_ref()?.get(section, key).filter(|value| !value.is_empty());
        cluster.has_settings = settings.is_some() || !cluster.unreadable_settings.is_empty();
        cluster.locale = value("network", "cluster_language");
        cluster.game_mode = value("gameplay", "game_mode").unwrap_or_else(|| GAME_MODES[0].into());
        // A mode that resembles none of the game's may be a mod's.
        let modes = Suggestions::of(GAME_MODES.into_iter());
        if let Some(mode) = modes.nearest(&cluster.game_mode).filter(|mode| *mode != cluster.game_mode) {
            let message = format!("the game has no such `game_mode`; write exactly `game_mode = {mode}`");
            cluster.mistyped.push((folder.join(CLUSTER_SETTINGS), message));
        }
        cluster
    }

    fn add_shard(&mut self, files: &dyn Files, folder: &Path, limits: &Limits) {
        let name = name_of(folder);
        let settings = self.read_settings(files, &folder.join(SHARD_SETTINGS), limits);
        let is_master = settings.map_or(Ok(None), |settings| settings.getboolcoerce("shard", "is_master"));
        let is_master = is_master.unwrap_or_else(|_| {
            let message = "`is_master` does not say whether this is the master; write `true` or `false`, without quotes";
            self.mistyped.push((folder.join(SHARD_SETTINGS), message.into()));
            None
        });
        self.shards.push(Shard {
            folder: folder.into(),
            is_master: is_master.unwrap_or(name != USUAL_NAMES[1]),
            name,
        });
    }

    /// All that is wanted is ASCII, so names in any encoding do no harm. No value is ever quoted in a
    /// message, since some are passwords.
    fn read_settings(&mut self, files: &dyn Files, path: &Path, limits: &Limits) -> Option<Ini> {
        let parse = |bytes: Vec<u8>| {
            let mut settings = Ini::new();
            let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
            // A line with no key, such as a ruler of `=`, sets nothing, but the parser would refuse the file.
            let lines = text.split(['\r', '\n']);
            let lines = lines.map(|line| if line.trim_start().starts_with(['=', ':']) { "" } else { line });
            settings
                .read(lines.collect::<Vec<_>>().join("\n"))
                .map(|_| settings)
                .map_err(|cause| Error::new(ErrorKind::Syntax, cause))
        };
        let settings = read(files, path, limits).and_then(|bytes| bytes.map(parse).transpose());
        settings.map_err(|error| self.unreadable_settings.push(FileError::at(path)(error))).ok().flatten()
    }

    /// The shard's file of this kind. A file that was asked for by name stands for its `modoverrides.lua`.
    pub fn overrides_path(&self, shard: &Shard) -> Result<PathBuf> {
        let usual = FileKind::ModOverrides.name();
        let Some(path) = &self.named_file else { return Ok(shard.folder.join(usual)) };
        match FileKind::of(&path.file_name().unwrap_or_default().to_string_lossy()) {
            None | Some(FileKind::ModOverrides) => Ok(path.clone()),
            Some(_) => Err(Error::new(ErrorKind::Io, WRONG_FILE)),
        }
    }

    /// Fails if what was asked for is neither a folder nor a file.
    pub fn existing(self, files: &dyn Files) -> Result<Self, FileError> {
        match &self.named_file {
            Some(path) => files.open(path).map_err(FileError::at(path)).map(drop),
            None => Ok(()),
        }
        .map(|()| self)
    }
}
