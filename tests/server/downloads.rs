//! Workshop mods: which download a shard sees, and the file that has the server fetch them.

use crate::{
    common::*,
    support::{read, run, write, zip_with},
};
use dstlua::game::ListedMod;
use std::path::PathBuf;

#[test]
fn each_shard_sees_its_own_download() {
    let overrides = "return { [1] = { enabled = true }, [2] = { enabled = true }, [3] = { enabled = true } }";
    let folder = on_disk(&[(OVERRIDES, overrides), ("Camp/Caves/modoverrides.lua", overrides)]);
    for (owner, id) in [("Another/Master", 1), ("Another/Master", 3), ("Camp/Caves", 1), ("Camp/Master", 1)] {
        write(
            &folder,
            &format!("dst/ugc_mods/{owner}/content/322330/{id}/modinfo.lua"),
            format!("name = '{owner}'"),
        );
    }
    let legacy = zip_with(&[("modinfo.lua", b"name = folder_name")]);
    write(&folder, "dst/ugc_mods/Camp/Master/content/322330/2/77_legacy.bin", legacy);
    for install in ["--game dst", "--mods dst/ugc_mods", "--mods dst/mods --mods dst/ugc_mods"] {
        let names =
            |path| columns(&run(&folder, &format!("mods list -f {path} {install} --json")).json(), &["name"]);
        assert_eq!(
            names("Camp"),
            ["Camp/Master", "workshop-2", "null", "Camp/Caves", "null", "null"],
            "{install}"
        );
        assert_eq!(names("Camp/Caves/modoverrides.lua"), ["Camp/Caves", "null", "null"], "{install}");
    }
}

#[test]
fn the_installed_mods_and_their_forms_are_each_shards_own() {
    let [master, caves, caves_only] = [("Master", 1), ("Caves", 1), ("Caves", 2)]
        .map(|(shard, id)| format!("dst/ugc_mods/Camp/{shard}/content/322330/{id}/modinfo.lua"));
    let manifest = "name = locale configuration_options = { { name = 'a', default = 1 } }";
    let files = [
        CAVES[0],
        (CLUSTER, "[NETWORK]\ncluster_language = zh"),
        (OVERRIDES, "return { [1] = { enabled = true }, [9] = { enabled = true } }"),
        (
            "Camp/Caves/save/mod_config_data/modconfiguration_workshop-2",
            "return { { name = 'a', saved = 5 } }",
        ),
        (&master, manifest),
        (&caves, manifest),
        (&caves_only, manifest),
    ];
    // As in the game, a folder of the very name comes before a Workshop mod.
    in_memory(&[("dst/mods/1/modinfo.lua", ""), (&master, "")], |server| {
        assert_eq!(server.installed_manifest("1").unwrap().1.folder_name, "1");
    });
    in_memory(&files, |server| {
        let mods = server.installed_mods().unwrap().rows.into_iter().flat_map(|shard| shard.mods);
        let row = |it: ListedMod| {
            (PathBuf::from(it.manifest.unwrap()), it.enabled, it.options.unwrap()[0].value.to_string())
        };
        let wanted = [(&master, true, "1"), (&caves, false, "1"), (&caves_only, false, "5")];
        assert_eq!(
            mods.map(row).collect::<Vec<_>>(),
            wanted.map(|(path, is_on, value)| (path.into(), is_on, value.into()))
        );

        for (id, path) in [("1", &master), ("workshop-2", &caves_only)] {
            let (script, options) = server.installed_manifest(id).unwrap();
            assert_eq!((script.path, &*options.locale), (path.into(), "zh"));
        }
        assert!(server.installed_manifest("9").unwrap_err().error.message().contains("not installed"));
    });
}

#[test]
fn a_mod_that_is_about_to_be_downloaded_is_not_called_ignored() {
    for (setup, is_ignored) in
        [("ServerModSetup('1')", false), ("ServerModCollectionSetup('9')", false), ("", true)]
    {
        let folder = on_disk(&[(OVERRIDES, "return { [1] = { enabled = true } }"), (SETUP, setup)]);
        let messages = run(&folder, "check Camp --game dst").ends(0, "not-installed").messages;
        assert_eq!(messages.contains("ignores"), is_ignored, "{messages}");
    }
}

