//! What the game knows of world settings: keys, choices, defaults and presets.

use crate::game::{
    data::{Data, Scalar, Value},
    diagnostics::Suggestions,
    edit::value_of,
    kind::FileKind,
    sandbox::Options,
};
use indexmap::IndexMap;

/// The locations that the game's menu offers.
pub const LOCATIONS: [&str; 2] = ["forest", "cave"];
/// A preset has a level for each: what shapes a new world, and what applies at each start.
pub const HALVES: [&str; 2] = ["worldgen", "settings"];
/// A setting that is gone, and that the game passes over in silence.
const RETIRED: &str = "disease_delay";

/// It has the shape of `vocabulary.lua`, whether it comes from there or from an install.
pub struct Vocabulary {
    data: Data,
    settings: IndexMap<Scalar, Data>,
}

/// A key of the game's menu.
#[derive(Clone, Copy)]
pub struct Setting<'a>(pub &'a Data);

pub fn text(value: &Data) -> String {
    String::from_utf8_lossy(&value.to_text()).into_owned()
}

impl Vocabulary {
    pub fn new(data: Data) -> Self {
        let named = |row: &Data| Some((Scalar::of(row.field("name"))?, row.clone()));
        Self { settings: data.field("options").items().filter_map(named).collect(), data }
    }

    /// The table that comes with dstlua.
    pub fn embedded() -> Self {
        thread_local! {
            /// Running it takes longer than most calls that need it.
            static TABLE: Data = {
                let options = Options::default().for_kind(FileKind::LevelData);
                value_of(include_bytes!("vocabulary.lua"), &options).expect("the embedded table runs")
            };
        }
        Self::new(TABLE.with(Data::clone))
    }

    pub fn data(&self) -> &Data {
        &self.data
    }

    pub fn settings(&self) -> impl Iterator<Item = Setting<'_>> {
        self.settings.values().map(Setting)
    }

    pub fn setting(&self, key: &Scalar) -> Option<Setting<'_>> {
        self.settings.get(key).map(Setting)
    }

    /// Each has an `id`, a `location`, and one or both of `worldgen` and `settings`, which are levels.
    pub fn presets(&self) -> impl Iterator<Item = &Data> {
        self.data.field("presets").items()
    }

    /// The game ignores letter case.
    pub fn preset_named(&self, id: &[u8]) -> Option<&Data> {
        self.presets().find(|preset| preset.field("id").bytes().is_some_and(|it| it.eq_ignore_ascii_case(id)))
    }

    /// The `worldgen` or the `settings` half of a preset.
    pub fn preset(&self, id: &[u8], half: &str) -> Option<&Data> {
        self.preset_named(id)?.field(half).present()
    }

    /// The level of a shard that has no level data.
    pub fn default_level(&self, game_mode: &str) -> &Data {
        let levels = self.data.field("levels");
        levels.field(game_mode).present().unwrap_or(levels.field("survival"))
    }

    fn preset_levels(&self) -> impl Iterator<Item = &Data> {
        self.presets().flat_map(|preset| HALVES.map(|half| preset.field(half)))
    }

    /// The values that some preset gives a key, with the preset's location.
    fn preset_values<'a>(&'a self, key: &'a Scalar) -> impl Iterator<Item = (&'a Data, &'a Data)> {
        self.preset_levels()
            .filter_map(|level| Some((level.field("location"), level.field("overrides").get(key).present()?)))
    }

    /// The locations of the presets that give a key this value.
    pub fn locations_with<'a>(&'a self, key: &'a Scalar, value: &'a Data) -> impl Iterator<Item = &'a Data> {
        self.preset_values(key).filter_map(move |(location, used)| (used == value).then_some(location))
    }

    pub fn is_in_a_preset(&self, key: &Scalar, value: &Data) -> bool {
        self.locations_with(key, value).next().is_some()
    }

    /// The keys that are real, though the menu lacks them.
    pub fn hidden_keys(&self) -> impl Iterator<Item = &Scalar> {
        self.preset_levels()
            .flat_map(|level| level.field("overrides").pairs())
            .map(|(key, _)| key)
            .filter(|key| self.setting(key).is_none())
    }

    pub fn is_retired(key: &Scalar) -> bool {
        key.bytes() == Some(RETIRED.as_bytes())
    }

    /// The value that a key has in a location where nothing sets it.
    pub fn default<'a>(&'a self, key: &'a Scalar, location: &Data) -> &'a Data {
        let name = text(location);
        let in_preset =
            || self.preset_values(key).find(|(place, _)| *place == location).map(|(_, value)| value);
        match self.setting(key) {
            Some(setting) if setting.is_in(&name) => setting.default_in(&name),
            // The menu does not offer the key here, so what the presets have is the usual value.
            setting => in_preset().or(setting.map(|it| it.default_in(&name))).unwrap_or(&Data::Nil),
        }
    }

    /// Whether a new world can be generated with this value of the key, if that is known.
    pub fn generates(&self, key: &Scalar, value: &Data) -> bool {
        let word = value.bytes().unwrap_or_default();
        let is_choice = |word: &[u8]| self.setting(key).is_none_or(|it| it.has(&Scalar::string(word).into()));
        match key.bytes().unwrap_or_default() {
            b"task_set" | b"start_location" => is_choice(word),
            b"boons" | b"touchstone" => is_choice(word.strip_prefix(b"ocean_").unwrap_or(word)),
            // The game picks one of several seasons at random.
            b"season_start" => {
                word == b"default"
                    || word
                        .split(|&byte| byte == b'|')
                        .all(|it| it == b"autumn" || (it != b"default" && is_choice(it)))
            }
            _ => true,
        }
    }

    pub fn suggest_keys(&self) -> Suggestions {
        Suggestions::of(self.settings.keys().chain(self.hidden_keys()).filter_map(as_str))
    }

    pub fn suggest_presets(&self) -> Suggestions {
        Suggestions::of(self.presets().filter_map(|preset| as_str(preset.field("id"))))
    }
}

