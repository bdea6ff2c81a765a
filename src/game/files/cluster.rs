//! Where a server keeps its files: clusters, shards and the mods folder.

use super::find::manifest_in;
use crate::{Error, ErrorKind, Result, game::server_file::ServerFile};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// The file that lists a shard's mods.
pub const MOD_OVERRIDES: &str = ServerFile::ModOverrides.name();
pub(super) const WORLD_FILES: [ServerFile; 2] = [ServerFile::LevelData, ServerFile::Worldgen];
pub(super) const MODS_FOLDER_FILES: [ServerFile; 2] = [ServerFile::Setup, ServerFile::Settings];

pub(super) fn has_cluster_settings(folder: &Path) -> bool {
    folder.join("cluster.ini").exists()
}

/// A mod may come with a sample of a shard's file, and is no shard for that.
fn is_shard(folder: &Path) -> bool {
    let mut lua_files = WORLD_FILES.map(ServerFile::name).into_iter().chain([MOD_OVERRIDES]);
    folder.join("server.ini").exists()
        || (lua_files.any(|name| folder.join(name).exists()) && !matches!(manifest_in(folder), Ok(Some(_))))
}

/// The folders in `folder`, sorted.
pub(super) fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_dir());
    paths.sort();
    Ok(paths)
}

/// The shards of a cluster's folder, sorted; a shard's folder gives itself, and any other none.
///
/// A folder is a cluster if it has a `cluster.ini`, or is no shard but holds some. `Master` and `Caves`
/// count as shards even while they are empty.
pub(super) fn shard_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    let has_usual_name =
        |folder: &Path| folder.file_name().is_some_and(|name| name == "Master" || name == "Caves");
    let is_cluster = has_cluster_settings(folder);
    let mut shards = Vec::new();
    if is_cluster || !is_shard(folder) {
        shards = subfolders(folder)?;
        shards.retain(|path| is_shard(path) || has_usual_name(path));
    }
    if shards.is_empty() && !is_cluster && (is_shard(folder) || has_usual_name(folder)) {
        shards.push(folder.into());
    }
    Ok(shards)
}

/// The `modoverrides.lua` of each shard of a cluster's or a shard's folder. Any other path stands for
/// itself, unless it names another of the server's files. The files need not exist.
pub fn overrides_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return match ServerFile::of(&path.file_name().unwrap_or_default().to_string_lossy()) {
            None | Some(ServerFile::ModOverrides) => Ok(vec![path.into()]),
            Some(_) => Err(Error::new(
                ErrorKind::Io,
                format!("the server reads its mods from {MOD_OVERRIDES}, not from this file"),
            )),
        };
    }
    let shards = shard_folders(path)?;
    if shards.is_empty() {
        let message =
            format!("this folder is no shard and holds none: there is no server.ini or {MOD_OVERRIDES}");
        return Err(Error::new(ErrorKind::Io, message));
    }
    Ok(shards.iter().map(|shard| shard.join(MOD_OVERRIDES)).collect())
}
