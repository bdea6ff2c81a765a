//! What is wrong with a manifest, in the locale that it ran under.

use super::{
    Code, Problems,
    locate::{At, Key},
};
use crate::{
    game::manifest::{ITEM_COST, Manifest, Quoted, ROW_COST, Row, is_indexable, is_text, items, pairs},
    vm::{Result, Value},
};
use std::fmt;

const API_VERSION: f64 = 10.0;
const REQUIRED: [&str; 4] = ["name", "description", "author", "version"];
const ROWS: &str = "configuration_options";

pub(in crate::game) fn check_manifest(manifest: &mut Manifest, problems: &mut Problems) -> Result<()> {
    // What a failed script left unset is no further fault.
    if let Some(error) = &manifest.error {
        problems.add_error(error);
        return Ok(());
    }
    api_version(manifest, problems);
    flags(manifest, problems);
    field_types(manifest, problems)?;
    rows(manifest, problems)
}

fn api_version(manifest: &Manifest, problems: &mut Problems) {
    let name = manifest.api_version_name();
    let (value, at) = (manifest.global(name), At::global(name));
    let shown = Quoted(value, manifest.encoding);
    match value.as_number() {
        None if value.is_nil() => problems.add(
            Code::OldApiVersion,
            at,
            format_args!("`{name}` is not set; the game's is {API_VERSION}"),
        ),
        None => problems.add(
            Code::WrongFieldType,
            at,
            format_args!("`{name}` is {shown}, not a number, which crashes the game at start"),
        ),
        Some(version) if version < API_VERSION => problems.add(
            Code::OldApiVersion,
            at,
            format_args!("`{name}` is {shown}; the game's is {API_VERSION}"),
        ),
        Some(version) if version > API_VERSION => problems.add(
            Code::FutureApiVersion,
            at,
            format_args!("`{name}` is {shown}, and the game refuses anything above {API_VERSION}"),
        ),
        // Only a mod of the current version is asked for these.
        Some(_) => {
            for field in REQUIRED.iter().filter(|field| manifest.global(field).is_nil()) {
                let message = format_args!("`{field}` is not set, so the game refuses the mod");
                problems.add(Code::MissingField, At::File, message);
            }
        }
    }
}

fn flags(manifest: &Manifest, problems: &mut Problems) {
    if !manifest.is_dst_compatible() {
        let message = "`dst_compatible` is false, so Don't Starve Together skips the mod's code";
        problems.add(Code::NotDstCompatible, At::global("dst_compatible"), message);
    }
    if manifest.is_client_only() && manifest.global("all_clients_require_mod").is_truthy() {
        let message = "`client_only_mod` and `all_clients_require_mod` exclude each other";
        problems.add(Code::ConflictingScope, At::global("all_clients_require_mod"), message);
    }
}

/// The fields that the game uses at start without looking at their types.
fn field_types(manifest: &mut Manifest, problems: &mut Problems) -> Result<()> {
    let encoding = manifest.encoding;
    let mut crash = |subject: &str, name: &'static str, value: Value, expected: &str| {
        let value = Quoted(value, encoding);
        let message =
            format_args!("{subject}`{name}` is {value}, not {expected}, which crashes the game at start");
        problems.add(Code::WrongFieldType, At::global(name), message);
    };
    let is_wrong_table = |value: Value| value.is_truthy() && value.as_table().is_none();
    let version = manifest.global("version");
    if version.is_truthy() && !is_text(version) {
        crash("", "version", version, "a string");
    }
    for (name, value) in ["icon_atlas", "icon"].into_iter().zip(manifest.icon_names().into_iter().flatten()) {
        if !is_text(value) {
            crash("", name, value, "a string");
        }
    }
    let (dependencies, modes) = (manifest.dependencies(), manifest.global("game_modes"));
    for (name, list) in [("mod_dependencies", dependencies), ("game_modes", modes)] {
        if is_wrong_table(list) {
            crash("", name, list, "a table");
        }
    }
    if let Some(entry) = items(dependencies).find(|entry| entry.as_table().is_none()) {
        crash("an item of ", "mod_dependencies", entry, "a table");
    }
    for (_, mode) in pairs(manifest.vm(), modes, ROW_COST)? {
        let settings = manifest.field(mode, "settings");
        if mode.as_table().is_none() {
            crash("an item of ", "game_modes", mode, "a table");
        } else if manifest.field(mode, "name").is_nil() {
            crash("a `name` in ", "game_modes", Value::NIL, "a string");
        } else if is_wrong_table(settings) {
            crash("a `settings` in ", "game_modes", settings, "a table");
        }
    }
    Ok(())
}

/// A row, as messages name it and as the source is searched for it.
#[derive(Clone, Copy)]
struct Subject {
    number: usize,
    name: Quoted,
    label: Value,
}

