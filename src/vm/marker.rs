//! Finds the objects that are still reachable, and clears the others out of weak tables.

use super::{
    Gc, Heap, Program, Table, Unpacked, Upvalue, Value, object::Colour, stack::Stack, table::hash_part_size,
};
use std::collections::HashMap;

/// The steps that reaching an object costs, besides the cache misses of a large heap.
const OBJECT_COST: usize = 4;

pub(super) struct Marker<'a> {
    heap: &'a mut Heap,
    colour: Colour,
    mode_name: Value,
    /// Reached, but not yet looked into.
    pending: Vec<Value>,
    weak_values: Vec<Gc<Table>>,
    /// Tables whose keys may die: weak ones, and those with removed entries.
    weak_keys: Vec<Gc<Table>>,
    /// Values of weak-keyed tables that come alive if their key does.
    waiting: HashMap<u64, Vec<Value>, foldhash::fast::RandomState>,
    work: usize,
    /// The memory that reached objects own outside the heap.
    owned: usize,
}

impl<'a> Marker<'a> {
    pub fn new(heap: &'a mut Heap, colour: Colour, mode_name: Value) -> Self {
        heap.start_marking();
        let (pending, weak_values, weak_keys, waiting) = Default::default();
        Self { heap, colour, mode_name, pending, weak_values, weak_keys, waiting, work: 500, owned: 0 }
    }

    #[inline(always)]
    pub fn has_reached(&self, value: Value) -> bool {
        value.mark().is_none_or(|mark| mark.has(self.colour))
    }

    #[inline(always)]
    pub fn visit(&mut self, value: Value) {
        if value.mark().is_some_and(|mark| mark.give(self.colour)) {
            self.pending.push(value);
        }
    }

    /// Strings count as values, so a weak table keeps them.
    fn visit_weakly(&mut self, value: Value) {
        if value.as_string().is_some() {
            self.visit(value);
        }
    }

    #[inline(always)]
    fn keep<T>(&mut self, object: Gc<T>, size: usize) {
        // SAFETY: callers pass the size that the object was allocated with.
        unsafe { self.heap.mark(object.as_ptr().cast(), size) }
    }

    pub fn visit_stack(&mut self, stack: &mut Stack) {
        stack.trim();
        self.work += stack.slots.len() / 2;
        self.owned += stack.owned_size();
        stack.slots[..stack.top].iter().for_each(|&value| self.visit(value));
        stack.frames.iter().for_each(|frame| self.visit(frame.function));
        stack.open.iter().for_each(|&(_, upvalue)| self.visit_upvalue(upvalue));
    }

    #[inline(always)]
    fn visit_upvalue(&mut self, upvalue: Gc<Upvalue>) {
        if upvalue.mark.give(self.colour) {
            self.keep(upvalue, size_of::<Upvalue>());
            self.visit(upvalue.get());
        }
    }

    #[inline(always)]
    fn visit_program(&mut self, program: Gc<Program>) {
        if program.mark.give(self.colour) {
            self.keep(program, size_of::<Program>());
            self.work += program.constants.len() + program.chunk.prototypes.len();
            self.owned += Program::owned_size(&program.chunk);
            program.constants.iter().for_each(|&constant| self.visit(constant));
        }
    }

    /// Looks into everything that has been reached, without recursion.
    pub fn propagate(&mut self) {
        while let Some(value) = self.pending.pop() {
            self.work += OBJECT_COST + self.heap.access_cost / 2;
            if !self.waiting.is_empty() {
                self.work += OBJECT_COST;
                self.waiting.remove(&value.bits()).into_iter().flatten().for_each(|value| self.visit(value));
            }
            match value.unpack() {
                Unpacked::String(string) => self.keep(string, string.size()),
                Unpacked::Table(table) => self.trace_table(table),
                Unpacked::Closure(closure) => {
                    self.keep(closure, closure.size());
                    self.work += closure.upvalues().len();
                    self.visit_program(closure.program);
                    closure.upvalues().iter().for_each(|upvalue| self.visit_upvalue(upvalue.get()));
                }
                Unpacked::Native(native) => {
                    self.keep(native, native.size());
                    native.captures().iter().for_each(|capture| self.visit(capture.get()));
                }
                Unpacked::Userdata(userdata) => {
                    self.keep(userdata, size_of_val(&*userdata));
                    self.owned += userdata.payload_size();
                    self.visit(userdata.metatable.get().into());
                    self.visit(userdata.user_value.get());
                }
                Unpacked::Thread(thread) => {
                    self.keep(thread, size_of_val(&*thread));
                    self.visit(thread.parent.get().into());
                    self.visit_stack(&mut thread.stack.borrow_mut());
                }
                _ => unreachable!("only objects are pending"),
            }
        }
    }

    #[inline(always)]
    fn trace_table(&mut self, table: Gc<Table>) {
        self.keep(table, size_of::<Table>());
        // SAFETY: these are the sizes that the two parts were allocated with.
        unsafe {
            self.heap.mark(table.array.get().cast(), size_of_val(table.items()));
            self.heap.mark(table.entries.get().cast(), hash_part_size(table.capacity()));
        }
        self.work += table.items().len() / 2 + table.entries().len();
        if let Some(metatable) = table.metatable() {
            self.visit(metatable.into());
            if let Some(mode) = metatable.get_from_hash(self.mode_name).as_string() {
                self.work += mode.bytes().len() / 8;
                return self.trace_weak_table(
                    table,
                    mode.bytes().contains(&b'k'),
                    mode.bytes().contains(&b'v'),
                );
            }
        }
        table.items().iter().for_each(|item| self.visit(item.get()));
        let mut has_removals = false;
        for entry in table.entries() {
            if entry.value.get().is_nil() {
                has_removals = true;
            } else {
                self.visit(entry.key.get());
                self.visit(entry.value.get());
            }
        }
        if has_removals {
            self.weak_keys.push(table);
        }
    }

    fn trace_weak_table(&mut self, table: Gc<Table>, weak_keys: bool, weak_values: bool) {
        self.weak_keys.push(table);
        if weak_values {
            self.weak_values.push(table);
        }
        let visit_value = if weak_values { Self::visit_weakly } else { Self::visit };
        table.items().iter().for_each(|item| visit_value(self, item.get()));
        for entry in table.entries().iter().filter(|entry| !entry.value.get().is_nil()) {
            let (key, value) = (entry.key.get(), entry.value.get());
            if weak_keys {
                self.visit_weakly(key)
            } else {
                self.visit(key)
            }
            if weak_values || self.has_reached(key) {
                visit_value(self, value);
            } else if !self.has_reached(value) {
                self.work += 4 * OBJECT_COST;
                self.waiting.entry(key.bits()).or_default().push(value);
            }
        }
    }

    pub fn clear_weak_values(&mut self) {
        for table in std::mem::take(&mut self.weak_values) {
            for (position, item) in table.items().iter().enumerate() {
                if !self.has_reached(item.get()) {
                    table.set_item(position, Value::NIL);
                }
            }
            let dead = table.entries().iter().filter(|entry| !self.has_reached(entry.value.get()));
            dead.for_each(|entry| entry.value.set(Value::NIL));
        }
    }

    /// Clears what has died from all tables. Gives the steps taken and the memory owned.
    pub fn finish(mut self) -> (usize, usize) {
        self.clear_weak_values();
        for table in &self.weak_keys {
            for entry in table.entries().iter().filter(|entry| !self.has_reached(entry.key.get())) {
                entry.key.set(Value::NIL);
                entry.value.set(Value::NIL);
            }
        }
        (self.work, self.owned)
    }
}
