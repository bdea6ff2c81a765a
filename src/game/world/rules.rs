//! What is wrong with a shard's world settings.

use super::{
    level::{Inputs, LEVEL_DATA, Level, Origin, WORLDGEN},
    vocabulary::{HALVES, Vocabulary, text},
    worldgen::{ENABLED, FIELDS, OLD_FIELDS, OVERRIDES},
};
use crate::game::{
    data::{Data, Scalar, Value, some_of},
    diagnostics::{Code, Problems, Suggestions},
    source::At,
};
use std::collections::HashSet;

/// What is known of the shard beyond the two files.
#[derive(Clone, Copy, Default)]
pub struct Circumstances<'a> {
    /// Its name, unless it is the master.
    pub secondary_name: Option<&'a str>,
    /// Then nothing is generated until the world is reset.
    pub has_world: bool,
    /// Whether a mod that is on may add to what the game can generate.
    pub may_be_modded: bool,
}

/// Adds to the problems of each file.
pub fn check(
    inputs: &Inputs,
    vocabulary: &Vocabulary,
    circumstances: Circumstances,
    problems: &mut [Problems; 2],
) {
    let level = &Level::of(inputs, vocabulary);
    level.crashes.iter().for_each(|(file, found)| problems[*file].add_found(found.clone()));
    let mut rules = Rules { inputs, level, vocabulary, circumstances, problems };
    rules.worldgen_fields();
    rules.settings();
    // After a crash the level is only a guess.
    if level.crashes.is_empty() {
        rules.generation();
        rules.discarded();
        rules.second_forest();
    }
}

/// The keys that generating a world fails on, with their values.
pub fn generation_faults<'a>(
    level: &'a Level,
    vocabulary: &'a Vocabulary,
) -> impl Iterator<Item = (Scalar, &'a Data)> {
    let missing = ["task_set", "layout_mode"]
        .map(Scalar::string)
        .into_iter()
        .filter(|key| !level.overrides().get(key).is_truthy());
    let unknown = level
        .overrides()
        .pairs()
        .filter(|(key, value)| value.is_truthy() && !vocabulary.generates(key, value));
    missing.map(|key| (key, &Data::Nil)).chain(unknown.map(|(key, value)| (key.clone(), value)))
}

struct Rules<'a> {
    inputs: &'a Inputs,
    level: &'a Level,
    vocabulary: &'a Vocabulary,
    circumstances: Circumstances<'a>,
    problems: &'a mut [Problems; 2],
}

