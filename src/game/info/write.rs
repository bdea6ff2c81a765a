//! Writes [`Info`](super::Info) as JSON straight from the heap, which keeps `scan --info` nearly as
//! quick as `scan`, and a hostile manifest within the limits.

use super::{Icon, RowKind, Scope, emitter::Emitter};
use crate::{
    game::{
        Options, Problem,
        manifest::{ITEM_COST, Keys, Manifest, ROW_COST, is_text, items, pairs, to_text},
        mod_key::workshop_id_of_folder,
    },
    json::Style,
    number,
    vm::{Result, Value, Vm},
};

const SCHEMA: u32 = 1;

/// Adds the JSON to `out`, and gives the warnings.
pub(super) fn write(
    manifest: &mut Manifest,
    problems: &[Problem],
    icon: Option<Icon>,
    options: &Options,
    out: &mut Vec<u8>,
) -> Result<Vec<String>> {
    let scope = match (manifest.is_client_only(), manifest.global("all_clients_require_mod").is_truthy()) {
        (true, _) => Scope::Client,
        (false, true) => Scope::Everyone,
        (false, false) => Scope::Server,
    };
    let api_version = manifest.global(manifest.api_version_name()).as_number().filter(|it| it.is_finite());
    let (keys, dependencies, is_compatible) =
        (manifest.keys, manifest.dependencies(), manifest.is_dst_compatible());
    let style = Style { is_indented: options.indent, encoding: options.encoding };
    let mut emitter = Emitter::new(manifest.vm(), style, out);
    let global = |json: &Emitter, name| json.vm.get_field(json.vm.globals, name);
    emitter.object(|json| {
        json.key("schema").plain(SCHEMA)?;
        json.key("folder_name").plain(&options.folder_name)?;
        json.key("workshop_id").plain(workshop_id_of_folder(&options.folder_name))?;
        json.key("locale").plain(&options.locale)?;
        json.key("loads").plain(!problems.iter().any(|problem| problem.code.stops_loading()))?;
        json.key("problems").list(problems.iter(), |json, problem| json.plain(problem))?;
        for name in ["name", "description", "author"] {
            let value = global(json, name);
            json.key(name).text(value)?;
        }
        let (version, compatible) = (global(json, "version"), global(json, "version_compatible"));
        let compatible = if compatible.as_string().is_some() { compatible } else { version };
        for (name, value) in [("version", version), ("version_compatible", compatible)] {
            let value = normal_version(json.vm, value)?;
            json.key(name).text(value)?;
        }
        json.key("api_version").value(api_version.into())?;
        let priority = global(json, "priority");
        let priority = json.vm.coerce_to_number(priority)?.filter(|number| !number.is_nan());
        json.key("priority").value(priority.unwrap_or(0.0).clamp(f64::MIN, f64::MAX).into())?;
        json.key("scope").plain(scope)?;
        json.key("dst_compatible").plain(is_compatible)?;
        let tags = global(json, "server_filter_tags");
        let tags = pairs(json.vm, tags, ITEM_COST)?.map(|(_, tag)| tag).filter(|&tag| is_text(tag));
        json.key("tags").list(tags, Emitter::text)?;
        json.key("icon").plain(icon)?;
        let dependencies = items(dependencies).filter(|entry| entry.as_table().is_some());
        json.key("dependencies").list(dependencies, dependency)?;
        let modes = global(json, "game_modes");
        let modes = pairs(json.vm, modes, ROW_COST)?.map(|(_, mode)| mode);
        json.key("game_modes").list(modes.filter(|mode| mode.as_table().is_some()), game_mode)?;
        let rows = items(global(json, "configuration_options"));
        json.key("configuration_options").list(rows, |json, row| option_row(json, &keys, row))
    })?;
    Ok(emitter.warnings)
}

fn normal_version(vm: &mut Vm, version: Value) -> Result<Value> {
    if !is_text(version) {
        return Ok(Value::NIL);
    }
    let text = to_text(version);
    let is_ink = |&byte: &u8| !number::is_space(byte);
    let start = text.iter().position(is_ink).unwrap_or(0);
    let trimmed = &text[start..text.iter().rposition(is_ink).map_or(0, |last| last + 1)];
    vm.build_string(|vm| {
        let start = vm.text.len();
        vm.push_text(trimmed)?;
        vm.text[start..].make_ascii_lowercase();
        Ok(())
    })
}

fn field(json: &Emitter, table: Value, name: &str) -> Value {
    table.as_table().map_or(Value::NIL, |table| json.vm.get_field(table, name))
}

fn dependency(json: &mut Emitter, entry: Value) -> Result<()> {
    json.object(|json| {
        let workshop = field(json, entry, "workshop");
        json.key("workshop").text_or_null(workshop)?;
        for (list, wants_names) in [("folders", false), ("names", true)] {
            let alternatives = pairs(json.vm, entry, ITEM_COST)?.filter(|(key, is_name)| {
                key.as_string().is_some_and(|key| key.bytes() != b"workshop")
                    && is_name.is_truthy() == wants_names
            });
            json.key(list).list(alternatives, |json, (key, _)| json.text(key))?;
        }
        Ok(())
    })
}

fn game_mode(json: &mut Emitter, mode: Value) -> Result<()> {
    json.object(|json| {
        for name in ["name", "label", "description"] {
            let value = field(json, mode, name);
            json.key(name).text(value)?;
        }
        let settings = field(json, mode, "settings");
        json.key("settings").value_as_object(settings)
    })
}

fn option_row(json: &mut Emitter, keys: &Keys, row: Value) -> Result<()> {
    let row = keys.row(row);
    let kind = match row.is_shown() {
        true if keys.is_header(&row) => RowKind::Header,
        true => RowKind::Option,
        false => RowKind::Hidden,
    };
    let is_default = |choice| !row.default.is_nil() && keys.data(choice) == row.default;
    json.object(|json| {
        json.key("kind").plain(kind)?;
        json.key("name").text(row.name)?;
        json.key("label").text(row.shown_label())?;
        json.key("hover").text_or_null(row.hover)?;
        json.key("client").plain(row.is_client)?;
        json.key("default").value(row.default)?;
        json.key("default_index").plain(items(row.options).position(is_default))?;
        json.key("options").list(items(row.options), |json, choice| {
            let choice = keys.choice(choice);
            json.object(|json| {
                json.key("description").string(choice.description)?;
                json.key("data").value(choice.data)?;
                json.key("hover").text_or_null(choice.hover)
            })
        })
    })
}
