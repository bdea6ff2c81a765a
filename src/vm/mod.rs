//! The virtual machine. It knows neither syntax nor the game, and holds all of the crate's `unsafe`.
//!
//! # The rule on safe points
//!
//! A [`Value`] or a [`Gc`] in a Rust variable is invisible to the collector. Allocating never
//! collects; only running Lua code does (`call`, `index` and the like, which say so), as do
//! `collect` and `safe_point`. Across those, a value must be on the stack, be reachable from it, or
//! be held by a [`Pin`]. The `stress-collector` feature tests this. The public API hands out only pins.

mod arguments;
mod call;
mod collector;
mod complaints;
mod dispatch;
mod function;
mod heap;
mod inspect;
mod instructions;
mod marker;
mod metatable;
mod object;
mod operators;
mod page;
mod pin;
mod recover;
mod resize;
mod stack;
mod string;
mod table;
mod template;
mod thread;
mod value;
mod view;

pub use arguments::{Args, NOTHING, one};
pub use function::{Closure, Iteration, Native, Outcome, Program, Upvalue};
pub use heap::{BYTES_PER_STEP, Heap};
#[cfg(not(target_family = "wasm"))]
pub use inspect::{Activation, Slot};
pub use metatable::Event;
pub use object::{Gc, Userdata};
pub use pin::Pin;
pub use recover::Place;
pub use string::{Bytes, Str};
pub use table::{Entry, Table};
pub use thread::{Status, Thread};
pub use value::{Type, Unpacked, Value};
pub use view::{StringView, TableView, View};

use crate::{Dialect, Limits};
use std::{
    any::{Any, TypeId},
    cell::RefCell,
    rc::Rc,
};

/// Why execution stopped. It is one byte, so that results come back in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A Lua error, whose value [`Vm::catch`] gives.
    Error,
    /// The system refused memory, or a size is beyond what the VM can represent.
    SystemMemory,
    Steps,
    Memory,
    Output,
    /// A result nests too deeply to be written.
    Depth,
    /// The script or the host wants the run to end at once.
    Exit,
}

impl Fault {
    pub fn is_catchable(self) -> bool {
        matches!(self, Self::Error | Self::SystemMemory)
    }
}

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// One Lua state.
pub struct Vm {
    /// The running thread's. It comes before the heap, as dropping it touches upvalues there.
    stack: stack::Stack,
    pub heap: Heap,
    thread: Gc<Thread>,
    /// Nested calls from Rust, plus coroutines that have resumed one another.
    nesting: u32,
    is_handling_error: bool,
    error: Value,
    pub dialect: Dialect,
    pub limits: Limits,
    /// The bytes of output that the limit still allows.
    output_left: usize,
    pub globals: Gc<Table>,
    registry: Option<Gc<Table>>,
    /// `package.loaded`, where messages look for the names of library functions.
    pub modules: Option<Gc<Table>>,
    type_metatables: [Option<Gc<Table>>; Type::COUNT],
    /// Gives strings their methods the first time that one is indexed, which most manifests never do.
    pub open_string_methods: Option<fn(&mut Vm) -> Result<()>>,
    event_names: [Value; Event::NAMES.len()],
    type_names: [Value; Type::COUNT],
    interner: string::Interner,
    /// The string being built; see [`Vm::build_string`].
    pub text: Vec<u8>,
    collector: collector::Collector,
    pins: Rc<RefCell<pin::Pins>>,
    extensions: Vec<(TypeId, Box<dyn Any>)>,
}

impl Vm {
    /// A state with no globals. It fails only if the limits leave no room even for that.
    pub fn new(dialect: Dialect, limits: Limits) -> Result<Self> {
        let mut heap = Heap::new(&limits);
        let mut vm = Self {
            stack: stack::Stack::default(),
            thread: heap.new_thread(Status::Running, stack::Stack::default())?,
            globals: heap.new_table_with(0, 32)?,
            heap,
            nesting: 0,
            is_handling_error: false,
            error: Value::NIL,
            dialect,
            limits,
            output_left: limits.output,
            registry: None,
            modules: None,
            type_metatables: [None; Type::COUNT],
            open_string_methods: None,
            event_names: [Value::NIL; Event::NAMES.len()],
            type_names: [Value::NIL; Type::COUNT],
            interner: string::Interner::default(),
            text: Vec::new(),
            collector: collector::Collector::new(),
            pins: Rc::default(),
            extensions: Vec::new(),
        };
        vm.interner.reserve(200);
        for (index, name) in Event::NAMES.iter().enumerate() {
            vm.event_names[index] = vm.string(name)?;
        }
        Ok(vm)
    }

    #[inline(always)]
    pub fn charge(&mut self, steps: usize) -> Result<()> {
        self.heap.charge(steps)
    }

    /// The steps left, for code that meters itself. Below zero it must fail with [`Fault::Steps`].
    pub fn steps(&mut self) -> &mut i64 {
        &mut self.heap.steps
    }

    /// Counts `length` bytes toward the output limit.
    pub fn charge_output(&mut self, length: usize) -> Result<()> {
        self.output_left = self.output_left.checked_sub(length).ok_or(Fault::Output)?;
        Ok(())
    }

    pub fn output_left(&self) -> usize {
        self.output_left
    }

    /// Gives the state its whole budget of steps and output again.
    pub fn refill(&mut self) {
        self.heap.steps = self.limits.steps.try_into().unwrap_or(i64::MAX);
        self.output_left = self.limits.output;
    }

    /// The table where libraries keep values out of scripts' reach.
    pub fn registry(&mut self) -> Result<Gc<Table>> {
        match self.registry {
            Some(registry) => Ok(registry),
            None => Ok(*self.registry.insert(self.heap.new_table()?)),
        }
    }

    /// The state's one Rust value of type `T`, where libraries keep what is not a Lua value.
    #[inline]
    pub fn extension<T: Any + Default>(&mut self) -> &mut T {
        let index =
            self.extensions.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| {
                self.extensions.push((TypeId::of::<T>(), Box::new(T::default())));
                self.extensions.len() - 1
            });
        self.extensions[index].1.downcast_mut().expect("the type was just checked")
    }

    /// The string that `type` gives for `value`.
    #[inline]
    pub fn type_name(&mut self, value: Value) -> Result<Value> {
        let kind = value.type_of();
        if self.type_names[kind as usize].is_nil() {
            self.type_names[kind as usize] = self.string(kind.name())?;
        }
        Ok(self.type_names[kind as usize])
    }

    /// `table[name]`, without metamethods.
    pub fn get_field(&self, table: Gc<Table>, name: impl AsRef<[u8]>) -> Value {
        let name = name.as_ref();
        self.interner
            .find(name, self.interner.hasher.hash(name))
            .map_or(Value::NIL, |key| table.get(key.into()))
    }

    /// `table[name] = value`, without metamethods.
    pub fn set_field(&mut self, table: Gc<Table>, name: &str, value: impl Into<Value>) -> Result<()> {
        let key = self.string(name)?;
        table.set(&mut self.heap, key, value.into())
    }
}
