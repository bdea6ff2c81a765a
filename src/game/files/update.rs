//! Makes an edit on disk: in all of its files or in none, and one process at a time.

use super::{
    lock::lock_all,
    target::Target,
    write::{Change, remove_stale_drafts},
};
use crate::{
    Error, ErrorKind,
    game::{
        edit::Edit,
        sandbox::Options,
        server::{FileError, Plan, Update},
    },
};
use std::{
    io,
    path::{Path, PathBuf},
};

/// What [`update`] would do. Nothing is written or locked.
pub fn preview(paths: &[PathBuf], edit: &Edit, options: &Options) -> Result<Vec<Update>, FileError> {
    preview_plan(&Plan::for_tables(paths, edit, options))
}

/// Makes an edit in each of `paths`, as [`commit`] does, and creates missing files that end in `.lua`.
pub fn update(paths: &[PathBuf], edit: &Edit, options: &Options) -> Result<Vec<Update>, FileError> {
    commit(&Plan::for_tables(paths, edit, options), &mut |_| Ok(()))
}

/// What [`commit`] would do. Nothing is written or locked.
pub fn preview_plan(plan: &Plan) -> Result<Vec<Update>, FileError> {
    let targets = plan.paths.iter().map(|path| Target::open(path).map_err(FileError::at(path)));
    Ok(planned(plan, targets.collect::<Result<_, _>>()?)?.into_iter().map(|(_, update)| update).collect())
}

/// Carries out a plan in all of its files or in none. Paths that lead to one file give one [`Update`].
/// Once another program has kept a file locked for a second, `on_wait` is called again and again with its
/// path. An error of that ends the wait.
///
/// A file is replaced in one step, unless the replacement could not be the same in all but its text: then
/// it is overwritten in place.
pub fn commit(
    plan: &Plan,
    on_wait: &mut dyn FnMut(&Path) -> io::Result<()>,
) -> Result<Vec<Update>, FileError> {
    let (targets, _locks) = lock_all(&plan.paths, on_wait)?;
    let files = planned(plan, targets)?;
    files.iter().for_each(|(target, _)| remove_stale_drafts(target));
    let changed: Vec<_> = files.iter().filter(|(_, update)| update.is_change()).collect();
    let mut changes = Vec::new();
    for (position, (target, Update { path, old, edited })) in changed.iter().enumerate() {
        let change = Change::prepare(target, old, &edited.source, position + 1 < changed.len());
        changes.push((&**path, change.map_err(FileError::at(path))?));
    }
    make_all(&mut changes)?;
    drop(changes);
    Ok(files.into_iter().map(|(_, update)| update).collect())
}

fn planned(plan: &Plan, targets: Vec<Target>) -> Result<Vec<(Target, Update)>, FileError> {
    let texts = targets
        .iter()
        .zip(&plan.paths)
        .map(|(target, path)| target.read(&plan.limits).map_err(FileError::at(path)));
    let is_same = |one: usize, other: usize| targets[one].is_same(&targets[other]);
    let updates = plan.updates(texts.collect::<Result<_, _>>()?, &is_same)?;
    let mut files: Vec<(Target, Update)> = Vec::new();
    for (target, update) in targets.into_iter().zip(updates) {
        if files.iter().all(|(known, _)| !known.is_same(&target)) {
            files.push((target, update));
        }
    }
    Ok(files)
}

/// The steps of writing one file.
trait Steps {
    fn reserve(&mut self) -> io::Result<()>;
    fn make(&mut self) -> io::Result<()>;
    fn undo(&mut self) -> io::Result<()>;
}

impl Steps for Change<'_> {
    fn reserve(&mut self) -> io::Result<()> {
        self.reserve()
    }

    fn make(&mut self) -> io::Result<()> {
        self.make()
    }

    fn undo(&mut self) -> io::Result<()> {
        self.undo()
    }
}

fn make_all<Step: Steps>(changes: &mut [(&Path, Step)]) -> Result<(), FileError> {
    let mut each = |step: fn(&mut Step) -> io::Result<()>| {
        changes.iter_mut().try_for_each(|(path, change)| step(change).map_err(|error| (*path, error)))
    };
    let Err((path, cause)) = each(Step::reserve).and_then(|()| each(Step::make)) else { return Ok(()) };
    let undone = changes
        .iter_mut()
        .rev()
        .map(|(path, change)| change.undo().map_err(|error| format!("{} ({error})", path.display())));
    let left: Vec<_> = undone.filter_map(Result::err).collect();
    let message = match &left[..] {
        [] => format!("{cause}; no file was changed"),
        _ => {
            format!("{cause}; undoing the edit failed too, so these files have changed: {}", left.join(", "))
        }
    };
    Err(FileError::at(path)(Error::new(ErrorKind::Io, message)))
}

#[test]
fn a_failed_undo_names_the_files_that_changed() {
    struct Failing([bool; 2]);

    impl Steps for Failing {
        fn reserve(&mut self) -> io::Result<()> {
            Ok(())
        }

        fn make(&mut self) -> io::Result<()> {
            if self.0[0] { Err(io::Error::other("full")) } else { Ok(()) }
        }

        fn undo(&mut self) -> io::Result<()> {
            if self.0[1] { Err(io::Error::other("gone")) } else { Ok(()) }
        }
    }

    let failures = [("a", [false, true]), ("b", [false, false]), ("c", [true, false])];
    let error =
        make_all(&mut failures.map(|(name, failures)| (Path::new(name), Failing(failures)))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "c: full; undoing the edit failed too, so these files have changed: a (gone)"
    );
}
