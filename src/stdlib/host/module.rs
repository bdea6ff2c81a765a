//! `module` and `package.seeall`, which Lua 5.2 keeps for programs written for 5.1.

use crate::vm::{Args, Gc, NOTHING, Outcome, Result, Table, Value, Vm, one};

pub fn module(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let name = args.string(vm, 1)?;
    let modules = Value::from(vm.modules);
    let module = match vm.index(modules, name.into())?.as_table() {
        Some(module) => module,
        None => global_table(vm, name.bytes())?,
    };
    vm.push(module)?;
    vm.store(modules, name.into(), module.into())?;
    if vm.get_field(module, "_NAME").is_nil() {
        let package_length = memchr::memrchr(b'.', name.bytes()).map_or(0, |dot| dot + 1);
        let package = vm.string(&name.bytes()[..package_length])?;
        for (field, value) in [("_M", module.into()), ("_NAME", name.into()), ("_PACKAGE", package)] {
            vm.set_field(module, field, value)?;
        }
    }
    let caller = vm.activation(vm.running_thread(), 1).and_then(|caller| caller.function.as_closure());
    let caller = caller.ok_or_else(|| vm.error("'module' not called from a Lua function"))?;
    // A main chunk's first upvalue is its environment.
    caller.upvalues().iter().take(1).for_each(|environment| environment.get().set(module.into()));
    for number in 2..=args.count() {
        let option = args.get(vm, number);
        if option.is_function() {
            vm.call_one(option, &[module.into()])?;
        }
    }
    one(module)
}

/// The table at a dotted name among the globals. Those that are missing on the way are made.
fn global_table(vm: &mut Vm, name: &[u8]) -> Result<Gc<Table>> {
    name.split(|&byte| byte == b'.').try_fold(vm.globals, |outer, part| {
        let key = vm.string(part)?;
        if outer.get(key).is_nil() {
            let inner = vm.heap.new_table()?;
            outer.set(&mut vm.heap, key, inner.into())?;
        }
        outer
            .get(key)
            .as_table()
            .ok_or_else(|| vm.error([b"name conflict for module '", name, b"'"].concat()))
    })
}

pub fn see_all(vm: &mut Vm, args: Args) -> Result<Outcome> {
    let module = args.table(vm, 1)?;
    let metatable = module.metatable().map_or_else(|| vm.heap.new_table(), Ok)?;
    vm.set_field(metatable, "__index", vm.globals)?;
    vm.set_metatable(module.into(), Some(metatable));
    NOTHING
}
