//! Which environment a file runs in.

use crate::{Chunk, Dialect};
use std::{fmt, str::FromStr};

/// The language, environment and result that a kind of file has. Bytecode stores the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename_all = "lowercase"))]
pub enum Profile {
    /// Ordinary Lua 5.2 with the safe libraries. The result is the returned value, else the globals.
    Lua = 0,
    /// A mod's manifest. The result is the globals.
    Modinfo = 1,
    /// `modoverrides.lua`, the world files and saves. The result is the returned value.
    Data = 2,
    /// `dedicated_server_mods_setup.lua` and `modsettings.lua`. The result is the list of calls made.
    Calls = 3,
}

impl Profile {
    /// Every profile, by number.
    pub const ALL: [Self; 4] = [Self::Lua, Self::Modinfo, Self::Data, Self::Calls];

    /// The profile that a chunk was compiled for, unless damaged bytecode names none.
    pub(super) fn of(chunk: &Chunk) -> Option<Self> {
        Self::ALL.get(usize::from(chunk.0.profile)).copied()
    }

    /// The name that `--as` takes.
    pub fn name(self) -> &'static str {
        ["lua", "modinfo", "data", "calls"][self as usize]
    }

    /// The version of Lua that such files are written in.
    pub fn dialect(self) -> Dialect {
        if self == Self::Lua { Dialect::Lua52 } else { Dialect::Lua51 }
    }
}

impl FromStr for Profile {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|profile| profile.name().eq_ignore_ascii_case(name));
        found
            .ok_or_else(|| format!("unknown profile '{name}'; the profiles are modinfo, data, calls and lua"))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}
