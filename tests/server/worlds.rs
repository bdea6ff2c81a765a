//! The level that a shard gets, and what `check` says of it.

use crate::{common::*, support::run};
use serde_json::{Value, json};

fn level(files: &[(&str, &str)]) -> Value {
    in_memory(files, |server| json!(server.show_world().unwrap().rows[0]))
}

#[test]
fn level_data_replaces_the_default_level_whole() {
    let overrides = &level(&[(LEVEL_DATA, &level_data("forest", "day = 'longday'"))])["overrides"];
    assert_eq!(
        *overrides,
        json!({"task_set": "default", "layout_mode": "LinkNodesByKeys", "day": "longday"})
    );
    for skipped in ["return {", "fail()", ""] {
        assert_eq!(level(&[(LEVEL_DATA, skipped)]), level(&[]));
    }
    assert_eq!(level(&[])["location"], "forest");
}

#[test]
fn worldgen_is_merged_over_the_level_data_unless_it_has_both_presets() {
    let ours = level_data("forest", "day = 'longday', bees = 'often'");
    for (fields, expected) in [
        ("override_enabled = false, overrides = { bees = 'rare' }", "forest longday often"),
        ("overrides = { bees = 'rare' }", "forest longday often"),
        ("override_enabled = true, overrides = { bees = 'rare' }", "forest longday rare"),
        (
            "override_enabled = true, animals = { bees = 'rare' }, misc = { day = 'onlyday' }",
            "forest onlyday rare",
        ),
        ("override_enabled = true, preset = 'NO_SUCH'", "forest longday often"),
        ("override_enabled = true, worldgen_preset = 'DST_CAVE'", "cave longday often"),
        ("override_enabled = true, preset = 'DST_CAVE', overrides = { bees = 'rare' }", "cave null rare"),
        (
            "override_enabled = true, worldgen_preset = 'DST_CAVE', settings_preset = 'DST_CAVE'",
            "cave null null",
        ),
    ] {
        let mut level = level(&[(LEVEL_DATA, &ours), (WORLDGEN, &format!("return {{ {fields} }}"))]);
        level["overrides"]["location"] = level["location"].take();
        assert_eq!(
            columns(&json!([level["overrides"]]), &["location", "day", "bees"]),
            [expected],
            "{fields}"
        );
    }
}

#[test]
fn show_names_the_file_behind_each_change() {
    let folder = on_disk(&[
        (CLUSTER, "[GAMEPLAY]\ngame_mode = endless"),
        (LEVEL_DATA, &level_data("forest", "day = 'longday', bees = 'often', krampus = 'default'")),
        (WORLDGEN, "return { override_enabled = true, overrides = { bees = 'rare' } }"),
    ]);
    let expected = r#"Master: forest
    basicresource_regrowth = "always"  (cluster.ini)
    bees = "rare"                      (worldgenoverride.lua)
    day = "longday"                    (leveldataoverride.lua)
    ghostsanitydrain = "none"          (cluster.ini)
    portalresurection = "always"       (cluster.ini)
    resettime = "none"                 (cluster.ini)
"#;
    assert_eq!(run(&folder, "world show -f Camp").ends(0, "").out, expected);
}

#[test]
fn usual_caves_and_a_retired_key_are_no_change() {
    let folder =
        on_disk(&[(LEVEL_DATA, &level_data("forest", "disease_delay = 'default'")), CAVES[0], CAVES[1]]);
    let expected =
        "Master: forest, all settings at their defaults\n\nCaves: cave, all settings at their defaults\n";
    assert_eq!(run(&folder, "world show -f Camp").ends(0, "").out, expected);
}

#[test]
fn only_what_crashes_the_server_is_fatal() {
    for (fields, expected) in [
        ("override_enabled = true, overrides = { bees = false }", true),
        ("override_enabled = false, overrides = { bees = false }", true),
        ("override_enabled = true, preset = {}", true),
        ("override_enabled = true, overrides = { task_set = 'ours' }", true),
        ("override_enabled = true, overrides = { has_ocean = 'yes' }", true),
        ("override_enabled = true, preset = 'OURS', overrides = { bees = 'ours', ours = false }", false),
        ("override_enabled = true overrides = {}", false),
    ] {
        assert_eq!(is_fatal(&[(WORLDGEN, &format!("return {{ {fields} }}"))]), expected, "{fields}");
    }
    assert!(!is_fatal(&[(LEVEL_DATA, &level_data("forest", ""))]));
    for field in ["id", "name", "desc", "location", "overrides", "task_set", "layout_mode"] {
        let lacking = level_data("forest", "").replace(&format!(" {field} ="), " other =");
        assert!(is_fatal(&[(LEVEL_DATA, &lacking)]), "{field}");
    }
}

#[test]
fn a_world_that_exists_or_a_mod_excuses_what_cannot_be_generated() {
    let worldgen = (WORLDGEN, "return { override_enabled = true, overrides = { task_set = 'ours' } }");
    let index = ("Camp/Master/save/shardindex", "KLEI     1 return { session_id = 'AB' }");
    assert!(is_fatal(&[worldgen, index]));
    assert!(!is_fatal(&[worldgen, index, ("Camp/Master/save/session/AB/0000000002", "")]));
    let modded =
        [worldgen, (OVERRIDES, "return { a = { enabled = true } }"), ("dst/mods/a/modinfo.lua", VALID)];
    assert!(is_fatal(&modded));
    assert!(!is_fatal(&[&modded[..], &[("dst/mods/a/modworldgenmain.lua", "")]].concat()));
}

#[test]
fn the_old_format_and_every_preset_are_clean() {
    let old =
        "return { override_enabled = true, unprepared = { berrybush = 'rare' }, misc = { day = 'longday' } }";
    assert_eq!(problems(&on_disk(&[(WORLDGEN, old), CAVES[0], CAVES[1]]), "Camp"), [""; 0]);
    let presets = dstlua::game::world_options(None, &Default::default()).unwrap().presets;
    assert!(presets.iter().any(|preset| preset.id == "DST_CAVE"));
    for preset in presets {
        let folder = on_disk(&[(
            WORLDGEN,
            &format!("return {{ override_enabled = true, preset = '{}' }}", preset.id),
        )]);
        assert_eq!(problems(&folder, "Camp"), [""; 0], "{}", preset.id);
    }
}

#[test]
fn the_embedded_table_has_all_of_the_games_menu() {
    let options = dstlua::game::world_options(None, &Default::default()).unwrap().options;
    let count = |location| options.iter().filter(|option| option.locations.contains(&location)).count();
    let worldgen = options.iter().filter(|option| option.worldgen).count();
    assert_eq!([options.len(), worldgen, count("forest"), count("cave")], [236, 82, 190, 125]);
    assert!(options.iter().all(|option| option.label == option.name));
}
