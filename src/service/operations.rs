//! Carries out a request.

use super::{
    request::{GivenPath, Host, Operation, Request, Response, ServerFiles},
    settings::{Settings, Switches},
};
use crate::{
    Error, ErrorKind, Result, Spelling,
    game::{
        self, Installed, Options, Output,
        edit::{self, Edit},
        server::{Answer, FileError, Files, MemoryFiles, Plan, Server, ShardList, normal},
    },
    json,
    syntax::Format,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, value::RawValue};
use std::{
    collections::BTreeMap,
    io::Read,
    path::{MAIN_SEPARATOR, Path, PathBuf},
    sync::Arc,
};

/// What a source that is a zip is called, which gives its mod the default name.
const ZIP_NAME: &str = "mod.zip";

/// Answers the JSON of a request, as `spec/schemas/request.json` describes it. A failure is in the notes.
pub fn serve(request: &str, host: Host) -> Response {
    let mut response = Response::default();
    let mut spelling = Spelling::CamelCase;
    let outcome = parsed(request).and_then(|request| {
        spelling = request.spelling.unwrap_or(spelling);
        Call::new(request, spelling, host, &mut response)?.perform()
    });
    response.notes.error = outcome.err().map(|error| error.spelled(spelling));
    response
}

fn parsed(text: &str) -> Result<Request> {
    /// The parts that become Lua values, with their numbers as they were written.
    #[derive(Deserialize)]
    struct Written {
        values: Option<Box<RawValue>>,
        #[serde(default)]
        options: BTreeMap<String, Box<RawValue>>,
    }
    let refused = |error| usage(format!("cannot pass this value: {error}"));
    let Written { values, options } = serde_json::from_str(text).map_err(refused)?;
    let globals =
        options.iter().filter(|(name, _)| name.eq_ignore_ascii_case("set")).map(|(_, globals)| globals);
    values.iter().chain(globals).try_for_each(|written| edit::refuse_rounding(written.get().as_bytes()))?;
    serde_json::from_str(text).map_err(refused)
}

fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Usage, message)
}

struct Call<'a> {
    request: Request,
    settings: Settings,
    switches: Switches,
    options: Options,
    host: Host,
    /// The caller's own spelling of each attached file's path.
    spellings: Option<BTreeMap<PathBuf, String>>,
    response: &'a mut Response,
}

impl<'a> Call<'a> {
    fn new(request: Request, spelling: Spelling, host: Host, response: &'a mut Response) -> Result<Self> {
        let (settings, switches) = Settings::from_json(&request.options, spelling)?;
        let file_name = settings.reading.file_name.clone().unwrap_or_else(|| "input".into());
        let options = Options { file_name, spelling, is_decoded: true, ..settings.options() };
        Ok(Self { request, settings, switches, options, host, spellings: None, response })
    }

    fn perform(&mut self) -> Result<()> {
        if let Some(source) = self.request.source.filter(|&source| self.is_zipped_mod(source)) {
            let files = Some([(ZIP_NAME.into(), source)].into());
            self.request.source = None;
            self.request.server =
                Some(ServerFiles { files, path: GivenPath(ZIP_NAME.into()), game: None, mods: Vec::new() });
        }
        match (self.request.source, self.request.server.take(), self.request.operation) {
            (Some(source), None, _) => self.on_source(&self.read(source)?),
            (None, Some(server), _) => self.on_server(server).map_err(|FileError { path, error, .. }| {
                self.response.notes.path = Some(path.to_string_lossy().into());
                error
            }),
            (None, None, Operation::WorldOptions) => {
                self.give(&game::world_options(None, &self.options).map_err(|it| it.error)?)
            }
            _ => Err(usage("a request needs a source or a server")),
        }
    }

    fn is_zipped_mod(&self, attachment: usize) -> bool {
        use Operation::{Check, Compile, Info, Listing, Run, Tree};
        let mut start = [0; 4];
        matches!(self.request.operation, Run | Compile | Listing | Tree | Info | Check)
            && (self.host.attachments)(attachment).read_exact(&mut start).is_ok()
            && game::is_zip(&start)
    }

