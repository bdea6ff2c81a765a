//! A thread's values, call frames and open upvalues.

use super::{Closure, Fault, Gc, Result, Upvalue, Value, Vm};
use crate::{Dialect, bytecode::Instruction};

const MAX_SLOTS: usize = 1_000_000;
/// What an error handler may use beyond the limits, to report that they were reached.
const HANDLER_SLOTS: usize = 10_000;
const HANDLER_FRAMES: usize = 400;

/// Every slot always holds a valid value, so bytecode may read any of its registers at any time.
#[derive(Default)]
pub struct Stack {
    pub(super) slots: Vec<Value>,
    /// The end of a native function's values, or of a run of values whose number is not fixed.
    pub(super) top: usize,
    /// The slots and frames that may be used without growing or checking a limit.
    pub(super) slot_room: usize,
    pub(super) frame_room: usize,
    pub(super) frames: Vec<Frame>,
    /// Sorted by slot.
    pub(super) open: Vec<(usize, Gc<Upvalue>)>,
    /// Calls from Rust that are under way on this thread. It cannot yield across one.
    pub(super) host_calls: u32,
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub(super) function: Value,
    /// The next instruction of a Lua function, as of its last call or error.
    pub(super) pc: *mut Instruction,
    /// Where the function was, and where its results go.
    pub(super) slot: u32,
    /// The first register or argument. A vararg function's extra arguments lie just below.
    pub(super) base: u32,
    /// The number of results wanted plus one, or [`ALL`].
    pub(super) wanted: u8,
    pub(super) link: Link,
    pub(super) guard: Guard,
    pub(super) is_tail_call: bool,
}

pub(super) const ALL: u8 = 0;

/// Who waits for a frame's results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// A Lua function, which just goes on.
    Lua,
    /// A native function that returns them as its own.
    Native,
    /// Rust code, in [`Vm::call`].
    Host,
    /// Whoever resumed this coroutine.
    Coroutine,
    /// An instruction that puts its metamethod's result in this register.
    Store(u8),
    /// A comparison that jumps if its metamethod's result has this truth.
    Branch(bool),
    /// A concatenation whose last operand is now this register.
    Concat(u8),
}

/// What a native frame does about errors and results of the code that it started.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    None,
    /// `pcall` and `coroutine.resume`: results follow `true`, and an error follows `false`.
    Catch,
    /// `xpcall`: the same, but the error first goes through the handler in the frame's first slot.
    Handle,
}

impl Frame {
    /// The Lua function and the index of the instruction that it is running.
    pub(super) fn position(&self) -> Option<(Gc<Closure>, usize)> {
        let closure = self.function.as_closure()?;
        let next = (self.pc.addr() - closure.code.addr()) / size_of::<Instruction>();
        Some((closure, next.saturating_sub(1)))
    }

    /// The end of the frame's registers.
    pub(super) fn end(&self) -> usize {
        self.base as usize + self.function.as_closure().map_or(0, |closure| closure.registers.into())
    }
}

impl Stack {
    pub(super) fn owned_size(&self) -> usize {
        size_of_val(&*self.slots) + self.frames.capacity() * size_of::<Frame>() + self.open.capacity() * 16
    }

    #[inline(always)]
    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a function is running")
    }

    /// Closes the upvalues of `slot` and above.
    #[inline(always)]
    pub(super) fn close_upvalues(&mut self, slot: usize) {
        while let Some((_, upvalue)) = self.open.pop_if(|(open, _)| *open >= slot) {
            upvalue.close();
        }
    }

    fn set_length(&mut self, length: usize) {
        self.slots.reserve_exact(length.saturating_sub(self.slots.len()));
        self.slots.resize(length, Value::NIL);
        self.slots.shrink_to_fit();
        for &(slot, upvalue) in &self.open {
            assert!(slot < length);
            upvalue.location.set(self.slots.as_mut_ptr().wrapping_add(slot));
        }
    }

    /// Forgets the dead values from `top` up, and gives back room that deep calls no longer need.
    pub(super) fn trim(&mut self) {
        let highest_open = self.open.last().map_or(0, |(slot, _)| slot + 1);
        let needed = self.frames.iter().map(Frame::end).fold(self.top.max(highest_open), usize::max);
        if self.slots.len() > 4 * needed + 256 {
            self.set_length(2 * needed);
            self.frames.shrink_to(2 * self.frames.len());
            (self.slot_room, self.frame_room) = (0, 0);
        }
        self.slots[self.top..].fill(Value::NIL);
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // Closures may outlive the coroutine whose variables they captured.
        self.close_upvalues(0);
    }
}

