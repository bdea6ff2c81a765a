//! Each manifest in `tests/manifests` gives the result beside it, which PUC Lua 5.1 gave.

use dstlua::{
    Chunk, Error,
    game::{self, Evaluation, Options},
};
use serde_json::{Value, json};
use std::fs;

/// JSON with every number as a double, so that `1` and `1.0` are equal.
fn by_value(json: Value) -> Value {
    match json {
        Value::Number(number) => json!(number.as_f64().unwrap() + 0.0),
        Value::Array(items) => items.into_iter().map(by_value).collect(),
        Value::Object(members) => members.into_iter().map(|(name, value)| (name, by_value(value))).collect(),
        other => other,
    }
}

fn outcome(chunk: Result<Chunk, Error>, options: &Options) -> Value {
    let describe = |error: &Error| {
        let message = error.message().split("; the game gives").next();
        json!({ "line": error.line(), "message": message })
    };
    let evaluation = match chunk {
        Ok(chunk) => Evaluation::new(&chunk, options).unwrap(),
        Err(error) => return by_value(json!({ "error": describe(&error), "globals": {} })),
    };
    let mut globals = Vec::new();
    evaluation.write_json(&mut globals, &mut Vec::new()).unwrap();
    let globals: Value = serde_json::from_slice(&globals).unwrap();
    by_value(json!({ "error": evaluation.error().map(describe), "globals": globals }))
}

#[test]
fn manifests_give_what_lua_51_gives() {
    let options = Options { folder_name: "workshop-1".into(), ..Options::default() };
    let paths = fs::read_dir("tests/manifests").unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().unwrap() == "lua").collect();
    assert!(paths.len() > 70);
    for path in paths {
        let expected =
            by_value(serde_json::from_slice(&fs::read(path.with_extension("json")).unwrap()).unwrap());
        let chunk = game::compile(&fs::read(&path).unwrap(), &options);
        let reloaded = chunk.clone().and_then(|chunk| Chunk::from_bytecode(&chunk.to_bytecode(false)));
        assert_eq!(outcome(chunk, &options), expected, "{}", path.display());
        assert_eq!(outcome(reloaded, &options), expected, "{} as bytecode", path.display());
    }
}

fn run(source: &str) -> String {
    String::from_utf8(game::run(source.as_bytes(), &Options::default()).unwrap().json).unwrap()
}

#[test]
fn members_keep_the_order_of_the_script() {
    assert_eq!(
        run("z = 1 a = { y = z, b = 2, [7] = 0, [-1] = 0, 'x' } m = 3"),
        r#"{"z":1,"a":{"1":"x","7":0,"y":1,"b":2,"-1":0},"m":3}"#
    );
    let names: Vec<_> = (0..100).rev().map(|number| format!("k{number}")).collect();
    let source: String = names.iter().map(|name| format!("{name} = 0 ")).collect();
    let members: Vec<_> = names.iter().map(|name| format!(r#""{name}":0"#)).collect();
    assert_eq!(run(&source), format!("{{{}}}", members.join(",")));
}

#[test]
fn numbers_are_spelled_as_specified() {
    assert_eq!(
        run("n = { 10.0, -3, 2^53, 0.1 * 3, 1/0, -1/0, 0/0 }"),
        r#"{"n":[10,-3,9007199254740992,0.30000000000000004,"Infinity","-Infinity","NaN"]}"#
    );
}

#[test]
fn a_preset_shows_only_with_another_value() {
    assert_eq!(run("locale = locale folder_name = 'other'"), r#"{"folder_name":"other"}"#);
    assert_eq!(
        run("locale = 'zh' a = ChooseTranslationTable({ 'one', zh = 'two' }) locale = nil"),
        r#"{"a":"one"}"#
    );
}

#[test]
fn warnings_name_the_value() {
    let warnings = |source: &[u8]| game::run(source, &Options::default()).unwrap().warnings;
    assert_eq!(
        warnings(b"t = { { 1 } } t[1].up = t"),
        ["`t[1].up` is a table inside itself, and is written as null"]
    );
    let [warning] = &warnings(b"t = { label = '\xD6\xD0' } u = '\xFF'")[..] else {
        panic!("one warning is due")
    };
    assert!(
        warning.starts_with("`t.label` is not valid UTF-8") && warning.contains("--encoding gbk"),
        "{warning}"
    );
}

#[test]
fn strings_have_the_methods_that_the_game_adds() {
    for (expression, expected) in [
        ("('a:b::c'):split()", r#"["a","b","c"]"#),
        ("('a, b;c'):split(',;%s')", r#"["a","b","c"]"#),
        ("('abab'):findall('a(b)')", "[[1,2],[3,4]]"),
        ("('a.a.'):findall('.', 3, true)", "[[4,4]]"),
        ("{ ('abab'):rfind('ab') }", "[3,4]"),
        ("{ ('abab'):rfind('x') }", "[]"),
        ("{ ('aaa'):rfind_plain('aa') }", "[2,3]"),
        ("{ ('a.b.c'):rfind_plain('.', 3) }", "[2,2]"),
        ("('提灯é'):utf8len()", "3"),
        ("('a提灯é'):utf8sub(2, -2)", r#""提灯""#),
        ("('éЖa'):utf8upper() .. ('ÉЖA'):utf8lower()", r#""ÉЖAéжa""#),
        ("(''):utf8len() .. ('').utf8char(25552, 65)", r#""0提A""#),
    ] {
        assert_eq!(run(&format!("a = {expression}")), format!(r#"{{"a":{expected}}}"#), "{expression}");
    }
}
