//! One line of JSON for each of many mods.

use super::{FoundMod, ordered, script::folder_name};
use crate::{
    Error,
    game::{Evaluation, Options, Profile, compile},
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

#[derive(Serialize)]
struct Head<'a> {
    path: &'a str,
    folder_name: &'a str,
    error: Option<&'a Error>,
    warnings: &'a [String],
}

/// Runs each mod's manifest in a state of its own on `jobs` threads, and hands `sink` the rows in
/// order. It stops only if `sink` fails. `folder_name` overrides the name that each path gives.
pub fn scan<E: Send>(
    mods: impl Iterator<Item = FoundMod> + Send,
    options: &Options,
    folder_name: Option<&str>,
    jobs: usize,
    sink: impl FnMut(Row) -> Result<(), E> + Send,
) -> Result<(), E> {
    let options = Options { profile: Some(Profile::Modinfo), indent: false, ..options.clone() };
    ordered::for_each(mods, jobs, |found| row(&found, &options, folder_name), |row| row.json.capacity(), sink)
}

fn row(found: &FoundMod, options: &Options, given_name: Option<&str>) -> Row {
    let (mut globals, mut warnings, mut name) = (Vec::new(), Vec::new(), None);
    let outcome = found.read(&options.limits).and_then(|script| {
        let options = script.options(options, given_name);
        let evaluation = compile(&script.bytes, &options).and_then(|chunk| Evaluation::new(&chunk, &options));
        name = Some(options.folder_name);
        let mut evaluation = evaluation?;
        globals.reserve(2 * script.bytes.len());
        let written = evaluation.write_json(&mut globals, &mut warnings);
        evaluation.error().cloned().map_or(written, Err)
    });
    let name = name.unwrap_or_else(|| given_name.map_or_else(|| folder_name(&found.path), String::from));
    let head = Head {
        path: &found.path.to_string_lossy(),
        folder_name: &name,
        error: outcome.as_ref().err(),
        warnings: &warnings,
    };
    let mut json = Vec::with_capacity(globals.len() + 400);
    serde_json::to_writer(&mut json, &head).expect("writing to memory does not fail");
    json.pop();
    json.extend_from_slice(br#","globals":"#);
    json.extend_from_slice(if globals.is_empty() { b"{}" } else { &globals });
    json.extend_from_slice(b"}\n");
    Row { json, has_failed: outcome.is_err() }
}
