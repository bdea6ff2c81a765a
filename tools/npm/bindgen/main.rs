//! Usage: `bindgen MODULE.wasm FOLDER`

use anyhow::{Result, bail};
use std::env;
use walrus::{FunctionKind, Module};
use wasm_bindgen_cli_support::Bindgen;

/// The standard library's functions that panic, by the start of their names.
const PANICS: &[&str] = &[
    "alloc::alloc::handle_alloc_error",
    "alloc::raw_vec::handle_error",
    "core::slice::copy_from_slice_impl::len_mismatch_fail",
    "core::panicking::",
    "core::option::expect_failed",
    "core::option::unwrap_failed",
    "core::result::unwrap_failed",
    "core::slice::index::slice_index_fail",
    "core::str::slice_error_fail",
];

fn main() -> Result<()> {
    let [_, module, folder] = &env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: bindgen MODULE.wasm FOLDER");
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .reset_state_function(true)
        .remove_producers_section(true)
        .generate_output()?;
    trap_at_once(output.wasm_mut());
    output.emit(folder)
}

/// A panic writes a message that this target shows nowhere, and then traps. With only the trap left,
/// `wasm-opt` can drop the code that makes the messages.
fn trap_at_once(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let name = function.name.as_deref().map(without_hashes).unwrap_or_default();
        if let FunctionKind::Local(local) = &mut function.kind
            && PANICS.iter().any(|start| name.starts_with(start))
        {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
}

/// Makes `core::panicking::panic` of `core[a1b2]::panicking::panic`.
fn without_hashes(name: &str) -> String {
    name.split(['[', ']']).step_by(2).collect()
}
