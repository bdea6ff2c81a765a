//! Debug hooks, and interrupting a script. A state that has neither never looks for them.
//!
//! Instructions are watched by turning them into traps, in the state's own copy of the code. Native
//! functions are watched by leaving a hooked thread's stack no room, so that entering and leaving one
//! takes the path that would grow it.
#![cfg_attr(target_family = "wasm", allow(dead_code, reason = "WebAssembly has no `debug` library"))]

use super::{
    Closure, Fault, Gc, Outcome, Program, Result, Status, Thread, Value, Vm, call::Step, marker::Marker,
    object::Colour,
};
use crate::bytecode::{Instruction, Opcode, Operand};
use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

/// How many traps spring for nothing before they are taken out, since a hook often comes back soon.
const PATIENCE: u32 = 1 << 16;

/// When a hook is called.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Events {
    pub calls: bool,
    pub returns: bool,
    pub lines: bool,
    /// After every so many instructions, unless it is 0.
    pub count: u32,
}

struct Hook {
    thread: Gc<Thread>,
    function: Value,
    events: Events,
    countdown: u32,
    /// The depth and the index of the last instruction that ran.
    last: (usize, usize),
}

#[derive(Default)]
pub(super) struct Tracer {
    /// By the address of the thread. Neither this nor `programs` keeps anything alive.
    hooks: BTreeMap<usize, Hook>,
    programs: Vec<Gc<Program>>,
    traps_all: bool,
    needless_traps: u32,
    /// The threads whose hooks are running.
    busy: Vec<Gc<Thread>>,
    interruption: Option<Arc<AtomicBool>>,
}

impl Tracer {
    pub fn add(&mut self, program: Gc<Program>) {
        self.programs.push(program);
        if self.traps_all || self.interruption.is_some() {
            self.lay_traps(program);
        }
    }

    /// Finishes marking. A hook lives as long as its thread, and may lead to more threads.
    pub fn propagate(&self, marker: &mut Marker) {
        loop {
            marker.propagate();
            let is_due =
                |hook: &&Hook| marker.has_reached(hook.thread.into()) && !marker.has_reached(hook.function);
            let due: Vec<_> = self.hooks.values().filter(is_due).map(|hook| hook.function).collect();
            if due.is_empty() {
                return;
            }
            due.into_iter().for_each(|function| marker.visit(function));
        }
    }

    pub fn forget_unmarked(&mut self, colour: Colour) {
        self.programs.retain(|program| program.mark.has(colour));
        self.hooks.retain(|_, hook| hook.thread.mark.has(colour));
    }

    fn trap_all(&mut self, traps_all: bool) {
        self.traps_all = traps_all;
        self.programs.iter().for_each(|&program| self.lay_traps(program));
    }

    /// Whatever runs for long passes the start of a function or a jump back, so those do for an interruption.
    fn lay_traps(&self, program: Gc<Program>) {
        for prototype in &program.chunk.prototypes {
            let pairs = program.code[prototype.code.range()].iter().zip(program.chunk.code_of(prototype));
            for (index, (own, &Instruction { opcode, .. })) in pairs.enumerate() {
                let is_passed = index == 0 || opcode.operands()[3] == Operand::Back;
                let is_trap = self.traps_all || (is_passed && self.interruption.is_some());
                own.set(Instruction { opcode: if is_trap { Opcode::Trap } else { opcode }, ..own.get() });
            }
        }
    }
}

impl Vm {
    /// From now on, raising `flag` stops the running script as the limit on steps would.
    pub fn stop_on(&mut self, flag: Arc<AtomicBool>) {
        self.tracer.interruption = Some(flag);
        self.tracer.trap_all(self.tracer.traps_all);
    }

    pub fn set_hook(&mut self, thread: Gc<Thread>, hook: Option<(Value, Events)>) {
        let address = thread.as_ptr().addr();
        let Some((function, events)) = hook else {
            self.tracer.hooks.remove(&address);
            return;
        };
        let hook = Hook { thread, function, events, countdown: events.count, last: (0, 0) };
        self.tracer.hooks.insert(address, hook);
        if !self.tracer.traps_all {
            self.tracer.trap_all(true);
        }
        let stack = if thread == self.thread { &mut self.stack } else { &mut *thread.stack.borrow_mut() };
        stack.slot_room = 0;
        stack.frame_room = 0;
    }

