//! Where a shard's mods differ from those of the first shard.

use super::loading::{Loading, Mod};
use crate::{
    Encoding,
    game::{
        data::{Brief, Data, Scalar, Value},
        diagnostics::{Code, Problems},
        source::At,
    },
};
use std::fmt::Display;

const REMEDY: &str = "make the files agree, or players get other rules when they change shard";

/// Compares each shard whose file runs with the first such shard.
pub fn check(shards: &mut [Loading], encoding: Encoding) {
    let mut running = shards.iter_mut().filter(|shard| shard.failure.is_none());
    let Some(first) = running.next() else { return };
    let path = first.path.display();
    for Loading { mods, problems, .. } in running {
        for (folder, there) in first.mods.iter().filter(|(_, listed)| listed.is_on()) {
            match mods.get(folder) {
                Some(here) if here.is_on() => settings(here, there, &path, encoding, problems),
                here => {
                    let message = format_args!(
                        "\"{}\" is enabled in {path}, but not here; {REMEDY}",
                        Brief(&there.entry.key)
                    );
                    problems.add(
                        Code::ShardsDisagree,
                        here.map_or(At::RETURN, |here| here.entry.at.clone()),
                        message,
                    );
                }
            }
        }
        for (_, Mod { entry, .. }) in
            mods.iter().filter(|(folder, listed)| listed.is_on() && !first.is_on(folder))
        {
            let message =
                format_args!("\"{}\" is enabled here, but not in {path}; {REMEDY}", Brief(&entry.key));
            problems.add(Code::ShardsDisagree, entry.at.clone(), message);
        }
    }
}

fn settings(here: &Mod, there: &Mod, path: &dyn Display, encoding: Encoding, problems: &mut Problems) {
    let written = |listed: &'_ Mod, name: &Scalar| {
        listed.entry.settings.get(name).map(|it| it.value.clone()).unwrap_or_default()
    };
    let known = here.values().zip(there.values());
    let only_there = there.entry.settings.keys().filter(|name| !here.entry.settings.contains_key(*name));
    for name in here.entry.settings.keys().chain(only_there) {
        let [ours, theirs] = [here, there].map(|listed| written(listed, name));
        // Left out on one side, it has its default there. An unknown option has no effect.
        let agrees = match &known {
            Some((one, other)) if ours.is_nil() || theirs.is_nil() => one
                .get(name)
                .zip(other.get(name))
                .is_none_or(|(one, other)| one.value.is_saved_as(other.value)),
            _ => ours.is_saved_as(&theirs),
        };
        if !agrees {
            let shown = |value: Data| match value.present() {
                Some(value) => Brief(value.to_json(encoding).get()).to_string(),
                None => "not set".into(),
            };
            let message = format_args!(
                "{} of \"{}\" is {} here, but {} in {path}; {REMEDY}",
                name.quoted(encoding),
                Brief(&here.entry.key),
                shown(ours),
                shown(theirs)
            );
            let at = here.entry.settings.get(name).map_or(&here.entry.at, |setting| &setting.at);
            problems.add(Code::ShardsDisagree, at.clone(), message);
        }
    }
}