impl Subject {
    fn at(self, inside: &[Key]) -> At {
        At::Row {
            number: self.number,
            name: Key::of(self.name.0),
            label: Key::of(self.label),
            inside: inside.into(),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.0.as_string() {
            Some(name) if !name.bytes().is_empty() => write!(out, "option {}", self.name),
            _ => write!(out, "row {}", self.number),
        }
    }
}

fn rows(manifest: &mut Manifest, problems: &mut Problems) -> Result<()> {
    let (list, encoding) = (manifest.global(ROWS), manifest.encoding);
    let (mut first_rows, mut count) =
        (hashbrown::HashMap::with_hasher(foldhash::fast::RandomState::default()), 0);
    first_rows.reserve(list.as_table().map_or(0, |list| list.items().len().min(1024)));
    for value in items(list) {
        manifest.vm().charge(ROW_COST)?;
        count += 1;
        let row = manifest.keys.row(value);
        let subject = Subject { number: count, name: Quoted(row.name, encoding), label: row.label };
        if !is_indexable(value) {
            let message = format_args!("{subject} is {}, not a table", Quoted(value, encoding));
            problems.add(Code::OptionsScreenCrash, subject.at(&[]), message);
        }
        let first = *first_rows.entry(row.name.bits()).or_insert(count);
        if row.is_shown() {
            shown_row(manifest, &row, subject, problems)?;
        }
        if !row.is_setting() {
            continue;
        }
        if row.default.is_nil() {
            let message = format_args!("{subject} has no `default`, so the options screen leaves it out");
            problems.add(Code::MissingDefault, subject.at(&[]), message);
        } else if first != count {
            let message =
                format_args!("{subject} has the same name as row {first}, and the mod reads only that one");
            problems.add(Code::DuplicateOption, subject.at(&[Key::name("name")]), message);
        }
    }
    if let Some((lost, index)) = lost_items(manifest, list, count)? {
        let message = format_args!("`{ROWS}` {}", Lost { lost, index, shown: count, what: "row" });
        problems.add(Code::LostBehindHole, At::Global(vec![Key::name(ROWS), Key::number(index)]), message);
    }
    Ok(())
}

fn shown_row(manifest: &mut Manifest, row: &Row, subject: Subject, problems: &mut Problems) -> Result<()> {
    let (keys, encoding) = (manifest.keys, manifest.encoding);
    let quoted = |value| Quoted(value, encoding);
    let at_choice = |number: f64| subject.at(&[Key::name("options"), Key::number(number)]);
    let mut crash = |at, what: fmt::Arguments| {
        problems.add(Code::OptionsScreenCrash, at, format_args!("{what}, which crashes the options screen"));
    };
    if row.options.as_table().is_none() {
        let what = format_args!("`options` of {subject} is {}, not a table", quoted(row.options));
        crash(subject.at(&[Key::name("options")]), what);
        return Ok(());
    }
    let (mut count, mut has_default, mut first_bad) = (0usize, false, None);
    for choice in items(row.options) {
        let data = keys.data(choice);
        count += 1;
        has_default |= data == row.default;
        // The screen uses the data as a table key.
        if data.is_nil() || data.as_number().is_some_and(f64::is_nan) {
            first_bad = first_bad.or(Some((count, data)));
        }
    }
    manifest.vm().charge(count.saturating_mul(ITEM_COST))?;
    let lone = items(row.options).next().filter(|_| count == 1).map(|choice| keys.choice(choice).description);
    if let Some((number, data)) = first_bad {
        crash(
            at_choice(number as f64),
            format_args!("`data` of choice {number} of {subject} is {}", quoted(data)),
        );
    } else if let Some(description) = lone.filter(|description| description.as_string().is_none()) {
        let description = quoted(description);
        crash(
            at_choice(1.0),
            format_args!("the only choice of {subject} has {description} as its `description`"),
        );
    } else if !is_text(row.shown_label()) && !keys.is_header(row) {
        let what = format_args!("the label of {subject} is {}", quoted(row.shown_label()));
        crash(subject.at(&[Key::name("label")]), what);
    }
    if !has_default && row.is_setting() {
        let message = format_args!(
            "the default of {subject}, {}, is not among its choices{}",
            quoted(row.default),
            fmt::from_fn(|out| explain_near_miss(manifest, row, out))
        );
        problems.add(Code::DefaultNotListed, subject.at(&[Key::name("default")]), message);
    }
    if let Some((lost, index)) = lost_items(manifest, row.options, count)? {
        let message = format_args!("{subject} {}", Lost { lost, index, shown: count, what: "choice" });
        problems.add(Code::LostBehindHole, at_choice(index), message);
    }
    Ok(())
}

/// Says why a choice that looks like the default is not equal to it.
fn explain_near_miss(manifest: &Manifest, row: &Row, out: &mut fmt::Formatter) -> fmt::Result {
    let mut data = items(row.options).map(|choice| manifest.keys.data(choice));
    if let Some(default) = row.default.as_number() {
        let is_near = |number: &f64| (number - default).abs() <= default.abs() * 1e-13;
        if let Some(near) = data.filter_map(Value::as_number).find(is_near) {
            return write!(out, "; the nearest is {near}");
        }
    } else if row.default.as_table().is_some() && data.any(|data| data.as_table().is_some()) {
        return out.write_str("; a table equals only itself");
    }
    Ok(())
}

/// How many tables a list has at whole-number keys that `ipairs` does not reach, and the least such key.
fn lost_items(manifest: &mut Manifest, list: Value, shown: usize) -> Result<Option<(usize, f64)>> {
    if list.as_table().is_none_or(|list| list.entries().is_empty() && list.items().len() == shown) {
        return Ok(None);
    }
    let indexes =
        pairs(manifest.vm(), list, ITEM_COST)?.filter_map(|(key, item)| item.as_table().and(key.as_number()));
    let lost = indexes.filter(|&index| index.fract() == 0.0 && (index < 1.0 || index > shown as f64));
    Ok(lost.map(|index| (1, index)).reduce(|(count, least), (_, index)| (count + 1, least.min(index))))
}

struct Lost {
    lost: usize,
    index: f64,
    shown: usize,
    what: &'static str,
}

impl fmt::Display for Lost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lost, index, shown, what } = *self;
        write!(out, "has {lost} {what}{} that the game does not show: ", if lost == 1 { "" } else { "s" })?;
        if index < 1.0 {
            write!(out, "it starts at index 1, not {index}")
        } else {
            write!(out, "it stops at the nil at index {}", shown + 1)
        }
    }
}