impl Vm {
    /// Makes the slots below `end` usable.
    #[inline(always)]
    pub(super) fn ensure_slots(&mut self, end: usize) -> Result<()> {
        if end > self.stack.slot_room { self.grow_slots(end) } else { Ok(()) }
    }

    fn max_slots(&self) -> usize {
        MAX_SLOTS + if self.is_handling_error { HANDLER_SLOTS } else { 0 }
    }

    #[cold]
    fn grow_slots(&mut self, end: usize) -> Result<()> {
        let length = self.stack.slots.len();
        if end > self.max_slots() {
            return Err(self.overflow());
        } else if end > length {
            let wanted = end.max(2 * length).clamp(16, self.max_slots());
            self.heap.account((wanted - length) * size_of::<Value>())?;
            self.stack.set_length(wanted);
        }
        self.stack.slot_room = if self.is_hooked() { 0 } else { self.stack.slots.len().min(MAX_SLOTS) };
        Ok(())
    }

    #[inline(always)]
    pub(super) fn push_frame(&mut self, frame: Frame) -> Result<()> {
        let depth = self.stack.frames.len();
        if depth >= self.stack.frame_room {
            self.grow_frames()?;
        }
        // SAFETY: `frame_room` is never above the capacity, and `grow_frames` leaves room for one.
        unsafe {
            self.stack.frames.as_mut_ptr().add(depth).write(frame);
            self.stack.frames.set_len(depth + 1);
        }
        Ok(())
    }

    #[cold]
    fn grow_frames(&mut self) -> Result<()> {
        let max_frames = match self.dialect {
            Dialect::Lua51 => 16_384,
            Dialect::Lua52 => 200_000,
        };
        let depth = self.stack.frames.len();
        if depth >= max_frames + if self.is_handling_error { HANDLER_FRAMES } else { 0 } {
            return Err(self.overflow());
        } else if depth == self.stack.frames.capacity() {
            self.heap.account(depth.max(4) * size_of::<Frame>())?;
            self.stack.frames.reserve_exact(depth.max(4));
        }
        self.stack.frame_room =
            if self.is_hooked() { 0 } else { self.stack.frames.capacity().min(max_frames) };
        Ok(())
    }

    fn overflow(&mut self) -> Fault {
        if self.is_handling_error {
            self.raise_text("error in error handling")
        } else {
            self.fail("stack overflow")
        }
    }

    /// The open upvalue for `slot`, made if there is none.
    #[inline]
    pub(super) fn capture(&mut self, slot: usize) -> Result<Gc<Upvalue>> {
        let open = &mut self.stack.open;
        let above = open.iter().rev().take_while(|(open, _)| *open >= slot).count();
        self.heap.charge(above)?;
        let position = open.len() - above;
        if let Some(&(_, upvalue)) = open.get(position).filter(|(open, _)| *open == slot) {
            return Ok(upvalue);
        }
        assert!(slot < self.stack.slots.len());
        let upvalue = self.heap.new_open_upvalue(self.stack.slots.as_mut_ptr().wrapping_add(slot))?;
        open.insert(position, (slot, upvalue));
        Ok(upvalue)
    }

    /// Whether the stack may hold `count` more values.
    pub fn can_push(&self, count: usize) -> bool {
        count <= self.max_slots().saturating_sub(self.stack.top)
    }

    #[inline(always)]
    pub fn push(&mut self, value: impl Into<Value>) -> Result<()> {
        let top = self.stack.top;
        self.ensure_slots(top + 1)?;
        self.stack.slots[top] = value.into();
        self.stack.top = top + 1;
        Ok(())
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Value {
        self.stack.top -= 1;
        self.stack.slots[self.stack.top]
    }

    /// The number of values on the stack. Passing it to [`Vm::values_from`] gives those pushed since.
    #[inline(always)]
    pub fn top(&self) -> usize {
        self.stack.top
    }

    #[inline(always)]
    pub fn values_from(&mut self, top: usize) -> &mut [Value] {
        &mut self.stack.slots[top..self.stack.top]
    }

    /// Drops the values pushed since the stack had this `top`.
    #[inline(always)]
    pub fn truncate(&mut self, top: usize) {
        self.stack.top = self.stack.top.min(top);
    }
}
