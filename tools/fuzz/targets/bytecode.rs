//! Forged bytecode with a right checksum is refused or runs safely.
#![no_main]

#[path = "../forge.rs"]
mod forge;
#[path = "../sandbox.rs"]
mod sandbox;

use dstlua::Chunk;
use std::sync::LazyLock;

/// The golden files, which use every opcode: with debug information, and stripped.
static ORIGINALS: LazyLock<Vec<[Vec<u8>; 2]>> = LazyLock::new(|| {
    let files: [&[u8]; 2] = [
        include_bytes!("../../../tests/golden/program.luac"),
        include_bytes!("../../../tests/golden/modinfo.luac"),
    ];
    files.map(|file| [file.to_vec(), Chunk::from_bytecode(file).unwrap().to_bytecode(true)]).into()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [method, choices @ ..] = input else { return };
    let is_structured = method & 6 != 0;
    let mut file = ORIGINALS[usize::from(method & 1)][usize::from(is_structured)].clone();
    if is_structured {
        forge::damage_code(&mut file, choices)
    } else {
        forge::damage_bytes(&mut file, choices)
    }
    if let Ok(chunk) = Chunk::from_bytecode(&file) {
        sandbox::run(&file, &sandbox::options(None));
        if method & 0xF8 == 0 {
            assert!(!chunk.to_string().is_empty());
        }
    }
});
