//! What `modoverrides.lua` asks for, read as the server reads it.

use super::{
    Code, Evaluation, Installed, Options,
    check::{At, Key, Problems},
    manifest::{Brief, Quoted, is_indexable, is_text, pairs, to_text},
    mod_key,
};
use crate::{
    Dialect,
    json::{Style, Writer},
    number,
    vm::{self, Value, Vm},
};
use serde_json::value::RawValue;
use std::collections::HashMap;

/// The steps that copying one entry or one setting out of the heap costs. It bounds their memory too.
const ENTRY_COST: usize = 400;
/// Larger tables are compared as text, so that the order of their members counts.
const MAX_PARSED: usize = 1 << 16;
const SETTINGS: &str = "configuration_options";

/// The mods in the file's order, each once, and then those that `modsettings.lua` forces.
#[derive(Default)]
pub(super) struct Overrides {
    pub mods: Vec<Entry>,
    by_folder: HashMap<String, usize>,
}

pub(super) struct Entry {
    /// The key as written; the first, if the mod has several.
    pub key: String,
    place: Key,
    pub folder: String,
    /// `None` if the file leaves the mod as it is, which on a dedicated server is off.
    pub enabled: Option<bool>,
    pub settings: Vec<Setting>,
}

pub(super) struct Setting {
    pub name: String,
    pub at: At,
    pub value: Box<RawValue>,
}

impl Entry {
    pub fn is_enabled(&self) -> bool {
        self.enabled == Some(true)
    }

    pub fn at(&self) -> At {
        At::Returned(vec![self.place.clone()])
    }

    /// The value of each option that is set. Under several spellings of the key, the last is taken.
    pub fn values(&self) -> HashMap<&str, &RawValue> {
        self.settings.iter().map(|setting| (&*setting.name, &*setting.value)).collect()
    }
}

impl Overrides {
    /// Reads what the file returned, and adds what is wrong with its form to `problems`.
    pub fn read(
        evaluation: &mut Evaluation,
        options: &Options,
        installed: Option<&Installed>,
        problems: &mut Problems,
    ) -> vm::Result<Self> {
        let (mut overrides, vm) = (Self::default(), &mut evaluation.vm);
        let quoted = |value| Quoted(value, options.encoding);
        let folder_of = |key: &str| {
            installed.and_then(|it| it.resolve(key)).unwrap_or_else(|| mod_key::folder(key).into())
        };
        for (key, value) in pairs(vm, evaluation.returned, ENTRY_COST)? {
            let (place, shown) = (Key::of(key), quoted(key));
            let at = At::Returned(vec![place.clone()]);
            if !is_text(key) {
                problems.add(Code::BadEntry, at, format_args!("a key is {shown}, which crashes the server"));
                continue;
            }
            vm.charge_output(to_text(key).len())?;
            let Some(key) = mod_key::text(key) else { continue };
            if !is_indexable(value) {
                let value = quoted(value);
                let message = format_args!(
                    "the entry of {shown} is {value}, which crashes the server; write `{{ enabled = true }}`"
                );
                problems.add(Code::BadEntry, at, message);
                continue;
            }
            let count = overrides.mods.len();
            let (index, entry) = overrides.entry(folder_of(&key), key, place.clone());
            if index < count {
                let first = Brief(&entry.key);
                let message = format_args!(
                    "{shown} and \"{first}\" name the same mod, and the server applies them in no fixed order"
                );
                problems.add(Code::DuplicateKey, at, message);
            }
            EntryReader { vm, options, problems, place, key: shown }.read(value, entry)?;
        }
        for name in installed.iter().flat_map(|installed| &installed.forced) {
            let (_, entry) = overrides.entry(folder_of(name), name.clone(), Key::Other);
            if entry.enabled.replace(true) == Some(false) {
                let message =
                    format_args!("\"{}\" is on anyway: modsettings.lua forces it", Brief(&entry.key));
                problems.add(Code::ForceEnabled, entry.at(), message);
            }
        }
        Ok(overrides)
    }

