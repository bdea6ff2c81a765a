//! Every `console` example in the README and the docs prints what the page shows.
//!
//! The examples of one page run in order, in a folder that holds only a copy of `docs/sample`.
#![cfg(feature = "cli")]

mod support;

use std::{fs, path::PathBuf, process::Command};

fn pages() -> Vec<PathBuf> {
    let files = ["docs", "spec"].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let files =
        files.map(|entry| entry.unwrap().path()).chain(["README.md".into(), "README.zh-CN.md".into()]);
    files.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn examples_print_what_the_pages_show() {
    if !cfg!(unix) {
        return eprintln!("skipped: the examples need a Unix shell");
    }
    let path = support::search_path();
    let mut count = 0;
    for page in pages() {
        let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(&page).unwrap());
        fs::create_dir(folder.path().join("docs")).unwrap();
        assert!(
            Command::new("cp")
                .arg("-R")
                .arg("docs/sample")
                .arg(folder.path().join("docs"))
                .status()
                .unwrap()
                .success()
        );
        for block in text.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap()) {
            for example in block.split("\n$ ").skip(1) {
                let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
                let script = format!("exec 2>&1; {}", command.replace("cargo run --release --", "dstlua"));
                let output = Command::new("sh")
                    .args(["-c", &script])
                    .current_dir(&folder)
                    .env("PATH", &path)
                    .output()
                    .unwrap();
                assert_eq!(
                    String::from_utf8_lossy(&output.stdout).trim_end(),
                    shown.trim_end(),
                    "{}: {command}",
                    page.display()
                );
                count += 1;
            }
        }
    }
    assert!(count > 5);
}

#[test]
fn links_between_pages_lead_somewhere() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(
                link.contains("://") || page.parent().unwrap().join(link).exists(),
                "{}: {link}",
                page.display()
            );
        }
    }
}
