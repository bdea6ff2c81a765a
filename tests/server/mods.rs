//! Which mods load, with what values, and what about them stops the server.

use crate::{
    common::*,
    saves::compressed,
    support::{run, write},
};
use serde_json::{Value, json};

const MOD_SETTINGS: &str = "dst/mods/modsettings.lua";
const MANIFEST: &str = "dst/mods/a/modinfo.lua";

fn listed(files: &[(&str, &str)]) -> Value {
    in_memory(files, |server| json!(server.list_mods().unwrap().rows[0].mods))
}

#[test]
fn mods_load_by_falling_priority_and_then_by_name() {
    let overrides = "local on = { enabled = true }
        return { a = on, b = on, c = on, d = on, failed = on, off = { enabled = false }, absent = on }";
    let order = |last: &str, settings: &str| {
        let mods = listed(&[
            (OVERRIDES, overrides),
            (MOD_SETTINGS, settings),
            (MANIFEST, "name = 'Zebra'"),
            ("dst/mods/b/modinfo.lua", "name = 'Ant' priority = 'high'"),
            ("dst/mods/c/modinfo.lua", "name = 'Yak' priority = '2'"),
            ("dst/mods/off/modinfo.lua", "priority = 9"),
            ("dst/mods/failed/modinfo.lua", "priority = 1 fail() priority = -5"),
            ("dst/mods/d/modinfo.lua", last),
        ]);
        let mut order = columns(&mods, &["load_order", "key"]);
        order.retain(|row| !row.starts_with("null"));
        order.sort();
        order.join(", ")
    };
    assert_eq!(order("priority = -1", ""), "1 c, 2 failed, 3 b, 4 a, 5 d");
    assert_eq!(order("priority = 3 dst_compatible = false", ""), "1 d, 2 c, 3 failed, 4 b, 5 a");
    assert_eq!(order("standalone = 1", "ForceEnableMod('off')"), "1 off, 2 c, 3 failed, 4 b, 5 a, 6 d");
    assert_eq!(order("standalone = true", "ForceEnableMod('off')"), "1 d");
}

#[test]
fn a_value_comes_from_the_shard_the_override_the_row_or_its_default() {
    let rows = "configuration_options = {
        { name = 'a', default = 1, saved = 2 }, { name = 'b', default = 1, saved = 2 },
        { name = 'c', default = 1, saved = false }, { name = 'd', default = 1 }, { name = '5', default = 1 } }";
    let overrides =
        "return { a = { enabled = true, configuration_options = { a = 3, b = false, [5] = 3 } } }";
    let saved = b"return { { name = 'a', saved = 4 }, { name = 'b' }, { name = 'gone', saved = 4 } }";
    let caves = ("Camp/Caves/modoverrides.lua", overrides);
    let folder = on_disk(&[(MANIFEST, rows), (OVERRIDES, overrides), caves, CAVES[1]]);
    for file in [[b"KLEI     1 ", &saved[..]].concat(), compressed(saved)] {
        write(&folder, "Camp/Master/save/mod_config_data/modconfiguration_a", file);
        let mods = run(&folder, "mods list -f Camp --game dst --json").ends(0, "").json();
        let values = |shard: usize| columns(&mods[shard]["options"], &["name", "value", "source"]);
        assert_eq!(
            values(0),
            ["a 4 saved", "b false override", "c false manifest", "d 1 default", "5 1 default"]
        );
        assert_eq!(values(1)[0], "a 3 override");
        assert!(problems(&folder, "Camp --game dst").contains(&format!("{OVERRIDES} saved-value-wins")));
    }
    write(&folder, "Camp/Master/save/mod_config_data/modconfiguration_a", &compressed(saved)[..40]);
    run(&folder, "mods list -f Camp --game dst").ends(1, "damaged");
}

#[test]
fn a_manifest_is_fatal_only_where_the_server_trips_over_it() {
    let entries = ["enabled = false", "enabled = true", "enabled = true, configuration_options = { x = 1 }"];
    // The first of the entries under which the server crashes.
    for (fields, first) in [
        ("api_version = '10'", Some(0)),
        ("mod_dependencies = { 'b' }", Some(0)),
        ("name = {}", Some(1)),
        ("server_filter_tags = 'light'", Some(1)),
        ("configuration_options = { { label = 'Title' } } all_clients_require_mod = true", Some(1)),
        ("configuration_options = { 5, { name = 'x' } }", Some(2)),
        ("configuration_options = { { label = 'Title' } }", None),
        ("configuration_options = { { name = 'x', default = 1, options = { {}, {} } } }", None),
        ("api_version = 11", None),
        ("fail()", None),
        ("=", None),
    ] {
        let crashes = entries.map(|entry| {
            is_fatal(&[
                (MANIFEST, &[VALID, fields].concat()),
                (OVERRIDES, &format!("return {{ a = {{ {entry} }} }}")),
            ])
        });
        assert_eq!(crashes, [0, 1, 2].map(|entry| first.is_some_and(|first| entry >= first)), "{fields}");
    }
}

#[test]
fn a_server_file_is_fatal_only_where_the_server_does_not_carry_on() {
    for (path, text, expected) in [
        (OVERRIDES, "return { a = true }", true),
        (OVERRIDES, "return { absent = 1 }", true),
        (OVERRIDES, "return { client_mods_disabled = true, a = 'on' }", false),
        (OVERRIDES, "return {", false),
        (OVERRIDES, "return 5", false),
        (SETUP, "ServerModSetup('1'", true),
        (SETUP, "ForceEnableMod('a')", true),
        (SETUP, "ServerModSetup('1') ServerModCollectionSetup('2')", false),
        (MOD_SETTINGS, "ForceEnableMod('absent')", true),
        (MOD_SETTINGS, "ForceEnableMod(1)", true),
        (MOD_SETTINGS, "print('hello')", true),
        (MOD_SETTINGS, "ForceEnableMod('a') EnableModError()", false),
    ] {
        assert_eq!(is_fatal(&[(MANIFEST, VALID), (path, text)]), expected, "{path}: {text}");
    }
}

#[test]
fn many_unknown_options_get_one_warning_and_a_near_miss_keeps_its_own() {
    let warnings = |names: &str| {
        let values: String = names.split(' ').map(|name| format!("{name} = 1, ")).collect();
        let overrides =
            format!("return {{ a = {{ enabled = true, configuration_options = {{ {values} }} }} }}");
        let folder = on_disk(&[
            (MANIFEST, "configuration_options = { { name = 'radius' } }"),
            (OVERRIDES, &overrides),
        ]);
        problems(&folder, "Camp --game dst").len()
    };
    assert_eq!(warnings("north south east"), 3);
    assert_eq!(warnings("north south east west up down"), 1);
    assert_eq!(warnings("north south east west raduis"), 2);
}
