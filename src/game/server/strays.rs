//! Files that look like a server's, and that the game will never read for their name or place.

use super::{files::Listing, report::Report};
use crate::game::{
    diagnostics::{Code, Problems, Suggestions},
    kind::{CLUSTER_SETTINGS, FileKind, Home, SHARD_SETTINGS},
    sandbox::Options,
    source::At,
};

/// What a folder is to the game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Cluster,
    Shard,
    /// Any other folder, which may be a mods folder.
    Other,
}

pub struct Strays {
    names: Suggestions,
}

impl Strays {
    pub fn new() -> Self {
        Self { names: Suggestions::of(FileKind::OF_SERVER.into_iter().map(FileKind::name)) }
    }

    pub fn check(&self, folder: &Listing, role: Role, options: &Options, report: &mut Report) {
        for name in folder.file_names() {
            if let Some(reason) = self.reason(&name.to_string_lossy(), folder, role) {
                let mut problems = Problems::for_server_file(options);
                problems.add(
                    Code::NeverRead,
                    At::File,
                    format_args!("the game will never read this file: {reason}"),
                );
                report.add(problems.finish(&folder.path.join(name), None));
            }
        }
    }

    fn reason(&self, name: &str, folder: &Listing, role: Role) -> Option<String> {
        let misnamed = |right: &str| {
            let place = if name.eq_ignore_ascii_case(right) { "on Linux " } else { "" };
            format!("{place}it opens only the exact name {right}")
        };
        let is_like =
            |settings: &&str| name.to_ascii_lowercase().starts_with(settings) && !folder.has(settings);
        if let Some(settings) = [CLUSTER_SETTINGS, SHARD_SETTINGS].into_iter().find(is_like) {
            return Some(misnamed(settings));
        }
        // A draft of an edit is ours, and starts with a dot.
        let kind = FileKind::of(name)
            .or_else(|| FileKind::of(self.names.nearest(name)?))
            .filter(|_| !name.starts_with('.'))?;
        match (kind.home(), role) {
            (Home::Mod | Home::Save, _) => None,
            _ if name != kind.name() => Some(misnamed(kind.name())),
            (Home::Shard, Role::Shard) | (Home::ModsFolder, Role::Other) => None,
            (Home::Shard, Role::Cluster | Role::Other) => {
                Some(format!("it belongs in a shard's folder, such as Master, beside a {SHARD_SETTINGS}"))
            }
            (Home::ModsFolder, Role::Cluster | Role::Shard) => {
                Some("it belongs in the `mods` folder of the install".into())
            }
        }
    }
}
