//! Makes an [`Info`] of a manifest.

use super::{
    folder::workshop_id,
    icon::{HasFile, find_icon},
    info::{Choice, GameMode, Info, OptionRow, RowKind},
    manifest::{Manifest, ROWS, Ran},
    rules,
};
use crate::{
    Encoding, Error, ErrorKind, Limit, Result,
    game::{
        data::{Data, ITEM_COST, Json, ROW_COST, Value, View},
        diagnostics::Problems,
        sandbox::{Options, Output, check_decoded_size},
    },
    json,
};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;
use std::{borrow::Cow, path::Path};

const SCHEMA: u32 = 1;

/// Runs a manifest, as source or bytecode, and gives what the game would make of it. A manifest that
/// fails still has an answer, with `loads` false; the errors are a limit and damaged bytecode.
/// Without the mod's files there is no icon.
///
/// ```
/// use dstlua::game::{self, Options};
///
/// let info = game::info(b"name = 'Lantern'  version = ' 1.0B '  client_only_mod = true", &Options::default())?;
/// assert_eq!((info.loads, &*info.version, info.scope), (true, "1.0b", game::Scope::Client));
/// # Ok::<(), dstlua::Error>(())
/// ```
pub fn info(input: &[u8], options: &Options) -> Result<Info> {
    describe(input, options, &|_| false)
}

/// [`info`] as JSON, which is quicker than serializing the structs.
pub fn info_json(input: &[u8], options: &Options) -> Result<Output> {
    describe_json(input, options, &|_| false)
}

pub fn describe(input: &[u8], options: &Options, has_file: HasFile) -> Result<Info> {
    Ok(read(&answerable(input, options)?.manifest(), input, options, has_file)?.0)
}

pub fn describe_json(input: &[u8], options: &Options, has_file: HasFile) -> Result<Output> {
    let mut json = Vec::new();
    let warnings = write_info(&answerable(input, options)?, input, options, has_file, &mut json)?;
    Ok(Output { json, warnings })
}

fn answerable(input: &[u8], options: &Options) -> Result<Ran> {
    let mut ran = Ran::new(input, options);
    ran.error.take_if(|it| matches!(it.kind(), ErrorKind::Limit | ErrorKind::Bytecode)).map_or(Ok(ran), Err)
}

/// Adds the JSON to `out` and gives its warnings. If that reaches a limit, nothing is added.
pub fn write_info(
    ran: &Ran,
    input: &[u8],
    options: &Options,
    has_file: HasFile,
    out: &mut Vec<u8>,
) -> Result<Vec<String>> {
    let (info, warnings) = read::<Cow<str>, Leaf>(&ran.manifest(), input, options, has_file)?;
    let start = out.len();
    if !json::serialize_within(&info, options.indent, options.limits.output, out) {
        return Err(Error::past(Limit::Output, &options.limits));
    } else if options.is_decoded {
        check_decoded_size(&out[start..], &options.limits).inspect_err(|_| out.truncate(start))?;
    }
    Ok(warnings)
}

/// A value of any type. Most are strings or simpler, and need no copy.
enum Leaf<'vm> {
    Text(Cow<'vm, str>),
    Other(Data, Encoding),
}

impl Serialize for Leaf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Text(text) => serializer.serialize_str(text),
            Self::Other(data, encoding) => Json(data, *encoding).serialize(serializer),
        }
    }
}

trait FromLeaf<'vm> {
    fn from_leaf(leaf: Leaf<'vm>) -> Self;
}

impl<'vm> FromLeaf<'vm> for Leaf<'vm> {
    fn from_leaf(leaf: Self) -> Self {
        leaf
    }
}

impl FromLeaf<'_> for Box<RawValue> {
    fn from_leaf(leaf: Leaf) -> Self {
        serde_json::value::to_raw_value(&leaf).expect("the names of members are strings")
    }
}

fn read<'vm, Text: From<Cow<'vm, str>>, Any: FromLeaf<'vm>>(
    manifest: &Manifest<'vm>,
    input: &[u8],
    options: &Options,
    has_file: HasFile,
) -> Result<(Info<Text, Any>, Vec<String>)> {
    let reader = &manifest.reader;
    let mut problems = Problems::for_manifest(options);
    rules::check(manifest, &mut problems)?;
    let problems: Vec<_> =
        problems.locate(Path::new(""), input).into_iter().map(|found| found.problem).collect();
    let mut notes = Notes { manifest, options, warnings: Vec::new(), has_warned_of: [false; 2] };
    let mut text = |name| notes.about(name, |value| manifest.text(value));
    let [name, description, author] = [text("name")?, text("description")?, text("author")?];
    let version = notes.about("version", |value| manifest.version(value))?;
    let info = Info {
        schema: SCHEMA,
        folder_name: options.folder_name.clone(),
        workshop_id: workshop_id(&options.folder_name).map(String::from),
        locale: options.locale.clone(),
        loads: !problems.iter().any(|problem| rules::stops_loading(problem.code)),
        problems,
        name,
        description,
        author,
        version_compatible: notes.about("version_compatible", |value| {
            if value.bytes().is_some() { manifest.version(value) } else { Ok(version.clone()) }
        })?,
        version,
        api_version: manifest.global(manifest.api_version_name()).number().filter(|it| it.is_finite()),
        priority: manifest.priority(),
        scope: manifest.scope(),
        dst_compatible: manifest.is_dst_compatible(),
        tags: notes.about("server_filter_tags", |tags| {
            let tags = reader.pairs(tags, ROW_COST)?.filter(|(_, tag)| tag.is_text());
            tags.map(|(_, tag)| manifest.text(tag)).collect()
        })?,
        icon: find_icon(manifest, has_file),
        dependencies: notes.about("mod_dependencies", |_| manifest.dependencies())?,
        game_modes: notes.about("game_modes", |modes| {
            let modes = reader.pairs(modes, ROW_COST)?.filter(|(_, mode)| mode.is_table());
            modes.map(|(_, mode)| game_mode(manifest, mode)).collect()
        })?,
        configuration_options: notes
            .about(ROWS, |rows| listed(manifest, rows, |row| option_row(manifest, row)))?,
    };
    Ok((info, notes.warnings))
}

