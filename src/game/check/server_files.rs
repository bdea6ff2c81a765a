//! The files of a shard, and the two in the mods folder.

use super::{At, Code, Key, Problems, Suggestions, locate::descendants, mods};
use crate::{
    Chunk, Dialect, Error, Result,
    game::{
        Evaluation, Installed, Options, Profile,
        manifest::{Brief, Quoted, ROW_COST, pairs, to_text},
        overrides::Overrides,
        server_file::ServerFile,
    },
    syntax::{Tree, views::Table},
    vm::{self, Value},
};
use std::collections::HashMap;

const LEVEL_DATA_FIELDS: [&str; 5] = ["id", "name", "desc", "location", "overrides"];
const WORLDGEN_FIELDS: [&str; 5] =
    ["override_enabled", "preset", "worldgen_preset", "settings_preset", "overrides"];
/// The digits of the largest 64-bit number.
const MAX_ID_LENGTH: usize = 20;

/// Runs any file but a manifest. For a `modoverrides.lua`, gives its mods.
pub(super) fn check(
    chunk: &Chunk,
    input: &[u8],
    options: &Options,
    installed: Option<&Installed>,
    problems: &mut Problems,
) -> Result<Option<Overrides>> {
    let limit = |fault| Error::limit(fault, &options.limits);
    let mut evaluation = Evaluation::finished(chunk, options)?;
    if evaluation.profile != Profile::Data {
        workshop_ids(&evaluation, options, problems);
        return Ok(None);
    }
    let is_table = check_returned(&evaluation, options, problems);
    let mut overrides = None;
    match ServerFile::of(&options.file_name) {
        Some(ServerFile::LevelData | ServerFile::Worldgen) if !is_table => {}
        Some(ServerFile::LevelData) => level_data(&evaluation, options, problems),
        Some(ServerFile::Worldgen) => worldgen(&mut evaluation, options, problems).map_err(limit)?,
        _ => overrides = Some(Overrides::read(&mut evaluation, options, installed, problems).map_err(limit)?),
    }
    drop(evaluation);
    repeated_keys(input, options, problems);
    if let (Some(overrides), Some(installed)) = (&overrides, installed) {
        mods::check(overrides, installed, options, problems);
    }
    Ok(overrides)
}

/// Whether the file returned a table. If not, that is a problem.
pub(in crate::game) fn check_returned(
    evaluation: &Evaluation,
    options: &Options,
    problems: &mut Problems,
) -> bool {
    let (returned, at) = (evaluation.returned, At::Returned(Vec::new()));
    if returned.is_nil() {
        problems.add(Code::ReturnsNothing, at, "the file returns nothing, so the game ignores it");
    } else if returned.as_table().is_none() {
        let message = format_args!("the file returns {}, not a table", Quoted(returned, options.encoding));
        problems.add(Code::NotATable, at, message);
    }
    returned.as_table().is_some()
}

fn field(evaluation: &Evaluation, name: &str) -> Value {
    evaluation.returned.as_table().map_or(Value::NIL, |table| evaluation.vm.get_field(table, name))
}

fn level_data(evaluation: &Evaluation, options: &Options, problems: &mut Problems) {
    for name in LEVEL_DATA_FIELDS.iter().filter(|name| field(evaluation, name).is_nil()) {
        let message = format_args!("`{name}` is not set, so the server stops at start");
        problems.add(Code::MissingField, At::Returned(Vec::new()), message);
    }
    world_overrides(evaluation, options, problems);
}

fn world_overrides(evaluation: &Evaluation, options: &Options, problems: &mut Problems) {
    if let Some(value) = field(evaluation, "overrides").present().filter(|value| value.as_table().is_none()) {
        let message = format_args!("`overrides` is {}, not a table", Quoted(value, options.encoding));
        problems.add(Code::WrongFieldType, At::Returned(vec![Key::name("overrides")]), message);
    }
}

fn worldgen(evaluation: &mut Evaluation, options: &Options, problems: &mut Problems) -> vm::Result<()> {
    // An explicit `false` is someone's choice.
    if field(evaluation, "override_enabled").is_nil() {
        let message = "`override_enabled = true` is missing, so the server does not apply this file";
        problems.add(Code::OverrideNotEnabled, At::Returned(Vec::new()), message);
    }
    world_overrides(evaluation, options, problems);
    // An older form groups the settings in tables of any name, and the game still converts it.
    let is_old_form = field(evaluation, "overrides").is_nil();
    let known = Suggestions::new(WORLDGEN_FIELDS.into_iter().map(|name| (name, name)));
    for (key, value) in pairs(&mut evaluation.vm, evaluation.returned, ROW_COST)? {
        let name = to_text(key);
        if WORLDGEN_FIELDS.iter().any(|field| field.as_bytes() == &*name)
            || (is_old_form && value.as_table().is_some())
        {
            continue;
        }
        let (shown, name) = (Quoted(key, options.encoding), String::from_utf8_lossy(&name));
        let message = format_args!("the server does not read {shown} here{}", known.hint(&name));
        problems.add(Code::IgnoredField, At::Returned(vec![Key::of(key)]), message);
    }
    Ok(())
}

fn workshop_ids(evaluation: &Evaluation, options: &Options, problems: &mut Problems) {
    for (_, id) in evaluation.calls().filter(|(call, _)| call.starts_with(b"ServerMod")) {
        let text = to_text(id);
        if !(1..=MAX_ID_LENGTH).contains(&text.len()) || !text.iter().all(u8::is_ascii_digit) {
            let id_shown = Quoted(id, options.encoding);
            let message = format_args!("{id_shown} is not a Workshop id, which is a string of digits alone");
            problems.add(Code::BadWorkshopId, At::Literal(Key::of(id)), message);
        }
    }
}

/// Lua keeps the last of two equal keys in a constructor, so only the source shows them.
fn repeated_keys(input: &[u8], options: &Options, problems: &mut Problems) {
    if Chunk::is_bytecode(input) {
        return;
    }
    let Ok(tree) = Tree::parse_within(input, Dialect::Lua51, options.limits.memory) else { return };
    for table in descendants(tree.root(), |_| true).filter_map(Table::cast) {
        let mut seen = HashMap::new();
        for key in table.fields().filter_map(|field| field.key) {
            let range = tree.range(key.element());
            let Some(earlier) = Key::written(key, &tree).and_then(|key| seen.insert(key, range.clone()))
            else {
                continue;
            };
            let (text, line) = (options.encoding.decode(&input[range.clone()]).0, tree.line(earlier.start));
            let message =
                format_args!("the key {} is also on line {line}, and that value is lost", Brief(&text));
            problems.add(Code::DuplicateKey, At::Bytes(range), message);
        }
    }
}
