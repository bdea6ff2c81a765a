//! A server's mods folders.

use super::{Script, cluster::MODS_FOLDER_FILES, find_mods, script::folder_name};
use crate::{
    Error, Result,
    game::{Installed, Options},
};
use std::{fs, path::Path};

impl Installed {
    /// Adds every mod under `folder`, and the `dedicated_server_mods_setup.lua` and `modsettings.lua`
    /// in it. If one of those two fails, the server does not start, and this fails too.
    pub fn add_folder(&mut self, folder: &Path, options: &Options) -> Result<()> {
        fs::read_dir(folder)?;
        let limits = options.limits;
        for found in find_mods(&[folder.into()]) {
            // Only a zip's content can change its folder name.
            let is_zip =
                found.path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("lua"));
            let zipped = is_zip.then(|| found.read(&limits).ok()).flatten();
            let name = zipped.map_or_else(|| folder_name(&found.path), |script| script.folder_name);
            if !found.path.is_dir() {
                self.add_reader(name, Box::new(move || Ok(found.read(&limits)?.bytes)));
            }
        }
        for path in
            MODS_FOLDER_FILES.map(|file| folder.join(file.name())).iter().filter(|path| path.is_file())
        {
            let script = Script::read(path, &limits)?;
            let added = self.add_calls(&script.bytes, &script.options(options, None));
            added.map_err(|error| Error::new(error.kind(), error.to_string()))?;
        }
        Ok(())
    }
}
