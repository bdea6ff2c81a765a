//! JSON applied to Lua values, so that the types of keys and all that JSON cannot show survive.

use super::{
    plain::{Data, Scalar, Table},
    value::Brief,
};
use crate::{Dialect, Encoding, Error, Result, json::MAX_DEPTH, number};
use serde_json::{Number, Value as Json};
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
        return Err(Error::refusal(
            "the patch must be an object or an array, as the file must return a table",
        ));
    }
    convert(old, patch, Others::Stay, encoding, 0)
}

/// The value for `json`, which keeps those parts of `old` that print the same.
pub fn replaced(old: &Data, json: &Json, encoding: Encoding) -> Result<Data> {
    convert(old, json, Others::Go, encoding, 0)
}

fn convert(old: &Data, json: &Json, others: Others, encoding: Encoding, depth: usize) -> Result<Data> {
    if depth > MAX_DEPTH {
        return Err(Error::refusal(format!("the new value nests deeper than {MAX_DEPTH} tables")));
    }
    Ok(match json {
        Json::Null => Data::Nil,
        Json::Bool(truth) => Data::Scalar(Scalar::Boolean(*truth)),
        Json::Number(number) => exact(number)?.into(),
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
            let mut table = Table::default();
            let keys = Keys::of(old, encoding);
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

fn exact(number: &Number) -> Result<Scalar> {
    refuse_rounding(number.to_string().as_bytes())?;
    Ok(Scalar::from_number(number.as_f64().unwrap_or_default()))
}

/// Refuses JSON that has a whole number which Lua would round, such as a Steam id. It looks at the
/// text, since a parser rounds what does not fit 64 bits before anyone can see that.
pub fn refuse_rounding(json: &[u8]) -> Result<()> {
    let mut is_in_string = false;
    let mut is_escaped = false;
    let ends_word = |&byte: &u8| {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_in_string || !(byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'+' | b'-'))
    };
    for word in json.split(ends_word).map(String::from_utf8_lossy) {
        let digits = word.strip_prefix('-').unwrap_or(&word);
        let is_long = digits.len() > f64::DIGITS as usize && digits.bytes().all(|byte| byte.is_ascii_digit());
        if is_long && digits.parse().is_ok_and(|number: f64| format!("{number:.0}") != digits) {
            let word = Brief(&word);
            return Err(Error::refusal(format_args!(
                "a Lua number cannot hold {word} exactly; put it in quotes, as the string \"{word}\""
            )));
        }
    }
    Ok(())
}

fn prints_as(value: &Data, text: &str, encoding: Encoding) -> bool {
    match (value, text) {
        (Data::Scalar(Scalar::String(bytes)), _) => encoding.decode(bytes).0 == text,
        (Data::Scalar(number), "Infinity" | "-Infinity" | "NaN") => {
            number::parse(text.as_bytes(), Dialect::Lua51)
                .is_some_and(|special| *number == Scalar::from_number(special))
        }
        _ => false,
    }
}

fn encoded(text: &str, encoding: Encoding) -> Result<Scalar> {
    let bytes = encoding.encode(text).map(Scalar::string);
    bytes.ok_or_else(|| Error::refusal(format!("{text:?} cannot be written in {}", encoding.name())))
}

/// The keys of a table by the names that they have in JSON.
pub struct Keys<'a> {
    by_name: HashMap<Cow<'a, str>, &'a Scalar>,
    encoding: Encoding,
}

impl<'a> Keys<'a> {
    pub fn of(table: &'a Data, encoding: Encoding) -> Self {
        let by_name =
            table.pairs().filter_map(|(key, _)| Some((table.key_name(key, encoding)?, key))).collect();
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
            Some(Json::Number(number)) => refuse_rounding(name.as_bytes()).and_then(|()| exact(&number)),
            _ => encoded(name, self.encoding),
        }
    }
}
