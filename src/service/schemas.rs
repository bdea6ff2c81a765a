//! Keeps `spec/schemas` in step with the types. `UPDATE_EXPECTED=1 cargo test` rewrites the files.

use super::{
    request::{Notes, Request},
    settings::{Environment, Reading, Switches},
};
use crate::game::{Diagnostic, Info, ListedMod, ShardWorld, Snapshot, WorldOptions, files::Head};
use schemars::{JsonSchema, generate::SchemaSettings};
use std::{env, fs, path::Path};

/// One line of `dstlua scan`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is wanted")]
struct ScanRow {
    #[serde(flatten)]
    head: Head<'static>,
    /// The globals that the manifest set, up to any error.
    globals: serde_json::Map<String, serde_json::Value>,
}

/// One line of `dstlua scan --info`.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is wanted")]
struct ScanInfoRow {
    #[serde(flatten)]
    head: Head<'static>,
    /// The manifest as the game understands it.
    info: Info,
}

/// The options of a request. Every operation takes every option, so that one object can serve them all.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is wanted")]
struct CallOptions {
    #[serde(flatten)]
    environment: Environment,
    #[serde(flatten)]
    reading: Reading,
    #[serde(flatten)]
    switches: Switches,
}

macro_rules! lists {
    ($($(#[$meaning:meta])* $name:ident($item:ty),)*) => {$(
        $(#[$meaning])*
        #[derive(JsonSchema)]
        #[expect(dead_code, reason = "only its schema is wanted")]
        struct $name(Vec<$item>);
    )*};
}

lists! {
    /// What `dstlua check --json` prints.
    Problems(Diagnostic),
    /// What `dstlua mods list --json` prints.
    ModList(ListedMod),
    /// What `dstlua world show --json` prints.
    Worlds(ShardWorld),
    /// What `dstlua saves --json` prints.
    Saves(Snapshot),
}

fn assert_current<T: JsonSchema>(name: &str, settings: &SchemaSettings) {
    let schema = settings.clone().into_generator().into_root_schema_for::<T>();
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
    let read = &SchemaSettings::draft2020_12();
    assert_current::<Request>("request.json", read);
    assert_current::<CallOptions>("options.json", read);
    let written = &read.clone().for_serialize();
    assert_current::<Notes>("notes.json", written);
    assert_current::<Info>("info.json", written);
    assert_current::<ScanRow>("scan-row.json", written);
    assert_current::<ScanInfoRow>("scan-info-row.json", written);
    assert_current::<Problems>("problems.json", written);
    assert_current::<ModList>("mod-list.json", written);
    assert_current::<Worlds>("worlds.json", written);
    assert_current::<WorldOptions>("world-options.json", written);
    assert_current::<Saves>("saves.json", written);
}
