//! One file among a server's, asked about by itself.

use super::{
    handle::Server,
    script::{Script, file_at},
};
use crate::{
    Result,
    game::{
        modinfo::describe_json,
        sandbox::{Options, Output},
    },
};

impl Server<'_> {
    /// The file at the path, or the manifest of the mod's folder or zip there.
    pub(crate) fn script(&self) -> Result<Script> {
        let files = &*self.files;
        Script::read_as(&file_at(files, self.path)?, self.file_name, self.options, |path, limits| {
            Script::read_from(files, path, limits)
        })
    }

    /// As [`info_json`](crate::game::info_json), with the icon.
    pub(crate) fn info_json(&self, script: &Script, options: &Options) -> Result<Output> {
        describe_json(&script.bytes, options, &|file| script.has_file(&*self.files, file))
    }
}
