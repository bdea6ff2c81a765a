//! What is wrong with a manifest, in the locale that it ran under.

use super::{
    crashes::{self, API_VERSION},
    info::Scope,
    manifest::{Manifest, ROWS, Row},
};
use crate::{
    Result,
    game::{
        data::{ITEM_COST, Quoted, ROW_COST, Reader, Scalar, Value, View},
        diagnostics::{Code, Problems},
        source::At,
    },
};
use std::fmt;

const REQUIRED: [&str; 4] = ["name", "description", "author", "version"];

/// Judges a mod by itself, as if it were enabled.
pub fn check(manifest: &Manifest, problems: &mut Problems) -> Result<()> {
    acceptance(manifest, problems);
    crashes::of_fields(manifest)?.into_iter().for_each(|(_, found)| problems.add_found(found));
    if manifest.scope() == Scope::Everyone {
        let mut found = crashes::of_rows(&manifest.reader, manifest.global(ROWS), crashes::at_row)?;
        // A row that is no table has no name either, and one problem will do.
        found.pop().into_iter().for_each(|(_, found)| problems.add_found(found));
    }
    // What a failed script left unfinished is no further fault.
    if manifest.error.is_some() {
        return Ok(());
    }
    flags(manifest, problems);
    rows(manifest, problems)
}

/// Whether the game refuses a manifest with this problem, or crashes on it at start.
pub fn stops_loading(code: Code) -> bool {
    code.severity() == crate::game::diagnostics::Severity::Error
        && !matches!(code, Code::OptionsScreenCrash | Code::BadRow)
}

/// Why the game would mark the mod as failed, or as outdated.
pub fn acceptance(manifest: &Manifest, problems: &mut Problems) {
    if let Some(error) = manifest.error {
        return problems.add_error(error, "");
    }
    let name = manifest.api_version_name();
    let value = manifest.global(name);
    let at = At::global(name);
    let shown = manifest.reader.quoted(value);
    match value.number() {
        None if value.is_nil() => {
            problems.add(
                Code::OldApiVersion,
                at,
                format_args!(
                    "`{name}` is not set, so the game marks the mod as outdated; set it to {API_VERSION}"
                ),
            );
        }
        None => {}
        Some(version) if version < API_VERSION => {
            problems.add(
                Code::OldApiVersion,
                at,
                format_args!(
                    "`{name}` is {shown}, so the game marks the mod as outdated; set it to {API_VERSION}"
                ),
            );
        }
        Some(version) if version > API_VERSION => problems.add(
            Code::FutureApiVersion,
            at,
            format_args!("`{name}` is {shown}, so the game refuses the mod; set it to {API_VERSION}"),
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
    if manifest.scope() == Scope::Client && manifest.global("all_clients_require_mod").is_truthy() {
        let message = "`client_only_mod` and `all_clients_require_mod` exclude each other, and the game warns of it; remove one";
        problems.add(Code::ConflictingScope, At::global("all_clients_require_mod"), message);
    }
}

/// A row, as messages name it and as the source is searched for it.
struct Subject<'a, 'vm> {
    number: usize,
    row: &'a Row<'vm>,
    reader: &'a Reader<'vm>,
}

impl Subject<'_, '_> {
    /// `inside` is a field of the row, and perhaps the number of a choice.
    fn at(&self, field: &str, choice: Option<f64>) -> At {
        let field = Some(field).filter(|field| !field.is_empty()).map(Scalar::string);
        At::Row {
            list: ROWS,
            key: Scalar::index(self.number),
            name: At::key(self.row.name),
            label: At::key(self.row.label),
            inside: field.into_iter().chain(choice.map(Scalar::from_number)).collect(),
        }
    }
}

impl fmt::Display for Subject<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.row.name.bytes() {
            Some([_, ..]) => write!(out, "option {}", self.reader.quoted(self.row.name)),
            _ => write!(out, "row {}", self.number),
        }
    }
}

fn rows(manifest: &Manifest, problems: &mut Problems) -> Result<()> {
    let Manifest { reader, keys, .. } = manifest;
    let list = manifest.global(ROWS);
    let expected = list.as_table().map_or(0, |list| list.array_size().min(1024));
    let mut first_rows =
        hashbrown::HashMap::with_capacity_and_hasher(expected, foldhash::fast::RandomState::default());
    let mut count = 0;
    for value in list.items() {
        reader.charge(ROW_COST)?;
        count += 1;
        let row = &keys.row(value);
        let subject = &Subject { number: count, row, reader };
        if !value.is_indexable() {
            let message = format_args!(
                "{subject} is {}, not a table, which crashes the options screen",
                reader.quoted(value)
            );
            problems.add(Code::OptionsScreenCrash, subject.at("", None), message);
        }
        let first = *first_rows.entry(row.name.identity()).or_insert(count);
        if row.is_shown() {
            shown_row(manifest, subject, problems)?;
        }
        if !row.is_setting() {
            continue;
        }
        if row.default.is_nil() {
            let message = format_args!("{subject} has no `default`, so the options screen leaves it out");
            problems.add(Code::MissingDefault, subject.at("", None), message);
        } else if first != count {
            let message = format_args!(
                "{subject} has the same name as row {first}, and the mod reads only that one; rename one of them"
            );
            problems.add(Code::DuplicateOption, subject.at("name", None), message);
        }
    }
    if let Some(lost) = Lost::in_list(reader, list, count, "row")? {
        let at = crashes::at_row(Scalar::from_number(lost.index));
        problems.add(Code::LostBehindHole, at, format_args!("`{ROWS}` {lost}"));
    }
    Ok(())
}

