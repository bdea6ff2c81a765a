//! Finds what is wrong with a manifest or a server file.
//!
//! A check is a call of `Problems::add` in the file for its kind of input, with a code from the table
//! in `codes.rs`. It names the value at fault by its keys, and `locate.rs` finds that in the source.

mod codes;
mod locales;
mod locate;
mod manifest;
mod mods;
mod problems;
mod server_files;
mod shards;
mod suggest;

pub use codes::{Code, Severity};
pub(super) use locate::{At, Key};
pub(super) use manifest::check_manifest;
pub(super) use problems::Problems;
pub use problems::{Diagnostic, Problem};
pub(super) use server_files::check_returned;
pub(super) use suggest::Suggestions;

use super::{
    Installed, Options, Profile, compile,
    info::{HasFile, find_icon},
    manifest::{Manifest, Quoted},
    overrides::Overrides,
    server_file::ServerFile,
};
use crate::{Chunk, Error, ErrorKind, Result, syntax::Tree};

/// The problems of one file, as source or bytecode, in the order of their lines. `options.file_name`
/// says what kind of file it is. With `installed`, a `modoverrides.lua` is checked against those mods.
///
/// ```
/// use dstlua::game::{self, Code, Installed, Options};
///
/// let mut installed = Installed::default();
/// installed.add("workshop-7", "configuration_options = { { name = 'speed', default = 1 } }");
/// let file = b"return { [7] = { enabled = true, configuration_options = { sped = 2 } } }";
/// let options = Options { file_name: "modoverrides.lua".into(), ..Options::default() };
/// let found = game::check(file, &options, Some(&installed));
/// assert_eq!(found[0].problem.code, Code::UnknownOption);
/// assert!(found[0].problem.message.ends_with("did you mean \"speed\"?"));
/// ```
pub fn check(input: &[u8], options: &Options, installed: Option<&Installed>) -> Vec<Diagnostic> {
    check_file(input, options, installed, &|_| false)
}

/// The problems of the `modoverrides.lua` of each shard of a cluster, each given with the path that its
/// problems are to have. The others are compared with the first, which should be the master's.
pub fn check_shards(
    files: &[(&str, &[u8])],
    options: &Options,
    installed: Option<&Installed>,
) -> Vec<Vec<Diagnostic>> {
    let mut first: Option<(&str, Overrides)> = None;
    let check = |&(path, input): &(_, &[u8])| {
        let options =
            Options { file_name: ServerFile::ModOverrides.name().into(), profile: None, ..options.clone() };
        let (mut problems, overrides) = find_problems(input, &options, installed, &|_| false);
        match (&first, overrides) {
            (Some((path, first)), Some(overrides)) => {
                shards::Comparison { first, path, options: &options, installed }
                    .check(&overrides, &mut problems);
            }
            (None, Some(overrides)) => first = Some((path, overrides)),
            (_, None) => {}
        }
        problems.finish(input, &Options { file_name: String::from(path), ..options })
    };
    files.iter().map(check).collect()
}

pub(super) fn check_file(
    input: &[u8],
    options: &Options,
    installed: Option<&Installed>,
    has_file: HasFile,
) -> Vec<Diagnostic> {
    find_problems(input, options, installed, has_file).0.finish(input, options)
}

/// Also gives the mods of a `modoverrides.lua` that runs.
fn find_problems(
    input: &[u8],
    options: &Options,
    installed: Option<&Installed>,
    has_file: HasFile,
) -> (Problems, Option<Overrides>) {
    let chunk = compile(input, options);
    let stored = chunk.as_ref().ok().and_then(Profile::of);
    let profile = options.profile.or(stored).unwrap_or_else(|| Profile::detect(&options.file_name, input));
    let mut problems =
        if profile == Profile::Modinfo { Problems::for_manifest() } else { Problems::for_server_file() };
    if profile != Profile::Lua && input.starts_with(b"\xEF\xBB\xBF") {
        let message =
            "the file starts with a byte order mark, which stock Lua 5.1 refuses; save it without one";
        problems.add(Code::ByteOrderMark, At::Line(1), message);
    }
    let outcome = chunk.and_then(|chunk| match profile {
        Profile::Modinfo => whole_manifest(&chunk, options, has_file, &mut problems).map(|()| None),
        _ => server_files::check(&chunk, input, options, installed, &mut problems),
    });
    let overrides = outcome.unwrap_or_else(|error| {
        problems.add_error(&error);
        if error.kind() == ErrorKind::Syntax {
            later_syntax_errors(&error, input, profile, options, &mut problems);
        }
        None
    });
    (problems, overrides)
}

/// The compiler stops at the first error, as Lua does; the parser alone carries on.
fn later_syntax_errors(
    first: &Error,
    input: &[u8],
    profile: Profile,
    options: &Options,
    problems: &mut Problems,
) {
    // An error with no place says that the file is not text at all.
    let Some(first) = first.range() else { return };
    let Ok(tree) = Tree::parse_within(input, profile.dialect(), options.limits.memory) else { return };
    for error in tree.errors().iter().filter(|error| error.range.start > first.start) {
        problems.add(Code::SyntaxError, At::Bytes(error.range.clone()), error);
    }
}

/// What `info` reports, and what takes too long for it.
fn whole_manifest(
    chunk: &Chunk,
    options: &Options,
    has_file: HasFile,
    problems: &mut Problems,
) -> Result<()> {
    let mut manifest = Manifest::new(Ok(chunk.clone()), options);
    check_manifest(&mut manifest, problems).map_err(|fault| Error::limit(fault, &options.limits))?;
    if manifest.error.is_some() {
        return Ok(());
    }
    // A manifest is often copied without the rest of its mod, and then a missing file says nothing.
    if let Some([atlas, texture]) = manifest.icon_names().filter(|_| has_file("modmain.lua"))
        && find_icon(&manifest, has_file).is_none()
    {
        let [atlas, texture] = [atlas, texture].map(|name| Quoted(name, options.encoding));
        let message =
            format_args!("the mod lacks {atlas}, or {texture} beside it, so the game shows no icon");
        problems.add(Code::MissingIcon, At::global("icon_atlas"), message);
    }
    drop(manifest);
    locales::check(chunk, options, problems);
    Ok(())
}
