//! `world set` changes the setting that it is given, and no other.

use crate::{
    common::*,
    support::{read, run, write},
};
use dstlua::{
    ErrorKind,
    game::{self, WorldOption},
};
use fastrand::Rng;
use serde_json::{Map, Value, json};
use std::collections::BTreeMap;

type Texts = BTreeMap<String, String>;

/// Keys that presets and game modes set, keys for one location or for the master alone, and plain ones.
const KEYS: [&str; 10] = [
    "day",
    "bees",
    "bats",
    "krampus",
    "world_size",
    "task_set",
    "start_location",
    "resettime",
    "spawnmode",
    "weather",
];

fn setting<'a>(random: &mut Rng, options: &'a [WorldOption]) -> (&'a WorldOption, &'a game::WorldChoice) {
    let key = random.choice(KEYS).filter(|_| random.u8(..5) > 0);
    let option = options.iter().find(|it| Some(&*it.name) == key).or(random.choice(options)).unwrap();
    (option, random.choice(&option.options).unwrap())
}

fn cluster(random: &mut Rng, options: &[WorldOption]) -> Texts {
    let mode = random.choice(["survival", "survival", "endless", "wilderness"]).unwrap();
    let mut texts = Texts::from([(CLUSTER.into(), format!("[GAMEPLAY]\ngame_mode = {mode}"))]);
    for (shard, location) in [("Master", "forest"), ("Caves", "cave")] {
        let [in_level, in_worldgen, in_group] = [(); 3].map(|()| {
            let settings = (0..random.u8(..4)).map(|_| setting(random, options)).collect::<Vec<_>>();
            settings
                .iter()
                .map(|(option, choice)| format!("{} = {}, ", option.name, choice.data))
                .collect::<String>()
        });
        let switch =
            ["override_enabled = true,", "override_enabled = true,", "override_enabled = false,", ""];
        let presets = [
            "",
            "",
            "preset = 'DST_CAVE',",
            "preset = 'ENDLESS',",
            "preset = 'A_MODS',",
            "settings_preset = 'RELAXED',",
            "worldgen_preset = 'DST_CAVE_PLUS',",
            "worldgen_preset = 'SURVIVAL_TOGETHER', settings_preset = 'LIGHTS_OUT',",
        ];
        let tables = [
            String::new(),
            format!("overrides = {{ {in_worldgen} }}"),
            format!("overrides = {{ {in_worldgen} }}, misc = {{ {in_group} }}"),
            format!("misc = {{ {in_group} }}"),
        ];
        let fields = [random.choice(switch), random.choice(presets), random.choice(&tables).map(|it| &**it)];
        let worldgen = format!("return {{ -- ours\n{} }}", fields.map(Option::unwrap).join(" "));
        texts.insert(format!("Camp/{shard}/server.ini"), String::new());
        for (name, text) in
            [("leveldataoverride", level_data(location, &in_level)), ("worldgenoverride", worldgen)]
        {
            texts.extend((random.u8(..3) > 0).then(|| (format!("Camp/{shard}/{name}.lua"), text)));
        }
    }
    texts
}

fn ask<T>(texts: &Texts, question: impl FnOnce(&game::server::Server) -> T) -> T {
    in_memory(&texts.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>(), question)
}

fn levels(texts: &Texts) -> Vec<Value> {
    let level = |it: &game::ShardWorld| json!({"location": it.location, "starts": it.starts, "overrides": it.overrides});
    ask(texts, |server| server.show_world().unwrap().rows.iter().map(level).collect())
}

fn set(texts: &Texts, key: &str, value: &Value) -> dstlua::Result<Texts> {
    let values = Map::from_iter([(key.into(), value.clone())]);
    let updates = ask(texts, |server| server.set_world(&values, false)?.preview(&*server.files));
    let mut texts = texts.clone();
    for update in updates.map_err(|failure| failure.error)?.into_iter().filter(|update| update.is_change()) {
        let path = update.path.to_str().unwrap().replace('\\', "/");
        texts.insert(path, String::from_utf8(update.edited.source).unwrap());
    }
    Ok(texts)
}

