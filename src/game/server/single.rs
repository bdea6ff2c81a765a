//! One file among a server's, asked about by itself.

use super::{files::Listing, handle::Server, script::Script};
use crate::{
    Error, ErrorKind, Result,
    game::{
        kind::FileKind,
        modinfo::{describe_json, manifest_among},
        sandbox::{Options, Output},
    },
};
use std::io;

impl Server<'_> {
    /// The file at the path, or the manifest of the mod's folder or zip there. `file_name` overrides its name.
    pub(crate) fn script(&self, file_name: Option<&str>) -> Result<Script> {
        let missing =
            || Error::new(ErrorKind::Io, format!("this folder has no {}", FileKind::Manifest.name()));
        let path = match Listing::of(&*self.files, self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => self.path.into(),
            folder => self.path.join(manifest_among(folder?.names()).ok_or_else(missing)?),
        };
        let own_name = path.file_name().unwrap_or_default().to_string_lossy();
        let limits = self.options.limits_for(file_name.unwrap_or(&own_name));
        let script = Script::read_from(&*self.files, &path, &limits)?;
        Ok(Script { file_name: file_name.map_or(script.file_name, String::from), ..script })
    }

    /// As [`info_json`](crate::game::info_json), with the icon.
    pub(crate) fn info_json(&self, script: &Script, options: &Options) -> Result<Output> {
        describe_json(&script.bytes, options, &|file| script.has_file_in(&*self.files, file))
    }
}
