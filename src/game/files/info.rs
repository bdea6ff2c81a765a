//! `info` for a manifest whose mod is at hand, and so has an icon.

use super::Script;
use crate::{
    Result,
    game::{Info, Options, Output, info::describe},
};
use std::{fs, path::Path};

impl Script {
    /// As [`info`](crate::game::info), with the icon. [`Script::options`] makes the options.
    pub fn info(&self, options: &Options) -> Result<Info> {
        self.info_json(options).map(|output| Info::from_output(&output))
    }

    /// As [`info_json`](crate::game::info_json), with the icon.
    pub fn info_json(&self, options: &Options) -> Result<Output> {
        describe(&self.bytes, options, &|path| self.has_file(path))
    }

    /// Whether the mod has a regular file at `relative`, which holds only plain names. A link counts
    /// if it stays inside the mod's folder.
    pub(super) fn has_file(&self, relative: &str) -> bool {
        if let Some(files) = &self.packed_files {
            return files.iter().any(|file| file == relative);
        }
        let folder = self.path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let (mut path, mut is_file) = (folder.to_path_buf(), false);
        for name in relative.split('/') {
            path.push(name);
            let Ok(metadata) = fs::symlink_metadata(&path) else { return false };
            is_file = metadata.is_file();
            if metadata.is_symlink() {
                let (Ok(target), Ok(home)) = (fs::canonicalize(&path), fs::canonicalize(folder)) else {
                    return false;
                };
                if !target.starts_with(home) {
                    return false;
                }
                is_file = target.is_file();
            }
        }
        is_file
    }
}
