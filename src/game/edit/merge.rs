//! JSON applied to Lua values, so that the types of keys and all that JSON cannot show survive.

use super::{
    data::{Data, MAX_DEPTH, Scalar, Table},
    refusal,
};
use crate::{Dialect, Encoding, Result, number};
use serde_json::Value as Json;
use std::{borrow::Cow, collections::HashMap};

/// What an object does to the members that it does not name.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Others {
    Stay,
    Go,
}

/// `old` after a merge patch.
pub fn patched(old: &Data, patch: &Json, encoding: Encoding) -> Result<Data> {
    if !patch.is_object() && !patch.is_array() {
        return Err(refusal("the patch must be an object or an array, as the file must return a table"));
    }
    convert(old, patch, Others::Stay, encoding, 0)
}

/// The value for `json`, which keeps those parts of `old` that print the same.
pub fn replaced(old: &Data, json: &Json, encoding: Encoding) -> Result<Data> {
    convert(old, json, Others::Go, encoding, 0)
}

fn convert(old: &Data, json: &Json, others: Others, encoding: Encoding, depth: usize) -> Result<Data> {
    if depth > MAX_DEPTH {
        return Err(refusal(format!("the new value nests deeper than {MAX_DEPTH} tables")));
    }
    Ok(match json {
        Json::Null => Data::Nil,
        Json::Bool(truth) => Data::Scalar(Scalar::Boolean(*truth)),
        Json::Number(number) => number.as_f64().map_or(Data::Nil, |it| Data::Scalar(Scalar::number(it))),
        Json::String(text) if prints_as(old, text, encoding) => old.clone(),
        Json::String(text) => Data::Scalar(encoded(text, encoding)?),
        Json::Array(items) => {
            let mut table = Table::default();
            for (key, item) in (1..).map(Scalar::index).zip(items) {
                let value = match old.get(&key) {
                    function @ Data::Scalar(Scalar::Opaque(_)) if item.is_null() => function.clone(),
                    old => convert(old, item, Others::Go, encoding, depth + 1)?,
                };
                table.set(key, value);
            }
            table.into()
        }
        Json::Object(members) => {
            let (mut table, keys) = (Table::default(), Keys::of(old, encoding));
            for (key, value) in old.pairs() {
                let is_hidden =
                    matches!((key, value), (Scalar::Opaque(_), _) | (_, Data::Scalar(Scalar::Opaque(_))));
                if others == Others::Stay || is_hidden {
                    table.set(key.clone(), value.clone());
                }
            }
            for (name, member) in members {
                let key = keys.named(name)?;
                let value = convert(old.get(&key), member, others, encoding, depth + 1)?;
                table.set(key, value);
            }
            table.into()
        }
    })
}

fn prints_as(value: &Data, text: &str, encoding: Encoding) -> bool {
    match (value, text) {
        (Data::Scalar(Scalar::String(bytes)), _) => encoding.decode(bytes).0 == text,
        (Data::Scalar(number), "Infinity" | "-Infinity" | "NaN") => {
            number::parse(text.as_bytes(), Dialect::Lua51)
                .is_some_and(|special| *number == Scalar::number(special))
        }
        _ => false,
    }
}

fn encoded(text: &str, encoding: Encoding) -> Result<Scalar> {
    let bytes = encoding.encode(text).map(Scalar::string);
    bytes.ok_or_else(|| refusal(format!("{text:?} cannot be written in {}", encoding.name())))
}

/// The keys of a table by the names that they have in JSON.
pub struct Keys<'a> {
    by_name: HashMap<Cow<'a, str>, &'a Scalar>,
    encoding: Encoding,
}

impl<'a> Keys<'a> {
    pub fn of(table: &'a Data, encoding: Encoding) -> Self {
        let others = table.as_table().into_iter().flat_map(|table| &table.key_names);
        let mut by_name: HashMap<_, _> =
            others.map(|(name, key)| (String::from_utf8_lossy(name), key)).collect();
        for (key, _) in table.pairs() {
            if let Scalar::String(bytes) = key {
                by_name.insert(encoding.decode(bytes).0, key);
            }
        }
        Self { by_name, encoding }
    }

    /// The key that prints as `name`. A new one is a string, unless written as `[10]` or `[true]`.
    pub fn named(&self, name: &str) -> Result<Scalar> {
        if let Some(&key) = self.by_name.get(name) {
            return Ok(key.clone());
        }
        let inside = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        match inside.and_then(|inside| serde_json::from_str(inside).ok()) {
            Some(Json::Bool(truth)) => Ok(Scalar::Boolean(truth)),
            Some(Json::Number(number)) if let Some(number) = number.as_f64() => Ok(Scalar::number(number)),
            _ => encoded(name, self.encoding),
        }
    }
}
