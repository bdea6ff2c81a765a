//! The `dstlua` command.

use std::{env, process::ExitCode};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    dstlua::cli::main(env::args_os().collect()).into()
}
