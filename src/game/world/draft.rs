//! A shard's two files while they are being edited. An error comes with the file that it is about.

use super::{
    edit::Change,
    level::{FILES, Inputs, LEVEL_DATA, Level, WORLDGEN},
    vocabulary::{Setting, Vocabulary},
    worldgen::ENABLED,
};
use crate::{
    Error, Result,
    game::{
        data::{Data, Scalar, Value},
        edit::{Edited, transform, value_of},
        sandbox::Options,
    },
};

pub struct Draft<'a> {
    /// The level before any change.
    pub level: Level,
    old: Inputs,
    wanted: Inputs,
    edited: [Edited; 2],
    vocabulary: &'a Vocabulary,
    options: &'a Options,
}

impl<'a> Draft<'a> {
    pub fn read(
        texts: [&[u8]; 2],
        game_mode: &str,
        vocabulary: &'a Vocabulary,
        options: &'a Options,
    ) -> Result<Self, (usize, Error)> {
        let mut old =
            Inputs { files: Default::default(), game_mode: game_mode.into(), encoding: options.encoding };
        for file in [LEVEL_DATA, WORLDGEN] {
            old.files[file] =
                value_of(texts[file], &options.for_kind(FILES[file])).map_err(|error| (file, error))?;
        }
        let edited = texts.map(|text| text.to_vec().into());
        Ok(Self { level: Level::of(&old, vocabulary), wanted: old.clone(), old, edited, vocabulary, options })
    }

    pub fn change(&mut self, change: &Change) -> Result<(), (usize, Error)> {
        let key = &change.key;
        let new =
            change.made(&self.wanted, self.vocabulary).map_err(|error| (self.level.place(key).0, error))?;
        let changed = (0..FILES.len()).find(|&file| new.files[file] != self.wanted.files[file]);
        let is_worldgen = self.vocabulary.setting(key).is_some_and(Setting::is_worldgen);
        if let Some(file) =
            changed.filter(|_| is_worldgen && !change.is_in_effect(&self.level, self.vocabulary))
        {
            let name = key.quoted(self.options.encoding);
            let warning = format!("{name} matters only for a new world; one that exists stays as it is");
            self.edited[file].warnings.push(warning);
        }
        self.wanted = new;
        Ok(())
    }

    /// Leaves nothing in `worldgenoverride.lua` but the preset, which then overrules the level data too.
    pub fn start_from(&mut self, preset: &str, has_world: bool) -> Result<(), (usize, Error)> {
        let enabled = Data::Nil.with(&[Scalar::string(ENABLED)], Data::TRUE);
        self.wanted.files[WORLDGEN] =
            enabled.with(&[Scalar::string("preset")], Scalar::string(preset).into());
        if let Some((file, crash)) = Level::of(&self.wanted, self.vocabulary).crashes.first() {
            return Err((*file, Error::refusal(&crash.message)));
        } else if has_world && self.wanted.files != self.old.files {
            let warning = "the preset's map matters only for a new world; the one that exists keeps its own";
            self.edited[WORLDGEN].warnings.push(warning.into());
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<[Edited; 2], (usize, Error)> {
        // `transform` runs the new text to prove that it returns this value, whose level has been computed.
        for (file, wanted) in self.wanted.files.iter().enumerate() {
            if *wanted != self.old.files[file] {
                let (source, options) = (&mut self.edited[file].source, self.options.for_kind(FILES[file]));
                *source =
                    transform(source, &options, &mut |_| Ok(wanted.clone())).map_err(|it| (file, it))?;
            }
        }
        Ok(self.edited)
    }
}
