//! How answers and failures that concern several files are handed back.

use crate::{
    Error,
    game::{
        diagnostics::{Checked, Code, Diagnostic, Severity},
        input::absolute,
    },
};
use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

/// What could be found out, and why anything is missing from it.
#[derive(Clone, Debug)]
pub struct Answer<Row> {
    /// The answer, as far as it goes.
    pub rows: Vec<Row>,
    /// The files that failed or crash the server.
    pub problems: Vec<Checked>,
}

impl<Row> Answer<Row> {
    /// Keeps the problems that bear on an answer. The rest are for `check`.
    pub(super) fn gather<E>(find: impl FnOnce(&mut Report) -> Result<Vec<Row>, E>) -> Result<Self, E> {
        let mut problems = Vec::new();
        let rows = find(&mut Report::new(&mut |mut file: Checked| {
            let bears = |code: Code| code.severity() == Severity::Error || code == Code::ReturnsNothing;
            file.diagnostics.retain(|found| bears(found.problem.code));
            problems.extend((!file.diagnostics.is_empty()).then_some(file));
        }))?;
        Ok(Self { rows, problems })
    }
}

/// An error, and the file that it is about.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {error}", path.display())]
pub struct FileError {
    /// The file at fault.
    pub path: PathBuf,
    /// Its text, if the error has a place in it.
    pub text: Vec<u8>,
    /// What went wrong.
    pub error: Error,
}

impl FileError {
    pub(crate) fn at<E: Into<Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |error| Self { path: path.into(), text: Vec::new(), error: error.into() }
    }
}

/// Passes each problem on once, though several shards may come across it.
pub struct Report<'a> {
    sink: &'a mut dyn FnMut(Checked),
    files: HashSet<PathBuf>,
    problems: HashSet<(PathBuf, Option<u32>, Option<u32>, String)>,
}

impl<'a> Report<'a> {
    pub fn new(sink: &'a mut dyn FnMut(Checked)) -> Self {
        Self { sink, files: HashSet::new(), problems: HashSet::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn add(&mut self, mut file: Checked) {
        let path = absolute(&file.path);
        let key = |it: &Diagnostic| (path.clone(), it.problem.line, it.column, it.problem.message.clone());
        file.diagnostics.retain(|found| !self.problems.contains(&key(found)));
        self.problems.extend(file.diagnostics.iter().map(key));
        if self.files.insert(path) || !file.diagnostics.is_empty() {
            (self.sink)(file);
        }
    }

    /// As [`Report::add`], for a file that does not count as checked.
    pub fn add_if_any(&mut self, file: Checked) {
        if !file.diagnostics.is_empty() {
            self.add(file);
        }
    }
}