    pub fn hook(&self, thread: Gc<Thread>) -> Option<(Value, Events)> {
        let hook = self.tracer.hooks.get(&thread.as_ptr().addr())?;
        Some((hook.function, hook.events))
    }

    /// Ends a native function with no results, in a way that a hook sees.
    pub fn return_slowly(&self) -> Outcome {
        Outcome::Then(Step::Return { first: self.stack.top as u32 })
    }

    /// Whether any thread has a hook.
    pub fn is_watched(&self) -> bool {
        !self.tracer.hooks.is_empty()
    }

    pub(super) fn is_hooked(&self) -> bool {
        self.tracer.hooks.contains_key(&self.thread.as_ptr().addr())
    }

    /// Runs before the instruction that ends at `next`, and gives its real opcode.
    #[cold]
    #[inline(never)]
    pub(super) fn trap(&mut self, next: *mut Instruction) -> Result<Opcode> {
        let frame = self.stack.frame();
        let saved = std::mem::replace(&mut frame.pc, next);
        let (closure, index) = frame.position().expect("a Lua function is running");
        let opcode = closure.chunk().code_of(closure.prototype())[index].opcode;
        let tracer = &mut self.tracer;
        if tracer.interruption.as_ref().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
            return Err(Fault::Steps);
        } else if tracer.traps_all && !tracer.hooks.contains_key(&self.thread.as_ptr().addr()) {
            tracer.needless_traps = (tracer.needless_traps + 1) % PATIENCE;
            if tracer.needless_traps == 0
                && tracer.hooks.values().all(|hook| hook.thread.status() == Status::Dead)
            {
                tracer.trap_all(false);
            }
        } else if tracer.traps_all && !tracer.busy.contains(&self.thread) {
            let before = ((saved.addr() - closure.code.addr()) / size_of::<Instruction>()).checked_sub(1);
            self.announce_instruction(closure, before, index, opcode)?;
            if matches!(opcode, Opcode::Return | Opcode::ReturnNothing | Opcode::ReturnOne) {
                self.announce_return()?;
            }
        }
        Ok(opcode)
    }

    /// `before` is where the frame stood, unless it is new.
    fn announce_instruction(
        &mut self,
        closure: Gc<Closure>,
        before: Option<usize>,
        index: usize,
        opcode: Opcode,
    ) -> Result<()> {
        let depth = self.stack.frames.len();
        let Some(hook) = self.tracer.hooks.get_mut(&self.thread.as_ptr().addr()) else { return Ok(()) };
        // A slow comparison has already moved the frame to where it jumps.
        let (last_depth, last_index) = std::mem::replace(&mut hook.last, (depth, index));
        let before = before.map(|before| if last_depth == depth { last_index.min(before) } else { before });
        let is_counted = hook.countdown == 1;
        hook.countdown = if is_counted { hook.events.count } else { hook.countdown.saturating_sub(1) };
        if before.is_none() {
            self.announce_call()?;
        }
        self.announce(|_| is_counted, "count", None)?;
        let line_at = |index| closure.chunk().line_at(closure.prototype(), index);
        // As in PUC Lua, a jump back has no line of its own.
        let is_other = |before| opcode != Opcode::Loop && line_at(before) != line_at(index);
        let is_new_line = || before.is_none_or(|before| index <= before || is_other(before));
        self.announce(|events| events.lines && is_new_line(), "line", line_at(index))
    }

    pub(super) fn announce_call(&mut self) -> Result<()> {
        let name = if self.stack.frame().is_tail_call { "tail call" } else { "call" };
        self.announce(|events| events.calls, name, None)
    }

    pub(super) fn announce_return(&mut self) -> Result<()> {
        self.announce(|events| events.returns, "return", None)
    }

    /// Calls the running thread's hook, above all of the top frame's values.
    fn announce(
        &mut self,
        is_wanted: impl FnOnce(Events) -> bool,
        name: &str,
        line: Option<u32>,
    ) -> Result<()> {
        let hook = self
            .hook(self.thread)
            .filter(|&(_, events)| !self.tracer.busy.contains(&self.thread) && is_wanted(events));
        let Some((function, _)) = hook else { return Ok(()) };
        let arguments = [self.string(name)?, line.map(i64::from).into()];
        let top = self.stack.top;
        self.stack.top = top.max(self.stack.frame().end());
        self.tracer.busy.push(self.thread);
        let outcome = self.call_one(function, &arguments);
        self.tracer.busy.pop();
        outcome.map(|_| self.stack.top = top)
    }
}
