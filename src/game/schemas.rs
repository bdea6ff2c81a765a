//! Keeps `spec/schemas` in step with the types. `UPDATE_EXPECTED=1 cargo test` rewrites the files.

use super::{Diagnostic, Info, ListedMod, files::Head};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::Serialize;
use std::{env, fs, path::Path};

/// Why a manifest failed.
#[derive(Serialize, JsonSchema)]
pub(super) struct Error {
    /// What kind of thing went wrong.
    #[schemars(extend("enum" = ["syntax", "runtime", "limit", "bytecode", "io"]))]
    kind: String,
    /// What went wrong, without the file and line.
    message: String,
    /// Counted from 1.
    line: Option<u32>,
    /// Counted from 1. Only a syntax error has one.
    column: Option<u32>,
}

/// One line of `dstlua scan`.
#[derive(Serialize, JsonSchema)]
struct ScanRow {
    #[serde(flatten)]
    head: Head<'static>,
    /// The globals that the manifest set, up to any error.
    globals: serde_json::Map<String, serde_json::Value>,
}

/// One line of `dstlua scan --info`.
#[derive(Serialize, JsonSchema)]
struct ScanInfoRow {
    #[serde(flatten)]
    head: Head<'static>,
    /// The manifest as the game understands it.
    info: Info,
}

/// What `dstlua check --json` prints.
#[derive(Serialize, JsonSchema)]
struct Problems(Vec<Diagnostic>);

/// What `dstlua mods list --json` prints.
#[derive(Serialize, JsonSchema)]
struct ModList(Vec<ListedMod>);

fn assert_current<T: JsonSchema>(name: &str) {
    let schema = SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>();
    let text = serde_json::to_string_pretty(&schema).unwrap() + "\n";
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("spec/schemas").join(name);
    if env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(&path, &text).unwrap();
    }
    let stored = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(stored == text, "spec/schemas/{name} is stale; run `UPDATE_EXPECTED=1 cargo test`");
}

#[test]
fn schemas_match_the_types() {
    assert_current::<Info>("info.json");
    assert_current::<ScanRow>("scan-row.json");
    assert_current::<ScanInfoRow>("scan-info-row.json");
    assert_current::<Problems>("problems.json");
    assert_current::<ModList>("mod-list.json");
}

/// `Error` here stands in for one whose `Serialize` is written by hand.
#[test]
fn the_error_has_the_fields_of_its_schema() {
    let real = crate::Error::new(crate::ErrorKind::Io, "gone");
    let described = Error { kind: "io".into(), message: "gone".into(), line: None, column: None };
    assert_eq!(serde_json::to_string(&real).unwrap(), serde_json::to_string(&described).unwrap());
}
