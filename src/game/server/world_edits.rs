//! Edits of a server's world settings: which shards each goes to.

use super::{
    cluster::{Cluster, Shard},
    handle::Server,
    plan::Plan,
    report::FileError,
    worlds::vocabulary,
};
use crate::{
    Advice, Error, Result,
    game::{
        data::Brief,
        world::{Change, Draft, FILES, Vocabulary},
    },
};
use serde_json::{Map, Value as Json};

type Drafts<'a> = [(&'a Shard, Draft<'a>)];

impl<'a> Server<'a> {
    /// Gives world settings new values, each where it takes effect and in the shards that it applies to.
    /// `null` takes a key out of the files. Unless `is_forced`, a key or a value that the game does not
    /// have is refused, and so is one that applies to none of the shards. A value that is in effect already is
    /// never refused, so what [`Server::show_world`] gave can be saved again.
    pub fn set_world(&self, values: &Map<String, Json>, is_forced: bool) -> Result<Plan<'a>, FileError> {
        let (path, encoding) = (self.path, self.options.encoding);
        let changes = values.iter().map(|(name, json)| Change::of(name, json, encoding));
        let changes = changes.collect::<Result<Vec<_>>>().map_err(FileError::at(path))?;
        self.world_plan(self.editable()?, move |drafts, vocabulary| {
            for change in &changes {
                let applies = |(shard, draft): &(&Shard, Draft)| {
                    change.applies(&draft.level, shard.is_master, vocabulary)
                };
                let has_place = drafts.iter().any(applies);
                let mistake = change.mistake(has_place, vocabulary, encoding).filter(|_| !is_forced);
                for (shard, draft) in drafts.iter_mut().filter(|it| !has_place || applies(it)) {
                    match &mistake {
                        None => draft.change(change).map_err(in_shard(shard))?,
                        Some(_) if change.is_in_effect(&draft.level, vocabulary) => {}
                        Some(mistake) => return Err(FileError::at(path)(mistake.clone())),
                    }
                }
            }
            Ok(())
        })
    }

    /// Starts the world settings afresh from a preset: in the one shard that was asked for, or else in those
    /// that have the preset's location. Unless `is_forced`, one that the game does not have is refused.
    pub fn set_world_preset(&self, id: &str, is_forced: bool) -> Result<Plan<'a>, FileError> {
        let (server, id) = (self.clone(), id.to_owned());
        let cluster = self.editable()?;
        let is_alone = !cluster.is_whole || cluster.shards.iter().any(|shard| shard.folder == cluster.folder);
        self.world_plan(cluster, move |drafts, vocabulary| {
            let refused = FileError::at::<Error>(server.path);
            let shown = Brief(&id);
            let location = vocabulary.preset_named(id.as_bytes()).map(|preset| preset.field("location"));
            if location.is_none() && !is_forced {
                let hint = vocabulary.suggest_presets().hint(&id).to_string();
                let error = Error::refusal(format_args!("the game has no preset \"{shown}\"{hint}"));
                return Err(refused(error.with_advice(Advice::Force)));
            }
            // A second shard that has no level yet is more likely to become caves than a second forest.
            let suits = |(shard, Draft { level, .. }): &(&Shard, Draft)| {
                is_alone || (location == Some(level.location()) && (shard.is_master || level.is_chosen()))
            };
            if !drafts.iter().any(suits) {
                return Err(refused(Error::refusal(format_args!(
                    "no shard is known to have the location of \"{shown}\"; name the folder of the one that is to get it"
                ))));
            }
            for (shard, draft) in drafts.iter_mut().filter(|it| suits(it)) {
                draft.start_from(&id, server.has_world(shard).unwrap_or(true)).map_err(in_shard(shard))?;
            }
            Ok(())
        })
    }

    fn world_plan(
        &self,
        cluster: Cluster,
        edit: impl Fn(&mut Drafts, &Vocabulary) -> Result<(), FileError> + 'a,
    ) -> Result<Plan<'a>, FileError> {
        let options = self.options;
        let cluster = cluster.existing(&*self.files)?;
        cluster.unreadable_settings.first().cloned().map_or(Ok(()), Err)?;
        let vocabulary = vocabulary(self.installed, "en", options)?;
        let paths = cluster.shards.iter().flat_map(|shard| FILES.map(|kind| shard.folder.join(kind.name())));
        Ok(Plan::new(paths.collect(), options, move |texts| {
            let mut drafts = Vec::new();
            for (shard, texts) in cluster.shards.iter().zip(texts.as_chunks().0) {
                let draft = Draft::read(*texts, &cluster.game_mode, &vocabulary, options);
                drafts.push((shard, draft.map_err(in_shard(shard))?));
            }
            edit(&mut drafts, &vocabulary)?;
            let edited = drafts.into_iter().map(|(shard, draft)| draft.finish().map_err(in_shard(shard)));
            Ok(edited.collect::<Result<Vec<_>, _>>()?.into_flattened())
        }))
    }
}

fn in_shard(shard: &Shard) -> impl Fn((usize, Error)) -> FileError {
    |(file, error)| FileError::at(&shard.folder.join(FILES[file].name()))(error)
}
