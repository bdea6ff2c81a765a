//! An edit of several files, worked out from their texts. Whoever has the files writes it.

use super::{
    files::{Files, read},
    report::FileError,
};
use crate::{
    Error, ErrorKind, Limits,
    game::{
        edit::{self, Edit, Edited},
        modoverrides::key::Folders,
        sandbox::Options,
    },
};
use std::path::{Path, PathBuf};

/// What an edit does to one file.
#[derive(Clone, Debug)]
pub struct Update {
    /// The path as it was given.
    pub path: PathBuf,
    /// The text before. A missing file has none.
    pub old: Vec<u8>,
    /// The text after, and the warnings.
    pub edited: Edited,
}

impl Update {
    /// Whether the edit changes the file.
    pub fn is_change(&self) -> bool {
        self.old != self.edited.source
    }
}

/// Gives the new text of each file from the old.
type Make<'a> = Box<dyn Fn(&[&[u8]]) -> Result<Vec<Edited>, FileError> + 'a>;

/// An edit that has not been made yet: the files that it reads, and how to work out their new contents.
pub struct Plan<'a> {
    pub(in crate::game) paths: Vec<PathBuf>,
    pub(in crate::game) limits: Limits,
    make: Make<'a>,
}

impl<'a> Plan<'a> {
    /// The same edit in each of `paths`. A missing file is an empty table, if its name ends in `.lua`.
    pub fn for_tables(paths: &[PathBuf], edit: &'a Edit, options: &'a Options) -> Self {
        Self::among(paths, edit, Folders::default(), options)
    }

    /// As [`Plan::for_tables`], where the installed mods are known.
    pub(super) fn among(
        paths: &[PathBuf],
        edit: &'a Edit,
        folders: Folders<'a>,
        options: &'a Options,
    ) -> Self {
        let named = paths.to_vec();
        Self::new(paths.into(), options, move |texts| {
            let edit_table = |(path, text): (&PathBuf, &&[u8])| {
                let file_name = path.file_name().unwrap_or_default().to_string_lossy().into();
                edit::apply_among(text, edit, &folders, &Options { file_name, ..options.clone() })
                    .map_err(FileError::at(path))
            };
            named.iter().zip(texts).map(edit_table).collect()
        })
    }

    pub(super) fn new(
        paths: Vec<PathBuf>,
        options: &Options,
        make: impl Fn(&[&[u8]]) -> Result<Vec<Edited>, FileError> + 'a,
    ) -> Self {
        Self { paths, limits: options.limits, make: Box::new(make) }
    }

    /// Leaves each of `paths` as it is.
    pub(super) fn reading(paths: &[PathBuf], options: &Options) -> Self {
        Self::new(paths.into(), options, |texts| Ok(texts.iter().map(|text| text.to_vec().into()).collect()))
    }

    /// Also edits the file at `path`. `edit` is given the old texts of the others, and its own.
    pub(super) fn and(
        mut self,
        path: PathBuf,
        edit: impl Fn(&[&[u8]], &[u8]) -> Result<Edited, FileError> + 'a,
    ) -> Self {
        let count = self.paths.len();
        self.paths.push(path);
        let make = move |texts: &[&[u8]]| {
            let mut edited = (self.make)(&texts[..count])?;
            edited.push(edit(&texts[..count], texts[count])?);
            Ok(edited)
        };
        Self { make: Box::new(make), ..self }
    }

    /// Adds a warning to the first file.
    pub(super) fn warning(self, warning: String) -> Self {
        let make = move |texts: &[&[u8]]| {
            let mut edited = (self.make)(texts)?;
            edited[0].warnings.push(warning.clone());
            Ok(edited)
        };
        Self { make: Box::new(make), ..self }
    }

    /// What the edit would do to each of its files, also those that stay as they are. Nothing is written.
    pub fn preview(&self, files: &dyn Files) -> Result<Vec<Update>, FileError> {
        let read = |path: &PathBuf| read(files, path, &self.limits).map_err(FileError::at(path));
        let is_same = |one: usize, other: usize| files.is_same(&self.paths[one], &self.paths[other]);
        self.updates(self.paths.iter().map(read).collect::<Result<_, _>>()?, &is_same)
    }

    /// The updates for these texts, one for each path. `is_same` says whether two positions are one file.
    pub(in crate::game) fn updates(
        &self,
        texts: Vec<Option<Vec<u8>>>,
        is_same: &dyn Fn(usize, usize) -> bool,
    ) -> Result<Vec<Update>, FileError> {
        let is_lua =
            |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"));
        // Most likely the misspelled name of a folder.
        if let Some((path, _)) =
            self.paths.iter().zip(&texts).find(|(path, text)| text.is_none() && !is_lua(path))
        {
            let message = "there is no such folder or file, and a new file must end in .lua";
            return Err(FileError::at(path)(Error::new(ErrorKind::Io, message)));
        }
        let olds: Vec<_> = texts.into_iter().map(Option::unwrap_or_default).collect();
        let edited = (self.make)(&olds.iter().map(Vec::as_slice).collect::<Vec<_>>()).map_err(|failure| {
            let file = self.paths.iter().position(|path| *path == failure.path);
            FileError { text: file.map(|file| olds[file].clone()).unwrap_or_default(), ..failure }
        })?;
        for (file, path) in self.paths.iter().enumerate() {
            let is_at_odds =
                |&twin: &usize| edited[twin].source != edited[file].source && is_same(twin, file);
            if let Some(twin) = (0..file).find(is_at_odds) {
                let twin = self.paths[twin].display();
                let reason = format_args!("this is the same file as {twin}, which needs another text");
                return Err(FileError::at(path)(Error::refusal(reason)));
            }
        }
        let files = self.paths.iter().zip(olds).zip(edited);
        Ok(files.map(|((path, old), edited)| Update { path: path.clone(), old, edited }).collect())
    }
}