fn shown_row<'vm>(
    manifest: &Manifest<'vm>,
    subject: &Subject<'_, 'vm>,
    problems: &mut Problems,
) -> Result<()> {
    let Manifest { reader, keys, .. } = manifest;
    let row = subject.row;
    let quoted = |value| -> Quoted { reader.quoted(value) };
    let mut crash = |at, what: fmt::Arguments| {
        problems.add(Code::OptionsScreenCrash, at, format_args!("{what}, which crashes the options screen"));
    };
    if !row.options.is_table() {
        crash(
            subject.at("options", None),
            format_args!("`options` of {subject} is {}, not a table", quoted(row.options)),
        );
        return Ok(());
    }
    let mut count = 0usize;
    let mut has_default = false;
    let mut first_bad = None;
    for data in row.options.items().map(|choice| choice.get(keys.data)) {
        count += 1;
        has_default |= data == row.default;
        // The screen uses the data as a table key.
        if !data.is_key() {
            first_bad = first_bad.or(Some((count, data)));
        }
    }
    reader.charge(count.saturating_mul(ITEM_COST))?;
    let lone = row.options.items().next().filter(|_| count == 1).map(|choice| choice.get(keys.description));
    if let Some((number, data)) = first_bad {
        let what = format_args!("`data` of choice {number} of {subject} is {}", quoted(data));
        crash(subject.at("options", Some(number as f64)), what);
    } else if let Some(description) = lone.filter(|description| description.bytes().is_none()) {
        let what =
            format_args!("the only choice of {subject} has {} as its `description`", quoted(description));
        crash(subject.at("options", Some(1.0)), what);
    } else if !row.shown_label().is_text() && !keys.is_header(row) {
        crash(
            subject.at("label", None),
            format_args!("the label of {subject} is {}", quoted(row.shown_label())),
        );
    }
    if !has_default && row.is_setting() {
        let message = format_args!(
            "the default of {subject}, {}, is not among its choices, so the options screen cannot show it{}",
            quoted(row.default),
            fmt::from_fn(|out| explain_near_miss(manifest, row, out))
        );
        problems.add(Code::DefaultNotListed, subject.at("default", None), message);
    }
    if let Some(lost) = Lost::in_list(reader, row.options, count, "choice")? {
        problems.add(
            Code::LostBehindHole,
            subject.at("options", Some(lost.index)),
            format_args!("{subject} {lost}"),
        );
    }
    Ok(())
}

/// Says why a choice that looks like the default is not equal to it.
fn explain_near_miss<'vm>(manifest: &Manifest<'vm>, row: &Row<'vm>, out: &mut fmt::Formatter) -> fmt::Result {
    let mut data = row.options.items().map(|choice| choice.get(manifest.keys.data));
    if let Some(default) = row.default.number() {
        let is_near = |number: &f64| (number - default).abs() <= default.abs() * 1e-13;
        if let Some(near) = data.filter_map(Value::number).find(is_near) {
            return write!(out, "; the nearest is {near}");
        }
    } else if row.default.is_table() && data.any(Value::is_table) {
        return out.write_str("; a table equals only itself");
    }
    Ok(())
}

/// The tables that a list has at whole-number keys which `ipairs` does not reach.
struct Lost {
    count: usize,
    /// The least such key.
    index: f64,
    shown: usize,
    what: &'static str,
}

impl Lost {
    fn in_list<'vm>(
        reader: &Reader<'vm>,
        list: View<'vm>,
        shown: usize,
        what: &'static str,
    ) -> Result<Option<Self>> {
        if list.as_table().is_none_or(|list| list.slots() == shown) {
            return Ok(None);
        }
        let indexes =
            reader.pairs(list, ITEM_COST)?.filter_map(|(key, item)| item.as_table().and(key.number()));
        let lost = indexes.filter(|&index| index.fract() == 0.0 && (index < 1.0 || index > shown as f64));
        let (count, index) =
            lost.fold((0, f64::INFINITY), |(count, least), index| (count + 1, least.min(index)));
        Ok((count > 0).then_some(Self { count, index, shown, what }))
    }
}

impl fmt::Display for Lost {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { count, index, shown, what } = *self;
        write!(out, "has {count} {what}{} that the game does not show: ", if count == 1 { "" } else { "s" })?;
        if index < 1.0 {
            write!(out, "it starts at index 1, not {index}")
        } else {
            write!(out, "it stops at the nil at index {}", shown + 1)
        }
    }
}
