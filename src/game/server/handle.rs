//! What every question about a server starts from.

use super::{
    cluster::Cluster,
    files::Files,
    installed::Installed,
    report::{FileError, Report},
};
use crate::{
    Error, ErrorKind,
    game::{diagnostics::Checked, sandbox::Options},
};
use std::{path::Path, sync::Arc};

/// A cluster, a shard or one of a shard's files, and what is known of the install that runs it.
#[derive(Clone)]
pub struct Server<'a> {
    /// Where `path` is.
    pub files: Arc<dyn Files>,
    /// A cluster's folder, a shard's folder or a file. For [`Server::check`] it may be any folder.
    pub path: &'a Path,
    /// Without it, nothing that needs a manifest is known.
    pub installed: Option<&'a Installed>,
    /// How to run each file. Its locale serves where the cluster names none.
    pub options: &'a Options,
    /// Overrides the cluster's language.
    pub locale: Option<&'a str>,
    /// For [`Server::check`], overrides the name that a mod's path gives its folder.
    pub folder_name: Option<&'a str>,
    /// For [`Server::check`] of one file, overrides its name. The file is then checked by itself.
    pub file_name: Option<&'a str>,
}

impl<'a> Server<'a> {
    /// A server whose install is unknown.
    pub fn new(files: Arc<dyn Files>, path: &'a Path, options: &'a Options) -> Self {
        Self { files, path, installed: None, options, locale: None, folder_name: None, file_name: None }
    }

    /// For a question that has no answer without the install.
    pub(super) fn known_install(&self) -> Result<&'a Installed, FileError> {
        let message = "the server's mods are unknown; name the game's install or a folder of mods";
        self.installed.ok_or_else(|| FileError::at(self.path)(Error::new(ErrorKind::Usage, message)))
    }

    /// The shards that `path` stands for.
    pub(super) fn cluster(&self) -> Result<Cluster, FileError> {
        Cluster::at(&*self.files, self.path, &self.options.limits).map_err(FileError::at(self.path))
    }

    /// The shards to edit. One that cannot be read fails the edit, since it would be left behind.
    pub(super) fn editable(&self) -> Result<Cluster, FileError> {
        let cluster = self.cluster()?;
        cluster.unreadable_folders.first().cloned().map_or(Ok(cluster), Err)
    }

    /// As [`Server::cluster`], and reports the parts of it that cannot be read.
    pub(super) fn cluster_reporting(&self, report: &mut Report) -> Result<Cluster, FileError> {
        self.cluster().inspect(|cluster| self.report_unreadable(cluster, report))
    }

    pub(super) fn report_unreadable(&self, cluster: &Cluster, report: &mut Report) {
        for FileError { path, error, .. } in
            cluster.unreadable_folders.iter().chain(&cluster.unreadable_settings)
        {
            report.add(Checked::failed(path, error, self.options));
        }
    }

    pub(super) fn options_in(&self, cluster: &Cluster) -> Options {
        let locale = self.locale.or(cluster.locale.as_deref()).unwrap_or(&self.options.locale);
        Options { locale: locale.into(), ..self.options.clone() }
    }
}
