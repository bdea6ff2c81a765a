//! Finds the mods under some paths.

use crate::game::{
    kind::FileKind,
    modinfo::{folder_name, makes_a_mod, manifest_among},
};
use std::{
    collections::HashSet,
    ffi::{OsStr, OsString},
    fs::{self, Metadata},
    io,
    path::{MAIN_SEPARATOR, Path, PathBuf},
};

const MANIFEST: &str = FileKind::Manifest.name();

/// A mod's manifest or zip, or a folder that could not be searched.
#[derive(Debug)]
pub struct FoundMod {
    /// Starts with the path that was searched, as it was given.
    pub path: PathBuf,
    pub(super) origin: Origin,
}

#[derive(Debug)]
pub(super) enum Origin {
    Named,
    Found(Metadata),
    Unsearchable(io::Error),
}

impl FoundMod {
    /// What the game would call the mod's folder, going by the path alone.
    pub(super) fn folder_name(&self) -> String {
        match self.origin {
            Origin::Unsearchable(_) => folder_name(&self.path.join(MANIFEST)),
            _ => folder_name(&self.path),
        }
    }
}

/// The mods under `paths`, sorted by path. A folder that holds a manifest is one mod, and is not
/// searched further. A path that is not a folder is taken for a mod, and `-` for standard input.
pub fn find_mods(paths: &[PathBuf]) -> Box<dyn Iterator<Item = FoundMod> + Send> {
    let search = |path: &PathBuf| {
        let first = if path.is_dir() { Pending::Folder { is_link: false } } else { Pending::Named };
        Search { pending: vec![(path.clone(), first)], followed: HashSet::new() }
    };
    if let [path] = paths {
        return Box::new(search(path));
    }
    let mut mods: Vec<_> = paths.iter().flat_map(search).collect();
    // Windows has two separators, which must sort alike.
    let unified = |&byte: &u8| if byte == MAIN_SEPARATOR as u8 { b'/' } else { byte };
    mods.sort_by_cached_key(|it| {
        it.path.as_os_str().as_encoded_bytes().iter().map(unified).collect::<Vec<_>>()
    });
    mods.dedup_by(|one, other| one.path == other.path);
    Box::new(mods.into_iter())
}

enum Pending {
    Named,
    Folder { is_link: bool },
}

/// A depth-first search, in the order that sorts whole paths.
struct Search {
    /// The next path is the last.
    pending: Vec<(PathBuf, Pending)>,
    /// The folders that links have led to.
    followed: HashSet<PathBuf>,
}

impl Iterator for Search {
    type Item = FoundMod;

    fn next(&mut self) -> Option<FoundMod> {
        loop {
            let (path, pending) = self.pending.pop()?;
            let Pending::Folder { is_link } = pending else {
                return Some(FoundMod { path, origin: Origin::Named });
            };
            match self.visit(&path, is_link) {
                Ok(Some((path, metadata))) => {
                    return Some(FoundMod { path, origin: Origin::Found(metadata) });
                }
                Ok(None) => {}
                Err(error) => return Some(FoundMod { path, origin: Origin::Unsearchable(error) }),
            }
        }
    }
}

impl Search {
    /// Gives the folder's manifest, or else queues the folders in it.
    fn visit(&mut self, folder: &Path, is_link: bool) -> io::Result<Option<Manifest>> {
        if is_link && !fs::metadata(folder)?.is_dir() {
            return Ok(None);
        }
        let mut subfolders = match look_into(folder)? {
            Contents::Mod(manifest) => return Ok(Some(manifest)),
            Contents::Folders(subfolders) => subfolders,
        };
        if is_link {
            let (target, home) =
                (fs::canonicalize(folder)?, fs::canonicalize(folder.parent().unwrap_or(folder))?);
            if home.starts_with(&target) || !self.followed.insert(target) {
                return Ok(None);
            }
        }
        // `a-b/` sorts before `a/`, though `a` sorts before `a-b`.
        let with_separator = |name: &OsStr| [name.as_encoded_bytes(), b"/"].concat();
        subfolders.sort_by_cached_key(|(name, _)| with_separator(name));
        self.pending.extend(
            subfolders
                .into_iter()
                .rev()
                .map(|(name, is_link)| (folder.join(name), Pending::Folder { is_link })),
        );
        Ok(None)
    }
}

/// A path, and what is there.
type Manifest = (PathBuf, Metadata);

enum Contents {
    Mod(Manifest),
    /// Names, and whether each is a link, which may lead to anything.
    Folders(Vec<(OsString, bool)>),
}

fn look_into(folder: &Path) -> io::Result<Contents> {
    // Asking for the usual name is cheaper than listing a mod's files.
    let usual = folder.join(MANIFEST);
    if let Ok(metadata) = fs::symlink_metadata(&usual) {
        return Ok(Contents::Mod((usual, metadata)));
    }
    let mut manifests = Vec::new();
    let mut subfolders = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        if makes_a_mod(&name) {
            manifests.push(name);
        } else if kind.is_dir() || kind.is_symlink() {
            subfolders.push((name, kind.is_symlink()));
        }
    }
    let Some(path) = manifest_among(manifests.iter().map(|name| &**name)).map(|name| folder.join(name))
    else {
        return Ok(Contents::Folders(subfolders));
    };
    fs::symlink_metadata(&path).map(|metadata| Contents::Mod((path, metadata)))
}
