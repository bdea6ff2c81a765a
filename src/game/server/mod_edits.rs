//! Edits of a whole server: its mods and their downloads, and its world settings.

use super::{
    cluster::Cluster, files::Listing, handle::Server, installed::Installed, plan::Plan, report::FileError,
    worlds::vocabulary,
};
use crate::{
    Advice, Error, Result,
    game::{
        data::Value,
        edit::{Edit, Edited, value_of},
        input::absolute,
        kind::FileKind,
        modinfo::workshop_id,
        modoverrides::key::{self, Folders},
        sandbox::Options,
        setup::with_downloads,
        world::{self, Change, FILES, Level},
    },
};
use serde_json::{Map, Value as Json};
use std::{collections::HashSet, path::PathBuf};

impl<'a> Server<'a> {
    /// The shards to edit. One that cannot be read fails the edit, since it would be left behind.
    fn editable(&self) -> Result<Cluster, FileError> {
        let cluster = self.cluster()?;
        cluster.unreadable_folders.first().cloned().map_or(Ok(cluster), Err)
    }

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
        let options = self.options;
        let mut paths = self.overrides_files()?;
        let tables = Plan::among(&paths, edit, Installed::folders(self.installed), options);
        let (Some(installed), Edit::Enable(ids) | Edit::Remove(ids)) = (self.installed, edit) else {
            return Ok(tables);
        };
        let folders = Installed::folders(self.installed);
        let intended = ids.iter().filter_map(|id| folders.intended(id).ok());
        let ids: Vec<_> = intended.filter_map(|folder| workshop_id(&folder).map(String::from)).collect();
        let shard_count = paths.len();
        let setup = installed.setup_folder.as_ref().map(|folder| folder.join(FileKind::Setup.name()));
        let is_removal = matches!(edit, Edit::Remove(_));
        if let Some(setup) = setup.filter(|_| !ids.is_empty()) {
            let others = if is_removal { self.other_overrides_files(&paths)? } else { Vec::new() };
            paths.extend([setup].into_iter().chain(others));
        }
        let make = move |texts: &[&[u8]]| {
            let mut edited = (tables.make)(&texts[..shard_count])?;
            edited.extend(
                texts[shard_count..].iter().map(|&text| Edited { source: text.into(), warnings: Vec::new() }),
            );
            match edited.get_mut(shard_count) {
                Some(setup) if is_removal => {
                    stop_downloads(setup, &ids, &texts[shard_count + 1..], &folders, options)
                }
                Some(setup) => {
                    with_downloads(&setup.source, &ids, &[], options).map(|source| setup.source = source)
                }
                None if ids.is_empty() => Ok(()),
                None => {
                    let setup = FileKind::Setup.name();
                    edited[0].warnings.push(format!(
                        "{setup} was left alone: none of the folders given is the install's `mods`"
                    ));
                    Ok(())
                }
            }
            .map_err(|error| (shard_count, error))?;
            Ok(edited)
        };
        Ok(Plan { paths, limits: options.limits, make: Box::new(make) })
    }

    /// Those of the cluster's shards that are not being edited.
    fn other_overrides_files(&self, edited: &[PathBuf]) -> Result<Vec<PathBuf>, FileError> {
        let part = self.cluster()?;
        if part.is_whole || !part.has_settings {
            return Ok(Vec::new());
        }
        let listing = Listing::of(&*self.files, &part.folder).map_err(FileError::at(&part.folder))?;
        let whole = Cluster::whole(&*self.files, &listing, &self.options.limits);
        let paths = whole.shards.iter().map(|shard| shard.folder.join(FileKind::ModOverrides.name()));
        let others =
            paths.filter(|path| edited.iter().all(|edited| absolute(edited) != absolute(path))).collect();
        whole.unreadable_folders.first().cloned().map_or(Ok(others), Err)
    }

    /// Gives world settings new values, each where it takes effect and in the shards that it applies to.
    /// `null` takes a key out of the files. Unless `is_forced`, a key or a value that the game does not
    /// have is refused, and so is one that applies to none of the shards.
    pub fn set_world(&self, values: &Map<String, Json>, is_forced: bool) -> Result<Plan<'a>, FileError> {
        let options = self.options;
        let cluster = self.editable()?.existing(&*self.files)?;
        cluster.unreadable_settings.first().cloned().map_or(Ok(()), Err)?;
        let vocabulary = vocabulary(self.installed, "en", options)?;
        let changes = world::validated(values, is_forced, &vocabulary, options.encoding)
            .map_err(FileError::at(self.path))?;
        let paths = cluster
            .shards
            .iter()
            .flat_map(|shard| FILES.map(|kind| shard.folder.join(kind.name())))
            .collect();
        let make = move |texts: &[&[u8]]| {
            let edit_all = |is_wanted: &mut dyn FnMut(&Change, &Level, bool) -> bool| {
                let mut edited = Vec::new();
                for (shard, texts) in cluster.shards.iter().zip(texts.as_chunks().0) {
                    let is_wanted = &mut |change: &_, level: &_| is_wanted(change, level, shard.is_master);
                    let files =
                        world::edit(*texts, &cluster.game_mode, &changes, is_wanted, &vocabulary, options);
                    edited.extend(files.map_err(|(file, error)| (edited.len() + file, error))?);
                }
                Ok(edited)
            };
            // A first pass changes nothing, and finds the keys that apply somewhere.
            let mut applied = HashSet::new();
            edit_all(&mut |change, level, is_master| {
                applied.extend(change.applies(level, is_master, &vocabulary).then(|| change.key.clone()));
                false
            })?;
            if let Some(change) = changes.iter().find(|change| !is_forced && !applied.contains(&change.key)) {
                let error = Error::refusal(format_args!(
                    "{} {}, so it would have no effect here",
                    change.key.quoted(options.encoding),
                    change.scope(&vocabulary)
                ));
                return Err((1, error.with_advice(Advice::Force)));
            }
            edit_all(&mut |change, level, is_master| {
                change.applies(level, is_master, &vocabulary) || !applied.contains(&change.key)
            })
        };
        Ok(Plan { paths, limits: options.limits, make: Box::new(make) })
    }
}

/// Takes out the downloads of those of `ids` that none of the `others` shards lists.
fn stop_downloads(
    setup: &mut Edited,
    ids: &[String],
    others: &[&[u8]],
    folders: &Folders,
    options: &Options,
) -> Result<()> {
    let mut unused: Vec<_> = ids.into();
    for other in others {
        let file = value_of(other, &options.for_kind(FileKind::ModOverrides));
        let listed: Result<Vec<_>> = file
            .map(|file| file.pairs().filter_map(|(key, _)| Some(folders.named(&key::text(key)?))).collect());
        // A shard whose file fails may be about to be mended, and then needs its mods.
        let is_used = |id: &mut String| {
            listed.as_ref().map_or(true, |listed| listed.iter().any(|it| workshop_id(it) == Some(id)))
        };
        setup.warnings.extend(
            unused
                .extract_if(.., is_used)
                .map(|id| format!("{id} is still downloaded, since another shard may need it")),
        );
    }
    with_downloads(&setup.source, &[], &unused, options).map(|source| setup.source = source)
}
