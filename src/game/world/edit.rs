//! `world set`: changes a setting where it takes effect, and no other.
//!
//! Which file wins depends on presets, the format and the game mode. So each place that could hold the
//! setting is tried in turn, and the first that gives exactly the wanted level is taken.

use super::{
    level::{Inputs, Level, Origin},
    rules::generation_faults,
    vocabulary::{LOCATIONS, Setting, Vocabulary, text},
    worldgen::{ENABLED, FIELDS, OVERRIDES},
};
use crate::{
    Advice, Encoding, Error, Result,
    game::{
        data::{Data, Scalar, Value, merge},
        diagnostics::Found,
    },
};
use serde_json::Value as Json;

/// A new value for a key. Nil takes the key out of the files.
pub struct Change {
    pub key: Scalar,
    value: Data,
}

impl Change {
    pub fn of(name: &str, json: &Json, encoding: Encoding) -> Result<Self> {
        let key = merge::Keys::of(&Data::Nil, encoding).named(name)?;
        Ok(Self { key, value: merge::replaced(&Data::Nil, json, encoding)? })
    }

    /// Why the change seems a mistake. `has_place` says whether it applies to any shard.
    pub fn mistake(&self, has_place: bool, vocabulary: &Vocabulary, encoding: Encoding) -> Option<Error> {
        let Self { key, value } = self;
        let [name, shown] = [key.quoted(encoding), value.quoted(encoding)];
        let is_known = value.is_nil() || vocabulary.is_in_a_preset(key, value);
        let mistake = match vocabulary.setting(key) {
            Some(setting) if !is_known && !setting.has(value) => {
                format!("{shown} is not a choice of {name}{}", setting.hint(value))
            }
            Some(setting) if !has_place => {
                format!("{name} {}, so it would have no effect here", self.scope(setting))
            }
            Some(_) => return None,
            None if !has_place => format!("no preset of this location gives {name} the value {shown}"),
            None if is_known => return None,
            None if FIELDS
                .iter()
                .any(|field| field.ends_with("preset") && key.bytes() == Some(field.as_bytes())) =>
            {
                return Some(Error::refusal(
                    "a preset is no setting, and has an edit of its own (`world preset`)",
                ));
            }
            None if vocabulary.hidden_keys().any(|hidden| hidden == key) => {
                format!("no preset gives {name} the value {shown}")
            }
            None => {
                let written = String::from_utf8_lossy(&key.to_text()).into_owned();
                format!("the game has no world setting {name}{}", vocabulary.suggest_keys().hint(&written))
            }
        };
        Some(Error::refusal(mistake).with_advice(Advice::Force))
    }

    /// Whether the level has the value already, perhaps as the default of a key that it lacks.
    pub fn is_in_effect(&self, level: &Level, vocabulary: &Vocabulary) -> bool {
        let written = level.overrides().get(&self.key);
        *written == self.value
            || (written.is_nil() && *vocabulary.default(&self.key, level.location()) == self.value)
    }

    /// Whether the game reads the key in such a shard. Nothing is known against a mod's key.
    pub fn applies(&self, level: &Level, is_master: bool, vocabulary: &Vocabulary) -> bool {
        let Some(setting) = vocabulary.setting(&self.key) else {
            // The keys that the menu lacks tell a forest from caves, as `has_ocean` does.
            let mut locations = vocabulary.locations_with(&self.key, &self.value).peekable();
            return locations.peek().is_none() || locations.any(|location| location == level.location());
        };
        let location = text(level.location());
        // Some choices belong to one location, as `cave_default` does.
        let is_elsewhere =
            setting.has(&self.value) && !setting.choices_in(&location).any(|it| *it == self.value);
        setting.is_in(&location) && (is_master || !setting.is_master_only()) && !is_elsewhere
    }

