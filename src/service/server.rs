//! The operations on a server's files.

use super::{
    call::Call,
    request::{GivenPath, Operation, Response, ServerFiles},
};
use crate::{
    Result,
    game::{
        self, Installed,
        server::{Answer, FileError, Files, MemoryFiles, Plan, Server, ShardList, normal},
    },
};
use serde::Serialize;
use std::{
    collections::BTreeMap,
    path::{MAIN_SEPARATOR, Path},
    sync::Arc,
};

impl Call<'_> {
    fn attached_files(&mut self, attached: BTreeMap<String, usize>) -> Arc<dyn Files> {
        self.host.write = None;
        self.spellings = Some(attached.keys().cloned().collect());
        let mut files = MemoryFiles::default();
        for (path, attachment) in attached {
            let attachments = self.host.attachments.clone();
            files.insert_with(Path::new(&path), Box::new(move || attachments(attachment)));
        }
        Arc::new(files)
    }

    pub(super) fn on_server(
        &mut self,
        ServerFiles { files, path, game, mods }: ServerFiles,
    ) -> Result<(), FileError> {
        let files = files.map_or(self.host.files.clone(), |attached| self.attached_files(attached));
        let GivenPath(path) = path;
        let here = FileError::at(&path);
        let mods: Vec<_> = mods.iter().map(|folder| &*folder.0).collect();
        let installed = match self.request.operation {
            // Searching an install takes far longer than this does.
            Operation::Saves => None,
            _ => Installed::at(&files, game.as_ref().map(|game| &*game.0), &mods)?,
        };
        let installed = self.with_manifests(installed).map_err(&here)?;
        let options = self.options.clone();
        let settings = self.settings.clone();
        let server = settings.server(files, &path, installed.as_ref(), &options);
        match self.request.operation {
            Operation::Check => {
                let mut found = Vec::new();
                server.check(&mut |mut file| {
                    file.ignore(&self.switches.ignore);
                    found.extend(file.diagnostics);
                });
                self.give(&found)
            }
            Operation::ListMods => self.answer_of_mods(server.list_mods()?),
            Operation::InstalledMods => self.answer_of_mods(server.installed_mods()?),
            Operation::ModInfo => {
                let (script, options) = server.installed_manifest(self.id().map_err(here)?)?;
                self.give_output(server.info_json(&script, &options).map_err(FileError::at(&script.path))?);
                return Ok(());
            }
            Operation::ShowWorld => self.answer(server.show_world()?),
            Operation::Saves => self.answer(server.saves()?),
            Operation::WorldOptions => self.give(&game::world_options(server.installed, &options)?),
            Operation::SetWorld => {
                return self
                    .changes(&server.set_world(self.values().map_err(here)?, self.switches.force)?, &server);
            }
            Operation::SetWorldPreset => {
                let plan = server.set_world_preset(self.id().map_err(here)?, self.switches.force)?;
                return self.changes(&plan, &server);
            }
            Operation::SyncDownloads => return self.changes(&server.sync_downloads()?, &server),
            Operation::EnableMods
            | Operation::DisableMods
            | Operation::RemoveMods
            | Operation::SetModOptions => {
                return self.changes(&server.edit_mods(&self.edit(None).map_err(here)?)?, &server);
            }
            Operation::ChooseModOptions => {
                let manifest = match self.request.manifest {
                    Some(attached) => self.manifest(attached).map_err(&here)?,
                    None => server.installed_manifest(self.id().map_err(&here)?)?.0.bytes,
                };
                return self.changes(&server.edit_mods(&self.edit(Some(manifest)).map_err(here)?)?, &server);
            }
            Operation::Patch => {
                let edit = self.edit(None).map_err(here)?;
                return self
                    .changes(&Plan::for_tables(std::slice::from_ref(&path), &edit, &options), &server);
            }
            Operation::Run | Operation::Compile | Operation::Listing | Operation::Tree | Operation::Info => {
                let script = server.script().map_err(here)?;
                self.options = script.options(&options, server.folder_name);
                let outcome = match self.request.operation {
                    Operation::Info => {
                        server.info_json(&script, &self.options).map(|it| self.give_output(it))
                    }
                    _ => self.on_source(&script.bytes),
                };
                return outcome.map_err(FileError::at(&script.path));
            }
        }
        .map_err(here)
    }

    fn answer(&mut self, Answer { rows, problems }: Answer<impl Serialize>) -> Result<()> {
        self.response.notes.problems = problems.into_iter().flat_map(|file| file.diagnostics).collect();
        self.give_limited(&rows)
    }

    fn answer_of_mods(&mut self, Answer { rows, problems }: Answer<ShardList>) -> Result<()> {
        self.answer(Answer { rows: rows.into_iter().flat_map(|shard| shard.mods).collect(), problems })
    }

    fn changes(&mut self, plan: &Plan, server: &Server) -> Result<(), FileError> {
        let Response { attachments, notes, .. } = self.response;
        for update in self.host.write.map_or_else(|| plan.preview(&*server.files), |write| write(plan))? {
            let path = match &self.spellings {
                None => update.path.to_string_lossy().into_owned(),
                Some(spellings) => {
                    let path = normal(&update.path);
                    let name = path.file_name().unwrap_or_default().to_string_lossy();
                    let given =
                        spellings.iter().rfind(|it| it.ends_with(&*name) && normal(it.as_ref()) == path);
                    given.cloned().unwrap_or_else(|| path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
                }
            };
            notes.warnings.extend(update.edited.warnings.iter().map(|warning| format!("{path}: {warning}")));
            if update.is_change() {
                notes.paths.push(path);
                attachments.push(update.edited.source);
            }
        }
        Ok(())
    }
}
