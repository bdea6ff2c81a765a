//! What a server's install has: mods, the two files beside them, and the game's own scripts.

use super::{
    cluster::{Cluster, Shard, name_of},
    files::{Files, Listing, read, unless_absent},
    report::FileError,
    script::Script,
};
use crate::{
    Error, ErrorKind, Limits, Result,
    game::{
        diagnostics::Problems,
        input::absolute,
        kind::FileKind,
        modinfo::{WORKSHOP_FOLDERS, folder_name, manifest_among},
        modoverrides::key::Folders,
        sandbox::Options,
        setup::Calls,
    },
};
use indexmap::IndexSet;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

const MODS: &str = "mods";
const DOWNLOADS: &str = "ugc_mods";
pub(super) const SCRIPTS: &str = "data/databundles/scripts.zip";
/// No real install has more, and links can make a small tree endless.
pub(super) const MAX_FOLDERS: usize = 200_000;

/// The mods that a server has. Nothing is run until a question needs it.
#[derive(Default)]
pub struct Installed {
    pub(super) packages: Vec<Package>,
    /// `dedicated_server_mods_setup.lua` and `modsettings.lua`.
    pub(super) call_files: Vec<Package>,
    /// The folder whose `dedicated_server_mods_setup.lua` is kept in step with edits.
    pub(super) setup_folder: Option<PathBuf>,
    /// The signs that it is the game's mods folder, the surest first.
    setup_claim: [bool; 4],
    /// The install, if it has the game's scripts.
    pub(super) game: Option<(Arc<dyn Files>, PathBuf)>,
}

/// A file of the install. For a mod, it is the manifest or the zip.
pub(super) struct Package {
    pub folder_name: String,
    pub path: PathBuf,
    /// The cluster and the shard that downloaded it, if it is not for all.
    owner: Option<[String; 2]>,
    contents: Contents,
}

enum Contents {
    Bytes(Vec<u8>),
    In(Arc<dyn Files>),
    /// A folder that could not be searched.
    Unreadable(Error),
}

impl Package {
    fn new(path: PathBuf, contents: Contents) -> Self {
        Self { folder_name: folder_name(&path), path, owner: None, contents }
    }

    pub fn read(&self, limits: &Limits) -> Result<Script> {
        match &self.contents {
            Contents::Bytes(bytes) => Ok(Script::unnamed(bytes.clone())),
            Contents::In(files) => Script::read_from(&**files, &self.path, limits),
            Contents::Unreadable(error) => Err(error.clone()),
        }
    }

    /// `options`, for running this as a manifest.
    pub fn options(&self, options: &Options) -> Options {
        Options { folder_name: self.folder_name.clone(), ..options.for_kind(FileKind::Manifest) }
    }

    pub fn unsearched(&self) -> Option<&Error> {
        if let Contents::Unreadable(error) = &self.contents { Some(error) } else { None }
    }

    /// Whether the mod may have this file. Of one that was given as a manifest alone, nothing is known.
    pub fn may_have(&self, name: &str, limits: &Limits) -> bool {
        let Contents::In(files) = &self.contents else { return true };
        self.read(limits).map_or(true, |script| script.may_have_file(&**files, name))
    }
}

impl Installed {
    /// An install and further folders of mods, unless neither is given.
    pub fn at(
        files: &Arc<dyn Files>,
        game: Option<&Path>,
        mods: &[&Path],
    ) -> Result<Option<Self>, FileError> {
        let mut installed = Self::default();
        game.into_iter()
            .try_for_each(|game| installed.add_game_in(files.clone(), game).map_err(FileError::at(game)))?;
        mods.iter().try_for_each(|folder| {
            installed.add_folder_in(files.clone(), folder).map_err(FileError::at(folder))
        })?;
        Ok((game.is_some() || !mods.is_empty()).then_some(installed))
    }

