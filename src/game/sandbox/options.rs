//! How to run a file.

use crate::{
    Encoding, Limits, Spelling,
    game::{
        kind::{FileKind, snapshot_number},
        profile::Profile,
    },
};

/// How to run a file.
#[derive(Clone, Debug)]
pub struct Options {
    /// The file's name, without its folder. Messages use it, and it chooses the profile.
    /// The default is `modinfo.lua`.
    pub file_name: String,
    /// Overrides the profile that the name, the text or the bytecode suggests.
    pub profile: Option<Profile>,
    /// The game's language code. The default is `en`.
    pub locale: String,
    /// The name of the mod's folder. The default is `mod`.
    pub folder_name: String,
    /// More globals for the script to start with.
    pub presets: Vec<(String, serde_json::Value)>,
    /// How strings are decoded for JSON.
    pub encoding: Encoding,
    /// Whether the JSON is indented.
    pub indent: bool,
    /// Whether the caller turns the JSON into values of its own, which must then fit the limit on memory too.
    pub is_decoded: bool,
    /// What the script may cost.
    pub limits: Limits,
    /// What a file that is named like a saved world may cost. Without this it is `limits`, or
    /// [`Options::WORLD_LIMITS`] if those are the defaults.
    pub world_limits: Option<Limits>,
    /// How warnings and problems name options.
    pub spelling: Spelling,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            file_name: FileKind::Manifest.name().into(),
            profile: None,
            locale: "en".into(),
            folder_name: "mod".into(),
            presets: Vec::new(),
            encoding: Encoding::default(),
            indent: false,
            is_decoded: false,
            limits: Limits::default(),
            world_limits: None,
            spelling: Spelling::default(),
        }
    }
}

impl Options {
    /// The defaults for a saved world, which is the server's own file: eight times the usual.
    pub const WORLD_LIMITS: Limits = {
        let Limits { source, steps, memory, output } = Limits::DEFAULT;
        Limits { source: 8 * source, steps: 8 * steps, memory: 8 * memory, output: 8 * output }
    };

    /// The limits for a file of this name.
    pub fn limits_for(&self, file_name: &str) -> Limits {
        if snapshot_number(file_name).is_none() {
            return self.limits;
        }
        self.world_limits.unwrap_or(if self.limits == Limits::DEFAULT {
            Self::WORLD_LIMITS
        } else {
            self.limits
        })
    }

    pub(in crate::game) fn own_limits(&self) -> Limits {
        self.limits_for(&self.file_name)
    }

    /// These options, for the file that the game would open as that kind.
    pub(in crate::game) fn for_kind(&self, kind: FileKind) -> Self {
        Self { file_name: kind.name().into(), profile: Some(kind.profile()), ..self.clone() }
    }
}
