//! What `world options` and `world show` give. The schemas are generated from these types.

use super::{
    level::{FILES, Inputs, Level, Origin, WORLDGEN},
    vocabulary::{LOCATIONS, Setting, Vocabulary, text},
};
use crate::{
    Encoding,
    game::{
        data::{Data, Scalar},
        kind::CLUSTER_SETTINGS,
    },
};
use serde::Serialize;
use serde_json::value::RawValue;
use std::{collections::BTreeMap, path::Path};

/// The preset that the game's menu shows in place of one whose mod is gone. Nobody chooses it.
const PLACEHOLDER: &str = "MOD_MISSING";

/// Everything for a form of world settings.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WorldOptions {
    /// The build of the game that this describes, if that is known.
    pub build: Option<String>,
    /// The presets that `worldgenoverride.lua` can name.
    pub presets: Vec<WorldPreset>,
    /// The settings, in the order of the game's menu.
    pub options: Vec<WorldOption>,
}

/// A named set of world settings.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WorldPreset {
    /// Its name in `worldgenoverride.lua`.
    pub id: String,
    /// What players see. Without an install, the id.
    pub label: String,
    /// Such as `forest` or `cave`.
    pub location: String,
    /// What it sets.
    pub overrides: BTreeMap<String, Box<RawValue>>,
}

/// A world setting. It has the fields of a row of `info`, so that one form can show both.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WorldOption {
    /// Always `option`.
    pub kind: &'static str,
    /// The key in `overrides`.
    pub name: String,
    /// What players see. Without an install, the name.
    pub label: String,
    /// The game has no help text for these, so it is null.
    pub hover: Option<String>,
    /// Always false.
    pub client: bool,
    /// The default, unless `defaults` has another for the location.
    pub default: Box<RawValue>,
    /// The choice that is `default`, counted from 0.
    pub default_index: Option<usize>,
    /// The choices.
    pub options: Vec<WorldChoice>,
    /// Its picture in the game's menu.
    pub icon: Option<WorldIcon>,
    /// The part of the menu that it is in.
    pub group: String,
    /// What players see of the group. Without an install, its name.
    pub group_label: String,
    /// Where it applies: `forest`, `cave` or both.
    pub locations: Vec<&'static str>,
    /// The default in each of those.
    pub defaults: BTreeMap<&'static str, Box<RawValue>>,
    /// Whether it matters only when a world is generated.
    pub worldgen: bool,
    /// Whether only the master shard sets it.
    pub master_only: bool,
}

/// A picture among the game's own files.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WorldIcon {
    /// The `.xml` file, such as `images/worldgen_customization.xml`.
    pub atlas: String,
    /// The name of the element in it.
    pub image: String,
}

/// One value that a world setting can have.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct WorldChoice {
    /// What players see. Without an install, the value.
    pub description: String,
    /// The value.
    pub data: Box<RawValue>,
    /// Always null.
    pub hover: Option<String>,
    /// Where the menu offers it.
    pub locations: Vec<&'static str>,
}

/// The level that a shard gets at its next start.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ShardWorld {
    /// The shard's folder.
    pub path: String,
    /// Its name.
    pub shard: String,
    /// Whether it is the cluster's master.
    pub is_master: bool,
    /// Such as `forest` or `cave`.
    pub location: Option<String>,
    /// The id of the level, which is that of the preset that it started from.
    pub preset: Option<String>,
    /// False if the files crash the server, and then the rest is what was evidently meant.
    pub starts: bool,
    /// Exactly the game's table. A key that is not here has its default.
    pub overrides: BTreeMap<String, Box<RawValue>>,
    /// Those that differ from the defaults, by name.
    pub changes: Vec<ChangedSetting>,
}

/// A world setting that does not have its default.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ChangedSetting {
    /// The key.
    pub name: String,
    /// What it is.
    pub value: Box<RawValue>,
    /// What it would be; null for a key that the game does not have.
    pub default: Box<RawValue>,
    /// The name of the file that says so.
    pub file: &'static str,
    /// The preset that the file does so through, if any.
    pub preset: Option<String>,
}