    /// Adds a mod by its folder's name and its manifest, as source or bytecode. Of two mods with one
    /// folder name, the first stays.
    pub fn add(&mut self, folder_name: impl Into<String>, manifest: impl Into<Vec<u8>>) {
        let folder_name = folder_name.into();
        let path = Path::new(&folder_name).join(FileKind::Manifest.name());
        self.packages.push(Package {
            folder_name,
            path,
            owner: None,
            contents: Contents::Bytes(manifest.into()),
        });
    }

    /// Adds `dedicated_server_mods_setup.lua` or `modsettings.lua`, whichever `options` names. One that
    /// fails is added all the same, so that `check` can say what comes of it.
    pub fn add_calls(&mut self, input: &[u8], options: &Options) -> Result<()> {
        let package = Package::new((&options.file_name).into(), Contents::Bytes(input.into()));
        let options = Options { profile: Some(FileKind::Setup.profile()), ..options.clone() };
        self.call_files.push(package);
        Calls::default().add(input, &options, &mut Problems::for_server_file(&options))
    }

    /// Adds the mods under `folder`, and the `dedicated_server_mods_setup.lua` and `modsettings.lua` in it.
    /// A shard sees only its own downloads among those under `ugc_mods`.
    pub fn add_folder_in(&mut self, files: Arc<dyn Files>, folder: &Path) -> Result<()> {
        self.add_mods(&files, &Listing::of(&*files, folder)?, false)
    }

    /// Adds a dedicated server's install: its `mods`, its `ugc_mods` and its `scripts.zip`.
    pub fn add_game_in(&mut self, files: Arc<dyn Files>, folder: &Path) -> Result<()> {
        Listing::of(&*files, folder)?;
        let mut is_install = false;
        for name in [MODS, DOWNLOADS] {
            let listing = unless_absent(Listing::of(&*files, &folder.join(name)));
            if let Some(listing) = listing.map_err(|error| Error::from(error).about(name))? {
                is_install = true;
                self.add_mods(&files, &listing, name == MODS)?;
            }
        }
        if unless_absent(files.open(&folder.join(SCRIPTS)))
            .map_err(|error| Error::from(error).about(SCRIPTS))?
            .is_some()
        {
            self.game = Some((files, folder.into()));
        } else if !is_install {
            let message =
                format!("this is not the game's install: it has no {MODS}, {DOWNLOADS} or {SCRIPTS}");
            return Err(Error::new(ErrorKind::Io, message));
        }
        Ok(())
    }

    fn add_mods(&mut self, files: &Arc<dyn Files>, root: &Listing, is_the_games: bool) -> Result<()> {
        let calls = [FileKind::Setup, FileKind::ModSettings]
            .map(FileKind::name)
            .into_iter()
            .filter(|name| root.has(name));
        let calls: Vec<_> =
            calls.map(|name| Package::new(root.path.join(name), Contents::In(files.clone()))).collect();
        let found = search(files, &root.path)?;
        let depth = |package: &Package| {
            package.path.strip_prefix(&root.path).map_or(0, |inside| inside.iter().count())
        };
        let is_mods_folder = is_the_games
            || !calls.is_empty()
            || found.iter().any(|it| depth(it) == 2 && it.unsearched().is_none() && !is_download(&it.path));
        let has_downloads = name_of(&root.path) == DOWNLOADS || found.iter().any(|it| is_download(&it.path));
        let claim = [is_the_games, root.has(FileKind::Setup.name()), is_mods_folder, !has_downloads];
        if claim > self.setup_claim {
            (self.setup_claim, self.setup_folder) = (claim, Some(root.path.clone()));
        }
        // In a mods folder the game looks one level down, and no further.
        let is_seen = |it: &Package| !is_mods_folder || depth(it) <= 2 || is_download(&it.path);
        self.packages.extend(
            found.into_iter().filter(is_seen).map(|it| Package { owner: owner(&it.path, &root.path), ..it }),
        );
        self.call_files.extend(calls);
        Ok(())
    }

