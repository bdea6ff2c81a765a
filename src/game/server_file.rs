//! The Lua files of a server, which the game tells apart by their names.

/// A Lua file that a server reads, other than a manifest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ServerFile {
    ModOverrides,
    LevelData,
    Worldgen,
    Setup,
    Settings,
}

impl ServerFile {
    pub const fn name(self) -> &'static str {
        match self {
            Self::ModOverrides => "modoverrides.lua",
            Self::LevelData => "leveldataoverride.lua",
            Self::Worldgen => "worldgenoverride.lua",
            Self::Setup => "dedicated_server_mods_setup.lua",
            Self::Settings => "modsettings.lua",
        }
    }

    /// The file that a name suggests, in any letter case. Copies and backups keep a part of the name.
    pub fn of(file_name: &str) -> Option<Self> {
        let name = file_name.to_ascii_lowercase();
        let stem = |file: &Self| file.name().trim_end_matches(".lua");
        let in_shard = [Self::LevelData, Self::Worldgen, Self::ModOverrides];
        (in_shard.into_iter().find(|file| name.contains(stem(file))))
            .or_else(|| [Self::Setup, Self::Settings].into_iter().find(|file| name.starts_with(stem(file))))
    }
}