#[test]
fn after_any_edit_the_level_differs_in_exactly_that_key() {
    const ROUNDS: usize = 400;
    let options = game::world_options(None, &Default::default()).unwrap().options;
    let mut random = Rng::with_seed(1);
    let mut changes = 0;
    for _ in 0..ROUNDS {
        let old = cluster(&mut random, &options);
        let (option, choice) = setting(&mut random, &options);
        let (key, value) = (&*option.name, json!(choice.data));
        let context = format!("{key} = {value} in {old:#?}");
        let mut expected = levels(&old);
        let mut applies = false;
        for (level, is_master) in expected.iter_mut().zip([true, false]) {
            if choice.locations.iter().any(|it| level["location"] == *it)
                && (is_master || !option.master_only)
            {
                level["overrides"][key] = value.clone();
                applies = true;
            }
        }
        match set(&old, key, &value) {
            Ok(new) => {
                let is_default =
                    option.defaults.values().chain([&option.default]).any(|it| json!(it) == value);
                assert!(applies || (is_default && new == old), "{context}");
                assert_eq!(levels(&new), expected, "{context}");
                assert!(
                    old.iter().all(|(path, text)| new[path].contains("-- ours") == text.contains("-- ours"))
                );
                assert_eq!(set(&new, key, &value).unwrap(), new, "{context}");
                changes += usize::from(new != old);
            }
            Err(error) => {
                let is_decided = error.message().contains("game_mode") && !old[CLUSTER].ends_with("survival");
                assert!(error.kind() == ErrorKind::Refused && (!applies || is_decided), "{error}: {context}");
            }
        }
    }
    assert!(changes > ROUNDS / 2, "{changes}");
}

#[test]
fn a_mistake_is_refused_unless_it_is_forced() {
    for (setting, words) in [
        ("day=longdya", "did you mean \"longday\"?"),
        ("wolrd_size=huge", "did you mean \"world_size\"?"),
        ("cave_spiders=never", "\"cave_spiders\" is for a shard whose location is \"cave\""),
        ("task_set=cave_default", "\"task_set\" with that value is for"),
    ] {
        let folder = on_disk(&[]);
        run(&folder, &format!("world set krampus=never {setting} -f Camp")).ends(1, words).ends(1, "--force");
        assert!(!folder.path().join(WORLDGEN).exists());
        run(&folder, &format!("world set {setting} -f Camp --force")).ends(0, "");
        let (key, value) = setting.split_once('=').unwrap();
        assert_eq!(run(&folder, "world show -f Camp --json").json()[0]["overrides"][key], value);
    }
    let preset = (WORLDGEN, "return { override_enabled = true, preset = 'ENDLESS' }");
    run(on_disk(&[preset]), "world set bees=false -f Camp --force").ends(1, "crashes the server");
}

#[test]
fn a_disabled_file_is_not_woken_and_null_takes_a_key_out() {
    let disabled = "return { override_enabled = false, overrides = { bees = 'never' } }";
    let ours = level_data("forest", "");
    let folder = on_disk(&[(WORLDGEN, disabled), (LEVEL_DATA, &ours)]);
    assert_eq!(run(&folder, "world set day=longday -f Camp").ends(0, "").messages, "");
    run(&folder, "world set world_size=huge -f Camp").ends(0, "only for a new world");
    assert!(read(&folder, LEVEL_DATA).contains("day = 'longday', world_size = 'huge'"));
    run(&folder, "world set day=null world_size=null -f Camp").ends(0, "");
    run(&folder, "world set task_set=null -f Camp").ends(1, "no world can be generated");
    assert_eq!([WORLDGEN, LEVEL_DATA].map(|path| read(&folder, path)), [disabled, &ours]);
}

#[test]
fn a_broken_file_in_one_shard_keeps_the_other_unchanged() {
    let folder = on_disk(&[(CAVES[1].0, "return {")]);
    run(&folder, "world set krampus=never -f Camp").ends(1, "worldgenoverride.lua");
    assert!(!folder.path().join(WORLDGEN).exists());
}

