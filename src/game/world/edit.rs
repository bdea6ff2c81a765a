//! `world set`: changes a setting where it takes effect, and no other.
//!
//! Which file wins depends on presets, the format and the game mode. So each place that could hold the
//! setting is tried in turn, and the first that gives exactly the wanted level is taken.

use super::{
    level::{FILES, Inputs, LEVEL_DATA, Level, Origin, WORLDGEN},
    rules::generation_faults,
    vocabulary::{LOCATIONS, Setting, Vocabulary, text},
    worldgen::{ENABLED, OVERRIDES},
};
use crate::{
    Advice, Encoding, Error, Result,
    game::{
        data::{Brief, Data, Scalar, Value, merge},
        diagnostics::Found,
        edit::{Edited, transform, value_of},
        sandbox::Options,
    },
};
use serde_json::{Map, Value as Json};

/// A new value for a key. Nil takes the key out of the files.
pub struct Change {
    pub key: Scalar,
    value: Data,
}

/// The changes, unless one is not the game's and `is_forced` is false.
pub fn validated(
    values: &Map<String, Json>,
    is_forced: bool,
    vocabulary: &Vocabulary,
    encoding: Encoding,
) -> Result<Vec<Change>> {
    let change = |(name, json): (&String, _)| {
        let key = merge::Keys::of(&Data::Nil, encoding).named(name)?;
        let value = merge::replaced(&Data::Nil, json, encoding)?;
        let shown = Brief(name);
        let mistake = match vocabulary.setting(&key) {
            _ if is_forced || value.is_nil() || vocabulary.is_in_a_preset(&key, &value) => None,
            Some(setting) if setting.has(&value) => None,
            Some(setting) => Some(format!(
                "{} is not a choice of \"{shown}\"{}",
                value.quoted(encoding),
                setting.hint(&value)
            )),
            None if vocabulary.hidden_keys().any(|hidden| *hidden == key) => {
                Some(format!("no preset gives \"{shown}\" the value {}", value.quoted(encoding)))
            }
            None => Some(format!(
                "the game has no world setting \"{shown}\"{}",
                vocabulary.suggest_keys().hint(name)
            )),
        };
        mistake.map_or(Ok(Change { key, value }), |mistake| {
            Err(Error::refusal(mistake).with_advice(Advice::Force))
        })
    };
    values.iter().map(change).collect()
}

impl Change {
    /// Whether the game reads the key in such a shard. Nothing is known against a mod's key.
    pub fn applies(&self, level: &Level, is_master: bool, vocabulary: &Vocabulary) -> bool {
        let location = text(level.location());
        vocabulary.setting(&self.key).is_none_or(|setting| {
            // Some choices belong to one location, as `cave_default` does.
            let is_elsewhere =
                setting.has(&self.value) && !setting.choices_in(&location).any(|it| *it == self.value);
            setting.is_in(&location) && (is_master || !setting.is_master_only()) && !is_elsewhere
        })
    }

    /// Where the change would apply, to follow the key in a message.
    pub fn scope(&self, vocabulary: &Vocabulary) -> String {
        let Some(setting) = vocabulary.setting(&self.key) else { return String::new() };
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
    fn made(&self, old: &Inputs, vocabulary: &Vocabulary) -> Result<Inputs> {
        let level = Level::of(old, vocabulary);
        let key = std::slice::from_ref(&self.key);
        let expected = level.overrides().with(key, self.value.clone());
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

/// The two files of a shard after those of `changes` that `is_wanted` accepts for its level. An error comes
/// with the file that it is about.
pub fn edit(
    texts: [&[u8]; 2],
    game_mode: &str,
    changes: &[Change],
    is_wanted: &mut dyn FnMut(&Change, &Level) -> bool,
    vocabulary: &Vocabulary,
    options: &Options,
) -> Result<[Edited; 2], (usize, Error)> {
    let mut old =
        Inputs { files: Default::default(), game_mode: game_mode.into(), encoding: options.encoding };
    for file in [LEVEL_DATA, WORLDGEN] {
        old.files[file] =
            value_of(texts[file], &options.for_kind(FILES[file])).map_err(|error| (file, error))?;
    }
    let level = Level::of(&old, vocabulary);
    let mut wanted = old.clone();
    let mut edited = texts.map(|text| Edited { source: text.into(), warnings: Vec::new() });
    for change in changes.iter().filter(|change| is_wanted(change, &level)) {
        let new = change.made(&wanted, vocabulary).map_err(|error| (level.place(&change.key).0, error))?;
        let changed = (0..FILES.len()).find(|&file| new.files[file] != wanted.files[file]);
        if let Some(file) =
            changed.filter(|_| vocabulary.setting(&change.key).is_some_and(Setting::is_worldgen))
        {
            let name = change.key.quoted(options.encoding);
            edited[file]
                .warnings
                .push(format!("{name} matters only for a new world; one that exists stays as it is"));
        }
        wanted = new;
    }
    // `transform` runs the new text to prove that it returns this value, whose level was just computed.
    for file in (0..FILES.len()).filter(|&file| wanted.files[file] != old.files[file]) {
        let source =
            transform(texts[file], &options.for_kind(FILES[file]), &mut |_| Ok(wanted.files[file].clone()));
        edited[file].source = source.map_err(|error| (file, error))?;
    }
    Ok(edited)
}
