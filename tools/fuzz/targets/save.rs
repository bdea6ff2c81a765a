//! Any bytes in any of the wrappers of a save unpack within the limits, and no edit takes them.
#![no_main]

#[path = "../sandbox.rs"]
mod sandbox;

use base64::{Engine, engine::general_purpose::STANDARD};
use dstlua::game::{
    Options,
    edit::{self, Edit},
};
use flate2::{Compression, read::ZlibEncoder};
use std::io::Read;

fn compressed(length: usize, packed: &[u8]) -> Vec<u8> {
    let header = [1, 16, length as u32, packed.len() as u32].map(u32::to_le_bytes);
    format!("KLEI     1D{}", STANDARD.encode([header.as_flattened(), packed].concat())).into()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let named = |name: &str| Options { file_name: name.into(), ..sandbox::options(None) };
    let mut packed = Vec::new();
    ZlibEncoder::new(input, Compression::fast()).read_to_end(&mut packed).unwrap();
    let whole = compressed(input.len(), &packed);
    if let Some(plain) = sandbox::run(&[b"KLEI     1 ", input].concat(), &named("shardindex"))
        && input.starts_with(b"return")
        && !input.ends_with(b"\0")
    {
        assert_eq!(sandbox::run(&whole, &named("modindex")), Some(plain));
    }
    // The input also stands for what is inside a wrapper, since chance would not get past base64.
    let stream = compressed(input.len() * 4, &[&packed[..2], input].concat());
    for save in
        [input, &stream, &[b"KLEI     1D", input].concat(), &[&[3], input].concat(), &[input, &[0]].concat()]
    {
        sandbox::run(save, &named("0000000002"));
    }
    assert!(edit::apply(&whole, &Edit::Enable(vec!["1".into()]), &named("stdin")).is_err());
});
