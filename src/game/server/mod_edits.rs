//! Edits of a server's mods, and of the install's list of downloads that goes with them.

use super::{
    cluster::{Cluster, name_of, parent_of},
    files::{Listing, read, unless_absent},
    handle::Server,
    installed::Installed,
    plan::Plan,
    report::FileError,
    script::Script,
};
use crate::{
    Error, ErrorKind, Result,
    game::{
        diagnostics::Problems,
        edit::{Edit, Edited, table_of},
        input::absolute,
        kind::FileKind,
        modinfo::workshop_id,
        modoverrides::key::{self, Folders},
        sandbox::Options,
        setup::{Calls, with_downloads},
    },
};
use indexmap::IndexSet;
use std::path::PathBuf;

const SETUP: &str = FileKind::Setup.name();
const NO_SETUP: &str = "none of the folders given is the install's `mods`";

impl<'a> Server<'a> {
    /// The `modoverrides.lua` of each shard. The files need not exist.
    pub fn overrides_files(&self) -> Result<Vec<PathBuf>, FileError> {
        let cluster = self.editable()?;
        cluster
            .shards
            .iter()
            .map(|shard| cluster.overrides_path(shard).map_err(FileError::at(self.path)))
            .collect()
    }

    /// The edit in the `modoverrides.lua` of each shard. Where the install is known, enabling and removing
    /// Workshop mods also keeps `dedicated_server_mods_setup.lua` in step.
    pub fn edit_mods(&self, edit: &'a Edit) -> Result<Plan<'a>, FileError> {
        let (server, options) = (self.clone(), self.options);
        let paths = self.overrides_files()?;
        let plan = Plan::among(&paths, edit, Installed::folders(self.installed), options);
        let (Some(installed), Edit::Enable(ids) | Edit::Remove(ids)) = (self.installed, edit) else {
            return Ok(plan);
        };
        let folders = Installed::folders(self.installed);
        let intended = ids.iter().filter_map(|id| folders.intended(id).ok());
        let ids: Vec<_> = intended.filter_map(|folder| workshop_id(&folder).map(String::from)).collect();
        let setup = match &installed.setup_folder {
            _ if ids.is_empty() => return Ok(plan),
            None => return Ok(plan.warning(format!("{SETUP} was left alone: {NO_SETUP}"))),
            Some(folder) => folder.join(SETUP),
        };
        Ok(plan.and(setup.clone(), move |_, text| {
            let edited = match edit {
                Edit::Remove(_) => server.stop_downloads(text, ids.clone(), &paths),
                _ => with_downloads(text, &ids, &[], options).map(Edited::from),
            };
            edited.map_err(FileError::at(&setup))
        }))
    }

    /// Has `dedicated_server_mods_setup.lua` download each Workshop mod that a shard enables. It takes out
    /// nothing, since clusters that are not known may share the install.
    pub fn sync_downloads(&self) -> Result<Plan<'a>, FileError> {
        let (server, options) = (self.clone(), self.options);
        let installed = self.known_install()?;
        let no_setup = || FileError::at(self.path)(Error::new(ErrorKind::Usage, NO_SETUP));
        let setup = installed.setup_folder.as_ref().ok_or_else(no_setup)?.join(SETUP);
        // A misspelled path would pass for a shard without mods.
        self.cluster()?.existing(&*self.files)?;
        let paths = self.overrides_files()?;
        let folders = Installed::folders(self.installed);
        Ok(Plan::reading(&paths, options).and(setup.clone(), move |shards, text| {
            let mut ids = Vec::from_iter(server.forced(&folders)?);
            for (path, text) in paths.iter().zip(shards) {
                let mods = listed(text, &folders, options).map_err(FileError::at(path))?;
                ids.extend(mods.into_iter().filter_map(|(id, is_enabled)| is_enabled.then_some(id)));
            }
            with_downloads(text, &ids, &[], options).map(Edited::from).map_err(FileError::at(&setup))
        }))
    }

