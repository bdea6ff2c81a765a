//! Runs the game's own scripts, which are modules that need the standard library.

use super::{evaluation::call, string_methods};
use crate::{
    Chunk, Dialect, Encoding, Error, Libraries, Limits, Result,
    game::data::{Data, Reader},
    stdlib,
    vm::{self, Args, NOTHING, Outcome, Vm, one},
};
use std::io;

/// What finding a module costs, and compiling each byte of it.
const MODULE_COST: usize = 10_000;
const BYTE_COST: usize = 4;

type FindModule = Box<dyn FnMut(&str) -> Result<Option<Vec<u8>>>>;

#[derive(Default)]
struct Modules(Option<FindModule>);

/// Runs `main` as Lua 5.1 with the safe libraries, and copies what it returns. Its global
/// `load_module(path)` compiles the source that `find` gives, or gives nothing if there is none.
pub fn run_program(name: &str, main: &str, limits: &Limits, find: FindModule) -> Result<Data> {
    let limit = |fault| Error::limit(fault, limits);
    let mut vm = Vm::new(Dialect::Lua51, *limits).map_err(limit)?;
    vm.extension::<Modules>().0 = Some(find);
    vm.extension::<stdlib::Output>().0 = Box::new(io::sink());
    install(&mut vm).map_err(limit)?;
    let returned = call(&mut vm, &Chunk::from_source(name, main.as_bytes(), Dialect::Lua51, 0, limits)?)?;
    Reader::new(&vm, Encoding::default()).copy(vm.view(&returned).expect("the pin is this state's"))
}

fn install(vm: &mut Vm) -> vm::Result<()> {
    stdlib::open(vm, Libraries::SAFE)?;
    let strings = vm.get_field(vm.globals, "string").as_table().expect("the library was just opened");
    string_methods::add_to(vm, strings)?;
    let load = vm.new_native(load_module, [])?;
    vm.set_field(vm.globals, "load_module", load)
}

fn load_module(vm: &mut Vm, args: Args) -> vm::Result<Outcome> {
    let path = args.string(vm, 1)?;
    vm.charge(MODULE_COST + path.bytes().len())?;
    let path = String::from_utf8_lossy(path.bytes()).into_owned();
    let found = vm.extension::<Modules>().0.as_mut().map_or(Ok(None), |find| find(&path));
    // A failure may have read as much as the limit allows.
    let size = found.as_ref().map_or(vm.limits.source, |source| source.as_ref().map_or(0, Vec::len));
    vm.charge(size.saturating_mul(BYTE_COST))?;
    let Some(source) = found.map_err(|error| vm.error(error.about(&path).to_string()))? else {
        return NOTHING;
    };
    let chunk = Chunk::from_source(&path, &source, Dialect::Lua51, 0, &vm.limits);
    let chunk = chunk.map_err(|error| vm.raise_text(error.to_string()))?;
    one(vm.link(chunk.0, vm.globals.into())?)
}
