//! `run`, `compile` and `scan` as users call them.
#![cfg(feature = "cli")]

mod support;

use serde_json::{Value, json};
use std::path::Path;
use support::{command, dstlua, folder_with, lines, zip_with};

const MANIFEST: &str = "name = [[提灯\nLantern]] -- two lines\nfolder = folder_name\n";

#[test]
fn a_manifest_gives_one_result_however_it_was_saved() {
    let (crlf, cr) = (MANIFEST.replace('\n', "\r\n"), MANIFEST.replace('\n', "\r"));
    let (marked, saved) = (format!("\u{FEFF}{crlf}"), format!("KLEI     1 {MANIFEST}"));
    let legacy_comment = [MANIFEST.as_bytes(), b"-- \xCF\xF0\xE8\xE2\xE5\xF2"].concat();
    let variants = [MANIFEST, &crlf, &cr, &marked, &saved, MANIFEST.trim_end()].map(str::as_bytes);
    for bytes in variants
        .into_iter()
        .chain([&legacy_comment[..], &zip_with(&[("我的 mod/modinfo.lua", MANIFEST.as_bytes())])])
    {
        for name in ["我的 mod/modinfo.lua", "我的 mod/ModInfo.lua"] {
            let folder = folder_with(&[(name, bytes)]);
            let expected = json!({ "name": "提灯\nLantern", "folder": "我的 mod" });
            assert_eq!(lines(folder.path(), &["run", name])[0], expected);
            assert_eq!(lines(folder.path(), &["run", "我的 mod"])[0], expected);
            assert_eq!(lines(&folder.path().join("我的 mod"), &["run"])[0], expected);
            assert_eq!(lines(folder.path(), &["scan", "."])[0]["globals"], expected);
        }
    }
}

#[test]
fn other_encodings_are_named() {
    let run = |input: &[u8], flags: &[&str]| {
        dstlua(Path::new("."), &[&["run", "-", "--as", "modinfo", "--compact"], flags].concat(), input)
    };
    let gbk = b"name = '\xCC\xE1\xB5\xC6'";
    assert!(run(gbk, &[]).messages.contains("`name` is not valid UTF-8"));
    let decoded = run(gbk, &["--encoding", "gbk"]);
    assert_eq!((&decoded.out[..], &decoded.messages[..]), ("{\"name\":\"提灯\"}\n", ""));
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (input, cause) in [
        (&utf16("\u{FEFF}name = 1")[..], "UTF-16"),
        (&utf16("name = 1"), "UTF-16"),
        (b"KLEI     1DAQAAABAAAAA", "compressed save data"),
        (b"name = '\x81\x5C'\nversion = 1", "GBK"),
    ] {
        let done = run(input, &[]);
        assert!(done.status == 1 && done.messages.contains(cause), "{}", done.messages);
    }
}

#[test]
fn the_name_or_the_text_chooses_the_profile() {
    for (name, source, expected) in [
        ("modinfo_chs.lua", "a = pairs == nil return 1", json!({ "a": true })),
        ("upload.tmp", "api_version = pairs == nil", json!({ "api_version": true })),
        ("ModOverrides.lua", "a = 1 return { locale == nil }", json!([true])),
        ("leveldataoverride.lua", "a = 1", json!(null)),
        (
            "modsettings.lua",
            "ForceEnableMod('x', ServerModSetup)",
            json!([{ "call": "ForceEnableMod", "args": ["x"] }]),
        ),
        ("script.lua", "return { _VERSION, locale }", json!(["Lua 5.2", "en"])),
        ("script.lua", "a = math.floor(1.5)", json!({ "a": 1 })),
    ] {
        let folder = folder_with(&[(name, source.as_bytes())]);
        assert_eq!(lines(folder.path(), &["run", name])[0], expected, "{name}");
        lines(folder.path(), &["compile", name, "-o", "out.bin"]);
        assert_eq!(lines(folder.path(), &["run", "out.bin"])[0], expected, "{name} as bytecode");
    }
}

