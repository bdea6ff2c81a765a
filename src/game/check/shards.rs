//! Where a shard's mods differ from those of the first shard.

use super::{At, Code, Problems};
use crate::game::{
    Installed, Options, RowKind,
    manifest::Brief,
    overrides::{Entry, Overrides, is_same_value},
};
use serde_json::value::RawValue;
use std::{cell::LazyCell, collections::HashMap};

pub(super) struct Comparison<'a> {
    pub first: &'a Overrides,
    /// The first shard's file.
    pub path: &'a str,
    pub options: &'a Options,
    pub installed: Option<&'a Installed>,
}

impl Comparison<'_> {
    pub fn check(&self, here: &Overrides, problems: &mut Problems) {
        let path = self.path;
        for there in self.first.mods.iter().filter(|entry| entry.is_enabled()) {
            match here.get(&there.folder) {
                Some(entry) if entry.is_enabled() => self.settings(entry, there, problems),
                entry => {
                    let message =
                        format_args!("\"{}\" is enabled in {path}, but not here", Brief(&there.key));
                    problems.add(
                        Code::ShardsDisagree,
                        entry.map_or(At::Returned(Vec::new()), Entry::at),
                        message,
                    );
                }
            }
        }
        for entry in here.mods.iter().filter(|entry| entry.is_enabled() && !self.first.enables(&entry.folder))
        {
            let message = format_args!("\"{}\" is enabled here, but not in {path}", Brief(&entry.key));
            problems.add(Code::ShardsDisagree, entry.at(), message);
        }
    }

    fn settings(&self, here: &Entry, there: &Entry, problems: &mut Problems) {
        let defaults = LazyCell::new(|| self.defaults(&here.folder));
        let (ours, theirs) = (here.values(), there.values());
        let set_here = here.settings.iter().map(|setting| (setting, setting.at.clone()));
        let set_only_there = there.settings.iter().filter(|setting| !ours.contains_key(&*setting.name));
        for (setting, at) in set_here.chain(set_only_there.map(|setting| (setting, here.at()))) {
            let values = [&ours, &theirs].map(|values| values.get(&*setting.name).copied());
            let agrees = match values {
                [Some(ours), Some(theirs)] => is_same_value(ours, theirs),
                // Left out on one side, it is the default there. An unknown option has no effect.
                _ => defaults.as_ref().is_some_and(|defaults| {
                    defaults.get(&setting.name).is_none_or(|default| is_same_value(default, &setting.value))
                }),
            };
            if !agrees {
                let [ours, theirs] = values.map(|value| Brief(value.map_or("not set", RawValue::get)));
                let (name, key, path) = (Brief(&setting.name), Brief(&here.key), self.path);
                let message = format_args!("\"{name}\" of \"{key}\" is {ours} here, but {theirs} in {path}");
                problems.add(Code::ShardsDisagree, at, message);
            }
        }
    }

    fn defaults(&self, folder: &str) -> Option<HashMap<String, Box<RawValue>>> {
        let rows = self.installed?.load(folder, self.options)?.ok()?.info.configuration_options;
        // In reverse, so that the first row of a name is the one that stays.
        let settable = rows.into_iter().rev().filter(|row| row.kind != RowKind::Header);
        Some(settable.map(|row| (row.name, row.default)).collect())
    }
}
