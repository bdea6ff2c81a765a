//! World settings out of an install's own scripts. `scripts/` is a small game made up for these tests.

use crate::{
    common::*,
    support::{run, write, zip_with},
};
use dstlua::{
    Limits,
    game::{Installed, Options, files::Disk, world_options},
};
use serde_json::json;
use std::sync::Arc;
use tempfile::TempDir;

const ZIP: &str = "dst/data/databundles/scripts.zip";
const TRANSLATION: &str = "scripts/languages/chinese_s.po";
const LEVELS: &str = "scripts/map/levels.lua";

/// The install, with what `change` makes of one of its files.
fn install(changed: &str, change: impl Fn(String) -> String) -> TempDir {
    let paths = ["scripts/strings.lua", "scripts/map/customize.lua", LEVELS, TRANSLATION];
    let texts = paths.map(|path| {
        let text = std::fs::read_to_string(format!("tests/server/{path}")).unwrap();
        if path == changed { change(text) } else { text }
    });
    let files: Vec<_> = paths.into_iter().zip(texts.iter().map(String::as_bytes)).collect();
    let folder = on_disk(&[("dst/version.txt", "123456\r\n")]);
    write(&folder, ZIP, zip_with(&files));
    folder
}

#[test]
fn the_options_are_those_of_the_install() {
    let form = run(install("", |text| text), "world options --game dst").ends(0, "").json();
    assert_eq!(form["build"], "123456");
    let overrides = json!({"moss": "many", "comets": "few"});
    assert_eq!(
        form["presets"],
        json!([{"id": "MEADOW", "label": "Quiet meadow", "location": "forest", "overrides": overrides}])
    );
    assert_eq!(
        columns(
            &form["options"],
            &["name", "label", "group_label", "default_index", "defaults", "worldgen", "master_only"]
        ),
        [
            r#"moss Moss Sky 0 {"cave":"many","forest":"few"} true false"#,
            r#"comets Comets Sky 1 {"forest":"many"} false true"#
        ]
    );
    assert_eq!(form["options"][1]["icon"], json!({"atlas": "images/sky.xml", "image": "comets.tex"}));
    assert_eq!(
        columns(&form["options"][0]["options"], &["data", "description"]),
        ["few A few", "many A great many"]
    );
}

#[test]
fn labels_are_translated_where_the_install_can() {
    let labels = |folder: &TempDir, locale| {
        let options = &run(folder, &format!("world options --game dst --locale {locale}")).json()["options"];
        [columns(options, &["label"]), columns(&options[0]["options"], &["description"])].concat()
    };
    for line_end in ["\n", "\r\n"] {
        let folder = install(TRANSLATION, |text| text.replace('\n', line_end));
        assert_eq!(labels(&folder, "zh"), ["Moss", "彗星", "A few", "很\"多\""]);
        assert_eq!(labels(&folder, "fr"), ["Moss", "Comets", "A few", "A great many"]);
    }
    let cut = install(TRANSLATION, |text| text[..text.find('很').unwrap()].into());
    assert_eq!(labels(&cut, "zh"), ["Moss", "彗星", "A few", "A great many"]);
}

#[test]
fn edits_and_checks_follow_the_install() {
    let folder = install("", |text| text);
    run(&folder, "world set comets=few -f Camp").ends(1, "no world setting");
    run(&folder, "world set day=longday -f Camp --game dst").ends(1, "no world setting");
    run(&folder, "world set comets=few -f Camp --game dst").ends(0, "");
    let world = run(&folder, "world show -f Camp --game dst --json").json();
    assert_eq!(world[0]["overrides"], json!({"task_set": "ours", "layout_mode": "ours", "comets": "few"}));
    assert_eq!(problems(&folder, "Camp --game dst"), [""; 0]);
    assert_eq!(problems(&folder, "Camp"), [format!("{WORLDGEN} unknown-setting")]);
}

#[test]
fn the_scripts_run_in_the_sandbox_and_their_failure_is_said() {
    for (first_line, status, words) in [
        ("io.open('made', 'w')", 1, "'io'"),
        ("os.execute('true')", 1, "'execute'"),
        ("require('absent')", 1, "absent"),
        ("=", 1, LEVELS),
        ("while true do end", 3, "--max-steps"),
    ] {
        let folder = install(LEVELS, |text| format!("{first_line}\n{text}"));
        for command in ["world options", "check Camp"] {
            let done = run(&folder, &format!("{command} --game dst --max-steps 1000000"));
            done.ends(status, words).ends(status, "scripts.zip");
        }
    }
    run(on_disk(&[(ZIP, "PK")]), "world options --game dst").ends(2, "cannot read this zip");
}

#[test]
fn a_process_that_has_read_the_scripts_sees_their_update_and_its_own_limits() {
    let preset = |folder: &TempDir, options: &Options| {
        let installed = Installed::at(&(Arc::new(Disk) as _), Some(&folder.path().join("dst")), &[]).unwrap();
        world_options(installed.as_ref(), options).ok().map(|form| form.presets[0].id.clone())
    };
    let old = install("", |text| text);
    let new = install(LEVELS, |text| text.replace("\"MEADOW\"", "\"MARROW\""));
    let tight = Options { limits: Limits { steps: 100, ..Limits::default() }, ..Options::default() };
    for _ in 0..2 {
        assert_eq!(preset(&old, &Options::default()).unwrap(), "MEADOW");
        assert_eq!(preset(&old, &tight), None);
        assert_eq!(preset(&new, &Options::default()).unwrap(), "MARROW");
    }
}
