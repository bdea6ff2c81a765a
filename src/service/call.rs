//! A request being carried out: its arguments, and where its result goes.

use super::{
    request::{GivenPath, Host, Operation, Request, Response, ServerFiles},
    settings::{Settings, Switches},
};
use crate::{
    Error, ErrorKind, Result, Spelling,
    game::{
        self, Installed, Options, Output,
        edit::{self, Edit},
        server::FileError,
    },
    json,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, value::RawValue};
use std::{collections::BTreeMap, io::Read};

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

pub fn usage(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Usage, message)
}

pub(super) struct Call<'a> {
    pub request: Request,
    pub settings: Settings,
    pub switches: Switches,
    pub options: Options,
    pub host: Host,
    /// The caller's own spelling of each attached file's path.
    pub spellings: Option<Vec<String>>,
    pub response: &'a mut Response,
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
        matches!(self.request.operation, Run | Compile | Listing | Tree | Info | Check)
            && self.is_zip(attachment)
    }

    fn is_zip(&self, attachment: usize) -> bool {
        let mut start = [0; 4];
        (self.host.attachments)(attachment).read_exact(&mut start).is_ok() && game::is_zip(&start)
    }

    /// One byte past the limit is enough to be refused.
    pub fn read(&self, attachment: usize) -> Result<Vec<u8>> {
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

    pub fn give(&mut self, result: &impl Serialize) -> Result<()> {
        json::serialize_within(result, false, usize::MAX, self.response.json.insert(Vec::new()));
        Ok(())
    }

    /// As `give`, for a result that has scripts' values in it.
    pub fn give_limited(&mut self, result: &impl Serialize) -> Result<()> {
        self.give(result)?;
        let json = self.response.json.as_deref().unwrap_or_default();
        game::check_decoded_size(json, &self.options.limits).inspect_err(|_| self.response.json = None)
    }

    pub fn give_output(&mut self, Output { json, warnings }: Output) {
        self.response.json = Some(json);
        self.response.notes.warnings = warnings;
    }

    pub fn values(&self) -> Result<&Map<String, Json>> {
        self.request.values.as_object().ok_or_else(|| usage("the values must be a plain object"))
    }

    pub fn id(&self) -> Result<&str> {
        let [id] = &self.request.ids[..] else { return Err(usage("this takes exactly one id")) };
        Ok(id)
    }

    /// The edit that the request asks for, if it is one of a table. `manifest` is for saving a form.
    pub fn edit(&self, manifest: Option<Vec<u8>>) -> Result<Edit> {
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
    pub fn manifest(&self, attachment: usize) -> Result<Vec<u8>> {
        match self.is_zip(attachment) {
            true => Ok(game::unpack((self.host.attachments)(attachment), &self.options.limits)?.bytes),
            false => self.read(attachment),
        }
    }

    /// `installed`, and after them the manifests that are attached.
    pub fn with_manifests(&self, installed: Option<Installed>) -> Result<Option<Installed>> {
        let Some(mods) = &self.request.mods else { return Ok(installed) };
        let mut installed = installed.unwrap_or_default();
        for (folder, &manifest) in mods {
            installed.add(folder, self.manifest(manifest).map_err(|error| error.about(folder))?);
        }
        Ok(Some(installed))
    }
}