fn json(value: &Data) -> Box<RawValue> {
    value.to_json(Encoding::default())
}

fn label(label: &Data, name: &Data) -> String {
    text(label.present().unwrap_or(name))
}

impl WorldOptions {
    pub(in crate::game) fn of(vocabulary: &Vocabulary) -> Self {
        let preset = |preset: &Data| {
            let [mut overrides, settings] = super::vocabulary::HALVES
                .map(|half| preset.field(half).field("overrides").to_object(Encoding::default(), json));
            overrides.extend(settings);
            let id = preset.field("id");
            WorldPreset {
                id: text(id),
                label: label(preset.field("label"), id),
                location: text(preset.field("location")),
                overrides,
            }
        };
        Self {
            build: vocabulary.data().field("build").present().map(text),
            presets: vocabulary.presets().map(preset).filter(|preset| preset.id != PLACEHOLDER).collect(),
            options: vocabulary.settings().map(WorldOption::of).collect(),
        }
    }
}

impl WorldOption {
    fn of(setting: Setting) -> Self {
        let field = |name| setting.0.field(name);
        let locations: Vec<_> = LOCATIONS.into_iter().filter(|location| setting.is_in(location)).collect();
        let choice = |data: &Data| WorldChoice {
            description: label(
                Scalar::of(data).map_or(&Data::Nil, |key| field("descriptions").get(&key)),
                data,
            ),
            data: json(data),
            hover: None,
            locations: locations
                .iter()
                .copied()
                .filter(|place| setting.choices_in(place).any(|it| it == data))
                .collect(),
        };
        let mut defaults = BTreeMap::new();
        defaults.extend(locations.iter().map(|&location| (location, json(setting.default_in(location)))));
        Self {
            kind: "option",
            name: text(field("name")),
            label: label(field("label"), field("name")),
            hover: None,
            client: false,
            default: json(field("default")),
            default_index: setting.choices().position(|choice| choice == field("default")),
            options: setting.choices().map(choice).collect(),
            icon: field("atlas")
                .present()
                .zip(field("image").present())
                .map(|(atlas, image)| WorldIcon { atlas: text(atlas), image: text(image) }),
            group: text(field("group")),
            group_label: label(field("group_label"), field("group")),
            defaults,
            locations,
            worldgen: setting.is_worldgen(),
            master_only: setting.is_master_only(),
        }
    }
}

impl ShardWorld {
    pub(in crate::game) fn of(
        path: &Path,
        shard: &str,
        is_master: bool,
        inputs: &Inputs,
        vocabulary: &Vocabulary,
    ) -> Self {
        let level = Level::of(inputs, vocabulary);
        let overrides = level.overrides();
        let json = |value: &Data| value.to_json(inputs.encoding);
        let change = |(key, value): (&Scalar, &Data)| {
            let default =
                Some(vocabulary.default(key, level.location())).filter(|default| *default != value)?;
            let (file, preset) = match level.origin(key) {
                Origin::Default => return None,
                Origin::GameMode => (CLUSTER_SETTINGS, None),
                Origin::Preset(field) => {
                    (FILES[WORLDGEN].name(), Some(text(inputs.files[WORLDGEN].field(field))))
                }
                Origin::LevelData | Origin::Worldgen => (FILES[level.place(key).0].name(), None),
            };
            let name = overrides.key_name(key, inputs.encoding)?.into_owned();
            Some((
                name.clone(),
                ChangedSetting { name, value: json(value), default: json(default), file, preset },
            ))
        };
        let mut changes = BTreeMap::new();
        changes.extend(overrides.pairs().filter(|(key, _)| !Vocabulary::is_retired(key)).filter_map(change));
        Self {
            path: path.to_string_lossy().into(),
            shard: shard.into(),
            is_master,
            location: level.location().present().map(text),
            preset: level.data.field("id").present().map(text),
            starts: level.crashes.is_empty(),
            overrides: overrides.to_object(inputs.encoding, json),
            changes: changes.into_values().collect(),
        }
    }
}
