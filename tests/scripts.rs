//! Runs each `scripts/NAME.lua` and compares what it prints with `NAME.out`, which `lua5.2` wrote.
#![cfg(feature = "cli")]

use assert_cmd::cargo::cargo_bin;
use std::{
    fs,
    path::{Path, PathBuf},
    process::{Command, Output},
};

/// Checks the output of `run` for each script, in a folder that holds only that script.
fn for_each_script(run: impl Fn(&Path, &str) -> Output) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scripts");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<PathBuf> = paths.filter(|path| path.extension().is_some_and(|it| it == "lua")).collect();
    assert!(!scripts.is_empty());
    let mut faults = Vec::new();
    for script in scripts {
        let name = script.file_name().unwrap().to_str().unwrap();
        if name.starts_with("unix-") && !cfg!(unix) {
            println!("skipped {name}: it needs Unix");
            continue;
        }
        let scratch = tempfile::tempdir().unwrap();
        fs::copy(&script, scratch.path().join(name)).unwrap();
        let (output, expected) = (run(scratch.path(), name), fs::read(script.with_extension("out")).unwrap());
        if !output.status.success() || output.stdout != expected {
            let [expected, printed, errors] =
                [&expected, &output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
            let difference = expected.lines().zip(printed.lines()).find(|(left, right)| left != right);
            faults.push(format!("{name}: {}; expected and printed: {difference:?}\n{errors}", output.status));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn run(program: impl AsRef<Path>, folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(program.as_ref());
    command.args(arguments).current_dir(folder).env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3").output().unwrap()
}

#[test]
fn from_source() {
    for_each_script(|folder, name| run(cargo_bin!("dstlua"), folder, &["exec", name]));
}

#[test]
fn from_bytecode() {
    for_each_script(|folder, name| {
        let compiled =
            run(cargo_bin!("dstlua"), folder, &["compile", name, "--as", "lua", "-o", "script.luac"]);
        assert!(compiled.status.success(), "{name}: {compiled:?}");
        run(cargo_bin!("dstlua"), folder, &["exec", "script.luac"])
    });
}

#[test]
fn expected_output_is_puc_luas() {
    if Command::new("lua5.2").arg("-v").output().is_err() {
        return println!("skipped: lua5.2 is not installed");
    }
    for_each_script(|folder, name| run("lua5.2", folder, &[name]));
}