    /// Where the change would apply, to follow the key in a message.
    fn scope(&self, setting: Setting) -> String {
        let offers = |location: &&str| {
            !setting.has(&self.value) || setting.choices_in(location).any(|it| *it == self.value)
        };
        let locations: Vec<_> =
            LOCATIONS.into_iter().filter(|location| setting.is_in(location)).filter(offers).collect();
        let shard = if setting.is_master_only() { "the master shard" } else { "a shard" };
        match locations[..] {
            [only] => {
                let value =
                    if LOCATIONS.iter().all(|it| setting.is_in(it)) { "with that value " } else { "" };
                format!("{value}is for {shard} whose location is \"{only}\"")
            }
            _ => format!("is for {shard}"),
        }
    }

    /// The inputs that give the level of `old` with this change.
    pub(super) fn made(&self, old: &Inputs, vocabulary: &Vocabulary) -> Result<Inputs> {
        let level = Level::of(old, vocabulary);
        let key = std::slice::from_ref(&self.key);
        let expected = level.overrides().with(key, self.value.clone());
        // A default is written all the same: a saved world keeps its own value of a key that the level lacks.
        if expected == *level.overrides() {
            return Ok(old.clone());
        }
        let faults =
            |level: &Level| generation_faults(level, vocabulary).filter(|(_, value)| value.is_nil()).count();
        let mut obstacle = None;
        for files in self.candidates(old, &level, vocabulary) {
            let inputs = Inputs { files, ..old.clone() };
            let new = Level::of(&inputs, vocabulary);
            // A key that is taken out may still get a value from a preset.
            let found = if self.value.is_nil() {
                new.overrides().with(key, Data::Nil)
            } else {
                new.overrides().clone()
            };
            let is_new =
                |(_, crash): &&(_, Found)| level.crashes.iter().all(|(_, old)| old.message != crash.message);
            if let Some((_, crash)) = new.crashes.iter().find(is_new) {
                obstacle.get_or_insert_with(|| crash.message.clone());
            } else if faults(&new) > faults(&level) {
                obstacle.get_or_insert_with(|| "no world can be generated without it".into());
            } else if found == expected && new.location() == level.location() {
                return Ok(inputs);
            }
        }
        let name = self.key.quoted(old.encoding);
        Err(match obstacle {
            Some(obstacle) => Error::refusal(format_args!("{name} cannot have that value: {obstacle}")),
            None if level.origin(&self.key) == Origin::GameMode => Error::refusal(format_args!(
                "`game_mode = {}` in cluster.ini decides {name} here; use `survival`, and set that mode's keys yourself",
                old.game_mode
            )),
            None => Error::refusal(format_args!("{name} cannot be changed without changing another setting")),
        })
    }

    /// Ways to write the change, the least surprising first.
    fn candidates(&self, inputs: &Inputs, level: &Level, vocabulary: &Vocabulary) -> Vec<[Data; 2]> {
        let [level_data, worldgen] = &inputs.files;
        let usual = [Scalar::string(OVERRIDES), self.key.clone()];
        let written = level.worldgen.paths(&self.key);
        let in_level = |level: &Data| level.with(&usual, self.value.clone());
        let in_worldgen = |file: &Data| match written {
            [] => file.with(&usual, self.value.clone()),
            paths => paths.iter().fold(file.clone(), |file, path| file.with(path, self.value.clone())),
        };
        let is_enabled = level.worldgen.is_enabled;
        let is_in_level_data = !level_data.at(&usual).is_nil();
        if self.value.is_nil() {
            return vec![[
                if is_in_level_data { in_level(level_data) } else { level_data.clone() },
                if is_enabled && !written.is_empty() { in_worldgen(worldgen) } else { worldgen.clone() },
            ]];
        }
        let by_level_data = [
            in_level(level_data.present().unwrap_or(vocabulary.default_level(&inputs.game_mode))),
            worldgen.clone(),
        ];
        let enabled =
            if is_enabled { worldgen.clone() } else { worldgen.with(&[Scalar::string(ENABLED)], Data::TRUE) };
        let by_worldgen = [level_data.clone(), in_worldgen(&enabled)];
        let prefers_worldgen = match is_enabled {
            true => !written.is_empty() || !is_in_level_data,
            false => worldgen.is_nil() && level_data.is_nil(),
        };
        if prefers_worldgen { vec![by_worldgen, by_level_data] } else { vec![by_level_data, by_worldgen] }
    }
}
