//! The game's text in a user's language, from the `.po` files of an install.

use crate::{
    Error, ErrorKind, Limits, Result,
    game::{
        data::{Data, Scalar, Table, Value},
        input::Zip,
    },
};
use std::collections::{HashMap, HashSet};

/// A translation holds every line of the game, and is this many times the limit on a script.
const SIZE_FACTOR: usize = 8;
/// The least that the parser takes for a header. The game's own has a line that it would refuse.
const HEADER: &str = "msgid \"\"\nmsgstr \"Language: \\n\"\n";
const CONTEXT: &str = "msgctxt \"";

fn language(locale: &str) -> Option<&'static str> {
    Some(match locale {
        "fr" => "french",
        "es" => "spanish",
        "mex" => "spanish_mex",
        "tr" => "turkish",
        "de" => "german",
        "it" => "italian",
        "pt" => "portuguese_br",
        "pl" => "polish",
        "ru" => "russian",
        "ko" => "korean",
        "ja" => "japanese",
        "zh" | "zhr" => "chinese_s",
        "zht" => "chinese_t",
        _ => return None,
    })
}

/// `data` with each English text, NUL and name replaced by the translation of that name, or else the English.
pub fn translated(data: &Data, zip: &mut Zip, locale: &str, limits: &Limits) -> Result<Data> {
    let mut names = HashSet::new();
    relabelled(data, &mut |_, name| {
        names.insert(name.to_vec());
        Vec::new()
    });
    let limits = Limits { source: limits.source.saturating_mul(SIZE_FACTOR), ..*limits };
    let path = language(locale).map(|language| format!("scripts/languages/{language}.po"));
    let translations = match &path {
        Some(path) => zip
            .read(path, &limits)
            .and_then(|file| parse(&file.unwrap_or_default(), &names))
            .map_err(|it| it.about(path))?,
        None => HashMap::new(),
    };
    Ok(relabelled(data, &mut |english, name| {
        translations.get(name).cloned().unwrap_or_else(|| english.into())
    }))
}

fn relabelled(data: &Data, label: &mut impl FnMut(&[u8], &[u8]) -> Vec<u8>) -> Data {
    if data.is_table() {
        return Table::from_iter(data.pairs().map(|(key, value)| (key.clone(), relabelled(value, label))))
            .into();
    }
    match data.bytes().and_then(|text| Some(text.split_at(memchr::memchr(0, text)?))) {
        Some((english, name)) => Scalar::string(label(english, &name[1..])).into(),
        None => data.clone(),
    }
}

/// Only a few hundred of 80,000 entries are wanted, so only those go to the parser.
fn parse(file: &[u8], names: &HashSet<Vec<u8>>) -> Result<HashMap<Vec<u8>, Vec<u8>>> {
    let mut wanted = String::from(HEADER);
    let mut starts = memchr::memmem::find_iter(file, CONTEXT).peekable();
    while let Some(start) = starts.next() {
        let entry = &file[start..starts.peek().copied().unwrap_or(file.len())];
        if entry[CONTEXT.len()..].split(|&byte| byte == b'"').next().is_some_and(|name| names.contains(name))
        {
            wanted.push('\n');
            let entry = String::from_utf8_lossy(entry);
            entry
                .lines()
                .map(str::trim)
                .take_while(|line| is_field(line))
                .for_each(|line| wanted.extend([line, "\n"]));
        }
    }
    let catalog = polib::po_file::parse_from_reader(wanted.as_bytes())
        .map_err(|error| Error::new(ErrorKind::Syntax, error.to_string()))?;
    let translations = catalog.messages().filter_map(|message| {
        Some((message.msgctxt()?.into(), message.msgstr().ok().filter(|text| !text.is_empty())?.into()))
    });
    Ok(translations.collect())
}

/// Whether the line is a whole string, alone or after its keyword. The parser panics on a cut one.
fn is_field(line: &str) -> bool {
    let string = ["msgctxt ", "msgid ", "msgstr "].iter().find_map(|keyword| line.strip_prefix(keyword));
    string.unwrap_or(line).strip_prefix('"').is_some_and(|rest| rest.ends_with('"'))
}
