//! Every problem code, as `check` shows it to a person. After a change of wording, `cargo insta review`.
//!
//! A file in `examples/` is the arguments of one run, and then its files, each after a line `== PATH`.
#![cfg(feature = "cli")]

#[path = "../support/mod.rs"]
mod support;

use dstlua::game::{self, Code, Options};
use std::{collections::HashMap, fs, path::PathBuf};

fn messages_of(example: &str) -> String {
    let mut parts = example.split("\n== ");
    let arguments = parts.next().unwrap();
    let files: Vec<_> = parts.map(|part| part.split_once('\n').unwrap_or((part, ""))).collect();
    let folder = support::folder_with(&files);
    let bytecode = game::compile(b"name = 'N'", &Options::default()).unwrap().to_bytecode(true);
    support::write(&folder, "cut.luac", &bytecode[..bytecode.len() - 1]);
    let messages = support::run(&folder, arguments).messages;
    if cfg!(windows) { messages.replace('\\', "/") } else { messages }
}

#[test]
fn every_code_has_a_snapshot_of_its_messages() {
    let examples = fs::read_dir("tests/problems/examples").unwrap();
    let mut examples: Vec<PathBuf> = examples.map(|entry| entry.unwrap().path()).collect();
    examples.sort();
    let mut shown = HashMap::<Code, String>::new();
    for example in examples {
        let mut code = None;
        for line in messages_of(&fs::read_to_string(example).unwrap()).split_inclusive('\n') {
            if let Some(("warning" | "error" | "fatal", rest)) = line.split_once('[') {
                code = rest.split_once(']').map(|(name, _)| name.parse().unwrap());
            }
            shown.entry(code.expect(line)).or_default().push_str(line);
        }
    }
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        for code in Code::ALL {
            let messages = shown.get(code).unwrap_or_else(|| panic!("no example has {}", code.name()));
            insta::assert_snapshot!(code.name(), messages);
        }
    });
}
