//! `worldgenoverride.lua` as the server sees it, once it has converted the old format.

use crate::game::data::{Data, Scalar, Table, Value};
use indexmap::IndexMap;

pub const ENABLED: &str = "override_enabled";
pub const OVERRIDES: &str = "overrides";
pub const FIELDS: [&str; 5] = [ENABLED, "preset", "worldgen_preset", "settings_preset", OVERRIDES];
/// What only the old format has.
pub const OLD_FIELDS: [&str; 2] = ["actualpreset", "presetdata"];

#[derive(Default)]
pub struct Worldgen {
    pub is_enabled: bool,
    /// For the worldgen half and the settings half, the field that names the preset.
    pub presets: [Option<&'static str>; 2],
    pub settings: IndexMap<Scalar, Written>,
    /// The paths to what the server takes for a table, and is none.
    pub not_tables: Vec<Vec<Scalar>>,
}

/// A setting, which the old format may have in several tables.
#[derive(Default)]
pub struct Written {
    pub value: Data,
    pub paths: Vec<Vec<Scalar>>,
}

impl Worldgen {
    pub fn of(file: &Data) -> Self {
        let is_old =
            file.pairs().any(|(key, _)| !FIELDS.iter().any(|field| key.bytes() == Some(field.as_bytes())));
        let general =
            if is_old && file.field("actualpreset").is_truthy() { "actualpreset" } else { "preset" };
        let mut worldgen = Self {
            is_enabled: file.field(ENABLED).is_truthy(),
            presets: ["worldgen_preset", "settings_preset"]
                .map(|own| [own, general].into_iter().find(|field| file.field(field).is_truthy())),
            ..Self::default()
        };
        let overrides = file.field(OVERRIDES);
        if !overrides.is_table() && if is_old { overrides.is_truthy() } else { !overrides.is_nil() } {
            worldgen.not_tables.push(vec![Scalar::string(OVERRIDES)]);
        }
        worldgen.add_preset_data(file);
        // In the old format every table holds settings. In the new, only `overrides` does.
        for (group, table) in file.pairs() {
            let name = group.bytes().unwrap_or_default();
            if name == OVERRIDES.as_bytes() || (is_old && name != b"presetdata") {
                table.pairs().for_each(|(key, value)| {
                    worldgen.add(key.clone(), value, vec![group.clone(), key.clone()])
                });
            }
        }
        worldgen
    }

    /// The oldest form of all: `presetdata = { overrides = { { "day", "longday" } } }`.
    fn add_preset_data(&mut self, file: &Data) {
        let path = ["presetdata", OVERRIDES].map(Scalar::string);
        let list = file.at(&path);
        if file.at(&path[..1]).is_truthy() && !file.at(&path[..1]).is_indexable() {
            self.not_tables.push(path[..1].into());
        } else if list.is_truthy() && !list.is_table() {
            self.not_tables.push(path.to_vec());
        }
        for (index, pair) in (1..).map(Scalar::index).zip(list.items()) {
            let path = [&path[..], &[index]].concat();
            match pair.get(&Scalar::index(1)) {
                Data::Scalar(key) => self.add(
                    key.clone(),
                    pair.get(&Scalar::index(2)),
                    [path, vec![Scalar::index(2)]].concat(),
                ),
                _ => self.not_tables.push(path),
            }
        }
    }

    fn add(&mut self, key: Scalar, value: &Data, path: Vec<Scalar>) {
        let written = self.settings.entry(key).or_default();
        written.value = value.clone();
        written.paths.push(path);
    }

    pub fn overrides(&self) -> Data {
        Table::from_iter(self.settings.iter().map(|(key, written)| (key.clone(), written.value.clone())))
            .into()
    }

    /// Where the file sets `key`.
    pub fn paths(&self, key: &Scalar) -> &[Vec<Scalar>] {
        self.settings.get(key).filter(|written| !written.value.is_nil()).map_or(&[], |written| &written.paths)
    }
}
