//! One file among a server's, asked about by itself.

use super::{
    handle::Server,
    installed::Installed,
    report::FileError,
    script::{Script, file_at},
};
use crate::{
    Error, ErrorKind, Result,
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

    /// The manifest of an installed mod, and the options that the cluster runs it with. Shards may have
    /// downloaded different versions; this is that of the first that has one, so the master's if it does.
    pub fn installed_manifest(&self, id: &str) -> Result<(Script, Options), FileError> {
        let here = FileError::at(self.path);
        let intended = Installed::folders(self.installed).intended(id);
        let installed = self.known_install()?;
        let cluster = self.cluster()?.existing(&*self.files)?;
        let copy_of = |shard| {
            let seen = installed.seen_by(Some((&cluster, shard)));
            seen.get(id).or_else(|| seen.get(intended.as_deref().ok()?)).copied()
        };
        let absent = || here(Error::new(ErrorKind::Io, format!("the mod {id:?} is not installed")));
        let package = &installed.packages[cluster.shards.iter().find_map(copy_of).ok_or_else(absent)?];
        let script = package.read(&self.options.limits).map_err(FileError::at(&package.path))?;
        Ok((script, package.options(&self.options_in(&cluster))))
    }

    /// As [`info_json`](crate::game::info_json), with the icon.
    pub(crate) fn info_json(&self, script: &Script, options: &Options) -> Result<Output> {
        describe_json(&script.bytes, options, &|file| script.has_file(&*self.files, file))
    }
}
