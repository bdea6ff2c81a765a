//! The commands that edit, and what they do to files on disk.

use crate::support::{self, folder_with, read};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Command, Stdio},
};
use tempfile::TempDir;

pub const OFF: &str = "return { [1] = { enabled = false } } -- kept\n";
pub const ON: &str = "return { [1] = { enabled = true } } -- kept\n";

fn command(folder: &TempDir, arguments: &str) -> Command {
    support::command(folder.path(), &arguments.split(' ').collect::<Vec<_>>())
}

fn run(folder: &TempDir, arguments: &str, input: &str) -> assert_cmd::assert::Assert {
    assert_cmd::Command::from_std(command(folder, arguments)).write_stdin(input).assert()
}

fn value(folder: &TempDir, name: &str) -> Value {
    support::lines(folder.path(), &["run", name]).remove(0)
}

pub fn file_count(folder: impl AsRef<Path>) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn values_are_json_or_else_strings() {
    let folder = folder_with(&[("modoverrides.lua", ON)]);
    run(&folder, r#"mods set 1 a=false b=fast c="8" d=8 e=x=y f= end=[1]"#, "")
        .success()
        .stdout("")
        .stderr("");
    let options = json!({"a": false, "b": "fast", "c": "8", "d": 8, "e": "x=y", "f": "", "end": [1]});
    assert_eq!(value(&folder, "modoverrides.lua")[0]["configuration_options"], options);
}

#[test]
fn a_patch_comes_from_a_file_a_pipe_or_the_argument() {
    let folder = folder_with(&[("w.lua", "return { a = 0 }"), ("patch.json", r#"{"a": 1}"#)]);
    run(&folder, "patch w.lua patch.json", "").success();
    run(&folder, "patch w.lua -", r#"{"b": 2}"#).success();
    run(&folder, r#"patch w.lua {"c":3}"#, "").success();
    run(&folder, "patch w.lua -", "{").code(1);
    run(&folder, "patch w.lua missing.json", "").code(2);
    assert_eq!(read(&folder, "w.lua"), "return { a = 1, b = 2, c = 3 }");
    run(&folder, "mods enable 1 -f -", OFF).success().stdout(ON);
}

#[test]
fn a_dry_run_prints_a_diff_and_writes_nothing() {
    let folder = folder_with(&[("modoverrides.lua", OFF)]);
    let diff = format!("--- modoverrides.lua\n+++ modoverrides.lua\n@@ -1 +1 @@\n-{OFF}+{ON}");
    run(&folder, "mods enable 1 --dry-run", "").success().stdout(diff);
    run(&folder, "mods disable 1 --dry-run", "").success().stdout("");
    run(&folder, "mods enable 1 --dry-run -f new.lua", "").success();
    run(&folder, "mods remove 1 -f new.lua", "").success();
    assert_eq!((read(&folder, "modoverrides.lua"), file_count(&folder)), (OFF.into(), 1));
}

#[test]
fn a_mistaken_path_changes_nothing() {
    let folder = folder_with(&[
        ("Master/worldgenoverride.lua", "return {}"),
        ("mods/Sample/modinfo.lua", ""),
        ("mods/Sample/modoverrides.lua", OFF),
    ]);
    for path in ["Mastr", "Master/worldgenoverride.lua", "mods"] {
        run(&folder, &format!("mods enable 1 -f {path}"), "").code(2);
    }
    run(&folder, r#"patch Mastr {"a":1}"#, "").code(2);
    assert_eq!(file_count(&folder), 2);
    assert_eq!(read(&folder, "Master/worldgenoverride.lua"), "return {}");
    assert_eq!(read(&folder, "mods/Sample/modoverrides.lua"), OFF);
}

#[test]
fn a_cluster_changes_in_every_shard_or_in_none() {
    let shards = [("cluster.ini", ""), ("Caves/modoverrides.lua", OFF), ("Island/server.ini", "")];
    let folder = folder_with(&[&shards[..], &[("Master/modoverrides.lua", "return 1")]].concat());
    let failure = run(&folder, "mods enable 1 -f .", "").code(1);
    assert!(String::from_utf8_lossy(&failure.get_output().stderr).contains("Master"));
    assert_eq!(
        (read(&folder, "Caves/modoverrides.lua"), file_count(folder.path().join("Island"))),
        (OFF.into(), 1)
    );

    fs::write(folder.path().join("Master/modoverrides.lua"), OFF).unwrap();
    run(&folder, "mods enable 1 -f .", "").success();
    run(&folder, "mods disable 1 -f Master", "").success();
    assert_eq!(
        [read(&folder, "Caves/modoverrides.lua"), read(&folder, "Master/modoverrides.lua")],
        [ON, OFF]
    );
    assert_eq!(value(&folder, "Island/modoverrides.lua"), json!({"workshop-1": {"enabled": true}}));
}

#[cfg(unix)]
#[test]
fn permissions_and_links_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder =
        folder_with(&[("real.lua", OFF), ("Master/modoverrides.lua", OFF), ("Caves/server.ini", "")]);
    let path = |name| folder.path().join(name);
    fs::set_permissions(path("real.lua"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.lua", path("link.lua")).unwrap();
    symlink("absent.lua", path("dangling.lua")).unwrap();
    symlink("loop.lua", path("loop.lua")).unwrap();
    fs::hard_link(path("Master/modoverrides.lua"), path("Caves/modoverrides.lua")).unwrap();
    for target in ["link.lua", "dangling.lua", ".", "Master"] {
        run(&folder, &format!("mods enable 1 -f {target}"), "").success();
    }
    run(&folder, "mods enable 1 -f loop.lua", "").code(2);
    assert_eq!(read(&folder, "real.lua"), ON);
    assert!(
        path("link.lua").is_symlink() && path("dangling.lua").is_symlink() && path("absent.lua").is_file()
    );
    assert_eq!(fs::metadata(path("real.lua")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(read(&folder, "Caves/modoverrides.lua"), ON);
    run(&folder, "mods disable 1 -f Master", "").success();
    assert_eq!(read(&folder, "Caves/modoverrides.lua"), OFF);
}

#[test]
fn twenty_edits_at_once_all_land() {
    // One shard has its file, and the processes race to create the other's.
    let folder = folder_with(&[("Master/modoverrides.lua", "return {}"), ("Caves/server.ini", "")]);
    for target in ["Master/modoverrides.lua", "new_modoverrides.lua", "."] {
        let mut expected = json!({});
        let start = |number: usize| {
            expected[format!("option{number}")] = json!(target);
            let arguments = format!("mods set m option{number}={target} -f {target}");
            command(&folder, &arguments).stderr(Stdio::null()).spawn().unwrap()
        };
        for mut child in (0..20).map(start).collect::<Vec<_>>() {
            assert!(child.wait().unwrap().success());
        }
        let files = if target == "." {
            vec!["Master/modoverrides.lua", "Caves/modoverrides.lua"]
        } else {
            vec![target]
        };
        for file in files {
            assert_eq!(value(&folder, file)["m"]["configuration_options"], expected);
        }
    }
    assert_eq!([".", "Master", "Caves"].map(|name| file_count(folder.path().join(name))), [3, 1, 2]);
}

#[test]
fn a_killed_edit_leaves_the_old_file_or_the_new() {
    let padding = format!("--[[{}]]", "x".repeat(4 << 20));
    let (old, new) = (format!("{OFF}{padding}"), format!("{ON}{padding}"));
    let folder = folder_with(&[("modoverrides.lua", &old)]);
    let path = folder.path().join("modoverrides.lua");
    for looks in 0..8 {
        fs::write(&path, &old).unwrap();
        let _ = fs::remove_file(folder.path().join(".modoverrides.lua.dstlua"));
        let mut child = command(&folder, "mods enable 1").spawn().unwrap();
        // The kill comes ever later after the first sign of writing.
        let is_untouched =
            || file_count(&folder) == 1 && fs::metadata(&path).unwrap().len() == old.len() as u64;
        while is_untouched() && child.try_wait().unwrap().is_none() {}
        (0..looks * looks * 20).for_each(|_| _ = is_untouched());
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&old, &new].contains(&&read(&folder, "modoverrides.lua")));
    }
    fs::write(folder.path().join(".modoverrides.lua.dstlua"), "half a draft").unwrap();
    run(&folder, "mods enable 2", "").success();
    assert_eq!(file_count(&folder), 1);
}

#[test]
fn the_draft_of_a_killed_first_write_is_cleaned_up() {
    let folder =
        folder_with(&[(".modoverrides.lua.dstlua", "return {"), (".modoverrides.lua.dstlua-old", "")]);
    run(&folder, "mods enable 1", "").success();
    assert_eq!(value(&folder, "modoverrides.lua"), json!({"workshop-1": {"enabled": true}}));
    assert_eq!(file_count(&folder), 1);
}

#[test]
fn an_edit_says_that_it_waits_for_a_lock() {
    let folder = folder_with(&[("modoverrides.lua", OFF)]);
    let path = folder.path().join("modoverrides.lua");
    #[cfg(unix)]
    let lock = fs::File::open(path).and_then(|file| file.lock().map(|()| file)).unwrap();
    #[cfg(windows)]
    let lock = fs::File::create(path.with_added_extension("dstlua-lock")).unwrap();
    let mut child = command(&folder, "mods enable 1").stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(messages.next().unwrap().contains("modoverrides.lua: waiting for another program"));
    assert_eq!(child.try_wait().unwrap(), None);
    assert_eq!(read(&folder, "modoverrides.lua"), OFF);
    drop(lock);
    assert!(child.wait().unwrap().success());
    assert_eq!((read(&folder, "modoverrides.lua"), messages.next()), (ON.into(), None));
}

#[test]
fn a_patch_that_starts_with_a_bracket_is_json() {
    let folder = folder_with(&[("list.lua", "return { 1, 2 }")]);
    run(&folder, "patch list.lua [3]", "").success();
    assert_eq!(value(&folder, "list.lua"), json!([3]));
    run(&folder, "patch list.lua []", "").success();
    assert_eq!(value(&folder, "list.lua"), json!([]));
}

#[test]
fn a_whole_number_that_a_double_cannot_hold_is_refused() {
    let folder = folder_with(&[("modoverrides.lua", ON), ("server.ini", "")]);
    for number in ["9007199254740993", "-76561198012345679", "123456789012345678901234567890"] {
        for arguments in [
            format!("mods set 1 owner={number}"),
            format!("mods set 1 owners=[1,{number}]"),
            format!(r#"patch modoverrides.lua {{"a":{{"b":{number}}}}}"#),
            format!("world set seed={number} --force"),
        ] {
            support::run(&folder, &arguments).ends(1, "quot");
        }
    }
    assert_eq!((read(&folder, "modoverrides.lua"), file_count(&folder)), (ON.into(), 2));
    run(&folder, r#"mods set 1 a=9007199254740992 b="9007199254740993" c=1e300"#, "").success();
    let options = json!({"a": 1u64 << 53, "b": "9007199254740993", "c": 1e300});
    assert_eq!(value(&folder, "modoverrides.lua")[0]["configuration_options"], options);
}

#[test]
fn a_pasted_id_is_trimmed_or_refused() {
    let enable = |id| support::dstlua(Path::new("."), &["mods", "enable", id, "-f", "-"], OFF.as_bytes());
    for id in [" 1", "1 ", "1\r\n", "\u{A0}1\u{200B}", " workshop-1", "workshop- 1"] {
        assert_eq!(enable(id).ends(0, "").out, ON, "{id:?}");
    }
    for id in ["", " ", "1 2", "1,2", "https://example.com/?id=1"] {
        assert_eq!(enable(id).ends(1, "is not a Workshop id").out, "");
    }
}

#[test]
fn a_table_shared_at_every_depth_ends_in_an_answer_or_at_a_limit() {
    // A tower of 60 floors has more ways through it than could ever be walked.
    for (floors, beside, status, words) in
        [(60, "0", 3, "--max-"), (12, "0", 0, ""), (12, "t[1].enabled", 1, r#"result["deep"][1][1]"#)]
    {
        let text = format!(
            "local t, tower = {{ {{ enabled = false }} }}, {{}}
            for i = 1, {floors} do tower = {{ tower, tower }} end
            t.deep = {{ tower, {beside} }} for i = 1, 100 do t.deep = {{ t.deep }} end return t"
        );
        let folder = folder_with(&[("modoverrides.lua", &text)]);
        support::run(&folder, "mods enable 1 --max-memory 16MiB").ends(status, words);
        let expected = if status == 0 { text.replace("false", "true") } else { text };
        assert_eq!(read(&folder, "modoverrides.lua"), expected);
    }
}
