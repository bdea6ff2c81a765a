//! "Did you mean", in time that does not grow with the number of names.

use crate::game::data::Brief;
use std::{collections::HashMap, fmt};

/// Longer names, and names past this many, are not suggested.
const MAX_LENGTH: usize = 64;
const MAX_NAMES: usize = 20_000;
/// In a shorter name, any slip but a swap makes another word.
const MIN_LENGTH: usize = 4;

/// Names, under each spelling that leaves out one character. Two names one slip apart (a character
/// added, dropped, changed or swapped) share such a spelling. Case and punctuation do not count.
#[derive(Default)]
pub struct Suggestions {
    names: Vec<String>,
    exact: HashMap<String, usize>,
    shortened: HashMap<String, usize>,
}

impl Suggestions {
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self::new(names.map(|name| (name, name)))
    }

    /// Takes pairs of what someone might write, and the name to suggest for it.
    pub fn new<'a>(pairs: impl Iterator<Item = (impl AsRef<str>, &'a str)>) -> Self {
        let mut suggestions = Self::default();
        let short = pairs.filter(|(written, name)| written.as_ref().len().max(name.len()) <= MAX_LENGTH);
        for (index, (written, name)) in short.take(MAX_NAMES).enumerate() {
            let plain = plain(written.as_ref());
            shortenings(&plain)
                .into_iter()
                .for_each(|spelling| _ = suggestions.shortened.entry(spelling).or_insert(index));
            suggestions.exact.entry(plain).or_insert(index);
            suggestions.names.push(name.into());
        }
        suggestions
    }

    /// The end of a message about `written`, which is empty if no name is near.
    pub fn hint(&self, written: &str) -> impl fmt::Display {
        fmt::from_fn(move |out| match self.nearest(written) {
            Some(name) => write!(out, "; did you mean \"{}\"?", Brief(name)),
            None => Ok(()),
        })
    }

    pub fn nearest(&self, written: &str) -> Option<&str> {
        let plain =
            Some(written).filter(|it| it.len() <= MAX_LENGTH).map(plain).filter(|it| !it.is_empty())?;
        let index = (self.exact.get(&plain).or_else(|| self.shortened.get(&plain)))
            .or_else(|| shortenings(&plain).iter().find_map(|spelling| self.exact.get(spelling)))
            .or_else(|| shortenings(&plain).iter().find_map(|spelling| self.shortened.get(spelling)))?;
        Some(&self.names[*index])
    }
}

fn plain(name: &str) -> String {
    name.chars().filter(|character| character.is_alphanumeric()).map(|it| it.to_ascii_lowercase()).collect()
}

fn shortenings(name: &str) -> Vec<String> {
    let mut characters: Vec<_> = name.chars().collect();
    if characters.len() < MIN_LENGTH {
        // No name has this mark, so such a spelling matches only the same letters in another order.
        characters.sort_unstable();
        return vec![characters.into_iter().chain(['*']).collect()];
    }
    name.char_indices()
        .map(|(at, character)| [&name[..at], &name[at + character.len_utf8()..]].concat())
        .collect()
}
