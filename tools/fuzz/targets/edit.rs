//! An edit is refused, or gives a file that loads and that the same edit leaves alone. The first line of
//! the input is a patch, or else a mod's id; the rest is the file.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::{
    ErrorKind,
    game::{
        self, Options, Profile,
        edit::{self, Edit},
    },
};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (request, source) =
        input.split_at(input.iter().position(|&byte| byte == b'\n').map_or(0, |at| at + 1));
    let ids = vec![String::from_utf8_lossy(request).trim_end().into()];
    let edit = match (serde_json::from_slice(request), source.len() % 3) {
        (Ok(Value::Object(values)), 0) => Edit::Set { id: "1".into(), values },
        (Ok(patch @ (Value::Object(_) | Value::Array(_))), _) => Edit::Patch(patch),
        (_, 0) => Edit::Enable(ids),
        (_, 1) => Edit::Disable(ids),
        _ => Edit::Remove(ids),
    };
    let options = Options { file_name: "modoverrides.lua".into(), ..sandbox::options(Some(Profile::Data)) };
    let Ok(edited) = edit::apply(source, &edit, &options) else { return };
    if let Err(error) = game::run(&edited.source, &options) {
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    }
    match edit::apply(&edited.source, &edit, &options) {
        Ok(again) => {
            assert_eq!(again.source.escape_ascii().to_string(), edited.source.escape_ascii().to_string())
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Limit, "{error}"),
    }
});