fn as_str<'a>(value: impl Value<'a>) -> Option<&'a str> {
    str::from_utf8(value.bytes()?).ok()
}

impl<'a> Setting<'a> {
    pub fn is_worldgen(self) -> bool {
        self.0.field("worldgen").is_truthy()
    }

    pub fn is_master_only(self) -> bool {
        self.0.field("master_only").is_truthy()
    }

    /// A location that the menu does not offer, such as a mod's, has the keys that all others have.
    pub fn is_in(self, location: &str) -> bool {
        let has = |location: &&str| self.0.field(location).is_table();
        if LOCATIONS.contains(&location) { has(&location) } else { LOCATIONS.iter().all(has) }
    }

    pub fn default_in(self, location: &str) -> &'a Data {
        self.0.field(location).field("default").present().unwrap_or(self.0.field("default"))
    }

    pub fn choices(self) -> impl Iterator<Item = &'a Data> + Clone {
        self.0.field("choices").items()
    }

    pub fn choices_in(self, location: &str) -> impl Iterator<Item = &'a Data> {
        self.0.field(location).field("choices").present().unwrap_or(self.0.field("choices")).items()
    }

    pub fn has(self, value: &Data) -> bool {
        let located =
            LOCATIONS.into_iter().flat_map(|location| self.0.field(location).field("choices").items());
        self.choices().chain(located).any(|choice| choice == value)
    }

    /// The end of a message about a value that is not a choice.
    pub fn hint(self, value: &Data) -> String {
        let choices = self.choices().filter_map(as_str);
        let written = text(value);
        match Suggestions::of(choices.clone()).hint(&written).to_string() {
            near if near.is_empty() => {
                format!(
                    "; the choices are {}",
                    choices.map(|choice| format!("\"{choice}\"")).collect::<Vec<_>>().join(", ")
                )
            }
            near => near,
        }
    }
}
