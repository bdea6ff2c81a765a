//! Runs the examples of `docs/panels.md`.
#![cfg(feature = "cli")]

mod support;

use serde_json::{Value, json};
use std::{io::ErrorKind, process::Command};

fn run_example(language: &str, program: &str, arguments: &[&str]) {
    let page = include_str!("../docs/panels.md").replace("\r\n", "\n");
    let example = page.split("```").find_map(|block| block.strip_prefix(&format!("{language}\n"))).unwrap();
    let overrides = ("MyCluster/Master/modoverrides.lua", "return { client_mods_disabled = true }");
    let folder = support::folder_with(&[(*arguments.last().unwrap(), example), overrides]);
    let path = support::search_path();
    let output = match Command::new(program).args(arguments).current_dir(&folder).env("PATH", path).output() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return eprintln!("skipped: {program} is not installed");
        }
        output => output.unwrap(),
    };
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let entry: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(entry, json!({"enabled": true, "configuration_options": {"radius": "8"}}));
}

#[test]
fn go() {
    run_example("go", "go", &["run", "panel.go"]);
}

#[test]
fn python() {
    run_example("python", "python3", &["panel.py"]);
}

#[test]
fn node() {
    run_example("js", "node", &["panel.mjs"]);
}
