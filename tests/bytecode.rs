//! The `.luac` format: files that must load for ever, and files that must not.

#[path = "../tools/fuzz/forge.rs"]
mod forge;

use dstlua::{
    Chunk, ErrorKind, Limits,
    game::{self, Options},
};
use forge::opcode::{Opcode, Operand};
use serde_json::Value;
use std::{collections::HashSet, env, fs};

const GOLDEN: [&str; 2] = ["program", "modinfo"];

fn golden(name: &str, extension: &str) -> Vec<u8> {
    fs::read(format!("tests/golden/{name}.{extension}")).unwrap()
}

fn compile(name: &str) -> Chunk {
    game::compile(&golden(name, "lua"), &Options { file_name: format!("{name}.lua"), ..Options::default() })
        .unwrap()
}

fn refusal(file: &[u8]) -> String {
    let error = game::run(file, &Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Bytecode);
    error.message().into()
}

/// Never regenerate the `.luac` files: they stand for what users have stored.
#[test]
fn files_of_format_1_give_what_puc_lua_gave_for_their_source() {
    for name in GOLDEN {
        let expected: Value = serde_json::from_slice(&golden(name, "json")).unwrap();
        for file in [golden(name, "luac"), golden(name, "stripped.luac"), compile(name).to_bytecode(false)] {
            let output = game::run(&file, &Options::default()).unwrap();
            assert_eq!(serde_json::from_slice::<Value>(&output.json).unwrap(), expected, "{name}");
        }
    }
}

#[test]
fn the_golden_files_use_every_opcode() {
    let mut used = HashSet::new();
    for file in GOLDEN.map(|name| golden(name, "stripped.luac")) {
        used.extend(forge::instructions(&file).into_iter().map(|start| file[start]));
    }
    let unused: Vec<_> = Opcode::ALL.iter().filter(|&&opcode| !used.contains(&(opcode as u8))).collect();
    assert!(unused.is_empty(), "{unused:?}");
}

#[test]
fn the_same_source_gives_the_same_bytes() {
    for name in GOLDEN {
        dstlua::syntax::clear_caches();
        let [cold, warm] = [(); 2].map(|()| compile(name).to_bytecode(false));
        assert_eq!(cold, warm);
        assert_eq!(Chunk::from_bytecode(&cold).unwrap().to_bytecode(false), cold);
    }
}

#[test]
fn shared_tables_leave_no_trace_in_the_bytes() {
    let source: String = (0..600)
        .map(|number| format!("function f() return {{{{{{{{{}}}}}}}}} end\n", number % 200))
        .collect();
    let bytes = || Chunk::compile("shared.lua", &source).unwrap().to_bytecode(true);
    let first = bytes();
    (0..4).for_each(|_| assert!(bytes() == first));
}

#[test]
fn a_forged_template_cannot_repeat_a_key() {
    let fields: String = ('a'..='z').map(|letter| format!("k{letter} = 1, ")).collect();
    let mut file = Chunk::compile("forged.lua", format!("return {{ {fields} }}")).unwrap().to_bytecode(true);
    let names = file.windows(4).position(|window| window == b"kakb").unwrap();
    file[names..names + 52].fill(b'k');
    forge::repair(&mut file);
    assert_eq!(game::run(&file, &Options::default()).unwrap().json, br#"{"kk":1}"#);
}

#[test]
fn other_formats_are_named() {
    let mut file = golden("modinfo", "luac");
    file[7] += 1;
    assert!(refusal(&file).contains("format 2, from a newer dstlua"));
    assert!(refusal(b"\x1bLuaQ\x00\x01\x04\x08\x04\x08\x00").contains("PUC Lua's luac"));
}

#[test]
fn any_damage_is_refused() {
    let file = golden("modinfo", "luac");
    for position in 1..file.len() {
        let mut flipped = file.clone();
        flipped[position] ^= 0x10;
        refusal(&flipped);
        let mut cut = file[..position].to_vec();
        refusal(&cut);
        if position > 12 {
            forge::repair(&mut cut);
            refusal(&cut);
        }
    }
}

#[test]
fn every_operand_out_of_range_is_refused() {
    let file = golden("program", "stripped.luac");
    for start in forge::instructions(&file) {
        let operands = Opcode::ALL[usize::from(file[start])].operands();
        for (operand, offset) in operands.into_iter().zip([1, 2, 3, 6]) {
            if !matches!(operand, Operand::Integer | Operand::Hint) {
                let mut forged = file.clone();
                forged[start + offset] = u8::MAX;
                forge::repair(&mut forged);
                assert!(refusal(&forged).starts_with("bad precompiled chunk"));
            }
        }
    }
}

#[test]
fn forged_files_are_refused_or_run_safely() {
    let count = env::var("DSTLUA_MUTATIONS").map_or(3000, |count| count.parse().unwrap());
    let mut chunks: Vec<_> = GOLDEN.map(compile).into();
    #[cfg(feature = "files")]
    if let Some(folder) = env::var_os("DSTLUA_CORPUS") {
        let scripts =
            game::files::find_mods(&[folder.into()]).map(|found| found.read(&Limits::default()).unwrap());
        chunks.extend(scripts.filter_map(|script| game::compile(&script.bytes, &Options::default()).ok()));
    }
    let options = Options { limits: Limits { steps: 100_000, ..Limits::default() }, ..Options::default() };
    let (mut random, mut ran) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..count {
        let among = if random.bool() { GOLDEN.len() } else { chunks.len() };
        let is_structured = random.bool();
        let mut file = chunks[random.usize(..among)].to_bytecode(is_structured);
        let choices: Vec<u8> = (0..random.usize(8..24)).map(|_| random.u8(..)).collect();
        if is_structured {
            forge::damage_code(&mut file, &choices)
        } else {
            forge::damage_bytes(&mut file, &choices)
        }
        ran +=
            usize::from(!game::run(&file, &options).is_err_and(|error| error.kind() == ErrorKind::Bytecode));
    }
    assert!(ran > count / 10, "only {ran} files passed the verifier");
}

#[test]
fn the_specification_lists_the_opcodes() {
    let source = fs::read_to_string("src/bytecode/opcode.rs").unwrap();
    let mut table =
        String::from("| Number | Opcode | a | b | c | d | Does |\n|---|---|---|---|---|---|---|\n");
    for &opcode in Opcode::ALL {
        let before = source.split(&format!("\n    {opcode:?}(")).next().unwrap();
        let mut comment: Vec<_> =
            before.lines().rev().map_while(|line| line.strip_prefix("    /// ")).collect();
        comment.reverse();
        let operands = opcode.operands().map(|operand| format!("{operand:?}").replace("Unused", "-"));
        table += &format!(
            "| {} | `{opcode:?}` | {} | {} |\n",
            opcode as u8,
            operands.join(" | "),
            comment.join(" ")
        );
    }
    let page = fs::read_to_string("spec/bytecode.md").unwrap();
    let (head, rest) = page.split_at(page.find("tests/bytecode.rs. -->\n").unwrap() + 23);
    let expected = format!("{head}\n{table}\n{}", &rest[rest.find("<!-- end -->").unwrap()..]);
    if env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write("spec/bytecode.md", expected).unwrap();
    } else {
        assert!(page == expected, "spec/bytecode.md is out of date; run with UPDATE_EXPECTED=1");
    }
}
