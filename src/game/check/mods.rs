//! A `modoverrides.lua` against the mods that are installed.

use super::{Code, Problems, Suggestions};
use crate::game::{
    Dependency, Installed, Options, RowKind, Scope,
    installed::InstalledMod,
    manifest::Brief,
    mod_key,
    overrides::{Entry, Overrides, Setting, is_same_value},
    server_file::ServerFile,
    summary::{Row, Summary},
};
use serde_json::value::RawValue;
use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    fmt,
};

/// How many choices or alternatives a message names.
const MAX_SHOWN: usize = 8;
/// How many unmet dependencies of one mod are kept until every enabled mod's name is known.
const MAX_PENDING: usize = 100;

pub(super) fn check(
    overrides: &Overrides,
    installed: &Installed,
    options: &Options,
    problems: &mut Problems,
) {
    let enabled_count = overrides.mods.iter().filter(|entry| entry.is_enabled()).count();
    let (mut enabled_names, mut pending) = (HashSet::new(), Vec::new());
    for entry in overrides.mods.iter().filter(|entry| entry.enabled != Some(false)) {
        let key = Brief(&entry.key);
        let loaded = installed.load(&entry.folder, options);
        if let Some(Ok(loaded)) = loaded.as_ref().filter(|it| it.as_ref().is_ok_and(|it| it.info.loads)) {
            settings(entry, loaded, problems);
        }
        if !entry.is_enabled() {
            continue;
        }
        download(entry, installed, problems);
        match loaded {
            None => {
                let hint = installed.hint(&entry.key, options);
                let message =
                    format_args!("\"{key}\" is enabled but not installed, so the server ignores it{hint}");
                problems.add(Code::NotInstalled, entry.at(), message);
            }
            Some(Err(error)) => {
                let message = format_args!("the manifest of \"{key}\" cannot be read: {}", error.message());
                problems.add(Code::BrokenMod, entry.at(), message);
            }
            Some(Ok(loaded)) => {
                fitness(entry, &loaded, enabled_count, problems);
                let Summary { name, dependencies, .. } = loaded.info;
                enabled_names.insert(name);
                let unmet =
                    dependencies.into_iter().filter(|it| !folders(it).any(|it| overrides.enables(it)));
                pending.extend(unmet.take(MAX_PENDING).map(|dependency| (entry, dependency)));
            }
        }
    }
    for (entry, dependency) in pending {
        if dependency.names.iter().any(|name| enabled_names.contains(name)) {
            continue;
        }
        let is_absent =
            dependency.names.is_empty() && !folders(&dependency).any(|folder| installed.has(folder));
        let alternatives = folders(&dependency).chain(dependency.names.iter().map(String::as_str));
        let message = format_args!(
            "\"{}\" needs {}, which is not {}; a dedicated server does not download or enable dependencies",
            Brief(&entry.key),
            some_of(alternatives, " or "),
            if is_absent { "installed" } else { "enabled" }
        );
        problems.add(Code::MissingDependency, entry.at(), message);
    }
}

fn folders(dependency: &Dependency) -> impl Iterator<Item = &str> + Clone {
    dependency.workshop.iter().chain(&dependency.folders).map(String::as_str)
}

fn some_of<'a>(items: impl Iterator<Item = &'a str> + Clone, separator: &str) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        for (index, item) in items.clone().enumerate().take(MAX_SHOWN + 1) {
            let item = Brief(if index < MAX_SHOWN { item } else { "..." });
            write!(out, "{}{item}", if index == 0 { "" } else { separator })?;
        }
        Ok(())
    })
}

fn download(entry: &Entry, installed: &Installed, problems: &mut Problems) {
    let (Some(setup), Some(id)) = (&installed.setup, mod_key::workshop_id_of_folder(&entry.folder)) else {
        return;
    };
    if !setup.ids.contains(id) {
        let (id, unless) =
            (Brief(id), if setup.has_collections { ", unless a collection there holds it" } else { "" });
        let message = format_args!(
            "{} has no `ServerModSetup(\"{id}\")`, so it does not download the mod{unless}",
            ServerFile::Setup.name()
        );
        problems.add(Code::NotInSetup, entry.at(), message);
    }
}

