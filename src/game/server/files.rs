//! Where a server's files are.

use crate::{
    Limits, Result,
    game::input::{Stream, read_limited},
};
use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    io::{self, Cursor, ErrorKind},
    ops::Bound,
    path::{Component, MAIN_SEPARATOR, Path, PathBuf},
    sync::Arc,
};

/// A tree of folders and files. Only [`ErrorKind::NotFound`] means that something is absent.
pub trait Files: Send + Sync {
    /// What is in a folder, in any order. For a file the error is [`ErrorKind::NotADirectory`].
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    /// The contents of a file.
    fn open(&self, file: &Path) -> io::Result<Stream>;

    /// Whether a regular file can be reached at `relative`, which holds only plain names, by no link that leads
    /// out of `folder`. This keeps a stranger's mod from passing off the host's files as its manifest or icon.
    fn contains(&self, folder: &Path, relative: &Path) -> bool;

    /// Whether links make two paths one file, which an edit cannot give two texts.
    fn is_same(&self, one: &Path, other: &Path) -> bool;
}

/// A name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    /// The name alone.
    pub name: OsString,
    /// Whether it is a folder, or a link to one.
    pub is_folder: bool,
}

/// `None` in place of the error for what is not there.
pub fn unless_absent<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The bytes of a file, unless it is absent.
pub fn read(files: &dyn Files, path: &Path, limits: &Limits) -> Result<Option<Vec<u8>>> {
    unless_absent(files.open(path))?.map(|mut stream| read_limited(&mut stream, 0, limits)).transpose()
}

/// A folder, and what is in it by name.
pub struct Listing {
    pub path: PathBuf,
    entries: Vec<Entry>,
}

impl Listing {
    pub fn of(files: &dyn Files, path: &Path) -> io::Result<Self> {
        let mut entries = files.list(path)?;
        entries.sort();
        Ok(Self { path: path.into(), entries })
    }

    pub fn has(&self, name: &str) -> bool {
        self.names().any(|it| it == name)
    }

    pub fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.entries.iter().map(|entry| &*entry.name)
    }

    pub fn file_names(&self) -> impl Iterator<Item = &OsStr> {
        self.entries.iter().filter(|entry| !entry.is_folder).map(|entry| &*entry.name)
    }

    /// Without those that belong to a tool or to the file system, which often only root may read.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let is_own =
            |entry: &&Entry| !entry.name.as_encoded_bytes().starts_with(b".") && entry.name != "lost+found";
        self.entries
            .iter()
            .filter(|entry| entry.is_folder)
            .filter(is_own)
            .map(|entry| self.path.join(&entry.name))
    }
}

type Opener = Box<dyn Fn() -> Stream + Send + Sync>;

/// Files by their paths. A folder exists if a file is under it.
#[derive(Default)]
pub struct MemoryFiles(BTreeMap<String, Opener>);

/// Text compares many times faster than paths do, and a server's mods may have many thousands of files.
fn key(path: &Path) -> String {
    normal(path).into_os_string().into_string().unwrap_or_else(|path| path.to_string_lossy().into())
}

impl MemoryFiles {
    /// Adds a file, or replaces it.
    pub fn insert(&mut self, path: impl AsRef<Path>, contents: impl Into<Vec<u8>>) {
        let contents: Arc<[u8]> = contents.into().into();
        self.insert_with(path.as_ref(), Box::new(move || Box::new(Cursor::new(contents.clone()))));
    }

    /// Adds a file whose contents are fetched only if they are needed.
    pub(crate) fn insert_with(&mut self, path: &Path, open: Opener) {
        self.0.insert(key(path), open);
    }
}

/// One spelling for each place.
pub(crate) fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for component in path.components() {
        match component {
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            Component::CurDir => {}
            _ => normal.push(component),
        }
    }
    normal
}

impl Files for MemoryFiles {
    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let mut folder = key(folder);
        if self.0.contains_key(&folder) {
            return Err(ErrorKind::NotADirectory.into());
        } else if !folder.is_empty() && !folder.ends_with(MAIN_SEPARATOR) {
            folder.push(MAIN_SEPARATOR);
        }
        let after = self.0.range::<str, _>((Bound::Included(&*folder), Bound::Unbounded));
        let inside = after.map_while(|(path, _)| path.strip_prefix(&folder));
        // A folder's name keeps its separator.
        let mut entries: Vec<_> =
            inside.filter_map(|path| path.split_inclusive(MAIN_SEPARATOR).next()).collect();
        entries.dedup();
        if entries.is_empty() {
            Err(io::Error::new(ErrorKind::NotFound, "there is no such folder or file"))
        } else {
            let entry = |name: &str| Entry {
                name: Path::new(name).components().as_path().into(),
                is_folder: name.ends_with(MAIN_SEPARATOR),
            };
            Ok(entries.into_iter().map(entry).collect())
        }
    }

    fn open(&self, file: &Path) -> io::Result<Stream> {
        self.0
            .get(&key(file))
            .map(|open| open())
            .ok_or(io::Error::new(ErrorKind::NotFound, "there is no such file"))
    }

    fn contains(&self, folder: &Path, relative: &Path) -> bool {
        self.0.contains_key(&key(&folder.join(relative)))
    }

    fn is_same(&self, one: &Path, other: &Path) -> bool {
        normal(one) == normal(other)
    }
}
