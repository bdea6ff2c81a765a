//! The snapshots in a server's shards.

use super::{
    cluster::Shard,
    files::{Listing, read, unless_absent},
    handle::Server,
    report::{Answer, FileError, Report},
};
use crate::{
    Error, ErrorKind,
    game::{
        diagnostics::Checked,
        kind::snapshot_number,
        save::{INDEXES, Snapshot, session_of},
    },
};
use std::{collections::HashSet, path::Path};

impl Server<'_> {
    /// The snapshots of each shard's current session, the newest first.
    pub fn saves(&self) -> Result<Answer<Snapshot>, FileError> {
        Answer::gather(|report| {
            let mut snapshots = Vec::new();
            for shard in &self.cluster_reporting(report)?.existing(&*self.files)?.shards {
                match self.snapshots(shard, report) {
                    Ok(found) => snapshots.extend(found),
                    Err(FileError { path, error, .. }) => {
                        report.add(Checked::failed(&path, &error, self.options))
                    }
                }
            }
            Ok(snapshots)
        })
    }

    fn listing(&self, folder: &Path) -> Result<Option<Listing>, FileError> {
        unless_absent(Listing::of(&*self.files, folder)).map_err(FileError::at(folder))
    }

    /// The current session's id and folder, if the shard has a world.
    fn session(&self, shard: &Shard) -> Result<Option<(String, Listing)>, FileError> {
        let save = shard.folder.join("save");
        for name in INDEXES {
            let path = save.join(name);
            let Some(index) =
                read(&*self.files, &path, &self.options.limits).map_err(FileError::at(&path))?
            else {
                continue;
            };
            let Some(id) = session_of(name, &index, self.options).map_err(FileError::at(&path))? else {
                return Ok(None);
            };
            return Ok(self.listing(&save.join("session").join(&id))?.map(|listing| (id, listing)));
        }
        if self.listing(&save.join("session"))?.is_some_and(|sessions| sessions.folders().next().is_some()) {
            let message =
                "there is no such file, so nothing says which of the saved sessions is the current one";
            return Err(FileError::at(&save.join(INDEXES[0]))(Error::new(ErrorKind::Runtime, message)));
        }
        Ok(None)
    }

    /// Whether the shard has a world, and so does not generate one when it starts.
    pub(super) fn has_world(&self, shard: &Shard) -> Result<bool, FileError> {
        match self.session(shard) {
            // Without an index the server starts a new world, which is all that matters here.
            Err(missing) if missing.error.kind() == ErrorKind::Runtime => Ok(false),
            session => Ok(session?.is_some_and(|(_, it)| {
                it.file_names().any(|name| name.to_str().and_then(snapshot_number).is_some())
            })),
        }
    }

    fn snapshots(&self, shard: &Shard, report: &mut Report) -> Result<Vec<Snapshot>, FileError> {
        let Some((session_id, folder)) = self.session(shard)? else { return Ok(Vec::new()) };
        let names: HashSet<_> = folder.file_names().filter_map(|name| name.to_str()).collect();
        let mut snapshots = Vec::new();
        for (name, number) in folder
            .file_names()
            .filter_map(|name| name.to_str())
            .filter_map(|name| Some((name, snapshot_number(name)?)))
        {
            let path = folder.path.join(name).to_string_lossy().into();
            let mut snapshot = Snapshot {
                shard: shard.name.clone(),
                session_id: session_id.clone(),
                snapshot: number,
                path,
                ..Snapshot::default()
            };
            let meta = format!("{name}.meta");
            let name = if names.contains(&*meta) { &meta } else { name };
            let path = folder.path.join(name);
            let text = read(&*self.files, &path, &self.options.limits_for(name));
            if let Err(error) =
                text.and_then(|text| snapshot.read_moment(name, &text.unwrap_or_default(), self.options))
            {
                report.add(Checked::failed(&path, &error, self.options));
            }
            snapshots.push(snapshot);
        }
        snapshots.reverse();
        Ok(snapshots)
    }
}
