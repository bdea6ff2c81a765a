//! `mods list`: the mods of each shard, with what their manifests add.

pub use super::loading::ValueSource;
use super::{
    catalog::Catalog,
    handle::Server,
    installed::Installed,
    loading::{Effective, Loading, Mod, Place},
    report::{Answer, FileError, Report},
};
use crate::{
    Encoding, Error, Limit, Result,
    game::{
        data::{Data, Table, Value},
        diagnostics::Diagnostic,
        modinfo::workshop_id,
        sandbox::Options,
    },
};
use serde::Serialize;
use serde_json::value::RawValue;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

/// What [`list_mods`] found.
#[derive(Clone, Debug, Default)]
pub struct ModList {
    /// Each mod once, in the file's order.
    pub mods: Vec<ListedMod>,
    /// Why the list lacks something that the file seems to hold.
    pub problems: Vec<Diagnostic>,
}

/// The mods of one shard.
#[derive(Clone, Debug)]
pub struct ShardList {
    /// Its `modoverrides.lua`, which need not exist.
    pub path: PathBuf,
    /// Each mod once, in the file's order.
    pub mods: Vec<ListedMod>,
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
    /// Null if the installed mods are unknown. So are the fields below.
    pub installed: Option<bool>,
    /// The manifest or the zip that the shard runs.
    pub manifest: Option<String>,
    /// The name that players see.
    pub name: Option<String>,
    /// The manifest's version.
    pub version: Option<String>,
    /// The mod's place among those that load, counted from 1.
    pub load_order: Option<usize>,
    /// Why the manifest fails, if it does. The server loads an enabled mod all the same.
    pub failure: Option<String>,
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
    /// What the mod reads.
    pub value: Box<RawValue>,
    /// Where that comes from.
    pub source: ValueSource,
    /// The manifest's default.
    pub default: Box<RawValue>,
    /// Whether the file sets it.
    pub overridden: bool,
}

/// Runs a `modoverrides.lua` and lists its mods. With `installed` it adds their names, their load
/// order and the value of every option.
pub fn list_mods(input: &[u8], options: &Options, installed: Option<&Installed>) -> Result<ModList> {
    let Answer { rows, problems } = Answer::gather(|report| {
        let catalog = installed.map(|installed| Catalog::new(installed, options, report));
        let loading =
            Loading::new(Path::new(&options.file_name), Some(input.into()), None, options, catalog.as_ref());
        loading.failure.clone().map_or(Ok(()), Err)?;
        listed(loading, options, report)
    })?;
    Ok(ModList { mods: rows, problems: problems.into_iter().flat_map(|file| file.diagnostics).collect() })
}

impl Server<'_> {
    /// The mods of each shard, as the game would load them. A shard whose file fails has only those that
    /// are forced on, and is among the problems.
    pub fn list_mods(&self) -> Result<Answer<ShardList>, FileError> {
        self.list(|_, _, _| {})
    }

    /// The mods that are installed for each shard: those of [`Server::list_mods`], and then the rest, which are off.
    pub fn installed_mods(&self) -> Result<Answer<ShardList>, FileError> {
        self.known_install()?;
        self.list(|loading, place, report| loading.turn_to_installed(place, report))
    }

    fn list(&self, adjust: fn(&mut Loading, Place, &mut Report)) -> Result<Answer<ShardList>, FileError> {
        Answer::gather(|report| {
            let cluster = &self.cluster_reporting(report)?.existing(&*self.files)?;
            let options = &self.options_in(cluster);
            let catalog = self.installed.map(|installed| Catalog::new(installed, options, report));
            let list = |shard| {
                let path = cluster.overrides_path(shard).map_err(FileError::at(self.path))?;
                let place = (&*self.files, cluster, shard);
                let mut loading = Loading::of_shard(place, &path, options, catalog.as_ref(), report);
                adjust(&mut loading, place, report);
                let mods = listed(loading, options, report).map_err(FileError::at(&path))?;
                Ok(ShardList { path, mods })
            };
            cluster.shards.iter().map(list).collect()
        })
    }
}

fn listed(loading: Loading, options: &Options, report: &mut Report) -> Result<Vec<ListedMod>> {
    let mut room = options.limits.output;
    let list = |(folder, listed): (&String, _)| {
        let listed = ListedMod::of(folder, listed, &loading, options.encoding);
        room = room
            .checked_sub(listed.added_size())
            .ok_or_else(|| Error::past(Limit::Output, &options.limits))?;
        Ok(listed)
    };
    let mods = loading.mods.iter().map(list).collect();
    loading.finish(report);
    mods
}

impl ListedMod {
    fn of(folder: &str, listed: &Mod, loading: &Loading, encoding: Encoding) -> Self {
        let Mod { entry, summary, order, .. } = listed;
        let json = |value: &Data| value.to_json(encoding);
        let settings =
            Table::from_iter(entry.settings.iter().map(|(name, it)| (name.clone(), it.value.clone())));
        let option = |Effective { rows, value, source }: Effective| {
            let shown = rows.iter().find(|row| !row.is_header && row.name.is_text())?;
            Some(EffectiveOption {
                name: encoding.decode(&shown.name.to_text()).0.into(),
                label: shown.label.clone(),
                value: json(value),
                source,
                default: json(&rows[0].default),
                overridden: entry.settings.contains_key(&shown.name),
            })
        };
        let manifest = listed.manifest();
        Self {
            path: loading.path.to_string_lossy().into(),
            key: entry.key.clone(),
            folder_name: folder.into(),
            workshop_id: workshop_id(folder).map(String::from),
            enabled: listed.is_on(),
            configuration_options: Data::from(settings).to_object(encoding, json),
            installed: loading.catalog.map(|_| summary.is_some()),
            manifest: loading.package(folder).map(|package| package.path.to_string_lossy().into()),
            name: manifest.map(|manifest| manifest.name.clone()),
            version: manifest.map(|manifest| manifest.version.clone()),
            load_order: *order,
            failure: match summary {
                Some(Ok(manifest)) => manifest.failure.as_ref().map(|problem| problem.message.clone()),
                Some(Err(error)) => Some(error.clone().spelled(loading.problems.spelling).message().into()),
                None => None,
            },
            options: listed.values().map(|values| values.into_values().filter_map(option).collect()),
        }
    }

    /// The bytes that came from the manifest, which count toward the output limit.
    fn added_size(&self) -> usize {
        let option = |it: &EffectiveOption| {
            size_of::<EffectiveOption>()
                + it.name.len()
                + it.label.len()
                + it.value.get().len()
                + it.default.get().len()
        };
        let texts = self.name.iter().chain(&self.version).map(String::len);
        texts.chain(self.options.iter().flatten().map(option)).sum()
    }
}
