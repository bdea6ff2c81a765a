//! `check` of whatever is at a path: files, mods, shards and clusters, at any depth.

use super::{
    catalog::Catalog,
    cluster::{Cluster, Shard, is_settings, parent_of},
    file_check::{check_file, check_loadings},
    files::Listing,
    handle::Server,
    installed::{Installed, MAX_FOLDERS, too_many_folders},
    loading::Loading,
    mod_rules::is_downloaded,
    report::Report,
    script::Script,
    strays::{Role, Strays},
    worlds::vocabulary_reporting,
};
use crate::{
    Error, ErrorKind, Result,
    game::{
        diagnostics::{Checked, Code, Problems},
        input::absolute,
        kind::{CLUSTER_SETTINGS, FileKind, Home},
        modinfo::manifest_among,
        source::At,
        world::Vocabulary,
    },
};
use std::{
    cell::OnceCell,
    collections::HashSet,
    io,
    path::{Path, PathBuf},
};

/// The file in which a mod can add to world generation.
const WORLDGEN_MAIN: &str = "modworldgenmain.lua";

impl Server<'_> {
    /// Checks what is at the path, and hands `sink` each file in turn. That may be a file, a mod, a shard, a
    /// cluster, or any folder that has such under it. A file may come twice, with other problems.
    pub fn check(&self, sink: &mut dyn FnMut(Checked)) {
        let mut checker = Checker {
            server: self,
            report: Report::new(sink),
            strays: Strays::new(),
            vocabulary: OnceCell::new(),
            manifests: Vec::new(),
            judged: HashSet::new(),
            has_found_cluster: false,
        };
        if let Err(error) = checker.root() {
            checker.fail(self.path, &error);
        }
    }

    /// Checks a file that has been read already, by itself.
    pub fn check_script(&self, script: &Script, sink: &mut dyn FnMut(Checked)) {
        self.check_script_into(script, &mut Report::new(sink));
    }

    fn check_script_into(&self, script: &Script, report: &mut Report) {
        let mut options = script.options(self.options, self.folder_name);
        options.locale = self.locale.map_or(options.locale, String::from);
        check_file(
            &script.path,
            &script.bytes,
            &options,
            self.installed,
            &|file| script.has_file(&*self.files, file),
            report,
        );
    }
}

struct Checker<'a> {
    server: &'a Server<'a>,
    report: Report<'a>,
    strays: Strays,
    vocabulary: OnceCell<Vocabulary>,
    /// The mods found on the way. They come last, once it is known which a cluster has judged.
    manifests: Vec<PathBuf>,
    judged: HashSet<PathBuf>,
    has_found_cluster: bool,
}