#[test]
fn what_a_shard_shows_can_be_saved_again() {
    let modded = level_data("cave", "roads = 'never', comets = 3, bats = 'swarms'");
    for file in [CAVES[1], ("Camp/Caves/leveldataoverride.lua", &modded)] {
        in_memory(&[CAVES[0], file], |server| {
            let caves = game::server::Server { path: "Camp/Caves".as_ref(), ..server.clone() };
            let shown = json!(caves.show_world().unwrap().rows[0].overrides);
            let updates = caves.set_world(shown.as_object().unwrap(), false).unwrap().preview(&*server.files);
            assert!(updates.unwrap().iter().all(|update| !update.is_change()));
        });
    }
    // That one shard has a mod's key does not make it right for the other.
    let folder = on_disk(&[CAVES[0], ("Camp/Caves/leveldataoverride.lua", &modded)]);
    run(&folder, "world set comets=3 -f Camp").ends(1, "no world setting");
}

#[test]
fn a_preset_replaces_the_settings_of_the_shards_that_it_suits() {
    let presets = game::world_options(None, &Default::default()).unwrap().presets;
    let overrides_of = |id: &str| json!(presets.iter().find(|preset| preset.id == id).unwrap().overrides);
    let old = "-- ours\nreturn { override_enabled = false, settings_preset = 'RELAXED', misc = { day = 'onlyday' } }";
    let folder = on_disk(&[CAVES[0], (WORLDGEN, old), (LEVEL_DATA, &level_data("forest", "bees = 'never'"))]);
    let worlds = || run(&folder, "world show -f Camp --json").ends(0, "").json();

    run(&folder, "world preset DST_CAVE -f Camp").ends(1, "name the folder");
    run(on_disk(&[]), "world preset DST_CAVE -f Camp").ends(1, "name the folder");
    run(&folder, "world preset RELAXED -f Camp/cluster.ini").ends(0, "");
    assert_eq!(columns(&worlds(), &["preset"]), ["RELAXED", "SURVIVAL_TOGETHER"]);
    write(&folder, WORLDGEN, old);
    run(&folder, "world preset DST_CAVES -f Camp/Caves").ends(1, "did you mean \"DST_CAVE\"?");
    run(&folder, "world set preset=DST_CAVE -f Camp/Caves").ends(1, "`world preset`");
    assert_eq!(run(&folder, "world preset DST_CAVE -f Camp/Caves").ends(0, "").messages, "");
    assert_eq!(read(&folder, WORLDGEN), old);

    run(&folder, "world preset ENDLESS -f Camp").ends(0, "");
    assert_eq!(columns(&worlds(), &["location", "preset"]), ["forest ENDLESS", "cave DST_CAVE"]);
    assert_eq!(worlds()[0]["overrides"], overrides_of("ENDLESS"));
    assert!(read(&folder, WORLDGEN).starts_with("-- ours\n"));

    write(&folder, "Camp/Master/save/shardindex", "return { session_id = 'A1' }");
    write(&folder, "Camp/Master/save/session/A1/0000000002", "");
    run(&folder, "world preset MODDED -f Camp/Master --force").ends(0, "only for a new world");
    assert_eq!(run(&folder, &format!("run {WORLDGEN}")).json()["preset"], "MODDED");
}

#[test]
fn an_untouched_form_is_saved_without_a_word() {
    let options = game::world_options(None, &Default::default()).unwrap().options;
    let folder = on_disk(&CAVES);
    for (shard, location) in [("Camp/Master", "forest"), ("Camp/Caves", "cave")] {
        let world = run(&folder, &format!("world show -f {shard} --json")).json();
        let setting = |option: &WorldOption| {
            let default = json!(option.defaults.get(location)?);
            Some(format!("{}={} ", option.name, world[0]["overrides"].get(&option.name).unwrap_or(&default)))
        };
        let form: String = options.iter().filter_map(setting).collect();
        assert_eq!(run(&folder, &format!("world set {form}-f {shard}")).ends(0, "").messages, "");
        assert_eq!(run(&folder, &format!("world show -f {shard} --json")).json()[0]["changes"], json!([]));
    }
}

#[test]
fn what_tells_a_forest_from_caves_stays_in_its_location() {
    let folder = on_disk(&CAVES);
    run(&folder, "world set has_ocean=true layout_mode=LinkNodesByKeys wormhole_prefab=wormhole -f Camp")
        .ends(0, "");
    run(&folder, "world set wormhole_prefab=wormhole -f Camp/Caves").ends(1, "no preset of this location");
    assert_eq!(read(&folder, CAVES[1].0), CAVES[1].1);
}
