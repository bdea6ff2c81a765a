//! What the edits of `modoverrides.lua` do to its value.
//!
//! The game applies every spelling of a mod's key, in no set order (see `key`). So a setting is
//! changed under each spelling that has it.

use super::key::{self, Folders};
use crate::{
    Encoding, Result,
    game::data::{
        Data, Scalar,
        merge::{self, Keys},
    },
};
use serde_json::Value as Json;
use std::collections::HashMap;

/// The keys of the file by the folder that they name.
struct Spellings<'a> {
    by_folder: HashMap<String, Vec<Scalar>>,
    folders: &'a Folders<'a>,
}

impl<'a> Spellings<'a> {
    fn of(file: &Data, folders: &'a Folders) -> Self {
        let mut by_folder = HashMap::<_, Vec<_>>::new();
        for (key, text) in file.pairs().filter_map(|(key, _)| Some((key, key::text(key)?))) {
            by_folder.entry(folders.named(&text)).or_default().push(key.clone());
        }
        Self { by_folder, folders }
    }

    /// The keys that a mod has, or else the one that it would get. A mistaken key that is in the file
    /// already is found as it is, so that it can be removed.
    fn keys(&self, id: &str) -> Result<Vec<Scalar>> {
        if let Some(keys) = self.by_folder.get(&self.folders.named(id)) {
            return Ok(keys.clone());
        }
        let folder = self.folders.intended(id)?;
        Ok(self.by_folder.get(&folder).cloned().unwrap_or_else(|| vec![Scalar::string(folder)]))
    }
}

pub fn switched(file: &Data, ids: &[String], folders: &Folders, is_on: bool) -> Result<Data> {
    let mut wanted = file.to_table();
    let spellings = Spellings::of(file, folders);
    let enabled = Scalar::string("enabled");
    for id in ids {
        let keys = spellings.keys(id)?;
        let has_switch = |key: &Scalar| !file.get(key).get(&enabled).is_nil();
        let home = keys.iter().rfind(|key| has_switch(key)).or(keys.last());
        // An entry that is no table crashes the game, so it becomes one.
        for key in keys
            .iter()
            .filter(|&key| has_switch(key) || Some(key) == home || file.get(key).as_table().is_none())
        {
            let mut entry = file.get(key).to_table();
            entry.set(enabled.clone(), Data::Scalar(Scalar::Boolean(is_on)));
            wanted.set(key.clone(), entry.into());
        }
    }
    Ok(wanted.into())
}

pub fn without(file: &Data, ids: &[String], folders: &Folders, warnings: &mut Vec<String>) -> Result<Data> {
    let mut wanted = file.to_table();
    let spellings = Spellings::of(file, folders);
    for id in ids {
        for key in spellings.keys(id)? {
            if file.get(&key).is_nil() {
                warnings.push(format!("{} is not listed", folders.named(id.trim())));
            }
            wanted.set(key, Data::Nil);
        }
    }
    Ok(wanted.into())
}

/// An option and its new value.
pub enum NewValue<'a> {
    Json(&'a str, &'a Json),
    Exact(Scalar, Data),
}

pub fn configured(
    file: &Data,
    id: &str,
    folders: &Folders,
    settings: &[NewValue],
    encoding: Encoding,
    warnings: &mut Vec<String>,
) -> Result<Data> {
    let keys = Spellings::of(file, folders).keys(id)?;
    let field = Scalar::string("configuration_options");
    let olds: Vec<_> = keys.iter().map(|key| file.get(key).get(&field)).collect();
    let names: Vec<_> = olds.iter().map(|old| Keys::of(old, encoding)).collect();
    let mut news: Vec<_> = olds.iter().map(|old| old.to_table()).collect();
    let home = olds.iter().rposition(|old| !old.is_nil()).unwrap_or(keys.len() - 1);
    for setting in settings {
        let key_among = |names: &Keys| match setting {
            NewValue::Json(name, _) => names.named(name),
            NewValue::Exact(name, _) => Ok(name.clone()),
        };
        let options = names.iter().map(key_among).collect::<Result<Vec<_>>>()?;
        let is_new = olds.iter().zip(&options).all(|(old, option)| old.get(option).is_nil());
        for (spelling, option) in options.into_iter().enumerate() {
            let old = olds[spelling].get(&option);
            if !old.is_nil() || (is_new && spelling == home) {
                let new = match setting {
                    NewValue::Json(_, json) => merge::replaced(old, json, encoding)?,
                    NewValue::Exact(_, value) => value.clone(),
                };
                news[spelling].set(option, new);
            }
        }
    }
    let mut wanted = file.to_table();
    for ((key, old), new) in keys.iter().zip(olds).zip(news) {
        if old.as_table().is_some() || new.pairs().next().is_some() {
            let mut entry = file.get(key).to_table();
            entry.set(field.clone(), new.into());
            wanted.set(key.clone(), entry.into());
        }
    }
    if keys.iter().all(|key| file.get(key).field("enabled").is_nil()) {
        warnings.push(format!(
            "{} is not enabled, and setting its options does not enable it",
            folders.named(id.trim())
        ));
    }
    Ok(wanted.into())
}
