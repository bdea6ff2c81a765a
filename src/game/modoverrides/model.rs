//! What `modoverrides.lua` asks for, read as the server reads it, and what is wrong with its form.

use super::key::{self, Folders};
use crate::{
    Encoding, Result,
    game::{
        data::{Brief, Data, Quoted, Scalar, Value},
        diagnostics::{Code, Problems, Suggestions, result_of},
        kind::FileKind,
        sandbox::Options,
        source::At,
    },
};
use indexmap::IndexMap;

const ENABLED: &str = "enabled";
const SETTINGS: &str = "configuration_options";
const NO_MODS: &str = "the server starts with no mods";

/// Each mod once, by its folder and in the file's order.
#[derive(Default)]
pub struct Overrides(pub IndexMap<String, Entry>);

pub struct Entry {
    /// The key as written; the first, if the mod has several.
    pub key: String,
    pub at: At,
    /// `None` if the file leaves the mod as it is, which on a dedicated server is off.
    pub enabled: Option<bool>,
    /// By the option's name. Under several spellings of the mod's key, the last is taken.
    pub settings: IndexMap<Scalar, Setting>,
    /// A `configuration_options` that is no table.
    pub bad_settings: Option<Setting>,
}

pub struct Setting {
    pub value: Data,
    pub at: At,
}

impl Entry {
    pub fn new(key: String, at: At) -> Self {
        Self { key, at, enabled: None, settings: IndexMap::new(), bad_settings: None }
    }
}

impl Overrides {
    /// Runs the file. A failure is among the problems too.
    pub fn read(input: &[u8], options: &Options, folders: &Folders, problems: &mut Problems) -> Result<Self> {
        let file = result_of(input, &options.for_kind(FileKind::ModOverrides), NO_MODS, problems)?;
        let encoding = options.encoding;
        if file.is_nil() {
            problems.add(
                Code::ReturnsNothing,
                At::RETURN,
                format_args!("the file returns nothing, so {NO_MODS}; write `return` before its table"),
            );
        } else if !file.is_table() {
            let message =
                format_args!("the file returns {}, not a table, so {NO_MODS}", file.quoted(encoding));
            problems.add(Code::NotATable, At::RETURN, message);
        }
        let mut overrides = Self::default();
        let fields = Suggestions::of([ENABLED, SETTINGS].into_iter());
        for (key, value) in
            file.pairs().filter(|(key, _)| key.bytes() != Some(key::CLIENT_MODS_DISABLED.as_bytes()))
        {
            let at = At::Returned(vec![key.clone()]);
            let shown = key.quoted(encoding);
            if !value.is_indexable() {
                let value = value.quoted(encoding);
                let message = format_args!(
                    "the entry of {shown} is {value}, which crashes the server; write `{{ enabled = true }}`"
                );
                problems.add_fatal(Code::BadEntry, at, message);
                continue;
            }
            let Some(text) = key::text(key) else {
                if [ENABLED, SETTINGS].iter().any(|field| !value.field(field).is_nil()) {
                    let message =
                        format_args!("a key is {shown}, which crashes the server; name the mod's folder");
                    problems.add_fatal(Code::BadEntry, at, message);
                } else {
                    problems.add(
                        Code::IgnoredField,
                        at,
                        format_args!("a key is {shown}, which names no mod"),
                    );
                }
                continue;
            };
            let known = overrides.0.entry(folders.named(&text)).and_modify(|first| {
                let first = Brief(&first.key);
                let message = format_args!(
                    "{shown} and \"{first}\" name the same mod, and the server applies them in no fixed order; keep one"
                );
                problems.add(Code::DuplicateKey, at.clone(), message);
            });
            let entry = known.or_insert_with(|| Entry::new(text, at));
            EntryReader { key, shown, encoding, fields: &fields, problems }.read(value, entry);
        }
        Ok(overrides)
    }
}

struct EntryReader<'a> {
    key: &'a Scalar,
    shown: Quoted<'a>,
    encoding: Encoding,
    fields: &'a Suggestions,
    problems: &'a mut Problems,
}

impl EntryReader<'_> {
    fn read(self, table: &Data, entry: &mut Entry) {
        let Self { key, shown, encoding, fields, problems } = self;
        let at =
            |inside: &[&Scalar]| At::Returned([key].iter().chain(inside).map(|&key| key.clone()).collect());
        for (name, value) in table.pairs() {
            match name.bytes() {
                Some(b"enabled") => {
                    entry.enabled = Some(value.is_truthy());
                    if value.is_truthy() && *value != Data::TRUE {
                        let value = value.quoted(encoding);
                        let message = format_args!(
                            "`{ENABLED}` of {shown} is {value}, which turns the mod on; write `true` or `false`"
                        );
                        problems.add(Code::EnabledNotBoolean, at(&[name]), message);
                    }
                }
                Some(b"configuration_options") if value.is_table() => {
                    for (option, value) in value.pairs() {
                        entry.settings.insert(
                            option.clone(),
                            Setting { value: value.clone(), at: at(&[name, option]) },
                        );
                    }
                }
                Some(b"configuration_options") => {
                    entry.bad_settings = Some(Setting { value: value.clone(), at: at(&[name]) });
                }
                _ => {
                    let text = String::from_utf8_lossy(name.bytes().unwrap_or_default());
                    let message = format_args!(
                        "{shown} has the field {}, but the server reads only `{ENABLED}` and `{SETTINGS}`{}",
                        name.quoted(encoding),
                        fields.hint(&text)
                    );
                    problems.add(Code::IgnoredField, at(&[name]), message);
                }
            }
        }
        if table.field(ENABLED).is_nil() {
            let message = format_args!(
                "the entry of {shown} has no `{ENABLED}`, so it does not turn the mod on; add `{ENABLED} = true`"
            );
            problems.add(Code::EnabledMissing, at(&[]), message);
        }
    }
}
