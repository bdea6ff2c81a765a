//! What crosses between a binding and the library.

use crate::{
    Error, Spelling,
    game::{
        Diagnostic,
        server::{FileError, Files, MemoryFiles, Plan, Stream, Update},
    },
    system::system_text,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};
use std::{collections::BTreeMap, ffi::CString, path::PathBuf, sync::Arc};

/// What a binding lends to a call.
pub struct Host {
    /// Opens the bytes that a request refers to by a number. They are fetched only as far as they are needed.
    pub attachments: Arc<dyn Fn(usize) -> Stream + Send + Sync>,
    /// Where a server is, if the request does not attach its files.
    pub files: Arc<dyn Files>,
    /// Writes an edit of those files. Without it, edits are only worked out.
    pub write: Option<Write>,
}

type Write = fn(&Plan) -> Result<Vec<Update>, FileError>;

impl Host {
    /// A host with no files of its own.
    pub fn new(attachments: impl Fn(usize) -> Stream + Send + Sync + 'static) -> Self {
        Self { attachments: Arc::new(attachments), files: Arc::new(MemoryFiles::default()), write: None }
    }
}

/// One call. It is about `source` or about `server`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct Request {
    /// What to do.
    pub operation: Operation,
    /// The attachment that holds the one file.
    pub source: Option<usize>,
    /// The attachments that hold more installed manifests, by the names of their folders.
    pub mods: Option<BTreeMap<String, usize>>,
    /// A whole server, or one file with what lies around it.
    pub server: Option<ServerFiles>,
    /// For `modInfo` and the edits of mods: Workshop ids, or the names of folders. For `setWorldPreset`: its id.
    #[serde(default)]
    pub ids: Vec<String>,
    /// For `chooseModOptions`: the attachment that holds the mod's manifest. A server's default is the installed one.
    pub manifest: Option<usize>,
    /// The patch, the new values by name, or for `chooseModOptions` the positions of choices by those of rows.
    #[serde(default)]
    pub values: Json,
    /// See `options.json`.
    #[serde(default)]
    pub options: Map<String, Json>,
    /// How options are named, in the request and in messages. The default is `camelCase`.
    pub spelling: Option<Spelling>,
}

/// What to do.
#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub(super) enum Operation {
    Run,
    Compile,
    Listing,
    Tree,
    Info,
    Check,
    Patch,
    ListMods,
    InstalledMods,
    ModInfo,
    EnableMods,
    DisableMods,
    RemoveMods,
    SetModOptions,
    ChooseModOptions,
    SyncDownloads,
    ShowWorld,
    SetWorld,
    SetWorldPreset,
    WorldOptions,
    Saves,
}

/// A server's files, and where among them its parts are.
#[derive(Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct ServerFiles {
    /// The attachment of each file, by its path with `/` between names. Without this, the files are the host's.
    pub files: Option<BTreeMap<String, usize>>,
    /// The cluster, one of its shards, a mod, or one file. The default is the top folder.
    #[serde(default)]
    pub path: GivenPath,
    /// The dedicated server's install, which stands for its `mods`, its `ugc_mods` and its `scripts.zip`.
    pub game: Option<GivenPath>,
    /// More folders of installed mods.
    #[serde(default)]
    pub mods: Vec<GivenPath>,
}

/// A path. One that is not UTF-8 may be an array of its bytes.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
#[serde(from = "CString")]
pub(super) struct GivenPath(pub PathBuf);

impl From<CString> for GivenPath {
    fn from(bytes: CString) -> Self {
        Self(system_text(bytes.as_bytes()))
    }
}

/// What a call gives.
#[derive(Debug, Default)]
pub struct Response {
    /// The result, if it is JSON. After a failed `run` it is what the script had set.
    pub json: Option<Vec<u8>>,
    /// The result, if it is bytes: one file, or for a server one for each of [`Notes::paths`].
    pub attachments: Vec<Vec<u8>>,
    /// All the rest.
    pub notes: Notes,
}

/// What a call gives beside its result.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Notes {
    /// Why the call failed.
    #[cfg_attr(test, schemars(with = "Option<crate::api::SerializedError>"))]
    pub error: Option<Error>,
    /// The server's file that the error is about.
    pub path: Option<String>,
    /// Where the result may not be what is expected.
    pub warnings: Vec<String>,
    /// What the script printed.
    pub printed: String,
    /// Why an answer about a server lacks something.
    pub problems: Vec<Diagnostic>,
    /// The server's files that an edit changes.
    pub paths: Vec<String>,
}
