//! The world settings of a server's shards.

use super::{
    cluster::{Cluster, Shard},
    files::read,
    handle::Server,
    installed::{Installed, SCRIPTS},
    report::{Answer, FileError, Report},
};
use crate::{
    Result,
    game::{
        diagnostics::{Checked, Problems},
        input::Zip,
        sandbox::Options,
        world::{self, Circumstances, FILES, Inputs, Level, ShardWorld, Vocabulary, WorldOptions},
    },
};
use std::io::BufReader;

/// Everything for a form of world settings. An install that has the game's scripts gives its own, with
/// labels in `options.locale`; otherwise it is the table that comes with dstlua, which has no labels.
pub fn world_options(installed: Option<&Installed>, options: &Options) -> Result<WorldOptions, FileError> {
    vocabulary(installed, &options.locale, options).map(|vocabulary| WorldOptions::of(&vocabulary))
}

/// The text of the table that comes with dstlua, as this install would have it.
#[doc(hidden)]
pub fn world_table(installed: &Installed) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    installed.game.as_ref().ok_or("the install has no scripts.zip")?;
    Ok(world::table_of(vocabulary(Some(installed), "en", &Options::default())?.data())?)
}

pub(super) fn vocabulary(
    installed: Option<&Installed>,
    locale: &str,
    options: &Options,
) -> Result<Vocabulary, FileError> {
    let Some((installed, (files, folder))) = installed.and_then(|it| Some((it, it.game.as_ref()?))) else {
        return Ok(Vocabulary::embedded());
    };
    let path = folder.join(SCRIPTS);
    let read = || {
        let zip = Zip::open(Box::new(BufReader::new(files.open(&path)?)))?;
        // The line of an error is in one of the scripts, and means nothing in the zip.
        world::read_install(zip, installed.build(&options.limits)?.as_deref(), locale, &options.limits)
            .map_err(|it| it.flattened())
    };
    read().map(Vocabulary::new).map_err(FileError::at(&path))
}

/// If the install's cannot be read, that is a problem, and the embedded one serves.
pub(super) fn vocabulary_reporting(
    installed: Option<&Installed>,
    options: &Options,
    report: &mut Report,
) -> Vocabulary {
    vocabulary(installed, "en", options).unwrap_or_else(|FileError { path, error, .. }| {
        report.add(Checked::failed(&path, &error, options));
        Vocabulary::embedded()
    })
}

impl Server<'_> {
    /// The level that each shard gets at its next start. A file that fails is skipped, as in the game, and
    /// is among the problems.
    pub fn show_world(&self) -> Result<Answer<ShardWorld>, FileError> {
        Answer::gather(|report| {
            let cluster = &self.cluster_reporting(report)?.existing(&*self.files)?;
            let vocabulary = &vocabulary(self.installed, "en", self.options)?;
            let show = |shard: &Shard| {
                let inputs = self.judge_world(cluster, shard, report, &|inputs, problems| {
                    Level::of(inputs, vocabulary)
                        .crashes
                        .into_iter()
                        .for_each(|(file, found)| problems[file].add_found(found));
                });
                ShardWorld::of(&shard.folder, &shard.name, shard.is_master, &inputs, vocabulary)
            };
            Ok(cluster.shards.iter().map(show).collect())
        })
    }

    pub(super) fn check_world(
        &self,
        cluster: &Cluster,
        shard: &Shard,
        may_be_modded: bool,
        vocabulary: &Vocabulary,
        report: &mut Report,
    ) {
        let has_world = self.has_world(shard).unwrap_or_else(|FileError { path, error, .. }| {
            report.add(Checked::failed(&path, &error, self.options));
            false
        });
        let circumstances = Circumstances {
            secondary_name: (!shard.is_master).then_some(&shard.name),
            has_world,
            may_be_modded,
        };
        self.judge_world(cluster, shard, report, &|inputs, problems| {
            world::check(inputs, vocabulary, circumstances, problems)
        });
    }

    /// Runs a shard's two files, and reports their failures and what `judge` finds.
    fn judge_world(
        &self,
        cluster: &Cluster,
        shard: &Shard,
        report: &mut Report,
        judge: &dyn Fn(&Inputs, &mut [Problems; 2]),
    ) -> Inputs {
        let options = self.options;
        let mut inputs =
            Inputs { game_mode: cluster.game_mode.clone(), encoding: options.encoding, ..Inputs::default() };
        let mut problems = FILES.map(|_| Problems::for_server_file(options));
        let paths = FILES.map(|kind| shard.folder.join(kind.name()));
        let texts: [_; 2] = std::array::from_fn(|file| {
            let text = read(&*self.files, &paths[file], &options.limits);
            let text = text.inspect_err(|error| problems[file].add_error(error, "")).ok().flatten()?;
            _ = inputs.read(file, &text, options, &mut problems[file]);
            Some(text)
        });
        judge(&inputs, &mut problems);
        for ((problems, path), text) in problems.into_iter().zip(paths).zip(texts) {
            let file = problems.finish(&path, text.as_deref());
            if text.is_some() { report.add(file) } else { report.add_if_any(file) }
        }
        inputs
    }
}
