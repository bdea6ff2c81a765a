//! The kinds of file that the game has, which it tells apart by their names.
//!
//! Whatever depends on the kind matches it without a wildcard, so the compiler names each place that a
//! new kind needs.

use super::profile::Profile;

pub const CLUSTER_SETTINGS: &str = "cluster.ini";
pub const SHARD_SETTINGS: &str = "server.ini";
/// What the name of a mod's saved configuration starts with.
pub const SAVED_CONFIGURATION: &str = "modconfiguration_";
/// The digits in the name of a snapshot.
const SNAPSHOT_DIGITS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Manifest,
    ModOverrides,
    LevelData,
    Worldgen,
    Setup,
    ModSettings,
    /// A saved world or player.
    Snapshot,
    /// Any other file that the server writes for itself.
    SaveRecord,
}

/// The folder in which the game looks for a kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Mod,
    Shard,
    ModsFolder,
    Save,
}

impl FileKind {
    /// The files that an admin writes.
    pub const OF_SERVER: [Self; 5] =
        [Self::ModOverrides, Self::LevelData, Self::Worldgen, Self::Setup, Self::ModSettings];

    /// The kind that a name suggests, in any letter case. Copies and backups keep a part of the name.
    pub fn of(file_name: &str) -> Option<Self> {
        let name = file_name.to_ascii_lowercase();
        let has_name = |kind: &Self| {
            let stem = kind.name().trim_end_matches(".lua");
            match kind {
                Self::Manifest | Self::ModOverrides | Self::LevelData | Self::Worldgen => name.contains(stem),
                Self::Setup | Self::ModSettings => name.starts_with(stem),
                Self::Snapshot => snapshot_number(&name).is_some(),
                Self::SaveRecord => {
                    name.starts_with(SAVED_CONFIGURATION)
                        || name.strip_suffix(".meta").and_then(snapshot_number).is_some()
                        || ["shardindex", "shardindex_time", "saveindex", "modindex"].contains(&&*name)
                }
            }
        };
        // A saved configuration is named after its mod, which may be called anything.
        [Self::SaveRecord, Self::Manifest, Self::Snapshot].into_iter().chain(Self::OF_SERVER).find(has_name)
    }

    /// The one name that the game opens, or for saves the most usual.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Manifest => "modinfo.lua",
            Self::ModOverrides => "modoverrides.lua",
            Self::LevelData => "leveldataoverride.lua",
            Self::Worldgen => "worldgenoverride.lua",
            Self::Setup => "dedicated_server_mods_setup.lua",
            Self::ModSettings => "modsettings.lua",
            Self::Snapshot => "0000000002",
            Self::SaveRecord => "shardindex",
        }
    }

    pub fn profile(self) -> Profile {
        match self.home() {
            Home::Mod => Profile::Modinfo,
            Home::Shard | Home::Save => Profile::Data,
            Home::ModsFolder => Profile::Calls,
        }
    }

    pub fn home(self) -> Home {
        match self {
            Self::Manifest => Home::Mod,
            Self::ModOverrides | Self::LevelData | Self::Worldgen => Home::Shard,
            Self::Setup | Self::ModSettings => Home::ModsFolder,
            Self::Snapshot | Self::SaveRecord => Home::Save,
        }
    }
}

/// The number in the name of a snapshot. It starts with a zero, unlike a temporary file's or a time.
pub fn snapshot_number(name: &str) -> Option<u64> {
    let is_snapshot = name.len() == SNAPSHOT_DIGITS
        && name.starts_with('0')
        && name.bytes().all(|byte| byte.is_ascii_digit());
    is_snapshot.then(|| name.parse().ok()).flatten()
}
