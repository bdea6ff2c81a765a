//! The exact bytes that each kind of edit gives in each style of file.

use dstlua::{
    ErrorKind, Limits,
    game::{
        Options,
        edit::{self, Edit},
    },
};
use serde_json::{Value, json};

#[track_caller]
fn check(before: impl AsRef<[u8]>, edit: Edit, after: impl AsRef<[u8]>) {
    let edited = edit::apply(before.as_ref(), &edit, &Options::default()).unwrap().source;
    assert_eq!(edited.escape_ascii().to_string(), after.as_ref().escape_ascii().to_string());
}

#[track_caller]
fn fails(source: &str, edit: Edit, kind: ErrorKind, reason: &str) {
    let error = edit::apply(source.as_bytes(), &edit, &Options::default()).unwrap_err();
    assert!(error.kind() == kind && error.message().contains(reason), "{error:?}");
}

fn patch(json: &str) -> Edit {
    Edit::Patch(serde_json::from_str(json).unwrap())
}

fn enable(id: &str) -> Edit {
    Edit::Enable(vec![id.into()])
}

fn remove(id: &str) -> Edit {
    Edit::Remove(vec![id.into()])
}

fn set(id: &str, values: Value) -> Edit {
    Edit::Set { id: id.into(), values: serde_json::from_value(values).unwrap() }
}

