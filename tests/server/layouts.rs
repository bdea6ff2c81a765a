//! Clusters as people lay them out and save them. Nothing is skipped in silence, or changed by mistake.

use crate::{
    common::*,
    support::{folder_with, read, run, write},
};
use serde_json::json;

const FAULTY: &str = "return { lantern = {} }";

#[test]
fn a_cluster_is_found_at_any_depth_or_flat() {
    let folder = folder_with(&[
        ("all/a/b/c/Deep/cluster.ini", ""),
        ("all/a/b/c/Deep/世界 1/server.ini", ""),
        ("all/a/b/c/Deep/世界 1/modoverrides.lua", FAULTY),
        ("all/bare/Master/modoverrides.lua", FAULTY),
        ("all/flat/cluster.ini", ""),
        ("all/flat/modoverrides.lua", FAULTY),
    ]);
    let shards = ["all/a/b/c/Deep/世界 1", "all/bare/Master", "all/flat"];
    // Files that lie flat are checked, though the game would not find them there.
    let misplaced = ["all/flat/modoverrides.lua never-read".to_owned()];
    let faults = shards.map(|it| format!("{it}/modoverrides.lua enabled-missing"));
    assert_eq!(problems(&folder, "all"), [&faults[..], &misplaced].concat());
    for (cluster, shard) in ["all/a/b/c/Deep", "all/bare", "all/flat"].into_iter().zip(shards) {
        run(&folder, &format!("mods enable lantern -f {cluster}")).ends(0, "");
        assert!(read(&folder, &format!("{shard}/modoverrides.lua")).contains("enabled = true"));
    }
    assert_eq!(problems(&folder, "all"), misplaced);
}

#[test]
fn a_mods_folder_inside_the_cluster_is_its_install() {
    let folder = on_disk(&[
        (OVERRIDES, "return { lantern = { enabled = true }, map = { enabled = true } }"),
        ("Camp/mods/lantern/modinfo.lua", VALID),
        ("Camp/mods/dedicated_server_mods_setup.lua", "ServerModSetup(1"),
    ]);
    assert_eq!(
        problems(&folder, "Camp"),
        [
            "Camp/mods/dedicated_server_mods_setup.lua syntax-error!",
            "Camp/Master/modoverrides.lua not-installed"
        ]
    );
}

#[test]
fn a_file_that_the_game_will_never_read_gets_a_warning() {
    for stray in [
        "Camp/Master/ModOverrides.lua",
        "Camp/Master/modoverrides.lua.txt",
        "Camp/Master/modoverride.lua",
        "Camp/Master/worldgenoverrides.lua",
        "Camp/Master/dedicated_server_mods_setup.lua",
        "Camp/worldgenoverride.lua",
        "Camp/Master/save/modoverrides.lua",
    ] {
        // Where letter case makes no difference, the first is read too.
        assert_eq!(problems(&on_disk(&[(stray, "return {}")]), "Camp"), [format!("{stray} never-read")]);
    }
    let harmless = ["Camp/adminlist.txt", "Camp/Master/server_log.txt", "Camp/Master/customcommands.lua"];
    assert_eq!(problems(&on_disk(&harmless.map(|path| (path, ""))), "Camp"), [""; 0]);
}

#[test]
fn a_backup_is_no_shard() {
    let backup = "Camp/Master-old/modoverrides.lua";
    let folder = on_disk(&[CAVES[0], CAVES[1], (backup, "return {}")]);
    run(&folder, "mods enable 1 -f Camp").ends(0, "");
    run(&folder, "world set krampus=never -f Camp").ends(0, "");
    assert_eq!(read(&folder, backup), "return {}");
    assert_eq!(std::fs::read_dir(folder.path().join("Camp/Master-old")).unwrap().count(), 1);
    let listed = run(&folder, "mods list -f Camp --json").json();
    assert_eq!(columns(&listed, &["path"]), [OVERRIDES, "Camp/Caves/modoverrides.lua"]);
    assert_eq!(problems(&folder, "Camp"), [format!("{backup} never-read")]);
}