    /// Takes out the downloads of those of `ids` that nothing needs but the files `edited`. The other files
    /// need no locks: an edit that adds a download waits for that of the setup file.
    fn stop_downloads(&self, text: &[u8], mut ids: Vec<String>, edited: &[PathBuf]) -> Result<Edited> {
        let folders = Installed::folders(self.installed);
        let mut warnings = Vec::new();
        let mut keep = |reason: &str, is_needed: &dyn Fn(&String) -> bool| {
            let kept = ids.extract_if(.., |id| is_needed(id));
            warnings.extend(kept.map(|id| format!("{id} is still downloaded, since {reason}")));
        };
        let needs = [
            ("modsettings.lua forces it on", self.forced(&folders)),
            ("another shard lists it", self.listed_elsewhere(edited, &folders)),
        ];
        for (reason, needed) in needs {
            match needed {
                Ok(needed) => keep(reason, &|id| needed.contains(id)),
                // A file that fails may be about to be mended, and then needs its mods.
                Err(it) => keep(&format!("{} cannot be read and may name it", it.path.display()), &|_| true),
            }
        }
        Ok(Edited { source: with_downloads(text, &[], &ids, self.options)?, warnings })
    }

    /// The Workshop mods that `modsettings.lua` turns on.
    fn forced(&self, folders: &Folders) -> Result<IndexSet<String>, FileError> {
        let options = &self.options.for_kind(FileKind::ModSettings);
        let mut calls = Calls::default();
        let files = self.installed.iter().flat_map(|installed| &installed.call_files);
        for file in files.filter(|file| file.path.ends_with(FileKind::ModSettings.name())) {
            let mut run =
                |text: Script| calls.add(&text.bytes, options, &mut Problems::for_server_file(options));
            file.read(&options.limits).and_then(&mut run).map_err(FileError::at(&file.path))?;
        }
        Ok(calls
            .forced
            .iter()
            .filter_map(|name| workshop_id(&folders.named(name)).map(String::from))
            .collect())
    }

    /// The Workshop mods of the cluster's other shards, and of the clusters beside it that share the install.
    fn listed_elsewhere(&self, edited: &[PathBuf], folders: &Folders) -> Result<IndexSet<String>, FileError> {
        let (files, limits) = (&*self.files, &self.options.limits);
        let own = self.cluster()?;
        let names = self.installed.into_iter().flat_map(Installed::clusters);
        let beside = names.filter(|name| *name != name_of(&own.folder));
        let beside = beside.map(|name| parent_of(&own.folder).join(name));
        let mut ids = IndexSet::new();
        for folder in beside.chain([own.folder.clone()]).filter(|_| own.has_settings) {
            let listing = unless_absent(Listing::of(files, &folder)).map_err(FileError::at(&folder))?;
            let Some(cluster) = listing.map(|listing| Cluster::whole(files, &listing, limits)) else {
                continue;
            };
            cluster.unreadable_folders.first().cloned().map_or(Ok(()), Err)?;
            let paths = cluster.shards.iter().map(|shard| shard.folder.join(FileKind::ModOverrides.name()));
            let is_edited = |path: &PathBuf| {
                edited.iter().any(|it| absolute(it) == absolute(path) || files.is_same(it, path))
            };
            for path in paths.filter(|path| !is_edited(path)) {
                let mods = read(files, &path, limits)
                    .and_then(|text| listed(&text.unwrap_or_default(), folders, self.options));
                ids.extend(mods.map_err(FileError::at(&path))?.into_iter().map(|(id, _)| id));
            }
        }
        Ok(ids)
    }
}

/// The Workshop mods of a `modoverrides.lua`, each with whether it is enabled.
fn listed(text: &[u8], folders: &Folders, options: &Options) -> Result<Vec<(String, bool)>> {
    let file = table_of(text, &options.for_kind(FileKind::ModOverrides))?;
    let mods = file.pairs().filter_map(|(key, entry)| {
        Some((workshop_id(&folders.named(&key::text(key)?))?.into(), entry.field("enabled").is_truthy()))
    });
    Ok(mods.collect())
}
