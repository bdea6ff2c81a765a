//! The level that a shard really gets, and what crashes the server on the way to it.

use super::{
    vocabulary::{HALVES, Vocabulary},
    worldgen::{OVERRIDES, Worldgen},
};
use crate::{
    Encoding, Result,
    game::{
        data::{Data, Scalar, Table, Value},
        diagnostics::{Code, Found, Problems, result_of},
        kind::FileKind,
        sandbox::Options,
        source::At,
    },
};
use std::fmt::Display;

/// Arrays of two things, one for each file, are in this order.
pub const FILES: [FileKind; 2] = [FileKind::LevelData, FileKind::Worldgen];
pub const LEVEL_DATA: usize = 0;
pub const WORLDGEN: usize = 1;
const REQUIRED: [&str; 5] = ["id", "name", "desc", "location", OVERRIDES];

/// All that decides a level.
#[derive(Clone, Default)]
pub struct Inputs {
    /// What each file returns. It is nil for one that is absent or fails, which the game skips.
    pub files: [Data; 2],
    pub game_mode: String,
    pub encoding: Encoding,
}

impl Inputs {
    /// Runs one of the files. A failure is among the problems too.
    pub fn read(
        &mut self,
        file: usize,
        input: &[u8],
        options: &Options,
        problems: &mut Problems,
    ) -> Result<()> {
        self.files[file] =
            result_of(input, &options.for_kind(FILES[file]), "the server skips this file", problems)?;
        if self.files[file].is_nil() {
            problems.add(
                Code::ReturnsNothing,
                At::RETURN,
                "the file returns nothing, so the server skips it; write `return` before its table",
            );
        }
        Ok(())
    }
}

/// What gave a setting its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Default,
    LevelData,
    /// The preset that this field of `worldgenoverride.lua` names.
    Preset(&'static str),
    Worldgen,
    GameMode,
}

pub struct Level {
    /// Its `location`, its `overrides` and the rest. After a crash it is what was evidently meant.
    pub data: Data,
    pub worldgen: Worldgen,
    /// What stops the server at start, each with its file.
    pub crashes: Vec<(usize, Found)>,
    /// The tables that were merged into `overrides`, in order.
    layers: Vec<(Origin, Data)>,
    encoding: Encoding,
}

impl Level {
    pub fn of(inputs: &Inputs, vocabulary: &Vocabulary) -> Self {
        let [level_data, file] = &inputs.files;
        let (origin, base) = match level_data.present() {
            Some(level_data) => (Origin::LevelData, level_data),
            None => (Origin::Default, vocabulary.default_level(&inputs.game_mode)),
        };
        let mut level = Self {
            data: base.clone(),
            worldgen: Worldgen::of(file),
            crashes: Vec::new(),
            layers: vec![(origin, base.field(OVERRIDES).clone())],
            encoding: inputs.encoding,
        };
        level.inspect(inputs, vocabulary);
        let first_layer = level.layers.len();
        let patch = level.worldgen.is_enabled.then(|| level.patch(file, vocabulary));
        // With both halves of a preset, the file replaces the level instead of being merged over it.
        let is_replaced =
            level.layers.iter().filter(|(origin, _)| matches!(origin, Origin::Preset(_))).count() == 2;
        if is_replaced {
            level.layers.remove(0);
            level.data = Data::Nil;
        } else if let Some(overrides) = level_data.field(OVERRIDES).present().filter(|it| !it.is_table()) {
            let fault = format_args!("`{OVERRIDES}` is {}", overrides.quoted(level.encoding));
            level.crash(
                LEVEL_DATA,
                Code::WrongFieldType,
                vec![Scalar::string(OVERRIDES)],
                fault,
                "it must be a table",
            );
            level.data = level.data.with(&[Scalar::string(OVERRIDES)], Data::Nil);
        }
        if let Some(patch) = &patch {
            level.data = level.merged(&level.data.clone(), patch, &mut Vec::new());
        }
        let mode = mode_overrides(&inputs.game_mode);
        for (key, value) in mode.pairs() {
            level.data = level.data.with(&[Scalar::string(OVERRIDES), key.clone()], value.clone());
        }
        // The game merges the file again so that it beats the mode. A file that replaced the level is
        // by now the very table that the mode changed, so there the mode wins.
        if let Some(patch) = patch.filter(|_| !is_replaced && !mode.is_nil()) {
            level.data = level.merged(&level.data.clone(), &patch, &mut Vec::new());
        }
        level
            .layers
            .insert(if is_replaced { level.layers.len() } else { first_layer }, (Origin::GameMode, mode));
        level
    }

