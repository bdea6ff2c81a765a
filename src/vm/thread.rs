//! Coroutines. The running thread's stack sits in the VM itself; a switch swaps stacks.

use super::{
    Fault, Gc, Heap, Outcome, Result, Value, Vm,
    call::{MAX_NESTING, Step},
    object::Mark,
    stack::{ALL, Guard, Link, Stack},
};
use std::cell::{Cell, RefCell};

#[repr(C)]
pub struct Thread {
    pub(super) mark: Mark,
    status: Cell<Status>,
    /// The thread that resumed this one, while this one is running or normal.
    pub(super) parent: Cell<Option<Gc<Thread>>>,
    pub(super) stack: RefCell<Stack>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Suspended,
    Running,
    /// It has resumed another coroutine.
    Normal,
    Dead,
}

impl Thread {
    pub fn status(&self) -> Status {
        self.status.get()
    }
}

impl Heap {
    pub(super) fn new_thread(&mut self, status: Status, stack: Stack) -> Result<Gc<Thread>> {
        self.account(stack.owned_size())?;
        self.new_owner(Thread {
            mark: Mark::fresh(),
            status: status.into(),
            parent: None.into(),
            stack: stack.into(),
        })
    }
}

impl Vm {
    pub fn new_coroutine(&mut self, function: Value) -> Result<Gc<Thread>> {
        self.heap.charge(50)?;
        let mut stack = Stack::default();
        stack.slots = vec![Value::NIL; 24];
        (stack.slots[0], stack.top) = (function, 1);
        self.heap.new_thread(Status::Suspended, stack)
    }

    pub fn running_thread(&self) -> Gc<Thread> {
        self.thread
    }

    pub fn is_main_thread(&self) -> bool {
        self.thread.parent.get().is_none()
    }

    /// Ends a native function by passing the top `count` values to `coroutine`. What that yields or
    /// returns becomes the function's results: with `catch`, as `coroutine.resume` gives them.
    pub fn resume(&mut self, coroutine: Gc<Thread>, count: usize, catch: bool) -> Result<Outcome> {
        const DEAD: &str = "cannot resume dead coroutine";
        let refusal = match coroutine.status() {
            Status::Suspended if self.nesting < MAX_NESTING => None,
            Status::Suspended => Some("C stack overflow"),
            Status::Dead => Some(DEAD),
            // PUC Lua takes a coroutine for dead when its innermost function holds no values, as one
            // from `coroutine.wrap` does once it has passed its arguments on.
            Status::Running if !catch && count == 0 => Some(DEAD),
            Status::Normal if coroutine.stack.borrow_mut().frame().guard == Guard::None => Some(DEAD),
            Status::Running | Status::Normal => Some("cannot resume non-suspended coroutine"),
        };
        self.stack.frame().guard = if catch { Guard::Catch } else { Guard::None };
        if let Some(message) = refusal {
            return Err(if catch { self.raise_text(message) } else { self.error(message) });
        }
        let resumer = self.thread;
        coroutine.parent.set(Some(resumer));
        self.nesting += 1;
        self.switch_to(coroutine, Status::Normal);
        let first = self.stack.top as u32;
        self.take_values(resumer, count)?;
        let start = Step::Call { slot: 0, wanted: ALL, link: Link::Coroutine };
        Ok(Outcome::Then(if self.stack.frames.is_empty() { start } else { Step::Return { first } }))
    }

    /// Ends a native function by passing the top `count` values to the resumer. What the next resume
    /// passes becomes the function's results.
    pub fn suspend(&mut self, count: usize) -> Result<Outcome> {
        if self.is_main_thread() {
            return Err(self.raise_text("attempt to yield from outside a coroutine"));
        } else if self.stack.host_calls > 0 {
            return Err(self.raise_text("attempt to yield across a C-call boundary"));
        }
        self.answer_resumer(Status::Suspended, count).map(Outcome::Then)
    }

    /// The coroutine's function has returned the values from `first` up.
    pub(super) fn finish_coroutine(&mut self, first: usize) -> Result<Step> {
        self.answer_resumer(Status::Dead, self.stack.top - first)
    }

    #[inline]
    fn answer_resumer(&mut self, status: Status, count: usize) -> Result<Step> {
        let coroutine = self.leave_coroutine(status);
        let first = self.stack.top as u32;
        if self.stack.frame().guard == Guard::Catch {
            self.push(true)?;
        }
        self.take_values(coroutine, count)?;
        Ok(Step::Return { first })
    }

    /// Passes a fault that the running coroutine does not catch on to its resumer. The coroutine
    /// keeps its frames, for `debug.traceback`.
    pub(super) fn kill_coroutine(&mut self, fault: Fault) -> Fault {
        self.stack.close_upvalues(0);
        if let Some(frame) = self.stack.frames.last() {
            self.stack.top = self.stack.top.max(frame.end());
        }
        self.leave_coroutine(Status::Dead);
        if fault != Fault::Error || self.stack.frame().guard == Guard::Catch {
            return fault;
        }
        // A wrapped coroutine's message gains the position of the call.
        match self.coerce_to_string(self.error) {
            Ok(Some(message)) => self.error(message.bytes()),
            Ok(None) => fault,
            Err(fault) => fault,
        }
    }

    #[inline(always)]
    fn leave_coroutine(&mut self, status: Status) -> Gc<Thread> {
        let coroutine = self.thread;
        self.nesting -= 1;
        self.switch_to(coroutine.parent.take().expect("a coroutine has a resumer"), status);
        coroutine
    }

    #[inline(always)]
    fn switch_to(&mut self, thread: Gc<Thread>, old_status: Status) {
        let old = std::mem::replace(&mut self.thread, thread);
        let mut incoming = thread.stack.borrow_mut();
        std::mem::swap(&mut self.stack, &mut incoming);
        std::mem::swap(&mut *old.stack.borrow_mut(), &mut incoming);
        old.status.set(old_status);
        thread.status.set(Status::Running);
    }

    /// Moves the top `count` values of `thread` to the running one.
    #[inline(always)]
    fn take_values(&mut self, thread: Gc<Thread>, count: usize) -> Result<()> {
        let mut source = thread.stack.borrow_mut();
        source.top -= count;
        self.heap.charge(8 + count)?;
        source.slots[source.top..][..count].iter().try_for_each(|&value| self.push(value))
    }
}