#[test]
fn files_with_nothing_in_them_get_a_whole_table() {
    let table = "return {\n  [\"workshop-1\"] = { enabled = true },\n}\n";
    check("", enable("1"), table);
    check("return {}\n", enable("1"), table);
    check("return {\n}\n", enable("1"), table);
    check("-- none yet", enable("1"), format!("-- none yet\n{table}"));
    check("\u{FEFF}", enable("1"), format!("\u{FEFF}{table}"));
    check("-- a\r\n", enable("1"), format!("-- a\n{table}").replace('\n', "\r\n"));
    check("return { -- a\n  -- b\n}", patch(r#"{"x": 1}"#), "return { -- a\n  -- b\n  x = 1,\n}");
    check("-- none yet", remove("1"), "-- none yet");
}

#[test]
fn new_fields_follow_their_neighbours() {
    let add = || patch(r#"{"z": "s"}"#);
    check("return { a = 1 }", add(), r#"return { a = 1, z = "s" }"#);
    check("return {a='x';b=2;}", add(), "return {a='x';b=2;z='s';}");
    check(r#"return { ["a"] = 1 }"#, add(), r#"return { ["a"] = 1, ["z"] = "s" }"#);
    check("return {\r\n\ta = 1 -- one\r\n}", add(), "return {\r\n\ta = 1, -- one\r\n\tz = \"s\"\r\n}");
    check(
        "return {\n   a   = 1,\n   -- b = 2,\n}",
        add(),
        "return {\n   a   = 1,\n   z = \"s\",\n   -- b = 2,\n}",
    );
    check("return {\n  a = 1 }", add(), "return {\n  a = 1,\n  z = \"s\" }");
    check("return\n{ a = 1\n, b = 2\n}", add(), "return\n{ a = 1\n, b = 2\n, z = \"s\"\n}");
    check(
        "return {\n\t['workshop-1'] = {\n\t\tenabled = true,\n\t},\n}",
        enable("2"),
        "return {\n\t['workshop-1'] = {\n\t\tenabled = true,\n\t},\n\t['workshop-2'] = {\n\t\tenabled = true,\n\t},\n}",
    );
    check(
        r#"return { ["workshop-1"]={ configuration_options={  }, enabled=true } }"#,
        set("1", json!({"a": 1, "": 0})),
        r#"return { ["workshop-1"]={ configuration_options={ a=1, [""]=0 }, enabled=true } }"#,
    );
}

#[test]
fn headers_and_other_bytes_stay() {
    check(b"\xEF\xBB\xBFreturn { a = 1 }", patch(r#"{"a": 2}"#), b"\xEF\xBB\xBFreturn { a = 2 }");
    check("KLEI     1 return { a = 'x' }", patch(r#"{"a": "y"}"#), "KLEI     1 return { a = 'y' }");
    check(
        b"return { --[[\xD6\xD0]] a = '\xCE', b = 1 } -- \xFF",
        patch(r#"{"a": "\ufffd", "b": null, "c": "é"}"#),
        b"return { --[[\xD6\xD0]] a = '\xCE', c = '\xC3\xA9' } -- \xFF",
    );
}

#[test]
fn a_legacy_encoding_finds_keys_and_writes_text() {
    let options = Options { encoding: "gbk".parse().unwrap(), ..Options::default() };
    let source = b"return { ['\xD6\xD0'] = 1 }";
    let edited = edit::apply(source, &patch(r#"{"中": "文"}"#), &options).unwrap();
    assert_eq!(edited.source, b"return { ['\xD6\xD0'] = '\\206\\196' }");
    assert_eq!(
        edit::apply(source, &patch(r#"{"a": "😀"}"#), &options).unwrap_err().kind(),
        ErrorKind::Refused
    );
}

#[test]
fn literals_are_exact() {
    check(
        "return { a = 1 }",
        patch(
            r#"{"nil": 0.30000000000000004, "é": 1e300, "1a": -5e-324, "[2]": "\"\\\n\u00001", "[true]": [1, null, {}]}"#,
        ),
        r#"return { a = 1, ["nil"] = 0.30000000000000004, ["é"] = 1e300, ["1a"] = -5e-324, [2] = "\"\\\n\0001", [true] = { 1, [3] = {} } }"#,
    );
}

#[test]
fn what_prints_the_same_is_left_alone() {
    let source = "return { a = 0x10, b = [[x]], c = 1/0, d = { 1.0, function() end }, e = {}, f = 2 * 3 }";
    check(
        source,
        patch(r#"{"a": 16, "b": "x", "c": "Infinity", "d": [1, null], "e": {}, "f": 6, "g": null}"#),
        source,
    );
}

#[test]
fn members_find_keys_by_how_they_print() {
    let source = "return { ['1'] = 'a', [1] = 'b', [10] = 6 }";
    check(
        source,
        patch(r#"{"1": "c", "[1]": "d", "10": 7, "11": 8}"#),
        "return { ['1'] = 'c', [1] = 'd', [10] = 7, ['11'] = 8 }",
    );
    check("return { 'a', 'b', 'c' }", patch(r#"{"2": null}"#), "return { 'a', nil, 'c' }");
    check("return { 'a', 'b', 'c' }", patch(r#"["x"]"#), "return { 'x' }");
    check("return { 'a' }", patch(r#"["a", "b"]"#), "return { 'a', 'b' }");
    check("return { 'a', [1] = 'b' }", patch(r#"["c"]"#), "return { 'c', [1] = 'b' }");
}

#[test]
fn removing_tidies_up_and_keeps_comments() {
    let without_b = || patch(r#"{"b": null}"#);
    check("return { a = 1, b = 2, c = 3 }", without_b(), "return { a = 1, c = 3 }");
    check("return { a = 1, b = 2 }", without_b(), "return { a = 1 }");
    check("return {b=2}", without_b(), "return {}");
    check("return {\r\n  a = 1,\r\n  b = {\r\n  }\r\n}", without_b(), "return {\r\n  a = 1\r\n}");
    check("return {\n  -- above\n  b = 2, -- beside\n}", without_b(), "return {\n  -- above\n  -- beside\n}");
    check("return { b = 2 --[[x]] , c = 3 }", without_b(), "return { --[[x]] c = 3 }");
    check("return {\n\tb='x'\n}", patch(r#"{"b": null, "c": "y"}"#), "return {\n\tc='y'\n}");
}

#[test]
fn every_spelling_and_duplicate_of_a_mod_is_found() {
    for key in ["'workshop-7'", "'7'", "7", "7.0", "'workshop-' .. 7"] {
        let file = |state| format!("return {{ [{key}] = {{ enabled = {state} }} }}");
        check(file(false), enable("7"), file(true));
        check(file(true), Edit::Disable(vec!["workshop-7".into()]), file(false));
    }
    check(
        "return { m = { enabled = false }, m = {} }",
        enable("m"),
        "return { m = { enabled = false }, m = { enabled = true } }",
    );
    check(
        "return { [7] = { enabled = false }, ['7'] = true }",
        enable("7"),
        "return { [7] = { enabled = true }, ['7'] = { enabled = true } }",
    );
    check(
        "return { [7] = {}, m = {}, ['7'] = {}, [7] = {}, ['workshop-7'] = {} }",
        remove("7"),
        "return { m = {} }",
    );
    let twice = |x, y| {
        format!(
            "return {{ [7] = {{ configuration_options = {{ x = {x} }} }}, ['7'] = {{ configuration_options = {{ x = {y} }} }} }}"
        )
    };
    check(twice(1, 2), set("7", json!({"x": 3})), twice(3, 3));
    check(
        "return { a = {} }",
        enable("1234567890123456789"),
        r#"return { a = {}, ["workshop-1234567890123456789"] = { enabled = true } }"#,
    );
}

#[test]
fn set_replaces_a_table_and_null_removes() {
    let file = |options| format!("return {{ m = {{ configuration_options = {{ {options} }} }} }}");
    check(
        file("t = { a = 1, b = 2 }, x = 1"),
        set("m", json!({"t": {"b": 3}, "x": null})),
        file("t = { b = 3 }"),
    );
    check("return {}", set("m", json!({"x": null})), "return {}");
}

#[test]
fn a_shared_table_changes_in_one_place_only() {
    let file = |a, b| format!("local t = {{ a={a}, b=nil }}\nt.b = {b}\nreturn t");
    let shared = file("{ x=1 }", "t.a");
    check(&shared, patch(r#"{"a": {"x": 2}}"#), file("{ x=2 }", "{ x=1 }"));
    check(&shared, patch(r#"{"b": {"x": 2}}"#), file("{ x=1 }", "{ x=2 }"));
    check(&shared, patch(r#"{"a": {"x": 2}, "b": {"x": 2}}"#), file("{ x=2 }", "t.a"));
    check(&shared, patch(r#"{"a": null}"#), "local t = { b=nil }\nt.b = { x=1 }\nreturn t");
    check(&shared, patch(r#"{"b": null}"#), "local t = { a={ x=1 } }\nreturn t");
    let named = |a| format!("local on = {{ enabled = true }} return {{ a = {a}, b = on }}");
    check(named("on"), Edit::Disable(vec!["a".into()]), named("{ enabled = false }"));
    check(
        "local o = { x = 1 } return { a = o }",
        patch(r#"{"a": {"x": 2}}"#),
        "local o = { x = 2 } return { a = o }",
    );
    check(
        "t = {} t.a = 'x'; t.b = 'y'return t",
        patch(r#"{"a": null, "b": true}"#),
        "t = {} t.b = true return t",
    );
}

#[test]
fn what_cannot_be_done_exactly_is_refused() {
    let change = || patch(r#"{"a": 2}"#);
    let refused = ErrorKind::Refused;
    fails("local t = { a = 1 } t.b = t.a + 1 return t", change(), refused, r#"result["b"]"#);
    fails("local t = {} for i = 1, 2 do t.a = i + 5 end return t", change(), refused, r#"result["a"]"#);
    fails("local t = { a = {} } local n = #t.a return t", change(), refused, "would not load");
    fails("return (function() return {} end)()", change(), refused, "computed");
    fails("return { a = true and { --[[x]] } }", patch(r#"{"a": [1]}"#), refused, "lose comments");
    fails("name = 'a manifest'", change(), refused, "does not return a table");
    fails("local t = {} t.t = t return t", change(), refused, "holds itself");
    fails("return {}", patch("1"), refused, "object or an array");
    fails("return {}", enable("client_mods_disabled"), refused, "not a Workshop id");
    fails("return {", change(), ErrorKind::Syntax, "unexpected symbol");
    fails("return { a = b.c }", change(), ErrorKind::Runtime, "attempt to index");
}

#[test]
fn limits_hold() {
    let change = || patch(r#"{"a": 2}"#);
    fails(
        "local t = {} for i = 1, 99 do t = { t, t } end return t",
        change(),
        ErrorKind::Limit,
        "--max-output",
    );
    fails("local t = {} for i = 1, 9999 do t = { t } end return t", change(), ErrorKind::Limit, "deeper");
    let options = Options { limits: Limits { memory: 4 << 20, ..Limits::default() }, ..Options::default() };
    let long = b"local t = {} for i = 1, 50000 do t[i] = i end return t";
    assert!(dstlua::game::run(long, &options).is_ok());
    assert!(edit::apply(long, &change(), &options).unwrap_err().message().contains("--max-memory"));
    let options = Options { limits: Limits { source: 12, ..Limits::default() }, ..Options::default() };
    assert_eq!(edit::apply(b"return {}", &change(), &options).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn what_panels_are_known_to_break_survives() {
    let keywords = |speed| {
        format!(
            r#"return {{ m = {{ configuration_options = {{ ["end"] = 1, ["true"] = "x", speed = {speed} }} }} }}"#
        )
    };
    check(keywords(2), set("m", json!({"speed": 3})), keywords(3));
    let nested = |state| {
        format!(
            "return {{\n  client_mods_disabled = true,\n  m = {{ enabled = {state}, configuration_options = {{\n    titles = {{ ['1'] = 'Top' }}, caps = {{ [10] = 6 }}, none = {{}} }} }},\n}}"
        )
    };
    check(nested(false), enable("m"), nested(true));
    check(
        r#"return { ["workshop-1"] = { enabled = true } }"#,
        patch(r#"{"client_mods_disabled": true}"#),
        r#"return { ["workshop-1"] = { enabled = true }, client_mods_disabled = true }"#,
    );
}

#[test]
fn a_text_is_not_given_an_edit_that_belongs_in_another_file() {
    let is_refused = |edit: &Edit, name: &str| {
        edit::apply(b"-- empty", edit, &Options { file_name: name.into(), ..Options::default() }).is_err()
    };
    let edits = [Edit::Enable(vec!["1".into()]), patch(r#"{"a": 1}"#)];
    for (name, expected) in [
        ("upload.tmp", [false, false]),
        ("modoverrides.lua", [false, false]),
        ("leveldataoverride.lua", [true, false]),
        ("dedicated_server_mods_setup.lua", [true, true]),
    ] {
        assert_eq!(edits.each_ref().map(|edit| is_refused(edit, name)), expected, "{name}");
    }
}