    pub fn overrides(&self) -> &Data {
        self.data.field(OVERRIDES)
    }

    pub fn location(&self) -> &Data {
        self.data.field("location")
    }

    pub fn origin(&self, key: &Scalar) -> Origin {
        self.layers
            .iter()
            .rfind(|(_, layer)| !layer.get(key).is_nil())
            .map_or(Origin::Default, |(origin, _)| *origin)
    }

    /// Whether a file says what level it is. Otherwise it is the default forest.
    pub fn is_chosen(&self) -> bool {
        self.layers.iter().any(|(origin, _)| matches!(origin, Origin::LevelData | Origin::Preset(_)))
    }

    /// The field of `worldgenoverride.lua` that names the last preset to be applied.
    pub fn preset_field(&self) -> Option<&'static str> {
        self.layers
            .iter()
            .rev()
            .find_map(|(origin, _)| if let Origin::Preset(field) = origin { Some(*field) } else { None })
    }

    /// The file and the place that give `key` its value.
    pub fn place(&self, key: &Scalar) -> (usize, At) {
        match self.origin(key) {
            Origin::Worldgen => {
                (WORLDGEN, At::Returned(self.worldgen.paths(key).last().cloned().unwrap_or_default()))
            }
            Origin::Preset(field) => (WORLDGEN, At::Returned(vec![Scalar::string(field)])),
            Origin::LevelData | Origin::Default | Origin::GameMode => {
                (LEVEL_DATA, At::Returned(vec![Scalar::string(OVERRIDES), key.clone()]))
            }
        }
    }

    fn crash(
        &mut self,
        file: usize,
        code: Code,
        path: Vec<Scalar>,
        fault: impl Display,
        remedy: impl Display,
    ) {
        let message = format!("{fault}, which crashes the server at start; {remedy}");
        // The first merge and the second trip over the same value.
        if self.crashes.last().is_none_or(|(_, last)| last.message != message) {
            self.crashes.push((file, Found { code, at: At::Returned(path), message, is_fatal: true }));
        }
    }

    /// What the server does to each file before it applies it, and to the second even if it does not.
    fn inspect(&mut self, Inputs { files, encoding, .. }: &Inputs, vocabulary: &Vocabulary) {
        for (file, returned) in files.iter().enumerate().filter(|(_, it)| !it.is_nil() && !it.is_table()) {
            let fault = format_args!("the file returns {}", returned.quoted(*encoding));
            self.crash(file, Code::NotATable, Vec::new(), fault, "it must return a table");
        }
        for name in REQUIRED
            .iter()
            .filter(|name| files[LEVEL_DATA].is_table() && files[LEVEL_DATA].field(name).is_nil())
        {
            let remedy = "the file must describe a whole level";
            self.crash(
                LEVEL_DATA,
                Code::MissingField,
                Vec::new(),
                format_args!("`{name}` is not set"),
                remedy,
            );
        }
        let worldgen = std::mem::take(&mut self.worldgen);
        for path in &worldgen.not_tables {
            let fault = format_args!("this is {}", files[WORLDGEN].at(path).quoted(*encoding));
            self.crash(WORLDGEN, Code::WrongFieldType, path.clone(), fault, "it must be a table of settings");
        }
        // The server logs a key or a value that it does not know, and only text can be logged.
        for (key, written) in worldgen.settings.iter().filter(|(_, written)| !written.value.is_nil()) {
            let path = || written.paths.last().cloned().unwrap_or_default();
            let shown = key.quoted(*encoding);
            if !key.is_text() {
                self.crash(
                    WORLDGEN,
                    Code::WrongFieldType,
                    path(),
                    format_args!("a key is {shown}"),
                    "it must be a name",
                );
            } else if let Some(setting) =
                vocabulary.setting(key).filter(|it| !written.value.is_text() && !it.has(&written.value))
            {
                let fault = format_args!("{shown} is {}", written.value.quoted(*encoding));
                let remedy = format_args!("it must be a string{}", setting.hint(&written.value));
                self.crash(WORLDGEN, Code::WrongFieldType, path(), fault, remedy);
            }
        }
        self.worldgen = worldgen;
    }

    /// The presets and the overrides of an enabled `worldgenoverride.lua`, as one level.
    fn patch(&mut self, file: &Data, vocabulary: &Vocabulary) -> Data {
        let mut patch = Data::Nil;
        for (field, half) in self.worldgen.presets.into_iter().zip(HALVES) {
            let Some(field) = field else { continue };
            let Some(id) = file.field(field).bytes() else {
                let fault = format_args!("`{field}` is {}", file.field(field).quoted(self.encoding));
                self.crash(
                    WORLDGEN,
                    Code::WrongFieldType,
                    vec![Scalar::string(field)],
                    fault,
                    "it must be a string",
                );
                continue;
            };
            if let Some(preset) = vocabulary.preset(id, half) {
                patch = self.merged(&patch, preset, &mut Vec::new());
                self.layers.push((Origin::Preset(field), preset.field(OVERRIDES).clone()));
            }
        }
        let overrides = self.worldgen.overrides();
        self.layers.push((Origin::Worldgen, overrides.clone()));
        self.merged(&patch, &Data::Nil.with(&[Scalar::string(OVERRIDES)], overrides), &mut Vec::new())
    }

    /// `over` merged deeply over `under`, which are both at `path`. The game refuses to change a type.
    fn merged(&mut self, under: &Data, over: &Data, path: &mut Vec<Scalar>) -> Data {
        let mut merged = under.to_table();
        for (key, value) in over.pairs() {
            let old = under.get(key);
            path.push(key.clone());
            if !old.is_nil() && old.type_name() != value.type_name() {
                self.clash(path, old, value);
            }
            merged.set(
                key.clone(),
                if old.is_table() && value.is_table() {
                    self.merged(old, value, path)
                } else {
                    value.clone()
                },
            );
            path.pop();
        }
        merged.into()
    }

    fn clash(&mut self, path: &[Scalar], old: &Data, new: &Data) {
        let written = path.get(1).filter(|_| path[0].bytes() == Some(OVERRIDES.as_bytes()));
        let written = written.and_then(|key| self.worldgen.paths(key).last()).cloned();
        let name = path[path.len() - 1].quoted(self.encoding);
        let [old, new] = [old, new].map(|value| value.quoted(self.encoding));
        let fault = format_args!("{name} is set to {new} over {old}");
        let remedy = "the two must have one type";
        match written {
            Some(path) => self.crash(WORLDGEN, Code::WrongFieldType, path, fault, remedy),
            None => self.crash(LEVEL_DATA, Code::WrongFieldType, path.into(), fault, remedy),
        }
    }
}

/// Two game modes are now only sets of world settings.
fn mode_overrides(game_mode: &str) -> Data {
    const BOTH: [(&str, &str); 3] =
        [("basicresource_regrowth", "always"), ("ghostsanitydrain", "none"), ("resettime", "none")];
    let own: &[_] = match game_mode {
        "endless" => &[("portalresurection", "always")],
        "wilderness" => &[("spawnmode", "scatter"), ("ghostenabled", "none")],
        _ => return Data::Nil,
    };
    Table::from_iter(
        BOTH.iter().chain(own).map(|(key, value)| (Scalar::string(key), Scalar::string(value).into())),
    )
    .into()
}
