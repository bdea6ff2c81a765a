//! Any source compiles and runs within its limits, and the compiler's output passes the verifier.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::{
    Chunk,
    game::{self, Profile},
};

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let options = sandbox::options(Some(if source.len() % 3 == 0 { Profile::Modinfo } else { Profile::Lua }));
    if let Ok(chunk) = game::compile(source, &options) {
        Chunk::from_bytecode(&chunk.to_bytecode(false)).expect("compiled code is valid");
        sandbox::run(source, &options);
    }
});
