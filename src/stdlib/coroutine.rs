//! The `coroutine` library.

use super::{functions, register};
use crate::vm::{Args, Gc, Outcome, Result, Status, Table, Thread, Value, Vm, one};

functions! { FUNCTIONS:
    "create" => |vm, args| one(create(vm, args)?),
    "resume" => |vm, args| coroutine(vm, args).and_then(|coroutine| vm.resume(coroutine, args.count() - 1, true)),
    "running" => |vm, _| vm.results([vm.running_thread().into(), vm.is_main_thread().into()]),
    "status" => status,
    "wrap" => wrap,
    "yield" => |vm, args| vm.suspend(args.count()),
}

pub fn open(vm: &mut Vm, library: Gc<Table>) -> Result<()> {
    register(vm, library, &FUNCTIONS)
}

fn create(vm: &mut Vm, args: Args) -> Result<Gc<Thread>> {
    let function = args.function(vm, 1)?;
    vm.new_coroutine(function)
}

fn coroutine(vm: &mut Vm, args: Args) -> Result<Gc<Thread>> {
    args.get(vm, 1).as_thread().ok_or_else(|| vm.bad_argument(1, "coroutine expected"))
}

fn status(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let name = match coroutine(vm, args)?.status() {
        Status::Suspended => "suspended",
        Status::Running => "running",
        Status::Normal => "normal",
        Status::Dead => "dead",
    };
    one(vm.string(name)?)
}

fn wrap(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let coroutine = Value::from(create(vm, args)?);
    let resume = |vm: &mut Vm, args: Args| {
        let coroutine = args.callee(vm).captures()[0].get().as_thread().expect("`wrap` captured a coroutine");
        vm.resume(coroutine, args.count(), false)
    };
    one(vm.new_native(resume, [coroutine])?)
}
