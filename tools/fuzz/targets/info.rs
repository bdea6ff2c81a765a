//! Any manifest has an `info` that fits its types, unless it reaches a limit or is damaged bytecode.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::{ErrorKind, game};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let options = sandbox::options(None);
    match game::info_json(source, &options) {
        Ok(output) => {
            assert!(output.json.len() <= options.limits.output);
            let info: game::Info = serde_json::from_slice(&output.json).expect("the result fits its types");
            assert!(info.loads || !info.problems.is_empty());
        }
        Err(error) => assert!(matches!(error.kind(), ErrorKind::Limit | ErrorKind::Bytecode), "{error}"),
    }
});
