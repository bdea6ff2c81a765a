//! What happens wherever control passes between Rust and Lua: budgets, errors and panics.

use super::{Allowance, Context, Error, ErrorKind, Result, Table};
use crate::vm::{self, Fault, Pin, Vm};
use std::{
    any::{Any, TypeId},
    cell::Cell,
    collections::HashMap,
    io,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    rc::Rc,
    sync::{Arc, Weak},
};

/// A panic that waits for the VM to unwind.
type PanicSlot = Rc<Cell<Option<Box<dyn Any + Send>>>>;

/// The embedding API's own part of a state.
#[derive(Default)]
pub(super) struct Host {
    /// How many calls of [`Context::protect`] are under way.
    pub depth: u32,
    /// What has ended the outermost call, whatever host functions make of its error.
    fatal: Option<Fault>,
    /// The last call ran out of memory, and its garbage is in the way of the next.
    is_full: bool,
    panic: PanicSlot,
    /// The values that scripts raised. An [`Error`] is `Send`, so it holds only a ticket.
    raised: Vec<(Weak<()>, Pin)>,
    /// For the collection that is being converted, if any.
    pub allowance: Option<Allowance>,
    pub metatables: HashMap<TypeId, Table, foldhash::fast::RandomState>,
}

impl Host {
    pub fn forget_dropped_errors(&mut self) {
        self.raised.retain(|(ticket, _)| ticket.strong_count() > 0);
    }

    fn keep_raised(&mut self, value: Pin) -> Arc<()> {
        if self.raised.len() == self.raised.capacity() {
            self.forget_dropped_errors();
            self.raised.reserve(self.raised.len());
        }
        let ticket = Arc::new(());
        self.raised.push((Arc::downgrade(&ticket), value));
        ticket
    }
}

impl Context {
    #[inline]
    pub(super) fn host(&mut self) -> &mut Host {
        self.vm_mut().extension()
    }

    /// Runs one public operation, and leaves the stack as it was. It starts with a safe point.
    #[inline]
    pub(super) fn protect<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let top = self.vm().top();
        let outcome = catch_unwind(AssertUnwindSafe(|| self.enter().and_then(|()| body(self))));
        self.vm_mut().truncate(top);
        let ending = self.leave();
        let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
        outcome.and_then(|result| ending.map(|()| result))
    }

    fn enter(&mut self) -> Result<()> {
        let host = self.host();
        host.depth += 1;
        let (fatal, is_full) = (host.fatal, std::mem::take(&mut host.is_full));
        if host.depth == 1 {
            self.vm_mut().refill();
        }
        self.attempt(|vm| match fatal {
            Some(fault) => Err(fault),
            None if is_full => vm.collect(),
            None => vm.safe_point(vm.top()),
        })
    }

    fn leave(&mut self) -> Result<()> {
        let host = self.host();
        host.depth -= 1;
        let fatal = host.fatal;
        if host.depth == 0 {
            (host.fatal, host.is_full) = (None, fatal == Some(Fault::Memory));
            if let Some(panic) = host.panic.take() {
                resume_unwind(panic);
            }
        }
        fatal.map_or(Ok(()), |fault| Err(Error::limit(fault, &self.vm().limits)))
    }

    pub(super) fn resume_panic(&mut self) {
        if let Some(panic) = self.host().panic.take() {
            resume_unwind(panic);
        }
    }

    /// Uses the VM, inside [`Context::protect`].
    #[inline(always)]
    pub(super) fn attempt<T>(&mut self, body: impl FnOnce(&mut Vm) -> vm::Result<T>) -> Result<T> {
        self.vm_mut().attempt(|vm| body(vm).map_err(|fault| Self::of(vm).error_for(fault)))
    }

    /// Makes an object and pins it.
    pub(super) fn create<T: Into<vm::Value>>(
        &mut self,
        make: impl FnOnce(&mut Vm) -> vm::Result<T>,
    ) -> Result<Pin> {
        self.protect(|lua| lua.attempt(|vm| make(vm).map(|object| vm.pin(object.into()))))
    }

    #[cold]
    fn error_for(&mut self, fault: Fault) -> Error {
        let vm = self.vm_mut();
        let caught = vm.catch(fault);
        let fault = caught.map_or_else(|fault| fault, |value| vm.raise(value));
        let error = Error::from_fault(vm, fault);
        let thread = vm.running_thread();
        let traceback =
            (vm.depth(thread) > 0).then(|| String::from_utf8_lossy(&vm.traceback(thread, 0)).into());
        let raised = caught.ok().filter(|_| error.kind() == ErrorKind::Runtime).map(|value| vm.pin(value));
        if !fault.is_catchable() {
            self.host().fatal = Some(fault);
        }
        error.with_origin(traceback, raised.map(|value| self.host().keep_raised(value)))
    }

    pub(super) fn raised_by(&mut self, error: &Error) -> Option<vm::Value> {
        let ticket = Arc::as_ptr(error.ticket()?);
        let value = self.host().raised.iter().rfind(|(known, _)| known.as_ptr() == ticket)?.1.clone();
        self.vm().pinned(&value)
    }

    /// Runs the user's code for the VM, which no panic may unwind through.
    #[inline]
    pub(super) fn call_host(&mut self, body: impl FnOnce(&mut Self) -> Result<()>) -> vm::Result<()> {
        let outcome = catch_unwind(AssertUnwindSafe(|| body(self)));
        let host = self.host();
        match (outcome, host.fatal) {
            (Err(panic), _) => {
                host.panic.set(Some(panic));
                Err(*host.fatal.insert(Fault::Exit))
            }
            (Ok(_), Some(fault)) => Err(fault),
            (Ok(Ok(())), None) => Ok(()),
            (Ok(Err(error)), None) => Err(match self.raised_by(&error) {
                Some(value) => self.vm_mut().raise(value),
                None => self.vm_mut().error(error.to_string()),
            }),
        }
    }
}

/// A value of the user's that the VM drops or writes to. A panic there is put aside for the outermost call.
pub(super) struct Contained<T> {
    value: Option<T>,
    panic: PanicSlot,
}

impl<T> Contained<T> {
    pub fn new(value: T, lua: &mut Context) -> Self {
        Self { value: Some(value), panic: lua.host().panic.clone() }
    }

    pub fn get(&self) -> &T {
        self.value.as_ref().expect("only dropping takes the value")
    }

    fn output<R>(&mut self, action: impl FnOnce(&mut T) -> io::Result<R>) -> io::Result<R> {
        let value = self.value.as_mut().expect("only dropping takes the value");
        catch_unwind(AssertUnwindSafe(|| action(value))).unwrap_or_else(|panic| {
            self.panic.set(Some(panic));
            // This is the one error that stops the script.
            Err(io::ErrorKind::BrokenPipe.into())
        })
    }
}

impl<T> Drop for Contained<T> {
    fn drop(&mut self) {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| drop(self.value.take()))) {
            self.panic.set(Some(panic));
        }
    }
}

impl<T: io::Write> io::Write for Contained<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.output(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output(T::flush)
    }
}
