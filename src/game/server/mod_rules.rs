//! A shard's `modoverrides.lua` against the mods that are installed, and all of those that stop the server.

use super::{
    catalog::Catalog,
    loading::{Effective, Loading, Mod, ValueSource},
    report::Report,
};
use crate::{
    Encoding,
    game::{
        data::{Brief, Data, Scalar, Value, some_of},
        diagnostics::{Checked, Code, Problems, Suggestions},
        kind::FileKind,
        modinfo::{Crash, Dependency, Scope, When, workshop_id},
        modoverrides::Setting,
        sandbox::Options,
        source::At,
    },
};
use std::{cell::LazyCell, collections::HashSet, fmt};

/// Adds to the shard's problems, and reports those that are in other files.
pub fn check(loading: &mut Loading, options: &Options, report: &mut Report) {
    let mut problems = std::mem::replace(&mut loading.problems, Problems::for_server_file(options));
    let mut rules = Rules { loading, encoding: options.encoding, problems: &mut problems };
    loading.mods.values().for_each(|listed| rules.bad_settings(listed));
    if let Some(catalog) = loading.catalog {
        rules.against_installed(catalog);
        crashes(loading, catalog, report);
        absent_forced_mods(loading, catalog, report);
    }
    loading.problems = problems;
}

/// Every installed manifest is run at each start, so a mod that no file names may stop the server too.
fn crashes(loading: &Loading, catalog: &Catalog, report: &mut Report) {
    for (&folder, &index) in &loading.seen {
        let package = &catalog.installed.packages[index];
        let manifest = match catalog.summary(index) {
            Ok(manifest) => manifest,
            Err(error) => {
                report.add(Checked::failed(&package.path, error, catalog.options));
                continue;
            }
        };
        let listed = loading.mods.get(folder);
        let is_sent = listed.is_some_and(Mod::is_on) && manifest.scope == Scope::Everyone;
        // The server reads the saved configuration of a mod that it loads or sends.
        let saved = listed.filter(|it| it.order.is_some() || is_sent).and_then(|it| it.saved.as_ref());
        let is_merged = saved.is_some() && manifest.options.has_items;
        let happens = |crash: &&Crash| match crash.when {
            When::Installed => true,
            When::Loaded => listed.is_some_and(|it| it.order.is_some()),
            When::Enabled => listed.is_some_and(|it| it.entry.enabled == Some(true)),
            When::SentToPlayers => is_sent,
            When::Configured => is_merged || listed.is_some_and(|it| !it.entry.settings.is_empty()),
        };
        // One bad row may crash the server in two ways, and one problem will do.
        let first = |crashes: &[Crash]| crashes.iter().find(happens).map(|crash| crash.diagnostic.clone());
        let mut diagnostics: Vec<_> =
            manifest.crashes.iter().filter(happens).map(|it| it.diagnostic.clone()).collect();
        diagnostics.extend(first(&manifest.options.crashes).filter(|_| saved.is_none() || is_merged));
        if !diagnostics.is_empty() {
            let source = package
                .read(&catalog.options.limits)
                .ok()
                .filter(|it| it.source().is_some())
                .map(|it| it.bytes);
            report.add(Checked { path: package.path.clone(), diagnostics, source });
        }
        if let Some((path, saved)) = saved {
            let mut problems = Problems::for_manifest(catalog.options);
            if is_merged && !saved.is_table {
                let message =
                    "the saved configuration is no table, which crashes the server; delete this file";
                problems.add_fatal(Code::NotATable, At::File, message);
            }
            let mut file = problems.finish(path, None);
            let is_read = |crash: &&Crash| !is_merged || crash.when == When::Configured;
            file.diagnostics
                .extend(saved.crashes.iter().filter(is_read).find(happens).map(|it| it.diagnostic.clone()));
            report.add_if_any(file);
        }
    }
}

fn absent_forced_mods(loading: &Loading, catalog: &Catalog, report: &mut Report) {
    let Some((package, text)) = &catalog.mod_settings else { return };
    let mut problems = Problems::for_server_file(catalog.options);
    for (folder, listed) in
        loading.mods.iter().filter(|(folder, it)| it.summary.is_none() && !is_downloaded(folder, catalog))
    {
        let Some(name) = listed.forced_as else { continue };
        let message = format_args!(
            "\"{}\" is forced on but is not installed, which crashes the server; install it, or remove this call",
            Brief(folder)
        );
        // The server does not come to it while a standalone mod is all that loads.
        problems.add_fatal_if(
            loading.standalone.is_none(),
            Code::BadForceEnable,
            At::Literal(Scalar::string(name)),
            &message,
        );
    }
    report.add_if_any(problems.finish(&package.path, Some(text)));
}