    /// The folders that keys can name in any shard, if the install is known.
    pub(crate) fn folders(installed: Option<&Self>) -> Folders<'_> {
        Folders(installed.iter().flat_map(|it| &it.packages).map(|package| &*package.folder_name).collect())
    }

    /// The names of the clusters that have downloaded mods into this install.
    pub(super) fn clusters(&self) -> IndexSet<&str> {
        self.packages.iter().filter_map(|package| Some(&*package.owner.as_ref()?[0])).collect()
    }

    /// The mods that a shard sees, by folder name. Where the shard is only a guess, any download will do.
    pub(super) fn seen_by(&self, shard: Option<(&Cluster, &Shard)>) -> BTreeMap<&str, usize> {
        let owner =
            &shard.map(|(cluster, shard)| [name_of(&cluster.folder), shard.name.clone()]).unwrap_or_default();
        // Files that lie flat do not say which shard they are for.
        let is_guess =
            shard.is_none_or(|(cluster, shard)| !cluster.has_settings || cluster.folder == shard.folder);
        let rank = |package: &Package| match &package.owner {
            Some(own) if own == owner => Some(0),
            None => Some(1),
            Some(_) => is_guess.then_some(2),
        };
        let mut seen = BTreeMap::new();
        for wanted in 0..=2 {
            for (index, package) in
                self.packages.iter().enumerate().filter(|(_, it)| rank(it) == Some(wanted))
            {
                seen.entry(&*package.folder_name).or_insert(index);
            }
        }
        seen
    }

    /// The build that the install's `version.txt` names.
    pub(super) fn build(&self, limits: &Limits) -> Result<Option<String>> {
        let Some((files, folder)) = &self.game else { return Ok(None) };
        let version = read(&**files, &folder.join("version.txt"), limits)?;
        Ok(version.map(|bytes| String::from_utf8_lossy(&bytes).trim().into()))
    }
}

/// The mods under `root`, and the folders there that cannot be searched.
fn search(files: &Arc<dyn Files>, root: &Path) -> Result<Vec<Package>> {
    let mut found = Vec::new();
    let mut pending = vec![root.to_path_buf()];
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = pending.pop() else { return Ok(found) };
        match Listing::of(&**files, &folder) {
            Ok(listing) => match manifest_among(listing.names()) {
                Some(name) => found.push(Package::new(folder.join(name), Contents::In(files.clone()))),
                None => pending.extend(listing.folders().collect::<Vec<_>>().into_iter().rev()),
            },
            Err(error) => {
                let package =
                    Package::new(folder.join(FileKind::Manifest.name()), Contents::Unreadable(error.into()));
                found.push(package);
            }
        }
    }
    Err(too_many_folders())
}

pub(super) fn too_many_folders() -> Error {
    Error::new(ErrorKind::Limit, format!("there are more than {MAX_FOLDERS} folders under this one"))
}

/// Whether the manifest is at `322330/ID/`.
fn is_download(manifest: &Path) -> bool {
    absolute(manifest).iter().nth_back(2).is_some_and(|name| WORKSHOP_FOLDERS.iter().any(|app| name == *app))
}

/// The cluster and the shard of `ugc_mods/CLUSTER/SHARD/content/322330/ID/modinfo.lua`, unless `root` already
/// picks the shard. `root` may stand for `ugc_mods` under any name.
fn owner(manifest: &Path, root: &Path) -> Option<[String; 2]> {
    let [manifest, root] = [manifest, root].map(absolute);
    let [shard, cluster, downloads] = [4, 5, 6].map(|up| manifest.ancestors().nth(up));
    let (shard, cluster, downloads) = (shard?, cluster?, downloads?);
    let is_owned = is_download(&manifest)
        && manifest.ancestors().nth(3)?.ends_with("content")
        && !root.starts_with(shard)
        && (downloads.ends_with(DOWNLOADS) || (downloads == root && !cluster.ends_with("steamapps")));
    is_owned.then(|| [cluster, shard].map(name_of))
}