#[test]
fn bytecode_takes_its_environment_when_it_runs() {
    let folder = folder_with(&[("modinfo.lua", b"a = { locale, folder_name, extra.n, word }")]);
    lines(folder.path(), &["compile", "-so", "mod.luac"]);
    let flags = [
        "run",
        "mod.luac",
        "--locale",
        "zh",
        "--folder-name",
        "x",
        "--set",
        r#"extra={"n":1}"#,
        "--set",
        "word=a=b",
    ];
    assert_eq!(lines(folder.path(), &flags)[0], json!({ "a": ["zh", "x", 1, "a=b"] }));
}

#[test]
fn a_failure_has_its_status_and_no_result() {
    for (arguments, input, status, words) in [
        (
            &["run", "-"][..],
            "a = 1\nb = = 2",
            1,
            "unexpected symbol near '='\n --> -:2:5\n  |\n2 | b = = 2\n  |     ^\n",
        ),
        (
            &["run", "-"],
            "a = 1\nb = c.d",
            1,
            "attempt to index global 'c' (a nil value)\n --> -:2:1\n  |\n2 | b = c.d",
        ),
        (&["run", "-", "--max-steps", "5000"], "while true do end", 3, "5000 steps (--max-steps)"),
        (&["run", "-", "--max-source", "4"], "a = 1", 3, "--max-source"),
        (&["run", "-", "--max-memory", "1MiB"], "a = ('x'):rep(2e6)", 3, "1 MiB (--max-memory)"),
        (&["run", "-", "--max-output", "6"], "a = 1", 3, "--max-output"),
        (&["run", "missing.lua"], "", 2, "missing.lua"),
        (&["run", "src"], "", 2, "no modinfo.lua"),
        (&["run", "-", "--encoding", "klingon"], "", 2, "unknown encoding"),
        (&["compile", "-"], "", 2, "--output"),
        (&["scan", "missing"], "", 2, "missing"),
    ] {
        let done = dstlua(Path::new("."), arguments, input.as_bytes());
        assert!(
            done.status == status && done.out.is_empty() && done.messages.contains(words),
            "{}",
            done.messages
        );
    }
}

#[test]
fn a_script_cannot_send_escape_sequences() {
    for source in [
        "print('\\27[2J\u{9B}\\r') return 1",
        "error('\\27[2J\u{9B}') --\u{1B}[2J",
        "a = '\u{1B}[2J",
        "t = {} t['\\27[2J'] = t",
    ] {
        let messages = dstlua(Path::new("."), &["run", "-"], source.as_bytes()).messages;
        assert!(messages.contains("[2J") && !messages.contains(['\u{1B}', '\u{9B}', '\r']), "{messages:?}");
    }
}

/// Each row's path, folder name, and kind of error or else its `folder` global.
fn summary(rows: &[Value]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map(|text| text.replace('\\', "/"));
    let summarise = |row: &Value| {
        let outcome = text(&row["error"]["kind"]).or(text(&row["globals"]["folder"]));
        [text(&row["path"]), text(&row["folder_name"]), outcome].map(Option::unwrap).join(" ")
    };
    rows.iter().map(summarise).collect()
}

#[test]
fn scan_finds_every_layout_and_sorts_its_rows() {
    let (manifest, zip) = (MANIFEST.as_bytes(), zip_with(&[("modinfo.lua", MANIFEST.as_bytes())]));
    let folder = folder_with::<[u8]>(&[
        ("mods/a/modinfo.lua", manifest),
        ("mods/a/inner/modinfo.lua", manifest),
        ("mods/a-b/modinfo.lua", b"folder = 'kept' stop()"),
        ("mods/bad/modinfo.lua", b"="),
        ("mods/chs/modinfo_chs.lua", manifest),
        ("mods/slow/modinfo.lua", b"while true do end"),
        ("ugc/219740/5/modinfo.lua", manifest),
        ("ugc/322330/1/77_legacy.bin", &zip),
        ("ugc/322330/2/77_legacy.bin", &zip[..zip.len() - 30]),
        ("ugc/322330/3/77_legacy.bin", &zip_with(&[("modinfo.lua", &vec![b' '; 9 << 20])])),
    ]);
    let rows = lines(folder.path(), &["scan", "ugc", "mods", "mods/a", "--max-steps", "100000"]);
    assert_eq!(
        summary(&rows),
        [
            "mods/a-b/modinfo.lua a-b runtime",
            "mods/a/modinfo.lua a a",
            "mods/bad/modinfo.lua bad syntax",
            "mods/slow/modinfo.lua slow limit",
            "ugc/219740/5/modinfo.lua workshop-5 workshop-5",
            "ugc/322330/1/77_legacy.bin workshop-1 workshop-1",
            "ugc/322330/2/77_legacy.bin workshop-2 io",
            "ugc/322330/3/77_legacy.bin workshop-3 limit",
        ]
    );
    assert_eq!(rows[0]["globals"], json!({ "folder": "kept" }));
    assert_eq!(
        rows[2]["error"],
        json!({ "kind": "syntax", "message": "unexpected symbol near '='", "line": 1, "column": 1 })
    );
    for jobs in ["1", "7"] {
        assert_eq!(
            lines(folder.path(), &["scan", "mods", "--max-steps", "100000", "--jobs", jobs]),
            rows[..4]
        );
    }
}

