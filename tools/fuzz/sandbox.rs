//! Runs an input under small limits, and checks what must hold of any result.
#![allow(dead_code, reason = "each target uses only a part")]

use dstlua::{
    Limits,
    game::{self, Options, Profile},
};

pub fn options(profile: Option<Profile>) -> Options {
    let limits = Limits { source: 1 << 20, steps: 30_000, memory: 1 << 20, output: 1 << 16 };
    Options { profile, limits, ..Options::default() }
}

pub fn run(input: &[u8], options: &Options) -> Option<Vec<u8>> {
    let json = game::run(input, options).ok()?.json;
    assert!(json.len() <= options.limits.output);
    let mut parser = serde_json::Deserializer::from_slice(&json);
    parser.disable_recursion_limit();
    parser.into_iter::<serde_json::Value>().next().unwrap().expect("the result is JSON");
    Some(json)
}
