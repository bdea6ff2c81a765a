//! The shape of `info`. `spec/schemas/info.json` is generated from it.
//!
//! Callers get the types with their default parameters. On the way to JSON the same types borrow their
//! text from the heap instead.

use crate::{game::diagnostics::Problem, json::Number};
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

/// A mod's manifest as the game understands it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Info<Text = String, Any = Box<RawValue>> {
    /// The version of this shape: 1.
    pub schema: u32,
    /// The name of the mod's folder.
    pub folder_name: String,
    /// The digits of a folder name such as `workshop-378160973`.
    pub workshop_id: Option<String>,
    /// The locale that the manifest ran under.
    pub locale: String,
    /// Whether the game accepts the manifest. If not, the fields hold what was set before it failed.
    pub loads: bool,
    /// What is wrong with the manifest in this locale.
    pub problems: Vec<Problem>,
    /// The name that players see.
    pub name: String,
    /// What the mod does.
    pub description: String,
    /// Who made it.
    pub author: String,
    /// Trimmed and in lower case.
    pub version: String,
    /// The oldest version that can play with this one. Trimmed and in lower case.
    pub version_compatible: String,
    /// `api_version_dst` if that is set, else `api_version`; null unless it is a finite number.
    #[serde(serialize_with = "optional_number")]
    pub api_version: Option<f64>,
    /// Mods with a higher priority load first.
    #[serde(serialize_with = "number")]
    pub priority: f64,
    /// Who needs the mod.
    pub scope: Scope,
    /// If false, the game skips the mod's code.
    pub dst_compatible: bool,
    /// `server_filter_tags`.
    pub tags: Vec<String>,
    /// Null unless both of its files are in the mod.
    pub icon: Option<Icon>,
    /// The mods that this one needs.
    pub dependencies: Vec<Dependency>,
    /// The game modes that the mod adds.
    pub game_modes: Vec<GameMode<Any>>,
    /// The rows of the options screen, in order.
    pub configuration_options: Vec<OptionRow<Text, Any>>,
}

/// Who needs a mod.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// It runs on a player's machine alone.
    Client,
    /// It runs on the server alone.
    Server,
    /// The server and every player need it.
    Everyone,
}

/// The files of a mod's icon, relative to its folder and with `/` between names.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Icon {
    /// The `.xml` file.
    pub atlas: String,
    /// The `.tex` file.
    pub texture: String,
}

/// A mod that another needs. Any one of the alternatives will do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Dependency {
    /// A Workshop folder name, such as `workshop-378160973`.
    pub workshop: Option<String>,
    /// Folder names.
    pub folders: Vec<String>,
    /// The names that players see.
    pub names: Vec<String>,
}

/// A game mode that a mod adds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GameMode<Any = Box<RawValue>> {
    /// What `cluster.ini` calls it.
    pub name: String,
    /// What players see.
    pub label: String,
    /// What it is like.
    pub description: String,
    /// The mode's settings, each as JSON.
    pub settings: BTreeMap<String, Any>,
}

/// A row of the options screen.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct OptionRow<Text = String, Any = Box<RawValue>> {
    /// How the game shows the row.
    pub kind: RowKind,
    /// The key in `modoverrides.lua`.
    pub name: Text,
    /// `label`, else `name`.
    pub label: Text,
    /// The help text.
    pub hover: Option<Text>,
    /// Whether the row is left out of a server's settings, unless the mod is client-only.
    pub client: bool,
    /// The default value, as any JSON.
    pub default: Any,
    /// The first choice whose data equals the default in Lua, counted from 0.
    pub default_index: Option<usize>,
    /// The choices.
    pub options: Vec<Choice<Text, Any>>,
}

/// How the game shows a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum RowKind {
    /// A setting with choices.
    Option,
    /// A title between settings.
    Header,
    /// Not shown, though `modoverrides.lua` can still set it.
    Hidden,
}

/// One value that an option can have.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Choice<Text = String, Any = Box<RawValue>> {
    /// What players see.
    pub description: Text,
    /// The value, as any JSON.
    pub data: Any,
    /// The help text.
    pub hover: Option<Text>,
}

fn number<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    Number(*number).serialize(serializer)
}

fn optional_number<S: Serializer>(number: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    number.map(Number).serialize(serializer)
}