impl Rules<'_> {
    fn worldgen_fields(&mut self) {
        let Inputs { files: [_, file], encoding, .. } = self.inputs;
        let problems = &mut self.problems[WORLDGEN];
        // An explicit `false` is someone's choice.
        if file.is_table() && file.field(ENABLED).is_nil() {
            let message =
                format_args!("`{ENABLED} = true` is missing, so the server does not apply this file");
            problems.add(Code::OverrideNotEnabled, At::RETURN, message);
        }
        let fields = Suggestions::of(FIELDS.into_iter());
        for (key, _) in file.pairs().filter(|(_, value)| !value.is_table()) {
            let name = String::from_utf8_lossy(&key.to_text()).into_owned();
            if !FIELDS.iter().chain(&OLD_FIELDS).any(|field| *field == name) {
                let hint = match self.vocabulary.setting(key) {
                    Some(_) => format!("; it belongs in `{OVERRIDES}`"),
                    None => fields.hint(&name).to_string(),
                };
                let message = format_args!("the server does not read {} here{hint}", key.quoted(*encoding));
                problems.add(Code::IgnoredField, At::Returned(vec![key.clone()]), message);
            }
        }
        let worldgen = &self.level.worldgen;
        for (key, written) in &worldgen.settings {
            if let Some(other) = written.paths.iter().find(|path| *file.at(path) != written.value) {
                let key = key.quoted(*encoding);
                let message =
                    format_args!("{key} has another value in another table, and either may win; keep one");
                problems.add(Code::DuplicateKey, At::Returned(other.clone()), message);
            }
        }
        let mut reported = None;
        for (field, half) in worldgen.presets.into_iter().zip(HALVES).filter(|_| worldgen.is_enabled) {
            let Some((field, id)) = field.map(|field| (field, file.field(field))) else { continue };
            if id.bytes().is_some_and(|id| self.vocabulary.preset(id, half).is_none())
                && reported.replace(field) != Some(field)
            {
                let message = format!(
                    "the game has no preset {}, and goes on without it unless a mod adds it{}",
                    id.quoted(*encoding),
                    self.vocabulary.suggest_presets().hint(&text(id))
                );
                problems.add(Code::UnknownPreset, At::Returned(vec![Scalar::string(field)]), message);
            }
        }
    }

    /// Unknown keys and values, in each file that is meant to apply.
    fn settings(&mut self) {
        let Inputs { files, encoding, .. } = self.inputs;
        let in_level_data = files[LEVEL_DATA].field(OVERRIDES).pairs();
        let in_level_data =
            in_level_data.map(|(key, value)| (key, value, vec![Scalar::string(OVERRIDES), key.clone()]));
        let is_switched_off = !self.level.worldgen.is_enabled && !files[WORLDGEN].field(ENABLED).is_nil();
        let in_worldgen = self.level.worldgen.settings.iter().filter(|_| !is_switched_off);
        // What is not text there is a crash, and has been reported.
        let in_worldgen = in_worldgen.filter(|(key, it)| {
            key.is_text() && (it.value.is_text() || self.vocabulary.setting(key).is_none())
        });
        let in_worldgen =
            in_worldgen.map(|(key, it)| (key, &it.value, it.paths.last().cloned().unwrap_or_default()));
        let hidden: HashSet<_> = self.vocabulary.hidden_keys().collect();
        let written: [&mut dyn Iterator<Item = _>; 2] = [&mut { in_level_data }, &mut { in_worldgen }];
        for (problems, written) in self.problems.iter_mut().zip(written) {
            let mut unknown = Vec::new();
            for (key, value, path) in written {
                let is_reported_as_crash = || {
                    let is_in_force =
                        self.level.crashes.is_empty() && self.level.overrides().get(key) == value;
                    is_in_force && !self.circumstances.may_be_modded && !self.vocabulary.generates(key, value)
                };
                match self.vocabulary.setting(key) {
                    None if hidden.contains(key) || Vocabulary::is_retired(key) => {}
                    None => {
                        unknown.push((encoding.decode(&key.to_text()).0.into_owned(), At::Returned(path)))
                    }
                    // The menu does not offer everything that the presets use.
                    Some(setting) if setting.has(value) || self.vocabulary.is_in_a_preset(key, value) => {}
                    Some(_) if is_reported_as_crash() => {}
                    Some(setting) => {
                        let [key, shown] = [key.quoted(*encoding), value.quoted(*encoding)];
                        let message = format_args!("{shown} is not a choice of {key}{}", setting.hint(value));
                        problems.add(Code::UnlistedSetting, At::Returned(path), message);
                    }
                }
            }
            if !unknown.is_empty() {
                let outcome = "this has no effect and can be removed, unless it is for a mod";
                let known = self.vocabulary.suggest_keys();
                problems.add_unknown(
                    Code::UnknownSetting,
                    unknown,
                    &known,
                    ["the game", "world setting"],
                    outcome,
                );
            }
        }
    }

    fn generation(&mut self) {
        let Circumstances { has_world, may_be_modded, .. } = self.circumstances;
        let encoding = self.inputs.encoding;
        for (key, value) in generation_faults(self.level, self.vocabulary) {
            let hint = match self.vocabulary.setting(&key) {
                _ if value.is_nil() => {
                    let usual = self.vocabulary.default(&key, self.level.location()).present();
                    usual
                        .map(|usual| format!("; the usual value is {}", usual.quoted(encoding)))
                        .unwrap_or_default()
                }
                Some(_) if may_be_modded => continue,
                setting => setting.map(|setting| setting.hint(value)).unwrap_or_default(),
            };
            let when = if has_world { "when the world is next reset" } else { "when it generates the world" };
            let value = if value.is_nil() { "not set".into() } else { value.quoted(encoding).to_string() };
            let message =
                format_args!("{} is {value}, which crashes the server {when}{hint}", key.quoted(encoding));
            let (file, at) = self.level.place(&key);
            self.problems[file].add_fatal_if(!has_world, Code::GenerationCrash, at, &message);
        }
    }

    fn discarded(&mut self) {
        let Inputs { files: [level_data, file], encoding, .. } = self.inputs;
        let Some(field) = self.level.preset_field() else { return };
        let location = level_data.field("location");
        let is_lost = |(key, value): &(&Scalar, &Data)| {
            let now = self.level.overrides().get(key).present();
            matches!(self.level.origin(key), Origin::Default | Origin::Preset(_))
                && now.unwrap_or_else(|| self.vocabulary.default(key, self.level.location())) != *value
                && self.vocabulary.default(key, location) != *value
        };
        let key = Scalar::string("location");
        let moved = location.present().filter(|old| *old != self.level.location()).map(|old| (&key, old));
        let lost: Vec<_> =
            moved.into_iter().chain(level_data.field(OVERRIDES).pairs().filter(is_lost)).collect();
        if !lost.is_empty() {
            let pair = |(key, value): &(&Scalar, &Data)| {
                format!("{} = {}", key.quoted(*encoding), value.quoted(*encoding))
            };
            let message = format_args!(
                "the preset {} overrules leveldataoverride.lua, so the world loses {}; remove the preset, or copy what you want into `{OVERRIDES}` here",
                file.field(field).quoted(*encoding),
                some_of(lost.iter().map(pair), ", ")
            );
            self.problems[WORLDGEN].add(
                Code::LevelDataDiscarded,
                At::Returned(vec![Scalar::string(field)]),
                message,
            );
        }
    }

    fn second_forest(&mut self) {
        let Some(name) = self.circumstances.secondary_name else { return };
        let is_chosen = self.level.is_chosen();
        if self.level.location().bytes() != Some(b"forest")
            || (is_chosen && !name.to_ascii_lowercase().contains("cave"))
        {
            return;
        }
        let message = format_args!(
            "the shard {name} would be a second forest, whatever it is called; for caves, its worldgenoverride.lua needs `{ENABLED} = true` and `preset = \"DST_CAVE\"`"
        );
        let (file, at) = match self.level.preset_field() {
            Some(field) => (WORLDGEN, At::Returned(vec![Scalar::string(field)])),
            None if is_chosen => (LEVEL_DATA, At::Returned(vec![Scalar::string("location")])),
            None => (WORLDGEN, At::File),
        };
        self.problems[file].add(Code::SecondForest, at, message);
    }
}
