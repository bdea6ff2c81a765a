//! The syntax tree. Each `.lua` file here has its outline beside it; `UPDATE_EXPECTED=1` rewrites those.

use dstlua::{
    Dialect, ErrorKind, Limits,
    game::{self, Options},
    syntax::{
        Element, Event, Format, Overlap, Rewriter, SyntaxKind, Tree,
        views::{Assignment, Function, Local, Suffix, Suffixed, Table},
    },
};
use serde_json::Value;
use std::{fs, path::PathBuf};

fn inputs() -> Vec<PathBuf> {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/trees")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "lua"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

#[test]
fn outlines_are_as_recorded() {
    for path in inputs() {
        let options =
            Options { file_name: path.file_name().unwrap().to_string_lossy().into(), ..Options::default() };
        let outline = game::tree(&fs::read(&path).unwrap(), Format::Outline, &options).unwrap();
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            fs::write(path.with_extension("tree"), &outline).unwrap();
        }
        assert_eq!(outline, fs::read_to_string(path.with_extension("tree")).unwrap(), "{}", path.display());
    }
}

/// Joins the texts under an element, and checks that each range is where its text lands.
fn join(element: &Value, is_utf8: bool, out: &mut Vec<u8>) {
    assert_eq!(element["range"][0], out.len());
    match element["text"].as_str() {
        Some(text) if is_utf8 => out.extend(text.bytes()),
        Some(text) => out.extend(text.chars().map(|character| u8::try_from(character).unwrap())),
        None => element["children"].as_array().unwrap().iter().for_each(|child| join(child, is_utf8, out)),
    }
    assert_eq!(element["range"][1], out.len());
}

fn assert_lossless(source: &[u8]) {
    for dialect in [Dialect::Lua51, Dialect::Lua52] {
        let tree = Tree::parse(source, dialect);
        assert_eq!(tree.to_bytes(), source);
        let [outline, json] =
            [Format::Outline, Format::Json].map(|format| tree.print(format, usize::MAX).unwrap());
        assert!(!outline.chars().chain(json.chars()).any(|it| it.is_control() && it != '\n'));
        let (json, mut joined) = (serde_json::from_str::<Value>(&json).unwrap(), Vec::new());
        join(&json["root"], json["encoding"] == "utf-8", &mut joined);
        assert_eq!(joined, source);
        assert_eq!(json["errors"].as_array().unwrap().len(), tree.errors().len());
        for field in tree.root().nodes().filter_map(Table::cast).flat_map(Table::fields) {
            assert!(tree.range(field.first).start <= tree.range(field.value).start);
        }
    }
}

#[test]
fn random_bytes_and_damaged_sources_come_back_exactly() {
    let mut random = fastrand::Rng::with_seed(1);
    let sources: Vec<_> = inputs().iter().map(|path| fs::read(path).unwrap()).collect();
    assert_lossless(format!("{0}x{0}={0}", " ".repeat(300)).as_bytes());
    for _ in 0..1500 {
        assert_lossless(&(0..random.usize(..40)).map(|_| random.u8(..)).collect::<Vec<_>>());
        let mut source = random.choice(&sources).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            let start = random.usize(..=source.len());
            let end = source.len().min(start + random.usize(..12));
            let pieces: [&[u8]; 9] =
                [b"", b"\xFF", b"\xC2\x9B", b"'", b"--[[", b"{", b" end ", b"\r", b"\x1B"];
            source.splice(start..end, random.choice(pieces).unwrap().iter().copied());
        }
        assert_lossless(&source);
    }
}

#[test]
fn limits_hold() {
    let default = Limits::default();
    let cases = [
        (Limits { source: 100, ..default }, "--max-source"),
        (Limits { memory: 100, ..default }, "--max-memory"),
        (Limits { output: 100, ..default }, "--max-output"),
    ];
    for (limits, flag) in cases {
        let error = game::tree(
            "f(x) ".repeat(9999).as_bytes(),
            Format::Json,
            &Options { limits, ..Options::default() },
        );
        assert!(
            error.is_err_and(|error| error.kind() == ErrorKind::Limit && error.message().contains(flag)),
            "{flag}"
        );
    }
}

fn texts<'a>(tree: &Tree, elements: impl Iterator<Item = impl Into<Element<'a>>>) -> String {
    elements.map(|element| String::from_utf8_lossy(tree.source_of(element))).collect::<Vec<_>>().join("|")
}

#[test]
fn views_name_the_parts() {
    let source =
        b"local a, b = 1, --[[c]] nil  a, b.c = ..., {}  function a.b:c(d, ...) e() end  a.b[1]:c(2, 3) 's'";
    let tree = Tree::parse(source, Dialect::Lua52);
    let local = tree.statements().find_map(Local::cast).unwrap();
    assert_eq!([texts(&tree, local.names()), texts(&tree, local.values())], ["a|b", "1|nil"]);
    let assignment = tree.statements().find_map(Assignment::cast).unwrap();
    assert_eq!([texts(&tree, assignment.targets()), texts(&tree, assignment.values())], ["a|b.c", "...|{}"]);
    let function = tree.statements().find_map(Function::cast).unwrap();
    assert_eq!([texts(&tree, function.names()), texts(&tree, function.parameters())], ["a|b|c", "d|..."]);
    assert_eq!(texts(&tree, function.body().unwrap().statements()), "e()");
    let suffixes =
        tree.root().nodes().filter_map(Suffixed::cast).last().unwrap().suffixes().map(
            |suffix| match suffix {
                Suffix::Index(key) => texts(&tree, [key.element()].into_iter()),
                Suffix::Call(call) => {
                    format!("{}({})", texts(&tree, call.method.into_iter()), texts(&tree, call.arguments()))
                }
            },
        );
    assert_eq!(suffixes.collect::<Vec<_>>(), ["b", "1", "c(2|3)", "('s')"]);
}

#[test]
fn a_walk_can_skip_a_node() {
    let tree = Tree::parse(b"x = { y }", Dialect::Lua52);
    let (mut walk, mut seen) = (tree.statements().next().unwrap().walk(), String::new());
    while let Some(event) = walk.next() {
        match event {
            Event::Enter(node) if node.kind() == SyntaxKind::Table => walk.skip_children(),
            Event::Enter(_) => seen += "(",
            Event::Token(token) => seen += token.text(),
            Event::Leave(_) => seen += ")",
        }
    }
    assert_eq!(seen, "(x=))");
}

#[test]
fn changes_may_touch_but_not_overlap() {
    let tree = Tree::parse(b"--[[\xFF]] x = 1", Dialect::Lua52);
    let statement = tree.statements().next().unwrap();
    let mut rewriter = Rewriter::new(&tree);
    rewriter.insert_after(statement, " end");
    rewriter.replace(statement, "y()");
    rewriter.insert_before(statement, "do ");
    assert_eq!(rewriter.finish().unwrap(), b"--[[\xFF]] do y() end");
    let mut rewriter = Rewriter::new(&tree);
    rewriter.replace(statement, "");
    rewriter.replace(statement.tokens().last().unwrap(), "2");
    assert_eq!(rewriter.finish(), Err(Overlap { offset: 12 }));
}