    fn entry(&mut self, folder: String, key: String, place: Key) -> (usize, &mut Entry) {
        let index = *self.by_folder.entry(folder.clone()).or_insert_with(|| {
            self.mods.push(Entry { key, place, folder, enabled: None, settings: Vec::new() });
            self.mods.len() - 1
        });
        (index, &mut self.mods[index])
    }

    pub fn get(&self, folder: &str) -> Option<&Entry> {
        self.by_folder.get(folder).map(|&index| &self.mods[index])
    }

    pub fn enables(&self, folder: &str) -> bool {
        self.get(folder).is_some_and(Entry::is_enabled)
    }
}

struct EntryReader<'a> {
    vm: &'a mut Vm,
    options: &'a Options,
    problems: &'a mut Problems,
    place: Key,
    key: Quoted,
}

impl EntryReader<'_> {
    fn at(&self, inside: impl IntoIterator<Item = Key>) -> At {
        At::Returned([self.place.clone()].into_iter().chain(inside).collect())
    }

    fn read(mut self, table: Value, entry: &mut Entry) -> vm::Result<()> {
        let (key, encoding) = (self.key, self.options.encoding);
        let mut has_enabled = false;
        for (name, value) in pairs(self.vm, table, ENTRY_COST)? {
            let (at, shown) = (self.at([Key::of(name)]), Quoted(value, encoding));
            match name.as_string().map(|name| name.bytes()) {
                Some(b"enabled") => {
                    (has_enabled, entry.enabled) = (true, Some(value.is_truthy()));
                    if value.is_truthy() && value != Value::TRUE {
                        let message = format_args!("`enabled` of {key} is {shown}, which turns the mod on");
                        self.problems.add(Code::EnabledNotBoolean, at, message);
                    }
                }
                Some(b"configuration_options") if value.as_table().is_some() => {
                    self.settings(value, entry)?
                }
                Some(b"configuration_options") => {
                    let message = format_args!(
                        "`{SETTINGS}` of {key} is {shown}, not a table, which crashes the server if the mod has options"
                    );
                    self.problems.add(Code::BadEntry, at, message);
                }
                _ => {
                    let name = Quoted(name, encoding);
                    let message = format_args!(
                        "{key} has the field {name}; the server reads only `enabled` and `{SETTINGS}`"
                    );
                    self.problems.add(Code::IgnoredField, at, message);
                }
            }
        }
        if !has_enabled {
            let message = format_args!("the entry of {key} has no `enabled`, so it does not turn the mod on");
            self.problems.add(Code::EnabledMissing, self.at([]), message);
        }
        Ok(())
    }

    fn settings(&mut self, table: Value, entry: &mut Entry) -> vm::Result<()> {
        let style = Style { is_indented: false, encoding: self.options.encoding };
        for (key, value) in pairs(self.vm, table, ENTRY_COST)? {
            let (name, mut json) = (to_text(key), Vec::new());
            let at = self.at([Key::name(SETTINGS), Key::of(key)]);
            let place_size = if let Key::String(key) = &self.place { key.len() } else { 0 };
            self.vm.charge_output(name.len() + place_size)?;
            Writer::new(self.vm, style, &mut json, &mut Vec::new()).write_value(value)?;
            let json = String::from_utf8(json).expect("JSON is UTF-8");
            let value = RawValue::from_string(json).expect("the writer gives JSON");
            entry.settings.push(Setting { name: style.encoding.decode(&name).0.into(), at, value });
        }
        Ok(())
    }
}

/// Whether two values are the same once the game has saved them, which keeps 14 digits of a number.
pub(super) fn is_same_value(one: &RawValue, other: &RawValue) -> bool {
    let (one, other) = (one.get(), other.get());
    let saved = |json: &str| {
        let mut digits = Vec::new();
        number::write(number::parse(json.as_bytes(), Dialect::Lua52)?, &mut digits);
        Some(digits)
    };
    let parsed = |json: &str| {
        let is_table = json.starts_with(['{', '[']) && json.len() <= MAX_PARSED;
        is_table.then(|| serde_json::from_str::<serde_json::Value>(json).ok()).flatten()
    };
    one == other
        || saved(one).is_some_and(|digits| saved(other) == Some(digits))
        || (one.len() == other.len() && parsed(one).is_some_and(|table| parsed(other) == Some(table)))
}
