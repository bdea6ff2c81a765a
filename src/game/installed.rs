//! The mods on a server, and the two files beside them that download and force mods.

use super::{
    Evaluation, Options, Problem, Profile,
    check::Suggestions,
    compile,
    info::{run_manifest, write_info},
    manifest::{ROW_COST, is_text, pairs, to_text},
    mod_key,
    server_file::ServerFile,
    summary::Summary,
};
use crate::{Error, Result};
use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt,
    sync::OnceLock,
};

/// No folder's name is longer.
const MAX_NAME: usize = 255;

type ReadManifest = Box<dyn Fn() -> Result<Vec<u8>> + Send + Sync>;

/// What a server has in its mods folders. A manifest runs only when a server file names its mod.
#[derive(Default)]
pub struct Installed {
    manifests: BTreeMap<String, ReadManifest>,
    pub(super) setup: Option<Setup>,
    /// The names given to `ForceEnableMod`.
    pub(super) forced: BTreeSet<String>,
    by_folder: OnceLock<Suggestions>,
    by_name: OnceLock<Suggestions>,
}

/// What `dedicated_server_mods_setup.lua` downloads.
#[derive(Default)]
pub(super) struct Setup {
    pub ids: HashSet<String>,
    pub has_collections: bool,
}

/// An installed mod whose manifest has run.
pub(super) struct InstalledMod {
    pub info: Summary,
    /// Why it does not load.
    pub failure: Option<Problem>,
    pub is_standalone: bool,
    /// The names of the rows that `info` leaves out, such as those behind a hole. They can still be set.
    pub unlisted_options: Vec<String>,
}

impl Installed {
    /// Adds a mod by its folder's name and its manifest, as source or bytecode. Of two mods with one
    /// folder name, the first stays.
    pub fn add(&mut self, folder_name: impl Into<String>, manifest: impl Into<Vec<u8>>) {
        let manifest = manifest.into();
        self.add_reader(folder_name.into(), Box::new(move || Ok(manifest.clone())));
    }

    pub(super) fn add_reader(&mut self, folder_name: String, read: ReadManifest) {
        self.manifests.entry(folder_name).or_insert(read);
        (self.by_folder, self.by_name) = Default::default();
    }

    /// Adds `dedicated_server_mods_setup.lua` or `modsettings.lua`, whichever `options` names.
    pub fn add_calls(&mut self, input: &[u8], options: &Options) -> Result<()> {
        let options = Options { profile: Some(Profile::Calls), ..options.clone() };
        let evaluation = Evaluation::finished(&compile(input, &options)?, &options)?;
        if ServerFile::of(&options.file_name) == Some(ServerFile::Setup) {
            self.setup.get_or_insert_default();
        }
        for (call, argument) in evaluation.calls() {
            let bytes = Some(to_text(argument)).filter(|bytes| is_text(argument) && bytes.len() <= MAX_NAME);
            let Some(name) = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) else {
                continue;
            };
            match call {
                b"ServerModSetup" => _ = self.setup.get_or_insert_default().ids.insert(name),
                b"ServerModCollectionSetup" => self.setup.get_or_insert_default().has_collections = true,
                b"ForceEnableMod" => _ = self.forced.insert(name),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn has(&self, folder: &str) -> bool {
        self.manifests.contains_key(folder)
    }

    /// The installed folder that a key of `modoverrides.lua` names.
    pub(super) fn resolve(&self, key: &str) -> Option<String> {
        mod_key::resolve(key, |folder| self.has(folder))
    }

    /// Runs a mod's manifest, if the mod is installed. Nothing is kept, so memory does not grow with
    /// the number of mods.
    pub(super) fn load(&self, folder: &str, options: &Options) -> Option<Result<InstalledMod>> {
        let (file_name, folder_name) = (Options::default().file_name, folder.into());
        let options = Options { file_name, folder_name, indent: false, ..options.clone() };
        Some(self.manifests.get(folder)?().and_then(|input| InstalledMod::new(&input, &options)))
    }

    /// The end of a message about a key that names no installed mod.
    pub(super) fn hint<'a>(&'a self, key: &'a str, options: &Options) -> impl fmt::Display + use<'a> {
        let folders = || self.manifests.keys().map(String::as_str);
        let by_folder = self.by_folder.get_or_init(|| Suggestions::new(folders().map(|it| (it, it))));
        // People write the name that the game shows, which only running every manifest reveals.
        let may_be_name = mod_key::workshop_id(key).is_none() && by_folder.nearest(key).is_none();
        let by_name = || {
            let named = |folder| Some((self.load(folder, options)?.ok()?.info.name, folder));
            Suggestions::new(folders().filter_map(named))
        };
        if may_be_name { self.by_name.get_or_init(by_name) } else { by_folder }.hint(key)
    }
}

impl InstalledMod {
    fn new(input: &[u8], options: &Options) -> Result<Self> {
        let (mut manifest, mut json) = (run_manifest(input, options), Vec::new());
        let (problems, _) = write_info(&mut manifest, input, options, &|_| false, &mut json)?;
        let failure = problems.into_iter().find(|problem| problem.code.stops_loading());
        let json = simdutf8::basic::from_utf8(&json).expect("JSON is UTF-8");
        let info: Summary = serde_json::from_str(json).expect("the writer keeps to this shape");
        let (rows, keys) = (manifest.global("configuration_options"), manifest.keys);
        let listed = 1.0..=info.configuration_options.len() as f64;
        let rows =
            pairs(manifest.vm(), rows, ROW_COST).map_err(|fault| Error::limit(fault, &options.limits))?;
        let names = rows
            .filter(|(key, _)| !key.as_number().is_some_and(|index| listed.contains(&index)))
            .filter_map(|(_, row)| keys.row(row).name.as_string().map(|name| name.bytes()))
            .filter(|name| name.len() <= MAX_NAME);
        let unlisted_options = names.map(|name| options.encoding.decode(name).0.into()).collect();
        Ok(Self { info, failure, is_standalone: manifest.global("standalone").is_truthy(), unlisted_options })
    }
}