/// Whether the mod is one that a server can use.
fn fitness(entry: &Entry, loaded: &InstalledMod, enabled_count: usize, problems: &mut Problems) {
    let (key, info) = (Brief(&entry.key), &loaded.info);
    let mut add =
        |code, what: fmt::Arguments| problems.add(code, entry.at(), format_args!("\"{key}\" {what}"));
    if let Some(problem) = &loaded.failure {
        let line = problem.line.map(|line| format!("modinfo.lua:{line}: ")).unwrap_or_default();
        return add(Code::BrokenMod, format_args!("does not load: {line}{}", problem.message));
    }
    if info.scope == Scope::Client {
        add(Code::ClientOnlyMod, format_args!("is a client-only mod, which each player must turn on"));
    }
    if !info.dst_compatible {
        add(
            Code::NotDstCompatible,
            format_args!("sets `dst_compatible = false`, so the server skips its code"),
        );
    }
    if loaded.is_standalone && enabled_count > 1 {
        add(Code::StandaloneMod, format_args!("is standalone, so no other mod loads"));
    }
}

fn settings(entry: &Entry, loaded: &InstalledMod, problems: &mut Problems) {
    let rows = &loaded.info.configuration_options;
    let mut by_name: HashMap<&str, Vec<&Row>> =
        loaded.unlisted_options.iter().map(|name| (&**name, Vec::new())).collect();
    rows.iter().for_each(|row| by_name.entry(&row.name).or_default().push(row));
    let suggestions = LazyCell::new(|| {
        let settable = rows.iter().filter(|row| row.kind != RowKind::Header);
        let names = settable.clone().map(|row| (&*row.name, &*row.name));
        Suggestions::new(names.chain(settable.map(|row| (&*row.label, &*row.name))))
    });
    for setting in &entry.settings {
        match by_name.get(&*setting.name) {
            Some(rows) => value(entry, setting, rows, problems),
            None => {
                let (key, name, hint) =
                    (Brief(&entry.key), Brief(&setting.name), suggestions.hint(&setting.name));
                let message = format_args!("\"{key}\" has no option \"{name}\"{hint}");
                problems.add(Code::UnknownOption, setting.at.clone(), message);
            }
        }
    }
}

/// `rows` are all those of the setting's name.
fn value(entry: &Entry, setting: &Setting, rows: &[&Row], problems: &mut Problems) {
    // A row that offers no choice is a title, or a value that the mod expects to be typed in.
    let choices =
        rows.iter().filter(|row| row.options.len() > 1).flat_map(|row| &row.options).map(|it| &*it.data);
    let allowed = choices.clone().chain(rows.iter().map(|row| &*row.default));
    let given = type_name(&setting.value);
    let has_type = allowed.clone().any(|value| type_name(value) == given);
    // A table among the choices is a sample of what to write.
    if choices.clone().next().is_none()
        || setting.name.is_empty()
        || (has_type && given == "table")
        || allowed.clone().any(|value| is_same_value(value, &setting.value))
    {
        return;
    }
    let (code, remark) = match has_type {
        true => (Code::UnlistedValue, String::new()),
        false => (Code::WrongValueType, format!("; it is a {given}, and none of them is")),
    };
    let message = format_args!(
        "{} is not listed among the choices of \"{}\" in \"{}\" ({}){remark}",
        Brief(setting.value.get()),
        Brief(&setting.name),
        Brief(&entry.key),
        some_of(choices.map(RawValue::get), ", ")
    );
    problems.add(code, setting.at.clone(), message);
}

fn type_name(value: &RawValue) -> &'static str {
    match value.get().as_bytes()[0] {
        b'"' => "string",
        b't' | b'f' => "boolean",
        b'{' | b'[' => "table",
        b'n' => "function",
        _ => "number",
    }
}