#[test]
fn scan_keeps_its_order_when_large_rows_wait_behind_a_slow_mod() {
    let names: Vec<_> = (10..30).map(|number| format!("{number}/modinfo.lua")).collect();
    let mut files: Vec<_> = names.iter().map(|name| (&name[..], &b"a = ('x'):rep(1e6)"[..])).collect();
    files[0].1 = b"for i = 1, 3e7 do end";
    let rows = lines(folder_with(&files).path(), &["scan", ".", "--jobs", "4"]);
    let folders: Vec<_> =
        rows.iter().map(|row| row["folder_name"].as_str().unwrap().parse::<i32>().unwrap()).collect();
    assert_eq!(folders, Vec::from_iter(10..30));
}

#[cfg(target_os = "linux")]
#[test]
fn scan_survives_what_is_not_a_file() {
    use std::{
        ffi::OsStr,
        os::unix::{ffi::OsStrExt, fs::symlink},
    };
    let manifest = MANIFEST.as_bytes();
    let files = [
        "elsewhere/modinfo.lua",
        "mods/inside/real.lua",
        "mods/out/x",
        "mods/self/x",
        "mods/fifo/x",
        "mods/folder/modinfo.lua/x",
    ];
    let folder = folder_with(&files.map(|name| (name, manifest)));
    let mods = folder.path().join("mods");
    for (target, link) in [
        ("../elsewhere", "linked"),
        ("real.lua", "inside/modinfo.lua"),
        ("../../elsewhere/modinfo.lua", "out/modinfo.lua"),
        ("modinfo.lua", "self/modinfo.lua"),
        ("loop", "loop"),
        (".", "up"),
    ] {
        symlink(target, mods.join(link)).unwrap();
    }
    symlink("../elsewhere", mods.join(OsStr::from_bytes(b"z\xFF"))).unwrap();
    assert_cmd::Command::new("mkfifo").arg(mods.join("fifo/modinfo.lua")).assert().success();
    assert_eq!(
        summary(&lines(folder.path(), &["scan", "mods"])),
        [
            "mods/fifo/modinfo.lua fifo io",
            "mods/folder/modinfo.lua folder io",
            "mods/inside/modinfo.lua inside inside",
            "mods/linked/modinfo.lua linked linked",
            "mods/loop loop io",
            "mods/out/modinfo.lua out io",
            "mods/self/modinfo.lua self io",
            "mods/z\u{FFFD}/modinfo.lua z\u{FFFD} z\u{FFFD}",
        ]
    );
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let folder = folder_with(&[("modinfo.lua", b"a = ('x'):rep(1e6)")]);
    for name in ["run", "scan"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = command(folder.path(), &[name, "."]).stdout(writer).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty());
    }
}

#[test]
fn scan_warns_when_it_finds_nothing() {
    let done = dstlua(folder_with(&[("mods/notes.txt", "")]).path(), &["scan", "mods"], b"");
    assert_eq!((done.status, &*done.out), (0, ""));
    assert_eq!(done.messages, "warning: mods: there is no mod under this folder\n");
}

