//! One line of JSON for each of many mods.

use super::{disk::Disk, find::FoundMod, ordered};
use crate::{
    Error, Limits,
    game::{
        modinfo::{Ran, write_info},
        profile::Profile,
        sandbox::{Evaluation, Options, compile},
        server::Script,
    },
};
use serde::Serialize;

/// What [`scan`] found out about one mod.
#[derive(Clone, Debug)]
pub struct Row {
    /// One line of JSON, with its line end.
    pub json: Vec<u8>,
    /// Whether the row has an error.
    pub has_failed: bool,
}

/// What the rows of a [`scan`] end with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowBody {
    /// `globals`, as the manifest set them.
    Globals,
    /// `info`, as the game understands them.
    Info,
}

/// What every row starts with.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Head<'a> {
    /// The manifest or the zip. It starts with the path that was searched.
    path: &'a str,
    /// What the game would call the mod's folder.
    folder_name: &'a str,
    /// What stopped the manifest, or kept it from being read.
    #[cfg_attr(test, schemars(with = "Option<crate::api::SerializedError>"))]
    error: Option<&'a Error>,
    /// What the JSON could not show faithfully.
    warnings: &'a [String],
}

/// Runs each mod's manifest in a state of its own on `jobs` threads, and hands `sink` the rows in
/// order. It stops only if `sink` fails. `folder_name` overrides the name that each path gives.
pub fn scan<E: Send>(
    mods: impl Iterator<Item = FoundMod> + Send,
    options: &Options,
    folder_name: Option<&str>,
    body: RowBody,
    jobs: usize,
    sink: impl FnMut(Row) -> Result<(), E> + Send,
) -> Result<(), E> {
    let (member, write): (_, WriteBody) = match body {
        RowBody::Globals => ("globals", globals),
        RowBody::Info => ("info", info),
    };
    let row = |found| row(&found, options, folder_name, member, write);
    ordered::for_each(mods, jobs, row, |row| row.json.capacity(), sink)
}

/// The last member of a row. It is there after an error too.
struct Body {
    json: Vec<u8>,
    warnings: Vec<String>,
}

type WriteBody = fn(Result<&Script, Error>, &Options, &mut Body) -> Result<(), Error>;

fn row(found: &FoundMod, options: &Options, given_name: Option<&str>, member: &str, write: WriteBody) -> Row {
    let script = found.read(&options.limits);
    let mut options = match &script {
        Ok(script) => script.options(options, given_name),
        Err(_) => Options {
            folder_name: given_name.map_or_else(|| found.folder_name(), String::from),
            ..options.clone()
        },
    };
    (options.profile, options.indent) = (Some(Profile::Modinfo), false);
    let head = |error: Option<&Error>, warnings: &[String]| {
        let head =
            Head { path: &found.path.to_string_lossy(), folder_name: &options.folder_name, error, warnings };
        let mut json = serde_json::to_vec(&head).expect("writing to memory does not fail");
        json.pop();
        [b",\"", member.as_bytes(), b"\":"].iter().for_each(|part| json.extend_from_slice(part));
        json
    };
    // Nearly every mod has neither an error nor a warning, and then its JSON is never moved.
    let mut body = Body { json: head(None, &[]), warnings: Vec::new() };
    let start = body.json.len();
    body.json.reserve(script.as_ref().map_or(0, |script| 2 * script.bytes.len()));
    let outcome = write(script.as_ref().map_err(Error::clone), &options, &mut body);
    let Body { mut json, warnings } = body;
    json.extend_from_slice(if json.len() == start { b"{}}\n" } else { b"}\n" });
    if outcome.is_err() || !warnings.is_empty() {
        json.splice(..start, head(outcome.as_ref().err(), &warnings));
    }
    Row { json, has_failed: outcome.is_err() }
}

fn globals(script: Result<&Script, Error>, options: &Options, body: &mut Body) -> Result<(), Error> {
    let evaluation = Evaluation::new(&compile(&script?.bytes, options)?, options)?;
    let written = evaluation.write_json(&mut body.json, &mut body.warnings);
    evaluation.error().cloned().map_or(written, Err)
}

fn info(script: Result<&Script, Error>, options: &Options, body: &mut Body) -> Result<(), Error> {
    let written = script.and_then(|script| {
        let ran = Ran::new(&script.bytes, options);
        match write_info(&ran, &script.bytes, options, &|path| script.has_file(&Disk, path), &mut body.json) {
            Ok(warnings) => Ok((warnings, ran.error)),
            Err(limit) => Err(ran.error.unwrap_or(limit)),
        }
    });
    let error;
    (body.warnings, error) = written.unwrap_or_else(|error| {
        // A mod that cannot be read or described still gets an `info` of the usual shape.
        let options = Options { limits: Limits::default(), ..options.clone() };
        let blank = write_info(&Ran::failed(error.clone()), b"", &options, &|_| false, &mut body.json);
        (blank.unwrap_or_default(), Some(error))
    });
    error.map_or(Ok(()), Err)
}
