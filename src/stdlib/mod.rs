//! The standard library, one file a library. A function is a static [`Native`], so opening a library
//! only fills a table.

mod base;
mod bit32;
mod clock;
mod coroutine;
mod format;
#[cfg(not(target_family = "wasm"))]
pub mod host;
mod loading;
mod math;
mod pattern;
mod search;
mod sort;
mod string;
mod table;

pub use base::{Output, to_string};
#[cfg(target_family = "wasm")]
pub use clock::{Clock, set_clock};
#[cfg(not(target_family = "wasm"))]
pub use loading::load_chunk;
pub use search::find_in;
pub use string::{open as open_string, substring_range};

use crate::vm::{Gc, Native, Result, Table, Value, Vm};

bitflags::bitflags! {
    /// The parts of the standard library that a state has. Combine them with `|`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Libraries: u16 {
        /// The basic functions. Here `load` takes only source text.
        const BASE = 1;
        /// `string`, and the methods of strings.
        const STRING = 1 << 1;
        /// `table`
        const TABLE = 1 << 2;
        /// `math`
        const MATH = 1 << 3;
        /// `bit32`
        const BIT32 = 1 << 4;
        /// `coroutine`
        const COROUTINE = 1 << 5;
        /// `os.clock`, `os.date`, `os.difftime` and `os.time`.
        const CLOCK = 1 << 6;
        /// The rest of `os`, which reaches files, the environment and other programs.
        const OS = 1 << 7;
        /// `io`
        const IO = 1 << 8;
        /// `package`, `require`, `dofile`, `loadfile`, and bytecode in `load`.
        const PACKAGE = 1 << 9;
        /// `debug`
        const DEBUG = 1 << 10;

        /// What untrusted code may have: nothing that touches the host.
        const SAFE = Self::BASE.bits() | Self::STRING.bits() | Self::TABLE.bits() | Self::MATH.bits()
            | Self::BIT32.bits() | Self::COROUTINE.bits() | Self::CLOCK.bits();
        /// Everything, as in the `lua` program.
        const ALL = Self::SAFE.bits() | Self::OS.bits() | Self::IO.bits() | Self::PACKAGE.bits() | Self::DEBUG.bits();
    }
}

type Opener = fn(&mut Vm, Gc<Table>) -> Result<()>;

/// Each library, the global table that it fills, and how.
const OPENERS: &[(Libraries, &str, Opener)] = &[
    (Libraries::BASE, "_G", base::open),
    (Libraries::BASE, "_G", loading::open),
    (Libraries::STRING, "string", string::open),
    (Libraries::TABLE, "table", table::open),
    (Libraries::MATH, "math", math::open),
    (Libraries::BIT32, "bit32", bit32::open),
    (Libraries::COROUTINE, "coroutine", coroutine::open),
    (Libraries::CLOCK, "os", clock::open),
    #[cfg(not(target_family = "wasm"))]
    (Libraries::OS, "os", host::os::open),
    #[cfg(not(target_family = "wasm"))]
    (Libraries::IO, "io", host::io::open),
    #[cfg(not(target_family = "wasm"))]
    (Libraries::PACKAGE, "package", host::package::open),
    #[cfg(not(target_family = "wasm"))]
    (Libraries::DEBUG, "debug", host::debug::open),
];

/// Adds `libraries` to the globals.
pub fn open(vm: &mut Vm, libraries: Libraries) -> Result<()> {
    let modules = vm.heap.new_table()?;
    vm.modules = Some(modules);
    vm.set_field(modules, "_G", vm.globals)?;
    for &(_, name, open) in OPENERS.iter().filter(|(library, ..)| libraries.contains(*library)) {
        let module = vm.get_field(modules, name).as_table().map_or_else(|| vm.heap.new_table(), Ok)?;
        vm.set_field(modules, name, module)?;
        vm.set_field(vm.globals, name, module)?;
        open(vm, module)?;
    }
    Ok(())
}

/// Puts `functions` in `table`, each under its name.
pub fn register(vm: &mut Vm, table: Gc<Table>, functions: &'static [Native]) -> Result<()> {
    functions.iter().try_for_each(|function| vm.set_field(table, function.name, Value::from(function)))
}

/// Declares a static list of functions, each named as in Lua.
macro_rules! functions {
    ($list:ident: $($name:literal => $function:expr,)*) => {
        static $list: [$crate::vm::Native; [$($name),*].len()] = [$($crate::vm::Native::new($name, $function),)*];
    };
}
pub(crate) use functions;
