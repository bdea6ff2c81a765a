//! From a path to the files of its shards.

use crate::{Error, ErrorKind, Result};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// The file that lists a shard's mods.
pub const MOD_OVERRIDES: &str = "modoverrides.lua";
/// A folder with any of these is a shard.
const SHARD_FILES: [&str; 4] = ["server.ini", MOD_OVERRIDES, "leveldataoverride.lua", "worldgenoverride.lua"];

fn is_shard(folder: &Path) -> bool {
    SHARD_FILES.iter().any(|name| folder.join(name).exists())
}

/// The shards of a cluster's folder, sorted; a shard's folder gives itself, and any other none.
///
/// A folder is a cluster if it has a `cluster.ini`, or is no shard but holds some. `Master` and `Caves`
/// count as shards even while they are empty.
pub fn shard_folders(folder: &Path) -> Result<Vec<PathBuf>> {
    let has_usual_name =
        |folder: &Path| folder.file_name().is_some_and(|name| name == "Master" || name == "Caves");
    let is_cluster = folder.join("cluster.ini").exists();
    let mut shards = Vec::new();
    if is_cluster || !is_shard(folder) {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() && (is_shard(&path) || has_usual_name(&path)) {
                shards.push(path);
            }
        }
    }
    if shards.is_empty() && !is_cluster && (is_shard(folder) || has_usual_name(folder)) {
        shards.push(folder.into());
    }
    shards.sort();
    Ok(shards)
}

/// The file called `name` in each shard of a cluster's or a shard's folder. Any other path stands for
/// itself. The files need not exist.
pub fn shard_files(path: &Path, name: &str) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let shards = shard_folders(path)?;
    if shards.is_empty() {
        let message = format!("this folder is no shard and holds none: there is no server.ini or {name}");
        return Err(Error::new(ErrorKind::Io, message));
    }
    Ok(shards.iter().map(|shard| shard.join(name)).collect())
}
