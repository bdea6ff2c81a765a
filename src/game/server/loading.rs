//! Which mods a shard loads, in what order and with what values.

use super::{
    catalog::Catalog,
    cluster::{Cluster, Shard},
    files::{Files, read},
    installed::Package,
    report::Report,
};
use crate::{
    Error, Result,
    game::{
        data::{Data, Scalar},
        diagnostics::{Checked, Problems},
        kind::SAVED_CONFIGURATION,
        modinfo::{OptionTable, Settable, Summary, WORKSHOP_PREFIX},
        modoverrides::{Entry, Overrides, key::Folders},
        sandbox::Options,
        source::At,
    },
    number,
};
use indexmap::IndexMap;
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
};

/// The mods of one shard.
pub struct Loading<'a> {
    /// Its `modoverrides.lua`, and the text unless there is none.
    pub path: PathBuf,
    pub text: Option<Vec<u8>>,
    /// The problems of that file.
    pub problems: Problems,
    /// Why the file has no effect.
    pub failure: Option<Error>,
    /// The mods that the file names, in its order, and then those that are forced on.
    pub mods: IndexMap<String, Mod<'a>>,
    pub catalog: Option<&'a Catalog<'a>>,
    /// The installed mods that the shard sees, each with its place in the catalog.
    pub seen: BTreeMap<&'a str, usize>,
    /// The mod that keeps all others from loading.
    pub standalone: Option<&'a str>,
}

pub struct Mod<'a> {
    pub entry: Entry,
    /// The name that `ForceEnableMod` is given for it.
    pub forced_as: Option<&'a str>,
    /// `None` unless it is installed.
    pub summary: Option<&'a Result<Summary>>,
    /// The configuration that the shard has saved for it, and where.
    pub saved: Option<(PathBuf, OptionTable)>,
    /// Its place among those that load, counted from 1.
    pub order: Option<usize>,
}

/// What gives an option the value that its mod reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ValueSource {
    /// The configuration that the shard has saved, which beats the override.
    Saved,
    /// `modoverrides.lua`.
    Override,
    /// The row's own `saved` in the manifest.
    Manifest,
    /// The row's `default`.
    Default,
}

pub struct Effective<'a> {
    /// All rows of the name. The mod reads the first.
    pub rows: Vec<&'a Settable>,
    pub value: &'a Data,
    pub source: ValueSource,
}

/// A shard's folder, and the files that it is among.
pub type Place<'a> = (&'a dyn Files, &'a Cluster, &'a Shard);

impl<'a> Loading<'a> {
    /// The file at `path` of a shard. One that cannot be read has that problem, and no mods.
    pub fn of_shard(
        place: Place,
        path: &Path,
        options: &Options,
        catalog: Option<&'a Catalog>,
        report: &mut Report,
    ) -> Self {
        let text = read(place.0, path, &options.limits);
        let mut loading = Self::new(path, text.clone().unwrap_or_default(), Some(place), options, catalog);
        if let Err(error) = text {
            loading.problems.add_error(&error, "");
            loading.failure = Some(error);
        }
        loading.read_saved(0, place, report);
        loading
    }

    pub fn new(
        path: &Path,
        text: Option<Vec<u8>>,
        place: Option<Place>,
        options: &Options,
        catalog: Option<&'a Catalog>,
    ) -> Self {
        let shard = place.map(|(_, cluster, shard)| (cluster, shard));
        let seen = catalog.map(|catalog| catalog.installed.seen_by(shard)).unwrap_or_default();
        let folders = Folders(seen.keys().copied().collect());
        let mut problems = Problems::for_server_file(options);
        let overrides =
            text.as_ref().map(|text| Overrides::read(text, options, &folders, &mut problems)).transpose();
        let failure = overrides.as_ref().err().cloned();
        let new_mod = |folder: &str, entry| {
            Mod::new(entry, catalog.zip(seen.get(folder)).map(|(catalog, &index)| catalog.summary(index)))
        };
        let entries = overrides.ok().flatten().unwrap_or_default().0.into_iter();
        let mut mods: IndexMap<_, _> =
            entries.map(|(folder, entry)| (folder.clone(), new_mod(&folder, entry))).collect();
        for name in catalog.iter().flat_map(|catalog| &catalog.calls.forced) {
            // A number must be a Workshop mod; any name also matches with the prefix before it.
            let prefixed = format!("{WORKSHOP_PREFIX}{name}");
            let is_number = number::parse(name.as_bytes(), crate::Dialect::Lua51).is_some();
            let (needed, other) = if is_number { (&prefixed, name) } else { (name, &prefixed) };
            for folder in [needed].into_iter().chain(Some(other).filter(|other| seen.contains_key(&***other)))
            {
                let forced = mods
                    .entry(folder.clone())
                    .or_insert_with(|| new_mod(folder, Entry::new(name.clone(), At::File)));
                forced.forced_as = Some(name);
            }
        }
        let mut loading =
            Self { path: path.into(), text, problems, failure, mods, catalog, seen, standalone: None };
        loading.put_in_order();
        loading
    }