#[test]
fn a_character_that_only_looks_like_lua_is_named() {
    let messages = |source: &str| dstlua(Path::new("."), &["run", "-"], source.as_bytes()).messages;
    assert!(messages("a = { 1\u{FF0C}2 }").contains("U+FF0C"));
    assert!(messages("api_version\u{A0}= 10").contains("U+00A0"));
    assert!(!messages("a = { 1 '\u{FF0C}' }").contains("U+"));
}

#[test]
fn text_under_an_unknown_name_is_a_manifest_only_if_it_sets_the_api_version() {
    let run = |source: &str, flags: &[&str]| {
        dstlua(Path::new("."), &[&["run", "-"], flags].concat(), source.as_bytes())
    };
    // A manifest has no `type`, and what it returns is ignored.
    for (source, is_manifest) in [
        ("api_version = 10", true),
        ("name, api_version_dst = nil, 10", true),
        ("if false then api_version = 10 end", true),
        ("local goto = '\\(' api_version = 10", true),
        ("local players = { { name = 'api_version' } }", false),
        ("local lobby = { api_version = 10 } lobby.api_version = 11", false),
        ("local api_version api_version = 10", false),
        ("my_api_version = api_version -- api_version = 10", false),
        ("goto last ::last:: local word = 'api_version'", false),
    ] {
        let result = run(&format!("{source}\nreturn type and 'script'"), &[]).json();
        assert_eq!(result.is_object(), is_manifest, "{source}");
    }
    let source = "name = 'N' return { type == nil }";
    assert_eq!(run(source, &[]).json(), json!([false]));
    assert_eq!(run(source, &["--file-name", "modinfo.lua"]).json(), json!({ "name": "N" }));
    assert_eq!(run(source, &["--file-name", "modoverrides.lua"]).json(), json!([true]));
}

#[test]
fn check_says_when_it_does_not_know_the_kind_of_a_text() {
    let source = "return { lantern = true }";
    let folder = folder_with(&[("upload.tmp", source)]);
    for path in ["-", "upload.tmp"] {
        let check =
            |flags: &[&str]| dstlua(folder.path(), &[&["check", path], flags].concat(), source.as_bytes());
        for flags in [&[][..], &["--as", "data"]] {
            assert_eq!(check(flags).ends(0, "--file-name").out, "checked 1 file: 0 errors, 1 warning\n");
        }
        check(&["--file-name", "modoverrides.lua"]).ends(1, "fatal[bad-entry]");
    }
    // Bytecode may end in a NUL, as saves do.
    lines(folder.path(), &["compile", "upload.tmp", "--as", "data", "-o", "upload.bin"]);
    support::run(&folder, "check upload.bin").ends(0, "unknown-kind");
}

#[test]
fn a_message_is_not_taken_for_a_position() {
    let folder = folder_with(&[("script.lua", "\nerror('localhost:8080: refused', 0)")]);
    let done = support::run(&folder, "run script.lua").ends(1, "localhost:8080: refused");
    assert!(!done.messages.contains("script.lua:8080"), "{}", done.messages);
}

#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_the_same_json_with_control_characters_escaped() {
    let controls = ['\u{1B}', '\u{7F}', '\u{9B}', '\u{202E}'];
    let text = String::from_iter(controls) + "!";
    let folder = folder_with(&[
        ("mods/a/modinfo.lua", &format!("name = '{text}'")),
        ("modoverrides.lua", &format!("return {{ ['{text}'] = {{}} }}")),
        (
            "worldgenoverride.lua",
            &format!("return {{ override_enabled = true, overrides = {{ day = '{text}' }} }}"),
        ),
    ]);
    for arguments in
        ["run mods/a", "info mods/a", "scan mods", "check --json", "mods list --json", "world show --json"]
    {
        let mut terminal = std::process::Command::new("script");
        terminal.args(["-qec", &format!("dstlua {arguments} 2>/dev/null"), "/dev/null"]).current_dir(&folder);
        let Ok(output) = terminal.env("PATH", support::search_path()).output() else {
            return eprintln!("skipped: script is not installed");
        };
        let shown = support::Done::of(output).ends(0, "").out;
        let piped = support::run(&folder, arguments);
        assert!(piped.out.contains(controls) && !shown.contains(controls), "{arguments}: {shown:?}");
        assert_eq!(serde_json::from_str::<Value>(&shown).unwrap(), piped.json(), "{arguments}");
    }
}