#[test]
fn enabling_adds_one_line_in_the_style_of_the_file_and_removing_takes_it_out() {
    for (old, added) in [
        ("", "ServerModSetup(\"2\")\n"),
        ("\u{FEFF}", "ServerModSetup(\"2\")\n"),
        ("ServerModSetup('1')\n", "ServerModSetup('2')\n"),
        ("\u{FEFF}--ServerModSetup(\"2\")\r\nServerModSetup(\"1\") -- 地图\r\n", "ServerModSetup(\"2\")\r\n"),
        ("--[[\nServerModSetup(\"2\")\n]]\nServerModCollectionSetup(\"2\")\n", "ServerModSetup(\"2\")\n"),
    ] {
        let folder = on_disk(&[CAVES[0], (SETUP, old)]);
        for arguments in ["enable 2 lantern", "enable workshop-2", "disable 2"] {
            run(&folder, &format!("mods {arguments} -f Camp --game dst")).ends(0, "");
            assert_eq!(read(&folder, SETUP), [old, added].concat());
        }
        run(&folder, "mods remove 2 -f Camp --mods dst/mods").ends(0, "");
        assert_eq!(read(&folder, SETUP), old);
    }
}

#[test]
fn a_call_is_added_after_a_last_comment_and_removed_from_among_others() {
    let folder =
        on_disk(&[(SETUP, "ServerModSetup('1'); ServerModSetup '2' ServerModSetup(3) -- no line end")]);
    let ids = |arguments| {
        run(&folder, &format!("mods {arguments} -f Camp --game dst")).ends(0, "");
        columns(&run(&folder, &format!("run {SETUP}")).json(), &["args"]).concat()
    };
    assert_eq!(ids("enable 4 3"), r#"["1"]["2"][3]["4"]"#);
    assert_eq!(ids("remove 2"), r#"["1"][3]["4"]"#);
    assert_eq!(ids("remove 1 3"), r#"["4"]"#);
}

#[test]
fn an_edit_names_the_mod_that_the_game_finds_for_a_key() {
    let folder = on_disk(&[
        ("dst/mods/1/modinfo.lua", VALID),
        ("dst/mods/workshop-1/modinfo.lua", VALID),
        ("dst/mods/workshop-lamp/modinfo.lua", VALID),
        (OVERRIDES, "return { lamp = { enabled = false } }"),
        (SETUP, ""),
    ]);
    let listed = |arguments| {
        run(&folder, &format!("mods {arguments} -f Camp --game dst")).ends(0, "");
        columns(
            &run(&folder, "mods list -f Camp --game dst --json").json(),
            &["key", "folder_name", "enabled"],
        )
    };
    assert_eq!(listed("enable workshop-lamp"), ["lamp workshop-lamp true"]);
    assert!(listed("remove workshop-lamp").is_empty());
    assert_eq!(listed("enable 1"), ["1 1 true"]);
    assert_eq!(read(&folder, SETUP), "");
    assert_eq!(listed("disable workshop-1"), ["1 1 true", "workshop-1 workshop-1 false"]);
    assert_eq!(listed("enable workshop-1"), ["1 1 true", "workshop-1 workshop-1 true"]);
    assert_eq!(listed("remove 1"), ["workshop-1 workshop-1 true"]);
    assert_eq!(read(&folder, SETUP), "ServerModSetup(\"1\")\n");
}

#[test]
fn a_download_stays_while_another_shard_lists_the_mod() {
    let folder = on_disk(&[CAVES[0]]);
    run(&folder, "mods enable 1 -f Camp --game dst").ends(0, "");
    run(&folder, "mods remove 1 -f Camp/Caves --game dst").ends(0, "still downloaded");
    assert_eq!(read(&folder, SETUP), "ServerModSetup(\"1\")\n");
    run(&folder, "mods remove 1 -f Camp/Master --game dst").ends(0, "");
    assert_eq!(read(&folder, SETUP), "");
}

#[test]
fn a_download_stays_while_another_cluster_of_the_install_or_the_settings_need_it() {
    let both = "ServerModSetup('1')\nServerModSetup('2')\n";
    let listing = "return { [1] = { enabled = false } }";
    let download = ("dst/ugc_mods/Fort/Master/content/322330/7/modinfo.lua", "");
    for (files, reason) in [
        (&[("Fort/Master/modoverrides.lua", listing), download][..], "another shard lists it"),
        (&[("dst/mods/modsettings.lua", "ForceEnableMod('workshop-1')")], "forces it on"),
    ] {
        let folder = on_disk(&[files, &[(SETUP, both)]].concat());
        run(&folder, "mods remove 1 2 -f Camp --game dst").ends(0, reason);
        assert_eq!(read(&folder, SETUP), "ServerModSetup('1')\n", "{reason}");
    }
    for broken in ["Fort/Master/modoverrides.lua", "dst/mods/modsettings.lua"] {
        let folder = on_disk(&[(broken, "return {"), download, (SETUP, both)]);
        run(&folder, "mods remove 1 2 -f Camp --game dst").ends(0, "cannot be read");
        assert_eq!(read(&folder, SETUP), both);
    }
    // Nothing shows that this cluster runs on the install.
    let folder = on_disk(&[("Fort/Master/modoverrides.lua", listing), (SETUP, both)]);
    run(&folder, "mods remove 1 2 -f Camp --game dst").ends(0, "");
    assert_eq!(read(&folder, SETUP), "");
}

#[test]
fn syncing_adds_the_downloads_of_what_is_enabled() {
    let old = "-- ours\nServerModSetup('9')\n";
    let master =
        "return { [1] = { enabled = true }, [2] = { enabled = false }, [3] = {}, lamp = { enabled = true } }";
    let caves = (
        "Camp/Caves/modoverrides.lua",
        "return { ['workshop-4'] = { enabled = true }, ['1'] = { enabled = true } }",
    );
    let folder = on_disk(&[(SETUP, old), (OVERRIDES, master), caves]);
    for (arguments, status, words) in [
        ("-f Camp", 2, "name the game's install"),
        ("-f Kamp --game dst", 2, ""),
        ("-f Kamp.lua --game dst", 2, ""),
    ] {
        run(&folder, &format!("mods sync {arguments}")).ends(status, words);
        assert_eq!(read(&folder, SETUP), old);
    }
    write(&folder, "dst/mods/modsettings.lua", "ForceEnableMod('workshop-5')");
    let new = &format!("{old}ServerModSetup('5')\nServerModSetup('1')\nServerModSetup('4')\n");
    for path in ["Camp", "Camp", "Camp/Master"] {
        run(&folder, &format!("mods sync -f {path} --game dst")).ends(0, "");
        assert_eq!([SETUP, OVERRIDES].map(|path| read(&folder, path)), [&**new, master]);
    }
    assert!(!problems(&folder, "Camp --game dst").concat().contains("not-in-setup"));
    for broken in ["return {", "mods = {}"] {
        write(&folder, OVERRIDES, broken);
        run(&folder, "mods sync -f Camp --game dst").ends(1, "modoverrides.lua");
        assert_eq!(read(&folder, SETUP), *new);
    }
}

#[test]
fn the_shards_and_the_downloads_change_together_or_not_at_all() {
    let listed = "return { [1] = { enabled = true } }";
    for (overrides, setup, arguments, status) in [
        (listed, "ServerModSetup(", "enable 2", 1),
        (listed, "do return end", "enable 2", 1),
        (listed, "for id = 1, 2 do ServerModSetup(id) end", "remove 1", 1),
        ("return {", "ServerModSetup('1')", "enable 2", 1),
        (listed, "ServerModSetup('1')", "remove 1 --dry-run", 0),
    ] {
        let folder = on_disk(&[(OVERRIDES, overrides), (SETUP, setup)]);
        run(&folder, &format!("mods {arguments} -f Camp --game dst")).ends(status, "");
        assert_eq!([OVERRIDES, SETUP].map(|path| read(&folder, path)), [overrides, setup]);
    }
}