pub fn is_downloaded(folder: &str, catalog: &Catalog) -> bool {
    workshop_id(folder).is_some_and(|id| catalog.calls.downloads.contains(id))
}

struct Rules<'a> {
    loading: &'a Loading<'a>,
    encoding: Encoding,
    problems: &'a mut Problems,
}

impl Rules<'_> {
    fn add(&mut self, code: Code, listed: &Mod, what: fmt::Arguments) {
        self.problems.add(
            code,
            listed.entry.at.clone(),
            format_args!("\"{}\" {what}", Brief(&listed.entry.key)),
        );
    }

    fn bad_settings(&mut self, listed: &Mod) {
        let Some(Setting { value, at }) = &listed.entry.bad_settings else { return };
        let is_fatal = listed.table().is_some_and(|table| table.is_table);
        let message = format_args!(
            "`configuration_options` of \"{}\" is {}, which crashes the server{}; make it a table, or remove it",
            Brief(&listed.entry.key),
            value.quoted(self.encoding),
            if is_fatal { "" } else { " once the mod is installed and has options" }
        );
        self.problems.add_fatal_if(is_fatal, Code::BadEntry, at.clone(), &message);
    }

    fn against_installed(&mut self, catalog: &Catalog) {
        let loading = self.loading;
        let on = loading.mods.iter().filter(|(_, listed)| listed.is_on());
        let on_count = on.clone().count();
        let names: HashSet<_> = on.filter_map(|(_, listed)| Some(&*listed.manifest()?.name)).collect();
        // People also write the name that the game shows.
        let folders = LazyCell::new(|| {
            let named = loading
                .seen
                .iter()
                .filter_map(|(&folder, &index)| Some((&*catalog.summary(index).as_ref().ok()?.name, folder)));
            Suggestions::new(loading.seen.keys().map(|&folder| (folder, folder)).chain(named))
        });
        for (folder, listed) in loading.mods.iter().filter(|(_, it)| it.is_on() || it.entry.enabled.is_none())
        {
            if listed.manifest().is_some_and(|manifest| manifest.failure.is_none()) {
                self.settings(listed);
            }
            if listed.forced_as.is_some() && listed.entry.enabled == Some(false) {
                let what = format_args!(
                    "is disabled here but loads all the same; remove its `ForceEnableMod` from modsettings.lua"
                );
                self.add(Code::ForceEnabled, listed, what);
            }
            if listed.entry.enabled == Some(true) {
                self.download(folder, listed, catalog, &|| folders.hint(&listed.entry.key).to_string());
            }
            if listed.is_on() {
                self.fitness(folder, listed, on_count);
                let dependencies = listed.manifest().into_iter().flat_map(|manifest| &manifest.dependencies);
                dependencies.for_each(|dependency| self.dependency(listed, dependency, &names));
            }
        }
    }

    fn download(&mut self, folder: &str, listed: &Mod, catalog: &Catalog, hint: &dyn Fn() -> String) {
        let id = workshop_id(folder);
        let unless = if catalog.calls.has_collections && id.is_some() {
            ", unless a collection there holds it"
        } else {
            ""
        };
        let is_downloaded = is_downloaded(folder, catalog);
        let setup = FileKind::Setup.name();
        if let Some(id) = id.filter(|_| catalog.has_setup && !is_downloaded).map(Brief) {
            let message = format_args!(
                "{setup} has no `ServerModSetup(\"{id}\")`, so the server does not download or update the mod{unless}; add that line"
            );
            self.problems.add(Code::NotInSetup, listed.entry.at.clone(), message);
        }
        if listed.summary.is_some() {
            return;
        }
        let what = match (is_downloaded, unless) {
            (true, _) => {
                "is not installed yet, so it was not checked; the server downloads it at its next start"
                    .into()
            }
            (false, "") => format!("is enabled but not installed, so the server ignores it{}", hint()),
            (false, _) => format!(
                "is not installed, so it was not checked; it loads only if a collection in {setup} holds it"
            ),
        };
        self.add(Code::NotInstalled, listed, format_args!("{what}"));
    }

    /// Whether the mod is one that a server can use.
    fn fitness(&mut self, folder: &str, listed: &Mod, on_count: usize) {
        let Some(manifest) = listed.manifest() else { return };
        if let Some(problem) = &manifest.failure {
            let line = problem.line.map(|line| format!(" on line {line}")).unwrap_or_default();
            let what = format_args!(
                "has a manifest that fails{line} ({}), and the server runs its code all the same, perhaps without its options; update or disable it",
                problem.message
            );
            return self.add(Code::BrokenMod, listed, what);
        }
        if manifest.scope == Scope::Client {
            self.add(
                Code::ClientOnlyMod,
                listed,
                format_args!(
                    "is a client-only mod, which each player must turn on; remove it from this file"
                ),
            );
        }
        if !manifest.is_dst_compatible {
            self.add(
                Code::NotDstCompatible,
                listed,
                format_args!("sets `dst_compatible = false`, so the server skips its code"),
            );
        }
        if self.loading.standalone == Some(folder) && on_count > 1 {
            self.add(
                Code::StandaloneMod,
                listed,
                format_args!("is standalone, so no other mod loads; disable it to get the others back"),
            );
        }
    }

    fn dependency(&mut self, listed: &Mod, dependency: &Dependency, names: &HashSet<&str>) {
        let folders = || dependency.workshop.iter().chain(&dependency.folders).map(String::as_str);
        if folders().any(|folder| self.loading.is_on(folder))
            || dependency.names.iter().any(|name| names.contains(&**name))
        {
            return;
        }
        let is_absent =
            dependency.names.is_empty() && !folders().any(|folder| self.loading.seen.contains_key(folder));
        let what = format_args!(
            "needs {}, which is not {}; a dedicated server does not download or enable dependencies",
            some_of(folders().chain(dependency.names.iter().map(String::as_str)).map(Brief), " or "),
            if is_absent { "installed" } else { "enabled" }
        );
        self.add(Code::MissingDependency, listed, what);
    }

    fn settings(&mut self, listed: &Mod) {
        let Some(values) = listed.values().filter(|_| !listed.entry.settings.is_empty()) else { return };
        let encoding = self.encoding;
        let text = |name: &Scalar| encoding.decode(&name.to_text()).0.into_owned();
        let mut unknown = Vec::new();
        for (name, setting) in &listed.entry.settings {
            match values.get(name) {
                Some(effective) => self.value(listed, name, setting, effective),
                None if values.contains_key(&Scalar::string(name.to_text())) => {
                    let name = name.quoted(self.encoding);
                    let message = format_args!(
                        "the option is called \"{name}\", so `[{name}]` does not set it; write `[\"{name}\"]`"
                    );
                    self.problems.add(Code::UnknownOption, setting.at.clone(), message);
                }
                None => unknown.push((text(name), setting.at.clone())),
            }
        }
        if !unknown.is_empty() {
            let rows = values.values().flat_map(|it| &it.rows).filter(|row| !row.is_header);
            let named: Vec<_> = rows.map(|row| (text(&row.name), &*row.label)).collect();
            let names = named.iter().map(|(name, _)| (&**name, &**name));
            let known = Suggestions::new(names.chain(named.iter().map(|(name, label)| (*label, &**name))));
            let owner = format!("\"{}\"", Brief(&listed.entry.key));
            let outcome = "this has no effect and can be removed, unless the mod adds options as it runs";
            self.problems.add_unknown(Code::UnknownOption, unknown, &known, [&owner, "option"], outcome);
        }
    }

    fn value(&mut self, listed: &Mod, name: &Scalar, Setting { value, at }: &Setting, effective: &Effective) {
        let quoted = |value: &'_ Data| value.quoted(self.encoding).to_string();
        let key = Brief(&listed.entry.key);
        let shown = name.quoted(self.encoding);
        if let Some((path, _)) = listed
            .saved
            .as_ref()
            .filter(|_| effective.source == ValueSource::Saved && !effective.value.is_saved_as(value))
        {
            let message = format_args!(
                "{shown} of \"{key}\" is {}, not {}, because {} beats this file; delete that file to get this value",
                quoted(effective.value),
                quoted(value),
                path.display()
            );
            self.problems.add(Code::SavedValueWins, at.clone(), message);
        }
        // A row that offers no choice is a title, or a value that the mod expects to be typed in.
        let choices = effective.rows.iter().filter(|row| row.choices.len() > 1).flat_map(|row| &row.choices);
        let allowed = choices.clone().chain(effective.rows.iter().map(|row| &row.default));
        let has_type = allowed.clone().any(|allowed| allowed.type_name() == value.type_name());
        // A table among the choices is a sample of what to write.
        if choices.clone().next().is_none()
            || name.is_empty_string()
            || (has_type && value.is_table())
            || allowed.clone().any(|allowed| allowed.is_saved_as(value))
        {
            return;
        }
        let (code, remark) = match has_type {
            true => (Code::UnlistedValue, String::new()),
            false => (Code::WrongValueType, format!(", and none of them is a {}", value.type_name())),
        };
        let message = format_args!(
            "{} is not listed among the choices of {shown} in \"{key}\" ({}){remark}; the mod gets it as it is, and may not expect it",
            quoted(value),
            some_of(choices.map(quoted), ", ")
        );
        self.problems.add(code, at.clone(), message);
    }
}