/// Words the first loss of each kind, with the global that it is in.
struct Notes<'a, 'vm> {
    manifest: &'a Manifest<'vm>,
    options: &'a Options,
    warnings: Vec<String>,
    has_warned_of: [bool; 2],
}

impl<'vm> Notes<'_, 'vm> {
    fn about<T>(&mut self, name: &str, read: impl FnOnce(View<'vm>) -> Result<T>) -> Result<T> {
        let value = read(self.manifest.global(name))?;
        let reader = &self.manifest.reader;
        let losses = [reader.has_bad_text.get(), reader.cycles.get() > 0];
        let known = std::mem::replace(&mut self.has_warned_of, losses);
        if losses[0] && !known[0] {
            self.warnings.push(reader.encoding.warning(&format!("text in `{name}`"), self.options.spelling));
        }
        if losses[1] && !known[1] {
            self.warnings.push(format!("`{name}` holds a table inside itself, which is written as null"));
        }
        Ok(value)
    }
}

/// The items of `list`, each paid for.
#[inline]
fn listed<'vm, T>(
    manifest: &Manifest<'vm>,
    list: View<'vm>,
    mut read: impl FnMut(View<'vm>) -> Result<T>,
) -> Result<Vec<T>> {
    let count = list.items().count();
    manifest.reader.charge(count.saturating_mul(ITEM_COST))?;
    manifest.reader.keep(count.saturating_mul(size_of::<T>()))?;
    let mut items = Vec::with_capacity(count);
    for item in list.items() {
        items.push(read(item)?);
    }
    Ok(items)
}

#[inline]
fn any<'vm, Any: FromLeaf<'vm>>(Manifest { reader, .. }: &Manifest<'vm>, value: View<'vm>) -> Result<Any> {
    Ok(Any::from_leaf(match value.bytes() {
        Some(bytes) => Leaf::Text(reader.decode(bytes)?),
        None => Leaf::Other(reader.copy(value)?, reader.encoding),
    }))
}

fn game_mode<'vm, Any: FromLeaf<'vm>>(manifest: &Manifest<'vm>, mode: View<'vm>) -> Result<GameMode<Any>> {
    let reader = &manifest.reader;
    reader.keep(size_of::<GameMode<Any>>())?;
    let text = |name| manifest.text(reader.field(mode, name));
    let settings = reader.copy(reader.field(mode, "settings"))?;
    let settings = settings
        .to_object(reader.encoding, |value| Any::from_leaf(Leaf::Other(value.clone(), reader.encoding)));
    Ok(GameMode { name: text("name")?, label: text("label")?, description: text("description")?, settings })
}

fn option_row<'vm, Text: From<Cow<'vm, str>>, Any: FromLeaf<'vm>>(
    manifest: &Manifest<'vm>,
    value: View<'vm>,
) -> Result<OptionRow<Text, Any>> {
    let Manifest { reader, keys, .. } = manifest;
    let row = keys.row(value);
    let hover = |table: View<'vm>| Ok::<_, Error>(reader.text(table.get(keys.hover))?.map(Text::from));
    let is_default = |choice: View<'vm>| !row.default.is_nil() && choice.get(keys.data) == row.default;
    Ok(OptionRow {
        kind: match row.is_shown() {
            true if keys.is_header(&row) => RowKind::Header,
            true => RowKind::Option,
            false => RowKind::Hidden,
        },
        name: reader.text(row.name)?.unwrap_or_default().into(),
        label: reader.text(row.shown_label())?.unwrap_or_default().into(),
        hover: hover(value)?,
        client: row.is_client,
        default: any(manifest, row.default)?,
        default_index: row.options.items().position(is_default),
        options: listed(manifest, row.options, |choice| {
            let description = reader.string(choice.get(keys.description))?.into();
            Ok(Choice { description, data: any(manifest, choice.get(keys.data))?, hover: hover(choice)? })
        })?,
    })
}
