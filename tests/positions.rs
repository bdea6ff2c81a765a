//! An error's place is the one that the VM put in its message, or else where it was raised.

use dstlua::Lua;
use std::process::Command;

const FAILS: &str = "local function fails(level) error('no', level) end\n";

/// The second and later lines of a script, and its error's file, line and message.
const PLACED: &[(&str, &str, u32, &str)] = &[
    ("fails(1)", "s", 1, "no"),
    ("fails(2)", "s", 2, "no"),
    ("error('localhost:8080: refused')", "s", 2, "localhost:8080: refused"),
    (
        "local _, e = pcall(fails)\npcall(function() return e.x.y end) collectgarbage() error(e, 0)",
        "s",
        1,
        "no",
    ),
    ("local _, e = pcall(fails)\nerror(e)", "s", 3, "s:1: no"),
    ("local _, e = coroutine.resume(coroutine.create(fails))\nerror(e, 0)", "s", 1, "no"),
    ("local _, e = pcall(coroutine.wrap(fails))\nerror(e, 0)", "s", 1, "no"),
    ("coroutine.wrap(fails)()", "s", 2, "s:1: no"),
    ("load('\\n\\n\\nerror(\"no\")', '=a:7: b')()", "a:7: b", 4, "no"),
    ("error(select(2, load('x', '=inner')), 0)", "inner", 1, "syntax error near <eof>"),
];

fn failure(source: &str) -> dstlua::Error {
    let mut lua = Lua::new();
    let function = lua.load("s", source).unwrap();
    function.call::<()>(&mut lua, ()).unwrap_err()
}

#[test]
fn a_place_from_the_vm_is_taken_off_the_message() {
    for &(source, file, line, message) in PLACED {
        let error = failure(&format!("{FAILS}{source}"));
        assert_eq!(
            (error.file(), error.line(), error.message()),
            (Some(file), Some(line), message),
            "{source}"
        );
    }
}

#[test]
fn those_places_are_puc_luas() {
    for &(source, file, line, message) in PLACED {
        let script = format!("io.write((select(2, pcall(load([[{FAILS}{source}]], '=s')))))");
        let Ok(output) = Command::new("lua5.2").args(["-e", &script]).output() else {
            return println!("skipped: lua5.2 is not installed");
        };
        assert_eq!(String::from_utf8_lossy(&output.stdout), format!("{file}:{line}: {message}"));
    }
}

#[test]
fn text_that_looks_like_a_place_stays_in_the_message() {
    for message in ["localhost:8080: refused", "s:7: no", "s:?: no", "12:30: lunch"] {
        for level in [0, 50] {
            let error = failure(&format!("\nerror('{message}', {level})"));
            assert_eq!((error.file(), error.line(), error.message()), (Some("s"), Some(2), message));
        }
    }
}
