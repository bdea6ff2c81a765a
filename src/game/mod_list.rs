//! The mods of a `modoverrides.lua`, with what their manifests add.

use super::{
    Code, Diagnostic, Evaluation, Installed, Options, Profile, RowKind, Severity,
    check::{Problems, check_returned},
    compile,
    installed::InstalledMod,
    mod_key,
    overrides::{Entry, Overrides},
};
use crate::{Error, Result, sorting, vm::Fault};
use serde::Serialize;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, HashSet};

/// What [`list_mods`] found.
#[derive(Clone, Debug, Default)]
pub struct ModList {
    /// Each mod once, in the file's order.
    pub mods: Vec<ListedMod>,
    /// Why the list lacks something that the file seems to hold.
    pub problems: Vec<Diagnostic>,
}

/// One mod of a `modoverrides.lua`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ListedMod {
    /// The file.
    pub path: String,
    /// The mod's key, as written.
    pub key: String,
    /// The folder that the key names.
    pub folder_name: String,
    /// The digits of a folder name such as `workshop-378160973`.
    pub workshop_id: Option<String>,
    /// Whether the server turns the mod on.
    pub enabled: bool,
    /// The values that the file sets.
    pub configuration_options: BTreeMap<String, Box<RawValue>>,
    /// `None` if the installed mods are unknown. So are the fields below.
    pub installed: Option<bool>,
    /// The name that players see.
    pub name: Option<String>,
    /// The manifest's version.
    pub version: Option<String>,
    /// The mod's place among those that load, counted from 1.
    pub load_order: Option<usize>,
    /// The options of the manifest, without headers.
    pub options: Option<Vec<EffectiveOption>>,
}

/// An option, and the value that the mod will read.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct EffectiveOption {
    /// The key in `modoverrides.lua`.
    pub name: String,
    /// What players see.
    pub label: String,
    /// The file's value, else the default.
    pub value: Box<RawValue>,
    /// The manifest's default.
    pub default: Box<RawValue>,
    /// Whether the file sets it.
    pub overridden: bool,
}

/// What decides when, and whether, an enabled mod loads.
struct Turn {
    index: usize,
    priority: f64,
    is_standalone: bool,
}

/// Runs a `modoverrides.lua` and lists its mods. With `installed` it adds their names, their load
/// order and the value of every option.
pub fn list_mods(input: &[u8], options: &Options, installed: Option<&Installed>) -> Result<ModList> {
    let options = &Options { profile: Some(Profile::Data), ..options.clone() };
    let limit = |fault| Error::limit(fault, &options.limits);
    let mut evaluation = Evaluation::finished(&compile(input, options)?, options)?;
    let mut problems = Problems::for_server_file();
    check_returned(&evaluation, options, &mut problems);
    let overrides = Overrides::read(&mut evaluation, options, installed, &mut problems).map_err(limit)?;
    let mut room = evaluation.vm.output_left();
    drop(evaluation);

    let (mut mods, mut turns) = (Vec::new(), Vec::new());
    for entry in overrides.mods {
        let loaded = installed.and_then(|installed| installed.load(&entry.folder, options)?.ok());
        if let Some(InstalledMod { info, is_standalone, .. }) = &loaded
            && (entry.is_enabled() && info.loads && info.dst_compatible)
        {
            turns.push(Turn { index: mods.len(), priority: info.priority, is_standalone: *is_standalone });
        }
        let listed = listed(entry, loaded, options, installed);
        room = room.checked_sub(listed.added_size()).ok_or_else(|| limit(Fault::Output))?;
        mods.push(listed);
    }
    number_turns(turns, &mut mods);
    problems.retain(|code| code.severity() == Severity::Error || code == Code::ReturnsNothing);
    Ok(ModList { mods, problems: problems.finish(input, options) })
}

fn listed(
    entry: Entry,
    loaded: Option<InstalledMod>,
    options: &Options,
    installed: Option<&Installed>,
) -> ListedMod {
    let mut listed = ListedMod {
        path: options.file_name.clone(),
        workshop_id: mod_key::workshop_id_of_folder(&entry.folder).map(String::from),
        enabled: entry.is_enabled(),
        installed: installed.map(|installed| installed.has(&entry.folder)),
        key: entry.key,
        folder_name: entry.folder,
        configuration_options: BTreeMap::new(),
        name: None,
        version: None,
        load_order: None,
        options: None,
    };
    listed.configuration_options.extend(entry.settings.into_iter().map(|it| (it.name, it.value)));
    let Some(InstalledMod { info, .. }) = loaded else { return listed };
    let mut seen = HashSet::new();
    // The mod reads the first row of a name.
    let rows = info
        .configuration_options
        .into_iter()
        .filter(|row| !row.name.is_empty() && seen.insert(row.name.clone()) && row.kind != RowKind::Header);
    let effective = rows.map(|row| {
        let set = listed.configuration_options.get(&row.name);
        let (value, overridden) = (set.unwrap_or(&row.default).clone(), set.is_some());
        EffectiveOption { name: row.name, label: row.label, value, default: row.default, overridden }
    });
    listed.options = Some(effective.collect());
    (listed.name, listed.version) = (Some(info.name), Some(info.version));
    listed
}

fn number_turns(mut turns: Vec<Turn>, mods: &mut [ListedMod]) {
    let name = |turn: &Turn| {
        let listed = &mods[turn.index];
        listed.name.as_ref().filter(|name| !name.is_empty()).unwrap_or(&listed.folder_name)
    };
    sorting::sort_by(&mut turns, |one, other| {
        other.priority.total_cmp(&one.priority).then_with(|| name(one).cmp(name(other)))
    });
    let alone = turns.iter().position(|turn| turn.is_standalone);
    for (before, turn) in turns[alone.map_or(0..turns.len(), |only| only..only + 1)].iter().enumerate() {
        mods[turn.index].load_order = Some(before + 1);
    }
}

impl ListedMod {
    /// The bytes that came from the manifest, which count toward the output limit.
    fn added_size(&self) -> usize {
        let option = |it: &EffectiveOption| {
            size_of::<EffectiveOption>() + it.name.len() + it.label.len() + 2 * it.default.get().len()
        };
        let texts = self.name.iter().chain(&self.version).map(String::len);
        texts.chain(self.options.iter().flatten().map(option)).sum()
    }
}