    /// One byte past the limit is enough to be refused.
    fn read(&self, attachment: usize) -> Result<Vec<u8>> {
        let mut stream = (self.host.attachments)(attachment);
        let limit = self.options.limits_for(&self.options.file_name).source.saturating_add(1);
        let mut bytes = vec![
            0;
            usize::try_from(stream.seek(std::io::SeekFrom::End(0))?)
                .map_or(limit, |size| size.min(limit))
        ];
        stream.rewind()?;
        stream.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn give(&mut self, result: &impl Serialize) -> Result<()> {
        json::serialize_within(result, false, usize::MAX, self.response.json.insert(Vec::new()));
        Ok(())
    }

    fn give_output(&mut self, Output { json, warnings }: Output) {
        self.response.json = Some(json);
        self.response.notes.warnings = warnings;
    }

    fn values(&self) -> Result<&Map<String, Json>> {
        self.request.values.as_object().ok_or_else(|| usage("the values must be a plain object"))
    }

    fn id(&self) -> Result<&str> {
        let [id] = &self.request.ids[..] else { return Err(usage("this takes one mod at a time")) };
        Ok(id)
    }

    /// The edit that the request asks for, if it is one of a table. `manifest` is for saving a form.
    fn edit(&self, manifest: Option<Vec<u8>>) -> Result<Edit> {
        let Request { operation, ids, values, .. } = &self.request;
        Ok(match operation {
            Operation::Patch => Edit::Patch(values.clone()),
            Operation::EnableMods => Edit::Enable(ids.clone()),
            Operation::DisableMods => Edit::Disable(ids.clone()),
            Operation::RemoveMods => Edit::Remove(ids.clone()),
            Operation::ChooseModOptions => Edit::Choose {
                id: self.id()?.into(),
                manifest: manifest.ok_or_else(|| usage("choices need a manifest"))?,
                locale: self.settings.environment.locale.clone(),
                choices: BTreeMap::deserialize(values)
                    .map_err(|_| usage("choices go from the position of a row to that of its choice"))?,
            },
            _ => Edit::Set { id: self.id()?.into(), values: self.values()?.clone() },
        })
    }

    /// An attached manifest, which may be in its mod's zip.
    fn manifest(&self, attachment: usize) -> Result<Vec<u8>> {
        let bytes = self.read(attachment)?;
        match game::is_zip(&bytes) {
            true => Ok(game::unpack((self.host.attachments)(attachment), &self.options.limits)?.bytes),
            false => Ok(bytes),
        }
    }

    /// `installed`, and after them the manifests that are attached.
    fn with_manifests(&self, installed: Option<Installed>) -> Result<Option<Installed>> {
        let Some(mods) = &self.request.mods else { return Ok(installed) };
        let mut installed = installed.unwrap_or_default();
        for (folder, &manifest) in mods {
            installed.add(folder, self.manifest(manifest).map_err(|error| error.about(folder))?);
        }
        Ok(Some(installed))
    }

    fn on_source(&mut self, input: &[u8]) -> Result<()> {
        let options = &self.options;
        let response = &mut *self.response;
        match self.request.operation {
            Operation::Run => {
                let output = game::run_inspecting(input, options, |evaluation| {
                    response.notes.printed = String::from_utf8_lossy(&evaluation.take_printed()).into();
                    let mut partial = Vec::new();
                    if evaluation.error().is_some()
                        && evaluation.write_json(&mut partial, &mut Vec::new()).is_ok()
                    {
                        response.json = Some(partial);
                    }
                });
                self.give_output(output?);
            }
            Operation::Compile => {
                response.attachments.push(game::compile(input, options)?.to_bytecode(self.switches.strip))
            }
            Operation::Listing => return self.give(&game::compile(input, options)?.to_string()),
            Operation::Tree => response.json = Some(game::tree(input, Format::Json, options)?.into()),
            Operation::Info => self.give_output(game::info_json(input, options)?),
            Operation::Check => {
                let mut found = game::check(input, options, self.with_manifests(None)?.as_ref());
                found.retain(|found| !self.switches.ignore.contains(&found.problem.code));
                return self.give(&found);
            }
            Operation::ListMods => {
                let list = game::list_mods(input, options, self.with_manifests(None)?.as_ref())?;
                self.response
                    .notes
                    .warnings
                    .extend(list.problems.into_iter().map(|found| found.problem.message));
                return self.give(&list.mods);
            }
            Operation::Patch
            | Operation::EnableMods
            | Operation::DisableMods
            | Operation::RemoveMods
            | Operation::SetModOptions
            | Operation::ChooseModOptions => {
                let manifest = self.request.manifest.map(|manifest| self.manifest(manifest)).transpose()?;
                let edited = edit::apply(input, &self.edit(manifest)?, options)?;
                self.response.notes.warnings = edited.warnings;
                self.response.attachments.push(edited.source);
            }
            Operation::InstalledMods
            | Operation::ModInfo
            | Operation::ShowWorld
            | Operation::SetWorld
            | Operation::WorldOptions
            | Operation::Saves => {
                return Err(usage("this operation needs a server, not one file"));
            }
        }
        Ok(())
    }

    fn attached_files(&mut self, attached: BTreeMap<String, usize>) -> Arc<dyn Files> {
        self.host.write = None;
        self.spellings = Some(attached.keys().map(|path| (normal(path.as_ref()), path.clone())).collect());
        let mut files = MemoryFiles::default();
        for (path, attachment) in attached {
            let attachments = self.host.attachments.clone();
            files.insert_with(Path::new(&path), Box::new(move || attachments(attachment)));
        }
        Arc::new(files)
    }

    fn on_server(&mut self, ServerFiles { files, path, game, mods }: ServerFiles) -> Result<(), FileError> {
        let files = files.map_or(self.host.files.clone(), |attached| self.attached_files(attached));
        let GivenPath(path) = path;
        let here = FileError::at(&path);
        let mods: Vec<_> = mods.iter().map(|folder| &*folder.0).collect();
        let installed = Installed::at(&files, game.as_ref().map(|game| &*game.0), &mods)?;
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
        self.give(&rows)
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
                    spellings
                        .get(&path)
                        .cloned()
                        .unwrap_or_else(|| path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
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
