//! A manifest as the game understands it, ready for a settings form.

mod emitter;
mod icon;
mod types;
mod write;

pub(super) use icon::{HasFile, find_icon};
pub use types::{Choice, Dependency, GameMode, Icon, Info, OptionRow, RowKind, Scope};

use super::{
    Options, Output, Problem, Profile,
    check::{Problems, check_manifest},
    compile,
    manifest::Manifest,
};
use crate::{Error, ErrorKind, Result};

/// Runs a manifest, as source or bytecode, and gives what the game would make of it. A manifest that
/// fails still has an answer, with `loads` false; the errors are a limit and damaged bytecode.
/// Without the mod's files there is no icon.
///
/// ```
/// use dstlua::game::{self, Options};
///
/// let info = game::info(b"name = 'Lantern'  version = ' 1.0B '  client_only_mod = true", &Options::default())?;
/// assert_eq!((info.loads, &*info.version, info.scope), (true, "1.0b", game::Scope::Client));
/// # Ok::<(), dstlua::Error>(())
/// ```
pub fn info(input: &[u8], options: &Options) -> Result<Info> {
    info_json(input, options).map(|output| Info::from_output(&output))
}

/// [`info`] as JSON, which is quicker than serializing the structs.
pub fn info_json(input: &[u8], options: &Options) -> Result<Output> {
    describe(input, options, &|_| false)
}

pub(super) fn describe(input: &[u8], options: &Options, has_file: HasFile) -> Result<Output> {
    let mut manifest = run_manifest(input, options);
    if let Some(error) =
        manifest.error.take_if(|it| matches!(it.kind(), ErrorKind::Limit | ErrorKind::Bytecode))
    {
        return Err(error);
    }
    let mut json = Vec::new();
    let (_, warnings) = write_info(&mut manifest, input, options, has_file, &mut json)?;
    Ok(Output { json, warnings })
}

/// Runs `input` as a manifest, whatever its name.
pub(super) fn run_manifest(input: &[u8], options: &Options) -> Manifest {
    let options = Options { profile: Some(Profile::Modinfo), ..options.clone() };
    Manifest::new(compile(input, &options), &options)
}

/// Adds the JSON to `out` and gives its problems and warnings. If that reaches a limit, nothing is added.
pub(super) fn write_info(
    manifest: &mut Manifest,
    input: &[u8],
    options: &Options,
    has_file: HasFile,
    out: &mut Vec<u8>,
) -> Result<(Vec<Problem>, Vec<String>)> {
    let (start, mut problems) = (out.len(), Problems::for_manifest());
    let written = check_manifest(manifest, &mut problems).and_then(|()| {
        let problems: Vec<_> = problems.finish(input, options).into_iter().map(|it| it.problem).collect();
        let icon = find_icon(manifest, has_file);
        write::write(manifest, &problems, icon, options, out).map(|warnings| (problems, warnings))
    });
    written.map_err(|fault| {
        out.truncate(start);
        Error::limit(fault, manifest.limits())
    })
}

impl Info {
    pub(super) fn from_output(output: &Output) -> Self {
        serde_json::from_slice(&output.json).expect("the writer keeps to this shape")
    }
}