#[test]
fn ini_files_are_read_however_they_were_saved() {
    let plain = "[GAMEPLAY]\ngame_mode = endless\n\n[NETWORK]\ncluster_name = Camp\ncluster_language = zh\n";
    let named = |name: &[u8]| plain.split("Camp").map(str::as_bytes).collect::<Vec<_>>().join(name);
    let folder = on_disk(&[
        (OVERRIDES, "return { lantern = { enabled = true } }"),
        ("dst/mods/lantern/modinfo.lua", "name = locale"),
    ]);
    for settings in [
        plain.into(),
        plain.trim_end().into(),
        format!("\u{FEFF}{}", plain.replace('\n', "\r\n")).into_bytes(),
        plain.replace('\n', "\r").into(),
        plain.replace('\n', " \t\n  ").into(),
        plain.replace(" = ", "=").into(),
        format!("; game_mode = survival\n# ours\n{plain}cluster_password =\n[MISC]\n[NETWORK]\n").into(),
        format!("\u{FEFF}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        named(b"\xCC\xE1\xB5\xC6\x81\x5C"),
        named(b"[EU] \"Camp\" #1; 100% = fun: C:\\"),
        named(b"Camp\nand a second line"),
        named(b"Camp\n=========="),
        named(b"Camp\n:) have fun"),
    ] {
        write(&folder, CLUSTER, &settings);
        let text = String::from_utf8_lossy(&settings);
        let mods = run(&folder, "mods list -f Camp --game dst --json").ends(0, "").json();
        assert_eq!(mods[0]["name"], "zh", "{text}");
        let world = run(&folder, "world show -f Camp/Master --json").json();
        assert_eq!(world[0]["overrides"]["portalresurection"], "always", "{text}");
    }
    assert_eq!(run(&folder, "mods list -f Camp --game dst --locale fr --json").json()[0]["name"], "fr");
}

#[test]
fn an_ini_file_stands_for_its_folder_and_a_broken_one_is_said() {
    let folder = on_disk(&[(CLUSTER, "[GAMEPLAY\ngame_mode = endless"), (OVERRIDES, FAULTY)]);
    for path in ["Camp", CLUSTER, "Camp/Master/server.ini"] {
        assert_eq!(
            problems(&folder, path),
            [format!("{CLUSTER} syntax-error"), format!("{OVERRIDES} enabled-missing")]
        );
    }
    run(&folder, "world set day=longday -f Camp").ends(1, "cluster.ini");
}

#[test]
fn a_mistyped_value_in_an_ini_file_gets_a_warning() {
    let found = |path, text: String| problems(&on_disk(&[(path, &text)]), "Camp").len();
    let modes = ["Endless", "\"endless\"", "wildernes", "endless", "lavaarena", "ours", ""];
    assert_eq!(
        modes.map(|mode| found(CLUSTER, format!("[GAMEPLAY]\ngame_mode = {mode}"))),
        [1, 1, 1, 0, 0, 0, 0]
    );
    let shard = |value| found("Camp/Master/server.ini", format!("[SHARD]\nis_master = {value}"));
    assert_eq!(["\"true\"", "ture", "true", "True"].map(shard), [1, 1, 0, 0]);
}

#[test]
fn the_master_is_the_shard_whose_settings_say_so() {
    let folder = on_disk(&[
        ("Camp/Master/server.ini", "\u{FEFF}[SHARD]\r\nis_master = false\r\n"),
        ("Camp/Surface/server.ini", "[NETWORK]\nserver_port=10999\n[SHARD]\nis_master=true"),
    ]);
    let worlds = run(&folder, "world show -f Camp --json").json();
    assert_eq!(columns(&worlds, &["shard", "is_master"]), ["Surface true", "Master false"]);
}

#[test]
fn one_broken_file_is_one_problem_and_hides_no_other() {
    let folder = on_disk(&[
        (OVERRIDES, FAULTY),
        (WORLDGEN, "return { override_enabled = true, overrides = { day = 'endless' } }"),
        ("Camp/Caves/modoverrides.lua", "return {"),
        CAVES[1],
        (SETUP, "ServerModSetpu('1')"),
    ]);
    let found = [
        "dst/mods/dedicated_server_mods_setup.lua runtime-error!",
        "Camp/Master/modoverrides.lua enabled-missing",
        "Camp/Caves/modoverrides.lua syntax-error",
        "Camp/Master/worldgenoverride.lua unlisted-setting",
    ];
    assert_eq!(problems(&folder, "Camp --game dst"), found);
    assert_eq!(problems(&folder, "Camp --game absent"), [&["absent unreadable"], &found[1..]].concat());
    let listed = run(&folder, "mods list -f Camp --json").ends(1, "syntax-error").json();
    assert_eq!(columns(&listed, &["path", "key"]), [format!("{OVERRIDES} lantern")]);
}

#[test]
fn an_ignored_code_counts_for_nothing() {
    let folder = on_disk(&[(OVERRIDES, "return { lantern = {}, map = true }")]);
    let check = |flags| run(&folder, &format!("check Camp {flags}"));
    assert_eq!(
        check("--ignore enabled-missing").ends(1, "").out,
        "checked 1 file: 1 error (1 fatal), 0 warnings\n"
    );
    assert_eq!(check("--ignore bad-entry").ends(0, "").out, "checked 1 file: 0 errors, 1 warning\n");
    assert_eq!(check("--ignore bad-entry --ignore enabled-missing --json").ends(0, "").json(), json!([]));
    check("--ignore bad-entyr").ends(2, "did you mean \"bad-entry\"?");
}

#[test]
fn files_in_memory_get_the_answers_that_the_disk_gets() {
    let files = [
        (CLUSTER, "[GAMEPLAY]\ngame_mode = wilderness"),
        (OVERRIDES, "return { [1] = { enabled = true, configuration_options = { sise = 2 } } }"),
        ("Camp/Master/save/shardindex", "KLEI     1 return { session_id = 'AB' }"),
        ("Camp/Master/save/session/AB/0000000002", "return { clock = { cycles = 4 } }\0"),
        CAVES[0],
        (SETUP, "ServerModSetup('1')\n"),
        (
            "dst/ugc_mods/Camp/Master/content/322330/1/modinfo.lua",
            "configuration_options = { { name = 'size' } }",
        ),
    ];
    let folder = on_disk(&files);
    let from_disk = |arguments: &str| run(&folder, &format!("{arguments} --json")).json();
    in_memory(&files, |server| {
        let mut found = Vec::new();
        server.check(&mut |file| found.extend(file.diagnostics));
        let mods: Vec<_> =
            server.list_mods().unwrap().rows.into_iter().flat_map(|shard| shard.mods).collect();
        for (answer, arguments) in [
            (json!(found), "check Camp --game dst"),
            (json!(mods), "mods list -f Camp --game dst"),
            (json!(server.show_world().unwrap().rows), "world show -f Camp"),
            (json!(server.saves().unwrap().rows), "saves -f Camp"),
        ] {
            assert_ne!(answer, json!([]));
            assert_eq!(answer, from_disk(arguments));
        }

        let edit = dstlua::game::edit::Edit::Enable(vec!["2".into()]);
        let updates = server.edit_mods(&edit).unwrap().preview(&*server.files).unwrap();
        run(&folder, "mods enable 2 -f Camp --game dst").ends(0, "");
        assert_eq!(updates.iter().filter(|update| update.is_change()).count(), 3);
        for update in updates {
            assert_eq!(update.edited.source, read(&folder, update.path.to_str().unwrap()).as_bytes());
        }
    });
}

#[test]
fn a_bare_name_is_the_same_as_one_under_the_current_folder() {
    let folder = on_disk(&[("Camp/Master/worldgenoverride.lua", "return {")]);
    for path in ["worldgenoverride.lua", "./worldgenoverride.lua"] {
        let done = crate::support::dstlua(&folder.path().join("Camp/Master"), &["check", path], b"");
        assert_eq!((done.status, &*done.out), (1, "checked 1 file: 1 error, 0 warnings\n"), "{path}");
    }
}
