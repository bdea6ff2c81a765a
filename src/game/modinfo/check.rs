//! `check` of a manifest: what `info` reports, and what takes too long for it.

use super::{
    icon::{HasFile, find_icon},
    locales,
    manifest::Ran,
    rules,
};
use crate::game::{
    diagnostics::{Code, Problems, compile_reporting},
    profile::Profile,
    sandbox::Options,
    source::At,
};

pub fn check(input: &[u8], options: &Options, has_file: HasFile) -> Problems {
    let options = &Options { profile: Some(Profile::Modinfo), ..options.clone() };
    let mut problems = Problems::for_manifest(options);
    let Ok(chunk) = compile_reporting(input, options, "", &mut problems) else { return problems };
    let ran = Ran::of_chunk(&chunk, options);
    let manifest = ran.manifest();
    let outcome = rules::check(&manifest, &mut problems).inspect_err(|error| problems.add_error(error, ""));
    if outcome.is_err() || ran.error.is_some() {
        return problems;
    }
    // A manifest is often copied without the rest of its mod, and then a missing file says nothing.
    if let Some(names) = manifest.icon_names().filter(|_| has_file("modmain.lua"))
        && find_icon(&manifest, has_file).is_none()
    {
        let [atlas, texture] = names.map(|name| manifest.reader.quoted(name));
        let message =
            format_args!("the mod lacks {atlas}, or {texture} beside it, so the game shows no icon");
        problems.add(Code::MissingIcon, At::global("icon_atlas"), message);
    }
    drop(manifest);
    drop(ran);
    locales::check(&chunk, options, &mut problems);
    problems
}
