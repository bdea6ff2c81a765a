//! Every kind of problem. A code, once released, keeps its meaning. `docs/problems.md` lists this table.

use super::suggest::Suggestions;
use serde::{Deserialize, Serialize};
use std::str::FromStr;

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The game refuses the file, or crashes.
    Error,
    /// The game carries on, though probably not as was meant.
    Warning,
}

macro_rules! codes {
    ($($variant:ident $name:literal $severity:ident $meaning:literal,)*) => {
        /// The stable name of a kind of problem.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[cfg_attr(test, derive(schemars::JsonSchema))]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = $meaning] #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as JSON and messages spell it, such as `unknown-option`.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// How bad such a problem is.
            pub fn severity(self) -> Severity {
                [$(Severity::$severity),*][self as usize]
            }

            /// What it means, in one line.
            pub fn meaning(self) -> &'static str {
                [$($meaning),*][self as usize]
            }
        }
    };
}

codes! {
    Unreadable "unreadable" Error "The file cannot be read.",
    BadBytecode "bad-bytecode" Error "The bytecode is damaged, or is not dstlua's.",
    LimitReached "limit-reached" Error "Running or reading the file reached one of the limits.",
    SyntaxError "syntax-error" Error "The file is not valid Lua.",
    RuntimeError "runtime-error" Error "The file fails while it runs.",
    ByteOrderMark "byte-order-mark" Warning "The file starts with a UTF-8 byte order mark, which stock Lua 5.1 refuses.",
    MissingField "missing-field" Error "A manifest or `leveldataoverride.lua` lacks a field that the game requires.",
    WrongFieldType "wrong-field-type" Error "A field has a type that crashes the game.",
    UnknownKind "unknown-kind" Warning "The name is none of the game's, so only the Lua was checked.",
    NeverRead "never-read" Warning "The game will not read this file, for its name or its place.",

    FutureApiVersion "future-api-version" Error "`api_version` is above the game's, so the mod is refused.",
    OldApiVersion "old-api-version" Warning "`api_version` is missing or below the game's, so the mod is marked as outdated.",
    LocaleFailure "locale-failure" Error "The manifest has an error only in another of the game's locales.",
    LocalesSkipped "locales-skipped" Warning "The manifest takes too many steps to be run in every locale.",
    NotDstCompatible "not-dst-compatible" Warning "`dst_compatible` is false, so the game skips the mod's code.",
    ConflictingScope "conflicting-scope" Warning "`client_only_mod` and `all_clients_require_mod` are both set.",
    MissingIcon "missing-icon" Warning "A file of the icon is not in the mod's folder.",
    OptionsScreenCrash "options-screen-crash" Error "A row or a choice crashes the mod's options screen.",
    BadRow "bad-row" Error "A row of a mod's options crashes the server.",
    DefaultNotListed "default-not-listed" Warning "An option's default is not among its choices.",
    MissingDefault "missing-default" Warning "An option has choices but no default, so it is not shown.",
    DuplicateOption "duplicate-option" Warning "An option has the name of an earlier row, which is the one that the mod reads.",
    LostBehindHole "lost-behind-hole" Warning "Rows or choices come after a nil, or before index 1, and are not shown.",

    ReturnsNothing "returns-nothing" Warning "A server file returns nothing, so it has no effect.",
    NotATable "not-a-table" Error "A server file returns something other than a table.",
    UnsetGlobal "unset-global" Warning "A server file reads a name that has no value, as when quotes are missing.",
    DuplicateKey "duplicate-key" Warning "A table has the same key twice, or a mod is listed under two spellings.",
    BadEntry "bad-entry" Error "An entry of `modoverrides.lua` has a key or a value that crashes the server.",
    IgnoredField "ignored-field" Warning "The game does not read this key or value.",
    EnabledMissing "enabled-missing" Warning "A mod's entry has no `enabled`, so it does not turn the mod on.",
    EnabledNotBoolean "enabled-not-boolean" Warning "`enabled` is not a boolean, and any such value turns the mod on.",
    NotInstalled "not-installed" Warning "An enabled mod is in none of the mods folders.",
    NotInSetup "not-in-setup" Warning "An enabled Workshop mod is not listed in `dedicated_server_mods_setup.lua`.",
    ForceEnabled "force-enabled" Warning "A mod is disabled, but `modsettings.lua` turns it on.",
    BadForceEnable "bad-force-enable" Error "`ForceEnableMod` is given a mod that is not installed, or no string.",
    BrokenMod "broken-mod" Error "An enabled mod has a manifest that fails.",
    ClientOnlyMod "client-only-mod" Warning "A client-only mod is enabled on a server.",
    StandaloneMod "standalone-mod" Warning "A standalone mod is enabled, so no other mod loads.",
    MissingDependency "missing-dependency" Warning "An enabled mod needs another that is not enabled, or not installed.",
    UnknownOption "unknown-option" Warning "The mod has no option of this name.",
    UnlistedValue "unlisted-value" Warning "The value is not among the option's choices.",
    WrongValueType "wrong-value-type" Warning "The value has a type that none of the option's choices has.",
    SavedValueWins "saved-value-wins" Warning "A configuration that the shard has saved beats the value in `modoverrides.lua`.",
    ShardsDisagree "shards-disagree" Warning "Two shards of a cluster differ in their mods, or in an option's value.",
    OverrideNotEnabled "override-not-enabled" Warning "`worldgenoverride.lua` has no `override_enabled`, so it is not applied.",
    UnknownPreset "unknown-preset" Warning "The game has no world preset of this name.",
    UnknownSetting "unknown-setting" Warning "The game has no world setting of this name.",
    UnlistedSetting "unlisted-setting" Warning "The value is not among the world setting's choices.",
    GenerationCrash "generation-crash" Error "A world setting crashes the server when it generates a world.",
    LevelDataDiscarded "level-data-discarded" Warning "A preset in `worldgenoverride.lua` overrules settings of `leveldataoverride.lua`.",
    SecondForest "second-forest" Warning "A shard that seems meant for the caves would be a forest.",
    BadWorkshopId "bad-workshop-id" Warning "`dedicated_server_mods_setup.lua` names something that is not a Workshop id.",
}

impl FromStr for Code {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|code| code.name() == name).ok_or_else(|| {
            let names = Suggestions::of(Self::ALL.iter().map(|code| code.name()));
            format!("unknown code '{name}'{}", names.hint(name))
        })
    }
}
