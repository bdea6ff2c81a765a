//! Every kind of problem. A code, once released, keeps its meaning. `docs/problems.md` lists this table.

use serde::{Deserialize, Serialize};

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

    FutureApiVersion "future-api-version" Error "`api_version` is above the game's, so the mod is refused.",
    OldApiVersion "old-api-version" Warning "`api_version` is missing or below the game's, so the mod is marked as outdated.",
    LocaleFailure "locale-failure" Error "The manifest has an error only in another of the game's locales.",
    LocalesSkipped "locales-skipped" Warning "The manifest takes too many steps to be run in every locale.",
    NotDstCompatible "not-dst-compatible" Warning "`dst_compatible` is false, so the game skips the mod's code.",
    ConflictingScope "conflicting-scope" Warning "`client_only_mod` and `all_clients_require_mod` are both set.",
    MissingIcon "missing-icon" Warning "A file of the icon is not in the mod's folder.",
    OptionsScreenCrash "options-screen-crash" Error "A row or a choice crashes the mod's options screen.",
    DefaultNotListed "default-not-listed" Warning "An option's default is not among its choices.",
    MissingDefault "missing-default" Warning "An option has choices but no default, so it is not shown.",
    DuplicateOption "duplicate-option" Warning "An option has the name of an earlier row, which is the one that the mod reads.",
    LostBehindHole "lost-behind-hole" Warning "Rows or choices come after a nil, or before index 1, and are not shown.",

    ReturnsNothing "returns-nothing" Warning "A server file returns nothing, so it has no effect.",
    NotATable "not-a-table" Error "A server file returns something other than a table.",
    DuplicateKey "duplicate-key" Warning "A table has the same key twice, or a mod is listed under two spellings.",
    BadEntry "bad-entry" Error "An entry of `modoverrides.lua` has a key or a value that crashes the server.",
    IgnoredField "ignored-field" Warning "The game does not read this key or value.",
    EnabledMissing "enabled-missing" Warning "A mod's entry has no `enabled`, so it does not turn the mod on.",
    EnabledNotBoolean "enabled-not-boolean" Warning "`enabled` is not a boolean, and any such value turns the mod on.",
    NotInstalled "not-installed" Warning "An enabled mod is in none of the mods folders.",
    NotInSetup "not-in-setup" Warning "An enabled Workshop mod is not listed in `dedicated_server_mods_setup.lua`.",
    ForceEnabled "force-enabled" Warning "A mod is disabled, but `modsettings.lua` turns it on.",
    BrokenMod "broken-mod" Error "An enabled mod has a manifest that does not load.",
    ClientOnlyMod "client-only-mod" Warning "A client-only mod is enabled on a server.",
    StandaloneMod "standalone-mod" Warning "A standalone mod is enabled, so no other mod loads.",
    MissingDependency "missing-dependency" Warning "An enabled mod needs another that is not enabled, or not installed.",
    UnknownOption "unknown-option" Warning "The mod has no option of this name.",
    UnlistedValue "unlisted-value" Warning "The value is not among the option's choices.",
    WrongValueType "wrong-value-type" Warning "The value has a type that none of the option's choices has.",
    ShardsDisagree "shards-disagree" Warning "Two shards of a cluster differ in their mods, or in an option's value.",
    OverrideNotEnabled "override-not-enabled" Warning "`worldgenoverride.lua` has no `override_enabled`, so it is not applied.",
    BadWorkshopId "bad-workshop-id" Warning "`dedicated_server_mods_setup.lua` names something that is not a Workshop id.",
}

impl Code {
    /// Whether a manifest with this problem fails to load. The options screen opens only later.
    pub(in crate::game) fn stops_loading(self) -> bool {
        self.severity() == Severity::Error && self != Self::OptionsScreenCrash
    }
}