    fn put_in_order(&mut self) {
        let on = self
            .seen
            .keys()
            .filter_map(|&folder| Some((folder, self.mods.get(folder).filter(|it| it.is_on())?.manifest()?)));
        let mut on: Vec<_> = on.collect();
        self.standalone = on.iter().find(|(_, manifest)| manifest.is_standalone).map(|(folder, _)| *folder);
        on.retain(|(folder, _)| self.standalone.is_none_or(|only| only == *folder));
        on.sort_by(|(_, one), (_, other)| {
            other.priority.total_cmp(&one.priority).then_with(|| one.sort_name.cmp(&other.sort_name))
        });
        for (order, (folder, _)) in (1..).zip(on) {
            self.mods[folder].order = Some(order);
        }
    }

    /// Makes `mods` those that are installed, whether the file names them or not.
    pub fn turn_to_installed(&mut self, place: Place, report: &mut Report) {
        let Some(catalog) = self.catalog else { return };
        self.mods.retain(|_, listed| listed.summary.is_some());
        let named = self.mods.len();
        for (&folder, &index) in &self.seen {
            let unnamed = || Mod::new(Entry::new(folder.into(), At::File), Some(catalog.summary(index)));
            self.mods.entry(folder.into()).or_insert_with(unnamed);
        }
        self.read_saved(named, place, report);
    }

    /// Reads the saved configurations of the mods from position `first` on.
    fn read_saved(&mut self, first: usize, (files, _, shard): Place, report: &mut Report) {
        let Some(Catalog { options, memory, .. }) = self.catalog else { return };
        for (folder, listed) in
            self.mods.iter_mut().skip(first).filter(|(_, listed)| listed.manifest().is_some())
        {
            let path = shard
                .folder
                .join("save")
                .join("mod_config_data")
                .join(format!("{SAVED_CONFIGURATION}{folder}"));
            let saved = read(files, &path, &options.limits).and_then(|text| {
                text.filter(|text| !text.is_empty())
                    .map(|text| OptionTable::read_saved(&path, &text, options, memory))
                    .transpose()
            });
            match saved {
                Ok(saved) => listed.saved = saved.map(|saved| (path, saved)),
                Err(error) => report.add(Checked::failed(&path, &error, options)),
            }
        }
    }

    pub fn is_on(&self, folder: &str) -> bool {
        self.mods.get(folder).is_some_and(Mod::is_on)
    }

    /// The copy of a mod that the shard sees.
    pub fn package(&self, folder: &str) -> Option<&'a Package> {
        Some(&self.catalog?.installed.packages[*self.seen.get(folder)?])
    }

    /// Reports the problems of the file, and of the manifests that it names but that gave no answer.
    pub fn finish(self, report: &mut Report) {
        let failure = |(folder, listed): (&String, &Mod)| {
            let error = listed.summary?.as_ref().err()?;
            Some(Checked::failed(&self.package(folder)?.path, error, self.catalog?.options))
        };
        let failures: Vec<_> = self.mods.iter().filter_map(failure).collect();
        let file = self.problems.finish(&self.path, self.text.as_deref());
        if self.text.is_some() {
            report.add(file)
        } else {
            report.add_if_any(file)
        }
        failures.into_iter().for_each(|failure| report.add(failure));
    }
}

impl<'a> Mod<'a> {
    fn new(entry: Entry, summary: Option<&'a Result<Summary>>) -> Self {
        Self { entry, forced_as: None, summary, saved: None, order: None }
    }

    pub fn is_on(&self) -> bool {
        self.entry.enabled == Some(true) || self.forced_as.is_some()
    }

    pub fn manifest(&self) -> Option<&'a Summary> {
        self.summary?.as_ref().ok()
    }

    /// The rows that the mod reads. A saved table takes the place of a manifest's that has no items.
    pub fn table(&self) -> Option<&OptionTable> {
        let own = &self.manifest()?.options;
        Some(self.saved.as_ref().filter(|_| !own.has_items).map_or(own, |(_, saved)| saved))
    }

    /// Each name among the rows, and the value that the mod reads for it.
    pub fn values(&self) -> Option<IndexMap<&Scalar, Effective<'_>>> {
        let table = self.table()?;
        let (is_saved_table, saved_rows) = match &self.saved {
            Some((_, saved)) if std::ptr::eq(saved, table) => (true, &[][..]),
            saved => (false, saved.as_ref().map_or(&[][..], |(_, saved)| &saved.rows)),
        };
        let saved: HashMap<_, _> =
            saved_rows.iter().filter_map(|row| Some((&row.name, row.saved.present()?))).collect();
        let in_row = if is_saved_table { ValueSource::Saved } else { ValueSource::Manifest };
        let mut values = IndexMap::new();
        for row in &table.rows {
            let effective = values.entry(&row.name).or_insert_with(|| {
                let sources = [
                    (saved.get(&row.name).copied(), ValueSource::Saved),
                    (row.saved_server.present(), in_row),
                    (self.entry.settings.get(&row.name).map(|setting| &setting.value), ValueSource::Override),
                    (row.saved.present(), in_row),
                ];
                let first = sources.into_iter().find_map(|(value, source)| Some((value?, source)));
                let (value, source) = first.unwrap_or((&row.default, ValueSource::Default));
                Effective { rows: Vec::new(), value, source }
            });
            effective.rows.push(row);
        }
        Some(values)
    }
}