impl Checker<'_> {
    fn fail(&mut self, path: &Path, error: &Error) {
        self.report.add(Checked::failed(path, error, self.server.options));
    }

    fn root(&mut self) -> Result<()> {
        let Server { files, path, options, .. } = self.server;
        let root = match Listing::of(&**files, path) {
            // These are not Lua, and hold passwords that no excerpt may show. They stand for their folder.
            Err(error) if error.kind() == io::ErrorKind::NotADirectory && is_settings(path) => {
                Listing::of(&**files, &parent_of(path))?
            }
            Err(error) if error.kind() == io::ErrorKind::NotADirectory => return self.named_file(),
            root => root?,
        };
        let mut pending = self.folder(&root, false);
        for _ in 0..MAX_FOLDERS {
            let Some((path, is_in_cluster)) = pending.pop() else { break };
            match Listing::of(&**files, &path) {
                Ok(folder) => pending.extend(self.folder(&folder, is_in_cluster)),
                Err(error) => self.fail(&path, &error.into()),
            }
        }
        for path in std::mem::take(&mut self.manifests) {
            self.manifest(&path);
        }
        if !pending.is_empty() {
            return Err(too_many_folders());
        }
        // A new cluster has no Lua files yet, and nothing is wrong with that.
        if self.report.is_empty()
            && !self.has_found_cluster
            && Cluster::at(&**files, path, &options.limits).is_err()
        {
            return Err(Error::new(ErrorKind::Io, "this folder holds no mod, no shard and no server file"));
        }
        Ok(())
    }

    /// A shard's file under its own name is checked with the files around it, which decide what it does.
    fn named_file(&mut self) -> Result<()> {
        let Server { files, path, options, file_name, .. } = self.server;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kind = FileKind::of(&name).filter(|kind| kind.home() == Home::Shard && kind.name() == name);
        let is_other = |kind: FileKind| options.profile.is_some_and(|profile| profile != kind.profile());
        if file_name.is_some() || kind.is_none_or(is_other) {
            self.server.check_script_into(&self.server.script()?, &mut self.report);
            return Ok(());
        }
        let cluster = Cluster { named_file: None, ..Cluster::at(&**files, path, &options.limits)? };
        let mut found = Vec::new();
        check_cluster(
            self.server,
            &cluster,
            &self.vocabulary,
            &mut Report::new(&mut |file| found.push(file)),
        );
        let shard = absolute(&cluster.shards[0].folder);
        // For the mods, what stops the server in the install and in saved configurations counts too.
        let is_wanted = |file: &Checked| match absolute(&file.path) {
            other if other.parent() == Some(&shard) => other.ends_with(&*name),
            _ => kind == Some(FileKind::ModOverrides) && !file.diagnostics.is_empty(),
        };
        found.into_iter().filter(is_wanted).for_each(|file| self.report.add(file));
        Ok(())
    }

    /// Checks one folder, and gives those in it that remain, the next one last.
    fn folder(&mut self, folder: &Listing, is_in_cluster: bool) -> Vec<(PathBuf, bool)> {
        let Server { files, options, .. } = self.server;
        if let Some(name) = manifest_among(folder.names()) {
            self.manifests.push(folder.path.join(name));
            return Vec::new();
        }
        let is_sure_shard = |path: PathBuf| Listing::of(&**files, &path).is_ok_and(|it| it.is_sure_shard());
        let is_shard = folder.has_shard_files() && !folder.has(CLUSTER_SETTINGS);
        let cluster = if folder.has(CLUSTER_SETTINGS) || (!is_shard && folder.folders().any(is_sure_shard)) {
            Some(Cluster::whole(&**files, folder, &options.limits))
        } else {
            (is_shard && !is_in_cluster).then(|| Cluster::around(&**files, &folder.path, &options.limits))
        };
        let mut rest: Vec<_> = folder.folders().collect();
        let mut role = Role::Other;
        if let Some(cluster) = &cluster {
            role = if cluster.is_whole { Role::Cluster } else { Role::Shard };
            self.cluster(cluster);
            for shard in cluster.shards.iter().filter(|shard| shard.folder != folder.path) {
                rest.retain(|path| *path != shard.folder);
                if let Ok(shard) = Listing::of(&**files, &shard.folder) {
                    self.strays.check(&shard, Role::Shard, options, &mut self.report);
                    rest.extend(shard.folders());
                }
            }
        }
        self.strays.check(folder, role, options, &mut self.report);
        for name in [FileKind::Setup, FileKind::ModSettings]
            .map(FileKind::name)
            .into_iter()
            .filter(|name| folder.has(name))
        {
            self.file(&folder.path.join(name), role == Role::Other);
        }
        // Saved sessions are many, and hold nothing that an admin writes.
        rest.retain(|path| !path.ends_with("save/session"));
        let is_in_cluster =
            is_in_cluster || cluster.is_some_and(|cluster| cluster.has_settings || !cluster.is_whole);
        rest.into_iter().rev().map(|path| (path, is_in_cluster)).collect()
    }

    fn cluster(&mut self, cluster: &Cluster) {
        self.has_found_cluster = true;
        // With no install named, a `mods` folder inside the cluster that has mods in it is the install.
        let mut inside = Installed::default();
        if self.server.installed.is_none() && cluster.has_settings {
            // A folder that cannot be read is reported when the search comes to it.
            _ = inside.add_folder_in(self.server.files.clone(), &cluster.folder.join("mods"));
        }
        let installed = self.server.installed.or(Some(&inside).filter(|inside| !inside.packages.is_empty()));
        self.judged
            .extend(installed.iter().flat_map(|it| &it.packages).map(|package| absolute(&package.path)));
        check_cluster(
            &Server { installed, ..self.server.clone() },
            cluster,
            &self.vocabulary,
            &mut self.report,
        );
    }

    /// Only a file that the game reads can stop the server.
    fn file(&mut self, path: &Path, is_read: bool) {
        let mut found = Vec::new();
        match Script::read_from(&*self.server.files, path, &self.server.options.limits) {
            Ok(script) => self.server.check_script(&script, &mut |file| found.push(file)),
            Err(error) => self.fail(path, &error),
        }
        for mut file in found {
            file.diagnostics.iter_mut().for_each(|found| found.problem.fatal &= is_read);
            self.report.add(file);
        }
    }

    /// A cluster has already reported those of its mods' crashes that really happen to it.
    fn manifest(&mut self, path: &Path) {
        self.file(path, !self.judged.contains(&absolute(path)));
    }
}

fn check_cluster(server: &Server, cluster: &Cluster, vocabulary: &OnceCell<Vocabulary>, report: &mut Report) {
    server.report_unreadable(cluster, report);
    let options = &server.options_in(cluster);
    for (path, message) in &cluster.mistyped {
        let mut problems = Problems::for_server_file(options);
        problems.add(Code::IgnoredField, At::File, message);
        report.add(problems.finish(path, None));
    }
    let catalog = server.installed.map(|installed| Catalog::new(installed, options, report));
    let load = |shard: &Shard| {
        let path = shard.folder.join(FileKind::ModOverrides.name());
        Loading::of_shard((&*server.files, cluster, shard), &path, options, catalog.as_ref(), report)
    };
    let loadings: Vec<_> = cluster.shards.iter().map(load).collect();
    let modded: Vec<_> = loadings.iter().map(may_change_generation).collect();
    check_loadings(loadings, options, report);
    let vocabulary = vocabulary.get_or_init(|| vocabulary_reporting(server.installed, options, report));
    for (shard, may_be_modded) in cluster.shards.iter().zip(modded) {
        server.check_world(cluster, shard, may_be_modded, vocabulary, report);
    }
}

fn may_change_generation(loading: &Loading) -> bool {
    loading.mods.iter().filter(|(_, listed)| listed.is_on()).any(|(folder, _)| {
        loading.catalog.is_none_or(|catalog| match loading.package(folder) {
            Some(package) => package.may_have(WORLDGEN_MAIN, &catalog.options.limits),
            None => catalog.calls.has_collections || is_downloaded(folder, catalog),
        })
    })
}
